"""Terms that come and go with the time of year, or with a meeting every few years.

Such a term's rhythm is taken as part of its exposure: a period out of season is a poor chance to
see the term, and says little of its level.
"""

from math import lcm

import numpy as np
from numpy.typing import NDArray

from termtide.forecast.constants import RHYTHM_EVIDENCE

Values = NDArray[np.float64]


def cycles_of(per_year: int) -> tuple[int, ...]:
    """The lengths, in periods, of the cycles that are looked for."""
    return (2, 3, 4) if per_year == 1 else (per_year, 2 * per_year)


def find_seasons(
    counts: Values, exposure: Values, lags: NDArray[np.int64], per_year: int
) -> Values:
    """Each term's factor at each place in the cycles, counted from the origin's; 1 without one.

    Each period is foretold from the same place in the other cycles, so a lone spike or a steep
    trend makes no rhythm. The cycle that foretells best is taken, if it clearly beats none.
    """
    cycles = cycles_of(per_year)
    seasons = np.ones((len(counts), lcm(*cycles)))
    best = np.where(_turns(counts, exposure) >= 2, RHYTHM_EVIDENCE, np.inf)
    for cycle in cycles:
        # Only a whole cycle around a period tells a season from a trend.
        inside = np.flatnonzero((2 * lags >= cycle - 1) & (2 * (lags[0] - lags) >= cycle - 1))
        if len(inside) < 2 or np.ptp(lags[inside]) < cycle + 1:
            continue
        around = np.clip((cycle + 1) / 2 - np.abs(lags[:, None] - lags[inside]), 0, 1)
        seen, usual = (
            counts[:, inside],
            exposure[:, inside] * (counts @ around) / (exposure @ around),
        )
        # The mean over a cycle lies above a curve that bends upwards, in every season alike.
        usual *= ((seen.sum(axis=1) + 0.5) / (usual.sum(axis=1) + 0.5))[:, None]
        place = -lags[inside] % cycle
        seen_at, usual_at = (values @ np.eye(cycle)[place] + 0.5 for values in (seen, usual))
        foretold = usual * (seen_at[:, place] - seen) / (usual_at[:, place] - usual)
        without, within = (_misfit(seen, expected) for expected in (usual, foretold))
        # A period is part of its own usual level, which hides up to 5/8 of its noise.
        noise = np.maximum(within / len(inside) / (1 - 1.25 / cycle), 1)
        rows = np.flatnonzero((evidence := (without - within) / noise) > best)
        best[rows] = evidence[rows]
        seasons[rows] = np.tile(seen_at[rows] / usual_at[rows], seasons.shape[1] // cycle)
    return seasons


def _turns(counts: Values, exposure: Values) -> NDArray[np.int64]:
    """How many times each term has both clearly risen and clearly fallen."""
    jumps = (
        2
        * np.diff(np.sqrt(counts / exposure))
        / np.sqrt(1 / exposure[:, 1:] + 1 / exposure[:, :-1])
    )
    return np.minimum((jumps > 1.5).sum(axis=1), (jumps < -1.5).sum(axis=1))


def _misfit(counts: Values, expected: Values) -> Values:
    """Chi-square on the scale of square roots, where all counts are equally noisy."""
    return 4 * ((np.sqrt(counts + 3 / 8) - np.sqrt(expected + 3 / 8)) ** 2).sum(axis=1)
