"""The dates and names in the findings and the methods."""

import numpy as np
import polars as pl
import pytest
from page_samples import methods_of, papers, sentences_of

import termtide as tt
from termtide.analysis.timeline import Timeline
from termtide.report import render_page
from termtide.report.figures.catalogue import figures_of


def timeline(labels, times):
    return Timeline(pl.DataFrame({"period": labels, "time": [float(time) for time in times]}))


@pytest.mark.parametrize(
    ("labels", "times", "dates", "in_full"),
    [
        (["1990", "1991"], [1990, 1991], "1990–1991", "1990–1991"),
        (["1790-1794", "1795-1799"], [1792, 1797], "1790–1799", "1790–1799"),
        (
            [*list("1234"), "5B"],
            [1901.7, 1903, 1905, 1907, 1909],
            "1901–1909",
            "1901–1909 [1 to 5B]",
        ),
        (list("123456789"), range(1, 10), "1–9", "1–9"),
        (["Grant", "Hayes"], [1872, 1878], "Grant to Hayes", "Grant to Hayes"),
    ],
)
def test_periods_are_given_in_years_where_these_are_known(labels, times, dates, in_full):
    assert timeline(labels, times).dates(labels[0], labels[-1]) == dates
    assert timeline(labels, times).dates_in_full(labels[0], labels[-1]) == in_full


def test_a_run_by_volume_is_dated_as_one_by_year(analysis):
    frame = papers().with_columns(volume=pl.col("year") - 1950)
    by_volume = tt.analyze(frame, period="volume", only="bursts", strip_markup=False)
    analysis = tt.analyze(analysis.table, only="bursts")
    html = render_page(by_volume)
    assert (
        sentences_of(html)["How it changed"]
        == sentences_of(render_page(analysis))["How it changed"]
    )
    assert "Each volume was a period" in methods_of(html)[0][0]
    assert "headings" not in methods_of(html)[0][0]


def test_a_term_that_bursts_twice_is_drawn_once_by_size_and_growth():
    counts = [[5] * 4 + [90] * 3 + [5] * 8 + [90] * 3 + [5] * 4, [5] * 18 + [90] * 4]
    table = tt.TermTable.from_counts(counts, terms=["twice", "once"], documents=[1000] * 22)
    result = tt.detect_bursts(table)
    assert result.topics.height == 3
    (rows,) = tt.plot(result, "size-and-growth").to_dict()["datasets"].values()
    assert len(rows) == 2


def test_a_pinned_topic_leads_the_forecasts_however_small(tmp_path):
    counts = np.random.default_rng(0).poisson(50, (30, 20))
    counts[:, 15:] *= 4
    counts[0] = 3
    names = [f"term {row}" for row in range(30)]
    table = tt.TermTable.from_counts(counts, terms=names, documents=[1000] * 20)
    (tmp_path / "topics.csv").write_text("label,pin\nterm 0,yes\n")
    run = tt.analyze(table, only="bursts,forecast", topics=tmp_path / "topics.csv")
    assert figures_of(run)["topic-forecasts"].tables["shares"]["term"][0] == "term 0"
