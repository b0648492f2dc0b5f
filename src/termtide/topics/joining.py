"""The default grouping: from the strongest down, a burst joins a topic or leads a new one.

A member is tied to the leading burst directly, or repeats a member that is. So no chain of links
can grow into one giant topic.
"""

import numpy as np
import polars as pl

from termtide.arrays import Floats, Ints, Mask
from termtide.bursts.curves import Curves, spans_of, total
from termtide.bursts.repeats import Wording, pairs
from termtide.bursts.tuning import BACKGROUND, NARROWER, NEARLY, REPEAT
from termtide.settings import BurstSettings
from termtide.terms import TermTable
from termtide.topics.documents import cooccurrence
from termtide.topics.judging import judge
from termtide.topics.naming import read_names

_MOST_TERMS = 10
_FAINT = 0.05
"""Bursts whose documents have a lower cosine than this have nothing to do with each other."""


def join_bursts(table: TermTable, bursts: pl.DataFrame, settings: BurstSettings) -> pl.DataFrame:
    """Each burst's `lead` (a place in `bursts`), `merit`, `rank` and `whole` name."""
    wording, least = Wording.within_spans(table, bursts), min(_FAINT, settings.topic_similarity / 3)
    links, names = (
        _link(table, bursts, wording, least),
        read_names(table, bursts, 4 * settings.max_topics),
    )
    promise, may_lead = judge(table, bursts, names, links)
    rank, places = bursts["rank"].to_numpy() * promise, np.arange(len(bursts))
    original = bursts["burst"].search_sorted(bursts["original"]).to_numpy(writable=True)
    _give_way(links.filter(names["bound"].gather(links["one"])), wording, original, rank)
    is_original = original == places
    lead = _follow(links, bursts, wording, rank * is_original, may_lead, settings)[original]

    # The lead tells most, then its other names, then members that add something and drown nothing.
    is_name = wording.same[places, lead] & (lead >= 0)
    merit = rank * (is_original & ~wording.inside[places, lead] & ~_drowns(table, bursts, lead))
    merit += rank.max(initial=0) * (2 * is_name + 4 * (lead == places))
    # A piece that the texts do not complete may have a name that stands alone: "high dimensions".
    whole = names["whole"].to_list()
    for other in np.flatnonzero(is_name & ~names["bound"].to_numpy() & (wording.words > 1)):
        if names["bound"][int(lead[other])]:
            whole[lead[other]] = whole[lead[other]] or bursts["term"][int(other)]
    is_listed = pl.col("merit").rank("ordinal", descending=True).over("lead") <= _MOST_TERMS
    return pl.DataFrame(
        {"lead": lead, "merit": merit, "rank": rank, "whole": pl.Series(whole, dtype=pl.String)}
    ).with_columns(pl.col("lead").replace(-1, None), pl.col("merit") * is_listed)


def _link(table: TermTable, bursts: pl.DataFrame, wording: Wording, least: float) -> pl.DataFrame:
    """Pairs of bursts, each way round, with their `closeness`: the cosine of their documents, less
    what chance would give. `part` is how much of the `one`'s documents the `other` has, and
    `within` and `around` say that the one's term is inside the other's, or the other's in it."""
    shared, counts, sizes = cooccurrence(table, bursts, spans_of(bursts, table), wording)
    own = np.maximum(np.diag(shared), 1.0)
    scale = (own**-0.5).astype(np.float32)
    is_near = shared.astype(np.float32) * scale >= least / scale[:, None]
    one, other = pairs(np.triu(is_near | wording.inside | wording.inside.T, 1))
    chance = total((counts / sizes)[one], counts[other])
    closeness = (shared[one, other] - chance) / np.sqrt(own[one] * own[other])
    one, other = np.append(one, other), np.append(other, one)
    links = {"one": one, "other": other, "closeness": np.tile(closeness, 2)}
    links |= {"part": shared[one, other] / own[one], "back": shared[one, other] / own[other]}
    links |= {"within": wording.inside[one, other], "around": wording.inside[other, one]}
    return pl.DataFrame(links | {"same": wording.same[one, other]})


def _give_way(links: pl.DataFrame, wording: Wording, original: Ints, rank: Floats) -> None:
    """A piece of a name gives way to a phrase with half its documents or nearly its strength."""
    own = np.where(original == np.arange(len(rank)), rank, rank / REPEAT)
    holding = links.filter("within", pl.col("back") >= 0.5)
    piece, phrase, part = (column.to_numpy() for column in holding["one", "other", "part"])
    for pair in np.lexsort([phrase, -own[phrase], piece, wording.words[piece]]):
        short, full = piece[pair], phrase[pair]
        is_strong = original[full] in (full, short) and own[full] >= NEARLY[1] * own[short]
        if original[short] == short and (is_strong or part[pair] >= 0.5):
            heir = full if original[full] == short else original[full]
            original[original == short], rank[heir] = heir, max(rank[heir], rank[short])


def _follow(
    links: pl.DataFrame,
    bursts: pl.DataFrame,
    wording: Wording,
    rank: Floats,
    may_lead: Mask,
    settings: BurstSettings,
) -> Ints:
    """The burst that each follows: itself if it leads, or -1. Repeats have no `rank`."""
    links = links.sort(-pl.col("closeness"), "one", "other")
    one, other, closeness, part, within, around = (
        column.to_numpy()
        for column in links["one", "other", "closeness", "part", "within", "around"]
    )
    rivalry, ratio = rank[one] / np.maximum(rank[other], 1e-300), bursts["ratio"].to_numpy()
    # The nearer a burst comes to a lead's strength, the closer it must be to follow it. A plain
    # word, or a term that shares its words, has half that claim to a topic of its own.
    claim = np.where(wording.is_plain[one] | within | around, rivalry / 2, rivalry)
    # "America" and "American" need only share more documents than "media" and "medical" do.
    needed = settings.topic_similarity * np.where(wording.cognate[one, other], 1 / 3, 1 + claim)
    # A phrase always shares its documents with its parts, so there only its history can decide.
    is_minor = (rivalry < NARROWER) | (wording.words[other] == 1) | (ratio[one] < 2 * ratio[other])
    # A name with twice the documents is no part of the lead's story, as "green tea" is none of
    # "fat oxidation".
    sizes = bursts["documents"].to_numpy()
    is_wider = (sizes[one] >= 2 * sizes[other]) & ~(wording.is_plain[one] | within)
    is_close = (closeness >= needed) & ~is_wider
    fits = np.where(around & (part >= 0.5), is_minor, is_close) & (rivalry <= 1)
    choices: list[list[int]] = [[] for _ in rank]
    for burst, stronger in zip(one[fits].tolist(), other[fits].tolist(), strict=True):
        choices[burst].append(stronger)
    lead, room = [-1] * len(rank), settings.max_topics
    for burst in np.argsort(-rank, kind="stable")[: np.count_nonzero(rank)].tolist():
        lead[burst] = next((each for each in choices[burst] if lead[each] == each), -1)
        if lead[burst] < 0 and may_lead[burst] and room:
            lead[burst], room = burst, room - 1
    return np.array(lead, np.int64)


def _drowns(table: TermTable, bursts: pl.DataFrame, lead: Ints) -> Mask:
    """Which terms have a history of their own, as "supervised learning" has beside
    "self-supervised". Counted in, they would give the topic a past that it never had."""
    curves, sizes = Curves.of(table.take(bursts["row"].to_numpy())), table.periods["documents"]
    # Early periods fill as much of a curve as late ones, so they weigh more than their documents.
    weights = ~spans_of(bursts, table)[lead] * np.sqrt(sizes.to_numpy()[table.observed])
    background = total(curves.counts / curves.exposure, weights) / weights.sum(axis=1).clip(1)
    return background > np.maximum(BACKGROUND * bursts["share"].to_numpy(), background / 2)[lead]
