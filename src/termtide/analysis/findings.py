"""Everything that one run found, which is all that the report draws."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

import polars as pl

from termtide.analysis.tables import make_tables
from termtide.analysis.trends import Trends
from termtide.results import Result
from termtide.settings import Settings
from termtide.terms import TermTable

if TYPE_CHECKING:
    from termtide.corpus import Corpus
    from termtide.forecast import Forecast
    from termtide.lifecycles import Eras, Lifecycles
    from termtide.topics import Bursts


@dataclass(frozen=True, eq=False, repr=False)
class Findings(Result):
    """The results of one run. An analysis that did not run is None, and `skipped` says why."""

    settings: Settings
    """Every setting of the run, with the report's `title` and `credit`."""
    table: TermTable
    """Every counted term, selected or not."""
    trends: Trends
    corpus: "Corpus | None" = None
    """None when the run began from a ready-made table."""
    lifecycles: "Lifecycles | None" = None
    eras: "Eras | None" = None
    bursts: "Bursts | None" = None
    forecast: "Forecast | None" = None
    skipped: dict[str, str] = field(default_factory=dict)
    """A sentence for each of `lifecycles`, `eras`, `bursts` and `forecast` that is None."""
    notes: tuple[str, ...] = ()
    """Warnings about the run as a whole."""

    @property
    def warnings(self) -> tuple[str, ...]:
        """The warnings of every stage, each once."""
        stages = self.corpus, self.table, self.lifecycles, self.eras, self.bursts, self.forecast
        found = [warning for stage in stages if stage is not None for warning in stage.warnings]
        return tuple(dict.fromkeys([*self.notes, *found]))

    @cached_property
    def tables(self) -> dict[str, pl.DataFrame]:
        """The small tables, by the names of their CSV files."""
        return make_tables(self)

    def to_frame(self) -> pl.DataFrame:
        """A row per analysis, with the rows of its main table or the reason that it has none."""
        results = {
            name: getattr(self, name) for name in ("lifecycles", "eras", "bursts", "forecast")
        }
        return pl.DataFrame(
            [
                (name, None if result is None else result.to_frame().height, self.skipped.get(name))
                for name, result in results.items()
            ],
            schema={"analysis": pl.String, "rows": pl.Int64, "skipped": pl.String},
            orient="row",
        )
