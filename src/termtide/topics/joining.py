"""The default grouping: from the strongest down, a burst joins a topic or leads a new one.

A member is tied to the leading burst directly, or repeats a member that is. So no chain of links
can grow into one giant topic.
"""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from termtide.bursts._kernels import Mask, Matrix
from termtide.bursts.curves import Curves, spans_of, total
from termtide.bursts.repeats import Wording
from termtide.settings import BurstSettings
from termtide.terms import TermTable
from termtide.topics.cooccurrence import Cooccurrence

_LONELY = 0.5
"""What is left of the strength of a plain word that co-occurs with none, as words of style do."""
_COMPANY = 0.6
"""The summed closeness of its three closest bursts at which it keeps all."""
_BROADER = 1.5
"""A term in this many times the leading term's documents would drown the topic's curve."""
_BACKGROUND = 0.05
"""So would one that, at other times, keeps this much of the share that the lead bursts to."""
_MOST_TERMS = 10

Places = NDArray[np.int64]


def join_bursts(table: TermTable, bursts: pl.DataFrame, settings: BurstSettings) -> pl.DataFrame:
    """Each burst's `lead` (a place in `bursts`), `merit` and `rank`."""
    keys, spans = bursts["key"].to_list(), spans_of(bursts, table)
    wording = Wording.of(table, bursts, spans)
    links = Cooccurrence.of(table, keys, spans, wording)
    rank = bursts["rank"].to_numpy()
    if table.concordance is not None and table.measure == "documents":
        rank = rank * _company(links, wording)
    original = bursts["burst"].search_sorted(bursts["original"]).to_numpy()
    is_original = original == np.arange(len(bursts))
    has_acronym = bursts["key"].is_in(table.terms["stands_for"].drop_nulls().implode()).to_numpy()
    threshold = settings.topic_similarity

    def may_join(burst: int, leads: Places) -> Mask:
        """The nearer a burst comes to a lead's strength, the closer it must be to follow it."""
        rivalry = rank[burst] / rank[leads]
        is_close = links.closeness[burst, leads] >= threshold * (1 + rivalry)
        is_close |= wording.cognates[burst, leads] & (links.cosine[burst, leads] >= threshold / 4)
        # A phrase always shares its documents with its parts, so there only strength can decide.
        is_within = wording.nested[leads, burst] & (
            links.shared[burst, leads] >= links.shared[burst, burst] / 2
        )
        limit = 0.4 if has_acronym[burst] else np.where(wording.words[leads] > 1, 0.7, np.inf)
        return np.where(is_within, rivalry < limit, is_close)

    lead, leads = np.full(len(bursts), -1), np.empty(0, np.int64)
    for burst in np.argsort(-rank * is_original, kind="stable")[: is_original.sum()]:
        if len(near := leads[may_join(burst, leads)]):
            lead[burst] = near[links.closeness[burst, near].argmax()]
        elif len(leads) < settings.max_topics:
            lead[burst], leads = burst, np.append(leads, burst)
    lead = lead[original]

    merit = _merit(wording, lead, rank * is_original, _drowns(table, bursts, lead))
    is_listed = pl.col("merit").rank("ordinal", descending=True).over("lead") <= _MOST_TERMS
    return pl.DataFrame({"lead": lead, "merit": merit, "rank": rank}).with_columns(
        pl.col("lead").replace(-1, None), pl.col("merit") * is_listed
    )


def _company(links: Cooccurrence, wording: Wording) -> Matrix:
    is_other = ~(wording.nested | wording.synonyms | np.eye(len(wording.words), dtype=bool))
    closest = np.sort((np.maximum(links.closeness, 0) * is_other)[wording.is_plain], axis=1)[:, -3:]
    kept = np.ones(len(wording.words))
    kept[wording.is_plain] = (
        _LONELY + (1 - _LONELY) * np.minimum(closest.sum(axis=1) / _COMPANY, 1) ** 2
    )
    return kept


def _drowns(table: TermTable, bursts: pl.DataFrame, lead: Places) -> Mask:
    """Which terms have a history of their own, as "supervised learning" has beside
    "self-supervised". Counted in, they would give the topic a past that it never had."""
    curves, sizes = Curves.of(table.take(bursts["row"].to_numpy())), table.periods["documents"]
    # Early periods fill as much of a curve as late ones, so they weigh more than their documents.
    weights = ~spans_of(bursts, table)[lead] * np.sqrt(sizes.to_numpy()[table.observed])
    background = total(curves.counts / curves.exposure, weights) / weights.sum(axis=1).clip(1)
    room = np.maximum(_BACKGROUND * bursts["share"].to_numpy(), background / 2)[lead]
    documents = bursts["all_documents"].to_numpy()
    return (background > room) | (documents > _BROADER * documents[lead])


def _merit(wording: Wording, lead: Places, rank: Matrix, drowns: Mask) -> Matrix:
    """The lead, then its other names, then those members that add something and drown nothing."""
    bursts, top = np.arange(len(lead)), rank.max(initial=0)
    merit = rank * np.where(wording.nested[lead, bursts], 0.5, 1)
    merit[wording.nested[bursts, lead] | drowns] = 0
    merit[wording.synonyms[bursts, lead]] = 2 * top
    merit[lead == bursts] = 3 * top
    return merit
