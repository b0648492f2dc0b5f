"""Many curves, each on a line of its own and drawn to its own peak."""

import polars as pl

from termtide.analysis.curves import Unit
from termtide.report.figures.axis import TimeAxis
from termtide.report.figures.curves import by_period, curve_headings, share_tip
from termtide.report.figures.figure import Figure
from termtide.report.figures.marks import (
    Spec,
    category,
    column,
    mark,
    number,
    plot,
    row_labels,
    state_colour,
)
from termtide.report.figures.theme import GRID, MUTED
from termtide.wording import listed

LINE_HEIGHT = 21


def line_of(rows: pl.DataFrame) -> Spec:
    """The vertical encoding of each row's `panel`, the number of its line."""
    return number(
        "panel", axis=None, scale={"domain": [rows["panel"][-1] + 0.2, -1], "nice": False}
    )


def ridges(rows: pl.DataFrame, timeline: TimeAxis, share: Spec, **encoding: Spec) -> list[Spec]:
    """The layers of the table `curves`, whose `panel` is that of one of `rows`, and whose
    `value` is told by the tooltip `share`."""
    steps: list[Spec] = [
        {"filter": "isValid(datum.smooth)"},
        {"joinaggregate": [{"op": "max", "field": "smooth", "as": "peak"}], "groupby": ["panel"]},
        {"calculate": "datum.panel - 0.85 * datum.smooth / (datum.peak || 1)", "as": "top"},
        {
            "calculate": "datum.panel - min(0.85 * datum.high / (datum.peak || 1), 0.95)",
            "as": "most",
        },
    ]
    base = {"x": timeline.x(), "detail": category("panel"), **encoding}
    top, most = (
        base | {"y": line_of(rows) | {"field": name, "stack": None}} for name in ("top", "most")
    )
    tooltip = {"tooltip": [category("term", "Name"), timeline.tooltip, share]}
    drawn: Spec = {"table": "curves", "steps": steps, "interpolate": "monotone"}
    return [
        mark("area", most | {"y2": {"field": "panel"}}, opacity=0.12, **drawn),
        mark("area", top | {"y2": {"field": "panel"}}, opacity=0.3, **drawn),
        mark("line", top, strokeWidth=1.2, **drawn),
        # Unseen points give each period a tooltip and a way to its documents.
        mark("circle", top | tooltip, table="curves", steps=steps, size=110, opacity=0)
        | {"description": "unseen"},
    ]


def overview(headlines: pl.DataFrame, timeline: TimeAxis, unit: Unit) -> Figure | None:
    """The subjects that the first screen names."""
    if headlines.is_empty():
        return None
    is_first = pl.col("heading").is_first_distinct()
    sizes = ["" if size is None else unit.value(size) for size in headlines["size"]]
    rows = headlines.select(
        *("subject", "kind", "name", "heading", "state", "size"),
        panel=pl.int_range(pl.len()) + is_first.cum_sum(),
        _size=pl.Series(sizes),
        _heading=pl.when(is_first).then(pl.col("heading").str.to_uppercase()),
    )
    lists = {"documents": "counts"} | {name: name for name in curve_headings(unit)}
    matrices = {
        name: headlines[own].list.to_array(timeline.periods.height).to_numpy()
        for name, own in lists.items()
    }
    named = rows.select("subject", "state", line="panel", term="name")
    curves = by_period(named, timeline.periods.select("period", "time"), **matrices)
    curves = curves.drop("panel").rename({"line": "panel"})
    colour = state_colour(rows, symbolType="square", symbolStrokeWidth=0, orient="bottom", offset=6)
    y, small = line_of(rows), {"color": MUTED, "fontSize": 11}
    heading = {"y": y, "text": category("_heading")}
    names, sizes_now = (
        row_labels("name", "", y, dy=-5),
        column("_size", "Of late", y, dx=48, dy=-5, **small),
    )
    title: Spec = small | {"x": 0, "dx": -10, "dy": -22, "align": "right", "fontSize": 9.5}
    chart = plot(
        mark("rule", {"y": y}, color=GRID),
        *ridges(rows, timeline, share_tip(unit), color=colour),
        mark("text", heading, where="datum._heading", fontWeight="bold", **title),
        names[1],
        *sizes_now,
        height=(LINE_HEIGHT - 2) * (rows["panel"][-1] + 1),
        width=440,
    )
    kinds = listed(
        f"{kind}s"
        for kind in rows["kind"].replace("emerging", "emerging subject").unique(maintain_order=True)
    )
    caption = (
        f"The {unit.title.lower()} of these {kinds}, each drawn to its own peak and "
        "coloured by its state now. A pale rim shows how much higher it may have been."
    )
    tables, headings = {"subjects": rows, "curves": curves}, curve_headings(unit)
    headings["size"] = "Share of late"
    return Figure("overview", "The field at a glance", caption, chart, tables, timeline, headings)
