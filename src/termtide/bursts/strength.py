"""How the scan ranks what it finds.

Evidence alone would put the largest periods first, and with them every change in the way people
write. So strength is built on shares, and favours what is likely to name a subject.
"""

import numpy as np
import polars as pl

from termtide.arrays import Floats, Mask
from termtide.bursts.curves import observed
from termtide.bursts.tuning import (
    CROWDING,
    EVERYDAY,
    FEW_DOCUMENTS,
    GENERIC,
    PLAIN_WORD,
    RATIOS,
    SHORT,
)
from termtide.terms import TermTable

_PASSAGE = 100
"""Of long texts, this many words stand for a document."""


def strength(table: TermTable, span: Mask, ratio: Floats) -> Floats:
    """The strength of a burst in each term of `table`, from the highest few periods of its span."""
    documents, tokens = table.periods["documents", "tokens"].to_numpy()[table.observed].T
    is_long = table.measure == "occurrences"
    weights = documents / (documents + documents.mean() / 4)
    about = observed(table, table.about) / (tokens.clip(1) if is_long else documents)
    heights = np.sort(about * weights * span, axis=1)[:, -SHORT:]
    # A special issue or a single speech should not outrank years of work.
    is_over = ~span[:, -1]
    heights[is_over, -1] = 0.8 * heights[is_over, -2] + 0.2 * heights[is_over, -1]
    held = (observed(table, table.documents) * span).sum(axis=1)
    backing = held**2 / (held**2 + FEW_DOCUMENTS**2)
    # Phrases and names say more than plain words, and those more than everyday ones.
    spread = pl.col(table.measure) / (tokens.sum() / _PASSAGE if is_long else documents.sum())
    word = pl.when("plain").then(PLAIN_WORD).otherwise(1.0) / (1 + spread / EVERYDAY)
    worth = pl.when("generic").then(GENERIC).when(pl.col("words") == 1).then(word).otherwise(1.0)
    height = heights.sum(axis=1) * table.terms.select(worth).to_numpy()[:, 0]
    brevity = 1 - (weights * span).sum(axis=1) / weights.sum()
    return 100 * np.sqrt(height) * np.log(np.clip(ratio, *RATIOS)) * brevity * backing


def crowding(found: pl.DataFrame, n_periods: int) -> Floats:
    """What each burst's strength is divided by, so that one time of upheaval cannot fill the list.

    A time's level is the tenth greatest strength among the bursts that peak about then.
    """
    peaks, strengths = found["peak"].to_numpy(), found["strength"].to_numpy()
    levels = np.zeros(n_periods)
    for period in range(n_periods):
        rivals = strengths[abs(peaks - period) <= max(2, n_periods // 20)]
        levels[period] = np.partition(rivals, -10)[-10] if len(rivals) >= 10 else 0
    usual = np.median(levels[levels > 0]) if levels.any() else 1
    return np.maximum(levels[peaks] / usual, 1) ** CROWDING
