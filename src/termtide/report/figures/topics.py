"""Figures of topics: when each had its day, and how large and lively it is now."""

import numpy as np
import polars as pl

from termtide.analysis.curves import unit_of
from termtide.analysis.subjects import MOST_POINTS, TOPIC
from termtide.report.figures.axis import TimeAxis
from termtide.report.figures.curves import curve_frame, curve_headings, number_format, share_tip
from termtide.report.figures.figure import Figure
from termtide.report.figures.labels import NARROW_WIDTH, place_labels, side_labels
from termtide.report.figures.marks import (
    category,
    fixed,
    key,
    mark,
    number,
    plot,
    row_labels,
    state_colour,
    tips,
)
from termtide.report.figures.ridges import LINE_HEIGHT, line_of, ridges
from termtide.report.figures.theme import BLUE, GRID, PALE_BLUE, RED
from termtide.topics import Bursts

MOST_DOTS = 60
FEWEST_LEFT = 10
GROWTH_LIMIT = 32
SCATTER_HEIGHT = 420
LABEL_WIDTHS = (NARROW_WIDTH, 620, 1000)
"""The widths of plot for which labels are placed: a phone's, print's and a laptop's."""


def topic_timeline(result: Bursts) -> Figure | None:
    """Tattershall's figure 10. With that paper's grouping it has that paper's order too."""
    room = MOST_POINTS // result.topic_table.periods.height
    topics = result.topics.filter("drawn").head(room).sort("order")
    if topics.is_empty():
        return None
    if result.settings.topic_grouping != "hierarchical":
        peak = TimeAxis(result.topic_table.periods).time_of("peak")
        topics = topics.sort(peak, nulls_last=True, maintain_order=True)
    table = result.topic_table.take(topics["topic"].to_numpy() - 1)
    timeline, unit = TimeAxis(table.periods), unit_of(table)
    subjects = topics.select(TOPIC).to_series()
    rows = topics.select(
        TOPIC, "topic", "label", "acronym", "start", "peak", "end", *timeline.span()
    )
    rows = rows.with_row_index("panel").with_columns(_from="start", _to="end")
    tooltip = tips(label="Topic", start="Start", peak="Peak", end="End")
    chart = plot(
        *ridges(rows, timeline, share_tip(unit), color={"value": BLUE}),
        mark(
            "rule", timeline.stretch(line_of(rows)) | {"tooltip": tooltip}, color=RED, strokeWidth=3
        ),
        *row_labels("label", "Topic", line_of(rows), dy=-5),
        key({unit.short.lower(): PALE_BLUE, "burst": RED}),
        height=max(LINE_HEIGHT * rows.height, 70),
        width=500,
    )
    caption = (
        f"Each curve is a topic's smoothed {unit.title.lower()}, drawn to its own peak. A pale rim "
        "shows how much higher it may have been. Red marks its burst."
    )
    title, tables = (
        "Topics in order of time",
        {"topics": rows, "curves": curve_frame(table, subjects)},
    )
    return Figure("topic-timeline", title, caption, chart, tables, timeline, curve_headings(unit))


def size_against_growth(result: Bursts) -> Figure | None:
    unit = unit_of(result.topic_table)
    is_known = (pl.col("size") > 0) & pl.col("growth").is_not_nan()
    # The growth of what is past may rest on a document or two.
    is_left = pl.Series(result.topic_table.documents[:, -3:].sum(axis=1) >= FEWEST_LEFT)
    is_known &= (pl.col("state") != "too few") & ((pl.col("state") != "past") | is_left)
    topics = (
        result.topics.filter(is_known)
        .head(MOST_DOTS)
        .select(
            *(TOPIC, "topic", "label", "state", pl.col("size") * unit.factor, "growth"),
            _growth=pl.col("growth").clip(1 / GROWTH_LIMIT, GROWTH_LIMIT),
        )
    )
    if topics.height < 2:
        return None
    sizes, growths = topics["size"].to_numpy(), topics["_growth"].to_numpy()
    across = np.array([sizes.min() / 1.6, sizes.max() * 1.6])
    up = np.array([min(growths.min(), 0.6) / 1.25, max(growths.max(), 1.7) * 1.25])
    x, y = [
        np.log(values / ends[0]) / np.log(ends[1] / ends[0])
        for values, ends in ((sizes, across), (growths, up))
    ]
    labels = topics["label"]
    topics = topics.with_columns(
        pl.Series(f"_side_{width}", place_labels(labels, x, y, width, SCATTER_HEIGHT), pl.String)
        for width in LABEL_WIDTHS
    )
    decades = 10.0 ** np.arange(-7, 5)
    size_ticks = np.outer(decades, [1] if across[1] / across[0] > 300 else [1, 3]).ravel()
    position = {
        "x": number(
            "size",
            f"Size: {unit.title.lower()} in the latest periods",
            scale={"type": "log", "domain": across.tolist(), "nice": False},
            axis={"format": number_format(unit), "values": size_ticks.tolist()},
        ),
        "y": number(
            "_growth",
            "Growth since the periods before",
            scale={"type": "log", "domain": up.tolist(), "nice": False},
            axis={
                "values": (2.0 ** np.arange(-5, 6)).tolist(),
                "tickCount": 11,
                "grid": False,
                "labelExpr": "datum.value < 1 ? '÷' + 1 / datum.value : '×' + datum.value",
            },
        ),
    }
    tooltip = [
        *tips(label="Topic"),
        share_tip(unit, "size"),
        number("growth", "Growth", format=".2f"),
    ]
    point = position | {"color": state_colour(topics), "tooltip": tooltip}
    narrow, usual, wide = LABEL_WIDTHS
    side = f"datum['_side_' + (width < {usual} ? {narrow} : width < {wide} ? {usual} : {wide})]"
    chart = plot(
        fixed("rule", {"y": {"datum": 1}}, color=GRID, strokeWidth=2),
        mark("circle", point, size=60, opacity=0.85),
        *side_labels(position | {"text": category("label")}, side, fontSize=11),
        height=SCATTER_HEIGHT,
    )
    caption = (
        f"The {topics.height} strongest topics that are still in use. Those above ×1 "
        "gained share, but only beyond chance are they called growing or emerging. Topics are "
        f"named where there is room. A change of more than {GROWTH_LIMIT}-fold is drawn at that "
        "value."
    )
    title, headings = "Size against growth", {"size": f"{unit.title} now"}
    return Figure("size-and-growth", title, caption, chart, {"topics": topics}, None, headings)
