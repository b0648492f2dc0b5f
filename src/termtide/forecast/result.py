"""What a forecast holds."""

from dataclasses import dataclass, field

import polars as pl

from termtide.forecast.backtest import Choice
from termtide.forecast.model import Model
from termtide.results import Result
from termtide.settings import ForecastSettings

COLUMNS = {
    **dict.fromkeys(("key", "term", "period"), pl.String),
    **dict.fromkeys(("share", "low", "high", "p_rise"), pl.Float64),
    **{"horizon": pl.Int64, "time": pl.Float64, "share_now": pl.Float64, "model": pl.String},
    **dict.fromkeys(("periodic", "unclear"), pl.Boolean),
}

MODELS = {
    "forecast": "termtide's forecast",
    "pooled": "pooled model",
    "no_change": "no change",
    "recent_mean": "recent mean",
    "moving_average": "moving average",
    "damped_trend": "damped trend",
    "base_rate": "base rate",
    "forest": "random forest",
}
"""The values of the `model` columns, and their names in prose. `forecast` is what is published:
the pooled model, or the best naive forecast where the record tells against that model."""

METRICS = {
    "log_error": "Mean absolute log error of the share, with half a document added to both sides",
    "error_ratio": "Log error over that of the best naive forecast; below 1 is better",
    "coverage": "Fraction of outcomes inside the 80% interval",
    "brier": "Brier score of the probability of a rise, on split counts; lower is better",
    "balanced_accuracy": "Mean hit rate on rises and on falls, on split counts; 0.5 is chance",
    "origins": "Past periods from which the forecast was tested",
    "forecasts": "Forecasts that were scored",
}
"""The values of the `metric` column, and their meaning."""


@dataclass(frozen=True, eq=False)
class Fit:
    """What was learnt from the terms, by which any other subject of the corpus is forecast."""

    model: Model
    choice: Choice
    is_whole: bool = False
    """Whether the subjects are parts of a whole."""


@dataclass(frozen=True, eq=False, repr=False)
class Forecast(Result):
    """Forecasts of terms and topics, and the record of the same method on the corpus's past."""

    terms: pl.DataFrame
    """forecast.csv: a row per term and future period, in order of key and horizon. Its columns are
    explained in docs/forecast.md. The forest gives only `p_rise`, and for bursty terms only."""
    backtest: pl.DataFrame
    """backtest.csv: `model` (see `MODELS`), `horizon`, `metric` (see `METRICS`), `value`. A metric
    that does not apply or could not be measured has no row."""
    trials: pl.DataFrame
    """Each forecast of the backtest, in order of horizon, origin and row: `origin`, `horizon`,
    `period`, `key`, `observed` (the share, in the origin's mix of documents), the pooled model's
    `share`, `low`, `high` and `p_rise`, and the share by each of `no_change`, `recent_mean`,
    `moving_average` and `damped_trend`. At most 1,000 terms are followed from an origin."""
    sweep: pl.DataFrame | None
    """forest_sweep.csv: the paper's Table 2 and Figure 11, or None without the forest. A score is
    null where the data are too few."""
    origin: str
    """The last complete period. Forecasts start from it, and leave out a partial one after it."""
    horizon: int
    """The horizon that the verdict is about, and the one to show first: 3 where there is one."""
    verdict: str
    """In a few plain sentences, which model was used and how well it did on this corpus."""
    fit: Fit
    settings: ForecastSettings
    warnings: tuple[str, ...] = ()
    topics: pl.DataFrame = field(default_factory=lambda: pl.DataFrame(schema=COLUMNS))
    """The columns of `terms` for every row of the table of topics; no rows without one."""
    themes: pl.DataFrame = field(default_factory=lambda: pl.DataFrame(schema=COLUMNS))
    """The same for themes."""
    subject_backtest: pl.DataFrame = field(default_factory=pl.DataFrame)
    """The columns of `backtest`, after `subjects`, which is "topics" or "themes"."""
    subject_verdicts: dict[str, str] = field(default_factory=dict)
    """The verdicts on "topics" and "themes"."""

    def to_frame(self) -> pl.DataFrame:
        """The forecasts of terms."""
        return self.terms
