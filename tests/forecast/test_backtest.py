"""The backtest knows nothing of the future, and reports no skill where there is none."""

import numpy as np
import polars as pl
import pytest
from forecast_tables import drifting_shares, papers, score, steady_shares, table_of, word
from polars.testing import assert_frame_equal

import termtide as tt
from termtide.forecast import constants
from termtide.forecast.history import History
from termtide.forecast.naive import NAIVE
from termtide.settings import ForecastSettings

FORECASTS = ["horizon", "key", "share", "low", "high", "p_rise", *NAIVE]
ORIGIN = 2012


def count(records):
    return tt.count_terms(tt.read_corpus(records, language="all"))


def with_venues(records, count):
    """Each venue favours the subjects of some first words."""
    return records.with_columns(venue=(pl.col("title").str.head(2).hash() % count).cast(pl.String))


def made_at(result, origin):
    return result.trials.filter(origin=str(origin)).select(FORECASTS).sort("horizon", "key")


@pytest.fixture(scope="module")
def records():
    return papers()


@pytest.fixture(scope="module")
def table(records):
    return count(records)


@pytest.mark.parametrize("sample", [1000, 40])
def test_changing_the_corpus_after_an_origin_cannot_change_its_forecasts(
    records, sample, monkeypatch
):
    monkeypatch.setattr(constants, "SAMPLE", sample)
    # Other subjects, sizes, years, abstracts and venues; a set phrase falls apart, others appear.
    future = papers(seed=1, years=21, each=400, subjects=15, abstracts=0.1).with_columns(
        pl.col("title")
        .str.replace(f"{word(9, 20)} ", "")
        .str.replace_all(r"(z[a-k][a-c]x), ", "$1 ")
    )
    records, future = with_venues(records, 5), with_venues(future, 9)
    changed = pl.concat(
        [future.filter(pl.col("year") > ORIGIN), records.filter(pl.col("year") <= ORIGIN)]
    )
    before, after = tt.forecast_terms(count(records)), tt.forecast_terms(count(changed))

    assert made_at(before, ORIGIN).height > 3 * min(sample, 100)
    assert_frame_equal(made_at(before, ORIGIN), made_at(after, ORIGIN), rel_tol=1e-6)
    with pytest.raises(AssertionError):
        assert_frame_equal(made_at(before, ORIGIN + 1), made_at(after, ORIGIN + 1), rel_tol=1e-3)


def test_the_backtest_tests_the_forecast_that_would_have_been_published(records, table):
    published = tt.forecast_terms(count(records.filter(pl.col("year") <= ORIGIN))).terms
    tested = made_at(tt.forecast_terms(table), ORIGIN)
    both = tested.join(published, on=["horizon", "key"], how="full")
    assert published["model"].unique().to_list() == ["pooled"]
    for column in ("share", "low", "high"):
        np.testing.assert_allclose(both[column], both[f"{column}_right"], rtol=0.1, atol=0.002)


def test_the_scores_are_those_of_the_trials():
    result = tt.forecast_terms(table_of(drifting_shares()))
    trials = result.trials.filter(horizon=3)
    counts = trials["observed"].to_numpy() * 2000

    def error(column):
        return np.abs(np.log((counts + 0.5) / (trials[column].to_numpy() * 2000 + 0.5))).mean()

    assert trials["origin"].unique(maintain_order=True).to_list() == list(
        map(str, range(2015, 2023))
    )
    assert score(result, "forecast", "origins") == 8
    assert score(result, "base_rate", "brier") == pytest.approx(0.25, abs=0.005)
    assert score(result, "forecast", "forecasts") == trials.height
    assert score(result, "no_change", "log_error") == pytest.approx(error("no_change"))
    assert score(result, "forecast", "error_ratio") == pytest.approx(
        error("share") / min(map(error, NAIVE))
    )
    inside = trials.select(pl.col("observed").is_between("low", "high").mean()).item()
    assert score(result, "forecast", "coverage") == pytest.approx(inside)


@pytest.mark.parametrize("seed", range(2))
def test_real_trends_are_foreseen(seed):
    result = tt.forecast_terms(table_of(drifting_shares(seed), seed=seed))
    assert score(result, "forecast", "error_ratio") < 0.99
    assert 0.74 < score(result, "forecast", "coverage") < 0.87
    assert score(result, "forecast", "balanced_accuracy") > 0.57
    assert score(result, "forecast", "brier") < score(result, "base_rate", "brier") - 0.005
    assert result.verdict.startswith("The pooled model is used. Tested 3 years ahead")
    assert not result.warnings


@pytest.mark.parametrize("seed", range(2))
def test_noise_gives_no_skill_at_calling_direction(seed):
    result = tt.forecast_terms(table_of(steady_shares(seed, terms=800), seed=seed))
    assert score(result, "pooled", "balanced_accuracy") == pytest.approx(0.5, abs=0.025)
    assert score(result, "pooled", "brier") == pytest.approx(0.25, abs=0.002)
    assert 0.74 < score(result, "forecast", "coverage") < 0.86
    assert result.terms["p_rise"].unique().to_list() == [pytest.approx(0.5, abs=0.03)]
    assert "not clearly better than the past rate" in result.verdict


def test_shuffled_years_give_no_skill_at_calling_direction(records, table):
    def accuracy(table):
        rows = tt.forecast_terms(table).backtest.filter(model="pooled", metric="balanced_accuracy")
        return rows["value"].mean()

    shuffled = [records.with_columns(pl.col("year").shuffle(seed)) for seed in range(3)]
    assert np.mean([accuracy(count(each)) for each in shuffled]) == pytest.approx(0.5, abs=0.03)
    assert np.mean([accuracy(table), accuracy(count(papers(seed=1)))]) > 0.53


def test_a_model_that_loses_to_a_naive_forecast_gives_way_to_it():
    # Shares that jump once in a while and otherwise stay put: no change is the best forecast.
    rng = np.random.default_rng(0)
    jumps = (rng.random((200, 26)) < 0.06) * rng.normal(0, 0.7, (200, 26))
    table = table_of(np.minimum(0.01 * np.exp(jumps.cumsum(axis=1)), 0.9), documents=10**6)
    result = tt.forecast_terms(table)

    assert score(result, "pooled", "error_ratio") > 1
    assert score(result, "forecast", "error_ratio") == 1
    rows = result.terms.filter(horizon=3)
    np.testing.assert_allclose(rows["share"], table.share[table.rows_of(rows["key"]), -1])
    assert set(result.terms["model"]) == {"no_change"}
    assert "did not beat the naive forecasts" in result.verdict
    assert "best of them is used: no change" in result.warnings[0]


def test_half_is_held_out_however_few_documents_are_read(table, monkeypatch):
    monkeypatch.setattr(constants, "PAST_WORDS", 100)
    history = History.of(table, np.arange(10, 18), ForecastSettings())
    whole = history.window.counts[: len(history.half), -1].sum()
    assert history.half.counts[:, -1].sum() == pytest.approx(whole / 2, rel=0.03)


def test_threads_change_nothing(table):
    one, two = (tt.forecast_terms(table, threads=threads) for threads in (1, 3))
    assert one.terms.equals(two.terms)
    assert one.backtest.equals(two.backtest)
