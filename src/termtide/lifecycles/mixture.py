"""A mixture of life cycles, in which each term may come a little early or late.

Term i of cluster c, shifted by s, expects `a_i · exposure_ij · exp(f_c(t_j − s))` counts in period
j. Its size a_i drops out given its total, which leaves a multinomial. Shifts are normal, and the
smooth curves f_c are fitted by EM.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from termtide.lifecycles.arrays import Floats, divide
from termtide.lifecycles.counts import Counts
from termtide.lifecycles.tuning import SETTLED, SPREADS, STIFFNESS

MOST_STEPS = 40


class Model(NamedTuple):
    curves: Floats
    """Log shares by cluster and period."""
    sizes: Floats

    def without(self, cluster: int) -> "Model":
        return Model(*(np.delete(values, cluster, axis=0) for values in self))


class Mixture:
    """Fits mixtures to weighted counts, with shifts of this standard deviation."""

    def __init__(self, data: Counts, spread: float) -> None:
        times, unit = data.times / data.span, np.eye(len(data.times))
        steps_out = round(3 * spread / SPREADS[0])
        shifts = SPREADS[0] * np.arange(-steps_out, steps_out + 1)
        self.chances = np.exp(-0.5 * (shifts / spread) ** 2)
        shifted = (times - shifts[:, None]).ravel()
        self.basis = np.array([np.interp(shifted, times, row) for row in unit])
        """Takes values by period to values by shift and period."""
        steps = np.diff(times)[:, None]
        bends = np.diff(np.diff(unit, axis=0) / steps, axis=0)
        self.penalty = STIFFNESS * bends.T @ (2 * bends / (steps[1:] + steps[:-1])) + 1e-3 * unit
        # Single precision halves the time. Exposure sums to 1 to keep logs small enough for it.
        exposure = data.exposure / data.exposure.sum(axis=1, keepdims=True)
        self.counts, self.exposure, self.totals = (
            np.ascontiguousarray(values.T, np.float32)
            for values in (data.counts, exposure, data.totals)
        )
        self.data = data

    def descend(self, most: int, rng: np.random.Generator, tries: int = 3) -> Iterator[Floats]:
        """For `most` clusters down to 1, the log of prior times likelihood by cluster and term.

        It starts with twice too many and drops one at a time: of the few that are least missed,
        the one that the others best make up for. That finds small clusters, which a start with
        the right number often merges.
        """
        model = self._improve(self._seed(min(2 * most + 2, len(self.totals)), rng), 3)[0]
        while True:
            k = len(model.sizes)
            is_near = k <= most + 1
            model = self._improve(model, MOST_STEPS if is_near else 1)[0]
            scores = log_sum(self._joint(model)[0].reshape(k, -1, len(self.totals))).astype(float)
            if k <= most:
                yield scores
            if k == 1:
                return
            fewer = [model.without(c) for c in np.argsort(_losses(scores, model.sizes))[:tries]]
            trials = (self._improve(trial, 4) for trial in fewer)
            model = max(trials, key=lambda trial: trial[1])[0] if is_near else fewer[0]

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

    def _improve(self, model: Model, steps: int) -> tuple[Model, float]:
        """The model after at most this many steps of EM, and its log-likelihood before the last."""
        before = -np.inf
        for _ in range(steps):
            model, reached = self._step(model)
            if abs(reached - before) < SETTLED * len(self.totals):
                break
            before = reached
        return model, reached

    def _joint(self, model: Model) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """With a row per cluster and shift: the log of prior times likelihood by term, the rate by
        period, and the mean rate that each term is exposed to."""
        logs = (model.curves @ self.basis).reshape(-1, len(self.basis))
        logs = np.clip(logs, -20, 20).astype(np.float32)
        rates, priors = np.exp(logs), np.outer(model.sizes, self.chances)
        means, joint = rates @ self.exposure, logs @ self.counts
        joint -= self.totals * np.log(means)
        joint += np.log(priors / priors.sum()).reshape(-1, 1).astype(np.float32)
        return joint, rates, means

    def _step(self, model: Model) -> tuple[Model, float]:
        k = len(model.sizes)
        joint, rates, means = self._joint(model)
        top = joint.max(axis=0)
        belief = np.exp(np.maximum(joint - top, -30))
        marginal = belief.sum(axis=0)
        belief /= marginal
        by_period = belief @ self.counts.T, (belief * self.totals / means) @ self.exposure.T * rates
        found, expected = (cells.reshape(k, -1) @ self.basis.T for cells in by_period)
        # Newton's step for a Poisson mean overshoots from below, unless damped by the count.
        curvature = np.maximum(expected, (found + expected) / 2)[:, None] * np.eye(len(self.basis))
        slope = found - expected - model.curves @ self.penalty
        curves = model.curves + np.linalg.solve(curvature + self.penalty, slope[..., None])[..., 0]
        sizes = belief.reshape(k, -1).sum(axis=1, dtype=np.float64) + 0.5
        return Model(curves, sizes), float((top + np.log(marginal)).sum(dtype=np.float64))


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
    return top + np.log(np.exp(np.maximum(logs - top[..., None, :], -30)).sum(axis=-2))
