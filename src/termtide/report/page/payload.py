"""Figures and tables, packed for the page's scripts to unpack."""

import base64
import json
import zlib
from collections.abc import Iterable, Mapping

import polars as pl
import polars.selectors as cs

from termtide.report.figures.figure import Figure
from termtide.report.figures.marks import printable

DIGITS = 4
_EXACT = cs.ends_with("time")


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
    text = json.dumps(contents, allow_nan=False) + "\n"
    text += "".join(_columns(table) for _, table in lines.values())
    return base64.b64encode(zlib.compress(text.encode(), level=2)).decode()


def _columns(table: pl.DataFrame) -> str:
    rounded = table.with_columns(
        _rounded(cs.float() - _EXACT),
        printable(cs.by_name("term", "label", "name", require_all=False) & cs.string()),
        (cs.list(cs.float()) - _EXACT).list.eval(_rounded(pl.element())),
    )
    return rounded.select(pl.all().implode()).write_ndjson()


def _rounded(values: pl.Expr) -> pl.Expr:
    return values.round_sig_figs(DIGITS)
