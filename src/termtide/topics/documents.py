"""What the documents say of bursts and topics: which go together, their curves and examples."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from termtide.arrays import Floats, Mask
from termtide.bursts.curves import observed
from termtide.bursts.repeats import Wording, pairs
from termtide.bursts.states import find_states
from termtide.concordance.cells import Cells
from termtide.store import stage
from termtide.terms import TermTable

_SAMPLE = 200_000
_EXAMPLES = {"topic": pl.Int64, "record": pl.Int64} | dict.fromkeys(
    ("period", "title", "venue", "doi"), pl.String
)


def cooccurrence(
    table: TermTable, bursts: pl.DataFrame, spans: Mask, wording: Wording
) -> tuple[NDArray, Floats, Floats]:
    """The documents that each two bursts share within their `spans`, each burst's documents by
    period, and all documents by period. In a large corpus they are those of a sample."""
    documents = table.periods["documents"].to_numpy()
    if table.concordance is None or bursts.is_empty():
        shared = np.diag(wording.documents.sum(axis=1))
        part, phrase = pairs(wording.inside | wording.same)
        shared[part, phrase] = shared[phrase, part] = wording.shared(part, phrase)
        return shared, wording.documents, documents[table.observed]
    within = np.zeros((len(bursts), len(documents)), bool)
    within[:, table.observed] = spans
    fraction = min(1, _SAMPLE / documents.sum())
    found = table.concordance.cooccurrence([[key] for key in bursts["key"]], within, fraction)
    return found[0], observed(table, found[1]), fraction * documents[table.observed]


def find_examples(table: TermTable, topics: pl.DataFrame, members: pl.DataFrame) -> pl.DataFrame:
    """The documents of each topic's span that are most about it."""
    if (concordance := table.concordance) is None or topics.is_empty():
        return pl.DataFrame(schema=_EXAMPLES)
    groups = members.filter("counted").group_by("topic", maintain_order=True).agg("key")
    places = {label: place for place, label in enumerate(table.periods["period"])}
    spans = [
        (places.get(start, 0), places.get(end, len(places)))
        for start, end in topics["start", "end"].rows()
    ]
    chosen = concordance.examples(groups["key"].to_list(), spans=spans)
    records = concordance.corpus.records(chosen["record"].unique().sort())
    examples = chosen.select(
        pl.col("record").cast(pl.Int64), topic=topics["topic"][chosen["group"]]
    )
    return examples.join(records, "record", "left", maintain_order="left").select(list(_EXAMPLES))


@dataclass(frozen=True, eq=False)
class TopicCurves:
    """The curves of some groups of terms, and where each stands now."""

    groups: list[tuple[str, ...]]
    table: TermTable
    shares: Floats
    """In the periods that have documents."""
    states: pl.DataFrame

    def recall(self, table: TermTable, topics: pl.DataFrame, turns: bool) -> Self:
        """Those of `topics`, under their labels. Documents are read only for unknown groups."""
        wanted, known = list(map(tuple, topics["counted"].to_list())), self
        if unknown := sorted(set(wanted) - set(self.groups)):
            more = stage()(trace_topics)(table, unknown, turns)
            both = replace(
                more.table,
                terms=pl.concat([self.table.terms, more.table.terms], how="diagonal_relaxed"),
                cells=Cells.stack([self.table.cells, more.table.cells]),
            )
            shares, states = np.vstack([self.shares, more.shares]), self.states.vstack(more.states)
            known = type(self)(self.groups + unknown, both, shares, states)
        places = {group: place for place, group in enumerate(known.groups)}
        rows = np.array([places[group] for group in wanted], np.int64)
        curves, labels = known.table.take(rows), topics["label"]
        terms = curves.terms.with_columns(key=labels, term=labels, selected=True)
        return type(self)(
            wanted, replace(curves, terms=terms), known.shares[rows], known.states[rows]
        )


def trace_topics(table: TermTable, groups: list[tuple[str, ...]], turns: bool) -> TopicCurves:
    """Without the documents, no two terms can be added up: the first stands for its group."""
    firsts = [keys[0] for keys in groups]
    if table.concordance is None or not groups:
        curves = table.take_keys(firsts)
    else:
        curves = table.concordance.tabulate(groups, firsts)
    shares = observed(curves, curves.counts / curves.exposure.clip(1e-9))
    return TopicCurves(groups, curves, shares, find_states(curves, turns=turns))
