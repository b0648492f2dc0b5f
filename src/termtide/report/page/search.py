"""Which terms the search box holds, and what it draws them with."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from termtide.analysis.findings import Findings
from termtide.analysis.subjects import LEADING_TERMS, page_terms
from termtide.report.figures.curves import term_curves, term_panels
from termtide.report.figures.figure import Figure
from termtide.report.figures.packing import evenly
from termtide.report.figures.theme import SERIES
from termtide.terms import TermTable

LABELLED_TERMS = 60
"""A figure of more terms than this does not name them."""


def searchable(findings: Findings, figures: Iterable[Figure]) -> TermTable:
    """The terms that figures name, then those whose documents were looked up."""
    tables = (table for figure in figures for table in figure.tables.values() if "key" in table)
    named = [table["key"] for table in tables if table["key"].n_unique() <= LABELLED_TERMS]
    terms = findings.evidence.subjects["subject"].str.extract("(?s)^term:(.*)").drop_nulls()
    keys = page_terms(findings.table, *named, terms)["key"]
    return findings.table.take(findings.table.rows_of(keys.to_list()))


def search_figures(terms: TermTable) -> dict[str, Figure]:
    """Figures without rows, which the page's scripts fill with those of the chosen terms."""
    sample = terms.take(np.zeros(len(SERIES) if len(terms) else 0, np.intp))
    figures = term_curves(sample, "search"), term_panels(sample, "search-panels", "Terms", "")
    return {
        figure.name: replace(figure, tables={"curves": figure.tables["curves"].clear()})
        for figure in figures
    }


def first_terms(findings: Findings) -> list[str]:
    """The keys that the search box starts with: a few that peak at different times."""
    keys = findings.trends.top_terms["key"].unique(maintain_order=True).head(3)
    if findings.bursts is not None and findings.bursts.topics.height >= 3:
        keys = findings.bursts.topics.head(LEADING_TERMS).sort("order")["key"]
    elif findings.lifecycles is not None and findings.lifecycles.k > 1:
        keys = findings.lifecycles.members.filter(rank=1)["key"]
    return keys.gather(evenly(np.arange(len(keys)), 3)).unique(maintain_order=True).to_list()
