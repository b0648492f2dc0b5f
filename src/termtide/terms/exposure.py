"""What a term's counts are out of, allowing for the changing mix of text lengths."""

import numpy as np
from numpy.typing import NDArray

from termtide.compiling import Array, kernel, quick_kernel, writable
from termtide.concordance.cells import Cells
from termtide.concordance.strata import STRATA
from termtide.workers import Workers

LATEST_PERIODS = 3

_LENGTH_POWER = 0.8
_BAND_STRENGTH = 12.0
_TITLE_STRENGTH = 6.0
_BLOCK = 10_000
_ROUNDS = 30
_TOLERANCE = 2e-3
_MARGIN, _POOLED_MARGIN = 3.0, 0.6
"""The deviations above a term's level that are taken for noise, in one period and in several.
Cutting off the upper half of mere noise would lower every term in the same periods."""
_FARTHEST = 2.0
"""The most documents that one seen beyond a term's usual level may stand for."""
_DECAY = 0.8
"""What a period's evidence is worth in the next."""
_BORROWED = 6.0
"""The most documents that a period borrows from those around it."""


def fit_exposure(
    cells: Cells, documents: NDArray[np.int64], tokens: NDArray[np.int64], workers: Workers
) -> NDArray[np.float64]:
    """Each period's documents, each weighted by the chance that one of its length holds the term.

    The chances are `stratum_rates`, so weights average 1 over the latest periods, and a term's
    exposure depends on no other term. `_limit` then keeps a period of short texts from saying more
    than it can.
    """
    n_terms, used = len(cells.starts) - 1, np.flatnonzero(documents.any(axis=0))
    exposure = np.tile(documents.sum(axis=1).astype(np.float64), (n_terms, 1))
    if len(used) < 2:
        return exposure
    totals = np.ascontiguousarray(documents[:, used], np.float64)

    def fit(start: int) -> None:
        block = cells.slice(start, start + _BLOCK)
        rates = stratum_rates(block, documents, tokens)
        own = exposure[start : start + _BLOCK]
        np.einsum("ts,ps->tp", rates.take(used, axis=1), totals, out=own)
        _limit(own, block, rates[:, 0], documents)

    list(workers.map(fit, range(0, n_terms, _BLOCK)))
    return exposure


def adjust_shares(counts: Array, exposure: Array, sizes: Array) -> NDArray[np.float64]:
    """`counts / exposure`, or NaN in a period without documents.

    Where one title would stand for dozens of documents, that ratio is either zero or far too high.
    Once the term has been seen, such a period makes up its exposure at its neighbours' share.
    """
    shares = np.empty(counts.shape)
    known = writable(counts, np.int32), writable(exposure), writable(sizes, np.int64)
    _adjust(*known, np.empty((2, len(sizes))), shares)
    return shares


@kernel
def _adjust(counts: Array, exposure: Array, sizes: Array, later: Array, shares: Array) -> None:
    """`later` takes the count and the exposure that each period has from those after it."""
    for term in range(len(counts)):
        count = size = 0.0
        for period in range(len(sizes) - 1, -1, -1):
            later[0, period], later[1, period] = count, size
            count = _DECAY * (count + counts[term, period])
            size = _DECAY * (size + exposure[term, period])
        count = size = 0.0
        for period in range(len(sizes)):
            count = _DECAY * count + counts[term, period]
            size = _DECAY * size + exposure[term, period]
            lacking, around = sizes[period] / _FARTHEST - exposure[term, period], 0.0
            if lacking > 0 and count:
                around = (count + later[0, period]) / (size + later[1, period])
            borrowed = lacking * around if lacking * around < _BORROWED else _BORROWED
            whole = exposure[term, period] + (borrowed / around if around else 0.0)
            shares[term, period] = (counts[term, period] + borrowed) / whole


def stratum_rates(
    cells: Cells, documents: NDArray[np.int64], tokens: NDArray[np.int64]
) -> NDArray[np.float64]:
    """By term and stratum, the chance that a document holds the term, relative to a latest one.

    The chance is `level[period] * rate[stratum]`, so strata are compared only within a period. A
    rare term, and strata that never meet in time, lean on a prior: a title alone holds the term as
    often as the titles of longer documents do, and the rest of the chance grows with length.
    """
    found, used = np.zeros((len(cells.starts) - 1, STRATA)), np.flatnonzero(documents.any(axis=0))
    if len(used) < 2:
        return found + 1
    totals = np.ascontiguousarray(documents[:, used], np.float64)
    latest = totals[totals.any(axis=1)][-LATEST_PERIODS:].sum(axis=0)
    is_band = used > 0
    reach = (tokens[:, used].sum(axis=0) / totals.sum(axis=0) + 1) ** _LENGTH_POWER * is_band
    reach /= np.average(reach, weights=totals.sum(axis=0) * is_band)
    strength = np.where(is_band, _BAND_STRENGTH, _TITLE_STRENGTH)
    by_stratum = np.ascontiguousarray(cells.by_stratum("documents", STRATA)[:, used])
    titles = cells.by_stratum("titles", STRATA)[:, 1:].sum(axis=1, keepdims=True)
    in_title = (titles + 0.5) / (by_stratum[:, is_band].sum(axis=1, keepdims=True) + 3)
    rates = in_title + (1 - in_title) * reach
    by_period = cells.by_period("documents", len(totals))
    fit_rates(by_period, by_stratum + strength, totals, strength / rates, reach.copy(), rates)
    # Not a matrix product, whose rounding would depend on the other terms in the block.
    found[:, used] = rates / ((rates * latest).sum(axis=1, keepdims=True) / latest.sum())
    return found


@quick_kernel
def fit_rates(
    by_period: Array, seen: Array, totals: Array, due: Array, expected: Array, rates: Array
) -> None:
    """Fit `counts[p, s] ~ Poisson(totals[p, s] * level[p] * rates[s])` to each term's margins.

    `rates` comes in as the prior mean, and leaves as the fit. Its gamma prior adds its shape to the
    counts that are `seen` in each stratum, and that over its mean is `due`.
    """
    n_periods, n_strata = totals.shape
    for term in range(len(rates)):
        for _ in range(_ROUNDS):
            for stratum in range(n_strata):
                expected[stratum] = due[term, stratum]
            for period in range(n_periods):
                if by_period[term, period]:
                    exposure = 0.0
                    for stratum in range(n_strata):
                        exposure += totals[period, stratum] * rates[term, stratum]
                    level = by_period[term, period] / exposure
                    for stratum in range(n_strata):
                        expected[stratum] += totals[period, stratum] * level
            has_moved = False
            for stratum in range(n_strata):
                rate = seen[term, stratum] / expected[stratum]
                has_moved |= (rate / rates[term, stratum] - 1) ** 2 >= _TOLERANCE**2
                rates[term, stratum] = rate
            if not has_moved:
                break


def _limit(exposure: Array, cells: Cells, title_rates: Array, documents: Array) -> None:
    """Raise the exposure where it would multiply a count by more than _FARTHEST.

    That one title stood for fifty abstracts was learnt at the term's usual level. More titles than
    that level gives may only mean that titles were written differently, so each further one stands
    for _FARTHEST documents, and the share approaches 1 without reaching it. This is done first for
    all such periods together, then for each whose count is clearly above theirs.
    Documents with abstracts speak for themselves.
    """
    sizes, counts = documents.sum(axis=1), cells.by_period("documents", len(documents))
    is_short = _FARTHEST * exposure < sizes
    terms = np.flatnonzero(is_short.any(axis=1) & counts.any(axis=1))
    row, period = np.nonzero(is_short[terms])
    where, some = (terms[row], period), cells.take(terms)
    alone, titles = np.flatnonzero(some.stratum == 0), np.zeros((len(terms), len(sizes)))
    titles[some.rows()[alone], some.period[alone]] = some.column("documents")[alone]
    # The rows are count, exposure and documents, then the first two for abstracts alone.
    own = np.array([counts[where], exposure[where], sizes[period], counts[where], exposure[where]])
    own[3:] -= titles[row, period], title_rates[where[0]] * documents[period, 0]
    pooled = np.array([np.bincount(row, values) for values in own])
    level, factor = counts[terms].sum(axis=1) / exposure[terms].sum(axis=1), np.ones(len(terms))
    seen = np.flatnonzero(pooled[0])
    share = _share(pooled[:, seen], level[seen], _POOLED_MARGIN)
    level[seen], factor[seen] = (
        np.maximum(level[seen], share),
        pooled[0, seen] / share / pooled[1, seen],
    )
    own[1], seen = np.minimum(own[1] * factor[row], own[2] / _FARTHEST), np.flatnonzero(own[0])
    own[1, seen] = own[0, seen] / _share(own[:, seen], level[row[seen]], _MARGIN)
    exposure[where] = own[1]
    np.maximum(exposure, counts, out=exposure)


def _share(own: Array, level: Array, margin: float) -> Array:
    count, exposure, size = own[:3]
    usual = exposure * np.maximum(level, (own[3] + 1) / (own[4] + 1 / level))
    beyond = np.maximum(count - usual - margin * np.sqrt(usual), 0) / size
    rest = 1 - np.minimum((count - beyond * size) / exposure + beyond, 1.0)
    return 1 - rest * np.exp(-beyond * (_FARTHEST - 1) / np.maximum(rest, 1e-300))
