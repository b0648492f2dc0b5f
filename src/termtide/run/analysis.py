"""The main job: every analysis that the data can support, and the folder of its results."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from termtide.analysis.evidence import find_evidence, term_evidence, topic_subjects
from termtide.analysis.findings import Findings
from termtide.analysis.network import term_network
from termtide.analysis.timeline import Timeline
from termtide.analysis.trends import describe_trends
from termtide.errors import NotEnoughData
from termtide.forecast import forecast_terms
from termtide.lifecycles import cluster_lifecycles, find_eras
from termtide.progress import step
from termtide.run.job import Counted, Job, StrPath
from termtide.run.output import save_run
from termtide.settings import BurstSettings, ForecastSettings, LifecycleSettings
from termtide.settings.base import Part
from termtide.topics import detect_bursts
from termtide.wording import counted

T = TypeVar("T")
_STEPS = {
    "lifecycles": "Clustering life cycles",
    "eras": "Finding eras",
    "bursts": "Finding bursts and topics",
    "forecast": "Forecasting and backtesting",
}
_ASKED_FOR_AS = {"eras": "lifecycles"}


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Analysis(Findings):
    """What `analyze` found. An analysis that did not run is None, and `skipped` says why."""

    counted: Counted

    def save(self, folder: StrPath) -> tuple[str, ...]:
        """Write the report, the tables and the record of the run, in place of earlier results.

        Returns a sentence for each file that took another name, so as to spare one of yours.
        """
        return save_run(folder, self.counted, self)

    def describe(self) -> list[str]:
        """What was read, found and skipped, in a few lines."""
        lines, dates = self.counted.describe(), Timeline(self.table.periods).dates_in_full
        if self.lifecycles is not None:
            terms = counted(len(self.lifecycles.table), "term")
            lines.append(f"Life cycles: {terms} in {counted(self.lifecycles.k, 'cluster')}.")
        if self.eras is not None:
            spans = [dates(*era) for era in self.eras.eras["start", "end"].rows()]
            lines.append(f"Eras: {', '.join(spans) or 'none'}.")
        if self.bursts is not None:
            found, labels = self.bursts.bursts.height, self.bursts.topics["label"]
            first = "".join(f"; {label}" for label in labels.head(5)).replace(";", ":", 1)
            lines.append(f"Bursts: {found:,}, with {counted(len(labels), 'topic')}{first}.")
        if self.forecast is not None:
            terms = counted(self.forecast.terms["key"].n_unique(), "term")
            lines.append(f"Forecast: {terms}, beyond {dates(self.forecast.origin)}.")
        return lines + [f"Skipped {name}: {reason}" for name, reason in self.skipped.items()]


def analyze(
    *data: Any,
    config: StrPath | None = None,
    table: StrPath | None = None,
    totals: StrPath | None = None,
    **options: Any,
) -> Analysis:
    """Find the life cycles, eras, bursts and outlook of the terms in dated texts.

    `data` is a `Corpus`, a `TermTable`, or files, folders and frames to read. A corpus or a table
    keeps the options that it was made with, and is made again if `options` change them. In its
    place, `table` and `totals` name the files of a ready-made table, or `config` names an earlier
    run's settings.toml. `options` are those of `Settings`.

        >>> analyze("papers.csv", years="1990:2024", only="bursts").save("out")
    """
    return run_job(Job(*data, config=config, table=table, totals=totals, **options))


def run_job(job: Job) -> Analysis:
    """Do the work of a job that has been checked."""
    start = job.count()
    settings, table = start.settings, start.table
    skipped: dict[str, str] = {}

    def attempt(name: str, function: Callable[..., T], part: type[Part], **more: Any) -> T | None:
        if _ASKED_FOR_AS.get(name, name) not in settings.only:
            chosen = "only" in settings.options()
            skipped[name] = (
                "Not asked for." if chosen else f"Not part of the {settings.preset} preset."
            )
            return None
        try:
            with step(_STEPS[name]):
                return function(table, **more, **settings.options(part))
        except NotEnoughData as error:
            skipped[name] = str(error)
            return None

    lifecycles = attempt("lifecycles", cluster_lifecycles, LifecycleSettings)
    eras = attempt("eras", find_eras, LifecycleSettings)
    bursts = attempt("bursts", detect_bursts, BurstSettings)
    topics = bursts.topic_table if bursts is not None and len(bursts.topic_table) else None
    spans = None if bursts is None else bursts.bursts
    with step("Finding example documents"):
        evidence = term_evidence(table, lifecycles, eras, spans)
    return Analysis(
        settings=settings,
        table=table,
        trends=describe_trends(table),
        term_evidence=evidence,
        topic_evidence=find_evidence(table, topic_subjects(bursts, evidence)),
        network=term_network(table, lifecycles, spans),
        corpus=start.corpus,
        lifecycles=lifecycles,
        eras=eras,
        bursts=bursts,
        forecast=attempt("forecast", forecast_terms, ForecastSettings, topics=topics),
        skipped=skipped,
        notes=start.notes,
        counted=start,
    )
