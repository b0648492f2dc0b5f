"""Penalised B-splines with a knot at every period, chosen by generalised cross-validation."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from termtide.arrays import Floats
from termtide.errors import InputError, NotEnoughData, SettingError
from termtide.lifecycles.arrays import as_numbers, divide, present_columns, triangle
from termtide.results import Result
from termtide.settings import takes
from termtide.settings.lifecycles import HIGHEST_ORDER
from termtide.workers import one_blas_thread

LOG10_LAMBDAS = np.arange(-6, 9.25, 0.25)
MOST_TIMES = 1000
TIE = 1e-6
"""Orders whose GCV differ by less than this fraction tie, and the lowest is taken."""


@dataclass(frozen=True, eq=False, repr=False)
class Smoothing(Result):
    """Curves smoothed by penalised B-splines, with one amount of smoothing for all."""

    values: Floats
    """The curves as they were given."""
    fitted: Floats
    """The smooth curves, in the same shape."""
    times: Floats
    order: int
    penalty: int
    log10_lambda: float
    df: float
    """Effective degrees of freedom: the trace of the smoother."""
    sse: float
    """The sum of squared residuals over all curves."""
    gcv: float
    """The mean over curves of `T · SSE / (T − df)²`."""
    search: pl.DataFrame
    """Every fit that was tried (the paper's figure 4): `order`, `penalty`, `log10_lambda`, `df`,
    `sse`, `gcv`."""

    @property
    def rms(self) -> Floats:
        """Each curve's root mean square residual, by which the paper's figure 5 is ordered."""
        return np.sqrt(np.nanmean((self.values - self.fitted) ** 2, axis=-1))

    def to_frame(self) -> pl.DataFrame:
        """The best fit of each order and penalty."""
        best = self.search.sort("gcv", maintain_order=True, nulls_last=True)
        return best.unique(["order", "penalty"], keep="first", maintain_order=True)


@takes()
def smooth(
    curves: Any,
    *,
    times: Any = None,
    order: int | np.integer | None = None,
    penalty: int | np.integer | None = None,
    log10_lambda: float | int | np.number | None = None,
) -> Smoothing:
    """Smooth each row of `curves` by minimising `Σ (y − x(t))² + λ ∫ (D^penalty x)²`.

    Whichever of `order`, `penalty` and `log10_lambda` is not given is chosen by least GCV over the
    paper's grid.

    Args:
        curves: A list, array or frame. A column that is NaN in every row is a gap, and stays NaN.
        times: Where the columns stand. By default 1, 2, 3 and so on.
        order: The order of the B-splines, 1 to 8; 4 is cubic.
        penalty: The derivative whose roughness is penalised, below `order`.
        log10_lambda: The decimal logarithm of λ, the penalty's weight.

    >>> round(tt.smooth(np.ones(107), order=3, penalty=1, log10_lambda=1.75).df, 1)
    7.4
    """
    values = as_numbers(curves, "curves")
    rows = np.atleast_2d(values)
    axis = np.arange(1.0, rows.shape[1] + 1) if times is None else as_numbers(times, "times")
    present = _check_curves(rows, axis)
    knots, points = axis[present], rows[:, present]
    pairs = _pairs_to_try(order, penalty, len(knots))
    if log10_lambda is not None and not -99 < float(log10_lambda) < 99:
        raise SettingError(f"log10_lambda must be a number within ±99, not {log10_lambda!r}.")
    grid = LOG10_LAMBDAS if log10_lambda is None else np.array([log10_lambda], np.float64)

    with one_blas_thread():
        root = triangle(points)
        search = pl.concat(_Smoother(knots, *pair).scores(root, len(rows), grid) for pair in pairs)
        best = _best(search)
        fitted = np.full_like(rows, np.nan)
        smoother = _Smoother(knots, best["order"], best["penalty"])
        fitted[:, present] = smoother.apply(points, best["log10_lambda"])
    return Smoothing(values, fitted.reshape(values.shape), axis, **best, search=search)


def _check_curves(rows: Floats, times: Floats) -> Any:
    """Which columns hold values."""
    if times.shape != rows.shape[1:]:
        raise InputError(f"There are {times.size} times for curves of {rows.shape[1]} points.")
    if not (np.diff(times) > 0).all():
        raise InputError("times must increase from each point to the next. Sort the columns.")
    present = present_columns(rows)
    if present.sum() < 3:
        raise NotEnoughData(f"Smoothing needs at least 3 periods, and there are {present.sum()}.")
    if present.sum() > MOST_TIMES:
        raise NotEnoughData(
            f"Splines take at most {MOST_TIMES:,} periods, not {present.sum():,}. Use longer ones."
        )
    return present


def _pairs_to_try(order: Any, penalty: Any, points: int) -> list[tuple[int, int]]:
    if order is not None and not 1 <= order <= HIGHEST_ORDER:
        raise SettingError(f"The spline's order must be 1 to {HIGHEST_ORDER}, not {order!r}.")
    top = order or HIGHEST_ORDER
    if penalty is not None and not 0 <= penalty < top:
        raise SettingError(f"The spline's penalty must be 0 to {top - 1}, not {penalty!r}.")
    if penalty is not None and penalty >= points:
        raise NotEnoughData(f"A penalty of order {penalty} needs more than {points} periods.")
    pairs = [
        (m, r)
        for m in ([order] if order else range(1, top + 1))
        for r in (sorted({m - 2, 2, 1, 0}, reverse=True) if penalty is None else [penalty])
    ]
    papers = [(m, r) for m, r in pairs if 0 <= r <= max(m - 2, 0) and r < points]
    return papers or pairs[-1:]


def _best(search: pl.DataFrame) -> dict[str, Any]:
    gcv = pl.col("gcv").fill_nan(np.inf)
    tied = search.filter(gcv <= gcv.min() * (1 + TIE))
    return tied.sort("order", gcv, maintain_order=True).row(0, named=True)


class _Smoother:
    """The smoother of one order and penalty, in the basis that makes it diagonal for every λ.

    There are more B-splines than points, and the normal equations lose all accuracy at high
    order. So this takes the generalised SVD of the basis and the root of the penalty.
    """

    def __init__(self, times: Floats, order: int, penalty: int) -> None:
        self.order, self.penalty = order, penalty
        basis, root = _basis_and_penalty_root(times, order, penalty)
        balance = np.linalg.norm(basis) / np.linalg.norm(root)
        stacked = np.linalg.qr(np.vstack([basis, balance * root]))[0]
        # Small sines come from their own block: as 1 − cos² they would be rounding error.
        _, sines, directions = np.linalg.svd(stacked[len(times) :])
        rank = min(basis.shape)
        sines, directions = sines[::-1][:rank].copy(), directions[::-1][:rank]
        sines[:penalty] = 0.0
        vectors = stacked[: len(times)] @ directions.T
        cosines = np.linalg.norm(vectors, axis=0)
        self.vectors = vectors / cosines
        self.roughness = (sines / cosines / balance) ** 2

    def apply(self, points: Floats, log10_lambda: float) -> Floats:
        return points @ self.vectors / (1 + 10.0**log10_lambda * self.roughness) @ self.vectors.T

    def scores(self, root: Floats, curves: int, grid: Floats) -> pl.DataFrame:
        """The fit at each λ of `grid`, for curves whose cross-products are `root.T @ root`."""
        points, rank = self.vectors.shape
        inside = root @ self.vectors
        outside = ((root - inside @ self.vectors.T) ** 2).sum() if rank < points else 0.0
        stiffness = np.outer(10.0**grid, self.roughness)
        removed = stiffness / (1 + stiffness)
        sse = removed**2 @ (inside**2).sum(axis=0) + outside
        free = removed.sum(axis=1) + (points - rank)
        return pl.DataFrame(
            {
                "order": np.full(len(grid), self.order),
                "penalty": np.full(len(grid), self.penalty),
                "log10_lambda": grid,
                "df": (1 / (1 + stiffness)).sum(axis=1),
                "sse": sse,
                "gcv": divide(points * sse / curves, free**2),
            }
        )


def _basis_and_penalty_root(times: Floats, order: int, penalty: int) -> tuple[Floats, Floats]:
    """The B-splines at `times`, and a square R for which `|R c|²` is the roughness of spline c."""
    from scipy.interpolate import BSpline

    times = times - times[0]
    knots = np.pad(times, order - 1, mode="edge")
    splines = BSpline(knots, np.eye(len(knots) - order), order - 1)
    nodes, weights = np.polynomial.legendre.leggauss(order)
    halves = np.diff(times)[:, None] / 2
    at_nodes = splines((times[:-1, None] + halves * (nodes + 1)).ravel(), nu=penalty)
    return splines(times), triangle(np.sqrt(halves * weights).reshape(-1, 1) * at_nodes)
