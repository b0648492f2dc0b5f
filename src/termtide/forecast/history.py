"""The table as it stood at past periods, and what became of its terms.

Nothing that a forecast uses may depend on later periods: not the counts, the selection, the
exposure, the sample of terms or the random split. Every such choice is made in this file.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import polars as pl

from termtide.arrays import Floats, Ints, Mask
from termtide.cleaning.fingerprints import fingerprint
from termtide.forecast import constants
from termtide.forecast.constants import LAGS, RECENT
from termtide.forecast.context import Context, Documents
from termtide.forecast.features import View
from termtide.forecast.window import Clock, Window
from termtide.settings import ForecastSettings
from termtide.terms import TermTable
from termtide.terms.exposure import LATEST_PERIODS
from termtide.terms.selection import FOLDED
from termtide.workers import Workers

_BLOCK = 20_000


@dataclass(frozen=True, eq=False)
class History:
    """The cases of some origins, in order. Those of the last origin are to be published."""

    table: TermTable
    clock: Clock
    window: Window
    view: View
    growth: Floats
    """By past case and horizon, the exposure then over that at the origin, or NaN if unknown."""
    half: Window
    half_view: View
    """The past cases without some of the origin's documents."""
    held_out: Floats
    """Their shares in those documents, or NaN if a case is too rare without them or is periodic. A
    rise is judged against these, so a count that was high by chance cannot pass for a foreseen
    fall."""

    @classmethod
    def of(
        cls, table: TermTable, origins: Ints, settings: ForecastSettings, known: Mask | None = None
    ) -> Self:
        """For a table of topics or themes, `known` says which of them stood at each origin."""
        clock, minimum = Clock.of(table), settings.forecast_min_documents
        if known is None:
            at, row = _follow(table, origins, settings)
        else:
            minimum = min(minimum, constants.SUBJECT_MINIMUM)
            is_large = recent_documents(table, np.arange(len(table)), origins) >= minimum
            at, row = np.nonzero((known & is_large) | (origins == origins[-1])[:, None])
        window, growth = _look(table, clock, origins, origins[at], row, settings, known is None)
        past, documents = window[: len(growth)], None
        if known is None:
            at_most = np.where(origins < origins[-1], constants.PAST_WORDS, constants.LAST_WORDS)
            documents = Documents.of(
                table, lags_from(clock, origins), at, row, at_most, seed=settings.seed
            )
        held, fraction, context = _hold_out(past, documents, settings.seed)
        half, rows = past.without(held, fraction), np.unique(past.row, return_inverse=True)
        kept = recent_documents(table, rows[0], origins)[at[: len(past)], rows[1]] - held
        # That a periodic term rises with its season is no news.
        is_tested = (kept >= minimum) & ~past.is_periodic
        shares = np.where(is_tested, held / fraction / past.exposure[:, -1], np.nan)
        view, half_view = Workers(settings.threads).together(
            lambda: View.of(table, window, documents.context() if documents else None),
            lambda: View.of(table, half, context),
        )
        return cls(table, clock, window, view, growth, half, half_view, shares)


def recent_documents(table: TermTable, rows: Ints, origins: Ints) -> Floats:
    """By origin and row, the documents of the last few periods that have any."""
    passed = table.observed.cumsum()
    is_past = np.arange(len(passed)) <= origins[:, None]
    is_recent = is_past & (passed[origins, None] - passed < RECENT)
    return is_recent.astype(np.float32) @ table.documents[rows].T.astype(np.float32)


def lags_from(clock: Clock, origins: Ints) -> Floats:
    """By origin and period, the steps between them, or infinity for a later period."""
    is_past = np.arange(len(clock.steps)) <= origins[:, None]
    return np.where(is_past, clock.steps[origins, None] - clock.steps, np.inf)


def _follow(table: TermTable, origins: Ints, settings: ForecastSettings) -> tuple[Ints, Ints]:
    """The place of each case's origin, and its row: a sample of the terms that were frequent and
    part of no longer phrase then, and all that are frequent and selected now."""
    minimum, chosen = settings.forecast_min_documents, table.settings
    # A phrase into which a frequent term folds may be a little less frequent itself.
    rows = np.flatnonzero(table.terms["documents"].to_numpy() >= FOLDED * minimum)
    recent = recent_documents(table, rows, origins)
    is_ever = (recent >= FOLDED * minimum).any(axis=0)
    rows, recent = rows[is_ever], recent[:, is_ever]
    terms = table.terms.select(
        "key", "selected", "glossary", "part_of", "own", "number", "without_first", "without_last"
    )[rows]
    documents, occurrences = (
        each[rows].cumsum(axis=1)[:, origins].T for each in (table.documents, table.occurrences)
    )
    is_counted = chosen.is_frequent(documents, occurrences) & (recent >= FOLDED * minimum)
    is_followed, is_listed = is_counted & (recent >= minimum), terms["glossary"].to_numpy()
    if chosen.glossary:
        is_followed &= is_listed
    elif chosen.fold_fragments:
        number = terms["number"].to_numpy()
        order, written = np.argsort(number), occurrences * terms["own"].to_numpy() * is_counted
        for side in ("without_first", "without_last"):
            part = order[np.searchsorted(number[order[:-1]], terms[side].to_numpy())]
            is_part = (number[part] == terms[side].to_numpy()) & (number[part] >= 0)
            at, whole = np.nonzero(is_part & (written >= FOLDED * occurrences[:, part]))
            is_followed[at, part[whole]] = False
        is_followed &= terms["part_of"].is_null().to_numpy()
    # Lots look random but depend on the key alone.
    seeds = pl.repeat(settings.seed, len(rows), eager=True)
    order = np.argsort(fingerprint(terms["key"], seeds).to_numpy(), stable=True)
    is_followed[:, order] &= is_followed[:, order].cumsum(axis=1) <= constants.SAMPLE
    is_followed[-1] = terms["selected"].to_numpy() & (recent[-1] >= minimum)
    at, place = np.nonzero(is_followed)
    return at, rows[place]


def _look(
    table: TermTable,
    clock: Clock,
    origins: Ints,
    origin: Ints,
    row: Ints,
    settings: ForecastSettings,
    is_refitted: bool,
) -> tuple[Window, Floats]:
    """The cases' window, and the growth of the past ones' exposure."""
    last = origins[-1]
    growth = np.full((np.sum(origin < last), max(settings.forecast_horizon, LAGS)), np.nan)

    def look_at(now: int) -> Window:
        # The model learns from the nearer outcomes, so those must be as they were known then.
        first, start, stop = np.searchsorted(origin, [(now - LAGS) * (now < last), now, now + 1])
        rows, place = np.unique(row[first:stop], return_inverse=True)
        exposure = (_exposure_then if is_refitted else _exposure_in_mix)(table, rows, now + 1)
        earlier, own = np.split(place, [start - first])
        for horizon in range(1, (growth.shape[1] if now == last else LAGS) + 1):
            period = origin[first:start] + horizon
            cases = np.flatnonzero((period == now) | ((period < now) & (horizon > LAGS)))
            later, then = (exposure[earlier[cases], period[cases] - back] for back in (0, horizon))
            growth[first + cases, horizon - 1] = np.where(later > 0, later / then, np.nan)
        return clock.window(now, row[start:stop], table.documents[row[start:stop]], exposure[own])

    needed = origins[origins >= min(origin[:1], default=last)].tolist()
    windows = list(Workers(settings.threads if len(row) > _BLOCK // 4 else 1).map(look_at, needed))
    return Window.stack(windows).with_seasons(clock.per_year), growth


def counted_until(table: TermTable, rows: Ints, end: int) -> TermTable:
    """These rows in the periods before `end`. Unlike `until`, this keeps today's flags."""
    own = table.take(rows)
    strata = {name: getattr(table, name)[:end] for name in ("stratum_documents", "stratum_tokens")}
    return replace(own, periods=table.periods.head(end), cells=own.cells.before(end), **strata)


def _exposure_then(table: TermTable, rows: Ints, end: int) -> Floats:
    """As fitted to the periods before `end`."""
    blocks = np.array_split(rows, len(rows) // _BLOCK + 1)
    return np.concatenate([counted_until(table, block, end).document_exposure for block in blocks])


def _exposure_in_mix(table: TermTable, rows: Ints, end: int) -> Floats:
    """As fitted to all periods, but in the mix of texts that was the latest before `end`."""
    latest = np.flatnonzero(table.observed[:end])[-LATEST_PERIODS:]
    exposure, size = table.document_exposure[rows, :end], table.stratum_documents[latest].sum()
    return exposure * (size / exposure[:, latest].sum(axis=1))[:, None]


def _hold_out(
    past: Window, documents: Documents | None, seed: int
) -> tuple[Floats, Floats, Context | None]:
    """Each case's documents that are held out, their fraction, and the context in the others."""
    # Those that were not read are drawn, in order, so that no origin depends on a later one.
    counts, draw = past.counts[:, -1], np.random.default_rng(seed).binomial
    if documents is None:
        return draw(counts.astype(int), 0.5).astype(float), np.full(len(past), 0.5), None
    sides = documents.is_held_out, ~documents.is_held_out
    held, kept = (documents.counts(side)[: len(past)] for side in sides)
    held = held + draw((counts - held - kept).clip(0).astype(int), 0.5)
    fraction = (np.bincount(past.origin, held) + 0.5) / (np.bincount(past.origin, counts) + 1)
    context = documents.context(halved=True)
    return held, fraction[past.origin], Context(*(values[: len(past)] for values in context))
