"""Authors, institutions, countries, index keywords and citations."""

import json

import polars as pl
import pytest
from reading import read, saved

import termtide as tt

WHO = ["authors", "institutions", "countries", "index_keywords", "citations"]


def field(name, column, *cells):
    return read(pl.DataFrame({"year": 2019, "title": "x", column: cells})).records[name].to_list()


@pytest.mark.parametrize(
    ("cell", "names"),
    [
        ("Quill, Ada (5778); van Reed, B. (1)", ["Quill, Ada", "van Reed, B."]),
        ("Quill A.B., Dos Reed C.-D.", ["Quill, A.B.", "Dos Reed, C.-D."]),
        ("Quill A, Reed BC, et al.", ["Quill, A", "Reed, BC"]),
        ("Quill, A., Reed, B. C.", ["Quill, A.", "Reed, B. C."]),
        ("Quill, Ada and Reed, Ben", ["Quill, Ada", "Reed, Ben"]),
        ("Ada Quill, B. Reed and Cy Moss", ["Ada Quill", "B. Reed", "Cy Moss"]),
        ("Ada Quill|Ben Reed", ["Ada Quill", "Ben Reed"]),
        ("Dr. Ada QuillProf. Ben McReed", ["Ada Quill", "Ben McReed"]),
        ("Ada Mu\u0308hleBen Reed", ["Ada Mühle", "Ben Reed"]),
        ("Quill , Ada; Reed, Ben", ["Quill, Ada", "Reed, Ben"]),
        ("['Ada Quill', 'Reed, Ben']", ["Ada Quill", "Reed, Ben"]),
        ("某甲,某乙，某丙", ["某甲", "某乙", "某丙"]),
        ("VAN QUILL, AB", ["VAN QUILL, AB"]),
        ("Food and Drug Administration", ["Food and Drug Administration"]),
        ("Quill, A. [E-mail: a@example.org]; b@example.org", ["Quill, A."]),
        ("[No author name available]", []),
        ("Anonymous", []),
    ],
)
def test_authors_as_tables_write_them(cell, names):
    assert field("authors", "Authors", cell, None) == [names, []]


def test_one_author_of_many_names_stays_one():
    cells = "Garcia Lopez, Maria Jose", "Quill, A.; Reed, B."
    assert field("authors", "Authors", *cells)[0] == [cells[0]]


@pytest.mark.parametrize(
    ("address", "institution", "country"),
    [
        ("Dept of Botany, The University of Moss, Leeds LS2 9JT, UK", "University of Moss", "GB"),
        ("Moss University School of Medicine, Boston, MA 02115.", "Moss University", "US"),
        ("Fern Museum, Atlanta, Georgia", "Fern Museum", "US"),
        ("Fern Museum, Tbilisi, Georgia", "Fern Museum", "GE"),
        ("Fern Institute, Santa Fe, New Mexico", "Fern Institute", "US"),
        ("Fern Institute, Seoul, Republic of Korea. a@example.org.", "Fern Institute", "KR"),
        ("A. Quill, Lichenworks, Lyon, France; email: a@example.org", "Lichenworks", "FR"),
        ("Quill, Ada: Moss College, Evanston, IL, US, 60208, a@example.org", "Moss College", "US"),
        ("University of California, Davis, CA, USA", "University of California Davis", "US"),
        ("Lichenworks, Inc., Lyon, France", "Lichenworks", "FR"),
        ("Lyon, France", None, "FR"),
        ("虚构大学植物学院", "虚构大学", None),
    ],
)
def test_addresses(address, institution, country):
    assert field("institutions", "Affiliations", address) == [[institution] * bool(institution)]
    assert field("countries", "Affiliations", address) == [[country] * bool(country)]


def test_web_of_science_prefers_its_standard_names():
    addresses = "[Quill, A; Reed, B] Univ Moss, Dept Bot, Wuhan, Peoples R China; "
    addresses += "FERN MUSEUM,PORTLAND,ME 04103."
    frame = pl.DataFrame({"year": 2019, "title": "x", "addresses": addresses, "C3": ["A; A", None]})
    assert read(frame).records.select("institutions", "countries").rows() == [
        (["A"], ["CN", "US"]),
        (["University of Moss", "Fern Museum"], ["CN", "US"]),
    ]


def test_countries_by_name_or_code():
    cells = "DE|PL|DE", "Türkiye; Russia", "KEN", "Atlantis"
    assert field("countries", "Country", *cells) == [["DE", "PL"], ["TR", "RU"], ["KE"], []]


def test_citations_are_counts():
    cells = "12", "1,204", "3.0", "1.204E+03", "10.1/x", "-1", None
    assert field("citations", "Cited by", *cells) == [12, 1204, 3, 1204, None, None, None]


def test_the_keywords_of_openalex_are_not_the_authors(tmp_path):
    content = "Work ID,Title,Year,Author,Keyword,Citation count\nW1,A,2019,Ada Quill,Moss|Fern,3\n"
    row = read(saved(tmp_path, content)).records.select("id", "keywords", *WHO).row(0)
    assert row == ("W1", None, ["Ada Quill"], [], [], ["Moss", "Fern"], 3)


ADDRESS = "Moss University, Leeds, England"
WORK = {"title": "A", "issued": {"date-parts": [[2019]]}, "is-referenced-by-count": 3}
WORK["author"] = [{"family": "de Quill", "given": "Ada Mae", "affiliation": [{"name": ADDRESS}]}]


@pytest.mark.parametrize(
    ("content", "words", "citations"),
    [
        (f"TY  - JOUR\nAU  - de Quill, Ada Mae\nAD  - {ADDRESS}\nN1  - Cited By :3\nER  -", [], 3),
        (
            f"PMID- 1\nFAU - de Quill, Ada Mae\nAD  - {ADDRESS}\nMH  - *Moss/growth\n",
            ["Moss"],
            None,
        ),
        (
            "PT J\nAU de Quill, AM\nAF de Quill, Ada Mae\nID MOSS; TREE\n   FERN\n"
            "C1 [de Quill, Ada Mae] Moss Univ, Leeds, England.\nTC 3\nER",
            ["MOSS", "TREE FERN"],
            3,
        ),
        (
            f"@misc{{k, author = {{de Quill, Ada Mae}}, affiliations = {{{ADDRESS}}},\n"
            "keywords = {Moss}, source = {Scopus}, note = {Cited by: 3}}",
            ["Moss"],
            3,
        ),
        (
            "@misc{k, Author = {de Quill, Ada Mae}, Times-Cited = {{3}}, Unique-ID = {WOS:1},\n"
            "Affiliation = {de Quill, AM (Reprint Author), Moss Univ, Leeds, England.\n"
            "de Quill, Ada Mae, Moss Univ, Leeds, England.}}",
            [],
            3,
        ),
        (json.dumps(WORK), [], 3),
    ],
)
def test_every_family_of_formats(tmp_path, content, words, citations):
    row = read(saved(tmp_path, content)).records.select(WHO).row(0)
    assert row == (["de Quill, Ada Mae"], ["Moss University"], ["GB"], words, citations)


@pytest.mark.parametrize("name", ["corpus.parquet", "corpus.csv"])
def test_a_saved_corpus_keeps_them(tmp_path, name):
    who = [["da Silva, Ana Maria"], ["Fern Institute, Lichen Unit"], ["NA"], ["Roofs, Slate"], 3]
    rows = [{"year": 2019, "title": "Moss on roofs"} | dict(zip(WHO, who, strict=True))]
    tt.read_corpus([*rows, {"year": 2020, "title": "Ferns in walls"}]).save(tmp_path / name)
    again = tt.read_corpus(tmp_path / name).to_frame()
    assert again.select(WHO).rows() == [tuple(who), ([], [], [], [], None)]


@pytest.mark.parametrize("initial", ["\u00c9", "E\u0301"])
def test_addresses_are_parted_whatever_the_form_of_an_accent(initial):
    cell = f"(Quill A.) Avon University, Bath, France, (Reed {initial}.) Tyne University, Spain"
    assert field("institutions", "Affiliations", cell) == [["Avon University", "Tyne University"]]
