"""The app's guards, and what it keeps, against its own server on loopback."""

import io
import socket
import time
import zipfile
from pathlib import Path
from urllib.parse import urlsplit

import polars as pl
import pytest
import small_field
from harvest_server import Services
from running_app import Refused, as_process, on_thread

import termtide as tt
from termtide.app import project

PAPERS = small_field.papers()


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    """Writing a folder is the dearest step, so this server does it only when a test asks."""
    with pytest.MonkeyPatch.context() as patch, on_thread(tmp_path_factory.mktemp("home")) as app:
        patch.setattr(project, "QUIET_SECONDS", 3600)
        yield app
        patch.setattr(project.Project, "_save", lambda *_: None)


def begin(app, name="field", papers=PAPERS):
    id = app.post("create", name=name)
    app.post(f"{id}/add", names=[app.upload(id, "papers.csv", papers.write_csv())])
    app.post(f"{id}/configure", options={"only": ["bursts"]})
    app.post(f"{id}/analyse")
    assert app.settled(id)["error"] is None
    return id, Path(app.get(f"{id}/status")["folder"])


@pytest.fixture(scope="module")
def id(app):
    return begin(app)[0]


def labels(folder):
    return set(pl.read_csv(folder / "tables/topics.csv")["label"])


def listed(app, id, which, holding=""):
    assert app.settled(id)["error"] is None
    rows = app.get(f"{id}/terms", list=which, holding=holding)["rows"]
    return {row["name"]: row["target"] for row in rows}


@pytest.mark.parametrize("path", ["/", "/start", "/wrong/start", "/%C3%A9/", "/app.js"])
def test_nothing_is_served_without_the_secret(app, path):
    assert app.client.get(f"http://{urlsplit(app.address).netloc}{path}").status_code == 403


@pytest.mark.parametrize(
    "header", [{"Host": "example.org"}, {"Origin": "http://example.org"}, {"Origin": "null"}]
)
def test_other_hosts_and_origins_are_refused(app, header):
    assert app.client.get("start").status_code == 200
    assert app.client.get("start", headers=header).status_code == 403
    assert app.client.post("create", json={"name": "x"}, headers=header).status_code == 403


@pytest.mark.parametrize("name", ["../../../out.csv", "/out.csv", "..\\..\\out.csv", "C:/out.csv"])
def test_an_upload_stays_among_the_inputs(app, name):
    id = app.post("create", name="../escape")
    folder = Path(app.get(f"{id}/status")["folder"])
    app.upload(id, name, "text")
    assert folder.parent.name == "termtide"
    assert [
        path for path in folder.parents[2].rglob("*out.csv") if "inputs" not in path.parts
    ] == []


def test_nothing_outside_the_project_is_read_or_served(app, id, tmp_path):
    (tmp_path / "private.csv").write_text("year,title\n2020,Private\n")
    for options in {"glossary": str(tmp_path / "private.csv")}, {"scheduler": "x"}:
        with pytest.raises(Refused, match="no setting"):
            app.post(f"{id}/configure", options=options)
    other = app.post("create", name="other")
    app.post(f"{other}/add", names=[str(tmp_path / "private.csv"), "inputs/../../field"])
    assert app.settled(other)["inputs"] == []
    assert app.client.get(f"{id}/%2E%2E%2Fsettings.toml").status_code == 404
    with pytest.raises(Refused, match="no such project"):
        app.get("elsewhere/status")


def test_too_large_an_upload_is_refused_before_it_is_sent(app, id):
    address = urlsplit(app.address)
    with socket.create_connection((address.hostname, address.port), timeout=30) as connection:
        head = f"PUT {address.path}{id}/upload?name=a.csv HTTP/1.1\r\nHost: {address.netloc}\r\n"
        connection.sendall(f"{head}Content-Length: {2**34}\r\n\r\n".encode())
        assert connection.recv(100).startswith(b"HTTP/1.1 413")
    endless = (b" " * 2**16 for _ in range(20))
    assert app.client.post(f"{id}/configure", content=endless).status_code == 413


def test_exports_of_one_name_are_all_kept(app):
    id = app.post("create", name="same")
    names = [app.upload(id, "savedrecs.txt", text) for text in ("one", "two", "one")]
    assert names == ["inputs/savedrecs.txt", "inputs/savedrecs (2).txt", "inputs/savedrecs.txt"]


def test_failures_are_sentences(app, id):
    with pytest.raises(Refused, match="first year must not be after"):
        app.post(f"{id}/configure", options={"years": "2020:2000"})
    with pytest.raises(Refused, match="no topic named"):
        app.edit(id, "topic", "hide", ["gone"])
    with pytest.raises(Refused, match="control character"):
        app.edit(id, "term", "rename", ["quantum dot"], ["a\tb"])
    bad = app.post("create", name="bad")
    app.post(f"{bad}/add", names=[app.upload(bad, "a.csv", "colour,size\nred,1\n")])
    assert "a.csv" in app.settled(bad)["error"]
    assert app.get(f"{id}/status")["is_current"]


def test_papers_are_paged_and_exported_whole(app, id):
    holds = pl.col("abstract").str.contains
    wanted = PAPERS.filter(holds("quantum dot") | holds("vacuum tube"), pl.col("year") >= 2005)
    asked = {"query": "quantum dots OR vacuum tube", "start": "2005"}
    page = app.get(f"{id}/papers", **asked, page=1)
    assert page["total"] == wanted.height
    assert [row["id"] for row in page["rows"]] == wanted["id"][25:50].to_list()
    assert {row["mention"].lower() for row in page["rows"]} <= {"quantum dot", "vacuum tube"}
    table = pl.read_csv(io.BytesIO(app.get(f"{id}/papers", **asked, format="csv")))
    assert table["id"].equals(wanted["id"])
    folder = Path(app.get(f"{id}/status")["folder"])
    (folder.parent / "found.ris").write_bytes(app.get(f"{id}/papers", **asked, format="ris"))
    assert tt.read_corpus(folder.parent / "found.ris").to_frame()["title"].equals(wanted["title"])


def test_a_query_becomes_a_project_or_one_side_of_a_comparison(app, id):
    part = app.post(f"{id}/subset", query="NOT punched card", name="No cards")
    app.post(f"{id}/compare", query="punched card", other="NOT punched card")
    others = PAPERS.remove(pl.col("abstract").str.contains("punched card"))
    assert app.settled(part)["error"] is app.settled(id)["error"] is None
    assert app.get(f"{part}/reading")["summary"].startswith(f"{others.height} of {others.height}")
    assert b"vacuum tube" in app.get(f"{id}/comparison")


def test_the_map_comes_as_vosviewers_two_files(app, id):
    with zipfile.ZipFile(io.BytesIO(app.get(f"{id}/vosviewer"))) as files:
        assert sorted(files.namelist()) == ["map.txt", "network.txt"]
        assert b"quantum dot" in files.read("map.txt")


def test_quick_edits_all_count_and_can_be_undone(app, id):
    folder = Path(app.saved(id)["folder"])
    before = labels(folder)
    app.edit(id, "topic", "rename", ["quantum dot"], ["=Dots"])
    app.edit(id, "topic", "merge", ["vacuum tube"], ["punched card"])
    app.edit(id, "topic", "hide", ["cloud service"])
    assert app.saved(id)["undo"] == "hide “cloud service”"
    assert labels(folder) == {"'=Dots", "punched card", "neural network"}
    with pytest.raises(Refused, match="A hidden topic is named"):
        app.edit(id, "topic", "rename", ["=Dots"], ["cloud service"])
    app.edit(id, "topic", "rename", ["=Dots"], ["Dots"])
    app.edit(id, "topic", "split", ["punched card"], ["vacuum tube"])
    app.edit(id, "topic", "reset", ["cloud service"])
    assert set(listed(app, id, "edits")) == {"Dots", "punched card", "vacuum tube"}
    page = app.get(f"{id}/report").decode()
    assert ">Dots</a>" in page and ">cloud service</a>" in page
    for _ in range(6):
        app.post(f"{id}/undo")
    assert app.saved(id)["undo"] is None
    assert labels(folder) == before and not any((folder / "edits").iterdir())


def test_a_terms_variants_follow_its_edits(app):
    defined = pl.col("abstract").str.replace("quantum dot", "quantum dot (QD), and a QD")
    id, _ = begin(app, papers=PAPERS[300:].with_columns(defined))
    assert listed(app, id, "merged") == {"QD": "quantum dot"}
    app.edit(id, "term", "rename", ["quantum dot"], ["Quantum Dots"])
    assert listed(app, id, "merged") == {"QD": "Quantum Dots"}
    for action in ("hide", "stop"):
        app.edit(id, "term", action, ["Quantum Dots"])
        assert not {"QD", "Quantum Dots", "quantum dot"} & set(listed(app, id, "terms", "q"))
        app.post(f"{id}/undo")
        app.settled(id)


def test_own_lists_join_the_edits_and_no_edit_can_stop_the_analysis(app, id):
    pairs = "label\treplace by\nkaban\tkabet\nkabet\tkabol\nloban\t\n"
    app.upload(id, "mine.txt", pairs, list="thesaurus")
    app.upload(id, "stop.txt", "tube\n", list="stop_words")
    with pytest.raises(Refused, match=r"^odd\.txt is no thesaurus"):
        app.upload(id, "odd.txt", "one\ntwo\n", list="thesaurus")
    with pytest.raises(Refused, match="holds no word"):
        app.edit(id, "term", "rename", ["miban"], ["?"])
    app.edit(id, "term", "merge", ["kabol"], ["kaban"])
    assert listed(app, id, "edits") == {"tube": "", "loban": "", "kabet": "kabol", "kabol": "kaban"}
    assert listed(app, id, "merged") == {"kabet": "kaban", "kabol": "kaban"}
    assert listed(app, id, "terms", "tube") == listed(app, id, "terms", "loban") == {}
    for _ in range(3):
        app.post(f"{id}/undo")


def test_newer_records_keep_the_edits_and_tell_what_changed(app):
    id, folder = begin(app)
    app.edit(id, "topic", "rename", ["quantum dot"], ["Dots"])
    newer = small_field.papers(1, years=[2020, 2021], phrases={"solar sail": lambda _: 0.6})
    app.post(f"{id}/add", names=[app.upload(id, "papers.csv", newer.write_csv())])
    app.post(f"{id}/analyse")
    news = " ".join(app.saved(id)["news"])
    assert "880 documents, where there were 800" in news and "solar sail" in news
    assert "Dots" in labels(folder)


def test_a_harvest_adds_its_records_and_can_be_repeated(app, monkeypatch):
    id = app.post("create", name="fetched")
    with Services() as services:
        for name, value in services.environment.items():
            monkeypatch.setenv(name, value)
        for _ in range(2):
            app.post(f"{id}/harvest", source="crossref", query="", issn="0006-3444")
            assert app.settled(id)["error"] is None
    assert app.get(f"{id}/reading")["summary"].startswith("23 of 46 records")
    assert [count for _, count in app.get(f"{id}/values", column="venue")] == [23]


def test_results_are_saved_when_the_user_pauses(app, id, monkeypatch):
    monkeypatch.setattr(project, "QUIET_SECONDS", 0.1)
    app.edit(id, "topic", "rename", ["vacuum tube"], ["Valves"])
    app.settled(id)
    while (status := app.get(f"{id}/status"))["is_saving"]:
        time.sleep(0.05)
    assert "Valves" in labels(Path(status["folder"]))


def test_a_kill_a_full_disk_or_a_move_loses_no_edit_and_no_result(tmp_path):
    psutil, resource = pytest.importorskip("psutil"), pytest.importorskip("resource")
    if not hasattr(resource, "prlimit"):
        pytest.skip("needs to limit another process's files")
    PAPERS.write_csv(tmp_path / "papers.csv")
    tt.analyze(tmp_path / "papers.csv", only="bursts").save(folder := tmp_path / "out")
    before = labels(folder)
    with as_process(tmp_path, folder) as app:
        app.settled(id := app.get("start")["first"])
        sockets = psutil.Process(app.pid).net_connections()
        assert [each.laddr.ip for each in sockets if each.status == "LISTEN"] == ["127.0.0.1"]
        with on_thread(tmp_path, folder) as other, pytest.raises(Refused, match="in another"):
            other.get(f"{id}/status")
        resource.prlimit(app.pid, resource.RLIMIT_FSIZE, (150, 5000))
        with pytest.raises(Refused, match="Your work so far is intact"):
            app.edit(id, "topic", "hide", ["cloud service"])
        resource.prlimit(app.pid, resource.RLIMIT_FSIZE, (5000, 5000))
        app.edit(id, "topic", "rename", ["quantum dot"], ["Dots"])
        assert "Earlier results are untouched" in app.saved(id)["error"]
        assert labels(folder) == before and b">Dots</a>" in app.get(f"{id}/report")
        app.edit(id, "topic", "hide", ["vacuum tube"])
    with on_thread(tmp_path, folder) as app:
        assert app.settled(id)["error"] is None
    assert labels(folder) == before - {"quantum dot", "vacuum tube"} | {"Dots"}

    (tmp_path / "papers.csv").unlink()
    with on_thread(tmp_path, folder := folder.rename(tmp_path / "sent")) as app:
        app.settled(id := app.get("start")["first"])
        app.post(f"{id}/undo")
        assert app.settled(id)["error"] is None
    assert labels(folder) == before - {"quantum dot"} | {"Dots"}
