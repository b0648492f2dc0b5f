"""The default way of clustering: mixtures on the counts, drawn as shares."""

import numpy as np
import polars as pl

from termtide.lifecycles.gains import Advice, advise
from termtide.lifecycles.kmeans import fill_empty
from termtide.lifecycles.mixture import Fit, Mixture
from termtide.lifecycles.normalising import divide
from termtide.lifecycles.results import Floats, Labels
from termtide.lifecycles.sweep import Placement, Sweep, explained, runner_up
from termtide.lifecycles.weights import Counts
from termtide.settings import LifecycleSettings
from termtide.terms.smoothing import smooth_shares
from termtide.terms.table import TermTable
from termtide.workers import Workers

SPREADS = (0.012, 0.025, 0.05)
"""Greatest standard deviations of a cluster's shifts, as fractions of the span of time."""
MINOR_CLUSTER = 0.025
NOISE_GAIN = 25.0
"""About the most log-likelihood that a needless cluster gains."""
CLUSTER_COST = 40.0
"""What BIC charges for a cluster: a curve of about 12 degrees of freedom, for 1,000 terms."""


class MixtureSweep(Sweep):
    """Mixtures of every number of clusters from one up."""

    unit = "share, as a multiple of the term's average"
    border = 0.5

    def __init__(
        self, table: TermTable, counts: Counts, ks: list[int], settings: LifecycleSettings
    ) -> None:
        super().__init__(table, counts.weighted(), settings)
        self.pooled = counts.pooled().weighted()
        descents = list(Workers(settings.threads).map(self._descend, SPREADS, most=ks[-1] + 1))
        likelihoods = np.array([[fit.log_likelihood for fit in fits] for fits in descents])
        self.advice, adviser = _advise(likelihoods, [k for k in ks if k > 1])
        # Wide shifts keep a true group whole, but blur clusters that follow each other in time. So
        # they must earn their place, and where life cycles shade into each other they have none.
        is_good = likelihoods >= likelihoods.max(axis=0) - NOISE_GAIN
        choices = is_good.argmax(axis=0) * (self.advice.structure == "groups")
        self.spreads = {k: SPREADS[choices[k - 1]] for k in (1, *ks)}
        self.scores = {k: descents[choices[k - 1]][k - 1].scores for k in (1, *ks)}

        shares = np.nan_to_num(smooth_shares(counts.counts, counts.exposure, counts.times))
        means = shares.mean(axis=1, keepdims=True)
        self.values, self.fitted = divide(counts.counts, counts.exposure * means), shares / means
        self._weigh_evidence(likelihoods[adviser])

    def _descend(self, spread: float, most: int) -> list[Fit]:
        return list(Mixture(self.pooled, spread).descend(most, self.random()))[::-1]

    def _weigh_evidence(self, likelihoods: Floats) -> None:
        ks = np.array(list(self.scores))
        # Between square roots of profiles, Euclid's distance is Hellinger's.
        profiles = self.fitted * self.weighted.counts.sum(axis=0)
        roots = np.sqrt(divide(profiles, profiles.sum(axis=1, keepdims=True)))
        self.evidence = pl.DataFrame(
            {
                "k": ks,
                "explained": [
                    explained(roots, self.place(k).labels, self.pooled.totals) for k in ks
                ],
                "gain": [None, *np.diff(likelihoods)[ks[1:] - 2]],
                "needed": NOISE_GAIN,
            }
        )
        self.criteria = pl.DataFrame(
            {
                "k": ks,
                "restart": np.ones_like(ks),
                "criterion": "log_likelihood",
                "value": likelihoods[ks - 1],
            }
        )

    def place(self, k: int) -> Placement:
        costs = (np.logaddexp.reduce(self.scores[k]) - self.scores[k]).T
        labels = costs.argmin(axis=1)
        fill_empty(labels, costs)
        second, own, other = runner_up(costs, labels)
        margin = np.clip(np.exp(-own) - np.exp(-other), 0, 1)
        return Placement(labels, second, margin, own - other if k > 1 else -self.pooled.totals)

    def recluster(self, rows: Labels, k: int, rng: np.random.Generator) -> Labels:
        fits = Mixture(self.pooled.take(rows), self.spreads[k]).descend(k, rng, tries=2)
        return next(fits).scores.argmax(axis=0)


def _advise(likelihoods: Floats, ks: list[int]) -> tuple[Advice, int]:
    """The advice of the spread whose distinct groups fit best for their number, or else of the
    narrowest, and which spread that is."""
    advices = [
        advise(np.diff(row), NOISE_GAIN, MINOR_CLUSTER, "clusters", ks) for row in likelihoods
    ]
    merits = [
        row[advice.candidates[0] - 1] - CLUSTER_COST * advice.candidates[0]
        if advice.structure == "groups"
        else -np.inf
        for row, advice in zip(likelihoods, advices, strict=True)
    ]
    best = int(np.argmax(merits))
    return advices[best], best
