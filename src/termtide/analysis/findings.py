"""Everything that one run found, which is all that the report draws."""

from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any, TypeVar

import polars as pl

from termtide.actors import Actors
from termtide.analysis import tables
from termtide.analysis.context import Context, find_context
from termtide.analysis.describing import Described, describe_subjects
from termtide.analysis.evidence import Evidence, find_evidence
from termtide.analysis.network import Network, term_network
from termtide.analysis.overlap import side_by_side
from termtide.analysis.subjects import candidate_partitions
from termtide.analysis.trends import Trends
from termtide.corpus import Corpus
from termtide.forecast import Emerging, Forecast
from termtide.lifecycles import Eras, Lifecycles
from termtide.results import Result
from termtide.settings import Settings
from termtide.store import Store
from termtide.store.keys import UNSTORED
from termtide.terms import TermTable
from termtide.themes import Themes
from termtide.topics import Bursts

ANALYSES = ("lifecycles", "eras", "bursts", "forecast", "themes", "emerging", "actors")
EXAMPLES = {"terms": 24_000, "topics": 8_000, "emerging": 600, "themes": 2_000, "actors": 3_000}
"""About as many example documents as a page has room for."""
T = TypeVar("T")


@dataclass(frozen=True, eq=False, repr=False)
class Findings(Result):
    """The results of one run. An analysis that did not run is None, and `skipped` says why.

    What takes another look at the documents is found when it is first used.
    """

    settings: Settings
    """Every setting of the run, with the report's `title` and `credit`."""
    table: TermTable
    """Every counted term, selected or not."""
    trends: Trends
    described: dict[str, Described]
    """The subjects of each kind."""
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
    store: Store | None = field(default=None, metadata=UNSTORED)

    def __getstate__(self) -> dict[str, Any]:
        """A copy has no documents to look at."""
        return vars(self) | {"evidence": self.evidence, "network": self.network}

    def _stored(self, stage: Callable[..., T], *arguments: Any, **keywords: Any) -> T:
        with nullcontext() if self.store is None else self.store.using():
            return stage(self.table, *arguments, **keywords)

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
    def subjects(self) -> pl.DataFrame:
        """Every subject that the run describes, with its curve."""
        parts = (part.subjects for part in self.described.values())
        return pl.concat(parts, how="diagonal_relaxed")

    @cached_property
    def context(self) -> Context | None:
        return self._stored(find_context, self.eras)

    @cached_property
    def network(self) -> Network | None:
        bursts = None if self.bursts is None else self.bursts.bursts.drop("topic")
        return self._stored(term_network, self.lifecycles, bursts)

    @cached_property
    def evidence(self) -> Evidence:
        """What the documents say of all `subjects`."""
        parts = (partial(self._evidence, kind, self.context) for kind in self.described)
        return Evidence.joined(side_by_side(self.table, *parts))

    def _evidence(self, kind: str, context: Context | None) -> Evidence:
        examples = EXAMPLES.get(kind, 0)
        if kind == "terms":
            examples = min(examples, 10 * len(self.corpus or ()))
        actors = self.actors if kind in ("terms", "emerging") else None
        described = self.described[kind]
        return self._stored(find_evidence, context, described, examples=examples, actors=actors)

    def evidence_of(self, subject: str) -> Evidence:
        """Of one of the `subjects`, or else of none."""
        if "evidence" in vars(self):
            return self.evidence.of([subject])
        parts = self.described.items()
        kinds = (kind for kind, part in parts if subject in part.subjects["subject"])
        return self._evidence(next(kinds, "lists"), self.context).of([subject])

    def look_up(
        self, subjects: pl.DataFrame, members: pl.DataFrame | None = None, *, examples: int
    ) -> Evidence:
        """The evidence for any subjects, as `describe_subjects` takes them. It is not stored."""
        described = describe_subjects(self.table, subjects, members)
        return find_evidence(
            self.table, self.context, described, examples=examples, actors=self.actors
        )

    @cached_property
    def result_tables(self) -> dict[str, pl.DataFrame]:
        """All `tables` but the example documents."""
        results = self.corpus, self.trends, *self._results.values()
        found = {"periods": self.table.periods}
        for result in results:
            found |= tables.tables_of(result)
        if self.subject_actors is not None:
            found["subject_actors"] = self.subject_actors
        return {name: tables.in_order(name, table) for name, table in found.items()}

    @cached_property
    def tables(self) -> dict[str, pl.DataFrame]:
        """The small tables, by the names of their CSV files."""
        if self.corpus is None:
            return self.result_tables
        examples = tables.examples(self.evidence, self.lifecycles, self.bursts)
        return self.result_tables | {"examples": tables.in_order("examples", examples)}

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
