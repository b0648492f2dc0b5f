"""The page as a reader uses it, in Chromium. Each test also fails on any error or request."""

import csv
import struct
import zlib
from pathlib import Path

import polars as pl
import pytest
from page_samples import AWKWARD_TERMS, AWKWARD_TITLE, EMPTY_YEAR, YEARS, papers

import termtide as tt
from termtide.bursts.states import RISING
from termtide.report import render_comparison, render_page
from termtide.wording import percent

expect = pytest.importorskip("playwright.sync_api").expect
expect.set_options(timeout=20_000)


@pytest.fixture(scope="module")
def html(analysis):
    return render_page(analysis)


def run_script(page, name):
    return page.evaluate(Path(__file__).with_name(name).read_text("utf-8"))


def open_details(page):
    page.evaluate("document.querySelectorAll('details').forEach(part => { part.open = true })")


def draw_all(page, width):
    """Printing draws every figure before it returns."""
    open_details(page)
    page.add_style_tag(content=f".printing main {{ width: {width} }}")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert page.locator("figure .chart:visible:not(:has(svg))").count() == 0


def opens_its_own(click):
    """A cluster's or an era's mark is labelled otherwise than its panel is."""
    opened, names = click["opened"], [name.removesuffix(" (topic)") for name in click["names"]]
    is_named = not names or any(name.startswith(opened or "?") for name in names)
    is_right = opened is not None and (is_named or opened.startswith("Cluster"))
    is_past = click["period"] and int(click["period"]) in YEARS
    return is_right and (not is_past or click["chosen"] in (click["period"], None))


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
    png = saved(page, "search", "PNG").read_bytes()
    chunk, (dots_per_metre, checksum) = png[37:50], struct.unpack_from(">I5xI", png, 41)
    assert (chunk[:4], round(dots_per_metre * 0.0254), checksum) == (
        b"pHYs",
        300,
        zlib.crc32(chunk),
    )
    assert not {"panel", "subject"} & set(rows[0])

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
    page.locator("#panel .chip").first.click()
    expect(page.locator("#panel-facts")).to_contain_text(f"Cluster 1 of {k}")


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


def test_every_kind_of_mark_and_link_opens_its_own_profile(open_page, html):
    page = open_page(html)
    draw_all(page, "860px")
    clicks = run_script(page, "marks.js")
    figures = {click["where"].split()[0] for click in clicks}
    assert {"overview", "topic-timeline", "strongest-bursts", "eras", "coverage"} <= figures
    assert [click for click in clicks if not opens_its_own(click)] == []


def test_the_page_and_its_panel_have_no_serious_fault_of_access(open_page, html):
    axe = pytest.importorskip("axe_playwright_python.sync_playwright").Axe()
    page = open_page(html)
    open_details(page)
    # The first of many like elements stands for the rest.
    repeated = ":is(tr, li, article, dt, dd, details.definitions):nth-of-type(n+3)"
    page.locator(repeated).evaluate_all("all => all.forEach(each => each.remove())")
    for part in {"exclude": [[".chart"]]}, "#panel":
        faults = axe.run(page, part).response["violations"]
        assert [f["id"] for f in faults if f["impact"] in ("serious", "critical")] == []
        page.evaluate("location.hash = '?subject=topic:1'")
        expect(page.locator("#panel-chart svg")).to_be_visible()


def test_a_topic_has_the_tables_numbers_on_its_card_and_in_its_panel(open_page, html, analysis):
    topic = analysis.bursts.topics.filter(pl.col("state").is_in(RISING)).row(0, named=True)
    ahead = analysis.forecast.topics.filter(term=topic["label"], horizon=analysis.forecast.horizon)
    page = open_page(html)
    browser = page.locator("#bursts .browser")
    browser.get_by_label("State").select_option("emerging or growing")
    expect(browser.locator(".state")).to_have_text([topic["state"]])
    on_card = browser.locator(".measures").text_content()
    browser.locator(".name").click()
    expect(page.locator("#panel .measures")).to_have_text(on_card)
    assert f"In all{topic['documents']} documentsOf late{percent(topic['size'])} of" in on_card
    said = "cannot tell" if ahead["unclear"].item() else percent(ahead["share"].item())
    assert f"Forecast for {ahead['period'].item()}{said}" in on_card


def test_a_point_leads_to_its_years_papers_and_the_address_holds_it_all(open_page, html):
    page = open_page(html, address="#bursts?subject=term:cosmic ray&chart=term:maser")
    point = page.locator("#panel-chart .mark-symbol path").nth(YEARS.index(2004) - 1)
    point.hover()
    expect(page.locator("#panel #vg-tooltip-element")).to_contain_text("2004")
    point.click()
    for _ in "clicked", "reloaded":
        expect(page.locator("#panel-period")).to_have_value("2004")
        assert set(page.locator("#panel-papers time").all_inner_texts()) == {"2004"}
        expect(page.locator("#panel-papers mark").first).to_have_text("cosmic ray")
        expect(page.locator("#chosen a")).to_have_text(["Maser"])
        page.reload()
    page.locator("#panel-close").click()
    page.get_by_role("link", name="Outlook", exact=True).click()
    page.locator("#findings .sentences dd a").first.dispatch_event("click")
    expect(page.locator("#panel")).to_be_visible()
    page.go_back()
    expect(page.locator("#panel")).to_be_hidden()
    expect(page.locator("#outlook h2")).to_be_in_viewport()


def test_search_forgives_but_never_charts_another_term(open_page, html):
    page = open_page(html)
    chosen, sample = page.locator("#chosen a"), page.locator("#chosen a").all_text_contents()
    page.locator("#chosen button").first.click()
    search(page, "“Moiré lattices (MLs)”")
    expect(chosen).to_have_text([*sample[1:], "moire lattice"])
    for typed in "aser", "vortx atom":
        search(page, typed)
        expect(page.locator("#search-status")).to_contain_text("Choose from the list")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(chosen).to_have_text([*sample[1:], "moire lattice", "vortex atom"])
    search(page, "talaon, talbon, taldon, talgon, talkon, tallon, talmon")
    expect(page.locator("#search-status")).to_contain_text("Remove one to add")
    assert chosen.count() == 8 and chosen.first.text_content() == sample[1]


def test_a_rename_and_a_hide_reach_the_open_page(open_page, html, analysis):
    page = open_page(html)
    first, second = analysis.bursts.topics["label"].head(2)
    places = [page.locator(part) for part in (".sentences", "[data-figure=overview]", "#bursts")]
    expect(places[1]).to_contain_text(second)
    page.evaluate("termtide.rename('topic:1', '<b>waves'); termtide.hide('topic:2')")
    for place in places:
        expect(place).to_contain_text("<b>waves")
    for name in first, second:
        expect(places[1]).not_to_contain_text(name)
        expect(page.locator("#bursts .name", has_text=name)).to_have_count(0)
    expect(page.locator(".sentences s").first).to_have_text(second)


def test_a_comparison_is_searched_and_names_its_corpora(open_page):
    other = papers()[::2].with_columns(pl.col("title").str.replace("quantum dot", "maser"))
    comparison = tt.compare(papers(), other)
    page = open_page(render_comparison(comparison))
    page.get_by_label("Search for a term").fill("cosmic rays")
    page.keyboard.press("Enter")
    share = percent(comparison.terms.filter(key="cosmic ray")["share_a"].item())
    expect(page.locator("#compared tbody tr").first).to_contain_text(f"cosmic rayneither{share}")
    expect(page.locator("#compared .role-mark text")).to_have_text(["cosmic ray"])
    expect(page.locator("#compared .role-legend-label")).to_have_text(
        ["A: corpus A", "B: corpus B"]
    )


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

    draw_all(page, "358px")
    expect(page.locator("#injected")).to_have_count(0)
    widths = page.locator("figure svg.marks").evaluate_all(
        "all => all.map(svg => svg.width.baseVal.value)"
    )
    assert max(widths) < 390 == page.evaluate("document.documentElement.scrollWidth")
    assert run_script(page, "collisions.js") == []
    edges = page.locator("nav a").evaluate_all(
        "all => all.map(a => a.getBoundingClientRect().right)"
    )
    assert max(edges) <= 390
