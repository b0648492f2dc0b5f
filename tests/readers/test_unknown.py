"""Headers, tags and nestings whose names are not known."""

import json

import polars as pl
import pytest
from reading import read, saved

from termtide.errors import InputError
from termtide.readers import describe_files, find_sources, formats, read_source

TITLES = [f"Lichen growth on the roofs of valley {name}" for name in ("one", "two", "three")]
TEXTS = [
    f"{title} was measured. " + "It grows in the shade of trees. " * 4 + "So." for title in TITLES
]
ROWS = list(zip([2018, 2019, 2021], TITLES, TEXTS, strict=True))
TABLE = pl.DataFrame(ROWS, ["vuosi", "otsikko", "kuvaus"], orient="row").with_columns(
    tekijat=pl.lit("Quill A.; Reed B.; Moss C.; Fern D."), numero=pl.Series([1001, 1002, 43830])
)


def found(batch):
    return batch.records.select("year", "title", "abstract").rows()


@pytest.mark.parametrize("way", ["write_csv", "write_excel", "write_parquet", "write_ndjson", None])
def test_content_tells_the_columns_and_a_note_says_which(tmp_path, way):
    if way:
        getattr(TABLE, way)(tmp_path / "a.xlsx")
    batch = read(tmp_path / "a.xlsx" if way else TABLE)
    assert found(batch) == ROWS
    assert "vuosi as the date, kuvaus as the abstract, otsikko as the title" in batch.notes[0]
    assert "Not read: tekijat, numero" in batch.notes[0]


def test_a_text_that_only_late_records_have(tmp_path, monkeypatch):
    monkeypatch.setattr(formats, "_HEAD_BYTES", 2**10)
    table = pl.concat([TABLE.with_columns(kuvaus=None)] * 200 + [TABLE] * 5, how="vertical_relaxed")
    table = table.rename({"otsikko": "title"})
    table.write_parquet(tmp_path / "a")
    for given in (table, tmp_path / "a", saved(tmp_path, table.write_csv())):
        assert found(read(given))[-3:] == ROWS


def test_each_file_is_described(tmp_path):
    saved(tmp_path, TABLE.write_csv(), "a.csv")
    saved(tmp_path, "TY  - JOUR\nT1  - Moss\nPY  - 2019\nER  - \n", "b.txt")
    files = describe_files(x for source in find_sources([tmp_path]) for x in read_source(source))
    assert files.rows() == [
        ("a.csv", "delimited text", 3, ["tekijat", "numero"], *TABLE.columns[:3], None, None),
        ("b.txt", "RIS", 1, [], "PY", "T1", None, None, None),
    ]


def test_a_title_row_above_an_unknown_header(tmp_path):
    assert found(read(saved(tmp_path, f"Haku,2024\n\n{TABLE.write_csv()}", "a.csv"))) == ROWS


def test_a_table_without_a_header_loses_no_row_silently(tmp_path):
    with pytest.raises(InputError, match="has no header"):
        read(saved(tmp_path, TABLE[:, :3].write_csv(include_header=False), "a.csv"))


def test_of_several_dates_the_start_is_taken_or_the_user_asked():
    table = TABLE.with_columns(loppu=pl.col("vuosi") + 2)
    with pytest.raises(InputError, match=r"hold the date \(found vuosi, loppu\).*`date_column`"):
        read(table)
    assert found(read(table.rename({"vuosi": "BeginsOn"}))) == ROWS


def test_two_long_texts_are_named():
    table = TABLE.with_columns(muu=pl.col("kuvaus"))
    with pytest.raises(InputError, match=r"hold the abstract \(found kuvaus, muu\)"):
        read(table)
    batch = read(table.rename({"otsikko": "title"}))
    assert batch.records["abstract"].null_count() == 3
    assert "They are kuvaus, muu" in batch.notes[0]
    assert "long texts, in muu" in read(table, abstract="kuvaus").notes[0]


def test_the_day_of_the_export_and_an_issn_date_nothing():
    issn = pl.Series(["1234-5678", "1999-1234", "2001-001X"])
    assert found(read(TABLE.with_columns(haettu=pl.lit("2024-01-05"), tunnus=issn))) == ROWS


def test_a_funding_text_is_no_abstract():
    batch = read(TABLE.rename({"vuosi": "Year", "otsikko": "Title", "kuvaus": "Funding Text 1"}))
    assert (batch.records["abstract"].null_count(), batch.notes) == (3, ())


NESTED = [
    {
        "head": {"when": {"end": {"date": "2030"}, "begin": {"date": str(y)}}, "briefTitle": t},
        "long": {"words": a},
    }
    for y, t, a in ROWS
]
PLAIN = [{"year": y, "title": t, "abstract": a} for y, t, a in ROWS]


@pytest.mark.parametrize(
    "value",
    [
        {"a": {"facets": [{"n": 1}, {"n": 2}], "b": [{"c": {"found": PLAIN}}]}},
        {"title": "My search", "matches": PLAIN},
        {"hits": {"total": 3, "hits": [{"_id": "x", "_source": one} for one in PLAIN]}},
        {"trials": NESTED},
        NESTED,
    ],
)
def test_records_at_any_depth_of_json(tmp_path, value):
    assert found(read(saved(tmp_path, json.dumps(value, indent=1)))) == ROWS


def test_the_references_of_a_record_are_no_records(tmp_path):
    work = {"message": {"title": ["A"], "year": 2019, "reference": PLAIN}}
    assert found(read(saved(tmp_path, json.dumps(work)))) == [(2019, "A", None)]


@pytest.mark.parametrize(
    ("around", "record"),
    [
        (
            '<r xmlns:dc="urn:dc"><asked>2024</asked><list>{}</list></r>',
            "<item><meta><dc:dc><dc:title>{1}</dc:title><dc:date>{0}</dc:date>"
            "<dc:description>{2}</dc:description></dc:dc></meta></item>",
        ),
        ("<rows>{}</rows>", '<row year="{0}" title="{1}" abstract="{2}"/>'),
        ("<a><b>{}</b></a>", "<c><vuosi>{0}</vuosi><nimi>{1}</nimi><osa><p>{2}</p></osa></c>"),
    ],
)
def test_records_at_any_depth_of_xml(tmp_path, around, record):
    content = around.format("\n".join(record.format(*row) for row in ROWS))
    batch = read(saved(tmp_path, f'<?xml version="1.0"?>\n{content}', "a.xml"))
    assert (found(batch), batch.problems) == (ROWS, ())


def test_a_table_in_a_web_page(tmp_path):
    rows = [("Year-年", "Title-题名", "Summary-摘要"), *ROWS]
    cells = "".join(f"<tr>{''.join(f'<td>{cell}</td>' for cell in row)}</tr>" for row in rows)
    assert found(read(saved(tmp_path, f"<html><table>{cells}</table></html>", "a.xls"))) == ROWS


@pytest.mark.parametrize("form", ["{}: {}", "{} - {}", "{} {}"])
def test_unknown_tags_are_named_and_can_be_given(tmp_path, form):
    records = (map(form.format, ("ZY", "ZT", "ZA"), row) for row in ROWS)
    path = saved(tmp_path, "\n\n".join(map("\n".join, records)), "search 2024.txt")
    with pytest.raises(InputError, match=r"dialect that is not known \(found ZY, ZT, ZA\)"):
        read(path)
    assert found(read(path, date="ZY", title="ZT", abstract="ZA")) == ROWS


def test_tags_without_a_date_are_no_prose_either(tmp_path):
    record = "Quill A.\n{1}\n({0}) Botany, 3\nDOI: 10.1/{0}\n\nABSTRACT: {2}\nSOURCE: Scopus\n\n"
    path = saved(tmp_path, "".join(record.format(*row) for row in ROWS), "search 2024.txt")
    with pytest.raises(InputError, match=r"not known \(found DOI, ABSTRACT, SOURCE\)"):
        read(path)


def test_tags_with_usual_names_need_no_dialect(tmp_path):
    content = "".join(f"Title: {t}\nYear: {y}\nShelf: 7\nAbstract: {a}\n\n" for y, t, a in ROWS)
    assert found(read(saved(tmp_path, content, "search 2024.txt"))) == ROWS


@pytest.mark.parametrize(
    "content",
    [
        "CHAIR: Order, please.\nQUILL: In 1950, we met.\nREED: No, sir.\n" * 20,
        ("Held: 3 May 1951\nPlace: Leeds\nChair: Quill\n" + "We spoke of moss.\n" * 40) * 2,
        "Title: Moss\nAuthor: Quill\nDate: 1950\n\nWe met, and spoke.\n",
        "We met, and spoke.\nWe ate, and left.\n" * 20,
        "We met.\n" * 1000 + "@misc{k, title = {Moss}}",
    ],
    ids=["debate", "minutes", "heading", "commas", "citation"],
)
def test_prose_that_resembles_an_export_is_one_document(tmp_path, content):
    assert found(read(saved(tmp_path, content, "1951.txt"))) == [(1951, None, content.strip())]
