"""The evidence behind the life cycles: Trevisani and Tuzzi's figures 2 to 6."""

import numpy as np
import polars as pl

from termtide.analysis.subjects import evenly
from termtide.arrays import Floats
from termtide.lifecycles import Lifecycles, Smoothing
from termtide.lifecycles.results import FREQUENCY_CLASSES
from termtide.report.figures.axis import TimeAxis
from termtide.report.figures.curves import by_period
from termtide.report.figures.figure import Figure
from termtide.report.figures.marks import (
    Spec,
    axis_title,
    category,
    dotted_line,
    grid,
    mark,
    number,
    panels,
    plot,
    series,
    tips,
)
from termtide.report.figures.packing import UNPACK, pack_curves, sample_note
from termtide.report.figures.theme import BLUES, FAINT, MUTED, RED, SAND, SERIES
from termtide.wording import amount

SAMPLE_FITS = 12


def trajectories(result: Lifecycles, *, raw: bool) -> Figure:
    kind, unit = ("raw", "Occurrences") if raw else ("normalised", result.unit)
    values = result.table.occurrences.astype(np.float64) if raw else result.values
    timeline = TimeAxis(result.table.periods)
    packed = pack_curves(result.table, values)
    totals = result.table.terms["occurrences"].gather(packed["row"])
    middle = totals.rank("ordinal")
    curves = packed.with_columns(
        frequency_class=result.frequency_classes.gather(packed["row"]), place=middle
    )
    curves = curves.with_columns(
        example=pl.col("place") == pl.col("place").quantile(0.5, "lower").over("frequency_class")
    )
    # The tallest curves go behind: frequent terms in raw counts, rare ones once normalised.
    curves = curves.sort("place", descending=raw).drop("row", "place")
    examples = curves.filter("example").sort(
        pl.col("frequency_class").cast(pl.Enum(FREQUENCY_CLASSES)), descending=True
    )
    line = {
        "x": timeline.x(),
        "y": number("value", axis_title(unit, 50)),
        "detail": category("key"),
    }
    classes = dict(zip(reversed(FREQUENCY_CLASSES), BLUES, strict=True))
    thin = line | {
        "color": series("frequency_class", classes, "Frequency"),
        "tooltip": category("term"),
    }
    layers = []
    for name in curves["frequency_class"].unique(maintain_order=True):
        steps = [{"filter": f"datum.frequency_class == '{name}'"}, UNPACK]
        layers.append(mark("line", thin, steps=steps, strokeWidth=0.6, opacity=0.6, aria=False))
    key: Spec = {"legend": {"orient": "bottom"}, "scale": {"range": [RED, *SERIES[2:5]]}}
    named = line | {"stroke": category("term", "One term of each class", sort=None, **key)}
    layers.append(mark("line", named, table="examples", steps=[UNPACK], strokeWidth=1.6))
    caption = (
        f"Every clustered term's {kind} frequency. The four classes hold equal numbers of terms, "
        f"by their total occurrences.{sample_note(curves, result.table)}"
    )
    tables = {"terms": curves.drop("example"), "examples": examples.drop("example")}
    chart = plot(*layers, height=280, resolve={"legend": {"stroke": "independent"}})
    return Figure(f"trajectories-{kind}", f"Trajectories, {kind}", caption, chart, tables, timeline)


def smoothing_search(smoothing: Smoothing) -> Figure:
    best = smoothing.to_frame().sort("order", "penalty")
    colours = dict(zip(best["penalty"].unique().sort(), SERIES, strict=False))
    legend = {"columns": {"expr": "narrow ? 4 : 8"}}
    penalty = series("penalty", colours, "Order of the penalty", legend=legend)
    chosen = f"datum.order == {smoothing.order} && datum.penalty == {smoothing.penalty}"
    measures = {"log10_lambda": "log₁₀ λ", "df": "Degrees of freedom", "sse": "SSE", "gcv": "GCV"}
    x, plots = {"field": "order", "type": "ordinal", "title": "Order of the spline"}, []
    for field, title in measures.items():
        place = {"x": x, "y": number(field, title, scale={"zero": False, "padding": 10})}
        lines = dotted_line(
            place | {"color": penalty}, number(field, title, format=".5~r"), size=30
        )
        ring = mark("point", place, where=chosen, size=170, color=MUTED, strokeWidth=1.2)
        plots.append(plot(*lines, ring, height=130, width=290))
    caption = (
        "The best λ of each order and penalty, with its effective degrees of freedom, sum of "
        "squared errors (SSE) and generalised cross-validation score (GCV). The ring marks the fit "
        f"that was used: order {smoothing.order}, penalty {smoothing.penalty}, log₁₀ λ = "
        f"{smoothing.log10_lambda:g} and {amount(smoothing.df)} degrees of freedom."
    )
    return Figure("smoothing", "How much to smooth", caption, grid(plots, 2), {"best": best})


def sample_fits(result: Lifecycles) -> Figure:
    timeline = TimeAxis(result.table.periods)
    return _fits(result.table.terms["term"], result.values, result.fitted, timeline, result.unit)


def smoothed_curves(smoothing: Smoothing) -> Figure:
    values, fitted = np.atleast_2d(smoothing.values, smoothing.fitted)
    names = pl.Series([f"curve {row}" for row in range(len(values))])
    labels = [f"{time:g}" for time in smoothing.times]
    timeline = TimeAxis(pl.DataFrame({"period": labels, "time": smoothing.times.astype(float)}))
    return _fits(names, values, fitted, timeline, "as given")


def _fits(
    names: pl.Series, values: Floats, fitted: Floats, timeline: TimeAxis, unit: str
) -> Figure:
    residuals = np.sqrt(np.nanmean((values - fitted) ** 2, axis=1))
    rows = evenly(np.argsort(-residuals, kind="stable"), SAMPLE_FITS)
    curves = pl.DataFrame({"term": names.gather(rows), "rms_residual": residuals[rows]})
    frame = by_period(
        curves, timeline.periods.select("period", "time"), value=values[rows], fitted=fitted[rows]
    )
    x = timeline.x(small=True)
    value, fit = (
        {"x": x, "y": number(y, "Value", axis={"tickCount": 3})} for y in ("value", "fitted")
    )
    line = mark("line", fit, where="isValid(datum.fitted)", color=RED)
    chart = panels(mark("circle", value, size=10, opacity=0.5), line)
    caption = (
        "Smooth curves over their points, from the largest root mean square residual to the "
        f"smallest. Each panel has its own scale. Values: {unit}."
    )
    return Figure("sample-fits", "A sample of fits", caption, chart, {"fits": frame}, timeline)


def evidence_for_k(result: Lifecycles) -> Figure | None:
    evidence = result.evidence
    if evidence.height < 2:
        return None
    x = {"field": "k", "type": "ordinal", "title": "Number of clusters"}
    if "votes" in evidence:
        chart, caption = _votes(x)
    else:
        y = number("explained", "Differences explained", axis={"format": "%"})
        point = {"x": x, "y": y, "tooltip": number("explained", "Explained", format=".1%")}
        chosen = mark(
            "circle", point, where=f"datum.k == {result.recommended}", size=130, color=RED
        )
        layers = mark("line", point, color=FAINT), mark("circle", point, size=45), chosen
        chart = plot(*layers, height=200)
        caption = (
            "How much of the differences between terms each number of clusters accounts for. "
            "Red marks the recommended number."
        )
    return Figure("number-of-clusters", "How many clusters", caption, chart, {"evidence": evidence})


def _votes(x: Spec) -> tuple[Spec, str]:
    places = {
        f"top{place}": name for place, name in enumerate(("first", "second", "third", "fourth"), 1)
    }
    bar = {
        "x": x,
        "y": number("count", "Votes of the criteria"),
        "color": series("place", dict(zip(places.values(), BLUES, strict=True)), "Ranked"),
        "order": {"field": "column", "type": "ordinal"},
        "tooltip": tips(k="Clusters", place="Ranked", count="Votes"),
    }
    steps: list[Spec] = [
        {"fold": list(places), "as": ["column", "count"]},
        {"calculate": f"{places}[datum.column]", "as": "place"},
    ]
    caption = (
        "How often the quality criteria rank each number of clusters among their first four. "
        "The shaded ends of the range are set aside, as criteria tend to favour them."
    )
    aside = mark("rect", {"x": x}, where="datum.set_aside", color=SAND)
    return plot(aside, mark("bar", bar, steps=steps, width={"band": 0.8}), height=220), caption
