"""Curves and ranked terms as words."""

import numpy as np
import polars as pl

from termtide.arrays import Floats
from termtide.lifecycles.tuning import AGREEMENT, FAD, SLIGHT, STEADY
from termtide.terms.relations import are_inside

LISTED = 12


def name_shape(curves: Floats, times: Floats) -> str:
    """In a word or two, the life cycle of some terms' curves: that of their mean, unless a few
    terms pull the mean one way while most go the other."""
    changes = np.sign(curves[:, -1] - curves[:, 0])
    steady = SLIGHT if abs(changes.mean()) >= 2 * AGREEMENT - 1 else STEADY
    belied = "fading" if changes.mean() > 0 else "rising"
    words = (_shape(average(curves, axis=0), times, steady) for average in (np.mean, np.median))
    return next((word for word in words if word != belied), "steady")


def _shape(shares: Floats, times: Floats, steady: float) -> str:
    if shares.max() <= max(steady * shares.min(), shares.min()):
        return "steady"
    height = (shares - shares.min()) / np.ptp(shares)
    high = np.flatnonzero(height >= 0.5)
    if height[high[0] : high[-1] + 1].min() < 0.25:
        return "revival"
    if max(height[0], height[-1]) >= 0.6:
        return "rising" if height[-1] > height[0] else "fading"
    width = np.gradient(times)[high].sum() / np.ptp(times)
    return "fad" if width < FAD else "golden age"


def list_terms(ranked: pl.DataFrame) -> str:
    """The first terms of a frame of `key` and `term`, less any that repeat part of another."""
    ranked = ranked.head(10 * LISTED)
    repeats = np.tril(are_inside(ranked["key"].to_list())).any(axis=1)
    return "; ".join(ranked["term"][np.flatnonzero(~repeats)[:LISTED]])
