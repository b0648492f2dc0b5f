"""The paper's normalisations of a keyword table (its table 1)."""

from typing import Any, get_args

import numpy as np

from termtide.arrays import Floats
from termtide.errors import InputError, SettingError
from termtide.lifecycles.arrays import as_numbers, divide
from termtide.settings.lifecycles import Normalisation


def normalise(
    counts: Any, normalisation: Normalisation = "d1", *, documents: Any = None, tokens: Any = None
) -> Floats:
    """Counts of terms (rows) by period (columns), made comparable.

    A column step divides by the period's `documents` (c1) or `tokens` (c2), or by the column's sum
    (c3) or maximum (c4). A row step divides by the row's sum (r1) or maximum (r3), or takes its
    z-score (r2). `c2r1` is c2 and then r1, and `d1 = n_ij / (n_i. · sqrt(n_.j / n))`.
    A row or column with nothing to divide by becomes zero.
    """
    if normalisation not in get_args(Normalisation):
        names = ", ".join(get_args(Normalisation))
        raise SettingError(f"There is no normalisation {normalisation!r}. Choose from {names}.")
    table = np.atleast_2d(as_numbers(counts, "counts"))
    if not (table >= 0).all():
        raise InputError("counts must not be negative or missing.")
    if normalisation == "d1":
        masses = divide(table.sum(axis=0), table.sum())
        return divide(table, np.outer(table.sum(axis=1), np.sqrt(masses)))
    if normalisation.startswith("c"):
        sizes = {"c1": documents, "c2": tokens, "c3": table.sum(axis=0), "c4": table.max(axis=0)}
        size = sizes[normalisation[:2]]
        if np.shape(size) != table.shape[1:]:
            name = "documents" if normalisation.startswith("c1") else "tokens"
            raise InputError(f"Normalisation {normalisation} needs {name}, one for each period.")
        table = divide(table, np.asarray(size, np.float64))
    match normalisation[-2:]:
        case "r1":
            return divide(table, table.sum(axis=1, keepdims=True))
        case "r2":
            return unit_rows(table) * np.sqrt(table.shape[1] - 1)
        case "r3":
            return divide(table, table.max(axis=1, keepdims=True))
    return table


def unit_rows(rows: Floats) -> Floats:
    """Rows less their mean, scaled to length one. A row that only rounding moves becomes zero."""
    centred = rows - rows.mean(axis=-1, keepdims=True)
    length = np.linalg.norm(centred, axis=-1, keepdims=True)
    return divide(centred, length * (length > 1e-10 * np.abs(rows).max(axis=-1, keepdims=True)))
