"""What the page can ask for. Each function's name is its address."""

import shutil
from collections.abc import Callable
from importlib.resources import files
from pathlib import Path
from typing import Annotated, Any, Literal
from urllib.parse import quote

import polars as pl
from pydantic import Field
from starlette.responses import HTMLResponse, Response

from termtide.analysis.profiles import profiles_of
from termtide.analysis.queries import answer, is_compound
from termtide.app.project import Project
from termtide.app.projects import Projects, safe_name
from termtide.app.term_lists import Which, term_list
from termtide.errors import InputError
from termtide.files import csv_bytes, scratch
from termtide.readers import as_text
from termtide.report.figures.catalogue import figures_of
from termtide.report.figures.export import Format, image_of, write_figures
from termtide.report.page import assets
from termtide.report.page.subjects import pack_profiles
from termtide.report.references import ris
from termtide.report.vosviewer import vosviewer_files
from termtide.report.workbook import workbook as make_workbook
from termtide.run.lookup import trace_term
from termtide.run.output import write_files
from termtide.settings.base import MACHINE
from termtide.settings.keywords import choices
from termtide.settings.reference import HEADINGS, names_files, own_fields, repeats, typed

PAGE = 25
LISTED = 200
MOST_VALUES = 5000
PATIENCE = 0.25
COMPARISON = "comparison"
Page = Annotated[int, Field(ge=0, le=10**7)]
_ADDED = "<style>{}</style>{}</head>".format(
    files("termtide").joinpath("app/page/frame.css").read_text("utf-8"),
    "".join(f'<script type="module" src="../script?number={n}"></script>' for n in (0, 1)),
)
OFFERED = {
    name: {
        "heading": heading,
        "meaning": field.description,
        "default": typed(field, field.default),
        "choices": ["on", "off"] if field.annotation is bool else choices(field.annotation),
        "repeats": repeats(field),
    }
    for part, heading in HEADINGS.items()
    for name, field in own_fields(part).items()
    if not names_files(field) and name not in (*MACHINE, "figures")
}
"""The settings of the app's form. None names a file or another machine."""


def start(projects: Projects) -> dict[str, Any]:
    return {"first": projects.first, "recent": projects.recent(), "settings": OFFERED}


def status(project: Project, wait: bool = False) -> dict[str, Any]:
    """With `wait`, the answer comes the moment that the work is done, or else soon."""
    return project.status(PATIENCE * wait)


def reading(project: Project) -> dict[str, Any] | None:
    """What was read from each file, and what became of it."""
    if (corpus := project.corpus) is None:
        return None
    labels, summary = corpus.periods["period"], corpus.summary
    span = f"{labels[0]} to {labels[-1]}"
    return {
        "summary": f"{summary.used:,} of {summary.read:,} records are used, from {span}.",
        "periods": corpus.periods["period", "documents", "partial"].rows(),
        "excluded": {reason: count for reason, count in summary.excluded.items() if count},
        "files": corpus.files.head(LISTED).to_dicts(),
        "text": corpus.settings.text,
        "languages": [*dict.fromkeys([*corpus.languages, *summary.foreign])],
        "warnings": corpus.warnings,
    }


def values(project: Project, column: Literal["venue", "type"]) -> list[tuple[str, int]]:
    """The commonest venues or types, whatever the filters, with their numbers of records."""
    if (corpus := project.corpus) is None:
        return []
    found = corpus.counts(column, "excluded").drop_nulls(column)
    name, records = pl.col(column), pl.col("records")
    found = found.filter(pl.col("excluded").ne_missing("duplicate"))
    if column == "type":
        found = found.with_columns(name.str.split(";")).explode(column)
    found = found.with_columns(name.str.strip_chars())
    found = found.group_by(key=name.str.to_lowercase()).agg(name.max(), records.sum())
    return found.sort(-records, "key").select(name, records).head(MOST_VALUES).rows()


def excluded(project: Project, reason: str, page: Page = 0) -> dict[str, Any]:
    if (corpus := project.corpus) is None:
        return {"total": 0, "size": PAGE, "rows": []}
    records = corpus.outcomes.filter(pl.col("excluded").cast(pl.String) == reason)["record"]
    return _paged(corpus.records(records.slice(page * PAGE, PAGE)), len(records))


def papers(
    project: Project,
    query: str,
    start: str = "",
    end: str = "",
    page: Page = 0,
    format: Literal["csv", "ris"] | None = None,
) -> Any:
    found = answer(project.results(), query).between(start, end)
    if format is None:
        return _paged(found.papers(page * PAGE, PAGE), found.documents.height)
    records = found.records()
    content = ris(records).encode() if format == "ris" else csv_bytes(as_text(records))
    return _download(content, f"{query[:60]}.{format}")


def _paged(records: pl.DataFrame, total: int) -> dict[str, Any]:
    rows = records.with_columns(pl.col("abstract").str.head(200), pl.col("authors").list.head(4))
    return {"total": total, "size": PAGE, "rows": rows.to_dicts()}


def profile(project: Project, subject: str = "", search: str = "") -> str | None:
    """A subject's profile, by its id or by what was typed, as the report takes it."""
    run, subject = project.results(), subject or f"search:{search}"
    kind, _, name = subject.partition(":")
    if kind != "term" and subject in run.subjects["subject"]:
        return pack_profiles(profiles_of(run, run.evidence_of(subject)))
    if kind == "term":
        name = next(iter(run.table.terms.filter(key=name)["term"]), name)
    if kind == "term" or (search and not is_compound(search)):
        found = trace_term(run, name, quotations=30)
        return pack_profiles(found.profile) if found.table.documents.any() else None
    query = name if kind == "search" else '"{}"'.format(subject.replace('"', '""'))
    return pack_profiles(answer(run, query).profile(subject))


def periods(project: Project) -> list[str]:
    return project.results().table.periods["period"].to_list()


def theme(project: Project, name: str) -> dict[str, Any]:
    """How many themes were found, and which of them the user merged under this name."""
    if (themes := project.results().themes) is None:
        raise InputError("The results have no themes.")
    merged = themes.themes.filter(label=name)["found_as"].drop_nulls()
    return {"found": themes.groups, "parts": [part for all in merged for part in all.split("; ")]}


def terms(project: Project, list: Which, holding: str = "", page: Page = 0) -> dict[str, Any]:
    """One page of a list of terms, or of its rows that hold some letters."""
    rows = term_list(project, list, holding)
    return {
        "total": rows.height,
        "size": LISTED,
        "rows": rows.slice(page * LISTED, LISTED).to_dicts(),
    }


def report(project: Project, download: bool = False) -> Response:
    run, page = project.results(), project.page
    if download:
        return _download(run.page.encode(errors="replace"), f"{project.folder.name}.html")
    return HTMLResponse(page.replace("</head>", _ADDED, 1).encode(errors="replace"))


def script(number: Annotated[int, Field(ge=0, le=1)]) -> Response:
    """The report's own scripts, to which the app lends its functions for searching and editing."""
    text = "window.termtide ??= { ...parent.reportHost };\n" + assets.scripts()[number]
    return Response(text, media_type="text/javascript")


def comparison(project: Project, download: bool = False) -> Response:
    path = (project.folder / COMPARISON / "report.html").resolve()
    if not path.is_file() or not path.is_relative_to(project.folder.resolve()):
        raise InputError("Nothing has been compared yet.")
    if download:
        return _download(path.read_bytes(), "comparison.html")
    # A folder from someone else may hold any page here, so it gets none of the app's rights.
    sandbox = "sandbox allow-scripts allow-downloads allow-popups allow-popups-to-escape-sandbox"
    return HTMLResponse(path.read_bytes(), headers={"Content-Security-Policy": sandbox})


def workbook(project: Project) -> Response:
    return _download(make_workbook(project.results().tables), f"{project.folder.name}.xlsx")


def figures(project: Project) -> dict[str, str]:
    return {name: each.title for name, each in figures_of(project.results()).items()}


def figure(project: Project, name: str, format: Format) -> Response:
    if (found := figures_of(project.results()).get(name)) is None:
        raise InputError(f"The results have no figure {name}.")
    return _download(image_of(found, format), f"{name}.{format}")


def all_figures(project: Project, format: Format) -> Response:
    """Every figure, with its data and caption."""
    return _zipped(project, "figures", lambda to: write_figures(project.results(), to, format))


def vosviewer(project: Project) -> Response:
    if not (texts := vosviewer_files(project.results())):
        raise InputError("A map of terms needs documents, and this run began from counts.")
    return _zipped(project, "vosviewer", lambda to: write_files(to, texts))


def _zipped(project: Project, name: str, write: Callable[[Path], object]) -> Response:
    with scratch(project.folder / ".termtide" / name) as folder:
        write(folder / name)
        archive = Path(shutil.make_archive(str(folder / name), "zip", folder / name))
        return _download(archive.read_bytes(), f"{project.folder.name} {name}.zip")


def _download(content: bytes, name: str) -> Response:
    headers = {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(safe_name(name))}"}
    return Response(content, media_type="application/octet-stream", headers=headers)


ALL = (
    *(start, status, reading, excluded, values, papers, profile, periods, theme, terms),
    *(report, script, comparison, workbook, figures, figure, all_figures, vosviewer),
)
