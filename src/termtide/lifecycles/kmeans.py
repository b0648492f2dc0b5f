"""K-means with k-means++ starts, under any distance."""

from typing import NamedTuple

import numpy as np

from termtide.arrays import Floats
from termtide.lifecycles.arrays import Labels
from termtide.lifecycles.distances import Euclidean, cluster_sizes

MOST_ITERATIONS = 200
BATCH_CELLS = 2**22
"""Runs advance together, as far as their costs fit in this many cells."""


class Run(NamedTuple):
    labels: Labels
    centres: Floats
    cost: float


def best_of(runs: list[Run]) -> Run:
    """The first run of least cost."""
    return min(runs, key=lambda run: run.cost)


def run_kmeans(space: Euclidean, k: int, restarts: int, rng: np.random.Generator) -> list[Run]:
    """Lloyd's algorithm from `restarts` starts, until no curve changes cluster."""
    starts = _starts(space.sketch, k, restarts, rng)
    size = max(1, BATCH_CELLS // (k * len(space.points)))
    runs: list[Run] = []
    for seeds in np.split(starts, range(size, restarts, size)):
        centres = space.points[seeds]
        if space.sketch is not space:
            centres = space.centres(_converge(space.sketch, space.sketch.points[seeds])[0], centres)
        labels, costs = _converge(space, centres)
        runs += map(Run, labels, centres, costs)
    return runs


def _starts(space: Euclidean, k: int, restarts: int, rng: np.random.Generator) -> Labels:
    """Each next centre is a curve, drawn in proportion to its cost at the nearest centre so far."""
    chosen = np.empty((restarts, k), np.intp)
    chosen[:, 0] = rng.integers(len(space.points), size=restarts)
    nearest = np.full((len(space.points), restarts), np.inf)
    for cluster in range(1, k):
        nearest = np.clip(space.costs(space.points[chosen[:, cluster - 1]]), 0, nearest)
        running = np.cumsum(nearest, axis=0)
        chosen[:, cluster] = (running < rng.random(restarts) * running[-1]).sum(axis=0)
    return chosen


def _converge(space: Euclidean, centres: Floats) -> tuple[Labels, Floats]:
    """The labels and total cost of each run. `centres` are moved in place."""
    runs, k, width = centres.shape
    labels, totals = np.full((runs, len(space.points)), -1), np.zeros(runs)
    active = np.arange(runs)
    for iteration in range(1, MOST_ITERATIONS + 1):
        costs = space.costs(centres[active].reshape(-1, width)).reshape(-1, len(active), k)
        nearest = np.ascontiguousarray(costs.argmin(axis=2).T)
        for run in np.flatnonzero(cluster_sizes(nearest, k).min(axis=1) == 0):
            fill_empty(nearest[run], costs[:, run])
        moved = (nearest != labels[active]).any(axis=1)
        labels[active] = nearest
        for run in np.flatnonzero(~moved | (iteration == MOST_ITERATIONS)):
            totals[active[run]] = costs[np.arange(len(costs)), run, nearest[run]].sum()
        active = active[moved]
        if not len(active):
            break
        centres[active] = space.centres(labels[active], centres[active])
    return labels, totals


def fill_empty(labels: Labels, costs: Floats) -> None:
    """Give each empty cluster the curve that fits worst among those that can be spared."""
    misfit = costs.min(axis=1)
    for cluster in np.setdiff1d(np.arange(costs.shape[1]), labels):
        labels[np.where(np.bincount(labels)[labels] > 1, misfit, -np.inf).argmax()] = cluster
