"""Settings of forecasts and their backtest."""

from typing import Annotated, Any, ClassVar, Literal

from pydantic import Field

from termtide.settings.base import COMMAS, ONE_OR_MANY, Preset
from termtide.settings.bursts import MacdSettings

Periods = Annotated[int, Field(ge=1, le=24)]


class ForecastSettings(MacdSettings):
    """Settings of forecasts and their backtest."""

    presets: ClassVar[dict[Preset, dict[str, Any]]] = {"tattershall": {"forecast_method": "forest"}}
    applies_to: ClassVar[dict[tuple[str, str], tuple[str, ...]]] = {
        ("forecast_method", "forest"): tuple(
            f"forest_{name}"
            for name in ("trees", "depth", "window", "origins", "folds", "intervals", "thresholds")
        )
    }

    forecast_method: Literal["pooled", "forest"] = "pooled"
    """Forecast shares with one model of all terms, or call rises and falls with Tattershall's random forest."""
    forecast_horizon: Periods = 5
    """Forecast this many periods ahead. At most 24."""
    forecast_min_documents: Annotated[int, Field(ge=1)] = 30
    """Forecast the terms that are in at least this many documents of the last three periods."""
    backtest_origins: Annotated[int, Field(ge=3, le=100)] = 8
    """Test the forecast from this many past periods at each horizon, 3 to 100."""
    forest_trees: Annotated[int, Field(ge=1)] = 150
    """Trees in the random forest."""
    forest_depth: Annotated[int, Field(ge=1)] = 13
    """Greatest depth of a tree in the random forest."""
    forest_window: Annotated[int, Field(ge=8)] = 20
    """Periods of history from which the forest's features are computed."""
    forest_origins: Annotated[int, Field(ge=2)] = 12
    """Latest periods at which the forest's examples are taken. The paper's 31 years held 12."""
    forest_folds: Annotated[int, Field(ge=2)] = 10
    """Folds of the forest's cross-validation."""
    forest_intervals: Annotated[tuple[Periods, ...], Field(min_length=1), ONE_OR_MANY, COMMAS] = (
        1,
        2,
        3,
        4,
        5,
    )
    """Periods ahead at which the forest calls a rise or a fall, as in 1,2,3."""
    forest_thresholds: Annotated[tuple[float, ...], ONE_OR_MANY, COMMAS] = ()
    """Burstiness above which the forest considers a term, as in 0.0006,0.0008. By default six quantiles of the corpus's own burstiness."""
