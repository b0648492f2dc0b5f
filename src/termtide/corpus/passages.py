"""Cutting long texts into passages, each of which is a record of its own.

Nearly every subject is in a whole speech or book, so that its presence there says little. Its
share of the paragraphs says much, and so does the company that it keeps in them.
"""

import re
from collections.abc import Iterator

import polars as pl
from polars import col

from termtide.cleaning.fingerprints import content_id, fingerprint

PASSAGE_NUMBER = r"¶([0-9]+)$"
"""The end of a passage's id."""
LONG_TEXT = 6000
"""In bytes, about a thousand words. A corpus is cut if most of its texts are longer."""
_SHORTEST = 200
"""In characters. A shorter paragraph joins the next, and one six times as long is divided."""
_MOST_TEXTS = 5
"""A text gives no more passages than so many typical ones, or a book would make its year."""
_STOP = r"""(?:[.!?:]["”’')\]]*|[。！？]["”」]?)"""
_PARAGRAPH = re.compile(rf"{_STOP}[ \t\r]*\n\s*(?![\s(\[a-z])")
_SENTENCE = re.compile(r"""\w{3}[.!?]["”’')\]]*\s+(?=[^\s(\[a-z])|[。！？]["”」]?""")
_SPACE = re.compile(r"\s+")


def cut_into_passages(raw: pl.DataFrame, typical: float) -> tuple[pl.DataFrame, int]:
    """A shard's passages and their number. A `typical` text has so many bytes."""
    sizes = raw["abstract"].str.len_bytes().fill_null(0) / (_MOST_TEXTS * typical)
    passages = [
        list(_passages(text or "", int(_SHORTEST * max(1, size))))
        for text, size in zip(raw["abstract"], sizes, strict=True)
    ]
    identity = content_id(fingerprint(raw["abstract"].fill_null(""), raw["title"], raw["date"]))
    number = pl.int_range(1, pl.len() + 1).over("row")
    records = (
        raw.with_columns(
            col("id").fill_null(identity), abstract=pl.Series(passages, dtype=pl.List(pl.String))
        )
        .with_row_index("row")
        .explode("abstract", empty_as_null=True)
        .with_columns(
            id=pl.format("{}¶{}", "id", number), citations=pl.when(number == 1).then("citations")
        )
        .drop("row")
    )
    return records, records.height


def _passages(text: str, shortest: int) -> Iterator[str]:
    start = 0
    while len(text) - start > 2 * shortest:
        least, most = start + shortest, start + 6 * shortest
        found = _PARAGRAPH.search(text, least, most)
        if not found and most >= len(text):
            break
        found = found or _SENTENCE.search(text, least + shortest, most)
        found = found or _SPACE.search(text, least + 2 * shortest, most)
        end = found.end() if found else most
        yield text[start:end].strip()
        start = end
    if rest := text[start:].strip():
        yield rest


def later_passage() -> pl.Expr:
    """Whether a record goes on from an earlier passage, whose title and keywords it repeats."""
    return col("id").str.extract(PASSAGE_NUMBER).fill_null("1") != "1"
