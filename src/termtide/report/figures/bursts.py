"""Figures of single terms' bursts."""

import polars as pl

from termtide.bursts.macd import macd, prevalence
from termtide.report.figures.axis import TimeAxis
from termtide.report.figures.curves import table_frame
from termtide.report.figures.figure import Figure
from termtide.report.figures.marks import (
    ROW,
    column,
    grid,
    key,
    mark,
    number,
    plot,
    series,
    term_heading,
    term_rows,
    tips,
)
from termtide.report.figures.theme import BLUE, FAINT, GRID, INK, MUTED, PALE_BLUE, RED
from termtide.topics import Bursts
from termtide.wording import amount, counted

STRONGEST = 25
LISTED_BURSTS = 200
STRENGTHS = {
    "scan": "how far and for how long the share stood above its level at other times",
    "macd": "the greatest MACD histogram, over the square root of the term's highest prevalence",
    "kleinberg": "the cost that Kleinberg's bursting state saves",
}


def strongest_bursts(result: Bursts) -> Figure | None:
    listed = result.bursts.head(LISTED_BURSTS).with_row_index("burst", 1)
    is_scan = result.settings.burst_method == "scan"
    distinct = listed.filter(~pl.col("generic"), pl.col("repeats").is_null()) if is_scan else listed
    if distinct.is_empty():
        return None
    table = result.term_table
    timeline = TimeAxis(table.periods)
    rows = distinct.head(STRONGEST).select(
        "burst", "key", "term", "strength", "start", "peak", "end", "ongoing", "ratio", "q_value"
    )
    first_use = (table.take_keys(rows["key"]).documents > 0).argmax(axis=1)
    rows = (
        rows.with_columns(
            *timeline.span(),
            _from="start",
            _to="end",
            first_time=table.times[first_use] - timeline.step / 2,
            _strength=pl.Series([amount(strength) for strength in rows["strength"]]),
            _end=pl.when("ongoing").then(pl.lit("ongoing")).otherwise("end"),
        )
        .sort("start_time", "end_time", maintain_order=True)
        .with_row_index("row")
    )
    start, end = timeline.extent
    tooltip = tips(term="Term", start="Begin", peak="Peak", _end="End")
    tooltip.append(number("ratio", "Times its baseline", format=".3~r"))
    track = {"y": ROW, "x": timeline.x("first_time"), "x2": {"datum": end}}
    span = timeline.stretch(ROW)
    gap = 18 + 6 * max(6, *rows["start"].str.len_chars(), *rows["end"].str.len_chars())
    figures = [
        *column("start", "Begin", ROW, dx=gap - 10),
        *column("_end", "End", ROW, dx=2 * gap - 6),
        *column("_strength", "Strength", ROW, dx=2 * gap + 54),
    ]
    chart = term_rows(
        mark("rule", track | {"x": {"datum": start}}, color=GRID, strokeWidth=3),
        mark("rule", track, color=PALE_BLUE, strokeWidth=3),
        mark("rule", span | {"tooltip": tooltip}, color=RED, strokeWidth=9),
        *(layer | {"transform": [{"filter": "!narrow"}]} for layer in figures),
        key({"in use": PALE_BLUE, "burst": RED}),
        width=420,
    )
    which = f"The strongest {rows.height} of" if rows.height < result.bursts.height else "All"
    caption = (
        f"{which} {counted(result.bursts.height, 'burst')}, in order of time. Red marks the burst, "
        "and blue the time since the term's first use. Strength is "
        f"{STRENGTHS[result.settings.burst_method]}."
    )
    if rows["burst"].max() != rows.height:
        caption += " Generic words and variants of a stronger term are left out."
    return Figure(
        "strongest-bursts", "The strongest bursts", caption, chart, {"bursts": rows}, timeline
    )


def macd_lines(result: Bursts) -> Figure | None:
    """Tattershall's figure 2, for the strongest burst that has ended, if any has."""
    if result.bursts.is_empty():
        return None
    table = result.term_table.take_keys(
        result.bursts.sort("ongoing", maintain_order=True)["key"][:1]
    )
    timeline, spans = TimeAxis(table.periods), result.settings.macd_spans
    lines = macd(prevalence(table), spans)
    names = ("prevalence", "short", "long", "line", "signal", "histogram")
    frame = table_frame(table, **{name: getattr(lines, name) for name in names})
    frame = frame.rename({"line": "macd"}).with_columns(timeline.span("period", "period"))

    def named_lines(title: str, names: dict[str, tuple[str, str]]) -> dict:
        colours = dict(names.values())
        steps: list[dict] = [
            {"calculate": f"datum.{field}", "as": name} for field, (name, _) in names.items()
        ]
        steps.append({"fold": list(colours), "as": ["line", "value"]})
        colour = series("line", colours, legend={"symbolType": "stroke", "orient": "bottom"})
        encoding = {"x": timeline.x(), "y": number("value", title), "color": colour}
        return mark("line", encoding, steps=steps, where="isValid(datum.value)")

    averages = {
        "prevalence": ("prevalence", INK),
        "short": (f"average over {spans[0]}", RED),
        "long": (f"average over {spans[1]}", BLUE),
    }
    title = "Change in prevalence (%)"
    above = plot(named_lines("Prevalence (%)", averages), term_heading(), height=150)
    below = plot(
        timeline.bars({"y": number("histogram", title)}, color=FAINT),
        mark("rule", {"y": {"datum": 0}}, color=MUTED),
        named_lines(title, {"macd": ("MACD", RED), "signal": ("signal", BLUE)}),
        height=150,
    )
    chart = grid([above, below], 1, resolve={"scale": {"color": "independent"}})
    caption = (
        "Above, the prevalence of a term with a strong burst (documents that hold it, per "
        "100 words of the period) and two exponential moving averages. Below, their difference "
        f"(MACD), its own average over {counted(spans[2], timeline.unit)} (the signal), and the "
        "gap between these two as bars (the histogram), which is positive while the term "
        "accelerates."
    )
    return Figure("macd", "How MACD sees a burst", caption, chart, {"lines": frame}, timeline)
