"""The whole job in a real browser, as someone who does not program would do it."""

import polars as pl
import themed_papers
from playwright.sync_api import expect
from running_app import App

import termtide as tt
from termtide import cli
from termtide.report.references import ris

MARKUP = "<img src=x onerror=alert(1)> Reefs"


def write_exports(folder):
    """A table and a RIS file that overlap, and an erratum."""
    papers = themed_papers.papers(320).drop("truth")
    erratum = pl.DataFrame({"id": "e1", "year": 2010, "title": "Erratum: coral reef"})
    pl.concat([papers[:200], erratum], how="diagonal").write_csv(
        folder / "scopus.csv", separator=";"
    )
    (folder / "wos.ris").write_text(ris(tt.read_corpus(papers[190:]).to_frame()), newline="")
    return [folder / "scopus.csv", folder / "wos.ris"]


def finished(page):
    expect(page.locator("#work")).to_be_hidden()
    expect(page.locator("#stale")).to_be_hidden()
    expect(page.locator("#problem")).to_be_hidden()
    expect(page.locator("#results iframe")).to_have_count(1)
    report = page.frame_locator("#results iframe")
    expect(report.locator("body[data-ready]")).to_be_attached()
    return report


def answer(page, text):
    page.locator("#question input").fill(text)
    page.keyboard.press("Enter")


def test_from_mixed_exports_to_figures_and_back_after_a_restart(browser, tmp_path):
    expect.set_options(timeout=25_000)
    page, faults = browser.new_page(viewport={"width": 1280, "height": 800}), []
    page.set_default_timeout(25_000)
    page.on("pageerror", lambda error: faults.append(error))
    page.on("dialog", lambda dialog: faults.append(dialog.message))
    word, other = themed_papers.COMMON[:2]
    with App(tmp_path) as app:
        page.goto(app.address)
        page.locator("#start input[multiple]").set_input_files(write_exports(tmp_path))
        expect(page.locator("#summary")).to_contain_text("320 of 331 records")
        expect(page.locator("#files tr")).to_have_count(2)
        page.get_by_text("1 left out: not articles").click()
        page.get_by_role("button", name="Restore").click()
        expect(page.locator("#summary")).to_contain_text("321 of 331 records")
        page.locator("#settings [name=years]").fill("2002:2020")
        page.locator("#records [data-analyse]").click()

        report = finished(page)
        report.locator("#themes table a", has_text="coral reef").first.click()
        report.locator("#panel").get_by_role("button", name="Rename").click()
        answer(page, MARKUP)
        expect(page.locator("#undo")).to_contain_text("rename")
        report = finished(page)
        expect(report.locator("#themes table a", has_text=MARKUP).first).to_be_visible()
        report.locator("#query").fill(word)
        report.locator("#query").press("Enter")
        report.locator("#chosen a", has_text=word).click()
        report.locator("#panel").get_by_role("button", name="Merge").click()
        answer(page, other)
        expect(page.locator("#undo")).to_contain_text("merge")
        finished(page)

        page.get_by_role("link", name="Papers").click()
        page.locator("#ask [name=query]").fill("coral reef AND NOT solar cell")
        page.keyboard.press("Enter")
        expect(page.locator("#found mark").first).to_contain_text("coral reef", ignore_case=True)
        page.get_by_role("link", name="Show its curve").click()
        expect(report.locator("#panel-name")).to_have_text("coral reef AND NOT solar cell")

        page.get_by_role("link", name="Take away").click()
        with page.expect_download() as figure:
            page.locator("#figures").get_by_role("button", name="PDF").first.click()
        assert figure.value.path().read_bytes().startswith(b"%PDF")
        with page.expect_download() as methods:
            page.locator("#save-methods").click()
        assert "termtide" in methods.value.path().read_text("utf-8")
        page.goto("about:blank")

    with App(tmp_path) as app:
        page.goto(app.address)
        page.get_by_role("link", name="scopus").click()
        expect(finished(page).locator("#themes table a", has_text=MARKUP).first).to_be_visible()
        page.get_by_role("link", name="Merges").click()
        expect(page.locator("#made")).to_contain_text(f"{word} → {other}")
        page.close()
    assert faults == []

    [folder] = tmp_path.glob("**/termtide/scopus")
    (folder / ".termtide/store").rename(tmp_path / "store")
    assert cli.main(["analyze", "--config", str(folder), "-o", str(tmp_path / "again")]) == 0
    assert pl.read_csv(folder / "tables/periods.csv")["period"][0] == 2002
    for path in [*folder.glob("tables/*"), folder / "report.html", folder / "corpus.parquet"]:
        assert (tmp_path / "again" / path.relative_to(folder)).read_bytes() == path.read_bytes()
