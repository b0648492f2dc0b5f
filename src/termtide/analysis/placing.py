"""Where results meet: the theme that a topic lies in, and the actors behind themes and topics."""

from dataclasses import replace

import polars as pl

from termtide.actors import Actors, find_teams, subject_actors
from termtide.store import stage
from termtide.terms import TermTable
from termtide.themes import Themes
from termtide.topics import Bursts

AT_A_TIME = 3_000_000
"""Topics are searched in batches of about this many documents, which bounds the memory."""


def place_topics(
    table: TermTable, bursts: Bursts | None, themes: Themes | None, actors: Actors | None
) -> tuple[Bursts | None, pl.DataFrame | None]:
    """The bursts with each topic's `theme` and `team`, and the actors that supply each topic.

    Topics that one team carries come last, unless they are pinned.
    """
    if bursts is None or (themes is None and actors is None):
        return bursts, None
    keys = bursts.members.filter("counted").group_by("topic").agg("key")
    searches = bursts.topics.select("topic", "start", "end", "documents").join(
        keys, "topic", maintain_order="left"
    )
    homes = None if themes is None else themes.documents.select("record", "theme")
    places, suppliers = _search_topics(table, searches, homes, actors)
    topics = bursts.topics.join(places, "topic", "left", maintain_order="left")
    if suppliers is None:
        return replace(bursts, topics=topics), None
    topics = topics.sort(pl.col("team").is_not_null() & ~pl.col("pinned"), "topic")

    def renumbered(frame: pl.DataFrame, column: str = "topic") -> pl.DataFrame:
        return frame.with_columns(pl.col(column).replace(topics["topic"], bursts.topics["topic"]))

    placed = replace(
        bursts,
        topics=renumbered(topics),
        bursts=renumbered(bursts.bursts),
        members=renumbered(bursts.members).sort("topic", maintain_order=True),
        topic_table=bursts.topic_table.take(topics["topic"] - 1),
    )
    return placed, renumbered(suppliers, "number").sort("number", maintain_order=True)


@stage("Placing topics")
def _search_topics(
    table: TermTable, searches: pl.DataFrame, homes: pl.DataFrame | None, actors: Actors | None
) -> tuple[pl.DataFrame, pl.DataFrame | None]:
    batches = searches.with_columns(batch=pl.col("documents").cum_sum() // AT_A_TIME)
    parts = [
        _search(table, some, homes, actors) for some in batches.partition_by("batch") or [batches]
    ]
    places, suppliers = zip(*parts, strict=True)
    return pl.concat(places), None if actors is None else pl.concat(suppliers)


def _search(
    table: TermTable, searches: pl.DataFrame, homes: pl.DataFrame | None, actors: Actors | None
) -> tuple[pl.DataFrame, pl.DataFrame | None]:
    """A topic's theme and team are those of the documents of its burst."""
    assert table.concordance is not None
    labels, places = table.periods["period"], searches.select("topic")
    spans = pl.col("start", "end").replace_strict(
        labels, range(len(labels)), default=None, return_dtype=pl.Int32
    )
    held = table.concordance.holdings(searches["key"].to_list(), len(table.concordance.corpus))
    held = held.select("record", "period", number=searches["topic"].gather(held["group"]))
    during = held.join(searches.select(spans, number="topic"), "number").filter(
        pl.col("period").is_between("start", "end").fill_null(True)
    )
    if homes is not None:
        counts = during.join(homes, "record").group_by("theme", topic="number").len()
        fullest = counts.sort("len", "theme", descending=[True, False], nulls_last=True)
        places = places.join(fullest.unique("topic", keep="first").drop("len"), "topic", "left")
    if actors is None:
        return places.sort("topic"), None
    teams = find_teams(actors, during).select("team", "team_documents", topic="number")
    return places.join(teams, "topic", "left").sort("topic"), subject_actors(actors, held)


def list_suppliers(
    actors: Actors | None, themes: Themes | None, of_topics: pl.DataFrame | None
) -> pl.DataFrame | None:
    """The actors that supply each theme and each topic, after the kind of `subject`."""
    found = {"theme": None, "topic": of_topics}
    if actors is not None and themes is not None:
        named = themes.documents.join(themes.themes.drop_nulls("terms"), "theme", "semi")
        found["theme"] = stage()(subject_actors)(actors, named.select("record", number="theme"))
    frames = [
        frame.with_columns(subject=pl.lit(kind)).select("subject", *frame.columns)
        for kind, frame in found.items()
        if frame is not None
    ]
    return pl.concat(frames) if frames else None
