"""The default detector: find each term's best window, test it, date it, set it aside and repeat."""

from typing import Any

import numpy as np
import polars as pl

from termtide.arrays import Floats, Ints, Mask
from termtide.bursts._kernels import best_windows, heaviest_runs
from termtide.bursts.curves import Curves, has_spikes, total, unfinished, within
from termtide.bursts.significance import contrast, p_values, scan_p_values, window_weights
from termtide.bursts.strata import confirm
from termtide.bursts.tuning import EDGE, LULL, ONSET, TOWERING
from termtide.terms import TermTable

_ROUNDS = 12


def screen(curves: Curves, max_p: Floats) -> Curves:
    """The curves that change at all, even before allowing for dispersion. It is one cheap pass."""
    _, evidence = best_windows(curves.counts, curves.exposure)
    expected = curves.share(np.ones(curves.counts.shape, bool))[:, None] * curves.exposure
    return curves[scan_p_values(evidence, expected) <= max_p]


def scan(table: TermTable, curves: Curves, min_ratio: float, max_p: float) -> pl.DataFrame:
    """Candidate bursts among the `curves` of `table`: `row`, `start`, `stop`, `baseline`, `p`, and
    `p_if_spike`, the chance of the remaining evidence if the highest period were a lone spike.

    Periods are counted among those that have documents.
    """
    partial = unfinished(table)
    free = np.ones(curves.counts.shape, bool)
    found = []
    for _ in range(_ROUNDS):
        level = curves.level(free)
        weights = curves.weights(level) * free
        windows, evidence = best_windows(curves.counts * weights, curves.exposure * weights)
        expected = level[:, None] * curves.exposure * free
        promising = scan_p_values(evidence, expected) <= max_p
        curves, free, expected, windows = _where(promising, curves, free, expected, windows)
        window = within(windows[:, 0], windows[:, 1], curves.n_periods)
        rest = free & ~window

        confirmed, ratio = confirm(table, curves.rows, window, rest)
        evidence = np.minimum(contrast(curves, window, rest), confirmed)
        p = scan_p_values(evidence, expected) / window_weights(window.sum(axis=1), curves.n_periods)
        curves, free, window, rest, ratio, p = _where(
            p <= max_p, curves, free, window, rest, ratio, p
        )
        start, stop = _date(curves, window, rest, partial)
        span = within(start, stop, curves.n_periods)
        baseline = curves.share(rest, extra=0.5)
        sizeable = np.minimum(ratio, curves.share(span) / baseline) >= min_ratio
        is_normal = _is_normal_state(start, stop, curves.n_periods)
        is_burst = sizeable & (span & ~partial).any(axis=1) & ~is_normal
        is_burst &= _stands_alone(curves, start, stop, free, min_ratio)
        columns = {"row": curves.rows, "start": start, "stop": stop, "baseline": baseline, "p": p}
        columns = {name: values[is_burst] for name, values in columns.items()}
        if_spike = _p_if_spike(table, *_where(is_burst, curves, span, rest, baseline))
        found.append(
            pl.DataFrame(
                columns | {"dispersion": curves.dispersion[is_burst], "p_if_spike": if_spike}
            )
        )

        # Further bursts are sought outside a burst, but inside a normal state.
        free &= np.where(is_normal[:, None], span, ~span)
        curves, free = _where(sizeable | is_normal, curves, free)
        if not len(curves):
            break
    # A burst was tested against periods that held its term's weaker bursts, yet it outranked them.
    return pl.concat(found).with_columns(pl.col("p").cum_min(reverse=True).over("row"))


def _where(chosen: Mask, *values: Any) -> list[Any]:
    rows = np.flatnonzero(chosen)
    return [each[rows] for each in values]


def _date(curves: Curves, window: Mask, rest: Mask, partial: Mask) -> tuple[Ints, Ints]:
    """The part of each window that a reader would call the burst.

    Against a baseline near zero the best window takes in the faintest tails, and it may bridge two
    bursts. So keep its heaviest run that is well up towards the top and has no deep lull.
    """
    inside, outside = curves.level(window), curves.level(rest)
    outside = np.clip(outside, 1e-3 * inside, 0.99 * inside)
    slope = np.log(inside / outside)
    even, rise = (inside - outside) / slope, np.maximum(_top(curves, window), inside) - outside
    onset, edge = (np.maximum(even, outside + height * rise) for height in (ONSET, EDGE))
    hump = _run_above(curves, onset, window, 2 * LULL / np.minimum(slope, 2))
    is_hump = within(hump[0], hump[1], curves.n_periods)
    core = _run_above(curves, edge, is_hump, np.full(len(curves), np.inf))
    start, stop = np.where(core[1] > core[0], core, hump)
    start = _walk_back(start, is_hump & (curves.counts >= onset[:, None] * curves.exposure))

    # An unfinished period ends a burst only if it clearly falls short.
    last = curves.counts[:, -1]
    keeps_up = last + 2 * np.sqrt(last + 1) >= edge * curves.exposure[:, -1]
    return start, stop + (partial[-1] & (stop == curves.n_periods - 1) & keeps_up)


def _run_above(curves: Curves, level: Floats, periods: Mask, patience: Floats) -> Ints:
    weights = curves.weights(level) * periods
    return heaviest_runs(curves.counts * weights, curves.exposure * weights, level, patience).T


def _walk_back(start: Ints, passable: Mask) -> Ints:
    """The earliest period from which `start` is reached through passable periods alone."""
    periods = np.arange(passable.shape[1])
    return np.where(~passable & (periods < start[:, None]), periods + 1, 0).max(axis=1)


def _top(curves: Curves, window: Mask) -> Floats:
    """The highest share that two periods running assure, so that no lone spike sets the scale."""
    assured = curves.assured() * window
    return np.minimum(assured[:, 1:], assured[:, :-1]).max(axis=1)


def _p_if_spike(
    table: TermTable, curves: Curves, span: Mask, rest: Mask, baseline: Floats
) -> Floats:
    """Zero where a lone spike is no explanation: it towers, or one period is several years."""
    excess = (curves.counts - baseline[:, None] * curves.exposure) / np.sqrt(curves.exposure)
    top = np.arange(curves.n_periods) == np.where(span, excess, -np.inf).argmax(axis=1)[:, None]
    # The other periods might have lain on either side of the spike, and been few or many.
    p = np.minimum(4 * p_values(contrast(curves, span & ~top, rest)), 1.0)
    count = total(curves.counts, top)
    towers = count - 2 * np.sqrt(count) >= TOWERING * baseline * total(curves.exposure, top)
    return np.where(towers | (not has_spikes(table)), 0.0, p)


def _is_normal_state(start: Ints, stop: Ints, n_periods: int) -> Mask:
    """A span that covers nearly all the time is no event: the other periods are the exception."""
    return stop - start > np.where(start == 0, 2 / 3, 0.9) * n_periods


def _stands_alone(curves: Curves, start: Ints, stop: Ints, free: Mask, min_ratio: float) -> Mask:
    """Whether a real lull parts each span from those set aside. If not, it is their flank."""
    periods, n_periods = np.arange(curves.n_periods), curves.n_periods
    before = _walk_back(start, free)
    after = np.where(~free & (periods >= stop[:, None]), periods, n_periods).min(axis=1)
    alone = np.ones(len(curves), bool)
    for first, last, flanked in ((before, start, before > 0), (stop, after, after < n_periods)):
        alone &= ~flanked | (first < last)
        rows = np.flatnonzero(flanked & alone)
        some, lull = curves[rows], within(first[rows], last[rows], n_periods)
        span = within(start[rows], stop[rows], n_periods)
        deep = some.level(span) >= max(min_ratio, 2) * some.level(lull)
        alone[rows] = deep & (contrast(some, span, lull) >= LULL)
    return alone
