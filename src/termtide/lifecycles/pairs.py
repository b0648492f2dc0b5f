"""The criteria that compare the distances of all pairs of curves."""

import numpy as np

from termtide.arrays import Floats
from termtide.lifecycles import _kernels
from termtide.lifecycles.arrays import Labels

MOST_PAIRED = 4000
"""Of more curves than this, a sample of this many stands for all."""


class Pairs:
    """The distances between curves, sorted once for all the partitions that are scored."""

    def __init__(self, points: Floats, rng: np.random.Generator) -> None:
        from scipy.cluster.hierarchy import cophenet, leaves_list, linkage
        from scipy.spatial.distance import pdist, squareform

        self.rows = np.sort(rng.permutation(len(points))[:MOST_PAIRED])
        flat = pdist(points[self.rows])
        self.distances, self.deviation = squareform(flat), flat.std()
        values, place, sizes = np.unique(flat, return_inverse=True, return_counts=True)
        self.running = np.concatenate([[0.0], np.cumsum(np.repeat(values, sizes))])
        closer = (np.cumsum(sizes) - sizes).astype(np.int32)
        groups = (np.cumsum(sizes > 1) * (sizes > 1)).astype(np.int32)
        self.ranks = np.triu(squareform(closer[place])) + np.tril(squareform(groups[place]))
        self.tie_sizes = np.concatenate([[1], sizes[sizes > 1]])
        # The closest pair in different clusters is the lowest join of two such neighbouring leaves.
        tree = linkage(flat, "single")
        self.leaves = leaves_list(tree)
        self.joins = squareform(cophenet(tree))[self.leaves[:-1], self.leaves[1:]]

    def measure(self, labels: Labels) -> tuple[dict[str, float], list[float], list[float]]:
        """The criteria, and for Dunn's indices the least separation by single, complete and average
        linkage, and the greatest diameter and mean distance within a cluster."""
        _, labels, sizes = np.unique(labels[self.rows], return_inverse=True, return_counts=True)
        members, ends = np.argsort(labels, kind="stable").astype(np.uint32), np.cumsum(sizes)
        sums, greatest = np.zeros((2, len(sizes), len(labels)))
        _kernels.fill_linkages(self.distances, members, ends, sums, greatest)
        totals = np.add.reduceat(sums.take(members, axis=1), ends - sizes, axis=1)
        complete = np.maximum.reduceat(greatest.take(members, axis=1), ends - sizes, axis=1)
        single = self.joins[np.diff(labels[self.leaves]) != 0]
        average, between = totals / np.outer(sizes, sizes), ~np.eye(len(sizes), dtype=bool)
        separations = [
            linkage.min(initial=np.inf) for linkage in (single, complete[between], average[between])
        ]
        mean_within = totals.diagonal() / np.maximum(sizes * (sizes - 1), 1)
        criteria = self._compare(members, sizes, totals.trace() / 2)
        criteria["silhouette"] = _silhouette(sums, labels, sizes)
        return criteria, separations, [complete.diagonal().max(), mean_within.max()]

    def _compare(
        self, members: _kernels.Members, sizes: Labels, within_sum: float
    ) -> dict[str, float]:
        """The criteria that set the distances within clusters against those between them."""
        pairs, within = len(self.running) - 1, int((sizes * (sizes - 1) // 2).sum())
        between, total = pairs - within, self.running[-1]
        closer, tied, tied_within = _kernels.rank_within_pairs(
            self.ranks, members, np.cumsum(sizes), self.tie_sizes, np.zeros_like(self.tie_sizes)
        )
        discordant = np.float64(closer - (within * (within - 1) // 2 - tied_within))
        concordant = within * between - discordant - (tied - 2 * tied_within)
        pairs_of_pairs = pairs * (pairs - 1) / 2
        least, greatest = self.running[within], total - self.running[between]
        mean_within, mean_between = within_sum / within, (total - within_sum) / between
        balance = np.sqrt(within * between) / pairs
        return {
            "c_index": (within_sum - least) / (greatest - least),
            "gamma": (concordant - discordant) / (concordant + discordant),
            "g_plus": discordant / pairs_of_pairs,
            "tau": (concordant - discordant) / np.sqrt(within * between * pairs_of_pairs),
            "mcclain_rao": mean_within / mean_between,
            "point_biserial": (mean_between - mean_within) * balance / self.deviation,
        }


def _silhouette(sums: Floats, labels: Labels, sizes: Labels) -> float:
    own = labels, np.arange(len(labels))
    inside, means = sums[own] / (sizes[labels] - 1), sums / sizes[:, None]
    means[own] = np.inf
    outside = means.min(axis=0)
    return np.nan_to_num((outside - inside) / np.maximum(inside, outside)).mean()
