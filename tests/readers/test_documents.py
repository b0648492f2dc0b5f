"""Folders of documents, archives and addresses, and the names that results may show."""

import io
import tarfile
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import docx
import polars as pl
import pytest
from reading import read, saved

import termtide as tt
from termtide.readers import downloads, files


def pdf(*pages):
    """Each page is a list of lines."""
    kids = " ".join(f"{4 + 2 * n} 0 R" for n in range(len(pages)))
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>",
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
    ]
    for n, lines in enumerate(pages):
        text = (
            "BT /F 12 Tf 14 TL 50 700 Td " + " ".join(f"({line}) Tj T*" for line in lines) + " ET"
        )
        objects += [
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents {5 + 2 * n} 0 R"
            "/Resources<</Font<</F 3 0 R>>>>>>",
            f"<</Length {len(text)}>>\nstream\n{text}\nendstream",
        ]
    body = "".join(f"{n} 0 obj\n{one}\nendobj\n" for n, one in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer\n<</Root 1 0 R>>\n%%EOF".encode()


def table(*years):
    return "year,title\n" + "".join(f"{year},A study of moss in {year}\n" for year in years)


def test_a_folder_of_pdf_and_word_files(tmp_path):
    page = ["We measured lichen on forty roofs, and photo-", "graphed it."]
    saved(tmp_path, pdf(page, ["It grows faster in the shade of trees."]), "1990 a.pdf")
    saved(tmp_path, pdf([], ["2"]), "1991 scan.pdf")
    document = docx.Document()
    document.add_paragraph("Moss ").add_run("grows.").bold = True
    document.add_table(1, 1).cell(0, 0).text = "So do ferns."
    document.save(tmp_path / "1992 b.docx")
    batch = read(tmp_path)
    assert batch.records.select("year", "abstract").rows() == [
        (
            1990,
            "We measured lichen on forty roofs, and photographed it.\n"
            "It grows faster in the shade of trees.",
        ),
        (1992, "Moss grows.\n\nSo do ferns."),
    ]
    assert [reason[:36] for reason in batch.skipped] == ["1991 scan.pdf is a scan without text"]


def test_running_heads_page_numbers_and_stamps_are_no_text(tmp_path):
    stamp = ["Downloaded from the Harbour Library", "on 5 March 2024"]
    bodies = [
        "Lichen grows on old slate",
        "roofs, and it was photo-",
        "graphed in the shade,",
        "twice.",
    ]
    heads = ["{} Roof Studies", "Ada Quill {}"] * 2
    pages = [[head.format(9 + n), bodies[n], *stamp] for n, head in enumerate(heads)]
    saved(tmp_path, pdf(*pages), "1990.pdf")
    saved(tmp_path, "\f".join(map("\n".join, pages)), "1991.txt")
    saved(tmp_path, pdf(stamp, stamp), "1992.pdf")
    batch = read(tmp_path)
    whole = "Lichen grows on old slate roofs, and it was photographed in the shade, twice."
    assert [" ".join(text.split()) for text in batch.records["abstract"]] == [whole] * 2
    assert "1992.pdf is a scan" in batch.skipped[0]


@pytest.mark.parametrize(("name", "papers"), [("a.csv", 1), ("library.ris", 5)])
def test_a_paper_beside_exports_is_no_record(tmp_path, name, papers):
    saved(tmp_path, table(2001), name)
    for n in range(papers):
        saved(tmp_path, pdf(["We measured lichen on forty roofs."]), f"{1200 + n}/Quill 1990.pdf")
    batch = read(tmp_path)
    assert batch.records["year"].to_list() == [2001]
    assert "among exports" in batch.skipped[0]
    assert read(tmp_path / "*/*.pdf").records["year"].to_list() == [1990] * papers


@pytest.mark.parametrize(
    ("name", "date"),
    [
        ("2010/speech_1801.txt", "2010"),
        ("2015/1501.03763.txt", "2015"),
        ("2010/letters/May 2010.txt", "2010-05"),
        ("2010/05/letter.txt", "2010-05"),
        ("2024/1933-03-04 speech.txt", "1933-03-04"),
        ("1930-1939/speech 1934.txt", "1934"),
    ],
)
def test_a_year_folder_wins_over_a_number_in_a_name(tmp_path, name, date):
    saved(tmp_path / "texts", "We meet.", name)
    for given in (tmp_path / "texts", tmp_path / "texts" / name.partition("/")[0]):
        assert read(given).records["date"].to_list() == [date]


def tar(path, contents):
    with tarfile.open(path, f"w:{path.suffix[1:]}".removesuffix("tar")) as archive:
        for name, content in contents.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content.encode()))
    return path


@pytest.mark.parametrize("suffix", ["tar", "gz", "bz2", "xz"])
def test_tar_archives(tmp_path, suffix):
    contents = {"./b/a.csv": table(2001), "./._a.csv": "x", "./a.csv": table(2002)}
    batch = read(tar(tmp_path / f"x.{suffix}", contents))
    wanted = [(f"x.{suffix}/b/a.csv", 2001), (f"x.{suffix}/a.csv", 2002)]
    assert (batch.records.select("source", "year").rows(), batch.skipped) == (wanted, ())


def test_a_tar_archive_may_expand_only_so_far(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "_SMALL_BYTES", 2**16)
    with pytest.raises(tt.InputError, match="more than 250 times its size"):
        read(tar(tmp_path / "a.gz", {"a.csv": "\n" * 2**20}))


def test_an_address_on_the_web(tmp_path, monkeypatch):
    class Quiet(SimpleHTTPRequestHandler):
        def log_message(self, *message):
            pass

    saved(tmp_path, table(2001), "my papers.csv")
    monkeypatch.setenv("no_proxy", "*")
    with HTTPServer(("127.0.0.1", 0), partial(Quiet, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        site = f"http://127.0.0.1:{server.server_port}"
        records = read(f"{site}/my%20papers.csv?token=1").records
        assert records.select("source", "year").rows() == [("my papers.csv", 2001)]
        with pytest.raises(tt.InputError, match=r"/b\.csv cannot be fetched \(404"):
            read(f"{site}/b.csv?token=1")
        monkeypatch.setattr(downloads, "DOWNLOAD_BYTES", 10)
        with pytest.raises(tt.InputError, match="larger than the limit"):
            read(f"{site}/my%20papers.csv")
        server.shutdown()


def test_results_hold_file_names_and_nothing_of_the_neighbours(tmp_path):
    folder = tmp_path / "secret project"
    saved(folder, table(2001) + "stray\n", "a.csv")
    saved(folder, "Salary of Quill,Account\n1,2\n", "pay.csv")
    corpus = tt.read_corpus(folder)
    shown = repr((corpus.warnings, corpus.inputs, corpus.to_frame().rows()))
    assert "pay.csv has no year column" in shown
    assert not any(word in shown for word in ("secret", "Salary", tmp_path.name))


def test_files_of_one_name_are_told_apart(tmp_path):
    paths = [saved(tmp_path, table(2001), name) for name in ("x/w/a.csv", "y/w/a.csv", "v/a.csv")]
    assert read(*paths[1:]).records["source"].to_list() == ["w/a.csv", "v/a.csv"]
    assert read(*paths).records["source"].n_unique() == 3


@pytest.mark.parametrize("first", ["a.csv", "../a.csv"])
def test_a_folder_of_results_hides_no_export(tmp_path, first):
    folder = tmp_path / "out"
    for name in ("summary.json", "tables/periods.csv", "topics.suggested.csv"):
        saved(folder, table(1900), name)
    tt.read_corpus(saved(folder, table(2001, 2002), first)).save(folder / "corpus.parquet")
    saved(folder, table(2003), "b.csv")
    batch = read(folder)
    assert (sorted(batch.records["year"]), batch.skipped) == ([2001, 2002, 2003], ())
    assert [note[:20] for note in batch.notes] == ["a.csv is read itself"] * (first == "a.csv")


@pytest.mark.parametrize("name", ["a.csv", "a.parquet"])
def test_saving_never_replaces_an_export(tmp_path, name):
    path, frame = tmp_path / name, pl.DataFrame({"year": [2019], "title": "Moss", "mine": 1})
    (frame.write_csv if name == "a.csv" else frame.write_parquet)(path)
    before = path.read_bytes()
    for given in (path, tmp_path):
        with pytest.raises(tt.InputError, match="is among the inputs"):
            tt.read_corpus(given).save(path)
    assert path.read_bytes() == before
