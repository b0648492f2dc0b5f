"""Typed tables: Parquet files, and frames in memory."""

import io
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import IO, Any
from urllib.parse import unquote

import polars as pl

from termtide.readers.columns import LINE, SAMPLE_ROWS, Names
from termtide.readers.files import File, reason
from termtide.readers.records import BATCH_BYTES, SAVED_FORMATS, Log
from termtide.readers.rows import flatten, flattened, to_frame

MAGIC = b"PAR1"
_SOURCE_BYTES = 8 * BATCH_BYTES


def is_pandas(value: Any) -> bool:
    return hasattr(value, "iloc") and hasattr(value, "columns")


def split_row_groups(file: File) -> list[File]:
    """A large Parquet file as runs of row groups. Any other file stays whole."""
    if file.member is not None:
        return [file]
    with file.system.open(file.path, "rb") as stream:
        if stream.read(4) != MAGIC:
            return [file]
        import pyarrow as pa
        import pyarrow.parquet as pq

        try:
            metadata = pq.read_metadata(stream)
        except (pa.ArrowException, OSError):
            return [file]
    parts, start, size = [], 0, 0
    for end in range(1, metadata.num_row_groups + 1):
        size += metadata.row_group(end - 1).total_byte_size
        if size >= _SOURCE_BYTES or end == metadata.num_row_groups:
            parts.append(replace(file, row_groups=range(start, end)))
            start, size = end, 0
    return parts or [file]


def read_parquet(stream: IO[bytes], file: File, names: Names, log: Log) -> Iterator[pl.DataFrame]:
    """Polars reads a small, sound file before PyArrow has even started. It cannot stream a row
    group, nor pass over a damaged one."""
    whole = None
    if stream.seek(0, os.SEEK_END) <= BATCH_BYTES:
        stream.seek(0)
        with suppress(pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError):
            data = stream.read()
            saved = pl.read_parquet_metadata(io.BytesIO(data)).get("termtide", "")
            whole = pl.read_parquet(data)
    if whole is None:
        yield from _read_row_groups(stream, file, names, log)
    else:
        _check_version(saved, log)
        yield from read_rows(whole.with_columns(**_partitions(file, whole.columns)), 1, names, log)


def _check_version(saved: str, log: Log) -> None:
    if saved.startswith("corpus ") and saved not in SAVED_FORMATS:
        raise log.refusal("was written by a newer termtide. Upgrade termtide to read it.")


def _partitions(file: File, header: list[str]) -> dict[str, pl.Expr]:
    """A partitioned data set keeps some columns in its folders' names only."""
    folders = re.findall(r"([^/=]+)=([^/]*)/", file.inside or "")
    return {name: pl.lit(unquote(value)) for name, value in folders if name not in header}


def _read_row_groups(
    stream: IO[bytes], file: File, names: Names, log: Log
) -> Iterator[pl.DataFrame]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    damage = (pa.ArrowException, OSError, UnicodeDecodeError)
    try:
        parquet = pq.ParquetFile(stream, buffer_size=2**20, pre_buffer=False)
        header = parquet.schema_arrow.names
    except damage as error:
        raise log.refusal(f"is a damaged Parquet file ({reason(error)}). Write it again.") from None
    saved = (parquet.metadata.metadata or {}).get(b"termtide", b"")
    _check_version(saved.decode(errors="replace"), log)
    groups = [parquet.metadata.row_group(index) for index in range(parquet.num_row_groups)]
    constants = _partitions(file, header)
    nested = [field.name for field in parquet.schema_arrow if field.type.num_fields]
    wanted = [name for name in _wanted([*header, *constants], nested, names, log) if name in header]
    end = 1
    for index, group in enumerate(groups):
        line, end = end, end + group.num_rows
        if file.row_groups is not None and index not in file.row_groups and not names.everything:
            continue
        rows = _batch_rows(group.num_rows, group.total_byte_size, names)
        try:
            for batch in parquet.iter_batches(rows, [index], wanted, use_threads=False):
                batch.validate(full=True)
                columns = dict(zip(batch.schema.names, batch.columns, strict=True))
                yield _as_text(pl.DataFrame(columns).with_columns(**constants), names, line)
                line += batch.num_rows
        except damage as error:
            log.lost(line, f"rows {line} to {end - 1} are damaged ({reason(error)})")


def _batch_rows(rows: int, size: float, names: Names) -> int:
    most = SAMPLE_ROWS if names.everything else 2**16
    return min(max(int(rows * BATCH_BYTES // max(size, 1)), 1), most)


def _wanted(header: list[str], nested: list[str], names: Names, log: Log) -> list[str]:
    """The columns worth loading. What nested ones hold shows only once they are loaded."""
    nested = [name for name in nested if names.needs(name)]
    if not nested:
        names.check(header, log)
    return list(dict.fromkeys([*names.positions(header), *nested]))


def read_rows(rows: Any, first: int, names: Names, log: Log) -> Iterator[pl.DataFrame]:
    """A Polars or pandas frame, or a list of dicts."""
    if names.everything:
        rows = getattr(rows, "iloc", rows)[:: len(rows) // SAMPLE_ROWS + 1]
    if is_pandas(rows):
        rows = _from_pandas(rows, names)
    if isinstance(rows, list):
        for line, row in enumerate(rows, first):
            if not isinstance(row, Mapping):
                log.lost(line, f"a {type(row).__name__} stands where a dict should")
        records = (item for item in enumerate(rows, first) if isinstance(item[1], Mapping))
        yield from flattened(records, names)
        return
    nested = [name for name, kind in rows.schema.items() if _is_nested(kind)]
    frame = rows[_wanted(rows.columns, nested, names, log)]
    sizes = [column.str.len_bytes().sum() for column in frame if column.dtype == pl.String]
    step = _batch_rows(frame.height, sum(sizes), names)
    for start in range(0, frame.height, step):
        yield _as_text(frame.slice(start, step), names, first + start)


def _from_pandas(frame: Any, names: Names) -> pl.DataFrame:
    columns: dict[str, Any] = {}
    for name, column in frame.items():
        columns.setdefault(str(name), column)
    for level, name in enumerate(frame.index.names):
        values = frame.index.get_level_values(level)
        if name is not None or hasattr(values, "year"):
            columns.setdefault("date" if name is None else str(name), values.to_series())
    series = []
    for name, column in columns.items():
        if not names.needs(name):
            series.append(pl.Series(name).extend_constant(None, len(frame)))
        elif column.dtype.kind in "iufM" or str(column.dtype) in ("str", "string"):
            series.append(pl.Series(name, column))
        else:
            series.append(pl.Series(name, column.tolist(), pl.Object))
    return pl.DataFrame(series)


def _is_nested(kind: pl.DataType) -> bool:
    return kind.is_nested() or kind in (pl.Object, pl.Binary, pl.Duration)


def _as_text(frame: pl.DataFrame, names: Names, first: int) -> pl.DataFrame:
    lines = pl.int_range(first, first + frame.height, eager=True).alias(LINE)
    columns = [lines]
    for column in frame:
        if column.dtype == pl.List(pl.String):
            columns.append(column.list.join("; ") + ";" * names.is_list(column.name))
        elif _is_nested(column.dtype):
            rows = [
                {column.name: None} | flatten({column.name: x}, names) for x in column.to_list()
            ]
            columns += to_frame(lines.to_list(), rows).drop(LINE).get_columns()
        elif column.dtype.is_float():
            columns.append(column.cast(pl.String).str.strip_suffix(".0"))
        else:
            columns.append(column.cast(pl.String))
    return pl.DataFrame({column.name: column for column in columns})
