import numpy as np
import polars as pl
import pytest
from bursts_accuracy import shuffled_within_venues
from bursts_stories import FILLER

import termtide as tt
from termtide.bursts import curves
from termtide.terms.coverage import Coverage

YEARS = range(2000, 2020)


def papers(*venues, seed=0):
    """Each venue is a name, its dates, its papers for each, and the shares of its own words."""
    random, rows = np.random.default_rng(seed), []
    for name, dates, count, shares in venues:
        for date in dates:
            for _ in range(count):
                own = [word for word, share in shares(date).items() if random.random() < share]
                title = ", ".join([*random.choice(FILLER, 4), *own])
                rows.append((str(date), title, name.format(date)))
    return pl.DataFrame(rows, ["date", "title", "venue"], orient="row")


def general(year):
    return {"lidar": 0.2 * (year >= 2014), "wreck": 0.01, "pottery": 0.1}


@pytest.fixture(scope="module")
def table():
    return tt.count_terms(
        papers(
            ("Digging", YEARS, 100, general),
            ("Nautical Meeting {}", range(2000, 2008), 40, lambda _: {"wreck": 0.6}),
            ("Gulf Studies", range(2012, 2020), 40, lambda year: general(year) | {"oman": 0.5}),
        )
    )


def test_what_venues_bring_is_listed_apart_and_real_history_stays(table):
    result = tt.detect_bursts(table)
    assert result.bursts["key", "start", "end"].rows() == [("lidar", "2014", "2019")]
    assert result.fading.is_empty()
    assert sorted(result.coverage_effects["key", "start", "end", "venue"].rows()) == [
        ("oman", "2012", "2019", "Gulf Studies"),
        ("wreck", "2000", "2007", "Nautical Meeting"),
    ]


def test_the_published_methods_know_no_venues(table):
    result = tt.detect_bursts(table, burst_method="kleinberg")
    assert "wreck" in result.bursts["key"]
    assert result.coverage_effects.schema == tt.detect_bursts(table).coverage_effects.schema


def test_exposures_level_a_venues_word_and_keep_a_real_rise(table):
    some = table.take(table.rows_of(["wreck", "lidar"]))
    for exposure in Coverage.of(some).exposures():
        wreck, lidar = some.documents.reshape(2, 2, 10).sum(2) / exposure.reshape(2, 2, 10).sum(2)
        assert 0.5 < wreck[0] / wreck[1] < 2
        assert (lidar[0], lidar[1] > 0.05) == (0, True)


def test_the_past_of_a_table_has_the_venues_of_its_time(table):
    past = table.until(2007)
    past = past.take(past.rows_of(["wreck"]))
    assert Coverage.of(past).exposures()[0] == pytest.approx(past.exposure)


def test_venues_that_take_turns_only_name_the_time():
    terms = [
        (name, range(first, first + 4)) for name, first in zip("ABCDE", YEARS[::4], strict=True)
    ]
    frame = papers(
        *((n, years, 60, lambda y: {"tariff": 0.3 * (y // 4 == 501)}) for n, years in terms)
    )
    found = tt.detect_bursts(tt.count_terms(frame)).bursts
    assert found["key", "start", "end"].rows() == [("tariff", "2004", "2007")]


def test_a_yearly_conference_makes_no_bursts_under_monthly_periods():
    months = [f"{year}-{month:02}-15" for year in range(2018, 2021) for month in range(1, 13)]
    summers = [month for month in months if month[5:7] in ("06", "07")]
    frame = papers(
        ("Monthly", months, 40, lambda month: {"lidar": 0.3 * ("2019-09" < month < "2020-03")}),
        ("Parsing Days {:.4}", summers, 80, lambda _: {"treebank": 0.5}),
    )
    result = tt.detect_bursts(tt.count_terms(frame, period="month"))
    assert result.bursts["key"].to_list() == ["lidar"]


def test_archaeology_keeps_its_methods_and_loses_its_journals(shared):
    frame = pl.read_parquet(shared / "corpora" / "archaeology.parquet")
    result = tt.detect_bursts(tt.count_terms(shuffled_within_venues(frame, 0)))
    assert len(result.bursts) + len(result.fading) <= 5
    assert result.coverage_effects.filter(key="wreck")["venue"][0].endswith("NAUTICAL ARCHAEOLOGY")


def test_one_journals_special_issues_rank_below_a_smaller_rise_in_all():
    def shares(year):
        return {"lidar": 0.04 * (2010 <= year <= 2012)}

    def special(year):
        return shares(year) | {"gath": 0.5 * (2010 <= year <= 2012)}

    frame = papers(("Digging", YEARS, 200, shares), ("Levant", YEARS, 50, special))
    assert tt.detect_bursts(tt.count_terms(frame)).topics["label"].to_list() == ["lidar", "gath"]


def test_threads_and_blocks_change_nothing(table, monkeypatch):
    whole = tt.detect_bursts(table, threads=1)
    monkeypatch.setattr(curves, "BLOCK_CELLS", 50)
    parts = tt.detect_bursts(table, threads=3)
    assert parts.bursts.equals(whole.bursts)
    assert parts.coverage_effects.equals(whole.coverage_effects)
