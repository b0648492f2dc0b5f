"""Where a subject stands in a document, and the words around it."""

import string
from collections.abc import Iterator, Sequence

import polars as pl

AROUND = 90
"""Characters that a passage shows on either side of the subject."""
LONGEST_WORD = 25
_UNSPACED = "\u0e00"
"""Thai and the scripts after it may have no spaces between words."""
_PLAIN = dict.fromkeys(string.punctuation + "\t\n\r\xa0‐‑–—‘’“”«»", " ") | {"İ": "i"}


def plain(text: pl.Expr) -> pl.Expr:
    """In lower case, with spaces for punctuation and one at either end. Nothing else moves."""
    return " " + text.str.replace_many(_PLAIN).str.to_lowercase() + " "


def spellings(names: Sequence[str]) -> tuple[list[str], list[str]]:
    """What to look for in `plain` text, given `plain` names: whole words, and else their stems."""
    names = [" ".join(name.split()) for name in dict.fromkeys(names) if name.strip()]
    spaced = [name for name in names if max(name) < _UNSPACED]
    whole = [f" {name}{ending} " for name in spaced for ending in ("", "s")]
    whole += [
        form for name in names if name not in spaced for form in (name, name.replace(" ", ""))
    ]
    return whole, [f" {name[: max(4, len(name) - 2)]}" for name in spaced if len(name) > 3]


def quote(documents: pl.DataFrame, names: Sequence[Sequence[str]]) -> pl.DataFrame:
    """For each document, the `mention` of the subject whose `plain` names are in its `row`, and
    the `passage` around it unless the title shows it. An untitled text always has a passage."""
    sought = {row: spellings(names[row]) for row in documents["row"].unique()}
    texts = documents.select("row", pl.col("title", "abstract").fill_null(""))
    texts = texts.with_columns(one=plain(pl.col("title")), other=plain(pl.col("abstract")))
    quoted: list[tuple[str | None, str | None]] = []
    for row, title, abstract, *plain_texts in texts.iter_rows():
        field, start, end = next(_places(plain_texts, sought[row]), (int(not title), 0, 0))
        passage = _passage(abstract, start, end) if field else None
        quoted.append(((title, abstract)[field][start:end] or None, passage))
    return pl.DataFrame(quoted, {"mention": pl.String, "passage": pl.String}, orient="row")


def _places(texts: list[str], sought: tuple[list[str], ...]) -> Iterator[tuple[int, int, int]]:
    """The text that holds a spelling, and the slice of the original text, up to a word's end."""
    for forms in sought:
        for field, text in enumerate(texts):
            for form in forms:
                if (start := text.find(form)) >= 0:
                    end = start + len(form)
                    if form[0] == " ":
                        start, end = start + 1, text.find(" ", end - 1)
                    yield field, start - 1, end - 1


def _passage(text: str, start: int, end: int) -> str | None:
    """The whole words around a place in a text."""
    first = max(start - AROUND, 0)
    last = max(end + AROUND, 2 * AROUND)
    if first:
        first = text.find(" ", first, min(first + LONGEST_WORD, start)) + 1 or first
    if last < len(text):
        last = max(text.rfind(" ", last - LONGEST_WORD, last), 0) or last
    passage = " ".join(text[first:last].split())
    return "… " * (first > 0) + passage + " …" * (last < len(text)) or None
