"""The naive forecasts that the model has to beat."""

import numpy as np

from termtide.bursts.macd import ema
from termtide.forecast.constants import RECENT
from termtide.forecast.window import Values, Window

NAIVE = ("no_change", "recent_mean", "moving_average", "damped_trend")
_LEVEL_GAIN, _TREND_GAIN, _DAMPING = 0.6, 0.2, 0.8


def naive_forecasts(window: Window, horizon: int) -> dict[str, Values]:
    """Each naive share by horizon and term, from the model's adjusted counts and seasons."""
    # What a period lacks by being out of season is made up at the term's mean share.
    lacking = window.exposure * np.maximum(1 / window.season(-window.lags) - 1, 0)
    shares = (window.counts + lacking * window.mean_share()[:, None]) / (window.exposure + lacking)
    level, trend = shares[:, 0], np.zeros(len(shares))
    for share in shares.T[1:]:
        expected = level + _DAMPING * trend
        correction = _LEVEL_GAIN * (share - expected)
        level, trend = expected + correction, _DAMPING * trend + _TREND_GAIN * correction
    reach = np.cumsum(_DAMPING ** np.arange(1, horizon + 1))[:, None]
    forecasts = (
        shares[:, -1],
        np.average(shares[:, -RECENT:], 1, (window.exposure + lacking)[:, -RECENT:]),
        ema(shares, RECENT)[:, -1],
        level + reach * trend,
    )
    seasons = window.season(np.arange(1, horizon + 1)).T
    return {name: np.clip(one * seasons, 0, 1) for name, one in zip(NAIVE, forecasts, strict=True)}
