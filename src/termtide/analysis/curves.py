"""A subject's curve as every figure and profile shows it, and the unit that it is in."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl
from numpy.typing import NDArray

from termtide.bursts import find_states
from termtide.terms import TermTable
from termtide.terms.smoothing import share_band
from termtide.wording import amount, percent


@dataclass(frozen=True)
class Unit:
    """How to show counts over what they are out of."""

    title: str
    short: str
    phrase: str
    """What follows a value in a sentence."""
    factor: float = 1
    noun: str = "document"
    """What the table's `documents` really count."""

    def value(self, share: float) -> str:
        """A share to two digits."""
        return percent(share) if self.factor == 1 else amount(share * self.factor, 2)

    def text(self, share: float) -> str:
        return f"{self.value(share)} {self.phrase}"


DOCUMENT_SHARE = Unit("Share of documents", "Share", "of documents")
TOTAL_SHARE = Unit("Share of the period's total", "Share", "of the total", noun="mention")
WORD_RATE = Unit("Occurrences per 10,000 words", "Per 10,000 words", "per 10,000 words", 10_000)


def unit_of(table: TermTable) -> Unit:
    """A ready-made table with fewer than two kinds of totals does not say what it counts."""
    if "types" not in table.sizes and (table.periods["documents"] == table.periods["tokens"]).all():
        return TOTAL_SHARE
    if table.occurrences_only:
        return replace(WORD_RATE, noun="mention")
    return DOCUMENT_SHARE if table.measure == "documents" else WORD_RATE


def rates(table: TermTable) -> dict[str, NDArray[np.float64]]:
    """By term and period, in the table's unit: the `value` that was seen, the `smooth` line, and
    the `low` and `high` ends of its uncertainty. They are NaN in periods without documents."""
    repeats = ((table.counts.sum(axis=1) + 1) / (table.documents.sum(axis=1) + 1))[:, None]
    band = share_band(table.counts / repeats, table.exposure / repeats, table.times)
    if table.measure == "documents":
        points, ceiling = table.adjusted_share, 1.0
    else:
        points, ceiling = table.counts / np.where(table.observed, table.exposure, np.nan), np.inf
    factor = unit_of(table).factor
    matrices = (np.minimum(matrix, ceiling) * factor for matrix in (points, *band))
    return dict(zip(("value", "smooth", "low", "high"), matrices, strict=True))


def curve_lists(table: TermTable) -> pl.DataFrame:
    """A row per term, of lists with a number per period: the `counts` of documents, and `rates`."""
    matrices = {name: matrix.astype(np.float32) for name, matrix in rates(table).items()}
    named = ({"counts": table.documents} | matrices).items()
    return pl.DataFrame([pl.Series(name, matrix).arr.to_list() for name, matrix in named])


def describe_curves(table: TermTable) -> pl.DataFrame:
    """A row per term: `documents`, `first` period, `state`, `size`, `growth` and `curve_lists`."""
    first = table.periods["period"].gather((table.documents > 0).argmax(axis=1))
    return find_states(table).select(
        table.terms["documents"].cast(pl.Int64),
        pl.when(table.terms["documents"] > 0).then(first).alias("first"),
        pl.col("state").cast(pl.String),
        pl.col("size", "growth").fill_nan(None),
        *curve_lists(table),
    )
