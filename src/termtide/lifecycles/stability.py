"""Whether clusters come back when two thirds of the terms are clustered afresh."""

from collections.abc import Callable

import numpy as np

from termtide.arrays import Floats
from termtide.lifecycles.arrays import Labels, divide
from termtide.lifecycles.distances import make_space
from termtide.lifecycles.kmeans import best_of, run_kmeans
from termtide.settings import LifecycleSettings
from termtide.workers import Workers, one_blas_thread

RESAMPLES = 8
MOST_RESAMPLED = 1500
RESTARTS = 5

Resamples = list[tuple[Labels, dict[int, Labels]]]
"""Some rows, and their new labels by number of clusters."""


def resample(
    terms: int,
    most: int,
    recluster: Callable[[Labels, np.random.Generator], dict[int, Labels]],
    settings: LifecycleSettings,
) -> Resamples:
    """Samples of the terms, which `recluster` puts in up to `most` clusters."""

    def one(number: int) -> tuple[Labels, dict[int, Labels]]:
        rng = np.random.default_rng([settings.seed, most, number + 1])
        rows = np.sort(rng.choice(terms, min(2 * terms // 3, MOST_RESAMPLED), replace=False))
        return rows, recluster(rows, rng)

    with one_blas_thread():
        return list(Workers(settings.threads).map(one, range(RESAMPLES)))


def stability(labels: Labels, resamples: Resamples) -> Floats:
    """Each cluster's mean best Jaccard match. NaN for a lone cluster, or with too few terms."""
    k = labels.max() + 1
    if k == 1 or any(k not in anew for _, anew in resamples):
        return np.full(k, np.nan)
    return np.mean([best_matches(labels[rows], anew[k], k) for rows, anew in resamples], axis=0)


def best_matches(labels: Labels, anew: Labels, k: int) -> Floats:
    """For each of `k` groups, its Jaccard index with the most like of those found `anew`."""
    both = np.zeros((k, anew.max() + 1))
    np.add.at(both, (labels, anew), 1)
    return divide(both, both.sum(axis=1)[:, None] + both.sum(axis=0) - both).max(axis=1)


def kmeans_stability(
    curves: Floats, times: Floats, labels: Labels, settings: LifecycleSettings
) -> Floats:
    """The stability of one partition of smooth curves."""
    k = int(labels.max()) + 1

    def recluster(rows: Labels, rng: np.random.Generator) -> dict[int, Labels]:
        space = make_space(curves[rows], times, settings.distance, settings.dtw_band)
        return {k: best_of(run_kmeans(space, k, RESTARTS, rng)).labels} if k <= len(rows) else {}

    return stability(labels, resample(len(labels), k, recluster, settings))
