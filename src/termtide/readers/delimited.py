"""Delimited text. Polars parses the stretches that are provably regular; the rest goes by row."""

from collections.abc import Iterable, Iterator
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np
import polars as pl

from termtide.files import unguard_formulas
from termtide.readers.columns import LINE, Names
from termtide.readers.irregular import Layout, RowReader
from termtide.readers.records import Log
from termtide.readers.separators import split_table

_NEWLINE, _QUOTE, _SPACE = b'\n" '


class Header(NamedTuple):
    score: int
    separator: str
    line: int
    cells: list[str]
    is_regular: bool
    """Whether nearly all rows below are as wide, as no prose is."""


def find_header(head: str, names: Names) -> Header:
    """The separator and line that best name the columns."""
    separator, rows = split_table(head, lambda rows: min(names.find_header(rows)[1], 2))
    index, score = names.find_header(rows)
    cells, *below = [row for row in rows[index:] if any(row)][:200] or [[]]
    alike = sum(len(row) == len(cells) for row in below)
    is_regular = (
        len(cells) > 1 and max(map(len, cells)) <= 100 and alike >= max(2, 0.9 * len(below))
    )
    return Header(score, separator, index + 1, rows[index] if rows else [], is_regular)


def read_delimited(
    header: Header, blocks: Iterable[str], names: Names, log: Log
) -> Iterator[pl.DataFrame]:
    names.check(header.cells, log)
    frames = _frames(blocks, header, RowReader(Layout(header.cells, header.separator, names), log))
    is_own = "excluded" in names.choose(header.cells)
    return map(unguard_formulas, frames) if is_own else frames


def _frames(texts: Iterable[str], header: Header, reader: RowReader) -> Iterator[pl.DataFrame]:
    rest, line, above = b"", header.line + 1, header.line
    for block, following in pairwise(chain(map(str.encode, texts), [b""])):
        *skipped, rest = (rest + block).split(b"\n", above)
        above -= len(skipped)
        rest += b"\n" * (not following and not rest.endswith(b"\n"))
        if above:
            continue
        if regular := _read_regular(rest, reader.layout, line, not following):
            frame, used, count = regular
            yield frame
        else:
            whole = rest[: rest.rfind(b"\n") + 1]
            lines = whole.decode().split("\n")[:-1]
            count = yield from reader.read(lines, line, not following)
            used = len(whole) - sum(len(text.encode()) + 1 for text in lines[count:])
        line += count
        reader.log.check_size(line, len(rest) - used)
        rest = rest[used:]


def _read_regular(
    data: bytes, layout: Layout, line: int, last: bool
) -> tuple[pl.DataFrame, int, int] | None:
    """The whole rows at the start of `data`, and the bytes and lines that they take up.

    None unless every quote is in its place and every row is as wide as the header.
    """
    width, mark = len(layout.header), ord(layout.separator)
    text = np.frombuffer(data, np.uint8)
    newlines, quotes, marks = (np.flatnonzero(text == byte) for byte in (_NEWLINE, _QUOTE, mark))
    closing = np.flatnonzero(np.searchsorted(quotes, newlines) % 2 == 0)
    if (
        width < 2
        or mark > 127
        or not len(closing)
        or (last and newlines[closing[-1]] + 1 < len(data))
    ):
        return None
    ends = newlines[closing]
    quotes = quotes[: np.searchsorted(quotes, ends[-1])]
    opens, closes = quotes[::2], quotes[1::2]
    beside = np.concatenate([text[opens[opens > 0] - 1], text[closes + 1]])
    if not np.isin(beside, (_NEWLINE, _QUOTE, mark)).all():
        return None

    quoted = np.cumsum(np.r_[0, np.searchsorted(marks, closes) - np.searchsorted(marks, opens)])
    outside = np.searchsorted(marks, ends) - quoted[np.searchsorted(closes, ends)]
    lengths = np.diff(ends, prepend=-1) - 1
    if ((np.diff(outside, prepend=0) != width - 1) & (lengths > 0)).any():
        return None

    # Two stray quotes can pair up, and hide the rows between them in one cell.
    spaced = np.searchsorted(marks[text[np.minimum(marks + 1, len(text) - 1)] == _SPACE], newlines)
    full = np.diff(np.searchsorted(marks, newlines), prepend=0) >= width - 1
    full &= np.diff(spaced, prepend=0) == 0
    for first in np.setdiff1d(np.flatnonzero(full[:-1] & full[1:]), closing, assume_unique=True):
        pair = data[newlines[first - 1] + 1 if first else 0 : newlines[first + 1]].decode()
        if layout.hides_rows(pair.split("\n")):
            return None

    firsts = np.r_[0, closing[:-1] + 1]
    used = int(ends[-1]) + 1
    # The header that is put first keeps Polars from skipping empty lines at the start.
    numbers = layout.separator.join(map(str, range(width))).encode()
    table, wanted = b"".join([numbers, b"\n", memoryview(data)[:used]]), layout.positions.values()
    frame = pl.read_csv(table, columns=list(wanted), separator=layout.separator, infer_schema=False)
    frame.columns = list(layout.positions)
    if frame.height != len(ends) or any(column.is_in(layout.labels).any() for column in frame):
        return None
    filled = pl.any_horizontal(pl.exclude(LINE).str.len_bytes() > 0) | pl.Series(
        lengths > 3 * width
    )
    frame = frame.with_columns(pl.Series(LINE, firsts + line))
    return frame.filter(filled), used, int(closing[-1]) + 1
