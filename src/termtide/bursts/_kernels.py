"""Compiled loops over the periods of each term. Matrices have a row per term."""

import math

import numpy as np

from termtide.arrays import Floats, Ints, Mask
from termtide.compiling import Array, inlined, kernel, writable


def pooled(counts: Floats, exposure: Floats, periods: Mask, dispersion: Floats | None) -> Floats:
    """Each term's summed count and exposure in its `periods`, weighted for any `dispersion`."""
    sums, turns = np.empty((2, len(counts))), 1 if dispersion is None else 3
    noise = np.zeros(len(counts)) if dispersion is None else dispersion
    _pool(writable(counts), writable(exposure), writable(periods), writable(noise), turns, sums)
    return sums


def heaviest_runs(counts: Floats, exposure: Floats, level: Floats, patience: Floats) -> Array:
    """Start and stop of each term's heaviest run above its `level`."""
    runs = np.zeros((len(counts), 2), np.int64)
    _find_runs(*map(writable, (counts, exposure, level, patience)), runs)
    return runs


def best_windows(counts: Floats, exposure: Floats) -> tuple[Ints, Floats]:
    """Start and stop of the window that stands highest above the other periods, by Poisson
    log-likelihood ratio, and that ratio. No window crosses a period without exposure."""
    windows, evidence = np.zeros((len(counts), 2), np.int64), np.zeros(len(counts))
    corners = np.zeros((counts.shape[1] * (counts.shape[1] + 1) // 2 + 2, 3))
    _find_windows(writable(counts), writable(exposure), corners, math.inf, windows, evidence)
    return windows, evidence


@kernel
def _pool(
    counts: Floats, exposure: Floats, periods: Mask, dispersion: Floats, turns: int, sums: Floats
) -> None:
    for row in range(len(counts)):
        spread = 0.0
        for _ in range(turns):
            count, size = 0.0, 0.0
            for period in range(counts.shape[1]):
                if periods[row, period]:
                    weight = 1 / (1 + spread * exposure[row, period])
                    count += weight * counts[row, period]
                    size += weight * exposure[row, period]
            sums[0, row], sums[1, row] = count, size
            spread = dispersion[row] * count / (size + 1e-300)


@inlined
def _heaviest_run(
    counts: Floats, exposure: Floats, row: int, level: float, patience: float
) -> tuple[int, int]:
    """The run of greatest excess over `level` that never gives back more than `patience`.

    It does not cross a period without exposure. Its stop is one past its end.
    """
    best, first, stop, excess, highest, start = 0.0, 0, 0, 0.0, 0.0, 0
    for period in range(counts.shape[1]):
        excess += counts[row, period] - level * exposure[row, period]
        if excess <= 0 or exposure[row, period] == 0 or highest - excess > patience:
            excess, highest, start = 0.0, 0.0, period + 1
        elif excess > highest:
            highest = excess
            if excess > best:
                best, first, stop = excess, start, period + 1
    return first, stop


@kernel
def _find_runs(
    counts: Floats, exposure: Floats, level: Floats, patience: Floats, runs: Array
) -> None:
    for row in range(len(counts)):
        runs[row, 0], runs[row, 1] = _heaviest_run(counts, exposure, row, level[row], patience[row])


@inlined
def _evidence(count: float, size: float) -> float:
    """Per document, for a window with these parts of the count and of the exposure."""
    rest = (1 - count) * math.log((1 - count) / (1 - size)) if count < 1 else 0.0
    return count * math.log(count / size) + rest


@kernel
def _find_windows(
    counts: Floats, exposure: Floats, corners: Floats, never: float, windows: Array, best: Floats
) -> None:
    """The ratio is convex in a window's exposure and count, so the best window is a corner of their
    upper hull, and each corner is the heaviest run above some level. Corners that are not found yet
    lie below the tangents at their neighbours, so where those meet bounds their ratio. A few passes
    over the periods thus stand in for trying every pair of them.
    """
    for row in range(len(counts)):
        total, whole, left_slope = 0.0, 0.0, 0.0
        for period in range(counts.shape[1]):
            total += counts[row, period]
            whole += exposure[row, period]
            if counts[row, period] > left_slope * exposure[row, period]:
                left_slope = counts[row, period] / (exposure[row, period] + 1e-300)
        left_size, left_count, last = 0.0, 0.0, 0 if total > 0 else -1
        corners[0, 0], corners[0, 1], corners[0, 2] = whole, total, 0.0
        while last >= 0:
            right_size, right_count, slope = corners[last, 0], corners[last, 1], corners[last, 2]
            rise, run = right_count - left_count, right_size - left_size
            reach = (rise - slope * run) / (left_slope - slope + 1e-300)
            level, count, size, start, stop = rise / run, 0.0, 0.0, 0, 0
            most = (left_count + left_slope * reach) / total
            if not total * _evidence(most, (left_size + reach) / whole) < 0.999 * best[row]:
                start, stop = _heaviest_run(counts, exposure, row, level, never)
            for period in range(start, stop):
                count += counts[row, period]
                size += exposure[row, period]
            above = count - left_count - level * (size - left_size)
            if above <= 1e-9 * total or not left_size < size < right_size:
                left_size, left_count, left_slope, last = right_size, right_count, slope, last - 1
                continue
            last += 1
            corners[last, 0], corners[last, 1], corners[last, 2] = size, count, level
            evidence = total * _evidence(count / total, size / whole)
            if evidence > best[row]:
                best[row], windows[row, 0], windows[row, 1] = evidence, start, stop
