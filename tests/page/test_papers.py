"""All that docs/papers.md names exists, and its values are the presets'."""

import re
from ast import literal_eval
from pathlib import Path
from pkgutil import resolve_name

import pytest
from page_samples import methods_of

import termtide as tt
from termtide.report import render_page
from termtide.report.figures.results import figures_of_result
from termtide.settings import Settings

ROOT = Path(__file__).parents[2]
PAGE = (ROOT / "docs/papers.md").read_text("utf-8")
PAPERS = dict(zip(("trevisani-tuzzi", "tattershall"), PAGE.split("\n## ")[1:], strict=True))
QUICK = {
    "trevisani-tuzzi": {"cluster_range": (2, 4), "restarts": 2, "spline_order": 3},
    "tattershall": {"forest_window": 8, "forest_trees": 3, "forest_folds": 2}
    | {"forest_intervals": 1, "forest_thresholds": (0.0,)},
}


def named(preset, column):
    rows = (line.split("|")[1:-1] for line in PAPERS[preset].splitlines())
    found = [name for row in rows if len(row) == 4 for name in re.findall("`(.+?)`", row[column])]
    assert found
    return found


@pytest.mark.parametrize("preset", PAPERS)
def test_functions_exist_and_settings_have_the_presets_values(preset):
    settings = Settings.resolve({"preset": preset}).model_dump()
    for name in named(preset, 1):
        if name.startswith("."):
            home, member = f"termtide{name}".rsplit(".", 1)
            owner = resolve_name(home)
            assert hasattr(owner, member) or member in owner.__annotations__, name
        else:
            setting, _, value = name.partition("=")
            assert setting in settings
            assert not value or settings[setting] == literal_eval(value), name


@pytest.mark.parametrize("preset", PAPERS)
def test_each_preset_draws_its_papers_figures(preset, analysis):
    run = tt.analyze(analysis.corpus, preset=preset, **QUICK[preset])
    if run.lifecycles is not None:
        voted = int(run.lifecycles.evidence["top1"].sum())
        assert re.search(
            rf"{voted} (could rank|quality criteria voted)", methods_of(render_page(run))[0][1]
        )
    drawn = figures_of_result(run, ()) | figures_of_result(run, ["graphene"])
    assert set(named(preset, 2)) <= {re.sub(r"\d+", "K", name) for name in drawn}


def test_the_tests_exist():
    source = "".join(path.read_text("utf-8") for path in (ROOT / "tests").rglob("test_*.py"))
    assert set(re.findall(r"`(test_\w+)`", PAGE)) <= set(re.findall(r"def (test_\w+)", source))
