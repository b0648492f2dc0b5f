"""What a term's counts are out of, allowing for the changing mix of text lengths."""

import numpy as np
from numpy.typing import NDArray

from termtide.concordance._kernels.cells import fit_rates
from termtide.concordance.cells import Cells
from termtide.concordance.strata import STRATA
from termtide.workers import Workers

LATEST_PERIODS = 3

_LENGTH_POWER = 0.8
_BAND_STRENGTH = 12.0
_TITLE_STRENGTH = 6.0
_BLOCK = 10_000


def fit_exposure(
    cells: Cells, documents: NDArray[np.int64], tokens: NDArray[np.int64], workers: Workers
) -> NDArray[np.float64]:
    """Each period's documents, each weighted by the chance that one of its length holds the term.

    The chance is `level[period] * rate[stratum]`, so strata are compared only within a period. A
    rare term, and strata that never meet in time, lean on a prior: a title alone holds the term as
    often as the titles of longer documents do, and the rest of the chance grows with length.
    Weights average 1 over the latest periods. A term's exposure depends on no other term.
    """
    n_terms, used = len(cells.starts) - 1, np.flatnonzero(documents.any(axis=0))
    exposure = np.tile(documents.sum(axis=1).astype(np.float64), (n_terms, 1))
    if len(used) < 2:
        return exposure
    totals = np.ascontiguousarray(documents[:, used], np.float64)
    latest = totals[totals.any(axis=1)][-LATEST_PERIODS:].sum(axis=0)
    is_band = used > 0
    reach = (tokens[:, used].sum(axis=0) / totals.sum(axis=0) + 1) ** _LENGTH_POWER * is_band
    reach /= np.average(reach, weights=totals.sum(axis=0) * is_band)
    strength = np.where(is_band, _BAND_STRENGTH, _TITLE_STRENGTH)

    def fit(start: int) -> None:
        block = cells.slice(start, start + _BLOCK)
        by_stratum = np.ascontiguousarray(block.by_stratum("documents", STRATA)[:, used])
        titles = block.by_stratum("titles", STRATA)[:, 1:].sum(axis=1, keepdims=True)
        in_title = (titles + 0.5) / (by_stratum[:, is_band].sum(axis=1, keepdims=True) + 3)
        rates = in_title + (1 - in_title) * reach
        fit_rates(block.by_period("documents", len(totals)), by_stratum, totals, strength, rates)
        # Not a matrix product, whose rounding would depend on the other terms in the block.
        rates /= (rates * latest).sum(axis=1, keepdims=True) / latest.sum()
        np.einsum("ts,ps->tp", rates, totals, out=exposure[start : start + _BLOCK])

    list(workers.map(fit, range(0, n_terms, _BLOCK)))
    return exposure
