"""What every reader hands over: batches of records in one schema, and what went wrong."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

import polars as pl

from termtide.errors import InputError

_NAMES: Any = pl.List(pl.String)
SCHEMA = pl.Schema(
    {
        "id": pl.String,
        "year": pl.Int32,
        "month": pl.Int8,
        "date": pl.String,
        "title": pl.String,
        "abstract": pl.String,
        "keywords": pl.String,
        "venue": pl.String,
        "doi": pl.String,
        "type": pl.String,
        "language": pl.String,
        "volume": pl.String,
        "source": pl.String,
        "line": pl.Int64,
        "period": pl.String,
        "authors": _NAMES,
        "institutions": _NAMES,
        "countries": _NAMES,
        "index_keywords": _NAMES,
        "citations": pl.Int64,
    }
)
"""Text is as the file has it, trimmed, and null where empty. `date` reads `2019`, `2019-11` or
`2019-11-05`. Keywords are joined by "; ". `line` is the line or row of `source` where the record
starts. `period` holds the column that `Columns.period` names. A list is empty where nothing is
known, and holds each value once. Countries are ISO 3166 codes of two letters."""
_NO_RECORDS = SCHEMA.to_frame()

BATCH_BYTES = 8 * 2**20
RECORD_BYTES = 32 * 2**20
"""The largest record that is read."""

SAVED_FORMAT = "corpus 2"
"""The version in the metadata of a saved corpus. Format 1 lacks the lists and `citations`."""
SAVED_FORMATS = ("corpus 1", SAVED_FORMAT)

DELETED = "deleted"
"""Stands for the date of a revision, and sorts after every date."""

DateOrder = Literal["dmy", "mdy", "ymd"]


def as_text(records: pl.DataFrame) -> pl.DataFrame:
    """Records for a CSV file. A list ends with a semicolon, so that no comma in it parts items."""
    lists = pl.col(_NAMES)
    return records.with_columns(pl.when(lists.list.len() > 0).then(lists.list.join("; ") + ";"))


@dataclass(frozen=True)
class Columns:
    """The columns, tags or dotted JSON paths that the user named. None means the usual names."""

    date: str | None = None
    title: str | None = None
    abstract: str | None = None
    keywords: str | None = None
    venue: str | None = None
    id: str | None = None
    period: str | None = None
    date_order: DateOrder | None = None
    encoding: str | None = None


class Problem(NamedTuple):
    """A damaged place in a file. Unless the record is `lost`, it is in the batch."""

    source: str
    line: int
    reason: str
    lost: bool = False

    def __str__(self) -> str:
        return f"{self.source}, line {self.line}: {self.reason}"


class Description(NamedTuple):
    """What a batch came from, and the column or tag that gave each of its main fields."""

    file: str
    format: str
    records: int
    other_columns: list[str]
    date: str | None
    title: str | None
    abstract: str | None
    keywords: str | None
    venue: str | None


@dataclass(frozen=True, eq=False)
class Batch:
    """Up to about `BATCH_BYTES` of records, possibly none."""

    records: pl.DataFrame = field(default_factory=SCHEMA.to_frame)
    problems: tuple[Problem, ...] = ()
    notes: tuple[str, ...] = ()
    """Sentences on how a file was understood. Batches of one file may repeat them."""
    skipped: tuple[str, ...] = ()
    """A sentence for each file of a folder or archive that was not read, with the reason."""
    ambiguous: str | None = None
    """Set if dates such as 03/04/2019 were left without a month: the message to raise if months
    are needed."""
    described: Description | None = None
    revisions: pl.DataFrame | None = None
    """From PubMed's XML: the `id` of each record and deletion, and when it was `revised`."""
    lacking: Mapping[str, str] = field(default_factory=dict)
    """The options that name a column which the file lacks. For a table, each has the message to
    raise if all files lack it."""


def describe_files(batches: Iterable[Batch]) -> pl.DataFrame:
    """A row of `Description`'s fields for each file or sheet that gave records.

    Refuses a column that was named for tables, if no file has it.
    """
    batches = [batch for batch in batches if batch.described]
    for option, refusal in (pair for batch in batches for pair in batch.lacking.items()):
        if refusal and all(option in batch.lacking for batch in batches):
            raise InputError(refusal)
    schema = dict.fromkeys(Description._fields, pl.String) | {
        "records": pl.Int64,
        "other_columns": _NAMES,
    }
    rows = [batch.described for batch in batches]
    files = pl.DataFrame(rows, schema, orient="row").group_by("file", maintain_order=True)
    return files.agg(pl.exclude("records").drop_nulls().first(), pl.sum("records")).select(*schema)


class Unreadable(InputError):
    """A whole file cannot be used. Where the file was found in a folder, it is skipped."""

    unquoted = ""
    """The message without anything from inside the file, which may be none of the corpus's."""


@dataclass
class Log:
    """Collects what a reader has to say about one file, until the next batch takes it."""

    source: str
    outdated: frozenset[tuple[str, str]] = frozenset()
    problems: list[Problem] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    ambiguous: str | None = None
    revisions: list[tuple[str, str]] = field(default_factory=list)
    format: str = "frame"
    lacking: dict[str, str] = field(default_factory=dict)

    def recovered(self, line: int, reason: str) -> None:
        self.problems.append(Problem(self.source, line, reason))

    def lost(self, line: int, reason: str) -> None:
        self.problems.append(Problem(self.source, line, reason, lost=True))

    def note(self, predicate: str) -> None:
        self.notes.append(f"{self.source} {predicate}")

    def refusal(self, predicate: str, found: Sequence[str] | None = None) -> Unreadable:
        """`found` are names from the file, to be listed at the end of the first sentence."""
        shown = [" ".join(name.split())[:40] for name in found or () if name]
        listed = f" (found {', '.join(shown[:40]) or 'none'}{', ...' * (len(shown) > 40)})"
        fault = predicate if found is None else predicate.replace(". ", f"{listed}. ", 1)
        error = Unreadable(f"{self.source} {fault}")
        error.unquoted = f"{self.source} {predicate}"
        return error

    def check_size(self, line: int, size: int) -> None:
        if size > RECORD_BYTES:
            raise InputError(
                f"{self.source}, line {line}: a record is larger than the limit of "
                f"{RECORD_BYTES >> 20} MB. Split it, or check that the file holds records."
            )

    def batch(
        self, records: pl.DataFrame = _NO_RECORDS, described: Description | None = None
    ) -> Batch:
        notes = tuple(dict.fromkeys(self.notes))
        revisions = (
            pl.DataFrame(self.revisions, ["id", "revised"], orient="row")
            if self.revisions
            else None
        )
        problems = tuple(self.problems)
        batch = Batch(
            records, problems, notes, (), self.ambiguous, described, revisions, self.lacking
        )
        self.problems, self.notes, self.ambiguous, self.revisions = [], [], None, []
        return batch
