"""Opening the output folder of an earlier run."""

import json
from contextlib import suppress
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path

from termtide.analysis.findings import Findings
from termtide.analysis.stages import find_all
from termtide.errors import InputError, TermtideError
from termtide.files import file_hash
from termtide.run.analysis import Analysis
from termtide.run.folder import Folder
from termtide.run.job import RECORDS_FILE, Counted, Job, StrPath, options_for_copy, rule_bytes
from termtide.run.output import COUNT_FILES, FORMAT, findings_key, store_run
from termtide.run.recipe import Recipe, is_url, map_paths, read_recipe, rule_files
from termtide.settings import Settings, takes
from termtide.store import Store, Unusable

_FORMAT_1 = {"only": ("lifecycles", "bursts", "forecast")} | dict.fromkeys(
    ("passages", "repair_encoding", "merge_variants", "learn_generic", "allow_for_coverage"), False
)
"""What a run of format 1 did, where the defaults have changed since."""


def is_run(source: object) -> bool:
    """Whether this is the name of a folder that holds a run's results."""
    if not isinstance(source, str | Path) or is_url(source):
        return False
    folder = Folder(source)
    folder.settle()
    return all((folder.path / name).is_file() for name in COUNT_FILES)


@takes()
def open_run(folder: StrPath) -> Analysis:
    """Open the results in an output folder, without computing them again.

    If its store is gone, damaged or from another version, the results are made again, once, from
    the folder's own copies of the records and rules.

    Args:
        folder: The output folder of `analyze` or `count`.

    >>> notes = tt.analyze("papers.csv", only="bursts").save("out")
    >>> open_run("out").settings.only
    ('bursts',)
    """
    if not is_run(folder):
        raise InputError(f"{folder} holds no results. Name the output folder of an analysis.")
    source = Folder(folder)
    summary, recipe = _read_record(source.path)
    settings = Settings.resolve({}, recipe.options)
    store = Store(settings, [source.store])
    try:
        findings: Findings = store.load(findings_key(source, store))
    except Unusable:
        findings, store = _compute_again(source, summary, recipe)
        store_run(source, store, findings)
    rules = rule_bytes(recipe.options)
    return Analysis.of(findings, Counted(settings, findings.table, recipe, rules, (), store))


def _read_record(path: Path) -> tuple[dict, Recipe]:
    """The summary, and how the run was made. Its settings.toml and rule files may have been
    edited since, so the summary's options and the copies of the rules prevail."""
    recipe = Recipe(from_frame=True)
    with suppress(TermtideError):
        recipe = read_recipe(path / "settings.toml")
    with suppress(ValueError, KeyError, TypeError, OSError):
        summary = json.loads((path / "summary.json").read_bytes())
        if summary["format"] <= FORMAT:
            same = {file_hash(file): file for file in rule_files(recipe.options) if file.is_file()}
            chosen = summary["options"]
            if summary["format"] == 1 and not chosen.get("preset"):
                chosen = _FORMAT_1 | chosen
            options = map_paths(
                Settings.resolve({}, chosen).options(),
                lambda copy: same.get(file_hash(path / copy), path.absolute() / copy),
            )
            return summary, replace(recipe, options=options)
    raise InputError(f"{path} is damaged, or from a newer termtide. Run the analysis again.")


def _compute_again(source: Folder, summary: dict, recipe: Recipe) -> tuple[Findings, Store]:
    records, options = source.path / RECORDS_FILE, options_for_copy(recipe.options)
    if records.exists():
        job = Job(records, earlier=options, output=source.path)
    else:
        job = Job(table=source.path, earlier=options | {"thesaurus": None}, output=source.path)
    counted = job.count()
    settings = counted.settings
    with job.store.using():
        is_count = summary["command"] == "count"
        findings = find_all(counted.table, settings.settled(only=()) if is_count else settings)
    is_same = counted.table.periods["documents"].sum() == summary["documents"]["used"]
    if not is_same or summary["version"] != version("termtide"):
        note = (
            "termtide or this folder has changed since the run, so its results were computed "
            "again, and may differ from those in its report and tables."
        )
        findings = replace(findings, notes=(note,))
    return findings, job.store
