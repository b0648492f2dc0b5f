"""The profiles as the tables that the page's scripts read."""

import numpy as np
import polars as pl

from termtide.analysis.profiles import Profiles
from termtide.report.page.payload import pack

STEPS = {"smooth": 600, "low": 100, "high": 100}
"""Curves are most of a page's weight, so each goes in so many whole steps up to its `top`."""
LONGEST = 300
_DOCUMENT = ("period", "date", "title", "authors", "venue", "doi", "citations")


def pack_profiles(profiles: Profiles) -> str:
    """Some profiles as a page takes them from a host, beside those that it holds."""
    return pack([], subject_tables(profiles), {})


def subject_tables(profiles: Profiles) -> dict[str, pl.DataFrame]:
    """Every other table points to a `row` of `subjects`. Each document stands once."""
    rows = profiles.subjects.select("subject").with_row_index("row")

    def numbered(frame: pl.DataFrame) -> pl.DataFrame:
        return frame.join(rows, "subject", maintain_order="left").drop("subject")

    examples = numbered(profiles.examples).with_columns(
        pl.coalesce("title", pl.when(pl.col("passage").is_null()).then("id")).str.head(LONGEST),
        pl.col("authors", "venue").str.head(LONGEST // 3),
        doi=pl.when(pl.col("doi").str.len_chars() <= LONGEST).then("doi"),
    )
    documents = examples.unique(["id", *_DOCUMENT], keep="first", maintain_order=True)
    documents = documents.select("id", *_DOCUMENT).sort("period", "venue", maintain_order=True)
    examples = examples.join(
        documents.with_row_index("document"),
        documents.columns,
        nulls_equal=True,
        maintain_order="left",
    )
    subjects = profiles.subjects.select(
        *("subject", "name", "about", "documents", "first", "state", "size", "growth"),
        *("start", "end", "in_full", "aliases"),
        *(pl.when(pl.col("kind") != "term").then(name) for name in ("keys", "terms")),
    )
    return {
        "subjects": subjects,
        "curves": _curves(profiles.subjects.with_row_index("row").drop_nulls("counts")),
        "bursts": numbered(profiles.bursts).drop("q_value", "strength"),
        "outlook": numbered(profiles.outlook),
        "related": numbered(profiles.related),
        "examples": examples.select("row", "role", "document", "mention", "passage"),
        "documents": documents.drop("id"),
    }


def _curves(subjects: pl.DataFrame) -> pl.DataFrame:
    curves = subjects.select("row", "counts", "value")
    if subjects.is_empty():
        return curves
    width = len(subjects["counts"][0])
    lines = {name: np.nan_to_num(subjects[name].list.to_array(width).to_numpy()) for name in STEPS}
    top = lines["smooth"].max(axis=1, keepdims=True)
    for name, steps in STEPS.items():
        levels = (lines[name] * (steps / np.where(top > 0, top, 1))).round().clip(0, 30_000)
        changes = np.diff(levels, axis=1, prepend=0).astype(np.int16)
        curves = curves.with_columns(pl.Series(name, changes).arr.to_list())
    return curves.with_columns(top=top[:, 0])
