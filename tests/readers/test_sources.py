import bz2
import gzip
import lzma
import zipfile

import fsspec
import pandas as pd
import polars as pl
import pytest
import xlsxwriter
from reading import read, saved

from termtide.errors import InputError
from termtide.readers import files, find_sources, public_name, read_grid, read_text


def table(year):
    return f"year,title\n{year},Paper\n".encode()


def years(*inputs):
    return read(*inputs).records["year"].to_list()


def test_a_folder_of_mixed_files_says_what_it_skipped(tmp_path):
    for name, content in {
        "a.csv": table(2001),
        "b.gz": gzip.compress(b"TY  - JOUR\nTI  - A\nPY  - 2002\nER  - \n"),
        "c/d.bz2": bz2.compress(table(2003)),
        "c/e.xz": lzma.compress(table(2004)),
        **dict.fromkeys([".hidden.csv", "~$a.xlsx", ".git/a.csv"], table(1900)),
        **dict.fromkeys(
            ["out/corpus.parquet", "out/summary.json", "out/tables/a.csv"], table(1900)
        ),
        "paper.pdf": b"%PDF-1.7",
        "words.txt": b"one\ntwo\n",
    }.items():
        saved(tmp_path, content, name)
    (tmp_path / "c/loop").symlink_to(tmp_path)
    with zipfile.ZipFile(tmp_path / "f.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("in/g.csv.gz", gzip.compress(table(2005)))
        archive.writestr("__MACOSX/in/g.csv", table(1900))
    batch = read(tmp_path)
    assert batch.records["year"].to_list() == [2001, 2002, 2003, 2004, 2005]
    assert batch.records["source"][-1] == "f.zip/in/g.csv.gz"
    reasons = [reason[:19] for reason in batch.skipped]
    assert reasons == ["paper.pdf is a docu", "words.txt has no ye", "The results of term"]


def test_patterns_lists_and_urls(tmp_path):
    odd = saved(tmp_path, table(2001), "a [1].csv")
    saved(tmp_path, table(2002), "sub/b.csv")
    assert years(odd) == years(f"{tmp_path}/*.csv") == [2001]
    assert years(f"{tmp_path}/**/*.csv") == years([odd, tmp_path / "sub"]) == [2001, 2002]
    fsspec.filesystem("memory").pipe("/readers/a.csv", table(2003))
    assert years("memory://readers") == [2003]


def test_names_hold_no_secrets():
    assert public_name("https://me:p@ss@host/a.csv?token") == "https://host/a.csv"
    assert public_name("s3://bucket/part-?.csv") == "s3://bucket/part-?.csv"


@pytest.mark.parametrize(
    ("given", "message"),
    [("missing.csv", "does not exist"), ("*.csv", "holds no files"), ("", "holds no files")],
)
def test_nothing_to_read(tmp_path, given, message):
    with pytest.raises(InputError, match=message):
        find_sources([tmp_path / given])


def test_an_archive_may_expand_only_so_far(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "_SMALL_BYTES", 2**16)
    content = table(2001) + b"\n" * 2**20
    with zipfile.ZipFile(tmp_path / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.csv", content)
    for path in (tmp_path / "a.zip", saved(tmp_path, gzip.compress(content))):
        with pytest.raises(InputError, match="more than 250 times its size"):
            read(path)


def test_texts_are_dated_by_their_names_or_folders(tmp_path):
    wanted = {
        "1790-Washington-1.txt": "1790",
        "1850/letter.txt": "1850",
        "25.12.1901.txt": "1901-12-25",
        "doc_1234_1995.txt": "1995",
        "note 20190305.md": "2019-03-05",
        "speech_March_1933.txt": "1933-03",
        "undated.txt": None,
    }
    for name in [*wanted, "README.txt"]:
        saved(tmp_path, "[Applause.] Friends, citizens:\nIN this year, we meet.", name)
    batch = read(tmp_path)
    found = batch.records.select("source", "date").rows()
    assert found == list(wanted.items())
    assert set(batch.records["abstract"]) == {
        "[Applause.] Friends, citizens:\nIN this year, we meet."
    }
    assert "README.txt" in batch.skipped[0]


def test_an_export_with_a_year_in_its_name_is_no_plain_text(tmp_path):
    assert years(saved(tmp_path, table(2001), "search 2024.txt")) == [2001]
    with pytest.raises(InputError, match="no year column"):
        read(saved(tmp_path, "Title\tWhere\n" + "A\tB\n" * 5, "search 2024.txt"))


GRID = [["term", "2019"], ["café, x", "1,5"], [], ["b", "2"]]


@pytest.mark.parametrize(
    "content",
    [
        'term,2019\n"café, x","1,5"\n\nb,2\n',
        "term;2019;\r\ncafé, x;1,5;\r\n;;\r\nb;2;\r\n".encode("cp1252"),
        "\tterm\t2019\n\tcafé, x\t1,5\n\n\tb \t 2".encode("utf-16"),
    ],
)
def test_grids_as_people_save_them(tmp_path, content):
    assert read_grid(saved(tmp_path, content)) == GRID


def test_a_grid_in_a_workbook(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a") as book:
        sheet = book.add_worksheet()
        for number, row in enumerate(GRID):
            sheet.write_row(number, 1, [int(cell) if cell.isdigit() else cell for cell in row])
    assert read_grid(tmp_path / "a") == GRID


@pytest.mark.parametrize(
    ("content", "rows"),
    [
        ("sep=;\na,b;c\n", [[], ["a,b", "c"]]),
        ("a,b\nc,d; e\nf,g; h\n", [["a", "b"], ["c", "d; e"], ["f", "g; h"]]),
        ("a;1,5\nb;2,5\n", [["a", "1,5"], ["b", "2,5"]]),
        ("mean\nvariance, analysis of\nmode\n", [["mean"], ["variance, analysis of"], ["mode"]]),
        ('a\tb\n"c\td\ne\tf', [["a", "b"], ['"c', "d"], ["e", "f"]]),
        ("```csv\nslate\xa0roof\n```\n", [[], ["slate roof"], []]),
        ("Gödel\n".encode("cp1252"), [["Gödel"]]),
    ],
)
def test_lists_and_stray_marks(tmp_path, content, rows):
    assert read_grid(saved(tmp_path, content)) == rows


@pytest.mark.parametrize(
    ("content", "rows"),
    [
        ("My topics\nMarch 2024\n\nLabel;Terms\nA;b, c\n", [["Label", "Terms"], ["A", "b, c"]]),
        ("sep=,\nlabel,terms\nA,b; c\n", [["label", "terms"], ["A", "b; c"]]),
        ("My list\n\nterms\nmoss\n", [["terms"], ["moss"]]),
        ("moss\nterms\nfern\n", [["moss"], ["terms"], ["fern"]]),
    ],
)
def test_titles_above_the_header_of_a_rule_file(tmp_path, content, rows):
    assert list(filter(None, read_grid(saved(tmp_path, content), ("label", "terms")))) == rows


def test_text_loses_its_mark_and_line_ends(tmp_path):
    assert read_text(saved(tmp_path, "é\r\nb\r".encode("utf-16"))) == "é\nb\n"


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_a_list_of_one_word(tmp_path, encoding):
    for word in "café niño it’s œuvre fête São Ångström".split():
        assert read_grid(saved(tmp_path, f"{word}\n".encode(encoding))) == [[word]]


def test_a_list_in_another_code_page_must_show_it(tmp_path):
    words = ["研究", "分析", "方法"]
    assert read_grid(saved(tmp_path, "\n".join(words).encode("gbk"))) == [[x] for x in words]
    # In Windows-1250 these bytes are "Tčne".
    with pytest.raises(InputError, match=r"too short to show what it is\. Save it as UTF-8"):
        read_grid(saved(tmp_path, "Tène\n".encode("cp1252")))


def test_frames_that_read_differently_have_different_digests():
    dated = [pd.DataFrame({"title": ["A"]}, pd.to_datetime([year])) for year in ("2001", "2002")]
    odd = [pl.DataFrame([pl.Series("title", [x], pl.Object)]) for x in "AB"]
    frames = [*dated, dated[0].rename(columns={"title": "abstract"}), *odd]
    assert len({find_sources([frame])[0].digests()[0][1] for frame in frames}) == 5
