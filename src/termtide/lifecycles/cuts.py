"""The best cuts through a run of periods, by Ward's criterion on their chi-square profiles."""

import numpy as np

from termtide.arrays import Floats, Mask
from termtide.lifecycles.arrays import Labels, divide, triangle
from termtide.lifecycles.counts import Counts

SHUFFLES = 500
MOST_SHUFFLED = 32
"""The periods of a longer era are shuffled in this many runs."""


class Cutter:
    """How each period's vocabulary departs from that of all. Only `solid` periods make an era."""

    def __init__(self, weighted: Counts, solid: Mask) -> None:
        expected, totals, self.solid = weighted.expected, weighted.totals[:, None], solid
        self.residuals = divide(weighted.counts - expected, np.sqrt(totals))
        self.masses = divide(expected, totals).mean(axis=0)
        running = np.pad(np.cumsum(self.residuals, axis=1), ((0, 0), (1, 0)))
        masses, products = np.pad(np.cumsum(self.masses), (1, 0)), running.T @ running
        squares = np.add.outer(products.diagonal(), products.diagonal()) - 2 * products
        self.merits = divide(squares, masses - masses[:, None])
        """At `[a, b]`, the chi-square of the pooled periods a to b − 1 against the whole."""

    @property
    def noise(self) -> float:
        """What a needless cut gains: about as much as it does to part two neighbouring periods."""
        single = self.merits.diagonal(1)
        return float(np.median(single[1:] + single[:-1] - self.merits.diagonal(2)))

    def best_cuts(self, most: int, shortest: int) -> tuple[list[Labels], Floats]:
        """For 1 to `most` eras of at least `shortest` solid periods, where each starts and their
        total merit, by dynamic programming."""
        places, lengths = np.arange(len(self.merits)), np.pad(np.cumsum(self.solid), (1, 0))
        merits = np.where(lengths - lengths[:, None] >= shortest, self.merits, -np.inf)
        best, paths = merits[0], np.zeros((len(places), 1), np.intp)
        starts, totals = [paths[-1]], [best[-1]]
        for _ in range(1, most):
            options = best[:, None] + merits
            last = options.argmax(axis=0)
            best, paths = options[last, places], np.column_stack([paths[last], last])
            starts.append(paths[-1])
            totals.append(best[-1])
        return starts, np.array(totals)

    def by_chance(self, starts: Labels, seed: int) -> float:
        """What the best further cut gains in one of 50 shuffles of each era's periods."""
        best, rng = np.zeros(SHUFFLES), np.random.default_rng(seed)
        for era in np.split(np.arange(len(self.masses)), starts[1:]):
            periods = era[self.solid[era]]
            runs = np.arange(0, len(periods), -(-len(periods) // MOST_SHUFFLED))
            own = np.add.reduceat(self.residuals[:, periods], runs, axis=1)
            mass = np.add.reduceat(self.masses[periods], runs)
            centred = triangle(own - np.outer(own.sum(axis=1), divide(mass, mass.sum()))).T
            orders = rng.permuted(np.tile(np.arange(len(runs)), (SHUFFLES, 1)), axis=1)
            before = mass[orders].cumsum(axis=1)
            squares = (centred[orders].cumsum(axis=1) ** 2).sum(axis=2)
            gains = divide(squares, before * (1 - divide(before, mass.sum())))[:, 1:-2]
            best = np.maximum(best, gains.max(axis=1, initial=0))
        # A short era has few orders, so the true one often comes again. Such a tie must pass.
        return 0.9999 * float(np.quantile(best, 0.98))
