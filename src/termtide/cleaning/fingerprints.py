"""Hashes that are the same on every machine and in every version, as Polars' own are not."""

import numpy as np
import polars as pl

from termtide.cleaning._kernels import HASH_FACTOR, HASH_START, add_to_hashes
from termtide.cleaning.rewriting import as_bytes

_SEPARATOR = np.uint64(0x1F)


def fingerprint(*columns: pl.Series) -> pl.Series:
    """A 64-bit hash of each row's values as text, and null where the first column is null."""
    if columns[0].null_count() == len(columns[0]):
        return columns[0].cast(pl.UInt64).alias("")
    hashes = np.full(len(columns[0]), HASH_START)
    for number, column in enumerate(columns):
        if number:
            hashes = (hashes ^ _SEPARATOR) * HASH_FACTOR
        if column.null_count() < len(column):
            add_to_hashes(*as_bytes(column.cast(pl.String)), hashes)
    return pl.Series(hashes ^ hashes >> 32).set(columns[0].is_null(), None)


def content_id(hashes: pl.Series | pl.Expr, twins: pl.Expr | None = None) -> pl.Expr:
    """The id of a record that came without one. `twins` numbers those with the same content."""
    number = [] if twins is None else [pl.when(twins > 0).then(twins + 1)]
    return pl.concat_str(pl.lit("doc"), hashes, *number, separator="-", ignore_nulls=True)
