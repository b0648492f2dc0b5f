"""Dates as people write them. What one value leaves open, its whole column decides."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from datetime import date, timedelta
from functools import cache, cached_property, lru_cache
from typing import NamedTuple

import polars as pl

from termtide.files import read_data
from termtide.readers.columns import key
from termtide.readers.records import DateOrder

YEARS = range(1000, 2200)
CITED = r" \(\d{4}\).*\. Date of Publication: "
"""In Embase's `Source`, what stands between the journal and the date."""

_YEAR = r"(?<!\d)(1\d{3}|2[01]\d\d)(?!\d)"
_NUMBER = re.compile(r"-?\d{1,19}(?:[.,]\d{1,20})?(?:[eE]\+?\d\d?)?")
_GROUPED = re.compile(r"[12][.,'’ \xa0\u202f]\d{3}(?:[.,]0+)?|\d{1,3}(?:,\d{3})+")
_COMPACT = re.compile(r"(1\d{3}|2[01]\d\d)([01]\d)(?:([0-3]\d)(?:[0-2]\d[0-5]\d(?:[0-5]\d)?)?)?")
_TIME = re.compile(r"T?(?<![\d:])\d\d?:\d\d(:\d\d([.,]\d+)?)?\s*(Z|[+-]\d\d:?\d\d)?|T\d{4,6}Z?")
_YEAR_FIRST = re.compile(
    _YEAR + r"\s?[-/._ 年년Mm]\s?(\d\d?)(?!\d)(?:\s?[-/._ 月월]\s?(\d\d?)(?!\d))?"
)
_THREE = re.compile(r"(?<!\d)(\d\d?) ?([-/._ ]) ?(\d\d?) ?\2 ?(\d{4}|\d\d)(?!\d)")
_MONTH_FIRST = re.compile(r"(\d\d?) ?[-/. ] ?" + _YEAR)
_QUARTER = re.compile(r"(?<![a-z])q([1-4])(?!\d)|(?<!\d)([1-4])q(?![a-z])", re.IGNORECASE)
_UNIX = {"seconds": 1, "milliseconds": 10**3, "microseconds": 10**6, "nanoseconds": 10**9}
READINGS = {
    "short": "has two-digit years, read as the latest such years up to next year",
    "serial": "has numbers for dates, read as a spreadsheet's count of days",
} | {unit: f"has numbers for dates, read as {unit} since 1970" for unit in _UNIX}


class Date(NamedTuple):
    year: int | None = None
    month: int | None = None
    day: int | None = None
    doubt: str | None = None
    """`order` if day and month could not be told apart, or else a key of `READINGS`."""


@cache
def _months() -> dict[str, int]:
    """Each month's names, and those of their beginnings that no other month shares."""
    meanings: dict[str, set[int]] = {}
    for month, names in enumerate(read_data("readers/values")["months"], 1):
        for name in map(key, names.split()):
            for end in range(3, len(name) + 1):
                meanings.setdefault(name[:end], set()).add(month)
    return {name: min(months) for name, months in meanings.items() if len(months) == 1}


def month_named(word: str) -> int | None:
    return _months().get(key(word))


def _date(year: int | None, month: int | None = None, day: int | None = None) -> Date:
    """A date, cut off at its first impossible part."""
    if year is not None and year not in YEARS:
        return Date()
    if month is None or not 1 <= month <= 12:
        return Date(year)
    try:
        date(year or 2000, month, day or 0)
    except ValueError:
        return Date(year, month)
    return Date(year, month, day)


def _matched(parts: re.Match[str]) -> Date:
    return _date(*(int(part) for part in parts.groups() if part))


def _short(year: int, month: int | None = None, day: int | None = None) -> Date:
    if year >= 100:
        return _date(year, month, day)
    latest = date.today().year + 1
    return _date(latest - (latest - year) % 100, month, day)._replace(doubt="short")


@lru_cache(maxsize=2**16)
def _read(text: str) -> Date | float | dict[str, Date]:
    """A date; or a number of unknown scale; or the dates that each order of parts would give."""
    text = re.split(CITED, text[:600])[-1][:200].split(";")[0].strip().strip("'\"=")
    if text == "0000":
        return Date()
    if _GROUPED.fullmatch(text):
        text = re.sub(r"[.,]0{1,2}$|\D", "", text)
    if _NUMBER.fullmatch(text) and not _MONTH_FIRST.fullmatch(text):
        return float(text.replace(",", "."))
    text = _TIME.sub(" ", text).strip()
    year = re.search(_YEAR, text)
    # A leading "mar" before a comma is Tuesday in French, Spanish and Italian.
    words = re.findall(r"[^\W\d_]{3,}", re.sub(r"^mar\w*\.?,(?= \d\d? \D)", "", text))
    if month := next(filter(None, map(month_named, words)), None):
        small = [int(number) for number in re.findall(r"(?<!\d)\d\d?(?!\d)", text)]
        if year:
            return _date(int(year[1]), month, small[0] if small else None)
        if re.fullmatch(r"\d\d?\W+\w+\W+\d\d|\w+\W+\d\d?, ?\d\d", text) and len(small) == 2:
            return _short(small[1], month, small[0])
        if re.fullmatch(r"[^\W\d]+\.?( ?['’]|[-/])\d\d", text):
            return _short(small[0], month)
        return _date(None, month, small[0] if small else None)
    if (three := _THREE.search(text)) and not (year and year.start() < three.start()):
        return _orders(int(three[1]), int(three[3]), int(three[4]), three[2])
    if not year:
        if compact := _COMPACT.fullmatch(text):
            return _matched(compact)
        return _short(int(text[1:])) if re.fullmatch(r"’\d\d", text) else Date()
    if quarter := _QUARTER.search(text):
        return Date(int(year[1]), 3 * int(quarter[1] or quarter[2]) - 2)
    if parts := _YEAR_FIRST.match(text, year.start()):
        return _matched(parts)
    if parts := _MONTH_FIRST.fullmatch(text):
        return _date(int(parts[2]), int(parts[1]))
    return Date(int(year[1]))


def _orders(first: int, second: int, third: int, mark: str) -> Date | dict[str, Date]:
    orders = {"dmy": _short(third, second, first), "mdy": _short(third, first, second)}
    if third < 100 and (mark == "-" or first > 31):
        orders["ymd"] = _short(first, second, third)
    orders = {order: found for order, found in orders.items() if found.day}
    if mark == "." and len(orders) > 1:
        # No country writes the month first between dots.
        orders["usual"] = orders["dmy"]
    return orders or (_date(third) if third >= 100 else Date())


def _scale(number: float) -> str:
    """What a number most likely counts, by its size."""
    if 0 <= number < 100:
        return "short"
    if _from_digits(number).year:
        return "digits"
    if 100 <= number < 80_000:
        return "serial" if number >= 10_000 else "early serial"
    sizes = (unit for unit, size in _UNIX.items() if 1e8 <= abs(number) / size < 1e11)
    return next(sizes, "unknown")


def _from_digits(number: float) -> Date:
    """2019, 2019.5, 201912, 20191231 or 20191231120000."""
    if int(number) in YEARS:
        return Date(int(number))
    compact = _COMPACT.fullmatch(str(int(number)))
    return _matched(compact) if compact and int(compact[2]) <= 12 else Date()


def looks_dated(text: str) -> bool:
    """Whether a cell is a date and little else."""
    found = _read(text) if 4 <= len(text) <= 40 else Date()
    if isinstance(found, float):
        return _scale(found) in ("digits", "serial", *_UNIX)
    return isinstance(found, dict) or found.year is not None


def plain_year(text: str) -> int | None:
    """The year of a cell that is a date even without a header that says so."""
    is_issn = re.fullmatch(r"\d{4}-\d{3}[\dX]", text)
    found = _read(text) if 4 <= len(text) <= 40 and not is_issn else Date()
    if isinstance(found, dict):
        found = min(found.values(), key=str)
    elif isinstance(found, float):
        found = _from_digits(found) if found.is_integer() else Date()
    # "Spring meeting, 2019" is a name.
    elif len(re.findall(r"[^\W\d]{3,}", text)) > (3 if found.month else 0):
        return None
    return found.year if 1400 <= (found.year or 0) <= date.today().year + 30 else None


def _distinct(values: pl.Series) -> pl.Series:
    """Without times of day, few values are distinct."""
    return values.str.replace(r"^(\d{4}-\d\d-\d\d)[T ].*", "$1")


class Calendar:
    """Reads one column of dates. `column` yields all of it, and is called only if need be."""

    def __init__(self, column: Callable[[], Iterable[pl.Series]], order: DateOrder | None) -> None:
        self._column, self._given = column, order

    @cached_property
    def _votes(self) -> Counter[str]:
        votes: Counter[str] = Counter()
        for values in self._column():
            for text, count in _distinct(values).drop_nulls().value_counts(name="\0").iter_rows():
                found = _read(text)
                if isinstance(found, float):
                    votes[_scale(found)] += count
                elif isinstance(found, dict) and len(found) == 1:
                    votes[min(found)] += count
                elif isinstance(found, Date) and found.year and not found.doubt:
                    votes["short"] -= count
        return votes

    @cached_property
    def _main_scale(self) -> str:
        return max(("digits", "short", "serial", *_UNIX), key=self._votes.__getitem__)

    def _number(self, number: float, plain: bool) -> Date:
        scale = "digits" if plain else self._main_scale
        if scale == "short" and number in range(100):
            return _short(int(number))
        # Among counts of days, 2019 is a day of 1905 only if other days are that early.
        if scale == "serial" and (number not in YEARS or self._votes["early serial"]):
            start, days = date(1899, 12, 30), number if 0 < number < 80_000 else None
        elif scale in _UNIX and number not in YEARS:
            start, days = date(1970, 1, 1), number / _UNIX[scale] / 86_400
        else:
            return _from_digits(number)
        if days is None or not -360_000 < days < 90_000:
            return Date()
        day = start + timedelta(days // 1)
        return _date(day.year, day.month, day.day)._replace(doubt=scale)

    def _ordered(self, orders: dict[str, Date]) -> Date:
        if self._given in orders:
            return orders[self._given]
        if len(set(orders.values())) > 1:
            shown = [order for order in ("dmy", "mdy", "ymd") if self._votes[order]]
            if len(shown) == 1 and shown[0] in orders:
                return orders[shown[0]]
            if not shown and "usual" in orders:
                return orders["usual"]
        first, *others = orders.values()
        if any(other.year != first.year for other in others):
            return Date(doubt="order")
        if any(other.month != first.month for other in others):
            return Date(first.year, doubt="order")
        return first

    def _settled(self, found: Date | float | dict[str, Date], plain: bool) -> Date:
        if isinstance(found, dict):
            return self._ordered(found)
        return found if isinstance(found, Date) else self._number(found, plain)

    def read(self, values: pl.Series) -> pl.DataFrame:
        """A row of `Date`'s fields for each value."""
        values = _distinct(values)
        found = {text: _read(text) for text in values.drop_nulls().unique()}
        plain = all(_scale(x) == "digits" for x in found.values() if isinstance(x, float))
        dates = [self._settled(value, plain) for value in found.values()]
        return _spread(values, list(found), dates)


def read_months(values: pl.Series) -> pl.DataFrame:
    """Like `Calendar.read`, for a column that holds the month alone."""
    texts = values.drop_nulls().unique().to_list()
    dates = []
    for text in texts:
        number = re.fullmatch(r"(\d\d?)(?:[.,]0+|[月월.]|[-–/]+\d\d?)?", text)
        found = _date(None, int(number[1])) if number else _read(text)
        dates.append(Date(None, found.month) if isinstance(found, Date) else Date())
    return _spread(values, texts, dates)


def _spread(values: pl.Series, texts: list[str], dates: list[Date]) -> pl.DataFrame:
    schema = {"year": pl.Int32, "month": pl.Int8, "day": pl.Int8, "doubt": pl.String}
    table = pl.DataFrame([*dates, Date()], schema, orient="row")
    return table[values.cast(pl.Enum(texts)).to_physical().cast(pl.UInt32).fill_null(len(texts))]
