"""Each topic's figures: when it was in use, in how many documents, and where it stands now."""

import numpy as np
import polars as pl

from termtide.arrays import Floats, Mask
from termtide.bursts.curves import observed, spans_of, total
from termtide.bursts.states import FALLING, RISING, latest_periods
from termtide.bursts.tuning import CHANGE
from termtide.settings import BurstSettings
from termtide.terms import TermTable
from termtide.topics.documents import TopicCurves


def measure(
    traced: TopicCurves, topics: pl.DataFrame, found: pl.DataFrame, settings: BurstSettings
) -> pl.DataFrame:
    """`topics` with their figures. `found` has all bursts.

    A topic's own time ends halfway to any other burst of its first term, so a topic is past once
    its word has burst again. The published methods know neither this nor turns.
    """
    table, is_scan = traced.table, settings.burst_method == "scan"
    others = found["row", "start", "end", "topic"].filter(is_scan)
    start, end, begins, ends = map(pl.col, ("start", "end", "start_other", "end_other"))
    times = (
        topics.lazy()
        .select("topic", "start", "end", pl.col("row").list.first())
        .join(others.lazy(), "row", "left", suffix="_other", maintain_order="left")
        .with_columns(is_other=pl.col("topic").ne_missing(pl.col("topic_other")))
        .group_by("topic", maintain_order=True)
        .agg(
            since=((ends + start) // 2 + 1).filter("is_other", ends < start).max(),
            until=((end + begins) // 2 + 1).filter("is_other", begins > end).min(),
            start=begins.is_not_null().any() * start.first(),
            stop=pl.when(begins.is_not_null().any()).then(end.first() + 1),
        )
        .collect()
    )
    own, span = (
        spans_of(times.select(start=pl.col(a).fill_null(0), stop=pl.col(b).fill_null(2**16)), table)
        for a, b in (("since", "until"), ("start", "stop"))
    )
    passed = np.cumsum(traced.shares * span, axis=1)
    is_current, state = times["until"].is_null(), pl.col("state")
    states = traced.states.with_columns(
        pl.when(is_current).then(pl.col("size", "growth")),
        state=pl.when(is_current).then(state).otherwise(pl.lit("past")),
    )
    return topics.hstack(states).with_columns(
        median=(passed < passed[:, -1:] / 2).sum(axis=1),
        documents=total(observed(table, table.documents), own).astype(np.int64),
        growing=state.is_in(RISING) if is_scan else _grows(table, states["growth"].to_numpy()),
        ongoing=pl.col("ongoing") & ~(state.is_in(FALLING) & is_scan),
    )


def _grows(table: TermTable, growth: Floats) -> Mask:
    """Like the published methods themselves, this allows for no noise but that of sampling."""
    documents, width = observed(table, table.documents), latest_periods(table)
    sides = documents[:, -2 * width :].reshape(-1, 2, width).sum(axis=2)
    return np.log(growth) > np.maximum(2 * np.sqrt((1 / (sides + 0.5)).sum(axis=1)), np.log(CHANGE))
