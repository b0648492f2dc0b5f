"""Writing every record found, with what became of it."""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import polars as pl

from termtide.cleaning.fingerprints import content_id
from termtide.corpus.loading import Loaded
from termtide.errors import InputError
from termtide.files import guard_formulas, replacing
from termtide.readers import SAVED_FORMAT, as_text

FILE_BYTES = 256 * 2**20
"""A corpus with more text than this is written as a folder, by the workers."""
_GROUP_ROWS = 8192
_COLUMNS = (
    *("id", "year", "date", "title", "abstract", "venue", "doi", "excluded"),
    *("month", "keywords", "type", "language", "volume", "source", "line"),
    *("authors", "institutions", "countries", "index_keywords", "citations"),
)


def saved_id() -> pl.Expr:
    """A record's id. Only a used one gets an id that is made from its content."""
    return pl.col("id").fill_null(pl.when(pl.col("excluded").is_null()).then(made_id()))


def made_id() -> pl.Expr:
    return content_id(pl.col("identity"), pl.col("twin"))


def outcome(raw: pl.DataFrame, records: pl.DataFrame, column: str | None = None) -> pl.DataFrame:
    """A shard's records as they are saved. `column` is the name of the user's period column."""
    records = records.with_columns(saved_id(), pl.col("excluded").cast(pl.String), raw["abstract"])
    own = [] if column is None or column.lower() in _COLUMNS else [pl.col("period").alias(column)]
    return records.select(*_COLUMNS, *own)


def save_records(loaded: Loaded, shards: Sequence[Any], path: str | os.PathLike[str]) -> None:
    """Write a corpus. What was at `path` stays whole until the new file is complete."""
    target, workers = Path(path).expanduser().absolute(), loaded.workers
    kind = target.suffix.lower()
    if kind not in (".parquet", ".csv"):
        raise InputError(f"Cannot write {path}: give a name that ends in .parquet or .csv.")
    if target.is_dir() and not all(map(_is_part, target.iterdir())):
        raise InputError(
            f"Cannot write {path}: it is a folder that holds other files. Give another name."
        )
    column = loaded.columns.period
    frames = workers.map(outcome, *shards, column=column)
    try:
        with replacing(target) as new:
            if kind == ".csv":
                # Without the byte-order mark, Excel misreads every accent.
                with new.open("wb") as file:
                    for n, frame in enumerate(frames):
                        guard_formulas(as_text(frame)).write_csv(
                            file, include_header=n == 0, include_bom=n == 0
                        )
            elif workers.remote or loaded.size > FILE_BYTES:
                new.mkdir()
                names = [str(new / f"part-{n:06}.parquet") for n in range(len(loaded.shards))]
                list(workers.map(_write_part, *shards, names, column=column))
            else:
                _write(pl.concat(frames, rechunk=True), new)
    # Polars reports a full disk as an error of its own.
    except (OSError, pl.exceptions.ComputeError) as error:
        cause = getattr(error, "strerror", None) or str(error).partition("\n")[0]
        raise InputError(
            f"Cannot write {path}: {cause}. Check the folder and its free space."
        ) from None


def _write(records: pl.DataFrame, path: str | Path) -> None:
    records.write_parquet(
        path,
        compression="lz4",
        statistics=False,
        row_group_size=_GROUP_ROWS,
        metadata={"termtide": SAVED_FORMAT},
    )


def _write_part(raw: pl.DataFrame, records: pl.DataFrame, path: str, column: str | None) -> None:
    _write(outcome(raw, records, column), path)


def is_saved(path: Path) -> bool:
    """Whether a file is a corpus that termtide wrote as Parquet."""
    with suppress(OSError, pl.exceptions.PolarsError):
        return "termtide" in pl.read_parquet_metadata(path)
    return False


def _is_part(path: Path) -> bool:
    return path.match("part-*.parquet") and is_saved(path)
