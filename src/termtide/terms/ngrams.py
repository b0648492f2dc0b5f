"""Exact counts of every frequent word and phrase, in two passes over the tokens.

The first pass adds all phrases to a small sketch, which may overstate a count but never
understates one. The second counts exactly those that the sketch does not rule out, under keys that
hold the words themselves. So a rare phrase is neither stored nor sent anywhere.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from termtide.concordance._kernels import phrases as kernels
from termtide.concordance._kernels.hashing import FULL, new_table
from termtide.concordance.labels import add_votes
from termtide.concordance.numbering import Numbering
from termtide.concordance.tally import Counts, Tally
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
    votes: NDArray[np.int64]
    """Rows of (term, spelling, votes)."""
    cased: NDArray[np.int64]
    """Each term's occurrences in which a capital would mark a name; 0 for a word."""

    def spellings(self, terms: NDArray[np.int64]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """The `votes` and `cased` of these terms alone, numbered by their places among them."""
        places = np.full(self.first_phrase + self.phrases.size, -1)
        places[terms] = np.arange(len(terms))
        votes = np.column_stack([places[self.votes[:, 0]], self.votes[:, 1:]])
        return votes[votes[:, 0] >= 0], self.cased[terms]

    def words(self, terms: NDArray[np.int64], longest: int) -> NDArray[np.int32]:
        """A row of word numbers for each term, padded with zeros."""
        keys = self.phrases.keys.take(np.maximum(terms - self.first_phrase, 0), axis=0)
        words = np.empty((len(terms), longest), np.int32, order="F")
        for position in range(longest):
            half, place = divmod(position, 3)
            words[:, position] = (keys[:, half] >> _SHIFTS[place]) % 2**kernels.WORD_BITS
        words[:, 0] += terms * (terms < self.first_phrase)
        return words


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

    tally, phrases = Tally(vocabulary.forms.settings.threads), Numbering()
    votes, cased = [np.empty((0, 3), np.int64)], np.zeros(first_phrase + 1, np.int64)
    for counts, keys, spellings, more_cased in workers.map(
        count_shard, shards, limits=limits, sketch=sketch, threshold=threshold
    ):
        terms = np.concatenate([np.arange(first_phrase + 1), first_phrase + phrases.number(keys)])
        rows = np.require(counts.rows, requirements="W")
        rows[:, 0] = terms.astype(np.int32).take(rows[:, 0])
        tally.add(Counts(counts.cells, counts.ends, rows), first_phrase + phrases.size)
        if len(cased) < first_phrase + phrases.size:
            cased = np.pad(cased, (0, 2 * phrases.size))
        cased[terms] += more_cased
        votes.append(np.column_stack([terms[first_phrase + spellings[:, 0]], spellings[:, 1:]]))
        if sum(map(len, votes)) > 2 * len(votes[0]) + _PENDING_VOTES:
            votes = [add_votes(np.concatenate(votes))]
    return Ngrams(tally, phrases, first_phrase, np.concatenate(votes), cased)


def sketch_shards(
    shards: Iterable[TokenShard], *, limits: tuple[int, int, int], size: int
) -> NDArray[np.uint8]:
    """The first pass."""
    sketch = np.zeros(size, np.uint8)
    for shard in shards:
        work = _work_space(shard, limits[-1])
        kernels.add_to_sketch(shard.tokens, shard.documents, *limits, work, sketch)
    return sketch


def count_shard(
    shard: TokenShard, *, limits: tuple[int, int, int], sketch: NDArray[np.uint8], threshold: int
) -> tuple[Counts, NDArray[np.uint64], NDArray[np.int64], NDArray[np.int32]]:
    """The second pass: counts, the keys of their phrases, rows of (phrase, spelling, votes), and
    each term's occurrences whose case tells."""
    _, first_phrase, longest = limits
    cells, cell_ends = shard.cell_runs()
    work, ends = _work_space(shard, longest), np.empty_like(cells)
    most = len(shard.tokens) * longest
    size, capacity = FULL, len(shard.tokens) // 12
    while size == FULL:
        slots, keys = new_table(capacity)
        seen = np.zeros((first_phrase + len(keys), 4), np.int32)
        rows, spellings = np.zeros((most, 4), np.int32), np.empty((2 * most, 2), np.uint32)
        size, n_spellings = kernels.count_phrases(
            *(shard.tokens, shard.documents, shard.cased, cell_ends, *limits, work),
            *(sketch, threshold, slots, keys, seen, rows, ends, spellings),
        )
        capacity = 2 * len(keys)
    rows.resize((ends.max(initial=0), 4), refcheck=False)
    pairs, votes = np.unique(spellings[:n_spellings].view(np.int64), return_counts=True)
    spelt = np.column_stack([pairs.view(np.uint32).reshape(-1, 2), votes])
    return (
        Counts(cells, ends, rows),
        keys[1:size].copy(),
        spelt,
        seen[: first_phrase + size, 2].copy(),
    )


def _work_space(shard: TokenShard, longest: int) -> NDArray[np.uint64]:
    size = np.max(shard.documents[:, 2] - shard.documents[:, 0], initial=1)
    return np.empty((4, size * longest), np.uint64)
