"""Terms that come and go with the time of year, or with a meeting every few years.

Such a term's rhythm is taken as part of its exposure: a period out of season is a poor chance to
see the term, and says little of its level.
"""

from math import lcm

import numpy as np

from termtide.arrays import Floats, Ints
from termtide.forecast.constants import RHYTHM_EVIDENCE

ABSENT = 1e-4
"""The exposure of a step that has no documents."""


def cycles_of(per_year: int) -> tuple[int, ...]:
    """The lengths, in periods, of the cycles that are looked for."""
    return (2, 3, 4) if per_year == 1 else (per_year, 2 * per_year)


def find_seasons(counts: Floats, exposure: Floats, per_year: int) -> Floats:
    """Each term's factor at each place in the cycles, counted from the last step's; 1 without one.

    Each step is foretold from the same place in the other cycles, so a lone spike or a steep trend
    makes no rhythm. The cycle that foretells best is taken, if it clearly beats none.
    """
    cycles, lags = cycles_of(per_year), np.arange(counts.shape[1])[::-1]
    seasons = np.ones((len(counts), lcm(*cycles)))
    rows = np.flatnonzero(_turns(counts, exposure) >= 2)
    counts, exposure, best = counts[rows], exposure[rows], np.full(len(rows), RHYTHM_EVIDENCE)
    is_seen = exposure > ABSENT
    oldest = lags[is_seen.argmax(axis=1)][:, None]
    for cycle in cycles:
        # Only a whole cycle around a step tells a season from a trend.
        inside = is_seen & (2 * lags >= cycle - 1) & (2 * (oldest - lags) >= cycle - 1)
        is_long = (inside * lags).max(axis=1) - np.where(inside, lags, oldest).min(axis=1) > cycle
        around = np.clip((cycle + 1) / 2 - np.abs(lags[:, None] - lags), 0, 1)
        seen, usual = inside * counts, inside * exposure * (counts @ around) / (exposure @ around)
        # The mean over a cycle lies above a curve that bends upwards, in every season alike.
        usual *= ((seen.sum(axis=1) + 0.5) / (usual.sum(axis=1) + 0.5))[:, None]
        place = -lags % cycle
        seen_at, usual_at = (values @ np.eye(cycle)[place] + 0.5 for values in (seen, usual))
        foretold = usual * (seen_at[:, place] - seen) / (usual_at[:, place] - usual)
        without, within = (_misfit(seen, expected) for expected in (usual, foretold))
        # A step is part of its own usual level, which hides up to 5/8 of its noise.
        noise = np.maximum(within / inside.sum(axis=1).clip(1) / (1 - 1.25 / cycle), 1)
        better = np.flatnonzero((evidence := is_long * (without - within) / noise) > best)
        best[better] = evidence[better]
        seasons[rows[better]] = np.tile((seen_at / usual_at)[better], seasons.shape[1] // cycle)
    return seasons


def _turns(counts: Floats, exposure: Floats) -> Ints:
    """How many times each term has both clearly risen and clearly fallen."""
    roots, noise = np.sqrt(counts / exposure), 1 / exposure
    for step in 1 + np.flatnonzero((exposure[:, 1:] <= ABSENT).any(axis=0)):
        rows = exposure[:, step] <= ABSENT
        roots[rows, step], noise[rows, step] = roots[rows, step - 1], noise[rows, step - 1]
    jumps = 2 * np.diff(roots) / np.sqrt(noise[:, 1:] + noise[:, :-1])
    return np.minimum((jumps > 1.5).sum(axis=1), (jumps < -1.5).sum(axis=1))


def _misfit(counts: Floats, expected: Floats) -> Floats:
    """Chi-square on the scale of square roots, where all counts are equally noisy."""
    return 4 * ((np.sqrt(counts + 3 / 8) - np.sqrt(expected + 3 / 8)) ** 2).sum(axis=1)
