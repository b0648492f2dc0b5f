"""What the documents say of topics: their curves and their examples."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import polars as pl

from termtide.terms import TermTable

_EXAMPLES = {"topic": pl.Int64, "record": pl.Int64} | dict.fromkeys(
    ("period", "title", "venue", "doi"), pl.String
)


@dataclass(frozen=True, eq=False)
class TopicDocuments:
    """The curves and examples of some topics. Finding them takes two passes over the corpus."""

    searches: pl.DataFrame
    """A row per topic: the `counted` terms' keys, and its `start` and `end`."""
    table: TermTable
    examples: pl.DataFrame

    @classmethod
    def of(cls, table: TermTable, topics: pl.DataFrame) -> Self:
        """Without the documents, no two terms can be added up: the first stands for its topic."""
        searches, concordance = topics.select("counted", "start", "end"), table.concordance
        groups = topics["counted"].to_list()
        if concordance is None or not groups:
            first = table.take(table.rows_of([keys[0] for keys in groups]))
            return cls(searches, first, pl.DataFrame(schema=_EXAMPLES))
        periods = np.flatnonzero(table.observed)
        starts, ends = periods[topics["start"].fill_null(0)], periods[topics["end"].fill_null(-1)]
        chosen = concordance.examples(groups, spans=list(zip(starts, ends, strict=True)))
        records = concordance.corpus.records(chosen["record"].unique().sort())
        examples = chosen.select(
            pl.col("record").cast(pl.Int64), topic=pl.col("group").cast(pl.Int64) + 1
        ).join(records, on="record", how="left", maintain_order="left")
        curves = concordance.tabulate(groups, topics["label"].to_list())
        return cls(searches, curves, examples.select(list(_EXAMPLES)))

    def recall(self, table: TermTable, topics: pl.DataFrame) -> Self:
        """Those of `topics`, under their labels. If all of them are known, no document is read."""
        known = {
            (tuple(keys), *span): row for row, (keys, *span) in enumerate(self.searches.rows())
        }
        wanted = topics.select(self.searches.columns)
        rows = [known.get((tuple(keys), *span)) for keys, *span in wanted.rows()]
        if None in rows:
            return self.of(table, topics).recall(table, topics)
        curves, labels = self.table.take(np.array(rows)), topics["label"]
        terms = curves.terms.with_columns(key=labels, term=labels, selected=True)
        examples = (
            topics.select("topic", old=pl.Series(rows, dtype=pl.Int64) + 1)
            .join(self.examples, left_on="old", right_on="topic", maintain_order="left_right")
            .drop("old")
        )
        return type(self)(wanted, replace(curves, terms=terms), examples)
