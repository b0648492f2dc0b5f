"""The one pass over the text: cutting it at spaces into numbered chunks.

Everything that needs Unicode or a language then runs on the distinct chunks, which are few.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from termtide.cleaning.rewriting import as_bytes, from_bytes
from termtide.concordance._kernels import text as kernels
from termtide.concordance.forms import WordForms
from termtide.concordance.numbering import Numbering
from termtide.concordance.spans import BLOCK, blocks, copy_spans
from termtide.corpus.shards import FIELDS
from termtide.workers import Bulky, Kept, Workers

_WAITING_SHARDS = 32


@dataclass(frozen=True)
class Distinct:
    """A shard's distinct chunks, numbered from 1."""

    keys: NDArray[np.uint64]
    data: NDArray[np.uint8]
    lengths: NDArray[np.int64]
    uses: NDArray[np.uint32]
    """Their occurrences in all and in mid-sentence."""


@dataclass(frozen=True)
class ChunkShard(Bulky):
    """Documents as chunk numbers, which are the shard's own. `ends` has a column per field."""

    chunks: NDArray[np.uint32]
    ends: NDArray[np.int64]
    cased: NDArray[np.bool_]
    """Whether capitals mark names in each field."""
    occurrences: NDArray[np.int64]
    fingerprint: NDArray[np.uint64]
    record: NDArray[np.int64]
    period: NDArray[np.int32]


def scan_shard(texts: pl.DataFrame, *, forms: WordForms) -> tuple[ChunkShard, Distinct]:
    """Cut a shard of the corpus into chunks."""
    columns = [forms.prepare(texts[field]) for field in FIELDS]
    # Where a capital tells of a name: nowhere in a text that has none, or nothing else.
    title, abstract = (text.str.contains(r"\p{Lu}").fill_null(False) for text in columns[:2])
    cased = np.column_stack([title, abstract, np.full(texts.height, forms.whole)])
    listed = "keywords" if forms.whole else "title"
    cased[:, FIELDS.index(listed)] &= forms.shows_names(texts[listed]).fill_null(False).to_numpy()
    data, starts = as_bytes(pl.concat(columns), kernels.PADDING)
    rows = np.arange(len(FIELDS) * texts.height).reshape(len(FIELDS), -1).T.ravel()
    bounds = np.column_stack([starts[rows], starts[rows + 1]])
    chunks, ends, fingerprints, distinct = _scan(data, bounds, cased.ravel())
    shard = ChunkShard(
        chunks,
        ends.reshape(-1, len(FIELDS)),
        cased,
        distinct.uses[:, 0].astype(np.int64),
        fingerprints.reshape(-1, len(FIELDS)).sum(axis=1),
        texts["record"].to_numpy(),
        texts["period"].to_numpy(),
    )
    return shard, distinct


def merge_chunks(
    scanned: Iterable[tuple[Kept[ChunkShard], Distinct]], workers: Workers
) -> tuple[list[Kept[ChunkShard]], list[Kept[NDArray[np.uint32]]], pl.DataFrame]:
    """The shards, the corpus-wide number of each one's chunks, and the `text` of the corpus's
    distinct chunks, with their `occurrences` in all and in `mid_sentence`."""
    shards, numbers, waiting, texts = [], list[Kept[NDArray[np.uint32]]](), [], []
    table, uses = Numbering(), np.zeros((2, 0), np.int64)
    for shard, own in scanned:
        first = table.size
        number = table.number(own.keys)
        new = np.flatnonzero(number >= first)
        stops, lengths = own.lengths.cumsum()[new], own.lengths[new]
        data = copy_spans(own.data, stops - lengths, stops)
        texts.append(from_bytes(data, np.append(0, lengths.cumsum())))
        if uses.shape[1] < table.size:
            uses = np.pad(uses, [(0, 0), (0, len(table.keys) - uses.shape[1])])
        for total, more in zip(uses, own.uses.T, strict=True):
            total[number] += more
        shards.append(shard)
        waiting.append(number.astype(np.uint32))
        if len(waiting) == _WAITING_SHARDS:
            numbers, waiting = numbers + _kept(waiting, workers), []
    occurrences, mid_sentence = uses[:, 1 : table.size]
    distinct = {"text": pl.concat(texts), "occurrences": occurrences, "mid_sentence": mid_sentence}
    return shards, numbers + _kept(waiting, workers), pl.DataFrame(distinct)


def _kept(arrays: list[NDArray[np.uint32]], workers: Workers) -> list[Kept[NDArray[np.uint32]]]:
    return [kept for kept, _ in workers.keep(lambda array: (array, None), arrays)]


def _scan(
    data: NDArray[np.uint8], bounds: NDArray[np.int64], cased: NDArray[np.bool_]
) -> tuple[NDArray[np.uint32], NDArray[np.int64], NDArray[np.uint64], Distinct]:
    """The chunks of some fields, with 0 for a break; each field's end and fingerprint; and the
    distinct chunks."""
    sizes, table = bounds[:, 1] - bounds[:, 0] + 1, Numbering(len(data) // 100)
    ends, fingerprints = np.empty(len(bounds), np.int64), np.empty(len(bounds), np.uint64)
    most, known, written = (BLOCK + sizes.max(initial=0)) // 2 + 1, np.zeros((0, 4), np.uint32), 0
    keys, spans = np.empty((most, 2), np.uint64), np.empty((most, 3), np.uint32)
    chunks = np.zeros(sizes.sum(), np.uint32)
    for block in blocks(sizes):
        size = kernels.cut(
            data, bounds[block], cased[block], keys, spans, ends[block], fingerprints[block]
        )
        numbers = table.number(keys[:size])
        if len(known) < table.size:
            known = np.pad(known, [(0, len(table.keys) - len(known)), (0, 0)])
        kernels.place_chunks(spans, numbers, known, chunks[written:])
        ends[block] += written
        written = ends[block][-1]
    chunks.resize(written, refcheck=False)
    starts, stops = known[1 : table.size, :2].T.astype(np.int64)
    text, uses = copy_spans(data, starts, stops), known[1 : table.size, 2:].copy()
    return (
        chunks,
        ends,
        fingerprints,
        Distinct(table.keys[1 : table.size], text, stops - starts, uses),
    )
