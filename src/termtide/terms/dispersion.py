"""How much more than chance each term's share varies from one period to the next.

A count of mean m has variance m + a·m², where a is the term's dispersion. One curve says little
about a, so terms of like frequency lend each other a prior (empirical Bayes).
"""

from dataclasses import dataclass, field
from typing import Self

import numpy as np
from numpy.typing import NDArray

from termtide.arrays import Floats, Ints

LEVELS = np.array([0, 0.003, 0.01, 0.03, 0.07, 0.15, 0.3, 0.6, 1.2, 2.5, 6, 15])
"""The dispersions that a term may have."""
_FIRST_PRIOR = 0.75 * 0.25 ** np.arange(len(LEVELS)) + 1e-4
"""One term's worth of prior belief, which keeps every level possible."""
_LONE_PRIOR = np.cumprod(np.where(LEVELS < 0.1, 0.5, 0.1))
"""The prior of a term that is judged by itself, without a fit."""
_STEP_COST = 2.5
"""The deviance that it costs to call a jump a real step."""
_SAMPLES = (6000, 2000, 800, 600, 600, 600, 600, 600)
"""The terms that teach each band of frequency its prior. A rare term tells so little that, with
a few hundred, the number of bursts would swing by a quarter with the luck of the sample."""
_BANDS = len(_SAMPLES)
_BLOCK_CELLS = 50_000


def dispersion(counts: NDArray, exposure: NDArray, *, spikes: bool = True) -> Floats:
    """Each row's a, from matrices of terms by periods. `spikes` is as in `Dispersion`."""
    sample = band_sample(counts.sum(axis=1))
    return Dispersion.fit(counts[sample], exposure[sample], spikes=spikes).of(counts, exposure)


@dataclass(frozen=True, eq=False)
class Dispersion:
    """The prior of each level, for each band of frequency: for terms that come in blocks."""

    spikes: bool
    """Whether a rise and fall within one period is noise."""
    priors: Floats = field(default_factory=lambda: np.tile(_LONE_PRIOR, (_BANDS, 1)))

    @classmethod
    def fit(cls, counts: Floats, exposure: Floats, *, spikes: bool) -> Self:
        """Learn the priors from a sample of terms, by expectation and maximisation."""
        likelihood, bands = _likelihood(counts, exposure, spikes), _bands(counts)
        fitted = cls(spikes, np.tile(_FIRST_PRIOR, (_BANDS, 1)))
        for band, prior in enumerate(fitted.priors):
            members = np.asfortranarray(likelihood[bands == band])
            for _ in range(100 * bool(len(members))):
                fits = np.einsum("tl,l->t", members, prior)
                prior[:] = prior * np.einsum("tl,t->l", members, 1 / fits) + _FIRST_PRIOR
        return fitted

    def of(self, counts: Floats, exposure: Floats) -> Floats:
        """Each term's dispersion: one posterior standard deviation above the posterior mean, since
        too low a value makes false bursts and too high a value only loses weak ones."""
        posterior = _likelihood(counts, exposure, self.spikes) * self.priors[_bands(counts)]
        posterior /= posterior.sum(axis=1, keepdims=True)
        mean = (posterior * LEVELS).sum(axis=1)
        return mean + np.sqrt((posterior * (LEVELS - mean[:, None]) ** 2).sum(axis=1))


def band_sample(totals: Ints) -> Ints:
    """Rows of some terms from each band of frequency, evenly spaced."""
    bands = _bands(totals[:, None])
    members = [np.flatnonzero(bands == band) for band in range(_BANDS)]
    steps = (len(rows) // size + 1 for rows, size in zip(members, _SAMPLES, strict=True))
    return np.sort(np.concatenate([rows[::n] for rows, n in zip(members, steps, strict=True)]))


def _bands(counts: NDArray) -> Ints:
    return np.digitize(counts.sum(axis=1), 15 * 2.5 ** np.arange(_BANDS - 1))


def _likelihood(counts: Floats, exposure: Floats, spikes: bool) -> Floats:
    used = exposure.any(axis=0)
    counts, exposure = (np.ascontiguousarray(each[:, used], float) for each in (counts, exposure))
    cuts = range(step := _BLOCK_CELLS // max(counts.shape[1], 1) + 1, len(counts), step)
    blocks = zip(np.split(counts, cuts), np.split(np.maximum(exposure, 1e-9), cuts), strict=True)
    deviances = np.vstack([jump_deviances(*own, LEVELS, _STEP_COST, spikes) for own in blocks])
    # Neighbouring jumps share a period, so three of them tell as much as two independent ones.
    return np.exp((deviances.min(axis=1, keepdims=True) - deviances) / 3)


def jump_deviances(
    counts: Floats, exposure: Floats, dispersions: Floats, step_cost: float, spikes: bool
) -> Floats:
    """How badly each dispersion explains the jumps between each term's neighbouring periods.

    A jump that neither neighbouring jump takes half back may be a real step. It then costs no more
    than `step_cost` beyond its best fit, so that a burst's own edges do not count as noise. Where
    there can be no `spikes`, any jump may be a step.
    """
    both, part = (
        counts[:, :-1] + counts[:, 1:],
        exposure[:, 1:] / (exposure[:, :-1] + exposure[:, 1:]),
    )
    spread, jumps = part * (1 - part), np.zeros((len(counts), counts.shape[1] + 1))
    error = np.sqrt(both * spread)
    np.divide(counts[:, 1:] - both * part, error, out=jumps[:, 1:-1], where=error > 0)
    jump, places = jumps[:, 1:-1], np.flatnonzero(both > 1)
    is_spike = (np.minimum(jump * jumps[:, :-2], jump * jumps[:, 2:]) <= -(jump**2) / 2) & spikes
    square, more, spread = jump.take(places) ** 2, both.take(places) - 1, 2 * spread.take(places)
    limit = np.log(square.clip(1)) + 1 + step_cost
    limit[(square <= 1) | is_spike.take(places)] = np.inf
    rows, firsts = np.unique(places // max(both.shape[1], 1), return_index=True)
    deviances = np.zeros((len(counts), len(dispersions)))
    for column, level in enumerate(dispersions):
        variance = 1 + more - more / (1 + spread * level)
        costs = np.minimum(np.log(variance) + square / variance, limit)
        deviances[rows, column] = np.add.reduceat(costs, firsts)
    return deviances
