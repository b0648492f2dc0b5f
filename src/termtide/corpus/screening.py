"""From raw records to the documents of a corpus, in passes of map and merge over its shards."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import polars as pl
from polars import col

from termtide.cleaning import recurring
from termtide.cleaning.language import choose_languages
from termtide.corpus.duplicates import NO_DUPLICATES, Duplicates, find_duplicates
from termtide.corpus.filters import filters
from termtide.corpus.loading import Loaded
from termtide.corpus.partial import find_partial
from termtide.corpus.periods import is_undated, make_timeline, stray_years
from termtide.corpus.shards import (
    Draft,
    Facts,
    Report,
    draft_shard,
    examine_shard,
    finish_shard,
    tally_shard,
)
from termtide.corpus.summary import REASONS, RULES, Notice, Reason, Summary
from termtide.corpus.warnings import nothing_left, on_kept_copies, on_stray_years, remarks
from termtide.errors import InputError
from termtide.settings import CorpusSettings
from termtide.workers import Kept, Workers

_NOTICES_LISTED = 20


@dataclass(frozen=True, eq=False)
class Screened:
    """The outcome. `Corpus` says what its public parts hold."""

    texts: list[Kept[pl.DataFrame]]
    periods: pl.DataFrame
    languages: tuple[str, ...]
    summary: Summary
    warnings: tuple[str, ...]
    settings: CorpusSettings
    verdicts: pl.DataFrame
    """Every `record`, why it is `excluded`, and its `period`."""
    merged: pl.DataFrame


class _Drafted(NamedTuple):
    shards: Sequence[Kept[Draft]]
    notices: pl.DataFrame
    facts: pl.DataFrame
    """A row per record, with why it is `excluded`."""
    languages: tuple[str, ...]
    kept: int


def screen(loaded: Loaded, settings: CorpusSettings) -> Screened:
    """Date, select and clean the records."""
    if loaded.ambiguous and settings.period in ("month", "quarter"):
        raise InputError(loaded.ambiguous)
    warnings: list[str] = []
    duplicates = find_duplicates(loaded)
    if not settings.drop_duplicates:
        if (
            len(duplicates.copies) > loaded.count / 50
            and "drop_duplicates" not in settings.options()
        ):
            warnings.append(on_kept_copies(len(duplicates.copies)))
        duplicates = NO_DUPLICATES
    # A Dask Client cannot be sent to its workers.
    sent = settings.model_copy(update={"scheduler": None})
    drafted = _draft(loaded, duplicates, sent, warnings)
    facts = drafted.facts
    used = facts["excluded"].is_null()
    excluded = {reason: int((facts["excluded"] == reason).sum()) for reason in REASONS}
    if not used.any():
        raise InputError(nothing_left(excluded, warnings, settings))

    periods, index = make_timeline(facts, used, settings)
    labels = periods["period"].to_list()
    believed = ~col("year").is_in(stray_years(facts["year"], None))
    believed &= ~col("excluded").is_in(["duplicate", "undated"])
    dates = facts.with_columns(index=index).filter(used | believed).select("year", "month", "index")
    if partial := find_partial(labels, dates, settings):
        later = "" if partial.first == len(labels) - 1 else " So are those after it."
        warnings.append(f"Period {labels[partial.first]} is unfinished: {partial.cause}.{later}")
        if partial.by_clock:
            settings = settings.model_copy(update={"partial_from": labels[partial.first]})

    verdicts = facts.select(
        "record", "excluded", "foreign_title", "mixed", period=pl.when(used).then(index)
    )
    finished = loaded.workers.keep(
        finish_shard,
        drafted.shards,
        loaded.split(verdicts),
        notices=drafted.notices,
        kept=drafted.kept,
        settings=sent,
    )
    texts, reports = zip(*finished, strict=True)
    periods = _count_documents(periods, reports, partial.first if partial else len(labels))
    foreign = facts.filter(excluded="language").group_by("language").len()
    summary = Summary(
        read=facts.height,
        used=int(used.sum()),
        excluded=excluded,
        cleaned=_count_rules(reports),
        notices=_commonest_notices(reports),
        foreign=dict(foreign.sort("len", "language", descending=[True, False]).iter_rows()),
        damaged=loaded.damaged,
    )
    warnings += remarks(summary, periods, drafted.languages, settings)
    return Screened(
        texts=list(texts),
        periods=periods,
        languages=drafted.languages,
        summary=summary,
        warnings=(*loaded.warnings, *warnings),
        settings=settings,
        verdicts=verdicts.select("record", "excluded", "period"),
        merged=duplicates.merged,
    )


def _draft(
    loaded: Loaded, duplicates: Duplicates, settings: CorpusSettings, warnings: list[str]
) -> _Drafted:
    """Clean each record by itself, find the recurring notices, and decide which are used."""
    rate = -(-loaded.count // recurring.SAMPLE)
    parts = loaded.split(duplicates.copies.to_frame()), loaded.split(duplicates.merged)
    drafted = loaded.workers.keep(
        draft_shard, loaded.shards, loaded.starts, *parts, settings=settings, rate=rate
    )
    shards, notes = zip(*drafted, strict=True)
    matched = set().union(*(note.matched for note in notes))
    warnings += [
        f"No record matches --{key[0]} {key[1]!r}."
        for key in filters(settings)
        if key not in matched
    ]
    notices = recurring.NO_NOTICES
    if settings.strip_recurring:
        notices = _find_notices(loaded.workers, shards, notes, rate)
    evidence = pl.concat(
        loaded.workers.map(examine_shard, shards, notices=notices, settings=settings)
    )
    facts = _exclude(pl.concat(note.records for note in notes).hstack(evidence), settings, warnings)
    choice = choose_languages(facts, facts["excluded"].is_null(), settings)
    facts = facts.select("record", "year", "month", "period", "excluded").hstack(choice.records)
    facts = facts.with_columns(
        pl.coalesce("excluded", pl.when("foreign").then(pl.lit("language", Reason)))
    )
    return _Drafted(shards, notices, facts, choice.languages, choice.kept)


def _exclude(facts: pl.DataFrame, settings: CorpusSettings, warnings: list[str]) -> pl.DataFrame:
    """Fill `excluded` with every reason but language."""
    years = facts["year"].filter(~facts["duplicate"])
    if stray := stray_years(years, settings.years):
        warnings.append(on_stray_years(stray, int(years.is_in(stray).sum())))
        facts = facts.with_columns(year=pl.when(~col("year").is_in(stray)).then("year"))
    # A corpus of news or of book reviews is what its user means to read.
    signs = col("minor_title", "minor_type")
    tests = {
        "duplicate": col("duplicate"),
        "undated": is_undated(settings.period),
        "filtered": col("filtered"),
        "not-article": pl.any_horizontal(signs & (signs.mean() <= 0.8)),
        "no-text": col("no_text"),
    }
    reasons = (pl.when(test).then(pl.lit(name, Reason)) for name, test in tests.items())
    return facts.with_columns(excluded=pl.coalesce(reasons))


def _find_notices(
    workers: Workers, drafts: Sequence[Kept[Draft]], notes: Sequence[Facts], rate: int
) -> pl.DataFrame:
    hashes, templated = recurring.find_candidates([note.sample for note in notes], rate)
    tallies = list(workers.map(tally_shard, drafts, candidates=hashes))
    return recurring.choose_notices(tallies, templated)


def _count_documents(
    periods: pl.DataFrame, reports: Sequence[Report], partial: int
) -> pl.DataFrame:
    counts = (
        pl.concat(report.periods for report in reports)
        .group_by(index="period")
        .agg(col("documents", "abstracts").sum())
    )
    numbered = periods.with_columns(index=pl.int_range(pl.len(), dtype=pl.Int32))
    return numbered.join(counts, on="index", how="left", maintain_order="left").select(
        "period",
        "time",
        col("documents", "abstracts").fill_null(0).cast(pl.Int64),
        partial=col("index") >= partial,
    )


def _count_rules(reports: Sequence[Report]) -> dict[str, int]:
    counts = pl.concat(report.rules for report in reports).group_by("rule").sum()
    return dict.fromkeys(RULES, 0) | dict(counts.iter_rows())


def _commonest_notices(reports: Sequence[Report]) -> tuple[Notice, ...]:
    """Texts that differ only in numbers and punctuation count as one, in its commonest spelling."""
    counts = (
        pl.concat(report.notices for report in reports)
        .group_by("rule", "text")
        .sum()
        .sort("documents", "text", descending=[True, False])
        .group_by("rule", form=col("text").str.to_lowercase().str.replace_all(r"[^\p{L}]+", ""))
        .agg(col("text").first(), col("documents").sum())
        .sort("documents", "text", "rule", descending=[True, False, False])
    )
    return tuple(
        Notice(*row) for row in counts.select(Notice._fields).head(_NOTICES_LISTED).iter_rows()
    )
