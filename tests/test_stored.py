"""What each format version stored still opens whole. The samples are never written again."""

import shutil
from pathlib import Path

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import termtide as tt

SAMPLES = sorted((Path(__file__).parent / "stored").iterdir())
pytestmark = pytest.mark.parametrize("run", SAMPLES, ids=lambda path: path.name)


def test_the_corpus(run):
    stored = pl.read_parquet(run / "corpus.parquet")
    opened = tt.read_corpus(run / "corpus.parquet").to_frame()
    assert stored["excluded"].drop_nulls().sort().to_list() == ["duplicate", "undated"]
    assert_frame_equal(opened.select(stored.columns), stored)


def test_the_term_table(run):
    stored = pl.read_parquet(run / "tables/terms.parquet")
    opened = tt.read_term_table(run)
    assert_frame_equal(opened.to_frame()[:, :7], stored[:, :7])
    assert set(opened.selection().terms["key"]) == set(stored.filter("selected")["key"])
    assert opened.settings.ngrams == (1, 2)


def test_the_settings(run):
    again = tt.analyze(config=run / "settings.toml")
    assert (again.settings.ngrams, again.settings.period) == ((1, 2), "2y")
    assert_frame_equal(again.table.to_frame()[:, :5], tt.read_term_table(run).to_frame()[:, :5])


def test_the_output_folder(run, tmp_path):
    opened = tt.open_run(shutil.copytree(run, tmp_path / "out"))
    assert_frame_equal(opened.table.to_frame()[:, :5], tt.read_term_table(run).to_frame()[:, :5])
    assert opened.corpus.summary.excluded["duplicate"] == 1
    term, documents = opened.table.terms["term", "documents"].row(0)
    assert tt.trace_term(tmp_path / "out", term).to_frame()["documents"].sum() == documents
