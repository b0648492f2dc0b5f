"""Puts the page together."""

from collections.abc import Mapping
from functools import cache
from importlib.metadata import version
from pathlib import PurePath
from typing import Any

import jinja2
import numpy as np
import polars as pl

from termtide import wording
from termtide.analysis import highlights
from termtide.analysis.findings import Findings
from termtide.analysis.subjects import LISTED_BURSTS, LISTED_TOPICS, candidate_partitions
from termtide.analysis.tables import TABLES, define
from termtide.analysis.timeline import Timeline
from termtide.corpus.summary import RULES
from termtide.forecast.result import METRICS, MODELS
from termtide.report.figures.catalogue import figures_of, leading_figure
from termtide.report.figures.comparison import Compared, comparison_figures, leading_terms
from termtide.report.figures.curves import unit_of
from termtide.report.figures.figure import Figure
from termtide.report.figures.theme import colours_in_time
from termtide.report.page import assets
from termtide.report.page.payload import pack
from termtide.report.page.search import first_terms, search_figures, searchable
from termtide.report.page.subjects import subject_tables
from termtide.terms import distinct

MOST_BYTES = 9_500_000
LISTED_DIFFERENCES = 50


def render_page(findings: Findings) -> str:
    """The text of report.html: one file that works offline and is under 10 MB."""
    partitions = [] if findings.lifecycles is None else candidate_partitions(findings.lifecycles)
    figures = figures_of(findings)
    terms = searchable(findings, figures.values())
    figures |= search_figures(terms)
    unit = unit_of(findings.table)
    context = {
        "findings": findings,
        "timeline": Timeline(findings.table.periods),
        "noun": unit.noun,
        "unit": unit,
        "limits": highlights.limits_of(findings),
        "leading": leading_figure(findings, figures),
        "definitions": {"terms": findings.table.take([]).to_frame(), **findings.tables},
        "partitions": partitions,
        "first_terms": first_terms(findings),
    }
    while True:
        tables = subject_tables(findings, terms)
        page = _fill("report.html", figures, tables, searchable=len(terms), **context)
        if len(page.encode()) <= MOST_BYTES or not len(terms):
            return page
        terms = terms.take(np.arange(len(terms) // 2))


def render_comparison(comparison: Compared) -> str:
    """The text of the page that sets two corpora side by side."""
    return _fill(
        "comparison.html",
        {figure.name: figure for figure in comparison_figures(comparison)},
        {},
        comparison=comparison,
        differing=leading_terms(comparison, "more_in", LISTED_DIFFERENCES),
        earlier=leading_terms(comparison, "first", LISTED_DIFFERENCES),
        definitions={"comparison": comparison.terms, "compared_periods": comparison.periods},
    )


def _fill(
    template: str, figures: Mapping[str, Figure], tables: Mapping[str, pl.DataFrame], **context: Any
) -> str:
    """A template, with the styles, scripts and data that make it stand alone."""
    scripts = assets.scripts()
    return (
        _environment()
        .get_template(template)
        .render(
            figures=figures,
            payload=pack(figures.values(), tables),
            styles=assets.styles(),
            scripts=scripts,
            policy=assets.security_policy(scripts),
            **context,
        )
    )


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        extensions=["jinja2.ext.do"],
        bytecode_cache=assets.TemplateCache(),
    )
    environment.filters |= {
        "amount": wording.amount,
        "percent": wording.percent,
        "counted": wording.counted,
        "listed": wording.listed,
        "file_name": lambda path: PurePath(path).name,
    }
    environment.globals |= {
        "colours_in_time": colours_in_time,
        "version": version("termtide"),
        "define": define,
        "TABLES": TABLES,
        "RULES": RULES,
        "highlights": highlights,
        "distinct": distinct,
        "MODELS": MODELS,
        "METRICS": METRICS,
        "LISTED_BURSTS": LISTED_BURSTS,
        "LISTED_TOPICS": LISTED_TOPICS,
    }
    return environment
