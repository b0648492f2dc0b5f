"""Spreadsheets: Excel's old and new formats, OpenDocument, and web pages that pass for them."""

import io
from collections.abc import Iterator
from typing import Any

import polars as pl

from termtide.readers.columns import SAMPLE_ROWS, Names
from termtide.readers.files import check_package, reason
from termtide.readers.irregular import Layout, RowReader
from termtide.readers.records import Log
from termtide.readers.rows import cell_text

MAGIC = (b"PK\3\4", b"\xd0\xcf\x11\xe0")


def read_sheets(data: bytes, log: Log) -> dict[str, list[list[str]]]:
    """The visible sheets that hold anything, as rows of text from the first row on."""
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    check_package(data, log)
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        shown = [
            one.name for one in book.sheets_metadata if one.visible == SheetVisibleEnum.Visible
        ]
        found = (book.get_sheet_by_name(name, load_merged_cells=False) for name in shown)
        sheets = {sheet.name: sheet.to_python(skip_empty_area=False) for sheet in found}
    except (KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # A panic in the library's Rust is no Exception.
        raise log.refusal(
            f"is not a spreadsheet that can be read ({reason(error)}). "
            "Save it as .xlsx or CSV, or a document as .docx, without a password."
        ) from None
    return {name: list(map(_texts, rows)) for name, rows in sheets.items() if rows}


def read_html_tables(text: str) -> dict[str, list[list[str]]]:
    """The tables of a page. CNKI and others give such pages the ending .xls."""
    from lxml import html

    tables = html.fromstring(text.encode(), parser=html.HTMLParser(encoding="utf-8")).iter("table")
    return {
        f"table {number}": [
            [" ".join(cell.text_content().split()) for cell in row.xpath("td | th")] for row in rows
        ]
        for number, table in enumerate(tables, 1)
        if (rows := table.xpath("tr | */tr"))
    }


def _texts(row: list[Any]) -> list[str]:
    # One stray cell far down makes a million empty rows.
    return [] if row.count("") == len(row) else [cell_text(cell).strip() for cell in row]


def read_sheet(rows: list[list[str]], names: Names, log: Log) -> Iterator[pl.DataFrame]:
    start = names.find_header(rows)[0]
    names.check(rows[start], log)
    step = len(rows) // SAMPLE_ROWS + 1 if names.everything else 1
    reader = RowReader(Layout(rows[start], "\t", names), log)
    for line, cells in enumerate(rows[start + 1 :: step], start + 2):
        if reader.is_record(cells):
            reader.rows.append((line, reader.layout.row(cells)))
    yield from reader.take()
