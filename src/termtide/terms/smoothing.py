"""The smooth line through a subject's shares, which trusts each period as far as its size allows.

The log of the share, f, maximises the Poisson likelihood less `λ/2 · ∫ f''² + TENSION · f'²`, with
the span of time as unit. The lines of several λ are averaged by their marginal likelihood, so a
rare or a steady subject is nearly flat, and a common one keeps its sudden rises.
"""

import numpy as np
from numpy.typing import ArrayLike

from termtide.arrays import Floats
from termtide.compiling import kernel
from termtide.errors import InputError

STIFFNESSES = 10.0 ** np.arange(0.5, -6, -1.5)
TENSION = 50.0
"""The weight of slope beside bend, which levels a line off where the counts say nothing."""
MISSED = 3
"""A subject was absent before its first use, if its usual share would have given this count."""
BLOCK_CELLS = 20_000


def smooth_shares(counts: ArrayLike, exposure: ArrayLike, times: ArrayLike) -> Floats:
    """Smooth `counts / exposure` over `times`, for one subject or a row per subject.

    The line is zero until the first use, and NaN where exposure is zero. No row depends on another.

    >>> smooth_shares([0, 20, 200], [10, 1000, 10000], [2001, 2002, 2003]).round(2).tolist()
    [0.0, 0.02, 0.02]
    """
    return share_band(counts, exposure, times)[0]


def share_band(
    counts: ArrayLike, exposure: ArrayLike, times: ArrayLike
) -> tuple[Floats, Floats, Floats]:
    """The line of `smooth_shares`, and the low and high edge of a 95% band around it."""
    line, error = estimate_shares(counts, exposure, times)
    line *= np.nancumsum(counts, axis=-1) > 0
    # On the scale of square roots, the errors of small counts are nearly normal.
    reach = 1.96 * error / 2
    return line, line * (1 - reach).clip(0) ** 2, line * (1 + reach) ** 2


def estimate_shares(
    counts: ArrayLike, exposure: ArrayLike, times: ArrayLike
) -> tuple[Floats, Floats]:
    """The likely share, and the standard error of its log.

    Unlike the line that is drawn, it is not zero before a first use that only too few documents
    precede. So it can be averaged over rare subjects without making them all rise.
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
    fit, bands = np.zeros((2, *found.shape)), _penalty_bands(axis)
    used, size = np.flatnonzero(found.any(axis=1)), BLOCK_CELLS // len(axis) + 1
    for rows in np.split(used, range(size, len(used), size)):
        fit[:, rows] = _fit(found[rows], exposed[rows], bands)
    shares, errors = np.where(is_known, fit, np.nan).reshape(2, *given.shape)
    return shares, errors


def _fit(counts: Floats, exposure: Floats, bands: Floats) -> tuple[Floats, Floats]:
    levels = counts.sum(axis=1, keepdims=True) / exposure.sum(axis=1, keepdims=True)
    unused = counts.cumsum(axis=1) == 0
    # Left out of the fit, such periods cannot blunt a sudden arrival.
    absent = unused & ((exposure * levels * unused).sum(axis=1, keepdims=True) > MISSED)
    flat, logs = exposure * levels * ~absent, np.zeros(counts.shape)
    fits, evidence, fit = [], [], np.exp(logs)
    for stiffness in STIFFNESSES:
        for _ in range(3):
            expected = flat * fit
            # Newton's step for a Poisson mean overshoots from below, unless damped by the count.
            weights = np.maximum(expected, (counts + expected) / 2)
            targets = weights * logs + counts - expected
            logs, pivots, variances = solve_banded(stiffness * bands, weights, targets)
            fit = np.exp(logs)
        # At the solution, the penalty's gradient is what the weighted fit leaves over.
        roughness = logs * (targets - weights * logs)
        cells = counts * logs - flat * fit - (roughness + np.log(pivots)) / 2
        evidence.append(cells.sum(axis=1) + (len(bands) - 1) / 2 * np.log(stiffness))
        fits.append([fit, logs, logs**2 + variances])
    chances = np.exp(evidence - np.max(evidence, axis=0))[:, None, :, None]
    line, mean, square = (chances * fits).sum(axis=0) / chances.sum(axis=0)
    return ~absent * levels * line, np.sqrt((square - mean**2).clip(0))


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


def solve_banded(bands: Floats, weights: Floats, targets: Floats) -> Floats:
    """The `logs`, `pivots` and `variances` of `_solve`, given a penalty's `_penalty_bands`."""
    found, work = np.empty((3, *targets.shape)), np.zeros((3, len(bands) + 2))
    weights, targets = np.ascontiguousarray(weights), np.ascontiguousarray(targets)
    _solve(bands, weights, targets, found[0], found[1], found[2], work)
    return found


@kernel
def _solve(
    bands: Floats,
    weights: Floats,
    targets: Floats,
    logs: Floats,
    pivots: Floats,
    variances: Floats,
    work: Floats,
) -> None:
    """Solve `(penalty + diag(weights)) · logs = targets` for each row, by its LDLᵀ factors.
    `variances` becomes the diagonal of that matrix's inverse (Takahashi's recursion).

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
        last = before = last_variance = covariance = variance_before = 0.0
        for j in range(len(bands) - 1, -1, -1):
            one, two, own = near[j + 1], far[j + 2], 1 / pivots[i, j]
            logs[i, j] = solved[j] * own - one * last - two * before
            last, before = logs[i, j], last
            with_last = one * last_variance + two * covariance
            with_before = one * covariance + two * variance_before
            variances[i, j] = own + one * with_last + two * with_before
            last_variance, covariance, variance_before = variances[i, j], -with_last, last_variance
