"""One pass over the corpus, for the documents that hold each subject and those that tell most."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from termtide.compiling import kernel, writable
from termtide.concordance.matching import Matcher
from termtide.concordance.strata import STRATA
from termtide.concordance.tokens import LOTS, TokenShard
from termtide.workers import Kept, Workers

ABOUT = 2 * LOTS
"""The least score of a document that has its subject in the title, or more than once."""

Numbers = NDArray[np.integer]


@dataclass(frozen=True)
class Members:
    """Subjects that are given by their documents: a pair for each, in order of record."""

    records: Numbers
    rows: Numbers
    fits: Numbers
    """How typical the document is, up to 1,000."""


class Found(NamedTuple):
    """Frames of a subject's `row`, and a document's `record`, `period` (an index) and `score`."""

    best: pl.DataFrame
    """The most telling of each period, with their `place` in it from 0."""
    cited: pl.DataFrame
    """The most cited, in order."""
    holders: pl.DataFrame
    """Every document of the subjects that were asked for `in_full`."""

    def telling(self, spans: pl.DataFrame, count: int) -> pl.DataFrame:
        """The `best` of each `row` of `spans`, from its `start` to its `end` if it has them."""
        is_within = pl.col("period").is_between("start", "end").fill_null(True)
        best = self.best.join(spans, "row").filter(is_within)
        best = best.sort("row", -pl.col("score"), "record")
        return best.filter(pl.int_range(pl.len()).over("row") < count)


def search(
    workers: Workers,
    shards: Sequence[Kept[TokenShard]],
    subjects: Matcher | Members,
    in_full: NDArray[np.bool_],
    citations: Numbers,
    periods: int,
    depth: int,
) -> Found:
    """Keep `depth` documents of each subject and period. `citations` has a number per record."""
    shape = (len(in_full), periods + 1, depth)
    kept, holders = np.zeros((2, shape[0] * shape[1], depth), np.int64), []
    for more, pairs in workers.reduce(
        _scan,
        shards,
        subjects=subjects,
        in_full=in_full,
        citations=citations,
        shape=shape,
    ):
        slots, places = np.nonzero(more[0])
        _keep(writable(slots), more[0, slots, places], more[1, slots, places], kept)
        holders += pairs
    scores, records = kept.reshape(2, *shape)
    where = np.nonzero(scores)
    found = pl.DataFrame(dict(zip(("row", "period", "place"), where, strict=True)))
    found = found.with_columns(record=records[where], score=scores[where])
    return Found(found.remove(period=periods), found.filter(period=periods), pl.concat(holders))


def _scan(
    shards: Iterable[TokenShard],
    *,
    subjects: Matcher | Members,
    in_full: NDArray[np.bool_],
    citations: Numbers,
    shape: tuple[int, int, int],
) -> tuple[NDArray[np.int64], list[pl.DataFrame]]:
    """After each subject's periods comes one more slot, for its most cited documents."""
    kept, holders = np.zeros((2, shape[0] * shape[1], shape[2]), np.int64), []
    for shard in shards:
        document, row, score = _pairs(shard, subjects)
        record, period = shard.record[document], (shard.cell // STRATA)[document]
        _keep(row * shape[1] + period, score, record, kept)
        if citations.any():
            fame = citations[record] * (score >= ABOUT) * 2**32
            _keep((row + 1) * shape[1] - 1, fame + score % 2**32 * (fame > 0), record, kept)
        wanted = np.flatnonzero(in_full[row])
        columns = {"row": row, "record": record, "period": period, "score": score}
        holders.append(pl.DataFrame({name: values[wanted] for name, values in columns.items()}))
    return kept, holders


def _pairs(shard: TokenShard, subjects: Matcher | Members) -> tuple[NDArray[np.int64], ...]:
    """The document, the subject's row and the score, for each subject in each document."""
    every = np.arange(len(shard.record))
    if isinstance(subjects, Matcher):
        document, rows = subjects.holders(shard, every)
        # Use in the title tells most, and then repetition.
        weight = (4 * rows[:, 3] + np.minimum(rows[:, 2], 6)).astype(np.int64)
        return document, rows[:, 0].astype(np.int64), weight * LOTS + shard.lot[document]
    starts, ends = (subjects.records.searchsorted(shard.record, side) for side in ("left", "right"))
    document = np.repeat(every, ends - starts)
    pair = np.arange(len(document)) + (ends - (ends - starts).cumsum())[document]
    score = ABOUT + subjects.fits[pair].astype(np.int64) * LOTS + shard.lot[document]
    return document, subjects.rows[pair].astype(np.int64), score


@kernel
def _keep(slots: Numbers, scores: Numbers, records: Numbers, kept: NDArray[np.int64]) -> None:
    """Keep in `kept[:, slot]` the highest of its scores, in falling order, and their records."""
    for pair in range(len(slots)):
        slot, score, record = slots[pair], scores[pair], records[pair]
        if score > 0 and score >= kept[0, slot, -1]:
            for place in range(kept.shape[2]):
                held = kept[0, slot, place]
                if score > held or (score == held and record < kept[1, slot, place]):
                    score, kept[0, slot, place] = held, score
                    record, kept[1, slot, place] = kept[1, slot, place], record
