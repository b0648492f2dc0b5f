"""All the figures of one run."""

from collections.abc import Iterator
from dataclasses import replace

import polars as pl

from termtide.analysis.curves import unit_of
from termtide.analysis.findings import Findings
from termtide.analysis.highlights import (
    LEADING_TOPICS,
    both_ways,
    headlines,
    leading_topics,
    term_outlooks,
)
from termtide.analysis.profiles import Profiles, profiles_of
from termtide.analysis.subjects import EMERGING, THEME, TOPIC
from termtide.forecast import Emerging, Forecast
from termtide.lifecycles import Lifecycles
from termtide.report.figures import bursts, corpus, diagnostics, forecast, lifecycles, topics
from termtide.report.figures.actors import actor_figures
from termtide.report.figures.axis import TimeAxis
from termtide.report.figures.curves import term_panels
from termtide.report.figures.figure import Figure
from termtide.report.figures.ridges import overview
from termtide.report.figures.themes import theme_figures
from termtide.report.figures.trends import commonest_terms, trend_topics
from termtide.terms import TermTable
from termtide.topics import Bursts

PANELS = 12
FEWEST_PERIODS = 3
"""Fewer make no curve worth drawing."""


def figures_of(
    findings: Findings, profiles: Profiles | None = None, leading: pl.DataFrame | None = None
) -> dict[str, Figure]:
    """The figures that the findings can support, by name, in the order of the page."""
    table, profiles = findings.table, profiles or profiles_of(findings, brief=True)
    leading = headlines(findings, profiles) if leading is None else leading
    periods = table.periods if findings.corpus is None else findings.corpus.periods
    timeline, counts = TimeAxis(table.periods), f"{unit_of(table).noun.capitalize()}s"
    figures: list[Figure | None] = [
        corpus.period_totals(table)
        if findings.corpus is None
        else corpus.documents_by_period(periods)
    ]
    if table.observed.sum() < FEWEST_PERIODS:
        figures.append(commonest_terms(findings.trends, counts))
    else:
        figures += [
            overview(leading, timeline, unit_of(table)),
            corpus.abstract_coverage(periods),
            corpus.text_length(table),
            corpus.venue_coverage(findings.venues, table.periods),
            top_terms(table, findings.trends.top_terms["key"].unique(maintain_order=True)),
            trend_topics(findings.trends, timeline, counts),
        ]
    if findings.themes is not None:
        figures += theme_figures(findings.themes, table.observed.sum() >= FEWEST_PERIODS)
    if findings.actors is not None:
        figures += actor_figures(findings.actors, timeline)
    if findings.lifecycles is not None:
        partitions = findings.partitions
        figures += [*lifecycles.cluster_figures(partitions), *evidence_figures(findings.lifecycles)]
    if findings.eras is not None:
        figures.append(lifecycles.era_bands(findings.eras, timeline))
    if findings.bursts is not None:
        figures += burst_figures(findings.bursts)
    if findings.emerging is not None:
        figures.append(emerging_panels(findings.emerging))
    if findings.forecast is not None:
        figures += _outlook_figures(findings, profiles, findings.forecast)
    return {figure.name: figure for figure in figures if figure is not None}


def leading_figure(findings: Findings, figures: dict[str, Figure]) -> str:
    """The name of the figure that best sums up the run."""
    k = 0 if findings.lifecycles is None else findings.lifecycles.k
    if k > 1 and findings.settings.only == ("lifecycles",):
        return f"clusters-{k}"
    return next(name for name in ("overview", "commonest", "documents") if name in figures)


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
        caption = "Terms far below their earlier level, lately or long since. See fading.csv."
        fading = _some(result.term_table, leading_topics(result.fading, result.topics)["key"])
        yield term_panels(fading, "fading", "Terms that have faded", caption)


def emerging_panels(result: Emerging) -> Figure | None:
    subjects = result.subjects.head(PANELS)
    if subjects.is_empty():
        return None
    table = result.table.take(range(subjects.height))
    table = replace(table, terms=table.terms.with_columns(subjects["term"]))
    caption, ids = "The likeliest to last come first.", subjects.select(EMERGING).to_series()
    return term_panels(table, "emerging", "Emerging subjects", caption, ids)


def _outlook_figures(
    findings: Findings, profiles: Profiles, result: Forecast
) -> Iterator[Figure | None]:
    yield forecast.backtest_errors(result)
    yield forecast.forest_accuracy(result)
    has_shares = result.terms["share"].is_not_null().any()
    surest = rows = term_outlooks(findings, profiles)
    if has_shares and findings.bursts is not None:
        table = findings.bursts.topic_table
        topics = findings.bursts.topics.with_columns(TOPIC, key=table.terms["key"], term="label")
        topics = topics.join(profiles.outlook, "subject", maintain_order="left")
        if both_ways(topics.head(LEADING_TOPICS), PANELS).height >= PANELS:
            surest = topics.head(LEADING_TOPICS).drop("key")
        topics = (
            topics.filter(pl.col("pinned") | ~pl.col("unclear"))
            .head(2 * PANELS)
            .sort("pinned", "size", descending=True, maintain_order=True)
        )
        caption = "Pinned topics come first. " * topics["pinned"].any()
        caption += "Of the strongest topics, those that are largest now and can be forecast."
        if topics.height:
            past, title = _some(table, topics["key"]), "Forecasts of topics"
            yield forecast.forecast_panels(
                result.topics, past, "topic-forecasts", title, caption, topics["subject"]
            )
    if has_shares and findings.themes is not None:
        table = findings.themes.table
        clear = profiles.outlook.filter(~pl.col("unclear"))
        named = findings.themes.themes.select(THEME, key=table.terms["key"])
        if (named := named.join(clear, "subject", maintain_order="left")).height:
            past, title = _some(table, named["key"]), "Forecasts of themes"
            caption = "The largest themes, without any whose interval is too wide to tell anything."
            yield forecast.forecast_panels(
                result.themes, past, "theme-forecasts", title, caption, named["subject"]
            )
    yield forecast.chances_of_rising(result, surest)
    if has_shares and rows.height:
        keys = both_ways(rows, PANELS // 2)["key"]
        caption = "Terms that are likely to rise come first, and those likely to fall last."
        if keys.is_empty():
            keys = rows.sort("share", descending=True, maintain_order=True)["key"]
            caption = "No term is clearly likely to rise or fall, so these are the commonest."
        past, title = _some(findings.table, keys), "Forecasts of terms"
        yield forecast.forecast_panels(result.terms, past, "term-forecasts", title, caption)


def _some(table: TermTable, keys: pl.Series) -> TermTable:
    return table.take_keys(keys.head(PANELS))
