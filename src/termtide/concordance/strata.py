"""Strata of text length."""

import numpy as np
from numpy.typing import NDArray

BANDS = np.array([0, 30, 55, 85, 120, 160, 210, 280, 400, 700, 1500, 3500, 8000, 20000])
"""The fewest words in a document of stratum 1, 2 and so on. Stratum 0 holds titles alone."""
STRATA = len(BANDS) + 1
LONG_TEXT = 1000
"""The mean number of words from which a corpus is one of full texts."""


def strata_of(words: NDArray[np.int64]) -> NDArray[np.int64]:
    """The stratum of each document, from the words in its title and in its other fields."""
    return np.where(words[:, 1:].any(axis=1), np.searchsorted(BANDS, words.sum(axis=1), "right"), 0)


def are_long(documents: NDArray[np.int64], tokens: NDArray[np.int64]) -> bool:
    """Whether these totals are those of full texts."""
    return bool(tokens.sum() > LONG_TEXT * documents.sum())
