"""From groups of bursts and the user's rules to numbered topics with labels and spans."""

from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from termtide.settings import BurstSettings
from termtide.terms import TermTable
from termtide.terms.subject_rules import SubjectRule
from termtide.wording import span

_RULES: dict[str, Any] = {"group": pl.Int64, "name": pl.String, "listed": pl.List(pl.Int64)}
_RULES |= dict.fromkeys(("pinned", "drawn", "hidden"), pl.Boolean)


def arrange(
    table: TermTable, found: pl.DataFrame, rules: list[SubjectRule], settings: BurstSettings
) -> pl.DataFrame:
    """A row per topic. `found` has the columns of a detection's bursts and of their groups.

    `keys` and `terms` list its terms, `counted` the keys that make its curve, and `burst` its
    bursts. Periods are counted among those that have documents.
    """
    # A listed burst goes to its rule's group, and a leading one takes its followers along.
    claims, lead = _claims(table, found, rules), found["lead"].fill_null(-1).to_numpy()
    taken = np.where(claims < 0, claims, claims[lead] * (lead >= 0))
    group = pl.Series("group", np.where(taken < 0, taken, lead))
    members = found.with_columns(group, is_lead=pl.col("lead").eq_missing(pl.col("burst")))
    members = members.filter((taken < 0) | (lead >= 0))
    members = members.sort("is_lead", "rank", descending=True, maintain_order=True)
    dating = members.filter(pl.col("is_lead") | pl.col("group").is_first_distinct())
    telling = members.filter(pl.col("merit") > 0).sort("merit", "burst", descending=[True, False])
    grouped = (
        dating.group_by("group")
        .agg(
            pl.min("start"),
            pl.max("end", "ongoing"),
            pl.first("peak", "q_value", "ratio", "whole"),
            strength=pl.first("rank"),
        )
        .join(members.group_by("group").agg("burst"), "group")
        .join(telling.group_by("group").agg("row"), "group", "left")
    )
    listed = [
        (number, rule.label, [row for row, _ in rule.terms], rule.pin, rule.draw, rule.hide)
        for number, rule in enumerate(rules, -len(rules))
    ]
    place = pl.when("pinned").then(pl.col("group"))
    topics = (
        grouped.join(pl.DataFrame(listed, _RULES, orient="row"), "group", "full", coalesce=True)
        .with_columns(pl.col("pinned", "drawn", "hidden").fill_null(False))
        .filter(pl.col("pinned") | pl.col("burst").is_not_null(), ~pl.col("hidden"))
        .sort(place, -pl.col("strength"), pl.col("burst").list.first(), nulls_last=True)
        .with_columns(topic=pl.int_range(1, pl.len() + 1), row=pl.coalesce("listed", "row"))
    )
    return topics.hstack(_name(table, topics, settings))


def _claims(table: TermTable, found: pl.DataFrame, rules: list[SubjectRule]) -> NDArray[np.int64]:
    """The first rule that lists each burst, counted from the end, or 0. It lists all of a term's
    bursts, or the one nearest to its period."""
    times = table.times[table.observed]
    rows, starts, ends = found["row"].to_numpy(), times[found["start"]], times[found["end"]]
    claims = np.zeros(len(found), np.int64)
    for number, rule in enumerate(rules, -len(rules)):
        for row, time in rule.terms:
            bursts = np.flatnonzero(rows == row)
            if time is not None:
                distance = np.maximum(starts[bursts] - time, time - ends[bursts])
                bursts = bursts[np.argsort(distance, kind="stable")[:1]]
            claims[bursts] = np.minimum(claims[bursts], number)
    return claims


def _name(table: TermTable, topics: pl.DataFrame, settings: BurstSettings) -> pl.DataFrame:
    """By default a topic is labelled with its first term and its acronym, or its whole name."""
    defined = table.terms["stands_for", "key", "documents"].drop_nulls().sort("documents", "key")
    short = dict(defined.drop("documents").rows())
    periods = table.periods["period"].filter(table.observed)
    taken, named = {name.casefold() for name in topics["name"].drop_nulls()}, []
    used = topics["row"].explode(empty_as_null=False)
    words = dict(zip(used, table.terms["key", "term", "acronym"][used].rows(), strict=True))
    for name, whole, rows, start, end in topics["name", "whole", "row", "start", "end"].rows():
        keys, terms, acronyms = map(list, zip(*map(words.get, dict.fromkeys(rows)), strict=True))
        acronym = acronyms[0] or dict(zip(keys, terms, strict=True)).get(short.get(keys[0]))
        label = name or whole or (f"{terms[0]} ({acronym})" if acronym else terms[0])
        if not name and not taken.isdisjoint({label.casefold(), keys[0]}):
            label += f", {span(periods[start], periods[end])}"
        taken |= {label.casefold(), keys[0]}
        # A cluster holds everyday words too, so only its first term and acronym are counted.
        is_cluster = settings.topic_grouping == "hierarchical" and not name
        counted = [key for key in keys if not is_cluster or key in (keys[0], short.get(keys[0]))]
        named.append((label, keys[0], acronym, *map("\0".join, (keys, terms, counted))))
    # Polars builds lists from Python's one by one, but splits texts all at once.
    texts = dict.fromkeys(("label", "key", "acronym", "keys", "terms", "counted"), pl.String)
    lists = pl.col("keys", "terms", "counted").str.split("\0")
    return pl.DataFrame(named, texts, orient="row").with_columns(lists)
