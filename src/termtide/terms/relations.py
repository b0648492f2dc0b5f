"""Whether one term repeats another: as a part of it, another name for it, or a cognate."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from termtide.terms.table import TermTable
from termtide.terms.wording import plain_spelling


class Relations(NamedTuple):
    """Matrices with a row and a column for each of some terms."""

    inside: NDArray[np.bool_]
    """Whether the row's term is a part of the column's."""
    same: NDArray[np.bool_]
    """Whether they are one term, as "fine-tuning", "finetuned" and "FT" may be."""
    cognate: NDArray[np.bool_]
    """Whether they differ only in how they end, as "Mexico" and "Mexican" do."""

    @property
    def repeats(self) -> NDArray[np.bool_]:
        """Whether either repeats the other in any of these ways."""
        return self.inside | self.inside.T | self.same | self.cognate


def relate(keys: Iterable[str], table: TermTable | None = None) -> Relations:
    """How the terms with these keys are related. Only their table knows what acronyms stand for."""
    keys = list(keys)
    phrases = {}
    if table is not None:
        merged = table.terms.select(
            pl.col("acronym").str.strip_suffix("s").str.to_lowercase(), "key"
        )
        phrases = dict(
            [*merged.drop_nulls().rows(), *table.terms["key", "stands_for"].drop_nulls().rows()]
        )
    spelt_out = [" ".join(phrases.get(word, word) for word in key.split()) for key in keys]
    stems = plain_spelling(pl.Series(spelt_out, dtype=pl.String), endings=False).rank("dense")
    same = (stems.to_numpy()[:, None] == stems.to_numpy()) & ~np.eye(len(keys), dtype=bool)
    return Relations(are_inside(keys), same, _cognate(keys))


def distinct(ranked: pl.DataFrame, count: int, table: TermTable | None = None) -> pl.DataFrame:
    """The first `count` rows whose `key` repeats no earlier one in any way."""
    ranked = ranked.head(10 * count)
    repeats = np.tril(relate(ranked["key"], table).repeats).any(axis=1)
    return ranked[np.flatnonzero(~repeats)[:count]]


def are_inside(keys: list[str]) -> NDArray[np.bool_]:
    """`Relations.inside` alone."""
    places: dict[str, list[int]] = {}
    for place, key in enumerate(keys):
        places.setdefault(key, []).append(place)
    inside = np.zeros((len(keys), len(keys)), bool)
    for phrase, words in enumerate(map(str.split, keys)):
        for start in range(len(words)):
            for stop in range(start + 1, len(words) + (start > 0)):
                for part in places.get(" ".join(words[start:stop]), ()):
                    inside[part, phrase] = True
    return inside


def _cognate(keys: list[str]) -> NDArray[np.bool_]:
    related = np.zeros((len(keys), len(keys)), bool)
    order = sorted(range(len(keys)), key=keys.__getitem__)
    for place, one in enumerate(order):
        root = keys[one][: max(4, len(keys[one]) - 2)]
        for other in (order[later] for later in range(place + 1, len(order))):
            if len(root) < 4 or not keys[other].startswith(root):
                break
            longest = len(root) + (6 if keys[other].startswith(keys[one]) else 4)
            if len(keys[other]) <= longest and keys[other].count(" ") == keys[one].count(" "):
                related[one, other] = related[other, one] = True
    return related
