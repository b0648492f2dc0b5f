"""Distances between curves, each with the centre that minimises it.

Methods work on many runs of k-means at once: `labels` are runs × curves, and `centres` are
runs × clusters × coordinates.
"""

from functools import cached_property

import numpy as np

from termtide.arrays import Floats
from termtide.lifecycles import _kernels
from termtide.lifecycles.arrays import Labels, divide
from termtide.lifecycles.normalising import unit_rows
from termtide.settings.lifecycles import Distance

SKETCHED = 0.9995
WARP_BLOCK = 64


def cluster_sizes(labels: Labels, k: int) -> Labels:
    """The sizes of the clusters of each run."""
    cells = labels + k * np.arange(len(labels))[:, None]
    return np.bincount(cells.ravel(), minlength=k * len(labels)).reshape(-1, k)


def cluster_means(points: Floats, labels: Labels, k: int) -> Floats:
    """The mean point of the clusters of each run."""
    sums = np.zeros((len(labels), k, points.shape[1]))
    _kernels.add_by_cluster(points, np.ascontiguousarray(labels), sums)
    return divide(sums, cluster_sizes(labels, k)[..., None])


def leading_components(points: Floats, fraction: float) -> Floats:
    """The first principal components, which hold this fraction of the variance."""
    centred = points - points.mean(axis=0)
    variances, axes = np.linalg.eigh(centred.T @ centred)
    running = np.cumsum(variances[::-1])
    return centred @ axes[:, ::-1][:, : np.searchsorted(running, fraction * running[-1]) + 1].copy()


class Euclidean:
    """Squared distance, with means as centres."""

    def __init__(self, points: Floats) -> None:
        self.points = np.ascontiguousarray(points)
        # Far from the origin, the expansion of the square would cancel to noise.
        self._origin = points.mean(axis=0)
        moved = points - self._origin
        self._expanded = np.column_stack([-2 * moved, (moved**2).sum(axis=1), np.ones(len(moved))])

    @cached_property
    def sketch(self) -> "Euclidean":
        """A quicker space with nearly the same distances. Smooth curves need few coordinates."""
        return Euclidean(leading_components(self.points, SKETCHED))

    def costs(self, centres: Floats) -> Floats:
        """What k-means minimises, for each curve (row) and each of a flat list of centres."""
        moved = centres - self._origin
        expanded = np.column_stack([moved, np.ones(len(moved)), (moved**2).sum(axis=1)])
        return self._expanded @ expanded.T

    def centres(self, labels: Labels, previous: Floats) -> Floats:
        """The centres of these clusters."""
        return cluster_means(self.points, labels, previous.shape[1])

    def distances(self, centres: Floats) -> Floats:
        """Like `costs`, in the unit of the curves."""
        return np.sqrt(np.maximum(self.costs(centres), 0))


class Correlation(Euclidean):
    """Twice one minus the correlation, with standardised means of standardised curves."""

    def __init__(self, points: Floats) -> None:
        super().__init__(unit_rows(points))

    def centres(self, labels: Labels, previous: Floats) -> Floats:
        return unit_rows(super().centres(labels, previous))


class Manhattan(Euclidean):
    """The sum of absolute differences, with medians as centres."""

    def __init__(self, points: Floats) -> None:
        super().__init__(points)
        self.sketch = self
        self._owners = np.ascontiguousarray(np.argsort(points.T, axis=1))
        self._ascending = np.ascontiguousarray(np.sort(points.T, axis=1))

    def costs(self, centres: Floats) -> Floats:
        costs = np.empty((len(self.points), len(centres)))
        _kernels.fill_manhattan(self.points, np.ascontiguousarray(centres), costs)
        return costs

    def centres(self, labels: Labels, previous: Floats) -> Floats:
        medians = np.zeros(previous.shape)
        for run, sizes in enumerate(cluster_sizes(labels, previous.shape[1])):
            members = np.ascontiguousarray(labels[run])
            _kernels.fill_medians(self._ascending, self._owners, members, sizes, medians[run])
        return medians

    def distances(self, centres: Floats) -> Floats:
        return self.costs(centres)


class Warping(Euclidean):
    """Dynamic time warping within a band. A centre is the mean of the values aligned with it."""

    def __init__(self, points: Floats, band: int) -> None:
        super().__init__(points)
        self.sketch, self.band = self, band

    def _blocks(self, rows: Labels) -> list[tuple[Labels, Floats]]:
        parts = (rows[start : start + WARP_BLOCK] for start in range(0, len(rows), WARP_BLOCK))
        return [(part, np.ascontiguousarray(self.points[part].T)) for part in parts]

    def _table(self) -> Floats:
        table = np.full((self.points.shape[1] + 1, 2 * self.band + 3, WARP_BLOCK), np.inf)
        table[0, self.band + 1] = 0.0
        return table

    def costs(self, centres: Floats) -> Floats:
        costs, table = np.empty((len(self.points), len(centres))), self._table()
        for rows, block in self._blocks(np.arange(len(self.points))):
            for column, centre in enumerate(np.ascontiguousarray(centres)):
                _kernels.warp(block, centre, table)
                costs[rows, column] = table[-1, self.band + 1, : len(rows)]
        return costs

    def centres(self, labels: Labels, previous: Floats) -> Floats:
        sums, counts, table = np.zeros(previous.shape), np.zeros(previous.shape), self._table()
        for run, cluster in np.ndindex(previous.shape[:2]):
            for _, block in self._blocks(np.flatnonzero(labels[run] == cluster)):
                _kernels.warp(block, np.ascontiguousarray(previous[run, cluster]), table)
                _kernels.add_aligned(block, table, sums[run, cluster], counts[run, cluster])
        return divide(sums, counts)


def make_space(curves: Floats, times: Floats, distance: Distance | None, band: float) -> Euclidean:
    """The curves under a distance. `band` is the reach of warping, as a fraction of the points."""
    match distance:
        case "manhattan":
            return Manhattan(curves)
        case "correlation":
            return Correlation(curves)
        case "derivative":
            return Euclidean(np.diff(curves) / np.sqrt(np.diff(times)))
        case "dtw":
            return Warping(curves, max(1, round(band * len(times))))
    return Euclidean(curves)
