"""Terms' counts in the periods that have documents, and comparisons between sets of periods."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from termtide.arrays import Floats, Ints, Mask
from termtide.bursts._kernels import pooled
from termtide.terms import TermTable

BLOCK_CELLS = 400_000
"""Terms are taken in blocks of about this many terms times periods, to bound memory."""


def blocks(table: TermTable, rows: Ints) -> list[Ints]:
    """`rows` in blocks. There is always one, so that results have their columns."""
    return np.array_split(rows, len(rows) * table.periods.height // BLOCK_CELLS + 1)


def observed(table: TermTable, matrix: NDArray) -> Floats:
    """The columns of `matrix` whose periods have documents, as the kernels take them."""
    return matrix.compress(table.observed, axis=1).astype(np.float64, copy=False)


def unfinished(table: TermTable) -> Mask:
    """Which of the periods that have documents are unfinished."""
    return table.periods["partial"].to_numpy()[table.observed]


def period_length(table: TermTable) -> float:
    """In years, or in the unit of the period column."""
    return float(np.median(np.diff(table.times))) if len(table.times) > 1 else 1.0


def has_spikes(table: TermTable) -> bool:
    """Whether one period is short enough for a single issue or event to lift it."""
    return period_length(table) <= 1.5


def within(start: NDArray[np.integer], stop: NDArray[np.integer], n_periods: int) -> Mask:
    """For each row, which periods lie in `start:stop`."""
    before = np.tri(n_periods + 1, n_periods, -1, bool)
    return before.take(stop, axis=0, mode="clip") > before.take(start, axis=0, mode="clip")


def spans_of(frame: pl.DataFrame, table: TermTable) -> Mask:
    """Which of the periods that have documents lie between each row's `start` and `stop`."""
    return within(frame["start"].to_numpy(), frame["stop"].to_numpy(), table.observed.sum())


def calm_periods(found: pl.DataFrame, table: TermTable) -> Mask:
    """For each burst, the periods that lie in none of its term's bursts."""
    distinct, place = np.unique(found["row"].to_numpy(), return_inverse=True)
    edges = np.zeros((len(distinct), table.observed.sum() + 1), np.int8)
    np.add.at(edges, (place, found["start"].to_numpy()), 1)
    np.subtract.at(edges, (place, found["stop"].to_numpy()), 1)
    return (edges.cumsum(axis=1, dtype=np.int8)[:, :-1] == 0)[place]


def label_periods(frame: pl.DataFrame, table: TermTable) -> pl.DataFrame:
    """Turn places among the periods that have documents into those periods' labels."""
    labels = table.periods["period"].filter(table.observed)
    names = [name for name in ("start", "peak", "end", "median") if name in frame.columns]
    return frame.with_columns(labels.gather(frame[name]).alias(name) for name in names)


def total(matrix: Floats, periods: Mask | Floats) -> Floats:
    """Each row's sum over its own periods, or with its own weights."""
    return np.einsum("ij,ij->i", matrix, periods)


@dataclass(frozen=True, eq=False)
class Curves:
    """Counts of some terms, what they are out of, and how noisy they are."""

    rows: Ints
    """Each curve's row in the table that it came from."""
    counts: Floats
    exposure: Floats
    dispersion: Floats

    @classmethod
    def of(cls, table: TermTable) -> Self:
        """Every term of `table`, with no dispersion."""
        counts, exposure = observed(table, table.counts), observed(table, table.exposure)
        return cls(np.arange(len(table)), counts, np.maximum(exposure, 1e-9), np.zeros(len(table)))

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, chosen: NDArray) -> Self:
        rows = np.flatnonzero(chosen) if chosen.dtype == bool else chosen
        return type(self)(*(values.take(rows, axis=0) for values in vars(self).values()))

    @property
    def n_periods(self) -> int:
        return self.counts.shape[1]

    def share(self, periods: Mask, extra: float = 0.0) -> Floats:
        """The pooled share in these periods, with `extra` added to the count."""
        count, size = pooled(self.counts, self.exposure, periods, None)
        return (count + extra) / np.maximum(size, 1e-9)

    def weights(self, level: Floats) -> Floats:
        """What a count of each period is worth at this share: dispersion discounts large ones."""
        return 1 / (1 + (self.dispersion * level)[:, None] * self.exposure)

    def level(self, periods: Mask) -> Floats:
        """The share in these periods, in which no large period outweighs the rest unduly."""
        count, size = pooled(self.counts, self.exposure, periods, self.dispersion)
        return count / np.maximum(size, 1e-9)

    def assured(self) -> Floats:
        """Each period's share less its standard error, so that a few documents make no peak."""
        return (self.counts - 0.9 * np.sqrt(self.counts)) / self.exposure

    def peak(self, periods: Mask, partial: Mask) -> Ints:
        """Which of these periods has the highest assured share: an unfinished one only if alone."""
        return np.where(periods, np.where(partial, -0.5, self.assured()), -1).argmax(axis=1)
