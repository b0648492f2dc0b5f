"""The output folder: which files a run writes there, and how a later command reads them back."""

import json
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

import polars as pl

from termtide import report
from termtide.analysis.findings import Findings
from termtide.analysis.tables import LEADING
from termtide.corpus import Corpus, read_corpus
from termtide.errors import InputError
from termtide.files import guard_formulas
from termtide.progress import step
from termtide.report.vosviewer import vosviewer_files
from termtide.report.workbook import workbook
from termtide.run.folder import Folder
from termtide.run.job import TERMS_FILE, Counted, Job, StrPath, options_for_copy
from termtide.run.recipe import is_url, map_paths, stored_options, write_recipe
from termtide.settings import CorpusSettings, Settings
from termtide.terms import suggest_thesaurus
from termtide.terms.storage import save_table

FORMAT = 1
COUNT_FILES = ("summary.json", "tables/periods.csv", TERMS_FILE)
ANALYSIS_FILES = (
    *COUNT_FILES,
    *(
        "report.html",
        "termtide.xlsx",
        "corpus.parquet",
        "vosviewer/map.txt",
        "vosviewer/network.txt",
    ),
    *(f"tables/{name}.csv" for name in LEADING),
)


def check_output(folder: StrPath, inputs: list[Path], names: Iterable[str]) -> None:
    """Refuse a folder that could not take these files, before the work of making them."""
    target = Folder(folder, inputs)
    target.refuse_hiding_inputs()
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
    folder: StrPath, counted: Counted, findings: Findings | None = None
) -> tuple[str, ...]:
    """Write a term table, and the findings on it if there are any, in place of earlier results."""
    target = Folder(folder, counted.files)
    target.refuse_hiding_inputs()
    kept = [TERMS_FILE] if target.is_input(TERMS_FILE) else []
    with step("Writing the results"), target.replacing(kept) as staging:
        path, table = staging.path, counted.table
        write = partial(write_files, path)
        write({**_run_files(counted, findings, target.path), "tables/periods.csv": table.periods})
        jobs: list[Callable[[], object]] = []
        if not kept:
            jobs.append(partial(save_table, table, path / TERMS_FILE))
        if table.concordance is not None:
            jobs.append(lambda: write({"thesaurus.suggested.txt": suggest_thesaurus(table)}))
        if findings is not None and findings.corpus is not None:
            jobs.append(partial(findings.corpus.save, path / "corpus.parquet"))
        with ThreadPoolExecutor(min(counted.settings.threads or 2, 2)) as pool:
            running = [pool.submit(job) for job in jobs]
            if findings is not None:
                _write_findings(findings, path)
            for job in running:
                job.result()
    return tuple(staging.notes)


def write_files(folder: Path, files: Mapping[str, str | bytes | pl.DataFrame]) -> None:
    """Write texts, bytes and tables. In a table, nothing can run as a spreadsheet's formula."""
    for name, content in files.items():
        if isinstance(content, pl.DataFrame):
            content = guard_formulas(content.fill_nan(None)).write_csv()
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(
            content.encode(errors="replace") if isinstance(content, str) else content
        )


def _write_findings(findings: Findings, folder: Path) -> None:
    write_files(folder, {f"tables/{name}.csv": table for name, table in findings.tables.items()})
    network = vosviewer_files(findings)
    write_files(folder, {f"vosviewer/{name}": text for name, text in network.items()})
    if findings.bursts is not None:
        write_files(folder, {"topics.suggested.csv": findings.bursts.suggested_topics()})
    write_files(folder, {"termtide.xlsx": workbook(findings.tables)})
    write_files(folder, {"report.html": report.render_page(findings)})
    if findings.settings.figures is not None:
        with step("Drawing figures for print"):
            report.write_figures(findings, folder / "figures", findings.settings.figures)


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


@dataclass(frozen=True, eq=False)
class SavedRun:
    """An output folder of `analyze` or `count`."""

    path: Path
    settings: Settings
    documents: int

    @property
    def has_documents(self) -> bool:
        return (self.path / "corpus.parquet").exists()

    def corpus(self) -> Corpus:
        """The documents that the run used."""
        if not self.has_documents:
            raise InputError(f"{self.path} holds no documents. Run termtide analyze on its inputs.")
        options = options_for_copy(self.settings.options(CorpusSettings))
        corpus = read_corpus(self.path / "corpus.parquet", **options)
        if len(corpus) != self.documents:
            raise InputError(
                f"{self.path} now gives {len(corpus):,} documents, not {self.documents:,}. "
                "Its corpus or termtide has changed, so run the analysis again."
            )
        return corpus


def is_run(source: object) -> bool:
    """Whether this is the name of a folder that holds a run's results."""
    if not isinstance(source, str | Path) or is_url(source):
        return False
    folder = Folder(source)
    folder.settle()
    return all((folder.path / name).is_file() for name in COUNT_FILES)


def open_run(folder: StrPath) -> SavedRun:
    """Read what a run recorded about itself."""
    path = Path(folder).expanduser()
    if not is_run(path):
        raise InputError(f"{path} holds no results. Name the output folder of termtide analyze.")
    try:
        summary = json.loads((path / "summary.json").read_bytes())
        if summary["format"] == FORMAT:
            settings = Settings.resolve({}, summary["options"])
            settings = settings.settled(**map_paths(settings.options(), path.joinpath))
            return SavedRun(path, settings, summary["documents"]["used"])
    except (ValueError, KeyError, TypeError):
        pass
    raise InputError(
        f"{path}/summary.json is damaged or from another version. Run the analysis again."
    )
