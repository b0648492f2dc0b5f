"""What a term's letters alone say of it."""

import polars as pl

from termtide.concordance.segmenting import UNSPACED
from termtide.concordance.words import american, run_together

WORDING = ("key", "term", "words", "plain", "spelling", "year", "capital")
_YEAR = r"(?:\b|\p{L})((?:19|20)[0-9]{2})\b|\p{L}([0-9]{2})\b"
"""As in "SemEval-2019", "EACL2021" or "WMT18"."""


def describe_wording(terms: pl.DataFrame, language: str) -> pl.DataFrame:
    """Add `words`, `plain`, `spelling`, the `year` of two or four digits that a term names, and
    whether it has a `capital`."""
    key = pl.col("key")
    year = pl.when(key.str.contains("[0-9]{2}")).then(key).str.extract_groups(_YEAR).struct
    return terms.with_columns(
        words=key.str.count_matches(" ", literal=True).cast(pl.Int32) + 1,
        plain=pl.col("term").str.contains(r"^(?:[^\p{Lu}\d\s-]+|.{1,2})$")
        & ~(key.str.contains(" ", literal=True) & pl.col("term").str.contains(UNSPACED)),
        capital=pl.col("term").str.contains(r"\p{Lu}"),
        spelling=plain_spelling(terms["key"], british=language == "en"),
        year=pl.coalesce(year[0], year[1]).cast(pl.Int32),
    )


def plain_spelling(keys: pl.Series, *, british: bool = True, endings: bool = True) -> pl.Series:
    """What all spellings of a key have in common: American, and with its words run together."""
    keys = american(keys) if british else keys
    if not endings:
        keys = keys.str.replace_all(r"(\w{3})(?:ing |ed |ing$|ed$|e$)", "${1}")
    return run_together(keys)
