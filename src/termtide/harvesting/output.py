"""The finished file, in the form that its name promises."""

import gzip
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, cast

import polars as pl

from termtide.errors import InputError
from termtide.files import file_hash, guard_formulas
from termtide.harvesting.store import Store
from termtide.readers import Columns, find_sources, read_source

# What comes before, between and after a service's own records.
_LAYOUTS = {
    ".jsonl": (b"", b"\n", b"\n"),
    ".json": (b"[\n", b",\n", b"\n]\n"),
    ".xml": (
        b'<?xml version="1.0" encoding="UTF-8"?>\n<PubmedArticleSet>\n',
        b"\n",
        b"\n</PubmedArticleSet>\n",
    ),
}
_TABLES = (".jsonl", ".csv", ".parquet")


class Output:
    """A file that appears whole or not at all, and never in the place of another."""

    def __init__(self, path: str | os.PathLike[str], own_suffixes: tuple[str, ...]) -> None:
        self.path = Path(path).expanduser()
        name = self.path.name.lower()
        self._zipped = name.endswith(".gz")
        self._suffix = Path(name.removesuffix(".gz")).suffix
        self._own_suffixes = own_suffixes
        *allowed, last = dict.fromkeys(own_suffixes + _TABLES)
        if self._suffix not in (*allowed, last) or name.endswith(".parquet.gz"):
            raise InputError(
                f"A harvest cannot be saved as {self.path}."
                f" End the name in {', '.join(allowed)} (each also with .gz) or {last}."
            )
        self.unfinished = self.path.with_name(f"{self.path.name}.unfinished")
        if not self.unfinished.exists():
            self._check_free()

    def is_written(self, store: Store) -> bool:
        """Whether an earlier run was stopped with only the store left to remove."""
        if self.path.is_file() and store.state.get("digest") == file_hash(self.path):
            return True
        self._check_free()
        return False

    def write(self, store: Store) -> None:
        """Write the store's records. What the readers cannot convert joins its warnings."""
        own = self._suffix in self._own_suffixes
        # Fixed names, so that the next run clears what a killed one left.
        draft = self.path.with_name(f".{self.unfinished.name}.draft")
        raw = self.path.with_name(f".{self.unfinished.name}.raw")
        problems: list[str] = []
        try:
            with _create(draft, self._zipped) as file:
                if own:
                    _write_records(file, store, self._suffix)
                else:
                    with _create(raw, zipped=False) as raw_file:
                        _write_records(raw_file, store, self._own_suffixes[0])
                    _write_table(file, _read(raw, problems), self._suffix)
            store.save(digest=file_hash(draft), problems=problems)
            self._check_free()
            draft.rename(self.path)
        finally:
            raw.unlink(missing_ok=True)
            draft.unlink(missing_ok=True)

    def _check_free(self) -> None:
        if os.path.lexists(self.path):
            raise InputError(f"{self.path} exists already. Name another file, or delete it first.")


@contextmanager
def _create(path: Path, zipped: bool) -> Iterator[IO[bytes]]:
    path.unlink(missing_ok=True)
    with path.open("xb") as file:
        if zipped:
            with gzip.GzipFile("", "wb", compresslevel=6, fileobj=file, mtime=0) as packed:
                yield cast(IO[bytes], packed)
        else:
            yield file
        # The store is deleted next, so this copy has to survive a power cut.
        file.flush()
        os.fsync(file.fileno())


def _write_records(file: IO[bytes], records: Iterable[bytes], suffix: str) -> None:
    before, between, after = _LAYOUTS[suffix]
    for number, record in enumerate(records):
        file.write((between if number else before) + record)
    file.write(after)


def _read(path: Path, problems: list[str]) -> Iterator[pl.DataFrame]:
    for source in find_sources([path]):
        for batch in read_source(source, Columns()):
            problems += [f"A record was left out: {it.reason}." for it in batch.problems if it.lost]
            yield batch.records.drop("source", "line", "period")


def _write_table(file: IO[bytes], frames: Iterator[pl.DataFrame], suffix: str) -> None:
    if suffix == ".parquet":
        import pyarrow.parquet as pq

        first = next(frames).to_arrow()
        with pq.ParquetWriter(file, first.schema, compression="zstd") as writer:
            writer.write_table(first)
            for frame in frames:
                writer.write_table(frame.to_arrow())
    elif suffix == ".csv":
        for number, frame in enumerate(frames):
            text = guard_formulas(frame).write_csv(include_header=not number)
            file.write(text.encode("utf-8" if number else "utf-8-sig"))
    else:
        for frame in frames:
            file.write(frame.write_ndjson().encode())
