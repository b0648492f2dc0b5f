import csv

from reading import read


def test_real_exports_give_the_values_of_their_manifest(shared):
    with (shared / "exports/manifest.csv").open(encoding="utf-8") as stream:
        rows = list(csv.DictReader(stream))
    assert len(rows) >= 45
    for row in rows:
        batch = read(shared / "exports" / row["file"])
        records, years = batch.records, batch.records["year"]
        found = (len(years), years.count(), years.min(), years.max(), records["abstract"].count())
        names = ("n_records", "n_with_year", "min_year", "max_year", "n_with_abstract")
        assert found == tuple(int(row[name]) for name in names), row["file"]
        assert records["title"][0] == row["first_title"], row["file"]
        assert not any(problem.lost for problem in batch.problems), row["file"]
        assert not batch.notes, row["file"]


def test_real_searches_give_the_values_of_their_manifest(shared):
    with (shared / "searches/manifest.csv").open(encoding="utf-8") as stream:
        rows = list(csv.DictReader(stream))
    assert len(rows) >= 7
    for row in rows:
        batch = read(shared / "searches" / row["name"])
        years = batch.records["year"]
        wanted = tuple(int(row[name]) for name in ("records", "min_year", "max_year"))
        assert (len(years), years.min(), years.max()) == wanted, row["name"]
        assert (batch.problems, batch.notes, batch.skipped) == ((), (), ()), row["name"]
        assert (batch.records["authors"].list.len() > 0).mean() > 0.95, row["name"]
        assert (batch.records["institutions"].list.len() > 0).mean() > 0.85, row["name"]


def test_two_exports_of_the_same_records_agree(shared):
    plain, tabs = (
        read(shared / "exports/wos" / name).records.drop("source", "line")
        for name in ("plain_wosfile.txt", "tab_utf8_wosfile.txt")
    )
    assert plain.rows() == tabs.rows()
