"""Terms whose share in the latest periods is well below what it was just before."""

import numpy as np
import polars as pl

from termtide.arrays import Floats
from termtide.bursts.curves import Curves, blocks, label_periods, spans_of, unfinished, within
from termtide.bursts.repeats import rank_bursts
from termtide.bursts.significance import contrast, p_values
from termtide.bursts.spelling import flag_respelt
from termtide.bursts.states import FALLING, find_states
from termtide.bursts.strata import confirm
from termtide.bursts.strength import strength
from termtide.bursts.usage import IS_WORD, as_keyword, is_unsung
from termtide.terms import TermTable

FADING = {
    **dict.fromkeys(("key", "term"), pl.String),
    **dict.fromkeys(("strength", "q_value"), pl.Float64),
    **dict.fromkeys(("peak", "start"), pl.String),
    **dict.fromkeys(("share", "baseline", "ratio"), pl.Float64),
}
_SHORTEST = 2
"""A fall must have lasted this many periods: one may be a fluke, or unfinished."""


def find_fading(table: TermTable, curves: Curves, min_ratio: float, max_p: float) -> pl.DataFrame:
    """Candidate falls from the periods `start:stop` to all those since, with their `p`.

    Each possible start is tried: the periods since then, against twice as many before it.
    """
    n_periods = curves.n_periods
    starts = np.arange(min(_SHORTEST, n_periods - _SHORTEST), n_periods - _SHORTEST + 1)
    firsts = np.maximum(starts - 2 * (n_periods - starts), 0)
    weights = curves.weights(curves.level(np.ones(curves.counts.shape, bool)))
    early, late = _sums(curves.counts * weights, firsts, starts)
    size_early, size_late = _sums(curves.exposure * weights, firsts, starts)
    part, both = size_late / (size_early + size_late), early + late
    # The square root steadies the variance, so that a period of few documents cannot win by luck.
    fall = (np.sqrt(early * part) - np.sqrt(late * (1 - part))) * (both > 0)
    best = fall.argmax(axis=1)
    promising = fall.max(axis=1) > 1

    curves, start, first = curves[promising], starts[best][promising], firsts[best][promising]
    before = within(first, start, n_periods)
    since = within(start, np.full(len(start), n_periods), n_periods)
    share, baseline = curves.share(since), curves.share(before)
    latest = curves.share(since & (np.arange(n_periods) >= n_periods - _SHORTEST))
    lasting = (before & (curves.counts > 0)).sum(axis=1) >= np.minimum(start, _SHORTEST)
    p = len(starts) * p_values(contrast(curves, before, since))
    peak = curves.peak(before, unfinished(table))
    found = {"row": curves.rows, "start": first, "peak": peak, "stop": start}
    found |= {"share": share, "baseline": baseline, "p": p, "dispersion": curves.dispersion}
    kept = (p <= max_p) & lasting & (baseline >= min_ratio * np.maximum(share, latest))
    confirmed, ratio = confirm(table, curves.rows[kept], before[kept], since[kept])
    p = np.maximum(p[kept], len(starts) * p_values(confirmed))
    return (
        pl.DataFrame(found)
        .filter(kept)
        .with_columns(p=p)
        .filter((p <= max_p) & (ratio >= min_ratio))
    )


def reconcile(
    table: TermTable, found: pl.DataFrame, falls: pl.DataFrame
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Make bursts and falls agree with their terms' states, and with each other.

    A fall counts only while its term is fading or past. It ends the burst that it falls from, and
    no burst of such a term is `ongoing`.
    """
    is_open = pl.col("stop") == int(table.observed.sum())
    rows = np.union1d(found.filter(is_open)["row"], falls["row"])
    falling = pl.Series(rows).filter(find_states(table.take(rows))["state"].is_in(FALLING))
    is_falling = pl.col("row").is_in(falling.implode())
    risen = found.filter(is_open).select("row", risen="start")
    falls = falls.join(risen, "row", "left", maintain_order="left").filter(
        is_falling, pl.col("risen").fill_null(-1) < pl.col("stop")
    )
    found = found.join(falls.select("row", fall="stop"), "row", "left", maintain_order="left")
    stop = pl.when(is_open).then("fall").fill_null(pl.col("stop"))
    return found.with_columns(stop=stop, ongoing=is_open & ~is_falling), falls


def list_fading(table: TermTable, falls: pl.DataFrame, min_ratio: float) -> pl.DataFrame:
    """The `fading` frame of the result, without generic terms, repeats, and terms such as "min"
    that authors put in no title or pass over as keywords."""
    parts = (falls[block] for block in blocks(table, np.arange(len(falls))))
    falls = rank_bursts(table, pl.concat(_describe(table, part, min_ratio) for part in parts))
    falls = falls.filter(pl.col("original") == pl.col("burst"))
    some = table.take(falls["row"].to_numpy())
    chosen, is_passed_over = as_keyword(some, some.terms["keyword"].to_numpy())
    is_aside = is_unsung(some, spans_of(falls, table)) & (chosen < 1)
    is_aside |= some.terms.select(IS_WORD).to_series().to_numpy() & is_passed_over
    falls = falls.filter(~is_aside).with_columns(start="stop")
    return label_periods(falls, table).select(list(FADING))


def _describe(table: TermTable, falls: pl.DataFrame, min_ratio: float) -> pl.DataFrame:
    """Its strength is what the earlier level would have as a burst, less for an older fall."""
    before, since = spans_of(falls, table), spans_of(falls.select(start="stop", stop=2**16), table)
    some = flag_respelt(table, table.take(falls["row"].to_numpy()), before, since, min_ratio)
    ratio = (falls["share"] / falls["baseline"]).to_numpy()
    earlier = strength(some, before, falls["lift"].to_numpy() / np.maximum(ratio, 1e-9))
    return falls.hstack(some.terms["key", "term", "generic"]).with_columns(
        ratio=ratio, strength=pl.col("spread") * earlier / np.sqrt(since.sum(axis=1))
    )


def _sums(values: Floats, firsts: np.ndarray, starts: np.ndarray) -> tuple[Floats, Floats]:
    running = np.zeros((values.shape[1] + 1, len(values)))
    for period, column in enumerate(values.T):
        running[period + 1] = running[period] + column
    return (running[starts] - running[firsts]).T, (running[-1] - running[starts]).T
