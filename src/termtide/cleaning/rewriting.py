"""Changing a few texts among many, by pattern or by ranges of bytes."""

from collections.abc import Callable, Sequence
from functools import reduce
from operator import or_
from typing import Any

import numpy as np
import polars as pl
import pyarrow as pa
from numpy.typing import NDArray


def holds_any(texts: pl.Series, literals: Sequence[str]) -> pl.Series:
    """Whether each text holds one of `literals`.

    They are sought in groups of like length, since one short literal slows the search for all.
    """
    groups: dict[int, list[str]] = {}
    for literal in dict.fromkeys(literals):
        groups.setdefault(min(len(literal.encode()) // 2, 2), []).append(pl.escape_regex(literal))
    return reduce(or_, (texts.str.contains("|".join(group)) for group in groups.values()))


def rewrite(
    texts: pl.Series, where: pl.Series, change: Callable[..., pl.Series], *arguments: Any
) -> pl.Series:
    """`texts`, with `change` applied only where a cheap test says that it may matter."""
    rows = where.arg_true()
    return texts.clone().scatter(rows, change(texts[rows], *arguments)) if len(rows) else texts


def substitute(texts: pl.Series, rules: Sequence[tuple[str, str]]) -> pl.Series:
    """Replace each pattern in turn."""
    for pattern, replacement in rules:
        texts = texts.str.replace_all(pattern, replacement)
    return texts


def trimmed(texts: pl.Series) -> pl.Series:
    """Without the spaces that a removal leaves, and null where nothing is left."""
    return texts.str.replace_all("  +", " ").str.strip_chars().replace("", None)


def as_bytes(texts: pl.Series, padding: int = 0) -> tuple[NDArray[np.uint8], NDArray[np.int64]]:
    """The texts' UTF-8 bytes, and the offset of each with that of the end. Both are read-only.
    So many spaces of `padding` follow the end."""
    filled = texts.set(texts.is_null(), "") if texts.has_nulls() else texts.clone()
    filled = filled.append(pl.Series([" " * padding])).rechunk()
    array: Any = filled.to_arrow(compat_level=pl.CompatLevel.oldest())
    _, offsets, data = array.buffers()
    bounds = np.frombuffer(memoryview(offsets).toreadonly(), np.int64, len(texts) + 1)
    return np.frombuffer(memoryview(data or b"").toreadonly(), np.uint8), bounds


def pieces(texts: pl.Series, spans: pl.DataFrame) -> pl.Series:
    """The text of each span: a `row`, and the `start` and `end` of some of its bytes."""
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
    rest = pa.LargeStringArray.from_buffers(
        len(rows), pa.py_buffer(bounds), pa.py_buffer(data[stays])
    )
    return texts.clone().scatter(rows, trimmed(pl.Series(rest)))
