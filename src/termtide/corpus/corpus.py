"""The corpus: every record found, and the cleaned text of those that are used."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

import polars as pl

from termtide.corpus.loading import Inputs, Loaded, load, named_columns
from termtide.corpus.saving import is_saved, made_id, outcome, save_records, saved_id
from termtide.corpus.screening import Screened, screen
from termtide.corpus.summary import Summary
from termtide.corpus.suspects import bare_doi
from termtide.errors import InputError
from termtide.results import Result
from termtide.settings import CorpusSettings, takes
from termtide.workers import Kept, Totals, Workers, add_up, detached, find_workers

T = TypeVar("T")


@takes(CorpusSettings)
def read_corpus(*inputs: Any, settings: CorpusSettings) -> "Corpus":
    """Read, date and clean the records of files, folders, and pandas or Polars frames.

    Args:
        inputs: Paths, patterns, URLs or frames. The format of each is told from its content.

    >>> read_corpus(pl.DataFrame({"year": [2020, 2021], "title": ["On tides", "On waves"]}))
    Corpus: 2 of 2 records used, from 2020 to 2021
    """
    workers = find_workers(settings.threads, settings.scheduler)
    found = Inputs.find(inputs, workers)
    loaded = load(
        found, named_columns(settings), settings.repair_encoding, settings.passages, workers
    )
    return Corpus(found, loaded, screen(loaded, settings), settings)


@dataclass(frozen=True, eq=False, repr=False)
class Corpus(Result):
    """Every record found, either used as a document or excluded with a reason."""

    _inputs: Inputs
    _loaded: Loaded
    _screened: Screened
    _asked: CorpusSettings

    @property
    def texts(self) -> list[Kept[pl.DataFrame]]:
        """The used documents, cleaned, in shards: `record`, `period` (a row of `periods`), `title`,
        `abstract` and `keywords`. A field is null where it is absent or not chosen by `text`."""
        return self._screened.texts

    @property
    def periods(self) -> pl.DataFrame:
        """A row per period, empty ones too: `period`, `time`, `documents`, `abstracts` and
        `partial`."""
        return self._screened.periods

    @property
    def languages(self) -> tuple[str, ...]:
        """ISO 639-1 codes, the main language first."""
        return self._screened.languages

    @property
    def summary(self) -> Summary:
        return self._screened.summary

    @property
    def warnings(self) -> tuple[str, ...]:
        return self._screened.warnings

    @property
    def settings(self) -> CorpusSettings:
        """If today's date showed a period to be unfinished, `partial_from` holds that period."""
        return self._asked.settled(
            partial_from=self._screened.partial_from or self._asked.partial_from
        )

    @property
    def workers(self) -> Workers:
        return self._loaded.workers

    @property
    def inputs(self) -> tuple[tuple[str, str], ...]:
        """Each input's name and SHA-256."""
        return self._inputs.hashes

    @property
    def files(self) -> pl.DataFrame:
        """How each `file` was read: its `format` and number of `records`, the column or tag that
        gave `date`, `title`, `abstract`, `keywords` and `venue`, and its `other_columns`."""
        return self._loaded.files

    @property
    def given(self) -> tuple[str | os.PathLike[str], ...]:
        """The paths as they were given, or none if any input was not a path."""
        given = self._inputs.given
        return given if all(isinstance(one, str | os.PathLike) for one in given) else ()

    @property
    def _shards(self) -> tuple[Sequence[Any], ...]:
        """The arguments of `outcome`."""
        return self._loaded.shards, self._screened.records

    def __len__(self) -> int:
        return self.summary.used

    def __repr__(self) -> str:
        labels = self.periods["period"]
        return f"Corpus: {self.summary}, from {labels[0]} to {labels[-1]}"

    def _shown(self) -> list[str | pl.DataFrame]:
        return [str(self.summary), self.periods]

    def with_options(self, **options: Any) -> "Corpus":
        """This corpus with some options changed. Files are read again only if that matters."""
        old, new = self._asked, CorpusSettings.resolve(options, self._asked.options())
        changed = {name for name, value in new if value != getattr(old, name)}
        if not changed:
            return self
        matters = {"passages": self._loaded.long_texts, "repair_encoding": self._loaded.garbled}
        reread = "scheduler" in changed or any(map(matters.get, changed))
        if reread or named_columns(new) != self._loaded.columns:
            return read_corpus(*self._inputs.given or [self.to_frame()], settings=new)
        loaded = self._loaded
        if "threads" in changed and not self.workers.remote:
            loaded = replace(loaded, workers=Workers(new.threads))
        is_same = changed <= {"preset", "seed", "threads"}
        screened = self._screened if is_same else screen(loaded, new)
        return Corpus(self._inputs, loaded, screened, new)

    def metadata(self, *columns: str) -> pl.DataFrame:
        """A row per used document: `record`, `period` (a row of `periods`), and these columns of
        `to_frame`."""
        return pl.concat(self.map(detached, *columns))

    def map(self, function: Callable[..., T], *columns: str, **shared: Any) -> Iterator[T]:
        """What `function` makes of each shard's `metadata`, which stays with its worker."""
        records = self._screened.records
        return self.workers.map(_on_metadata, records, apply=function, names=columns, shared=shared)

    def counts(self, *columns: str) -> pl.DataFrame:
        """The number of `records`, used or not, with each combination of these columns' values."""
        counts = add_up(self.workers.map(_counts, self._screened.records, names=columns))
        return counts.to_frame().sort(columns)

    def records(self, ids: Iterable[int]) -> pl.DataFrame:
        """These records, in the order given: `record`, `id`, `year`, `date`, `period` (its label),
        `title`, `abstract`, `venue`, `doi`, `authors` and `citations`. The fields that were counted
        are cleaned."""
        wanted, last = pl.DataFrame([list(ids)], {"record": pl.Int64}), self.summary.read - 1
        for record in wanted["record"].filter(~wanted["record"].is_between(0, last)):
            raise InputError(f"There is no record {record}: the last is {last}.")
        labels, fields = self.periods["period"], self._asked.fields
        found = self._select(_cleaned_records, wanted, self.texts, labels=labels, fields=fields)
        return wanted.join(found, on="record", maintain_order="left")

    def _select(
        self, function: Callable[..., pl.DataFrame], wanted: pl.DataFrame, *more: Any, **shared: Any
    ) -> pl.DataFrame:
        """Call `function` on only those shards that hold a wanted `record`, with its rows there."""
        parts = self._loaded.split(wanted.unique().sort("record"))
        rows = [part["record"] - n for part, n in zip(parts, self._loaded.starts, strict=True)]
        shards = [n for n, part in enumerate(parts) if part.height] or [0]
        columns = ([column[n] for n in shards] for column in (*self._shards, rows, *more))
        return pl.concat(self.workers.map(function, *columns, **shared))

    @property
    def outcomes(self) -> pl.DataFrame:
        """Every `record`, why it is `excluded`, or else its `period` as a row of `periods`."""
        return pl.concat(self.workers.map(_outcomes, self._screened.records))

    def to_frame(self, records: pl.Series | None = None) -> pl.DataFrame:
        """Every record with its raw text, as `save` writes it, or only these `records`.
        `excluded` is null if it is used."""
        column = self._loaded.columns.period
        if records is None:
            return pl.concat(self.workers.map(outcome, *self._shards, column=column))
        known = records.cast(pl.Int64).filter(records.is_between(0, self.summary.read - 1))
        return self._select(_saved, known.to_frame("record"), column=column)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write `to_frame` as .parquet (a folder of shards where large) or .csv."""
        if self._inputs.include(target := Path(path).expanduser()) and not is_saved(target):
            raise InputError(f"{path} is among the inputs, and would be lost. Give another name.")
        save_records(self._loaded, self._shards, path)


def _on_metadata(
    records: pl.DataFrame, apply: Callable[..., T], names: tuple[str, ...], shared: dict[str, Any]
) -> T:
    columns = (saved_id() if name == "id" else name for name in names)
    rows = records.select("record", pl.col("index").alias("period"), *columns)
    return apply(rows.filter(records["excluded"].is_null()), **shared)


def _counts(records: pl.DataFrame, names: tuple[str, ...]) -> Totals:
    return Totals.of(records, *names)


def _outcomes(records: pl.DataFrame) -> pl.DataFrame:
    return records.select("record", "excluded", period="index")


def _saved(
    raw: pl.DataFrame, records: pl.DataFrame, rows: pl.Series, column: str | None
) -> pl.DataFrame:
    return detached(outcome(raw[["abstract"]][rows], records[rows], column))


def _cleaned_records(
    raw: pl.DataFrame,
    records: pl.DataFrame,
    rows: pl.Series,
    texts: pl.DataFrame,
    labels: pl.Series,
    fields: tuple[str, ...],
) -> pl.DataFrame:
    found = records[rows].with_columns(raw["abstract"][rows])
    found = found.join(texts.drop("period"), on="record", how="left", suffix="_cleaned")
    used = pl.col("excluded").is_null()
    found = found.with_columns(
        *(pl.when(used).then(f"{name}_cleaned").otherwise(name).alias(name) for name in fields),
        pl.col("id").fill_null(made_id()),
        labels.gather(found["index"]),
    )
    shown = "record", "id", "year", "date", "period", "title", "abstract", "venue", bare_doi()
    return detached(found.select(*shown, "authors", "citations"))
