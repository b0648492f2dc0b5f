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
_CYCLES = 3


class Inputs(NamedTuple):
    """What the model needs to forecast one horizon, in logs of shares."""

    baseline: Values
    features: Values
    """A row per term and a column for each name in `PRIOR`."""
    variance: Values
    """Of the underlying share then."""
    now: Values
    spread: Values
    """The deviation of the change that two samples, one now and one then, would show."""

    def share(self, coefficients: Values) -> Values:
        return np.exp(np.minimum(self.baseline + self.features @ coefficients, 0))

    def change(self, coefficients: Values) -> Values:
        """Two rows: ones, and the foreseen change in deviations."""
        change = self.baseline + self.features @ coefficients - self.now
        return np.clip(np.array([self.spread, change]) / self.spread, -3, 3)


@dataclass(frozen=True, eq=False)
class View:
    """Some rows of a table, seen from an origin."""

    origin: int
    rows: Rows
    window: Window
    dynamics: Dynamics
    baseline: Values
    """The log of a discounted mean of past shares."""
    seasons: Values
    """The excess at each place in the cycle, counted from the origin's."""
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
        weights, variance = BASELINE_DISCOUNT**window.lags, dynamics.variance(3)
        drifts = {
            # A term that moves much on its own follows its context less.
            "context_trend": trend * 0.3 / (np.sqrt(variance) + 0.1),
            "context_phrases": phrases,
            "one_venue": 3 * one_venue * np.sqrt(variance + dynamics.passing),
            "phrase": window.is_phrase.astype(float),
        }
        baseline = np.log((window.counts @ weights + HALF) / (window.exposure @ weights))
        return cls(origin, rows[chosen], window, dynamics, baseline, _seasons(window), drifts)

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
            "season": self.seasons[horizon % len(self.seasons)],
            "variance": room * variance,
        }
        variance = room * (variance + dynamics.passing)
        return Inputs(
            self.baseline - _DATED_FALL * self.window.is_dated,
            np.array([columns[name] for name in PRIOR]).T,
            variance,
            dynamics.now,
            np.sqrt(variance + 2 / (now * self.window.exposure[:, -1] + HALF)),
        )


def _seasons(window: Window) -> Values:
    """Each term's excess over the cycle around it: the least of the last few, if they agree."""
    lags, cycle = window.lags, window.cycle
    around = np.clip((cycle + 1) / 2 - np.abs(lags[:, None] - lags), 0, 1) / cycle
    # Only a whole cycle around a period tells a season from a steep trend.
    is_inside = around.sum(axis=0) > 1 - 1e-9
    floor = 3 / window.exposure[:, -cycle:].mean(axis=1, keepdims=True)
    logs = np.log(window.counts / window.exposure + floor)
    seasons = np.zeros((cycle, len(logs)))
    for place in range(cycle):
        seen = np.flatnonzero(is_inside & (-lags % cycle == place))[-_CYCLES:]
        if len(seen) > 1:
            excess = logs.T[seen] - around[seen] @ logs.T
            error = 0.3 / np.sqrt(window.counts.T[seen] + 3)
            seasons[place] = np.clip(0, (excess - error).min(axis=0), (excess + error).max(axis=0))
    return seasons - seasons.mean(axis=0)
