"""The venues, authors, institutions and countries of a corpus, and its most cited papers."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from termtide.actors.facts import main_facts
from termtide.actors.names import author_keys, institution_keys
from termtide.corpus import Corpus
from termtide.corpus.abbreviations import spell_out
from termtide.corpus.venues import fold_venues
from termtide.results import Result
from termtide.settings import takes
from termtide.store import stage

KINDS = {
    "venue": "venue",
    "author": "authors",
    "institution": "institutions",
    "country": "countries",
}
"""Each kind of actor, and its column of the corpus."""
LEADING = 20
MOST_CITED = 100


@dataclass(frozen=True, eq=False, repr=False)
class Actors(Result):
    """Who wrote the documents, and where. A frame has no rows for what the records do not say."""

    actors: pl.DataFrame
    """A row per actor, by `kind` (venue, author, institution, country), most documents first.

    - `name`: its commonest spelling, or a country's ISO code
    - `documents`: each counts once for every actor that it names
    - `citations`, `h_index`: of those documents; null if none of them has a count
    - `label`: the name to show, which for a country is its English one
    - `first`, `last`: the periods of its first and last documents
    """
    curves: pl.DataFrame
    """The leading actors of each kind, a row per period in which they have documents: `kind`,
    `name`, `period`, `documents`, and their `share` of those that name any actor of the kind."""
    merges: pl.DataFrame
    """A row per `spelling` that was folded into another `name`, with its `kind` and `documents`."""
    cited: pl.DataFrame
    """The most cited papers: `citations`, `relative` (to the mean of their period), `period`,
    `authors`, `title`, `venue`, `doi`, `record`."""
    facts: pl.DataFrame
    """The table that opens a review: `fact`, `value`, and the `documents` that it rests on."""
    members: pl.DataFrame
    """A row for each `record` of each `actor`, which is a row of `actors`."""
    documents: pl.DataFrame
    """A row per used document: `record`, `period` (an index), `citations`."""
    periods: pl.DataFrame
    """The corpus's."""
    warnings: tuple[str, ...] = ()

    def to_frame(self) -> pl.DataFrame:
        """The actors."""
        return self.actors


@takes()
@stage("Counting authors and venues")
def describe_actors(corpus: Corpus) -> Actors:
    """Count the documents and citations of every venue, author, institution and country.

    Args:
        corpus: From `read_corpus`.

    >>> tt.describe_actors(tt.read_corpus("papers.csv")).actors.columns[:4]
    ['kind', 'name', 'documents', 'citations']
    """
    documents = corpus.metadata("citations")
    parts = [_describe(kind, corpus, documents) for kind in KINDS]
    actors, curves, merges, members = map(pl.concat, zip(*parts, strict=True))
    # Each kind numbered its actors from 0.
    firsts = np.cumsum([0, *(part[0].height for part in parts)][:-1], dtype=np.uint32)
    members = members.with_columns(
        actor=members["actor"] + np.repeat(firsts, [part[-1].height for part in parts])
    )
    cited = most_cited(corpus, documents, documents.select("record", number=0), MOST_CITED)
    facts = main_facts(corpus, actors, members, documents)
    return Actors(
        actors, curves, merges, cited.drop("number"), facts, members, documents, corpus.periods
    )


def _describe(kind: str, corpus: Corpus, documents: pl.DataFrame) -> list[pl.DataFrame]:
    """The actors, curves, merges and members of one kind."""
    labels, column = corpus.periods["period"], KINDS[kind]
    spellings, members = _fold(kind, corpus.metadata(column).select("record", spelling=column))
    members = members.join(documents, "record")
    actors = _rank(spellings, members)
    members = members.join(actors.select("key", "actor"), "key")
    merges = spellings.join(actors.select("key", "actor", "name"), "key").sort("actor", "spelling")
    frames = (
        actors.drop("key", "actor").with_columns(
            *(labels.gather(actors[end]).alias(end) for end in ("first", "last")),
            label=_label(actors["name"], kind),
        ),
        _curves(actors, members, labels),
        merges.filter(pl.col("spelling") != pl.col("name")).select("name", "spelling", "documents"),
    )
    kinded = [each.with_columns(kind=pl.lit(kind)).select("kind", *each.columns) for each in frames]
    return [*kinded, members.select("actor", "record").sort("actor", "record")]


def _fold(kind: str, named: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Each `spelling` with its `documents`, the name that it would be `shown` under and the number
    of its actor's `key`; and a row for each `record` of each key."""
    if kind == "venue":
        named = named.with_columns(shown=fold_venues(named["spelling"]))
    else:
        named = named.explode("spelling", empty_as_null=False).with_columns(shown="spelling")
    named = named.filter(pl.col("spelling") != "").unique(["record", "spelling"])
    spellings = named.group_by("spelling").agg(
        pl.col("shown").first(), documents=pl.len().cast(pl.Int64), is_short=pl.lit(False)
    )
    places = spellings.select("spelling").with_row_index("place")
    named, keys = named.join(places, "spelling").select("record", "place"), spellings["shown"]
    if kind == "author":
        keys = author_keys(keys, named)
    if kind == "institution":
        own = institution_keys(keys)
        keys = spell_out(own, spellings["documents"])
        spellings = spellings.with_columns(is_short=keys != own)
    keys = keys.rank("dense")
    members = named.select("record", key=keys.gather(named["place"])).unique()
    return spellings.with_columns(key=keys), members


def _rank(spellings: pl.DataFrame, members: pl.DataFrame) -> pl.DataFrame:
    """The actors in order, each with its `key` and its number as an `actor`."""
    shown, citations = pl.col("shown"), pl.col("citations")
    is_shouted, length = shown == shown.str.to_uppercase(), shown.str.len_chars().cast(pl.Int64)
    names = spellings.sort("is_short", is_shouted, -pl.col("documents"), -length, shown)
    in_h = citations >= citations.rank("ordinal", descending=True).over("key")
    return (
        members.with_columns(h_index=in_h)
        .group_by("key")
        .agg(
            documents=pl.len().cast(pl.Int64),
            citations=citations.sum(),
            h_index=pl.col("h_index").sum().cast(pl.Int64),
            first=pl.col("period").min(),
            last=pl.col("period").max(),
            counted=citations.count() > 0,
        )
        .with_columns(pl.when("counted").then(pl.col("citations", "h_index")))
        .join(names.unique("key", keep="first").select("key", name=shown), "key")
        .sort("documents", "citations", "name", descending=[True, True, False], nulls_last=True)
        .select("key", "name", "documents", "citations", "h_index", "first", "last")
        .with_row_index("actor")
    )


def _label(names: pl.Series, kind: str) -> pl.Series:
    if kind != "country" or names.is_empty():
        return names
    from pycountry import countries

    known = {one.alpha_2: getattr(one, "common_name", one.name) for one in countries}
    return names.replace(known)


def _curves(actors: pl.DataFrame, members: pl.DataFrame, labels: pl.Series) -> pl.DataFrame:
    known = members.group_by("period").agg(known=pl.col("record").n_unique())
    counts = (
        members.filter(pl.col("actor") < LEADING)
        .group_by("actor", "period")
        .agg(documents=pl.len().cast(pl.Int64))
        .join(known, "period")
        .sort("actor", "period")
    )
    return counts.select(
        actors["name"].gather(counts["actor"]),
        labels.gather(counts["period"]),
        "documents",
        share=pl.col("documents") / pl.col("known"),
    )


def most_cited(
    corpus: Corpus, documents: pl.DataFrame, subjects: pl.DataFrame, count: int
) -> pl.DataFrame:
    """Up to `count` papers of each subject, as in `Actors.cited`, after the subject's `number`.

    `documents` are those of `Actors`, and `subjects` has a row for each `record` of each `number`.
    """
    citations = pl.col("citations")
    best = (
        documents.select("record", citations, relative=citations / citations.mean().over("period"))
        .filter(citations > 0)
        .join(subjects.select("number", "record"), "record")
        .filter(citations.rank("min", descending=True).over("number") <= count)
    )
    records = corpus.records(best["record"].unique()).drop("citations")
    return (
        best.join(records, "record")
        .sort("number", -citations, "title", "id")
        .filter(pl.int_range(pl.len()).over("number") < count)
        .select(
            *("number", "citations", "relative", "period", pl.col("authors").list.join("; ")),
            *("title", "venue", "doi", "record"),
        )
    )
