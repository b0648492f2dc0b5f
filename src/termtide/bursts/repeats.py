"""Bursts that only repeat another: its parts, its acronym and its variants."""

from typing import Self

import numpy as np
import polars as pl

from termtide.bursts._kernels import Mask, Matrix
from termtide.bursts.curves import observed, spans_of
from termtide.bursts.tuning import MOST, NEARLY, REPEAT, SAME
from termtide.terms import TermTable, relate

COMPARED = 2000
"""Only this many bursts, the strongest, are compared with each other."""


class Wording:
    """How bursts are related by their words, as matrices with a row and a column for each.

    Each is counted within its row of `spans`, and two are the `same` only where those overlap.
    """

    def __init__(self, table: TermTable, bursts: pl.DataFrame, spans: Mask) -> None:
        some = table.take(bursts["row"].to_numpy())
        self.words, self.is_plain = (column.to_numpy() for column in some.terms["words", "plain"])
        self.documents = observed(some, some.documents) * spans
        self.inside, self.same, self.cognate = relate(bursts["key"].to_list(), table)
        one, other = np.nonzero(self.same)
        self.same[one, other] = (spans[one] & spans[other]).any(axis=1)

    @classmethod
    def within_spans(cls, table: TermTable, bursts: pl.DataFrame) -> Self:
        """Bursting together makes looser likenesses the `same` too: phrases that end alike ("neural
        nets", "neural networks"), and a phrase and its initials where there are only titles, which
        define none. Single words that begin alike are too often unrelated ("media", "medical")."""
        wording, key = cls(table, bursts, spans_of(bursts, table)), pl.col("key")
        roots, initials, capitals = (
            column.fill_null("").to_numpy().astype(str)
            for column in bursts.select(
                root=key.str.extract(r"^(.+ \S{3})\S*$"),
                initials=key.str.replace_all(r"(\S)\S* ?", "$1"),
                capitals=pl.col("term").str.extract(r"^(\p{Lu}{3,})s?$").str.to_lowercase(),
            )
        )
        is_alike = wording.cognate & (roots[:, None] == roots) & (roots != "")
        if 2 * table.stratum_documents[:, 0].sum() > table.stratum_documents.sum():
            is_alike |= (capitals[:, None] == initials) | (initials[:, None] == capitals)
        start, stop = (column.to_numpy() for column in bursts["start", "stop"])
        overlap = np.minimum.outer(stop, stop) - np.maximum.outer(start, start)
        together = 2 * overlap >= np.minimum.outer(stop - start, stop - start)
        wording.same |= is_alike & together
        return wording

    def shared(self) -> Matrix:
        """The documents of each two bursts, as far as wording tells: a phrase's hold its parts."""
        shared = np.diag(self.documents.sum(axis=1))
        part, phrase = np.nonzero(self.inside | self.same)
        both = np.minimum(self.documents[part], self.documents[phrase]).sum(axis=1)
        shared[part, phrase] = shared[phrase, part] = both
        return shared

    def promote(self, strength: Matrix, parts: Mask, is_name: Mask | bool = False) -> Matrix:
        """Pass the strength of an acronym, or of one of these `parts`, to the phrase that it stands
        for: one that has most of its documents, or nearly its strength unless it `is_name`."""
        rank, sizes = strength.copy(), np.maximum(self.documents.sum(axis=1), 1)
        stays = np.broadcast_to(is_name, parts.shape)
        for short in np.argsort(self.words, kind="stable"):
            is_fuller = (parts[short] | self.same[short]) & (self.words > self.words[short])
            fuller, nearly = np.flatnonzero(is_fuller), NEARLY[int(self.is_plain[short])]
            most = np.where(self.same[short, fuller], MOST["acronym"], MOST["part"]) * sizes[short]
            is_near = (strength[fuller] >= nearly * rank[short]) & ~stays[short, fuller]
            fits = fuller[(sizes[fuller] >= most) | is_near]
            if len(fits):
                best = fits[strength[fits].argmax()]
                rank[best] = max(rank[best], np.nextafter(rank[short], np.inf))
        return rank


def cosines(shared: Matrix, chance: Matrix | float = 0) -> Matrix:
    """Shared documents beyond `chance`, over the geometric mean of each two bursts' own."""
    scale = np.maximum(np.diag(shared), 1) ** -0.5
    return (shared - chance) * np.outer(scale, scale)


def rank_bursts(table: TermTable, found: pl.DataFrame, keep_strength: bool = False) -> pl.DataFrame:
    """`found`, strongest first and numbered as `burst`, with three more columns.

    The strongest that are not generic get the `original` burst that each `repeats` (itself, if
    none) and a `rank`: the strength once repeats have given theirs up. Unless a published score
    must be kept, that is the new strength.
    """
    found = found.sort(-pl.col("strength"), "row", "start").with_row_index("burst")
    bursts = found.filter(~pl.col("generic")).head(COMPARED)
    wording = Wording.within_spans(table, bursts)
    cosine = cosines(wording.shared())
    parts = wording.inside & (cosine >= np.take(SAME, wording.is_plain)[:, None])
    # A phrase that often stands alone is a name, except beside a longer one that has an acronym.
    terms = table.terms["fragment", "acronym"][bursts["row"]]
    stands_alone = (wording.words > 1) & ~terms["fragment"].to_numpy()
    is_name = np.outer(stands_alone, terms["acronym"].is_null()) & parts
    rank = wording.promote(bursts["strength"].to_numpy(), parts, is_name)
    places, original = np.arange(len(bursts)), np.full(len(bursts), -1)
    for burst in np.argsort(-rank, kind="stable"):
        is_nested = (parts[burst] | parts[:, burst]) & (original == places)
        same = np.flatnonzero(wording.same[burst] & (original >= 0) | is_nested)
        original[burst] = original[same[cosine[burst, same].argmax()]] if len(same) else burst
    repeats = bursts.select(
        "burst",
        original=pl.col("burst").gather(original),
        repeats=pl.when(pl.Series(original != places) & (not keep_strength)).then(
            pl.col("key").gather(original)
        ),
        rank=np.where(original == places, rank, REPEAT * rank),
    )
    found = found.join(repeats, on="burst", how="left", maintain_order="left")
    if keep_strength:
        return found
    found = found.with_columns(strength=pl.coalesce("rank", "strength"))
    found = found.sort("strength", descending=True, maintain_order=True)
    renumbered = found["burst"].arg_sort().gather(found["original"])
    return found.drop("burst").with_row_index("burst").with_columns(original=renumbered)
