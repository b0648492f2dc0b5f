"""Telling whether the last period is unfinished."""

import re
from datetime import date
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from termtide.corpus.periods import slot
from termtide.errors import SettingError
from termtide.settings.corpus import CorpusSettings

_COLLAPSE = 0.7
_LOOK_BACK = 3
_NOT_OVER = "it was not over when the records were gathered"


class Partial(NamedTuple):
    """The first unfinished period, as an index, and how that is known."""

    first: int
    cause: str
    by_clock: bool = False


def today() -> date:
    """The date by which a period is finished or not."""
    return date.today()


def find_partial(
    labels: list[str], dates: pl.DataFrame, settings: CorpusSettings
) -> Partial | None:
    """`dates` has the dated `records` by `year`, `month` and period `index`, whether or not they
    passed the filters: a topic that fades is no sign of an unfinished year."""
    if settings.partial_from is not None:
        if settings.partial_from.lower() == "none":
            return None
        if settings.partial_from not in labels:
            raise SettingError(
                f"Setting `partial_from` cannot be {settings.partial_from!r}: "
                f"the periods run from {labels[0]} to {labels[-1]}. Give one of them, or none."
            )
        return Partial(labels.index(settings.partial_from), _NOT_OVER)
    dates = dates.filter(pl.col("index") >= 0)
    counts = np.bincount(dates["index"], dates["records"], len(labels))
    by_dates = (test(dates, settings) for test in (_by_span, _by_months))
    found = [*by_dates, _by_volume(counts), _by_clock(dates, settings)]
    inside = [partial for partial in found if partial and 0 < partial.first < len(labels)]
    return min(inside, key=lambda partial: partial.first, default=None)


def _share(dates: pl.DataFrame, condition: pl.Expr) -> float:
    return int(dates.filter(condition)["records"].sum()) / max(int(dates["records"].sum()), 1)


def _by_span(dates: pl.DataFrame, settings: CorpusSettings) -> Partial | None:
    """A span of years, or a quarter, whose records stop before its end."""
    if not re.fullmatch(r"quarter|[1-9]\d{0,2}y", settings.period):
        return None
    last = dates.filter(pl.col("year") <= ((settings.years and settings.years[1]) or 9999))
    last = last.sort("year", "month").tail(1)
    if settings.period == "quarter":
        # A quarterly dates all its issues by one month of the quarter.
        early = last["month"][0] % 3 and _share(dates, pl.col("month") % 3 == 0) > 1 / 6
    else:
        after = last.with_columns(pl.col("year") + 1)
        early = last.select(slot(settings)).item() == after.select(slot(settings)).item()
    return Partial(last["index"][0], "its records stop before its end") if early else None


def _by_months(dates: pl.DataFrame, settings: CorpusSettings) -> Partial | None:
    """The last year lacks the months in which earlier years had many of their records."""
    if settings.period in ("quarter", "month") or dates["year"].is_null().all():
        return None
    # A trickle of records that are dated ahead makes no last year.
    years = dates.drop_nulls("year").group_by("year").agg(len=pl.sum("records")).sort("year")
    full = years.filter(
        20 * pl.col("len") >= pl.col("len").rolling_max(_LOOK_BACK + 1, min_samples=1)
    )
    last = dates.filter(year=full["year"][-1])
    before = dates.filter(
        pl.col("year").is_between(last["year"][0] - _LOOK_BACK, last["year"][0] - 1)
    )
    dated = (part.drop_nulls("month") for part in (last, before))
    now, usual = (np.bincount(part["month"], part["records"], 13) for part in dated)
    # One conference that moves to another month has finished its year all the same.
    if np.count_nonzero(usual) < 4 or 3 * now.sum() < last["records"].sum():
        return None
    late, usual_late = now[::-1].cumsum(), usual[::-1].cumsum() / usual.sum()
    expected = usual_late * now.sum()
    if ((usual_late >= 0.2) & (expected >= 8) & (late <= expected / 5)).any():
        return Partial(int(last["index"].to_numpy().max()), "it lacks the last months of the year")
    return None


def _by_volume(counts: NDArray[np.number]) -> Partial | None:
    """Far fewer records than in any of the periods just before.

    A trickle of records that are dated ahead may follow the unfinished period.
    """
    found = None
    for last in range(len(counts) - 1, max(len(counts) - 4, _LOOK_BACK - 1), -1):
        usual = counts[last - _LOOK_BACK : last].min()
        if counts[last] < min(_COLLAPSE * usual, usual - 3 * np.sqrt(usual)):
            found = Partial(last, "it has far fewer records than the periods before")
        if counts[last] > counts[last - _LOOK_BACK : last].max() / 5:
            break
    return found


def _by_clock(dates: pl.DataFrame, settings: CorpusSettings) -> Partial | None:
    now = today()
    # Dates far ahead are not those of a literature that is still being written.
    if _share(dates, pl.col("year") > now.year + 1) > 1 / 100:
        return None
    current = pl.col("year") >= now.year
    if settings.period in ("quarter", "month"):
        present = pl.select(year=pl.lit(now.year), month=pl.lit(now.month)).select(slot(settings))
        current = slot(settings) >= present.item()
    indexes = dates.filter(current)["index"].to_numpy()
    return Partial(int(indexes.min()), _NOT_OVER, by_clock=True) if len(indexes) else None
