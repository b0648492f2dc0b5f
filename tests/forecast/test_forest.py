"""The prediction of Tattershall, Nenadic and Stevens, step by step."""

import numpy as np
import polars as pl
import pytest
from forecast_tables import drifting_shares, score, steady_shares, table_of
from sklearn.ensemble import RandomForestClassifier

import termtide as tt
from termtide.bursts.macd import macd, prevalence
from termtide.forecast.forest import ask_forest, balanced, forest_features, rose, window_lines
from termtide.settings import ForecastSettings

PAPER = ForecastSettings.resolve({"preset": "tattershall"})
QUICK = {"preset": "tattershall", "forest_trees": 8, "forest_folds": 3, "backtest_origins": 3}


def test_the_preset_has_the_papers_values():
    assert (PAPER.forecast_method, PAPER.forest_window, PAPER.forest_folds) == ("forest", 20, 10)
    assert PAPER.forest_intervals == (1, 2, 3, 4, 5)
    assert (PAPER.forest_trees, PAPER.forest_depth) == (150, 13)


@pytest.mark.parametrize("depth", [1, 3, 13])
def test_the_forest_answers_as_scikit_learns_does(depth):
    rng = np.random.default_rng(depth)
    features, questions = rng.normal(size=(2, 200, 10)).round(1)
    features[:, 5:8], features[:, 8] = 0, features[:, 8] > 1
    signal = features[:, 0] + features[:, 1] * features[:, 2] + rng.normal(0, 0.5, 200)
    labels = signal > np.median(signal)
    settings = ForecastSettings(forest_trees=3000, forest_depth=depth)
    ours = ask_forest(features, labels, questions, settings)
    twin = RandomForestClassifier(400, max_depth=depth, random_state=0).fit(features, labels)
    # What is left is the luck of the twin's 400 trees.
    theirs = twin.predict_proba(questions)[:, 1]
    assert np.abs(ours - theirs).mean() < 0.022
    assert ours.std() == pytest.approx(theirs.std(), rel=0.1)


def test_a_tree_splits_where_the_classes_part():
    # With 640 examples the split falls on the last bit of a word of ranks.
    values, settings = np.arange(640.0)[:, None], ForecastSettings(forest_depth=1)
    chances = ask_forest(values, values[:, 0] >= 320, np.array([[305.0], [319.5], [335]]), settings)
    assert chances.tolist() == [0, pytest.approx(0.35, abs=0.15), 1]
    assert ask_forest(values, np.ones(640, bool), values, settings) is None


def test_features_come_from_the_last_20_periods_alone():
    curve = [0.0] * 15 + [1, 2, 4, 8, 9]
    features = forest_features(window_lines(np.array([[500, *curve, 700]]), 20, PAPER))[0]
    histogram = [0, 0, 0, 0.065934, 0.135853, 0.254558, 0.488190, 0.496674]
    lines = macd(curve)
    np.testing.assert_allclose(features[:8], lines.long[-8:])
    np.testing.assert_allclose(features[8:16], np.array(histogram) / 3, atol=1e-6)
    np.testing.assert_allclose(features[16:24], lines.signal[-8:] / 3)
    np.testing.assert_allclose(features[24:], [9, 7.15625, np.std(curve), 0, 9, 3])


def test_the_label_compares_a_smoothed_future_with_the_raw_present():
    # Smoothed, the last values are 3.75, 4.25 and 3.25.
    curves = np.array([[0, 4, 4, 4.5], [4, 4, 6, 3.5], [4, 4, 0, 4.5]])
    assert rose(curves, 1, 2).tolist() == [False, True, False]


def test_the_larger_class_is_subsampled():
    labels = np.arange(20) % 4 == 0
    kept = balanced(labels, seed=0)
    assert (labels[kept].sum(), len(set(kept))) == (5, 10)


def test_a_threshold_admits_the_terms_that_are_burstier():
    table, threshold = table_of(drifting_shares(periods=31)), 0.05
    result = tt.forecast_terms(table, **QUICK, forest_intervals=3, forest_thresholds=threshold)
    curves, labels = prevalence(table), []
    for origin in range(19, 28):
        is_bursty = macd(curves[:, origin - 19 : origin + 1]).score > threshold
        labels += rose(curves[is_bursty], origin, 3).tolist()
    assert result.sweep["size"].item() == 2 * min(sum(labels), len(labels) - sum(labels)) > 100

    latest = table.terms["key"].filter(macd(curves[:, -20:]).score > threshold)
    assert result.terms["key"].to_list() == sorted(latest)
    assert set(result.terms["period"]) == {"2033"}
    assert result.terms["share"].is_null().all()
    assert result.terms["p_rise"].is_between(0, 1).all()


def test_the_sweep_has_every_interval_and_threshold():
    sweep = tt.forecast_terms(table_of(drifting_shares(periods=31)), **QUICK).sweep
    assert sweep["interval"].to_list() == np.repeat([1, 2, 3, 4, 5], 6).tolist()
    table_2 = sweep.filter(interval=3)
    assert table_2["threshold"].is_sorted()
    assert table_2["size"].is_sorted(descending=True)
    assert sweep.null_count().sum_horizontal().item() == 0
    assert table_2["accuracy"].mean() > 0.6
    assert table_2["f1"].mean() == pytest.approx(table_2["accuracy"].mean(), abs=0.04)
    assert table_2["accuracy_sd"].is_between(0, 0.1, closed="right").all()


def test_the_papers_protocol_rewards_noise_and_the_checks_show_it():
    table = table_of(steady_shares(terms=600, periods=31))
    result = tt.forecast_terms(table, **QUICK | {"forest_trees": 30}, forest_intervals=3)
    means = result.sweep.select(pl.col("accuracy", "accuracy_shuffled").mean()).row(0)
    assert min(means) > 0.65
    assert means[0] == pytest.approx(means[1], abs=0.04)
    assert score(result, "forest", "balanced_accuracy") == pytest.approx(0.5, abs=0.04)
    assert score(result, "forest", "brier") > score(result, "forecast", "brier")
    assert "with the years shuffled" in result.verdict
    assert "out of time" in result.verdict


def test_out_of_time_the_forest_cannot_learn_what_only_the_test_periods_show():
    # At the end common terms leap and rare ones drop, which only shuffled folds can give away.
    shares = steady_shares(periods=31)
    shares[:, -2:] *= np.where(shares[:, :1] > 0.015, 4, 0.25)
    options = QUICK | {"forest_intervals": 3, "forest_thresholds": 0}
    result = tt.forecast_terms(table_of(shares, documents=10**5), **options)
    assert result.sweep["accuracy_out_of_time"].item() == pytest.approx(0.5, abs=0.1)
    assert result.sweep["accuracy"].item() > 0.65


def test_too_few_bursty_terms_or_periods_are_said():
    result = tt.forecast_terms(table_of(steady_shares()), **QUICK, forest_thresholds=9)
    assert result.terms.is_empty()
    assert result.sweep["accuracy"].is_null().all()
    assert "too few bursty terms" in result.verdict
    with pytest.raises(tt.NotEnoughData, match="needs 9 complete periods, and there are 8"):
        tt.forecast_terms(table_of(steady_shares(periods=8)), **QUICK)
