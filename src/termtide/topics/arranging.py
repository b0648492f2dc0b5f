"""From groups of bursts and the user's rules to numbered topics with labels and spans."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import polars as pl

from termtide.settings import BurstSettings
from termtide.terms import TermTable
from termtide.terms.subject_rules import SubjectRule

_COLUMNS: dict[str, Any] = {
    **dict.fromkeys(("label", "key", "acronym"), pl.String),
    **dict.fromkeys(("keys", "terms", "counted"), pl.List(pl.String)),
    **dict.fromkeys(("bursts", "leads"), pl.List(pl.UInt32)),
    **dict.fromkeys(("named", "pinned", "drawn"), pl.Boolean),
}


@dataclass
class _Draft:
    rows: list[int]
    """The terms that define the topic, the most telling first."""
    bursts: list[int] = field(default_factory=list)
    rule: SubjectRule = field(default_factory=SubjectRule)


def arrange(
    table: TermTable, found: pl.DataFrame, rules: list[SubjectRule], settings: BurstSettings
) -> pl.DataFrame:
    """A row per topic. `found` has the columns of a detection's bursts and of their groups.

    `keys` and `terms` list its terms, `counted` the keys that make its curve, and `bursts` its
    bursts. Periods are counted among those that have documents.
    """
    place = np.argsort(np.argsort(-found["rank"].to_numpy(), kind="stable")).tolist()
    leading, short = set(found["lead"]), dict(found["key", "acronym"].drop_nulls().iter_rows())
    drafts = [
        (
            draft,
            sorted(leading.intersection(draft.bursts), key=place.__getitem__) or draft.bursts[:1],
        )
        for draft in _draft(found, _claims(table, found, rules), rules)
        if (draft.bursts or draft.rule.pin) and not draft.rule.hide
    ]
    drafts.sort(key=lambda pair: -1 if pair[0].rule.pin else place[pair[1][0]])
    topics = []
    for draft, leads in drafts:
        rule, (keys, terms) = draft.rule, map(list, table.terms["key", "term"][draft.rows])
        acronym = dict(zip(keys, terms, strict=True)).get(short.get(keys[0]))
        label = rule.label or (f"{terms[0]} ({acronym})" if acronym else terms[0])
        counted = keys
        if settings.topic_grouping == "hierarchical" and not rule.label:
            # A cluster holds everyday words too, so only its first term and acronym are counted.
            counted = [key for key in keys if key in (keys[0], short.get(keys[0]))]
        lists, flags = (keys, terms, counted, draft.bursts, leads), (rule.pin, rule.draw)
        topics.append((label, keys[0], acronym, *lists, bool(rule.label), *flags))
    frame = pl.DataFrame(topics, _COLUMNS, orient="row").with_columns(
        topic=pl.int_range(1, pl.len() + 1)
    )
    return _tell_apart(frame.hstack(_spans(found, frame).drop("topic")), table)


def _claims(table: TermTable, found: pl.DataFrame, rules: list[SubjectRule]) -> dict[int, int]:
    """The first rule that lists each burst: all of a term's, or the one nearest to its period."""
    times = table.times[table.observed]
    rows, starts, ends = found["row"].to_numpy(), times[found["start"]], times[found["end"]]
    claims: dict[int, int] = {}
    for number, rule in enumerate(rules):
        for row, time in rule.terms:
            bursts = np.flatnonzero(rows == row)
            if time is not None:
                distance = np.maximum(starts[bursts] - time, time - ends[bursts])
                bursts = bursts[np.argsort(distance, kind="stable")[:1]]
            for burst in bursts.tolist():
                claims.setdefault(burst, number)
    return claims


def _draft(found: pl.DataFrame, claims: dict[int, int], rules: list[SubjectRule]) -> list[_Draft]:
    """A listed burst goes to its rule's topic, and a leading one takes its group along."""
    ruled = [_Draft(list(dict.fromkeys(row for row, _ in rule.terms)), rule=rule) for rule in rules]
    for burst, number in sorted(claims.items()):
        ruled[number].bursts.append(burst)
    free: dict[int, _Draft] = {}
    in_order = found.drop_nulls("lead").sort("merit", descending=True, maintain_order=True)
    for burst, lead, row, merit in in_order["burst", "lead", "row", "merit"].iter_rows():
        if burst in claims:
            continue
        draft = ruled[claims[lead]] if lead in claims else free.setdefault(lead, _Draft([row]))
        draft.bursts.append(burst)
        if lead not in claims and merit > 0 and row not in draft.rows:
            draft.rows.append(row)
    return ruled + list(free.values())


def _spans(found: pl.DataFrame, topics: pl.DataFrame) -> pl.DataFrame:
    return (
        topics.select("topic", burst="leads")
        .explode("burst", empty_as_null=True)
        .join(found, on="burst", how="left", maintain_order="left")
        .group_by("topic", maintain_order=True)
        .agg(
            pl.min("start"),
            pl.max("end", "ongoing"),
            pl.first("peak"),
            pl.first("rank").alias("strength"),
            pl.first("q_value", "ratio"),
        )
    )


def _tell_apart(topics: pl.DataFrame, table: TermTable) -> pl.DataFrame:
    """Add its span to the label of a term's weaker topic, or to one that the user has given out."""
    taken = {label.casefold() for label in topics.filter("named")["label"]}
    periods, labels = table.periods["period"].filter(table.observed), []
    for label, key, start, end, named in topics["label", "key", "start", "end", "named"].rows():
        if not named and not taken.isdisjoint({label.casefold(), key}):
            label = f"{label}, {periods[start]}–{periods[end]}"
        taken |= {label.casefold(), key}
        labels.append(label)
    return topics.with_columns(label=pl.Series(labels, dtype=pl.String))
