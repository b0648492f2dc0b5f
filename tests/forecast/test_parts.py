"""Worked answers for the naive forecasts, the scores and the filter."""

import numpy as np
import pytest
from forecast_tables import drifting_shares, table_of

import termtide as tt
from termtide.forecast import dynamics
from termtide.forecast.naive import naive_forecasts
from termtide.forecast.scores import balanced_accuracy, log_miss
from termtide.forecast.window import Clock, Window


def test_naive_forecasts():
    table = tt.TermTable.from_counts([[10, 0, 20, 80]], documents=[100, 0, 100, 200])
    found = {name: at[:, 0] for name, at in naive_forecasts(Window.of(table), 2).items()}
    # Holt's level and trend are 0.16 and 0.012, then 0.30784 and 0.037248.
    assert found == {
        "no_change": pytest.approx([0.4, 0.4]),
        "recent_mean": pytest.approx([0.275, 0.275]),
        "moving_average": pytest.approx([0.275, 0.275]),
        "damped_trend": pytest.approx([0.30784 + 0.8 * 0.037248, 0.30784 + 1.44 * 0.037248]),
    }


def test_scores():
    chances, rose = np.array([0.9, 0.6, 0.4, 0.2]), np.array([True, False, False, False])
    assert log_miss(np.array([1.5]), np.array([0.0])) == pytest.approx(np.log(0.25))
    assert balanced_accuracy(chances, rose) == pytest.approx((1 + 2 / 3) / 2)
    assert balanced_accuracy(chances, np.ones(4, bool)) is None


def test_the_filter_is_the_textbook_one(monkeypatch):
    passing, level_change, slope_change = 0.02, 0.01, 0.005
    variances = np.array([[passing, level_change, slope_change]], np.float32)
    monkeypatch.setattr(dynamics, "VARIANCES", variances)
    window = Window.of(
        table_of(drifting_shares(terms=1, periods=8), documents=[900, 0] + [900] * 6)
    )
    seen = window.exposure[0] > 1
    logs, noise = (values[seen, 0] for values in dynamics._observations(window))

    move = np.array([[1, 0.7], [0, 0.7]])
    change = slope_change + np.diag([level_change, 0])
    state, variance = np.array([logs[0], 0]), np.diag([noise[0] + passing, slope_change / 0.51])
    for seen, scatter, steps in zip(logs[1:], noise[1:], [2, 1, 1, 1, 1, 1], strict=True):
        for _ in range(steps):
            state, variance = move @ state, move @ variance @ move.T + change
        gain = variance[0] / (variance[0, 0] + scatter + passing)
        state, variance = state + gain * (seen - state[0]), variance - np.outer(gain, variance[0])
    for _ in range(3):
        variance = move @ variance @ move.T + change

    found = dynamics.Dynamics.of(window, np.array([False]))
    np.testing.assert_allclose([found.level[0], found.slope[0]], state, rtol=1e-3)
    np.testing.assert_allclose(found.variance(3), variance[0, 0], rtol=1e-4)


def test_the_size_of_a_coming_period_follows_growth_and_rhythm():
    def sizes(documents):
        table = tt.TermTable.from_counts([np.ones(len(documents))], documents=documents)
        return Clock.of(table).future_sizes(len(documents) - 1, 3)

    assert sizes([300, 100] * 4) == pytest.approx([300, 100, 300])
    assert sizes(np.rint(1000 * 1.1 ** np.arange(8)))[1] == pytest.approx(1000 * 1.1**8.6, rel=0.01)
