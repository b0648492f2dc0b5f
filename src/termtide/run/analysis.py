"""The main job: every analysis that the data can support, and the folder of its results."""

from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any, Self

from termtide.actors import PLURALS
from termtide.analysis.findings import Findings
from termtide.analysis.stages import NOT_ASKED_FOR, find_all
from termtide.analysis.timeline import Timeline
from termtide.progress import Progress, watching
from termtide.run.job import Counted, Job, StrPath
from termtide.run.output import save_run
from termtide.settings import Settings, takes
from termtide.store.keys import UNSTORED
from termtide.wording import counted


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Analysis(Findings):
    """What `analyze` found. An analysis that did not run is None, and `skipped` says why."""

    counted: Counted = field(metadata=UNSTORED)

    @classmethod
    def of(cls, findings: Findings, counted: Counted) -> Self:
        found = {own.name: getattr(findings, own.name) for own in fields(Findings)}
        return replace(cls(**found, counted=counted), store=counted.store)

    @cached_property
    def page(self) -> str:
        """The text of report.html."""
        from termtide.report import render_page

        return render_page(self)

    def save(self, folder: StrPath, *, progress: Progress | None = None) -> tuple[str, ...]:
        """Write the report, the tables and the record of the run, in place of earlier results.

        Returns a sentence for each file that took another name, so as to spare one of yours.
        """
        with watching(progress):
            return save_run(folder, self.counted, self, lambda: self.page)

    def _shown(self) -> list[str]:
        return [line for line in self.describe() if not line.endswith(NOT_ASKED_FOR)]

    def describe(self) -> list[str]:
        """What was read, found and skipped, in a few lines."""
        lines, dates = self.counted.describe(), Timeline(self.table.periods).dates_in_full
        if self.themes is not None:
            labels = self.themes.themes.drop_nulls("terms")["label"]
            largest = f", led by {'; '.join(labels.head(5))}" * bool(len(labels))
            lines.append(f"Themes: {len(labels) or 'none'}{largest}.")
        if self.actors is not None and self.actors.actors.height:
            sizes = self.actors.actors.group_by("kind", maintain_order=True).len().rows()
            kinds = (f"{size:,} {kind if size == 1 else PLURALS[kind]}" for kind, size in sizes)
            lines.append(f"Actors: {', '.join(kinds)}.")
        if self.lifecycles is not None:
            terms = counted(len(self.lifecycles.table), "term")
            lines.append(f"Life cycles: {terms} in {counted(self.lifecycles.k, 'cluster')}.")
        if self.eras is not None:
            spans = [dates(*era) for era in self.eras.eras["start", "end"].rows()]
            lines.append(f"Eras: {', '.join(spans) or 'none'}.")
        if self.bursts is not None:
            found, labels = self.bursts.bursts.height, self.bursts.topics["label"]
            first = "".join(f"; {label}" for label in labels.head(5)).replace(";", ":", 1)
            topics = f", with {counted(len(labels), 'topic')}{first}" * bool(found or len(labels))
            lines.append(f"Bursts: {f'{found:,}' if found else 'none'}{topics}.")
        if self.emerging is not None:
            names = self.emerging.subjects["term"]
            lines.append(f"Emerging: {'; '.join(names.head(5)) or 'nothing'}.")
        if self.forecast is not None:
            terms = counted(self.forecast.terms["key"].n_unique(), "term")
            lines.append(f"Forecast: {terms}, beyond {dates(self.forecast.origin)}.")
        return lines + [f"Skipped {name}: {reason}" for name, reason in self.skipped.items()]


@takes(Settings)
def analyze(
    *data: Any,
    config: StrPath | None = None,
    table: StrPath | None = None,
    totals: StrPath | None = None,
    **options: Any,
) -> Analysis:
    """Find the life cycles, eras, bursts and outlook of the terms in dated texts.

    Args:
        data: Files, folders and frames to read, or a `Corpus`, a `TermTable` or an `Analysis`.
            These three keep the options that they were made with, and only what the new options
            change is done again.
        config: An earlier run's folder or its settings.toml, to repeat it.
        table: A ready-made table of counts, in place of `data`.
        totals: Each period's totals, for `table`.

    >>> run = analyze("papers.csv", only="bursts")
    >>> cleaned = analyze(run, stop_words=["study", "results"])
    >>> notes = cleaned.save("out")
    """
    data = tuple(item.counted if isinstance(item, Analysis) else item for item in data)
    return run_job(Job(*data, config=config, table=table, totals=totals, options=options))


def run_job(job: Job) -> Analysis:
    """Do the work of a job that has been checked."""
    counted = job.count()
    with job.store.using():
        findings = find_all(counted.table, counted.settings)
    return Analysis.of(replace(findings, notes=counted.notes), counted)
