"""Tables of counts as people save them: wide, long or turned, with their totals."""

import os
import re
from dataclasses import replace
from itertools import zip_longest
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from termtide.concordance.cells import Cells
from termtide.corpus.periods import MOST_PERIODS
from termtide.errors import InputError
from termtide.readers import read_grid
from termtide.terms.table import TermTable

_NAMES = {
    "term": ("term", "terms", "keyword", "keywords", "word", "label", "key"),
    "period": ("period", "year", "anno", "année", "jahr", "año", "date", "time", "volume"),
    "documents": ("documents", "docs", "titles", "texts", "articles", "nart", "papers", "records"),
    "tokens": ("tokens", "words", "dim"),
    "occurrences": ("occurrences", "count", "frequency", "freq", "n"),
}
_SUMS = ("total", "totals", "grand total", "sum", "all")
_BLANKS = ["", "-", "–", "na", "n/a", "nan", "null"]
_LARGEST = 2**31 - 1


def read_sheet(source: Any, totals: Any) -> TermTable:
    """The table of a file or frame of counts, with every term selected."""
    name, sheet = _sheet(source)
    sheets = _widened(sheet, name)
    term = _column(sheets[0], "term") or _text_column(sheets[0], name)
    periods, warnings = _periods([column for column in sheets[0].columns if column != term], name)
    terms, matrices = _terms(sheets, term, periods["column"].to_list(), name)
    sizes = _totals(totals, periods["period"]) if totals is not None else {}
    if not sizes:
        warnings += ("The table has no totals, so a share is of all the counts in its period.",)
    # A column without a single count is a period without data, whatever its totals.
    sizes = {kind: size * matrices[0].any(axis=0) for kind, size in sizes.items()}
    table = TermTable.from_counts(
        matrices[0],
        periods=periods["period"].to_list(),
        times=periods["time"],
        documents=sizes.get("documents"),
        tokens=sizes.get("tokens"),
    )
    total = table.periods["tokens"].to_numpy() * table.observed
    for row, column in np.argwhere(matrices[0] > total)[:1].tolist():
        raise InputError(
            f'{name} counts "{terms[row]}" {matrices[0][row, column]} times in '
            f"{periods['period'][column]}, but that period's total is {total[column]}. Check the "
            "totals. For counts of occurrences, add a column named tokens."
        )
    lower = terms.str.to_lowercase()
    return replace(
        table,
        terms=pl.DataFrame({"key": terms.zip_with(lower.is_duplicated(), lower), "term": terms}),
        cells=Cells.from_matrices(matrices[0], matrices[-1]),
        occurrences_only=bool((matrices[0] > table.periods["documents"].to_numpy()).any()),
        warnings=warnings,
    )


def _widened(sheet: pl.DataFrame, name: str) -> list[pl.DataFrame]:
    """The counts with a term per row: one sheet, or one of documents and one of occurrences."""
    term, period = _column(sheet, "term"), _column(sheet, "period")
    counts = [column for kind in ("documents", "occurrences") if (column := _column(sheet, kind))]
    if term and period and counts:
        if sheet.select(term, period).is_duplicated().any():
            raise InputError(f"{name} has several rows for one term and period. Add them up.")
        return [sheet.pivot(period, index=term, values=column) for column in counts]
    if any(map(_dated, sheet.columns)) or not all(map(_dated, sheet.to_series())):
        return [sheet]
    return [_turned(sheet, "term", name)]


def _turned(sheet: pl.DataFrame, header: str, name: str) -> pl.DataFrame:
    first = sheet.to_series()
    for repeated in first.filter(first.is_duplicated()).head(1):
        raise InputError(f"{name} has several rows for {repeated}, but no columns term and count.")
    return sheet[:, 1:].transpose(include_header=True, header_name=header, column_names=first)


def _terms(
    sheets: list[pl.DataFrame], term: str, periods: list[str], name: str
) -> tuple[pl.Series, list[NDArray[np.int64]]]:
    """The terms and their counts, without notes and without a row of totals."""
    has_cells = pl.any_horizontal(pl.col(column) != "" for column in periods)
    sheets = [sheet.filter(sheets[0].select(has_cells).to_series()) for sheet in sheets]
    matrices = [_counts(sheet, periods, term, name) for sheet in sheets]
    terms = sheets[0][term].str.replace_all(r"[\s\p{Cc}]+", " ").str.strip_chars()
    is_total = (2 * matrices[0] == matrices[0].sum(axis=0)).all(axis=1)
    is_total &= terms.str.to_lowercase().is_in(_SUMS).to_numpy()
    terms = terms.filter(~is_total)
    if terms.is_empty() or (terms == "").any():
        fault = "a row of counts without a term" if len(terms) else "no terms"
        raise InputError(f"{name} has {fault}.")
    for repeated in terms.filter(terms.is_duplicated()).head(1):
        raise InputError(f'{name} lists "{repeated}" twice. Keep one row, or add them up.')
    return terms, [matrix[~is_total] for matrix in matrices]


def _sheet(source: Any) -> tuple[str, pl.DataFrame]:
    """A name for messages, and the cells under the header as text."""
    if isinstance(source, str | os.PathLike):
        return str(source), _under_header([row for row in read_grid(source) if row], str(source))
    if not hasattr(source, "columns"):
        raise InputError(f"A table of counts is a file or a frame, not a {type(source).__name__}.")
    if not isinstance(source, pl.DataFrame):
        has_labels = source.index.name is not None or source.index.dtype.kind == "O"
        source = pl.from_pandas(source.reset_index(drop=not has_labels).rename(columns=str))
    return "The frame", source.select(pl.all().cast(pl.String).fill_null("").str.strip_chars())


def _under_header(rows: list[list[str]], name: str) -> pl.DataFrame:
    filled = [sum(map(bool, row)) for row in rows]
    # Titles and notes hold one or two cells. So may a header, but only in a table that narrow.
    fewest = 3 if max(filled, default=0) > 3 else 2
    start = next((number for number, cells in enumerate(filled[:-1]) if cells >= fewest), None)
    if start is None:
        raise InputError(f"{name} holds no table: it needs a header, and rows of several cells.")
    header, *body = rows[start:]
    if filled[start] == max(map(len, body)) - 1 and header[0]:
        header = ["", *header]  # R writes no name for the column of row names.
    sheet: dict[str, list[str]] = {}
    for number, (label, *cells) in enumerate(zip_longest(header, *body, fillvalue=""), 1):
        if label in sheet:
            count = header.count(label)
            raise InputError(f"{name} has {count} columns named {label}. Does it lack its header?")
        if label or any(cells):
            sheet[label or f"column {number}"] = cells
    return pl.DataFrame(sheet)


def _column(sheet: pl.DataFrame, kind: str) -> str | None:
    found = {column.lower(): column for column in sheet.columns}
    return next((found[name] for name in _NAMES[kind] if name in found), None)


def _text_column(sheet: pl.DataFrame, name: str) -> str:
    for column in sheet:
        if 2 * column.str.contains(r"\p{L}").sum() > len(column):
            return column.name
    raise InputError(f"{name} has no column of terms. Name one term.")


def _dated(label: str) -> tuple[str, float] | None:
    """The usual label and the time of a year, span of years, quarter or month."""
    label = re.sub(r"^[XxYy]_?(?=\d{4})|[.,]0$|-01[ T]00:00:00$|(?<=\d{4}-\d\d)-01$", "", label)
    if match := re.fullmatch(r"([12]\d{3})(?:[-–/._]([12]\d{3}))?", label):
        first, last = match[1], match[2] or match[1]
        return (first if first == last else f"{first}-{last}"), (int(first) + int(last)) / 2
    if match := re.fullmatch(r"([12]\d{3})[-/._ ]?[Qq]([1-4])", label):
        return f"{match[1]}-Q{match[2]}", int(match[1]) + (int(match[2]) - 1) / 4
    if match := re.fullmatch(r"([12]\d{3})[-/._](0?[1-9]|1[0-2])", label):
        return f"{match[1]}-{int(match[2]):02}", int(match[1]) + (int(match[2]) - 1) / 12
    return None


def _periods(columns: list[str], name: str) -> tuple[pl.DataFrame, tuple[str, ...]]:
    """The `column`, `period` and `time` of the columns that are periods, in order of time."""
    rows = [(column, *dated) for column in columns if (dated := _dated(column))]
    if 2 * len(rows) < len(columns):
        labels = [column for column in columns if column.lower() not in (*_SUMS, *_NAMES["term"])]
        numbers = [re.fullmatch(r"\D*(\d+)", label) for label in labels]
        times = [float(match[1]) for match in numbers if match]
        if all(map(str.isdigit, labels)) and times not in (sorted(times), sorted(times)[::-1]):
            raise InputError(f"{name} needs a header of periods, but has {', '.join(labels[:4])}.")
        if len(set(times)) < len(labels):
            times = [float(place) for place in range(1, len(labels) + 1)]
        rows = list(zip(labels, labels, times, strict=True))
    periods = pl.DataFrame(rows, ["column", "period", "time"], orient="row").sort("time")
    others = [column for column in columns if column not in {row[0] for row in rows}]
    if stray := [column for column in others if re.search(r"\d{4}", column)]:
        raise InputError(f"{name} has a column {stray[0]}, which is not a period like the others.")
    if not 0 < periods.height <= MOST_PERIODS:
        raise InputError(f"{name} has {periods.height:,} periods, but needs 1 to {MOST_PERIODS:,}.")
    for period in periods.filter(pl.col("time").is_duplicated())["period"].head(1):
        raise InputError(f"{name} has two columns for {period}.")
    note = f"These columns are not periods, and were not read: {', '.join(others)}."
    return periods, (note,) * bool(others)


def _counts(sheet: pl.DataFrame, columns: list[str], labels: str, name: str) -> NDArray[np.int64]:
    """Counts are whole, so "1.234" has a separator of thousands, unless 0.000 shows decimals."""
    cells = pl.concat([sheet[column] for column in columns]).fill_null("").str.to_lowercase()
    text = cells.replace(_BLANKS, "0")
    if (
        not text.str.contains(r"^0[.,]\d|^\d{4,}[.,]\d|[.,]\d{1,2}$").any()
        or text.str.contains(r"\d[., ]\d{3}[.,]0").any()
    ):
        is_grouped = text.str.contains(r"^[1-9]\d{0,2}([.,'’\s]\d{3})+([.,]00?)?$")
        plain = text.str.replace(r"[.,]00?$", "").str.replace_all(r"\D", "")
        text = plain.zip_with(is_grouped, text)
    values = text.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False).to_numpy()
    for place in np.flatnonzero(values != np.floor(values).clip(0, _LARGEST)).tolist():
        column, row = divmod(place, sheet.height)
        raise InputError(
            f'{name} has "{cells[place]}" for {sheet[labels][row]} in {columns[column]}. '
            f"Counts must be whole numbers from 0 to {_LARGEST:,}, not shares."
        )
    return values.astype(np.int64).reshape(len(columns), -1).T


def _totals(source: Any, periods: pl.Series) -> dict[str, NDArray[np.int64]]:
    """`documents`, `tokens` or both, in the order of `periods`."""
    name, sheet = _sheet(source)
    if sum(column in periods or bool(_dated(column)) for column in sheet.columns) > 1:
        sheet = _turned(sheet, "period", name)
    labelled = {column.name: [(_dated(cell) or [cell])[0] for cell in column] for column in sheet}
    period = max(labelled, key=lambda column: len(set(labelled[column]) & set(periods)))
    for label in periods:
        if (count := labelled[period].count(label)) != 1:
            raise InputError(f"{name} needs one row for the period {label}, but has {count}.")
    sheet = sheet[[labelled[period].index(label) for label in periods]]
    columns = {kind: column for kind in ("documents", "tokens") if (column := _column(sheet, kind))}
    others = [column for column in sheet.columns if column != period]
    if not columns and len(others) != 1:
        raise InputError(
            f"{name} does not say which column is the total (found {', '.join(others)}). "
            "Name one documents or tokens."
        )
    return {
        kind: _counts(sheet, [column], period, name)[:, 0]
        for kind, column in (columns or {"documents": others[0]}).items()
    }
