"""How many documents are about a term, rather than mention it."""

from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

_SMALL_PERIOD = 50
_MENTION = 0.03
NAMING = pl.max_horizontal("titles", "keyword") / pl.col("documents").clip(1)
"""The part of a term's documents that have it in their title or as a keyword."""
ABOUTNESS = pl.when("titled").then(_MENTION + NAMING.clip(0, 1)).otherwise(1)
"""How far a term's use says what its documents are about. Without titles, all are alike."""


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


def period_weights(sizes: NDArray[np.int64]) -> NDArray[np.float64]:
    """What a document of each period counts for. Those of small periods count for more, since
    otherwise the latest years of a growing field would supply every leading term."""
    return 1 / np.sqrt(sizes + _SMALL_PERIOD)


def prominence(
    terms: pl.DataFrame, weighted: NDArray[np.float64], texts: int, *, long: bool
) -> NDArray[np.float64]:
    """`documents_about` each term, from its `weighted` totals. Keywords count as titles."""
    documents, occurrences, titles = weighted
    as_keyword = terms["keyword"].to_numpy() / terms["documents"].to_numpy().clip(1)
    titles = np.maximum(titles, documents * as_keyword.clip(0, 1))
    about = documents_about(documents, occurrences, titles, mention=_MENTION)
    if not terms["titled"].any():
        # Church and Gale's residual IDF: a subject fills a few texts, where chance would spread it.
        by_chance = -texts * np.expm1(-terms["occurrences"].to_numpy() / texts)
        clumping = by_chance / terms["documents"].to_numpy().clip(1)
        about = (occurrences if long else documents) * np.log(clumping.clip(1.02, 2)) ** 2
    return about
