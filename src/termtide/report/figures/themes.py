"""Figures of the themes: their map, their evolution and their shares."""

import textwrap

import polars as pl

from termtide.analysis.subjects import THEME
from termtide.report.figures.curves import term_panels
from termtide.report.figures.figure import Figure
from termtide.report.figures.marks import (
    PERCENT,
    WIDTH,
    Spec,
    category,
    fixed,
    mark,
    number,
    plot,
    state_colour,
    tips,
)
from termtide.report.figures.theme import FAINT, INK, MUTED
from termtide.themes import STABLE, Themes

_QUADRANTS = (
    ("Niche: close-knit, but apart", 0, 0),
    ("Motor: close-knit and central", "width", 0),
    ("Marginal: loose and apart", 0, "height"),
    ("Basic: loose, but central", "width", "height"),
)
_SPAN_WIDTH = 180
_BOX = 0.78
"""The part of a span's width that its boxes fill. Links run through the rest."""
_LINE, _GAP, _PIXELS_PER_SHARE = 13, 4, 300


def theme_figures(result: Themes, has_curves: bool) -> list[Figure | None]:
    return [thematic_map(result), evolution(result), shares(result) if has_curves else None]


def thematic_map(result: Themes) -> Figure | None:
    """Both axes are ranks, as is usual for this map, so each label has a line to itself."""
    themes = result.themes.drop_nulls("density")
    if themes.height < 3:
        return None
    rows = themes.select(
        *("theme", "label", "documents", "state", "centrality", "density", "stability", THEME),
        centrality_rank=pl.col("centrality").rank("ordinal"),
        density_rank=pl.col("density").rank("ordinal"),
    )
    middle, scale = (rows.height + 1) / 2, {"domain": [0.2, rows.height + 0.8], "nice": False}
    axis = {"labels": False, "ticks": False, "grid": False, "domain": False}
    place = {
        "x": number(
            "centrality_rank",
            "Centrality: links to other themes →",
            scale=scale,
            axis=axis | {"titlePadding": 22},
        ),
        "y": number("density_rank", "Density: links within the theme →", scale=scale, axis=axis),
    }
    sizes = {"range": [0, 520], "zero": True}
    tooltip = [*tips(label="Theme", state="State"), number("documents", "Documents", format=",")]
    tooltip.append(number("stability", "Stability", format=".2f"))
    dot = place | {
        "size": number("documents", scale=sizes, legend=None),
        "color": state_colour(rows, offset=26),
        "tooltip": tooltip,
    }
    text = place | {"text": category("label")}
    right, left = (f"datum.centrality_rank {sign} {middle}" for sign in ("<=", ">"))
    room = f"width * (0.5 + abs(datum.centrality_rank - {middle}) / {rows.height + 0.6}) - 16"
    style: Spec = {"fontSize": 11, "limit": {"expr": room}}
    chart = plot(
        *(fixed("rule", {side: {"datum": middle}}, color=FAINT) for side in "xy"),
        *(_quadrant(*each) for each in _QUADRANTS),
        mark("circle", dot, where=f"datum.stability >= {STABLE}", opacity=0.85),
        mark("point", dot, where=f"datum.stability < {STABLE}", opacity=0.85, strokeWidth=1.5),
        mark("text", text, where=right, align="left", dx=15, **style),
        mark("text", text, where=left, align="right", dx=-15, **style),
        height=max(24 * rows.height, 240),
    )
    caption = (
        "Themes are ranked by how often their leading terms occur with those of other themes "
        "(across) and with each other (up). The lines mark the medians, and a circle's area is the "
        "number of documents."
    )
    if (rows["stability"] < STABLE).any():
        caption += " A hollow circle is a theme that is not reliably found again."
    return Figure("thematic-map", "Thematic map", caption, chart, {"themes": rows})


def _quadrant(text: str, x: int | str, y: int | str) -> Spec:
    words = {"expr": f"narrow ? '{text.partition(':')[0]}' : '{text}'"}
    place: Spec = {"x": x, "y": y, "align": "right" if x else "left", "dy": 9 if y else -9}
    return fixed("text", {}, text=words, color=MUTED, fontSize=11, fontStyle="italic", **place)


def evolution(result: Themes) -> Figure | None:
    if result.flows.is_empty():
        return None
    width = max(WIDTH, _SPAN_WIDTH * result.spans["span"].n_unique())
    boxes = _boxes(result.spans, width)
    ends = boxes.select("span", "label", "_column", _y=(pl.col("_top") + pl.col("_bottom")) / 2)
    links = (
        result.flows.with_row_index("_link")
        .join(
            ends,
            left_on=["from_span", "from_label"],
            right_on=["span", "label"],
            maintain_order="left",
        )
        .join(
            ends,
            left_on=["to_span", "to_label"],
            right_on=["span", "label"],
            suffix="2",
            maintain_order="left",
        )
        .drop("_column2")
    )
    spans, height = boxes["span"].n_unique(), int(boxes["_bottom"].to_numpy().max())
    across: Spec = {"scale": {"domain": [0, spans - 1 + _BOX], "nice": False}, "axis": None}
    down: Spec = {"scale": {"domain": [height, 0], "nice": False}, "axis": None}
    curve: list[Spec] = [
        {"calculate": "sequence(0, 1.01, 0.05)", "as": "t"},
        {"flatten": ["t"]},
        {"calculate": f"datum._column + {_BOX} + datum.t * {1 - _BOX}", "as": "x"},
        {"calculate": "datum._y + (datum._y2 - datum._y) * (1 - cos(PI * datum.t)) / 2", "as": "y"},
    ]
    thickness = number("weight", scale={"domain": [0.2, 1], "range": [0.7, 6]}, legend=None)
    line = {"x": number("x", **across), "y": number("y", **down), "detail": category("_link")}
    edges = [
        {"calculate": f"datum._column + {_BOX}", "as": "right"},
        {"calculate": f"datum._column + {_BOX / 2}", "as": "centre"},
        {"calculate": f"datum._y + {_LINE} * datum._lines", "as": "below"},
    ]
    tooltip = [*tips(label="Theme", span="Span", terms="Terms"), number("documents", "Documents")]
    box = {
        "x": number("_column", **across),
        "x2": {"field": "right"},
        "y": number("_top", **down),
        "y2": {"field": "_bottom"},
        "color": category("theme", scale={"scheme": "tableau20"}, legend=None),
        "tooltip": [*tooltip, number("share", "Share of the span", format=PERCENT)],
    }
    centre = {"x": number("centre", **across)}
    label = centre | {"y": number("_y", **down), "text": category("_text")}
    note = centre | {"y": number("below", **down), "text": category("_note")}
    style: Spec = {"steps": edges, "color": INK, "limit": {"expr": f"width / {spans} * 0.85"}}
    chart = plot(
        mark(
            "line",
            line | {"size": thickness},
            table="flows",
            steps=curve,
            color=MUTED,
            opacity=0.4,
            strokeCap="butt",
        ),
        mark("rect", box, steps=edges, opacity=0.38, cornerRadius=3),
        mark("text", label, fontSize=11, lineBreak="\n", lineHeight=_LINE, **style),
        mark("text", note, where="datum._note", fontSize=10, fontStyle="italic", **style),
        mark(
            "text",
            centre | {"text": category("span")},
            where="datum._top == 0",
            y=-12,
            fontWeight="bold",
            **style,
        ),
        height=height,
        width=width,
        usermeta={"least_width": _SPAN_WIDTH * spans * 3 // 4},
    )
    caption = (
        "A taller box holds more of its span's documents. A line shows a theme going on, or joins "
        "one that begins or ends with the most like it, and is thicker the more alike their words "
        "are. A term in italics is clearly commoner in that span than in the theme at other times."
    )
    tables = {"spans": boxes, "flows": links}
    return Figure("thematic-evolution", "Thematic evolution", caption, chart, tables)


def _boxes(spans: pl.DataFrame, width: int) -> pl.DataFrame:
    """Each theme's place. Themes keep one order, the earliest on top, so that few lines cross."""
    spans = spans.with_columns(_column=pl.col("span").rle_id())
    letters = int(width / (spans["span"].n_unique() - 1 + _BOX) * _BOX / 5.7)
    age = (pl.col("_column").dot("share") / pl.col("share").sum()).over("theme")
    texts = [
        textwrap.wrap(label, letters, max_lines=3, placeholder="…") for label in spans["label"]
    ]
    notes = [
        next((term for term in (terms or "").split("; ") if term not in label), None)
        for label, terms in spans["label", "distinctive"].rows()
    ]
    lines = pl.col("_lines") + pl.col("_note").is_not_null()
    tall = pl.max_horizontal(lines * _LINE + 5, pl.col("share") * _PIXELS_PER_SHARE + 12).round()
    return (
        spans.with_columns(
            THEME,
            _text=pl.Series(["\n".join(text) for text in texts]),
            _lines=pl.Series([len(text) for text in texts]),
            _note=pl.Series(notes, dtype=pl.String),
        )
        .sort("_column", age, "theme", "label")
        .with_columns(_bottom=(tall + _GAP).cum_sum().over("_column") - _GAP)
        .with_columns(_top=pl.col("_bottom") - tall)
        .with_columns(_y=(pl.col("_top") + pl.col("_bottom") - _LINE * (lines - 1)) / 2)
    )


def shares(result: Themes) -> Figure | None:
    themes = result.themes.drop_nulls("terms")
    if themes.is_empty():
        return None
    table, subjects = result.table.take(themes["theme"] - 1), themes.select(THEME).to_series()
    caption = "The share of the documents that belongs to each theme."
    return term_panels(table, "theme-shares", "Themes over time", caption, subjects=subjects)
