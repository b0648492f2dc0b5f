"""Spreadsheets: Excel's old and new formats, and OpenDocument."""

import io
import zipfile
from collections.abc import Iterator
from typing import Any

import polars as pl

from termtide.readers.columns import Names
from termtide.readers.files import DAMAGE, check_expansion, reason
from termtide.readers.irregular import Layout
from termtide.readers.records import Log
from termtide.readers.rows import Row, cell_text, to_frames

MAGIC = (b"PK\3\4", b"\xd0\xcf\x11\xe0")


def read_sheets(data: bytes, log: Log) -> dict[str, list[list[str]]]:
    """The visible sheets that hold anything, as rows of text from the first row on."""
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    if data.startswith(MAGIC[0]):
        try:
            with zipfile.ZipFile(io.BytesIO(data)) as archive:
                size = sum(member.file_size for member in archive.infolist())
        except (*DAMAGE, ValueError, NotImplementedError) as error:
            raise log.refusal(f"is damaged ({reason(error)}). Save it again.") from None
        check_expansion(log.source, len(data), size)
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = {
            sheet.name: book.get_sheet_by_name(sheet.name, load_merged_cells=False).to_python(
                skip_empty_area=False
            )
            for sheet in book.sheets_metadata
            if sheet.visible == SheetVisibleEnum.Visible
        }
    except (KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # A panic in the library's Rust is no Exception.
        raise log.refusal(
            f"is not a spreadsheet that can be read ({reason(error)}). "
            "Save it as .xlsx or CSV without a password, or unpack it if it is an archive."
        ) from None
    return {name: list(map(_texts, rows)) for name, rows in sheets.items() if rows}


def _texts(row: list[Any]) -> list[str]:
    # One stray cell far down makes a million empty rows.
    return [] if row.count("") == len(row) else [cell_text(cell).strip() for cell in row]


def read_sheet(rows: list[list[str]], names: Names, log: Log) -> Iterator[pl.DataFrame]:
    start = names.find_header(rows)[0]
    names.check(rows[start], log)
    layout = Layout(rows[start], "\t", names)
    records: list[tuple[int, Row]] = []
    for line, cells in enumerate(rows[start + 1 :], start + 2):
        if layout.is_header(cells):
            yield from to_frames(records)
            records, layout = [], Layout(cells, "\t", names)
        elif any(cells):
            records.append((line, layout.row(cells)))
    yield from to_frames(records)
