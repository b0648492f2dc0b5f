"""Each term's rate in each stratum of text length."""

import numpy as np
from numpy.typing import NDArray

from termtide.concordance.cells import Cells
from termtide.concordance.strata import STRATA
from termtide.terms.exposure import _BAND_STRENGTH, _LENGTH_POWER, _TITLE_STRENGTH, fit_rates


def stratum_rates(cells: Cells, documents: NDArray, tokens: NDArray) -> NDArray[np.float64]:
    """The rates that `fit_exposure` rests on, with a column for every stratum."""
    used, found = np.flatnonzero(documents.any(axis=0)), np.ones((len(cells.starts) - 1, STRATA))
    if len(used) < 2:
        return found
    totals, is_band = np.ascontiguousarray(documents[:, used], np.float64), used > 0
    reach = (tokens[:, used].sum(axis=0) / totals.sum(axis=0) + 1) ** _LENGTH_POWER * is_band
    reach /= np.average(reach, weights=totals.sum(axis=0) * is_band)
    strength = np.where(is_band, _BAND_STRENGTH, _TITLE_STRENGTH)
    by_stratum = np.ascontiguousarray(cells.by_stratum("documents", STRATA)[:, used])
    titles = cells.by_stratum("titles", STRATA)[:, 1:].sum(axis=1, keepdims=True)
    in_title = (titles + 0.5) / (by_stratum[:, is_band].sum(axis=1, keepdims=True) + 3)
    rates = in_title + (1 - in_title) * reach
    fit_rates(cells.by_period("documents", len(totals)), by_stratum, totals, strength, rates)
    found[:, used] = rates
    return found
