"""Whether the counts say anything about time at all."""

import numpy as np

from termtide.lifecycles.counts import Counts
from termtide.lifecycles.periods import Observed
from termtide.lifecycles.tuning import LEAST_CONTRAST, LEVEL, SHORT, SHORT_LEVEL, VERY_SHORT
from termtide.settings import LifecycleSettings

SHUFFLES = 999


def sole_cause(observed: Observed, settings: LifecycleSettings) -> str | None:
    """What alone accounts for the changes in the counts, or None if they hold a history."""
    if _differ_in_time(observed.cautious, settings):
        return None
    has_venues = not np.array_equal(observed.plain.exposure, observed.cautious.exposure)
    is_coverage = has_venues and _differ_in_time(observed.plain, settings)
    return "the changing mix of venues" if is_coverage else "chance"


def _differ_in_time(counts: Counts, settings: LifecycleSettings) -> bool:
    """Whether terms differ in their life cycles, by more than noise and by enough to matter.

    Near periods must be more alike than when the periods are shuffled (Mantel's test). That holds
    whatever the scatter of the counts, and however terms share documents. In a short series that
    test is lenient or void, and the counts must exceed sampling noise as well.
    """
    # Weighing terms by their scatter would favour those whose neighbours are alike by chance.
    data, rng = counts.pooled().capped(), np.random.default_rng(settings.seed)
    periods = len(data.times)
    lags = np.abs(np.subtract.outer(np.arange(periods), np.arange(periods)))
    likeness, contrast = data.residuals.T @ data.residuals * (lags > 0), data.contrast
    if periods >= SHORT and settings.allow_for_coverage:
        # A term's residuals sum to nothing, so any two periods are a little unlike. In a small
        # corpus that would hide a real contrast. The preset keeps to the uncorrected figure.
        contrast -= likeness.sum() / periods / data.totals.sum()
    if contrast < LEAST_CONTRAST:
        return False
    if periods < SHORT:
        cells = data.residuals[1:, 1:].size
        is_scattered = (data.residuals**2).sum() > 1.1 * cells + 4 * np.sqrt(2 * cells)
        if periods < VERY_SHORT or not is_scattered:
            return bool(is_scattered)
    nearness = np.exp(-lags / max(1, periods / 20))
    orders = rng.permuted(np.tile(np.arange(periods), (SHUFFLES, 1)), axis=1)
    shuffled = np.array([np.vdot(nearness, likeness.take(o, 0).take(o, 1)) for o in orders])
    as_alike = (shuffled >= np.vdot(nearness, likeness)).sum()
    return bool(as_alike + 1 <= (SHORT_LEVEL if periods < SHORT else LEVEL) * (SHUFFLES + 1))


def cautions(counts: Counts) -> list[str]:
    """What to tell a reader where the counts hold a history."""
    doubt = (
        f"With only {len(counts.times)} periods, lasting change cannot be told from one-off "
        "swings, such as a special issue. Shorter periods would give firmer life cycles and eras."
    )
    return [doubt] if len(counts.times) < VERY_SHORT else []
