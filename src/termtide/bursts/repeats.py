"""Bursts that only repeat another: its parts, its acronym and its variants."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from termtide.bursts._kernels import Mask, Matrix
from termtide.bursts.curves import observed, spans_of
from termtide.terms import TermTable, relate

COMPARED = 2000
"""Only this many bursts, the strongest, are compared with each other."""
_SAME, _SAME_AS_WORD = 0.55, 0.45
"""The cosine from which a phrase tells the same story as a part of it, or as a plain word."""
_REPEAT = 0.25


@dataclass(frozen=True, eq=False)
class Wording:
    """How bursts are related by their words, as matrices with a row and a column for each."""

    nested: Mask
    """Whether the row's term is a part of the column's."""
    synonyms: Mask
    """Whether one term is the other's acronym or variant, at the same time."""
    cognates: Mask
    documents: Matrix
    """Each burst's documents by period."""
    words: NDArray[np.int64]
    is_plain: Mask

    @classmethod
    def of(cls, table: TermTable, bursts: pl.DataFrame, spans: Mask) -> Self:
        """Count within each burst's periods in `spans`, which has a column per observed period."""
        keys, some = bursts["key"].to_list(), table.take(bursts["row"].to_numpy())
        nested, synonyms, cognates = relate(keys, table)
        one, other = np.nonzero(synonyms)
        synonyms[one, other] = (spans[one] & spans[other]).any(axis=1)
        documents = observed(some, some.documents) * spans
        return cls(
            nested, synonyms, cognates, documents, *(c.to_numpy() for c in bursts["words", "plain"])
        )

    def shared(self) -> Matrix:
        """The documents of each two bursts, as far as wording tells: a phrase's hold its parts."""
        shared = np.diag(self.documents.sum(axis=1))
        part, phrase = np.nonzero(self.nested | self.synonyms)
        both = np.minimum(self.documents[part], self.documents[phrase]).sum(axis=1)
        shared[part, phrase] = shared[phrase, part] = both
        return shared

    def promote(self, strength: Matrix, parts: Mask) -> Matrix:
        """Pass the strength of an acronym, or of one of these `parts`, to the phrase that it stands
        for: one that has most of its documents, or nearly its strength."""
        rank, sizes = strength.copy(), np.maximum(self.documents.sum(axis=1), 1)
        for short in np.argsort(self.words, kind="stable"):
            is_related = parts[short] | self.synonyms[short]
            fuller = np.flatnonzero(is_related & (self.words > self.words[short]))
            enough = np.where(self.synonyms[short, fuller], 0.3, 0.6) * sizes[short]
            nearly = (0.42 if self.is_plain[short] else 0.7) * rank[short]
            fits = fuller[(sizes[fuller] >= enough) | (strength[fuller] >= nearly)]
            if len(fits):
                best = fits[strength[fits].argmax()]
                rank[best] = max(rank[best], np.nextafter(rank[short], np.inf))
        return rank


def cosines(shared: Matrix, sizes: Matrix) -> Matrix:
    """Shared documents over the geometric mean of each two `sizes`."""
    scale = np.maximum(sizes, 1) ** -0.5
    return shared * np.outer(scale, scale)


def find_repeats(table: TermTable, found: pl.DataFrame) -> pl.DataFrame:
    """Rows of `burst` for the strongest of `found` that are not generic, with the `original` burst
    that each repeats (itself, if none) and a `rank`: its strength once repeats give theirs up."""
    bursts = found.filter(~pl.col("generic")).head(COMPARED)
    wording = Wording.of(table, bursts, spans_of(bursts, table))
    cosine = cosines(wording.shared(), wording.documents.sum(axis=1))
    parts = wording.nested & (cosine >= np.where(wording.is_plain, _SAME_AS_WORD, _SAME)[:, None])
    rank = wording.promote(bursts["strength"].to_numpy(), parts)
    places, original = np.arange(len(bursts)), np.full(len(bursts), -1)
    for burst in np.argsort(-rank, kind="stable"):
        is_nested = (parts[burst] | parts[:, burst]) & (original == places)
        same = np.flatnonzero(wording.synonyms[burst] & (original >= 0) | is_nested)
        original[burst] = original[same[cosine[burst, same].argmax()]] if len(same) else burst
    rank = np.where(original == places, rank, _REPEAT * rank)
    return bursts.select("burst", original=bursts["burst"].gather(original), rank=rank)
