"""What the ways of clustering share: from a partition to clusters that a reader can use."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np
import polars as pl

from termtide.lifecycles.gains import Advice
from termtide.lifecycles.normalising import divide
from termtide.lifecycles.results import Floats, Labels, Partition, Smoothing
from termtide.lifecycles.weights import Counts
from termtide.lifecycles.wording import list_terms, name_shape
from termtide.settings import LifecycleSettings
from termtide.terms.smoothing import smooth_shares
from termtide.terms.table import TermTable
from termtide.workers import Workers, one_blas_thread

RESAMPLES = 8
MOST_RESAMPLED = 1500


@dataclass(frozen=True, eq=False)
class Placement:
    """Each term's cluster and the next best, its margin between them, and its misfit in its own."""

    labels: Labels
    second: Labels
    margin: Floats
    misfit: Floats


class Sweep(ABC):
    """A way of clustering, with its partition for each number of clusters.

    Its matrices have a column for each period with documents.
    """

    unit: str
    border: float
    """The margin below which a term is borderline."""
    values: Floats
    fitted: Floats
    smoothing: Smoothing | None = None
    criteria: pl.DataFrame
    evidence: pl.DataFrame
    advice: Advice
    warnings: tuple[str, ...] = ()

    def __init__(self, table: TermTable, weighted: Counts, settings: LifecycleSettings) -> None:
        self.terms = table.terms.select("key", "term", total=table.counts.sum(axis=1))
        self.periods = table.periods.filter(table.observed).select("period", "time")
        self.weighted, self.settings = weighted, settings

    @abstractmethod
    def place(self, k: int) -> Placement:
        """The best partition into `k` clusters."""

    @abstractmethod
    def recluster(self, rows: Labels, k: int, rng: np.random.Generator) -> Labels:
        """The labels of some terms, clustered afresh."""

    def draw(self, labels: Labels, shares: tuple[Floats, Floats]) -> tuple[Floats, Floats]:
        """Each cluster's points and smooth curve. Unless a method has its own, its `shares`."""
        return shares

    def random(self, *purpose: int) -> np.random.Generator:
        """A generator of its own for each purpose, so that the order of work does not matter."""
        return np.random.default_rng([self.settings.seed, *purpose])

    def describe(self, k: int) -> Partition:
        """The best partition into `k` clusters, for a reader."""
        with one_blas_thread():
            placed = self.place(k)
            shares = _cluster_shares(self.weighted, placed.labels)
            points, curves = self.draw(placed.labels, shares)
            stability = self._stability(placed.labels, k)
        raised = curves - curves.min(axis=1, keepdims=True)
        middles = divide(raised @ self.weighted.times, raised.sum(axis=1))
        order = np.lexsort((middles, curves.argmax(axis=1)))
        members = self._members(placed, np.argsort(order) + 1)
        clusters, lines = [], []
        for number, cluster in enumerate(order, 1):
            own = members.filter(cluster=number)
            high = np.flatnonzero(raised[cluster] >= raised[cluster].max() / 2)
            dates = self.periods["period"].gather([high[0], curves[cluster].argmax(), high[-1]])
            clusters.append(
                {
                    "cluster": number,
                    "size": own.height,
                    "shape": name_shape(shares[1][cluster], self.periods["time"].to_numpy()),
                    **dict(zip(("start", "peak", "end"), dates, strict=True)),
                    "stability": stability[cluster],
                    "typical": list_terms(own),
                    "borderline": list_terms(own.filter("borderline").sort("margin", "rank")),
                }
            )
            low, top = np.quantile(self.fitted[placed.labels == cluster], [0.25, 0.75], axis=0)
            lines.append(
                self.periods.select(
                    pl.lit(number, pl.Int64).alias("cluster"),
                    "period",
                    value=curves[cluster],
                    time="time",
                    observed=points[cluster],
                    low=low,
                    high=top,
                )
            )
        summary = pl.DataFrame(clusters).with_columns(pl.col("stability").fill_nan(None))
        return Partition(members, summary, pl.concat(lines))

    def _members(self, placed: Placement, numbers: Labels) -> pl.DataFrame:
        members = self.terms.with_columns(
            cluster=numbers[placed.labels],
            second=numbers[placed.second] if len(numbers) > 1 else pl.lit(None, pl.Int64),
            margin=placed.margin,
            borderline=placed.margin < self.border,
            row=np.arange(len(self.terms)),
        )[np.lexsort((placed.misfit, numbers[placed.labels]))]
        return members.with_columns(rank=pl.int_range(1, pl.len() + 1).over("cluster")).select(
            "key", "term", "cluster", "rank", "second", "margin", "borderline", "total", "row"
        )

    def _stability(self, labels: Labels, k: int) -> Floats:
        """Each cluster's mean best Jaccard match when 2/3 of the terms are clustered anew."""
        size = min(2 * len(labels) // 3, MOST_RESAMPLED)
        if not 1 < k <= size:
            return np.full(k, np.nan)

        def match(resample: int) -> Floats:
            rng = self.random(k, resample + 1)
            rows = np.sort(rng.choice(len(labels), size, replace=False))
            both = np.zeros((k, k))
            np.add.at(both, (labels[rows], self.recluster(rows, k, rng)), 1)
            return divide(both, both.sum(axis=1)[:, None] + both.sum(axis=0) - both).max(axis=1)

        return np.mean(list(Workers(self.settings.threads).map(match, range(RESAMPLES))), axis=0)


def _cluster_shares(weighted: Counts, labels: Labels) -> tuple[Floats, Floats]:
    """Each cluster's shares and their smooth curve, as multiples of that curve's mean."""
    members = (labels == np.arange(labels.max() + 1)[:, None]).astype(np.float64)
    found, levels = members @ weighted.counts, weighted.levels[:, 0]
    for _ in range(5):
        exposure = (members * levels) @ weighted.exposure
        shares = divide(found, exposure)
        levels = divide(weighted.totals, (weighted.exposure * shares[labels]).sum(axis=1))
    curves = np.nan_to_num(smooth_shares(found, exposure, weighted.times))
    means = curves.mean(axis=1, keepdims=True)
    return divide(shares, means), divide(curves, means)


def explained(points: Floats, labels: Labels, weights: Floats) -> float:
    """The fraction of the weighted variance of `points` that lies between clusters."""
    centred = points - weights @ points / weights.sum()
    members = (labels == np.arange(labels.max() + 1)[:, None]) * weights
    between = divide(((members @ centred) ** 2).sum(axis=1), members.sum(axis=1)).sum()
    return float(divide(between, weights @ (centred**2).sum(axis=1)))


def runner_up(costs: Floats, labels: Labels) -> tuple[Labels, Floats, Floats]:
    """Each term's next best cluster, its cost in its own, and its cost in that one."""
    others = np.where(labels[:, None] == np.arange(costs.shape[1]), np.inf, costs)
    return others.argmin(axis=1), costs[np.arange(len(labels)), labels], others.min(axis=1)
