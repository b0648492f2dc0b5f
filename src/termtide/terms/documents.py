"""Sets of documents as a term table, so that every analysis works on themes and actors too."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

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
