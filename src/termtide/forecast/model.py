"""The pooled model: one regression for all terms and horizons, refitted to recent outcomes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from termtide.forecast.history import LAGS, History, View
from termtide.forecast.outlook import PRIOR
from termtide.forecast.scores import HALF, log_miss

MEMORY = 6
"""The model learns from the outcomes of this many latest periods."""
_FADING = 0.85
_EVIDENCE = 500
"""The terms of one period share its fashions, so they count as at most this many."""
_PRIOR, _RIDGE = np.array(list(PRIOR.values())), 100.0
_ODDS_PRIOR, _ODDS_RIDGE = np.array([0, 1.2, 0]), np.array([300.0, 5.0, 10.0])
_CAUTION = 1.2
"""The future is less like the known outcomes than they are like each other."""
_Z = 1.2816
"""The normal quantile that leaves 10% on each side."""
_SIDES = np.array([[-1], [1]])

Values = NDArray[np.float64]


class Prediction(NamedTuple):
    """Shares and chances at one horizon."""

    share: Values
    low: Values
    high: Values
    p_rise: Values


class _Case(NamedTuple):
    """What the model needs of a view to forecast one horizon."""

    anchor: Values
    features: Values
    variance: Values
    now: Values
    past_rise: Values
    spread: Values
    """The deviation of the change that two samples, one now and one then, would show."""

    @classmethod
    def of(cls, view: View, horizon: int) -> Self:
        outlook, variance = view.outlook, view.outlook.variance(horizon)
        noise = 2 / (outlook.share_now * view.window.exposure[:, -1] + HALF)
        return cls(
            outlook.anchor,
            outlook.features(horizon),
            variance,
            outlook.dynamics.now,
            outlook.moving["middle_rise"] + outlook.moving["long_rise"],
            np.sqrt(variance + noise),
        )

    def share(self, coefficients: Values) -> Values:
        return np.exp(np.minimum(self.anchor + self.features @ coefficients, 0))

    def signs(self, coefficients: Values) -> Values:
        """The rows that tell of a rise: 1, then the foreseen and the past change, standardised."""
        change = self.anchor + self.features @ coefficients - self.now
        return np.clip(np.array([self.spread, change, self.past_rise]) / self.spread, -3, 3)


@dataclass(frozen=True, eq=False)
class Lesson:
    """The forecasts from one origin to one later period, and their outcomes."""

    period: int
    weight: float
    case: _Case
    counts: Values
    exposure: Values
    split: _Case
    rose: NDArray[np.bool_]
    gradient: Values
    hessian: Values
    """Of the smoothed absolute log error under the prior. One Newton step from there makes a fit
    that no outlier can move far, and that costs a sum at each origin."""

    @classmethod
    def of(cls, history: History, origin: int, horizon: int) -> Self:
        view = history.views[origin]
        case, (counts, exposure) = _Case.of(view, horizon), history.outcome(view, horizon)
        expected = case.share(_PRIOR) * exposure
        deviation = np.sqrt(case.variance + 1 / (expected + HALF))
        return cls(
            origin + horizon,
            min(1, _EVIDENCE / len(counts)),
            case,
            counts,
            exposure,
            _Case.of(history.splits[origin].view, horizon),
            history.rose(origin, horizon),
            np.tanh(2 * log_miss(expected, counts) / deviation) @ case.features,
            # The mean derivative of tanh(2z), for a standard normal z.
            0.73 * (case.features.T / deviation) @ case.features,
        )


def lessons_of(history: History) -> list[Lesson]:
    """Every lesson that the history holds."""
    return [
        Lesson.of(history, origin, horizon)
        for origin, view in history.views.items()
        for horizon in range(1, LAGS + 1)
        if origin + horizon in history.views and len(view.rows)
    ]


@dataclass(frozen=True, eq=False)
class Model:
    """The pooled model as it stood at one origin."""

    coefficients: Values
    inflation: Values
    """Factors of the outlook's variance that put 10% of outcomes below and above the interval."""
    odds: Values
    """The coefficients of the signs of a rise, in its log odds."""
    base_rate: float

    @classmethod
    def fit(cls, lessons: Sequence[Lesson], origin: int) -> Self:
        """The model of the lessons whose outcome was known at the origin."""
        known = [lesson for lesson in lessons if 0 <= origin - lesson.period < MEMORY]
        if not known:
            return cls(_PRIOR, np.full(2, _CAUTION), _ODDS_PRIOR, 0.5)
        weights = np.array([each.weight * _FADING ** (origin - each.period) for each in known])
        hessian = np.tensordot(weights, [lesson.hessian for lesson in known], 1)
        gradient = weights @ [lesson.gradient for lesson in known]
        coefficients = _PRIOR + np.linalg.solve(hessian + _RIDGE * np.eye(len(PRIOR)), gradient)

        signs = np.hstack([lesson.split.signs(coefficients) for lesson in known])
        rose = np.concatenate([lesson.rose for lesson in known])
        each = np.repeat(weights, [len(lesson.rose) for lesson in known])
        return cls(
            coefficients,
            _fit_inflation(known, weights, coefficients),
            _fit_odds(signs, rose, each),
            float((each @ rose + 50) / (each.sum() + 100)),
        )

    def predict(self, view: View, horizon: int) -> Prediction:
        case = _Case.of(view, horizon)
        share, size = case.share(self.coefficients), view.window.future_size(horizon)
        drift = np.outer(self.inflation, _Z**2 * case.variance)
        counts = (share * size + HALF) * np.exp(_SIDES * np.sqrt(drift + _noise(share, size) ** 2))
        low, high = np.clip((counts - HALF) / size, 0, 1)
        return Prediction(share, low, high, _chance(self.odds @ case.signs(self.coefficients)))


def _noise(share: Values, size: Values | float) -> Values:
    """How far sampling alone puts a count below and above its forecast, in logs, 1 time in 10."""
    roots = np.sqrt(share * size) + _SIDES * _Z / 2 * np.sqrt(1 - share)
    return log_miss(share * size, np.maximum(roots, 0) ** 2)


def _fit_inflation(lessons: Sequence[Lesson], weights: Values, coefficients: Values) -> Values:
    share = np.concatenate([lesson.case.share(coefficients) for lesson in lessons])
    counts, exposure, variance = np.hstack(
        [(lesson.counts, lesson.exposure, lesson.case.variance) for lesson in lessons]
    )
    misses = np.maximum(_SIDES * log_miss(share * exposure, counts), 0)
    # The factors at which each outcome would lie on the lower and on the upper bound.
    needed = (misses**2 - _noise(share, exposure) ** 2) / (_Z**2 * variance)
    each = np.repeat(weights, [len(lesson.counts) for lesson in lessons])
    found = np.quantile(needed, 0.9, axis=1, weights=each, method="inverted_cdf")
    # Which side the misses fall on changes with the times, so each side borrows from the other.
    found = np.maximum(found + found.mean(), 0) / 2
    trust = each.sum() / (each.sum() + 30)
    return _CAUTION * (trust * found + 1 - trust)


def _fit_odds(signs: Values, rose: NDArray[np.bool_], weights: Values) -> Values:
    """A logistic regression, shrunk to its prior."""
    odds = np.zeros(len(signs))
    for _ in range(3):
        chances = _chance(odds @ signs)
        hessian = (signs * (weights * chances * (1 - chances))) @ signs.T + np.diag(_ODDS_RIDGE)
        gradient = signs @ (weights * (rose - chances)) + _ODDS_RIDGE * (_ODDS_PRIOR - odds)
        odds += np.linalg.solve(hessian, gradient)
    return odds


def _chance(log_odds: Values) -> Values:
    return 1 / (1 + np.exp(-log_odds))
