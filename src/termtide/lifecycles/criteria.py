"""The 49 criteria of a partition's quality: those of R's clusterCrit and longitudinalData.

N curves of p points fall in K clusters. W, B and T are the within, between and total scatter
matrices, and WSS and BSS the traces of the first two.
"""

import warnings
from typing import Any

import numpy as np

from termtide.arrays import Floats
from termtide.errors import InputError
from termtide.lifecycles import _kernels
from termtide.lifecycles.arrays import Labels, as_labels, as_numbers, present_columns
from termtide.lifecycles.distances import Euclidean, cluster_means, leading_components
from termtide.lifecycles.pairs import MOST_PAIRED, Pairs
from termtide.settings import takes
from termtide.workers import one_blas_thread

DUNN = {
    "dunn" if (u, v) == (0, 0) else f"gdi{u + 1}{v + 1}": (u, v) for u in range(5) for v in range(3)
}
"""Which separation and which spread each variant of Dunn's index divides."""

SINGULAR = 1e-8
LEADING_VARIANCE = 0.99


@takes()
def score_partition(curves: Any, labels: Any) -> dict[str, float]:
    """The 49 criteria for rows of `curves` in the clusters `labels`, NaN where undefined.

    If the scatter matrix is singular, as it is for smoothed curves, the criteria that need its
    determinant or inverse use the principal components that hold 99% of the variance. Beyond 4,000
    curves, those that need all pairs use a sample, with a warning.

    Args:
        curves: A list, array or frame, with a row per curve.
        labels: Each curve's cluster, as numbers or names.

    >>> tt.score_partition([[0], [1], [10], [11]], ["a", "a", "b", "b"])["dunn"]
    9.0
    """
    points = as_numbers(curves, "curves")
    points = points.reshape(len(points), -1)
    points = points.compress(present_columns(points), axis=1)
    codes = as_labels(labels, len(points))
    if codes.max() == 0:
        raise InputError("The labels name one cluster, and the criteria compare two or more.")
    for warning in sample_warnings(len(points)):
        warnings.warn(warning, stacklevel=3)
    with one_blas_thread():
        return Scorer(points, np.random.default_rng(0)).score(codes)


def sample_warnings(curves: int) -> tuple[str, ...]:
    """What to tell a reader when there are more than `MOST_PAIRED` curves."""
    warning = (
        f"The criteria that compare all pairs of curves use a random sample of {MOST_PAIRED:,} "
        f"of the {curves:,} terms."
    )
    return (warning,) if curves > MOST_PAIRED else ()


class Scorer:
    """Scores many partitions of the same curves."""

    def __init__(self, points: Floats, rng: np.random.Generator) -> None:
        self.pairs = Pairs(points, rng)
        self.space = Euclidean(points - points.mean(axis=0))
        self.variances = points.var(axis=0)
        self.total_distance = np.linalg.norm(self.space.points, axis=1).sum()
        self.components = _components(self.space.points)
        with np.errstate(all="ignore"):
            self.log_total = _log_determinant(self.components.T @ self.components)

    def score(self, labels: Labels) -> dict[str, float]:
        """The criteria by name, for labels 0 to K − 1."""
        with np.errstate(all="ignore"):
            clusters = _Clusters(self, labels)
            found, separations, spreads = self.pairs.measure(labels)
            found["xie_beni"] = clusters.wss / clusters.n / separations[0] ** 2
            separations += clusters.separations()
            spreads.append(2 * clusters.radii.max())
            found |= {name: separations[u] / spreads[v] for name, (u, v) in DUNN.items()}
            found |= self._by_variance(clusters) | self._by_centres(clusters)
            found |= self._by_determinant(clusters) | _by_likelihood(clusters)
        return {
            name: float(value) if -np.inf < value < np.inf else np.nan
            for name, value in sorted(found.items())
        }

    def _by_variance(self, clusters: "_Clusters") -> dict[str, Any]:
        n, k, sizes = clusters.n, clusters.k, clusters.sizes
        between = sizes @ clusters.centres**2
        ratio, varying = between.sum() / clusters.wss, self.variances > 0
        return {
            "ball_hall": (clusters.scatter / sizes).mean(),
            "banfeld_raftery": sizes @ np.log(clusters.scatter / sizes),
            "trace_w": clusters.wss,
            "log_ss_ratio": np.log(ratio),
            "calinski_harabasz": ratio * (n - k) / (k - 1),
            "calinski_harabasz_2": ratio * (n - 1) / (n - k),
            "calinski_harabasz_3": ratio * (n - k) / np.sqrt(k - 1),
            "ratkowsky_lance": np.sqrt(
                (between[varying] / self.variances[varying]).sum() / (n * varying.sum() * k)
            ),
        }

    def _by_centres(self, clusters: "_Clusters") -> dict[str, Any]:
        n, k, apart, radii = clusters.n, clusters.k, clusters.apart, clusters.radii
        nearest, farthest = apart.min(), clusters.gaps.max()
        others = clusters.to_centres.copy()
        others[np.arange(n), clusters.labels] = np.inf
        crowding = np.bincount(clusters.labels, clusters.own / np.sqrt(others.min(axis=1)))
        norms = np.linalg.norm(clusters.variances, axis=1)
        scat = norms.mean() / np.linalg.norm(self.variances)
        return {
            "davies_bouldin": (np.add.outer(radii, radii) / apart).max(axis=1).mean(),
            "pbm": (self.total_distance / clusters.own.sum() * farthest / k) ** 2,
            "ray_turi": clusters.wss / n / nearest**2,
            "wemmert_gancarski": np.maximum(0, clusters.sizes - crowding).sum() / n,
            "sd_scat": scat,
            "sd_dis": farthest / nearest * (1 / clusters.gaps.sum(axis=1)).sum(),
            "s_dbw": scat + _density_between(clusters, norms.sum() / k**2),
        }

    def _by_determinant(self, clusters: "_Clusters") -> dict[str, Any]:
        labels, sizes, width = clusters.labels, clusters.sizes, self.components.shape[1]
        centres = cluster_means(self.components, labels[None], clusters.k)[0]
        residuals = self.components - centres[labels]
        within = residuals.T @ residuals
        log_within = _log_determinant(within)
        log_ratio = self.log_total - log_within
        trace = scott_symons = np.nan
        if np.isfinite(log_within):
            trace = np.trace(np.linalg.solve(within, centres.T * sizes @ centres))
        if sizes.min() > width:
            parts = np.split(residuals[np.argsort(labels, kind="stable")], np.cumsum(sizes)[:-1])
            covariances = np.array([part.T @ part / len(part) for part in parts])
            scott_symons = sizes @ _log_determinant(covariances)
        return {
            "det_ratio": np.exp(log_ratio),
            "log_det_ratio": clusters.n * log_ratio,
            "ksq_detw": clusters.k**2 * np.exp(log_within) or np.nan,
            "trace_wib": trace,
            "scott_symons": scott_symons,
        }


class _Clusters:
    """The centres of a partition, and distances from and between them."""

    def __init__(self, scorer: Scorer, labels: Labels) -> None:
        points = scorer.space.points
        self.labels, self.sizes = labels, np.bincount(labels)
        (self.n, self.p), self.k = points.shape, len(self.sizes)
        self.centres = cluster_means(points, labels[None], self.k)[0]
        by_cluster, by_point = np.zeros_like(self.centres), np.zeros(self.n)
        _kernels.fill_deviations(points, labels, self.centres, by_cluster, by_point)
        self.variances, self.scatter = by_cluster / self.sizes[:, None], by_cluster.sum(axis=1)
        self.wss, self.own = self.scatter.sum(), np.sqrt(by_point)
        self.radii = np.bincount(labels, self.own) / self.sizes
        self.to_centres = np.maximum(scorer.space.costs(self.centres), 0)
        """Squared distances."""
        self.gaps = np.linalg.norm(self.centres[:, None] - self.centres, axis=2)
        self.apart = self.gaps + np.diag(np.full(self.k, np.inf))

    def separations(self) -> list[float]:
        """The least distance between centres, and the least mean radius of two clusters."""
        summed = self.radii * self.sizes
        pooled = np.add.outer(summed, summed) / np.add.outer(self.sizes, self.sizes)
        return [self.apart.min(), pooled[~np.eye(self.k, dtype=bool)].min()]


def parameters(k: Any, points: int) -> Any:
    """The number of parameters that the information criteria charge for."""
    return k * points + 1


def _by_likelihood(clusters: _Clusters) -> dict[str, Any]:
    n, cells, h = clusters.n, clusters.n * clusters.p, parameters(clusters.k, clusters.p)
    variance = clusters.wss / cells
    joint = np.log(clusters.sizes / n)[:, None] - clusters.to_centres.T.copy() / (2 * variance)
    top = joint.max(axis=0)
    marginal = top + np.log(np.exp(np.maximum(joint - top, -50)).sum(axis=0))
    deviance = cells * np.log(2 * np.pi * variance) - 2 * marginal.sum()
    correction = np.float64(2 * h * (h + 1))
    return {
        "aic": deviance + 2 * h,
        "aicc": deviance + 2 * h + correction / (n - h - 1),
        "aicc_2": deviance + 2 * h + correction / (cells - h - 1),
        "bic": deviance + h * np.log(n),
        "bic_2": deviance + h * np.log(cells),
        "posterior_probability": np.exp(joint[clusters.labels, np.arange(n)] - marginal).mean(),
    }


def _density_between(clusters: _Clusters, squared_radius: float) -> float:
    """The mean over pairs of clusters of the density midway, over that at the denser centre."""
    labels, k = clusters.labels, clusters.k
    to_midpoints = (
        clusters.own[:, None] ** 2 + clusters.to_centres - clusters.gaps[labels] ** 2 / 2
    ) / 2

    def count(squares: Floats) -> Labels:
        rows, columns = np.nonzero(squares < squared_radius)
        return np.bincount(labels[rows] * k + columns, minlength=k * k).reshape(k, k)

    midway, near = count(to_midpoints), count(clusters.to_centres)
    at_centre = near + near.diagonal()
    ratios = (midway + midway.T) / np.maximum(at_centre, at_centre.T)
    return ratios[~np.eye(k, dtype=bool)].mean()


def _components(points: Floats) -> Floats:
    """Centred points as they are, or their leading principal components if they are singular."""
    lengths = np.linalg.norm(points, axis=0)
    if lengths.all():
        scaled = points / lengths
        if np.linalg.eigvalsh(scaled.T @ scaled)[0] > SINGULAR:
            return points
    return leading_components(points, LEADING_VARIANCE)


def _log_determinant(scatter: Floats) -> Any:
    """Of one scatter matrix or a stack of them; NaN for one that is singular but for rounding."""
    try:
        pivots = np.linalg.cholesky(scatter).diagonal(axis1=-2, axis2=-1) ** 2
    except np.linalg.LinAlgError:
        return np.full(scatter.shape[:-2], np.nan)[()]
    is_sound = pivots > 1e-12 * scatter.diagonal(axis1=-2, axis2=-1)
    return np.log(np.where(is_sound, pivots, np.nan)).sum(axis=-1)
