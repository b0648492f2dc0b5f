"""The output folder: which files a run writes there."""

import json
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import partial
from importlib.metadata import version
from itertools import starmap
from pathlib import Path
from typing import Any

import polars as pl

from termtide import report
from termtide.analysis.findings import Findings
from termtide.analysis.overlap import side_by_side
from termtide.analysis.tables import LEADING
from termtide.corpus import Corpus
from termtide.errors import InputError
from termtide.files import write_csv
from termtide.progress import step
from termtide.report.vosviewer import vosviewer_files
from termtide.report.workbook import workbook
from termtide.run.folder import Folder, Hashes
from termtide.run.job import RECORDS_FILE, TERMS_FILE, Counted, Job, StrPath
from termtide.run.recipe import stored_options, write_recipe
from termtide.store import Store, Unusable
from termtide.terms import TermTable, suggest_thesaurus
from termtide.terms.storage import save_table

FORMAT = 2
COUNT_FILES = ("summary.json", "tables/periods.csv", TERMS_FILE)
ANALYSIS_FILES = (
    *COUNT_FILES,
    *(
        "report.html",
        "termtide.xlsx",
        RECORDS_FILE,
        "vosviewer/map.txt",
        "vosviewer/network.txt",
    ),
    *(f"tables/{name}.csv" for name in LEADING),
)


def check_output(folder: StrPath, inputs: list[Path], names: Iterable[str]) -> None:
    """Refuse a folder that could not take these files, before the work of making them."""
    target = Folder(folder, inputs)
    target.refuse_mixing()
    # A saved table may be analysed in its own folder, where it stays as it is.
    target.check(name for name in names if not (name == TERMS_FILE and target.is_input(name)))


def save_records(job: Job, file: StrPath) -> Corpus:
    """Read a job's records, and write them all to a .parquet or .csv file."""
    path = Path(file).expanduser()
    if path.suffix not in (".parquet", ".csv"):
        raise InputError(f"Cannot tell what to write to {path}. End its name in .parquet or .csv.")
    here, inputs = path.resolve(), [source.resolve() for source in job.files]
    if path.exists() and any(here.is_relative_to(name) or here.match(str(name)) for name in inputs):
        raise InputError(f"{path} is among the inputs. Choose another output.")
    folder = Folder(path.parent, kind=path.name)
    folder.check([path.name])
    corpus = job.read()
    with step("Writing records"), folder.replacing() as staging:
        corpus.save(staging.path / path.name)
    return corpus


def save_run(
    folder: StrPath,
    counted: Counted,
    findings: Findings | None = None,
    page: Callable[[], str] = str,
) -> tuple[str, ...]:
    """Write a term table, and the findings on it if there are any, in place of earlier results."""
    target = Folder(folder, counted.files)
    target.refuse_mixing()
    table, store, corpus = counted.table, counted.store, counted.corpus
    # The largest files depend on one value each, and stay if it is the same.
    large: dict[str, tuple[Any, Callable[[Path], object]]] = {}
    if not target.is_input(TERMS_FILE):
        large[TERMS_FILE] = table, partial(save_table, table)
    if table.concordance is not None:
        large["thesaurus.suggested.txt"] = table, partial(_write_thesaurus, table)
    if corpus is not None and findings is not None:
        large[RECORDS_FILE] = corpus, corpus.save
    keys = {name: store.keys.of((name, value)) for name, (value, _) in large.items()}
    with step("Writing the results"), target.replacing() as staging:
        path, writing = staging.path, list[Callable[[], object]]()
        staging.kept += [TERMS_FILE] * target.is_input(TERMS_FILE)
        write_files(path, _run_files(counted, findings, target.path))
        write_files(path, {"tables/periods.csv": table.periods})
        if findings is not None:
            writing.append(partial(_write_findings, findings, page, path))
        for name, (_, write) in large.items():
            if files := _still_there(target, store, keys[name]):
                staging.kept += files
            else:
                writing.append(partial(write, path / name))
        side_by_side(table, *writing)
        if findings is not None and (findings.settings.figures or findings.settings.figure):
            with step("Drawing figures for print"):
                kind = findings.settings.figures or "svg"
                staging.notes += report.write_figures(findings, path / "figures", kind)
    for name, key in keys.items():
        files = {file: digest for file, digest in target.written().items() if file.startswith(name)}
        store.add(key, files)
    store_run(target, store, findings)
    return tuple(staging.notes)


def _still_there(target: Folder, store: Store, key: str) -> Hashes:
    """The files that an earlier run wrote from the same value, if none of them has changed."""
    with suppress(Unusable):
        files = store.load(key)
        if files.items() <= target.written().items() and all(starmap(target.holds, files.items())):
            return files
    return {}


def store_run(target: Folder, store: Store, findings: Findings | None) -> None:
    """Keep the stages of a run beside its results, and the findings for `open_run`."""
    if findings is not None:
        store.add(findings_key(target, store), findings)
    with step("Storing the stages"):
        store.save(target.store)


def findings_key(folder: Folder, store: Store) -> str:
    """Findings are known by the files that show them, so those of another run are never opened."""
    return store.keys.of(("findings", folder.written()))


def _write_thesaurus(table: TermTable, path: Path) -> None:
    write_files(path.parent, {path.name: suggest_thesaurus(table)})


def write_files(folder: Path, files: Mapping[str, str | bytes | pl.DataFrame]) -> None:
    """Write texts, bytes and tables. In a table, nothing can run as a spreadsheet's formula."""
    for name, content in files.items():
        (path := folder / name).parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, pl.DataFrame):
            write_csv(content, path)
        else:
            path.write_bytes(
                content.encode(errors="replace") if isinstance(content, str) else content
            )


def table_files(tables: Mapping[str, pl.DataFrame]) -> dict[str, bytes | pl.DataFrame]:
    """The tables by the names of their files, and their workbook."""
    files = {f"tables/{name}.csv": table for name, table in tables.items()}
    return {**files, "termtide.xlsx": workbook(tables)}


def _write_findings(findings: Findings, page: Callable[[], str], folder: Path) -> None:
    # What takes a look at the documents is found first, and so only once.
    tables = findings.tables
    text, files = side_by_side(findings.table, page, partial(table_files, tables))
    write_files(folder, {"report.html": text, **files})
    network = vosviewer_files(findings)
    write_files(folder, {f"vosviewer/{name}": text for name, text in network.items()})
    if findings.bursts is not None:
        write_files(folder, {"topics.suggested.csv": findings.bursts.suggested_topics()})
    if findings.themes is not None:
        write_files(folder, {"themes.suggested.csv": findings.themes.suggested_rules()})


def summary_file(command: str, **content: Any) -> dict[str, str]:
    """`summary.json`, which says what kind of results a folder holds."""
    head = {"format": FORMAT, "version": version("termtide"), "command": command}
    return {"summary.json": json.dumps(head | content, indent=2, ensure_ascii=False) + "\n"}


def _run_files(counted: Counted, findings: Findings | None, folder: Path) -> dict[str, str | bytes]:
    """The record of the run. The user will edit the rule files and settings.toml, so later
    commands go by copies of the first and by the options in summary.json."""
    names = {path: f"rules/{place}-{path.name}" for place, path in enumerate(counted.rules, 1)}
    options = counted.recipe.options
    if counted.recipe.partial_from is not None:
        options = options | {"partial_from": counted.recipe.partial_from}
    table = counted.table
    summary = summary_file(
        "count" if findings is None else "analyze",
        documents=_documents(counted),
        periods=table.periods.height,
        terms={"counted": len(table), "selected": table.terms["selected"].sum()},
        skipped={} if findings is None else findings.skipped,
        warnings=(counted if findings is None else findings).warnings,
        options=stored_options(options, names.__getitem__),
    )
    copies = {names[path]: content for path, content in counted.rules.items()}
    return {"settings.toml": write_recipe(counted.recipe, folder), **summary, **copies}


def _documents(counted: Counted) -> dict[str, Any]:
    if counted.corpus is None:
        total = counted.table.periods["documents"].sum()
        return {"read": total, "used": total, "excluded": {}}
    summary = counted.corpus.summary
    return {
        name: getattr(summary, name) for name in ("read", "used", "excluded", "damaged", "cleaned")
    }
