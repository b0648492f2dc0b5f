"""The default grouping: from the strongest down, a burst joins a topic or leads a new one.

A member is tied to the leading burst directly, or repeats a member that is. So no chain of links
can grow into one giant topic.
"""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from termtide.bursts._kernels import Mask, Matrix
from termtide.bursts.curves import Curves, spans_of, total
from termtide.bursts.repeats import Wording, cosines
from termtide.bursts.tuning import BACKGROUND, CONNECTED, ISOLATED, NARROWER
from termtide.settings import BurstSettings
from termtide.terms import TermTable
from termtide.topics.documents import cooccurrence

_MOST_TERMS = 10


def join_bursts(table: TermTable, bursts: pl.DataFrame, settings: BurstSettings) -> pl.DataFrame:
    """Each burst's `lead` (a place in `bursts`), `merit` and `rank`."""
    wording = Wording(table, bursts, spans_of(bursts, table))
    shared, chance = cooccurrence(table, bursts, spans_of(bursts, table), wording)
    closeness, rank = cosines(shared, chance), bursts["rank"].to_numpy()
    if table.concordance is not None and table.measure == "documents":
        rank = rank * _connection(closeness, wording)
    places, original = np.arange(len(bursts)), bursts["burst"].search_sorted(bursts["original"])
    is_original = original.to_numpy() == places

    lead, leads = np.full(len(bursts), -1), np.empty(0, np.int64)
    for burst in np.argsort(-rank * is_original, kind="stable")[: is_original.sum()]:
        # The nearer a burst comes to a lead's strength, the closer it must be to follow it.
        rivalry = rank[burst] / rank[leads]
        is_close = closeness[burst, leads] >= settings.topic_similarity * (1 + rivalry)
        # A phrase always shares its documents with its parts, so there only strength can decide.
        is_within = wording.inside[leads, burst] & (
            2 * shared[burst, leads] >= shared[burst, burst]
        )
        is_minor = (rivalry < NARROWER) | (wording.words[leads] == 1)
        if len(near := leads[np.where(is_within, is_minor, is_close)]):
            lead[burst] = near[closeness[burst, near].argmax()]
        elif len(leads) < settings.max_topics:
            lead[burst], leads = burst, np.append(leads, burst)
    lead = lead[original]

    # The lead tells most, then its other names, then members that add something and drown nothing.
    merit = rank * (is_original & ~wording.inside[places, lead] & ~_drowns(table, bursts, lead))
    merit += rank.max(initial=0) * (2 * wording.same[places, lead] + 4 * (lead == places))
    is_listed = pl.col("merit").rank("ordinal", descending=True).over("lead") <= _MOST_TERMS
    return pl.DataFrame({"lead": lead, "merit": merit, "rank": rank}).with_columns(
        pl.col("lead").replace(-1, None), pl.col("merit") * is_listed
    )


def _connection(closeness: Matrix, wording: Wording) -> Matrix:
    """What is left of each strength: words of style co-occur with no other burst."""
    is_other = ~(wording.inside | wording.same | np.eye(len(closeness), dtype=bool))
    closest = np.sort(np.maximum(closeness, 0) * is_other, axis=1)[:, -3:].sum(axis=1)
    kept = ISOLATED + (1 - ISOLATED) * np.minimum(closest / CONNECTED, 1) ** 2
    return np.where(wording.is_plain, kept, 1)


def _drowns(table: TermTable, bursts: pl.DataFrame, lead: NDArray[np.int64]) -> Mask:
    """Which terms have a history of their own, as "supervised learning" has beside
    "self-supervised". Counted in, they would give the topic a past that it never had."""
    curves, sizes = Curves.of(table.take(bursts["row"].to_numpy())), table.periods["documents"]
    # Early periods fill as much of a curve as late ones, so they weigh more than their documents.
    weights = ~spans_of(bursts, table)[lead] * np.sqrt(sizes.to_numpy()[table.observed])
    background = total(curves.counts / curves.exposure, weights) / weights.sum(axis=1).clip(1)
    return background > np.maximum(BACKGROUND * bursts["share"].to_numpy(), background / 2)[lead]
