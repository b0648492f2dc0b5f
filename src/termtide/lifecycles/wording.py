"""Curves and ranked terms as words."""

import numpy as np
import polars as pl

from termtide.lifecycles.arrays import Floats
from termtide.lifecycles.tuning import FAD, STEADY
from termtide.terms import relate

LISTED = 12


def name_shape(shares: Floats, times: Floats) -> str:
    """A life cycle in a word or two."""
    if shares.max() <= STEADY * shares.min():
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
    repeats = np.tril(relate(ranked["key"].to_list()).inside).any(axis=1)
    return "; ".join(ranked["term"][np.flatnonzero(~repeats)[:LISTED]])
