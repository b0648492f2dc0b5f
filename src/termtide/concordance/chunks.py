"""The one pass over the text: cutting it at spaces into numbered chunks.

Everything that needs Unicode or a language then runs on the distinct chunks, which are few.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import polars as pl
import pyarrow as pa
from numpy.typing import NDArray

from termtide.cleaning.rewriting import as_bytes
from termtide.concordance._kernels import text as kernels
from termtide.concordance._kernels.hashing import FULL, new_table
from termtide.concordance.forms import WordForms
from termtide.corpus.shards import FIELDS
from termtide.workers import Bulky, Kept

_PENDING_CHUNKS = 2_000_000


@dataclass(frozen=True)
class Distinct:
    """Distinct chunks, numbered from 1, with their occurrences in all and in mid-sentence."""

    data: NDArray[np.uint8]
    lengths: NDArray[np.int64]
    uses: NDArray[np.int64]

    def to_series(self) -> pl.Series:
        offsets = np.concatenate([[0], np.cumsum(self.lengths)])
        buffers = pa.py_buffer(offsets), pa.py_buffer(self.data)
        return pl.Series("text", pa.LargeStringArray.from_buffers(len(self.lengths), *buffers))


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
    title, abstract, keywords = (texts[field].fill_null("") for field in FIELDS)
    columns = [forms.prepare(text) for text in (title, abstract, keywords)]
    # Where a capital tells of a name: nowhere in a text that has none, or nothing else.
    is_cased = [text.str.contains(r"\p{Lu}") for text in columns[:2]]
    cased = np.column_stack(
        [
            is_cased[0] & forms.shows_names(title),
            is_cased[1],
            forms.whole & forms.shows_names(keywords),
        ]
    )
    data, starts = as_bytes(pl.concat([*columns, pl.Series([" " * kernels.PADDING])]))
    rows = np.arange(len(FIELDS) * texts.height).reshape(len(FIELDS), -1).T.ravel()
    bounds = np.column_stack([starts[rows], starts[rows + 1]])
    chunks, ends, fingerprints, distinct = _scan(data, bounds, cased.ravel(), len(data) // 100)
    shard = ChunkShard(
        chunks,
        ends.reshape(-1, len(FIELDS)),
        cased,
        distinct.uses[:, 0].copy(),
        fingerprints.reshape(-1, len(FIELDS)).sum(axis=1),
        texts["record"].to_numpy(),
        texts["period"].to_numpy(),
    )
    return shard, distinct


def merge_chunks(
    scanned: Iterable[tuple[Kept[ChunkShard], Distinct]],
) -> tuple[list[Kept[ChunkShard]], list[NDArray[np.uint32]], Distinct]:
    """The shards, the corpus-wide number of each one's chunks, and the corpus's distinct chunks."""
    shards: list[Kept[ChunkShard]] = []
    numbers: list[NDArray[np.uint32]] = []
    parts = [Distinct(np.empty(0, np.uint8), np.empty(0, np.int64), np.empty((0, 2), np.int64))]

    def merge() -> None:
        # Scanning the lists themselves numbers them, and known chunks keep their numbers.
        data = np.concatenate([*(part.data for part in parts), np.zeros(kernels.PADDING, np.uint8)])
        lengths = np.concatenate([part.lengths for part in parts])
        ends = np.cumsum(lengths)
        bounds = np.column_stack([ends - lengths, ends])
        chunks, _, _, merged = _scan(data, bounds, np.zeros(len(ends), bool), len(ends) // 2)
        sizes = np.cumsum([len(part.lengths) for part in parts])
        merged.uses[:] = 0
        found = np.split(chunks[::2].copy(), sizes[:-1])
        for part, number in zip(parts, found, strict=True):
            for column in (0, 1):
                np.add.at(merged.uses[:, column], number - 1, part.uses[:, column])
        numbers.extend(number.copy() for number in found[1:])
        parts[:] = [merged]

    for shard, distinct in scanned:
        shards.append(shard)
        parts.append(distinct)
        if sum(len(part.lengths) for part in parts) > 2 * len(parts[0].lengths) + _PENDING_CHUNKS:
            merge()
    merge()
    return shards, numbers, parts[0]


def _scan(
    data: NDArray[np.uint8], bounds: NDArray[np.int64], cased: NDArray[np.bool_], capacity: int
) -> tuple[NDArray[np.uint32], NDArray[np.int64], NDArray[np.uint64], Distinct]:
    data.flags.writeable = False  # Numba would compile a second kernel for a writable array.
    chunks, ends = np.empty(len(data) + len(bounds), np.uint32), np.empty(len(bounds), np.int64)
    size, fingerprints = FULL, np.empty(len(bounds), np.uint64)
    batch = np.empty((5, kernels.BATCH), np.uint64)
    while size == FULL:
        slots, keys = new_table(capacity + kernels.BATCH)
        spans, uses = np.empty(keys.shape, np.int64), np.zeros(keys.shape, np.int64)
        size = kernels.scan(
            data, bounds, cased, slots, keys, spans, uses, chunks, ends, fingerprints, batch
        )
        capacity = 2 * len(keys)
    chunks.resize(ends[-1] if len(ends) else 0, refcheck=False)
    lengths = spans[1:size, 1] - spans[1:size, 0]
    distinct = Distinct(np.empty(lengths.sum(), np.uint8), lengths, uses[1:size].copy())
    kernels.copy_spans(data, spans[1:size], distinct.data)
    return chunks, ends, fingerprints, distinct
