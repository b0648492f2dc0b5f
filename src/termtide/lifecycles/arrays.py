"""The arrays that life cycles work on, and users' curves and labels as such arrays."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from termtide.arrays import Floats, Mask
from termtide.errors import InputError

Labels = NDArray[np.intp]


def divide(top: Any, bottom: Any) -> Floats:
    """The quotient, or zero where `bottom` is not positive."""
    return top / np.where(bottom > 0, bottom, np.inf)


def triangle(matrix: Floats) -> Floats:
    """A matrix with the same cross-products, and no more rows than columns."""
    return np.asarray(np.linalg.qr(matrix, mode="r"))


def as_numbers(data: Any, name: str) -> Floats:
    """A list, array or frame as floats. A frame's first column may name its rows."""
    try:
        cells = np.asarray(data)
        if hasattr(data, "columns") and len(cells) and isinstance(cells[0, 0], str):
            cells = cells[:, 1:]
        numbers = np.array(cells, np.float64, order="C")
    except (TypeError, ValueError):
        raise InputError(f"{name} must hold only numbers, in rows of equal length.") from None
    if numbers.ndim not in (1, 2) or not numbers.size:
        raise InputError(f"{name} must be a row or a table of numbers, not shape {numbers.shape}.")
    if np.isinf(numbers).any():
        raise InputError(f"{name} must not hold infinite values.")
    return numbers


def present_columns(curves: Floats) -> Mask:
    """Which columns hold values. The others are periods without documents."""
    present = np.isnan(curves).sum(axis=0) < len(curves)
    if not present.any() or np.isnan(curves[:, present]).any():
        raise InputError("curves may lack whole columns only. Fill the other gaps or drop them.")
    return present


def as_labels(labels: Any, rows: int) -> Labels:
    """Labels of any kind as 0, 1, 2 and so on, in order of first appearance."""
    given = np.asarray(labels, dtype=object).ravel().tolist()
    if len(given) != rows:
        raise InputError(f"There are {len(given)} labels for {rows} curves. Give one per curve.")
    # Pandas' missing value is neither equal to itself nor unequal.
    if any(label is None or str(label == label) != "True" for label in given):
        raise InputError("Some labels are missing. Give one per curve.")
    codes: dict[Any, int] = {}
    return np.array([codes.setdefault(label, len(codes)) for label in given], np.intp)
