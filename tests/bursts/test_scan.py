from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from bursts_accuracy import NOISES, noisy_table, score
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from termtide import NotEnoughData, SettingError, TermTable, detect_bursts
from termtide.bursts import curves

YEARS = np.arange(1985, 2025)
GROWING = np.geomspace(500, 10_000, 40).astype(int)


def during(first, last):
    return (first <= YEARS) & (last >= YEARS)


def table_with(*shares, documents=GROWING, partial=False):
    """The given curves as `term 0` and so on, before 100 terms without a trend."""
    random = np.random.default_rng(0)
    steady = np.tile(random.uniform(0.001, 0.02, (100, 1)), len(YEARS))
    counts = random.binomial(documents, np.vstack([*shares, steady]))
    table = TermTable.from_counts(counts, periods=YEARS, times=YEARS, documents=documents)
    is_last = pl.col("period") == "2024"
    return replace(table, periods=table.periods.with_columns(partial=is_last & partial))


def spans(table, **options):
    found = detect_bursts(table, **options).bursts.filter(key="term 0").sort("start")
    return [(int(start), int(end)) for start, end in found["start", "end"].iter_rows()]


@pytest.mark.parametrize(
    "planted",
    [
        [(2003, 2006)],
        [(1985, 1993)],
        [(1998, 2024)],
        [(2023, 2024)],
        [(1990, 1994), (2015, 2018)],
        [(2008, 2011), (2014, 2017)],
        [(1988, 1990), (2002, 2004), (2020, 2024)],
    ],
    ids=["once", "early", "for good", "just now", "twice", "twice in short order", "three times"],
)
@pytest.mark.parametrize("baseline", [0, 0.01])
def test_bursts_are_dated(planted, baseline):
    assert spans(table_with(baseline + 0.06 * sum(during(*span) for span in planted))) == planted


def test_figures_of_a_burst():
    shares = 0.01 + 0.04 * during(2010, 2014) + 0.02 * (YEARS == 2012)
    table = table_with(shares)
    burst = detect_bursts(table).bursts.row(0, named=True)
    assert (burst["key"], burst["peak"], burst["ongoing"]) == ("term 0", "2012", False)
    assert burst["documents"] == table.documents[0, during(2010, 2014)].sum()
    assert (burst["share"], burst["baseline"]) == pytest.approx((0.054, 0.01), rel=0.1)
    assert burst["ratio"] == burst["share"] / burst["baseline"]
    assert burst["q_value"] < 1e-20
    for method in ("macd", "kleinberg"):
        published = detect_bursts(table, burst_method=method).bursts.filter(key="term 0")
        assert burst[method] == published["strength"].item()


def test_bell_is_one_burst_without_its_faint_tails():
    [(start, end)] = spans(table_with(0.1 * np.exp(-(((YEARS - 2000) / 4) ** 2) / 2)))
    assert start in range(1993, 1997)
    assert end in range(2004, 2008)


def test_steep_rise_is_one_ongoing_burst():
    found = detect_bursts(table_with(0.4 * 0.5 ** (2024 - YEARS))).bursts.filter(key="term 0")
    assert found["peak", "end", "ongoing"].rows() == [("2024", "2024", True)]
    assert found["start"].item() in ("2020", "2021", "2022")


def test_small_early_burst_is_found_beside_a_far_larger_rise():
    shares = 0.002 + 0.03 * during(1990, 1993) + 0.3 * during(2016, 2020) + 0.08 * (YEARS > 2020)
    assert spans(table_with(shares))[0] == (1990, 1993)


def test_equal_shares_rank_alike_whatever_the_size_of_the_corpus_then():
    early, late = (0.005 + 0.08 * during(first, first + 3) for first in (1990, 2019))
    found = detect_bursts(table_with(early, late, 0.005 + 0.03 * during(2019, 2022))).bursts
    assert found["key"][2] == "term 2"
    assert found["strength"][1] > 0.6 * found["strength"][0]


@pytest.mark.parametrize("method", ["scan", "macd", "kleinberg"])
def test_term_in_most_documents_never_bursts(method):
    documents = GROWING // 5 * 5
    table = TermTable.from_counts([documents * 3 // 5], documents=documents, tokens=9 * documents)
    assert detect_bursts(table, burst_method=method).bursts.is_empty()


def test_slight_drift_in_a_huge_corpus_is_no_burst():
    table = table_with(0.1 + 0.02 * during(2005, 2012), documents=np.full(40, 10**6))
    assert spans(table) == []
    assert spans(table, min_burst_ratio=1.1) == [(2005, 2012)]


def test_biennial_conference_is_no_burst_but_can_hold_one():
    biennial = np.where(YEARS % 2, 0.005, 0.03)
    assert spans(table_with(biennial)) == []
    [(start, end)] = spans(table_with(biennial + 0.3 * during(2000, 2007)))
    assert (start, end) == (2000, 2007)


def test_special_issues_are_no_bursts_unless_they_tower():
    issues = [0.01 + 0.03 * (year == YEARS) for year in range(2000, 2020)]
    table = table_with(0.002 + 0.1 * (YEARS == 2010), 0.01 + 0.03 * during(2010, 2011), *issues)
    assert set(detect_bursts(table).bursts["key"]) == {"term 0", "term 1"}


def test_lone_period_of_five_years_is_a_burst():
    counts = np.random.default_rng(0).poisson(100 + 200 * np.eye(100, 8))
    table = TermTable.from_counts(counts, times=5 * np.arange(8), documents=[5000] * 8)
    assert set(detect_bursts(table).bursts["start"]) == set("01234567")


def test_empty_periods_neither_end_a_burst_nor_shift_its_labels():
    documents = np.where(np.isin(YEARS, [1985, 1990, 1991, 2005, 2024]), 0, GROWING)
    assert spans(table_with(0.01 + 0.05 * during(2003, 2007), documents=documents)) == [
        (2003, 2007)
    ]


def test_period_of_a_few_documents_is_not_the_peak():
    documents = np.where(YEARS == 2005, 2, GROWING)
    table = table_with(
        0.01 + 0.05 * during(2003, 2007) + 0.94 * (YEARS == 2005), documents=documents
    )
    assert spans(table) == [(2003, 2007)]


def test_unfinished_period_neither_makes_nor_ends_a_burst():
    jump = 0.005 + 0.1 * (YEARS == 2024)
    assert spans(table_with(jump)) == [(2024, 2024)]
    assert spans(table_with(jump, partial=True)) == []
    few = np.where(YEARS == 2024, 10, GROWING)
    rise = table_with(0.005 + 0.03 * during(2020, 2023), documents=few, partial=True)
    assert spans(rise) == [(2020, 2024)]


def test_term_that_vanished_is_fading_and_its_long_life_no_burst():
    result = detect_bursts(table_with(0.03 * (YEARS < 2019), 0.01 + 0.05 * during(2021, 2024)))
    assert result.fading["key", "start", "share"].rows() == [("term 0", "2019", 0)]
    assert result.bursts["key"].to_list() == ["term 1"]


def test_recent_falls_come_first():
    table = table_with(*(0.002 + 0.04 * (year > YEARS) for year in (1998, 2021)))
    assert detect_bursts(table).fading["key"].to_list() == ["term 1", "term 0"]


@pytest.mark.parametrize("noise", list(NOISES)[:5])
def test_noise_gives_no_bursts_and_hides_few(noise):
    result = detect_bursts(noisy_table(0, NOISES[noise], 1500)[0])
    assert len(result.bursts) <= 2
    assert len(result.fading) <= 2
    table, truth = noisy_table(1, NOISES[noise], 1500, 100)
    precision, recall, _ = score(detect_bursts(table).bursts, truth)
    assert precision >= 0.9
    assert recall >= 0.6


def test_two_thousand_records_over_ten_years_are_enough():
    shares = np.tile(np.random.default_rng(0).uniform(0.003, 0.03, (1000, 1)), 10)
    shares[0] = [0.02] * 4 + [0.1] * 3 + [0.02] * 3
    counts = np.random.default_rng(1).binomial(200, shares)
    found = detect_bursts(TermTable.from_counts(counts, documents=[200] * 10)).bursts
    assert found["key", "start", "end"].rows() == [("term 0", "4", "6")]


def test_threads_and_blocks_change_nothing(monkeypatch):
    table, _ = noisy_table(0, NOISES["gamma, 30%"], 600, 50)
    whole = detect_bursts(table, threads=1)
    monkeypatch.setattr(curves, "BLOCK_CELLS", 1500)
    parts = detect_bursts(table, threads=3)
    for name in ("bursts", "topics", "fading"):
        assert getattr(parts, name).equals(getattr(whole, name))


@given(
    arrays(
        int,
        st.tuples(st.integers(1, 4), st.integers(3, 9)),
        elements=st.sampled_from([0, 1, 30, 100]),
    ),
    st.sampled_from(["scan", "macd", "kleinberg"]),
)
def test_any_table_gives_finite_and_ordered_bursts(counts, method):
    table = TermTable.from_counts(
        counts + np.eye(*counts.shape, dtype=int) * (counts == 0), documents=[100] * counts.shape[1]
    )
    result = detect_bursts(table, burst_method=method)
    found = result.bursts
    assert ((found["start"] <= found["peak"]) & (found["peak"] <= found["end"])).all()
    assert found["strength"].is_sorted(descending=True)
    for frame in (found, result.topics, result.fading):
        assert all(column.is_finite().all() for column in frame.select(pl.col(pl.Float64)))


def test_too_few_periods_are_refused():
    with pytest.raises(NotEnoughData, match="at least 3 periods, and there are 2"):
        detect_bursts(TermTable.from_counts([[5, 0, 9]], documents=[10, 0, 10]))


def test_spans_of_macd_are_checked():
    with pytest.raises(SettingError, match="as in 6,12,3, not 12,6,3"):
        detect_bursts(table_with(), macd_spans="12,6,3")
