"""What `detect_bursts` returns."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import polars as pl

from termtide.results import Result
from termtide.settings import BurstSettings
from termtide.terms import TermTable
from termtide.topics.documents import find_examples


@dataclass(frozen=True, eq=False, repr=False)
class Bursts(Result):
    """Bursts, the topics that they form, and fading terms.

    docs/bursts.md explains the columns. Periods are given by their labels, and a span includes both
    its ends. Shares are fractions that allow for the mix of text lengths. Any frame may be empty.
    """

    bursts: pl.DataFrame
    """A row per burst, strongest first. A term may have several."""
    topics: pl.DataFrame
    """A row per topic, numbered from 1: pinned ones, then the strongest first."""
    members: pl.DataFrame
    """A row per term of each topic, the most telling first: `topic`, `key`, `term`, and whether
    it is `counted` in the topic's curve, as all are except under hierarchical grouping."""
    fading: pl.DataFrame
    """A row per term that is now well below its earlier level, the greatest loss first."""
    coverage_effects: pl.DataFrame
    """A row per rise that a change of sources explains, and that `bursts` so leaves out."""
    topic_table: TermTable
    """The topics' curves: row `i` is topic `i + 1`, and its `term` is the label."""
    term_table: TermTable
    """The table that was searched. Find a term's curve in it with `rows_of`."""
    tested: int
    """How many terms were examined."""
    settings: BurstSettings
    warnings: tuple[str, ...] = ()

    @cached_property
    def examples(self) -> pl.DataFrame:
        """Each topic's most telling documents from its span, best first: `topic`, `record`,
        `period`, `title`, `venue`, `doi`. A ready-made table gives none."""
        return find_examples(self.term_table, self.topics, self.members)

    def __getstate__(self) -> dict[str, Any]:
        """A pickled table loses its documents, so the examples are found first."""
        return vars(self) | {"examples": self.examples}

    def to_frame(self) -> pl.DataFrame:
        """The bursts, strongest first."""
        return self.bursts

    def suggested_topics(self) -> pl.DataFrame:
        """A topics file that would give these topics again, for the user to edit."""
        blank = pl.lit(None, pl.String)
        pin = pl.when("pinned").then(pl.lit("yes"))
        return self.topics.select(
            "label", period="peak", pin=pin, draw=blank, hide=blank, terms="terms"
        )
