"""A mixture of life cycles, in which each term may come a little early or late.

Term i of cluster c, shifted by s, expects `a_i · exposure_ij · exp(f_c(t_j − s))` counts in period
j. Its size a_i drops out given its total, which leaves a multinomial. Shifts are normal, and the
smooth curves f_c are fitted by EM.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from termtide.arrays import Floats
from termtide.lifecycles.arrays import divide
from termtide.lifecycles.counts import Counts
from termtide.lifecycles.tuning import SETTLED, SPREADS, STIFFNESS
from termtide.terms.smoothing import solve_banded

MOST_STEPS = 40


class Model(NamedTuple):
    curves: Floats
    """Log shares by cluster and period."""
    sizes: Floats


class Fit(NamedTuple):
    """How a model fits the terms. Each array is by cluster and shift, and then by what it says."""

    joint: np.ndarray
    """By term, the log of prior times likelihood."""
    rates: np.ndarray
    """By period."""
    means: np.ndarray
    """By term, the mean rate that it is exposed to."""


class Mixture:
    """Fits mixtures to weighted counts, with shifts of this standard deviation."""

    def __init__(self, data: Counts, spread: float) -> None:
        times, unit = data.times / data.span, np.eye(len(data.times))
        steps_out = round(3 * spread / SPREADS[0])
        shifts = SPREADS[0] * np.arange(-steps_out, steps_out + 1)
        chances = np.exp(-0.5 * (shifts / spread) ** 2)
        self.log_chances = np.log(chances / chances.sum())
        shifted = (times - shifts[:, None]).ravel()
        self.basis = np.array([np.interp(shifted, times, row) for row in unit], np.float32)
        """Takes values by period to values by shift and period."""
        steps = np.diff(times)[:, None]
        bends = np.diff(np.diff(unit, axis=0) / steps, axis=0)
        penalty = STIFFNESS * bends.T @ (2 * bends / (steps[1:] + steps[:-1])) + 1e-3 * unit
        self.bands = np.column_stack([np.pad(penalty.diagonal(n), (n, 0)) for n in range(3)])
        # Single precision halves the time. Exposure sums to 1 to keep logs small enough for it.
        exposure = data.exposure / data.exposure.sum(axis=1, keepdims=True)
        # A last row of ones lets the products with the counts add the priors and sum the sizes.
        counts = np.column_stack([data.counts, np.ones(len(exposure))])
        self.counts, self.exposure, self.exposed, self.totals = (
            np.ascontiguousarray(values.T, np.float32)
            for values in (counts, exposure, exposure * data.totals[:, None], data.totals)
        )
        self.data = data

    def descend(
        self, most: int, rng: np.random.Generator, fewest: int = 1, tries: int = 3
    ) -> Iterator[Floats]:
        """For `most` clusters to `fewest`, the log of prior times likelihood by cluster and term.

        It starts with twice too many and drops one at a time: of the few that are least missed,
        the one that the others best make up for. That finds small clusters, which a start with
        the right number often merges.
        """
        model = self._improve(self._seed(min(2 * most + 2, len(self.totals)), rng), 3)[0]
        fit = None
        while True:
            k = len(model.sizes)
            is_near = k <= most + 1
            model = self._improve(model, MOST_STEPS if is_near else 1, fit)[0]
            fit = self._fit(model)
            scores = log_sum(fit.joint).astype(float)
            if k <= most:
                yield scores
            if k == fewest:
                return
            least_missed = np.argsort(_losses(scores, model.sizes))[: tries if is_near else 1]
            fewer = [_without(cluster, model, fit) for cluster in least_missed]
            model, fit = fewer[0]
            if is_near:
                trials = (self._improve(trial, 4, its_fit) for trial, its_fit in fewer)
                model, fit = max(trials, key=lambda trial: trial[1])[0], None

    def _seed(self, k: int, rng: np.random.Generator) -> Model:
        """Curves from the terms that lie around seeds drawn as in k-means++."""
        counts, flat = self.data.counts, self.data.exposure * self.data.levels
        roots = np.sqrt(divide(counts, flat) * flat.sum(axis=0) / flat.sum())
        gaps, chances = np.empty((k, len(roots))), self.data.totals
        for cluster in range(k):
            seed = rng.choice(len(roots), p=chances / chances.sum())
            gaps[cluster] = ((roots - roots[seed]) ** 2).sum(axis=1)
            chances = self.data.totals**2 * gaps[: cluster + 1].min(axis=0) + 1e-12
        members = (gaps.argmin(axis=0) == np.arange(k)[:, None]).astype(np.float64)
        curves = np.log((members @ counts + 0.5) / (members @ flat + 0.5))
        return Model(curves, members.sum(axis=1) + 1)

    def _improve(self, model: Model, steps: int, fit: Fit | None = None) -> tuple[Model, float]:
        """The model after at most this many steps of EM, and its log-likelihood before the last."""
        before = -np.inf
        for _ in range(steps):
            model, reached = self._step(model, fit or self._fit(model))
            if abs(reached - before) < SETTLED * len(self.totals):
                break
            before, fit = reached, None
        return model, reached

    def _fit(self, model: Model) -> Fit:
        logs = (model.curves.astype(np.float32) @ self.basis).reshape(-1, len(self.basis))
        logs = logs.clip(-20, 20)
        priors = np.log(model.sizes / model.sizes.sum())[:, None] + self.log_chances
        rates = np.exp(logs)
        means = rates @ self.exposure
        joint = np.hstack([logs, priors.reshape(-1, 1)], dtype=np.float32) @ self.counts
        cost = np.log(means)
        cost *= self.totals
        joint -= cost
        return Fit(*(each.reshape(*priors.shape, -1) for each in (joint, rates, means)))

    def _step(self, model: Model, fit: Fit) -> tuple[Model, float]:
        """One step of EM. It is run thousands of times, so it works in place and spoils `fit`."""
        k = len(model.sizes)
        belief, rates, means = (each.reshape(-1, each.shape[-1]) for each in fit)
        top = belief.max(axis=0)
        belief -= top
        np.exp(belief.clip(-30, 0, out=belief), out=belief)
        marginal = belief.sum(axis=0)
        belief /= marginal
        counted = belief @ self.counts.T
        belief /= means
        by_shift = np.vstack([counted[:, :-1], belief @ self.exposed.T * rates]).reshape(2 * k, -1)
        found, expected = (by_shift @ self.basis.T).reshape(2, k, -1).astype(np.float64)
        # Newton's step for a Poisson mean overshoots from below, unless damped by the count.
        weights = np.maximum(expected, (found + expected) / 2)
        curves = solve_banded(self.bands, weights, weights * model.curves + found - expected)[0]
        sizes = counted[:, -1].reshape(k, -1).sum(axis=1, dtype=np.float64) + 0.5
        return Model(curves, sizes), float((top + np.log(marginal)).sum(dtype=np.float64))


def _without(cluster: int, model: Model, fit: Fit) -> tuple[Model, Fit]:
    """The other clusters fit as they did, but for their larger priors."""
    curves, sizes, joint, *rest = (np.delete(each, cluster, axis=0) for each in (*model, *fit))
    joint += np.float32(np.log(model.sizes.sum() / sizes.sum()))
    return Model(curves, sizes), Fit(joint, *rest)


def _losses(scores: Floats, sizes: Floats) -> Floats:
    """How far the log-likelihood would fall without each cluster."""
    total, is_best = log_sum(scores), np.arange(len(sizes))[:, None] == scores.argmax(axis=0)
    # For a term's best cluster, taking its part from the total would leave only rounding.
    rest = np.log1p(-np.exp(scores - total).clip(max=0.5))
    rest = np.where(is_best, log_sum(scores - 1e9 * is_best) - total, rest)
    return len(total) * np.log1p(-sizes / sizes.sum()) - rest.sum(axis=1)


def log_sum(logs: np.ndarray) -> np.ndarray:
    """The log of the sum of the exponentials, over the last axis but one."""
    top = logs.max(axis=-2)
    return top + np.log(np.exp((logs - top[..., None, :]).clip(-30, 0)).sum(axis=-2))
