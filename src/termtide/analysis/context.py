"""What co-occurs with a subject: the terms of its documents, against what others hold.

`holders` have a `row` for the subject, and a `record`, for each document of each subject. `own`
has a row per subject, from `Context.own`.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from termtide.compiling import at, kernel, writable
from termtide.concordance.matching import Matcher
from termtide.concordance.strata import STRATA
from termtide.concordance.tokens import LOTS, TokenShard
from termtide.lifecycles import Eras
from termtide.store import stage
from termtide.terms import TermTable, relate

CONTEXT_TERMS = 2_000
MOST_DOCUMENTS = 200_000
"""Beyond this many, the larger periods are sampled."""
MOST_SPANS = 8
COMPANIONS = 6
FEWEST_SHARED = 3
LEAST_RATIO = 2
LEAST_DEVIANCE = 10
"""What chance gives to about one pair of terms in a thousand."""
SIMILAR = 24
LEAST_SIMILARITY = 0.3
FEWEST_TO_LIKEN = 10
"""What co-occurs with a subject of fewer documents is mostly chance."""

Numbers = NDArray[np.integer]


class Cooccurrence(NamedTuple):
    """By subject and span: its documents that hold each term, and the terms that they hold."""

    seen: NDArray[np.float32]
    room: NDArray[np.float32]


@dataclass(frozen=True, eq=False)
class Context:
    """Which of the most prominent terms each document holds."""

    terms: pl.DataFrame
    """`key` and `term`."""
    spans: pl.DataFrame
    """The `start` and `end` of each era, or else of a few stretches of equal length."""
    span: Numbers
    """Each record's row of `spans`."""
    runs: Numbers
    """Where each record's terms start and end in `held`."""
    held: NDArray[np.uint16]
    rates: NDArray[np.float32]
    """By span, each term's part of all that are held."""
    repeats: NDArray[np.bool_]
    """Whether two terms are one, or one is part of the other."""
    vectors: NDArray[np.uint8]
    """A row per term: how far each other term is above its usual rate in its documents."""

    def shared(self, rows: Numbers, records: Numbers, count: int) -> tuple[NDArray, NDArray]:
        """How many of each row's records hold each term, and how many would by chance."""
        room = self._room(self._cells(rows, records), records, count)
        return self._seen(rows, records, count), self.expected(room)

    def cooccurrence(self, holders: pl.DataFrame, count: int) -> Cooccurrence:
        """Of the first `count` subjects."""
        rows, records = _pairs(holders)
        cells, spans = self._cells(rows, records), self.spans.height
        seen = self._seen(cells, records, count * spans).reshape(count, spans, -1)
        return Cooccurrence(seen, self._room(cells, records, count))

    def expected(self, room: NDArray[np.float32]) -> NDArray[np.float32]:
        return np.einsum("is,st->it", room, self.rates)

    def _cells(self, rows: Numbers, records: Numbers) -> Numbers:
        return rows * self.spans.height + self.span[records]

    def _seen(self, rows: Numbers, records: Numbers, count: int) -> NDArray[np.float32]:
        seen = np.zeros((count, self.terms.height), np.float32)
        rows, records = writable(rows, np.int64), writable(records, np.int64)
        _add_terms(rows, records, self.runs, self.held, seen)
        return seen

    def _room(self, cells: Numbers, records: Numbers, count: int) -> NDArray[np.float32]:
        starts, ends = self.runs.take(records, axis=0).T
        room = np.bincount(cells, ends - starts, count * self.spans.height)
        return room.reshape(count, -1).astype(np.float32)

    def own(self, subjects: pl.DataFrame) -> NDArray[np.bool_]:
        """By subject, the terms that are its own: its members, their parts and their variants."""
        columns = {key: column for column, key in enumerate(self.terms["key"])}
        own = np.zeros((subjects.height, len(columns)), bool)
        for row, keys in enumerate(subjects["keys"].to_list()):
            for words in map(str.split, keys):
                ends = range(len(words) + 1)
                parts = (" ".join(words[a:b]) for a in ends for b in ends[a + 1 :])
                own[row, [columns[part] for part in parts if part in columns]] = True
            if keys and keys[0] in columns:
                own[row] |= self.repeats[columns[keys[0]]]
        return own


def prominent_terms(table: TermTable) -> pl.DataFrame:
    ranked = table.terms.select("key", "term", "prominence").filter(table.terms["subject"])
    return ranked.sort(-pl.col("prominence"), "key").select("key", "term").head(CONTEXT_TERMS)


@stage("Finding which terms go together")
def find_context(table: TermTable, eras: Eras | None) -> Context | None:
    """None if the table has no documents."""
    terms = prominent_terms(table)
    if (concordance := table.concordance) is None or terms.is_empty():
        return None
    sizes, spans = table.periods["documents"].to_numpy(), _spans(table, eras)
    caps = np.geomspace(1, sizes.max() + 1, 200)
    cap = caps[np.minimum(sizes, caps[:, None]).sum(axis=1) <= MOST_DOCUMENTS].max(initial=1)
    fractions = cap / np.maximum(sizes, 1)
    matcher = concordance.matcher([[key] for key in terms["key"]])
    parts, helds = zip(
        *concordance.workers.map(_read, concordance.shards, matcher=matcher, fractions=fractions),
        strict=True,
    )
    found, held = pl.concat(parts), np.concatenate(helds)
    starts = [table.periods["period"].index_of(label) or 0 for label in spans["start"]]
    span = np.searchsorted(starts[1:], found["period"], "right")
    spans_of, runs = np.zeros(concordance.corpus.summary.read, np.int16), found["size"].cum_sum()
    every_run = np.zeros((len(spans_of), 2), np.int64)
    spans_of[found["record"]] = span
    every_run[found["record"]] = np.column_stack([runs - found["size"], runs])
    slots = np.repeat(span, found["size"]) * terms.height + held
    counts = np.bincount(slots, minlength=spans.height * terms.height).reshape(spans.height, -1)
    rates = (counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)).astype(np.float32)
    repeats = relate(terms["key"], table).repeats | np.eye(terms.height, dtype=bool)
    context = Context(terms, spans, spans_of, every_run, held, rates, repeats, np.empty(0, "u1"))
    records = np.repeat(found["record"].to_numpy(), found["size"])
    shared = context.shared(held.astype(np.int64), records, terms.height)
    is_rare = counts.sum(axis=0) < FEWEST_TO_LIKEN
    return replace(context, vectors=_vectors(*shared, repeats | is_rare[:, None]))


def _spans(table: TermTable, eras: Eras | None) -> pl.DataFrame:
    if eras is not None and 1 < eras.eras.height <= MOST_SPANS:
        return eras.eras.select("start", "end")
    labels = table.periods["period"].filter(table.observed).to_numpy()
    parts = np.array_split(labels, min(len(labels), 3 + len(labels) // 50))
    return pl.DataFrame([(part[0], part[-1]) for part in parts], ["start", "end"], orient="row")


def _read(
    shard: TokenShard, *, matcher: Matcher, fractions: NDArray[np.float64]
) -> tuple[pl.DataFrame, NDArray[np.uint16]]:
    period = shard.cell // STRATA
    chosen = np.flatnonzero(shard.lot < fractions[period] * LOTS)
    document, rows = matcher.holders(shard, chosen)
    size = np.bincount(document, minlength=len(period))
    columns = {"record": shard.record, "period": period, "size": size}
    return pl.DataFrame(columns)[chosen], rows[:, 0].astype(np.uint16)


def _vectors(seen: NDArray, expected: NDArray, own: NDArray[np.bool_]) -> NDArray[np.uint8]:
    """Small whole numbers, whose products add up exactly in any order."""
    return np.where(own, 0, np.clip(20 * _excess(seen, expected), 0, 90)).astype(np.uint8)


def _excess(seen: NDArray, expected: NDArray) -> NDArray:
    return np.log((seen + FEWEST_SHARED) / (expected + FEWEST_SHARED))


def companions(context: Context, counts: Cooccurrence, own: NDArray[np.bool_]) -> pl.DataFrame:
    """The terms that go with each subject in each span: `row`, `start`, `end`, `key`, `term`."""
    spans, terms = context.rates.shape
    least = np.maximum(LEAST_RATIO * counts.room[..., None] * context.rates, FEWEST_SHARED)
    places = np.flatnonzero(counts.seen >= least)
    cell, column = np.divmod(places, terms)
    found = counts.seen.take(places)
    due = counts.room.take(cell) * context.rates[cell % spans, column]
    deviance = 2 * (found * np.log(found / due) - found + due)
    pairs = pl.DataFrame({"cell": cell, "column": column, "deviance": deviance})
    ranked = (
        pairs.filter((deviance >= LEAST_DEVIANCE) & ~own[cell // spans, column])
        .sort("cell", -pl.col("deviance"), "column")
        .filter(pl.int_range(pl.len()).over("cell") < 3 * COMPANIONS)
    )
    chosen = _distinct(ranked, context.repeats, COMPANIONS)
    cell, column = chosen["cell"].to_numpy(), chosen["column"].to_numpy()
    return context.spans[cell % spans].hstack(context.terms[column]).with_columns(row=cell // spans)


def similar(
    context: Context, counts: Cooccurrence, own: NDArray[np.bool_], documents: Numbers
) -> pl.DataFrame:
    """The terms whose contexts are like each subject's: `row`, `key`, `term`, `cosine`."""
    shared = counts.seen.sum(axis=1), context.expected(counts.room)
    ours, theirs = _vectors(*shared, own).astype(np.float32), context.vectors.astype(np.float32)
    lengths = (np.sqrt((vectors**2).sum(axis=1)) + 1 for vectors in (ours, theirs))
    cosine = ours @ theirs.T / np.outer(*lengths)
    cosine[documents < FEWEST_TO_LIKEN] = 0
    cell, column = np.nonzero((cosine >= LEAST_SIMILARITY) & ~own)
    ranked = (
        pl.DataFrame({"cell": cell, "column": column, "cosine": cosine[cell, column]})
        .sort("cell", -pl.col("cosine"), "column")
        .filter(pl.int_range(pl.len()).over("cell") < 2 * SIMILAR)
    )
    chosen = _distinct(ranked, context.repeats, SIMILAR)
    return context.terms[chosen["column"]].with_columns(chosen["cosine"], row=chosen["cell"])


def _distinct(ranked: pl.DataFrame, repeats: NDArray[np.bool_], count: int) -> pl.DataFrame:
    """The first `count` terms of each cell that repeat no earlier one."""
    cell, column = ranked["cell"].to_numpy(), ranked["column"].to_numpy()
    is_repeat = np.zeros(len(cell), bool)
    for gap in range(1, min(3 * count, len(cell))):
        is_repeat[gap:] |= (cell[gap:] == cell[:-gap]) & repeats[column[gap:], column[:-gap]]
    return ranked.filter(~is_repeat).filter(pl.int_range(pl.len()).over("cell") < count)


def sense(
    context: Context, typical: pl.DataFrame, holders: pl.DataFrame, own: NDArray[np.bool_]
) -> NDArray:
    """For each holder, the log odds that its other terms come from the subject's other `typical`
    documents and not from any of their time, over the root of their number. NaN if it has hardly
    any other terms."""
    seen, expected = context.shared(*_pairs(typical), len(own))
    # A typical document must not vouch for itself.
    weights = np.vstack([_excess(seen, expected) * ~own, _excess(seen - 1, expected) * ~own])
    rows, records = (writable(each, np.int64) for each in _pairs(holders))
    odds, others = np.zeros((2, len(rows)))
    its_own = rows + len(own) * holders["typical"].to_numpy()
    _add_weights(its_own, records, context.runs, context.held, weights, odds)
    _add_weights(rows, records, context.runs, context.held, (~own).astype(np.float32), others)
    return odds / np.sqrt(np.where(others > 1, others, np.nan))


def _pairs(holders: pl.DataFrame) -> tuple[Numbers, Numbers]:
    return holders["row"].to_numpy(), holders["record"].to_numpy()


@kernel
def _add_terms(
    rows: Numbers, records: Numbers, runs: Numbers, held: Numbers, seen: NDArray
) -> None:
    for pair in range(len(rows)):
        row, record = at(rows[pair]), records[pair]
        for place in range(at(runs[record, 0]), at(runs[record, 1])):
            seen[row, held[place]] += 1


@kernel
def _add_weights(
    rows: Numbers, records: Numbers, runs: Numbers, held: Numbers, weights: NDArray, sums: NDArray
) -> None:
    for pair in range(len(rows)):
        for place in range(runs[records[pair], 0], runs[records[pair], 1]):
            sums[pair] += weights[rows[pair], held[place]]
