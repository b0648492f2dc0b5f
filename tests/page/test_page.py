"""What the page says and holds, without a browser."""

import re
from dataclasses import replace
from urllib.parse import parse_qs

import numpy as np
import polars as pl
import pytest
from lxml import html as lxml_html
from page_samples import AWKWARD_TERMS, FASHIONS, methods_of, papers, sentences_of, table_of, unpack

import termtide as tt
from termtide.analysis.tables import TABLES, define
from termtide.comparison import compare
from termtide.report import render_comparison, render_page
from termtide.report.figures.catalogue import figures_of
from termtide.report.page import assets, render
from termtide.wording import amount, percent, span


def text_of(html, path="main"):
    return " ".join(lxml_html.fromstring(html).xpath(f"string(//{path})").split())


def test_findings_name_and_date_each_fashion(analysis):
    sentences = sentences_of(render_page(analysis))
    names = ["|".join(pair) for pair in FASHIONS]
    for name, peak in zip(names[:3], FASHIONS.values(), strict=False):
        dates = re.search(rf"(?:{name}) \((\d+)–(\d+)\)", sentences["How it changed"])
        assert int(dates[1]) <= peak <= int(dates[2])
    now = rf"Gaining share since 2018 is the topic ({names[3]})\."
    assert re.fullmatch(now, sentences["What is new, and what is fading"])


def test_a_lone_forecast_is_named_unless_it_undoes_the_trend(analysis):
    for chance, start in (0.8, "Of all these, likeliest to gain"), (0.1, "None of these"):
        p_rise = chance + pl.int_range(pl.len()) / 1000
        topics = analysis.forecast.topics.with_columns(p_rise=p_rise, unclear=False)
        run = replace(analysis, forecast=replace(analysis.forecast, topics=topics))
        assert sentences_of(render_page(run, hosted=True))["What may come"].startswith(start)


def test_a_hosted_page_has_no_scripts_and_looks_up_no_documents(analysis):
    fresh = replace(analysis)
    html = render_page(fresh, hosted=True)
    assert "evidence" not in vars(fresh) and len(lxml_html.fromstring(html).xpath("//script")) == 1
    assert sentences_of(html) == sentences_of(render_page(analysis))


def test_the_page_holds_each_curve_once_and_never_varies(analysis):
    html = render_page(analysis)
    assert html == render_page(analysis)
    figures = unpack(html)[0]["figures"]
    shared = [figure["tables"]["terms"] for name, figure in figures.items() if "singly" in name]
    assert len(shared) > 1 and len(set(shared)) == 1


def test_awkward_terms_and_titles_add_no_element(awkward):
    settings = awkward.settings.model_copy(update={"title": AWKWARD_TERMS[0]})
    html = render_page(replace(awkward, settings=settings))
    page = lxml_html.fromstring(html)
    assert not page.xpath("//*[@id='injected']")
    assert len(page.xpath("//script")) == 3
    assert text_of(html, "h1") == AWKWARD_TERMS[0]
    assert all(term in text_of(html) for term in AWKWARD_TERMS)
    assert page.xpath("//meta[@http-equiv]/@content")[0].startswith("default-src 'none';")


def test_a_page_over_its_limit_sheds_terms(analysis, monkeypatch):
    whole = render_page(analysis)
    monkeypatch.setattr(render, "MOST_BYTES", len(whole.encode()) - 1)
    cut = render_page(analysis)
    assert len(cut.encode()) <= render.MOST_BYTES
    assert len(table_of(cut, "subjects")) < len(table_of(whole, "subjects"))
    assert "termtide term" in text_of(cut)


def test_a_thousand_periods_stay_under_ten_megabytes():
    counts = np.random.default_rng(0).poisson(30, (1500, 1000))
    table = tt.TermTable.from_counts(counts, documents=np.full(1000, 997))
    result = tt.analyze(table, only="lifecycles", lifecycle_terms=20, cluster_range=(2, 2))
    assert len(render_page(result).encode()) < 10_000_000


def test_one_period_gives_the_reasons_and_no_empty_curves():
    result = tt.analyze(papers().filter(year=2010).drop("venue"))
    html = render_page(result)
    limits = text_of(html, "*[@class='limits']")
    assert all(reason.replace("`", "") in limits for reason in result.skipped.values())
    assert "`" not in limits
    assert set(unpack(html)[0]["figures"]) == {"documents", "commonest", "search", "search-panels"}


def test_a_table_without_totals_claims_no_documents():
    counts = np.random.default_rng(0).poisson(30, (12, 8))
    html = render_page(tt.analyze(tt.TermTable.from_counts(counts), only="bursts"))
    figures = unpack(html)[0]["figures"]
    assert "Share of the period's total" in str(figures["search"])
    assert "Documents" not in str(figures)


def test_methods_state_the_settings_used_and_cite_only_those_methods(analysis):
    paragraphs, references = methods_of(render_page(analysis))
    assert [reference.split(",")[0] for reference in references] == [
        "Benjamini",
        "Trevisani",
    ]
    assert f"{analysis.corpus.summary.used:,} " in paragraphs[0]
    assert "markup" not in paragraphs[0]

    other = tt.analyze(analysis.table, only="bursts", burst_method="kleinberg", kleinberg_ratio=3)
    paragraphs, references = methods_of(render_page(other))
    assert "s = 3 and γ = 1" in paragraphs[-1]
    assert [reference.split(",")[0] for reference in references] == ["Kleinberg"]


def test_the_second_papers_preset_shows_its_figures(awkward):
    options = {"forest_trees": 3, "forest_folds": 2, "forest_window": 8, "forest_intervals": (1, 3)}
    result = tt.analyze(awkward.table, preset="tattershall", forest_thresholds=(0.0,), **options)
    html = render_page(result)
    assert {"macd", "topic-timeline", "forest-accuracy"} <= set(unpack(html)[0]["figures"])
    assert "3 trees of depth 13" in text_of(html)
    assert "Not part of the tattershall preset" in text_of(html, "*[@id='lifecycles']")


def test_an_untitled_document_is_quoted_around_its_term():
    filler = "the quick brown fox jumps over lazy dogs " * 10
    frame = pl.DataFrame(
        {"year": [2000, 2001, 2002], "text": [f"{filler}{n} maser {filler}" for n in "xyz"]}
    )
    html = render_page(tt.analyze(frame, min_documents=1, ngrams=1))
    row = table_of(html, "subjects")["subject"].index_of("term:maser")
    quoted = table_of(html, "examples").filter(row=row)["passage"].to_list()
    assert quoted and all(re.fullmatch("… .* maser .* …", text) for text in quoted)


def test_every_column_is_defined(analysis):
    for name, table in analysis.tables.items():
        assert name in TABLES
        assert [column for column in table.columns if not define(name, column)] == []


def test_a_cache_that_cannot_be_written_does_not_stop_the_page(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setattr(assets, "user_cache_path", lambda name: tmp_path / "file" / name)
    monkeypatch.setattr(assets, "run_printer", lambda *_: ["bundle"])
    assert assets.scripts()[0] == "bundle"


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        (amount(12345.6), "12,346"),
        (amount(0.012345), "0.0123"),
        (amount(float("inf")), "–"),
        (percent(0.997), "over 99%"),
        (span("1990", "1994"), "1990–1994"),
        (span("2019-Q1", "2020-Q2"), "2019-Q1 to 2020-Q2"),
    ],
)
def test_wording(written, expected):
    assert written == expected


def test_two_corpora_get_a_page_and_a_chart():
    other = (
        papers()
        .filter(pl.col("id") % 2 == 0)
        .with_columns(pl.col("title").str.replace("quantum dot", "maser"))
    )
    comparison = compare(papers(), other)
    assert "It makes more use of quantum" in text_of(render_comparison(comparison))
    assert "quantum dot" in str(tt.plot(comparison).to_dict()["datasets"])


def test_the_first_screens_figure_shows_the_subjects_that_it_names(analysis):
    html = render_page(analysis)
    links = lxml_html.fromstring(html).xpath("//*[@class='sentences']//a/@href")
    named = {parse_qs(link[2:])["subject"][0] for link in links if "subject=" in link}
    assert named == set(figures_of(analysis)["overview"].tables["subjects"]["subject"])


def test_what_is_sent_on_holds_no_path(tmp_path):
    folder = tmp_path / "secret-project"
    folder.mkdir()
    papers().head(400).write_csv(folder / "papers.csv")
    (folder / "notes.md").write_text("Confidential first line\n")
    (folder / "broken.csv").write_text("Confidential,heading\n1,2\n")
    (stop := tmp_path / "secret-lists").mkdir()
    (stop / "stop.txt").write_text("unheard of\n")
    tt.analyze(folder, only="bursts", stop_words=stop / "stop.txt").save(tmp_path / "out")
    for name in "report.html", "summary.json":
        text = (tmp_path / "out" / name).read_text("utf-8")
        text += str([unpack(text, part) for part in (0, 1)]) if name == "report.html" else ""
        assert "stop.txt" in text or "papers.csv" in text
        assert not [part for part in ("secret-", "Confidential", str(tmp_path)) if part in text]
