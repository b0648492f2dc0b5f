"""The leading venues, authors, institutions and countries, and when they were active."""

import polars as pl

from termtide.actors import PLURALS, Actors
from termtide.analysis.subjects import ACTOR
from termtide.report.figures.axis import TimeAxis
from termtide.report.figures.figure import Figure
from termtide.report.figures.marks import (
    LONG_NAMES,
    ROW,
    category,
    column,
    dot_size,
    mark,
    number,
    plot,
)
from termtide.report.figures.theme import GRID

ROWS = 15


def actor_figures(result: Actors, timeline: TimeAxis) -> list[Figure | None]:
    return [_leading(result, kind, timeline) for kind in PLURALS]


def _leading(result: Actors, kind: str, timeline: TimeAxis) -> Figure | None:
    """A line of dots for each actor, beside its totals."""
    leading = result.actors.filter(pl.col("documents") > 1, kind=kind).head(ROWS)
    if leading.height < 2:
        return None
    rows = leading.select("name", "label", "documents", "citations", ACTOR)
    curves = result.curves.filter(kind=kind)["name", "period", "documents"]
    name, heading = PLURALS[kind], kind.capitalize()
    totals = [name for name in ("documents", "citations") if rows[name].count()]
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
    size = dot_size("Documents", sorted({1, largest}), range=[4, 240])
    tooltip = [category("label", heading), timeline.tooltip, number("documents", "Documents")]
    dot = {"x": timeline.x("period_time"), "y": ROW, "size": size, "tooltip": tooltip}
    chart = plot(
        mark("rule", {"y": ROW}, color=GRID),
        mark("circle", dot, table="periods", opacity=0.7),
        *column("label", heading, ROW, dx=-10, limit=LONG_NAMES),
        *(
            layer
            for place, name in enumerate(totals, 1)
            for layer in column(f"_{name}", name.capitalize(), ROW, dx=8 + 58 * place)
        ),
        height={"step": 21},
        width=330,
    )
    note = "A paper counts once for each that it names. " * (kind != "venue")
    caption = f"Those with the most documents. {note}"
    caption += f"A dot's area is the number of documents in that {timeline.unit}."
    return Figure(name, f"Leading {name}", caption, chart, {name: rows, "periods": dots}, timeline)
