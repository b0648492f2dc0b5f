"""Learning from the whole corpus what recurs in it without being content."""

from collections.abc import Sequence

import polars as pl
from polars import col

from termtide.cleaning.markers import choose_markers, count_mentions, recurring_markers
from termtide.cleaning.recurring import (
    PROSE,
    Tally,
    choose_notices,
    count_uses,
    find_candidates,
    find_suspects,
    tally,
)
from termtide.corpus.shards import Debris, Draft, DraftSummary
from termtide.workers import Kept, Totals, Workers, add_up


def find_debris(
    workers: Workers, drafts: Sequence[Kept[Draft]], note: DraftSummary, count: int
) -> Debris:
    """The notices and markers of a corpus of `count` records."""
    hashes, templated = find_candidates(note.samples, count)
    totals = add_up(workers.map(_tally, drafts, candidates=hashes))
    suspects = {name: find_suspects(totals[name], templated, name) for name in PROSE}
    markers = recurring_markers(note.markers)
    doubtful = {name: found.filter(~col("cued"))["hash"] for name, found in suspects.items()}
    doubtful = {name: hashes for name, hashes in doubtful.items() if len(hashes)}
    notices, tags = (
        {n: own["hash"] for n, own in suspects.items()},
        markers.filter(kind="tag")["words"],
    )
    mentions: dict[str, int] = {}
    if doubtful or len(tags):
        uses, mentions = add_up(workers.map(_uses, drafts, suspects=doubtful, tags=list(tags)))
        for name, own in uses.items():
            issues = note.issues[name].to_frame()
            notices[name] = choose_notices(suspects[name], own.to_frame(), issues)
    return Debris(notices, choose_markers(markers, mentions))


def _tally(draft: Draft, candidates: pl.Series) -> dict[str, Tally]:
    return tally(draft.texts, draft.spans, candidates)


def _uses(
    draft: Draft, suspects: dict[str, pl.Series], tags: list[str]
) -> tuple[dict[str, Totals], dict[str, int]]:
    issues, titles = draft.facts["venue", "year"], draft.texts["title"]
    uses = {
        name: count_uses(draft.texts, draft.spans, issues, own, name)
        for name, own in suspects.items()
    }
    return uses, count_mentions(titles.filter(draft.facts["has_title"]), tags)
