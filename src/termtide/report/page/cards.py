"""The cards of topics, and their sparklines."""

from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from termtide.analysis.highlights import at_horizon, calls_directions
from termtide.analysis.subjects import LISTED_TOPICS
from termtide.forecast.result import Forecast
from termtide.report.figures.axis import TimeAxis
from termtide.report.figures.curves import rates, unit_of
from termtide.topics import Bursts

SPARK_POINTS = 240


def topic_cards(result: Bursts, forecast: Forecast | None) -> list[dict[str, Any]]:
    """The rows of `result.topics`, each with its `curve`, `members`, `example` and `outlook`."""
    table = result.topic_table.take(np.arange(min(len(result.topic_table), LISTED_TOPICS)))
    timeline, unit = TimeAxis(table.periods), unit_of(table)
    first, last = timeline.extent
    across = (100 * (table.times - first) / (last - first))[table.observed]
    edges = ((pl.col("start_time", "end_time") - first) * 100 / (last - first)).round(2)
    topics = result.topics.head(len(table)).with_columns(timeline.span()).with_columns(edges)
    members = result.members.rows_by_key("topic", named=True)
    examples = result.examples.rows_by_key("topic", named=True)
    outlooks = {}
    if forecast is not None and calls_directions(rows := at_horizon(forecast, forecast.topics)):
        outlooks = rows.rows_by_key("key", named=True, unique=True)
    return [
        topic
        | {
            "curve": _polyline(across, line[table.observed]),
            "size": unit.text(topic["size"]) if topic["size"] else None,
            "members": members.get(topic["topic"], []),
            "example": next(iter(examples.get(topic["topic"], [])), None),
            "outlook": outlooks.get(key),
        }
        for topic, key, line in zip(
            topics.iter_rows(named=True), table.terms["key"], rates(table)[1], strict=True
        )
    ]


def _polyline(across: NDArray[np.float64], values: NDArray[np.float64]) -> list[str]:
    """Points in a square of side 100, with the peak at its top."""
    down = 100 - 96 * values / (values.max() or 1)
    step = -(-len(values) // SPARK_POINTS)
    return [f"{x:.1f},{y:.0f}" for x, y in zip(across[::-step], down[::-step], strict=True)]
