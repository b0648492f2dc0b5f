"""The features of each term at an origin, from which its log share is forecast."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from termtide.forecast.constants import BASELINE_DISCOUNT, DISCOUNT, PRIOR
from termtide.forecast.context import Documents, context_of
from termtide.forecast.dynamics import Dynamics, reach
from termtide.forecast.scores import HALF
from termtide.forecast.window import Mask, Rows, Values, Window

_DATED_FALL = 5.0


class Inputs(NamedTuple):
    """What the model needs to forecast one horizon, in logs of shares."""

    baseline: Values
    features: Values
    """A row per term and a column for each name in `PRIOR`."""
    variance: Values
    """Of the underlying share then."""
    now: Values
    past_rise: Values
    spread: Values
    """The deviation of the change that two samples, one now and one then, would show."""

    def share(self, coefficients: Values) -> Values:
        share = np.exp(np.minimum(self.baseline + self.features @ coefficients, 10))
        # A rise multiplies the odds, so that it slows as the share nears all the documents.
        return np.minimum(share / (1 + np.maximum(share - np.exp(self.now), 0)), 1)

    def change(self, coefficients: Values) -> Values:
        """Three rows: ones, then the foreseen change and that of the past, in deviations."""
        change = self.baseline + self.features @ coefficients - self.now
        return np.clip(np.array([self.spread, change, self.past_rise]) / self.spread, -3, 3)


@dataclass(frozen=True, eq=False)
class View:
    """Some rows of a table, seen from an origin."""

    origin: int
    rows: Rows
    window: Window
    dynamics: Dynamics
    baseline: Values
    """The log of a discounted mean of past shares."""
    past_rise: Values
    """How far that lies above the plain mean."""
    drifts: dict[str, Values]
    """The features that tell where a term goes in three periods."""

    @classmethod
    def of(
        cls, origin: int, rows: Rows, window: Window, chosen: Mask, documents: Documents | None
    ) -> Self:
        """The view of the chosen rows. The others serve only as context."""
        dynamics = Dynamics.of(window)
        trend, phrases, one_venue = context_of(window, dynamics.slope, documents)[:, chosen]
        window, dynamics = window.take(chosen), dynamics.take(chosen)
        variance = dynamics.variance(3)
        volatility = np.sqrt(variance + dynamics.passing)
        drifts = {
            # A term that moves much on its own follows its context less.
            "context_trend": trend * 0.3 / (np.sqrt(variance) + 0.1),
            "context_phrases": phrases,
            "one_venue": 3 * one_venue * volatility,
            "volatility": volatility,
            "repetition": 0.7 * _standard(window.repetition) * volatility,
            "phrase": window.is_phrase.astype(float),
        }
        baseline, plain = (np.log(window.mean_share(each, HALF)) for each in (BASELINE_DISCOUNT, 1))
        return cls(origin, rows[chosen], window, dynamics, baseline, baseline - plain, drifts)

    @property
    def share_now(self) -> Values:
        return np.minimum(np.exp(self.dynamics.now), 1)

    def inputs(self, horizon: int) -> Inputs:
        dynamics, now = self.dynamics, self.share_now
        # A share moves less as it nears all the documents.
        room, variance = np.maximum(1 - now, 0.1), dynamics.variance(horizon)
        progress = room * (1 - DISCOUNT**horizon) / (1 - DISCOUNT**3)
        columns = {name: values * progress for name, values in self.drifts.items()} | {
            "level": dynamics.level - self.baseline,
            "slope": room * reach(horizon)[-1] * dynamics.slope,
            "variance": room * variance,
        }
        variance = room * (variance + dynamics.passing)
        season = np.log(self.window.season(horizon))
        return Inputs(
            self.baseline + season - _DATED_FALL * self.window.is_dated,
            np.array([columns[name] for name in PRIOR]).T,
            variance,
            dynamics.now + season,
            self.past_rise,
            np.sqrt(variance + 2 / (now * self.window.exposure[:, -1] + HALF)),
        )


def _standard(values: Values) -> Values:
    if not len(values):
        return values
    return np.clip((values - values.mean()) / (values.std() + 1e-6), -3, 3)
