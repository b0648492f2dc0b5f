"""The default grouping: from the strongest down, a burst joins a topic or leads a new one.

A member is tied to the leading burst directly, or repeats a member that is. So no chain of links
can grow into one giant topic.
"""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from termtide.bursts._kernels import Mask, Matrix
from termtide.bursts.curves import Curves, observed, spans_of, total
from termtide.bursts.repeats import Wording
from termtide.bursts.tuning import (
    BACKGROUND,
    CONNECTED,
    ISOLATED,
    NARROWER,
    NEARLY,
    NO_KEYWORD,
    REPEAT,
)
from termtide.settings import BurstSettings
from termtide.terms import TermTable
from termtide.topics.documents import cooccurrence, cosines
from termtide.topics.naming import name_bursts

_MOST_TERMS = 10


def join_bursts(table: TermTable, bursts: pl.DataFrame, settings: BurstSettings) -> pl.DataFrame:
    """Each burst's `lead` (a place in `bursts`), `merit`, `rank` and `whole` name."""
    wording = Wording.within_spans(table, bursts)
    shared, chance = cooccurrence(table, bursts, spans_of(bursts, table), wording)
    closeness, names = cosines(shared, chance), name_bursts(table, bursts)
    rank = bursts["rank"].to_numpy() * _promise(table, bursts, closeness, wording)
    # The row's term is a part of the column's, and is in most of its documents.
    places, holds = np.arange(len(bursts)), wording.inside & (2 * shared >= np.diag(shared))
    original = bursts["burst"].search_sorted(bursts["original"]).to_numpy(writable=True)
    # A piece of a name gives way to a phrase that has half its documents or nearly its strength.
    own = np.where(original == places, rank, rank / REPEAT)
    for piece in sorted(np.flatnonzero(names["bound"]), key=wording.words.__getitem__):
        is_strong = ((original == places) | (original == piece)) & (own >= NEARLY[1] * own[piece])
        fits = holds[piece] & (is_strong | (2 * shared[piece] >= shared[piece, piece]))
        if original[piece] == piece and fits.any():
            phrase = (own * fits).argmax()
            heir = phrase if original[phrase] == piece else original[phrase]
            original[original == piece], rank[heir] = heir, max(rank[heir], rank[piece])
    is_original, may_lead = original == places, _may_lead(table, bursts, names)

    lead, leads = np.full(len(bursts), -1), np.empty(0, np.int64)
    for burst in np.argsort(-rank * is_original, kind="stable")[: is_original.sum()]:
        # The nearer a burst comes to a lead's strength, the closer it must be to follow it.
        rivalry = rank[burst] / rank[leads]
        is_close = closeness[burst, leads] >= settings.topic_similarity * (1 + rivalry)
        # A phrase always shares its documents with its parts, so there only strength can decide.
        is_minor = (rivalry < NARROWER) | (wording.words[leads] == 1)
        if len(near := leads[np.where(holds[leads, burst], is_minor, is_close)]):
            lead[burst] = near[closeness[burst, near].argmax()]
        elif may_lead[burst] and len(leads) < settings.max_topics:
            lead[burst], leads = burst, np.append(leads, burst)
    lead = lead[original]

    # The lead tells most, then its other names, then members that add something and drown nothing.
    merit = rank * (is_original & ~wording.inside[places, lead] & ~_drowns(table, bursts, lead))
    merit += rank.max(initial=0) * (2 * wording.same[places, lead] + 4 * (lead == places))
    is_listed = pl.col("merit").rank("ordinal", descending=True).over("lead") <= _MOST_TERMS
    return pl.DataFrame(
        {"lead": lead, "merit": merit, "rank": rank, "whole": names["whole"]}
    ).with_columns(pl.col("lead").replace(-1, None), pl.col("merit") * is_listed)


def _may_lead(table: TermTable, bursts: pl.DataFrame, names: pl.DataFrame) -> Mask:
    """A date leads no topic, nor does a word that goes with any other, like "global", nor a term
    that hardly a title has."""
    some = table.take(bursts["row"].to_numpy())
    titles = observed(some, some.cells.by_period("titles", len(some.times)))
    terms = some.terms.hstack(names).with_columns(titles=total(titles, spans_of(bursts, table)))
    is_vague = (
        pl.col("plain")
        & ~pl.col("term").str.contains(r"\p{Lu}")
        & pl.col("bound")
        & pl.col("whole").is_null()
    )
    is_unsung = pl.col("titled") & (pl.col("titles") < 2)
    return terms.select(~(pl.col("dated") | is_vague | is_unsung)).to_series().to_numpy()


def _promise(table: TermTable, bursts: pl.DataFrame, closeness: Matrix, wording: Wording) -> Matrix:
    """The part of its strength that each burst brings to a topic. Words of style co-occur with no
    other burst, and no author gives them as keywords."""
    if table.concordance is None or table.measure != "documents":
        return np.ones(len(bursts))
    is_other = ~(wording.inside | wording.same | np.eye(len(closeness), dtype=bool))
    closest = np.sort(np.maximum(closeness, 0) * is_other, axis=1)[:, -3:].sum(axis=1)
    kept = ISOLATED + (1 - ISOLATED) * np.minimum(closest / CONNECTED, 1) ** 2
    is_keyword = table.terms["keyword"].to_numpy()[bursts["row"]] > 0
    is_passed_over = ~is_keyword & (5 * is_keyword.sum() >= len(bursts))
    chosen = np.where(is_passed_over, np.take(NO_KEYWORD, wording.words == 1), 1)
    return np.where(wording.is_plain, kept, 1) * chosen


def _drowns(table: TermTable, bursts: pl.DataFrame, lead: NDArray[np.int64]) -> Mask:
    """Which terms have a history of their own, as "supervised learning" has beside
    "self-supervised". Counted in, they would give the topic a past that it never had."""
    curves, sizes = Curves.of(table.take(bursts["row"].to_numpy())), table.periods["documents"]
    # Early periods fill as much of a curve as late ones, so they weigh more than their documents.
    weights = ~spans_of(bursts, table)[lead] * np.sqrt(sizes.to_numpy()[table.observed])
    background = total(curves.counts / curves.exposure, weights) / weights.sum(axis=1).clip(1)
    return background > np.maximum(BACKGROUND * bursts["share"].to_numpy(), background / 2)[lead]
