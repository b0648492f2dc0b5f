"""The smooth line through a subject's shares, which trusts each period as far as its size allows.

The log of the share, f, maximises the Poisson likelihood less `λ/2 · ∫ f''² + TENSION · f'²`, with
the span of time as unit. The lines of several λ are averaged by their marginal likelihood, so a
rare or a steady subject is nearly flat, and a common one keeps its sudden rises.
"""

import numpy as np
from numba import njit
from numpy.typing import ArrayLike, NDArray

from termtide.errors import InputError

Floats = NDArray[np.float64]

STIFFNESSES = 10.0 ** np.arange(0.5, -6, -1.5)
TENSION = 50.0
"""The weight of slope beside bend, which levels a line off where the counts say nothing."""
MISSED = 3
"""A subject was absent before its first use, if its usual share would have given this count."""
BLOCK_CELLS = 20_000


def smooth_shares(counts: ArrayLike, exposure: ArrayLike, times: ArrayLike) -> Floats:
    """Smooth `counts / exposure` over `times`, for one subject or a row per subject.

    The line is zero until the first use, unless the documents before that are too few to show an
    absence. Where exposure is zero it is NaN. No row depends on another.

    >>> smooth_shares([2, 20, 200], [100, 1000, 10000], [2001, 2002, 2003]).round(3).tolist()
    [0.02, 0.02, 0.02]
    """
    try:
        given, sizes, axis = (np.asarray(each, np.float64) for each in (counts, exposure, times))
        found, exposed, _ = np.broadcast_arrays(np.atleast_2d(given), sizes, axis)
    except (TypeError, ValueError):
        raise InputError("counts, exposure and times must be numbers, one per period.") from None
    if axis.shape != found.shape[1:] or not (np.diff(axis) > 0).all() or (found < 0).any():
        raise InputError("times must increase, one per period, and counts must not be negative.")
    is_known = (exposed > 0) & np.isfinite(found)
    found, exposed = np.where(is_known, found, 0), np.where(is_known, exposed, 0)
    shares, bands = np.zeros(found.shape), _penalty_bands(axis)
    used, size = np.flatnonzero(found.any(axis=1)), BLOCK_CELLS // len(axis) + 1
    for rows in np.split(used, range(size, len(used), size)):
        shares[rows] = _fit(found[rows], exposed[rows], bands)
    return np.where(is_known, shares, np.nan).reshape(given.shape)


def _fit(counts: Floats, exposure: Floats, bands: Floats) -> Floats:
    levels = counts.sum(axis=1, keepdims=True) / exposure.sum(axis=1, keepdims=True)
    unused = counts.cumsum(axis=1) == 0
    # Left out of the fit, such periods cannot blunt a sudden arrival.
    absent = unused & ((exposure * levels * unused).sum(axis=1, keepdims=True) > MISSED)
    flat, logs, pivots = exposure * levels * ~absent, np.zeros(counts.shape), np.empty(counts.shape)
    fits, evidence, fit = [], [], np.exp(logs)
    for stiffness in STIFFNESSES:
        for _ in range(3):
            expected = flat * fit
            # Newton's step for a Poisson mean overshoots from below, unless damped by the count.
            weights = np.maximum(expected, (counts + expected) / 2)
            targets = weights * logs + counts - expected
            _solve(stiffness * bands, weights, targets, logs, pivots, np.zeros((3, len(bands) + 2)))
            fit = np.exp(logs)
        # At the solution, the penalty's gradient is what the weighted fit leaves over.
        roughness = logs * (targets - weights * logs)
        cells = counts * logs - flat * fit - (roughness + np.log(pivots)) / 2
        fits.append(fit)
        evidence.append(cells.sum(axis=1) + (len(bands) - 1) / 2 * np.log(stiffness))
    chances = np.exp(evidence - np.max(evidence, axis=0))[..., None]
    return ~absent * levels * (chances * fits).sum(axis=0) / chances.sum(axis=0)


def _penalty_bands(times: Floats) -> Floats:
    """Of each row of the penalty's matrix, the diagonal and the two cells to its left."""
    steps = np.maximum(np.diff(times) / np.ptp(times), 1e-3)
    before, after = 1 / steps[:-1], 1 / steps[1:]
    bends = np.array([before, -before - after, after]) * np.sqrt(2 / (steps[:-1] + steps[1:]))
    bands = np.zeros((len(times), 3))
    for stencil in (bends, np.outer([-1, 1], np.sqrt(TENSION / steps))):
        for a, b in zip(*np.triu_indices(len(stencil)), strict=True):
            bands[b : b + stencil.shape[1], b - a] += stencil[a] * stencil[b]
    return bands


@njit(cache=True, nogil=True, error_model="numpy")
def _solve(
    bands: Floats, weights: Floats, targets: Floats, logs: Floats, pivots: Floats, work: Floats
) -> None:
    """Solve `(penalty + diag(weights)) · logs = targets` for each row, by its LDLᵀ factors.

    The rows of `work` end in two zeros, which stand before the first period and after the last.
    """
    near, far, solved = work[0], work[1], work[2]
    for i in range(len(logs)):
        last = before = 0.0
        for j in range(len(bands)):
            one, two = bands[j, 1] - bands[j, 2] * near[j - 1], bands[j, 2]
            near[j], far[j] = one * last, two * before
            pivots[i, j] = bands[j, 0] + weights[i, j] - one * near[j] - two * far[j]
            last, before = 1 / pivots[i, j], last
            solved[j] = targets[i, j] - near[j] * solved[j - 1] - far[j] * solved[j - 2]
        last = before = 0.0
        for j in range(len(bands) - 1, -1, -1):
            logs[i, j] = solved[j] / pivots[i, j] - near[j + 1] * last - far[j + 2] * before
            last, before = logs[i, j], last
