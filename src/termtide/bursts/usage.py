"""Whether a term names a subject, going by the titles and keywords that authors chose."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from termtide.arrays import Floats, Ints, Mask
from termtide.bursts.curves import observed, total
from termtide.bursts.tuning import AS_KEYWORD
from termtide.corpus import Corpus
from termtide.store import stage
from termtide.terms import TermTable

IS_WORD = pl.col("plain") & ~pl.col("term").str.contains(r"\p{Lu}")
"""Neither a phrase nor a name."""


def has_only_titles(table: TermTable) -> bool:
    """Whether most documents are no more than a title."""
    return bool(2 * table.stratum_documents[:, 0].sum() > table.stratum_documents.sum())


def is_unsung(table: TermTable, spans: Mask) -> Mask:
    """Which terms are in fewer than two titles of their `spans`, where titles can tell."""
    titles = observed(table, table.cells.by_period("titles", len(table.times)))
    return table.terms["titled"].to_numpy() & (total(titles, spans) < 2)


def as_keyword(table: TermTable, keyword: NDArray[np.integer]) -> tuple[Floats, Mask]:
    """How fully authors choose each term as a `keyword`, from 0 to 1, and whether they clearly pass
    it over. Only documents that have keywords count, since older records seldom do."""
    due, sizes = np.zeros(len(table)), table.periods["documents"].to_numpy()
    if table.concordance is not None and table.concordance.tokens.keywords.height:
        listed = _count_listed(table.concordance.corpus)[: len(sizes)]
        due = AS_KEYWORD * (table.documents * (listed / sizes.clip(1))).sum(axis=1)
    chosen = np.minimum(keyword / np.maximum(due, 1), 1)
    return chosen, (due >= 2) & (chosen < 1 / 3) & keyword.any()


@stage()
def _count_listed(corpus: Corpus) -> Ints:
    """Each period's documents that have keywords."""
    return np.sum(list(corpus.map(_count, "keywords", periods=corpus.periods.height)), axis=0)


def _count(records: pl.DataFrame, *, periods: int) -> Ints:
    return np.bincount(records.filter(pl.col("keywords") != "")["period"], minlength=periods)
