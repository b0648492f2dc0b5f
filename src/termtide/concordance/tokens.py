"""Shards of documents as tokens, which every count and search reads in place of the text."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from termtide.concordance._kernels.hashing import GOLDEN
from termtide.concordance._kernels.text import expand
from termtide.concordance.chunks import ChunkShard
from termtide.concordance.spans import copy_spans
from termtide.concordance.strata import STRATA, strata_of
from termtide.workers import Bulky, Totals

LOTS = 2**52


@dataclass(frozen=True)
class TokenShard(Bulky):
    """Documents in order of cell, which is `period * STRATA + stratum`."""

    tokens: NDArray[np.uint32]
    documents: NDArray[np.int64]
    """Where each document starts in `tokens`, where its title ends, and where it ends."""
    cased: NDArray[np.int64]
    """The start and end of the part of each in which capitals mark names."""
    record: NDArray[np.int64]
    cell: NDArray[np.int64]
    lot: NDArray[np.int64]
    """A number below LOTS that looks random, but depends on text and period alone."""

    def cell_runs(self, block: slice = np.s_[:]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """The cells of a run of documents, and where each one's documents end in it."""
        lasts = np.flatnonzero(np.diff(self.cell[block], append=-1))
        return self.cell[block][lasts], lasts + 1


def write_tokens(
    shard: ChunkShard,
    numbers: NDArray[np.uint32],
    *,
    readings: NDArray[np.uint32],
    pieces: NDArray[np.uint32],
) -> tuple[TokenShard, Totals]:
    """The shard as tokens, and the `documents`, `words` and `titles` of each `cell`.

    `numbers` are the corpus-wide numbers of the shard's chunks.
    """
    readings = readings.take(np.concatenate([[0], numbers]), axis=0)
    size = len(shard.chunks) + shard.occurrences @ readings[1:, 1] - shard.occurrences.sum()
    tokens, fields = np.empty(size, np.uint32), np.empty((*shard.ends.shape, 2), np.int64)
    expand(shard.chunks, shard.ends.ravel(), readings, pieces, tokens, fields.reshape(-1, 2))
    ends, words = fields[..., 0], fields[..., 1]
    starts = np.append(0, ends[:, -1])[:-1]
    cased = np.where(shard.cased[:, :2].T, [starts, ends[:, 1]], ends[:, 0])
    documents = np.column_stack([starts, ends[:, 0], ends[:, -1]])
    cell = shard.period.astype(np.int64) * STRATA + strata_of(words)
    mixed = (shard.fingerprint ^ shard.fingerprint >> 32) + shard.period.astype(np.uint64)
    lot = (mixed * GOLDEN // (2**64 // LOTS)).astype(np.int64)
    order = np.argsort(cell, kind="stable")
    sums = {"documents": np.ones_like(cell), "words": words.sum(axis=1), "titles": words[:, 0] > 0}
    totals = pl.DataFrame({"cell": cell, **sums}).cast(pl.Int64).group_by("cell").sum()
    spans, sizes = documents[order], np.diff(documents[order][:, ::2])
    shift = np.cumsum(sizes)[:, None] - spans[:, 2:]
    return TokenShard(
        copy_spans(tokens, spans[:, 0], spans[:, 2]),
        spans + shift,
        np.ascontiguousarray(cased.T[order] + shift),
        shard.record[order],
        cell[order],
        lot[order],
    ), Totals(totals, "cell")
