"""From raw records to the documents of a corpus, in passes of map and merge over its shards."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
from polars import col

from termtide.cleaning.language import choose_languages
from termtide.corpus.debris import find_debris
from termtide.corpus.duplicates import NO_DUPLICATES, Duplicates, find_duplicates
from termtide.corpus.filters import is_non_article
from termtide.corpus.loading import Loaded
from termtide.corpus.partial import find_partial
from termtide.corpus.periods import is_placeholder_date, is_undated, make_timeline, stray_years
from termtide.corpus.shards import (
    Debris,
    Draft,
    Patch,
    ShardSummary,
    draft_shard,
    examine_shard,
    finish_shard,
)
from termtide.corpus.summary import REASONS, RULES, Notice, Reason, Summary, count_by_source
from termtide.corpus.warnings import ON_COPIES, ON_NEW_YEAR, ON_STRAY_YEARS, nothing_left, on_corpus
from termtide.errors import InputError
from termtide.settings import CorpusSettings
from termtide.store import stage
from termtide.wording import counted
from termtide.workers import Kept

_NOTICES_LISTED = 20


@dataclass(frozen=True, eq=False)
class Screened:
    """The outcome. `Corpus` says what its public parts hold."""

    texts: list[Kept[pl.DataFrame]]
    periods: pl.DataFrame
    languages: tuple[str, ...]
    summary: Summary
    warnings: tuple[str, ...]
    partial_from: str | None
    verdicts: list[pl.DataFrame]
    """By shard, every `record`, why it is `excluded`, its `period`, and the `identity` and
    `twin` that make up for a missing id."""
    merged: list[pl.DataFrame]


@stage("Cleaning records")
def screen(loaded: Loaded, settings: CorpusSettings) -> Screened:
    """Date, select and clean the records."""
    if loaded.ambiguous and settings.period in ("month", "quarter"):
        raise InputError(loaded.ambiguous)
    warnings: list[str] = []
    duplicates = find_duplicates(loaded)
    if not settings.drop_duplicates:
        by_preset = "drop_duplicates" not in settings.options()
        if by_preset and len(duplicates.copies) > loaded.count / 50:
            warnings.append(ON_COPIES.format(len(duplicates.copies)))
        duplicates = NO_DUPLICATES
    # A Dask Client cannot be sent to its workers.
    sent = settings.settled(scheduler=None)
    drafts, patches, facts = _draft(loaded, duplicates, sent, warnings)
    facts = _exclude(facts, settings, warnings)
    languages = choose_languages(facts, settings)
    facts = facts.hstack(languages.records).with_columns(
        pl.coalesce(
            "excluded", pl.when(col("foreign") & ~col("kept")).then(pl.lit("language", Reason))
        )
    )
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

    twins = col("excluded").is_not_null().rank("ordinal").over("identity") - 1
    verdicts = facts.select(
        "record",
        "excluded",
        "foreign_title",
        "mixed",
        "identity",
        twin=twins,
        period=pl.when(used).then(index),
    )
    parts = loaded.split(verdicts)
    finished = loaded.workers.keep(
        finish_shard, drafts, patches, parts, kept=languages.kept, settings=sent
    )
    texts, reports = zip(*finished, strict=True)
    documents, abstracts = (
        np.bincount(np.concatenate(places), minlength=len(labels))
        for places in ([index.filter(used)], [report.abstracts for report in reports])
    )
    is_partial = np.arange(len(labels)) >= (partial.first if partial else len(labels))
    periods = periods.with_columns(documents=documents, abstracts=abstracts, partial=is_partial)
    foreign = facts.filter(excluded="language").group_by("language").len()
    summary = Summary(
        read=facts.height,
        used=int(used.sum()),
        excluded=excluded,
        cleaned={rule: sum(report.rules.get(rule, 0) for report in reports) for rule in RULES},
        notices=_commonest_notices(reports),
        foreign=dict(foreign.sort("len", "language", descending=[True, False]).iter_rows()),
        damaged=loaded.damaged,
        cut=loaded.long_texts if settings.passages else 0,
        sources=count_by_source(facts),
    )
    warnings += on_corpus(summary, periods, languages.codes, settings)
    return Screened(
        texts=list(texts),
        periods=periods,
        languages=languages.codes,
        summary=summary,
        warnings=(*loaded.warnings, *warnings),
        partial_from=labels[partial.first] if partial and partial.by_clock else None,
        verdicts=[part.drop("foreign_title", "mixed") for part in parts],
        merged=loaded.split(duplicates.merged),
    )


def _draft(
    loaded: Loaded, duplicates: Duplicates, settings: CorpusSettings, warnings: list[str]
) -> tuple[Sequence[Kept[Draft]], Sequence[Kept[Patch]], pl.DataFrame]:
    """The shards with each record cleaned by itself, their losses of debris, and a row of facts on
    each record."""
    parts = loaded.split(duplicates.copies.to_frame()), loaded.split(duplicates.merged)
    drafted = loaded.workers.keep(
        draft_shard, loaded.shards, loaded.starts, *parts, settings=settings, count=loaded.count
    )
    shards, notes = zip(*drafted, strict=True)
    warnings += [
        f"No record matches {value!r} in `{name}`."
        for name, value in notes[0].matched
        if not any(note.matched[name, value] for note in notes)
    ]
    debris = Debris({}, {})
    if settings.strip_recurring:
        debris = find_debris(loaded.workers, shards, notes)
    examined = loaded.workers.keep(examine_shard, shards, debris=debris, settings=settings)
    patches, evidence = zip(*examined, strict=True)
    return shards, patches, pl.concat(note.records for note in notes).hstack(pl.concat(evidence))


def _exclude(facts: pl.DataFrame, settings: CorpusSettings, warnings: list[str]) -> pl.DataFrame:
    """Fill `excluded` with every reason but language."""
    years = facts["year"].filter(~facts["duplicate"])
    if stray := stray_years(years, settings.years):
        records = counted(int(years.is_in(stray).sum()), "record")
        warnings.append(ON_STRAY_YEARS.format(records, ", ".join(map(str, stray[:8]))))
        facts = facts.with_columns(year=pl.when(~col("year").is_in(stray)).then("year"))
    if settings.period in ("month", "quarter"):
        placeholder = facts.select(is_placeholder_date()).to_series()
        if placeholder.any():
            warnings.append(ON_NEW_YEAR.format(counted(int(placeholder.sum()), "record")))
            facts = facts.with_columns(facts["month"].set(placeholder, None))
    tests = {
        "duplicate": col("duplicate"),
        "undated": is_undated(settings.period),
        "filtered": col("filtered"),
        "not-article": is_non_article(),
        "no-text": col("no_text"),
    }
    reasons = (pl.when(test).then(pl.lit(name, Reason)) for name, test in tests.items())
    return facts.with_columns(excluded=pl.coalesce(reasons))


def _commonest_notices(reports: Sequence[ShardSummary]) -> tuple[Notice, ...]:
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
    return tuple(map(Notice._make, counts[:_NOTICES_LISTED, Notice._fields].iter_rows()))
