import errno
import gzip
import json
import os
import sqlite3
from contextlib import closing

import polars as pl
import pytest
from harvest_server import Answer, numbers

import termtide as tt
from termtide.harvesting import ServiceError
from termtide.readers import Columns, find_sources, read_source

only_openalex = pytest.mark.parametrize("source", ["openalex"])
OWN = {"openalex": ".json", "crossref": ".json", "pubmed": ".xml"}


def read(path):
    batches = [batch for file in find_sources([path]) for batch in read_source(file, Columns())]
    return pl.concat(batch.records for batch in batches).drop("source", "line").sort("doi", "id")


def begin(output, server, **options):
    """Leave a harvest of OpenAlex unfinished."""
    server.script[len(server.requests) + 3] = Answer("", 401)
    with pytest.raises(ServiceError, match="so far are kept"):
        tt.harvest("openalex", "tides", output, **options)


@pytest.mark.parametrize("suffix", ["own", "own.gz", ".jsonl", ".CSV", ".csv.gz", ".parquet"])
def test_every_kind_of_output_is_read_back(source, tmp_path, server, suffix):
    path = tmp_path / "new" / f"papers{suffix.replace('own', OWN[source])}"
    assert not tt.harvest(source, "tides", path).warnings
    assert list(path.parent.iterdir()) == [path]
    records = read(path)
    assert records.select("title", "year").rows() == [(p.title, p.day.year) for p in server.papers]
    assert records["abstract"].str.contains("rises and the sea falls").all()
    assert records["doi"].str.extract(r"10\.5555/(\d+)").cast(int).to_list() == [*range(1000, 1045)]
    assert records["venue"].unique().to_list() == ["Tides"]
    author = "Ada Quill" if source == "openalex" else "Quill, Ada"
    assert records.select("authors", "institutions", "countries", "citations").unique().rows() == [
        ([author], ["Moss University"], ["GB"], None if source == "pubmed" else 3)
    ]


@only_openalex
@pytest.mark.parametrize(
    ("name", "load"),
    [
        ("a.json", lambda path: json.loads(path.read_bytes())),
        ("a.jsonl.gz", lambda path: gzip.decompress(path.read_bytes()).splitlines()),
        ("a.csv", pl.read_csv),
        ("a.parquet", pl.read_parquet),
    ],
)
def test_a_file_is_what_its_name_says(source, tmp_path, name, load):
    assert len(load(tt.harvest(source, "tides", tmp_path / name).output)) == 45


@only_openalex
def test_a_title_is_no_formula_in_a_spreadsheet(source, tmp_path, server):
    def plant(usual):
        usual.body["results"][0]["title"] = "=SUM(1,2) \ud83d"
        return usual

    server.script[1] = plant
    tt.harvest(source, "tides", tmp_path / "a.csv")
    assert pl.read_csv(tmp_path / "a.csv")["title"][0] == "'=SUM(1,2) ?"


def test_only_the_fields_needed_are_kept(source, output):
    tt.harvest(source, "tides", output)
    assert not any(word in output.read_text("utf-8").lower() for word in ("grant", "is_oa", "@"))


@pytest.mark.parametrize(
    ("source", "name"),
    [("openalex", "a.xml"), ("pubmed", "a.json"), ("crossref", "a"), ("pubmed", "a.parquet.gz")],
)
def test_a_misleading_name_is_refused_before_any_request(source, tmp_path, server, name):
    with pytest.raises(tt.InputError, match=r"End the name in .*\.csv"):
        tt.harvest(source, "tides", tmp_path / name)
    assert not server.requests


@only_openalex
@pytest.mark.parametrize("name", ["papers.jsonl", "papers.jsonl.unfinished"])
@pytest.mark.parametrize("text", ["x", "My own notes. " * 100])
def test_a_file_of_the_users_stays(source, output, server, name, text):
    output.with_name(name).write_text(text)
    with pytest.raises(tt.InputError, match=r"exists already|is in the way"):
        tt.harvest(source, "tides", output)
    assert [file.read_text() for file in output.parent.iterdir()] == [text]
    assert not server.requests


@only_openalex
def test_a_file_that_appears_meanwhile_stays_and_so_do_the_records(source, output, server):
    server.script[2] = lambda usual: output.write_text("mine") and usual
    for _ in range(2):
        with pytest.raises(tt.InputError, match="exists already"):
            tt.harvest(source, "tides", output)
    assert output.read_text() == "mine"
    output.unlink()
    assert tt.harvest(source, "tides", output).received == 45
    assert len(server.requests) == 6


@only_openalex
def test_a_folder_that_cannot_be_made_is_named(source, tmp_path, server):
    (tmp_path / "file").touch()
    with pytest.raises(tt.InputError, match="cannot be written"):
        tt.harvest(source, "tides", tmp_path / "file" / "a.csv")
    assert not server.requests


@only_openalex
@pytest.mark.parametrize(
    "other", [{"source": "crossref"}, {"query": "waves"}, {"years": 2001}, {"issn": "0006-3444"}]
)
def test_another_search_cannot_resume_the_file(source, output, server, other):
    begin(output, server, years="2000:")
    asked = {"source": source, "query": "tides", "years": "2000:"} | other
    with pytest.raises(tt.InputError, match="another search: openalex 'tides' --years 2000:"):
        tt.harvest(**asked, output=output)
    tt.harvest("OpenAlex", " tides ", output, years=(2000, None))
    assert numbers(output) == list(range(1000, 1045))


@only_openalex
def test_a_checkpoint_of_another_format_is_left_alone(source, output, server):
    begin(output, server)
    with closing(sqlite3.connect(f"{output}.unfinished")) as database:
        database.execute("PRAGMA user_version = 2")
    with pytest.raises(tt.InputError, match="this version of termtide"):
        tt.harvest(source, "tides", output)


@only_openalex
def test_two_harvests_cannot_share_a_file(source, output, server):
    refusals = []

    def intrude(usual):
        with pytest.raises(tt.InputError) as caught:
            tt.harvest(source, "tides", output)
        refusals.append(str(caught.value))
        return usual

    server.script[2] = intrude
    tt.harvest(source, "tides", output)
    assert "Another harvest is using" in refusals[0]
    assert numbers(output) == list(range(1000, 1045))


@pytest.mark.parametrize("source", ["crossref"])
def test_a_file_that_starts_with_bare_records_is_still_recognised(source, output, server):
    def strip(usual):
        items = usual.body["message"]["items"]
        items[:] = [{"DOI": item["DOI"], "issued": {"date-parts": [[None]]}} for item in items]
        return usual

    server.script[1] = strip
    records = read(tt.harvest(source, "tides", output).output)
    assert records["year"].is_null().to_list() == [True] * 10 + [False] * 35
    assert records["title"].null_count() == 10


@pytest.mark.parametrize(
    ("source", "name"),
    [
        ("pubmed", "book.xml"),
        ("pubmed", "italics.xml"),
        ("pubmed", "mathml.xml"),
        ("pubmed", "pubmed2.xml"),
        ("openalex", "works_page.json"),
    ],
)
def test_real_records_lose_nothing_that_is_read(source, output, server, shared, name):
    original = shared / "exports" / source / name
    server.papers = server.papers[:1]
    text = original.read_text("utf-8")
    if text.startswith("<PubmedBookArticle>"):
        text = f"<PubmedArticleSet>{text}</PubmedArticleSet>"
    server.script[3 if source == "pubmed" else 1] = Answer(text)
    server.withheld = {1000}
    tt.harvest(source, "tides", output)
    assert read(output).rows() == read(original).rows()


@only_openalex
def test_a_full_disk_keeps_the_records_and_leaves_no_half_file(source, output, server, monkeypatch):
    def fail(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", fail)
        with pytest.raises(tt.InputError, match="No space left"):
            tt.harvest(source, "tides", output)
    assert [file.name for file in output.parent.iterdir()] == ["papers.jsonl.unfinished"]
    assert tt.harvest(source, "tides", output).received == 45
    assert len(server.requests) == 6
