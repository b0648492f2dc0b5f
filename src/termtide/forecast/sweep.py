"""The paper's validation of its forest over intervals and thresholds, beside two checks."""

from itertools import product
from typing import NamedTuple, Self

import numpy as np
import polars as pl

from termtide.arrays import Floats, Ints, Mask
from termtide.bursts.macd import prevalence
from termtide.errors import NotEnoughData
from termtide.forecast import forest
from termtide.forecast.scores import balanced_accuracy
from termtide.settings import ForecastSettings
from termtide.terms import TermTable
from termtide.workers import Workers

TERMS_ABOVE = np.array([240, 170, 120, 85, 60, 40])
"""How many terms the default thresholds admit at an average origin."""
_TEST_ORIGINS = 2
_BLOCK = 5000
_SHUFFLED_FOLDS = 3
"""Only the mean over folds is wanted of the shuffled data, and each fold costs a forest."""
_SCHEMA = {"interval": pl.Int64, "threshold": pl.Float64, "size": pl.Int64} | dict.fromkeys(
    ("accuracy", "accuracy_sd", "f1", "f1_sd", "accuracy_out_of_time", "accuracy_shuffled"),
    pl.Float64,
)


class Examples(NamedTuple):
    """Bursty terms at a series of origins: the paper's data set, before it is balanced."""

    prevalence: Floats
    row: Ints
    origin: Ints
    score: Floats
    features: Floats

    @classmethod
    def above(
        cls, threshold: float, curves: Floats, scores: dict[int, Floats], settings: ForecastSettings
    ) -> Self:
        """The terms whose score at an origin exceeds the threshold."""
        parts = []
        for origin, score in scores.items():
            rows = np.flatnonzero(score > threshold)
            features = forest.forest_features(forest.window_lines(curves[rows], origin, settings))
            parts.append((rows, np.full(len(rows), origin), score[rows], features))
        return cls(curves, *map(np.concatenate, zip(*parts, strict=True)))

    def where(self, mask: Mask) -> Self:
        return self._replace(**{name: getattr(self, name)[mask] for name in self._fields[1:]})

    def with_outcome(self, interval: int) -> Self:
        """Those whose period this far ahead has documents."""
        observed = np.flatnonzero(~np.isnan(self.prevalence[0]))
        return self.where(np.isin(self.origin + interval, observed))

    def labels(self, interval: int) -> Mask:
        labels = np.zeros(len(self.row), bool)
        for origin in np.unique(self.origin):
            here = self.origin == origin
            labels[here] = forest.rose(self.prevalence[self.row[here]], origin, interval)
        return labels


def run_sweep(table: TermTable, settings: ForecastSettings) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The sweep, and the forest's chances of a rise at the table's end."""
    selection, origins = table.selection(), _origins(table, settings)
    if not len(selection):
        raise NotEnoughData("No term is selected, so the forest has nothing to learn from.")
    curves, shuffled_curves = prevalence(selection), _shuffled(selection, settings.seed)
    scores, shuffled_scores = (
        {origin: _scores(values, origin, settings) for origin in origins}
        for values in (curves, shuffled_curves)
    )
    intervals = sorted(set(settings.forest_intervals))
    last_known = origins[-1] - intervals[-1] - _TEST_ORIGINS + 1
    past = [scores[origin] for origin in origins if origin <= max(origins[0], last_known)]
    thresholds = sorted(set(settings.forest_thresholds or _quantiles(past)))

    examples = Examples.above(thresholds[0], curves, scores, settings)
    # Shuffling lowers the scores, so the shuffled data set is matched in size, not in threshold.
    most = max(np.count_nonzero(score > thresholds[0]) for score in scores.values())
    lowest = min(np.sort(score)[::-1][: most + 1][-1] for score in shuffled_scores.values())
    shuffled = Examples.above(lowest, shuffled_curves, shuffled_scores, settings)
    selected_then = np.zeros(curves.shape, bool)
    for origin in origins:
        flags = table.until(table.periods["period"][origin]).terms["selected"]
        selected_then[:, origin] = flags.filter(table.terms["selected"]).to_numpy()

    def cell(interval: int, threshold: float) -> tuple[float | None, ...]:
        real = examples.where(examples.score > threshold).with_outcome(interval)
        mock = shuffled.with_outcome(interval)
        mock = mock.where(np.argsort(np.argsort(-mock.score, stable=True)) < len(real.row))
        return (
            interval,
            threshold,
            *_cross_validate(real, interval, settings.forest_folds, settings),
            _out_of_time(real.where(selected_then[real.row, real.origin]), interval, settings),
            _cross_validate(mock, interval, _SHUFFLED_FOLDS, settings)[1],
        )

    def calls(interval: int) -> pl.DataFrame:
        known = examples.with_outcome(interval)
        latest = examples.where(examples.origin == origins[-1])
        chances = forest.ask_forest(
            known.features, known.labels(interval), latest.features, settings
        )
        rows = latest.row[:0] if chances is None else latest.row
        return selection.terms.select("key", "term")[rows].with_columns(
            pl.Series("horizon", np.full(len(rows), interval)),
            pl.Series("p_rise", chances, pl.Float64),
        )

    workers = Workers(settings.threads)
    cells = workers.map(cell, *zip(*product(intervals, thresholds), strict=True))
    sweep = pl.DataFrame(list(cells), _SCHEMA, orient="row")
    terms = pl.concat(workers.map(calls, intervals)).sort("key", "horizon")
    return sweep, terms.with_columns(model=pl.lit("forest"))


def _origins(table: TermTable, settings: ForecastSettings) -> list[int]:
    """The latest periods with a whole window behind them, or with 8 in a history too short."""
    observed, longest = np.flatnonzero(table.observed), max(settings.forest_intervals)
    whole = observed[observed >= settings.forest_window - 1]
    origins = (
        whole if len(whole) > longest + _TEST_ORIGINS else observed[observed >= forest.LAGS - 1]
    )
    if len(origins) <= (shortest := min(settings.forest_intervals)):
        raise NotEnoughData(
            f"The forest needs {forest.LAGS + shortest} complete periods, and there are "
            f"{len(observed)}. Choose a shorter `period`."
        )
    return origins[-settings.forest_origins :].tolist()


def _scores(curves: Floats, origin: int, settings: ForecastSettings) -> Floats:
    """Each term's burstiness at the origin. Its lines are bulky, so they are drawn in blocks."""
    blocks = np.array_split(curves, len(curves) // _BLOCK + 1)
    return np.concatenate([forest.window_lines(block, origin, settings).score for block in blocks])


def _quantiles(scores: list[Floats]) -> list[float]:
    fractions = TERMS_ABOVE / max(len(scores[0]), 2 * TERMS_ABOVE[0])
    return [float(f"{value:.3g}") for value in np.quantile(scores, 1 - fractions)]


def _shuffled(table: TermTable, seed: int) -> Floats:
    """Prevalence as if every document had been given the period of another, at random."""
    sizes = table.periods["documents"].to_numpy()
    counts = np.random.default_rng(seed).multinomial(
        table.documents.sum(axis=1), sizes / sizes.sum()
    )
    tokens = sizes * table.periods["tokens"].to_numpy().sum() / sizes.sum()
    return prevalence(TermTable.from_counts(counts, documents=sizes, tokens=np.floor(tokens)))


def _cross_validate(
    examples: Examples, interval: int, count: int, settings: ForecastSettings
) -> tuple[float | None, ...]:
    """The balanced size, then the mean and deviation over `count` folds of accuracy and of F1."""
    labels = examples.labels(interval)
    kept = forest.balanced(labels, settings.seed)
    if len(kept) < 2 * max(count, settings.forest_folds):
        return len(kept), None, None, None, None
    # Dealing each class round the folds keeps every training set balanced.
    kept = np.random.default_rng(settings.seed).permutation(kept)
    kept = kept[np.argsort(labels[kept], stable=True)]
    features, labels = examples.features[kept], labels[kept]
    folds = np.arange(len(kept)) % (len(kept) // 2) % count
    accuracy, f1 = np.zeros((2, count))
    for fold in range(count):
        test = folds == fold
        chances = forest.ask_forest(features[~test], labels[~test], features[test], settings)
        assert chances is not None
        called, true = chances > 0.5, labels[test]
        accuracy[fold] = np.mean(called == true)
        f1[fold] = 2 * np.sum(called & true) / (called.sum() + true.sum())
    return len(kept), accuracy.mean(), accuracy.std(), f1.mean(), f1.std()


def _out_of_time(examples: Examples, interval: int, settings: ForecastSettings) -> float | None:
    """Balanced accuracy at the last origins, of a forest that knows only outcomes before them."""
    if not len(examples.row):
        return None
    first = np.unique(examples.origin)[-_TEST_ORIGINS:][0]
    past = examples.where(examples.origin + interval <= first)
    test = examples.where(examples.origin >= first)
    chances = forest.ask_forest(past.features, past.labels(interval), test.features, settings)
    return None if chances is None else balanced_accuracy(chances, test.labels(interval))
