"""What the documents say of bursts and topics: which go together, their curves and examples."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import polars as pl

from termtide.bursts._kernels import Mask, Matrix
from termtide.bursts.repeats import Wording
from termtide.terms import TermTable

_SAMPLE = 200_000
_EXAMPLES = {"topic": pl.Int64, "record": pl.Int64} | dict.fromkeys(
    ("period", "title", "venue", "doi"), pl.String
)


def cooccurrence(
    table: TermTable, bursts: pl.DataFrame, spans: Mask, wording: Wording
) -> tuple[Matrix, Matrix]:
    """The documents that each two bursts share within their `spans`, and would share by chance."""
    documents = table.periods["documents"].to_numpy()
    if table.concordance is None or bursts.is_empty():
        shared, counts = wording.shared(), wording.documents
    else:
        within = np.zeros((len(bursts), len(documents)), bool)
        within[:, table.observed] = spans
        fraction = min(1, _SAMPLE / documents.sum())
        found = table.concordance.cooccurrence([[key] for key in bursts["key"]], within, fraction)
        shared, counts = found[0].astype(float), found[1][:, table.observed].astype(float)
        documents = documents * fraction
    # Whole numbers multiply exactly, so no number of threads can change this product.
    return shared, np.round(counts / documents[table.observed] * 2**20) @ counts.T / 2**20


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
