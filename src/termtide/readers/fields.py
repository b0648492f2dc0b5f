"""From a file's own columns to the fields of a record."""

from collections.abc import Callable, Iterator
from functools import partial

import polars as pl

from termtide.entities import unescape
from termtide.files import read_data
from termtide.readers.columns import DATES, LINE, LISTS, TEXTS, Choice, Names, key
from termtide.readers.dates import CITED, READINGS, Calendar, looks_dated, read_months
from termtide.readers.inference import Column, infer_names, sample_columns
from termtide.readers.people import read_people
from termtide.readers.records import SCHEMA, Batch, Description, Log
from termtide.readers.rows import INVERTED, text_series, uninverted

Reader = Callable[[Names, Log], Iterator[pl.DataFrame]]
"""Yields frames of a file's own columns as text, and `LINE`. It may be called again."""

_MISSING = read_data("readers/values")["missing"]
_LABEL = read_data("readers/values")["label"]
_LISTING = (*LISTS, "keywords", "venue")
_NUMBERS = (*DATES, "month", "day", "period", "volume", "citations")


def to_batches(read: Reader, names: Names, log: Log) -> Iterator[Batch]:
    """Read a table, and give it the schema of records."""
    sample: dict[str, Column] = {}
    if names.is_table:
        sample = sample_columns(read(Names(names.columns, everything=True), Log(log.source)), names)
        names = infer_names(sample, names, log)
    calendars: dict[str, Calendar] = {}
    empty = True

    def column(name: str) -> Iterator[pl.Series]:
        for frame in read(names, Log(log.source)):
            if name in frame.columns:
                yield frame.select(_text(name)).to_series()

    for frame in read(names, log):
        if empty:
            names.check(frame.columns, log)
        empty = False
        choice = names.choose(frame.columns)
        chosen = dict.fromkeys(name for columns in choice.values() for name in columns)
        frame = frame.select(pl.nth(frame.columns.index(LINE)), *map(_text, chosen))
        if names.is_table and "excluded" not in choice:
            frame = _without_totals(frame, choice, log)
        for name in chosen:
            calendars.setdefault(name, Calendar(partial(column, name), names.columns.date_order))
            if key(name) == INVERTED:
                frame = frame.with_columns(text_series(name, list(map(uninverted, frame[name]))))
        listing = {name for field in _LISTING for name in choice.get(field, ())}
        frame = frame.with_columns(_unescaped(frame[name]) for name in listing)
        dates = _dates(frame, choice, calendars, "date" in names.given, log)
        records = _records(frame, choice, log.source).hstack(dates).select(SCHEMA.names())
        taken = [_dating(choice), *(choice.get(field, []) for field in (*TEXTS, "venue"))]
        firsts = [columns[0] if columns else None for columns in taken]
        others = [name for name in sample if name not in firsts]
        yield log.batch(records, Description(log.source, log.format, len(records), others, *firsts))
    if empty and not log.revisions:
        log.note("holds no records.")
    if log.problems or log.notes or log.revisions:
        yield log.batch()


def _text(name: str) -> pl.Expr:
    text = pl.col(name).str.strip_chars()
    return pl.when(text.str.len_bytes() > 4).then(text).when(~text.is_in(_MISSING)).then(text)


def _unescaped(cells: pl.Series) -> pl.Series:
    """The semicolon of "R&amp;D" parts no list. Web of Science has put a space after it."""
    return unescape(cells.str.replace_all(r"(\S&amp;) |(&apos;) (s\b)", "$1$2$3"))


def _without_totals(frame: pl.DataFrame, choice: Choice, log: Log) -> pl.DataFrame:
    """A row of totals or of units has no date, and nothing but a label where words belong."""
    numbers = [name for field in _NUMBERS for name in choice.get(field, ())]
    rows = frame
    for name in frame.drop(LINE, *numbers).columns:
        rows = rows.filter(rows[name].str.contains(_LABEL).fill_null(True))
    # Where many rows are so, they are records that lack their text.
    for row in rows.iter_rows(named=True) if len(rows) <= 2 else ():
        cells = [row[name] or "" for name in [*_dating(choice), *choice.get("period", ())]]
        if not any(looks_dated(cell) or (cell.isdigit() and len(cell) < 4) for cell in cells):
            log.note(f"has totals or units in line {row[LINE]}, which is no record.")
            frame = frame.filter(pl.col(LINE) != row[LINE])
    return frame


def _records(frame: pl.DataFrame, choice: Choice, source: str) -> pl.DataFrame:
    """Every field but the dates."""
    fields = {
        field: pl.coalesce(choice[field]) if field in choice else pl.lit(None, pl.String)
        for field in SCHEMA
        if field not in ("year", "month", "date", *LISTS)
    }
    count = (
        fields["citations"]
        .str.normalize("NFKC")
        .str.replace_all(r",0$|[,.'’\s](\d{3})($|[^eE\d])", "$1$2")
    )
    fields["citations"] = (
        count.cast(pl.Float64, strict=False).round().cast(pl.UInt32, strict=False).cast(pl.Int64)
    )
    if "subtitle" in choice:
        title, subtitle = fields["title"], pl.col(choice["subtitle"][0])
        joined = pl.concat_str(title.str.strip_suffix(":"), subtitle, separator=": ")
        fields["title"] = pl.when(~title.str.ends_with(subtitle)).then(joined).otherwise(title)
    fields["title"] = fields["title"].str.replace_all(r"[ \t]*[\r\n]\s*", " ")
    for field in ("id", "volume", "period"):
        fields[field] = fields[field].str.replace(r"^(\d+)\.0$", "$1")
    venue = fields["venue"].str.normalize("NFC").str.replace_all(r"\s+", " ")
    fields["venue"] = venue.str.replace(f"{CITED}.*", "")
    fields["source"] = fields["source"].fill_null(source)
    fields["line"] = fields["line"].cast(pl.Int64, strict=False).fill_null(pl.col(LINE))
    words = _unlisted(fields["keywords"]).str.replace_all(r"\s*[;；][;；\s]*", "; ")
    fields["keywords"] = words.str.strip_chars("; ").replace("", None)
    lists = read_people(
        frame.select(**{x: _unlisted(pl.coalesce(choice[x])) for x in LISTS if x in choice})
    )
    return frame.with_columns(**fields, **lists).select(*fields, *lists)


def _unlisted(cell: pl.Expr) -> pl.Expr:
    """Python's and R's ways of writing a list into one cell, as items with semicolons."""
    listed = cell.str.extract(r"""^(?:\[|c\()(["'].*["']|)[\])]$""")
    listed = listed.str.replace_all(r"""["'],? ?["']""", ";").str.strip_chars("\"'")
    return (listed + ";").fill_null(cell)


def _dating(choice: Choice) -> list[str]:
    return [name for field in DATES for name in choice.get(field, ())]


def _dates(
    frame: pl.DataFrame, choice: Choice, calendars: dict[str, Calendar], named: bool, log: Log
) -> pl.DataFrame:
    """The year of the first column that has one; the month of the first that agrees with it."""
    columns = _dating(choice)
    read = {name: calendars[name].read(frame[name]) for name in columns}
    year = pl.Series("year", dtype=pl.Int32).extend_constant(None, frame.height)
    for name, dates in read.items():
        for doubt in sorted(dates.filter(year.is_null())["doubt"].drop_nulls().unique()):
            if doubt in READINGS:
                log.note(f"{READINGS[doubt]} (column {name}).")
        year = year.fill_null(dates["year"])
    for name in columns:
        if frame[name].filter(year.is_null()).str.contains(r"\d").any():
            log.note(f"has values in its column {name} in which no year from 1000 to 2199 shows.")

    candidates = list(read.values())
    for name in choice.get("month", ()):
        months = read_months(frame[name])
        if "day" in choice:
            day = frame[choice["day"][0]].cast(pl.Float64, strict=False).cast(pl.Int8, strict=False)
            months = months.with_columns(day=pl.when(day.is_between(1, 31)).then(day))
        candidates.insert(len(candidates) if named else 0, months)
    month = day = pl.Series(dtype=pl.Int8).extend_constant(None, frame.height)
    for dates in candidates:
        agrees = (dates["year"].is_null() | (dates["year"] == year)) & year.is_not_null()
        agrees &= (month.is_null() | (dates["month"] == month)).fill_null(False)
        month = dates["month"].zip_with(agrees & month.is_null(), month)
        day = dates["day"].zip_with(agrees & day.is_null(), day)

    for name, dates in read.items():
        unordered = (dates["doubt"] == "order") & month.is_null()
        if (unordered & year.is_null()).any():
            error = log.refusal(_order_unknown(frame, name, unordered & year.is_null()))
            error.unquoted = (
                f"{log.source} has dates whose order is open. Give it with `date_order`."
            )
            raise error
        if unordered.any():
            log.ambiguous = f"{log.source} {_order_unknown(frame, name, unordered)}"
    parts = [part.cast(pl.String).str.zfill(2) for part in (year, month, day)]
    text = pl.concat_str(parts, separator="-", ignore_nulls=True).replace("", None)
    return pl.select(year=year, month=month, date=text)


def _order_unknown(frame: pl.DataFrame, name: str, unordered: pl.Series) -> str:
    row = frame.filter(unordered).row(0, named=True)
    return (
        f"has dates such as {row[name]!r} (line {row[LINE]}) whose order of day, month and year "
        f"its column {name} does not show. Give it with `date_order`: dmy, mdy or ymd."
    )
