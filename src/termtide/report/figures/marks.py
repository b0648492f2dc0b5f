"""Short ways to write the parts of a Vega-Lite chart."""

import textwrap
from collections.abc import Sequence
from typing import Any

import polars as pl

from termtide.report.figures.theme import MUTED, STATES

Spec = dict[str, Any]

WIDTH = 680
PERCENT = ".3~p"
LABEL_LIMIT = {"expr": "narrow ? 118 : 220"}
LONG_NAMES = {"expr": "narrow ? 105 : 310"}
_NO_HEADER = {"labelExpr": "''", "labelFontSize": 0, "labelPadding": 0}


def printable(text: pl.Expr) -> pl.Expr:
    """With a space for each character that an SVG file cannot hold."""
    return text.str.replace_all(r"[\p{Cc}\x{FFFE}\x{FFFF}--\n]", " ")


def axis_title(text: str, letters: int) -> list[str]:
    """A title in lines that fit a short axis."""
    is_word = text[:2].isalpha()
    return textwrap.wrap(text[0].upper() + text[1:] if is_word else text, letters)


def number(field: str, title: str | list[str] | None = None, **more: Any) -> Spec:
    """An encoding of a quantity."""
    return {"field": field, "type": "quantitative", "title": title, **more}


def category(field: str, title: str | None = None, **more: Any) -> Spec:
    """An encoding of a name."""
    return {"field": field, "type": "nominal", "title": title, **more}


def series(field: str, colours: dict[str, str], title: str | None = None, **more: Any) -> Spec:
    """Colour by the values of `field`, with a legend in the order of `colours`."""
    scale = {"domain": list(colours), "range": list(colours.values())}
    return category(field, title, scale=scale, **more)


def mark(
    kind: str,
    encoding: Spec,
    *,
    table: str | None = None,
    steps: Sequence[Spec] = (),
    where: str | None = None,
    **style: Any,
) -> Spec:
    """One layer, drawn from `table` after the transforms in `steps` and the filter `where`."""
    is_spoken = kind in ("text", "bar") or ("tooltip" in encoding and kind != "circle")
    layer: Spec = {"mark": {"type": kind, "aria": is_spoken, **style}, "encoding": encoding}
    if table:
        layer["data"] = {"name": table}
    if transforms := [*steps, *([{"filter": where}] if where else [])]:
        layer["transform"] = transforms
    return layer


def fixed(kind: str, encoding: Spec, **style: Any) -> Spec:
    """A layer of one mark, which stands for no row."""
    return mark(kind, encoding, **style) | {"data": {"values": [{}]}}


def once(*fields: str) -> list[Spec]:
    """The steps that leave a row for each value of these fields."""
    return [{"aggregate": [], "groupby": list(fields)}]


def state_colour(rows: pl.DataFrame, **legend: Any) -> Spec:
    held = {state: colour for state, colour in STATES.items() if state in rows["state"].to_list()}
    return series("state", held, legend={"columns": {"expr": "narrow ? 3 : 6"}, **legend})


def dot_size(title: str, examples: list[int], **scale: Any) -> Spec:
    """The size of a dot by its `documents`, with a legend of some `examples`."""
    legend = {"format": ",d", "values": examples, "titleOrient": "left", "symbolStrokeWidth": 0}
    return number("documents", title, scale={"zero": True, **scale}, legend=legend)


def key(colours: dict[str, str], shape: str = "square") -> Spec:
    """A layer that draws nothing but a legend, for marks whose colour is fixed."""
    fill = series("meaning", colours, legend={"symbolType": shape, "symbolStrokeWidth": 0})
    return mark("point", {"fill": fill}, opacity=0) | {"data": {"values": []}}


def dotted_line(encoding: Spec, *tooltip: Spec, size: int = 16, **style: Any) -> list[Spec]:
    """A line with a dot on each of its points, where the tooltip shows."""
    dots = encoding | {"tooltip": list(tooltip)}
    return [
        mark("line", encoding, strokeWidth=max(1.5, size / 20), **style),
        mark("circle", dots, size=size, **style),
    ]


def points(encoding: Spec, field: str, **style: Any) -> Spec:
    """Points at their `shown` value. Where that is not their `field`'s, they are triangles."""
    shape = {"condition": {"test": f"datum.shown != datum.{field}", "value": "triangle"}}
    return mark("point", encoding | {"shape": shape | {"value": "circle"}}, aria=False, **style)


def tips(**titles: str) -> list[Spec]:
    """A tooltip of these fields, each under its title."""
    return [category(field, title) for field, title in titles.items()]


def plot(*layers: Spec, height: int | Spec = 260, width: int = WIDTH, **more: Any) -> Spec:
    """Layers on one pair of axes."""
    return {"width": width, "height": height, "layer": list(layers), **more}


def grid(plots: Sequence[Spec], columns: int, **more: Any) -> Spec:
    """Plots side by side. The page takes fewer columns where it has less room."""
    return {"concat": list(plots), "columns": columns, "align": "all", **more}


def panels(*layers: Spec, height: int = 96) -> Spec:
    """A small plot of the rows of each `panel`, headed by their `term`."""
    return {
        "facet": {"field": "panel", "type": "ordinal", "title": None, "header": _NO_HEADER},
        "spec": plot(*layers, term_heading({"expr": "child_width + 20"}), height=height, width=190),
        "columns": 3,
        "resolve": {"scale": {"y": "independent"}, "axis": {"x": "independent"}},
    }


def term_heading(limit: int | Spec = 600) -> Spec:
    """The `term` of a plot's rows, above it."""
    style: Spec = {"x": 0, "y": -14, "align": "left", "fontWeight": "bold", "limit": limit}
    return mark("text", {"text": category("term")}, steps=once("term", "key", "subject"), **style)


def column(field: str, heading: str, y: Spec, *, dx: int, **style: Any) -> list[Spec]:
    """A column of text and its heading beside a plot of rows: on the left if `dx` is negative."""
    place: Spec = {"x": 0 if dx < 0 else "width", "dx": dx, "align": "right"}
    return [
        fixed("text", {}, text=heading, y=-10, color=MUTED, fontSize=11, **place),
        mark("text", {"y": y, "text": category(field)}, **place | style),
    ]


def term_rows(*layers: Spec, width: int = 500, **names: Any) -> Spec:
    """A plot with a `ROW` for each `term`. `names` goes to the layer of their names."""
    return plot(
        *layers, *row_labels("term", "Term", ROW, **names), height={"step": 19}, width=width
    )


def row_labels(field: str, heading: str, y: Spec, **style: Any) -> list[Spec]:
    """The names of a plot's rows. An axis would need them in the specification, to sort them."""
    return column(field, heading, y, dx=-10, **{"limit": LABEL_LIMIT} | style)


ROW = {"field": "row", "type": "ordinal", "axis": None}
"""The vertical encoding of a plot that has a line for each `row`."""
