"""A second test of each candidate, which changes in the length of texts cannot pass.

A table's exposure allows for length, but rests on a prior where early and late texts have no
length in common. This test uses only what was observed.
"""

import numpy as np
from numpy.typing import NDArray

from termtide.bursts._kernels import Mask, Matrix
from termtide.bursts.curves import observed
from termtide.bursts.tuning import ALIKE
from termtide.terms import TermTable


def confirm(table: TermTable, high: Mask, low: Mask) -> tuple[Matrix, Matrix]:
    """For each term, the evidence that it is commoner in the `high` periods, and by what ratio.

    They come from texts of like length, or from titles alone, whichever tell more. The less the
    two mixes of lengths overlap, the less the first are trusted: abstracts that were cut short are
    not like those that were written short, in their subjects or in their closing words.
    """
    if table.measure == "occurrences":
        # These are out of words, which allows for length already.
        return np.full(len(table), np.inf), np.full(len(table), np.inf)
    counts, totals = table.by_stratum()
    totals = totals[table.observed]
    texts = _Split(counts[:, table.observed], totals, high, low)
    ratio = texts.best_ratio()
    if totals.shape[1] == 1:
        return texts.evidence(ratio), ratio

    in_titles = observed(table, table.cells.by_period("titles", table.periods.height))
    titles = _Split(in_titles[:, :, None], totals.sum(axis=1, keepdims=True), high, low)
    is_generic = table.terms["generic"].to_numpy()
    trust = np.where(texts.overlap >= ALIKE, 1, (texts.overlap / ALIKE) ** 3 * ~is_generic)
    title_ratio = titles.best_ratio()
    evidence, title_evidence = trust * texts.evidence(ratio), titles.evidence(title_ratio)
    tells_more = title_evidence > evidence
    return np.maximum(evidence, title_evidence), np.where(tells_more, title_ratio, ratio)


class _Split:
    """Each stratum's count, split between two sets of periods.

    Given their sum, the count above is binomial, with odds that one ratio multiplies in every
    stratum. A stratum that is absent on either side says nothing.
    """

    def __init__(self, counts: NDArray, totals: NDArray, high: Mask, low: Mask) -> None:
        self.above, self.below = (np.einsum("ijk,ij->ik", counts, side) for side in (high, low))
        sizes = [np.einsum("jk,ij->ik", totals, side) for side in (high, low)]
        self.part = sizes[0] / np.maximum(sizes[0] + sizes[1], 1)
        mixes = [size / np.maximum(size.sum(axis=1, keepdims=True), 1) for size in sizes]
        self.overlap = np.minimum(mixes[0], mixes[1]).sum(axis=1)

    def best_ratio(self) -> Matrix:
        """Mantel and Haenszel's estimate, repeated until it is the likeliest. At least 1."""
        ratio = np.ones(len(self.part))
        for _ in range(8):
            scale = self._scale(ratio)
            rise = (self.above * (1 - self.part) / scale).sum(axis=1)
            fall = (self.below * self.part / scale).sum(axis=1)
            ratio = np.maximum((rise + 1e-9) / (fall + 1e-9), 1)
        return ratio

    def evidence(self, ratio: Matrix) -> Matrix:
        """The log-likelihood of this ratio against that of no change."""
        both = self.above + self.below
        return (self.above * np.log(ratio)[:, None] - both * np.log(self._scale(ratio))).sum(axis=1)

    def _scale(self, ratio: Matrix) -> Matrix:
        return 1 + (ratio[:, None] - 1) * self.part
