"""Where a subject stands in a document, and the words around it."""

import string
from collections.abc import Sequence

import polars as pl

AROUND = 90
"""Characters that a passage shows on either side of the subject."""
LONGEST_WORD = 25
_UNSPACED = "\u0e00"
"""Thai and the scripts after it may have no spaces between words."""
_MARKS = string.punctuation + "\t\n\r\xa0‐‑–—‘’“”«»"
_SPACED = str.maketrans(_MARKS + "İ", " " * len(_MARKS) + "i")


def quote(documents: pl.DataFrame, names: Sequence[Sequence[str]]) -> pl.DataFrame:
    """For each document, the `mention` of the subject that has the `names` of its `row`, and the
    `passage` around it unless the title shows it. An untitled text always has a passage."""
    sought = {row: _spellings(names[row]) for row in documents["row"].unique()}
    texts = documents.select("row", pl.col("title", "abstract").fill_null(""))
    quoted: list[tuple[str | None, str | None]] = []
    for row, title, abstract in texts.iter_rows():
        text, start, end = _find(sought[row], title, abstract) or (title or abstract, 0, 0)
        passage = None if text is title else _passage(text, start, end)
        quoted.append((text[start:end] or None, passage))
    return pl.DataFrame(quoted, {"mention": pl.String, "passage": pl.String}, orient="row")


def _plain(text: str) -> str:
    """In lower case, with spaces for punctuation and one at either end. Nothing else moves."""
    return f" {text.translate(_SPACED).lower()} "


def _spellings(names: Sequence[str]) -> tuple[list[str], list[str]]:
    """What to look for in plain text: whole words, and else their stems."""
    whole, stems = [], []
    for name in filter(None, dict.fromkeys(" ".join(_plain(name).split()) for name in names)):
        if max(name) >= _UNSPACED:
            whole += [name, name.replace(" ", "")]
        else:
            whole += [f" {name} ", f" {name}s "]
            stems += [f" {name[: max(4, len(name) - 2)]}"] * (len(name) > 3)
    return whole, stems


def _find(sought: tuple[list[str], ...], *texts: str) -> tuple[str, int, int] | None:
    """The first text that holds a spelling, and the slice of it, up to the end of a word."""
    for forms in sought:
        for text in texts:
            plain = _plain(text)
            for form in forms:
                if (start := plain.find(form)) >= 0:
                    end = start + len(form)
                    if form[0] == " ":
                        start, end = start + 1, plain.find(" ", end - 1)
                    return text, start - 1, end - 1
    return None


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
