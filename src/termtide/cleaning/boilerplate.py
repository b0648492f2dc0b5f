"""Boilerplate of known forms: placeholders, headings, and copyright and publisher notices."""

from functools import cache, partial

import polars as pl

from termtide.cleaning.rewriting import (
    NOTHING_REMOVED,
    TEXT,
    evaluate,
    holds_any,
    rewrite,
    rows_of,
    substitute,
    trimmed,
)
from termtide.cleaning.word_lists import pattern, word_list

_PLACEHOLDER = pattern("placeholders", r"^[^\p{L}]*(?:<placeholder>[^\p{L}\p{N}]*)?$")
_LONGEST_PLACEHOLDER = 300


def is_placeholder(texts: pl.Series) -> pl.Series:
    """Whether a text only says that there is none, or has no letter."""
    short = pl.when(TEXT.str.len_bytes() <= _LONGEST_PLACEHOLDER).then(TEXT).otherwise(pl.lit("a"))
    return evaluate(texts, short.str.to_lowercase().str.contains(_PLACEHOLDER))


_HEAD_WORDS = word_list("headings")["word"]
_LABEL, _FIRST_WORD = pattern("headings", "<label>"), pattern("headings", "<first_word>")
_OPENS = r"""(^|[.!?]["”’);]?\s*|\n\s*)"""
_CAPITALS = f"(?:{'|'.join(_HEAD_WORDS).upper()})S?"
_HEADINGS = [
    (r"^(?:Abstract|ABSTRACT|Summary|SUMMARY)(?:\s*[:.—–]\s*|\s+-\s+)", ""),
    (rf"^(?:Abstract|ABSTRACT|Summary)\s*({_FIRST_WORD}[ :])", "$1"),
    (r"^(?:ABSTRACT|SUMMARY)\s*([A-Z][a-z])", "$1"),
    (pattern("headings", "^<opening>+([A-Z][a-z ])"), "$1"),
    (rf"{_OPENS}{_LABEL}(?:\s*:|\s+[–—-]\s|—)\s*", "$1"),
    (rf"{_OPENS}{_CAPITALS}(?:(?: AND |/){_CAPITALS})?\.?\s+([A-Z][a-z ])", "$1$2"),
]
# Looser forms, in a text that is plainly structured.
_LABELLED = f"{_CAPITALS}:"
_ANY_CAPITALS = [(rf"{_OPENS}[A-Z]{{4,}}(?:[ ,/&]+[A-Z]+){{0,5}}:\s*", "$1")]
_UNPUNCTUATED = r"[.!?]\s*(?:Results|(?:Recent )?Findings|Conclusions?)\.?\s*[A-Z]"
_NO_COLON = [(rf"{_OPENS}{_LABEL}\.?\s*([A-Z0-9])", "$1 $2")]
_OPENS_WITH_AIM = pattern("headings", "<structured_chinese>")
_CHINESE = [(pattern("headings", r"(^|。)\s*<chinese>[:：]?\s*"), "$1")]
_HEADED = holds_any([*_HEAD_WORDS, *map(str.upper, _HEAD_WORDS), "Key words", "KEY WORDS"])


def strip_headings(texts: pl.Series) -> pl.Series:
    """Without the headings of structured abstracts."""
    texts = rewrite(texts, texts.str.contains(_OPENS_WITH_AIM), substitute, _CHINESE)
    return rewrite(texts, _HEADED, _strip_headings)


def _strip_headings(texts: pl.Series) -> pl.Series:
    texts = rewrite(texts, texts.str.contains(_LABELLED), substitute, _ANY_CAPITALS)
    texts = substitute(texts, _HEADINGS)
    texts = rewrite(texts, texts.str.contains(_UNPUNCTUATED), _strip_bare_headings)
    return texts.set(texts == "", None)


def _strip_bare_headings(texts: pl.Series) -> pl.Series:
    return trimmed(substitute(texts, _NO_COLON))


_notice = partial(pattern, "notices")
_LONGEST_NOTICE, _LONGEST_LICENCE = 300, 1500
"""In bytes. Anything longer is taken to be text that follows a notice."""


@cache
def _forms(in_title: bool) -> tuple[pl.Expr, list[pl.Expr], list[str]]:
    """Whether a text has a sign of any form of notice; of each; and each one's pattern."""
    marks = {"signs": word_list("notices")["mark_sign"]}
    forms = [
        marks | f for f in word_list("notices")["form"] if f.get("in_titles", 1) or not in_title
    ]
    signed = holds_any([sign for form in forms for sign in form["signs"]])
    if endings := "|".join(form["ends_with"] for form in forms if "ends_with" in form):
        signed |= TEXT.str.contains(endings)
    signs = [
        TEXT.str.contains(form["ends_with"]) if "ends_with" in form else holds_any(form["signs"])
        for form in forms
    ]
    parts = "before", "notice", "after"
    wholes = ["".join(f"({_notice(form.get(part, ''))})" for part in parts) for form in forms]
    return signed, [sign.alias(str(n)) for n, sign in enumerate(signs)], wholes


def strip_notices(texts: pl.Series) -> tuple[pl.Series, pl.DataFrame]:
    """The texts without notices of known forms, and the `row` and `text` of each one removed."""
    signed, signs, wholes = _forms(texts.name == "title")
    if not len(rows := rows_of(evaluate(texts, signed))):
        return texts, NOTHING_REMOVED
    rest, removed = texts[rows].str.replace_all("\x05", " ", literal=True), [NOTHING_REMOVED]
    shown, changed = rest.to_frame().select(signs), pl.repeat(False, len(rows), eager=True)
    for whole, sign, before in zip(wholes, signs, shown, strict=True):
        # A removal may bring a sign to the end of its text.
        where = (before & ~changed) | _among(rest, changed, sign)
        if not (where := _among(rest, where, TEXT.str.contains(whole))).any():
            continue
        # The notice is fenced off by \x05, so that its groups are found once.
        fenced = rest.filter(where).str.replace_all(whole, "$1\x05$2\x05$3")
        text = evaluate(fenced, TEXT.str.split("\x05").list.get(1, null_on_oob=True))
        size = text.str.len_bytes()
        found = size <= _LONGEST_NOTICE
        found |= _among(
            text, ~found & (size <= _LONGEST_LICENCE), TEXT.str.contains(_notice("<licence>"))
        )
        some = rows_of(where).filter(found)
        removed.append(pl.DataFrame({"row": rows[some], "text": text.filter(found)}))
        rest.scatter(
            some, trimmed(fenced.filter(found), TEXT.str.replace_all("\x05[^\x05]*\x05", " "))
        )
        changed.scatter(some, True)
    return texts.clone().scatter(rows, rest), pl.concat(removed)


def _among(texts: pl.Series, where: pl.Series, test: pl.Expr) -> pl.Series:
    """`where`, but only for the texts that also pass a test."""
    if not where.any():
        return where
    return where.clone().scatter(rows_of(where), evaluate(texts.filter(where), test))
