"""Numbers and lists as they are written in sentences."""

import re
from collections.abc import Iterable
from math import isfinite

import numpy as np

_UNITS = {r"\d{4}": "year", r"\d{4}-Q\d": "quarter", r"\d{4}-\d\d": "month"}


def amount(value: float | None, digits: int = 3) -> str:
    """A number to a few significant digits, or whole if it is larger. A dash for none."""
    if value is None or not isfinite(value):
        return "–"
    if abs(value) >= 10 ** (digits - 1):
        return f"{value:,.0f}"
    return np.format_float_positional(value, digits, fractional=False, trim="-")


def percent(fraction: float | None) -> str:
    """A fraction in percent, never rounded up to a whole that it is not."""
    if fraction is None or not isfinite(fraction):
        return "–"
    return "over 99%" if 0.995 <= fraction < 1 else f"{amount(100 * fraction, 2)}%"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(items: Iterable[object]) -> str:
    *others, last = map(str, items)
    return f"{', '.join(others)} and {last}" if others else last


def span(start: str, end: str) -> str:
    """From one period to another, whose labels may hold dashes of their own."""
    if start == end:
        return start
    return f"{start}–{end}" if (start + end).isdigit() else f"{start} to {end}"


def period_noun(periods: Iterable[str]) -> str:
    """What to call one of the periods that have these labels."""
    labels = list(periods)
    fitting = (unit for form, unit in _UNITS.items() if all(re.fullmatch(form, x) for x in labels))
    return next(fitting, "period")
