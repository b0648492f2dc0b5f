"""Texts that hold their own translation, as in "Le titre (The title) [in French]"."""

import polars as pl

from termtide.cleaning._kernels import SENTENCE
from termtide.cleaning.language import STATED_NOTE, bits, evidence_in
from termtide.cleaning.recurring import find_spans
from termtide.cleaning.rewriting import cut, pieces, rewrite

_PARTS = r"^(?<head>.{6,}?)\s*[(\[](?<tail>(?:[^()\[\]]|\([^()]*\)){10,})[)\]]+$"
_ENGLISH = bits(["en"])


def without_foreign_sentences(texts: pl.Series, kept: int) -> pl.Series:
    """Only the sentences that may be in a language among the `bits` of those `kept`."""
    sentences = find_spans(texts).filter(kind=SENTENCE)
    likeliest = evidence_in(pieces(texts, sentences)).likeliest
    # A text that is in no one language keeps all its sentences rather than none.
    return cut(texts, sentences.filter((likeliest != 0) & (likeliest & kept == 0))).fill_null(texts)


def without_translations(titles: pl.Series, kept: int) -> pl.Series:
    """Each title without its part in a language that is not among the `bits` of those `kept`."""
    closed = titles.str.ends_with(")") | titles.str.ends_with("]")
    return rewrite(titles, closed, _own_parts, kept)


def _own_parts(titles: pl.Series, kept: int) -> pl.Series:
    titles = titles.str.replace(rf"(\S)\s*{STATED_NOTE}", "${1}")
    head, tail = titles.str.extract_groups(_PARTS).struct.unnest()
    # A remark in brackets is much shorter than its title, and a translation is not.
    ratio = tail.str.len_bytes() / head.str.len_bytes()
    paired = ratio.is_between(0.5, 3).fill_null(False)
    foreign_head, foreign_tail = _is_foreign(head, kept), _is_foreign(tail, kept)
    own = head.zip_with(foreign_tail, tail)
    return own.zip_with(paired & (foreign_head | foreign_tail), titles).alias(titles.name)


def _is_foreign(parts: pl.Series, kept: int) -> pl.Series:
    """Translations are nearly always into English, whose short titles often show no language."""
    possible, likeliest, _ = evidence_in(parts)
    may_be_english = (likeliest == 0) | (likeliest & _ENGLISH != 0)
    return pl.Series((possible & kept == 0) | (may_be_english & (kept & _ENGLISH == 0)))
