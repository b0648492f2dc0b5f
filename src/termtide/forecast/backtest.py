"""The record of the model and its rivals at rolling origins, and the choice between them."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
import polars as pl

from termtide.arrays import Floats, Ints, Mask
from termtide.forecast.constants import LAGS
from termtide.forecast.history import History
from termtide.forecast.model import PREDICTED, Model, Trials
from termtide.forecast.naive import NAIVE, naive_forecasts
from termtide.forecast.scores import balanced_accuracy, log_miss
from termtide.settings import ForecastSettings
from termtide.terms import TermTable

FEWEST_ORIGINS, FEWEST_FORECASTS = 3, 60
"""With fewer at every horizon, the record cannot tell the model from chance."""
USUAL_HORIZON = 3
BEYOND_CHANCE = 1.645
"""The standard errors by which chance alone does better 1 time in 20."""

_SCORES = {"model": pl.String, "horizon": pl.Int64, "metric": pl.String, "value": pl.Float64}


class Choice(NamedTuple):
    """The keys in `MODELS` of what gives the published share, and the chance of a rise."""

    share: str
    direction: str


@dataclass(frozen=True, eq=False)
class Backtest:
    """Forecasts from past origins and their outcomes: of shares, and of rises in split counts."""

    model: Model
    trials: Trials
    row: Ints
    shares: dict[str, Floats]
    """For each trial, `PREDICTED` and the naive shares."""
    chances: dict[str, Floats]
    """Each model's chance of a rise without the held-out documents, or NaN where it gives none."""

    @classmethod
    def run(
        cls, history: History, prior: Model, settings: ForecastSettings, *, is_whole: bool = False
    ) -> Self:
        """Fit the model at each origin, and try it from the latest past ones."""
        last = len(prior) - 1
        origin, ahead = np.arange(last)[:, None], np.arange(1, history.growth.shape[1] + 1)
        is_late = origin + ahead > last - settings.backtest_origins
        is_tested = is_late & (ahead <= settings.forecast_horizon)
        trials = Trials.of(history, is_tested | (ahead <= LAGS))
        model = prior.refit(trials.as_a_whole(prior) if is_whole else trials)
        trials = trials[np.flatnonzero(is_tested[trials.origin, trials.horizon - 1])]
        trials = trials.as_a_whole(model) if is_whole else trials
        sizes, then = np.ones(is_tested.shape), model[trials.origin]
        for at in np.unique(trials.origin):
            sizes[at] = history.clock.future_sizes(at, len(ahead))
        predicted = then.predict(trials.inputs, sizes[trials.origin, trials.horizon - 1])
        naive = naive_forecasts(history.window[: len(history.half)], len(ahead))
        shares = dict(zip(PREDICTED, predicted, strict=True))
        shares |= {name: each[trials.horizon - 1, trials.case] for name, each in naive.items()}
        chances = {"pooled": then.p_rise(trials.half), "base_rate": then.base_rate}
        return cls(model, trials, history.window.row[trials.case], shares, chances)

    @cached_property
    def horizon(self) -> int | None:
        """The horizon nearest to 3 whose record is long enough to judge by, if there is one."""
        tested = [
            horizon
            for horizon, at in self._horizons.items()
            if at.sum() >= FEWEST_FORECASTS
            and len(np.unique(self.trials.origin[at])) >= FEWEST_ORIGINS
        ]
        return min(tested, key=lambda horizon: abs(horizon - USUAL_HORIZON), default=None)

    def choose(self) -> Choice:
        """What did best over all horizons at once, since one horizon's record is noisier."""
        if self.horizon is None:
            return Choice("moving_average", "base_rate")
        pooled, base_rate = ((each - self.trials.rose) ** 2 for each in self.chances.values())
        # One term's trials overlap, so their gains in the Brier score count as one.
        gains = np.bincount(self.row, np.nan_to_num(base_rate - pooled))
        at = self._horizons[self.horizon] & np.isfinite(self.trials.rose)
        accuracy = balanced_accuracy(self.chances["pooled"][at], self.trials.rose[at] > 0) or 0
        is_skilled = gains.sum() > BEYOND_CHANCE * np.linalg.norm(gains)
        is_skilled &= (2 * accuracy - 1) * np.sqrt(at.sum()) > BEYOND_CHANCE
        best = min(self._errors, key=lambda model: self._errors[model].mean())
        return Choice(best, "pooled" if is_skilled else "base_rate")

    def scores(self, choice: Choice) -> pl.DataFrame:
        """The rows of backtest.csv."""
        rows = [
            (model, horizon, metric, float(value))
            for horizon, at in self._horizons.items()
            for model, metric, value in self._measure(choice, at)
            if value is not None
        ]
        return pl.DataFrame(sorted(rows, key=lambda row: row[0]), _SCORES, orient="row")

    def to_frame(self, table: TermTable) -> pl.DataFrame:
        """Every forecast of a share, beside its outcome."""
        labels, trials = table.periods["period"], self.trials
        columns = {
            "origin": labels.gather(trials.origin),
            "horizon": trials.horizon,
            "period": labels.gather(trials.origin + trials.horizon),
            "key": table.terms["key"].gather(self.row),
            "observed": trials.counts / trials.exposure,
        }
        return pl.DataFrame(columns | self.shares)[np.lexsort([trials.case, trials.horizon])]

    @cached_property
    def _horizons(self) -> dict[int, Mask]:
        return {int(each): self.trials.horizon == each for each in np.unique(self.trials.horizon)}

    @cached_property
    def _errors(self) -> dict[str, Floats]:
        return {
            model: np.abs(log_miss(self._share(model) * self.trials.exposure, self.trials.counts))
            for model in (*NAIVE, "pooled")
        }

    def _share(self, model: str) -> Floats:
        return self.shares["share" if model == "pooled" else model]

    def _measure(self, choice: Choice, at: Mask) -> Iterator[tuple[str, str, float | None]]:
        trials, errors = self.trials, {name: each[at].mean() for name, each in self._errors.items()}
        best = min(errors[model] for model in NAIVE)
        for model, error in ({"forecast": errors[choice.share]} | errors).items():
            yield model, "log_error", error
            yield model, "error_ratio", error / best if best else None
        # The interval is stretched to hold a share that may be a naive forecast's.
        bounds = [self.shares["low"][at], self.shares["high"][at], self._share(choice.share)[at]]
        observed = trials.counts[at] / trials.exposure[at]
        is_inside = (np.min(bounds, 0) <= observed) & (observed.clip(0, 1) <= np.max(bounds, 0))
        yield "forecast", "coverage", is_inside.mean()
        yield "forecast", "origins", len(np.unique(trials.origin[at]))
        yield "forecast", "forecasts", at.sum()
        for model, chances in (self.chances | {"forecast": self.chances[choice.direction]}).items():
            if (tested := at & np.isfinite(chances + trials.rose)).any():
                given, rose = chances[tested], trials.rose[tested] > 0
                yield model, "brier", ((given - rose) ** 2).mean()
                yield model, "balanced_accuracy", balanced_accuracy(given, rose)
