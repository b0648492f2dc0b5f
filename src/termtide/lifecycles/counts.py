"""How much each count may say.

Under pure sampling noise a term in 50,000 documents would outvote a thousand rare ones, and the
latest, largest periods all the earlier ones. But real terms differ from any shared curve by more
than sampling noise, so evidence levels off: a cell that is expected to hold μ counts for
`μ / (1 + μ / ceiling)`, as under a negative binomial. Its count and its exposure shrink alike,
which leaves its share as it was.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from termtide.arrays import Floats
from termtide.lifecycles.arrays import Labels, divide
from termtide.lifecycles.tuning import LEAST_CONTRAST, MOST_FITTED_PERIODS, SHORT, TERM_EVIDENCE

MEDIAN_CHI_SQUARE = 0.455


@dataclass(frozen=True, eq=False)
class Counts:
    """Counts and what they are out of, by term and period, at `times`."""

    counts: Floats
    exposure: Floats
    times: Floats

    @cached_property
    def totals(self) -> Floats:
        return self.counts.sum(axis=1)

    @cached_property
    def levels(self) -> Floats:
        """Each term's overall share, as a column."""
        return divide(self.totals, self.exposure.sum(axis=1))[:, None]

    @cached_property
    def expected(self) -> Floats:
        """The counts if all terms had the same life cycle."""
        expected = self.levels * self.exposure
        for _ in range(3):
            expected = expected * divide(self.counts.sum(axis=0), expected.sum(axis=0))
            expected *= divide(self.totals, expected.sum(axis=1))[:, None]
        return expected

    @cached_property
    def residuals(self) -> Floats:
        """Pearson's residuals from `expected`."""
        return divide(self.counts - self.expected, np.sqrt(self.expected))

    @property
    def contrast(self) -> float:
        """The mean square of relative changes in share, less noise, which neighbours cancel."""
        lasting = (self.residuals[:, 1:] * self.residuals[:, :-1]).sum()
        if len(self.times) < SHORT:
            lasting = (self.residuals**2).sum() - self.residuals[1:, 1:].size
        return lasting / self.totals.sum()

    @property
    def span(self) -> float:
        """The length of time that the counts cover in effect, which a thin start hardly adds to."""
        variance = np.cov(self.times, aweights=self.counts.sum(axis=0), ddof=0)
        return float(np.clip(4 * np.sqrt(variance), np.ptp(self.times) / 4, np.ptp(self.times)))

    def take(self, rows: Labels) -> Self:
        return replace(self, counts=self.counts[rows], exposure=self.exposure[rows])

    def scaled(self, weights: Floats) -> Self:
        return replace(self, counts=self.counts * weights, exposure=self.exposure * weights)

    def pooled(self) -> Self:
        """With equal runs of neighbouring periods merged, where there are too many."""
        starts = np.arange(0, len(self.times), -(-len(self.times) // MOST_FITTED_PERIODS))
        sizes = self.exposure.sum(axis=0) + 1e-9
        counts, exposure, moments, masses = (
            np.add.reduceat(values, starts, axis=-1)
            for values in (self.counts, self.exposure, self.times * sizes, sizes)
        )
        return type(self)(counts, exposure, moments / masses)

    def weighted(self) -> Self:
        """Shrunk to the evidence that they hold."""
        capped = self.capped()
        return capped.scaled(1 / _scatter(capped.counts, capped.exposure))

    def capped(self) -> Self:
        """With large cells shrunk towards a ceiling that suits the terms' contrast and scatter."""
        per_period = TERM_EVIDENCE / len(self.times)
        contrast = np.clip(self._under(2 * per_period).contrast, LEAST_CONTRAST, 1)
        scatter = _relative_scatter(self.counts, self.exposure)
        return self._under(1 / max(contrast / per_period, scatter))

    def _under(self, ceiling: float) -> Self:
        """With no cell at a term's usual share counting for more than `ceiling`."""
        capped = self
        for _ in range(3):
            expected = capped.levels * self.exposure
            capped = self.scaled(1 / (1 + expected / ceiling))
        return capped


def _scatter(counts: Floats, exposure: Floats) -> Floats:
    """How many times more each term scatters than sampling noise, as a column; at least 1."""
    if counts.shape[1] < SHORT:
        return np.ones((len(counts), 1))
    squares, expected = _surprises(counts, exposure)
    # Nearly empty cells say little, and the median is not misled by one real leap.
    telling = np.minimum(expected, 1)
    mean = ((squares * telling).sum(axis=1) + 5) / (telling.sum(axis=1) + 5)
    ordered, used = np.sort(np.where(expected > 0, squares, np.inf)), (expected > 0).sum(axis=1)
    median = ordered[np.arange(len(counts)), used // 2] / MEDIAN_CHI_SQUARE
    return np.maximum(np.minimum(mean, median), 1)[:, None]


def _relative_scatter(counts: Floats, exposure: Floats) -> float:
    """The squared coefficient of variation of a typical large cell, beyond sampling noise."""
    squares, expected = _surprises(counts, exposure)
    is_large = expected >= 10
    if counts.shape[1] < SHORT or is_large.sum() < 100:
        return 0.0
    return float(np.median((squares[is_large] / MEDIAN_CHI_SQUARE - 1) / expected[is_large]))


def _surprises(counts: Floats, exposure: Floats) -> tuple[Floats, Floats]:
    """Each inner cell's chi-square against its two neighbours, in which a steady trend cancels,
    and the count that the three together expect of it."""
    around, exposed = (v[:, :-2] + v[:, 1:-1] + v[:, 2:] for v in (counts, exposure))
    part = divide(exposure[:, 1:-1], exposed)
    expected = around * part
    return divide((counts[:, 1:-1] - expected) ** 2, expected * (1 - part)), expected
