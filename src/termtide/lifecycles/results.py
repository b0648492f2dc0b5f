"""What the life-cycle analyses return.

Matrices have a row per term of the result's `table` and a column per period. They are NaN in
periods without documents.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl

from termtide.arrays import Floats, Mask
from termtide.errors import SettingError
from termtide.lifecycles.arrays import Labels
from termtide.lifecycles.partition import Assignment, Partition, describe
from termtide.lifecycles.periods import solid_periods
from termtide.lifecycles.recommendation import Structure
from termtide.lifecycles.smoothing import Smoothing
from termtide.lifecycles.stability import kmeans_stability
from termtide.results import Result
from termtide.settings import LifecycleSettings
from termtide.terms.table import TermTable

FREQUENCY_CLASSES = ("very low", "low", "high", "very high")


@dataclass(frozen=True, eq=False, repr=False)
class Lifecycles(Result):
    """Terms in clusters of like life cycle."""

    table: TermTable
    """The terms that were clustered. `table.to_wide()` is the paper's figure 1,
    `table.occurrences` its figure 2, and `table.sizes` counts texts, tokens, types and stems."""
    values: Floats
    """Each term's normalised points (figure 3)."""
    fitted: Floats
    """Each term's smooth curve (figures 5, 7 and 8). Under the mixture it is zero before the term's
    first document, unless the documents before that are too few to show an absence."""
    unit: str
    """What `values`, `fitted` and `curves` measure, for the title of an axis."""
    k: int
    """The number of clusters."""
    structure: Structure
    """Whether life cycles fall into distinct `groups`, or form a `continuum` that clusters cut
    into readable parts, or there are `none` beyond noise."""
    reason: str
    """The evidence for the recommended number of clusters, in a sentence or two."""
    candidates: tuple[int, ...]
    """Numbers of clusters worth a look, best first."""
    evidence: pl.DataFrame
    """A row per number of clusters, `k`, with `explained` (the fraction of the differences between
    terms that it accounts for). The mixture adds `gain` (over one cluster fewer), `needed` (the
    gain that noise could give), `firm` (clusters of stability 0.75 or more) and `least_stability`.
    K-means adds the votes of figure 6: `top1` to `top4`, their sum `votes`, and `set_aside`."""
    criteria: pl.DataFrame
    """`k`, `restart`, `criterion`, `value` (NaN where undefined): the 49 criteria of every run of
    k-means, or the mixture's `log_likelihood`."""
    assignments: dict[int, Assignment]
    """For each `k` of `evidence`, what its partition is made from."""
    settings: LifecycleSettings
    smoothing: Smoothing | None = None
    """The spline fit and its search, if k-means was used."""
    warnings: tuple[str, ...] = ()

    def _shown(self) -> list[str | pl.DataFrame]:
        return [self.reason, self.clusters]

    @property
    def recommended(self) -> int:
        """The number of clusters that the evidence favours."""
        return self.candidates[0]

    @cached_property
    def partition(self) -> Partition:
        """The tables of the `k` clusters."""
        assigned, seen, fit = self.assignments[self.k], self.table.observed, self.smoothing
        if fit and assigned.stability is None:
            stability = kmeans_stability(fit.fitted, fit.times, assigned.labels, self.settings)
            assigned = replace(assigned, stability=stability)
        values, fitted = self.values[:, seen], self.fitted[:, seen]
        if not fit:
            # No cluster is in use before its first document.
            found = np.eye(self.k)[assigned.labels].T @ values
            fitted = fitted * (found.cumsum(axis=1) > 0)[assigned.labels]
        return describe(self.table, assigned, values, fitted, self.solid)

    @cached_property
    def solid(self) -> Mask:
        """Which of the periods with documents the shapes and dates are read from. Under k-means
        all are, and otherwise not an unfinished period, nor a thin start or end."""
        return solid_periods(self.table, self.settings) | self.settings.uses_kmeans

    @property
    def members(self) -> pl.DataFrame:
        """See `Partition.members`."""
        return self.partition.members

    @property
    def clusters(self) -> pl.DataFrame:
        """See `Partition.clusters`."""
        return self.partition.clusters

    @property
    def curves(self) -> pl.DataFrame:
        """See `Partition.curves`."""
        return self.partition.curves

    @property
    def labels(self) -> Labels:
        """Each term's cluster, in the order of `table`."""
        return self.members.sort("row")["cluster"].to_numpy().astype(np.intp)

    @property
    def frequency_classes(self) -> pl.Series:
        """Each term's quarter by total occurrences, which colours figures 2 and 3."""
        totals = self.table.terms["occurrences"].to_numpy()
        quarter = np.searchsorted(np.quantile(totals, [0.25, 0.5, 0.75]), totals)
        return pl.Series("frequency_class", FREQUENCY_CLASSES).gather(quarter)

    def with_clusters(self, k: int) -> Self:
        """The same result with the best partition into `k` clusters, without a rerun."""
        tried = list(self.assignments)
        if k not in tried:
            raise SettingError(
                f"There is no partition into {k} clusters, only into {tried[0]} to {tried[-1]}. "
                f"Run again with `clusters={k}`."
            )
        return self if k == self.k else self._others.setdefault(k, replace(self, k=k))

    @cached_property
    def _others(self) -> dict[int, Self]:
        """What `with_clusters` has given, so that each partition is described once."""
        return {}

    def to_frame(self) -> pl.DataFrame:
        """A row per term, with its cluster."""
        return self.members.drop("row")


@dataclass(frozen=True, eq=False, repr=False)
class Eras(Result):
    """Runs of periods with a vocabulary of their own."""

    eras: pl.DataFrame
    """A row per era, and none if the vocabulary does not change: `era` (from 1), `start`, `end`
    (periods), `terms` (joined by "; "), `start_time`, `end_time`, `documents`."""
    terms: pl.DataFrame
    """Each era's distinctive terms, best first: `era`, `key`, `term`, `count` (in the era),
    `ratio` (its share in the era over that in the others, shrunk towards 1) and `z` (the log of
    that ratio over its standard error)."""
    structure: Structure
    """Whether the vocabulary changes in steps (`groups`), by degrees (`continuum`) or not."""
    reason: str
    """The evidence for the number of eras, in a sentence or two."""
    evidence: pl.DataFrame
    """A row per number of eras, `k`: `explained`, `gain` and `needed` as for life cycles, and
    `starts` (the first period of each era, joined by "; ")."""
    settings: LifecycleSettings
    warnings: tuple[str, ...] = ()

    def to_frame(self) -> pl.DataFrame:
        """A row per era."""
        return self.eras

    def _shown(self) -> list[str | pl.DataFrame]:
        return [self.reason, self.eras.drop("start_time", "end_time")]
