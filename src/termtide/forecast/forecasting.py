"""From a term table to its forecast."""

from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from termtide.arrays import Ints
from termtide.corpus.periods import following_periods
from termtide.errors import InputError, NotEnoughData
from termtide.forecast.backtest import USUAL_HORIZON, Backtest, Choice
from termtide.forecast.constants import LAGS, MEMORY, RECENT, UNCLEAR
from termtide.forecast.history import History
from termtide.forecast.model import PREDICTED, Model
from termtide.forecast.naive import naive_forecasts
from termtide.forecast.past_topics import past_topics
from termtide.forecast.result import COLUMNS, Fit, Forecast
from termtide.forecast.verdict import judge, judge_forest, judge_subjects, judge_untested
from termtide.settings import ForecastSettings
from termtide.settings.keywords import takes
from termtide.store import stage
from termtide.terms import TermTable
from termtide.wording import period_noun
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
    forecast = fit_forecast(table, settings=settings)
    for kind, own in {"topics": topics, "themes": themes}.items():
        if own is not None and not own.periods["period"].equals(table.periods["period"]):
            raise InputError(
                f"The {kind} have other periods than the terms. Count both in one corpus."
            )
        if own and settings.forecast_method != "forest":
            # No record depends on names or on the user's choice of topics, so edits cost little.
            nameless = replace(own, terms=own.terms.select("words", "year"))
            fit, scores, verdict = _test_subjects(
                table if kind == "topics" else nameless, kind, forecast.fit, settings=settings
            )
            named: dict[str, Any] = {kind: _forecast_subjects(own, fit, settings=settings)}
            forecast = replace(
                forecast,
                **named,
                subject_backtest=pl.concat([forecast.subject_backtest, scores]),
                subject_verdicts=forecast.subject_verdicts | {kind: verdict},
            )
    return forecast


@stage("Forecasting and backtesting")
def fit_forecast(table: TermTable, *, settings: ForecastSettings) -> Forecast:
    """The costly part: fit the model to the terms, test it on their past and forecast them."""
    complete = complete_periods(table)
    last, origin = complete[-1], table.periods["period"][complete[-1]]
    with one_blas_thread():
        history = History.of(table, _origins(table, settings), settings)
        backtest = Backtest.run(history, Model.unfitted(last + 1), settings)
        fit, unit = Fit(backtest.model, backtest.choose()), period_noun(table.periods["period"])
        terms = _publish(history, fit, settings)
    sizes = table.periods["documents"].to_numpy()[complete]
    horizon = backtest.horizon or min(USUAL_HORIZON, settings.forecast_horizon)
    scores, sweep, is_cut = backtest.scores(fit.choice), None, last + 1 < table.periods.height
    warnings = [f"Forecasts start from {origin}, the last complete {unit}."] * is_cut
    if settings.forecast_method == "forest":
        # The forest's kernels are loaded for this method alone.
        from termtide.forecast.forest import with_forest
        from termtide.forecast.sweep import run_sweep

        sweep, terms = run_sweep(table.until(origin) if is_cut else table, settings)
        horizon = min(settings.forest_intervals, key=lambda each: abs(each - USUAL_HORIZON))
        scores = with_forest(backtest, history, horizon, settings).scores(fit.choice)
        verdict = judge_forest(sweep, scores, horizon, unit)
    elif terms.is_empty():
        raise NotEnoughData(
            f"No term is in {settings.forecast_min_documents} documents of the last {RECENT} "
            f"{unit}s, which hold {sizes[-RECENT:].sum():,}. Choose a longer "
            "`period`, or lower `forecast_min_documents`."
        )
    else:
        verdict, more = (
            judge(scores, horizon, fit.choice, unit)
            if backtest.horizon
            else judge_untested(len(complete), unit)
        )
        is_beyond = bool((table.documents[:, last] > sizes[-1]).any())
        more += [
            "Some counts exceed their period's documents; forecast shares stop at 1."
        ] * is_beyond
        warnings += more
    return Forecast(
        terms=_dated(terms, table, last),
        backtest=scores,
        trials=backtest.to_frame(table),
        sweep=sweep,
        origin=origin,
        horizon=horizon,
        verdict=verdict,
        fit=fit,
        settings=settings,
        warnings=tuple(warnings),
    )


@stage()
def _test_subjects(
    table: TermTable, kind: str, fit: Fit, *, settings: ForecastSettings
) -> tuple[Fit, pl.DataFrame, str]:
    """The terms' model is refitted to the themes, or to the terms' past topics. Their own record
    then chooses what is published, if it can."""
    origins = _origins(table, settings)
    with one_blas_thread():
        table, known = past_topics(table, origins) if kind == "topics" else (table, np.array(True))
        history = History.of(table, origins, settings, known)
        backtest = Backtest.run(history, fit.model, settings, is_whole=kind == "themes")
    choice = backtest.choose() if backtest.horizon else Choice(fit.choice.share, "base_rate")
    scores, unit = backtest.scores(choice), period_noun(table.periods["period"])
    verdict = judge_subjects(kind, scores, backtest.horizon, choice, unit)
    scores = scores.with_columns(subjects=pl.lit(kind)).select("subjects", *scores.columns)
    return Fit(backtest.model, choice, kind == "themes"), scores, verdict


@stage()
def _forecast_subjects(table: TermTable, fit: Fit, *, settings: ForecastSettings) -> pl.DataFrame:
    last = complete_periods(table)[-1:]
    with one_blas_thread():
        history = History.of(table, np.array(last), settings, np.array(True))
        return _dated(_publish(history, fit, settings), table, *last)


def _origins(table: TermTable, settings: ForecastSettings) -> Ints:
    """Those that are tested, those whose outcomes the first of them learns from, and the last."""
    origins = np.array(complete_periods(table)[RECENT - 1 :])
    back = max(settings.forecast_horizon, LAGS) + settings.backtest_origins + MEMORY + LAGS - 1
    return origins[origins > origins[-1] - back]


def complete_periods(table: TermTable) -> list[int]:
    """The periods that have documents, up to the last that is finished."""
    finished = np.flatnonzero(table.observed & ~table.periods["partial"].to_numpy())
    if len(finished) < RECENT:
        raise NotEnoughData(
            f"A forecast needs {RECENT} complete periods, and there are {len(finished)}. "
            "Choose a shorter `period`."
        )
    return np.flatnonzero(table.observed[: finished[-1] + 1]).tolist()


def _publish(history: History, fit: Fit, settings: ForecastSettings) -> pl.DataFrame:
    """The chosen forecasts from the last origin, in order of key and horizon."""
    first, count, (model, choice) = (
        len(history.half),
        settings.forecast_horizon,
        (fit.model[-1:], fit.choice),
    )
    names = history.table.terms.select("key", "term")[history.window.row[first:]]
    order = names["key"].arg_sort().to_numpy()
    window, view = history.window[first + order], history.view[first + order]
    sizes = history.clock.future_sizes(len(fit.model) - 1, count)
    inputs = (view.inputs(at + 1) for at in range(count))
    if fit.is_whole:
        inputs = (each.as_a_whole(model.coefficients, 0 * order) for each in inputs)
    values = np.stack(list(map(model.predict, inputs, sizes)), -1)
    now = view.share_now
    if choice.share != "pooled":
        share = naive_forecasts(window, count)[choice.share].T
        values[:3] = share, np.minimum(values[1], share), np.maximum(values[2], share)
        now = share[:, 0] / window.season(1)
    if choice.direction != "pooled":
        values[3] = model.base_rate
    # A few documents on both sides, since "between none and ten" does tell something.
    low, high = values[1:3].reshape(2, -1) + 5 / sizes[0]
    return names[np.repeat(order, count)].with_columns(
        **dict(zip(PREDICTED, values.reshape(len(values), -1), strict=True)),
        horizon=np.tile(np.arange(1, count + 1), len(order)),
        share_now=np.repeat(now, count),
        model=pl.lit(choice.share),
        periodic=np.repeat(window.is_periodic, count),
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
