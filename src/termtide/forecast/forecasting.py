"""From a term table to its forecast."""

from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from termtide.corpus.periods import following_periods
from termtide.errors import InputError, NotEnoughData
from termtide.forecast.backtest import USUAL_HORIZON, Backtest, Choice
from termtide.forecast.constants import LAGS, MEMORY, RECENT, UNCLEAR
from termtide.forecast.features import View
from termtide.forecast.history import History
from termtide.forecast.model import PREDICTED, Model, fit_models
from termtide.forecast.naive import naive_forecasts
from termtide.forecast.result import COLUMNS, Fit, Forecast
from termtide.forecast.verdict import judge, judge_forest, judge_subjects, judge_untested
from termtide.forecast.window import Mask
from termtide.settings import ForecastSettings
from termtide.settings.keywords import takes
from termtide.store import stage
from termtide.terms import TermTable
from termtide.workers import one_blas_thread


@takes(ForecastSettings)
def forecast_terms(
    table: TermTable,
    *,
    topics: TermTable | None = None,
    themes: TermTable | None = None,
    settings: ForecastSettings,
) -> Forecast:
    """Forecast the frequent terms, topics and themes, and test each method on the table's own past.

    Args:
        table: The counts of the terms, from `count_terms`.
        topics: A table over the same periods, such as `detect_bursts(table).topic_table`.
        themes: Another, such as `find_themes(table).table`.

    >>> counts = [[40, 44, 50, 54, 60], [90, 70, 60, 50, 45]]
    >>> table = TermTable.from_counts(counts, periods=range(2020, 2025), documents=[1000] * 5)
    >>> forecast_terms(table, forecast_horizon=2).terms["period"].to_list()
    ['2025', '2026', '2025', '2026']
    """
    return forecast_subjects(fit_forecast(table, settings=settings), topics=topics, themes=themes)


@stage("Forecasting and backtesting")
def fit_forecast(table: TermTable, *, settings: ForecastSettings) -> Forecast:
    """The costly part: fit the model to the terms, test it on their past and forecast them."""
    complete = complete_periods(table)
    last, origin = complete[-1], table.periods["period"][complete[-1]]
    history, models, backtest = _learn(table, settings, {})
    fit, view = Fit(table.periods, models, backtest.choose()), history.views[last]
    terms = _publish(table, view, models[last], fit.choice, settings)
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


def forecast_subjects(
    forecast: Forecast, *, topics: TermTable | None = None, themes: TermTable | None = None
) -> Forecast:
    """The cheap part: the forecast with those of topics and themes, and their own records."""
    for kind, table in {"topics": topics, "themes": themes}.items():
        if table is not None and not table.periods["period"].equals(forecast.fit.periods["period"]):
            raise InputError(
                f"The {kind} have other periods than the terms. Count both in one corpus."
            )
        if table and forecast.settings.forecast_method != "forest":
            known = _has_burst(table) if kind == "topics" else table.documents >= 0
            rows, scores, verdict = _forecast_subjects(
                table, known, forecast.fit, forecast.settings
            )
            scores = scores.select(pl.lit(kind).alias("subjects"), pl.all()).head(scores.height)
            named: dict[str, Any] = {kind: rows}
            forecast = replace(
                forecast,
                **named,
                subject_backtest=pl.concat([forecast.subject_backtest, scores]),
                subject_verdicts=forecast.subject_verdicts | {kind: verdict.format(kind=kind)},
            )
    return forecast


@stage()
def _forecast_subjects(
    table: TermTable, known: Mask, fit: Fit, settings: ForecastSettings
) -> tuple[pl.DataFrame, pl.DataFrame, str]:
    """The terms' model is refitted to the subjects, and their own record chooses, if it can."""
    history, models, backtest = _learn(table, settings, fit.models, known)
    last, choice = max(models), backtest.choose() if backtest.horizon else fit.choice
    rows = _publish(table, history.views[last], models[last], choice, settings)
    scores = backtest.scores(choice)
    return _dated(rows, table, last), scores, judge_subjects(scores, backtest.horizon, choice)


def _has_burst(topics: TermTable) -> Mask:
    """Whether each topic had burst by each period. Before that nobody could have picked it, and a
    test that knew of it would only follow winners."""
    counts, sizes = (
        topics.documents.cumsum(axis=1),
        topics.periods["documents"].cum_sum().to_numpy(),
    )
    before, earlier = (
        np.pad(one, ((0, 0), (RECENT, 0)))[:, :-RECENT] for one in (counts, sizes[None])
    )
    expected = (before + 1) * (sizes - earlier) / np.maximum(earlier, 1)
    excess = np.sqrt(counts - before) - np.sqrt(1.5 * expected)
    return np.maximum.accumulate(excess > 1.5, axis=1)


def _learn(
    table: TermTable,
    settings: ForecastSettings,
    priors: dict[int, Model],
    known: Mask | None = None,
) -> tuple[History, dict[int, Model], Backtest]:
    complete = complete_periods(table)
    first = complete[-1] + 1 - settings.forecast_horizon - settings.backtest_origins
    origins = [at for at in complete[RECENT - 1 :] if at > first - MEMORY - LAGS]
    with one_blas_thread():
        history = History.of(table, origins, settings, known)
        models = fit_models(history, first, priors)
        return history, models, Backtest.run(history, models, settings)


def complete_periods(table: TermTable) -> list[int]:
    """The periods that have documents, up to the last that is finished."""
    finished = np.flatnonzero(table.observed & ~table.periods["partial"].to_numpy())
    if len(finished) < RECENT:
        raise NotEnoughData(
            f"A forecast needs {RECENT} complete periods, and there are {len(finished)}. "
            "Choose a shorter `period`."
        )
    return np.flatnonzero(table.observed[: finished[-1] + 1]).tolist()


def _publish(
    table: TermTable, view: View, model: Model, choice: Choice, settings: ForecastSettings
) -> pl.DataFrame:
    """The chosen forecasts of a view's terms, in order of key and horizon."""
    names, count = table.terms.select("key", "term")[view.rows], settings.forecast_horizon
    order = names["key"].arg_sort().to_numpy()
    naive = naive_forecasts(view.window, count).get(choice.share)
    with one_blas_thread():
        values = np.stack([model.predict(view, step + 1)[:, order] for step in range(count)], -1)
    if naive is not None:
        share = naive[:, order].T
        values[:3] = share, np.minimum(values[1], share), np.maximum(values[2], share)
    if choice.direction != "pooled":
        values[3] = model.base_rate
    rows, window = np.repeat(order, count), view.window
    # A few documents on both sides, since "between none and ten" does tell something.
    low, high = values[1:3].reshape(2, -1) + 5 / window.future_size(1)
    return names[rows].with_columns(
        **dict(zip(PREDICTED, values.reshape(len(values), -1), strict=True)),
        horizon=np.tile(np.arange(1, count + 1), len(order)),
        share_now=(view.share_now if naive is None else naive[0] / window.season(1))[rows],
        model=pl.lit(choice.share),
        periodic=window.is_periodic[rows],
        unclear=(high > UNCLEAR * low) | (high - low > 0.5),
    )


def _dated(rows: pl.DataFrame, table: TermTable, last: int) -> pl.DataFrame:
    """The rows with their periods, and with every other column of a forecast."""
    begun = table.periods.select("period", "time")[last + 1 :]
    future = pl.concat(
        [begun, following_periods(table.periods, max([1, *rows["horizon"].unique()]))]
    )
    dated = rows.hstack(future[rows["horizon"] - 1])
    return pl.concat([pl.DataFrame(schema=COLUMNS), dated], how="diagonal")
