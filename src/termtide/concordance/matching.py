"""Finding given phrases, of any length, in the tokens."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from termtide.concordance._kernels import phrases as kernels
from termtide.concordance._kernels.hashing import FULL
from termtide.concordance.numbering import Numbering
from termtide.concordance.strata import STRATA
from termtide.concordance.tally import Counts, count_hits
from termtide.concordance.tokens import LOTS, TokenShard
from termtide.concordance.vocabulary import Vocabulary

_FEW_PHRASES = 4


@dataclass(frozen=True)
class Matcher:
    """Groups of phrases as a trie: see the kernel `find_phrases`."""

    n_groups: int
    trie: tuple[NDArray[np.integer], ...]
    anchors: tuple[tuple[int, int, int], ...]
    """Where phrases are few, it is quicker to seek the `_anchor` of each first."""

    @classmethod
    def of(cls, groups: Sequence[Sequence[str]], vocabulary: Vocabulary) -> Self:
        """The matcher of groups of keys."""
        space = "\n" if vocabulary.forms.whole else " "
        keys = [key.split(space) for group in groups for key in group]
        group = np.repeat(np.arange(len(groups)), [len(group) for group in groups])
        lengths = np.array([len(key) for key in keys], np.int64)
        words = vocabulary.numbers_of(
            pl.Series([word for key in keys for word in key], dtype=pl.String)
        )
        # A word that is not in the corpus wraps round to a number that no token has.
        trie, node = Numbering(len(words)), np.zeros(len(keys), np.int64)
        roots, starts = np.zeros(len(vocabulary.keys) + 1, np.uint32), np.cumsum(lengths) - lengths
        nodes = np.zeros((len(words) + 2, 3), np.int64)
        for position in range(lengths.max(initial=0)):
            rows = np.flatnonzero(lengths > position)
            word, parent = words[starts[rows] + position], node[rows]
            node[rows] = trie.number(np.column_stack([parent, word]).view(np.uint64))
            if position:
                np.bitwise_or.at(nodes[:, 1], parent, 1 << (word & 63))
            else:
                roots[word] = node
        members = np.unique(node << 32 | group)
        nodes[:, 0] = np.searchsorted(members >> 32, np.arange(len(nodes)))
        nodes[:, 2] = nodes[:, 1]
        nodes[node, 2] = -1
        tables = roots, trie.slots, trie.keys, nodes, members.astype(np.uint32)
        few = np.split(words, starts[1:]) if 0 < len(keys) <= _FEW_PHRASES else []
        return cls(len(groups), tables, tuple(_anchor(own, vocabulary) for own in few))

    def find(
        self, shard: TokenShard, documents: NDArray[np.int64]
    ) -> tuple[NDArray[np.uint32], NDArray[np.int64]]:
        """Rows of (group, start, end) in the shard's tokens, and where each document's rows end."""
        holds = np.full(len(documents), not self.anchors)
        for anchor in self.anchors:
            kernels.mark_holders(shard.tokens, documents, *anchor, holds)
        documents = documents.compress(holds, axis=0)
        lengths, ends = documents[:, 2] - documents[:, 0], np.zeros(len(documents) + 1, np.int64)
        size, capacity = FULL, lengths.sum() + 1
        starts = np.empty(lengths.max(initial=0), np.uint32)
        while size == FULL:
            latest, hits = np.zeros((self.n_groups, 2), int), np.empty((capacity, 3), np.uint32)
            size = kernels.find_phrases(
                shard.tokens, documents, *self.trie, latest, starts, hits, ends[1:]
            )
            capacity *= 4
        return hits[:size], ends.take(holds.cumsum())

    def count(
        self, shard: TokenShard, documents: NDArray[np.int64], unit_ends: NDArray[np.int64]
    ) -> tuple[NDArray[np.int64], NDArray[np.int32]]:
        """Where the rows of each run of documents end, and the rows: see `Counts`."""
        return count_hits(*self.find(shard, documents), documents, unit_ends, self.n_groups)

    def holders(
        self, shard: TokenShard, chosen: NDArray[np.int64]
    ) -> tuple[NDArray[np.int64], NDArray[np.int32]]:
        ends, rows = self.count(shard, shard.documents[chosen], np.arange(1, len(chosen) + 1))
        return np.repeat(chosen, np.diff(ends, prepend=0)), rows


def _anchor(words: NDArray[np.int64], vocabulary: Vocabulary) -> tuple[int, int, int]:
    """A phrase's two rarest words, and how far apart they stand."""
    rarest = np.argsort(vocabulary.occurrences[words])[:2]
    first, second = rarest.min(), rarest.max()
    return int(words[first]), int(words[second]), int(second - first)


def count_groups(shard: TokenShard, *, matcher: Matcher) -> Counts:
    """The groups' counts by cell."""
    cells, cell_ends = shard.cell_runs()
    return Counts(cells, *matcher.count(shard, shard.documents, cell_ends))


def list_holdings(
    shard: TokenShard, *, matcher: Matcher, fractions: NDArray[np.float64]
) -> pl.DataFrame:
    """A row for each group in each document, in a fraction of each period's documents."""
    document, rows = matcher.holders(
        shard, np.flatnonzero(shard.lot < fractions[shard.cell // STRATA] * LOTS)
    )
    period = (shard.cell[document] // STRATA).astype(np.int32)
    columns = {"group": rows[:, 0], "record": shard.record[document], "period": period}
    return pl.DataFrame(columns | {"occurrences": rows[:, 2], "in_title": rows[:, 3] > 0})


def count_neighbours(
    shard: TokenShard, *, matcher: Matcher, within: NDArray[np.bool_], first_content: int
) -> NDArray[np.int64]:
    """Each group's uses in its periods: all, those after a content word, and those before one."""
    chosen = np.flatnonzero(np.take(within.any(axis=0), shard.cell // STRATA))
    hits, ends = matcher.find(shard, shard.documents[chosen])
    period = np.repeat(shard.cell[chosen] // STRATA, np.diff(ends, prepend=0))
    kept = np.flatnonzero(within.take(hits[:, 0] * np.int64(within.shape[1]) + period))
    group, start, end = hits.take(kept, axis=0).T.astype(np.int64)
    sides = (shard.tokens[side] >> kernels.WORD_SHIFT >= first_content for side in (start - 1, end))
    counts = [np.bincount(group, side, matcher.n_groups) for side in (None, *sides)]
    return np.column_stack(counts).astype(np.int64)


def count_pairs(
    shards: Iterable[TokenShard], *, matcher: Matcher, within: NDArray[np.bool_], fraction: float
) -> tuple[NDArray[np.int32], NDArray[np.int64]]:
    """Documents by pair of groups, on either side of the diagonal, and by group and period."""
    pairs, counts = np.zeros((matcher.n_groups,) * 2, np.int32), np.zeros(within.size, np.int64)
    for shard in shards:
        document, rows = matcher.holders(shard, np.flatnonzero(shard.lot < fraction * LOTS))
        cell = rows[:, 0] * np.int64(within.shape[1]) + (shard.cell // STRATA).take(document)
        kept = np.flatnonzero(within.take(cell))
        kernels.add_pairs(document.take(kept), rows[:, 0].take(kept), pairs)
        counts += np.bincount(cell.take(kept), minlength=within.size)
    return pairs, counts.reshape(within.shape)
