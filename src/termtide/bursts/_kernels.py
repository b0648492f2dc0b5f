"""Compiled loops over the periods of each term. Matrices have a row per term."""

import math

import numpy as np
from numba import njit
from numpy.typing import NDArray

Matrix = NDArray[np.float64]
Mask = NDArray[np.bool_]


@njit(cache=True, nogil=True)
def _heaviest_run(
    counts: Matrix, exposure: Matrix, level: float, patience: float
) -> tuple[int, int]:
    """The run of greatest excess over `level` that never gives back more than `patience`.

    It does not cross a period without exposure. Its stop is one past its end.
    """
    best, found, excess, highest, start = 0.0, (0, 0), 0.0, 0.0, 0
    for period in range(len(counts)):
        excess += counts[period] - level * exposure[period]
        if excess <= 0 or exposure[period] == 0 or highest - excess > patience:
            excess, highest, start = 0.0, 0.0, period + 1
        elif excess > highest:
            highest = excess
            if excess > best:
                best, found = excess, (start, period + 1)
    return found


@njit(cache=True, nogil=True)
def heaviest_runs(
    counts: Matrix, exposure: Matrix, level: Matrix, patience: Matrix
) -> NDArray[np.int64]:
    """Start and stop of each term's heaviest run above its `level`."""
    runs = np.zeros((len(counts), 2), np.int64)
    for row in range(len(counts)):
        runs[row, 0], runs[row, 1] = _heaviest_run(
            counts[row], exposure[row], level[row], patience[row]
        )
    return runs


@njit(cache=True, nogil=True)
def best_windows(counts: Matrix, exposure: Matrix) -> tuple[NDArray[np.int64], Matrix]:
    """Start and stop of the window that stands highest above the other periods, by Poisson
    log-likelihood ratio, and that ratio. No window crosses a period without exposure.

    The ratio is convex in a window's exposure and count, so the best window is a corner of their
    upper hull, and each corner is the heaviest run above some level. A dozen passes over the
    periods thus stand in for trying every pair of them.
    """
    n_terms, n_periods = counts.shape
    windows, evidence = np.zeros((n_terms, 2), np.int64), np.zeros(n_terms)
    corners = np.zeros((n_periods * (n_periods + 1) // 2 + 2, 2))
    for row in range(n_terms):
        total, whole = 0.0, 0.0
        for period in range(n_periods):
            total += counts[row, period]
            whole += exposure[row, period]
        left_size, left_count, waiting = 0.0, 0.0, int(total > 0)
        corners[0, 0], corners[0, 1] = whole, total
        while waiting:
            right_size, right_count = corners[waiting - 1, 0], corners[waiting - 1, 1]
            level = (right_count - left_count) / (right_size - left_size)
            start, stop = _heaviest_run(counts[row], exposure[row], level, math.inf)
            count, size = 0.0, 0.0
            for period in range(start, stop):
                count += counts[row, period]
                size += exposure[row, period]
            above = count - left_count - level * (size - left_size)
            if above <= 1e-9 * total or not left_size < size < right_size:
                left_size, left_count, waiting = right_size, right_count, waiting - 1
                continue
            corners[waiting, 0], corners[waiting, 1] = size, count
            waiting += 1
            ratio = count * math.log(count / total * whole / size)
            if count < total:
                ratio += (total - count) * math.log((1 - count / total) / (1 - size / whole))
            if ratio > evidence[row]:
                evidence[row], windows[row, 0], windows[row, 1] = ratio, start, stop
    return windows, evidence
