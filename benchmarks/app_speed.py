"""How long the app keeps its user waiting, from the click until a real browser shows the result.

python benchmarks/app_speed.py RECORDS_OR_RUN [--tries N] [--edits N] [--pause SECONDS]

Give a file of records, or the output folder of a run, which its edits then change.
Before each edit the user pauses for a random time, so some edits meet the saving of the one before.
"""

import argparse
import random
import shutil
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import numpy as np
import psutil
from playwright.sync_api import sync_playwright

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from running_app import as_process

# Each gives the seconds until the frame in which the page shows what was asked for.
USER = """() => {
  const byId = (id) => document.getElementById(id);
  const frame = byId("results").firstChild.contentWindow;
  const within = (id) => frame.document.getElementById(id);
  const painted = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  async function until(start, isShown) {
    while (!isShown()) {
      if (!byId("problem").hidden) throw new Error(byId("problem").textContent);
      await painted();
    }
    await painted();
    return (performance.now() - start) / 1000;
  }
  const press = (text) => [...within("panel").querySelectorAll("button")].find((each) => each.textContent === text).click();

  async function open(subject) {
    frame.termtide.open(null);
    await painted();
    const start = performance.now();
    frame.termtide.open(subject);
    const isWhole = () => ["panel", "panel-chart"].every((id) => within(id).ariaBusy === "false");
    return until(start, () => within("panel").open && isWhole());
  }
  async function papers(query) {
    byId("found").replaceChildren();
    const start = performance.now();
    location.hash = `${location.hash.split("/")[0]}/papers?${new URLSearchParams({ query })}`;
    return until(start, () => byId("found").children.length);
  }
  async function edit([button, name, meanwhile]) {
    const { revision } = byId("results").dataset;
    if (name) {
      press(button);
      await until(0, () => byId("question").open);
      byId("question").querySelector("input").value = name;
    }
    const start = performance.now();
    name ? byId("question").firstElementChild.requestSubmit() : press(button);
    const isSeen = () => (name ? within("panel-name").textContent === name : !within("panel").open);
    const seen = meanwhile ? await until(start, () => !byId("work").hidden).then(() => open(meanwhile)) : await until(start, isSeen);
    return [seen, await until(start, () => byId("results").dataset.revision !== revision)];
  }
  window.user = { open, papers, edit, subjects: frame.termtide.subjects };
}"""  # noqa: E501


def use(page, app, id, tries, edits, pause):
    """Yields what was done, the user's seconds, and the server's CPU seconds."""
    server, draw = psutil.Process(app.pid), random.Random(0)

    def do(action, value):
        before = sum(server.cpu_times()[:2])
        seconds = page.evaluate(f"(value) => user.{action}(value)", value)
        return seconds, sum(server.cpu_times()[:2]) - before

    def edit(subject, button, name=None, meanwhile=None):
        do("open", subject)
        time.sleep(draw.uniform(0, pause))
        return do("edit", [button, name, meanwhile])

    rows = [row for n in range(5) for row in app.get(f"{id}/terms", list="terms", page=n)["rows"]]
    terms = iter(draw.sample(rows, len(rows)))
    for one, other in [(next(terms), next(terms)) for _ in range(tries)]:
        yield "Profile of a term", *do("open", f"term:{one['key']}")
        yield "Profile of a query", *do("open", f'search:"{one["name"]}" OR "{other["name"]}"')
    for _ in range(tries):
        yield "A page of papers", *do("papers", f'"{next(terms)["name"]}"')
    page.get_by_role("link", name="Results").click()
    for turn in range(edits):
        kind = ("topic", "theme")[turn % 2]
        ids = page.evaluate("user.subjects().map(({ subject }) => subject)")
        subject = draw.choice([each for each in ids if each.startswith(kind)][:-1])
        for button, name in ("Rename", f"Name {turn}"), ("Hide", None):
            (seen, redone), cpu = edit(subject, button, name)
            yield f"{button} a topic or theme", seen, None
            yield f"{button}: all results redone", redone, cpu
        revision = page.locator("#results").get_attribute("data-revision")
        page.locator("#undo").click()
        page.wait_for_selector(f"#results:not([data-revision='{revision}'])")
    for turn in range(edits):
        one, other, third = next(terms), next(terms), next(terms)
        meanwhile = f"term:{third['key']}" if turn % 2 else None
        (seen, redone), cpu = edit(f"term:{one['key']}", "Merge", other["name"], meanwhile)
        yield "Merge two terms: all results redone", redone, cpu
        if meanwhile:
            yield "Profile of a term during a merge", seen, None


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("records", type=Path)
    parser.add_argument("--tries", type=int, default=60)
    parser.add_argument("--edits", type=int, default=60)
    parser.add_argument("--pause", type=float, default=4, help="the longest pause before an edit")
    arguments, found = parser.parse_args(), defaultdict(list)
    path = arguments.records
    with (
        tempfile.TemporaryDirectory() as home,
        as_process(home, *[path] * path.is_dir()) as app,
        sync_playwright() as tool,
    ):
        if (id := app.get("start")["first"]) is None:
            id = app.post("create", name="benchmark")
            with path.open("rb") as file:
                app.post(f"{id}/add", names=[app.upload(id, path.name, file)])
            app.post(f"{id}/analyse")
        assert app.saved(id)["error"] is None
        page = tool.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.set_default_timeout(300_000)
        page.goto(f"{app.address}#{id}")
        page.frame_locator("#results iframe").locator("body[data-ready]").wait_for()
        page.evaluate(USER)
        amounts = arguments.tries, arguments.edits, arguments.pause
        for action, *seconds in use(page, app, id, *amounts):
            found[action].append(seconds)
    print("| Seconds | Tries | Median | 95th percentile | Server's CPU, median |")
    print("|---|---|---|---|---|")
    for action, tries in found.items():
        waits, cpu = np.array(tries, float).T
        figures = (f"{each:.2f}" for each in (*np.quantile(waits, [0.5, 0.95]), np.median(cpu)))
        print(f"| {action} | {len(waits)} | {' | '.join(figures).replace('nan', '')} |")


if __name__ == "__main__":
    main()
