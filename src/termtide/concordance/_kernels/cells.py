"""Adding up, ordering and modelling rows of (term, documents, occurrences, titles)."""

import numpy as np
from numba import njit

from termtide.concordance._kernels import Array, kernel

_ROUNDS = 30
_TOLERANCE = 2e-3


@kernel
def add_rows(rows: Array, places: Array) -> int:
    """Add up each term's rows at the front of `rows`, and return their number.

    `places` has a zero for each term, before and after.
    """
    n_rows = 0
    for row in range(len(rows)):
        term = rows[row, 0]
        if places[term]:
            for column in range(1, 4):
                rows[places[term] - 1, column] += rows[row, column]
        else:
            for column in range(4):
                rows[n_rows, column] = rows[row, column]
            n_rows += 1
            places[term] = n_rows
    for row in range(n_rows):
        places[rows[row, 0]] = 0
    return n_rows


@kernel
def add_totals(rows: Array, totals: Array) -> None:
    """Add to each term's number of rows, documents, occurrences and titles."""
    for row in range(len(rows)):
        totals[rows[row, 0], 0] += 1
        for column in range(1, 4):
            totals[rows[row, 0], column] += rows[row, column]


@kernel
def place_rows(rows: Array, cell: int, places: Array, cells: Array, counts: Array) -> None:
    """Write each row at its term's next place, unless that is negative."""
    for row in range(len(rows)):
        place = places[rows[row, 0]]
        if place >= 0:
            places[rows[row, 0]] += 1
            cells[place] = cell
            for column in range(3):
                counts[place, column] = rows[row, column + 1]


@kernel
def add_counts(starts: Array, period: Array, counts: Array, weights: Array, totals: Array) -> None:
    """Add up the cells of each term."""
    for term in range(len(totals)):
        for cell in range(starts[term], starts[term + 1]):
            for measure in range(3):
                totals[term, measure] += counts[cell, measure] * weights[period[cell]]


@kernel
def add_by_column(starts: Array, columns: Array, counts: Array, measure: int, out: Array) -> None:
    """Add one measure of the cells into a dense matrix."""
    for term in range(len(out)):
        for cell in range(starts[term], starts[term + 1]):
            out[term, columns[cell]] += counts[cell, measure]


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
