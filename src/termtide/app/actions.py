"""What the page can change. Each function's name is its address."""

import re
from dataclasses import replace
from hashlib import sha256
from pathlib import Path
from typing import Annotated, Any

import polars as pl
from pydantic import StringConstraints

from termtide.analysis.queries import answer
from termtide.app.edits import Edit, Text
from termtide.app.plan import INPUTS
from termtide.app.project import Project
from termtide.app.projects import Projects, safe_name
from termtide.app.uploads import free_path
from termtide.app.views import COMPARISON, OFFERED
from termtide.comparison import compare as compare_corpora
from termtide.demo import OPTIONS, paragraphs
from termtide.errors import InputError, SettingError
from termtide.files import replacing
from termtide.harvesting import harvest as harvest_records
from termtide.run.job import options_for_copy
from termtide.run.recipe import stored_options
from termtide.settings import CountSettings, Settings
from termtide.settings.base import Part
from termtide.wording import counted

Query = Annotated[str, StringConstraints(strip_whitespace=True, max_length=10_000)]


def create(projects: Projects, name: Text) -> str:
    return projects.create(name)


def demo(projects: Projects) -> str:
    records = paragraphs()
    id = projects.create("State of the Union")
    _begin(projects.get(id), records, OPTIONS)
    return id


def subset(
    projects: Projects, project: Project, query: Query, name: Text, start: str = "", end: str = ""
) -> str:
    """A new project of the documents that answer a query, with the same settings and lists."""
    records, run = _records(project, query, start, end), project.results()
    id = projects.create(name)
    new, options = projects.get(id), _for_part(project, Settings)

    def copied(path: Path) -> str:
        file = f"edits/{list(run.counted.rules).index(path) + 1}-{path.name}"
        with replacing(new.folder / file) as copy:
            copy.write_bytes(run.counted.rules[path])
        return file

    _begin(new, records, stored_options(options, copied) | {"title": name})
    return id


def compare(project: Project, query: Query, other: Query, start: str = "", end: str = "") -> None:
    def work() -> None:
        project.compared = []
        sides = [_records(project, each, start, end) for each in (query, other)]
        found = compare_corpora(*sides, **_for_part(project, CountSettings))
        names = query.strip('"'), other.strip('"')
        replace(found, names=names).save(project.folder / COMPARISON)
        project.compared = [query, other, start, end]

    project.run_errand(work)


def _records(project: Project, query: str, start: str, end: str) -> pl.DataFrame:
    found = answer(project.results(), query).between(start, end)
    if found.documents.is_empty():
        raise InputError(f"No document answers {query}.")
    return found.records()


def _for_part(project: Project, part: type[Part]) -> dict[str, Any]:
    """The options that still mean something in a part of the records."""
    options = options_for_copy(project.results().settings.options(part))
    whole = ("topics", "theme_rules", "themes", "clusters", "eras", "encoding", "keep")
    return {name: value for name, value in options.items() if name not in whole}


def _begin(project: Project, records: pl.DataFrame, options: dict[str, Any]) -> None:
    with replacing(project.folder / INPUTS / "records.parquet") as path:
        records.write_parquet(path)
    project.change(inputs=[f"{INPUTS}/records.parquet"], options=options)
    project.analyse()


def add(project: Project, names: list[str]) -> None:
    """Take files that were uploaded among the inputs."""
    there = {f"{INPUTS}/{path.name}" for path in project.folder.glob(f"{INPUTS}/*")}
    with project.lock:
        inputs = [*project.plan.inputs, *(name for name in names if name in there)]
        project.change(inputs=list(dict.fromkeys(inputs)))


def remove(project: Project, name: str) -> None:
    """Stop reading an input. Its file stays."""
    with project.lock:
        project.change(inputs=[other for other in project.plan.inputs if other != name])


def harvest(
    project: Project, source: Text, query: Query, issn: Text = "", years: Text = ""
) -> None:
    """Fetch into a new file. A search that was cut short has left none, and so is resumed."""

    def work() -> None:
        words = " ".join(re.findall(r"\w+", f"{source} {query[:60]} {issn[:20]} {years}"))
        stem = f"{safe_name(words)} {sha256(f'{query} {issn}'.encode()).hexdigest()[:4]}"
        path = free_path(project.folder / INPUTS / f"{stem}.parquet")
        found = harvest_records(source, query, path, issn=issn or None, years=years or None)
        project.news = [f"Fetched {counted(found.received, 'record')}.", *found.warnings]
        add(project, [f"{INPUTS}/{path.name}"])

    project.run_errand(work)


def configure(project: Project, options: dict[str, Any]) -> None:
    """Change some settings. An empty value returns one to its default."""
    for name in options.keys() - OFFERED.keys():
        raise SettingError(f"The app has no setting {name}.")
    given = {name: value for name, value in options.items() if value not in (None, "", [])}
    with project.lock:
        others = {name: old for name, old in project.plan.options.items() if name not in options}
        Settings.resolve(given, others, project.folder)
        project.change(options=others | given)


def restore(project: Project, id: str) -> None:
    with project.lock:
        configure(project, {"keep": [*project.settings.keep, id]})


def analyse(project: Project) -> None:
    project.analyse()


def cancel(project: Project) -> None:
    project.cancel()


def save(project: Project) -> None:
    project.save()


def edit(project: Project, edit: Edit) -> None:
    project.edit(edit)


def undo(project: Project) -> None:
    project.undo()


ALL = (
    *(create, demo, subset, compare, add, remove, harvest),
    *(configure, restore, analyse, cancel, save, edit, undo),
)
