"""The evidence that a term is commoner in some periods than in others, and what it is worth.

Evidence is a log-likelihood ratio throughout.
"""

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from termtide.arrays import Floats, Ints, Mask
from termtide.bursts.curves import Curves, total
from termtide.bursts.tuning import FULL_WEIGHT, LONG_WINDOW, NAMED, SHORT
from termtide.terms import TermTable
from termtide.terms.prominence import NAMING


def contrast(curves: Curves, high: Mask, low: Mask) -> Floats:
    """Negative binomial evidence that the share in the `high` periods exceeds that in the `low`."""
    return np.maximum(difference(curves, high, low), 0)


def difference(curves: Curves, high: Mask, low: Mask) -> Floats:
    """`contrast`, less that of the opposite. A period in both sets counts as low."""
    high = high & ~low
    upper, lower, common = curves.level(high), curves.level(low), curves.level(high | low)
    dispersion = np.maximum(curves.dispersion, 1e-9)[:, None]
    growth = curves.exposure / (1 / dispersion + curves.exposure * common[:, None])
    growth *= high * (upper - common)[:, None] + low * (lower - common)[:, None]
    evidence = (
        _times_log(total(curves.counts, high), upper, common)
        + _times_log(total(curves.counts, low), lower, common)
        - total(curves.counts + 1 / dispersion, np.log1p(growth, out=growth))
    )
    return np.sign(upper - lower) * np.maximum(evidence, 0)


def scan_p_values(evidence: Floats, expected: Floats) -> Floats:
    """The chance that the best of all windows shows this much evidence in a term without a trend.

    It is one window's chance, times the number of windows that count as separate tries. Windows
    overlap, so that number is far below all pairs of periods, and a period in which hardly a
    document is `expected` adds little to it. Its constants come from simulation.
    """
    periods = np.maximum((expected / (expected + 0.02)).sum(axis=1), 1)
    tries = 1 / (1 / (0.9 * periods * np.maximum(evidence, 1)) + 1 / (periods * (periods + 1)))
    return np.minimum(np.maximum(tries, 1) * p_values(evidence), 1.0)


def window_weights(lengths: Ints, n_periods: int) -> Floats:
    """What a p-value is divided by. A burst is more likely short, so short windows get more of the
    allowance for error, and long ones less. The weights average 1 over chance findings."""
    short_by_chance = np.clip((7 / n_periods) ** 0.4, 0.4, 1)
    weights = np.where(lengths <= SHORT, 1, LONG_WINDOW)
    return weights / (short_by_chance + (1 - short_by_chance) * LONG_WINDOW)


def p_values(evidence: Floats) -> Floats:
    """The one-sided chance of this much evidence in one comparison (Mills' bound)."""
    evidence = np.clip(evidence, 0, 680)
    return np.exp(-evidence) / np.sqrt(4 * np.pi * evidence + 4)


def allowances(table: TermTable) -> Floats:
    """Each term's part of the allowance for false discoveries: none unless it is selected, less if
    it is rare or generic, and more if titles or keywords have it. No period is looked at."""
    worth = pl.when("generic").then(0.5).otherwise(1 + NAMED * (2 * NAMING).clip(0, 1))
    size = pl.col(table.measure).clip(0, FULL_WEIGHT) * pl.col("selected")
    return table.terms.select(size * worth).to_series().to_numpy()


def q_values(p: Floats, rows: Ints, weights: Floats) -> Floats:
    """Benjamini and Hochberg's weighted q-values of findings in these `rows`.

    Every term of `weights` was tested, and each further finding in a term is one more test.
    """
    tests = np.maximum(np.bincount(rows, minlength=len(weights)), 1)
    return np.maximum(adjusted(p * (weights * tests).sum() / weights[rows] / max(len(p), 1)), p)


def adjusted(p: ArrayLike) -> Floats:
    """Benjamini and Hochberg's q-values, where each p-value is one test."""
    p = np.asarray(p)
    order, q = np.argsort(p, kind="stable"), np.empty(len(p))
    q[order] = np.minimum.accumulate((p[order] * len(p) / np.arange(1, len(p) + 1))[::-1])[::-1]
    return np.minimum(q, 1.0)


def discoveries(found: pl.DataFrame, weights: Floats, rate: float) -> pl.DataFrame:
    """The findings that stand at this false discovery rate, with their `q_value`."""
    q = q_values(found["p"].to_numpy(), found["row"].to_numpy(), weights)
    return found.with_columns(q_value=q).filter(q <= rate)


def allow_for_spikes(found: pl.DataFrame, totals: Ints) -> pl.DataFrame:
    """Add to each `p` the chance of a lone spike, going by the terms that clearly have one.

    Frequent terms weigh most, since a spike in a rare one goes unseen. One term is left out, so
    that a corpus's only spike is not explained by itself.
    """
    spikes = found.filter(pl.col("stop") == pl.col("start") + 1, pl.col("p") < 0.001)["row"]
    weights = np.minimum(totals, FULL_WEIGHT)
    chance = np.sort(weights[spikes.to_numpy()])[:-1].sum() / max(weights.sum(), 1)
    return found.with_columns(pl.col("p") + chance * pl.col("p_if_spike"))


def _times_log(count: Floats, level: Floats, common: Floats) -> Floats:
    return count * np.log(np.maximum(level, 1e-300) / np.maximum(common, 1e-300))
