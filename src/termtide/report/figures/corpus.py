"""Figures of the corpus itself: its growth, its abstracts and the length of its texts."""

import numpy as np
import polars as pl

from termtide.analysis.curves import TOTAL_SHARE, unit_of
from termtide.report.figures.axis import TimeAxis
from termtide.report.figures.curves import by_period
from termtide.report.figures.figure import Figure
from termtide.report.figures.marks import (
    LONG_NAMES,
    ROW,
    Spec,
    dotted_line,
    mark,
    number,
    once,
    plot,
    row_labels,
    series,
    tips,
)
from termtide.report.figures.theme import BLUE, BLUES, GRID, PALE_BLUE, RED
from termtide.terms import TermTable


def documents_by_period(periods: pl.DataFrame, name: str = "Documents") -> Figure:
    """Tattershall's figure 3. `periods` may count `abstracts` too."""
    timeline = TimeAxis(periods)
    frame = periods.select(
        pl.col("period", "time", "documents", "^abstracts$", "partial"),
        *timeline.span("period", "period"),
    )
    tooltip = [timeline.tooltip, number("documents", name, format=",")]
    faded = {"condition": {"test": "datum.partial", "value": 0.45}, "value": 1}
    heights = {"documents": ("documents", BLUE)}
    if _has_some_abstracts(frame):
        heights = {"documents": ("no abstract", PALE_BLUE), "abstracts": ("abstract", BLUE)}
        tooltip.append(number("abstracts", "With an abstract", format=","))
    legend: Spec | None = {} if len(heights) > 1 else None
    colour = series("kind", dict(heights.values()), legend=legend)
    axis = {"format": ",d", "tickMinStep": 1}
    bar = {"color": colour, "opacity": faded, "tooltip": tooltip}
    layers = [timeline.bars(bar | {"y": number(field, name, axis=axis)}) for field in heights]
    for layer, (kind, _) in zip(layers, heights.values(), strict=True):
        layer["transform"].append({"calculate": f"'{kind}'", "as": "kind"})
    caption = f"What each {timeline.unit}'s shares are out of."
    if (frame["documents"] == 0).any():
        caption += f" A {timeline.unit} without any counts as missing, not as zero."
    if frame["partial"].any():
        caption += " A faded bar is an unfinished period."
    title, chart = f"{name} per {timeline.unit}", plot(*layers, height=220)
    return Figure("documents", title, caption, chart, {"periods": frame}, timeline)


def period_totals(table: TermTable) -> Figure:
    name = "Total count" if unit_of(table) is TOTAL_SHARE else "Documents"
    return documents_by_period(table.periods, name)


def abstract_coverage(periods: pl.DataFrame) -> Figure | None:
    if not _has_some_abstracts(periods):
        return None
    timeline = TimeAxis(periods)
    coverage = (pl.col("abstracts") / pl.col("documents")).fill_nan(None)
    frame = periods.select("period", "time", "documents", "abstracts", coverage=coverage)
    title = "Documents with an abstract"
    y = number("coverage", title, axis={"format": "%"}, scale={"domain": [0, 1]})
    tooltip = timeline.tooltip, number("coverage", title, format=".0%")
    chart = plot(*dotted_line({"x": timeline.x(), "y": y}, *tooltip), height=170)
    caption = (
        "An abstract holds many more terms than a title, so raw counts rise and fall with this "
        "line."
    )
    return Figure("abstracts", "Abstract coverage", caption, chart, {"periods": frame}, timeline)


def text_length(table: TermTable) -> Figure | None:
    """Tattershall's figure 4."""
    if unit_of(table) is TOTAL_SHARE:
        return None
    timeline = TimeAxis(table.periods)
    lengths = {"all documents": slice(None)}
    if table.stratum_documents[:, 0].any() and table.stratum_documents[:, 1:].any():
        lengths |= {"titles alone": slice(1), "longer texts": slice(1, None)}
    words, documents = (
        np.array([totals[:, strata].sum(axis=1) for strata in lengths.values()])
        for totals in (table.stratum_tokens, table.stratum_documents)
    )
    means = words / np.where(documents, documents, np.nan)
    texts = pl.DataFrame({"texts": list(lengths)})
    frame = by_period(texts, table.periods.select("period", "time"), words=means)
    colours = dict(zip(lengths, (BLUE, PALE_BLUE, RED), strict=False))
    colour = series("texts", colours, legend={} if len(lengths) > 1 else None)
    point = {"x": timeline.x(), "y": number("words", "Words per document"), "color": colour}
    tooltip = timeline.tooltip, number("words", "Words", format=",.1f")
    chart = plot(*dotted_line(point, *tooltip), height=170)
    caption = "The mean length of the texts that were counted."
    return Figure("text-length", "Length of texts", caption, chart, {"lengths": frame}, timeline)


def venue_coverage(venues: pl.DataFrame | None, periods: pl.DataFrame) -> Figure | None:
    """When each of the largest venues enters, leaves or has a gap."""
    if venues is None or venues["venue"].n_unique() < 2:
        return None
    timeline = TimeAxis(periods)
    totals = periods.select("period", "time", total="documents")
    cells = venues.join(totals, "period", maintain_order="left")
    cells = cells.sort(pl.col("time").min().over("venue"), maintain_order=True).select(
        pl.col("venue", "period", "documents"),
        *timeline.span("period", "period"),
        share=pl.col("documents") / pl.col("total"),
        row=pl.col("venue").rle_id(),
        subject="venue:" + pl.col("venue"),
        _from="period",
        _to="period",
    )
    title = f"Share of the {timeline.unit}'s documents"
    scale = {"type": "sqrt", "range": [PALE_BLUE, BLUES[0]], "interpolate": "hcl", "zero": True}
    legend = {"format": "%", "gradientLength": 160, "gradientThickness": 8, "titleLimit": 300}
    tooltip = [*tips(venue="Venue"), timeline.tooltip, number("documents", "Documents", format=",")]
    colour = number("share", title, scale=scale, legend=legend)
    each = once("row", "venue", "subject")
    chart = plot(
        mark("rule", {"y": ROW}, steps=each, color=GRID),
        mark("bar", timeline.stretch(ROW) | {"color": colour, "tooltip": tooltip}, height=12),
        *row_labels("venue", "Venue", ROW, steps=each, limit=LONG_NAMES),
        height={"step": 19},
        width=420,
    )
    caption = (
        f"The largest venues, in the order in which they enter. A {timeline.unit} is blank where "
        "the corpus has no document from one. When a venue enters, leaves or has a gap, its "
        "subjects seem to rise or fall with it."
    )
    return Figure(
        "coverage",
        "When each venue is covered",
        caption,
        chart,
        {"venues": cells},
        timeline,
        {"share": title},
    )


def _has_some_abstracts(periods: pl.DataFrame) -> bool:
    return "abstracts" in periods and 0 < periods["abstracts"].sum() < periods["documents"].sum()
