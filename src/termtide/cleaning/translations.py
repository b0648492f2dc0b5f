"""Titles that hold their own translation, as in "Le titre (The title) [in French]"."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from termtide.cleaning.language import STATED_NOTE, bits, evidence_in
from termtide.cleaning.rewriting import rewrite

_PARTS = r"^(?<head>.{6,}?)\s*[(\[](?<tail>(?:[^()\[\]]|\([^()]*\)){10,})[)\]]+$"
_ENGLISH = bits(["en"])


def without_translations(titles: pl.Series, kept: int) -> pl.Series:
    """Each title without its part in a language that is not among the `bits` of those `kept`."""
    closed = titles.str.ends_with(")") | titles.str.ends_with("]")
    return rewrite(titles, closed, lambda some: _own_parts(some, kept))


def _own_parts(titles: pl.Series, kept: int) -> pl.Series:
    titles = titles.str.replace(rf"(\S)\s*{STATED_NOTE}", "${1}")
    head, tail = titles.str.extract_groups(_PARTS).struct.unnest()
    # A remark in brackets is much shorter than its title, and a translation is not.
    ratio = tail.str.len_bytes() / head.str.len_bytes()
    paired = ratio.is_between(0.5, 3).fill_null(False)
    foreign_head, foreign_tail = (pl.Series(_is_foreign(part, kept)) for part in (head, tail))
    own = head.zip_with(foreign_tail, tail)
    return own.zip_with(paired & (foreign_head | foreign_tail), titles).alias(titles.name)


def _is_foreign(parts: pl.Series, kept: int) -> NDArray[np.bool_]:
    """Translations are nearly always into English, whose short titles often show no language."""
    possible, likeliest, _ = evidence_in(parts)
    may_be_english = (likeliest == 0) | (likeliest & _ENGLISH != 0)
    return (possible & kept == 0) | (may_be_english & (kept & _ENGLISH == 0))
