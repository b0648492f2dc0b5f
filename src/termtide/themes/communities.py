"""The network of similar documents, and its communities by the Louvain method."""

import numpy as np
from numpy.typing import NDArray

from termtide.compiling import Array, kernel
from termtide.themes.vectors import Dense, Sparse
from termtide.workers import Workers

Labels = NDArray[np.int64]

NEIGHBOURS = 15
_BLOCK = 500


def link_neighbours(points: Dense, workers: Workers) -> Sparse:
    """Link each of some unit vectors with its nearest neighbours, as strongly as their cosine."""
    size = len(points)
    count = min(NEIGHBOURS, max(size // 5, 1))

    def nearest(start: int) -> tuple[Labels, Dense]:
        cosines = points[start : start + _BLOCK] @ points.T
        np.fill_diagonal(cosines[:, start:], -1)
        found = np.argpartition(cosines, -count, axis=1)[:, -count:]
        # Processors differ in the order in which they return a partition.
        found = np.sort(found, axis=1)
        return found, np.take_along_axis(cosines, found, axis=1)

    found, cosines = map(np.vstack, zip(*workers.map(nearest, range(0, size, _BLOCK)), strict=True))
    layout = found.ravel(), np.arange(size + 1) * count
    links = Sparse((cosines.ravel().clip(1e-6).astype(np.float64), *layout), (size, size))
    return (links + links.T).tocsr()


def find_communities(links: Sparse, resolution: float, rng: np.random.Generator) -> Labels:
    """Groups of high modularity. After each round of merging, single nodes may move again."""

    def settle(network: Sparse, labels: Labels) -> Labels:
        degrees = network.sum(axis=1)
        layout = network.indptr.astype(np.int64), network.indices.astype(np.int64)
        totals, order = np.bincount(labels, degrees, len(labels)), rng.permutation(len(labels))
        cost = resolution / max(degrees.sum(), 1e-9)
        move_nodes(*layout, network.data, degrees, cost, order, labels, totals, 0 * totals)
        return renumbered(labels)

    labels, network = np.arange(links.shape[0]), links
    while (merged := settle(network, np.arange(network.shape[0]))).max() + 1 < len(merged):
        labels = settle(links, merged[labels])
        groups = members(labels)
        network = groups @ links @ groups.T.tocsr()
    return labels


def renumbered(labels: Labels) -> Labels:
    labels = labels - labels.min()
    return (np.cumsum(np.bincount(labels) > 0) - 1)[labels]


def members(labels: Labels) -> Sparse:
    """A row per group, with a 1 for each of its members."""
    layout = np.argsort(labels, kind="stable"), np.append(0, np.bincount(labels).cumsum())
    return Sparse((np.ones(len(labels), np.float32), *layout), (labels.max() + 1, len(labels)))


def sum_by_group(labels: Labels, rows: Sparse) -> Dense:
    """The sum of each group's rows. It is `members(labels) @ rows` as an array, but far quicker."""
    sums = np.zeros((labels.max() + 1, rows.shape[1]), np.float32)
    cells = np.repeat(labels * rows.shape[1], np.diff(rows.indptr))
    cells += rows.indices
    np.add.at(sums.ravel(), cells, rows.data)
    return sums


@kernel
def move_nodes(
    starts: Array,
    neighbours: Array,
    strengths: Array,
    degrees: Array,
    cost: float,
    order: Array,
    labels: Array,
    totals: Array,
    pulls: Array,
) -> None:
    """Move each node to the neighbouring group where it adds most modularity, until none moves.

    `totals` holds the sum of each group's degrees, and `pulls` zeros.
    """
    is_moving = True
    while is_moving:
        is_moving = False
        for node in order:
            own = best = labels[node]
            totals[own] -= degrees[node]
            for link in range(starts[node], starts[node + 1]):
                if neighbours[link] != node:
                    pulls[labels[neighbours[link]]] += strengths[link]
            # The margin keeps rounding from sending a node to and fro for ever.
            highest = pulls[own] - cost * degrees[node] * totals[own] + 1e-9
            for link in range(starts[node], starts[node + 1]):
                group = labels[neighbours[link]]
                gain = pulls[group] - cost * degrees[node] * totals[group]
                pulls[group] = 0
                if gain > highest:
                    best, highest = group, gain
            totals[best] += degrees[node]
            labels[node] = best
            is_moving |= best != own
