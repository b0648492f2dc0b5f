import shutil

import pytest
from page_samples import papers, write_awkward_table

import termtide as tt

QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.fixture(scope="session")
def analysis():
    return tt.analyze(papers(), cluster_range=(2, 5), strip_markup=False, threads=1)


@pytest.fixture(scope="session")
def awkward(tmp_path_factory):
    """A run from a ready-made table whose terms look like markup, code and formulas."""
    table, totals = write_awkward_table(tmp_path_factory.mktemp("awkward"))
    return tt.analyze(table=table, totals=totals, cluster_range=(2, 3), threads=1)


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium")
    if path is None:
        pytest.skip("needs chromium on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=QUIET)
        yield browser
        browser.close()


@pytest.fixture(scope="module")
def tab(browser):
    """One tab for all tests, since Chromium takes longer to open one than to load a page."""
    page, faults = browser.new_page(), []
    page.set_default_timeout(60_000)
    page.on("console", lambda note: note.type == "error" and faults.append(note.text))
    page.on("pageerror", lambda error: faults.append(error))
    page.on("dialog", lambda dialog: faults.append(dialog.message))
    page.on("request", lambda sent: sent.is_navigation_request() or faults.append(sent.url))
    return page, faults


@pytest.fixture
def open_page(tab, tmp_path):
    """Opens a page from its text. The test fails if it logs an error or asks for anything else."""
    (page, faults), path = tab, tmp_path / "report.html"

    def open_page(html, width=1000, address=""):
        path.write_text(html, "utf-8")
        page.set_viewport_size({"width": width, "height": 500})
        page.goto(path.as_uri() + address)
        page.wait_for_selector("body[data-ready]")
        return page

    faults.clear()
    yield open_page
    assert faults == []
    assert page.url.startswith(path.as_uri())
