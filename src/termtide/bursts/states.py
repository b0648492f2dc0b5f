"""Where a subject stands now. Every state that termtide shows is worked out here."""

from dataclasses import replace

import numpy as np
import polars as pl

from termtide.arrays import Floats, Ints, Mask
from termtide.bursts.curves import (
    Curves,
    blocks,
    has_spikes,
    observed,
    period_length,
    total,
    unfinished,
    within,
)
from termtide.bursts.significance import adjusted, contrast, difference, p_values
from termtide.bursts.tuning import (
    CHANGE,
    CLEAR,
    FALSE_MOVES,
    FEWEST,
    GONE,
    LIKELY,
    RECENT,
    SMALL,
    SURE,
    TRIES,
)
from termtide.terms import TermTable
from termtide.terms.coverage import Coverage
from termtide.terms.dispersion import Dispersion
from termtide.workers import Workers

RISING, FALLING = ("emerging", "growing"), ("fading", "past")


def find_states(table: TermTable, *, turns: bool = True) -> pl.DataFrame:
    """A row per subject of any table: its `state`, `size` and `growth`. No row depends on another.

    `size` is the share in the recent periods, and `growth` that over the share in as many periods
    before. Where a subject `turns` within the recent periods, they are those of the turn.
    """

    def judge(rows: Ints) -> pl.DataFrame:
        some = table if len(rows) == len(table) else table.take(rows)
        return _states(some, Curves.of(some), turns=turns)

    parts = blocks(table, np.arange(len(table)))
    return pl.concat(Workers(table.settings.threads).map(judge, parts))


def joint_states(coverage: Coverage) -> pl.DataFrame:
    """`find_states` for subjects that are read together and have passed no test, as themes are.

    One of twenty would often move by chance, so the rate of false discoveries is held down. A
    move must also show within venues, or a journal that joins or leaves would make one.
    """
    table, state = coverage.table, pl.col("state")
    plain = Curves.of(table)
    fitted = replace(plain, exposure=observed(table, coverage.exposures()[1]).clip(1e-9))
    within = _states(table, fitted)["state"]
    is_belied = (state.is_in(RISING) & ~within.is_in(RISING)) | (
        state.is_in(FALLING) & ~within.is_in(FALLING)
    )
    unsure = pl.when(within == "too few").then(within).otherwise(pl.lit("steady"))
    return _states(table, plain, false_moves=FALSE_MOVES).with_columns(
        state=pl.when(is_belied).then(unsure).otherwise(state)
    )


def _states(
    table: TermTable, curves: Curves, *, turns: bool = True, false_moves: float = 1
) -> pl.DataFrame:
    documents = observed(table, table.documents)
    noise = Dispersion(has_spikes(table))
    curves.dispersion[:] = noise.of(curves.counts, curves.exposure)
    age = np.broadcast_to(np.arange(curves.n_periods)[::-1], documents.shape)
    width = recent_periods(table) if turns else latest_periods(table)

    def change(late: int, early: int, evidence: float, ratio: float = CHANGE) -> tuple[Floats, ...]:
        """The last `late` periods against the `early` ones before: the evidence of a change, which
        is negative for a fall and 0 if there is too little, then size and growth."""
        last = slice(max(curves.n_periods - late - early, 0), None)
        some = replace(
            curves, counts=curves.counts[:, last].copy(), exposure=curves.exposure[:, last].copy()
        )
        now, before = age[:, last] < late, age[:, last] >= late
        # One document's worth on both sides keeps the growth of a new or absent subject finite.
        floor, size = 1 / np.maximum(some.exposure.sum(axis=1), 1e-9), some.share(now)
        growth, shown = (size + floor) / (some.share(before) + floor), difference(some, now, before)
        rises = (shown >= evidence) & (growth >= ratio) & (total(documents[:, last], now) >= FEWEST)
        falls = (shown <= -evidence) & (growth <= 1 / ratio)
        falls &= total(documents[:, last], before) >= FEWEST
        return shown * (rises | falls), size, growth

    trend, size, growth = change(width, width, CLEAR)
    # A smaller or less certain change counts if twice the time bears it out.
    slow = change(2 * width, 2 * width, SURE)[0]
    shows = [change(width, width, *least)[0] for least in ((LIKELY, CHANGE**0.5), (0, CHANGE**2))]
    trend = np.where((slow * sum(shows) > 0) & (abs(slow) > abs(trend)), slow, trend)
    if turns and period_length(table) >= 1 and width > 1:
        # A sharp turn would pass for noise, if it were let to say how noisy its own curve is.
        curves.dispersion[:] = noise.of(curves.counts[:, :-width], curves.exposure[:, :-width])
        # A part of a year has its own mix of venues, so it makes no turn by itself.
        latest = max(width // 3, 1) + int(unfinished(table).sum())
        turn, *figures = change(latest, width - latest, SURE)
        size, growth = np.where((turn != 0) & (turn * trend <= 0), figures, (size, growth))
        trend = np.where((turn == 0) | (turn * trend > turn**2), trend, turn)
    if false_moves < 1:
        trend *= adjusted(np.where(trend, TRIES * p_values(abs(trend)), 1)) <= false_moves

    best, is_past = _best_run(curves, width), np.zeros(len(curves), bool)
    # The recent periods may be too few to show that a rare subject has gone.
    since = np.where(best, age, curves.n_periods).min(axis=1, keepdims=True)
    # The best of many small shares is partly luck, so it counts less two standard errors.
    peak = curves.share(best) * (1 - np.maximum(total(documents, best), 1) ** -0.5) ** 2
    for late in (age < width, age < np.maximum(since // 2, width)):
        low = np.maximum(curves.share(late), size / 2) <= GONE * peak
        is_past[low] |= contrast(curves[low], best[low], late[low]) >= CLEAR + SURE
    is_new = curves.share(_best_run(curves, width, age >= width)) <= GONE * size
    state = np.select(
        [
            (trend > 0) & is_new & (size < SMALL),
            trend > 0,
            is_past & (total(documents, best) >= FEWEST),
            trend < 0,
            (total(documents, age < 2 * width) >= 2 * FEWEST) & (width > 0),
        ],
        ["emerging", "growing", "past", "fading", "steady"],
        "too few",
    )
    return pl.DataFrame(
        {"state": pl.Series(state, dtype=pl.String), "size": size, "growth": growth}
    )


def latest_periods(table: TermTable) -> int:
    """Three periods, or a whole year of shorter ones, so that the seasons cancel."""
    return min(max(3, _per_year(table)), int(table.observed.sum()) // 2)


def recent_periods(table: TermTable) -> int:
    """The `latest_periods`, and as many more years as it takes to hold enough documents."""
    sizes, year = table.periods["documents"].to_numpy()[table.observed], _per_year(table)
    needed = np.searchsorted(sizes[::-1].cumsum(), min(RECENT, sizes.sum() / 4)) + 1
    return min(max(latest_periods(table), -(-int(needed) // year) * year), len(sizes) // 2)


def _per_year(table: TermTable) -> int:
    return max(round(1 / period_length(table)), 1)


def _best_run(curves: Curves, width: int, periods: Mask | bool = True) -> Mask:
    """The `width` periods running that most surely have the highest share, among `periods`."""
    width, ends = max(width, 1), curves.n_periods + 1
    counts, exposure = (
        sum(values[:, lag : ends - width + lag] for lag in range(width))
        for values in (curves.counts * periods, curves.exposure)
    )
    start = ((counts - np.sqrt(counts)) / exposure).argmax(axis=1)
    return within(start, start + width, curves.n_periods) & periods
