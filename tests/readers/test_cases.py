"""Small invented files, each after a kind of real one."""

from pathlib import Path

import pytest
from reading import read, saved

import termtide as tt

CASES = Path(__file__).parent / "cases"
YEARS = [2018, 2019, 2021]
TITLE = "Lichen growth on slate roofs in wet valleys"
ABSTRACT = (
    "We measured lichen on the roofs of forty barns and found that it grows faster in the shade."
)
VENUE = {"venue": "Invented Botany"}
SCOPUS = VENUE | {"keywords": "lichen; roof", "type": "Article", "id": "2-s2.0-1"}
SCOPUS |= {"authors": ["Quill, A."]}
CNKI = {"title": "屋顶地衣研究之1", "abstract": "我们测量了屋顶地衣的生长。", "authors": ["某甲"]}
CNKI |= {"keywords": "地衣; 屋顶", "date": "2018-03-01"}
STOPPED = VENUE | {"title": f"{TITLE}."}
FIRST = {
    "ProQuestDocuments-2024-03-05.txt": {"authors": ["Quill, Ada"]},
    "endnote_tagged.enw": VENUE | {"keywords": "lichen", "authors": ["Quill, A."]},
    "refworks_tagged.txt": VENUE | {"keywords": "lichen; roof", "type": "Journal Article"},
    "CNKI-20240305101500123.txt": CNKI,
    "cochrane.txt": {"id": "CN-00000001", "venue": "Invented botany", "authors": ["Quill, A"]},
    "ovid_reprint.txt": STOPPED | {"id": "100001"},
    "nexis.txt": {"venue": "The Invented Times", "date": "2018-03-01"},
    "scopus_zh.csv": SCOPUS | {"index_keywords": ["plants"], "doi": "10.5555/z1"},
    "refworks_table.tsv": VENUE | {"type": "Journal Article"},
    "ebsco_new.csv": STOPPED | {"id": "101", "index_keywords": ["Lichens", "Roofs"]},
    "scopus_ru.csv": SCOPUS,
    "cnki_table.csv": CNKI | {"venue": "虚构植物学"},
    "nsf_awards.csv": {"date": "2018-03-15"},
    "clinicaltrials.csv": {"date": "2018-03", "id": "NCT00000001"},
    "ads.json": VENUE | {"keywords": "lichen", "date": "2018-03"},
    "scopus_api.json": {"date": "2018-03-01"},
    "ebsco_new.xml": STOPPED,
    "scopus_extra_cell.csv": SCOPUS | {"index_keywords": ["plants", "article"]},
    "ris_two_abstracts.ris": {"abstract": None, "keywords": "lichen; liquen"},
    "bib_comma_glued.bib": {"abstract": None},
    "texts.tar.gz": {"title": None, "source": "texts.tar.gz/2018.txt"},
}


@pytest.mark.parametrize("name", FIRST)
def test_three_records_with_every_field(name):
    records = read(CASES / name).records
    assert records["year"].to_list() == YEARS
    wanted = {"title": TITLE, "abstract": ABSTRACT} | FIRST[name]
    wanted = {field: value for field, value in wanted.items() if value is not None}
    assert records.select(list(wanted)).row(0, named=True) == wanted


@pytest.mark.parametrize(
    ("name", "field", "values"),
    [
        ("ris_0000_slashes.ris", "year", [None, 2019, 2021]),
        ("ebsco_l3.ris", "doi", ["10.5555/abc.1"] * 2),
        ("crossref_inherit.bib", "year", [2019] * 3),
        ("crossref_inherit.bib", "venue", ["Invented Botany Days"] * 3),
        ("ads_journal_macro.bib", "venue", ["The Astrophysical Journal"]),
        ("2019 report.docx", "year", [2019]),
        ("2019 report.docx", "abstract", [ABSTRACT]),
    ],
)
def test_a_field_by_another_route(name, field, values):
    assert read(CASES / name).records[field].to_list() == values


@pytest.mark.parametrize("name", [name for name in FIRST if name.endswith((".txt", ".enw"))])
def test_stray_spaces_change_no_tagged_export(tmp_path, name):
    text = (CASES / name).read_text("utf-8").replace(" ", "\xa0").replace("\n", " \t\r\n")
    assert read(saved(tmp_path, text, name)).records.equals(read(CASES / name).records)


@pytest.mark.parametrize("encoding", ["cp1250", "cp1252", "cp1254"])
def test_every_letter_is_right(encoding):
    path = CASES / f"encoding_{encoding}.csv"
    titles = [line.partition(",")[2] for line in path.read_text(encoding).splitlines()[1:]]
    assert read(path).records["title"].to_list() == titles


@pytest.mark.parametrize(
    ("name", "used"),
    [("scopus_zh.csv", 2), ("ebsco_new.csv", 2), ("ebsco_l3.ris", 1), ("speeches.tsv", 3)],
)
def test_what_is_read_decides_what_is_used(name, used):
    assert len(tt.read_corpus(CASES / name)) == used


def test_two_digit_years_in_names_bring_advice():
    with pytest.raises(tt.InputError, match=r"CONS 92\.txt has no year in its name\. Rename it"):
        tt.read_corpus(CASES / "short_years")
