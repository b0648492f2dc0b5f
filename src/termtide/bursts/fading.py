"""Terms whose share in the latest periods is well below what it was just before."""

import numpy as np
import polars as pl

from termtide.bursts._kernels import Matrix
from termtide.bursts.curves import Curves, blocks, within
from termtide.bursts.significance import contrast, p_values
from termtide.bursts.spelling import flag_respelt
from termtide.bursts.strata import confirm
from termtide.bursts.strength import strength
from termtide.terms import TermTable, relate

_LISTED = 2000
_SHORTEST = 2
"""A fall must have lasted this many periods: one may be a fluke, or unfinished."""


def find_fading(table: TermTable, curves: Curves, min_ratio: float, max_p: float) -> pl.DataFrame:
    """Candidate falls from the periods `first:start` to all those since, with their `p`.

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
    confirmed, ratio = confirm(table.take(curves.rows), before, since)
    p = len(starts) * p_values(np.minimum(contrast(curves, before, since), confirmed))
    share, baseline = curves.share(since), curves.share(before)
    latest = curves.share(since & (np.arange(n_periods) >= n_periods - _SHORTEST))
    lasting = (before & (curves.counts > 0)).sum(axis=1) >= np.minimum(start, _SHORTEST)
    sizeable = (ratio >= min_ratio) & (baseline >= min_ratio * np.maximum(share, latest))
    return pl.DataFrame(
        {
            "row": curves.rows,
            "peak": curves.peak(before),
            "first": first,
            "start": start,
            "share": share,
            "baseline": baseline,
            "p": p,
        }
    ).filter((p <= max_p) & sizeable & lasting)


def list_fading(table: TermTable, falls: pl.DataFrame, min_ratio: float) -> pl.DataFrame:
    """The `fading` frame of the result, without generic terms and repeats."""
    parts = (falls[block] for block in blocks(table, np.arange(len(falls))))
    falls = pl.concat(_describe(table, part, min_ratio) for part in parts)
    falls = falls.filter(~pl.col("generic")).sort("strength", "row", descending=[True, False])
    falls = falls.head(_LISTED)

    keys, level = falls["key"].to_list(), falls["baseline"].to_numpy()
    strengths = falls["strength"].to_numpy()
    related = relate(keys, table)
    parts = related.inside & (level[:, None] < 4 * level)
    is_fragment = (parts & (strengths >= strengths[:, None] / 2)).any(axis=1)
    repeats = np.tril((parts | parts.T | related.same) & ~is_fragment).any(axis=1)
    return falls.filter(~is_fragment & ~repeats)


def _describe(table: TermTable, falls: pl.DataFrame, min_ratio: float) -> pl.DataFrame:
    """Its strength is what the earlier level would have as a burst, less for an older fall."""
    n_periods, start = table.observed.sum(), falls["start"].to_numpy()
    before = within(falls["first"].to_numpy(), start, n_periods)
    since = within(start, np.full(len(start), n_periods), n_periods)
    some = flag_respelt(table, falls["row"].to_numpy(), before, since, min_ratio)
    ratio = (falls["share"] / falls["baseline"]).to_numpy()
    earlier = strength(some, before, 1 / np.maximum(ratio, 1e-9))
    return falls.hstack(some.terms["key", "term", "generic"]).with_columns(
        ratio=ratio, strength=earlier / np.sqrt(n_periods - start)
    )


def _sums(values: Matrix, firsts: np.ndarray, starts: np.ndarray) -> tuple[Matrix, Matrix]:
    running = np.cumsum(np.pad(values, ((0, 0), (1, 0))), axis=1)
    return running[:, starts] - running[:, firsts], running[:, -1:] - running[:, starts]
