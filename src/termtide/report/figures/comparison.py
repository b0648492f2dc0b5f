"""Figures of two corpora side by side."""

from dataclasses import replace
from typing import Protocol, runtime_checkable

import polars as pl

from termtide.analysis.curves import unit_of
from termtide.report.figures.axis import TimeAxis
from termtide.report.figures.curves import (
    SMOOTH_LINE,
    curve_frame,
    curve_headings,
    curve_layers,
    number_format,
    share_tip,
)
from termtide.report.figures.figure import Figure
from termtide.report.figures.marks import (
    ROW,
    Spec,
    category,
    dotted_line,
    mark,
    number,
    once,
    panels,
    plot,
    term_heading,
    term_rows,
    tips,
)
from termtide.report.figures.theme import BLUE, FAINT, GRID, RED
from termtide.terms import TermTable

_CURVES = f"Both curves are set to the same mix of short and long texts. {SMOOTH_LINE}"
ROWS = 12
PANELS = 6
_CORPUS = category(
    "corpus",
    scale={"range": [BLUE, RED]},
    legend={"labelLimit": 300, "columns": {"expr": "narrow ? 1 : 2"}},
)
"""Each name starts with its side's letter, so A comes first."""


@runtime_checkable
class Compared(Protocol):
    """What the figures need of a `Comparison`, which is made above the report."""

    @property
    def names(self) -> tuple[str, str]: ...
    @property
    def frames(self) -> dict[str, pl.DataFrame]: ...
    @property
    def terms(self) -> pl.DataFrame: ...
    @property
    def periods(self) -> pl.DataFrame: ...
    @property
    def tables(self) -> tuple[TermTable, TermTable]: ...


def comparison_figures(result: Compared) -> list[Figure]:
    timeline = _timeline(result)
    terms = leading_terms(result, "more_in", PANELS)
    curves = _curves(result, terms, "curves", "The same terms over time") if terms.height else None
    figures = _differences(result), curves, _uptake(result, timeline)
    return [*filter(None, figures), _documents(result, timeline)]


def search_figure(result: Compared) -> Figure:
    """A figure without rows, which the page's scripts fill with those of the chosen term."""
    figure = _curves(result, result.terms.head(1), "search", "The term in both corpora")
    below = _CORPUS | {"legend": _CORPUS["legend"] | {"orient": "bottom"}}
    layers = curve_layers(_timeline(result), unit_of(result.tables[0]), color=below)
    tables = {"curves": figure.tables["curves"].clear().drop("key")}
    chart, caption = plot(*layers, term_heading()), _CURVES
    return replace(figure, chart=chart, caption=caption, tables=tables)


def side_names(result: Compared) -> dict[str, str]:
    return {side: f"{side.upper()}: {name}" for side, name in zip("ab", result.names, strict=True)}


def _timeline(result: Compared) -> TimeAxis:
    unfinished = pl.concat(table.periods.filter("partial")["period"] for table in result.tables)
    return TimeAxis(
        result.periods.with_columns(partial=pl.col("period").is_in(unfinished.implode()))
    )


def _by_side(result: Compared, rows: pl.DataFrame, *kept: str, **paired: str) -> pl.DataFrame:
    """A row for either corpus, with a column for each pair that ends in `_a` and `_b`."""
    return pl.concat(
        rows.select(
            *kept, corpus=pl.lit(name), **{new: f"{old}_{side}" for new, old in paired.items()}
        )
        for side, name in side_names(result).items()
    )


def leading_terms(result: Compared, column: str, count: int) -> pl.DataFrame:
    """The clearest terms of a subject for which `column` names A, then those for B."""
    subjects = result.terms.filter(~pl.col("generic"))
    if column == "first":
        subjects = subjects.drop_nulls("lead")
    return pl.concat(subjects.filter(pl.col(column) == side).head(count) for side in "AB")


def _differences(result: Compared) -> Figure | None:
    unit = unit_of(result.tables[0])
    rows = leading_terms(result, "more_in", ROWS).with_row_index("row")
    if rows.is_empty():
        return None
    rows = _by_side(result, rows, "row", "key", "term", value="share", documents="documents")
    rows = rows.with_columns(pl.col("value") * unit.factor)
    axis = {"format": number_format(unit), "tickCount": 5, "labelOverlap": "greedy"}
    x = number("value", f"{unit.title} (square-root scale)", scale={"type": "sqrt"}, axis=axis)
    caption = (
        "The terms most clearly commoner in A, then in B. Shares are those of documents that match "
        "in period and length."
    )
    chart, headings = _pairs(x, share_tip(unit)), {"value": unit.title}
    return Figure(
        "differences", "What sets them apart", caption, chart, {"terms": rows}, None, headings
    )


def _uptake(result: Compared, timeline: TimeAxis) -> Figure | None:
    rows = leading_terms(result, "first", ROWS).with_row_index("row")
    if rows.is_empty():
        return None
    rows = _by_side(result, rows, "row", "key", "term", period="uptake", documents="documents")
    caption = (
        f"When each corpus took a term up: the first {timeline.unit} by which it had been in three "
        "documents, and in which its share was a fifth of its peak there. The peak is taken one "
        "standard error low. A term with under ten documents in all was never taken up."
    )
    chart = _pairs(timeline.x(), timeline.tooltip)
    tables = {"terms": rows.with_columns(time=timeline.time_of("period"))}
    return Figure("uptake", "Who took it up first", caption, chart, tables, timeline)


def _pairs(x: Spec, value: Spec) -> Spec:
    """A row for each term, with its values in both corpora joined by a line."""
    tooltip = [
        *tips(term="Term", corpus="Corpus"),
        value,
        number("documents", "Documents in all", format=","),
    ]
    return term_rows(
        mark("rule", {"y": ROW}, color=GRID),
        mark("line", {"x": x, "y": ROW, "detail": category("row")}, color=FAINT),
        mark("circle", {"x": x, "y": ROW, "color": _CORPUS, "tooltip": tooltip}, size=70),
        steps=once("row", "key", "term"),
    )


def _curves(result: Compared, terms: pl.DataFrame, name: str, title: str) -> Figure:
    timeline, unit = _timeline(result), unit_of(result.tables[0])
    frames = []
    for side, whole in zip(side_names(result).values(), result.tables, strict=True):
        table = whole.take(whole.rows_of(terms["key"].to_list()))
        scaled = pl.col(*curve_headings(unit)) * pl.lit(table.terms["scale"]).gather(
            pl.col("panel")
        )
        frames.append(curve_frame(table).with_columns(scaled, corpus=pl.lit(side)))
    frame = pl.concat(frames)
    chart = panels(*curve_layers(timeline, unit, small=True, color=_CORPUS))
    caption = f"Each panel has its own scale. {_CURVES}"
    return Figure(name, title, caption, chart, {"curves": frame}, timeline, curve_headings(unit))


def _documents(result: Compared, timeline: TimeAxis) -> Figure:
    frame = _by_side(result, result.periods, "period", "time", documents="documents")
    point = {"x": timeline.x(), "y": number("documents", "Documents"), "color": _CORPUS}
    layers = dotted_line(point, timeline.tooltip, number("documents", "Documents", format=","))
    title, caption = f"Documents per {timeline.unit}", "The documents used from each corpus."
    return Figure(
        "documents", title, caption, plot(*layers, height=200), {"periods": frame}, timeline
    )
