"""Planted newcomers are found and named once, and nothing else is."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from forecast_tables import papers, steady_shares, table_of, word
from polars.testing import assert_frame_equal

import termtide as tt
from termtide.analysis.highlights import likeliest
from termtide.analysis.profiles import profiles_of

PLACE = pl.int_range(pl.len()).over("year")


def plant(records, text, counts, columns=("title", "abstract"), first=0):
    """Add a text to so many papers of the last years."""
    years = range(records["year"].max() - len(counts) + 1, records["year"].max() + 1)
    count = pl.col("year").replace_strict(dict(zip(years, counts, strict=True)), default=0)
    is_chosen = PLACE.is_between(first, first + count, "left")
    return records.with_columns(
        pl.when(is_chosen).then(pl.col(name) + f", {text}").otherwise(name).alias(name)
        for name in columns
    )


def emerging(records, **options):
    return tt.find_emerging(tt.count_terms(tt.read_corpus(records, language="all", **options)))


def steady_papers(years=12, each=900):
    records = papers(years=years, each=each, abstracts=1).with_columns(pl.col("year").shuffle(0))
    return records.with_columns(
        venue=pl.format("Journal {}", (PLACE % 3).replace_strict({0: "A", 1: "B", 2: "C"})),
        authors=(PLACE % 50).replace_strict({n: f"{word(*divmod(n, 26))}, Ann" for n in range(50)}),
    )


def among_steady(*curves, documents=4000, **given):
    shares = np.vstack([*curves, steady_shares(periods=len(curves[0])) / 2])
    names = [*"abcdefghijklmnopqrstuvwxyz"[: len(curves)], *(f"term {row}" for row in range(300))]
    return table_of(shares, documents=documents, terms=names, **given)


def rise(periods=14, last=(0.002, 0.006, 0.015)):
    return np.append(np.zeros(periods - len(last)), last)


@pytest.fixture(scope="module")
def planted():
    records = plant(steady_papers(), "tidal lattices", [2, 7, 16])
    records = plant(records, "moonpull", [1, 6, 14])
    records = plant(records, "delving", [2, 7, 16], ["abstract"], first=100)
    records = plant(records, "unearthing", [2, 7, 16], ["title"], first=150)
    records = plant(records, "high-fidelity", [2, 7, 16], ["title"], first=250)
    records = plant(records, "ranked, ranked", [2, 7, 16], ["abstract"], first=300)
    records = plant(records, "ample gains, ample gains", [2, 7, 16], ["abstract"], first=350)
    return emerging(plant(records, "kelp", [14, 14, 14, 0, 0, 0, 0, 0, 0, 1, 6, 15], first=200))


def test_a_new_subject_is_named_once_with_its_variants_and_style_is_not(planted):
    assert planted.subjects.columns[:9] == [
        *("rank", "key", "term", "terms", "since", "documents", "share", "ratio", "p_lasting")
    ]
    assert set(planted.subjects["terms"]) == {"tidal lattices; moonpull", "kelp"}
    row = planted.subjects.row(by_predicate=pl.col("key") == "tidal lattice", named=True)
    assert (row["kind"], row["share"]) == ("new", pytest.approx(16 / 900, rel=0.15))
    assert (row["since"], row["documents"]) in {("2009", 25), ("2010", 23)}
    assert (row["teams"], row["venues"]) == (16, 3)
    assert planted.table.terms["term"].equals(planted.subjects["term"])


def test_a_word_that_comes_back_is_revived(planted):
    assert planted.subjects.filter(key="kelp")["kind", "since"].row(0) == ("revived", "2010")


def test_a_rise_that_a_new_venue_brings_is_none():
    records = plant(steady_papers(), "wrecks", [4, 9, 17])
    is_new = (pl.col("year") >= 2009) & (30 * 2 ** (pl.col("year") - 2009).clip(0) > PLACE)
    entered = records.with_columns(
        venue=pl.when(is_new).then(pl.lit("Nautical")).otherwise("venue")
    )
    assert emerging(records.drop("authors", "venue")).subjects["key"].to_list() == ["wreck"]
    assert emerging(entered).subjects.is_empty()


@pytest.mark.parametrize("seed", range(4))
def test_without_history_the_list_is_empty(seed):
    result = tt.find_emerging(table_of(steady_shares(seed, terms=3000) / 3, seed=seed))
    assert result.subjects.is_empty()
    assert result.backtest.is_empty()
    assert result.verdict.startswith("No small subject is rising clearly enough")


def test_large_fading_and_biennial_terms_are_not_emerging():
    curves = rise(), rise() * 10, rise(last=(0.015, 0.006, 0.001)), np.resize([0, 0.015], 14)
    result = tt.find_emerging(among_steady(*curves))
    assert result.subjects["key"].to_list() == ["a"]
    assert result.subjects["teams", "venues"].row(0) == (None, None)


def test_the_past_lists_know_nothing_later_and_say_what_became_of_them():
    early = [0.002, 0.006, 0.015]
    lasting, passing = rise(last=[*early, 0.03, 0.05, 0.06]), rise(last=[*early, 0.005, 0.002, 0])
    table = among_steady(lasting, passing)
    result = tt.find_emerging(table)
    trials = result.backtest.filter(origin="2010").sort("key")
    assert trials["origin", "key", "lasted"].rows() == [
        ("2010", "a", True),
        ("2010", "b", False),
    ]
    assert trials["later_share"][0] == pytest.approx(table.share[0, -2:].mean())
    columns = ["rank", "key", "since", "share", "p_lasting"]
    assert_frame_equal(
        trials.sort("rank")[columns], tt.find_emerging(table.until(2010)).subjects[columns]
    )
    assert f"would have named {result.backtest.height} subjects" in result.verdict


@pytest.mark.parametrize(("size", "share", "is_found"), [(2500, 0.015, True), (40, 0.03, False)])
def test_an_unfinished_period_is_evidence_at_its_weight(size, share, is_found):
    table = among_steady(rise(last=[0.001, share]), rise(), documents=[4000] * 13 + [size])
    table = replace(table, periods=table.periods.with_columns(partial=pl.col("period") == "2013"))
    found = tt.find_emerging(table).subjects["key"]
    assert "b" in found
    assert ("a" in found) == is_found


def test_quarters_give_the_list_that_years_give():
    labels = [f"{2000 + at // 4}-Q{at % 4 + 1}" for at in range(56)]
    dates = {"periods": labels, "times": 2000 + np.arange(56) / 4}
    seasonal = np.resize([0, 0, 0, 0.018], 56)
    result = tt.find_emerging(among_steady(np.repeat(rise(), 4), seasonal, documents=1000, **dates))
    assert result.subjects["key"].to_list() == ["a"]
    assert result.subjects["since"][0].startswith("2011")
    assert result.subjects["share"][0] == pytest.approx(0.015, rel=0.3)


def test_a_short_history_is_untested_and_a_shorter_refused():
    assert "too short to test" in tt.find_emerging(among_steady(rise(5))).verdict
    with pytest.raises(tt.NotEnoughData, match="takes 4 periods, and there are 3"):
        tt.find_emerging(among_steady(rise(3)))


@pytest.mark.parametrize("seed", range(15))
def test_any_table_gives_a_list_or_a_refusal(seed):
    rng = np.random.default_rng(seed)
    sizes = rng.choice([0, 1, 7, 3000, 5000], 13)
    counts = np.minimum(
        rng.choice([0, 0, 0, 1, 9, 50], (30, 13)) * (rng.random((30, 13)) < np.linspace(0, 1, 13)),
        sizes,
    )
    times = rng.choice([0.25, 1, 1, 1, 30], 13).cumsum()
    try:
        result = tt.find_emerging(tt.TermTable.from_counts(counts, times=times, documents=sizes))
    except tt.NotEnoughData:
        return
    for rows in (result.subjects, result.backtest):
        assert rows["p_lasting"].is_between(0.15, 0.65).all()
        assert rows["share"].is_between(0, 1).all()
    assert result.subjects["ratio"].is_finite().all()


def test_a_new_name_for_a_large_subject_is_not_emerging():
    table = among_steady(rise(), np.full(14, 0.1), rise())
    phrases = pl.when(pl.col("key") == "a").then(pl.lit("b"))
    table = replace(table, terms=table.terms.with_columns(stands_for=phrases))
    assert tt.find_emerging(table).subjects["key"].to_list() == ["c"]


def test_one_period_is_enough_only_for_a_small_share():
    large = among_steady(rise(last=[0.005]))
    assert tt.find_emerging(large).subjects["key"].to_list() == ["a"]
    counts = [[0] * 13 + [14], [0] * 11 + [2, 8, 14]]
    small = tt.TermTable.from_counts(counts, terms=["guest", "tide"], documents=[250] * 14)
    assert tt.find_emerging(small).subjects["key"].to_list() == ["tide"]


def test_the_chances_follow_the_record_that_was_known_at_the_origin():
    early = [0.002, 0.006, 0.015]

    def chance(later):
        curves = [rise(), *[rise(last=[*early, *later])] * 20]
        return tt.find_emerging(among_steady(*curves)).subjects.filter(key="a")["p_lasting"].item()

    assert chance([0.03, 0.05, 0.06]) > chance([0.005, 0.002, 0]) + 0.05


def test_a_reader_is_not_told_two_things_of_one_subject():
    records = plant(steady_papers(each=700), "moonpull", [5, 12, 13])
    records = plant(records, "sunpush", [40, 90, 150], first=100)
    run = tt.analyze(records, only="emerging,forecast", language="all")
    # Every term is given a poor chance of a rise, and each a different one.
    terms = run.forecast.terms.with_columns(p_rise=pl.col("share_now") / 3, unclear=False)
    profiles = profiles_of(replace(run, forecast=replace(run.forecast, terms=terms)), brief=True)
    rows = profiles.outlook.join(profiles.subjects, "subject").select(
        "subject", "state", "turning", "periodic", "p_rise"
    )
    assert rows.filter(subject="term:moonpull")["state", "p_rise"].row(0) == ("emerging", None)
    assert rows.filter("turning")["subject", "state"].rows() == [("term:sunpush", "growing")]
    falling = likeliest(rows, rows.height, rising=False)["subject"]
    assert len(falling)
    assert "term:sunpush" not in falling


def test_one_true_rise_lets_in_few_of_chance():
    counts = np.random.default_rng(3).poisson(5, (8000, 7))
    counts[0] = [1, 0, 1, 1, 2, 25, 70]
    table = tt.TermTable.from_counts(counts, documents=[9000] * 7)
    first, *others = tt.find_emerging(table).subjects["key"]
    assert first == table.terms["key"][0]
    assert len(others) <= 1


def test_nothing_emerges_where_only_venues_come_and_go(shared):
    records = pl.read_parquet(shared / "corpora/archaeology.parquet")
    shuffled = records.with_columns(pl.col("year").shuffle(1).over("venue"))
    assert tt.find_emerging(tt.count_terms(shuffled)).subjects.is_empty()
