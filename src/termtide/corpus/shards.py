"""What is done to each shard: the rules that need only a record, then those of the whole corpus."""

from dataclasses import dataclass
from typing import NamedTuple

import polars as pl

from termtide.cleaning import recurring
from termtide.cleaning._kernels import SENTENCE
from termtide.cleaning.boilerplate import is_placeholder, strip_headings, strip_notices
from termtide.cleaning.fingerprints import fingerprint
from termtide.cleaning.language import foreign_sentences, gather_evidence
from termtide.cleaning.markup import strip_markup
from termtide.cleaning.rewriting import cut, pieces
from termtide.cleaning.translations import without_translations
from termtide.corpus.duplicates import with_merged
from termtide.corpus.filters import apply_filters, has_minor_title, has_minor_type, has_no_text
from termtide.corpus.periods import is_undated
from termtide.settings import CorpusSettings
from termtide.workers import Bulky

FIELDS = ("title", "abstract", "keywords")
_EDIT = pl.Schema({"row": pl.UInt32, "field": pl.String, "rule": pl.String, "text": pl.String})
_QUOTED = 200


@dataclass(frozen=True, eq=False)
class Draft(Bulky):
    """A shard's texts after the rules that need only the record itself."""

    texts: pl.DataFrame
    spans: pl.DataFrame
    edits: pl.DataFrame


class DraftSummary(NamedTuple):
    """What the whole corpus needs to know of a shard."""

    records: pl.DataFrame
    sample: list[recurring.Hashes]
    matched: dict[tuple[str, str], bool]
    """Whether some record matched each of the filters' values."""


def _edits(rows: pl.Series, field: str, rule: str, texts: pl.Series | None = None) -> pl.DataFrame:
    edits = rows.to_frame("row").with_columns(
        field=pl.lit(field),
        rule=pl.lit(rule),
        text=pl.lit(texts, pl.String)
        .str.replace_all(r"<?https?://\S*", "…")
        .str.strip_chars()
        .str.head(_QUOTED),
    )
    return edits.cast(_EDIT)


def _clean(texts: pl.Series, settings: CorpusSettings) -> tuple[pl.Series, list[pl.DataFrame]]:
    field, edits = texts.name, [_EDIT.to_frame()]
    if settings.strip_markup:
        raw, texts = texts, strip_markup(texts)
        edits.append(_edits(texts.ne_missing(raw).arg_true(), field, "markup"))
    if settings.strip_notices and field != "keywords":
        texts, removed = strip_notices(texts)
        edits.append(_edits(removed["row"], field, "notices", removed["text"]))
    if settings.strip_headings and field == "abstract":
        raw, texts = texts, strip_headings(texts)
        edits.append(_edits(texts.ne_missing(raw).arg_true(), field, "headings"))
    if settings.strip_placeholders:
        empty = is_placeholder(texts)
        edits.append(_edits(empty.arg_true(), field, "placeholders", texts.filter(empty)))
        texts = texts.set(empty, None)
    return texts.alias(field), edits


def draft_shard(
    raw: pl.DataFrame,
    start: int,
    copies: pl.DataFrame,
    merged: pl.DataFrame,
    settings: CorpusSettings,
    rate: int,
) -> tuple[Draft, DraftSummary]:
    """Clean each record by itself, and note all that may exclude it."""
    numbers = pl.int_range(start, start + raw.height, eager=True)
    records = with_merged(raw, numbers, merged)
    cleaned = [_clean(records[field], settings) for field in FIELDS]
    records = records.with_columns(texts for texts, _ in cleaned)
    passes, matched = apply_filters(records, settings)
    facts = records.select(
        "year",
        "month",
        "period",
        record=numbers,
        duplicate=numbers.is_in(copies["record"].implode()),
        filtered=~passes,
        minor_type=has_minor_type(settings) & settings.drop_non_articles,
        minor_title=has_minor_title() & settings.drop_non_articles,
        declared=fingerprint(records["language"]).cast(pl.UInt32, wrap_numerical=True),
        venue=fingerprint(records["venue"]).cast(pl.UInt32, wrap_numerical=True),
        identity=_identity(records),
    )
    texts = records.select(FIELDS)
    out = facts.select(pl.any_horizontal(is_undated(settings.period), "duplicate", "filtered"))
    spans = recurring.find_spans(texts)
    spans = spans.filter(~out.to_series().gather(spans["row"]))
    edits = pl.concat(edit for _, edits in cleaned for edit in edits)
    sample = recurring.sample_hashes(texts, spans, rate)
    return Draft(texts, spans, edits), DraftSummary(facts, sample, matched)


def _identity(records: pl.DataFrame) -> pl.Series:
    """A hash of the content of each record that has no `id`."""
    content = records.select(pl.when(pl.col("id").is_null()).then(pl.col(*FIELDS, "date", "venue")))
    return fingerprint(content["title"].fill_null(""), *content[:, 1:])


def tally_shard(draft: Draft, candidates: pl.Series) -> recurring.Tally:
    """A shard's evidence on the sentences that may be notices."""
    return recurring.tally(draft.texts, draft.spans, candidates)


def _notice_spans(draft: Draft, notices: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """What to cut from titles and from abstracts. No title or untitled text goes whole."""
    found = recurring.notice_spans(draft.spans, notices)
    in_titles, in_abstracts = found.filter(field=0), found.filter(field=1)
    titles = draft.texts["title"]
    titled = cut(titles, in_titles).is_not_null()
    worded = titles.is_not_null() | cut(draft.texts["abstract"], in_abstracts).is_not_null()
    return (
        in_titles.filter(titled.gather(in_titles["row"])),
        in_abstracts.filter(worded.gather(in_abstracts["row"])),
    )


def _clean_again(
    texts: pl.Series, spans: pl.DataFrame, settings: CorpusSettings
) -> tuple[pl.Series, list[pl.DataFrame]]:
    """`texts` without `spans`. A notice may have hidden the edge where a known form stands."""
    if spans.is_empty():
        return texts, []
    touched = pl.int_range(len(texts), dtype=pl.UInt32, eager=True).is_in(spans["row"].implode())
    plain = settings.model_copy(update={"strip_markup": False})
    cleaned, edits = _clean(cut(texts, spans).set(~touched, None), plain)
    return cleaned.zip_with(touched, texts), edits


def examine_shard(draft: Draft, notices: pl.DataFrame, settings: CorpusSettings) -> pl.DataFrame:
    """Each record's evidence of language, and whether it has `no_text`.

    Notices go first, or an English one would keep a French record in just the years that have it.
    """
    spans = zip(recurring.FIELDS, _notice_spans(draft, notices), strict=True)
    texts = draft.texts.with_columns(
        _clean_again(draft.texts[name], part, settings)[0] for name, part in spans
    )
    evidence = gather_evidence(texts, "abstract" in settings.text)
    return evidence.hstack(texts.select(no_text=has_no_text(settings)))


class ShardSummary(NamedTuple):
    """What a finished shard holds, and what cleaning did to it."""

    periods: pl.DataFrame
    rules: dict[str, int]
    notices: pl.DataFrame


def finish_shard(
    draft: Draft, verdicts: pl.DataFrame, notices: pl.DataFrame, kept: int, settings: CorpusSettings
) -> tuple[pl.DataFrame, ShardSummary]:
    """The used documents, without recurring notices and without their parts in other languages."""
    titles, abstracts = draft.texts["title"], draft.texts["abstract"]
    in_titles, in_abstracts = _notice_spans(draft, notices)
    mixed = verdicts["mixed"].gather(draft.spans["row"])
    translated = foreign_sentences(
        abstracts, draft.spans.filter(mixed, field=1, kind=SENTENCE), kept
    )
    # An abstract that is in no one language keeps all its sentences rather than none.
    left = cut(abstracts, pl.concat([in_abstracts, translated])).is_not_null()
    translated = translated.filter(left.gather(translated["row"]))
    new_titles, title_edits = _clean_again(titles, in_titles, settings)
    new_abstracts, abstract_edits = _clean_again(
        abstracts, pl.concat([in_abstracts, translated]), settings
    )
    own_titles = without_translations(new_titles, kept)
    fields = settings.text
    foreign = verdicts["foreign_title"] & new_abstracts.is_not_null() & ("abstract" in fields)
    edits = [
        draft.edits,
        *title_edits,
        *abstract_edits,
        _edits(in_titles["row"], "title", "recurring", pieces(titles, in_titles)),
        _edits(in_abstracts["row"], "abstract", "recurring", pieces(abstracts, in_abstracts)),
        _edits((foreign | own_titles.ne_missing(new_titles)).arg_true(), "title", "foreign"),
        _edits(translated["row"], "abstract", "foreign"),
    ]
    texts = draft.texts.with_columns(
        title=own_titles.set(foreign, None), abstract=new_abstracts
    ).with_columns(pl.lit(None, pl.String).alias(name) for name in FIELDS if name not in fields)
    used, done = verdicts["excluded"].is_null(), pl.concat(edits)
    done = done.filter(used.gather(done["row"]), pl.col("field").is_in(fields))
    documents = verdicts.select("record", "period").hstack(texts).filter(used)
    return documents, ShardSummary(
        documents.group_by("period").agg(documents=pl.len(), abstracts=pl.col("abstract").count()),
        dict(done.group_by("rule").agg(pl.col("row").n_unique()).iter_rows()),
        done.drop_nulls("text").group_by("rule", "text").agg(documents=pl.col("row").n_unique()),
    )
