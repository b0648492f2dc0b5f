"""A figure, defined once for the page, the notebook and print."""

import json
import re
from dataclasses import dataclass, field
from itertools import filterfalse
from typing import Any

import polars as pl
import polars.selectors as cs

from termtide.report.figures.axis import TimeAxis
from termtide.report.figures.marks import Spec, printable
from termtide.report.figures.theme import CONFIG

VEGA_LITE = "6.4"
_FOR_DRAWING = re.compile("subject|panel|row|_.*|.*_time|label_side")


@dataclass(frozen=True, eq=False)
class Figure:
    """A Vega-Lite chart and the tables that it draws.

    Terms and titles stand only in the tables, so that they can never be read as code. The chart is
    a plain dictionary because building and validating Altair's objects is too slow for a page.
    """

    name: str
    title: str
    caption: str
    chart: Spec
    tables: dict[str, pl.DataFrame]
    """By the names that the chart uses; the first is its default. A curve may be packed into one
    row, with its points in list columns."""
    timeline: TimeAxis | None = None
    headings: dict[str, str] = field(default_factory=dict)
    """What a saved table calls a column, where its name would not tell the unit."""

    @property
    def has_subjects(self) -> bool:
        """Whether its marks lead to profiles."""
        return any(
            table.height and ("key" in table or "subject" in table)
            for table in self.tables.values()
        )

    def spec(self) -> Spec:
        """The whole specification but for its data. The page sets `narrow` on a small screen."""
        values: dict[str, Any] = {"narrow": False}
        if self.timeline is not None:
            values |= self.timeline.parameters
        return {
            "$schema": f"https://vega.github.io/schema/vega-lite/v{VEGA_LITE}.json",
            "description": self.title,
            "params": [{"name": name, "value": value} for name, value in values.items()],
            "data": {"name": next(iter(self.tables))},
            **self.chart,
            "config": CONFIG,
        }

    def datasets(self) -> dict[str, list[dict[str, Any]]]:
        """The tables as JSON would hold them, without NaN."""
        return {
            name: json.loads(table.with_columns(printable(cs.string())).write_json())
            for name, table in self.tables.items()
        }

    def saved_columns(self, name: str) -> dict[str, str]:
        """The columns of a table that hold data, not places in the drawing, with headings."""
        columns = filterfalse(_FOR_DRAWING.fullmatch, self.tables[name].columns)
        return {column: self.headings.get(column, column) for column in columns}

    def saved_tables(self) -> dict[str, pl.DataFrame]:
        """The data with a row per point, by the names of their files."""
        saved: dict[str, pl.DataFrame] = {}
        for name, table in self.tables.items():
            flat = table.explode(cs.list()) if table.select(cs.list()).width else table
            columns = self.saved_columns(name)
            saved[f"{self.name}-{name}" if saved else self.name] = flat[list(columns)].rename(
                columns
            )
        return saved
