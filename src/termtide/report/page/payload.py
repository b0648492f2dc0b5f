"""Figures and tables, packed for the page's scripts to unpack."""

import base64
import io
import json
from collections.abc import Iterable, Mapping

import polars as pl
from isal import isal_zlib

from termtide.report.figures.figure import Figure

DIGITS = 4


def pack(figures: Iterable[Figure], tables: Mapping[str, pl.DataFrame], facts: object) -> str:
    """Lines of JSON, deflated and in base 64, which no user's text can break out of.

    The first line holds the `facts`, and names the figures and `tables`.
    Each other line holds the columns of one table,
    once however many figures draw it.
    """
    lines: dict[int, tuple[int, pl.DataFrame]] = {}

    def line_of(table: pl.DataFrame) -> int:
        return lines.setdefault(id(table), (len(lines) + 1, table))[0]

    contents = {
        "facts": facts,
        "figures": {
            figure.name: {
                "spec": figure.spec(),
                "tables": {name: line_of(table) for name, table in figure.tables.items()},
                "headings": {name: figure.saved_columns(name) for name in figure.tables},
            }
            for figure in figures
        },
        "tables": {name: line_of(table) for name, table in tables.items()},
    }
    text = io.BytesIO()
    text.write(json.dumps(contents, allow_nan=False).encode())
    for _, table in lines.values():
        text.write(b"\n")
        _columns(table).write_json(text)
    # ISA-L deflates four times as fast as zlib, and as tightly.
    return base64.b64encode(isal_zlib.compress(text.getbuffer(), 2)).decode()


def _columns(table: pl.DataFrame) -> pl.DataFrame:
    """One row, with a list for each column."""
    rounded = [
        _rounded(name, kind)
        for name, kind in table.schema.items()
        if (kind.inner if isinstance(kind, pl.List) else kind).is_float() and name[-4:] != "time"
    ]
    return (table.with_columns(rounded) if rounded else table).select(pl.all().implode())


def _rounded(name: str, kind: pl.DataType) -> pl.Expr:
    if kind == pl.List:
        return pl.col(name).list.eval(pl.element().round_sig_figs(DIGITS))
    return pl.col(name).round_sig_figs(DIGITS)
