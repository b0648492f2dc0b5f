"""The sparse counts behind a term table."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from termtide.concordance._kernels.cells import add_by_column, add_counts
from termtide.concordance.spans import copy_spans

MEASURES = ("documents", "occurrences", "titles")


@dataclass(frozen=True, eq=False)
class Cells:
    """The non-zero counts by term, period and stratum, in that order.

    Those of term `i` stand at `starts[i]:starts[i + 1]` in the other arrays.
    """

    starts: NDArray[np.int64]
    period: NDArray[np.uint16]
    stratum: NDArray[np.uint16]
    counts: NDArray[np.int32]
    """A column for each of MEASURES. `titles` are the documents with the term in their title."""

    @classmethod
    def from_matrices(
        cls, documents: NDArray[np.integer], occurrences: NDArray[np.integer]
    ) -> Self:
        """One stratum, from dense matrices of terms by periods."""
        rows, periods = np.nonzero(documents)
        counts = np.zeros((len(rows), len(MEASURES)), np.int32)
        counts[:, 0], counts[:, 1] = documents[rows, periods], occurrences[rows, periods]
        starts = np.searchsorted(rows, np.arange(len(documents) + 1))
        return cls(starts, periods.astype(np.uint16), np.zeros(len(rows), np.uint16), counts)

    @classmethod
    def stack(cls, parts: Sequence[Self]) -> Self:
        """The terms of each part in turn."""
        lengths = np.concatenate([[0], *(np.diff(part.starts) for part in parts)])
        arrays = zip(*(part._arrays for part in parts), strict=True)
        return cls(np.cumsum(lengths), *map(np.concatenate, arrays))

    def column(self, measure: str) -> NDArray[np.int32]:
        return self.counts[:, MEASURES.index(measure)]

    def rows(self) -> NDArray[np.int32]:
        """The term of each cell."""
        return np.repeat(np.arange(len(self.starts) - 1, dtype=np.int32), np.diff(self.starts))

    def totals(self, weights: NDArray[np.float64]) -> tuple[NDArray[Any], ...]:
        """Totals by measure and term: of all documents, of those that are more than a title, and
        of all with a weight for each period."""
        totals = np.empty((3, len(MEASURES), len(self.starts) - 1))
        add_counts(self.starts, self.period, self.stratum, self.counts, weights, totals)
        return *totals[:2].astype(np.int64), totals[2]

    def by_period(self, measure: str, n_periods: int) -> NDArray[np.int32]:
        """A measure as a dense matrix of terms by periods."""
        return self._dense(self.period, measure, n_periods)

    def by_stratum(self, measure: str, n_strata: int) -> NDArray[np.int32]:
        """A measure as a dense matrix of terms by strata."""
        return self._dense(self.stratum, measure, n_strata)

    def take(self, rows: NDArray[np.int64]) -> Self:
        """The cells of these terms, in this order."""
        starts, stops = self.starts[rows], self.starts[rows + 1]
        taken = (copy_spans(own, starts, stops) for own in self._arrays)
        return type(self)(np.append(0, np.cumsum(stops - starts)), *taken)

    def slice(self, start: int, stop: int) -> Self:
        """The cells of a run of terms, without a copy."""
        starts = self.starts[start : stop + 1]
        span = np.s_[starts[0] : starts[-1]]
        return type(self)(starts - starts[0], *(own[span] for own in self._arrays))

    def before(self, end: int) -> Self:
        """The cells of the first `end` periods."""
        places = np.flatnonzero(self.period < end)
        taken = (own.take(places, axis=0) for own in self._arrays)
        return type(self)(np.searchsorted(places, self.starts), *taken)

    @property
    def _arrays(self) -> tuple[NDArray[Any], ...]:
        return self.period, self.stratum, self.counts

    def _dense(self, columns: NDArray[np.uint16], measure: str, width: int) -> NDArray[np.int32]:
        matrix = np.zeros((len(self.starts) - 1, width), np.int32)
        add_by_column(self.starts, columns, self.counts, MEASURES.index(measure), matrix)
        return matrix
