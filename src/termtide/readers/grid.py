"""Small tables and lists as people save them: term tables, totals, glossaries and thesauri."""

import os
from collections.abc import Collection

import polars as pl

from termtide.errors import InputError
from termtide.readers import columnar, workbooks
from termtide.readers.files import Opener, reason
from termtide.readers.records import Log
from termtide.readers.rows import cell_text
from termtide.readers.separators import Grid, split_table
from termtide.readers.sources import find_files, public_name
from termtide.readers.text import decode

_TITLE_ROWS = 10


def _read_bytes(path: str | os.PathLike[str]) -> tuple[bytes, Log]:
    file, *others = find_files(path, [])
    if others:
        raise InputError(
            f"{public_name(str(path))} holds {len(others) + 1} files. Name one of them."
        )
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


def read_grid(path: str | os.PathLike[str], names: Collection[str] = ()) -> list[list[str]]:
    """The rows of a delimited file, a list, a Parquet file or a workbook's first sheet.

    Cells are trimmed, empty cells at the end of a row are dropped, and so are columns on the left
    that are empty throughout. An empty row is `[]`, so row i is line i + 1 of the file. If one
    of the first rows has one of these `names` of columns, the titles above it are empty too.
    """

    def score(rows: Grid) -> int:
        return len(rows) and len(row := rows[_header(rows, names)]) > 1 and _is_named(row, names)

    data, log = _read_bytes(path)
    if data.startswith(workbooks.MAGIC):
        rows = next(iter(workbooks.read_sheets(data, log).values()), [])
    elif data.startswith(columnar.MAGIC):
        try:
            frame = pl.read_parquet(data)
        except (pl.exceptions.PolarsError, OSError) as error:
            raise log.refusal(f"is a damaged Parquet file ({reason(error)}).") from None
        rows = [
            frame.columns,
            *([cell_text(cell).strip() for cell in row] for row in frame.iter_rows()),
        ]
    else:
        rows = split_table("".join(decode([data], None, log)), score)[1]
    header = _header(rows, names)
    rows = [[] for _ in rows[:header]] + rows[header:]
    for row in rows:
        # A list that was copied from a chat has fences of backticks around it.
        row[:] = [] if row and row[0].startswith("```") else [x.replace("\xa0", " ") for x in row]
        while row and not row[-1]:
            row.pop()
    margin = min((next(i for i, cell in enumerate(row) if cell) for row in rows if row), default=0)
    return [row[margin:] for row in rows]


def _is_named(row: list[str], names: Collection[str]) -> bool:
    return any(cell.lower() in names for cell in row)


def _header(rows: Grid, names: Collection[str]) -> int:
    """Further down than the first row, a lone cell is a header only below an empty row."""
    for at, row in enumerate(rows[:_TITLE_ROWS]):
        if _is_named(row, names) and (
            not at or sum(map(bool, row)) > 1 or (at < 4 and not any(rows[at - 1]))
        ):
            return at
    return 0
