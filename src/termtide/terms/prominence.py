"""How many documents are about a term, rather than mention it."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from termtide.concordance.cells import Cells

_MENTION = 0.1
"""What a passing mention is worth, against 1 for a document that is about the term."""
_SMALL_PERIOD = 50


def documents_about(
    documents: NDArray[Any], occurrences: NDArray[Any], titles: NDArray[Any] | None
) -> NDArray[np.float64]:
    """A title tells best what a document is about. Without titles, repeating a term tells it."""
    about = np.minimum(occurrences - documents, documents) if titles is None else titles
    return about + _MENTION * (documents - about)


def prominence(
    cells: Cells, sizes: NDArray[np.int64], *, titled: bool, long: bool
) -> NDArray[np.float64]:
    """`documents_about` each term in all periods. Small periods count for more, since otherwise
    the latest years of a growing field would supply every leading term."""
    documents, occurrences, titles = cells.totals(1 / np.sqrt(sizes + _SMALL_PERIOD)).T
    if not long:
        return documents_about(documents, occurrences, titles if titled else None)
    # Church and Gale's residual IDF: a subject fills a few texts, where chance would spread it.
    holders, uses, _ = cells.totals().T
    by_chance = -sizes.sum() * np.expm1(-uses / sizes.sum())
    return occurrences * np.log((by_chance / holders.clip(1)).clip(1.02, 2)) ** 2
