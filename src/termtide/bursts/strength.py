"""How the scan ranks what it finds.

Evidence alone would put the largest periods first, and with them every change in the way people
write. So strength is built on shares, and favours what is likely to name a subject.
"""

import numpy as np
import polars as pl

from termtide.bursts._kernels import Mask, Matrix
from termtide.bursts.curves import observed
from termtide.terms import TermTable

IS_PLAIN_WORD = pl.col("term").str.contains(r"^(?:[^\p{Lu}\d\s-]+|.{1,2})$")
_OUT_OF = {"documents": "documents", "occurrences": "tokens"}
_PERIODS = 6
_GENERATION = 12
"""A burst of more years than this is more an era's vocabulary than an event."""
_RATIOS = 1.1, 10
_FEW_DOCUMENTS = 15
_PLAIN_WORD = 0.8
_EVERYDAY = 0.2
"""A single word in this share of all documents counts half."""
_PASSAGE = 100
"""Of long texts, this many words stand for a document there."""
_GENERIC = 0.001


def strength(table: TermTable, span: Mask, ratio: Matrix) -> Matrix:
    """The strength of a burst in each term of `table`, from the highest few periods of its span."""
    documents = table.periods["documents"].to_numpy()[table.observed]
    weights = documents / (documents + documents.mean() / 4)
    counts, sizes = observed(table, table.counts), table.periods[_OUT_OF[table.measure]].to_numpy()
    about = observed(table, table.about) * counts / (counts + 2) / sizes[table.observed]
    heights = np.sort(about * weights * span, axis=1)[:, -_PERIODS:]
    # A special issue or a single speech should not outrank years of work.
    is_over = ~span[:, -1]
    heights[is_over, -1] = 0.8 * heights[is_over, -2] + 0.2 * heights[is_over, -1]
    held = (observed(table, table.documents) * span).sum(axis=1)
    height = heights.sum(axis=1) * held / (held + _FEW_DOCUMENTS) * _specificity(table)
    brevity = 1 - (weights * span).sum(axis=1) / weights.sum()
    years = span.sum(axis=1) * np.median(np.diff(table.times))
    brevity *= np.minimum(_GENERATION / years, 1) ** 0.25
    return 100 * np.sqrt(height) * np.log(np.clip(ratio, *_RATIOS)) * brevity


def crowding(found: pl.DataFrame, n_periods: int) -> Matrix:
    """What each burst's strength is divided by, so that one time of upheaval cannot fill the list.

    A time's level is the tenth greatest strength among the bursts that peak about then.
    """
    peaks, strengths = found["peak"].to_numpy(), found["strength"].to_numpy()
    levels = np.zeros(n_periods)
    for period in range(n_periods):
        rivals = strengths[abs(peaks - period) <= max(2, n_periods // 20)]
        levels[period] = np.partition(rivals, -10)[-10] if len(rivals) >= 10 else 0
    usual = np.median(levels[levels > 0]) if levels.any() else 1
    return np.maximum(levels[peaks] / usual, 1) ** 0.55


def _specificity(table: TermTable) -> Matrix:
    """Phrases and names say more than plain words, and those more than everyday ones."""
    texts = table.periods["documents"].sum()
    if table.measure == "occurrences":
        texts = table.periods["tokens"].sum() // _PASSAGE
    spread = pl.col(table.measure) / texts
    word = pl.when("plain").then(_PLAIN_WORD).otherwise(1.0) / (1 + spread / _EVERYDAY)
    worth = pl.when("generic").then(_GENERIC).when(pl.col("words") == 1).then(word).otherwise(1.0)
    return table.terms.select(worth).to_series().to_numpy()
