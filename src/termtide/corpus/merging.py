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
NO_CHANGES = pl.DataFrame(
    schema={"record": pl.Int64, "duplicate": pl.Boolean, "section": pl.Boolean}
    | {name: SCHEMA[name] for name in MERGED}
)
"""A `record` is a `duplicate` or a standing `section`, or else has these fields once it has gained
from its copies."""


def merge(copies: pl.DataFrame) -> pl.DataFrame:
    """A row for each `group`, whose first `record` stays. A month comes only from its own year."""
    same_year = col("year") == col("year").drop_nulls().first()
    dates = pl.struct(_DATE).filter(same_year)
    merged = copies.group_by("group").agg(
        col("record", *_FIRST).drop_nulls().first(),
        col("citations").max(),
        *(col(name).get(_fullness(col(name)).arg_max()) for name in _FULLEST),
        col(_UNITED).explode().drop_nulls(),
        when=dates.sort_by(col("month").filter(same_year).is_null(), maintain_order=True).first(),
    )
    distinct = pl.element().filter(pl.element().str.to_lowercase().is_first_distinct())
    merged = merged.with_columns(col(_UNITED).list.eval(distinct)).unnest("when")
    return merged.select("record", *MERGED, duplicate=False)


def _fullness(names: pl.Expr) -> pl.Expr:
    """More names are fuller, and so are as many with given names in the place of initials."""
    return names.list.len() - 1 / (names.list.join("").str.len_chars() + 1)


def with_merged(raw: pl.DataFrame, start: int, changes: pl.DataFrame) -> pl.DataFrame:
    """A shard with the number of each `record`, and with what its records gained from copies."""
    records = raw.with_columns(record=pl.int_range(start, start + raw.height))
    if (merged := changes.filter(~changes["duplicate"])).is_empty():
        return records
    rows = np.arange(raw.height)
    rows[merged["record"] - start] = raw.height + np.arange(merged.height)
    return records.with_columns(pl.concat([raw[MERGED], merged[MERGED]])[rows])
