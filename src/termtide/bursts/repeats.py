"""Bursts that only repeat another: its parts, its acronym and its variants."""

from typing import Self

import numpy as np
import polars as pl

from termtide.arrays import Floats, Ints, Mask
from termtide.bursts.curves import observed, spans_of
from termtide.bursts.tuning import MOST, NEARLY, REPEAT, SAME
from termtide.bursts.usage import has_only_titles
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
        one, other = pairs(self.same)
        self.same[one, other] = (spans[one] & spans[other]).any(axis=1)

    @classmethod
    def within_spans(cls, table: TermTable, bursts: pl.DataFrame) -> Self:
        """Bursting together makes looser likenesses the `same` too: phrases that end alike ("neural
        nets", "neural networks"), a name and its adjective ("Mexico", "Mexican"), and a phrase and
        its initials where there are only titles, which define none. Plain words that begin alike
        are too often unrelated ("media", "medical")."""
        wording, key = cls(table, bursts, spans_of(bursts, table)), pl.col("key")
        name = pl.when(pl.col("term").str.contains(r"^\p{Lu}\p{Ll}+$")).then(key)
        forms = bursts.select(
            place=pl.int_range(pl.len()),
            root=key.str.extract(r"^(.+ \S{3})\S*$"),
            noun=name.str.head(-1),
            adjective=name.str.head(-2),
            initials=key.str.replace_all(r"(\S)\S* ?", "$1"),
            capitals=pl.col("term").str.extract(r"^(\p{Lu}{3,})s?$").str.to_lowercase(),
        )

        def match(left: str, right: str) -> Ints:
            both = forms.join(forms, left_on=left, right_on=right)
            return both["place", "place_right"].to_numpy()

        alike = np.vstack([match("root", "root"), match("noun", "adjective")])
        alike = alike[wording.cognate[*alike.T]]
        if has_only_titles(table):
            alike = np.vstack([alike, match("capitals", "initials")])
        start, stop = (column.to_numpy()[alike.T] for column in bursts["start", "stop"])
        one, other = alike[2 * (stop.min(0) - start.max(0)) >= (stop - start).min(0)].T
        wording.same[one, other] = wording.same[other, one] = True
        return wording

    def shared(self, one: Ints, other: Ints) -> Floats:
        """The documents of related bursts, as far as wording tells: a phrase's hold its parts."""
        return np.minimum(self.documents[one], self.documents[other]).sum(axis=1)

    def promote(
        self, strength: Floats, short: Ints, full: Ints, is_name: Mask | bool = False
    ) -> Floats:
        """Pass the strength of each `short` term to the strongest of its `full` phrases that it
        stands for: one with most of its documents, or nearly its strength unless it `is_name`."""
        rank, sizes = strength.copy(), np.maximum(self.documents.sum(axis=1), 1)
        most = np.where(self.same[short, full], MOST["acronym"], MOST["part"]) * sizes[short]
        nearly = np.where(is_name, np.inf, np.take(NEARLY, self.is_plain[short]))
        order, done = np.lexsort([full, -strength[full], short, self.words[short]]), -1
        for pair in order[(self.words[full] > self.words[short])[order]]:
            part, phrase = short[pair], full[pair]
            is_near = strength[phrase] >= nearly[pair] * (rank[part] or 1e-300)
            if part != done and (sizes[phrase] >= most[pair] or is_near):
                rank[phrase], done = max(rank[phrase], np.nextafter(rank[part], np.inf)), part
        return rank


def pairs(related: Mask) -> tuple[Ints, Ints]:
    """The rows and columns that are true. This is many times as quick as `np.nonzero`."""
    return np.divmod(np.flatnonzero(related), max(len(related), 1))


def rank_bursts(table: TermTable, found: pl.DataFrame, keep_strength: bool = False) -> pl.DataFrame:
    """`found`, strongest first and numbered as `burst`, with three more columns.

    The strongest that are not generic get the `original` burst that each `repeats` (itself, if
    none) and a `rank`: the strength once repeats have given theirs up. Unless a published score
    must be kept, that is the new strength.
    """
    found = found.sort(-pl.col("strength"), "row", "start").with_row_index("burst")
    bursts = found.filter(~pl.col("generic")).head(COMPARED)
    wording = Wording.within_spans(table, bursts)
    one, other = pairs(wording.inside | wording.same)
    scale = np.maximum(wording.documents.sum(axis=1), 1) ** -0.5
    cosine = wording.shared(one, other) * (scale[one] * scale[other])
    is_part = wording.inside[one, other] & (cosine >= np.take(SAME, wording.is_plain[one]))
    is_same = wording.same[one, other]
    # A phrase that often stands alone is a name, except beside a longer one that has an acronym.
    terms = table.terms["fragment", "acronym"][bursts["row"]]
    stands_alone = (wording.words > 1) & ~terms["fragment"].to_numpy()
    is_name = stands_alone[one] & terms["acronym"].is_null().to_numpy()[other] & is_part
    kept = is_part | is_same
    rank = wording.promote(bursts["strength"].to_numpy(), one[kept], other[kept], is_name[kept])

    # From the strongest down, each repeats the closest of those that are placed already.
    one, other = np.append(one[kept], other[kept]), np.append(other[kept], one[kept])
    places, turn = np.arange(len(bursts)), np.argsort(np.argsort(-rank, kind="stable"))
    order, original = np.lexsort([other, -np.tile(cosine[kept], 2), turn[one]]), places.copy()
    for pair in order[(turn[other] < turn[one])[order]]:
        burst, stronger = one[pair], other[pair]
        is_open = wording.same[burst, stronger] or original[stronger] == stronger
        if is_open and original[burst] == burst:
            original[burst] = original[stronger]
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
