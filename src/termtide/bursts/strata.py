"""A second test of each candidate, which changes in the length of texts cannot pass.

A table's exposure allows for length, but rests on a prior where early and late texts have no
length in common. This test uses only what was observed.
"""

import numpy as np
from numpy.typing import NDArray

from termtide.arrays import Floats, Ints, Mask
from termtide.bursts.tuning import ALIKE
from termtide.terms import TermTable


def confirm(table: TermTable, rows: Ints, high: Mask, low: Mask) -> tuple[Floats, Floats]:
    """For these `rows`, the evidence that it is commoner in the `high` periods, and by what ratio.

    They come from texts of like length, or from titles alone, whichever tell more. The less the
    two mixes of lengths overlap, the less the first are trusted: abstracts that were cut short are
    not like those that were written short, in their subjects or in their closing words.
    """
    if table.measure == "occurrences":
        # These are out of words, which allows for length already.
        return np.full(len(rows), np.inf), np.full(len(rows), np.inf)
    cells, totals = table.cells.take(rows), table.stratum_documents[table.observed].astype(float)
    term, used = cells.rows().astype(np.int64), totals.any(axis=0)
    # Each cell's side is 0 if it is in neither set of periods, 1 if low and 2 if high.
    column = (np.cumsum(table.observed) - 1).take(cells.period)
    side = (high * np.int64(2) + low).take(term * len(totals) + column) * len(rows) + term
    stratum, width = (np.cumsum(used) - 1).take(cells.stratum), used.sum()
    counts = np.bincount(
        stratum * 3 * len(rows) + side, cells.column("documents"), width * 3 * len(rows)
    )
    # Whole numbers add up exactly, so no number of threads can change these products.
    sizes = [totals[:, used].T @ periods.T for periods in (low, high)]
    texts = _Split(*counts.reshape(width, 3, len(rows)).transpose(1, 0, 2)[1:], *sizes)
    ratio = texts.best_ratio()
    if width == 1:
        return texts.evidence(ratio), ratio

    in_titles = np.bincount(side, cells.column("titles"), 3 * len(rows)).reshape(3, 1, len(rows))
    titles = _Split(*in_titles[1:], *(size.sum(axis=0, keepdims=True) for size in sizes))
    is_generic = table.terms["generic"].to_numpy()[rows]
    trust = np.where(texts.overlap >= ALIKE, 1, (texts.overlap / ALIKE) ** 3 * ~is_generic)
    title_ratio = titles.best_ratio()
    evidence, title_evidence = trust * texts.evidence(ratio), titles.evidence(title_ratio)
    tells_more = title_evidence > evidence
    return np.maximum(evidence, title_evidence), np.where(tells_more, title_ratio, ratio)


class _Split:
    """Each stratum's count, split between two sets of periods. Columns are terms.

    Given their sum, the count above is binomial, with odds that one ratio multiplies in every
    stratum. A stratum that is absent on either side says nothing.
    """

    def __init__(self, below: NDArray, above: NDArray, low: Floats, high: Floats) -> None:
        self.above, self.below, self.part = above, below, high / np.maximum(high + low, 1)
        mixes = [size / np.maximum(size.sum(axis=0), 1) for size in (high, low)]
        self.overlap = np.minimum(mixes[0], mixes[1]).sum(axis=0)

    def best_ratio(self) -> Floats:
        """Mantel and Haenszel's estimate, repeated until it is the likeliest. At least 1."""
        ratio, rises, falls = np.ones(1), self.above * (1 - self.part), self.below * self.part
        for _ in range(8):
            weights = 1 / (1 + (ratio - 1) * self.part)
            rise, fall = (np.einsum("st,st->t", each, weights) + 1e-9 for each in (rises, falls))
            ratio = np.maximum(rise / fall, 1)
        return ratio

    def evidence(self, ratio: Floats) -> Floats:
        """The log-likelihood of this ratio against that of no change."""
        both, scale = self.above + self.below, 1 + (ratio - 1) * self.part
        return self.above.sum(axis=0) * np.log(ratio) - (both * np.log(scale)).sum(axis=0)
