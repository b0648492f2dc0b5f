"""Periods: their labels, order and times, and which of them each record falls in."""

import re

import numpy as np
import polars as pl
from numpy.typing import NDArray
from polars import col

from termtide.errors import InputError
from termtide.settings.corpus import CALENDAR, CorpusSettings

MOST_PERIODS = 3600
"""Three centuries of months."""
_PER_YEAR = {"quarter": 4, "month": 12}
_FAR = 50, 20
"""The years before and after all the others from which even 1% of the records are not believed."""
_GAP, _MISSING = (10, 3), (50, 15)
"""For a record or two, so many years are enough if they would have held so many records."""


def is_undated(period: str) -> pl.Expr:
    """Whether a record lacks what this kind of period needs."""
    if not CALENDAR.fullmatch(period):
        return col("period").is_null()
    no_year = col("year").is_null()
    return no_year | col("month").is_null() if period in _PER_YEAR else no_year


def stray_years(dates: pl.DataFrame, asked: tuple[int | None, int | None] | None) -> list[int]:
    """Years that hold a few of the `records` far from all the others.

    An end of the range that the user asked for is taken at its word.
    """
    years = dates.drop_nulls("year").group_by("year").agg(pl.sum("records")).sort("year")
    found, counts = years.to_numpy().T
    if len(found) < 2:
        return []
    gaps, before, total = np.diff(found), np.cumsum(counts)[:-1], counts.sum()
    usual = 5 * np.sort(gaps)[(len(gaps) - 1) // 2] if len(gaps) > 1 else 0
    few = min(max(2, total / 100), total / 5)
    lone = min(max(1 + (total >= 100), total / 1000), total / 5)
    strays = []
    for side, (outside, edge) in enumerate([(before, found[1:]), (total - before, found[:-1])]):
        # The records of a year, in the three years on the corpus's side of each gap.
        inwards = (found - edge[:, None]) * (-1 if side else 1)
        rate = ((inwards >= 0) & (inwards < 3)) @ counts / 3
        far = (gaps > max(_FAR[side], usual)) & (outside <= few)
        is_empty = (gaps * rate >= _MISSING[side]) & (2 * gaps > usual)
        sudden = (gaps >= _GAP[side]) & (is_empty | (gaps > max(usual, 3 * _GAP[side])))
        strays.append((far | (sudden & (outside <= lone))) & (not asked or asked[side] is None))
    early, late = strays
    first, last = found[1:][early].max(initial=found[0]), found[:-1][late].min(initial=found[-1])
    return found[(found < first) | (found > last)].tolist()


def placeholder_dates(days: pl.DataFrame) -> pl.DataFrame:
    """Of the `records` by `venue`, `month` and `new_year`, those that are dated 1 January only
    because their source knows no more than the year.

    So they are if that day has far more records than a month should, in the corpus and the venue.
    """
    days = days.with_columns(first=col("records") * col("new_year"))
    others = days.filter(~col("new_year")).drop_nulls("month")
    months = others.with_columns(pl.sum("records").over("month")).unique("month")["records"]
    first = pl.sum("first")
    usual = pl.lit(months.median() or 0.0)
    piled = first > 2 * usual + 3 * usual.sqrt()
    return days.filter(col("new_year") & piled & (first > 2 * usual).over("venue"))


def slot(settings: CorpusSettings) -> pl.Expr:
    """A number that grows by one from each calendar period to the next."""
    year, period = col("year").cast(pl.Int64), settings.period
    if period in _PER_YEAR:
        return year * _PER_YEAR[period] + (col("month") - 1) // (12 // _PER_YEAR[period])
    width, origin = _span(settings)
    return (year - origin) // width


def _span(settings: CorpusSettings) -> tuple[int, int]:
    """The years in a period, and a year in which one starts."""
    width = int(settings.period[:-1]) if settings.period[0].isdigit() else 1
    return width, (settings.years and settings.years[0]) or 0


def _calendar(number: int, unit: str, width: int = 1, origin: int = 0) -> tuple[str, float]:
    if unit in _PER_YEAR:
        year, part = divmod(number, _PER_YEAR[unit])
        label = f"{year}-Q{part + 1}" if unit == "quarter" else f"{year}-{part + 1:02}"
        return label, number / _PER_YEAR[unit]
    first = origin + number * width
    return (f"{first}-{first + width - 1}" if width > 1 else str(first)), first + (width - 1) / 2


def _frame(rows: list[tuple[str, float]]) -> pl.DataFrame:
    return pl.DataFrame(rows, {"period": pl.String, "time": pl.Float64}, orient="row")


def _check_count(count: int, period: str) -> None:
    if count > MOST_PERIODS:
        raise InputError(
            f'`period="{period}"` makes {count:,} periods, and the limit is {MOST_PERIODS:,}. '
            "Choose longer periods, or fewer years with `years`."
        )


def make_timeline(dates: pl.DataFrame, settings: CorpusSettings) -> tuple[pl.DataFrame, pl.Expr]:
    """The periods from the first of these `records` to the last, and a record's index in them."""
    if not CALENDAR.fullmatch(settings.period):
        periods = _column_periods(dates, settings.period)
        index = col("period").cast(pl.Enum(periods["period"]), strict=False).to_physical()
        return periods, index.cast(pl.Int32)
    taken = dates.select(slot(settings)).to_numpy()
    first, last = int(taken.min()), int(taken.max())
    _check_count(last - first + 1, settings.period)
    rows = [_calendar(n, settings.period, *_span(settings)) for n in range(first, last + 1)]
    return _frame(rows), (slot(settings) - first).cast(pl.Int32, strict=False)


def _natural(label: str) -> tuple[list[str | float], str]:
    parts = re.split(r"([0-9]+)", label.casefold())
    return [float(part) if place % 2 else part for place, part in enumerate(parts)], label


def _column_periods(dates: pl.DataFrame, column: str) -> pl.DataFrame:
    dated = col("records") * col("year").is_not_null()
    years = dict(dates.group_by("period").agg((col("year") * dated).sum() / dated.sum()).rows())
    _check_count(len(years), column)
    labels = sorted(years, key=_natural)
    numbers = pl.Series(labels).cast(pl.Float64, strict=False).to_numpy()
    numeric = bool(np.isfinite(numbers).all())
    if numeric:
        labels, numbers = [labels[i] for i in np.argsort(numbers, stable=True)], np.sort(numbers)
    if numeric and labels == [str(int(n)) for n in numbers] and np.ptp(numbers) < 2 * len(labels):
        numbers = np.arange(numbers[0], numbers[-1] + 1)
        labels = [str(int(n)) for n in numbers]
    means = np.array([years.get(label) for label in labels], np.float64)
    known, places = np.isfinite(means), np.arange(len(labels))
    if known.sum() < 2 or np.ptp(means[known]) == 0:
        times = numbers if numeric else places + 1.0
    else:
        times = np.interp(places, places[known], means[known])
        # Names such as presidents' have no order of their own.
        if not numeric and (np.maximum.accumulate(times) - times).max() > 2:
            order = np.argsort(times, stable=True)
            labels, times = [labels[i] for i in order], times[order]
        elif (np.maximum.accumulate(times) - times).max() > 2:
            times = numbers
    return _frame(list(zip(labels, _increasing(times).tolist(), strict=True)))


def _increasing(times: NDArray[np.floating]) -> NDArray[np.floating]:
    """Spread ties, such as two volumes of one year, since splines need distinct times."""
    rising = np.maximum.accumulate(times)
    values, firsts, counts = np.unique(rising, return_index=True, return_counts=True)
    steps = np.minimum(np.diff(values, append=np.inf), 1) / counts
    return rising + (np.arange(len(times)) - np.repeat(firsts, counts)) * np.repeat(steps, counts)


def following_periods(periods: pl.DataFrame, count: int) -> pl.DataFrame:
    """The `period` and `time` of the next periods, told from labels and times alone."""
    labels, times = periods["period"].to_list(), periods["time"].to_numpy()
    last, ahead = labels[-1], range(1, count + 1)
    step = float(np.median(np.diff(times[-6:]))) if len(times) > 1 else 1.0
    if match := re.fullmatch(r"(\d{4})-(Q[1-4]|0[1-9]|1[0-2])", last):
        unit = "quarter" if "Q" in last else "month"
        number = int(match[1]) * _PER_YEAR[unit] + int(match[2].lstrip("Q")) - 1
        names = [_calendar(number + n, unit)[0] for n in ahead]
    elif (match := re.fullmatch(r"(\d{3,4})-(\d{3,4})", last)) and match[1] < match[2]:
        first, width = int(match[1]), int(match[2]) - int(match[1]) + 1
        names = [_calendar(n, "year", width, first)[0] for n in ahead]
    elif match := re.fullmatch(r"(\D*)(\d+)", last):
        before = [int(n) for label in labels[-6:] for n in re.findall(r"^\D*(\d+)$", label)]
        stride = max(1, int(min(np.diff(before), default=1)))
        names = [f"{match[1]}{int(match[2]) + n * stride}" for n in ahead]
    else:
        names = [f"{last}+{n}" for n in ahead]
    return _frame([(name, times[-1] + n * step) for n, name in enumerate(names, 1)])
