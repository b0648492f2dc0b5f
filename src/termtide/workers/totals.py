"""Adding up what the shards report, in memory that does not grow with their number."""

import operator
from collections.abc import Iterable
from functools import reduce
from typing import Any, Self, TypeVar

import polars as pl

T = TypeVar("T")
N = TypeVar("N")

_PENDING_ROWS = 50_000


class Totals:
    """Counts by some columns, the `keys`. Those of two shards add up with `+=`."""

    def __init__(self, counts: pl.DataFrame, *keys: str) -> None:
        self._parts, self._keys, self._pending = [counts], keys, 0

    @classmethod
    def of(cls, rows: pl.DataFrame, *keys: str) -> Self:
        """The number of `records` that have each combination of the keys."""
        return cls(rows.group_by(keys).agg(records=pl.len().cast(pl.Int64)), *keys)

    def __iadd__(self, other: Self) -> Self:
        self._parts += other._parts
        self._pending += sum(map(len, other._parts))
        if self._pending > _PENDING_ROWS + len(self._parts[0]) // 2:
            self.to_frame()
        return self

    def to_frame(self) -> pl.DataFrame:
        """A row for each combination of the keys, in no particular order."""
        if len(self._parts) > 1:
            whole = pl.concat(self._parts)
            self._parts, self._pending = [whole.group_by(self._keys).sum()[whole.columns]], 0
        return self._parts[0]


def _add(total: Any, note: Any) -> Any:
    if isinstance(total, dict):
        return {name: _add(own, note[name]) for name, own in total.items()}
    if isinstance(total, tuple):
        return tuple.__new__(type(total), map(_add, total, note))
    return operator.iadd(total, note)


def add_up(notes: Iterable[N]) -> N:
    """The sum of notes: `Totals`, numbers or lists, or named tuples or dicts of these."""
    return reduce(_add, notes)


def collect(pairs: Iterable[tuple[T, N]]) -> tuple[list[T], N]:
    """What `Workers.keep` gives, as the kept values and the sum of their notes."""
    values: list[T] = []

    def notes() -> Iterable[N]:
        for value, note in pairs:
            values.append(value)
            yield note

    return values, add_up(notes())
