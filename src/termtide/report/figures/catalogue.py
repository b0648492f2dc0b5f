"""All the figures of one run."""

from collections.abc import Iterator

import polars as pl

from termtide.analysis.findings import Findings
from termtide.analysis.highlights import both_ways, of_subjects, subject_forecasts
from termtide.analysis.subjects import candidate_partitions
from termtide.forecast.result import Forecast
from termtide.lifecycles import Lifecycles
from termtide.report.figures import (
    bursts,
    corpus,
    diagnostics,
    forecast,
    lifecycles,
    topics,
    trends,
)
from termtide.report.figures.axis import TimeAxis
from termtide.report.figures.curves import term_panels, unit_of
from termtide.report.figures.figure import Figure
from termtide.terms import TermTable
from termtide.topics import Bursts

PANELS = 12
FEWEST_PERIODS = 3
"""Fewer make no curve worth drawing."""


def figures_of(findings: Findings) -> dict[str, Figure]:
    """The figures that the findings can support, by name, in the order of the page."""
    table = findings.table
    periods = table.periods if findings.corpus is None else findings.corpus.periods
    timeline, counts = TimeAxis(table.periods), f"{unit_of(table).noun.capitalize()}s"
    figures: list[Figure | None] = [
        corpus.period_totals(table)
        if findings.corpus is None
        else corpus.documents_by_period(periods)
    ]
    if table.observed.sum() < FEWEST_PERIODS:
        figures.append(trends.commonest_terms(findings.trends, counts))
    else:
        figures += [
            corpus.abstract_coverage(periods),
            corpus.text_length(table),
            top_terms(table, findings.trends.top_terms["key"].unique(maintain_order=True)),
            trends.trend_topics(findings.trends, timeline, counts),
        ]
    if findings.lifecycles is not None:
        partitions = candidate_partitions(findings.lifecycles)
        figures += [*lifecycles.cluster_figures(partitions), *evidence_figures(findings.lifecycles)]
    if findings.eras is not None:
        figures.append(lifecycles.era_bands(findings.eras, timeline))
    if findings.bursts is not None:
        figures += burst_figures(findings.bursts)
    if findings.forecast is not None:
        figures += _outlook_figures(findings, findings.forecast)
    return {figure.name: figure for figure in figures if figure is not None}


def leading_figure(findings: Findings, figures: dict[str, Figure]) -> str:
    """The name of the figure that best sums up the run."""
    if "topic-timeline" in figures and figures["topic-timeline"].tables["topics"].height > 2:
        return "topic-timeline"
    if findings.lifecycles is not None and findings.lifecycles.k > 1:
        return f"clusters-{findings.lifecycles.k}"
    return "commonest" if "commonest" in figures else "documents"


def top_terms(table: TermTable, keys: pl.Series) -> Figure | None:
    if keys.is_empty():
        return None
    caption = "Of the selected terms, leaving out words of general prose."
    return term_panels(_some(table, keys), "top-terms", "The commonest terms", caption)


def evidence_figures(result: Lifecycles) -> Iterator[Figure | None]:
    yield diagnostics.evidence_for_k(result)
    yield from (diagnostics.trajectories(result, raw=raw) for raw in (True, False))
    if result.smoothing is not None:
        yield diagnostics.smoothing_search(result.smoothing)
    yield diagnostics.sample_fits(result)


def burst_figures(result: Bursts) -> Iterator[Figure | None]:
    yield bursts.strongest_bursts(result)
    yield topics.topic_timeline(result)
    yield topics.size_against_growth(result)
    yield bursts.macd_lines(result)
    if result.fading.height:
        caption = "Terms that have lost much against their earlier level. All are in fading.csv."
        fading = _some(result.term_table, of_subjects(result.fading, result)["key"])
        yield term_panels(fading, "fading", "Fading terms", caption)


def _outlook_figures(findings: Findings, result: Forecast) -> Iterator[Figure | None]:
    yield forecast.backtest_errors(result)
    yield forecast.forest_accuracy(result)
    has_shares = result.terms["share"].is_not_null().any()
    if has_shares and findings.bursts is not None and result.topics.height:
        table = findings.bursts.topic_table
        current = result.topics.filter(horizon=result.horizon).select("key", "share_now")
        # The topics of one term's several bursts have nearly one curve.
        is_pinned, leaders = findings.bursts.topics["pinned", "key"]
        firsts = table.terms.with_columns(is_pinned).filter(leaders.is_first_distinct())
        topics = firsts.join(current, on="key", maintain_order="left").head(2 * PANELS)
        keys = topics.sort("pinned", "share_now", descending=True, maintain_order=True)["key"]
        caption = "Of the strongest topics, those that are largest now."
        if is_pinned.any():
            caption = f"Pinned topics come first. {caption}"
        yield forecast.forecast_panels(
            result.topics, _some(table, keys), "topic-forecasts", "Forecasts of topics", caption
        )
    rows = subject_forecasts(findings, result)
    yield forecast.chances_of_rising(result, rows)
    if has_shares and rows.height:
        keys = both_ways(rows, PANELS // 2)["key"]
        caption = "Terms that are likely to rise come first, and those likely to fall last."
        if keys.is_empty():
            keys = rows.sort("share", descending=True, maintain_order=True)["key"]
            caption = "No term is clearly likely to rise or fall, so these are the commonest."
        past, title = _some(findings.table, keys), "Forecasts of terms"
        yield forecast.forecast_panels(result.terms, past, "term-forecasts", title, caption)


def _some(table: TermTable, keys: pl.Series) -> TermTable:
    return table.take(table.rows_of(keys.head(PANELS).to_list()))
