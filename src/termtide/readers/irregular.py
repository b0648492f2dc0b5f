"""Rows of a delimited file one by one, for stretches with stray quotes or ragged rows."""

import csv
import re
from collections.abc import Generator, Iterator, Sequence
from itertools import pairwise

import polars as pl

from termtide.readers.columns import DATES, Names
from termtide.readers.dates import looks_dated
from termtide.readers.records import Log
from termtide.readers.rows import Row, to_frames
from termtide.wording import counted

_BROKEN_LINES = 50
_NUMERIC = re.compile(r"[-\d/.:+TZ ]+")


class Layout:
    """What the header says that a row should look like."""

    def __init__(self, header: list[str], separator: str, names: Names) -> None:
        self.header, self.separator, self.names = header, separator, names
        self.positions = names.positions(header)
        self.labels = list(self.positions)
        choice = names.choose(header)
        dates = [choice[field][0] for field in DATES if field in choice]
        self.date = self.positions[dates[0]] if dates else None
        self.texts = [self.positions[choice[f][0]] for f in ("abstract", "title") if f in choice]
        self.id = self.positions[choice["id"][0]] if "id" in choice else None
        self.named = max((index for index, name in enumerate(header, 1) if name), default=0)

    def fits(self, cells: Sequence[str]) -> bool:
        """Whether a row is as wide as the header, but for empty cells at the end of either."""
        width = len(self.header)
        if len(cells) <= width:
            return len(cells) >= self.named
        # Surplus cells that are empty may also have been pushed there by a separator in a text.
        shifted = self.date is not None and cells[self.date] and not self.is_dated(cells)
        return not "".join(cells[width:]).strip() and not (shifted and self.narrowed(cells, False))

    def is_dated(self, cells: Sequence[str]) -> bool:
        if self.date is None:
            return True
        return self.date < len(cells) and looks_dated(cells[self.date].strip(' "'))

    def hides_rows(self, lines: Sequence[str]) -> bool:
        """Whether the lines that quotes would join into one row are more likely rows themselves."""
        return len(lines) > 1 and any(map(all, pairwise(map(self._is_row, lines))))

    def _is_row(self, line: str) -> bool:
        """Whether a line is a row if its quotes are taken as plain characters."""
        cells = line.split(self.separator)
        if self.date is None or any(cell.startswith(" ") for cell in cells) or not self.fits(cells):
            return False
        return bool(_NUMERIC.fullmatch(cells[self.date])) and self.is_dated(cells)

    def row(self, cells: Sequence[str]) -> Row:
        return {name: cells[at] if at < len(cells) else None for name, at in self.positions.items()}

    def narrowed(self, cells: Sequence[str], quoted: bool) -> list[str] | None:
        """A row that is too wide as one that fits. No cell is changed on a guess.

        A writer that has `quoted` cells would have quoted any text that holds a separator.
        """
        pieces: list[list[str]] = []
        for cell in cells:
            if pieces and cell.startswith(" ") and not quoted:
                pieces[-1].append(cell)
            else:
                pieces.append([cell])
        prose, width = list(map(self.separator.join, pieces)), len(self.header)
        row = prose if len(prose) >= width else list(cells)
        surplus = len(row) - width
        # Scopus adds a cell after "Funding Text 1" for each further text.
        places = [at for at, name in enumerate(self.header) if re.search(r"\D 1$", name)][-1:]
        if not quoted and self.date is not None:
            before = not self.is_dated(row)
            open_ = range(self.date) if before else range(self.date + 1, width)
            open_texts = [at for at in open_ if at != self.id]
            # One column alone can hold the surplus; after the date, it may also be a stray note.
            if len(open_texts) == 1 and (before or len(prose) < len(cells)):
                places += open_texts
        for at in places if surplus else [0]:
            fitted = [
                *row[:at],
                self.separator.join(row[at : at + surplus + 1]),
                *row[at + surplus + 1 :],
            ]
            if self.is_dated(fitted):
                return fitted
        # The cells after the last text may have moved, and are left out.
        kept = row[: max([self.date or 0, *self.texts]) + 1]
        return kept if self.date is not None and self.is_dated(kept) else None


class RowReader:
    def __init__(self, layout: Layout, log: Log) -> None:
        self.layout, self.log = layout, log
        self.rows: list[tuple[int, Row]] = []
        self._frames: list[pl.DataFrame] = []

    def read(self, lines: list[str], first: int, last: bool) -> Generator[pl.DataFrame, None, int]:
        """Yield the rows of `lines`, and return how many lines were used. The rest needs more."""
        at = tried = 0
        while at < len(lines):
            # No row starts inside a quote that failed, and to try again would take quadratic time.
            cells, end = self._quoted(lines, at, len(lines) if at >= tried else at + 1)
            hides_rows = self.layout.hides_rows(lines[at:end])
            if cells is None and end > len(lines) and not (last or hides_rows):
                break
            if cells is None or self.is_record(cells):
                if cells is None or hides_rows or not self.layout.fits(cells):
                    tried = max(tried, end - 1)
                    if hides_rows or cells is None:
                        cells, end = None, at + 1
                    cells, end = self._repair(lines, at, end, cells, first + at)
                if cells is not None:
                    self.rows.append((first + at, self.layout.row(cells)))
            at = end
        yield from self.take()
        return at

    def is_record(self, cells: list[str]) -> bool:
        """Whether a row is neither empty nor a header. A header lays out the rows after it."""
        layout, header = self.layout, list(map(str.strip, cells))
        if set(layout.labels).isdisjoint(header) or layout.names.score(header) < 2:
            return any(header)
        if header != layout.header:
            self._frames += to_frames(self.rows)
            self.rows, self.layout = [], Layout(header, layout.separator, layout.names)
        return False

    def take(self) -> list[pl.DataFrame]:
        frames, self._frames, self.rows = [*self._frames, *to_frames(self.rows)], [], []
        return frames

    def _quoted(self, lines: list[str], at: int, stop: int) -> tuple[list[str] | None, int]:
        """The cells by the rules of CSV and the line after them, past `stop` if lines ran out."""
        separator, end = self.layout.separator, at
        if '"' not in lines[at]:
            return lines[at].split(separator), at + 1

        def feed() -> Iterator[str]:
            nonlocal end
            for end in range(at + 1, stop + 1):
                yield lines[end - 1] + "\n"
            end += 1

        spaced = f'{separator} "' in lines[at]
        try:
            cells = next(
                csv.reader(feed(), delimiter=separator, strict=True, skipinitialspace=spaced)
            )
        except csv.Error:
            return None, end
        return cells, end

    def _repair(
        self, lines: list[str], at: int, end: int, cells: list[str] | None, line: int
    ) -> tuple[list[str] | None, int]:
        layout, width = self.layout, len(self.layout.header)
        quoted = cells is not None and f'{layout.separator}"' in layout.separator + lines[at]
        if cells is None or (end == at + 1 and '"' in lines[at]):
            attempts = list(self._unquoted(lines[at]))
            for attempt in attempts:
                if layout.fits(attempt) and (layout.is_dated(attempt) or layout.separator == "\t"):
                    # Web of Science and most other writers of tabs quote nothing.
                    if layout.separator != "\t" and '\\"' not in lines[at]:
                        self.log.recovered(line, "a quote is stray or never closed")
                    return attempt, end
            cells = cells or next(filter(layout.fits, attempts), attempts[-1])
        reason = f"the row has {counted(len(cells), 'cell')} where the header has {width}"
        if len(cells) > width:
            repaired = layout.narrowed(cells, quoted)
        elif len(cells) == width:
            repaired, reason = cells, "a quote is stray or never closed"
        elif whole := self._continued(cells, lines, end):
            self.log.recovered(line, "a line break outside quotes splits the row")
            return whole
        else:
            dateless = layout.date is not None and layout.date >= len(cells)
            repaired = cells if len(cells) > 1 and (dateless or layout.is_dated(cells)) else None
        if repaired is None:
            self.log.lost(line, reason)
        else:
            self.log.recovered(line, reason)
        return repaired, end

    def _unquoted(self, line: str) -> Iterator[list[str]]:
        """Ways to cut a line whose quotes break the rules."""
        separator = self.layout.separator
        plain = [re.sub(r'^"(.*)"$', r"\1", cell) for cell in line.split(separator)]
        if separator == "\t":
            yield plain
        if '\\"' in line and not line.endswith("\\"):
            yield next(csv.reader([line], delimiter=separator, escapechar="\\"))
        mark = re.escape(separator)
        # A cell ends at a quote before a separator, unless prose goes on after it.
        for closer in (f'"{mark}(?! )|"$', f'"{mark}(?! )|"$|{mark}(?=")'):
            cell = re.compile(f'"(.*?)(?:{closer}|$)|([^{mark}]*){mark}?')
            cells = [quoted.replace('""', '"') or bare for quoted, bare in cell.findall(line)]
            yield cells if line.endswith(separator) else cells[:-1]
        yield plain

    def _continued(
        self, cells: list[str], lines: list[str], end: int
    ) -> tuple[list[str], int] | None:
        """A short row with the lines that complete it, and the line after them."""
        for at in range(end, min(end + _BROKEN_LINES, len(lines))):
            more = self._quoted(lines, at, at + 1)[0]
            if more is None or len(cells) - 1 not in self.layout.texts:
                break
            cells = [*cells[:-1], f"{cells[-1]}\n{more[0]}", *more[1:]]
            if len(cells) >= len(self.layout.header):
                whole = len(more) < len(cells) or not self.layout.is_dated(more)
                if whole and self.layout.fits(cells) and self.layout.is_dated(cells):
                    return cells, at + 1
                break
        return None
