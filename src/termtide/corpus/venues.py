"""One name for each venue, whatever the year, the meeting's number, capitals or abbreviations."""

import polars as pl

from termtide.corpus.abbreviations import spell_out
from termtide.corpus.corpus import Corpus

_ORDINAL = (
    r"\d+(?:st|nd|rd|th|e|[eè]me)?|(?:(?:twen|thir|for|fif|six|seven|eigh|nine)ty[- ])?"
    r"(?:first|second|third|(?:four|fif|six|seven|eigh|nin|ten|eleven|twelf|\w+teen|\w+tie)th)"
)
_PASSING = (
    r"\([^()]*\d[^()]*\)|\(\p{Lu}[\p{Lu}&-]+\)",  # (Volume 1: Long Papers), (EMNLP)
    r"(?i)\b(?:vols?|volume|no|issue|pt)\b\.? ?(?:\d|[ivxlc]+\b).*",
    r"(?i)^\s*(?:proceedings|actes)(?: (?:of|de))?(?: (?:the|la)\b)?",
    rf"(?i)\b(?:{_ORDINAL})\b|(?:19|20)\d\d\b|\B\d\d\b",
)
_UNSAID = r"\b(?:the|and|of|on|for|in)\b|[\p{M}'’]"
LARGEST = 25


def fold_venues(venues: pl.Series) -> pl.Series:
    """The one name of each of `venues`.

    >>> fold_venues(pl.Series(["Proceedings of the 3rd Tide Forum", "TIDE FORUM 2019"])).to_list()
    ['Tide Forum', 'Tide Forum']
    """
    venue, name = pl.col("venue"), pl.col("name")
    bare = venue
    for pattern in _PASSING:
        bare = bare.str.replace_all(pattern, " ")
    bare = bare.str.replace_all(r"\s+", " ").str.strip_chars(" ,.:;'’-–")
    plain = name.str.to_lowercase().str.normalize("NFKD").str.replace_all(_UNSAID, "")
    names = (
        venues.rename("venue")
        .cast(pl.String)
        .drop_nulls()
        .value_counts()
        .with_columns(name=pl.when(bare != "").then(bare).otherwise(venue))
        .with_columns(words=plain.str.extract_all(r"[\p{L}\d]+").list.join(" "))
    )
    full = spell_out(names["words"], names["count"])
    is_loud, is_spelt = name == name.str.to_uppercase(), venue.len().over("key") > 1
    names = (
        names.with_columns(key=full.str.replace_all(" ", ""), is_short=full != names["words"])
        .sort("is_short", is_loud, -pl.col("count").cast(pl.Int64), "venue")
        .select("venue", name=pl.when(is_spelt).then(name.first().over("key")).otherwise(venue))
    )
    return venues.cast(pl.String).replace_strict(*names, default=None, return_dtype=pl.String)


def venue_spans(corpus: Corpus) -> pl.DataFrame:
    """When the largest venues enter, leave and have gaps: a row of `venue`, `period` and
    `documents` for each period in which one has any, the largest venue first."""
    records = corpus.metadata("venue").drop_nulls()
    counts = records.group_by(fold_venues(records["venue"]), "period").len("documents")
    documents = pl.col("documents").cast(pl.Int64)
    ranked = counts.sort(-documents.sum().over("venue"), "venue", "period")
    largest = ranked.filter(pl.col("venue").rle_id() < LARGEST)
    return largest.with_columns(documents, corpus.periods["period"].gather(largest["period"]))
