"""What is forecast, from awkward tables too."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from forecast_tables import drifting_shares, papers, steady_shares, table_of, word
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from polars.testing import assert_frame_equal

import termtide as tt
from termtide.forecast import history, window
from termtide.forecast.past_topics import past_topics


def at(result, key, column="share"):
    return result.terms.filter(key=key)[column].to_numpy()


def among_others(*curves, **given):
    """A table that begins with these shares."""
    return table_of(np.vstack([*curves, drifting_shares(periods=len(curves[0]))]), **given)


def test_every_term_with_30_recent_documents_is_forecast_five_periods_ahead():
    counts = [[0, 0, 10, 10, 10], [90, 90, 10, 10, 9], [0, 0, 0, 0, 30]]
    table = tt.TermTable.from_counts(
        counts, terms=["c", "b", "a"], periods=range(2020, 2025), documents=[500] * 5
    )
    result = tt.forecast_terms(table)
    assert result.to_frame().columns[:7] == [
        "key",
        "term",
        "period",
        "share",
        "low",
        "high",
        "p_rise",
    ]
    assert result.terms["key"].to_list() == ["a"] * 5 + ["c"] * 5
    assert result.terms["period"].to_list() == ["2025", "2026", "2027", "2028", "2029"] * 2
    assert result.topics.is_empty()
    assert result.topics.schema == result.terms.schema
    fewer = tt.forecast_terms(table, forecast_min_documents=29, forecast_horizon=1)
    assert fewer.terms["key"].to_list() == ["a", "b", "c"]


def test_a_rising_and_a_falling_term_go_on():
    rising = 0.002 * 1.15 ** np.arange(26)
    result = tt.forecast_terms(among_others(rising, rising[::-1] * 3, documents=20_000))
    assert at(result, "term 0")[2] > 1.1 * rising[-1]
    assert at(result, "term 1")[2] < 0.9 * at(result, "term 1", "share_now")[2]
    assert at(result, "term 0", "p_rise")[2] > 0.7
    assert at(result, "term 1", "p_rise")[2] < 0.3


def test_intervals_hold_80_percent_of_what_follows_and_chances_are_calibrated():
    shares = drifting_shares(terms=2500, periods=29)
    whole = table_of(shares, documents=(600 * 1.07 ** np.arange(29)).astype(int))
    rows = tt.forecast_terms(whole.until(2025)).terms.filter(period="2028")
    places = whole.rows_of(rows["key"])
    observed = whole.share[places, -1]
    assert np.mean(
        (rows["low"].to_numpy() <= observed) & (observed <= rows["high"].to_numpy())
    ) == (pytest.approx(0.81, abs=0.04))
    again = table_of(shares, documents=whole.periods["documents"].to_numpy(), seed=1)
    rose, chances = again.share[places, -1] > again.share[places, -4], rows["p_rise"].to_numpy()
    for third in np.array_split(np.argsort(chances), 3):
        assert chances[third].mean() == pytest.approx(rose[third].mean(), abs=0.06)


def test_topics_are_forecast_however_rare():
    shares = np.array([0.002 * 1.2 ** np.arange(26), np.zeros(26)])
    result = tt.forecast_terms(
        table_of(drifting_shares()), topics=table_of(shares, terms=["rising", "absent"])
    )
    absent, rising = result.topics.filter(horizon=2)["share"]
    assert rising > shares[0, -1]
    assert absent < 0.5 / 2000
    with pytest.raises(tt.InputError, match="other periods"):
        tt.forecast_terms(table_of(drifting_shares()), topics=table_of(shares[:, :9]))


def test_a_partial_last_period_is_left_out_and_forecast():
    table = table_of(drifting_shares(), documents=[2000] * 25 + [300])
    table = replace(table, periods=table.periods.with_columns(partial=pl.col("period") == "2025"))
    result = tt.forecast_terms(table, topics=table.take([0]))
    assert result.terms.equals(tt.forecast_terms(table.until(2024)).terms)
    assert (result.origin, result.topics["period"][0]) == ("2024", "2025")
    assert result.warnings == ("Forecasts start from 2024, the last complete year.",)


def test_a_small_last_period_is_not_a_fall():
    shares = steady_shares()
    rows = tt.forecast_terms(table_of(shares, documents=[4000] * 25 + [400])).terms.filter(
        horizon=1
    )
    truth = shares[[int(key.split()[1]) for key in rows["key"]], 0]
    assert np.median(rows["share"].to_numpy() / truth) == pytest.approx(1, abs=0.05)


def test_abstracts_that_come_make_no_trend():
    records = papers(abstracts=[0.1] * 9 + [0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.9, 0.9, 0.9])
    result = tt.forecast_terms(tt.count_terms(tt.read_corpus(records, language="all")))
    np.testing.assert_allclose(at(result, "result"), 0.45, rtol=0.1)
    last = result.trials.filter(key="result", horizon=1).row(-1, named=True)
    assert last["moving_average"] == pytest.approx(last["observed"], rel=0.15)


def test_abstracts_that_lengthen_make_no_trend():
    rng, words = np.random.default_rng(0), [word(*divmod(number, 26)) for number in range(600)]
    years = np.repeat(np.arange(2000, 2016), 250)
    lengths = (60 * 1.03 ** (years - 2000) * rng.uniform(0.6, 1.4, len(years))).astype(int)
    abstracts = [", ".join(words[at] for at in rng.integers(600, size=size)) for size in lengths]
    records = pl.DataFrame({"year": years, "abstract": abstracts})
    table = tt.count_terms(tt.read_corpus(records, language="all"))
    rows = tt.forecast_terms(table.until(2012)).terms.filter(period="2015")
    assert rows["share"].mean() == pytest.approx(rows["share_now"].mean(), rel=0.025)
    assert rows["p_rise"].mean() == pytest.approx(0.5, abs=0.04)


def test_a_term_that_one_venue_holds_is_expected_to_fade():
    # Two new words in as many papers: one in a workshop's, and one all over the field.
    place = pl.int_range(pl.len()).over("year")
    records = papers(years=12).with_columns(venue=(place // 40).cast(pl.String))
    for name, is_chosen in (("workshop", place < 36), ("widespread", place % 7 == 0)):
        is_new = is_chosen & (pl.col("year") == 2011)
        records = records.with_columns(
            title=pl.when(is_new).then(pl.col("title") + f", {name}").otherwise("title")
        )

    def ratio(records):
        result = tt.forecast_terms(tt.count_terms(tt.read_corpus(records, language="all")))
        return at(result, "workshop")[2] / at(result, "widespread")[2]

    assert ratio(records) < 0.75 * ratio(records.drop("venue"))


def test_blocks_of_terms_change_nothing(monkeypatch):
    table = table_of(drifting_shares())
    whole = tt.forecast_terms(table)
    monkeypatch.setattr(history, "_BLOCK", 70)
    monkeypatch.setattr(window, "_BLOCK", 110)
    assert_frame_equal(tt.forecast_terms(table).terms, whole.terms)


def test_a_term_follows_the_words_around_it():
    # Two words with the same flat history: one stands among rising words, one among falling.
    records = papers(each=400).with_row_index()
    for name, subject in (("friend", 11), ("foe", 1)):
        is_of = pl.col("title").str.contains(word(subject, 0)[:2])
        is_chosen = is_of & (is_of.cum_sum().over("year") <= 10)
        records = records.with_columns(
            title=pl.when(is_chosen).then(pl.col("title") + f", {name}").otherwise("title")
        )
    records = records.filter(pl.col("year") < 2012).drop("index")
    result = tt.forecast_terms(
        tt.count_terms(tt.read_corpus(records, text="title", language="all"))
    )
    assert at(result, "friend")[2] > 1.2 * at(result, "foe")[2]


def test_a_term_confined_to_the_year_that_it_names_has_no_future():
    once = np.eye(26)[-1] * 0.03
    dated, lasting = ["semeval 2025", "eacl2025", "wmt25 task"], ["disease 2024", "b 25", "x125"]
    names = [*dated, *lasting, *(f"term {row}" for row in range(300))]
    result = tt.forecast_terms(among_others(*[once] * 6, terms=names))
    assert max(at(result, name)[0] for name in dated) < 0.0005
    assert min(at(result, name)[0] for name in lasting) > 0.005


def test_a_biennial_term_keeps_its_rhythm_and_a_single_spike_has_none():
    biennial, spike = np.tile([0.03, 0.01], 13), 0.01 + np.eye(26)[-2] * 0.05
    result = tt.forecast_terms(among_others(*[biennial] * 40, spike, documents=10_000))
    shares = at(result, "term 0")
    assert min(shares[0], shares[2]) > 1.5 * max(shares[1], shares[3])
    assert at(result, "term 40")[2] < 1.05 * at(result, "term 40")[1]


def test_months_continue_and_keep_their_season():
    labels = [f"{2020 + month // 12}-{month % 12 + 1:02}" for month in range(59)]
    december = np.where(np.arange(59) % 12 == 11, 0.04, 0.01)
    table = among_others(*[december] * 40, periods=labels, times=2020 + np.arange(59) / 12)
    result = tt.forecast_terms(table)
    assert at(result, "term 0", "period").tolist()[:2] == ["2024-12", "2025-01"]
    assert at(result, "term 0")[0] > 1.5 * at(result, "term 0")[1]


def test_an_empty_period_is_a_gap_like_a_missing_column():
    shares, kept = drifting_shares(), np.r_[0:10, 13:26]
    full = table_of(shares)
    sizes = np.isin(range(26), kept) * 2000
    empty = tt.TermTable.from_counts(
        full.documents * (sizes > 0), times=full.times, documents=sizes
    )
    missing = tt.TermTable.from_counts(full.documents[:, kept], times=kept, documents=sizes[kept])
    one, other = (tt.forecast_terms(each).terms["share"].to_numpy() for each in (empty, missing))
    np.testing.assert_allclose(one, other, rtol=0.15)


def test_a_corpus_of_every_second_year_is_judged_where_it_has_outcomes():
    result = tt.forecast_terms(table_of(drifting_shares(), documents=[0, 2000] * 13))
    assert result.horizon == 2
    assert set(result.backtest["horizon"]) == {2, 4}


@pytest.mark.parametrize(
    ("terms", "periods", "cause"), [(300, 5, "The history is too short"), (3, 26, "Too few terms")]
)
def test_too_little_to_test_gives_the_moving_average_and_says_so(terms, periods, cause):
    table = table_of(drifting_shares(terms=terms, periods=periods))
    result = tt.forecast_terms(table)
    average = table.share[0, 0]
    for share in table.share[0, 1:]:
        average = (average + share) / 2
    np.testing.assert_allclose(at(result, "term 0"), average, rtol=1e-3)
    assert result.terms["p_rise"].n_unique() == 1
    assert result.warnings == (result.verdict,)
    assert result.verdict.startswith(cause)


def test_tables_that_allow_no_forecast_are_refused():
    with pytest.raises(tt.NotEnoughData, match="needs 3 complete periods, and there are 2"):
        tt.forecast_terms(table_of(steady_shares(periods=2)))
    small = table_of(steady_shares(), documents=20)
    with pytest.raises(tt.NotEnoughData, match="30 documents of the last 3 years, which hold 60"):
        tt.forecast_terms(small, topics=small)


def test_counts_beyond_the_documents_are_pointed_out():
    table = tt.TermTable.from_counts([[50, 60, 70]], documents=[40] * 3)
    assert "exceed their period's documents" in tt.forecast_terms(table).warnings[-1]


@given(
    arrays(int, (12, 11), elements=st.sampled_from([0, 0, 1, 9, 40, 100])),
    arrays(int, 11, elements=st.sampled_from([0, 1, 7, 100, 5000])),
    arrays(float, 11, elements=st.sampled_from([0.01, 0.25, 1, 30])),
)
def test_any_table_gives_ordered_shares_or_a_refusal(counts, sizes, steps):
    counts[0], sizes[-3:] = 100, np.maximum(sizes[-3:], 10)
    table = tt.TermTable.from_counts(
        np.minimum(counts, sizes), times=steps.cumsum(), documents=sizes
    )
    result = tt.forecast_terms(table, topics=table, threads=1)
    for rows in (result.terms, result.topics):
        bounds = rows.select(pl.lit(0.0), "low", "share", "high", one=1.0).to_numpy()
        assert (np.diff(bounds) >= 0).all()
        assert rows["p_rise"].is_between(0, 1, closed="none").all()
    assert result.backtest["value"].is_finite().all()


def quarters(count):
    labels = [f"{2010 + at // 4}-Q{at % 4 + 1}" for at in range(count)]
    return {"periods": labels, "times": 2010 + np.arange(count) / 4}


@pytest.mark.parametrize("length", [8, 27])
@pytest.mark.parametrize(
    ("cycle", "dates"),
    [
        ([0.05, 0], None),
        ([0.04, 0.01], None),
        ([0.05, 0, 0], None),
        ([0, 0, 0.14, 0], quarters),
        ([0.11, 0.17, 0.11, 0.17], quarters),
        ([0.14] * 4 + [0] * 4, quarters),
    ],
)
def test_one_periodic_term_among_others_keeps_its_rhythm(cycle, dates, length):
    length = max(length, 3 * len(cycle) + 1)
    shares = np.resize(cycle, length + 5)
    result = tt.forecast_terms(among_others(shares[:length], **dates(length) if dates else {}))
    if not len(at(result, "term 0")):
        assert not shares[length - 3 : length].any()
        return
    np.testing.assert_allclose(at(result, "term 0"), shares[length:], rtol=0.25, atol=0.002)
    assert at(result, "term 0", "high").max() < 2 * max(cycle)
    assert at(result, "term 0", "periodic").all()
    assert result.terms["periodic"].mean() < 0.015


def test_a_naive_forecast_keeps_the_rhythm_too():
    result = tt.forecast_terms(table_of(np.resize([0.05, 0], (1, 12))))
    assert set(result.terms["model"]) == {"moving_average"}
    np.testing.assert_allclose(result.terms["share"], [0.05, 0, 0.05, 0, 0.05], atol=0.008)


def test_spikes_steps_and_steep_rises_are_no_rhythm():
    years = np.arange(20)
    curves = [(years == 18) * 0.05, (years > 15) * 0.05, 0.3 * 0.4 ** years[::-1]]
    curves.append(np.isin(years, (17, 18)) * 0.05)
    result = tt.forecast_terms(among_others(*curves))
    assert [at(result, f"term {row}", "periodic")[0] for row in range(4)] == [False] * 4


def test_an_interval_that_tells_nothing_is_marked_and_a_soaring_share_slows():
    soaring = np.append(np.full(23, 0.0005), [0.002, 0.04, 0.3])
    rows = tt.forecast_terms(among_others(soaring)).terms.filter(horizon=5)
    assert rows.filter("unclear")["key"].to_list() == ["term 0"]
    assert rows["share"].max() < 0.8


def test_themes_have_intervals_and_a_record_of_their_own():
    calm = table_of(steady_shares())
    wild = table_of(np.minimum(drifting_shares(1, terms=150) ** 1.5 * 8, 0.5))
    result = tt.forecast_terms(calm, themes=wild)
    values = dict(
        result.subject_backtest.filter(model="forecast", horizon=3)["metric", "value"].rows()
    )
    assert values["coverage"] == pytest.approx(0.8, abs=0.07)
    assert values["error_ratio"] < 1
    assert result.themes["key"].n_unique() == 150
    sums = result.themes.group_by("horizon").agg(pl.sum("share") / pl.sum("share_now"))
    np.testing.assert_allclose(sums["share"], 1, rtol=0.01)
    assert "the themes are today's" in result.subject_verdicts["themes"]
    few = tt.forecast_terms(calm, themes=wild.take([0]))
    assert few.subject_verdicts["themes"].startswith("There are too few themes")
    assert few.themes["p_rise"].n_unique() == 1


def test_the_topics_record_does_not_follow_todays_winners():
    table = table_of(drifting_shares(terms=900))
    winners = table.take(np.argsort(table.documents[:, -1])[-40:])
    one, other = (tt.forecast_terms(table, topics=each) for each in (winners, table.take([0])))
    assert one.subject_backtest.height
    assert one.subject_backtest.equals(other.subject_backtest)
    assert "formed afresh in each past year" in one.subject_verdicts["topics"]


def test_past_topics_are_what_had_burst_and_went_together_by_then():
    place, year = pl.int_range(pl.len()).over("year"), pl.col("year")
    records = papers(years=12, each=150).with_columns(year.shuffle(0))
    for name, is_chosen in (
        ("zonkers", (year >= 2004) & (place < 30)),
        # It bursts apart from the first, and only later comes to stand in its papers.
        ("drifter", year.is_between(2004, 2006) & (place >= 130) | (year > 2006) & (place < 20)),
        ("quillow", (year >= 2009) & place.is_between(60, 90)),
    ):
        title = pl.when(is_chosen).then(pl.col("title") + f", {name}").otherwise("title")
        records = records.with_columns(title=title)
    table = tt.count_terms(tt.read_corpus(records, text="title", language="all"))
    topics, known = past_topics(table, np.arange(2, 12))
    sizes = {at: sorted(topics.documents[known[at - 2], at]) for at in (3, 6, 11)}
    assert sizes[3] == []
    assert sizes[6] == pytest.approx([20, 30], abs=4)
    assert sizes[11] == pytest.approx([30, 31], abs=2)
