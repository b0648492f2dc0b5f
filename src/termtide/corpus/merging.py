"""What the record that stays gains from its copies."""

import numpy as np
import polars as pl
from polars import col

from termtide.readers import SCHEMA

_DATE = ("year", "month", "date")
_FIRST = ("id", "title", "keywords", "venue", "doi", "type", "language", "volume", "period")
_FULLEST = ("authors", "institutions")
"""Each database spells these in its own way, so that a union would count them twice."""
_UNITED = ("countries", "index_keywords")
SINGLE = (*_FIRST, *_DATE, "citations")
LISTS = (*_FULLEST, *_UNITED)
MERGED = (*SINGLE, *LISTS)
NOTHING_MERGED = pl.DataFrame(schema={"record": pl.Int64} | {name: SCHEMA[name] for name in MERGED})


def merge(copies: pl.DataFrame) -> pl.DataFrame:
    """A row for each `group`, whose first `record` stays. A month comes only from its own year."""
    same_year = col("year") == col("year").drop_nulls().first()
    dates = pl.struct(_DATE).filter(same_year)
    merged = copies.group_by("group").agg(
        col("record", *_FIRST).drop_nulls().first(),
        col("citations").max(),
        *(col(name).get(col(name).list.len().arg_max()) for name in _FULLEST),
        col(_UNITED).explode().drop_nulls(),
        when=dates.sort_by(col("month").filter(same_year).is_null(), maintain_order=True).first(),
    )
    distinct = pl.element().filter(pl.element().str.to_lowercase().is_first_distinct())
    merged = merged.with_columns(col(_UNITED).list.eval(distinct)).unnest("when")
    return merged.select(NOTHING_MERGED.columns).sort("record")


def with_merged(raw: pl.DataFrame, records: pl.Series, merged: pl.DataFrame) -> pl.DataFrame:
    """A shard, whose rows have the numbers `records`, with what its records gained from copies."""
    if merged.is_empty():
        return raw
    rows = np.arange(raw.height)
    rows[merged["record"] - records[0]] = raw.height + np.arange(merged.height)
    return raw.with_columns(pl.concat([raw[MERGED], merged[MERGED]])[rows])
