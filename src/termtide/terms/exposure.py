"""What a term's counts are out of, allowing for the changing mix of text lengths."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from termtide.compiling import Array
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
_POOLED = 0.2
"""The part of the margin that is left where periods are pooled."""
_FARTHEST = 2.0
"""The most documents that one seen beyond a term's usual level may stand for."""


def fit_exposure(
    cells: Cells,
    documents: NDArray[np.int64],
    tokens: NDArray[np.int64],
    workers: Workers,
    margin: float,
) -> NDArray[np.float64]:
    """Each period's documents, each weighted by the chance that one of its length holds the term.

    The chances are `stratum_rates`, so weights average 1 over the latest periods, and a term's
    exposure depends on no other term. `_limit` then keeps a period of short texts from saying more
    than it can, with this `margin`.
    """
    n_terms, used = len(cells.starts) - 1, np.flatnonzero(documents.any(axis=0))
    exposure = np.tile(documents.sum(axis=1).astype(np.float64), (n_terms, 1))
    if len(used) < 2:
        return exposure
    totals = np.ascontiguousarray(documents[:, used], np.float64)
    sizes = np.column_stack([documents.sum(axis=1), documents[:, 0]]).astype(np.float64)

    def fit(start: int) -> None:
        block = cells.slice(start, start + _BLOCK)
        rates = stratum_rates(block, documents, tokens)
        own = exposure[start : start + _BLOCK]
        np.einsum("ts,ps->tp", rates.take(used, axis=1), totals, out=own)
        in_titles = rates[:, 0].copy()
        _limit(
            block.starts, block.period, block.stratum, block.counts, in_titles, sizes, margin, own
        )

    list(workers.map(fit, range(0, n_terms, _BLOCK)))
    return exposure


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
    fit_rates(cells.by_period("documents", len(totals)), by_stratum, totals, strength, rates)
    # Not a matrix product, whose rounding would depend on the other terms in the block.
    found[:, used] = rates / ((rates * latest).sum(axis=1, keepdims=True) / latest.sum())
    return found


@njit(cache=True, nogil=True, fastmath=True)
def fit_rates(
    by_period: Array, by_stratum: Array, totals: Array, strength: Array, rates: Array
) -> None:
    """Fit `counts[p, s] ~ Poisson(totals[p, s] * level[p] * rates[s])` to each term's margins.

    `rates` comes in as the prior mean, a gamma of shape `strength[s]`, and leaves as the fit.
    """
    n_periods, n_strata = totals.shape
    expected, prior = np.empty(n_strata), np.empty(n_strata)
    for term in range(len(rates)):
        for stratum in range(n_strata):
            prior[stratum] = rates[term, stratum]
        for _ in range(_ROUNDS):
            for stratum in range(n_strata):
                expected[stratum] = strength[stratum] / prior[stratum]
            for period in range(n_periods):
                if by_period[term, period]:
                    exposure = 0.0
                    for stratum in range(n_strata):
                        exposure += totals[period, stratum] * rates[term, stratum]
                    level = by_period[term, period] / exposure
                    for stratum in range(n_strata):
                        expected[stratum] += totals[period, stratum] * level
            change = 0.0
            for stratum in range(n_strata):
                rate = (by_stratum[term, stratum] + strength[stratum]) / expected[stratum]
                change = max(change, abs(rate / rates[term, stratum] - 1))
                rates[term, stratum] = rate
            if change < _TOLERANCE:
                break


@njit(cache=True, nogil=True)
def _limit(
    starts: Array,
    period: Array,
    stratum: Array,
    counts: Array,
    title_rates: Array,
    sizes: Array,
    margin: float,
    exposure: Array,
) -> None:
    """Raise the exposure where it would multiply a count by more than _FARTHEST.

    That one title stood for fifty abstracts was learnt at the term's usual level. More titles than
    that level gives may only mean that titles were written differently, so each further one stands
    for _FARTHEST documents, and the share approaches 1 without reaching it. This is done first for
    all such periods together, then for each whose count is `margin` deviations above theirs.
    Documents with abstracts speak for themselves. `sizes` are all documents and titles alone.
    """
    # The columns are count, exposure and documents, then the first two for abstracts alone.
    own = np.empty((len(sizes), 5))
    for term in range(len(exposure)):
        own[:, 0], own[:, 1], own[:, 2], own[:, 3] = 0, exposure[term], sizes[:, 0], 0
        own[:, 4] = exposure[term] - title_rates[term] * sizes[:, 1]
        for cell in range(starts[term], starts[term + 1]):
            own[period[cell], 0] += counts[cell, 0]
            own[period[cell], 3] += counts[cell, 0] * (stratum[cell] > 0)
        if starts[term] == starts[term + 1]:
            continue
        level, short = own[:, 0].sum() / own[:, 1].sum(), _FARTHEST * own[:, 1] < own[:, 2]
        pooled, factor = own[short].sum(axis=0), 1.0
        if pooled[0]:
            share = _share(pooled, level, margin * _POOLED)
            level, factor = max(level, share), pooled[0] / share / pooled[1]
        for row in range(len(own)):
            if short[row]:
                own[row, 1] = min(own[row, 1] * factor, own[row, 2] / _FARTHEST)
                if own[row, 0]:
                    own[row, 1] = own[row, 0] / _share(own[row], level, margin)
            exposure[term, row] = max(own[row, 1], own[row, 0])


@njit(cache=True, nogil=True)
def _share(own: Array, level: float, margin: float) -> float:
    count, exposure, size = own[0], own[1], own[2]
    usual = exposure * max(level, (own[3] + 1) / (own[4] + 1 / level))
    beyond = max(count - usual - margin * np.sqrt(usual), 0) / size
    sure = min((count - beyond * size) / exposure + beyond, 1.0)
    return sure if sure == 1 else 1 - (1 - sure) * np.exp(-beyond * (_FARTHEST - 1) / (1 - sure))
