"""What is done to each shard: the rules that need only a record, then those of the whole corpus."""

import re
from dataclasses import dataclass
from typing import NamedTuple

import polars as pl
from polars import col

from termtide.cleaning import recurring
from termtide.cleaning.boilerplate import is_placeholder, strip_headings, strip_notices
from termtide.cleaning.fingerprints import content_id, fingerprint
from termtide.cleaning.language import SHOWN, Languages, gather_evidence
from termtide.cleaning.markers import count_markers, strip_markers
from termtide.cleaning.markup import strip_markup
from termtide.cleaning.rewriting import cut, pieces, rewrite, rows_of
from termtide.cleaning.translations import without_foreign_sentences, without_translations
from termtide.corpus.filters import (
    KINDS,
    apply_filters,
    has_minor_title,
    has_minor_type,
    has_no_text,
    has_type,
)
from termtide.corpus.merging import with_merged
from termtide.corpus.passages import PASSAGE_NUMBER, later_passage
from termtide.corpus.periods import is_undated
from termtide.corpus.summary import RULES, Reason
from termtide.settings import CorpusSettings
from termtide.workers import Bulky, Totals, detached

FIELDS = ("title", "abstract", "keywords")
_QUOTED = 200
_NO_EDITS = pl.DataFrame(
    schema={"row": pl.UInt32} | dict.fromkeys(["field", "rule", "text"], pl.String)
)


@dataclass(frozen=True, eq=False)
class Draft(Bulky):
    """A shard's texts after the rules that need only the record itself."""

    texts: pl.DataFrame
    spans: pl.DataFrame
    """Of `recurring.find_spans`, with their `field`."""
    edits: pl.DataFrame
    facts: pl.DataFrame
    """All that may exclude each record."""


class DraftSummary(NamedTuple):
    """What the whole corpus needs to know of a shard."""

    dates: Totals
    days: Totals
    kinds: Totals
    issues: dict[str, Totals]
    """The records that have each field, by venue and year."""
    samples: dict[str, recurring.Sample]
    markers: Totals
    matched: dict[tuple[str, str], int]
    """The shards in which some record matched each of the filters' values."""


def _edits(rows: pl.Series, field: str, rule: str, texts: pl.Series | None = None) -> pl.DataFrame:
    if rows.is_empty():
        return _NO_EDITS
    quoted = pl.lit(texts, pl.String)
    if texts is not None:
        quoted = quoted.str.replace_all(r"<?https?://\S*", "…").str.strip_chars(" \n。")
    edits = rows.to_frame("row")
    return edits.with_columns(field=pl.lit(field), rule=pl.lit(rule), text=quoted.str.head(_QUOTED))


def _changed(texts: pl.Series, before: pl.Series, rule: str) -> pl.DataFrame:
    if texts is before:
        return _NO_EDITS
    return _edits(rows_of(texts.ne_missing(before)), before.name, rule)


def _clean(texts: pl.Series, settings: CorpusSettings) -> tuple[pl.Series, list[pl.DataFrame]]:
    field, edits = texts.name, [_NO_EDITS]
    if texts.null_count() == len(texts):
        return texts, edits
    if settings.strip_markup:
        raw, texts = texts, strip_markup(texts)
        edits.append(_changed(texts, raw, "markup"))
    if settings.strip_notices and field != "keywords":
        texts, removed = strip_notices(texts)
        edits.append(_edits(removed["row"], field, "notices", removed["text"]))
    if settings.strip_headings and field == "abstract":
        raw, texts = texts, strip_headings(texts)
        edits.append(_changed(texts, raw, "headings"))
    if settings.strip_placeholders and (empty := is_placeholder(texts)).any():
        edits.append(_edits(rows_of(empty), field, "placeholders", texts.filter(empty)))
        texts = texts.set(empty, None)
    return texts, edits


def draft_shard(
    raw: pl.DataFrame, start: int, changes: pl.DataFrame, settings: CorpusSettings, count: int
) -> tuple[Draft, DraftSummary]:
    """Clean each record by itself, and note all that may exclude it.

    The corpus has `count` records in all.
    """
    records = with_merged(raw, start, changes)
    is_copy, is_section = (
        col("record").is_in(changes.filter(name)["record"].implode())
        for name in ("duplicate", "section")
    )
    cleaned = [_clean(records[field], settings) for field in FIELDS]
    records = records.with_columns(texts for texts, _ in cleaned)
    passes, matched = apply_filters(records, settings)
    identity = _identity(records)
    # Records with the very same content are kept together.
    named = [re.sub(r"^(doc-[0-9]+)-[0-9]+$", r"\1", name) for name in settings.keep]
    ids = col("id").fill_null(content_id(identity))
    kept = ids.is_in([*named, *settings.keep]) if named else pl.lit(False)
    may_go = ~kept & settings.drop_non_articles
    is_single_text = col("source").eq_missing(col("id").str.replace(PASSAGE_NUMBER, ""))
    facts = records.select(
        "year",
        "month",
        "period",
        "record",
        identity=identity,
        source=pl.when(~is_single_text).then("source"),
        new_year=col("date").str.ends_with("-01-01").fill_null(False),
        kept=kept,
        duplicate=~kept & is_copy,
        filtered=~passes,
        minor_type=has_minor_type(settings) & may_go,
        minor_title=(has_minor_title(settings) | is_section) & may_go,
        news=has_type("news"),
        scholarly=has_type("scholarly"),
        has_text=col("abstract").is_not_null(),
        declared=fingerprint(records["language"]).cast(pl.UInt32, wrap_numerical=True),
        venue=fingerprint(records["venue"]).cast(pl.UInt32, wrap_numerical=True),
    )
    if "index_keywords" in settings.text:
        own = pl.when("keywords" in settings.text).then("keywords")
        both = pl.concat_list(own, "index_keywords").list.join("; ")
        records = records.with_columns(keywords=both.replace("", None))
    records = records.with_columns(pl.when(~later_passage()).then(col("title", "keywords")))
    is_out = facts.select(is_undated(settings.period) | col("duplicate") | col("filtered"))[:, 0]
    prose = records.select(pl.when(~is_out).then(col(recurring.PROSE)))
    facts = facts.hstack(prose.select(pl.all().is_not_null().name.prefix("has_")))
    spans, samples = [], {}
    for texts in prose:
        found = recurring.find_spans(texts)
        samples[texts.name] = recurring.sample_hashes(texts, found, count)
        spans.append(found.with_columns(field=pl.lit(texts.name, pl.Enum(recurring.PROSE))))
    edits = pl.concat(edit for _, edits in cleaned for edit in edits)
    by_month = facts if settings.period in ("month", "quarter") else facts.clear()
    summary = DraftSummary(
        dates=Totals.of(facts, "year", "duplicate"),
        days=Totals.of(by_month, "venue", "month", "new_year"),
        kinds=Totals.of(facts, *KINDS),
        issues={name: Totals.of(facts.filter(f"has_{name}"), "venue", "year") for name in samples},
        samples=samples,
        markers=count_markers(prose, count),
        matched={key: int(found) for key, found in matched.items()},
    )
    return Draft(records[FIELDS], pl.concat(spans), edits, facts), summary


def _identity(records: pl.DataFrame) -> pl.Series:
    """A hash of the content of each record that has no `id`."""
    content = records.select(pl.when(col("id").is_null()).then(col(*FIELDS, "date", "venue")))
    return fingerprint(content["title"].fill_null(""), *content[:, 1:])


class Debris(NamedTuple):
    """The hashes of each field's recurring notices, and the words of each kind of marker."""

    notices: dict[str, pl.Series]
    markers: dict[str, list[str]]


@dataclass(frozen=True, eq=False)
class Patch(Bulky):
    """The `row` and new texts of the records that lost debris, and the edits."""

    texts: pl.DataFrame
    edits: pl.DataFrame
    facts: pl.DataFrame
    """Of every record, with its evidence of language and any other reason why it is `excluded`."""


def _without_debris(
    draft: Draft, debris: Debris, settings: CorpusSettings
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The texts and their new edits. No title or untitled text goes whole for a notice."""
    texts, edits, plain = draft.texts, [_NO_EDITS], settings.settled(strip_markup=False)
    for name, hashes in debris.notices.items():
        spans = recurring.notice_spans(texts[name], draft.spans, hashes)
        if spans.height:
            rest = cut(texts[name], spans)
            may_go = texts["title"].is_not_null() & (name != "title")
            spans = spans.filter((rest.is_not_null() | may_go)[spans["row"]])
            rows = spans["row"].unique()
            # A notice may have hidden the edge where a known form stands.
            cleaned, more = _clean(rest[rows], plain)
            edits += [own.with_columns(rows[own["row"]]) for own in more if own.height]
            edits.append(_edits(spans["row"], name, "recurring", pieces(texts[name], spans)))
            texts = texts.with_columns(texts[name].clone().scatter(rows, cleaned))
        rest, removed = strip_markers(texts[name], debris.markers)
        texts = texts.with_columns(rest)
        edits.append(_edits(removed["row"], name, "recurring", removed["text"]))
    return texts, pl.concat(edits)


def examine_shard(
    draft: Draft, debris: Debris, rules: list[pl.Expr], settings: CorpusSettings
) -> tuple[Patch, Totals]:
    """Remove debris and apply the `rules` of exclusion. The note is what shows the language.

    Notices go first, or an English one would keep a French record in just the years that have it.
    """
    texts, edits = _without_debris(draft, debris, settings)
    facts = draft.facts.hstack(gather_evidence(texts, "abstract" in settings.text))
    facts = facts.hstack(texts.select(no_text=has_no_text(settings)))
    for rule in rules:
        facts = facts.with_columns(rule)
    patch = Patch(detached(texts.with_row_index("row")[edits["row"].unique()]), edits, facts)
    return patch, Totals.of(facts.filter(col("excluded").is_null()), *SHOWN)


def judge_shard(patch: Patch, languages: Languages) -> tuple[pl.DataFrame, tuple[Totals, Totals]]:
    """The verdict on each record. The note counts them by date, and by source and language."""
    verdicts = patch.facts.hstack(languages.judge(patch.facts))
    foreign = col("excluded").is_null() & col("foreign") & ~col("kept")
    verdicts = verdicts.with_columns(
        pl.coalesce("excluded", pl.when(foreign).then(pl.lit("language", Reason))),
        pl.when(foreign).then("language"),
    )
    dates = ("year", "month", "period", "excluded")
    counts = Totals.of(verdicts, *dates), Totals.of(verdicts, "source", "excluded", "language")
    return verdicts["record", "identity", "foreign_title", "mixed", *dates], counts


class ShardSummary(NamedTuple):
    """What a finished shard holds, and what cleaning did to it."""

    abstracts: Totals
    """By period."""
    rules: dict[str, int]
    notices: Totals


def finish_shard(
    draft: Draft,
    patch: Patch,
    verdicts: pl.DataFrame,
    index: pl.Expr,
    kept: int,
    settings: CorpusSettings,
) -> tuple[pl.DataFrame, ShardSummary]:
    """The used documents, without debris and without their parts in other languages."""
    rows, *patched = patch.texts
    texts = pl.DataFrame([draft.texts[new.name].clone().scatter(rows, new) for new in patched])
    edits = pl.concat([draft.edits, patch.edits])
    fields, used = settings.fields, verdicts["excluded"].is_null()
    foreign = verdicts["foreign_title"] & texts["abstract"].is_not_null() & ("abstract" in fields)
    titles = without_translations(texts["title"], kept).set(foreign, None)
    abstracts = rewrite(texts["abstract"], verdicts["mixed"], without_foreign_sentences, kept)
    for own in (titles, abstracts):
        edits = edits.vstack(_changed(own, texts[own.name], "foreign"))
    unread = (pl.lit(None, pl.String).alias(name) for name in FIELDS if name not in fields)
    texts = texts.with_columns(titles, abstracts).with_columns(unread)
    done = edits.filter(used.gather(edits["row"]), col("field").is_in(fields))
    documents = verdicts.select("record", period=index).hstack(texts).filter(used)
    notices = done.drop_nulls("text").group_by("rule", "text").agg(documents=col("row").n_unique())
    return documents, ShardSummary(
        Totals.of(documents.drop_nulls("abstract"), "period"),
        dict.fromkeys(RULES, 0) | dict(done.group_by("rule").agg(col("row").n_unique()).rows()),
        Totals(detached(notices), "rule", "text"),
    )
