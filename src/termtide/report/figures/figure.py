"""A figure, defined once for the page, the notebook and print."""

import json
from dataclasses import dataclass
from typing import Any

import polars as pl
import polars.selectors as cs

from termtide.report.figures.axis import TimeAxis
from termtide.report.figures.marks import Spec
from termtide.report.figures.theme import CONFIG

VEGA_LITE = "6.4"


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
        return {name: json.loads(table.write_json()) for name, table in self.tables.items()}

    def flat_tables(self) -> dict[str, pl.DataFrame]:
        """The tables with a row per point, by the names of their files."""
        return {
            self.file_name(name): table.explode(cs.list())
            if table.select(cs.list()).width
            else table
            for name, table in self.tables.items()
        }

    def file_name(self, table: str) -> str:
        return self.name if table == next(iter(self.tables)) else f"{self.name}-{table}"
