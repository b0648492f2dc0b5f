"""The one pass over the text: cutting it at spaces into numbered chunks.

Everything that needs Unicode or a language then runs on the distinct chunks, which are few.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from termtide.cleaning.rewriting import as_bytes
from termtide.concordance._kernels import text as kernels
from termtide.concordance.forms import WordForms
from termtide.concordance.numbering import Numbering
from termtide.concordance.spans import BLOCK, blocks, copy_spans
from termtide.corpus.shards import FIELDS
from termtide.workers import Bulky, Kept, Workers

_PENDING_CHUNKS = 2_000_000


@dataclass(frozen=True)
class Distinct:
    """Distinct chunks, numbered from 1, with their occurrences in all and in mid-sentence."""

    data: NDArray[np.uint8]
    lengths: NDArray[np.int64]
    uses: NDArray[np.int64]

    def to_series(self) -> pl.Series:
        import pyarrow as pa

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
    columns = [forms.prepare(texts[field]) for field in FIELDS]
    # Where a capital tells of a name: nowhere in a text that has none, or nothing else.
    title, abstract = (text.str.contains(r"\p{Lu}").fill_null(False) for text in columns[:2])
    cased = np.column_stack([title, abstract, np.full(texts.height, forms.whole)])
    listed = "keywords" if forms.whole else "title"
    cased[:, FIELDS.index(listed)] &= forms.shows_names(texts[listed]).fill_null(False).to_numpy()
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
    scanned: Iterable[tuple[Kept[ChunkShard], Distinct]], workers: Workers
) -> tuple[list[Kept[ChunkShard]], list[Kept[NDArray[np.uint32]]], Distinct]:
    """The shards, the corpus-wide number of each one's chunks, and the corpus's distinct chunks."""
    shards: list[Kept[ChunkShard]] = []
    numbers: list[Kept[NDArray[np.uint32]]] = []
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
        numbers.extend(kept for kept, _ in workers.keep(_copy, found[1:]))
        parts[:] = [merged]

    for shard, distinct in scanned:
        shards.append(shard)
        parts.append(distinct)
        if sum(len(part.lengths) for part in parts) > 2 * len(parts[0].lengths) + _PENDING_CHUNKS:
            merge()
    merge()
    return shards, numbers, parts[0]


def _copy(numbers: NDArray[np.uint32]) -> tuple[NDArray[np.uint32], None]:
    return numbers.copy(), None


def _scan(
    data: NDArray[np.uint8], bounds: NDArray[np.int64], cased: NDArray[np.bool_], capacity: int
) -> tuple[NDArray[np.uint32], NDArray[np.int64], NDArray[np.uint64], Distinct]:
    """The chunks of some fields, with 0 for a break; each field's end and fingerprint; and the
    distinct chunks, of which about `capacity` are expected."""
    data.flags.writeable = False  # Numba would compile a second kernel for a writable array.
    sizes, table = bounds[:, 1] - bounds[:, 0] + 1, Numbering(capacity)
    ends, fingerprints = np.empty(len(bounds), np.int64), np.empty(len(bounds), np.uint64)
    most, known, written = (BLOCK + sizes.max(initial=0)) // 2 + 1, np.zeros((0, 4), np.uint32), 0
    keys, spans = np.empty((most, 2), np.uint64), np.empty((most, 3), np.uint32)
    chunks = np.zeros(sizes.sum(), np.uint32)
    for block in blocks(sizes):
        size = kernels.cut(
            data, bounds[block], cased[block], keys, spans, ends[block], fingerprints[block]
        )
        done = 0
        while done < size:
            numbers = table.number(keys[done:size])
            if len(known) < len(table.keys):
                known, earlier = np.zeros((len(table.keys), 4), np.uint32), known
                known[: len(earlier)] = earlier
            done += kernels.place_chunks(data, spans[done:], numbers, known, chunks[written:])
            keys[done:size, 1][:1] += 1  # Of two long chunks with one hash, the later moves on.
        ends[block] += written
        written = ends[block][-1]
    chunks.resize(written, refcheck=False)
    starts, stops, *uses = known[1 : table.size].T.astype(np.int64)
    distinct = Distinct(copy_spans(data, starts, stops), stops - starts, np.column_stack(uses))
    return chunks, ends, fingerprints, distinct
