"""The curves of terms and topics: raw points beneath a smooth line."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl
from numpy.typing import NDArray

from termtide.report.figures.axis import TimeAxis
from termtide.report.figures.figure import Figure
from termtide.report.figures.marks import PERCENT, Spec, category, mark, number, panels, plot
from termtide.report.figures.theme import SERIES
from termtide.terms import TermTable
from termtide.terms.smoothing import smooth_shares
from termtide.wording import amount, percent

SMOOTH_LINE = "Lines are smoothed, and more so where counts are low."


@dataclass(frozen=True)
class Unit:
    """How to show counts over what they are out of."""

    title: str
    short: str
    format: str
    phrase: str
    """What follows a value in a sentence."""
    factor: float = 1
    noun: str = "document"
    """What the table's `documents` really count."""

    def y(self, field: str, *, small: bool = False, **more: object) -> Spec:
        axis = {"format": self.format, "tickCount": 3 if small else 5}
        return number(field, self.short if small else self.title, axis=axis, **more)

    def tooltip(self, field: str = "value") -> Spec:
        return number(field, self.title, format=self.format)

    def text(self, share: float) -> str:
        """A share in words, to two or three digits."""
        value = percent(share) if self.factor == 1 else amount(share * self.factor, 2)
        return f"{value} {self.phrase}"


DOCUMENT_SHARE = Unit("Share of documents", "Share", PERCENT, "of documents")
TOTAL_SHARE = Unit("Share of the period's total", "Share", PERCENT, "of the total", noun="mention")
WORD_RATE = Unit(
    "Occurrences per 10,000 words", "Per 10,000 words", ",.3~r", "per 10,000 words", 10_000
)


def unit_of(table: TermTable) -> Unit:
    """A ready-made table with fewer than two kinds of totals does not say what it counts."""
    if table.concordance is None and (table.periods["documents"] == table.periods["tokens"]).all():
        return TOTAL_SHARE
    if table.occurrences_only:
        return replace(WORD_RATE, noun="mention")
    return DOCUMENT_SHARE if table.measure == "documents" else WORD_RATE


def rates(table: TermTable) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Each term's points and the line through them, in the table's unit; NaN in empty periods."""
    repeats = ((table.counts.sum(axis=1) + 1) / (table.documents.sum(axis=1) + 1))[:, None]
    line = smooth_shares(table.counts / repeats, table.exposure / repeats, table.times)
    missing = np.where(table.observed, 0, np.nan)
    points = table.counts / (table.exposure + missing)
    ceiling = 1 if table.measure == "documents" else np.inf
    factor = unit_of(table).factor
    return np.minimum(points, ceiling) * factor, np.minimum(line, ceiling) * factor


def by_period(terms: pl.DataFrame, periods: pl.DataFrame, **matrices: NDArray) -> pl.DataFrame:
    """Matrices of terms by periods as one frame, with the terms numbered in `panel`."""
    cells = terms.with_row_index("panel").join(periods, how="cross", maintain_order="left_right")
    return cells.with_columns(
        pl.Series(name, matrix.ravel(), nan_to_null=True) for name, matrix in matrices.items()
    )


def table_frame(table: TermTable, **matrices: NDArray) -> pl.DataFrame:
    """`by_period` for the terms and periods of a table."""
    periods = table.periods.select("period", "time", "partial")
    return by_period(table.terms.select("key", "term"), periods, **matrices)


def curve_frame(table: TermTable) -> pl.DataFrame:
    points, line = rates(table)
    return table_frame(table, documents=table.documents, value=points, smooth=line)


def curve_layers(
    timeline: TimeAxis, unit: Unit, *, small: bool = False, **encoding: Spec
) -> list[Spec]:
    """The points and line of a `curve_frame`. A partial period's point is hollow."""
    x = timeline.x(small=small)
    size = float(np.clip(200 / timeline.periods.height**0.5, 10, 90).round()) / (2 if small else 1)
    counts = number("documents", f"{unit.noun.capitalize()}s", format=",")
    tooltip = [category("term", "Term"), timeline.tooltip, unit.tooltip(), counts]
    points = {"x": x, "y": unit.y("value", small=small), "tooltip": tooltip, **encoding}
    line = {"x": x, "y": unit.y("smooth", small=small), **encoding}
    return [
        mark("circle", points, where="!datum.partial", size=size, opacity=0.45),
        mark("line", line, where="isValid(datum.smooth)", interpolate="monotone"),
        *unfinished_points(timeline, points, size + 14),
    ]


def unfinished_points(timeline: TimeAxis, encoding: Spec, size: float) -> list[Spec]:
    """A layer of hollow points, if any period is partial."""
    hollow = mark("point", encoding, where="datum.partial", size=size, strokeWidth=1.2)
    return [hollow] if timeline.periods["partial"].any() else []


def curve_caption(table: TermTable) -> str:
    notes = [f"Points are single {TimeAxis(table.periods).unit}s.", SMOOTH_LINE]
    if table.measure == "documents" and table.stratum_documents.any(axis=0).sum() > 1:
        notes.append("Shares allow for the changing mix of short and long texts.")
    if table.periods["partial"].any():
        notes.append("A hollow point marks an unfinished period.")
    return " ".join(notes)


def term_curves(table: TermTable, name: str = "terms") -> Figure:
    """The terms of a small table on one pair of axes."""
    timeline = TimeAxis(table.periods)
    colour = category("term", sort={"field": "panel", "op": "min"}, scale={"range": SERIES})
    chart = plot(*curve_layers(timeline, unit_of(table), color=colour), height=300)
    tables = {"curves": curve_frame(table)}
    return Figure(name, "Terms over time", curve_caption(table), chart, tables, timeline)


def term_panels(table: TermTable, name: str, title: str, caption: str) -> Figure:
    """The terms of a small table, each on its own scale."""
    timeline = TimeAxis(table.periods)
    layers = curve_layers(timeline, unit_of(table), small=True)
    chart = panels(len(table), *layers, height=84)
    caption = f"{caption} Each panel has its own scale. {curve_caption(table)}"
    return Figure(name, title, caption, chart, {"curves": curve_frame(table)}, timeline)
