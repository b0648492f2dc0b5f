"""Changing a few texts among many, by pattern or by ranges of bytes.

A query costs Polars as much as searching a few hundred abstracts, and each call of a `Series`
method is one. So steps are chained as expressions of `TEXT`, and skipped where there are no rows.
"""

from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

TEXT = pl.first()
NOTHING_REMOVED = pl.DataFrame(schema={"row": pl.UInt32, "text": pl.String})


def evaluate(texts: pl.Series, expression: pl.Expr) -> pl.Series:
    """An expression of `TEXT`."""
    return texts.to_frame().select_seq(expression).to_series().alias(texts.name)


def holds_any(literals: Sequence[str]) -> pl.Expr:
    """Whether a text holds one of `literals`.

    They are sought in groups of like length, since one short literal slows the search for all.
    """
    groups: dict[int, list[str]] = {}
    for literal in dict.fromkeys(literals):
        groups.setdefault(min(len(literal.encode()) // 2, 2), []).append(pl.escape_regex(literal))
    return pl.any_horizontal(TEXT.str.contains("|".join(group)) for group in groups.values())


def rewrite(
    texts: pl.Series, where: pl.Series | pl.Expr, change: Callable[..., pl.Series], *arguments: Any
) -> pl.Series:
    """`texts`, with `change` applied only where a cheap test says that it may matter."""
    where = evaluate(texts, where) if isinstance(where, pl.Expr) else where
    if not where.any():
        return texts
    return texts.clone().scatter(rows_of(where), change(texts.filter(where), *arguments))


def rows_of(where: pl.Series) -> pl.Series:
    """Like `arg_true`, without a query."""
    return pl.Series("row", np.arange(len(where), dtype=np.uint32)).filter(where)


def substitute(texts: pl.Series, rules: Sequence[tuple[str, str]]) -> pl.Series:
    """Replace each pattern in turn."""
    return evaluate(texts, reduce(lambda text, rule: text.str.replace_all(*rule), rules, TEXT))


def trimmed(texts: pl.Series, text: pl.Expr = TEXT) -> pl.Series:
    """That `text` without the spaces that a removal leaves, and null where nothing is left."""
    texts = evaluate(texts, text.str.replace_all("  +", " ").str.strip_chars())
    return texts.set(texts == "", None)


def as_bytes(texts: pl.Series, padding: int = 0) -> tuple[NDArray[np.uint8], NDArray[np.int64]]:
    """The texts' UTF-8 bytes, and the offset of each with that of the end. Both are read-only.
    So many spaces of `padding` follow the end."""
    filled = texts.set(texts.is_null(), "") if texts.has_nulls() else texts.clone()
    filled = filled.append(pl.Series([" " * padding])).rechunk()
    array: Any = filled.to_arrow(compat_level=pl.CompatLevel.oldest())
    _, offsets, data = array.buffers()
    bounds = np.frombuffer(memoryview(offsets).toreadonly(), np.int64, len(texts) + 1)
    return np.frombuffer(memoryview(data or b"").toreadonly(), np.uint8), bounds


def from_bytes(data: NDArray[np.uint8], bounds: NDArray[np.int64]) -> pl.Series:
    """The reverse of `as_bytes`."""
    import pyarrow as pa

    buffers = pa.py_buffer(bounds), pa.py_buffer(data)
    return pl.Series(pa.LargeStringArray.from_buffers(len(bounds) - 1, *buffers))


def pieces(texts: pl.Series, spans: pl.DataFrame) -> pl.Series:
    """The text of each span: a `row`, and the `start` and `end` of some of its bytes."""
    if spans.is_empty():
        return texts.clear()
    whole, start = pl.lit(texts.gather(spans["row"]).cast(pl.Binary)), pl.col("start")
    return spans.select(whole.bin.slice(start, pl.col("end") - start).cast(pl.String)).to_series()


def cut(texts: pl.Series, spans: pl.DataFrame) -> pl.Series:
    """`texts` without these spans, which may overlap."""
    if spans.is_empty():
        return texts
    rows, places = np.unique(spans["row"].to_numpy(), return_inverse=True)
    data, offsets = as_bytes(texts.gather(rows))
    depth = np.zeros(len(data) + 1, np.int32)
    np.add.at(depth, offsets[places] + spans["start"].to_numpy(), 1)
    np.add.at(depth, offsets[places] + spans["end"].to_numpy(), -1)
    stays = np.cumsum(depth[:-1], dtype=np.int32) == 0
    bounds = np.append(0, np.add.reduceat(stays, offsets[:-1], dtype=np.int64).cumsum())
    return texts.clone().scatter(rows, trimmed(from_bytes(data[stays], bounds)))
