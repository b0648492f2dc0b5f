"""Copies of one record, found by DOI or else by title and year, and merged field by field.

Only hashes leave the workers, apart from the short fields that a copy gives to the one kept.
"""

from operator import itemgetter
from typing import NamedTuple

import polars as pl
from polars import col

from termtide.cleaning.boilerplate import is_placeholder, strip_headings, strip_notices
from termtide.cleaning.fingerprints import fingerprint
from termtide.cleaning.markup import strip_markup
from termtide.cleaning.rewriting import rewrite
from termtide.corpus.loading import Loaded
from termtide.readers import SCHEMA

_DATE = ("year", "month", "date")
_SHORT_FIELDS = ("id", "title", "keywords", "venue", "doi", "type", "language", "volume", "period")
_MERGED = (*_SHORT_FIELDS, *_DATE)
_SHORT_TITLE, _LONG_TITLE = 4, 6
"""In words. A short title identifies nothing, and a long one outweighs a differing abstract."""
_MOST_VERSIONS = 3
"""A DOI or title over more different texts than this names a book, a series or a speech."""
_MOST_COPIES = 6
"""A title and year that more records of one file share is a stock title."""
_STOCK_YEARS = 3
"""So is a title of this many years, wherever two records of one file share it."""


class Duplicates(NamedTuple):
    """The records to exclude, and all the merged fields of those that gain any, by `record`."""

    copies: pl.Series
    merged: pl.DataFrame


NO_DUPLICATES = Duplicates(
    pl.Series("record", [], pl.Int64),
    pl.DataFrame(schema={"record": pl.Int64} | {name: SCHEMA[name] for name in _MERGED}),
)


def find_duplicates(loaded: Loaded) -> Duplicates:
    """Keep the copy with the longest abstract, then the fullest, whatever the order of rows."""
    workers = loaded.workers
    keys = pl.concat(workers.map(_keys, loaded.shards, loaded.starts))
    names = col("doi", "name", "same")
    suspects = keys.filter(pl.any_horizontal(names.is_not_null() & names.is_duplicated()))
    if suspects.is_empty():
        return NO_DUPLICATES
    namesakes = keys.join(suspects, on="title", how="semi").group_by("title")
    years = namesakes.agg(years=col("name").n_unique())
    suspects = suspects.join(years, on="title", how="left", maintain_order="left")
    details = loaded.select(_details, suspects.select("record"))
    fullness = "length", col("filled").bitwise_count_ones(), "content"
    ranked = (
        _group(suspects.hstack(details), loaded.count)
        .filter(col("group").is_not_null() & col("group").is_duplicated())
        .sort(fullness, descending=True, maintain_order=True)
        .with_columns(kept=col("group").is_first_distinct())
    )
    gains = col("filled").bitwise_or().over("group") != col("filled").first().over("group")
    givers = ranked.filter(gains).select("record", "group")
    merged = NO_DUPLICATES.merged
    if givers.height:
        fields = loaded.select(
            itemgetter(["record", *_MERGED]), givers.select("record").sort("record")
        )
        merged = _merge(givers.join(fields, on="record", maintain_order="left"))
    return Duplicates(ranked.filter(~col("kept"))["record"].sort(), merged)


def with_merged(raw: pl.DataFrame, records: pl.Series, merged: pl.DataFrame) -> pl.DataFrame:
    """A shard, whose rows have the numbers `records`, with what its records gained from copies."""
    if merged.is_empty():
        return raw
    rows = merged["record"] - records[0]
    return raw.with_columns(raw[name].clone().scatter(rows, merged[name]) for name in _MERGED)


def bare_doi() -> pl.Expr:
    """The column `doi` without a link's prefix or escapes, and null where it holds no DOI."""
    doi = col("doi").str.replace_all("%2[fF]", "/").str.extract(r"10\.[0-9.]+/\S*[^\s.,;]", 0)
    return doi.str.replace_all("\\", "", literal=True)


def _letters(texts: pl.Series) -> pl.Series:
    """What stays the same between databases: letters and digits, in lower case, without accents."""
    plain = texts.str.normalize("NFKD").str.to_lowercase().str.replace_all(r"\sand\s", " ")
    # The commonest separator goes first, as a literal, which is far faster.
    return (
        plain.str.replace_all(" ", "", literal=True)
        .str.replace_all(r"[^\p{L}\p{N}\p{Mc}+#]+", "")
        .replace("", None)
    )


def _own_title(titles: pl.Series) -> pl.Series:
    """Without the title in another language that some databases add in square brackets."""
    translated = r"(.{20}) \[\p{Lu}(?:[^\s\[\]0-9:]+ ){4}[^\[\]]+\]$"
    plain = strip_markup(titles)
    return rewrite(plain, plain.str.ends_with("]"), lambda s: s.str.replace(translated, "$1"))


def _keys(raw: pl.DataFrame, start: int) -> pl.DataFrame:
    title = _letters(_own_title(raw["title"]))
    return raw.select(
        record=pl.int_range(start, start + raw.height),
        doi=fingerprint(raw.select(bare_doi().str.to_lowercase()).to_series()),
        title=fingerprint(title),
        name=fingerprint(title, raw["year"].cast(pl.String).fill_null(raw["period"])),
        same=fingerprint(raw["id"], title, raw["date"], raw["abstract"].str.len_bytes()),
    )


def _details(raw: pl.DataFrame) -> pl.DataFrame:
    title = _own_title(raw["title"])
    abstract = strip_headings(strip_notices(strip_markup(raw["abstract"]))[0])
    abstract = abstract.set(is_placeholder(abstract), None)
    letters = _letters(abstract.str.head(400))
    return raw.select(
        text=fingerprint(letters.str.head(200)),
        opening=fingerprint(letters.str.head(30)),
        lead=fingerprint(_letters(title).str.head(12)),
        # Two characters of a script without spaces are about a word.
        words=title.str.count_matches(r"[\p{Han}\p{Hiragana}\p{Katakana}]{1,2}|[^\s]+"),
        length=abstract.str.len_chars().fill_null(0),
        filled=pl.sum_horizontal(
            col(name).is_not_null().cast(pl.Int32) * 2**bit for bit, name in enumerate(_MERGED)
        ),
        content=fingerprint(raw["abstract"].fill_null(""), *raw.select(_MERGED)),
        source=fingerprint(raw["source"]),
        entry=fingerprint(raw["id"].fill_null(raw["line"].cast(pl.String))),
    )


def _group(suspects: pl.DataFrame, records: int) -> pl.DataFrame:
    """Give copies the same `group`. The corpus has `records` in all."""

    def versions(of: str, key: str) -> pl.Expr:
        return pl.when(col(key).is_not_null()).then(col(of).drop_nulls().n_unique().over(key))

    def is_usual(condition: pl.Expr) -> bool:
        return suspects.select(condition.sum()).item() > max(20, records / 5)

    # Where it is usual to share a title or DOI and differ in text, records are passages of works.
    passages = is_usual(
        pl.max_horizontal(versions("text", "doi"), versions("text", "name")) > _MOST_VERSIONS
    )
    entries = col("entry").n_unique().over("name", "source").max().over("name")
    most = pl.when(col("years") >= _STOCK_YEARS).then(1).otherwise(_MOST_COPIES)
    crowded = col("name").is_not_null() & (entries > most)
    stock_titles = is_usual(crowded)

    def texts_agree(key: str, strictly: pl.Expr) -> pl.Expr:
        return versions("text", key) <= pl.when(strictly | passages).then(1).otherwise(
            _MOST_VERSIONS
        )

    mistaken = (versions("lead", "doi") > 1) & (versions("opening", "doi") > 1)
    untitled = versions("title", "doi") == 0
    doi_identifies = (versions("title", "doi") <= _MOST_VERSIONS) & texts_agree("doi", untitled)
    words = col("words").max().over("name")
    keyed = suspects.with_columns(
        doi=pl.when(doi_identifies & ~mistaken).then("doi"),
        name=pl.coalesce(
            pl.when(col("name").is_null() | crowded | stock_titles)
            .then(None)
            .when((words >= _SHORT_TITLE) & texts_agree("name", words < _LONG_TITLE))
            .then("name")
            .otherwise(col("name") ^ col("text")),
            col("same") ^ col("text").fill_null(0),
        ),
    )
    # A record without a DOI joins its namesake that has one. Two DOIs are two works.
    adopted = pl.when(versions("doi", "name") == 1).then(col("doi").max().over("name"))
    return keyed.with_columns(group=pl.coalesce("doi", adopted, "name"))


def _merge(copies: pl.DataFrame) -> pl.DataFrame:
    """The first value of each field. A month comes only from a copy of the same year."""
    same_year = col("year") == col("year").drop_nulls().first()
    dated = (
        pl.struct(_DATE)
        .filter(same_year)
        .sort_by(col("month").filter(same_year).is_null(), maintain_order=True)
    )
    firsts = col("record", *_SHORT_FIELDS).drop_nulls().first()
    merged = copies.group_by("group").agg(firsts, when=dated.first()).unnest("when")
    return merged.select("record", *_MERGED).sort("record")
