"""How much wording two texts share."""

import polars as pl

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}"
_WORD = rf"[{_UNSPACED}]|[\p{{L}}--[{_UNSPACED}]]{{4,}}|[0-9]+"
"""Words of four letters or more, numbers, and the characters of scripts without spaces."""


def _pairs(texts: pl.Series) -> pl.Series:
    plain = texts.str.normalize("NFKD").str.to_lowercase().str.replace_all(r"\p{Mn}", "")
    pair = pl.element() + " " + pl.element().shift()
    return plain.str.extract_all(_WORD).list.eval(pair.drop_nulls()).list.unique()


def shared_pairs(first: pl.Series, second: pl.Series) -> pl.Series:
    """Row by row, the share of the shorter text's pairs of successive words that the other has.

    It is null where either has no pair.
    """
    one, other = _pairs(first), _pairs(second)
    fewest = pl.select(pl.min_horizontal(one.list.len(), other.list.len())).to_series()
    return (one.list.set_intersection(other).list.len() / fewest).fill_nan(None)
