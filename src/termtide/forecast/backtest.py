"""The record of the model and its rivals at rolling origins, and the choice between them."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple, Self

import numpy as np
import polars as pl

from termtide.forecast.history import History
from termtide.forecast.model import PREDICTED, Model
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
_WHICH = dict.fromkeys(("origin", "horizon", "row"), pl.Int64)
_SHARES = _WHICH | dict.fromkeys(("counts", "exposure", *PREDICTED, *NAIVE), pl.Float64)
_DIRECTIONS = {**_WHICH, "rose": pl.Boolean, "pooled": pl.Float64, "base_rate": pl.Float64}


class Choice(NamedTuple):
    """The keys in `MODELS` of what gives the published share, and the chance of a rise."""

    share: str
    direction: str


class Backtest(NamedTuple):
    """Forecasts from past origins and their outcomes: of shares, and of rises in split counts."""

    shares: pl.DataFrame
    directions: pl.DataFrame

    @classmethod
    def run(cls, history: History, models: Mapping[int, Model], settings: ForecastSettings) -> Self:
        shares, directions = [pl.DataFrame(schema=_SHARES)], [pl.DataFrame(schema=_DIRECTIONS)]
        earliest = max(history.views) - settings.backtest_origins + 1
        for origin, model in models.items():
            view = history.views[origin]
            naive = naive_forecasts(view.window, settings.forecast_horizon)
            for ahead in range(max(1, earliest - origin), settings.forecast_horizon + 1):
                if origin + ahead not in history.views or not len(view.rows):
                    continue
                found = *history.outcome(view, ahead), *model.predict(view, ahead)
                rivals = (values[ahead - 1] for values in naive.values())
                shares.append(_frame(_SHARES, origin, ahead, view.rows, *found, *rivals))
                half, rose = history.splits[origin].view, history.rose(origin, ahead)
                chances = model.predict(half, ahead)[-1], model.base_rate
                directions.append(_frame(_DIRECTIONS, origin, ahead, half.rows, rose, *chances))
        return cls(
            *(pl.concat(p).sort("horizon", maintain_order=True) for p in (shares, directions))
        )

    @property
    def horizon(self) -> int | None:
        """The horizon nearest to 3 whose record is long enough to judge by, if there is one."""
        sizes = self.shares.group_by("horizon").agg(pl.col("origin").n_unique(), pl.len())
        tested = sizes.filter(pl.col("origin") >= FEWEST_ORIGINS, pl.col("len") >= FEWEST_FORECASTS)
        return min(sorted(tested["horizon"]), key=lambda h: abs(h - USUAL_HORIZON), default=None)

    def choose(self) -> Choice:
        """What did best over all horizons at once, since one horizon's record is noisier."""
        if self.horizon is None:
            return Choice("moving_average", "base_rate")
        row, rose, pooled, base_rate = (
            self.directions[n].to_numpy() for n in list(_DIRECTIONS)[2:]
        )
        # One term's trials overlap, so their gains in the Brier score count as one.
        gains = np.bincount(row, (base_rate - rose) ** 2 - (pooled - rose) ** 2)
        is_skilled = gains.sum() > BEYOND_CHANCE * np.linalg.norm(gains)
        errors = _errors(self.shares)
        return Choice(min(errors, key=errors.__getitem__), "pooled" if is_skilled else "base_rate")

    def scores(self, choice: Choice) -> pl.DataFrame:
        """The rows of backtest.csv."""
        rows = [
            (model, horizon, metric, value)
            for horizon in self.shares["horizon"].unique().sort()
            for model, metric, value in _measure(choice, *(f.filter(horizon=horizon) for f in self))
            if value is not None
        ]
        return pl.DataFrame(rows, _SCORES, orient="row").sort("model", maintain_order=True)

    def trials(self, table: TermTable) -> pl.DataFrame:
        """Every forecast of a share, beside its outcome."""
        labels, shares = table.periods["period"], self.shares
        return shares.select(
            labels.gather(shares["origin"]).alias("origin"),
            "horizon",
            labels.gather(shares["origin"] + shares["horizon"]),
            table.terms["key"].gather(shares["row"]),
            (pl.col("counts") / pl.col("exposure")).alias("observed"),
            *PREDICTED,
            *NAIVE,
        )


def _frame(schema: Mapping[str, type[pl.DataType]], *columns: Any) -> pl.DataFrame:
    return pl.DataFrame(dict(zip(schema, np.broadcast_arrays(*columns), strict=True)), schema)


def _errors(shares: pl.DataFrame) -> dict[str, float]:
    counts, exposure = shares["counts", "exposure"].to_numpy().T
    return {
        model: np.abs(log_miss(shares[column].to_numpy() * exposure, counts)).mean()
        for model, column in (dict(zip(NAIVE, NAIVE, strict=True)) | {"pooled": "share"}).items()
    }


def _measure(
    choice: Choice, shares: pl.DataFrame, directions: pl.DataFrame
) -> Iterator[tuple[str, str, float | None]]:
    errors = _errors(shares)
    best = min(errors[model] for model in NAIVE)
    for model, error in ({"forecast": errors[choice.share]} | errors).items():
        yield model, "log_error", error
        yield model, "error_ratio", error / best if best else None
    # The interval is stretched to hold a share that may be a naive forecast's.
    chosen, observed = (
        choice.share.replace("pooled", "share"),
        pl.col("counts") / pl.col("exposure"),
    )
    low, high = pl.min_horizontal("low", chosen), pl.max_horizontal("high", chosen)
    is_inside = (low <= observed) & (observed.clip(0, 1) <= high)
    yield "forecast", "coverage", shares.select(is_inside.mean()).item()
    yield "forecast", "origins", shares["origin"].n_unique()
    yield "forecast", "forecasts", shares.height
    rose = directions["rose"].to_numpy()
    for column in directions.with_columns(forecast=choice.direction).drop(*_WHICH, "rose"):
        if column.count():
            yield column.name, "brier", np.mean((column.to_numpy() - rose) ** 2)
            yield column.name, "balanced_accuracy", balanced_accuracy(column.to_numpy(), rose)
