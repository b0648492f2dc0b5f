"""The small tables as one Excel workbook."""

import io
import re
from collections.abc import Mapping
from datetime import datetime
from typing import cast
from zipfile import ZIP_DEFLATED, ZipFile

import polars as pl
from xlsxwriter import Workbook
from xlsxwriter.utility import xl_range

from termtide.analysis.tables import define

MOST_ROWS = 1500
CODED_ROWS = 10_000
"""A review's documents are read and coded in the workbook, so it holds them all."""
LONGEST_TEXT = 16_000
"""Excel allows 32,767 UTF-16 units in a cell, and a character may take two."""
WIDEST_COLUMN = 60
_ESCAPES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", "_x": "_x005F_x"} | {
    chr(code): f"_x{code:04X}_" for code in (*range(9), *range(11, 32), 0xFFFE, 0xFFFF)
}


def workbook(tables: Mapping[str, pl.DataFrame]) -> bytes:
    """A sheet per table, between a list of contents and the meaning of each column.

    A long table is cut short, and the contents say so. No text becomes a formula or a link.
    """
    shown = {name: _shortened(name, table) for name, table in tables.items()}
    contents = pl.DataFrame(
        {
            "sheet": list(tables),
            "rows here": [table.height for table in shown.values()],
            "rows in all": [table.height for table in tables.values()],
            "whole table": [f"tables/{name}.csv" for name in tables],
        }
    )
    meanings = pl.DataFrame(
        [
            (name, column, define(name, column))
            for name in tables
            for column in tables[name].columns
        ],
        {"sheet": pl.String, "column": pl.String, "meaning": pl.String},
        orient="row",
    )
    sheets = {"contents": contents, **shown, "columns": meanings}
    outline, whole = io.BytesIO(), io.BytesIO()
    with Workbook(outline, {"in_memory": True}) as book:
        # A fixed date keeps the file the same from run to run.
        book.set_properties({"created": datetime(2000, 1, 1)})
        for name, table in sheets.items():
            _outline(book, name, table)
    # XlsxWriter takes six times as long as Polars to write the cells, so it only frames them.
    rows = {f"xl/worksheets/sheet{n}.xml": table for n, table in enumerate(sheets.values(), 1)}
    with ZipFile(outline) as source, ZipFile(whole, "w") as target:
        for part in source.infolist():
            xml = source.read(part)
            if part.filename in rows:
                table = rows[part.filename]
                size = f'<dimension ref="{xl_range(0, 0, table.height, table.width - 1)}"'
                head, end, tail = re.sub(b'<dimension ref=".*?"', size.encode(), xml).partition(
                    b"</row>"
                )
                xml = head + end + _rows(table).encode() + tail
            target.writestr(part, xml, ZIP_DEFLATED, 1)
    return whole.getvalue()


def _shortened(name: str, table: pl.DataFrame) -> pl.DataFrame:
    """The rows that matter most. Forecasts stand in order of key, and the others by rank."""
    if name == "forecast" and table.height > MOST_ROWS:
        size = pl.coalesce("share", "p_rise").max().over("key")
        table = table.sort(size, descending=True, nulls_last=True, maintain_order=True)
    if name == "actors":
        return table.filter(pl.int_range(pl.len()).over("kind") < MOST_ROWS // 4)
    return table.head(CODED_ROWS if name == "document_themes" else MOST_ROWS)


def _outline(book: Workbook, name: str, table: pl.DataFrame) -> None:
    """A sheet with only its headings."""
    sheet, bold = book.add_worksheet(name), book.add_format({"bold": True})
    for place, column in enumerate(table):
        longest = cast(int, column.dtype == pl.String and column.str.len_chars().max()) or 0
        sheet.set_column(place, place, min(max(11, len(column.name) + 4, longest), WIDEST_COLUMN))
        sheet.write_string(0, place, column.name, bold)
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, table.height, table.width - 1)


def _rows(table: pl.DataFrame) -> str:
    """The rows below a sheet's headings, as SpreadsheetML."""
    cells = [_cell(pl.col(name), kind).fill_null("<c/>") for name, kind in table.schema.items()]
    start = pl.format('<row r="{}">', pl.int_range(2, pl.len() + 2))
    return table.select(pl.concat_str(start, *cells, pl.lit("</row>")).str.join()).item()


def _cell(value: pl.Expr, kind: pl.DataType) -> pl.Expr:
    if kind == pl.Boolean:
        return pl.format('<c t="b"><v>{}</v></c>', value.cast(pl.Int8))
    if kind.is_numeric():
        return pl.when(value.is_finite()).then(pl.format("<c><v>{}</v></c>", value))
    text = value.cast(pl.String).str.head(LONGEST_TEXT).str.replace_many(_ESCAPES)
    return pl.format('<c t="inlineStr"><is><t xml:space="preserve">{}</t></is></c>', text)
