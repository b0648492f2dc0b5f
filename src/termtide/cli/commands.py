"""The commands. Each imports what it needs, so that help is quick."""

from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Any

from cyclopts import App, Group, Parameter

from termtide.cli.bars import showing
from termtide.cli.options import with_settings
from termtide.cli.terminal import say, warn, with_flags
from termtide.settings import CorpusSettings, TermSettings
from termtide.settings.reference import HEADINGS

FILES = Group("Inputs and output", sort_key=0)
app = App(
    name="termtide",
    help="The history of a field in its own words: life cycles, bursts and forecasts of terms.",
    help_format="plaintext",
    version=lambda: version("termtide"),
    default_parameter=Parameter(negative_iterable=(), json_list=False),
    group_arguments=FILES,
    group_parameters=FILES,
    print_error=False,
    exit_on_error=False,
    suppress_keyboard_interrupt=False,
    result_action="return_value",
)


def _option(meaning: str, metavar: str, *names: str) -> Parameter:
    return Parameter(name=names or None, help=meaning, metavar=metavar)


Inputs = Annotated[str, Parameter(help="Files, folders or URLs of dated records.")]
OutputFolder = Annotated[Path, _option("The folder to write.", "DIR", "--output", "-o")]
OutputFile = Annotated[Path, _option("The file to write.", "FILE", "--output", "-o")]
Config = Annotated[
    Path | None,
    _option("An earlier run's folder or settings.toml, or your own. Options override it.", "FILE"),
]


@app.command(name="app", sort_key=0)
def serve(
    folder: Annotated[
        Path | None, Parameter(name="DIR", help="A project to open, or a new folder for one.")
    ] = None,
    /,
    *,
    port: Annotated[int, _option("The port to listen on; any free one by default.", "N")] = 0,
    browser: Annotated[bool, Parameter(help="Open the app in your browser.")] = True,
) -> None:
    """Do the whole job in a browser, on this computer alone."""
    from termtide.app.server import serve

    serve(folder, port, browser=browser, announce=say)


@app.command(sort_key=1)
@with_settings(*HEADINGS)
def analyze(
    *inputs: Inputs,
    output: OutputFolder,
    config: Config = None,
    table: Annotated[
        Path | None, _option("Start from a wide term table, or from count's output.", "FILE")
    ] = None,
    totals: Annotated[Path | None, _option("Each period's totals, for --table.", "FILE")] = None,
    **options: Any,
) -> None:
    """Find life cycles, eras, bursts and forecasts, and write the report."""
    _analyze(output, *inputs, config=config, table=table, totals=totals, options=options)


def _analyze(output: Path, *inputs: Any, **asked: Any) -> None:
    from termtide.report.page import assets
    from termtide.run.analysis import run_job
    from termtide.run.job import Job
    from termtide.run.output import ANALYSIS_FILES, check_output

    job = Job(*inputs, output=output, **asked)
    check_output(output, job.files, ANALYSIS_FILES)
    assets.prepare()
    with showing():
        analysis = run_job(job)
        notes = analysis.save(output)
    warn([*analysis.warnings, *notes])
    say(*map(with_flags, analysis.describe()), f"Open {output / 'report.html'}")


@app.command(sort_key=2)
@with_settings(CorpusSettings)
def read(*inputs: Inputs, output: OutputFile, config: Config = None, **options: Any) -> None:
    """Write every record found, with what became of it, as .parquet or .csv."""
    from termtide.run.job import Job
    from termtide.run.output import save_records

    with showing():
        corpus = save_records(Job(*inputs, config=config, options=options), output)
    warn(corpus.warnings)
    say(f"{corpus.summary}.", f"Wrote {output}")


@app.command(sort_key=3)
@with_settings(CorpusSettings, TermSettings)
def count(*inputs: Inputs, output: OutputFolder, config: Config = None, **options: Any) -> None:
    """Write the table of terms by period alone."""
    from termtide.run.job import Job
    from termtide.run.output import COUNT_FILES, check_output, save_run

    job = Job(*inputs, config=config, options=options, output=output)
    check_output(output, job.files, COUNT_FILES)
    with showing():
        counted = job.count()
        notes = save_run(output, counted)
    warn([*counted.warnings, *notes])
    say(*counted.describe(), f"Wrote {output / 'tables' / 'terms.parquet'}")


@app.command(sort_key=4)
def term(
    folder: Annotated[Path, Parameter(name="DIR", help="The output folder of a run.")],
    /,
    *phrase: Annotated[str, Parameter(help="Any word or phrase, however rare.")],
    quotations: Annotated[int, _option("How many quotations to show.", "N")] = 10,
) -> None:
    """Show a phrase's curve, its bursts and dated quotations."""
    from termtide.run.lookup import trace_term

    with showing():
        history = trace_term(folder, " ".join(phrase), quotations=quotations)
    warn(history.warnings)
    say(*history.describe())


@app.command(sort_key=5)
@with_settings(CorpusSettings, TermSettings)
def compare(
    a: Annotated[str, Parameter(help="A file or folder of records, or a run's output folder.")],
    b: Annotated[str, Parameter(help="The one to compare it with.")],
    /,
    *,
    output: OutputFolder,
    config: Config = None,
    **options: Any,
) -> None:
    """Find the terms that set two corpora apart, and who took each up first."""
    from termtide import comparison
    from termtide.run.output import check_output

    check_output(output, [Path(a), Path(b)], comparison.FILES)
    with showing():
        result = comparison.compare(a, b, config=config, **options)
        result.save(output)
    warn(result.warnings)
    say(*result.describe(), f"Open {output / 'report.html'}")


@app.command(sort_key=6)
def harvest(
    source: Annotated[str, Parameter(help="openalex, crossref or pubmed.")],
    query: Annotated[str, Parameter(help="What to search for.", show_default=False)] = "",
    /,
    *,
    output: OutputFile,
    issn: Annotated[list[str] | None, _option("Only this journal. Repeatable.", "ISSN")] = None,
    years: Annotated[str | None, _option("Only these years, as in 1985:2024.", "RANGE")] = None,
) -> None:
    """Fetch records from an online service. A harvest that was stopped resumes."""
    from termtide.harvesting import harvest

    with showing():
        result = harvest(source, query, output, issn=issn or (), years=years)
    warn(result.warnings)
    say(result)


@app.command(sort_key=7)
@with_settings(*HEADINGS)
def demo(*, output: OutputFolder = Path("demo-report"), **options: Any) -> None:
    """Run the main job on the State of the Union addresses, offline."""
    from termtide.demo import OPTIONS, paragraphs

    _analyze(output, paragraphs(), options=OPTIONS | options)
    say(OPTIONS["credit"])
