"""Whole names for topics.

"Adversarial" nearly always has a content word after it, and "random fields" has one before it.
Such a term is bound: it is a piece of a name, and the texts tell how it goes on.
"""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from termtide.bursts._kernels import Mask
from termtide.bursts.curves import spans_of
from termtide.bursts.tuning import BOUND, CONTINUED
from termtide.concordance._kernels import Array, at, kernel, signed
from termtide.concordance._kernels.hashing import find_slot
from termtide.concordance._kernels.phrases import WORD_SHIFT
from termtide.concordance.matching import Matcher
from termtide.concordance.strata import STRATA
from termtide.concordance.tokens import TokenShard
from termtide.terms import TermTable


def name_bursts(table: TermTable, bursts: pl.DataFrame) -> pl.DataFrame:
    """For each burst, whether its term is `bound`, and its `whole` name if it is and has one.

    That is the continuation that half of the burst's documents have, or else the two commonest.
    """
    index, terms = table.concordance, table.terms.with_row_index("row")
    if index is None or bursts.is_empty():
        return bursts.select(bound=pl.col("row") < 0).with_columns(whole=pl.lit(None, pl.String))
    within = np.zeros((len(bursts), len(table.times)), bool)
    within[:, table.observed] = spans_of(bursts, table)
    matcher, first = (
        index.matcher([[key] for key in bursts["key"]]),
        index.vocabulary.first_content,
    )
    uses = np.zeros((len(bursts), 3), np.int64)
    uses += sum(
        index.workers.map(_count, index.shards, matcher=matcher, within=within, first=first)
    )
    # With two free uses added, a few bound ones prove nothing.
    is_bound = uses[:, 1:].max(axis=1) >= BOUND * (uses[:, 0] + 2)
    own = terms[bursts["row"]].select("number", "plain", place=pl.int_range(pl.len()))
    own = own.with_columns(before=uses[:, 1] > uses[:, 2]).filter(is_bound, pl.col("number") >= 0)
    longer = pl.concat(
        own.filter(before=before).join(
            terms.filter(~pl.col("generic"), ~pl.col("dated")).select(
                "row", "key", "folded_into", number=side
            ),
            "number",
        )
        for before, side in ((True, "without_first"), (False, "without_last"))
    )
    held = table.take(longer["row"].to_numpy()).documents * within[longer["place"]]
    part, whole = pl.col("part"), pl.coalesce("folded_into", "key")
    best = (
        longer.with_columns(part=held.sum(axis=1) / bursts["documents"].gather(longer["place"]))
        .join(terms.select("key", "term"), left_on=whole, right_on="key")
        .sort(-part, "term")
        .group_by("place", "plain")
        .agg(pl.col("term").head(2), part.head(2))
    )
    names = {
        place: phrases[0] if parts[0] >= 0.5 else _either(*phrases)
        for place, is_plain, phrases, parts in best.rows()
        if sum(parts) >= CONTINUED[is_plain]
    }
    named = pl.Series([names.get(place) for place in range(len(bursts))], dtype=pl.String)
    return pl.DataFrame({"bound": is_bound, "whole": named})


def _either(first: str, second: str = "") -> str | None:
    """Two phrases as one, if they differ in their first or their last word alone."""
    one, other = first.split(), second.split()
    if len(one) == len(other) > 1 and one[:-1] == other[:-1]:
        return f"{first}/{other[-1]}"
    if len(one) == len(other) > 1 and one[1:] == other[1:]:
        return f"{one[0]}/{second}"
    return None


def _count(shard: TokenShard, *, matcher: Matcher, within: Mask, first: int) -> NDArray[np.int64]:
    uses = np.zeros((matcher.n_groups, 3), np.int64)
    trie = (
        matcher.roots,
        matcher.nodes.slots,
        matcher.nodes.keys,
        matcher.group_starts,
        matcher.groups,
    )
    _add_uses(shard.tokens, shard.documents, shard.cell // STRATA, within, first, *trie, uses)
    return uses


@kernel
def _add_uses(
    tokens: Array,
    documents: Array,
    periods: Array,
    within: Array,
    first_content: int,
    roots: Array,
    slots: Array,
    keys: Array,
    group_starts: Array,
    groups: Array,
    uses: Array,
) -> None:
    """Walks the trie as `count_groups` does. Every document ends in a break."""
    for document in range(len(documents)):
        for start in range(documents[document, 0], documents[document, 2]):
            node, end = signed(roots[tokens[at(start)] >> WORD_SHIFT]), start + 1
            while node:
                word = np.uint64(tokens[end] >> WORD_SHIFT)
                for group in groups[group_starts[node] : group_starts[node + 1]]:
                    if within[group, periods[document]]:
                        uses[group, 0] += 1
                        uses[group, 1] += signed(tokens[start - 1] >> WORD_SHIFT) >= first_content
                        uses[group, 2] += signed(word) >= first_content
                node, end = signed(slots[find_slot(slots, keys, np.uint64(node), word)]), end + 1
