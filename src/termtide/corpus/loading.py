"""From the user's inputs to shards of raw records that stay with the workers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate, chain, pairwise
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from termtide.cleaning.mojibake import repair_mojibake
from termtide.corpus.passages import LONG_TEXT, cut_into_passages
from termtide.corpus.warnings import ON_PASSAGES
from termtide.errors import InputError
from termtide.readers import (
    SCHEMA,
    Batch,
    Columns,
    Source,
    describe_files,
    find_sources,
    read_source,
    without_outdated,
)
from termtide.settings.corpus import CALENDAR, CorpusSettings
from termtide.store import stage
from termtide.store.keys import UNSTORED
from termtide.workers import Kept, Workers

SHARD_BYTES = 16 * 2**20
"""The text that a shard aims at. It may hold half as much again."""
KEYED_RECORDS = 500_000
"""The records whose hashes one task compares."""
_LISTED = 10


@dataclass(frozen=True, eq=False)
class Loaded:
    """Every record found, as its file has it. A record's number is its row among them all."""

    columns: Columns
    workers: Workers
    shards: list[Kept[pl.DataFrame]]
    starts: list[int]
    """The number of each shard's first record."""
    files: pl.DataFrame
    count: int
    size: int
    """Bytes of text."""
    long_texts: int
    """The number of texts, if most are long enough to be cut into passages."""
    garbled: bool
    """Whether the files hold text that was encoded twice."""
    damaged: int
    ambiguous: str | None
    warnings: tuple[str, ...]

    def split(self, frame: pl.DataFrame) -> list[pl.DataFrame]:
        """The rows of each shard, from a frame that is in order of `record`."""
        cuts = [*frame["record"].search_sorted(pl.Series(self.starts)), frame.height]
        return [frame[start:end] for start, end in pairwise(cuts)]

    def by_key(self, frames: Sequence[Kept[pl.DataFrame]], key: str) -> list[Kept[pl.DataFrame]]:
        """A few facts on each record, dealt anew so that rows with one hash stand in one frame."""
        count = -(-self.count // KEYED_RECORDS)
        return self.workers.exchange(frames, pl.col(key) % count, count)

    def by_shard(self, frames: Sequence[Kept[pl.DataFrame]]) -> list[Kept[pl.DataFrame]]:
        """Rows that name a `record`, dealt to the shards that hold them."""
        shard = pl.lit(pl.Series(self.starts)).search_sorted(pl.col("record"), "right") - 1
        return self.workers.exchange(frames, shard, len(self.shards))


def named_columns(settings: CorpusSettings) -> Columns:
    """The settings that decide what is read from a file."""
    return Columns(
        date=settings.date_column,
        title=settings.title_column,
        abstract=settings.abstract_column,
        keywords=settings.keywords_column,
        venue=settings.venue_column,
        id=settings.id_column,
        period=None if CALENDAR.fullmatch(settings.period) else settings.period,
        date_order=settings.date_order,
        encoding=settings.encoding,
    )


@dataclass(frozen=True, eq=False)
class Inputs:
    """What the user named. Files that were only moved are the same inputs."""

    given: tuple[Any, ...] = field(default=(), metadata=UNSTORED)
    sources: Sequence[Source] = field(default=(), metadata=UNSTORED)
    hashes: tuple[tuple[str, str], ...] = ()
    """Each input's name and SHA-256."""
    places: tuple[str, ...] = ()
    """All that reading depends on beside the bytes, such as the names that date files."""

    @classmethod
    def find(cls, given: Sequence[Any], workers: Workers) -> Self:
        sources = find_sources(given)
        hashes = chain.from_iterable(workers.map(Source.digests, sources))
        places = chain.from_iterable(source.context() for source in sources)
        return cls(tuple(given), sources, tuple(hashes), tuple(places))

    def include(self, path: Path) -> bool:
        """Whether a file is among these, under whatever name."""
        paths = (Path(file.path) for source in self.sources for file in source.files)
        return path.exists() and any(one.exists() and one.samefile(path) for one in paths)


@stage("Reading records")
def load(
    inputs: Inputs, columns: Columns, repair: bool, passages: bool, workers: Workers
) -> Loaded:
    """Read files, folders and frames. If asked, `repair` garbled text and cut into `passages`."""
    pieces, batches = _read(inputs.sources, columns, repair, workers)
    if current := without_outdated(inputs.sources, batches):
        pieces, batches = _read(current, columns, repair, workers)
    problems = [problem for batch in batches for problem in batch.problems]
    skipped = [sentence for batch in batches for sentence in batch.skipped]
    if not pieces:
        causes = [*skipped, *map(str, problems), "The input holds no records."]
        raise InputError(causes[0])
    lost = sum(problem.lost for problem in problems)
    notes = list(dict.fromkeys(note for batch in batches for note in batch.notes))
    shards, rows = [shard for shard, _ in pieces], [note.rows for _, note in pieces]
    lengths = np.concatenate([note.lengths for _, note in pieces])
    typical = float(np.median(lengths, overwrite_input=True))
    long_texts = len(lengths) if typical > LONG_TEXT else 0
    if passages and long_texts:
        parts = list(workers.keep(cut_into_passages, shards, typical=typical))
        shards, rows = [shard for shard, _ in parts], [count for _, count in parts]
        notes.insert(0, ON_PASSAGES.format(long_texts, sum(rows)))
    return Loaded(
        columns=columns,
        workers=workers,
        shards=shards,
        starts=list(accumulate(rows[:-1], initial=0)),
        files=describe_files(batches),
        count=sum(rows),
        size=sum(note.size for _, note in pieces),
        long_texts=long_texts,
        garbled=any(note.garbled for _, note in pieces),
        damaged=lost,
        ambiguous=next((batch.ambiguous for batch in batches if batch.ambiguous), None),
        warnings=(
            *_some(notes, "notes on how files were read"),
            *_some(skipped, "files were not read"),
            *_some(
                [str(problem) for problem in sorted(problems, key=lambda p: not p.lost)],
                f"damaged places were found, and {lost:,} records were lost in all",
            ),
        ),
    )


def _some(sentences: list[str], rest: str) -> list[str]:
    more = len(sentences) - _LISTED
    return sentences if more <= 0 else [*sentences[:_LISTED], f"{more:,} more {rest}."]


class _Extent(NamedTuple):
    """A shard's extent, and the batches that it came from, emptied of their records."""

    rows: int
    size: int
    lengths: NDArray[np.uint32]
    """Of each abstract, in bytes."""
    garbled: bool
    batches: list[Batch]


def _read(
    sources: Sequence[Source], columns: Columns, repair: bool, workers: Workers
) -> tuple[list[tuple[Kept[pl.DataFrame], _Extent]], list[Batch]]:
    read = workers.keep_each(
        _read_shards, sources, columns=columns, repair=repair, size=SHARD_BYTES
    )
    pieces = list(chain.from_iterable(read))
    batches = [batch for _, note in pieces for batch in note.batches]
    return [(shard, note) for shard, note in pieces if note.rows], batches


def _sizes(records: pl.DataFrame) -> pl.Series:
    """Each record counts for a little more than its text, which bounds the rows of a shard."""
    text = pl.sum_horizontal(pl.col("title", "abstract", "keywords").str.len_bytes())
    names = pl.sum_horizontal(pl.col(pl.List(pl.String)).list.len())
    return records.select(text.cast(pl.Int64) + 32 * (1 + names)).to_series()


def _read_shards(
    source: Source, columns: Columns, repair: bool, size: int
) -> Iterator[tuple[pl.DataFrame, _Extent]]:
    """Gather small batches and slice large ones."""
    batches: list[Batch] = []
    held = 0
    for batch in read_source(source, columns):
        batches.append(batch)
        held += int(_sizes(batch.records).sum())
        if held >= size * 2 // 3:
            yield from _slice(batches, round(held / size), repair)
            batches, held = [], 0
    if batches:
        yield from _slice(batches, 1, repair)


def _slice(
    batches: list[Batch], count: int, repair: bool
) -> Iterator[tuple[pl.DataFrame, _Extent]]:
    raw = pl.concat((batch.records for batch in batches), rechunk=True)
    repaired = repair_mojibake(raw)
    records = repaired if repair else raw
    logs = [replace(batch, records=SCHEMA.to_frame()) for batch in batches]
    sizes = _sizes(records).to_numpy()
    cuts = np.searchsorted(sizes.cumsum(), sizes.sum() * np.arange(1, count) / count, side="right")
    for start, end in pairwise([0, *cuts.tolist(), records.height]):
        shard = records[start:end]
        lengths = shard["abstract"].str.len_bytes().fill_null(0).to_numpy()
        yield (
            shard,
            _Extent(end - start, int(sizes[start:end].sum()), lengths, repaired is not raw, logs),
        )
        logs = []
