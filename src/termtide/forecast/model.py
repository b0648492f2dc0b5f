"""The pooled model: one regression for all terms and horizons, refitted to recent outcomes."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from termtide.arrays import Floats, Ints, Mask
from termtide.forecast import constants
from termtide.forecast.constants import LAGS, ODDS_PRIOR, ODDS_RIDGE, RIDGE
from termtide.forecast.features import Inputs
from termtide.forecast.history import History
from termtide.forecast.scores import HALF, log_miss
from termtide.forecast.window import Cases

PREDICTED = ("share", "low", "high", "p_rise")
_Z = 1.2816
"""The normal quantile that leaves 10% on each side."""
_SIDES = np.array([[-1], [1]])
_FACTORS = np.append(0, np.geomspace(0.02, 200, 200))
"""The values that an inflation may have."""


@dataclass(frozen=True, eq=False)
class Trials(Cases):
    """Past cases at the horizons whose outcome is known, in order of the outcome's period."""

    case: Ints
    origin: Ints
    horizon: Ints
    inputs: Inputs
    counts: Floats
    exposure: Floats
    """Of the outcome, in the origin's mix of documents."""
    half: Inputs
    rose: Floats
    """1 if the later share exceeded that in the held-out documents, else 0; NaN if untested."""

    @classmethod
    def of(cls, history: History, is_wanted: Mask) -> Self:
        """`is_wanted` is by origin and horizon."""
        window = history.window
        case, ahead = np.nonzero(np.isfinite(history.growth) & is_wanted[history.half.origin])
        order = np.argsort(window.origin[case] + ahead, stable=True)
        case, horizon = case[order], ahead[order] + 1
        origin, held_out = window.origin[case], history.held_out[case]
        counts = history.table.documents[window.row[case], origin + horizon].astype(float)
        plain = window.exposure[:, -1] / window.season(0)
        exposure = history.growth[case, horizon - 1] * plain[case]
        rose = np.where(np.isnan(held_out), np.nan, counts / exposure > held_out)
        whole, half = (view[case].inputs(horizon) for view in (history.view, history.half_view))
        return cls(case, origin, horizon, whole, counts, exposure, half, rose)

    def as_a_whole(self, model: "Model") -> Self:
        """See `Inputs.as_a_whole`."""
        groups = self.origin * self.horizon.max(initial=0) + self.horizon
        own = model.coefficients[self.origin]
        inputs, half = (each.as_a_whole(own, groups) for each in (self.inputs, self.half))
        return replace(self, inputs=inputs, half=half)


@dataclass(frozen=True, eq=False)
class Model(Cases):
    """The pooled model as it stood at each period."""

    coefficients: Floats
    inflation: Floats
    """Factors of the filters' variance that put 10% of outcomes below and above the interval."""
    odds: Floats
    """The coefficients of the log odds of a rise."""
    base_rate: Floats

    @classmethod
    def unfitted(cls, periods: int) -> Self:
        prior = list(constants.PRIOR.values()), [constants.CAUTION] * 2, ODDS_PRIOR, 0.5
        return cls(*(np.array([values] * periods) for values in prior))

    def refit(self, trials: Trials) -> Self:
        """The model of the outcomes that were known at each period, with this one as its prior."""
        trials = trials[trials.horizon <= LAGS]
        inputs, counts, exposure = trials.inputs, trials.counts, trials.exposure
        period, batch = trials.origin + trials.horizon, trials.origin * LAGS + trials.horizon
        weights = np.minimum(constants.EVIDENCE / np.bincount(batch)[batch], 1)
        age = np.arange(len(self))[:, None] - np.arange(len(self))
        is_known = ((age >= 0) & (age < constants.MEMORY)).astype(float)

        def step(prior: Floats, start: Floats, ridge: Floats, *terms: Floats) -> Floats:
            """One Newton step from `start`: no outlier moves it far, and it needs only sums."""
            (features, slope, bend), (periods, starts) = terms, np.unique(period, True)
            both = np.column_stack([features * bend[:, None], slope]) * weights[:, None]
            sums = np.zeros((len(self), len(start), len(start) + 1))
            for at, first, last in zip(periods, starts, [*starts[1:], None], strict=False):
                sums[at] = features[first:last].T @ both[first:last]
            sums = np.tensordot(is_known, sums, 1)
            pull = sums[..., -1:] + (ridge * (prior - start))[..., None]
            return start + np.linalg.solve(sums[..., :-1] + np.diag(ridge), pull)[..., 0]

        start = np.array(list(constants.PRIOR.values()))
        expected = inputs.share(start) * exposure
        deviation = np.sqrt(inputs.variance + 1 / (expected + HALF))
        # The loss is a smoothed absolute log error. 0.73 is the mean derivative of tanh(2z).
        slope, bend = np.tanh(2 * log_miss(expected, counts) / deviation), 0.73 / deviation
        coefficients = step(self.coefficients, start, RIDGE, inputs.features, slope, bend)

        # From here on, each outcome is set against what would have been foretold at its origin.
        is_tested, rose = np.isfinite(trials.rose), np.nan_to_num(trials.rose)
        changes = trials.half.change(coefficients[trials.origin]) * is_tested[:, None]
        chances = chance(changes @ ODDS_PRIOR)
        slope, bend = rose - chances, chances * (1 - chances)
        odds = step(self.odds, ODDS_PRIOR, ODDS_RIDGE, changes, slope, bend)
        rises, tested = (
            is_known @ np.bincount(period, weights * each, len(self)) for each in (rose, is_tested)
        )

        share = inputs.share(coefficients[trials.origin])
        misses = np.maximum(_SIDES * log_miss(share * exposure, counts), 0)
        # The factors at which each outcome would lie on the lower and on the upper bound.
        needed = (misses**2 - _noise(share, exposure) ** 2) / (_Z**2 * inputs.variance)
        places = period * len(_FACTORS) + np.searchsorted(_FACTORS[:-1], needed)
        tally = np.array([np.bincount(side, weights, len(self) * len(_FACTORS)) for side in places])
        below = (is_known @ tally.reshape(2, len(self), -1)).cumsum(axis=-1)
        found = _FACTORS[(below >= 0.9 * below[..., -1:]).argmax(axis=-1)]
        # Which side the misses fall on changes with the times, so each side borrows from the other.
        found, trust = (found + found.mean(axis=0)) / 2, below[..., -1] / (below[..., -1] + 30)
        inflation = (constants.CAUTION * trust * found + (1 - trust) * self.inflation.T).T
        base_rate = (rises + 100 * self.base_rate) / (tested + 100)
        return type(self)(coefficients, inflation, odds, base_rate)

    def predict(self, inputs: Inputs, size: Floats | float) -> Floats:
        """A row for each of `PREDICTED`, by one period's model or by one for each case."""
        share, drift = inputs.share(self.coefficients), self.inflation.T * _Z**2 * inputs.variance
        widths = _SIDES * np.sqrt(drift + _noise(share, size) ** 2)
        # On the scale of log odds, a large share's interval stops short of all the documents.
        middle = (share * size + HALF) / (size + 2 * HALF)
        bounds = chance(np.log(middle / (1 - middle)) + widths / np.maximum(1 - middle, 0.1))
        low, high = np.clip((bounds * (size + 2 * HALF) - HALF) / size, 0, 1)
        return np.array([share, low, high, self.p_rise(inputs)])

    def p_rise(self, inputs: Inputs) -> Floats:
        return chance(np.vecdot(inputs.change(self.coefficients), self.odds))


def _noise(share: Floats, size: Floats | float) -> Floats:
    """How far sampling alone puts a count below and above its forecast, in logs, 1 time in 10."""
    roots = np.sqrt(share * size) + _SIDES * _Z / 2 * np.sqrt(1 - share)
    return log_miss(share * size, np.maximum(roots, 0) ** 2)


def chance(log_odds: Floats) -> Floats:
    return 0.5 + np.tanh(log_odds / 2) / 2
