"""The stored term table: one Parquet file that reads as a plain table and reopens whole."""

import json
import os
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from termtide.concordance.cells import MEASURES, Cells
from termtide.errors import InputError
from termtide.settings import TermSettings
from termtide.terms.selection import FACTS

FORMAT = 2
_FORMAT_1 = {"merge_variants": False, "learn_generic": False}
"""Format 1 lacks these settings, and some FACTS."""
_MARK = "termtide.terms"
_PLAIN = {"languages": tuple, "occurrences_only": bool, "sizes": dict, "warnings": tuple}
_ARRAYS = ("stratum_documents", "stratum_tokens")
_OLDEST = pl.CompatLevel.oldest()
_ROWS = 1_000_000


def save_table(table: Any, path: Path) -> None:
    """Write a `TermTable`. What belongs to no row, such as its periods, is the file's metadata."""
    import pyarrow.parquet as pq

    starts = table.cells.starts
    blank = table.terms.with_row_index().filter(np.diff(starts) == 0)
    whole = {
        "format": FORMAT,
        "settings": without_folders(table.settings),
        "blank": blank.select("index", "key", "term", *FACTS).to_dict(as_series=False),
        "periods": table.periods.to_dict(as_series=False),
        "unmatched": table.unmatched.rows(),
        **{name: getattr(table, name).tolist() for name in _ARRAYS},
        **{name: getattr(table, name) for name in _PLAIN},
    }
    cuts = np.searchsorted(starts, np.arange(_ROWS, starts[-1], _ROWS))
    blocks = map(table.take, np.split(np.arange(len(table)), cuts))
    parts = (_rows(block.to_frame(), block.terms, block.cells) for block in blocks)
    first = next(parts)
    plain = {"use_dictionary": ["key", "term", "period"], "write_statistics": False}
    with pq.ParquetWriter(
        path, first.schema, compression="zstd", store_schema=False, **plain
    ) as file:
        for part in chain([first], parts):
            file.write_table(part)
        file.add_key_value_metadata({_MARK: json.dumps(whole)})


def without_folders(settings: TermSettings) -> dict[str, Any]:
    """The settings as JSON. The file is sent to others, so the user's lists are only named."""

    def named(value: Any) -> Any:
        if isinstance(value, tuple):
            return list(map(named, value))
        return value.name if isinstance(value, Path) else value

    return {name: named(value) for name, value in settings if name != "threads"}


def _rows(frame: pl.DataFrame, terms: pl.DataFrame, cells: Cells) -> Any:
    """The rows of `TermTable.to_frame`, each with its term's flags and its counts by stratum."""
    import pyarrow as pa

    firsts = np.flatnonzero(np.diff(cells.rows().astype(np.int64) << 16 | cells.period, prepend=-1))
    term = cells.rows()[firsts]
    # PyArrow would load pandas to take NumPy's arrays.
    strata = pl.DataFrame([cells.stratum, *cells.counts.T], ["stratum", *MEASURES]).to_struct()
    offsets = pl.Series(np.append(firsts, len(strata)), dtype=pl.Int32)
    lists = pa.ListArray.from_arrays(offsets.to_arrow(), strata.to_arrow())
    # The facts stand on a term's first row only, which makes them quick to write.
    lead = pl.Series(term).set(pl.Series(np.diff(term, prepend=-1) == 0), None).to_arrow()
    facts = terms.select(*FACTS).to_struct().to_arrow(compat_level=_OLDEST).take(lead)
    flags = terms["selected", "generic", "folded_into"][term]
    rows = frame.hstack(flags).to_arrow(compat_level=_OLDEST)
    return rows.append_column("strata", lists).append_column("facts", facts)


def stored_description(path: Any) -> dict[str, Any] | None:
    """The metadata of a file that `save_table` wrote, or None for anything else."""
    import pyarrow.parquet as pq

    try:
        metadata = pq.read_metadata(os.fspath(path)).metadata or {}
    except (TypeError, OSError, ValueError):
        return None
    if _MARK.encode() not in metadata:
        return None
    whole = json.loads(metadata[_MARK.encode()])
    if whole["format"] > FORMAT:
        raise InputError(f"{path} was written by a newer termtide. Upgrade to read it.")
    return whole


def read_fields(path: Path, whole: dict[str, Any]) -> dict[str, Any]:
    """The fields of the table that `save_table` wrote."""
    import pyarrow.parquet as pq

    periods = pl.DataFrame(whole["periods"])
    rows = pl.DataFrame(pq.read_table(path, columns=["key", "term", "period", "strata", "facts"]))
    lengths, is_first = rows["strata"].list.len().to_numpy(), rows["facts"].is_not_null().to_numpy()
    strata = rows["strata"].explode(empty_as_null=False).struct.unnest()
    period = rows["period"].cast(pl.Enum(periods["period"])).to_physical().cast(pl.UInt16)
    edges = np.cumsum(np.append(0, lengths), dtype=np.int64)
    starts = edges[np.append(is_first, True)]
    terms = rows.filter(is_first).select("key", "term", "facts").unnest("facts")
    blank = pl.DataFrame(whole["blank"], {"index": pl.Int64, **terms.schema})
    places = blank["index"].to_numpy() - np.arange(blank.height)
    order = np.insert(np.arange(terms.height), places, terms.height + np.arange(blank.height))
    terms = pl.concat([terms, blank.drop("index")])[order]
    cells = Cells(
        np.insert(starts, places, starts[places]),
        np.repeat(period.to_numpy(), lengths),
        strata["stratum"].to_numpy(writable=True),
        strata.select(MEASURES).to_numpy(order="c", writable=True),
    )
    return {
        "terms": terms,
        "periods": periods,
        "cells": cells,
        "settings": TermSettings(**_FORMAT_1 | whole["settings"]),
        "unmatched": pl.DataFrame(whole["unmatched"], {"list": str, "entry": str}, orient="row"),
        **{name: np.array(whole[name]) for name in _ARRAYS},
        **{name: kind(whole[name]) for name, kind in _PLAIN.items()},
    }
