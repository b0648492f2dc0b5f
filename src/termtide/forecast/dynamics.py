"""Where each term stands and where it is heading, once sampling noise is allowed for.

A term's log share is a level with a damped slope, plus a passing excess (a special issue, a
workshop). How much each of the three varies is unknown, so a Kalman filter runs for each of a few
sets of variances. They are averaged by their likelihood, under a prior fitted to all the terms.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from termtide.forecast.constants import DAMPING, DISCOUNT, VARIANCES
from termtide.forecast.window import Mask, Values, Window

_ROUNDS = 10
_BLOCK = 10_000


def reach(horizon: int) -> Values:
    """How far a slope of 1 carries in 1, 2 and so on periods."""
    return np.cumsum(DAMPING ** np.arange(1, horizon + 1))


@dataclass(frozen=True, eq=False)
class Dynamics:
    """The state of each term at the origin, in logs."""

    now: Values
    """The underlying share, which includes the passing excess."""
    level: Values
    slope: Values
    uncertainty: Values
    """Rows of the level's variance, its covariance with the slope, and the slope's variance."""
    changes: Values
    """Rows of the variances of a period's change in level and in slope."""
    passing: Values
    """The variance of the passing excess."""

    @classmethod
    def of(cls, window: Window, typical: Mask | bool = True) -> Self:
        """The states, under a prior that is fitted to the `typical` terms."""
        blocks = np.array_split(np.arange(len(window.counts)), len(window.counts) // _BLOCK + 1)
        found = np.concatenate([_filter(window.take(block)) for block in blocks], axis=-1)
        weights = _weights(found[0].astype(np.float64) / 2, window.is_phrase, typical)
        means = np.einsum("ski,ki->si", found[1:], weights)
        passing, *changes = VARIANCES.T @ weights
        return cls(means[0], means[1], means[2], means[3:], np.array(changes), passing)

    def take(self, rows: Mask) -> Self:
        return type(self)(*(values[..., rows] for values in vars(self).values()))

    def variance(self, horizon: int) -> Values:
        """The variance of the level this many periods ahead."""
        level_var, covariance, slope_var = self.uncertainty
        level_change, slope_change = self.changes
        carries = reach(horizon)
        return (
            level_var
            + 2 * carries[-1] * covariance
            + carries[-1] ** 2 * slope_var
            + horizon * level_change
            + np.sum((carries / DAMPING) ** 2) * slope_change
        )


def _filter(window: Window) -> NDArray[np.float32]:
    """Twice the log likelihood, then the state and its uncertainty, by filter and term."""
    logs, noise = _observations(window)
    passing, level_change, slope_change = VARIANCES.astype(np.float32).T[:, :, None]
    zeros = np.zeros((len(VARIANCES), logs.shape[1]), np.float32)
    level, slope, likelihood = logs[0] + zeros, zeros, zeros
    level_var, covariance = noise[0] + passing, zeros
    slope_var = zeros + slope_change / (1 - DAMPING**2)
    for period, steps in enumerate(-np.diff(window.lags), 1):
        for _ in range(steps):
            slope, covariance = DAMPING * slope, DAMPING * covariance
            slope_var = DAMPING**2 * slope_var + slope_change
            level = level + slope
            level_var = level_var + 2 * covariance + slope_var + level_change
            covariance = covariance + slope_var
        scatter = noise[period] + passing
        precision = 1 / (level_var + scatter)
        miss = logs[period] - level
        pull, kept = miss * precision, scatter * precision
        likelihood = DISCOUNT * likelihood + np.log(precision) - miss * pull
        level, slope = level + level_var * pull, slope + covariance * pull
        slope_var = slope_var - covariance**2 * precision
        level_var, covariance = level_var * kept, covariance * kept
    now = level + passing * pull
    return np.array([likelihood, now, level, slope, level_var, covariance, slope_var])


def _observations(window: Window) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """Log shares by period and term, and their sampling variance."""
    counts, exposure = window.counts.T, window.exposure.T
    # Half a document would pass for a high share in a period too small to hold the term.
    expected = exposure * (counts.sum(axis=0) + 0.5) / exposure.sum(axis=0)
    shares = (counts + 0.5 * expected / (expected + 0.5)) / exposure
    # Variances that followed each count would give the high counts more weight than the low.
    padded = np.pad(shares, ((1, 1), (0, 0)), "edge")
    local = np.clip((padded[:-2] + padded[2:]) / 4 + shares / 2, shares / 2, shares * 2)
    noise = (1 - np.minimum(local, 0.9)) / (local * exposure) * np.where(counts, 1, 2)
    return np.log(shares).astype(np.float32, order="C"), noise.astype(np.float32, order="C")


def _weights(log_likelihood: Values, groups: Mask, typical: Mask | bool) -> Values:
    """Each filter's probability, by a few rounds of EM for words and for phrases."""
    weights = np.exp(log_likelihood - log_likelihood.max(axis=0))
    for members in (groups, ~groups):
        likelihood, prior = weights[:, members & typical], np.ones(len(weights))
        for _ in range(_ROUNDS):
            prior = prior * (likelihood @ (1 / (prior @ likelihood))) + 1
        weights[:, members] *= prior[:, None] / (prior @ weights[:, members])
    return weights
