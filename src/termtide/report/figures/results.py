"""The figures of any one result, for a notebook."""

from collections.abc import Iterable, Sequence

import polars as pl

from termtide.actors import Actors
from termtide.analysis.findings import Findings
from termtide.analysis.trends import Trends
from termtide.corpus import Corpus
from termtide.errors import InputError, SettingError
from termtide.forecast import Emerging, Forecast
from termtide.lifecycles import Eras, Lifecycles, Smoothing
from termtide.report.figures import catalogue, corpus, diagnostics, forecast, lifecycles, trends
from termtide.report.figures.actors import actor_figures
from termtide.report.figures.axis import TimeAxis
from termtide.report.figures.comparison import Compared, comparison_figures
from termtide.report.figures.curves import term_curves
from termtide.report.figures.figure import Figure
from termtide.report.figures.theme import SERIES
from termtide.report.figures.themes import theme_figures
from termtide.results import Result
from termtide.terms import TermTable
from termtide.themes import Themes
from termtide.topics import Bursts


def figures_of_result(result: object, terms: Sequence[str]) -> dict[str, Figure]:
    """By name, the most telling first. With `terms`, just the figure of their curves."""
    figures = [term_curves(_find(result, terms))] if terms else _figures(result)
    return {figure.name: figure for figure in figures if figure is not None}


def _figures(result: object) -> Iterable[Figure | None]:
    match result:
        case Findings():
            figures = catalogue.figures_of(result)
            return [figures[catalogue.leading_figure(result, figures)], *figures.values()]
        case Corpus():
            periods = result.periods
            return corpus.documents_by_period(periods), corpus.abstract_coverage(periods)
        case TermTable():
            subjects = result.terms.filter("subject").sort(-pl.col("documents"), "key")
            commonest = catalogue.top_terms(result, subjects["key"])
            return commonest, corpus.period_totals(result), corpus.text_length(result)
        case Lifecycles():
            return *lifecycles.cluster_figures([result]), *catalogue.evidence_figures(result)
        case Smoothing():
            return diagnostics.smoothed_curves(result), diagnostics.smoothing_search(result)
        case Eras():
            return [lifecycles.era_bands(result)]
        case Bursts():
            return catalogue.burst_figures(result)
        case Themes():
            return theme_figures(result, result.table.observed.sum() >= catalogue.FEWEST_PERIODS)
        case Actors():
            return actor_figures(result, TimeAxis(result.periods))
        case Forecast():
            rows = result.terms.filter(horizon=result.horizon)
            return (
                forecast.chances_of_rising(result, rows.filter(pl.col("p_rise").n_unique() > 1)),
                forecast.backtest_errors(result),
                forecast.forest_accuracy(result),
            )
        case Emerging():
            return [catalogue.emerging_panels(result)]
        case Trends():
            return [trends.commonest_terms(result, "Documents")]
        case Compared():
            return comparison_figures(result)
        case Result() if isinstance(table := getattr(result, "table", None), TermTable):
            return [term_curves(table)]
    raise InputError(
        f"plot cannot draw a {type(result).__name__}. Give it an analysis, or one of its results."
    )


def _find(result: object, terms: Sequence[str]) -> TermTable:
    """The counts of these terms."""
    table = result.table if isinstance(result, Findings | Lifecycles) else result
    if not isinstance(table, TermTable):
        raise SettingError(
            "plot draws terms from a term table or an analysis. Give it one of these."
        )
    if len(terms) > len(SERIES):
        raise SettingError(
            f"plot can tell {len(SERIES)} terms apart, not {len(terms)}. Give fewer."
        )
    if table.concordance is not None:
        keys = table.concordance.keys_of(terms)
        return table.concordance.tabulate([[key] for key in keys], list(terms))
    rows = table.rows_named(terms)
    for term in (term for term in terms if term not in rows):
        raise InputError(f"The term table has no term {term!r}. Its `terms` lists those it has.")
    return table.take([rows[term] for term in terms])
