"""A real Dask cluster on loopback, with its workers in processes of their own."""

import logging
import os
import signal
import socket
import subprocess
import sys

import generate
import pytest
from polars.testing import assert_frame_equal

import termtide as tt
from termtide.concordance import index
from termtide.corpus import loading
from termtide.workers import cluster

distributed = pytest.importorskip("distributed")


@pytest.fixture(scope="module")
def client():
    with (
        distributed.LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            silence_logs=logging.CRITICAL,
        ) as local,
        distributed.Client(local) as client,
    ):
        yield client


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("corpus")
    for number, part in enumerate(generate.generate(2000, seed=1).iter_slices(500)):
        part.write_parquet(folder / f"{number}.parquet")
    return folder


def test_a_cluster_gives_the_same_table_when_a_worker_is_killed(client, folder, monkeypatch):
    alone = tt.count_terms(tt.read_corpus(folder))
    monkeypatch.setattr(loading, "SHARD_BYTES", 200_000)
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
    assert len(corpus.texts) > 4
    assert_frame_equal(spread.to_frame(), alone.to_frame(), check_exact=True)
    assert_frame_equal(spread.terms, alone.terms, check_exact=True)
    groups = [[key] for key in alone.terms["key"][:50]]
    assert_frame_equal(spread.concordance.examples(groups), alone.concordance.examples(groups))


def test_errors_arrive_whole(client, tmp_path):
    (tmp_path / "papers.csv").write_text("title,source\nTides,Nature\n")
    with pytest.raises(tt.InputError, match="no year column"):
        tt.read_corpus(tmp_path / "papers.csv", scheduler=client)


def test_the_command_writes_the_same_tables_through_an_address(client, folder, tmp_path):
    command = [sys.executable, "-m", "termtide", "analyze", folder, "--scheduler"]
    subprocess.run([*command, client.scheduler.address, "-o", tmp_path / "spread"], check=True)
    tt.analyze(folder).save(tmp_path / "alone")
    tables = {
        run: {file.name: file.read_bytes() for file in (tmp_path / run / "tables").glob("*.csv")}
        for run in ("spread", "alone")
    }
    assert "bursts.csv" in tables["alone"]
    assert tables["spread"] == tables["alone"]


def test_a_missing_scheduler_is_named(monkeypatch, tmp_path):
    monkeypatch.setattr(cluster, "_PATIENCE", 0.2)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(tt.SettingError, match="no Dask scheduler"):
            tt.read_corpus(tmp_path, scheduler=f"tcp://127.0.0.1:{closed.getsockname()[1]}")
