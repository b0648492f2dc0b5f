"""Where each term stands and where it is heading, once sampling noise is allowed for.

A term's log share is a level with a damped slope, plus a passing excess (a special issue, a
workshop). How much each of the three varies is unknown, so a Kalman filter runs for each of a few
sets of variances. They are averaged by their likelihood, under a prior fitted to all the terms.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from termtide.arrays import Floats, Ints, Mask
from termtide.forecast.constants import DAMPING, DISCOUNT, VARIANCES
from termtide.forecast.window import Cases, Window

_ROUNDS = 10


def reach(horizon: int | Ints) -> Floats:
    """How far a slope of 1 carries in so many periods."""
    return np.cumsum(DAMPING ** np.arange(1, np.max(horizon, initial=1) + 1))[horizon - 1]


@dataclass(frozen=True, eq=False)
class Dynamics(Cases):
    """The state of each case at its origin, in logs."""

    now: Floats
    """The underlying share, which includes the passing excess."""
    level: Floats
    slope: Floats
    level_var: Floats
    covariance: Floats
    slope_var: Floats
    passing: Floats
    level_change: Floats
    slope_change: Floats
    """The variances of the passing excess, and of a period's change in level and in slope."""

    @classmethod
    def of(cls, window: Window, is_phrase: Mask, typical: Mask | bool = True) -> Self:
        """The states, under priors that are fitted to each origin's `typical` words and phrases."""
        found = np.concatenate([_filter(block) for block in window.blocks()], axis=-1)
        weights = _weights(found[0].astype(np.float64) / 2, 2 * window.origin + is_phrase, typical)
        return cls(*np.einsum("ski,ki->si", found[1:], weights), *VARIANCES.T @ weights)

    def variance(self, horizon: int | Ints) -> Floats:
        """The variance of the level this many periods ahead."""
        carries = reach(np.arange(1, np.max(horizon, initial=1) + 1))
        return (
            self.level_var
            + 2 * carries[horizon - 1] * self.covariance
            + carries[horizon - 1] ** 2 * self.slope_var
            + horizon * self.level_change
            + np.cumsum((carries / DAMPING) ** 2)[horizon - 1] * self.slope_change
        )


def _filter(window: Window) -> NDArray[np.float32]:
    """Twice the log likelihood, then the state and its uncertainty, by filter and term."""
    logs, noise = _observations(window)
    passing, level_change, slope_change = VARIANCES.astype(np.float32).T[:, :, None]
    zeros = np.zeros((len(VARIANCES), logs.shape[1]), np.float32)
    level, slope, likelihood = logs[0] + zeros, zeros, zeros
    level_var, covariance = noise[0] + passing, zeros
    slope_var = zeros + slope_change / (1 - DAMPING**2)
    for period in range(1, len(logs)):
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
    counts, exposure = (
        each.T.astype(np.float32, order="C") for each in (window.counts, window.exposure)
    )
    # Half a document would pass for a high share in a period too small to hold the term.
    expected = exposure * (counts.sum(axis=0) + 0.5) / exposure.sum(axis=0)
    shares = (counts + 0.5 * expected / (expected + 0.5)) / exposure
    # Variances that followed each count would give the high counts more weight than the low.
    padded = np.concatenate([shares[:1], shares, shares[-1:]])
    local = np.clip((padded[:-2] + padded[2:]) / 4 + shares / 2, shares / 2, shares * 2)
    noise = (1 - np.minimum(local, 0.9)) / (local * exposure)
    return np.log(shares), np.where(counts, noise, 2 * noise)


def _weights(log_likelihood: Floats, groups: Ints, typical: Mask | bool) -> Floats:
    """Each filter's probability, by a few rounds of EM within each group."""
    weights, order = (
        np.exp(log_likelihood - log_likelihood.max(axis=0)),
        groups.argsort(stable=True),
    )
    _, starts, group, sizes = np.unique(groups[order], True, True, True)
    likelihood, votes = weights[:, order], np.broadcast_to(typical, len(order))[order]
    prior = np.ones((len(weights), len(starts)))
    for _ in range(_ROUNDS):
        posterior = likelihood * np.repeat(prior, sizes, axis=1)
        prior = np.add.reduceat(posterior * (votes / posterior.sum(axis=0)), starts, axis=1) + 1
    weights[:, order] = likelihood * prior[:, group]
    return weights / weights.sum(axis=0)
