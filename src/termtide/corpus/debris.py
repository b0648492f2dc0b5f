"""Learning from the whole corpus what recurs in it without being content."""

from collections.abc import Sequence

import numpy as np
import polars as pl
from polars import col

from termtide.cleaning.markers import choose_markers, count_mentions, recurring_markers
from termtide.cleaning.recurring import (
    PROSE,
    Tally,
    choose_notices,
    find_candidates,
    find_suspects,
    find_uses,
    tally,
)
from termtide.corpus.shards import Debris, Draft, DraftSummary
from termtide.workers import Kept, Workers


def find_debris(
    workers: Workers, drafts: Sequence[Kept[Draft]], notes: Sequence[DraftSummary]
) -> Debris:
    """The notices and markers of a corpus."""
    count = sum(note.records.height for note in notes)
    hashes, templated = find_candidates([note.samples for note in notes], count)
    tallies = list(workers.map(_tally, drafts, candidates=hashes))
    suspects = {name: find_suspects([t[name] for t in tallies], templated, name) for name in PROSE}
    markers = recurring_markers([note.markers for note in notes])
    doubtful = {name: found.filter(~col("cued"))["hash"] for name, found in suspects.items()}
    records = [note.records["venue", "year", "has_title", "has_abstract"] for note in notes]
    uses, mentions = zip(
        *workers.map(_uses, drafts, records, suspects=doubtful, markers=markers), strict=True
    )
    notices = {
        name: choose_notices(
            suspects[name],
            pl.concat(part[name] for part in uses),
            pl.concat(records).filter(f"has_{name}"),
        )
        for name in PROSE
    }
    return Debris(notices, choose_markers(markers, np.sum(mentions, axis=0).tolist()))


def _tally(draft: Draft, candidates: pl.Series) -> dict[str, Tally]:
    return tally(draft.texts, draft.spans, candidates)


def _uses(
    draft: Draft, records: pl.DataFrame, suspects: dict[str, pl.Series], markers: pl.DataFrame
) -> tuple[dict[str, pl.DataFrame], list[int]]:
    found = {name: find_uses(draft.texts, draft.spans, suspects[name], name) for name in PROSE}
    uses = {
        name: part.hstack(records[part["row"], ["venue", "year"]]) for name, part in found.items()
    }
    return uses, count_mentions(draft.texts["title"].filter(records["has_title"]), markers)
