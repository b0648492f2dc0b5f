"""Figures of forecasts and of their record."""

import polars as pl

from termtide.analysis.curves import DOCUMENT_SHARE
from termtide.analysis.highlights import both_ways
from termtide.forecast.result import MODELS, Forecast
from termtide.report.figures.axis import TimeAxis
from termtide.report.figures.curves import share_axis, table_frame, unfinished_points, within_reach
from termtide.report.figures.figure import Figure
from termtide.report.figures.marks import (
    PERCENT,
    ROW,
    Spec,
    category,
    column,
    dotted_line,
    grid,
    key,
    mark,
    number,
    panels,
    plot,
    series,
    term_rows,
)
from termtide.report.figures.theme import BLUE, MUTED, RED, SERIES
from termtide.terms import TermTable
from termtide.wording import counted, percent

SUREST = 8
HISTORY = 4
"""A forecast's panel shows this many periods of the past for each one ahead."""


def forecast_panels(
    rows: pl.DataFrame,
    history: TermTable,
    name: str,
    title: str,
    caption: str,
    subjects: pl.Series | None = None,
) -> Figure:
    """The forecasts in `rows` after the past of each term in `history`."""
    past = history.periods.tail(HISTORY * max(rows["horizon"].n_unique(), 3))
    ahead = rows.select("period", "time", partial=False).unique().sort("time")
    periods = pl.concat([past.select(ahead.columns), ahead]).unique(
        "period", keep="first", maintain_order=True
    )
    timeline = TimeAxis(periods)
    observed = table_frame(history, share=history.adjusted_share).join(
        past, on="period", how="semi", maintain_order="left"
    )
    shown = rows.select("key", "term", "period", "time", "share", "low", "high", "p_rise")
    keys = history.terms.select("key").with_row_index("panel")
    forecasts = keys.join(shown, on="key", maintain_order="left_right")
    frame = pl.concat([observed, forecasts], how="diagonal")
    if subjects is not None:
        frame = frame.drop("key").with_columns(subject=subjects.gather(frame["panel"]))

    point = {"x": timeline.x(small=True), "y": share_axis(DOCUMENT_SHARE, "share", small=True)}
    tooltip = [timeline.tooltip, number("share", "Share", format=PERCENT)]
    interval = [number(end, end.capitalize(), format=PERCENT) for end in ("low", "high")]
    band = point | {"y": share_axis(DOCUMENT_SHARE, "low", small=True), "y2": {"field": "high"}}
    known, foreseen = "datum.partial === false && isValid(datum.share)", "isValid(datum.low)"
    at_edge = point | {"y": share_axis(DOCUMENT_SHARE, "shown", small=True), "tooltip": tooltip}
    reach = within_reach("share", "!datum.partial", "high")
    single = ahead.height == 1
    layers = [
        mark("bar" if single else "area", band, where=foreseen, color=RED, opacity=0.18),
        *dotted_line(point, *tooltip, where=known),
        *unfinished_points(timeline, at_edge, "share", steps=reach, size=24),
        *dotted_line(point, *tooltip, *interval, where=foreseen, color=RED, strokeDash=[3, 3]),
        key({"past": BLUE, "forecast": RED}),
    ]
    chart = panels(*layers)
    caption += (
        " Blue is the past, and red the forecast with its 80% interval, both for the latest mix of "
        "documents. Each panel has its own scale."
    )
    if past["partial"].any():
        caption += " The hollow point (a triangle if beyond the scale) is an unfinished period, "
        caption += "which the forecast does not use."
    return Figure(
        name, title, caption, chart, {"shares": frame}, timeline, {"share": "Share of documents"}
    )


def chances_of_rising(result: Forecast, rows: pl.DataFrame) -> Figure | None:
    """The surest of `rows`, which share a horizon."""
    surest = both_ways(rows, SUREST)
    if surest.is_empty():
        return None
    surest = surest.sort("p_rise", descending=True, maintain_order=True).with_row_index("row")
    labels = pl.Series([percent(chance) for chance in surest["p_rise"]])
    frame = surest.select("row", "^(key|subject)$", "term", "period", "p_rise", _label=labels)
    axis = {"format": "%", "values": [0, 0.5, 1]}
    x = number("p_rise", "Chance of a rise", scale={"domain": [0, 1]}, axis=axis)
    colour = {"condition": {"test": "datum.p_rise > 0.5", "value": RED}, "value": BLUE}
    chart = term_rows(
        mark("bar", {"y": ROW, "x": x, "x2": {"datum": 0.5}, "color": colour}, height=11),
        mark("rule", {"x": {"datum": 0.5}}, color=MUTED),
        *column("_label", "Chance", ROW, dx=54),
        width=440,
    )
    caption = (
        f"Those that are likeliest to stand higher, or lower, in {frame['period'][0]} "
        f"than in {result.origin}."
    )
    return Figure("chances", "Likeliest to rise and to fall", caption, chart, {"terms": frame})


def backtest_errors(result: Forecast) -> Figure | None:
    """The record of the forecasts of shares, which the forest does not make."""
    errors = result.backtest.filter(pl.col("metric") == "log_error", pl.col("model") != "pooled")
    if errors.is_empty() or result.settings.forecast_method == "forest":
        return None
    frame = errors.select(pl.col("model").replace(MODELS), "horizon", log_error="value")
    ours = MODELS["forecast"]
    naive = [name for name in frame["model"].unique(maintain_order=True) if name != ours]
    colours = {ours: RED} | dict(zip(naive, [c for c in SERIES if c != RED], strict=False))
    encoding = {
        "x": _periods_ahead("horizon"),
        "y": number("log_error", "Mean absolute log error", scale={"zero": True}),
        "color": series("model", colours, legend={"columns": {"expr": "narrow ? 2 : 3"}}),
    }
    tooltip = [category("model", "Method"), number("log_error", "Error", format=".3f")]
    bold = dotted_line(encoding, *tooltip, where=f'datum.model == "{ours}"', size=60)
    chart = plot(*dotted_line(encoding, *tooltip, size=30), *bold, height=240)
    caption = (
        "Each method was run from past periods of this corpus, knowing nothing later, and compared "
        "with what happened. Lower is better: an error of 0.4 means a typical miss by a factor of "
        "1.5."
    )
    return Figure("backtest", "How past forecasts fared", caption, chart, {"errors": frame})


def forest_accuracy(result: Forecast) -> Figure | None:
    """Tattershall's figure 11, beside two checks that the paper did not make."""
    if result.sweep is None or result.sweep["accuracy"].is_null().all():
        return None

    protocols = {
        "accuracy": "The paper's cross-validation",
        "accuracy_out_of_time": "Tested out of time",
        "accuracy_shuffled": "With periods shuffled",
    }
    threshold = {
        "field": "threshold",
        "type": "ordinal",
        "title": "Burstiness threshold",
        "scale": {"scheme": {"name": "viridis", "extent": [0.85, 0]}},
        "legend": {"format": ".3~r", "formatType": "number", "columns": {"expr": "narrow ? 3 : 6"}},
    }
    plots = []
    for field, title in protocols.items():
        y = number(field, "Accuracy", axis={"format": "%"}, scale={"zero": False})
        encoding = {"x": _periods_ahead("interval"), "y": y, "color": threshold}
        tooltip = number(field, "Accuracy", format=".1%"), number("size", "Examples", format=",")
        chance = mark("rule", {"y": {"datum": 0.5}}, color=MUTED, strokeDash=[3, 3])
        lines = dotted_line(encoding, *tooltip, size=30)
        plots.append(plot(chance, *lines, height=190, width=190, title=title))
    caption = (
        "Accuracy of the random forest by interval and threshold, first over "
        f"{counted(result.settings.forest_folds, 'shuffled fold')} as in the paper. The dashed "
        "line is chance. With periods shuffled there is no history to learn, so any accuracy above "
        "chance there comes from the protocol. A point is absent where there were too few examples."
    )
    chart = grid(plots, 3, resolve={"scale": {"y": "shared"}})
    tables = {"sweep": result.sweep}
    return Figure("forest-accuracy", "Accuracy of the random forest", caption, chart, tables)


def _periods_ahead(field: str) -> Spec:
    return {"field": field, "type": "ordinal", "title": "Periods ahead"}
