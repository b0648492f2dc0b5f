"""Hashes that are the same on every machine and in every version, as Polars' own are not."""

import polars as pl

from termtide.cleaning._kernels import hash_texts
from termtide.cleaning.rewriting import as_bytes


def fingerprint(*columns: pl.Series) -> pl.Series:
    """A 64-bit hash of each row's values as text, and null where the first column is null."""
    if columns[0].null_count() == len(columns[0]):
        return columns[0].cast(pl.UInt64).alias("")
    parts = (column.cast(pl.String).fill_null("") for column in columns)
    joined = pl.select(pl.concat_str(parts, separator="\x1f")).to_series()
    return pl.Series(hash_texts(*as_bytes(joined))).set(columns[0].is_null(), None)


def content_id(hashes: pl.Series | pl.Expr, twins: pl.Expr | None = None) -> pl.Expr:
    """The id of a record that came without one. `twins` numbers those with the same content."""
    number = [] if twins is None else [pl.when(twins > 0).then(twins + 1)]
    return pl.concat_str(pl.lit("doc"), hashes, *number, separator="-", ignore_nulls=True)
