"""Many curves as a table of bounded size, with a row for each."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from termtide.analysis.subjects import MOST_POINTS, evenly
from termtide.report.figures.marks import Spec
from termtide.terms import TermTable

UNPACK: Spec = {"flatten": ["time", "value"]}
"""The transform that gives each point of a packed curve a row."""


def pack_curves(
    table: TermTable, values: NDArray[np.float64], *, most_periods: int | None = None
) -> pl.DataFrame:
    """`row`, `key`, `term`, and lists of `time` and `value` for the periods that have documents.

    Past `MOST_POINTS` it keeps an even sample of the terms. Smooth curves can also do with an even
    sample of the periods.
    """
    columns = evenly(np.flatnonzero(table.observed), most_periods or table.periods.height)
    rows = evenly(np.arange(len(table)), max(MOST_POINTS // len(columns), 4))
    matrices = {
        "time": np.tile(table.times[columns], (len(rows), 1)),
        "value": values[np.ix_(rows, columns)],
    }
    names = table.terms.select("key", "term").with_row_index("row")[rows]
    return names.with_columns(
        pl.Series(name, matrix).arr.to_list().list.eval(pl.element().fill_nan(None))
        for name, matrix in matrices.items()
    )


def sample_note(packed: pl.DataFrame, table: TermTable) -> str:
    if packed.height == len(table):
        return ""
    return f" An even sample of {packed.height:,} of the {len(table):,} terms is drawn."
