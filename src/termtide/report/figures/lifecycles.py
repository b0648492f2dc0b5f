"""Figures of life-cycle clusters and of eras."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl

from termtide.lifecycles import Eras, Lifecycles
from termtide.report.figures.axis import TimeAxis
from termtide.report.figures.figure import Figure
from termtide.report.figures.labels import NARROW_WIDTH, fitting, place_labels, side_labels
from termtide.report.figures.marks import (
    WIDTH,
    Spec,
    axis_title,
    category,
    grid,
    mark,
    number,
    once,
    plot,
    points,
    row_labels,
)
from termtide.report.figures.packing import UNPACK, pack_curves, sample_note
from termtide.report.figures.ridges import LINE_HEIGHT, line_of, ridges
from termtide.report.figures.theme import GRID, INK, MUTED, colours_in_time
from termtide.wording import counted

SMOOTH_PERIODS = 120
TOGETHER_HEIGHT = 280
MOST_TOGETHER = 10


def cluster_figures(partitions: Sequence[Lifecycles]) -> list[Figure]:
    """Trevisani and Tuzzi's figures 7 and 8 for each partition. They share the terms' curves."""
    first = partitions[0]
    # The paper draws its splines whole.
    begun = (first.table.counts.cumsum(axis=1) > 0) | first.settings.uses_kmeans
    lines = np.where(begun, first.fitted, np.nan)
    curves = pack_curves(first.table, lines, most_periods=SMOOTH_PERIODS).drop("row")
    figures = []
    for result in partitions:
        together = _together(result)
        figures += [together, _singly(result, together.tables["curves"], curves)]
    return figures


def _together(result: Lifecycles) -> Figure:
    timeline = TimeAxis(result.table.periods)
    leading = result.members.filter(pl.col("rank") <= 2).group_by("cluster").agg("term")
    clusters = result.clusters.join(leading, "cluster", maintain_order="left").select(
        "cluster",
        subject=pl.format(f"cluster:{result.k}:{{}}", "cluster"),
        name=pl.format("{} {}: {}", "cluster", "shape", pl.col("term").list.join(", ")),
    )
    means = result.curves.join(clusters, "cluster", maintain_order="left").with_columns(
        _solid=np.tile(result.solid, result.k)
    )
    scale: Spec = {"range": colours_in_time(result.k)}
    legend = {"symbolType": "stroke", "orient": "bottom", "labelLimit": 320}
    legend |= {"columns": {"expr": "width < 600 ? 1 : 2"}}
    order = {"field": "cluster", "op": "min"}
    colour = category("name", sort=order, scale=scale, legend=legend)
    name, title = f"clusters-{result.k}", f"Life cycles in {counted(result.k, 'cluster')}"
    if result.k > MOST_TOGETHER:
        chart = _in_lines(clusters, timeline, result.unit, colour | {"legend": None})
        caption = "The mean curve of each cluster, drawn to its own peak, in order of time."
        tables = {"curves": means.with_columns(panel=pl.col("cluster") - 1)}
        return Figure(name, title, caption, chart, tables, timeline, _headings(result))
    line = {"x": timeline.x(), "y": number("value", axis_title(result.unit, 50)), "color": colour}
    tooltip = [
        category("name", "Cluster"),
        timeline.tooltip,
        number("value", result.unit, format=".3~r"),
    ]
    scale = {"domain": _domain(means, "value", headroom=1.15)}
    line["y"] |= {"scale": scale}
    peaks = means.join(result.clusters.select("cluster", period="peak"), ["cluster", "period"])
    peaks = peaks.sort("cluster")
    across = (peaks["time"].to_numpy() - timeline.extent[0]) / np.ptp(timeline.extent)
    up = (peaks["value"].to_numpy() - scale["domain"][0]) / np.ptp(scale["domain"])
    sides = place_labels(
        peaks["cluster"].cast(pl.String), across, up, NARROW_WIDTH, TOGETHER_HEIGHT
    )
    peaks = peaks.select("cluster", "period", label_side=pl.Series(sides, dtype=pl.String))
    means = means.join(peaks, on=["cluster", "period"], how="left", maintain_order="left")
    number_at_peak = line | {"text": category("cluster")}
    chart = plot(
        _points(line | {"tooltip": tooltip}, scale["domain"]),
        *_mean_line(result, line | {"tooltip": tooltip}, strokeWidth=2.5, interpolate="monotone"),
        *side_labels(number_at_peak, "datum.label_side", dy=-9, fontWeight="bold"),
        height=TOGETHER_HEIGHT,
    )
    caption = (
        "The mean curve of each cluster, over its unsmoothed points. Clusters are numbered and "
        f"coloured in order of time. A triangle is a point beyond the scale.{_dashes(result)}"
    )
    return Figure(name, title, caption, chart, {"curves": means}, timeline, _headings(result))


def _in_lines(clusters: pl.DataFrame, timeline: TimeAxis, unit: str, colour: Spec) -> Spec:
    """More clusters than colours can tell apart, each on a line of its own."""
    rows = clusters.with_row_index("panel")
    lifted: list[Spec] = [
        {"joinaggregate": [{"op": "min", "field": "value", "as": "least"}], "groupby": ["panel"]},
        {"calculate": "datum.value - min(datum.least, 0)", "as": "smooth"},
        {"calculate": "datum.name", "as": "term"},
    ]
    layers = ridges(rows, timeline, number("value", unit, format=".3~r"), color=colour)[1:]
    each = once("panel", "name", "subject")
    heading, names = row_labels("name", "Cluster", line_of(rows), dy=-5, steps=each)
    layers = [layer | {"transform": lifted + layer["transform"]} for layer in layers]
    return plot(*layers, heading, names, height=LINE_HEIGHT * rows.height, width=480)


def _points(encoding: Spec, domain: list[float], *steps: Spec, **style: Any) -> Spec:
    """The `observed` means. One beyond the `domain` stands at its edge."""
    shown = {"calculate": "clamp(datum.observed, {}, {})".format(*domain), "as": "shown"}
    at = encoding | {"y": encoding["y"] | {"field": "shown"}}
    return points(at, "observed", steps=[*steps, shown], filled=True, size=16, opacity=0.5, **style)


def _headings(result: Lifecycles) -> dict[str, str]:
    endings = {"value": "smoothed", "observed": "unsmoothed", "low": "first quartile"}
    endings["high"] = "third quartile"
    return {name: f"{result.unit}, {ending}" for name, ending in endings.items()}


def _singly(result: Lifecycles, means: pl.DataFrame, curves: pl.DataFrame) -> Figure:
    timeline = TimeAxis(result.table.periods)
    pairs = zip(result.clusters.iter_rows(named=True), colours_in_time(result.k), strict=True)
    plots = [_cluster_panel(result, cluster, colour, timeline) for cluster, colour in pairs]
    extent = "" if result.settings.uses_kmeans else ", each shown from its first document"
    caption = (
        f"Thin lines are the smooth curves of a cluster's terms{extent}. The thick line is the "
        "mean of those curves, and the points are the mean of the terms' unsmoothed values. Each "
        "panel has its own scale, which cuts off the highest peaks of single terms."
        f"{_dashes(result)}{sample_note(curves, result.table)}"
    )
    tables = {
        "means": means,
        "members": result.members.select("key", "term", "cluster", "rank"),
        "terms": curves,
    }
    name, title = f"clusters-{result.k}-singly", "The clusters one by one"
    return Figure(name, title, caption, grid(plots, 2), tables, timeline, _headings(result))


def _cluster_panel(result: Lifecycles, cluster: dict, colour: str, timeline: TimeAxis) -> Spec:
    size = counted(cluster["size"], "term")
    own = {"filter": f"datum.cluster == {cluster['cluster']}"}
    means = result.curves.filter(cluster=cluster["cluster"])
    scale = {"domain": _domain(means, "value", "low", "high", headroom=1.4)}

    def at(field: str) -> Spec:
        y = number(field, axis_title(result.unit, 28), scale=scale, axis={"tickCount": 3})
        return {"x": timeline.x(small=True), "y": y}

    lookup = {"data": {"name": "terms"}, "key": "key", "fields": ["time", "value"]}
    found: list[Spec] = [
        own,
        {"lookup": "key", "from": lookup},
        {"filter": "isValid(datum.time)"},
        UNPACK,
    ]
    thin: Spec = {"strokeWidth": 0.7, "opacity": round(min(0.4, 1.5 / cluster["size"] ** 0.5), 2)}
    curves = at("value") | {"detail": category("key"), "tooltip": category("term")}
    layers = [
        mark(
            "line",
            curves,
            table="members",
            steps=found,
            color=colour,
            clip=True,
            aria=False,
            **thin,
        ),
        _points(at("observed"), scale["domain"], own, color=INK),
        mark("line", at("value"), steps=[own], color="white", strokeWidth=5, opacity=0.8),
        *_mean_line(result, at("value"), own, color=colour, strokeWidth=3),
    ]
    names = result.members["term"].filter(result.members["cluster"] == cluster["cluster"])[:12]
    first = fitting(names, 330)
    style: Spec = {"x": 0, "align": "left", "color": MUTED, "fontSize": 11, "limit": 330}
    for y, ranks in ((-24, [1, first]), (-10, [first + 1, first + fitting(names[first:], 330)])):
        steps: list[Spec] = [
            own,
            {"filter": f"inrange(datum.rank, {ranks})"},
            {"aggregate": [{"op": "values", "as": "rows"}], "groupby": ["cluster"]},
            {"calculate": f"'cluster:{result.k}:' + datum.cluster", "as": "subject"},
            {"calculate": "join(pluck(datum.rows, 'term'), ', ')", "as": "terms"},
        ]
        line = mark("text", {"text": category("terms")}, table="members", steps=steps, y=y, **style)
        layers.append(line | {"description": "heading"})
    title = f"Cluster {cluster['cluster']}: {cluster['shape']}, {size}"
    return plot(*layers, height=160, width=300, title=title)


def _mean_line(result: Lifecycles, encoding: Spec, *steps: Spec, **style: Any) -> list[Spec]:
    """A line that is dashed in the periods that set no peak."""
    solid = mark("line", encoding, steps=[*steps, {"filter": "datum._solid"}], **style)
    dashed = mark("line", encoding, steps=list(steps), strokeDash=[3, 4], aria=False, **style)
    return [solid] if result.solid.all() else [dashed, solid]


def _dashes(result: Lifecycles) -> str:
    note = " Where a line is dashed, periods are too thin or unfinished to set a peak."
    return "" if result.solid.all() else note


def _domain(curves: pl.DataFrame, *columns: str, headroom: float) -> list[float]:
    values = curves[columns].to_numpy()
    return [float(min(values.min(), 0) * headroom), float(values.max() * headroom) or 1.0]


def era_bands(result: Eras, timeline: TimeAxis | None = None) -> Figure | None:
    """Without the `timeline` of the term table, only the eras' first and last periods are known."""
    if result.eras.is_empty():
        return None
    eras = result.eras.select("era", "start", "end", "documents", "terms")
    if timeline is None:
        ends = [result.eras.select(period=end, time=f"{end}_time") for end in ("start", "end")]
        periods = pl.concat(ends).unique().sort("time")
        timeline = TimeAxis(periods.with_columns(pl.col("time").cast(pl.Float64)))
        half = (pl.col("start_time") - pl.col("end_time").shift()).min().fill_null(1) / 2
        eras = eras.hstack(
            result.eras.select(pl.col("start_time") - half, pl.col("end_time") + half)
        )
    else:
        eras = eras.with_columns(timeline.span())
    labels = []
    for start, end, terms in eras.select("start", "end", "terms").rows():
        dates = f"{timeline.dates_in_full(start, end)}: "
        names = (terms or "no term stands out").split("; ")
        labels.append(dates + ", ".join(names[: fitting(names, WIDTH - 6 * len(dates))]))
    eras = eras.with_columns(_label=pl.Series(labels), subject=pl.format("era:{}", "era"))
    y = {"field": "era", "type": "ordinal", "axis": None}
    colour = category("era", scale={"range": colours_in_time(eras.height)}, legend=None)
    band = timeline.stretch(y) | {"color": colour, "tooltip": category("terms")}
    label = {"y": y, "text": category("_label")}
    chart = plot(
        mark("rule", {"y": y}, color=GRID, strokeWidth=10, yOffset=6),
        mark("rule", band, strokeWidth=10, yOffset=6),
        mark("text", label, x=0, dy=-9, align="left", limit={"expr": "width"}),
        height={"step": 42},
    )
    caption = (
        "Runs of periods with a vocabulary of their own, each with its most distinctive terms."
    )
    return Figure("eras", "Eras and their terms", caption, chart, {"eras": eras}, timeline)
