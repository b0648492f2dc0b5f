"""The features of each case, from which its log share is forecast."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from termtide.arrays import Floats, Ints, Mask
from termtide.forecast.constants import BASELINE_DISCOUNT, DISCOUNT, FAST_FIELD, PRIOR, RECENT
from termtide.forecast.context import Context
from termtide.forecast.dynamics import Dynamics, reach
from termtide.forecast.scores import HALF
from termtide.forecast.seasons import ABSENT
from termtide.forecast.window import Cases, Window
from termtide.terms import TermTable

_DATED_FALL = 5.0


@dataclass(frozen=True, eq=False)
class Inputs(Cases):
    """What the model needs to forecast each case at one horizon, in logs of shares."""

    baseline: Floats
    features: Floats
    """A column for each name in `PRIOR`."""
    variance: Floats
    """Of the underlying share then."""
    now: Floats
    past_rise: Floats
    spread: Floats
    """The deviation of the change that two samples, one now and one then, would show."""

    def share(self, coefficients: Floats) -> Floats:
        share = np.exp(np.minimum(self.baseline + np.vecdot(self.features, coefficients), 10))
        # A rise multiplies the odds, so that it slows as the share nears all the documents.
        return np.minimum(share / (1 + np.maximum(share - np.exp(self.now), 0)), 1)

    def as_a_whole(self, coefficients: Floats, groups: Ints) -> Self:
        """For parts of a whole, such as themes, of which one gains what the others lose: each
        group's shares are made to add up to what they do now."""
        now = np.bincount(groups, np.exp(self.now))[groups]
        for _ in range(3):
            later = np.bincount(groups, self.share(coefficients))[groups]
            self = replace(self, baseline=self.baseline + np.log(now / later))
        return self

    def change(self, coefficients: Floats) -> Floats:
        """Three columns: ones, then the foreseen change and that of the past, in deviations."""
        change = self.baseline + np.vecdot(self.features, coefficients) - self.now
        return np.clip(np.array([self.spread, change, self.past_rise]) / self.spread, -3, 3).T


@dataclass(frozen=True, eq=False)
class View(Cases):
    """What is known of each case at its origin."""

    dynamics: Dynamics
    baseline: Floats
    """The log of a discounted mean of past shares."""
    past_rise: Floats
    """How far that lies above the plain mean."""
    zigzag: Floats
    drifts: Floats
    """The features that tell where a term goes in three periods: all of `PRIOR` but the first 4."""
    is_dated: Mask
    """Whether a term is confined to the year that it names, as "Agenda 2030" is not."""
    exposure: Floats
    seasons: Floats

    @classmethod
    def of(cls, table: TermTable, window: Window, context: Context | None) -> Self:
        is_phrase = table.terms["words"].to_numpy()[window.row] > 1
        dynamics = Dynamics.of(window, is_phrase)
        trend, one_venue = context or np.zeros((2, len(window)))
        variance = dynamics.variance(3)
        volatility = np.sqrt(variance + dynamics.passing)
        # In a slow field the context's trend is mostly noise, and few terms give way to new ones.
        pace = np.minimum(np.sqrt(window.origin_mean(dynamics.slope**2)) / FAST_FIELD, 1)
        drifts = {
            # A term that moves much on its own follows its context less.
            "context_trend": pace * trend * 0.3 / (np.sqrt(variance) + 0.1),
            "one_venue": 3 * one_venue * volatility,
            "turnover": pace * volatility,
            "repetition": 0.7 * _repetition(table, window) * volatility,
            "phrase": is_phrase - window.origin_mean(is_phrase),
        }
        columns = np.column_stack([drifts[name] for name in list(PRIOR)[4:]])
        baseline, plain = (np.log(window.mean_share(each, HALF)) for each in (BASELINE_DISCOUNT, 1))
        is_dated, exposure = _is_dated(table, window), window.exposure[:, -1]
        return cls(
            dynamics,
            baseline,
            baseline - plain,
            _zigzag(window),
            columns,
            is_dated,
            exposure,
            window.seasons,
        )

    @property
    def share_now(self) -> Floats:
        return np.minimum(np.exp(self.dynamics.now), 1)

    def inputs(self, horizon: int | Ints) -> Inputs:
        """At one horizon for all cases, or at one for each."""
        dynamics, now = self.dynamics, self.share_now
        # A share moves less as it nears all the documents.
        room, variance = np.maximum(1 - now, 0.1), dynamics.variance(horizon)
        progress = room * (1 - DISCOUNT**horizon) / (1 - DISCOUNT**3)
        own = (
            dynamics.level - self.baseline,
            room * reach(horizon) * dynamics.slope,
            room * variance,
            self.zigzag * (-1) ** horizon,
        )
        variance = room * (variance + dynamics.passing)
        season = np.log(self.seasons[np.arange(len(now)), horizon % self.seasons.shape[1]])
        return Inputs(
            self.baseline + season - _DATED_FALL * self.is_dated,
            np.column_stack([*own, self.drifts * progress[:, None]]),
            variance,
            dynamics.now + season,
            self.past_rise,
            np.sqrt(variance + 2 / (now * self.exposure + HALF)),
        )


def _zigzag(window: Window) -> Floats:
    """By how much, in logs, every second step stood above its neighbours, as with a meeting that
    brings some subjects every other year but makes too faint a rhythm to be sure of."""
    logs = np.log(
        window.counts / window.exposure + 3 / window.exposure[:, -2:].mean(axis=1)[:, None]
    )
    excess = np.nan_to_num(np.diff(np.where(window.exposure > ABSENT, logs, np.nan), 2) / -4)
    weights = (-0.8) ** window.lags[1:-1]
    return excess @ weights / np.abs(weights).sum() * ~window.is_periodic


def _repetition(table: TermTable, window: Window) -> Floats:
    """The log of recent occurrences per document, which is high for a subject and low for style, in
    standard deviations of the origin's cases."""
    at = window.row[:, None], (window.origin[:, None] - np.arange(RECENT)).clip(0)
    values = np.log((table.occurrences[at].sum(axis=1) + 1) / (table.documents[at].sum(axis=1) + 1))
    values = values - window.origin_mean(values)
    return np.clip(values / (np.sqrt(window.origin_mean(values**2)) + 1e-6), -3, 3)


def _is_dated(table: TermTable, window: Window) -> Mask:
    year = table.terms["year"].fill_null(-1).to_numpy()[window.row]
    is_dated, times = year >= 0, table.times
    counts = table.documents[window.row[is_dated]]
    counts = counts * (np.arange(len(times)) <= window.origin[is_dated, None])
    is_named = np.floor(times) % 100 == year[is_dated, None] % 100
    is_dated[year >= 0] = (counts * is_named).sum(axis=1) > 0.8 * counts.sum(axis=1)
    return is_dated
