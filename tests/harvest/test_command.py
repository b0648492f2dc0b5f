import subprocess
import sys

import polars as pl
import pytest

import termtide as tt
from termtide.harvesting import harvest


@pytest.mark.parametrize("source", ["pubmed"])
def test_the_command_writes_a_corpus(source, output, server):
    command = ["harvest", source, "--issn", "0006-3444", "--years", "2000:2009", "-o", output]
    done = subprocess.run(
        [sys.executable, "-m", "termtide", *command], capture_output=True, text=True, check=True
    )
    assert "Received 23 of 23 records promised" in done.stdout
    assert tt.read_corpus(output).to_frame().height == 23


def test_a_harvest_is_counted_by_year(source, output, server):
    harvest(source, "tides", output)
    table = tt.count_terms(output)
    years = pl.Series([paper.day.year for paper in server.papers]).value_counts().sort("")
    assert table.to_frame().filter(key="tide")["documents"].to_list() == years["count"].to_list()
