"""Moving average convergence divergence, as Tattershall, Nenadic and Stevens (2020) apply it."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import ArrayLike, NDArray

from termtide.bursts.curves import observed
from termtide.settings import BurstSettings
from termtide.terms import TermTable


@dataclass(frozen=True, eq=False)
class Macd:
    """The lines of one or more curves. Periods run along the last axis; missing ones are NaN."""

    prevalence: NDArray[np.float64]
    short: NDArray[np.float64]
    long: NDArray[np.float64]
    line: NDArray[np.float64]
    """The short average minus the long one."""
    signal: NDArray[np.float64]
    """The average of the line."""
    histogram: NDArray[np.float64]
    """The line minus the signal: positive where the curve accelerates."""

    @property
    def scale(self) -> NDArray[np.float64]:
        """The square root of each curve's maximum, or 1 for a curve of zeros.

        It looks at every period given, so a forecast must pass in the past alone.
        """
        highest = np.fmax.reduce(self.prevalence, axis=-1, keepdims=True)
        return np.sqrt(np.where(highest > 0, highest, 1.0))

    @property
    def burstiness(self) -> NDArray[np.float64]:
        """The histogram over the scale."""
        return self.histogram / self.scale

    @property
    def score(self) -> NDArray[np.float64]:
        """Each curve's greatest burstiness."""
        return np.fmax.reduce(self.burstiness, axis=-1)


def prevalence(table: TermTable) -> NDArray[np.float64]:
    """Documents that hold a term, over all documents and over their mean length, in percent."""
    return 100.0 * table.documents / np.where(table.observed, table.periods["tokens"], np.nan)


def ema(curves: ArrayLike, span: float) -> NDArray[np.float64]:
    """The exponential moving average along the last axis, starting at the first value.

    A missing (NaN) period stays missing, and the average carries over it unchanged.
    """
    averages = np.array(np.moveaxis(np.asarray(curves), -1, 0), dtype=np.float64, order="C")
    level = np.full(averages.shape[1:], np.nan)
    for period, values in enumerate(averages):
        averages[period] = np.where(
            np.isnan(level), values, level + 2 / (span + 1) * (values - level)
        )
        level = np.where(np.isnan(averages[period]), level, averages[period])
    return np.moveaxis(averages, 0, -1)


def macd(curves: ArrayLike, spans: tuple[int, int, int] = (6, 12, 3)) -> Macd:
    """The MACD lines of `curves`, with the short, long and signal `spans` in periods.

    >>> round(float(macd([0] * 10 + [1, 2, 4, 8, 9]).score), 6)
    0.165558
    """
    values = np.asarray(curves, dtype=np.float64)
    short, long = ema(values, spans[0]), ema(values, spans[1])
    line = short - long
    signal = ema(line, spans[2])
    return Macd(values, short, long, line, signal, line - signal)


def macd_bursts(table: TermTable, settings: BurstSettings) -> pl.DataFrame:
    """One burst a term: the run of positive histogram around its `peak` of burstiness."""
    scores = macd(observed(table, prevalence(table)), settings.macd_spans).burstiness
    periods, peak = np.arange(scores.shape[1]), scores.argmax(axis=1)
    calm, earlier = scores <= 0, periods < peak[:, None]
    start = np.where(calm & earlier, periods + 1, 0).max(axis=1)
    stop = np.where(calm & ~earlier, periods, len(periods)).min(axis=1)
    found = pl.DataFrame({"row": np.arange(len(table)), "start": start, "peak": peak, "stop": stop})
    return found.with_columns(strength=scores.max(axis=1)).filter(pl.col("strength") > 1e-12)
