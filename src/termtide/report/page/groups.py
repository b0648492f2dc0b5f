"""Bursts, topics, clusters and eras, as the page's side panel describes them."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from termtide.analysis.findings import Findings
from termtide.analysis.timeline import Timeline
from termtide.lifecycles.results import Eras, Lifecycles
from termtide.report.figures.curves import unit_of
from termtide.report.highlights import LISTED_BURSTS, LISTED_TOPICS
from termtide.topics import Bursts
from termtide.wording import amount, counted

CLUSTER_MEMBERS = 1_000
TOPIC_MEMBERS = 30


class Group(NamedTuple):
    """Some terms, the most telling first, and the periods that their documents should come from."""

    id: str
    kind: str
    name: str
    note: str
    keys: list[str]
    terms: list[str]
    start: str | None
    end: str | None


def groups_of(findings: Findings, partitions: Sequence[Lifecycles]) -> list[Group]:
    timeline = Timeline(findings.table.periods)
    groups = [group for result in partitions for group in _clusters(result, timeline)]
    if findings.eras is not None:
        groups += _eras(findings.eras, timeline)
    if findings.bursts is not None:
        groups += [*_topics(findings.bursts, timeline), *_bursts(findings.bursts, timeline)]
    return groups


def _clusters(result: Lifecycles, timeline: Timeline) -> Iterator[Group]:
    for cluster in result.clusters.iter_rows(named=True):
        number = cluster["cluster"]
        members = result.members.filter(cluster=number).head(CLUSTER_MEMBERS)
        shown = (
            "" if members.height == cluster["size"] else f" The first {members.height:,} follow."
        )
        peak = ""
        if cluster["shape"] != "steady":
            peak = f" Their curve peaks in {timeline.dates(cluster['peak'])}."
        yield Group(
            f"cluster:{result.k}:{number}",
            "Cluster",
            f"Cluster {number} of {result.k}: {cluster['shape']}",
            f"{counted(cluster['size'], 'term')}, the most typical first.{peak}{shown}",
            members["key"].to_list(),
            members["term"].to_list(),
            cluster["start"],
            cluster["end"],
        )


def _eras(result: Eras, timeline: Timeline) -> Iterator[Group]:
    for era in result.eras.iter_rows(named=True):
        terms = result.terms.filter(era=era["era"])
        yield Group(
            f"era:{era['era']}",
            "Era",
            timeline.dates_in_full(era["start"], era["end"]),
            "Its terms are those that set it apart from the other eras.",
            terms["key"].to_list(),
            terms["term"].to_list(),
            era["start"],
            era["end"],
        )


def _topics(result: Bursts, timeline: Timeline) -> Iterator[Group]:
    members = result.members.group_by("topic", maintain_order=True).agg("key", "term")
    terms = {topic: (keys, names) for topic, keys, names in members.rows()}
    for topic in result.topics.head(LISTED_TOPICS).iter_rows(named=True):
        burst = ""
        if topic["start"] is not None:
            burst = f" Burst {timeline.burst_dates(topic)}, peak {timeline.dates(topic['peak'])}."
        keys, names = terms.get(topic["topic"], ([], []))
        yield Group(
            f"topic:{topic['topic']}",
            "Topic",
            topic["label"],
            f"{counted(topic['documents'], unit_of(result.topic_table).noun)} in all.{burst}",
            keys[:TOPIC_MEMBERS],
            names[:TOPIC_MEMBERS],
            topic["start"],
            topic["end"],
        )


def _bursts(result: Bursts, timeline: Timeline) -> Iterator[Group]:
    unit = unit_of(result.term_table)
    for row, burst in enumerate(result.bursts.head(LISTED_BURSTS).iter_rows(named=True), 1):
        peak = timeline.dates(burst["peak"])
        note = f"{counted(burst['documents'], unit.noun)}, with a peak in {peak}."
        if burst["share"] is not None and burst["baseline"] is not None:
            note += (
                f" {unit.text(burst['share'])}, against a baseline of "
                f"{unit.text(burst['baseline'])}."
            )
        yield Group(
            f"burst:{row}",
            "Burst",
            f"{burst['term']}, {timeline.burst_dates(burst)}",
            f"{note} Strength {amount(burst['strength'])}.",
            [burst["key"]],
            [burst["term"]],
            burst["start"],
            burst["end"],
        )
