"""Which subject took another's place: in like contexts, one fell as the other rose past it."""

import numpy as np
from numpy.typing import NDArray

LEAST_CHANGE = 1.5
LEAST_Z = 2.5
"""Each of four comparisons must pass this, which chance all but never brings about."""

Floats = NDArray[np.floating]


def crossings(old: Floats, new: Floats) -> NDArray[np.int64]:
    """The period in which each new subject passed its old one, or -1. Both arguments hold counts
    and exposure, by pair and period. A sixth of all periods on either side are compared."""
    periods = old[0].shape[1]
    split, width = np.arange(1, periods), max(3, periods // 6)
    edges = np.maximum(split - width, 0), split, np.minimum(split + width, periods)
    (old_before, old_after), (new_before, new_after) = _sides(old, edges), _sides(new, edges)
    pairs = [(old_before, old_after), (new_after, new_before)]
    pairs += [(old_before, new_before), (new_after, old_after)]
    surety = np.min([_lead(*pair) for pair in pairs], axis=0).reshape(len(old[0]), len(split))
    best = surety.argmax(axis=1) if len(split) else 0
    return np.where(surety.max(axis=1, initial=0) >= LEAST_Z, best + 1, -1)


def _sides(curves: Floats, edges: tuple[NDArray, ...]) -> tuple[Floats, Floats]:
    """The summed counts and exposure before each split, and after it."""
    sums = np.pad(np.cumsum(curves, axis=2), ((0, 0), (0, 0), (1, 0)))
    start, split, end = (sums[..., edge] for edge in edges)
    return split - start, end - split


def _lead(higher: Floats, lower: Floats) -> Floats:
    """By how many standard errors one share is above another, or 0 if it is not well above."""
    (seen, exposed), (other, other_exposed) = higher, lower
    part = exposed / np.maximum(exposed + other_exposed, 1e-9)
    z = (seen - (seen + other) * part) / np.sqrt((seen + other) * part * (1 - part) + 0.25)
    return z * (seen * other_exposed >= LEAST_CHANGE * other * exposed)
