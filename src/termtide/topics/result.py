"""What `detect_bursts` returns."""

from dataclasses import dataclass

import polars as pl

from termtide.results import Result
from termtide.settings import BurstSettings
from termtide.terms import TermTable


@dataclass(frozen=True, eq=False, repr=False)
class Bursts(Result):
    """Bursts, the topics that they form, and fading terms.

    `start`, `peak`, `end` and `median` are period labels, and a span includes both its ends.
    Shares are fractions that allow for the mix of text lengths. Any frame may have no rows.
    """

    bursts: pl.DataFrame
    """A row per burst, strongest first. A term may have several.

    - `key`, `term`
    - `start`, `peak`, `end`: the span, and the period of the highest share within it
    - `strength`: what the rows are ranked by; its meaning depends on `settings.burst_method`
    - `q_value`: the least false discovery rate that reports it; null for MACD and Kleinberg
    - `topic`: its number in `topics`; null for a burst in none
    - `ongoing`: the span reaches the last period, so its real end is not known yet
    - `ratio`: the size of effect, `share` over `baseline`
    - `share`, `baseline`: the term's share within the span and in the periods it is compared with
    - `documents`: documents within the span that hold the term
    - `macd`: the greatest burstiness within the span
    - `kleinberg`: the weight of the heaviest Kleinberg burst that overlaps the span, or 0
    - `generic`: a word of general prose or a change of spelling, rather than a subject
    - `repeats`: the key of a stronger burst of which this is only a part, an acronym or a variant
    """
    topics: pl.DataFrame
    """A row per topic, numbered from 1: pinned ones, then the strongest first.

    - `topic`, `label` (unique), `terms` (joined by "; ", the most telling first)
    - `start`, `peak`, `end`, `ongoing`, `strength`, `q_value`, `ratio`: those of its leading burst;
      null for a pinned topic that never burst
    - `key`, `acronym`: the representative term's key, and its acronym or null
    - `median`: the period by which half of its summed shares had passed; sort by `order` for that
      order of time
    - `documents`: documents of any period that hold one of its counted terms
    - `size`: its share in the latest periods
    - `growth`: `size` over its share in as many periods before those, so 1 is no change
    - `growing`: `growth` is over 1.2, and above 1 by two standard errors
    - `pinned`: the user's topics file asks for it
    - `drawn`: chosen for the timeline, by that file or else evenly over time
    """
    members: pl.DataFrame
    """A row per term of each topic, the most telling first: `topic`, `key`, `term`, and whether
    it is `counted` in the topic's curve, as all are except under hierarchical grouping."""
    examples: pl.DataFrame
    """Each topic's most telling documents from its span, best first: `topic`, `record`, `period`,
    `title`, `venue`, `doi`. A ready-made table gives none."""
    fading: pl.DataFrame
    """A row per term that is now well below its earlier level, the greatest loss first.

    - `key`, `term`, `strength`, `q_value`
    - `peak`: the period of its highest share before the fall
    - `start`: the first period of the lower level
    - `share`, `baseline`, `ratio`: its share since `start` and before it, and their ratio (below 1)
    """
    topic_table: TermTable
    """The topics' curves: row `i` is topic `i + 1`, and its `term` is the label."""
    term_table: TermTable
    """The curves of every term in `bursts`, `members` and `fading`. Find one with `rows_of`."""
    tested: int
    """How many terms were examined."""
    settings: BurstSettings
    warnings: tuple[str, ...] = ()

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
