"""Which terms the search box holds, and what it draws them with."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain

import numpy as np
import polars as pl

from termtide.analysis.findings import Findings
from termtide.report.figures.curves import term_curves, term_panels
from termtide.report.figures.figure import Figure
from termtide.report.figures.packing import evenly
from termtide.report.figures.theme import SERIES
from termtide.report.page.groups import Group
from termtide.terms import TermTable

MOST_TERMS = 8_000
MOST_CELLS = 1_000_000
LABELLED_TERMS = 60
"""A figure of more terms than this does not name them."""
LEADING_TERMS = 12
FEATURED_BURSTS = 1_000


def searchable(findings: Findings, figures: Iterable[Figure], groups: Sequence[Group]) -> TermTable:
    """As many terms as a page has room for: those in its results, then the commonest selected."""
    table = findings.table
    keys = list(dict.fromkeys(_featured(findings, figures, groups)))
    featured = pl.DataFrame({"key": keys}, {"key": pl.String}).with_row_index("place")
    ranked = (
        table.terms.select("key", "selected", "documents")
        .with_row_index("row")
        .join(featured, on="key", how="left")
        .sort(
            "place",
            "selected",
            "documents",
            "row",
            descending=[False, True, True, False],
            nulls_last=True,
        )
    )
    room = min(MOST_TERMS, MOST_CELLS // table.periods.height)
    return table.take(ranked["row"].head(room).to_numpy())


def _featured(
    findings: Findings, figures: Iterable[Figure], groups: Sequence[Group]
) -> Iterator[str]:
    """The keys that a reader can click, those in plain view first."""
    for table in chain.from_iterable(figure.tables.values() for figure in figures):
        if "key" in table and table["key"].n_unique() <= LABELLED_TERMS:
            yield from table["key"].unique(maintain_order=True)
    for place in range(LEADING_TERMS):
        yield from (group.keys[place] for group in groups if place < len(group.keys))
    yield from chain.from_iterable(group.keys for group in groups)
    if findings.bursts is not None:
        yield from findings.bursts.bursts["key"].head(FEATURED_BURSTS)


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
