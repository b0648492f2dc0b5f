"""How forecasts are scored."""

import numpy as np

from termtide.arrays import Floats, Mask

HALF = 0.5
"""Half a document, added to both sides so that a count of zero has a logarithm."""


def log_miss(expected: Floats, counts: Floats) -> Floats:
    """By how much each count exceeded its forecast, as a log ratio."""
    return np.log((counts + HALF) / (expected + HALF))


def balanced_accuracy(chances: Floats, rose: Mask) -> float | None:
    """The mean of the hit rates on rises and on falls, or None if either never happened."""
    if rose.all() or not rose.any():
        return None
    called = chances > 0.5
    return float(np.mean(called[rose]) + np.mean(~called[~rose])) / 2
