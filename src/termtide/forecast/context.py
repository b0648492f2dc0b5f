"""A term's context: the other words of its documents, and their venues.

A term's own counts are few, but the thousands of words around it tell how its subject fares.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from termtide.arrays import Floats, Ints, Mask
from termtide.concordance._kernels.phrases import WORD_SHIFT
from termtide.concordance.matching import Matcher
from termtide.concordance.spans import copy_spans
from termtide.concordance.strata import STRATA
from termtide.concordance.tokens import LOTS, TokenShard
from termtide.forecast.constants import CONTEXT_MINIMUM, FAST, PROSE, SLOW
from termtide.terms import TermTable
from termtide.terms.coverage import place_venues

_PLAIN_WORDS, _PLAIN_DOCUMENTS = 5, 4
"""Words without a trend that are added to each document, and average documents to each term."""
_STEADYING = 7
"""Uses that are added to both sides of a word's trend."""
_GRAIN = 2.0**-16
"""Sums of multiples of this are exact, so they do not depend on the order of the documents."""


class Context(NamedTuple):
    """What the documents say of each case."""

    trend: Floats
    """The mean trend of their other words, in standard deviations of all documents."""
    one_venue: Floats
    """The fraction of them that one venue holds beyond chance."""


def against_the_past(
    table: TermTable, rows: Ints, measure: str, late: Floats, early: Floats
) -> tuple[Floats, Floats]:
    """The terms' counts under each row of weights in `late`, and those that they would have at
    their rate under `early`. Titles and longer texts are kept apart, since their mix changes."""
    cells, width = table.cells.take(rows), table.periods.height
    counts, titles = (cells.by_period(each, width).T.astype(float) for each in (measure, "titles"))
    sizes = table.stratum_documents.sum(axis=1), table.stratum_tokens[:, 1:].sum(axis=1)
    of_titles, of_texts = (early * (late @ size / (early @ size + 1e-9))[:, None] for size in sizes)
    return late @ counts, of_texts @ counts + (of_titles - of_texts) @ titles


@dataclass(frozen=True, eq=False)
class Words:
    """Matrices by origin and by a word's number. The last number stands for all that is no word."""

    seen: Floats
    expected: Floats
    """Its late uses, and those that its earlier rate would give."""
    is_known: Mask
    prose: Floats
    weight: Floats
    """What one more use at the origin adds to `expected`."""
    numbers: Ints
    """Of each row of the table."""

    @classmethod
    def of(cls, table: TermTable, lags: Floats) -> Self:
        assert table.concordance is not None
        terms, vocabulary = table.terms, table.concordance.vocabulary
        rows = np.flatnonzero((terms["words"] == 1) & (terms["documents"] >= CONTEXT_MINIMUM))
        numbers, other = np.full(len(table), vocabulary.first_rare), vocabulary.first_rare
        numbers[rows] = vocabulary.numbers_of(terms["key"].gather(rows)).clip(-1, other) % (
            other + 1
        )
        found, late, early = np.zeros((4, len(lags), other + 1)), FAST**lags, SLOW**lags
        found[:2, :, numbers[rows]] = against_the_past(table, rows, "occurrences", late, early)
        found[2][:, numbers[rows]] = np.isfinite(lags) @ table.documents[rows].T.astype(float)
        found[3][:, numbers[rows]] = PROSE * terms["generic_wording"].to_numpy()[rows]
        found[..., other], tokens = 0, table.stratum_tokens.sum(axis=1)
        # Whether the table has a row at all for a rarer word depends on the future.
        is_known = found[2] >= max(CONTEXT_MINIMUM, table.settings.threshold)
        return cls(
            found[0],
            found[1],
            is_known,
            found[3],
            (late @ tokens / (early @ tokens))[:, None],
            numbers,
        )

    def trends(self, more: Floats) -> Floats:
        """The log of each late share over the earlier one, had the origin had `more` uses."""
        seen, expected = self.seen + more, self.expected + more * self.weight
        ratios = (seen.clip(0) + _STEADYING) / (expected.clip(0) + _STEADYING)
        return _exact(self.is_known * (np.log(ratios) + self.prose))


@dataclass(frozen=True, eq=False)
class Documents:
    """A sample of the documents of some origins, and the cases that each holds."""

    words: Words
    own: Ints
    """The place of each case in the matrices of `words`."""
    texts: NDArray[np.uint32]
    """The places of the documents' words, one document after another."""
    origin: Ints
    """The place of each document's origin among those that were asked for."""
    length: Ints
    venue: Ints
    is_held_out: Mask
    document: Ints
    case: Ints
    occurrences: Ints
    """Of a `case` in a `document`, for each such pair."""

    @classmethod
    def of(
        cls,
        table: TermTable,
        lags: Floats,
        origin: Ints,
        row: Ints,
        at_most: Ints,
        steps: int = 1,
        seed: int = 0,
    ) -> Self | None:
        """`at_most` so many words of each origin's last `steps`, or None if none can be found.

        `lags` has a row for each origin, with a column for each period and infinity for later
        ones. A case is a `row` of the table, and the place of its `origin` in `lags`.
        """
        # Rows without a number, such as topics, are not phrases that the concordance could find.
        if table.concordance is None or not (table.terms["number"].to_numpy()[row] >= 0).any():
            return None
        index, (rows, group) = table.concordance, np.unique(row, return_inverse=True)
        cases, is_read = np.full((len(lags), len(rows)), -1, np.int32), lags < steps
        cases[origin, group] = np.arange(len(row))
        words, sizes = Words.of(table, lags), is_read @ table.periods["tokens"].to_numpy()
        found = index.workers.map(
            _read,
            index.shards,
            matcher=index.matcher([[key] for key in table.terms["key"].gather(rows)]),
            fractions=(at_most * (cases >= 0).any(axis=1) / sizes.clip(1)) @ is_read,
            origins=is_read.argmax(axis=0),
            cases=cases,
            width=(width := words.seen.shape[1]),
        )
        texts, *columns = zip(*found, strict=True)
        at, length, record, lot, document, case, occurrences = map(np.concatenate, columns)
        starts = np.cumsum([0, *map(len, columns[0][:-1])])
        document += np.repeat(starts, list(map(len, columns[-1])))
        venue, is_held_out = place_venues(index.corpus)[1][record], (lot >> seed % 24) % 2 == 1
        own, pairs = origin * width + words.numbers[row], (document, case, occurrences)
        return cls(words, own, np.concatenate(texts), at, length, venue, is_held_out, *pairs)

    def counts(self, among: Mask) -> Floats:
        """Each case's documents among these."""
        return self._by_case(among[self.document])

    def shared(self) -> Floats:
        """The documents that hold each two cases."""
        from scipy.sparse import csr_array

        entries = np.ones(len(self.case)), (self.document, self.case)
        held = csr_array(entries, (len(self.origin), len(self.own)))
        return (held.T @ held).toarray()

    def context(self, *, halved: bool = False) -> Context:
        """If it is `halved`, the held-out documents have no say, not even in the words' trends."""
        among, more = ~(self.is_held_out & halved), np.zeros(self.words.seen.shape)
        if halved:
            # The other documents count twice in their place.
            signs = np.repeat(2.0 * among - 1, self.length)
            more += np.bincount(self.texts, signs, more.size).reshape(more.shape)
        trends = self.words.trends(more)
        counts, sizes = self.counts(among), np.bincount(self.origin, among).clip(1)

        def mean(values: Floats) -> Floats:
            return (np.bincount(self.origin, _exact(values) * among) / sizes)[self.origin]

        weight = 100 / (self.length + _PLAIN_WORDS)
        excess = weight * np.add.reduceat(
            trends.take(self.texts), self.length.cumsum() - self.length
        )
        excess -= mean(excess)
        spread = np.maximum(np.sqrt(mean(excess**2)), 0.1)
        scores = self._by_case(_exact(np.clip(excess / spread, -2, 2) * among)[self.document])
        own = self._by_case(_exact(among * weight / spread)[self.document] * self.occurrences)
        trend = (scores - own * trends.take(self.own)) / (counts + _PLAIN_DOCUMENTS)
        return Context(trend, self._venue_excess(among, counts))

    def _by_case(self, values: NDArray) -> Floats:
        return np.bincount(self.case, values, len(self.own)).astype(float)

    def _venue_excess(self, among: Mask, counts: Floats) -> Floats:
        excess, width = np.zeros(len(counts)), int(self.venue.max(initial=0)) + 1
        if width > 1:
            # A venue of longer documents holds more of every term.
            place, lengths = self.origin * width + self.venue, self.length * among
            whole = np.bincount(self.origin, lengths).clip(1)[self.origin]
            parts = np.bincount(place, lengths)[place] / whole
            case, document = (each[among[self.document]] for each in (self.case, self.document))
            _, first, held = np.unique(case * width + self.venue[document], True, False, True)
            expected = counts[case[first]] * parts[document[first]]
            np.maximum.at(excess, case[first], held - expected - 2 * np.sqrt(expected) - 1)
        return excess / (counts + 2)


def _exact(values: Floats) -> Floats:
    return np.rint(values / _GRAIN) * _GRAIN


def _read(
    shard: TokenShard,
    *,
    matcher: Matcher,
    fractions: Floats,
    origins: Ints,
    cases: NDArray,
    width: int,
) -> tuple[NDArray, ...]:
    periods = shard.cell // STRATA
    # A table that was cut short has fewer periods than its documents.
    chosen = np.flatnonzero(shard.lot < np.append(fractions, 0).take(periods, mode="clip") * LOTS)
    at, (start, _, end) = origins[periods[chosen]], shard.documents[chosen].T
    length = end - start
    texts = np.minimum(copy_spans(shard.tokens, start, end) >> WORD_SHIFT, width - 1)
    texts += np.repeat((at * width).astype(np.uint32), length)
    ends, found = matcher.count(shard, shard.documents[chosen], np.arange(1, len(chosen) + 1))
    document = np.repeat(np.arange(len(chosen)), np.diff(ends, prepend=0))
    case = cases.take(at.take(document) * cases.shape[1] + found[:, 0])
    kept = np.flatnonzero(case >= 0)
    pairs = document.take(kept), case.take(kept).astype(np.int64), found[:, 2].take(kept)
    return texts, at, length, shard.record[chosen], shard.lot[chosen], *pairs
