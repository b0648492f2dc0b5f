"""The stored term table: one Parquet file that reads as a plain table and reopens whole."""

import json
import os
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

from termtide.concordance.cells import MEASURES, Cells
from termtide.errors import InputError
from termtide.settings import TermSettings
from termtide.terms.selection import FACTS
from termtide.terms.table import TermTable

FORMAT = 2
"""Format 1 has fewer FACTS."""
_MARK = "termtide.terms"
_PLAIN = ("languages", "occurrences_only", "sizes", "warnings")
_ROWS = 1_000_000


def save_table(table: TermTable, path: Path) -> None:
    """Write `to_frame`'s rows, each with its term's flags and its counts by stratum.

    What belongs to no row, such as the periods and the settings, is in the file's metadata.
    """
    is_blank = np.diff(table.cells.starts) == 0
    blank = table.terms.with_row_index().filter(is_blank).select("index", "key", "term", *FACTS)
    whole = {
        "format": FORMAT,
        "periods": table.periods.to_dict(as_series=False),
        "stratum_documents": table.stratum_documents.tolist(),
        "stratum_tokens": table.stratum_tokens.tolist(),
        "settings": table.settings.model_dump(mode="json", exclude={"threads"}),
        "blank": blank.to_dict(as_series=False),
        "unmatched": table.unmatched.rows(),
        **{name: getattr(table, name) for name in _PLAIN},
    }
    cuts = np.searchsorted(table.cells.starts, np.arange(_ROWS, table.cells.starts[-1], _ROWS))
    blocks = (_block(table, rows) for rows in np.split(np.arange(len(table)), cuts))
    first = next(blocks)
    plain = {"use_dictionary": ["key", "term", "period"], "write_statistics": False}
    with pq.ParquetWriter(
        path, first.schema, compression="zstd", store_schema=False, **plain
    ) as file:
        file.write_table(first)
        for block in blocks:
            file.write_table(block)
        file.add_key_value_metadata({_MARK: json.dumps(whole)})


def _block(table: TermTable, rows: np.ndarray) -> pa.Table:
    part = table.take(rows)
    cells, term = part.cells, part.cells.rows()
    firsts = np.flatnonzero(np.diff(term.astype(np.int64) << 16 | cells.period, prepend=-1))
    term, period = term[firsts], cells.period[firsts].astype(np.int32)
    terms = part.terms.to_arrow(compat_level=pl.CompatLevel.oldest()).combine_chunks()
    strata = pa.StructArray.from_arrays([cells.stratum, *cells.counts.T], ["stratum", *MEASURES])
    # The facts stand on a term's first row only, which makes them quick to write.
    lead = pa.array(term, mask=np.diff(term, prepend=-1) == 0)
    facts = terms.select(list(FACTS)).to_struct_array().combine_chunks()
    columns = {
        "key": pa.DictionaryArray.from_arrays(term, terms["key"].combine_chunks()),
        "term": terms["term"].take(term),
        "period": pa.DictionaryArray.from_arrays(period, part.periods["period"].to_list()),
        **{
            name: getattr(part, name)[term, period]
            for name in ("documents", "occurrences", "share", "adjusted_share")
        },
        **{name: terms[name].take(term) for name in ("selected", "generic", "folded_into")},
        "strata": pa.ListArray.from_arrays(np.append(firsts, len(strata)).astype(np.int32), strata),
        "facts": facts.take(lead),
    }
    return pa.table(columns)


def stored_description(path: Any) -> dict[str, Any] | None:
    """The metadata of a file that `save_table` wrote, or None for anything else."""
    try:
        metadata = pq.read_metadata(os.fspath(path)).metadata or {}
    except (TypeError, OSError, pa.ArrowInvalid):
        return None
    if _MARK.encode() not in metadata:
        return None
    whole = json.loads(metadata[_MARK.encode()])
    if whole["format"] > FORMAT:
        raise InputError(f"{path} was written by a newer termtide. Upgrade to read it.")
    return whole


def open_table(path: Path, whole: dict[str, Any]) -> TermTable:
    """The table that `save_table` wrote, without its concordance."""
    periods, settings = pl.DataFrame(whole["periods"]), TermSettings(**whole["settings"])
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
    return TermTable(
        terms,
        periods,
        cells,
        np.array(whole["stratum_documents"]),
        np.array(whole["stratum_tokens"]),
        settings,
        tuple(whole["languages"]),
        occurrences_only=whole["occurrences_only"],
        sizes=whole["sizes"],
        unmatched=pl.DataFrame(
            whole["unmatched"], {"list": pl.String, "entry": pl.String}, orient="row"
        ),
        warnings=tuple(whole["warnings"]),
    ).flagged()
