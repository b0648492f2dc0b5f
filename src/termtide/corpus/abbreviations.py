"""Names that one database abbreviates and another spells out, as "Natl Acad Sci" is."""

from collections import defaultdict
from collections.abc import Sequence

import polars as pl

from termtide.cleaning.dictionary import is_common, is_known

MOST_NAMES, MOST_ALIKE = 3000, 50
"""Names are compared in pairs, so only the commonest are: in all, and of the same initials."""


def spell_out(names: pl.Series, documents: pl.Series) -> pl.Series:
    """Each name, or the only other that it is short for, word by word.

    `names` are in lower case, with spaces between their words and without small ones.
    """
    sizes = pl.DataFrame({"name": names, "size": documents}).group_by("name").agg(pl.sum("size"))
    by_initials = defaultdict(list)
    for name in sizes.sort("size", "name", descending=True)["name"].head(MOST_NAMES):
        if len(words := name.split()) > 1:
            by_initials[tuple(word[0] for word in words)].append(words)
    in_full = {}
    for alike in by_initials.values():
        for short in alike:
            fuller = [words for words in alike[:MOST_ALIKE] if _is_short_for(short, words)]
            if len(fuller) == 1:
                in_full[" ".join(short)] = " ".join(fuller[0])
    return names.replace(in_full)


def _is_short_for(short: Sequence[str], full: Sequence[str]) -> bool:
    """Kent is not short for Kentucky, nor *Human Gene* for *Human Genetics*, nor the A that ends a
    journal's name for *Applied*."""
    cut = [(part, word) for part, word in zip(short, full, strict=True) if part != word]
    return (
        all(_shortens(part, word) for part, word in cut)
        and (len(cut) > 1 or any(not is_common(part) for part, _ in cut))
        and (len(short[-1]) > 1 or short[-1] in ("j", full[-1]))
    )


def _shortens(part: str, word: str) -> bool:
    """A word loses its end, as "sci" has, or letters within, as "natl" has."""
    if len(part) >= len(word):
        return False
    letters = iter(word)
    is_cut = word.startswith(part) or (part[-1] == word[-1] and all(x in letters for x in part))
    return is_cut and (is_known(word) if len(part) <= 2 else is_common(word))
