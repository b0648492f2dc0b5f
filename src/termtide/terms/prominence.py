"""How many documents are about a term, rather than mention it."""

from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from termtide.concordance.cells import Cells
from termtide.concordance.strata import STRATA

_SMALL_PERIOD = 50
_SELDOM = 0.6
"""As a fraction of the usual word's repeats per document beyond chance, or of 0.5 if less."""


def documents_about(
    documents: NDArray[Any],
    occurrences: NDArray[Any],
    titles: NDArray[Any] | None,
    mention: float = 0.1,
) -> NDArray[np.float64]:
    """A title tells best what a document is about, and without titles repetition does. Any other
    document that holds the term counts for a `mention`."""
    about = np.minimum(occurrences - documents, documents) if titles is None else titles
    return about + mention * (documents - about)


def prominence(
    terms: pl.DataFrame, cells: Cells, sizes: NDArray[np.int64], *, long: bool
) -> NDArray[np.float64]:
    """`documents_about` each term in all periods. Small periods count for more, since otherwise
    the latest years of a growing field would supply every leading term."""
    documents, occurrences, titles = cells.totals(1 / np.sqrt(sizes + _SMALL_PERIOD)).T
    about = documents_about(documents, occurrences, titles, mention=0.03)
    if not terms["titled"].any():
        # Church and Gale's residual IDF: a subject fills a few texts, where chance would spread it.
        by_chance = -sizes.sum() * np.expm1(-terms["occurrences"].to_numpy() / sizes.sum())
        clumping = by_chance / terms["documents"].to_numpy().clip(1)
        about = (occurrences if long else documents) * np.log(clumping.clip(1.02, 2)) ** 2
    return about * np.where(_is_seldom_repeated(terms, cells, sizes.sum(), about), 0.01, 1)


def _is_seldom_repeated(
    terms: pl.DataFrame, cells: Cells, texts: int, weights: NDArray[np.float64]
) -> NDArray[np.bool_]:
    """An abstract returns to its subject ("parsing"), but says "efficient" or "exploiting" once,
    even where titles are fond of them."""
    documents, occurrences = (
        cells.by_stratum(measure, STRATA)[:, 1:].sum(axis=1)
        for measure in ("documents", "occurrences")
    )
    by_chance = -(texts + 1) * np.log1p(-documents / (texts + 1)) - documents
    repeats = occurrences - documents
    rates, doubt = np.array([repeats - by_chance, np.sqrt(repeats) + 2]) / documents.clip(1)
    is_word = (terms["words"] == 1).to_numpy() & (documents > 0)
    leading = np.flatnonzero(is_word)[np.argsort(-weights[is_word], kind="stable")[:2000]]
    usual = np.median(rates[leading]) if len(leading) else 0
    return is_word & (usual > 0.1) & (rates + doubt < _SELDOM * min(usual, 0.5))
