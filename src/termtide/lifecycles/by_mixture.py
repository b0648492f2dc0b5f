"""The default way of clustering: mixtures on the counts, drawn as shares."""

from dataclasses import replace

import numpy as np
import polars as pl

from termtide.arrays import Floats
from termtide.lifecycles.arrays import Labels, divide
from termtide.lifecycles.counts import Counts
from termtide.lifecycles.kmeans import fill_empty
from termtide.lifecycles.mixture import Mixture, log_sum
from termtide.lifecycles.partition import Assignment, explained, runner_up
from termtide.lifecycles.periods import in_all_periods
from termtide.lifecycles.recommendation import advise, keep_stable
from termtide.lifecycles.results import Lifecycles
from termtide.lifecycles.stability import Resamples, resample, stability
from termtide.lifecycles.tuning import CLUSTER_COST, FIRM, MINOR_CLUSTER, NOISE_GAIN, SPREADS
from termtide.settings import LifecycleSettings
from termtide.store import stage
from termtide.terms.smoothing import estimate_shares
from termtide.terms.table import TermTable
from termtide.workers import Workers


def by_mixture(
    table: TermTable, counts: Counts, ks: list[int], settings: LifecycleSettings
) -> Lifecycles:
    """Mixtures of one cluster and of each of these numbers."""
    data, ks = counts.pooled().weighted(), sorted({1, *ks})
    fits, resamples = _fit(data, ks[-1], settings)
    likelihoods = _likelihoods(fits)
    gains = np.diff(likelihoods)
    assignments = {k: _assign(fits[k - 1], data.totals) for k in ks}
    stabilities = {k: stability(each.labels, resamples) for k, each in assignments.items()}
    advice = advise(gains, NOISE_GAIN, MINOR_CLUSTER, "clusters", ks[1:])
    advice = keep_stable(advice, {k: stabilities[k] for k in ks[1:]}, gains)

    weighted = counts.weighted()
    shares = np.nan_to_num(estimate_shares(weighted.counts, weighted.exposure, weighted.times)[0])
    means = shares.mean(axis=1, keepdims=True)
    # Between square roots of profiles, Euclid's distance is Hellinger's.
    profiles = shares * weighted.counts.sum(axis=0)
    roots = np.sqrt(divide(profiles, profiles.sum(axis=1, keepdims=True)))
    evidence = pl.DataFrame({"k": ks}).with_columns(
        explained=np.array([explained(roots, assignments[k].labels, data.totals) for k in ks]),
        gain=pl.Series([None, *(gains[k - 2] for k in ks[1:])]),
        needed=NOISE_GAIN,
        firm=pl.Series([None, *(int((stabilities[k] >= FIRM).sum()) for k in ks[1:])]),
        least_stability=pl.Series([stabilities[k].min() for k in ks]).fill_nan(None),
    )
    criteria = evidence.select(
        "k",
        restart=pl.lit(1, pl.Int64),
        criterion=pl.lit("log_likelihood"),
        value=likelihoods[np.array(ks) - 1],
    )
    return Lifecycles(
        table=table,
        values=in_all_periods(divide(counts.counts, counts.exposure * means), table),
        fitted=in_all_periods(shares / means, table),
        unit="share, as a multiple of the term's average",
        k=advice.candidates[0],
        **advice._asdict(),
        evidence=evidence,
        criteria=criteria,
        assignments={k: replace(assignments[k], stability=stabilities[k]) for k in ks},
        settings=settings,
    )


@stage(ignoring=("clusters", "eras"))
def _fit(data: Counts, most: int, settings: LifecycleSettings) -> tuple[list[Floats], Resamples]:
    """The scores of 1 to `most` + 1 clusters, under the better spread, and the resamples' labels.

    It sees only counts, so a thesaurus that leaves those as they are fits nothing again.
    """

    def descend(spread: float) -> tuple[float, float, list[Floats]]:
        rng = np.random.default_rng(settings.seed)
        fits = list(Mixture(data, spread).descend(most + 1, rng))[::-1]
        return (CLUSTER_COST * np.arange(len(fits)) - _likelihoods(fits)).min(), spread, fits

    _, spread, fits = min(Workers(settings.threads).map(descend, SPREADS))

    def recluster(rows: Labels, rng: np.random.Generator) -> dict[int, Labels]:
        descent = Mixture(data.take(rows), spread).descend(most, rng, fewest=2, tries=2)
        return {len(scores): scores.argmax(axis=0) for scores in descent}

    return fits, resample(len(data.counts), most, recluster, settings)


def _likelihoods(fits: list[Floats]) -> Floats:
    return np.array([log_sum(scores).sum() for scores in fits])


def _assign(scores: Floats, totals: Floats) -> Assignment:
    costs = (log_sum(scores) - scores).T
    labels = costs.argmin(axis=1)
    fill_empty(labels, costs)
    second, own, other = runner_up(costs, labels)
    margin = np.clip(np.exp(-own) - np.exp(-other), 0, 1)
    misfit = own - other if len(scores) > 1 else -totals
    return Assignment(labels, second, margin, margin < 0.5, misfit)
