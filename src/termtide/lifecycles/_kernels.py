"""Hot loops of k-means and of the criteria."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from termtide.arrays import Floats
from termtide.lifecycles.arrays import Labels

Members = NDArray[np.uint32]
"""Unsigned, which spares the check for a negative index."""


@njit(cache=True, nogil=True)
def add_by_cluster(points: Floats, labels: Labels, sums: Floats) -> None:
    """Add each point to `sums[run, cluster]`, for each run's row of `labels`."""
    for i in range(labels.shape[1]):
        point = points[i]
        for run in range(labels.shape[0]):
            total = sums[run, labels[run, i]]
            for j in range(len(point)):
                total[j] += point[j]


@njit(cache=True, nogil=True)
def fill_medians(
    ascending: Floats, owners: Labels, labels: Labels, sizes: Labels, medians: Floats
) -> None:
    """Add each cluster's median to `medians`. Row j of `ascending` is column j of the points,
    sorted, and `owners` says whose values those are."""
    seen = sizes.copy()
    for j in range(len(ascending)):
        for cluster in range(len(seen)):
            seen[cluster] = 0
        for place in range(len(labels)):
            cluster = labels[owners[j, place]]
            if abs(2 * seen[cluster] + 1 - sizes[cluster]) <= 1:
                medians[cluster, j] += ascending[j, place] / (2 - sizes[cluster] % 2)
            seen[cluster] += 1


@njit(cache=True, nogil=True, fastmath={"reassoc"})
def fill_manhattan(points: Floats, centres: Floats, costs: Floats) -> None:
    """Set `costs[point, centre]` to the sum of absolute differences."""
    for i in range(len(points)):
        for c in range(len(centres)):
            total = 0.0
            for j in range(points.shape[1]):
                total += abs(points[i, j] - centres[c, j])
            costs[i, c] = total


@njit(cache=True, nogil=True, fastmath={"nnan", "nsz"})
def warp(block: Floats, centre: Floats, table: Floats) -> None:
    """Dynamic time warping of each column of `block` onto `centre`.

    `table[a + 1, b − a + band + 1, i]` becomes the least sum of squares that aligns curve i up to
    point a with the centre up to point b. The caller sets the table to infinity, but for zero at
    `table[0, band + 1]`. Curves run along the last axis so that the loop is vectorised.
    """
    length, band = len(centre), (table.shape[1] - 3) // 2
    for a in range(length):
        values = block[a]
        for b in range(max(0, a - band), min(length, a + band + 1)):
            slot, level = b - a + band + 1, centre[b]
            both, curve_only = table[a, slot], table[a, slot + 1]
            centre_only, here = table[a + 1, slot - 1], table[a + 1, slot]
            for i in range(len(values)):
                here[i] = (values[i] - level) ** 2 + min(both[i], curve_only[i], centre_only[i])


@njit(cache=True, nogil=True)
def add_aligned(block: Floats, table: Floats, sums: Floats, counts: Floats) -> None:
    """Add each curve's values to the points of the centre that `warp` aligned them with."""
    band = (table.shape[1] - 3) // 2
    for i in range(block.shape[1]):
        a = b = len(block) - 1
        while a >= 0:
            sums[b] += block[a, i]
            counts[b] += 1
            slot = b - a + band + 1
            both, curve_only = table[a, slot, i], table[a, slot + 1, i]
            centre_only = table[a + 1, slot - 1, i]
            if both <= min(curve_only, centre_only):
                a, b = a - 1, b - 1
            elif curve_only <= centre_only:
                a -= 1
            else:
                b -= 1


@njit(cache=True, nogil=True, fastmath={"reassoc"})
def fill_deviations(
    points: Floats, labels: Labels, centres: Floats, by_cluster: Floats, by_point: Floats
) -> None:
    """Sum the squared deviations from the centres, by cluster and coordinate, and by point."""
    for i in range(len(labels)):
        point, centre, sums = points[i], centres[labels[i]], by_cluster[labels[i]]
        total = 0.0
        for j in range(len(point)):
            square = (point[j] - centre[j]) ** 2
            sums[j] += square
            total += square
        by_point[i] = total


@njit(cache=True, nogil=True)
def fill_linkages(
    distances: Floats, members: Members, ends: Labels, sums: Floats, greatest: Floats
) -> None:
    """Update `[cluster, point]` with the sum and the greatest of the distances between the two.

    Cluster c holds `members[ends[c − 1] : ends[c]]`.
    """
    start = 0
    for cluster, end in enumerate(ends):
        total, high = sums[cluster], greatest[cluster]
        for place in range(start, end):
            row = distances[members[place]]
            for j in range(len(row)):
                total[j] += row[j]
                high[j] = row[j] if row[j] > high[j] else high[j]
        start = end


@njit(cache=True, nogil=True)
def rank_within_pairs(
    ranks: NDArray[np.int32], members: Members, ends: Labels, tie_sizes: Labels, seen: Labels
) -> tuple[int, int, int]:
    """Over the pairs within clusters: how many pairs are closer, how many others are as close, and
    how many of those are within pairs too (each such tie once).

    `ranks[i, j]` holds the number of closer pairs above the diagonal, and below it the pair's
    group of ties (0 for none). Each cluster's `members` ascend.
    """
    closer = tied = tied_within = start = 0
    for end in ends:
        for place in range(start, end):
            row = ranks[members[place]]
            for later in range(place + 1, end):
                closer += row[members[np.uint32(later)]]
            if len(tie_sizes) == 1:
                continue
            for earlier in range(start, place):
                group = row[members[earlier]]
                if group:
                    tied += tie_sizes[group] - 1
                    tied_within += seen[group]
                    seen[group] += 1
        start = end
    return closer, tied, tied_within
