from datetime import date, datetime
from zoneinfo import ZoneInfo

import polars as pl
import pytest
from reading import read, saved

from termtide.errors import InputError
from termtide.readers import files


def dates(values, **columns):
    return read(pl.DataFrame({"date": values, "title": "x"}), **columns).records["date"].to_list()


SPELLINGS = {
    "2019": [
        *("2019", "2019.0", "2019,0", "2,019", "2.019", "2 019", "'2019", "2019.5", "2.019E+03"),
        *("c2019", "[2019]", "2019a", "2019-2020", "2019/20", "Spring 2019", "2019///", "２０１９"),
    ],
    "2019-11": [
        *("2019-11", "11/2019", "11.2019", "2019 Nov-Dec", "NOV 2019", "2019/11//", "201911"),
        *("novembre 2019", "2019 Nov-2020 Jan", "Nov-19", "2019M11", "2019年11月", "2019-11-31"),
    ],
    "2019-10": ["2019-Q4", "Q4 2019", "okt. 2019", "outubro de 2019"],
    "2019-12-31": [
        *("2019-12-31", "2019-12-31T23:30:00-05:00", "2019-12-31 00:00:00", "12/31/2019"),
        *("31.12.2019", "31/12/2019 23:59", "20191231", "20191231235959", "20191231T235959Z"),
        *("Tue, 31 Dec 2019 19:18:42 GMT", "December 31st, 2019", "31. Dezember 2019", "31-Dec-19"),
        *("mar., 31 déc. 2019", "31 декабря 2019", "12/31/19", "2019/12/31", "2019.12.31"),
        "Tue Dec 31 10:00:00 +1000 2019",
    ],
    None: ["n.d.", "in press", "9999", "0", "20199", "", "NA", "Nov 15", "1e99"],
}


@pytest.mark.parametrize("wanted", SPELLINGS)
def test_spellings(wanted):
    spellings = SPELLINGS[wanted]
    found = dates([*spellings, *["1999"] * 3])
    assert dict(zip(spellings, found, strict=False)) == dict.fromkeys(spellings, wanted)


@pytest.mark.parametrize(
    "value",
    [
        *(date(2019, 12, 31), datetime(2019, 12, 31, 23, tzinfo=ZoneInfo("America/New_York"))),
        *(43830, 43830.9, 1577750400, 1577750400.5, 1577750400 * 10**3, 1577750400 * 10**9),
    ],
)
def test_typed_dates_and_counts_of_days_or_seconds(value):
    assert dates([value]) == ["2019-12-31"]


def test_the_column_decides_what_a_number_counts():
    assert dates([1577750400, 0, -(10**9)]) == ["2019-12-31", "1970-01-01", "1938-04-24"]
    assert dates([43830, 20000, 5000, 2019]) == [
        "2019-12-31",
        "1954-10-03",
        "1913-09-08",
        "1905-07-11",
    ]
    assert dates([43830, 43831, 2019]) == ["2019-12-31", "2020-01-01", "2019"]


def test_two_digit_years_are_read_with_a_note():
    batch = read(pl.DataFrame({"year": [68, 99, 0, 19], "title": "x"}))
    assert batch.records["year"].to_list() == [1968, 1999, 2000, 2019]
    assert "two-digit years" in batch.notes[0]


@pytest.mark.parametrize(
    ("last", "first"), [("25/04/2019", "2019-04-03"), ("04/25/2019", "2019-03-04")]
)
def test_one_late_value_settles_the_order_of_the_whole_file(tmp_path, monkeypatch, last, first):
    monkeypatch.setattr(files, "BATCH_BYTES", 100)
    batch = read(saved(tmp_path, "date,title\n" + "03/04/2019,x\n" * 20 + f"{last},x\n"))
    assert batch.records["date"].to_list() == [first] * 20 + ["2019-04-25"]
    assert batch.ambiguous is None


@pytest.mark.parametrize("others", [[], ["13/01/2019", "01/13/2019"]])
def test_an_unknown_order_keeps_the_year_and_not_the_month(others):
    frame = pl.DataFrame({"date": ["03/04/2019", "05/05/2019", *others], "title": "x"})
    batch = read(frame)
    assert batch.records["date"].to_list()[:2] == ["2019", "2019-05-05"]
    assert "'03/04/2019' (line 1)" in batch.ambiguous
    assert "`date_order`" in batch.ambiguous
    assert read(frame, date_order="mdy").records["month"][0] == 3


def test_an_unknown_year_is_refused():
    with pytest.raises(InputError, match="`date_order`"):
        dates(["03-04-05"])
    assert dates(["03-04-05"], date_order="ymd") == ["2003-04-05"]


def test_a_month_column():
    months = ["3", "03", "3.0", "mar", "März", "Mar-Apr", "MAR 15", "13", None]
    records = read(pl.DataFrame({"Year": 2019, "Month": months, "Title": "x"})).records
    assert records["month"].to_list() == [3] * 7 + [None] * 2


def test_a_date_of_another_year_gives_no_month():
    frame = pl.DataFrame({"year": [2020, 2019, None], "date": "2019-11-05", "title": "x"})
    assert read(frame).records["date"].to_list() == ["2020", "2019-11-05", "2019-11-05"]


def test_the_time_of_creation_dates_only_a_table_without_dates():
    frame = pl.DataFrame({"year": [2001, None], "created": "2024-01-05", "title": "x"})
    assert read(frame).records["year"].to_list() == [2001, None]
    batch = read(frame.drop("year"))
    assert batch.records["year"].to_list() == [2024, 2024]
    assert "its column created dates it" in batch.notes[0]
