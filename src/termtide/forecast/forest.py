"""The random forest of Tattershall, Nenadic and Stevens (2020): its features, label and fit."""

from dataclasses import replace

import numpy as np

from termtide.arrays import Floats, Ints, Mask
from termtide.bursts.macd import Macd, ema, macd, prevalence
from termtide.forecast._kernels import forest_votes
from termtide.forecast.backtest import Backtest
from termtide.forecast.history import History
from termtide.settings import ForecastSettings
from termtide.workers import Workers

LAGS = 8
"""Values of each MACD line among the features."""
_SMOOTHING_SPAN = 3
_MOST_EXAMPLES = 3000


def window_lines(curves: Floats, origin: int, settings: ForecastSettings) -> Macd:
    """The MACD lines of the window that ends with the period `origin`."""
    start = max(0, origin + 1 - settings.forest_window)
    return macd(curves[:, start : origin + 1], settings.macd_spans)


def forest_features(lines: Macd) -> Floats:
    """The last 8 values of the long average, the scaled histogram and the scaled signal, then the
    raw and smoothed prevalence at the origin, its deviation, minimum and maximum, and the scale."""
    curves = lines.prevalence
    short_by = ((0, 0), (max(0, LAGS - curves.shape[1]), 0))
    recent = (lines.long, lines.burstiness, lines.signal / lines.scale)
    return np.column_stack(
        [
            *(np.pad(line[:, -LAGS:], short_by, "edge") for line in recent),
            curves[:, -1],
            ema(curves, _SMOOTHING_SPAN)[:, -1],
            *(summary(curves, axis=1) for summary in (np.nanstd, np.nanmin, np.nanmax)),
            lines.scale,
        ]
    )


def rose(curves: Floats, origin: int, interval: int) -> Mask:
    """The paper's label: whether smoothed prevalence later exceeds the raw one at the origin."""
    later = ema(curves[:, : origin + interval + 1], _SMOOTHING_SPAN)[:, -1]
    return later > curves[:, origin]


def balanced(labels: Mask, seed: int, at_most: int | None = None) -> Ints:
    """The places of the smaller class, and of a random sample of as many from the larger."""
    order = np.random.default_rng(seed).permutation(len(labels))
    rises, falls = order[labels[order]], order[~labels[order]]
    size = min(len(rises), len(falls), len(labels) if at_most is None else at_most // 2)
    return np.sort(np.concatenate([rises[:size], falls[:size]]))


def ask_forest(
    features: Floats,
    labels: Mask,
    questions: Floats,
    settings: ForecastSettings,
    at_most: int | None = None,
) -> Floats | None:
    """Each question's chance of a rise by Breiman's forest, fitted to balanced classes.

    None if there are not both rises and falls.
    """
    kept = balanced(labels, settings.seed, at_most)
    if not len(kept):
        return None
    # Two single-precision values always have a threshold strictly between them.
    values, asked = (
        np.ascontiguousarray(rows.T.astype(np.float32), np.float64)
        for rows in (features[kept], questions)
    )
    order = np.argsort(values, stable=True)
    examples, rng = (values, order, np.argsort(order)), np.random.default_rng(settings.seed)
    trees, depth = settings.forest_trees, settings.forest_depth
    return forest_votes(examples, labels[kept], asked, trees, depth, rng)


def with_forest(
    backtest: Backtest, history: History, horizon: int, settings: ForecastSettings
) -> Backtest:
    """The record with the paper's forest calling the same rises at one horizon."""
    trials = backtest.trials
    is_asked = (trials.horizon == horizon) & np.isfinite(trials.rose)
    origins = np.unique(trials.origin[is_asked]).tolist()
    found = Workers(settings.threads).map(
        lambda at: _ask(
            history, at, trials.case[is_asked & (trials.origin == at)], horizon, settings
        ),
        origins,
    )
    chances = np.full(len(trials), np.nan)
    chances[is_asked] = np.concatenate([[], *found])
    return replace(backtest, chances=backtest.chances | {"forest": chances})


def _ask(
    history: History, origin: int, cases: Ints, horizon: int, settings: ForecastSettings
) -> Floats:
    """The forest's chances of a rise on an origin's split counts, from outcomes known by then."""
    table, window, half = history.table, history.window, history.half[cases]
    features, labels = [], []
    for earlier in np.unique(window.origin[window.origin + horizon <= origin]):
        if table.observed[earlier + horizon]:
            curves = prevalence(table.take(window.row[window.origin == earlier]))
            features.append(forest_features(window_lines(curves, earlier, settings)))
            labels.append(rose(curves, earlier, horizon))
    undecided = np.full(len(cases), 0.5)
    if not labels:
        return undecided
    curves, kept = (
        prevalence(table.take(half.row)),
        half.exposure[:, -1] / window.exposure[cases, -1],
    )
    curves[:, origin] = 100 * half.counts[:, -1] / (table.periods["tokens"][origin] * kept)
    questions = forest_features(window_lines(curves, origin, settings))
    chances = ask_forest(
        np.vstack(features), np.concatenate(labels), questions, settings, _MOST_EXAMPLES
    )
    return undecided if chances is None else chances
