"""Small tables and lists as people save them: term tables, totals, glossaries and thesauri."""

import csv
import io
import os
from collections import Counter

import polars as pl

from termtide.errors import InputError
from termtide.readers import columnar, workbooks
from termtide.readers.delimited import declared_separator
from termtide.readers.files import Opener, reason
from termtide.readers.records import Log
from termtide.readers.rows import cell_text
from termtide.readers.sources import find_files
from termtide.readers.text import decode


def _read_bytes(path: str | os.PathLike[str]) -> tuple[bytes, Log]:
    file, *others = find_files(path, [])
    if others:
        raise InputError(f"{path} holds {len(others) + 1} files. Name one of them.")
    log = Log(file.name)
    with Opener() as opener:
        data = b"".join(opener.blocks(file, log))
    if log.problems:
        raise InputError(f"{log.problems[0]}. Save it again.")
    return data, log


def read_text(path: str | os.PathLike[str]) -> str:
    """A file's text, with "\\n" for line ends and no byte-order mark."""
    data, log = _read_bytes(path)
    return "".join(decode([data], None, log))


def read_grid(path: str | os.PathLike[str]) -> list[list[str]]:
    """The rows of a delimited file, a list, a Parquet file or a workbook's first sheet.

    Cells are trimmed, empty cells at the end of a row are dropped, and so are columns on the left
    that are empty throughout. An empty row is `[]`, so row i is line i + 1 of the file.
    """
    data, log = _read_bytes(path)
    if data.startswith(workbooks.MAGIC):
        rows = next(iter(workbooks.read_sheets(data, log).values()), [])
    elif data.startswith(columnar.MAGIC):
        try:
            frame = pl.read_parquet(data)
        except (pl.exceptions.PolarsError, OSError) as error:
            raise log.refusal(f"is a damaged Parquet file ({reason(error)}).") from None
        rows = [frame.columns, *(list(map(cell_text, row)) for row in frame.iter_rows())]
    else:
        rows = _split("".join(decode([data], None, log)))
    rows = [[cell.strip() for cell in row] for row in rows]
    for row in rows:
        while row and not row[-1]:
            row.pop()
    margin = min((next(i for i, cell in enumerate(row) if cell) for row in rows if row), default=0)
    return [row[margin:] for row in rows]


def _split(text: str) -> list[list[str]]:
    if separator := declared_separator(text):
        return _rows("\n" + text.partition("\n")[2], separator)
    sample = "\n".join(text.split("\n", 200)[:200])
    # Commas also stand in phrases and numbers, so they come last and lose a tie.
    fits = {separator: _fit(_rows(sample, separator)) for separator in "\t;|,"}
    return _rows(text, max(fits, key=fits.__getitem__))


def _fit(rows: list[list[str]]) -> int:
    """The rows that are cut, plus those of one width. Zero if most stay whole, as in a list."""
    widths = Counter(len(row) for row in rows if any(row) and not row[0].startswith("#"))
    cut = [count for width, count in widths.items() if width > 1]
    return sum(cut) + max(cut) if 2 * sum(cut) > widths.total() else 0


def _rows(text: str, separator: str) -> list[list[str]]:
    """Rows by the rules of CSV, or line by line if a stray quote would join lines."""
    reader = csv.reader(
        io.StringIO(text), delimiter=separator, skipinitialspace=separator != " ", strict=True
    )
    rows: list[list[str]] = []
    try:
        for row in reader:
            rows += [row, *([] for _ in range(reader.line_num - len(rows) - 1))]
    except csv.Error:
        return [_line(line, separator) for line in text.split("\n")]
    return rows


def _line(line: str, separator: str) -> list[str]:
    try:
        return next(csv.reader([line], delimiter=separator, strict=True))
    except csv.Error:
        return line.split(separator)
