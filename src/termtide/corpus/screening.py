"""From raw records to the documents of a corpus, in passes of map and merge over its shards.

Whatever is known of single records stays with the workers. Each rule that needs the whole corpus
is decided here from counts of records, and is then sent back to be applied.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
from polars import col

from termtide.cleaning.language import choose_languages
from termtide.corpus.debris import find_debris
from termtide.corpus.duplicates import find_duplicates
from termtide.corpus.filters import is_non_article
from termtide.corpus.loading import Loaded
from termtide.corpus.merging import NO_CHANGES, with_merged
from termtide.corpus.partial import find_partial
from termtide.corpus.periods import is_undated, make_timeline, placeholder_dates, stray_years
from termtide.corpus.shards import (
    Debris,
    Draft,
    DraftSummary,
    Patch,
    draft_shard,
    examine_shard,
    finish_shard,
    judge_shard,
)
from termtide.corpus.summary import REASONS, Notice, Reason, Summary, count_by_source
from termtide.corpus.warnings import ON_COPIES, ON_NEW_YEAR, ON_STRAY_YEARS, nothing_left, on_corpus
from termtide.errors import InputError
from termtide.settings import CorpusSettings
from termtide.store import stage
from termtide.wording import counted
from termtide.workers import Kept, Totals, collect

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
    records: list[Kept[pl.DataFrame]]
    """By shard, every `record` with its merged fields but for the abstract, why it is `excluded`,
    the `index` of its period, and the `identity` and `twin` that make up for a missing id."""


@stage("Cleaning records")
def screen(loaded: Loaded, settings: CorpusSettings) -> Screened:
    """Date, select and clean the records."""
    if loaded.ambiguous and settings.period in ("month", "quarter"):
        raise InputError(loaded.ambiguous)
    # A Dask Client cannot be sent to its workers.
    keep, sent = loaded.workers.keep, settings.settled(scheduler=None)
    warnings: list[str] = []
    raw = loaded.shards, loaded.starts, _changes(loaded, settings, warnings)
    drafts, patches, shown = _examine(loaded, raw, sent, warnings)
    languages = choose_languages(shown.to_frame(), settings)
    verdicts, counts = collect(keep(judge_shard, patches, languages=languages))
    dates, fates = (own.to_frame() for own in counts)
    excluded = {reason: _total(fates, fates["excluded"] == reason) for reason in REASONS}
    is_used = col("excluded").is_null()
    if (used := dates.filter(is_used)).is_empty():
        raise InputError(nothing_left(excluded, warnings, settings))

    periods, index = make_timeline(used, settings)
    labels = periods["period"].to_list()
    believed = ~col("year").is_in(stray_years(dates, None))
    believed &= ~col("excluded").is_in(["duplicate", "undated"])
    dates = dates.with_columns(index=index).filter(is_used | believed)
    if partial := find_partial(labels, dates, settings):
        later = "" if partial.first == len(labels) - 1 else " So are those after it."
        warnings.append(f"Period {labels[partial.first]} is unfinished: {partial.cause}.{later}")

    texts, report = collect(
        keep(
            finish_shard, drafts, patches, verdicts, index=index, kept=languages.kept, settings=sent
        )
    )
    twins = [kept for kept, _ in keep(_number_twins, loaded.by_key(verdicts, "identity"))]
    records = keep(_records, *raw, verdicts, loaded.by_shard(twins), index=index)
    documents, abstracts = (
        np.bincount(places, counts, len(labels)).astype(np.int64)
        for places, counts in (used.select(index, "records"), report.abstracts.to_frame())
    )
    is_partial = np.arange(len(labels)) >= (partial.first if partial else len(labels))
    periods = periods.with_columns(documents=documents, abstracts=abstracts, partial=is_partial)
    foreign = fates.drop_nulls("language").group_by("language").agg(pl.sum("records"))
    summary = Summary(
        read=loaded.count,
        used=int(documents.sum()),
        excluded=excluded,
        cleaned=report.rules,
        notices=_commonest_notices(report.notices),
        foreign=dict(foreign.sort("records", "language", descending=[True, False]).rows()),
        damaged=loaded.damaged,
        cut=loaded.long_texts if settings.passages else 0,
        sources=count_by_source(fates),
    )
    warnings += on_corpus(summary, periods, languages.codes, settings)
    return Screened(
        texts=texts,
        periods=periods,
        languages=languages.codes,
        summary=summary,
        warnings=(*loaded.warnings, *warnings),
        partial_from=labels[partial.first] if partial and partial.by_clock else None,
        records=[shard for shard, _ in records],
    )


def _total(counts: pl.DataFrame, where: pl.Series) -> int:
    return int(counts["records"].filter(where).sum())


def _changes(loaded: Loaded, settings: CorpusSettings, warnings: list[str]) -> Sequence[object]:
    """What the merging of copies changes in each shard."""
    by_preset = not settings.drop_duplicates and "drop_duplicates" not in settings.options()
    if (settings.drop_duplicates or by_preset) and (found := find_duplicates(loaded)):
        changes, copies = found
        if settings.drop_duplicates:
            return changes
        if copies > loaded.count / 50:
            warnings.append(ON_COPIES.format(copies))
    return [NO_CHANGES] * len(loaded.shards)


def _examine(
    loaded: Loaded, raw: Sequence[Sequence[object]], settings: CorpusSettings, warnings: list[str]
) -> tuple[list[Kept[Draft]], list[Kept[Patch]], Totals]:
    """The shards with each record cleaned by itself, what the rules of the whole corpus do to
    them, and the counts that show its language."""
    workers, count = loaded.workers, loaded.count
    drafts, note = collect(workers.keep(draft_shard, *raw, settings=settings, count=count))
    unmatched = (key for key, shards in note.matched.items() if not shards)
    warnings += [f"No record matches {value!r} in `{name}`." for name, value in unmatched]
    debris = (
        find_debris(workers, drafts, note, count) if settings.strip_recurring else Debris({}, {})
    )
    rules = _exclusions(note, settings, warnings)
    examined = workers.keep(examine_shard, drafts, debris=debris, rules=rules, settings=settings)
    return drafts, *collect(examined)


def _exclusions(note: DraftSummary, settings: CorpusSettings, warnings: list[str]) -> list[pl.Expr]:
    """Steps that drop unlikely dates, and then fill `excluded` with every reason but language."""
    rules, years = [], note.dates.to_frame().filter(~col("duplicate"))
    if stray := stray_years(years, settings.years):
        records = counted(_total(years, years["year"].is_in(stray)), "record")
        warnings.append(ON_STRAY_YEARS.format(records, ", ".join(map(str, stray[:8]))))
        rules.append(pl.when(~col("year").is_in(stray)).then("year"))
    if (days := note.days.to_frame()).height and (days := placeholder_dates(days)).height:
        warnings.append(ON_NEW_YEAR.format(counted(int(days["records"].sum()), "record")))
        there = col("venue").is_in(days["venue"].implode(), nulls_equal=True)
        rules.append(pl.when(~(col("new_year") & there)).then("month"))
    tests = {
        "duplicate": col("duplicate"),
        "undated": is_undated(settings.period),
        "filtered": col("filtered"),
        "not-article": is_non_article(note.kinds.to_frame()),
        "no-text": col("no_text"),
    }
    reasons = (pl.when(test).then(pl.lit(name, Reason)) for name, test in tests.items())
    return [*rules, pl.coalesce(reasons).alias("excluded")]


def _number_twins(verdicts: pl.DataFrame) -> tuple[pl.DataFrame, None]:
    """The number of each `twin`: a record without an id whose content another has."""
    rows = verdicts.drop_nulls("identity").filter(col("identity").is_duplicated())
    rows = rows.sort(col("excluded").is_not_null(), "record")
    return rows.select("record", twin=col("record").cum_count().over("identity") - 1), None


def _records(
    raw: pl.DataFrame,
    start: int,
    changes: pl.DataFrame,
    verdicts: pl.DataFrame,
    twins: pl.DataFrame,
    index: pl.Expr,
) -> tuple[pl.DataFrame, None]:
    own = verdicts.select(
        "excluded", "identity", index=pl.when(col("excluded").is_null()).then(index)
    )
    records = with_merged(raw, start, changes).drop("abstract").hstack(own)
    twin = pl.zeros(raw.height, pl.UInt32, eager=True).scatter(
        twins["record"] - start, twins["twin"]
    )
    return records.with_columns(twin=twin), None


def _commonest_notices(notices: Totals) -> tuple[Notice, ...]:
    """Texts that differ only in numbers and punctuation count as one, in its commonest spelling."""
    counts = (
        notices.to_frame()
        .sort("documents", "text", descending=[True, False])
        .group_by("rule", form=col("text").str.to_lowercase().str.replace_all(r"[^\p{L}]+", ""))
        .agg(col("text").first(), col("documents").sum())
        .sort("documents", "text", "rule", descending=[True, False, False])
    )
    return tuple(map(Notice._make, counts[:_NOTICES_LISTED, Notice._fields].iter_rows()))
