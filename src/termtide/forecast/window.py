"""The recent counts from which a forecast is made."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from termtide.arrays import Floats, Ints, Mask
from termtide.forecast.constants import BASELINE_DISCOUNT, WINDOW
from termtide.forecast.seasons import ABSENT, cycles_of, find_seasons
from termtide.terms import TermTable

_LONGEST_GAP = 10
_BLOCK = 4000


@dataclass(frozen=True, eq=False)
class Cases:
    """Arrays whose first axis runs over cases. A case is a row of a table as seen from one origin,
    so all the origins of a backtest are worked out at once."""

    def __len__(self) -> int:
        return len(next(iter(vars(self).values())))

    def __getitem__(self, cases: Ints | Mask | slice) -> Self:
        return type(self)(*(values[cases] for values in vars(self).values()))

    @classmethod
    def stack(cls, parts: Sequence[Self]) -> Self:
        return cls(*map(np.concatenate, zip(*(vars(part).values() for part in parts), strict=True)))

    def blocks(self) -> list[Self]:
        """At least one run of cases, each small enough for the processor's cache."""
        return [self[start : start + _BLOCK] for start in range(0, max(len(self), 1), _BLOCK)]


@dataclass(frozen=True, eq=False)
class Clock:
    """Places a table's periods in steps of the usual length, so that gaps stay gaps."""

    steps: Ints
    sizes: Ints
    per_year: int = 1

    @classmethod
    def of(cls, table: TermTable) -> Self:
        times, kept = table.times, np.flatnonzero(table.observed)
        step, gaps = float(np.median(np.diff(times[-WINDOW:]))), np.zeros(len(times), np.int64)
        gaps[kept[1:]] = np.clip(np.rint(np.diff(times[kept]) / step), 1, _LONGEST_GAP)
        sizes = table.periods["documents"].to_numpy()
        return cls(gaps.cumsum(), sizes, int(np.clip(round(1 / step), 1, 12)))

    def lags(self, origin: int) -> Ints:
        """How many steps each period up to the origin lies before it."""
        return self.steps[origin] - self.steps[: origin + 1]

    def window(self, origin: int, rows: Ints, counts: NDArray, exposure: Floats) -> "Window":
        """From matrices by period. Periods of the same step become one."""
        # Telling a rhythm takes more years than telling a trend does.
        lags = self.lags(origin)
        places = (lags[:, None] == np.arange(max(WINDOW, 7 * self.per_year))[::-1]).astype(float)
        first = int(places.any(axis=1).argmax())
        counts, exposure = (
            each[:, first : origin + 1] @ places[first:] for each in (counts, exposure)
        )
        seasons = np.ones((len(rows), 1))
        return Window(np.full(len(rows), origin), rows, counts, exposure.clip(ABSENT), seasons)

    def future_sizes(self, origin: int, horizon: int) -> Floats:
        """Each coming period's likely documents: those at its place in the last cycle, grown."""
        cycle, kept = cycles_of(self.per_year)[0], np.flatnonzero(self.sizes[: origin + 1])[::-1]
        sizes, ahead = (
            self.sizes[kept],
            np.arange(1, horizon + 1)[:, None] + self.lags(origin)[kept],
        )
        model, span = (ahead % cycle == 0).argmax(axis=1), min(cycle * 2, len(kept) // 2)
        growth = 0.8 * np.log(sizes[:span].sum() / sizes[span : 2 * span].sum()) / span
        return sizes[model] * np.exp(min(max(growth, -0.1), 0.2) * ahead[range(horizon), model])


@dataclass(frozen=True, eq=False)
class Window(Cases):
    """Each case's last steps, the origin last. A step without documents has next to no exposure."""

    origin: Ints
    row: Ints
    counts: Floats
    exposure: Floats
    """In documents of the origin's latest mix, times the case's season."""
    seasons: Floats
    """The factor on the share at each place in the cycles, counted from the origin's."""

    @classmethod
    def of(
        cls, table: TermTable, clock: Clock | None = None, exposure: Floats | None = None
    ) -> "Window":
        """Every term at the end of a table whose last period has documents."""
        clock, exposure = (
            clock or Clock.of(table),
            table.document_exposure if exposure is None else exposure,
        )
        window = clock.window(
            len(table.times) - 1, np.arange(len(table)), table.documents, exposure
        )
        return window.with_seasons(clock.per_year)

    def with_seasons(self, per_year: int) -> Self:
        """The window with its rhythms found, and without the early steps that only they need."""
        seasons = np.concatenate(
            [find_seasons(block.counts, block.exposure, per_year) for block in self.blocks()]
        )
        late = np.s_[-max(WINDOW, 3 * per_year) :]
        exposure = self.exposure[:, late]
        factors = np.where(exposure > ABSENT, seasons[:, -self.lags[late] % seasons.shape[1]], 1)
        return replace(
            self, counts=self.counts[:, late], exposure=exposure * factors, seasons=seasons
        )

    @property
    def lags(self) -> Ints:
        return np.arange(self.counts.shape[1])[::-1]

    @property
    def is_periodic(self) -> Mask:
        return (self.seasons != 1).any(axis=1)

    def season(self, horizon: int | Ints) -> Floats:
        """The factor on each share, at each of these steps after the origin."""
        return self.seasons[:, horizon % self.seasons.shape[1]]

    def mean_share(self, discount: float = BASELINE_DISCOUNT, extra: float = 0) -> Floats:
        """Each share, seasons aside, in which each earlier step counts for less."""
        weights = float(discount) ** self.lags
        return (self.counts @ weights + extra) / (self.exposure @ weights)

    def origin_mean(self, values: NDArray) -> Floats:
        """For each case, the mean over the cases of its origin."""
        return np.bincount(self.origin, values)[self.origin] / np.bincount(self.origin)[self.origin]

    def without(self, held_out: Floats, fraction: Floats) -> Self:
        """The window less this fraction of the origin's documents, whose counts are given."""
        counts, exposure = self.counts.copy(), self.exposure.copy()
        counts[:, -1] -= held_out
        exposure[:, -1] *= 1 - fraction
        return replace(self, counts=counts, exposure=exposure)
