"""The whole job in a real browser, as someone who does not program would do it."""

import polars as pl
import themed_papers
from playwright.sync_api import expect
from running_app import on_thread

import termtide as tt
from termtide import cli
from termtide.report.references import ris

MARKUP = "<img src=x onerror=alert(1)> Reefs"


def write_exports(folder):
    """A table, and a folder with a RIS file. They overlap, and hold an erratum."""
    (folder / "wos").mkdir()
    papers = themed_papers.papers(320).drop("truth")
    erratum = pl.DataFrame({"id": "e1", "year": 2010, "title": "Erratum: coral reef"})
    pl.concat([papers[:200], erratum], how="diagonal").write_csv(
        folder / "scopus.csv", separator=";"
    )
    (folder / "wos/1.ris").write_text(ris(tt.read_corpus(papers[190:]).to_frame()), newline="")
    return [folder / "scopus.csv", folder / "wos"]


def drop(page, *paths):
    """As from the file manager, and beside the mark."""
    session = page.context.new_cdp_session(page)
    data = {"items": [], "files": list(map(str, paths)), "dragOperationsMask": 1}
    for kind in ("dragEnter", "dragOver", "drop"):
        session.send("Input.dispatchDragEvent", {"type": kind, "x": 900, "y": 700, "data": data})


def follows(page, revision):
    """Wait until the open page has taken in these results."""
    expect(page.locator("#results")).to_have_attribute("data-revision", str(revision))
    expect(page.locator("#problem")).to_be_hidden()


def wording(report):
    """All that the server wrote on the page, and its cards."""
    script = """(main) => {
      const copy = main.cloneNode(true);
      copy.querySelectorAll(".chart, #panel").forEach((each) => each.remove());
      return copy.textContent;
    }"""
    return report.locator("main").evaluate(script)


def answer(page, text):
    page.locator("#question input").fill(text)
    page.keyboard.press("Enter")


def test_from_mixed_exports_to_figures_and_back_after_a_restart(browser, tmp_path):
    expect.set_options(timeout=90_000)
    page, faults = browser.new_page(viewport={"width": 1280, "height": 800}), []
    page.set_default_timeout(90_000)
    page.on("pageerror", lambda error: faults.append(error))
    page.on("dialog", lambda dialog: faults.append(dialog.message))
    report, (word, other) = page.frame_locator("#results iframe"), themed_papers.COMMON[:2]
    with on_thread(tmp_path) as app:
        page.goto(app.address)
        expect(page.locator("#start")).to_be_visible()
        drop(page, *write_exports(tmp_path))
        expect(page.locator("#summary")).to_contain_text("320 of 331 records")
        expect(page.locator("#files tr")).to_have_count(2)
        page.get_by_text("1 left out: not articles").click()
        page.get_by_role("button", name="Restore").click()
        expect(page.locator("#summary")).to_contain_text("321 of 331 records")
        page.get_by_label("First year").fill("2002")
        page.locator("#records [data-analyse]").click()

        expect(report.locator("body[data-ready]")).to_be_attached()
        report.locator("#themes summary").first.click()
        report.locator("#themes table a", has_text="coral reef").first.click()
        report.locator("#panel").get_by_role("button", name="Rename").click()
        answer(page, MARKUP)
        follows(page, 2)
        expect(report.locator("#panel[open] #panel-name")).to_have_text(MARKUP)
        expect(report.locator("#themes table a", has_text=MARKUP).first).to_be_in_viewport()
        expect(report.locator("#themes details[open] .card", has_text=MARKUP)).to_have_count(1)
        report.locator("#panel-close").click()

        page.get_by_role("link", name="Terms", exact=True).click()
        page.locator("#holding").fill(word[:3])
        expect(page.locator("#list tbody tr")).to_have_count(2)
        page.get_by_label("Tick all").check()
        page.locator("#list-actions").get_by_role("button", name="Merge").click()
        answer(page, other)
        follows(page, 3)
        page.locator("#list").get_by_role("button", name=other).click()
        expect(report.locator("#panel-about")).to_contain_text(f"Counted with it: {word}")
        report.locator("#panel").get_by_role("button", name="All papers").click()

        expect(page.locator("#found mark").first).to_contain_text(word[:3], ignore_case=True)
        page.locator("#ask [name=query]").fill("coral reef AND NOT solar cell")
        page.keyboard.press("Enter")
        expect(page.locator("#found mark").first).to_contain_text("coral reef", ignore_case=True)
        page.locator("#curve").click()
        expect(report.locator("#panel-name")).to_have_text("coral reef AND NOT solar cell")

        page.get_by_role("link", name="Take away").click()
        with page.expect_download() as figure:
            page.locator("#figures").get_by_role("button", name="PDF").first.click()
        assert figure.value.path().read_bytes().startswith(b"%PDF")
        with page.expect_download() as methods:
            page.locator("#save-methods").click()
        assert "termtide" in methods.value.path().read_text("utf-8")
        patched = wording(report)
        page.goto("about:blank")

    with on_thread(tmp_path) as app:
        page.goto(app.address)
        page.get_by_role("link", name="scopus").click()
        expect(report.locator("body[data-ready]")).to_be_attached()
        assert MARKUP in patched and wording(report) == patched
        page.get_by_role("link", name="Terms", exact=True).click()
        page.get_by_role("link", name="Your edits").click()
        expect(page.locator("#list tr", has_text=word)).to_contain_text(f"counted as {other}")
        page.close()
    assert faults == []

    folder = next(tmp_path.glob("**/termtide/scopus")).rename(tmp_path / "sent")
    assert tmp_path.name not in (folder / "settings.toml").read_text("utf-8")
    (folder / ".termtide/store").rename(tmp_path / "store")
    assert cli.main(["analyze", "--config", str(folder), "-o", str(tmp_path / "again")]) == 0
    assert pl.read_csv(folder / "tables/periods.csv")["period"][0] == 2002
    for path in [*folder.glob("tables/*"), folder / "report.html", folder / "corpus.parquet"]:
        assert (tmp_path / "again" / path.relative_to(folder)).read_bytes() == path.read_bytes()
