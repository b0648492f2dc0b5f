"""The pooled model: one regression for all terms and horizons, refitted to recent outcomes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from termtide.forecast import constants
from termtide.forecast.features import Inputs, View
from termtide.forecast.history import History
from termtide.forecast.scores import HALF, log_miss
from termtide.forecast.window import Mask, Values

PREDICTED = ("share", "low", "high", "p_rise")
_PRIOR = np.array(list(constants.PRIOR.values()))
_Z = 1.2816
"""The normal quantile that leaves 10% on each side."""
_SIDES = np.array([[-1], [1]])


class Batch(NamedTuple):
    """Training data: the forecasts from one origin to one later period, and their outcomes."""

    period: int
    weight: float
    inputs: Inputs
    counts: Values
    exposure: Values
    split: Inputs
    rose: Mask
    gradient: Values
    hessian: Values
    """Of the smoothed absolute log error under the prior. One Newton step from there makes a fit
    that no outlier can move far, and that costs a sum at each origin."""

    @classmethod
    def of(cls, history: History, origin: int, horizon: int) -> Self:
        view = history.views[origin]
        inputs, (counts, exposure) = view.inputs(horizon), history.outcome(view, horizon)
        expected = inputs.share(_PRIOR) * exposure
        deviation = np.sqrt(inputs.variance + 1 / (expected + HALF))
        return cls(
            origin + horizon,
            min(1, constants.EVIDENCE / len(counts)),
            inputs,
            counts,
            exposure,
            history.splits[origin].view.inputs(horizon),
            history.rose(origin, horizon),
            np.tanh(2 * log_miss(expected, counts) / deviation) @ inputs.features,
            # The mean derivative of tanh(2z), for a standard normal z.
            0.73 * (inputs.features.T / deviation) @ inputs.features,
        )


@dataclass(frozen=True, eq=False)
class Model:
    """The pooled model as it stood at one origin."""

    coefficients: Values
    inflation: Values
    """Factors of the filters' variance that put 10% of outcomes below and above the interval."""
    odds: Values
    """The coefficients of the log odds of a rise."""
    base_rate: float

    def refit(self, batches: Sequence[Batch]) -> Self:
        """The model of these outcomes, with this one as its prior."""
        if not batches:
            return self
        weights = np.array([batch.weight for batch in batches])
        hessian = np.tensordot(weights, [batch.hessian for batch in batches], 1)
        gradient = weights @ [batch.gradient for batch in batches]
        gradient += constants.RIDGE * (self.coefficients - _PRIOR)
        coefficients = _PRIOR + np.linalg.solve(
            hessian + constants.RIDGE * np.eye(len(_PRIOR)), gradient
        )
        changes = np.hstack([batch.split.change(coefficients) for batch in batches])
        rose = np.concatenate([batch.rose for batch in batches])
        each = np.repeat(weights, [len(batch.rose) for batch in batches])
        return type(self)(
            coefficients,
            _fit_inflation(batches, weights, coefficients, self.inflation),
            _fit_odds(changes, rose, each, self.odds),
            float((each @ rose + 100 * self.base_rate) / (each.sum() + 100)),
        )

    def predict(self, view: View, horizon: int) -> Values:
        """A row for each of `PREDICTED`, and a column per term."""
        inputs = view.inputs(horizon)
        share, size = inputs.share(self.coefficients), view.window.future_size(horizon)
        drift = np.outer(self.inflation, _Z**2 * inputs.variance)
        widths = _SIDES * np.sqrt(drift + _noise(share, size) ** 2)
        # On the scale of log odds, a large share's interval stops short of all the documents.
        middle = (share * size + HALF) / (size + 2 * HALF)
        bounds = chance(np.log(middle / (1 - middle)) + widths / np.maximum(1 - middle, 0.1))
        low, high = np.clip((bounds * (size + 2 * HALF) - HALF) / size, 0, 1)
        return np.array([share, low, high, chance(self.odds @ inputs.change(self.coefficients))])


_UNFITTED = Model(_PRIOR, np.full(2, constants.CAUTION), constants.ODDS_PRIOR, 0.5)


def fit_models(history: History, first: int, priors: dict[int, Model]) -> dict[int, Model]:
    """The model at each origin from the first on, fitted to the outcomes that were known then."""
    batches = [
        Batch.of(history, origin, horizon)
        for origin, view in history.views.items()
        for horizon in range(1, constants.LAGS + 1)
        if origin + horizon in history.views and len(view.rows)
    ]
    return {
        origin: priors.get(origin, _UNFITTED).refit(
            [one for one in batches if 0 <= origin - one.period < constants.MEMORY]
        )
        for origin in history.views
        if origin >= first
    }


def _noise(share: Values, size: Values | float) -> Values:
    """How far sampling alone puts a count below and above its forecast, in logs, 1 time in 10."""
    roots = np.sqrt(share * size) + _SIDES * _Z / 2 * np.sqrt(1 - share)
    return log_miss(share * size, np.maximum(roots, 0) ** 2)


def _fit_inflation(
    batches: Sequence[Batch], weights: Values, coefficients: Values, prior: Values
) -> Values:
    share, counts, exposure, variance = np.hstack(
        [(b.inputs.share(coefficients), b.counts, b.exposure, b.inputs.variance) for b in batches]
    )
    misses = np.maximum(_SIDES * log_miss(share * exposure, counts), 0)
    # The factors at which each outcome would lie on the lower and on the upper bound.
    needed = (misses**2 - _noise(share, exposure) ** 2) / (_Z**2 * variance)
    each = np.repeat(weights, [len(batch.counts) for batch in batches])
    found = np.quantile(needed, 0.9, axis=1, weights=each, method="inverted_cdf")
    # Which side the misses fall on changes with the times, so each side borrows from the other.
    found = np.maximum(found + found.mean(), 0) / 2
    trust = each.sum() / (each.sum() + 30)
    return constants.CAUTION * trust * found + (1 - trust) * prior


def _fit_odds(features: Values, rose: Mask, weights: Values, prior: Values) -> Values:
    """A logistic regression on the rows of `features`, shrunk to its prior."""
    odds, ridge = np.zeros(len(features)), constants.ODDS_RIDGE
    for _ in range(3):
        chances = chance(odds @ features)
        hessian = (features * (weights * chances * (1 - chances))) @ features.T + np.diag(ridge)
        gradient = features @ (weights * (rose - chances)) + ridge * (prior - odds)
        odds += np.linalg.solve(hessian, gradient)
    return odds


def chance(log_odds: Values) -> Values:
    return 0.5 + np.tanh(log_odds / 2) / 2
