"""A real Dask cluster on loopback, with its workers in processes of their own."""

import logging
import os
import signal
import socket

import polars as pl
import pytest
from polars.testing import assert_frame_equal
from themed_papers import NAMES, papers

import termtide as tt
from termtide.concordance import index
from termtide.corpus import loading
from termtide.workers import cluster

dask = pytest.importorskip("dask")
distributed = pytest.importorskip("distributed")
NEW = NAMES[0]


@pytest.fixture(scope="module")
def client():
    options = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": logging.CRITICAL}
    options["scheduler_kwargs"] = {"dashboard_address": "127.0.0.1:0"}  # Any free port.
    # Dask's profiler and its watch on the event loop would take a good part of the time.
    quiet = {"distributed.worker.profile.enabled": False, "distributed.admin.tick.interval": "1s"}
    with (
        dask.config.set(quiet),
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, **options) as local,
        distributed.Client(local) as client,
    ):
        yield client


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Papers with people and a new subject. The second file has copies of some, with citations."""
    number, truth = pl.int_range(pl.len()), pl.col("truth")
    frame = papers(900, weights=lambda name, year: max(0, year - 2016) / 3 if name == NEW else 1)
    frame = frame.select(
        "year",
        "title",
        "abstract",
        venue=pl.format("Journal of {}", number % 3),
        authors=pl.format("{}, {}.", truth.str.to_titlecase(), number % 5),
        keywords=truth,
    )
    folder = tmp_path_factory.mktemp("corpus")
    frame.write_parquet(folder / "a.parquet")
    frame.gather_every(2).with_columns(citations=number).write_parquet(folder / "b.parquet")
    return folder


@pytest.fixture(scope="module")
def alone(folder):
    return tt.analyze(folder)


@pytest.fixture(autouse=True)
def _small_shards(monkeypatch):
    monkeypatch.setattr(loading, "SHARD_BYTES", 400_000)
    monkeypatch.setattr(loading, "KEYED_RECORDS", 700)


def test_the_whole_job_gives_the_same_results(client, folder, alone, tmp_path):
    spread, saved = tt.analyze(folder, scheduler=client.scheduler.address), []
    assert len(spread.corpus.texts) > 1
    assert spread.corpus.summary.excluded["duplicate"] == 450
    for name, run in {"spread": spread, "alone": alone}.items():
        run.save(tmp_path / name)
        files = [tmp_path / name / "report.html", *(tmp_path / name / "tables").glob("*.csv")]
        saved.append({file.stem: file.read_text("utf-8") for file in files})
    assert saved[0] == saved[1]
    for name in ("bursts", "themes", "document_themes", "actors", "emerging", "examples"):
        assert saved[0][name].count("\n") > 1, name
    records = pl.read_parquet(tmp_path / "spread/corpus.parquet")
    assert_frame_equal(records, alone.corpus.to_frame())
    one, other = (vars(tt.trace_term(run, NEW).profile) for run in (spread, alone))
    frames = [name for name, value in one.items() if isinstance(value, pl.DataFrame)]
    assert len(frames) > 3
    for name in frames:
        assert_frame_equal(one[name], other[name], check_exact=True)
    spread.corpus.workers.client.close()


def test_errors_arrive_whole(client, tmp_path):
    (tmp_path / "papers.csv").write_text("title,source\nTides,Nature\n")
    with pytest.raises(tt.InputError, match="no year column"):
        tt.read_corpus(tmp_path / "papers.csv", scheduler=client)


def test_a_killed_worker_changes_nothing(client, folder, alone, monkeypatch):
    build, killed = index.build_vocabulary, []

    def kill_then_build(*arguments):
        holdings = client.has_what()
        busiest = max(holdings, key=lambda worker: len(holdings[worker]))
        killed.append(client.run(os.getpid, workers=[busiest])[busiest])
        os.kill(killed[0], signal.SIGKILL)
        return build(*arguments)

    monkeypatch.setattr(index, "build_vocabulary", kill_then_build)
    corpus = tt.read_corpus(folder, scheduler=client)
    spread = tt.count_terms(corpus)
    assert killed
    assert_frame_equal(spread.to_frame(), alone.table.to_frame(), check_exact=True)
    assert_frame_equal(corpus.to_frame(), alone.corpus.to_frame())


def test_a_missing_scheduler_is_named(monkeypatch, tmp_path):
    monkeypatch.setattr(cluster, "_PATIENCE", 0.2)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(tt.SettingError, match="no Dask scheduler"):
            tt.read_corpus(tmp_path, scheduler=f"tcp://127.0.0.1:{closed.getsockname()[1]}")
