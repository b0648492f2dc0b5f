"""From a term table to its forecast."""

from dataclasses import replace

import numpy as np
import polars as pl

from termtide.corpus.periods import following_periods
from termtide.errors import InputError, NotEnoughData
from termtide.forecast.backtest import USUAL_HORIZON, Backtest
from termtide.forecast.constants import LAGS, MEMORY, RECENT
from termtide.forecast.features import View
from termtide.forecast.history import History
from termtide.forecast.model import PREDICTED, fit_models
from termtide.forecast.naive import naive_forecasts
from termtide.forecast.result import COLUMNS, Fit, Forecast
from termtide.forecast.verdict import judge, judge_forest, judge_untested
from termtide.forecast.window import Window
from termtide.settings import ForecastSettings
from termtide.settings.keywords import takes
from termtide.store import stage
from termtide.terms import TermTable
from termtide.workers import one_blas_thread


@takes(ForecastSettings)
def forecast_terms(
    table: TermTable, *, topics: TermTable | None = None, settings: ForecastSettings
) -> Forecast:
    """Forecast the frequent terms and every topic, and test the method on the table's own past.

    Args:
        table: The counts of the terms, from `count_terms`.
        topics: A table over the same periods, such as `detect_bursts(table).topic_table`.

    >>> counts = [[40, 44, 50, 54, 60], [90, 70, 60, 50, 45]]
    >>> table = TermTable.from_counts(counts, periods=range(2020, 2025), documents=[1000] * 5)
    >>> forecast_terms(table, forecast_horizon=2).terms["period"].to_list()
    ['2025', '2026', '2025', '2026']
    """
    return forecast_subjects(fit_forecast(table, settings=settings), topics=topics)


@stage("Forecasting and backtesting")
def fit_forecast(table: TermTable, *, settings: ForecastSettings) -> Forecast:
    """The costly part: fit the model to the terms, test it on their past and forecast them."""
    complete = complete_periods(table)
    last, origin = complete[-1], table.periods["period"][complete[-1]]
    first = last + 1 - settings.forecast_horizon - settings.backtest_origins
    origins = [at for at in complete[RECENT - 1 :] if at > first - MEMORY - LAGS]
    with one_blas_thread():
        history = History.of(table, origins, settings)
        models = fit_models(history, first)
        backtest = Backtest.run(history, models, settings)
        fit, view = Fit(table.periods, models[last], backtest.choose()), history.views[last]
        terms = _publish(table, view, fit, settings)
    horizon = backtest.horizon or min(USUAL_HORIZON, settings.forecast_horizon)
    scores, sweep, is_cut = backtest.scores(fit.choice), None, last + 1 < table.periods.height
    warnings = [f"Forecasts start from {origin}, the last complete period."] * is_cut
    if settings.forecast_method == "forest":
        # The forest's kernels are loaded for this method alone.
        from termtide.forecast.forest import with_forest
        from termtide.forecast.sweep import run_sweep

        sweep, terms = run_sweep(table.until(origin) if is_cut else table, settings)
        horizon = min(settings.forest_intervals, key=lambda each: abs(each - USUAL_HORIZON))
        scores = with_forest(backtest, history, horizon, settings).scores(fit.choice)
        verdict = judge_forest(sweep, scores, horizon)
    elif terms.is_empty():
        raise NotEnoughData(
            f"No term is in {settings.forecast_min_documents} documents of the last {RECENT} "
            f"periods, which hold {view.window.sizes[-RECENT:].sum():,.0f}. Choose a longer "
            "`period`, or lower `forecast_min_documents`."
        )
    else:
        verdict, more = (
            judge(scores, horizon, fit.choice)
            if backtest.horizon
            else judge_untested(len(complete))
        )
        is_beyond = bool((view.window.counts[:, -1] > view.window.sizes[-1]).any())
        more += [
            "Some counts exceed their period's documents; forecast shares stop at 1."
        ] * is_beyond
        warnings += more
    return Forecast(
        terms=_dated(terms, table, last),
        topics=pl.DataFrame(schema=COLUMNS),
        backtest=scores,
        trials=backtest.trials(table),
        sweep=sweep,
        origin=origin,
        horizon=horizon,
        verdict=verdict,
        fit=fit,
        settings=settings,
        warnings=tuple(warnings),
    )


def forecast_subjects(forecast: Forecast, *, topics: TermTable | None = None) -> Forecast:
    """The cheap part: the forecast with that of each topic, by the model of the terms."""
    fit, settings = forecast.fit, forecast.settings
    if topics is not None and not topics.periods["period"].equals(fit.periods["period"]):
        raise InputError("The topics have other periods than the terms. Count both in one corpus.")
    if not topics or settings.forecast_method == "forest":
        return forecast
    last, rows = complete_periods(topics)[-1], np.arange(len(topics))
    with one_blas_thread():
        view = View.of(last, rows, Window.of(topics.until(forecast.origin)), rows >= 0, None)
        return replace(forecast, topics=_dated(_publish(topics, view, fit, settings), topics, last))


def complete_periods(table: TermTable) -> list[int]:
    """The periods that have documents, up to the last that is finished."""
    finished = np.flatnonzero(table.observed & ~table.periods["partial"].to_numpy())
    if len(finished) < RECENT:
        raise NotEnoughData(
            f"A forecast needs {RECENT} complete periods, and there are {len(finished)}. "
            "Choose a shorter `period`."
        )
    return np.flatnonzero(table.observed[: finished[-1] + 1]).tolist()


def _publish(table: TermTable, view: View, fit: Fit, settings: ForecastSettings) -> pl.DataFrame:
    """The chosen forecasts of a view's terms, in order of key and horizon."""
    names, count = table.terms.select("key", "term")[view.rows], settings.forecast_horizon
    order = names["key"].arg_sort().to_numpy()
    naive = naive_forecasts(view.window, count).get(fit.choice.share)
    values = np.stack([fit.model.predict(view, step + 1)[:, order] for step in range(count)], -1)
    if naive is not None:
        share = naive[:, order].T
        values[:3] = share, np.minimum(values[1], share), np.maximum(values[2], share)
    if fit.choice.direction != "pooled":
        values[3] = fit.model.base_rate
    rows = np.repeat(order, count)
    return names[rows].with_columns(
        **dict(zip(PREDICTED, values.reshape(len(values), -1), strict=True)),
        horizon=np.tile(np.arange(1, count + 1), len(order)),
        share_now=(view.share_now if naive is None else naive[0])[rows],
        model=pl.lit(fit.choice.share),
    )


def _dated(rows: pl.DataFrame, table: TermTable, last: int) -> pl.DataFrame:
    """The rows with their periods, and with every other column of a forecast."""
    begun = table.periods.select("period", "time")[last + 1 :]
    future = pl.concat(
        [begun, following_periods(table.periods, max([1, *rows["horizon"].unique()]))]
    )
    dated = rows.hstack(future[rows["horizon"] - 1])
    return pl.concat([pl.DataFrame(schema=COLUMNS), dated], how="diagonal")
