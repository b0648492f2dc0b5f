"""The subjects that a run describes, each by its terms or by its documents.

A frame of subjects has the columns of `SUBJECTS`, the most important subject first. `subject` names
one, as in `term:lasso`, `topic:3`, `author:Kim, J.` or `cluster:6:1`. Its `keys` and `terms` come
the most telling first, and `start` and `end` are the periods of its prime, or null. No label is
among this, so what is stored of a subject holds when it is renamed.
"""

from itertools import compress

import numpy as np
import polars as pl
from numpy.typing import NDArray

from termtide.actors import Actors
from termtide.analysis.context import prominent_terms
from termtide.forecast import Emerging
from termtide.lifecycles import Eras, Lifecycles
from termtide.store import stage
from termtide.terms import TermTable
from termtide.themes import Themes
from termtide.topics import Bursts

SUBJECTS = pl.Schema(
    {"subject": pl.String}
    | dict.fromkeys(("keys", "terms"), pl.List(pl.String))
    | dict.fromkeys(("start", "end"), pl.String)
)
ILLUSTRATED_BURSTS = 50
LISTED_TOPICS = 500
MOST_MEMBERS = 1_000
MOST_TERMS = 8_000
MOST_CELLS = 500_000
MOST_POINTS = 120_000
"""How many points of curves one figure may draw."""
LEADING_TERMS = 12
FEATURED = 3_000
IN_TITLES = 0.25
LISTED_ACTORS = 100
"""Of each kind."""
ACTORS = ("venue", "author", "institution", "country")
THEME = pl.format("theme:{}", "theme").alias("subject")
ACTOR = pl.format("{}:{}", "kind", "name").alias("subject")
EMERGING = pl.format("emerging:{}", "rank").alias("subject")
TOPIC = pl.format("topic:{}", "topic").alias("subject")
KIND = pl.col("subject").str.extract("^([a-z]+):")
IS_LIST = KIND.is_in(["cluster", "era", "burst"])
"""These are lists of terms, with no curve of their own."""
NAME = pl.col("subject").str.extract("(?s)^[a-z]+:(.*)")
"""What follows the kind: a term's key, a number, or an actor's name."""


def candidate_partitions(result: Lifecycles) -> list[Lifecycles]:
    """The result itself, then its best other numbers of clusters, as far as a page has room."""
    others = [k for k in result.candidates if k != result.k][: 2 + result.settings.uses_kmeans]
    room = MOST_POINTS // result.table.periods.height - result.k
    return [result, *map(result.with_clusters, compress(others, np.cumsum(others) <= room))]


@stage()
def standing_subjects(
    table: TermTable, lifecycles: Lifecycles | None, eras: Eras | None, bursts: pl.DataFrame | None
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """All that does not depend on the topics: clusters, eras and bursts; and the terms that a page
    has room for. Those are the members of the former, the most prominent and the commonest."""
    groups = [
        groups_of(partition.clusters, partition.members, "cluster", f"cluster:{partition.k}")
        for partition in ([] if lifecycles is None else candidate_partitions(lifecycles))
    ]
    if eras is not None:
        groups.append(groups_of(eras.eras, eras.terms, "era"))
    if bursts is not None:
        listed = bursts.head(ILLUSTRATED_BURSTS).with_row_index("burst", 1)
        groups.append(groups_of(listed, listed, "burst"))
    found = pl.concat([SUBJECTS.to_frame(), *groups])
    rankings = [members_of(found), prominent_terms(table), bursts]
    keys = [ranking["key"].head(FEATURED) for ranking in rankings if ranking is not None]
    in_turn = pl.concat(each.to_frame().with_row_index() for each in keys).sort("index", "key")
    common = table.terms.sort("selected", "documents", descending=True, maintain_order=True)
    ranked = pl.concat([in_turn["key"], common["key"].head(MOST_TERMS)]).unique(maintain_order=True)
    terms = ranked.to_frame().join(table.terms, on="key", maintain_order="left")
    room = min(MOST_TERMS, MOST_CELLS // table.periods.height)
    return found, term_subjects(terms.head(room))


def topic_subjects(bursts: Bursts) -> pl.DataFrame:
    listed = bursts.topics.filter((pl.col("topic") <= LISTED_TOPICS) | pl.col("drawn"))
    return groups_of(listed, bursts.members.filter("counted"), "topic")


def emerging_subjects(emerging: Emerging) -> pl.DataFrame:
    """Their prime runs from the start of their rise."""
    terms = pl.col("terms").str.split("; ")
    rows = emerging.subjects.select(
        EMERGING, "keys", terms, start="since", end=pl.lit(emerging.origin)
    )
    return rows.cast(SUBJECTS)


def theme_subjects(themes: Themes) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The themes, without the documents that fit none, and their members."""
    named = themes.themes.drop_nulls("terms").with_columns(start=None, end=None)
    subjects = groups_of(named, themes.terms, "theme").hstack(named.select("state"))
    return subjects, themes.documents.select(THEME, "record", "fit")


@stage()
def actor_subjects(actors: Actors) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The leading actors of each kind in turn, and their members. The more cited fit better.

    Each is `among` the documents that name any actor of its kind, since older ones often do not.
    """
    rank = pl.int_range(pl.len()).over("kind")
    leading = actors.actors.with_row_index("actor").filter(rank < LISTED_ACTORS)
    leading = leading.sort(rank, maintain_order=True).select("actor", "kind", ACTOR)
    named = actors.members.with_columns(actors.actors["kind"].gather(actors.members["actor"]))
    named = named.unique(["kind", "record"]).join(actors.documents, "record")
    among = {
        kind: np.bincount(own["period"], minlength=actors.periods.height).tolist()
        for (kind,), own in named.group_by("kind")
    }
    members = actors.members.join(leading, "actor").join(actors.documents, "record")
    fit = pl.col("citations").log1p() / 12
    subjects = leading.select("subject", keys=[], terms=[], start=None, end=None).cast(SUBJECTS)
    subjects = subjects.with_columns(among=pl.Series([among[kind] for kind in leading["kind"]]))
    return subjects, members.select("subject", "record", fit=fit).sort("record", "subject")


def with_members(groups: pl.DataFrame, known: pl.DataFrame) -> pl.DataFrame:
    """The groups, then those of their terms that are not `known`."""
    terms = term_subjects(members_of(groups)).join(known, "subject", "anti", maintain_order="left")
    return pl.concat([groups, terms])


def groups_of(rows: pl.DataFrame, members: pl.DataFrame, by: str, prefix: str = "") -> pl.DataFrame:
    """The subjects that the column `by` numbers in both frames."""
    lists = members.group_by(by).agg(pl.col("key", "term").head(MOST_MEMBERS).name.suffix("s"))
    return (
        rows.select(by, "start", "end")
        .join(lists, on=by, how="left", maintain_order="left")
        .select(
            pl.format(f"{prefix or by}:{{}}", by).alias("subject"),
            pl.col("keys", "terms").fill_null([]),
            pl.col("start", "end").cast(pl.String),
        )
    )


def term_subjects(terms: pl.DataFrame) -> pl.DataFrame:
    """A subject for each row of `key` and `term`."""
    return terms.select(
        subject="term:" + pl.col("key"),
        keys=pl.concat_list("key"),
        terms=pl.concat_list("term"),
        **dict.fromkeys(("start", "end"), pl.lit(None, pl.String)),
    )


def members_of(groups: pl.DataFrame) -> pl.DataFrame:
    """The `key` and `term` of the groups' members, once each, every group's leading ones first."""
    place = pl.int_range(pl.len()).over("subject").clip(upper_bound=LEADING_TERMS)
    members = groups.explode("keys", "terms", empty_as_null=False).sort(place, maintain_order=True)
    return members.select(key="keys", term="terms").unique("key", keep="first", maintain_order=True)


def mere_words(table: TermTable) -> pl.Series:
    """The keys of terms that name no subject by themselves, like "loss" or "module": no subjects
    at all, or plain words that stand mostly outside titles."""
    is_in_passing = (pl.col("titles") < IN_TITLES * pl.col("documents")).fill_null(False)
    return table.terms.filter(pl.col("plain") & is_in_passing | ~pl.col("subject"))["key"]


def evenly(items: NDArray[np.intp], most: int) -> NDArray[np.intp]:
    """At most this many of the items, evenly spread, with the first and the last."""
    return items[np.linspace(0, len(items) - 1, min(most, len(items))).round().astype(np.intp)]
