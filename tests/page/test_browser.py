"""The page as a reader uses it, in Chromium. Each test also fails on any error or request."""

import csv
from pathlib import Path

import pytest
from page_samples import AWKWARD_TERMS, AWKWARD_TITLE, EMPTY_YEAR, YEARS

from termtide.report import render_page

expect = pytest.importorskip("playwright.sync_api").expect
expect.set_options(timeout=20_000)


@pytest.fixture(scope="module")
def html(analysis):
    return render_page(analysis)


def search(page, text):
    page.get_by_role("combobox", name="Search for").fill(text)
    page.keyboard.press("Enter")


def saved(page, figure, button):
    with page.expect_download() as download:
        page.locator(f"[data-figure={figure}]").get_by_role("button", name=button).click()
    return download.value.path()


def saved_rows(page, figure):
    with saved(page, figure, "CSV").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_searching_draws_and_saves_the_terms_own_counts(open_page, html, analysis):
    page = open_page(html)
    search(page, "Quantum-Dots, cosmic rays")
    expect(page.locator("#search .role-legend-label")).to_have_text(["quantum dot", "cosmic ray"])

    rows = [row for row in saved_rows(page, "search") if row["term"] == "quantum dot"]
    table = analysis.table.take(analysis.table.rows_of(["quantum dot"]))
    assert [int(row["documents"]) for row in rows] == table.documents[0].tolist()
    shares = [float(row["Share of documents"] or "nan") for row in rows]
    assert shares == pytest.approx(table.adjusted_share[0], rel=1e-3, nan_ok=True)
    assert rows[YEARS.index(EMPTY_YEAR)]["Share of documents, smoothed"] == ""
    assert "quantum dot" in saved(page, "search", "SVG").read_text("utf-8")
    assert saved(page, "search", "PNG").read_bytes().startswith(b"\x89PNG")

    search(page, "phlogiston")
    expect(page.locator("#search-status")).to_contain_text("termtide term")
    page.get_by_role("button", name="Remove quantum dot").click()
    page.get_by_label("Each on its own scale").check()
    expect(page.locator("#search .role-legend-label")).to_have_count(0)
    expect(page.locator("#search .role-mark text")).to_have_text(["cosmic ray"])


def test_switching_k_shows_that_many_clusters(open_page, html, analysis):
    page = open_page(html)
    cards = page.locator(".cluster:visible")
    expect(cards).to_have_count(analysis.lifecycles.k)
    other = page.locator("input[name=k]:not(:checked)").first
    k = int(other.get_attribute("value"))
    other.click()
    expect(cards).to_have_count(k)
    cards.first.scroll_into_view_if_needed()
    expect(cards.first.locator(".chart svg")).to_be_visible()
    cards.first.get_by_text("All terms and documents").click()
    expect(page.locator("#panel-name")).to_contain_text(f"Cluster 1 of {k}")
    expect(page.locator(".documents li").first).to_be_visible()


def test_a_topic_and_a_term_lead_to_dated_documents_by_keyboard(open_page, html, analysis):
    page = open_page(html)
    topic = analysis.bursts.topics.row(0, named=True)
    page.locator("#bursts .subject .name").first.press("Enter")
    expect(page.locator("#panel-name")).to_have_text(topic["label"])
    dates = page.locator("#panel-papers time").all_inner_texts()
    assert dates and all(topic["start"] <= date <= topic["end"] for date in dates)
    link = page.locator(".documents a").first.get_attribute("href")
    assert link.startswith("https://doi.org/10.1000/a%23")
    page.keyboard.press("Escape")
    expect(page.locator("#panel")).to_be_hidden()

    search(page, "maser")
    page.locator("#chosen a").press("Enter")
    expect(page.locator(".documents cite").first).to_contain_text(AWKWARD_TITLE)
    expect(page.locator(".documents mark").first).to_have_text("Maser")
    expect(page.locator("#injected")).to_have_count(0)


def test_a_burst_opens_from_its_figure(open_page, html):
    page = open_page(html)
    figure = page.locator("[data-figure=strongest-bursts]")
    figure.scroll_into_view_if_needed()
    figure.locator("svg").get_by_text("cloud chamber").click()
    expect(page.locator("#panel-kind")).to_have_text("term")
    expect(page.locator(".documents cite").first).to_contain_text("cloud chamber")


def test_awkward_terms_stay_text_on_a_phone(open_page, awkward):
    page = open_page(render_page(awkward), width=390)
    for term in AWKWARD_TERMS:
        search(page, term)
    assert page.locator("#chosen a").all_text_contents() == AWKWARD_TERMS
    expect(page.locator("#search .role-legend-label")).to_have_count(len(AWKWARD_TERMS))
    spellings = {row["term"] for row in saved_rows(page, "search")}
    assert spellings == {term.replace("=SUM", "'=SUM") for term in AWKWARD_TERMS}

    page.locator("#chosen a").first.click()
    expect(page.locator("#panel-name")).to_have_text(AWKWARD_TERMS[0])
    expect(page.locator("#panel-papers")).to_contain_text("no documents to show")
    page.keyboard.press("Escape")

    page.evaluate("document.querySelectorAll('details').forEach(part => { part.open = true })")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    expect(page.locator("figure .chart:visible:not(:has(svg))")).to_have_count(0)
    expect(page.locator("#injected")).to_have_count(0)
    widths = page.locator("figure svg.marks").evaluate_all(
        "all => all.map(svg => svg.width.baseVal.value)"
    )
    assert max(widths) < 390 == page.evaluate("document.documentElement.scrollWidth")
    assert page.evaluate(Path(__file__).with_name("collisions.js").read_text("utf-8")) == []
