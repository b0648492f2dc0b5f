"""PubMed's update files, which revise and delete records of earlier files."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import polars as pl

from termtide.readers.records import DELETED, Batch
from termtide.readers.sources import Source


def without_outdated(sources: Sequence[Source], batches: Iterable[Batch]) -> list[Source]:
    """The sources to read in place of these, if their batches hold outdated records. Else none."""
    frames = [batch.revisions for batch in batches if batch.revisions is not None]
    if not frames:
        return []
    revised = pl.col("revised")
    rows = pl.concat(frames).filter(revised != revised.max().over("id"), revised != DELETED).rows()
    return [replace(source, outdated=frozenset(rows)) for source in sources] if rows else []
