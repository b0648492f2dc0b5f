"""The leading venues, authors, institutions and countries, and when they were active."""

import polars as pl

from termtide.actors import PLURALS, Actors
from termtide.report.figures.axis import TimeAxis
from termtide.report.figures.figure import Figure
from termtide.report.figures.marks import ROW, category, column, mark, number, plot
from termtide.report.figures.theme import GRID

ROWS = 15


def actor_figures(result: Actors, timeline: TimeAxis) -> list[Figure | None]:
    return [_leading(result, kind, timeline) for kind in PLURALS]


def _leading(result: Actors, kind: str, timeline: TimeAxis) -> Figure | None:
    leading = result.actors.filter(pl.col("documents") > 1, kind=kind).head(ROWS)
    if leading.height < 2:
        return None
    rows = leading.select(
        "name", "label", "documents", "citations", subject=f"{kind}:" + pl.col("name")
    )
    note = "A paper counts once for each that it names. " * (kind != "venue")
    return activity(
        rows,
        result.curves.filter(kind=kind).select("name", "period", "documents"),
        timeline,
        PLURALS[kind],
        kind.capitalize(),
        f"Those with the most documents. {note}",
    )


def activity(
    rows: pl.DataFrame, curves: pl.DataFrame, timeline: TimeAxis, name: str, heading: str, lead: str
) -> Figure:
    """A line of dots for each of `rows`, beside its totals. `curves` has their `documents` by
    `name` and `period`."""
    totals = [name for name in ("documents", "citations") if name in rows and rows[name].count()]
    rows = rows.with_row_index("row").with_columns(
        pl.Series(f"_{name}", ["–" if n is None else f"{n:,}" for n in rows[name]])
        for name in totals
    )
    dots = (
        rows.select("row", "name", "label", "subject")
        .join(curves, "name", maintain_order="left_right")
        .with_columns(period_time=timeline.time_of("period"))
    )
    largest = int(dots["documents"].to_numpy().max())
    legend = {"format": ",d", "values": sorted({1, largest}), "titleOrient": "left"}
    size = number(
        "documents",
        "Documents",
        scale={"range": [4, 240], "zero": True},
        legend=legend | {"symbolStrokeWidth": 0},
    )
    tooltip = [category("label", heading), timeline.tooltip, number("documents", "Documents")]
    dot = {"x": timeline.x("period_time"), "y": ROW, "size": size, "tooltip": tooltip}
    chart = plot(
        mark("rule", {"y": ROW}, color=GRID),
        mark("circle", dot, table="periods", opacity=0.7),
        *column("label", heading, ROW, dx=-10, limit={"expr": "narrow ? 105 : 310"}),
        *(
            layer
            for place, name in enumerate(totals, 1)
            for layer in column(f"_{name}", name.capitalize(), ROW, dx=8 + 58 * place)
        ),
        height={"step": 21},
        width=330,
    )
    caption = f"{lead}A dot's area is the number of documents in that {timeline.unit}."
    return Figure(name, f"Leading {name}", caption, chart, {name: rows, "periods": dots}, timeline)
