"""Figures of two corpora side by side."""

from typing import Protocol, runtime_checkable

import polars as pl

from termtide.analysis.curves import unit_of
from termtide.report.figures.axis import TimeAxis
from termtide.report.figures.curves import (
    curve_caption,
    curve_frame,
    curve_headings,
    curve_layers,
    number_format,
)
from termtide.report.figures.figure import Figure
from termtide.report.figures.marks import (
    ROW,
    Spec,
    category,
    dotted_line,
    mark,
    number,
    panels,
    plot,
    series,
    term_rows,
)
from termtide.report.figures.theme import BLUE, FAINT, GRID, RED
from termtide.terms import TermTable

ROWS = 12
PANELS = 6
_CORPUS = series("corpus", {"A": BLUE, "B": RED}, "Corpus", legend={"titleOrient": "left"})


@runtime_checkable
class Compared(Protocol):
    """What the figures need of a `Comparison`, which is made above the report."""

    @property
    def terms(self) -> pl.DataFrame: ...
    @property
    def periods(self) -> pl.DataFrame: ...
    @property
    def tables(self) -> tuple[TermTable, TermTable]: ...


def comparison_figures(result: Compared) -> list[Figure]:
    unfinished = pl.concat(table.periods.filter("partial")["period"] for table in result.tables)
    timeline = TimeAxis(
        result.periods.with_columns(partial=pl.col("period").is_in(unfinished.implode()))
    )
    figures = _differences(result), _curves(result, timeline), _uptake(result, timeline)
    return [*filter(None, figures), _documents(result, timeline)]


def leading_terms(result: Compared, column: str, count: int) -> pl.DataFrame:
    """The clearest terms of a subject for which `column` names A, then those for B."""
    subjects = result.terms.filter(~pl.col("generic"))
    if column == "first":
        subjects = subjects.drop_nulls("lead")
    return pl.concat(subjects.filter(pl.col(column) == side).head(count) for side in "AB")


def _differences(result: Compared) -> Figure | None:
    unit = unit_of(result.tables[0])
    rows = leading_terms(result, "more_in", ROWS).select(
        "key", "term", "ratio", A=pl.col("share_a") * unit.factor, B=pl.col("share_b") * unit.factor
    )
    if rows.is_empty():
        return None
    axis = {"format": number_format(unit), "tickCount": 5, "labelOverlap": "greedy"}
    x = number("value", f"{unit.title} (square-root scale)", scale={"type": "sqrt"}, axis=axis)
    caption = (
        "The terms most clearly commoner in A, then in B. Shares are those of documents that match "
        "in period and length."
    )
    tables = {"terms": rows.with_row_index("row")}
    return Figure("differences", "What sets them apart", caption, _pairs(x), tables)


def _uptake(result: Compared, timeline: TimeAxis) -> Figure | None:
    times = {side: timeline.time_of(f"uptake_{side.lower()}") for side in "AB"}
    rows = leading_terms(result, "first", ROWS).select("key", "term", "^uptake_.$", **times)
    if rows.is_empty():
        return None
    caption = (
        "When each corpus took a term up: the first period in which it had a fifth of its peak "
        "share there."
    )
    chart, tables = _pairs(timeline.x("value")), {"terms": rows.with_row_index("row")}
    return Figure("uptake", "Who took it up first", caption, chart, tables, timeline)


def _pairs(x: Spec) -> Spec:
    """A row for each term, with its values `A` and `B` joined by a line."""
    point, steps = {"x": x, "y": ROW}, [{"fold": ["A", "B"], "as": ["corpus", "value"]}]
    known: Spec = {"steps": steps, "where": "isValid(datum.value)"}
    return term_rows(
        mark("rule", {"y": ROW}, color=GRID),
        mark("line", point | {"detail": category("row")}, color=FAINT, **known),
        mark("circle", point | {"color": _CORPUS}, size=70, **known),
    )


def _curves(result: Compared, timeline: TimeAxis) -> Figure | None:
    terms = leading_terms(result, "more_in", PANELS)
    if terms.is_empty():
        return None
    frame = pl.concat(
        curve_frame(table.take(table.rows_of(terms["key"].to_list()))).with_columns(
            corpus=pl.lit(side), term=pl.lit(terms["term"]).gather(pl.col("panel"))
        )
        for side, table in zip("AB", result.tables, strict=True)
    )
    layers = curve_layers(timeline, unit_of(result.tables[0]), small=True, color=_CORPUS)
    chart = panels(terms.height, *layers)
    caption = f"Each panel has its own scale. {curve_caption(result.tables[0])}"
    title, headings = "The same terms over time", curve_headings(unit_of(result.tables[0]))
    return Figure("curves", title, caption, chart, {"curves": frame}, timeline, headings)


def _documents(result: Compared, timeline: TimeAxis) -> Figure:
    frame = result.periods.select("period", "time", A="documents_a", B="documents_b")
    point = {"x": timeline.x(), "y": number("documents", "Documents"), "color": _CORPUS}
    layers = dotted_line(point, timeline.tooltip, number("documents", "Documents", format=","))
    chart = plot(
        *layers, height=200, transform=[{"fold": ["A", "B"], "as": ["corpus", "documents"]}]
    )
    title, caption = f"Documents per {timeline.unit}", "The documents used from each corpus."
    return Figure("documents", title, caption, chart, {"periods": frame}, timeline)
