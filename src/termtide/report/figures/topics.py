"""Figures of topics: when each had its day, and how large and lively it is now."""

import numpy as np
import polars as pl

from termtide.analysis.subjects import MOST_POINTS
from termtide.report.figures.axis import TimeAxis
from termtide.report.figures.curves import curve_frame, unit_of
from termtide.report.figures.figure import Figure
from termtide.report.figures.labels import NARROW_WIDTH, place_labels, side_labels
from termtide.report.figures.marks import (
    Spec,
    category,
    mark,
    number,
    plot,
    row_labels,
    series,
    tips,
)
from termtide.report.figures.theme import BLUE, GRID, PALE_BLUE, RED
from termtide.topics import Bursts

MOST_DOTS = 60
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
    rows = topics.select(
        "topic", "label", "acronym", "start", "peak", "end", *timeline.span()
    ).with_row_index("panel")
    height = (pl.col("smooth") / pl.col("smooth").max().over("panel")).fill_nan(0)
    curves = curve_frame(table).drop("key", "partial").with_columns(height=height)
    scale = {"domain": [rows.height - 0.8, -1], "nice": False}

    def y(field: str) -> Spec:
        return number(field, axis=None, scale=scale)

    ridge = {"x": timeline.x(), "y": y("top"), "detail": category("panel")}
    steps = [
        {"filter": "isValid(datum.height)"},
        {"calculate": "datum.panel - 0.92 * datum.height", "as": "top"},
    ]
    outline: Spec = {"table": "curves", "steps": steps, "interpolate": "monotone"}
    tooltip = tips(label="Topic", start="Start", peak="Peak", end="End")
    span = timeline.stretch(y("panel")) | {"tooltip": tooltip}
    chart = plot(
        mark("area", ridge | {"y2": {"field": "panel"}}, color=PALE_BLUE, opacity=0.75, **outline),
        mark("line", ridge, strokeWidth=1, **outline),
        mark("rule", span, color=RED, strokeWidth=3),
        *row_labels("label", "Topic", y("panel"), dy=-5),
        height=max(21 * rows.height, 70),
        width=500,
    )
    caption = (
        f"Each curve is a topic's smoothed {unit.title.lower()}, drawn to its own peak. "
        "Red marks its burst."
    )
    tables = {"topics": rows, "curves": curves}
    return Figure("topic-timeline", "Topics in order of time", caption, chart, tables, timeline)


def size_against_growth(result: Bursts) -> Figure | None:
    unit = unit_of(result.topic_table)
    topics = (
        result.topics.filter(pl.col("size") > 0, pl.col("growth").is_not_nan())
        .unique("key", keep="first", maintain_order=True)
        .head(MOST_DOTS)
        .select(
            "topic",
            "label",
            size=pl.col("size") * unit.factor,
            growth="growth",
            drawn_growth=pl.col("growth").clip(1 / GROWTH_LIMIT, GROWTH_LIMIT),
            state=pl.when("ongoing")
            .then(pl.lit("still bursting"))
            .otherwise(pl.lit("not bursting")),
        )
    )
    if topics.height < 2:
        return None
    sizes, growths = topics["size"].to_numpy(), topics["drawn_growth"].to_numpy()
    across = np.array([sizes.min() / 1.6, sizes.max() * 1.6])
    up = np.array([min(growths.min(), 0.6) / 1.25, max(growths.max(), 1.7) * 1.25])
    x, y = [
        np.log(values / ends[0]) / np.log(ends[1] / ends[0])
        for values, ends in ((sizes, across), (growths, up))
    ]
    labels = topics["label"]
    topics = topics.with_columns(
        pl.Series(f"side_{width}", place_labels(labels, x, y, width, SCATTER_HEIGHT), pl.String)
        for width in LABEL_WIDTHS
    )
    decades = 10.0 ** np.arange(-7, 5)
    size_ticks = np.outer(decades, [1] if across[1] / across[0] > 300 else [1, 3]).ravel()
    position = {
        "x": number(
            "size",
            f"Size: {unit.title.lower()} in the latest periods",
            scale={"type": "log", "domain": across.tolist(), "nice": False},
            axis={"format": unit.format, "values": size_ticks.tolist()},
        ),
        "y": number(
            "drawn_growth",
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
    tooltip = [*tips(label="Topic"), unit.tooltip("size"), number("growth", "Growth", format=".2f")]
    colour = series("state", {"still bursting": RED, "not bursting": BLUE})
    point = position | {"color": colour, "tooltip": tooltip}
    narrow, usual, wide = LABEL_WIDTHS
    side = f"datum['side_' + (width < {usual} ? {narrow} : width < {wide} ? {usual} : {wide})]"
    chart = plot(
        mark("rule", {"y": {"datum": 1}}, color=GRID, strokeWidth=2) | {"data": {"values": [{}]}},
        mark("circle", point, size=60, opacity=0.85),
        *side_labels(position | {"text": category("label")}, side, fontSize=11),
        height=SCATTER_HEIGHT,
    )
    caption = (
        f"The {topics.height} strongest topics that are still in use. Those above ×1 "
        "are gaining share, and those at the upper left are small but growing fast. Topics are "
        f"named where there is room. A change of more than {GROWTH_LIMIT}-fold is drawn at that "
        "value."
    )
    return Figure("size-and-growth", "Size against growth", caption, chart, {"topics": topics})
