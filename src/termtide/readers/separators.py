"""Which character separates the cells of a table."""

import csv
import io
from collections import Counter
from collections.abc import Callable

from termtide.readers.records import RECORD_BYTES

csv.field_size_limit(max(csv.field_size_limit(), 2 * RECORD_BYTES))

Grid = list[list[str]]


def split_table(text: str, score: Callable[[Grid], int] = lambda rows: 0) -> tuple[str, Grid]:
    """The separator, and a row for each line. `score` tells how well rows name their columns."""
    first, _, rest = text.partition("\n")
    # Excel's way to declare it.
    if first.lower().lstrip('"').startswith("sep=") and (mark := first.replace('"', "")[4:5]):
        return mark, _rows("\n" + rest, mark)
    top = "\n".join(text.split("\n", 200)[:200])
    # Commas also stand in phrases and numbers, so they come last and lose a tie.
    fits = {mark: (score(rows := _rows(top, mark)), _fit(rows)) for mark in "\t;|,"}
    mark = max(fits, key=fits.__getitem__)
    return mark, _rows(text, mark)


def _fit(rows: Grid) -> int:
    """The rows that are cut, plus those of one width. Zero if most stay whole, as in a list."""
    widths = Counter(len(row) for row in rows if any(row) and not row[0].startswith("#"))
    cut = [count for width, count in widths.items() if width > 1]
    return sum(cut) + max(cut) if 2 * sum(cut) > widths.total() else 0


def _rows(text: str, mark: str) -> Grid:
    """Rows by the rules of CSV, and line by line from where a stray quote would join lines."""
    reader = csv.reader(
        io.StringIO(text), delimiter=mark, skipinitialspace=mark != " ", strict=True
    )
    rows: Grid = []
    try:
        for row in reader:
            rows += [row, *([] for _ in range(reader.line_num - len(rows) - 1))]
    except csv.Error:
        first, *rest = text.split("\n")[len(rows) :]
        rows += [first.split(mark), *((_rows(line, mark) or [[]])[0] for line in rest)]
    return [[cell.strip() for cell in row] for row in rows]
