"""Plain descriptions of a term table: the commonest terms and keywords, and each period's own."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from termtide.results import Result
from termtide.store import stage
from termtide.terms import TermTable, count_keywords, list_merges
from termtide.terms.prominence import ABOUTNESS
from termtide.terms.relations import are_inside
from termtide.terms.suggestions import list_spellings

TOP_TERMS = 20
MOST_KEYWORDS = 10_000
TOPICS_PER_PERIOD = 3
FEWEST_DOCUMENTS = 5
CHUNK = 20_000
QUARTILES = ("first_quartile", "median", "third_quartile")


@dataclass(frozen=True, eq=False, repr=False)
class Trends(Result):
    """Small tables about the selected terms. Periods are given by their labels.

    Nearly every long text holds every common word, so there occurrences stand for documents.
    """

    top_terms: pl.DataFrame
    """The terms in most documents, a row per term and observed period: `rank` (from 1), `key`,
    `term`, `period`, `documents`, `occurrences`, `share`, `adjusted_share`."""
    trend_topics: pl.DataFrame
    """For each period, the subjects that vary most over time among those whose median document
    falls in it, in order of time: `key`, `term`, `documents`, `first_quartile`, `median`,
    `third_quartile` (periods), and `rank` (from 1 within a median period)."""
    merges: pl.DataFrame
    """A row per `variant` that is counted under another `term`, with its `key` and `documents`."""
    keywords: pl.DataFrame | None
    """The author keywords, commonest first: `rank`, `key`, `keyword`, `documents`, `share` (of the
    documents that have keywords), the periods `first`, `median` and `last`, and `variants`."""

    def to_frame(self) -> pl.DataFrame:
        return self.trend_topics


def describe_trends(table: TermTable) -> Trends:
    """The commonest subjects and keywords, and the subjects that belong to each period."""
    keywords, concordance = None, table.concordance
    if concordance is not None and concordance.tokens.keywords.height:
        keywords = _list_keywords(count_keywords(concordance.corpus, table.settings))
        keywords = keywords.with_columns(_as_in_text(keywords, table.terms))
    return Trends(*_leading_terms(table), list_merges(table), keywords)


@stage()
def _leading_terms(table: TermTable) -> tuple[pl.DataFrame, pl.DataFrame]:
    selected = table.terms["subject"].to_numpy()
    return _top_terms(table, selected), _trend_topics(table, selected)


@stage()
def _list_keywords(table: TermTable) -> pl.DataFrame:
    order = table.terms.with_row_index().sort("documents", "key", descending=[True, False])["index"]
    top, labels = table.take(order[:MOST_KEYWORDS].to_numpy()), table.periods["period"]
    passed, total = top.documents.cumsum(axis=1), top.terms["documents"].to_numpy()[:, None]
    reached = {"first": 1, "median": total / 2, "last": total}
    return top.terms.select(
        pl.int_range(1, pl.len() + 1).alias("rank"),
        "key",
        pl.col("term").alias("keyword"),
        "documents",
        (pl.col("documents") / int(table.stratum_documents[:, 1:].sum())).alias("share"),
        *(labels.gather((passed < n).sum(axis=1)).alias(name) for name, n in reached.items()),
        list_spellings(top).alias("variants"),
    )


def _as_in_text(keywords: pl.DataFrame, terms: pl.DataFrame) -> pl.Series:
    """Databases give keywords capitals that mark no name. The running text knows better, even from
    the singular of a plural, but for an acronym such as MAP."""
    keyword, term = pl.col("keyword"), pl.col("term")
    labels = terms.select(term, lower=term.str.to_lowercase()).unique("lower", keep="first")
    same = keyword.str.to_lowercase().replace_strict(labels["lower"], labels["term"], default=None)
    other_form = pl.col("key").replace_strict(terms["key"], terms["term"], default=None)
    small = keyword.str.head(1).str.to_lowercase() + keyword.str.slice(1)
    is_small = other_form.str.head(2) == small.str.head(2)
    written = pl.coalesce(same, pl.when(is_small).then(small), keyword)
    is_word = keyword.str.contains(r"\p{Ll}| ")
    return keywords.select(keyword=pl.when(is_word).then(written).otherwise(keyword)).to_series()


def _top_terms(table: TermTable, selected: NDArray[np.bool_]) -> pl.DataFrame:
    order = np.argsort(-table.terms[table.measure].to_numpy(), kind="stable")
    top = table.take(order[selected[order]][:TOP_TERMS])
    return top.curves(rank=pl.int_range(1, len(top) + 1, eager=True))


def _trend_topics(table: TermTable, selected: NDArray[np.bool_]) -> pl.DataFrame:
    rows = np.flatnonzero(selected & (table.terms["documents"].to_numpy() >= FEWEST_DOCUMENTS))
    chunks = np.array_split(rows, len(rows) // CHUNK + 1)
    labels = table.periods["period"]
    rank = pl.int_range(1, pl.len() + 1).over("median")
    leading = (
        pl.concat(_quartiles(table.take(chunk)) for chunk in chunks)
        .sort("median", -pl.col("variation"), "key")
        .filter(rank <= 5 * TOPICS_PER_PERIOD)
    )
    return (
        leading.filter(_is_new(leading))
        .with_columns(rank=rank)
        .filter(pl.col("rank") <= TOPICS_PER_PERIOD)
        .with_columns(pl.lit(labels).gather(pl.col(name)).alias(name) for name in QUARTILES)
        .drop("variation")
    )


def _is_new(ranked: pl.DataFrame) -> pl.Series:
    """Whether each term neither holds nor is part of one that ranks above it in its period."""
    nested = (are_inside(own["key"].to_list()) for own in ranked.partition_by("median"))
    is_new = [not row.any() for inside in nested for row in np.tril(inside | inside.T)]
    return pl.Series(is_new, dtype=pl.Boolean)


def _quartiles(table: TermTable) -> pl.DataFrame:
    """Each term's quartile periods, and its deviance from a constant share. That counts for less
    if no title or keyword has the term, since in a small corpus stray words vary as much."""
    counts, exposure = table.counts, table.exposure
    passed = counts.cumsum(axis=1)
    rate = counts.sum(axis=1) / exposure.sum(axis=1)
    rows, columns = np.nonzero(counts)
    seen = counts[rows, columns]
    excess = seen * np.log(seen / (rate[rows] * exposure[rows, columns]))
    worth = ABOUTNESS if table.settings.learn_generic else pl.lit(1)
    return table.terms.select(
        *("key", "term", "documents"),
        *(
            pl.Series(name, (4 * passed < fourths * passed[:, -1:]).sum(axis=1))
            for fourths, name in enumerate(QUARTILES, 1)
        ),
        variation=worth * pl.Series(np.bincount(rows, excess, len(table)), dtype=pl.Float64),
    )
