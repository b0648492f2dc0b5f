"""The curves of terms and topics: raw points beneath a smooth line."""

from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from termtide.analysis.curves import Unit, rates, unit_of
from termtide.report.figures.axis import TimeAxis
from termtide.report.figures.figure import Figure
from termtide.report.figures.marks import (
    PERCENT,
    Spec,
    category,
    mark,
    number,
    panels,
    plot,
    points,
)
from termtide.report.figures.theme import BLUE, SERIES
from termtide.terms import TermTable

SMOOTH_LINE = "Lines are smoothed, within a band that is wide where documents are too few to tell."


def number_format(unit: Unit) -> str:
    return PERCENT if unit.factor == 1 else ",.3~r"


def share_tip(unit: Unit, field: str = "value") -> Spec:
    return number(field, unit.title, format=number_format(unit))


def share_axis(unit: Unit, field: str, *, small: bool = False) -> Spec:
    axis = {"format": number_format(unit), "tickCount": 3 if small else 5}
    return number(field, unit.short if small else unit.title, axis=axis)


def curve_headings(unit: Unit) -> dict[str, str]:
    """What a saved table calls the columns of a `curve_frame`."""
    endings = {"value": "", "smooth": ", smoothed", "low": ", lower end", "high": ", upper end"}
    return {name: unit.title + ending for name, ending in endings.items()}


def by_period(terms: pl.DataFrame, periods: pl.DataFrame, **matrices: NDArray) -> pl.DataFrame:
    """Matrices of terms by periods as one frame, with the terms numbered in `panel`."""
    cells = np.arange(terms.height * periods.height, dtype=np.uint32)
    rows, columns = map(pl.Series, np.divmod(cells, periods.height))
    values = [pl.Series(name, each.ravel(), nan_to_null=True) for name, each in matrices.items()]
    return terms.with_row_index("panel")[rows].hstack([*periods[columns], *values])


def table_frame(table: TermTable, **matrices: NDArray) -> pl.DataFrame:
    """`by_period` for the terms and periods of a table."""
    return by_period(
        table.terms["key", "term"], table.periods["period", "time", "partial"], **matrices
    )


def curve_frame(table: TermTable, subjects: pl.Series | None = None) -> pl.DataFrame:
    """The table's rows are terms, unless `subjects` says what they are."""
    names = table.terms["key", "term"] if subjects is None else table.terms["term"].to_frame()
    names = names if subjects is None else names.hstack([subjects.alias("subject")])
    periods = table.periods["period", "time", "partial"]
    return by_period(names, periods, documents=table.documents, **rates(table))


def curve_layers(
    timeline: TimeAxis, unit: Unit, *, small: bool = False, **encoding: Spec
) -> list[Spec]:
    """The points, line and band of a `curve_frame`. A partial period's point is hollow."""
    x = timeline.x(small=small)
    size = float(np.clip(200 / timeline.periods.height**0.5, 10, 90).round()) / (2 if small else 1)
    counts = number("documents", f"{unit.noun.capitalize()}s", format=",")
    tooltip: Any = [category("term", "Name"), timeline.tooltip, share_tip(unit), counts]
    dots, line, band = (
        {"x": x, "y": share_axis(unit, field, small=small), **encoding}
        for field in ("shown", "smooth", "low")
    )
    dots |= {"tooltip": tooltip}
    band |= {"y2": {"field": "upper"}}
    # A wide band is cut off, and a wild point of a thin period stays at the edge, lest they flatten
    # the rest.
    cut = within_reach("value", f"indexof({timeline.thin}, datum.time) < 0", "smooth")
    cut.append({"calculate": "min(datum.high, datum.edge)", "as": "upper"})
    solid: Spec = {"steps": cut, "where": "!datum.partial", "filled": True}
    known: Spec = {"steps": cut, "where": "isValid(datum.smooth)", "interpolate": "monotone"}
    return [
        mark("area", band, color=BLUE, opacity=0.13, **known),
        mark("line", line, **known),
        points(dots, "value", size=size, opacity=0.45, **solid),
        *unfinished_points(timeline, dots, "value", steps=cut, size=size + 14),
    ]


def within_reach(field: str, is_solid: str, also: str) -> list[Spec]:
    """Steps that give `shown`: the `field`, but no more than an `edge` just above its solid rows
    and the field `also`."""
    return [
        {"calculate": f"max({is_solid} ? datum.{field} : 0, datum.{also} || 0)", "as": "reach"},
        {"joinaggregate": [{"op": "max", "field": "reach", "as": "top"}], "groupby": []},
        {"calculate": "1.1 * datum.top", "as": "edge"},
        {"calculate": f"datum.{field} > datum.edge ? datum.edge : datum.{field}", "as": "shown"},
    ]


def unfinished_points(timeline: TimeAxis, encoding: Spec, field: str, **style: Any) -> list[Spec]:
    """A layer of hollow points, if any period is partial."""
    hollow = points(encoding, field, where="datum.partial", strokeWidth=1.2, **style)
    return [hollow] if timeline.periods["partial"].any() else []


def curve_caption(table: TermTable) -> str:
    timeline = TimeAxis(table.periods)
    beyond = ", and any triangle is one beyond the scale" * bool(timeline.thin)
    notes = [f"Points are single {timeline.unit}s{beyond}.", SMOOTH_LINE]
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
    tables, headings = {"curves": curve_frame(table)}, curve_headings(unit_of(table))
    return Figure(name, "Use over time", curve_caption(table), chart, tables, timeline, headings)


def term_panels(
    table: TermTable, name: str, title: str, caption: str, subjects: pl.Series | None = None
) -> Figure:
    """The terms of a small table, each on its own scale."""
    timeline = TimeAxis(table.periods)
    layers = curve_layers(timeline, unit_of(table), small=True)
    chart = panels(*layers, height=84)
    caption = f"{caption} Each panel has its own scale. {curve_caption(table)}"
    tables = {"curves": curve_frame(table, subjects)}
    return Figure(name, title, caption, chart, tables, timeline, curve_headings(unit_of(table)))


def search_figures(table: TermTable) -> dict[str, Figure]:
    """Figures without rows, which the page's scripts fill with those of the chosen subjects."""
    nothing = table.take([])
    figures = term_curves(nothing, "search"), term_panels(nothing, "search-panels", "Curves", "")
    return {figure.name: figure for figure in figures}
