"""What a term's letters alone say of it."""

import polars as pl

_BRITISH = [
    (r"(\w{3})([iy])s(e|ed|er|ing|ation|able)\b", "${1}${2}z${3}"),
    (r"(\w{3})our(|al|hood|ed|ing)\b", "${1}or${2}"),
    (r"(cent|met|fib)re\b", "${1}er"),
    (r"(\w{2}[ae])ll(ing|ed|er)\b", "${1}l${2}"),
    (r"(pal|h|arch|an|p)ae([omd]|sth)", "${1}e${2}"),
    ("logue", "log"),
    ("artefact", "artifact"),
]
_YEAR = r"(?:\b|\p{L})((?:19|20)[0-9]{2})\b|\p{L}([0-9]{2})\b"
"""As in "SemEval-2019", "EACL2021" or "WMT18"."""


def describe_wording(terms: pl.DataFrame, language: str) -> pl.DataFrame:
    """Add `words`, `plain`, `spelling`, and the `year` of two or four digits that a term names."""
    year = pl.col("key").str.extract_groups(_YEAR).struct
    return terms.with_columns(
        words=pl.col("key").str.count_matches(" ", literal=True).cast(pl.Int32) + 1,
        plain=pl.col("term").str.contains(r"^(?:[^\p{Lu}\d\s-]+|.{1,2})$"),
        spelling=plain_spelling(terms["key"], british=language == "en"),
        year=pl.coalesce(year[0], year[1]).cast(pl.Int32),
    )


def plain_spelling(keys: pl.Series, *, british: bool = True, endings: bool = True) -> pl.Series:
    """What all spellings of a key have in common: American, and with its words run together."""
    for pattern, american in _BRITISH * british:
        keys = keys.str.replace_all(pattern, american)
    if not endings:
        keys = keys.str.replace_all(r"(\w{3})(?:ing |ed |ing$|ed$|e$)", "${1}")
    return keys.str.replace_many([" ", "-"], [""])
