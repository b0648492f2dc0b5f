"""The record of the model and its rivals at rolling origins, and the choice between them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from termtide.forecast.history import History
from termtide.forecast.model import Model, Prediction
from termtide.forecast.naive import NAIVE, naive_forecasts
from termtide.forecast.scores import balanced_accuracy, brier, log_miss
from termtide.settings import ForecastSettings
from termtide.terms import TermTable

FEWEST_ORIGINS, FEWEST_FORECASTS = 3, 60
"""With fewer at every horizon, the record cannot tell the model from chance."""
USUAL_HORIZON = 3
BEYOND_CHANCE = 1.645
"""The standard errors by which chance alone does better 1 time in 20."""

_SCORES = {"model": pl.String, "horizon": pl.Int64, "metric": pl.String, "value": pl.Float64}
_TRIALS = {"origin": pl.String, "horizon": pl.Int64, "period": pl.String, "key": pl.String}
_TRIALS |= dict.fromkeys(("observed", *Prediction._fields, *NAIVE), pl.Float64)

Columns = dict[str, NDArray]


@dataclass(frozen=True)
class Choice:
    """The keys in `MODELS` of what gives the published share, and the chance of a rise."""

    share: str
    direction: str


@dataclass(frozen=True, eq=False)
class Backtest:
    """Forecasts from past origins beside their outcomes."""

    shares: dict[int, Columns]
    """By horizon: `origin`, `row`, `counts`, `exposure`, `low`, `high`, `p_rise` and each model."""
    directions: dict[int, Columns]
    """By horizon, on split counts: `origin`, `row`, `rose` and each model's chance of a rise."""

    @classmethod
    def run(cls, history: History, models: Mapping[int, Model], settings: ForecastSettings) -> Self:
        last, horizons = max(history.views), range(1, settings.forecast_horizon + 1)
        shares: dict[int, list[Columns]] = {}
        directions: dict[int, list[Columns]] = {}
        for origin, model in models.items():
            view = history.views[origin]
            naive = naive_forecasts(view.window, settings.forecast_horizon)
            for horizon in horizons:
                period = origin + horizon
                is_tested = period in history.views and last - period < settings.backtest_origins
                if not is_tested or not len(view.rows):
                    continue
                share, low, high, p_rise = model.predict(view, horizon)
                counts, exposure = history.outcome(view, horizon)
                shares.setdefault(horizon, []).append(
                    {"origin": np.full(len(share), origin), "row": view.rows}
                    | {"counts": counts, "exposure": exposure}
                    | {"pooled": share, "low": low, "high": high, "p_rise": p_rise}
                    | {name: values[horizon - 1] for name, values in naive.items()}
                )
                half, rose = history.splits[origin].view, history.rose(origin, horizon)
                chances = model.predict(half, horizon).p_rise
                directions.setdefault(horizon, []).append(
                    {"origin": np.full(len(rose), origin), "row": half.rows, "rose": rose}
                    | {"pooled": chances, "base_rate": np.full(len(rose), model.base_rate)}
                )
        return cls(_stack(shares), _stack(directions))

    @property
    def horizon(self) -> int | None:
        """The horizon nearest to 3 whose record is long enough to judge by, if there is one."""
        tested = [
            horizon
            for horizon, columns in self.shares.items()
            if len(np.unique(columns["origin"])) >= FEWEST_ORIGINS
            and len(columns["origin"]) >= FEWEST_FORECASTS
        ]
        return min(tested, key=lambda horizon: abs(horizon - USUAL_HORIZON), default=None)

    def choose(self) -> Choice:
        """What did best over all horizons at once, since one horizon's record is noisier."""
        if self.horizon is None:
            return Choice("moving_average", "base_rate")

        def error(model: str) -> float:
            return sum(_errors(columns, model).sum() for columns in self.shares.values())

        direction = "pooled" if self._skill() > BEYOND_CHANCE else "base_rate"
        return Choice(min((*NAIVE, "pooled"), key=error), direction)

    def _skill(self) -> float:
        """How far the model's Brier score is below the base rate's, in standard errors."""
        row, rose, base_rate, pooled = (
            np.concatenate([each[name] for each in self.directions.values()])
            for name in ("row", "rose", "base_rate", "pooled")
        )
        # One term's trials overlap, so they count as one.
        gains = np.bincount(row, (base_rate - rose) ** 2 - (pooled - rose) ** 2)
        return float(gains.sum() / (np.linalg.norm(gains) + 1e-9))

    def scores(self, choice: Choice) -> pl.DataFrame:
        """The rows of backtest.csv."""
        rows = [
            (model, horizon, metric, value)
            for horizon in self.shares
            for model, metric, value in self._measure(horizon, choice)
            if value is not None
        ]
        return pl.DataFrame(rows, _SCORES, orient="row").sort("model", maintain_order=True)

    def _measure(self, horizon: int, choice: Choice) -> Iterator[tuple[str, str, float | None]]:
        shares, directions = self.shares[horizon], self.directions[horizon]
        errors = {model: _errors(shares, model).mean() for model in ("pooled", *NAIVE)}
        best = min(errors[model] for model in NAIVE)
        for model, error in ({"forecast": errors[choice.share]} | errors).items():
            yield model, "log_error", error
            yield model, "error_ratio", error / best if best else None
        observed = shares["counts"] / shares["exposure"]
        low, high = enclose(shares[choice.share], shares["low"], shares["high"])
        yield "forecast", "coverage", np.mean((low <= observed) & (np.minimum(observed, 1) <= high))
        yield "forecast", "origins", len(np.unique(shares["origin"]))
        yield "forecast", "forecasts", len(observed)
        chances, rose = {"forecast": directions[choice.direction]} | directions, directions["rose"]
        for model in ("forecast", "pooled", "base_rate", "forest"):
            if model in chances and len(rose):
                yield model, "brier", brier(chances[model], rose)
                yield model, "balanced_accuracy", balanced_accuracy(chances[model], rose)

    def trials(self, table: TermTable) -> pl.DataFrame:
        """Every forecast of a share, beside its outcome."""
        labels, keys = table.periods["period"], table.terms["key"]
        parts = [
            pl.DataFrame(columns).select(
                origin=labels.gather(columns["origin"]),
                horizon=pl.lit(horizon, pl.Int64),
                period=labels.gather(columns["origin"] + horizon),
                key=keys.gather(columns["row"]),
                observed=pl.col("counts") / pl.col("exposure"),
                share="pooled",
                **{name: name for name in ("low", "high", "p_rise", *NAIVE)},
            )
            for horizon, columns in self.shares.items()
        ]
        return pl.concat([pl.DataFrame(schema=_TRIALS), *parts])


def enclose(share: NDArray, low: NDArray, high: NDArray) -> tuple[NDArray, NDArray]:
    """The model's interval, stretched to hold a share that may be a naive forecast's."""
    return np.minimum(low, share), np.maximum(high, share)


def _errors(columns: Columns, model: str) -> NDArray[np.float64]:
    return np.abs(log_miss(columns[model] * columns["exposure"], columns["counts"]))


def _stack(parts: dict[int, list[Columns]]) -> dict[int, Columns]:
    return {
        horizon: {name: np.concatenate([part[name] for part in same]) for name in same[0]}
        for horizon, same in sorted(parts.items())
    }
