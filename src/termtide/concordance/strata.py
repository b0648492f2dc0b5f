"""Strata of text length."""

import numpy as np
from numpy.typing import NDArray

BANDS = np.array([0, 30, 55, 85, 120, 160, 210, 280, 400, 700, 1500, 3500, 8000, 20000])
"""The fewest words in a document of stratum 1, 2 and so on. Stratum 0 holds titles alone."""
STRATA = len(BANDS) + 1
LONG_TEXT = 1000
"""The words of the typical document from which a corpus is one of full texts."""


def strata_of(words: NDArray[np.int64]) -> NDArray[np.int64]:
    """The stratum of each document, from the words in its title and in its other fields."""
    return np.where(words[:, 1:].any(axis=1), np.searchsorted(BANDS, words.sum(axis=1), "right"), 0)


def are_long(documents: NDArray[np.int64], tokens: NDArray[np.int64]) -> bool:
    """Whether these totals, by period and stratum, are those of full texts.

    The stratum of the median document decides, so that one book among abstracts does not.
    """
    counts, words = documents.sum(axis=0), tokens.sum(axis=0)
    median = np.searchsorted(counts.cumsum(), counts.sum() / 2)
    return bool(words[median] > LONG_TEXT * counts[median])
