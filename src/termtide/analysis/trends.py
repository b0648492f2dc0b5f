"""Plain descriptions of a term table: the commonest terms, and each period's own."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from termtide.results import Result
from termtide.store import stage
from termtide.terms import TermTable, relate

TOP_TERMS = 20
TOPICS_PER_PERIOD = 3
FEWEST_DOCUMENTS = 5
CHUNK = 20_000
QUARTILES = ("first_quartile", "median", "third_quartile")


@dataclass(frozen=True, eq=False, repr=False)
class Trends(Result):
    """Two small tables about the selected terms. Periods are given by their labels.

    Nearly every long text holds every common word, so there occurrences stand for documents.
    """

    top_terms: pl.DataFrame
    """The terms in most documents, a row per term and observed period: `rank` (from 1), `key`,
    `term`, `period`, `documents`, `occurrences`, `share`, `adjusted_share`."""
    trend_topics: pl.DataFrame
    """For each period, the terms that vary most over time among those whose median document falls
    in it, in order of time: `key`, `term`, `documents`, `first_quartile`, `median`,
    `third_quartile` (periods), and `rank` (from 1 within a median period)."""

    def to_frame(self) -> pl.DataFrame:
        return self.trend_topics


@stage()
def describe_trends(table: TermTable) -> Trends:
    """The commonest terms, and those that belong to each period, among the subjects."""
    selected = table.terms["subject"].to_numpy()
    return Trends(_top_terms(table, selected), _trend_topics(table, selected))


def _top_terms(table: TermTable, selected: NDArray[np.bool_]) -> pl.DataFrame:
    order = np.argsort(-table.terms[table.measure].to_numpy(), kind="stable")
    top = table.take(order[selected[order]][:TOP_TERMS])
    return curves(top, rank=pl.int_range(1, len(top) + 1, eager=True))


def curves(table: TermTable, **labels: pl.Series) -> pl.DataFrame:
    """A row per term and period that has documents, zeros included. `labels` are first columns."""
    rows, columns = np.nonzero(np.broadcast_to(table.observed, table.documents.shape))
    measures = ("documents", "occurrences", "share", "adjusted_share")
    terms = table.terms.with_columns(**labels).select(*labels, "key", "term")
    return terms[rows].with_columns(
        table.periods["period"].gather(columns),
        *(pl.Series(name, getattr(table, name)[rows, columns]) for name in measures),
    )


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
    nested = (relate(own["key"].to_list()).inside for own in ranked.partition_by("median"))
    is_new = [not row.any() for inside in nested for row in np.tril(inside | inside.T)]
    return pl.Series(is_new, dtype=pl.Boolean)


def _quartiles(table: TermTable) -> pl.DataFrame:
    """Each term's quartile periods, and its deviance from a constant share."""
    counts, exposure = table.counts, table.exposure
    passed = counts.cumsum(axis=1)
    rate = counts.sum(axis=1) / exposure.sum(axis=1)
    rows, columns = np.nonzero(counts)
    seen = counts[rows, columns]
    excess = seen * np.log(seen / (rate[rows] * exposure[rows, columns]))
    return table.terms.select("key", "term", "documents").with_columns(
        *(
            pl.Series(name, (4 * passed < fourths * passed[:, -1:]).sum(axis=1))
            for fourths, name in enumerate(QUARTILES, 1)
        ),
        variation=pl.Series(np.bincount(rows, excess, len(table)), dtype=pl.Float64),
    )
