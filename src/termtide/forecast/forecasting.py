"""From a term table to its forecast."""

from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from termtide.corpus.periods import following_periods
from termtide.errors import InputError, NotEnoughData
from termtide.forecast.backtest import USUAL_HORIZON, Backtest, enclose
from termtide.forecast.history import LAGS, History, View
from termtide.forecast.model import MEMORY, Model, Prediction, lessons_of
from termtide.forecast.naive import naive_forecasts
from termtide.forecast.outlook import Outlook
from termtide.forecast.result import Fit, Forecast
from termtide.forecast.sweep import run_sweep
from termtide.forecast.verdict import judge, judge_forest, judge_untested
from termtide.forecast.window import RECENT, Window
from termtide.settings import ForecastSettings
from termtide.terms import TermTable
from termtide.workers import one_blas_thread

_COLUMNS = {
    **dict.fromkeys(("key", "term", "period"), pl.String),
    **dict.fromkeys(("share", "low", "high", "p_rise"), pl.Float64),
    "horizon": pl.Int64,
    **dict.fromkeys(("time", "share_now"), pl.Float64),
    "model": pl.String,
}


def forecast_terms(
    table: TermTable, *, topics: TermTable | None = None, **options: Any
) -> Forecast:
    """Forecast the frequent terms and every topic, and test the method on the table's own past.

    `topics` is a table over the same periods, such as `detect_bursts(table).topic_table`.
    `options` are those of `ForecastSettings`.

    >>> counts = [[40, 44, 50, 54, 60], [90, 70, 60, 50, 45]]
    >>> table = TermTable.from_counts(counts, periods=range(2020, 2025), documents=[1000] * 5)
    >>> forecast_terms(table, forecast_horizon=2).terms["period"].to_list()
    ['2025', '2026', '2025', '2026']
    """
    settings = ForecastSettings.resolve(options)
    return forecast_subjects(fit_forecast(table, settings=settings), topics=topics)


def fit_forecast(table: TermTable, *, settings: ForecastSettings) -> Forecast:
    """The costly part: fit the model to the terms, test it on their past and forecast them."""
    last = _last_complete(table)
    origin = table.periods["period"][last]
    notes = (f"Forecasts start from {origin}, the last complete period.",)
    # BLAS sums in an order that depends on its threads.
    with one_blas_thread():
        history, models = _learn(table, last, settings)
        backtest, sweep = Backtest.run(history, models, settings), None
        fit = Fit(table.periods, models[last], backtest.choose())
        if settings.forecast_method == "forest":
            is_whole = last + 1 == table.periods.height
            sweep, calls = run_sweep(table if is_whole else table.until(origin), settings)
            horizon = min(settings.forest_intervals, key=lambda each: abs(each - USUAL_HORIZON))
            scores = backtest.with_forest(history, horizon, settings).scores(fit.choice)
            terms = calls.sort("key", "horizon").with_columns(model=pl.lit("forest"))
            verdict = judge_forest(sweep, scores, horizon)
            warnings: tuple[str, ...] = ()
        else:
            view, scores = history.views[last], backtest.scores(fit.choice)
            _require_terms(view, settings)
            terms = _publish(table, view, fit, settings)
            horizon = backtest.horizon or min(USUAL_HORIZON, settings.forecast_horizon)
            verdict, warnings = (
                judge(scores, horizon, fit.choice)
                if backtest.horizon
                else judge_untested(int(table.observed[: last + 1].sum()))
            )
            if (view.window.counts[:, -1] > view.window.sizes[-1]).any():
                warnings += (
                    "Some counts exceed their period's documents; forecast shares stop at 1.",
                )
    return Forecast(
        terms=_dated(terms, _future(table, last, settings)),
        topics=pl.DataFrame(schema=_COLUMNS),
        backtest=scores,
        trials=backtest.trials(history),
        sweep=sweep,
        origin=origin,
        horizon=horizon,
        verdict=verdict,
        fit=fit,
        settings=settings,
        warnings=notes * (last + 1 < table.periods.height) + warnings,
    )


def forecast_subjects(forecast: Forecast, *, topics: TermTable | None = None) -> Forecast:
    """The cheap part: the forecast with that of each topic, by the model of the terms."""
    fit, settings = forecast.fit, forecast.settings
    if topics is not None and not topics.periods["period"].equals(fit.periods["period"]):
        raise InputError("The topics have other periods than the terms. Count both in one corpus.")
    if not topics or settings.forecast_method == "forest":
        return forecast
    last = _last_complete(topics)
    window = Window.of(topics.until(forecast.origin))
    with one_blas_thread():
        view = View(last, np.arange(len(topics)), window, Outlook.of(window))
        rows = _publish(topics, view, fit, settings)
    return replace(forecast, topics=_dated(rows, _future(topics, last, settings)))


def _last_complete(table: TermTable) -> int:
    complete = np.flatnonzero(table.observed & ~table.periods["partial"].to_numpy())
    if len(complete) < RECENT:
        raise NotEnoughData(
            f"A forecast needs {RECENT} complete periods, and there are {len(complete)}. "
            "Choose shorter periods with --period."
        )
    return int(complete[-1])


def _future(table: TermTable, last: int, settings: ForecastSettings) -> pl.DataFrame:
    """The `period` and `time` of the periods after the last complete one."""
    count = max(settings.forecast_horizon, *settings.forest_intervals)
    begun = table.periods.select("period", "time")[last + 1 :]
    return pl.concat([begun, following_periods(table.periods, count)])


def _learn(
    table: TermTable, last: int, settings: ForecastSettings
) -> tuple[History, dict[int, Model]]:
    """The model at each origin of the backtest and at the last one, and what it learnt from."""
    first = last + 1 - settings.forecast_horizon - settings.backtest_origins
    possible = np.flatnonzero(table.observed[: last + 1])[RECENT - 1 :]
    history = History.of(table, possible[possible > first - MEMORY - LAGS].tolist(), settings)
    lessons = lessons_of(history)
    return history, {at: Model.fit(lessons, at) for at in history.views if at >= first}


def _require_terms(view: View, settings: ForecastSettings) -> None:
    if not len(view.rows):
        raise NotEnoughData(
            f"No term is in {settings.forecast_min_documents} documents of the last {RECENT} "
            f"periods, which hold {view.window.sizes[-RECENT:].sum():,.0f}. Choose longer periods "
            "with --period, or lower --forecast-min-documents."
        )


def _publish(table: TermTable, view: View, fit: Fit, settings: ForecastSettings) -> pl.DataFrame:
    """The chosen forecasts of a view's terms, in order of key and horizon."""
    model, choice = fit.model, fit.choice
    names, count = table.terms.select("key", "term")[view.rows], settings.forecast_horizon
    order = names["key"].arg_sort().to_numpy()
    naive = naive_forecasts(view.window, count).get(choice.share)
    now = view.outlook.share_now if naive is None else naive[0]
    values = np.empty((len(Prediction._fields), len(order), count))
    for step in range(count):
        share, low, high, p_rise = model.predict(view, step + 1)
        if naive is not None:
            share = naive[step]
        shares = np.array([share, *enclose(share, low, high)])
        values[:3, :, step] = np.minimum(shares[:, order], 1)
        values[3, :, step] = p_rise[order] if choice.direction == "pooled" else model.base_rate
    rows = np.repeat(order, count)
    return names[rows].with_columns(
        **dict(zip(Prediction._fields, values.reshape(len(values), -1), strict=True)),
        horizon=np.tile(np.arange(1, count + 1), len(order)),
        share_now=now[rows],
        model=pl.lit(choice.share),
    )


def _dated(rows: pl.DataFrame, future: pl.DataFrame) -> pl.DataFrame:
    """The rows with their periods, and with every other column of a forecast."""
    if rows.is_empty():
        return pl.DataFrame(schema=_COLUMNS)
    dated = rows.hstack(future[rows["horizon"] - 1])
    return pl.concat([pl.DataFrame(schema=_COLUMNS), dated], how="diagonal")
