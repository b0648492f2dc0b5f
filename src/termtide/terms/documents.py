"""Sets of documents as a term table, so that every analysis works on themes and actors too."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from termtide.concordance.cells import Cells
from termtide.corpus import Corpus
from termtide.terms.coverage import Coverage, place_venues
from termtide.terms.table import Concordance, TermTable


def tabulate_documents(
    concordance: Concordance, members: pl.DataFrame, names: Sequence[str]
) -> TermTable:
    """A table with a row for each of `names`. `members` has a row for each `record` of each
    `group`, which is a place in `names`.

    A short text is in such a set as surely as a long one, so shares do not allow for length. The
    table has no concordance, because its keys are no phrases.
    """
    corpus = concordance.corpus
    dated = members.select("group", "record").join(corpus.metadata(), "record")
    counts = np.zeros((len(names), corpus.periods.height), np.int64)
    np.add.at(counts, (dated["group"].to_numpy(), dated["period"].to_numpy()), 1)
    periods = corpus.periods.with_columns(tokens=concordance.tokens.stratum_tokens.sum(axis=1))
    table = TermTable.from_counts(counts, terms=names, documents=periods["documents"].to_numpy())
    return replace(
        table,
        terms=table.terms.with_columns(selected=True, subject=True, generic=False),
        periods=periods.select(table.periods.columns),
    )


def cover_documents(corpus: Corpus, members: pl.DataFrame, table: TermTable) -> Coverage:
    """The same sets by venue. `table` is the one that `tabulate_documents` made of `members`."""
    venues, places = place_venues(corpus)
    counts = np.zeros((len(table), len(venues)), np.int64)
    np.add.at(counts, (members["group"].to_numpy(), places[members["record"]]), 1)
    used = corpus.metadata()
    sizes = used.select(venue=places[used["record"]], period="period", stratum=0)
    sizes = sizes.group_by(sizes.columns).len().sort(sizes.columns).cast(pl.Int64)
    return Coverage(table, venues, Cells.from_matrices(counts, counts), sizes.to_numpy(order="c"))
