"""Exact counts of every frequent word and phrase, in two passes over the tokens.

The first pass adds all phrases to a small sketch, which may overstate a count but never
understates one. The second counts exactly those that the sketch does not rule out, under keys that
hold the words themselves. So a rare phrase is neither stored nor sent anywhere.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from termtide.compiling import writable
from termtide.concordance._kernels import phrases as kernels
from termtide.concordance.labels import Votes, add_votes
from termtide.concordance.numbering import Numbering
from termtide.concordance.spans import BLOCK, blocks
from termtide.concordance.tally import Counts, Tally, count_hits
from termtide.concordance.tokens import TokenShard
from termtide.concordance.vocabulary import Vocabulary
from termtide.workers import Kept, Workers

_LARGEST_SKETCH = 2**29
_PENDING_VOTES = 2_000_000
_SHIFTS = kernels.WORD_BITS * np.arange(3, dtype=np.uint64)


@dataclass(frozen=True)
class Ngrams:
    """Candidate terms. A word's term is its number, and the phrases follow the frequent words."""

    tally: Tally
    phrases: Numbering
    first_phrase: int
    votes: Votes
    cased: NDArray[np.int64]
    """Each term's occurrences in which a capital would mark a name; 0 for a word."""

    def spellings(self, terms: NDArray[np.int64]) -> tuple[Votes, NDArray[np.int64]]:
        """The `votes` and `cased` of these terms alone, numbered by their places among them."""
        places = np.full(self.first_phrase + self.phrases.size, -1)
        places[terms] = np.arange(len(terms))
        votes = _renumbered(self.votes, places)
        return votes.compress(votes[0] >= 0, axis=1), self.cased[terms]

    def words(self, terms: NDArray[np.int64], longest: int) -> NDArray[np.int32]:
        """A row of word numbers for each term, padded with zeros."""
        keys = self.phrases.keys.take(np.maximum(terms - self.first_phrase, 0), axis=0)
        words = np.empty((len(terms), longest), np.int32, order="F")
        for position in range(longest):
            half, place = divmod(position, 3)
            words[:, position] = (keys[:, half] >> _SHIFTS[place]) % 2**kernels.WORD_BITS
        words[:, 0] += terms * (terms < self.first_phrase)
        return words


def pack_words(columns: Iterable[NDArray[np.int32]]) -> NDArray[np.uint64]:
    """A 128-bit key for each row of word numbers, whatever zeros stand around them."""
    low: Any = 0
    high: Any = 0
    for word in columns:
        shift = kernels.WORD_BITS * (word > 0)
        low, high = (low << shift | word) & 2**63 - 1, high << shift | low >> 63 - shift
    return np.column_stack([low, high]).view(np.uint64)


def count_ngrams(
    shards: Sequence[Kept[TokenShard]],
    vocabulary: Vocabulary,
    workers: Workers,
    *,
    longest: int,
    threshold: int,
) -> Ngrams:
    """Count at least the terms of up to `longest` words that occur `threshold` times."""
    threshold, first_phrase = min(threshold, 255), vocabulary.first_rare
    limits = vocabulary.first_content, first_phrase, longest
    counters = int(vocabulary.occurrences.sum()) * (longest - 1) // min(threshold, 100)
    size = min(64 << (counters // 64).bit_length(), _LARGEST_SKETCH)
    sketch = np.full(64, 255, np.uint8)
    if threshold > 1 and longest > 1:
        sketch = np.zeros(size, np.uint8)
        for part in workers.reduce(sketch_shards, shards, limits=limits, size=size):
            sketch += np.minimum(part, ~sketch, out=part)
    marks = np.packbits(sketch >= threshold, bitorder="little").view(np.uint64)

    tally, phrases = Tally(vocabulary.forms.settings.threads), Numbering()
    votes, cased = [np.empty((2, 0), np.int64)], np.zeros(first_phrase + 1, np.int64)
    for counts, keys, spellings, more_cased in workers.map(
        count_shard, shards, limits=limits, marks=marks
    ):
        terms = np.concatenate([np.arange(first_phrase + 1), first_phrase + phrases.number(keys)])
        for own in counts:
            rows = writable(own.rows)
            rows[:, 0] = terms.take(rows[:, 0])
            tally.add(Counts(own.cells, own.ends, rows), first_phrase + phrases.size)
        if len(cased) < first_phrase + phrases.size:
            cased = np.pad(cased, (0, 2 * phrases.size))
        cased[terms[first_phrase + 1 :]] += more_cased
        votes.append(_renumbered(spellings, terms[first_phrase:]))
        if sum(own.shape[1] for own in votes) > 2 * votes[0].shape[1] + _PENDING_VOTES:
            votes = [add_votes(np.hstack(votes))]
    return Ngrams(tally, phrases, first_phrase, np.hstack(votes), cased)


def _renumbered(votes: Votes, terms: NDArray[np.int64]) -> Votes:
    return np.array([terms.take(votes[0] >> 32) << 32 | votes[0] & 2**32 - 1, votes[1]])


def sketch_shards(
    shards: Iterable[TokenShard], *, limits: tuple[int, int, int], size: int
) -> NDArray[np.uint8]:
    """The first pass."""
    sketch = np.zeros(size, np.uint8)
    for shard in shards:
        for _, _, hashes, _, _ in _candidates(shard, limits):
            kernels.add_to_sketch(hashes, sketch)
    return sketch


def count_shard(
    shard: TokenShard, *, limits: tuple[int, int, int], marks: NDArray[np.uint64]
) -> tuple[list[Counts], NDArray[np.uint64], Votes, NDArray[np.int64]]:
    """The second pass: counts, the keys of their phrases, votes on their spelling, and each
    phrase's occurrences whose case tells."""
    first_phrase, phrases = limits[1], Numbering(len(shard.tokens) // 16)
    counts, votes, cased = [], [np.empty(0, np.int64)], [np.empty(0, np.int64)]
    for block, words, hashes, places, (word_ends, ends) in _candidates(shard, limits):
        kernels.keep_frequent(hashes, places, ends, marks)
        places = places[: (size := ends[-1])]
        keys, spellings = np.empty((size, 2), np.uint64), np.empty((2, size), np.uint32)
        kernels.describe_phrases(shard.tokens, places, ends, shard.cased[block], keys, spellings)
        phrase, hits = phrases.number(keys), np.empty((size, 2), np.uint32)
        hits[:, 0], hits[:, 1] = first_phrase + phrase, places >> 3
        cells, cell_ends = shard.cell_runs(block)
        units = shard.documents[block], cell_ends, first_phrase + phrases.size
        counts.append(Counts(cells, *count_hits(words, word_ends, *units)))
        counts.append(Counts(cells, *count_hits(hits, ends, *units)))
        for own, plain in zip(spellings, (0, kernels.CASE), strict=True):
            rows = np.flatnonzero(own > plain)
            votes.append(phrase.take(rows) << 32 | own.take(rows))
        cased.append(phrase[spellings[1] > 0])
    spelt = np.array(np.unique(np.concatenate(votes), return_counts=True))
    told = np.bincount(np.concatenate(cased), minlength=phrases.size)
    return counts, phrases.keys[1 : phrases.size].copy(), spelt, told[1:]


def _candidates(shard: TokenShard, limits: tuple[int, int, int]) -> Iterator[tuple[Any, ...]]:
    """Runs of documents, small enough for the cache, and what `list_candidates` finds in each."""
    lengths = shard.documents[:, 2] - shard.documents[:, 0]
    longest = lengths.max(initial=0)
    work, words = np.empty((longest, 2), np.uint64), np.empty((longest + BLOCK, 2), np.uint32)
    hashes, places = (np.empty(len(words) * limits[-1], kind) for kind in (np.uint64, np.int64))
    for block in blocks(lengths):
        documents, ends = shard.documents[block], np.empty((2, len(lengths[block])), np.int64)
        kernels.list_candidates(shard.tokens, documents, *limits, work, words, hashes, places, ends)
        yield block, words[: ends[0, -1]], hashes[: ends[1, -1]], places, ends
