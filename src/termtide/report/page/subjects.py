"""The profiles as the tables that the page's scripts read."""

import numpy as np
import polars as pl

from termtide.analysis.curves import curve_lists
from termtide.analysis.profiles import Profiles
from termtide.analysis.subjects import MOST_CELLS, MOST_TERMS
from termtide.report.figures.comparison import Compared, leading_terms
from termtide.report.page.payload import pack

STEPS = {"smooth": 600, "low": 100, "high": 100}
"""Curves are most of a page's weight, so each goes in so many whole steps up to its `top`."""
LONGEST = 300
SHOWN_ACTORS = 4
LISTED_DIFFERENCES = 50
_DOCUMENT = ("period", "date", "title", "authors", "venue", "doi", "citations")


def pack_profiles(profiles: Profiles, *, brief: bool = False) -> str:
    """Some profiles as a page holds them, or takes them from a host."""
    return pack([], subject_tables(profiles, brief=brief), {})


def subject_tables(profiles: Profiles, *, brief: bool = False) -> dict[str, pl.DataFrame]:
    """Every other table points to a `row` of `subjects`. Each document stands once.

    A `brief` profile has only what cards and curves show.
    """
    whole = profiles.subjects.with_row_index("row")

    def numbered(frame: pl.DataFrame) -> pl.DataFrame:
        return frame.join(whole["subject", "row"], "subject", maintain_order="left").drop("subject")

    tables = {
        "subjects": whole.select(
            *("subject", "name", "about", "documents", "first", "state", "size", "growth"),
            *("start", "end", "variants", "^in_full$"),
            *(pl.when(pl.col("kind") != "term").then(name) for name in ("keys", "terms")),
        ),
        "curves": _curves(whole.drop_nulls("counts")),
        "bursts": numbered(profiles.bursts.drop("q_value", "strength")),
        "outlook": numbered(profiles.outlook),
    }
    if brief:
        return tables
    examples = numbered(profiles.examples).with_columns(
        pl.coalesce("title", pl.when(pl.col("passage").is_null()).then("id")).str.head(LONGEST),
        pl.col("authors", "venue").str.head(LONGEST // 3),
        doi=pl.when(pl.col("doi").str.len_chars() <= LONGEST).then("doi"),
    )
    documents = examples.select("id", *_DOCUMENT).unique(keep="first", maintain_order=True)
    documents = documents.sort("period", "venue", maintain_order=True)
    examples = examples.join(
        documents.with_row_index("document"),
        documents.columns,
        nulls_equal=True,
        maintain_order="left",
    )
    is_leading = pl.int_range(pl.len()).over("subject", "kind") < SHOWN_ACTORS
    return tables | {
        "related": numbered(profiles.related),
        "actors": numbered(profiles.actors.filter(is_leading)),
        "examples": examples["row", "role", "document", "mention", "passage"],
        "documents": documents.drop("id"),
    }


def compared_tables(comparison: Compared) -> dict[str, pl.DataFrame]:
    """As many terms as the page has room for, those that differ first, with both their curves."""
    terms = comparison.terms.sort(pl.col("more_in").is_null(), maintain_order=True)
    room = min(MOST_TERMS, MOST_CELLS // comparison.periods.height) // 2
    differing = terms.drop_nulls("more_in").head(room // 2)
    common = terms.sort(
        pl.col("documents_a") + pl.col("documents_b"), descending=True, maintain_order=True
    )
    named = [
        leading_terms(comparison, column, LISTED_DIFFERENCES) for column in ("more_in", "first")
    ]
    held = (
        pl.concat([*named, differing, common.head(room)])
        .unique("key", keep="first", maintain_order=True)
        .head(room)
    )
    tables = {"compared": terms.join(held, "key", "semi", maintain_order="left")}
    for side, whole in zip("ab", comparison.tables, strict=True):
        table = whole.take_keys(tables["compared"]["key"])
        scaled = pl.col("value", *STEPS) * table.terms["scale"].cast(pl.Float32)
        curves = curve_lists(table).with_columns(scaled).with_row_index("row")
        tables[f"curves_{side}"] = _curves(curves)
        tables[f"periods_{side}"] = table.periods.select("period", "time", "partial")
    return tables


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
