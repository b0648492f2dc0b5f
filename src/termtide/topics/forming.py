"""The last step: the user's rules applied to the groups, and each topic's figures."""

import polars as pl

from termtide.bursts import Detection, find_bursts
from termtide.bursts.curves import label_periods
from termtide.settings import BurstSettings, takes
from termtide.terms import TermTable
from termtide.terms.subject_rules import read_rules
from termtide.topics.arranging import arrange
from termtide.topics.grouping import Groups, group_bursts
from termtide.topics.measuring import measure
from termtide.topics.result import Bursts

_BURST_COLUMNS = (
    *("key", "term", "start", "peak", "end", "strength", "q_value", "topic", "ongoing", "ratio"),
    *("share", "baseline", "documents", "macd", "kleinberg", "generic", "repeats"),
)
_TOPIC_COLUMNS = (
    *("topic", "label", "terms", "start", "peak", "end", "ongoing", "strength", "q_value", "ratio"),
    *("key", "acronym", "median", "documents", "size", "growth", "growing", "order", "pinned"),
    *("drawn", "state"),
)


@takes(BurstSettings)
def detect_bursts(table: TermTable, *, settings: BurstSettings) -> Bursts:
    """Find when terms burst, group the bursts into topics, and list the terms that are fading.

    Args:
        table: The counts, from `count_terms` or any other term table.

    Raises:
        NotEnoughData: Fewer than three periods have documents, or no term is selected.

    >>> counts = [[5, 4, 6, 40, 45, 5, 4, 6], [20, 22, 19, 21, 20, 18, 22, 20]]
    >>> table = tt.TermTable.from_counts(counts, terms=["laser", "wave"], documents=[500] * 8)
    >>> tt.detect_bursts(table, topics={"Lasers": "laser"}).topics["label", "start", "end"].rows()
    [('Lasers', '3', '4')]
    """
    detection = find_bursts(table, settings=settings)
    groups = group_bursts(table, detection, settings=settings)
    return form_topics(table, detection, groups, settings=settings)


def form_topics(
    table: TermTable, detection: Detection, groups: Groups, *, settings: BurstSettings
) -> Bursts:
    """Name, merge, pin and hide the groups as `settings.topics` asks."""
    rules, warnings = read_rules(settings.topics, table, "topic")
    found = detection.bursts.drop("rank").hstack(groups.bursts)
    topics = arrange(table, found, rules, settings)
    labels = set(topics["label"])
    warnings += [
        f"The topic {rule.label} has no burst. Pin it to follow it anyway."
        for rule in rules
        if not rule.hide and rule.label not in labels
    ]
    curves = groups.curves.recall(table, topics, settings.burst_method == "scan")
    members = (
        topics.select("topic", "counted", key="keys", term="terms")
        .explode("key", "term", empty_as_null=False)
        .select("topic", "key", "term", counted=pl.col("key").is_in(pl.col("counted")))
    )
    topic_of = (
        topics["topic", "burst"].explode("burst", empty_as_null=False).drop_nulls().sort("burst")
    )
    found = found.hstack([topics["topic"].clear(len(found)).scatter(*topic_of["burst", "topic"])])
    topics = measure(curves, topics, found, settings).with_columns(
        pl.col("terms").list.join("; "),
        order=pl.struct("median", "peak", "topic").rank("ordinal").cast(pl.Int64),
    )
    if not topics["drawn"].any():
        topics = topics.with_columns(drawn=_spread_over_time(topics, settings.drawn_topics))
    return Bursts(
        bursts=label_periods(found, table).select(_BURST_COLUMNS),
        topics=label_periods(topics, table).select(_TOPIC_COLUMNS),
        members=members,
        fading=detection.fading,
        coverage_effects=detection.coverage_effects,
        topic_table=curves.table,
        term_table=table,
        tested=detection.tested,
        settings=settings,
        warnings=(*detection.warnings, *warnings),
    )


def _spread_over_time(topics: pl.DataFrame, count: int) -> pl.Series:
    """Pinned topics, then by turns the strongest of each fifth of the time in which topics peak."""
    peak = pl.col("peak")
    fifth = 5 * (peak - peak.min()) // (peak.max() - peak.min() + 1)
    turn = pl.int_range(pl.len()).over(fifth)
    is_strong = pl.col("topic") <= 4 * count
    place = pl.struct(
        ~pl.col("pinned"), is_strong.not_().alias("weak"), turn.alias("turn"), "topic"
    )
    return topics.select(pl.col("pinned") | (place.rank("ordinal") <= count)).to_series()
