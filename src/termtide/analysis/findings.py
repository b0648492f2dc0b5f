"""Everything that one run found, which is all that the report draws."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import polars as pl

from termtide.actors import Actors
from termtide.analysis import tables
from termtide.analysis.context import Context
from termtide.analysis.evidence import Evidence
from termtide.analysis.network import Network
from termtide.analysis.subjects import candidate_partitions
from termtide.analysis.trends import Trends
from termtide.corpus import Corpus
from termtide.forecast import Emerging, Forecast
from termtide.lifecycles import Eras, Lifecycles
from termtide.results import Result
from termtide.settings import Settings
from termtide.terms import TermTable
from termtide.themes import Themes
from termtide.topics import Bursts

ANALYSES = ("lifecycles", "eras", "bursts", "forecast", "themes", "emerging", "actors")


@dataclass(frozen=True, eq=False, repr=False)
class Findings(Result):
    """The results of one run. An analysis that did not run is None, and `skipped` says why."""

    settings: Settings
    """Every setting of the run, with the report's `title` and `credit`."""
    table: TermTable
    """Every counted term, selected or not."""
    trends: Trends
    context: Context | None
    parts_of_evidence: tuple[Evidence, ...]
    """What the documents say of the subjects, in parts that are stored one by one."""
    network: Network | None = None
    venues: pl.DataFrame | None = None
    """The `documents` of the largest venues, a row per `venue` and `period` that has any."""
    corpus: Corpus | None = None
    """None when the run began from a ready-made table."""
    lifecycles: Lifecycles | None = None
    eras: Eras | None = None
    bursts: Bursts | None = None
    forecast: Forecast | None = None
    themes: Themes | None = None
    emerging: Emerging | None = None
    actors: Actors | None = None
    subject_actors: pl.DataFrame | None = None
    """Who supplies more of each theme and topic than expected."""
    skipped: dict[str, str] = field(default_factory=dict)
    """A sentence for each analysis that is None."""
    notes: tuple[str, ...] = ()
    """Warnings about the run as a whole."""

    @property
    def _results(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ANALYSES}

    @property
    def warnings(self) -> tuple[str, ...]:
        """The warnings of every stage, each once."""
        stages = self.corpus, self.table, *self._results.values()
        found = [warning for stage in stages if stage is not None for warning in stage.warnings]
        return tuple(dict.fromkeys([*self.notes, *found]))

    @cached_property
    def partitions(self) -> list[Lifecycles]:
        """The life cycles in their own number of clusters, then in the next best numbers."""
        return [] if self.lifecycles is None else candidate_partitions(self.lifecycles)

    @cached_property
    def evidence(self) -> Evidence:
        return Evidence.joined(self.parts_of_evidence)

    @cached_property
    def tables(self) -> dict[str, pl.DataFrame]:
        """The small tables, by the names of their CSV files."""
        results = self.corpus, self.trends, *self._results.values()
        found = {"periods": self.table.periods}
        for result in results:
            found |= tables.tables_of(result)
        if self.subject_actors is not None:
            found["subject_actors"] = self.subject_actors
        if self.corpus is not None:
            found["examples"] = tables.examples(self.evidence, self.lifecycles, self.bursts)
        return {name: tables.in_order(name, table) for name, table in found.items()}

    def to_frame(self) -> pl.DataFrame:
        """A row per analysis, with the rows of its main table or the reason that it has none."""
        return pl.DataFrame(
            [
                (name, None if result is None else result.to_frame().height, self.skipped.get(name))
                for name, result in self._results.items()
            ],
            schema={"analysis": pl.String, "rows": pl.Int64, "skipped": pl.String},
            orient="row",
        )
