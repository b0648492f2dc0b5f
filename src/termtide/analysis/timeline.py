"""The periods of a run, and the dates that sentences give for them."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from termtide.wording import period_noun, span

_YEARS = re.compile(r"\d{4}-\d{4}")


@dataclass(frozen=True, eq=False)
class Timeline:
    """Places periods by their time, so that gaps stay gaps."""

    periods: pl.DataFrame
    """A row per period, in order, with at least `period` and `time`."""

    @cached_property
    def labels(self) -> list[str]:
        return self.periods["period"].to_list()

    def all_match(self, form: str) -> bool:
        """Whether every label is of this form."""
        return all(map(re.compile(form, re.DOTALL).fullmatch, self.labels))

    @cached_property
    def unit(self) -> str:
        """What to call one period."""
        return period_noun(self.labels)

    @cached_property
    def step(self) -> float:
        """The usual time from one period to the next."""
        gaps = np.diff(self.periods["time"].to_numpy())
        return float(np.median(gaps)) if gaps.size else 1.0

    @property
    def extent(self) -> tuple[float, float]:
        """From the start of the first period to the end of the last."""
        times = self.periods["time"]
        return times[0] - self.step / 2, times[-1] + self.step / 2

    @cached_property
    def is_numbered(self) -> bool:
        """Whether the periods are volumes or the like, which mean little without their years."""
        if not self.all_match(r"(?!.*\d{4}).*\d.*"):
            return False
        start, end = self.extent
        return start > 1000 and end - start > 6 and 0.2 <= self.step <= 3

    @cached_property
    def _ends(self) -> dict[str, tuple[str, str]]:
        """The dates at which each period starts and ends, where its label is not just that."""
        if self.is_numbered:
            rows = self.periods.select("period", "time").rows()
            return {label: (str(int(time)),) * 2 for label, time in rows}
        return {label: (label[:4], label[5:]) for label in filter(_YEARS.fullmatch, self.labels)}

    @property
    def dated(self) -> pl.DataFrame:
        """`period`, `time` and `partial`, with the dates `from` and `to` which each period runs."""
        ends = [self._ends.get(label, (label, label)) for label in self.labels]
        dates = pl.DataFrame(ends, ["from", "to"], orient="row")
        return self.periods["period", "time", "partial"].hstack(dates)

    def dates(self, start: str, end: str | None = None) -> str:
        """A period, or a run of them, as a sentence gives it: in years where these are known."""
        end = end or start
        if start in self._ends and end in self._ends:
            return span(self._ends[start][0], self._ends[end][1])
        return span(start, end)

    def dates_in_full(self, start: str, end: str | None = None) -> str:
        """`dates`, with the numbers of numbered periods too."""
        if not self.is_numbered:
            return self.dates(start, end)
        return f"{self.dates(start, end)} [{span(start, end or start)}]"

    def since(self, start: str) -> str:
        return f"since {self._ends.get(start, (start,))[0]}"

    def burst_dates(self, burst: dict[str, Any]) -> str:
        """When a row of bursts or topics burst."""
        start, end = burst["start"], burst["end"]
        if start is None:
            return "no burst"
        return self.since(start) if burst["ongoing"] else self.dates(start, end)
