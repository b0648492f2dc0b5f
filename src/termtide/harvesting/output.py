"""The finished file, in the form that its name promises."""

import glob
import gzip
import os
import shutil
from contextlib import nullcontext
from pathlib import Path

import polars as pl

from termtide.errors import InputError
from termtide.files import file_hash, replacing, write_csv
from termtide.harvesting.checkpoint import Checkpoint
from termtide.readers import as_text, find_sources, read_source

# What comes before, between and after a service's own records.
_LAYOUTS = {
    ".jsonl": (b"", b"\n", b"\n"),
    ".json": (b"[\n", b",\n", b"\n]\n"),
    ".xml": (b"<PubmedArticleSet>\n", b"\n", b"\n</PubmedArticleSet>\n"),
}
_RAW = "harvested"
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

    def is_written(self, checkpoint: Checkpoint) -> bool:
        """Whether an earlier run was stopped with only the checkpoint left to remove."""
        if self.path.is_file() and checkpoint.state.get("digest") == file_hash(self.path):
            return True
        self._check_free()
        return False

    def write(self, checkpoint: Checkpoint) -> None:
        """Write the checkpoint's records. What the readers cannot convert joins its warnings."""
        # What a killed run left. No other run can be writing, since this one holds the checkpoint.
        for left in self.path.parent.glob(f".{glob.escape(self.path.name)}.????????/"):
            if {path.name for path in left.iterdir()} <= {_RAW, "new"}:
                shutil.rmtree(left)
        problems: list[str] = []
        with replacing(self.path) as new:
            own, raw = self._suffix in self._own_suffixes, new.with_name(_RAW)
            before, between, after = _LAYOUTS[self._suffix if own else self._own_suffixes[0]]
            with raw.open("wb") as file:
                file.writelines(
                    (between if n else before) + text for n, text in enumerate(checkpoint)
                )
                file.write(after)
            if not own:
                _write_table(_read(raw, problems), raw, self._suffix)
            with raw.open("rb") as content, new.open("wb") as file:
                packed = gzip.GzipFile("", "wb", 6, file, mtime=0) if self._zipped else None
                with packed or nullcontext(file) as target:
                    shutil.copyfileobj(content, target)
                # The checkpoint is deleted next, so this copy has to survive a power cut.
                file.flush()
                os.fsync(file.fileno())
            checkpoint.save(digest=file_hash(new), problems=problems)
            self._check_free()

    def _check_free(self) -> None:
        if os.path.lexists(self.path):
            raise InputError(f"{self.path} exists already. Name another file, or delete it first.")


def _read(path: Path, problems: list[str]) -> pl.DataFrame:
    batches = [batch for source in find_sources([path]) for batch in read_source(source)]
    lost = (problem for batch in batches for problem in batch.problems if problem.lost)
    problems += [f"A record was left out: {problem.reason}." for problem in lost]
    return pl.concat(batch.records for batch in batches).drop("source", "line", "period")


def _write_table(records: pl.DataFrame, path: Path, suffix: str) -> None:
    if suffix == ".csv":
        write_csv(as_text(records), path)
    else:
        (records.write_parquet if suffix == ".parquet" else records.write_ndjson)(path)
