"""Periods, stray years and the unfinished last period."""

from datetime import date

import polars as pl
import pytest

import termtide as tt
from termtide.corpus import partial
from termtide.corpus.periods import following_periods


def read(columns, **options):
    frame = (
        pl.DataFrame(columns).with_row_index().with_columns(title=pl.format("Paper no{}", "index"))
    )
    return tt.read_corpus(frame.drop("index"), **options)


def yearly(*counts):
    return {"year": [2000 + n for n, count in enumerate(counts) for _ in range(count)]}


def unfinished(corpus):
    return corpus.periods.filter("partial")["period"].to_list()


def test_empty_years_stay():
    periods = read({"year": [1988, 1981]}).periods
    assert periods["period"].to_list() == [str(year) for year in range(1981, 1989)]
    assert periods["documents"].to_list() == [1, 0, 0, 0, 0, 0, 0, 1]


@pytest.mark.parametrize(
    ("options", "rows"),
    [
        ({"period": "quarter"}, [("2019-Q4", 2019.75, 2), ("2020-Q1", 2020.0, 1)]),
        ({"period": "5y"}, [("2015-2019", 2017.0, 3), ("2020-2024", 2022.0, 1)]),
        ({"period": "2y", "years": "2019:"}, [("2019-2020", 2019.5, 4)]),
        (
            {"period": "Monthly", "years": 2019},
            [("2019-11", 2019 + 10 / 12, 1), ("2019-12", 2019 + 11 / 12, 1)],
        ),
    ],
)
def test_calendar_periods(options, rows):
    corpus = read({"date": ["2019-11-05", "2019-12", "2019", "2020-01-31"]}, **options)
    assert corpus.periods.select("period", "time", "documents").rows() == [
        (label, pytest.approx(time), count) for label, time, count in rows
    ]


def test_undated_records_are_counted_in_a_warning():
    corpus = read({"year": [*range(2000, 2008), None, None]})
    assert (len(corpus), corpus.summary.excluded["undated"]) == (8, 2)
    assert "Left out for lack of a year: 2 records." in corpus.warnings


@pytest.mark.parametrize(
    ("labels", "years", "rows"),
    [
        (
            ["10", "2A", "2B", "9", "9"],
            [1910, 1902, 1902, 1908, 1909],
            [("2A", 1902), ("2B", 1902.5), ("9", 1908.5), ("10", 1910)],
        ),
        (["1", "2", "4"], [1901, 1902, 1906], [("1", 1901), ("2", 1902), ("3", 1904), ("4", 1906)]),
        (["Adams", "Washington"], [1798, 1790], [("Washington", 1790), ("Adams", 1798)]),
        (["20", "10"], None, [("10", 10), ("20", 20)]),
        (["wave 10", "wave 9"], None, [("wave 9", 1), ("wave 10", 2)]),
    ],
)
def test_periods_from_a_column(labels, years, rows):
    corpus = read({"wave": labels} | ({"year": years} if years else {}), period="wave")
    assert corpus.periods.select("period", "time").rows() == rows
    assert corpus.records(range(len(labels)))["period"].to_list() == labels


@pytest.mark.parametrize("stray", [1019, 1900, 1950, 2035, 2091])
def test_a_stray_year_makes_no_empty_periods_unless_asked_for(stray):
    columns = {"year": [*yearly(5, 5, 5)["year"], stray]}
    corpus = read(columns)
    assert (corpus.periods.height, corpus.summary.excluded["undated"]) == (3, 1)
    assert str(stray) in corpus.warnings[0]
    asked = read(columns, years="1000:2100")
    assert len(asked) == 16
    assert any("are empty" in warning for warning in asked.warnings)


def test_a_sparse_corpus_keeps_its_distant_years():
    assert len(read({"year": [1610, 1680, 1745, 1820, 1900, 1960]})) == 6


def test_too_many_periods_are_refused():
    with pytest.raises(tt.InputError, match="4,801 periods, and the limit is 3,600"):
        read({"date": ["1600-01", "2000-01"]}, period="month")


@pytest.mark.parametrize(
    ("counts", "expected"),
    [
        ((80, 90, 100, 110, 40), ["2004"]),
        ((80, 90, 100, 110, 50, 2), ["2004", "2005"]),
        ((80, 90, 100, 110, 90), []),
        ((100, 40, 100, 40, 100, 40), []),
        ((5, 6, 5, 6, 2), []),
    ],
)
def test_a_collapse_in_volume_marks_the_last_period(counts, expected):
    assert unfinished(read(yearly(*counts))) == expected


def test_missing_months_mark_a_last_year_that_is_no_smaller():
    dates = [f"{year}-{month:02}" for year in (2000, 2001) for month in range(1, 13)] * 3
    early = [f"2002-{month:02}" for month in range(1, 6)] * 9
    assert unfinished(read({"date": dates + early})) == ["2002"]
    assert unfinished(read({"date": dates})) == []
    assert unfinished(read({"date": ["2000-12", "2001-12", "2002-06"] * 40})) == []


def test_filters_make_no_period_unfinished():
    columns = yearly(90, 90, 90, 90) | {"venue": ["A"] * 280 + ["B"] * 80}
    assert unfinished(read(columns, venues="A")) == []
    assert unfinished(read(yearly(90, 90, 90, 90, 10), years=":2003")) == []
    misdated = {"year": [*yearly(90, 90, 90, 10)["year"], 2091]}
    assert unfinished(read(misdated, years=":2003")) == ["2003"]


def test_a_span_that_stops_early_is_unfinished():
    assert unfinished(read(yearly(*[3] * 13), period="5y")) == ["2010-2014"]
    assert unfinished(read(yearly(*[3] * 15), period="5y")) == []


def test_the_current_year_is_unfinished_and_a_later_rerun_agrees(monkeypatch):
    monkeypatch.setattr(partial, "today", lambda: date(2002, 6, 1))
    first = read(yearly(5, 5, 5))
    assert unfinished(first) == ["2002"]
    assert unfinished(read(yearly(5, 5, 5), partial_from="none")) == []
    monkeypatch.setattr(partial, "today", lambda: date(2004, 6, 1))
    rerun = read(yearly(5, 5, 5), partial_from=first.settings.partial_from)
    assert (unfinished(rerun), rerun.warnings) == (["2002"], first.warnings)
    assert unfinished(read(yearly(5, 5, 5))) == []


@pytest.mark.parametrize(
    ("labels", "following"),
    [
        (["2024", "2025"], ["2026", "2027"]),
        (["2025-Q2", "2025-Q3"], ["2025-Q4", "2026-Q1"]),
        (["2025-10", "2025-11"], ["2025-12", "2026-01"]),
        (["2015-2019", "2020-2024"], ["2025-2029", "2030-2034"]),
        (["v10", "v20"], ["v30", "v40"]),
        (["early", "late"], ["late+1", "late+2"]),
    ],
)
def test_the_following_periods(labels, following):
    found = following_periods(pl.DataFrame({"period": labels, "time": [1.0, 3.0]}), 2)
    assert found.rows() == list(zip(following, [5.0, 7.0], strict=True))


@pytest.mark.parametrize("stray", [1950, 1988, 2008, 2035])
def test_a_mistyped_year_hides_no_unfinished_one(stray):
    corpus = read({"year": [*yearly(80, 90, 100, 110, 40)["year"], stray]})
    assert corpus.periods["period"].to_list() == ["2000", "2001", "2002", "2003", "2004"]
    assert unfinished(corpus) == ["2004"]


def test_the_thin_first_years_of_a_field_are_believed():
    assert len(read({"year": [1975, 1986, 1993, *yearly(2, 1, 3, 30, 90)["year"]]})) == 129


def test_records_dated_ahead_hide_no_missing_months():
    dates = [f"{year}-{month:02}" for year in (2000, 2001) for month in range(1, 13)] * 3
    early = [f"2002-{month:02}" for month in range(1, 6)] * 9
    assert unfinished(read({"date": [*dates, *early, "2003-01"]})) == ["2002", "2003"]


@pytest.mark.parametrize("period", ["month", "quarter"])
def test_the_first_of_january_is_no_month_where_it_stands_for_the_year(period):
    years = [f"{year}-01-01" for year in (2000, 2001)] * 30
    with pytest.raises(tt.InputError, match=r"1 January.*They have no month"):
        read({"date": years}, period=period)
    monthly = [f"{year}-{month:02}-01" for year in (2000, 2001) for month in range(1, 13)] * 3
    corpus = read({"date": years + monthly, "venue": ["A"] * 60 + ["B"] * 72}, period=period)
    assert corpus.summary.excluded["undated"] == 60
    assert corpus.periods["documents"].n_unique() == 1
    assert len(read({"date": monthly}, period=period)) == 72
    assert len(read({"date": years})) == 60
