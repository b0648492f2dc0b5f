"""The naive forecasts that the model has to beat."""

import numpy as np

from termtide.arrays import Floats
from termtide.forecast.constants import RECENT
from termtide.forecast.seasons import ABSENT
from termtide.forecast.window import Window

NAIVE = ("no_change", "recent_mean", "moving_average", "damped_trend")
_LEVEL_GAIN, _TREND_GAIN, _DAMPING = 0.6, 0.2, 0.8


def naive_forecasts(window: Window, horizon: int) -> dict[str, Floats]:
    """Each naive share by horizon and case, from the model's adjusted counts and seasons."""
    # What a period lacks by being out of season is made up at the term's mean share.
    lacking = window.exposure * np.maximum(1 / window.season(-window.lags) - 1, 0)
    shares = (window.counts + lacking * window.mean_share()[:, None]) / (window.exposure + lacking)
    is_seen = window.exposure > ABSENT
    level, trend = shares[range(len(shares)), is_seen.argmax(axis=1)], np.zeros(len(shares))
    average = level
    for share, counts in zip(shares.T, is_seen.T, strict=True):
        correction = _LEVEL_GAIN * (share - level - _DAMPING * trend)
        level = level + counts * (_DAMPING * trend + correction)
        trend = np.where(counts, _DAMPING * trend + _TREND_GAIN * correction, trend)
        average = average + counts * 2 / (RECENT + 1) * (share - average)
    is_recent = is_seen[:, ::-1].cumsum(axis=1)[:, ::-1] <= RECENT
    weights = (window.exposure + lacking) * (is_recent & is_seen)
    reach = np.cumsum(_DAMPING ** np.arange(1, horizon + 1))[:, None]
    forecasts = shares[:, -1], np.average(shares, 1, weights), average, level + reach * trend
    seasons = window.season(np.arange(1, horizon + 1)).T
    return {name: np.clip(one * seasons, 0, 1) for name, one in zip(NAIVE, forecasts, strict=True)}
