"""Boilerplate of known forms: placeholders, headings, and copyright and publisher notices."""

from functools import partial

import polars as pl

from termtide.cleaning.rewriting import holds_any, rewrite, substitute, trimmed
from termtide.cleaning.word_lists import pattern, word_list

_PLACEHOLDER = pattern("placeholders", r"^[^\p{L}]*(?:<placeholder>[^\p{L}\p{N}]*)?$")
_LONGEST_PLACEHOLDER = 300


def is_placeholder(texts: pl.Series) -> pl.Series:
    """Whether a text only says that there is none, or has no letter."""
    rows = (texts.str.len_bytes() <= _LONGEST_PLACEHOLDER).arg_true()
    found = texts.gather(rows).str.to_lowercase().str.contains(_PLACEHOLDER)
    return pl.repeat(False, len(texts), eager=True).scatter(rows, found)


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
_HEADING_SIGNS = [*_HEAD_WORDS, *(word.upper() for word in _HEAD_WORDS), "Key words", "KEY WORDS"]


def strip_headings(texts: pl.Series) -> pl.Series:
    """Without the headings of structured abstracts."""
    texts = rewrite(texts, texts.str.contains(_OPENS_WITH_AIM), substitute, _CHINESE)
    return rewrite(texts, holds_any(texts, _HEADING_SIGNS), _strip_headings)


def _strip_headings(texts: pl.Series) -> pl.Series:
    texts = rewrite(texts, texts.str.contains(_LABELLED), substitute, _ANY_CAPITALS)
    texts = substitute(texts, _HEADINGS)
    texts = rewrite(texts, texts.str.contains(_UNPUNCTUATED), _strip_bare_headings)
    return texts.replace("", None)


def _strip_bare_headings(texts: pl.Series) -> pl.Series:
    return trimmed(substitute(texts, _NO_COLON))


_notice = partial(pattern, "notices")
_FORMS = [{"signs": word_list("notices")["mark_sign"]} | f for f in word_list("notices")["form"]]
_LONGEST_NOTICE, _LONGEST_LICENCE = 300, 1500
"""In bytes. Anything longer is taken to be text that follows a notice."""


def strip_notices(texts: pl.Series) -> tuple[pl.Series, pl.DataFrame]:
    """The texts without notices of known forms, and the `row` and `text` of each one removed."""
    forms = [form for form in _FORMS if texts.name != "title" or form.get("in_titles", True)]
    signed = holds_any(texts, [sign for form in forms for sign in form["signs"]])
    if endings := "|".join(form["ends_with"] for form in forms if "ends_with" in form):
        signed |= texts.str.contains(endings)
    rows = signed.arg_true()
    rest = texts.gather(rows).str.replace_all("\x05", " ", literal=True)
    removed = [pl.DataFrame(schema={"row": pl.UInt32, "text": pl.String})]
    for form in forms:
        ending = form.get("ends_with")
        some = (rest.str.contains(ending) if ending else holds_any(rest, form["signs"])).arg_true()
        whole = "".join(f"({_notice(form.get(p, ''))})" for p in ("before", "notice", "after"))
        if some.is_empty() or (some := some.filter(rest[some].str.contains(whole))).is_empty():
            continue
        # The notice is fenced off by \x05, so that its groups are found once.
        fenced = rest[some].str.replace_all(whole, "$1\x05$2\x05$3")
        text = fenced.str.split("\x05").list.get(1, null_on_oob=True)
        size, is_licence = text.str.len_bytes(), text.str.contains(_notice("<licence>"))
        found = (size <= _LONGEST_NOTICE) | (is_licence & (size <= _LONGEST_LICENCE))
        some = some.filter(found)
        removed.append(pl.DataFrame({"row": rows.gather(some), "text": text.filter(found)}))
        rest.scatter(some, trimmed(fenced.filter(found).str.replace_all("\x05[^\x05]*\x05", " ")))
    return texts.clone().scatter(rows, rest), pl.concat(removed)
