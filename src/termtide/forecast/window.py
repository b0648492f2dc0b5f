"""The recent counts from which a forecast is made."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from termtide.forecast.constants import BASELINE_DISCOUNT, RECENT, WINDOW
from termtide.forecast.seasons import cycles_of, find_seasons
from termtide.terms import TermTable

Values = NDArray[np.float64]
Rows = NDArray[np.int64]
Mask = NDArray[np.bool_]

_LONGEST_GAP = 10
_BY_TERM = ("counts", "exposure", "is_phrase", "is_dated", "repetition", "seasons")


@dataclass(frozen=True, eq=False)
class Window:
    """Some terms in the last periods that have documents, up to an origin."""

    counts: Values
    exposure: Values
    """In documents of the origin's latest mix, times the term's season."""
    sizes: Values
    """Each period's documents."""
    lags: Rows
    """How many usual steps each period lies before the origin, so that gaps stay gaps."""
    cycle: int
    """Periods in a year, or 2 for longer periods, since many conferences are biennial."""
    is_phrase: Mask
    is_dated: Mask
    """Whether a term is confined to the year that it names, as "Agenda 2030" is not."""
    repetition: Values
    """The log of a term's recent occurrences per document: high for a subject, low for style."""
    seasons: Values
    kept: float = 1.0
    """The fraction of the origin's documents that the window has."""

    @classmethod
    def of(cls, table: TermTable) -> Self:
        """The window at the end of a table whose last period has documents."""
        step = float(np.median(np.diff(table.times[-WINDOW:])))
        per_year = int(np.clip(round(1 / step), 1, 12))
        kept = np.flatnonzero(table.observed)
        gaps = np.clip(np.rint(np.diff(table.times[kept]) / step), 1, _LONGEST_GAP)
        lags = np.zeros(len(table.times), np.int64)
        lags[kept[:-1]] = np.cumsum(gaps[::-1])[::-1]
        return cls.pooled(table, lags, per_year=per_year)

    @classmethod
    def pooled(
        cls, table: TermTable, lags: Rows, exposure: Values | None = None, per_year: int = 1
    ) -> Self:
        """The window in which the periods that have the same lag are one."""
        # Telling a rhythm takes more years than telling a trend does.
        distinct = np.unique(lags[table.observed])[: max(WINDOW, 7 * per_year)][::-1]
        kept = np.flatnonzero(table.observed & (lags <= distinct[0]))
        starts, late = np.searchsorted(-lags[kept], -distinct), np.s_[-max(WINDOW, 3 * per_year) :]
        exposure = table.document_exposure if exposure is None else exposure
        counts, exposure, sizes = (
            np.add.reduceat(values[..., kept], starts, axis=-1, dtype=float)
            for values in (table.documents, exposure, table.periods["documents"].to_numpy())
        )
        seasons = find_seasons(counts, exposure, distinct, per_year)
        counts, exposure, lags, kept = (
            counts[:, late],
            exposure[:, late],
            distinct[late],
            kept[starts[late]],
        )
        occurrences = table.occurrences[:, kept[-RECENT:]].sum(axis=1)
        is_named = (
            np.floor(table.times[kept]) % 100 == table.terms["year"].to_numpy()[:, None] % 100
        )
        return cls(
            counts,
            exposure * seasons[:, -lags % seasons.shape[1]],
            sizes[late],
            lags,
            cycles_of(per_year)[0],
            table.terms["words"].to_numpy() > 1,
            (counts * is_named).sum(axis=1) > 0.8 * counts.sum(axis=1),
            np.log((occurrences + 1) / (counts[:, -RECENT:].sum(axis=1) + 1)),
            seasons,
        )

    @classmethod
    def stack(cls, windows: Sequence[Self]) -> Self:
        """Several windows over the same periods, taken as one."""
        stacked: dict[str, Any] = {
            name: np.concatenate([getattr(window, name) for window in windows]) for name in _BY_TERM
        }
        return replace(windows[0], **stacked)

    @property
    def recent(self) -> Values:
        """Each term's documents in the last periods, as if none had been held out."""
        return self.counts[:, -RECENT:-1].sum(axis=1) + self.counts[:, -1] / self.kept

    @property
    def is_periodic(self) -> Mask:
        return np.ptp(self.seasons, axis=1) > 0

    def season(self, horizon: int | Rows) -> Values:
        """The factor on each term's share, this many periods after the origin."""
        return self.seasons[:, horizon % self.seasons.shape[1]]

    def mean_share(self, discount: float = BASELINE_DISCOUNT, extra: float = 0) -> Values:
        """Each term's share, seasons aside, in which each earlier period counts for less."""
        weights = discount**self.lags
        return (self.counts @ weights + extra) / (self.exposure @ weights)

    def take(self, rows: Rows | Mask) -> Self:
        return replace(self, **{name: getattr(self, name)[rows] for name in _BY_TERM})

    def without(self, held_out: Rows, fraction: float) -> Self:
        """The window less this fraction of the origin's documents, whose counts are given."""
        counts, exposure = self.counts.copy(), self.exposure.copy()
        counts[:, -1] -= held_out
        exposure[:, -1] *= 1 - fraction
        return replace(self, counts=counts, exposure=exposure, kept=1 - fraction)

    def future_size(self, horizon: int) -> float:
        """A coming period's likely documents: those at its place in the last cycle, grown."""
        alike = np.flatnonzero((horizon + self.lags) % self.cycle == 0)
        model = alike[-1] if len(alike) else -1
        span = min(self.cycle * 2, len(self.sizes) // 2)
        ratio = self.sizes[-span:].sum() / self.sizes[-2 * span : -span].sum()
        growth = np.clip(0.8 * np.log(ratio) / span, -0.1, 0.2)
        return self.sizes[model] * np.exp(growth * (horizon + self.lags[model]))
