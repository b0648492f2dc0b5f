"""Figures that describe the term table plainly."""

import numpy as np
import polars as pl

from termtide.analysis.subjects import evenly
from termtide.analysis.trends import Trends
from termtide.report.figures.axis import TimeAxis
from termtide.report.figures.figure import Figure
from termtide.report.figures.marks import ROW, category, dot_size, mark, number, term_rows, tips
from termtide.report.figures.theme import GRID, PALE_BLUE

MOST_ROWS = 40


def trend_topics(trends: Trends, timeline: TimeAxis, counts: str) -> Figure | None:
    if trends.trend_topics.is_empty():
        return None
    terms = trends.trend_topics
    per_period = max(1, MOST_ROWS // terms["median"].n_unique())
    terms = terms.filter(pl.col("rank") <= per_period)
    rows = terms[evenly(np.arange(terms.height), MOST_ROWS)].with_row_index("row")
    quartiles = timeline.span("first_quartile", "third_quartile")
    rows = rows.with_columns(*quartiles, time=timeline.time_of("median"))
    largest = 10 ** int(np.log10(rows["documents"].to_numpy().max()))
    tooltip = [category("term", "Term"), number("documents", counts, format=",")]
    tooltip += tips(
        first_quartile="A quarter by", median="Half by", third_quartile="Three quarters by"
    )
    size = dot_size(counts, [largest // 10 or 1, largest], type="sqrt", range=[12, 200])
    chart = term_rows(
        mark("rule", {"y": ROW}, color=GRID),
        mark("rule", timeline.stretch(ROW), color=PALE_BLUE, strokeWidth=4),
        mark("circle", {"y": ROW, "x": timeline.x(), "size": size, "tooltip": tooltip}),
    )
    caption = (
        f"Terms that belong to a particular time. The dot is the {timeline.unit} of a term's "
        "median use, and the bar runs from its first quartile to its third."
    )
    return Figure("trend-topics", "Trend topics", caption, chart, {"terms": rows}, timeline)


def commonest_terms(trends: Trends, counts: str) -> Figure | None:
    """For a corpus with too few periods to draw curves."""
    if trends.top_terms.is_empty():
        return None
    rows = (
        trends.top_terms.group_by("key", "term", maintain_order=True)
        .agg(pl.col("documents").sum())
        .with_row_index("row")
    )
    x = number("documents", counts, axis={"format": ",d", "tickMinStep": 1, "tickCount": 5})
    chart = term_rows(mark("bar", {"x": x, "y": ROW, "tooltip": number("documents")}, height=11))
    caption = "Of the selected terms, leaving out words of general prose."
    return Figure("commonest", "The commonest terms", caption, chart, {"terms": rows})
