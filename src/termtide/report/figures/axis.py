"""The time axis that most figures share."""

import re
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from termtide.analysis.timeline import Timeline
from termtide.report.figures.marks import Spec, category, mark, number, printable

THIN = 30


class TimeAxis(Timeline):
    """A timeline as a chart draws it."""

    @cached_property
    def _ticks(self) -> pl.DataFrame | None:
        """The periods to label, or None where whole numbers on the axis read as dates."""
        if self.is_numbered:
            return None
        leading = [(re.match("[0-9]+", label) or ["inf"])[0] for label in self.labels]
        offsets = abs(np.array(leading, float) - self.periods["time"].to_numpy())
        start, end = self.extent
        if end - start > 6 and self.periods.height > 6 and (offsets <= max(self.step, 1)).all():
            return None
        return self.periods.gather_every(-(-self.periods.height // 8))

    @cached_property
    def _title(self) -> str:
        in_years = self._ticks is None and self.all_match(r"\d{4}\b.*")
        return "Year" if in_years or self.is_numbered else self.unit.capitalize()

    @property
    def thin(self) -> list[float]:
        """The times of the periods with so few documents that their points scatter widely."""
        if "documents" not in self.periods:
            return []
        sizes, times = (self.periods[name].to_numpy() for name in ("documents", "time"))
        return times[(sizes > 0) & (sizes < min(THIN, sizes.mean() / 2))].tolist()

    @property
    def parameters(self) -> dict[str, Any]:
        """Labels of the user's own reach the axis as values, never as part of an expression."""
        if self._ticks is None:
            return {}
        ticks = self._ticks.select("time", printable(pl.col("period")))
        return {f"tick_{column.name}s": column.to_list() for column in ticks}

    def x(self, field: str = "time", *, small: bool = False) -> Spec:
        """The horizontal encoding of `field`, with fewer ticks if the plot is `small`."""
        if self._ticks is None:
            count = 4 if small else {"expr": "clamp(width / 75, 3, 10)"}
            axis: Spec = {"format": "d", "tickMinStep": 1, "tickCount": count}
        else:
            axis = {
                "values": self._ticks["time"].to_list(),
                "labelExpr": "tick_periods[indexof(tick_times, datum.value)]",
                "labelLimit": 90,
            }
        scale = {"domain": list(self.extent), "nice": False, "zero": False}
        return number(field, self._title, axis=axis, scale=scale)

    @property
    def tooltip(self) -> Spec:
        return category("period", self.unit.capitalize())

    def time_of(self, label: str, shift: ArrayLike = 0.0) -> pl.Expr:
        """The time of the periods whose labels are in this column, each moved by its `shift`."""
        times = pl.Series(self.periods["time"].to_numpy() + np.asarray(shift, float))
        return pl.col(label).replace_strict(self.periods["period"], times, default=None)

    def span(self, start: str = "start", end: str = "end") -> list[pl.Expr]:
        """`start_time` and `end_time`: the outer edges of a span that includes both its ends.

        Periods that stand closer than usual meet halfway, and never overlap.
        """
        gaps = np.diff(self.periods["time"].to_numpy(), prepend=-np.inf, append=np.inf)
        halves = np.minimum(gaps, self.step) / 2
        return [
            self.time_of(start, -halves[:-1]).alias("start_time"),
            self.time_of(end, halves[1:]).alias("end_time"),
        ]

    def bars(self, encoding: Spec, **style: Any) -> Spec:
        """A bar over the `span` of each period, from zero to the `y` of `encoding`."""
        inset = f"{0.08 if self.periods.height <= 150 else 0} * (datum.end_time - datum.start_time)"
        steps = [
            {"calculate": f"datum.start_time + {inset}", "as": "left"},
            {"calculate": f"datum.end_time - {inset}", "as": "right"},
        ]
        edges = {"x": self.x("left"), "x2": {"field": "right"}, "y2": {"datum": 0}}
        return mark("rect", edges | encoding, steps=steps, **style)

    def stretch(self, y: Spec) -> Spec:
        """The encoding of a rule over each row's `span`."""
        return {"y": y, "x": self.x("start_time"), "x2": {"field": "end_time"}}
