"""The findings in plain sentences."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import polars as pl

from termtide.analysis.findings import Findings
from termtide.analysis.timeline import Timeline
from termtide.forecast.result import Forecast
from termtide.lifecycles.results import Eras, Lifecycles
from termtide.report.highlights import distinct, likeliest, of_subjects, subject_forecasts
from termtide.topics import Bursts
from termtide.wording import counted

NAMED = 5
NAMED_ERAS = 10


class Mention(NamedTuple):
    """A term or topic in a sentence, which the page makes a link."""

    text: str
    subject: str

    def __str__(self) -> str:
        return self.text


Part = str | Mention


@dataclass(frozen=True)
class Sentence:
    """One finding, under a `heading`, with the `section` of the page that has its evidence."""

    heading: str
    section: str
    parts: list[Part]
    proviso: str = ""
    """How far to trust it."""

    def __str__(self) -> str:
        return f"{''.join(map(str, self.parts))} {self.proviso}".strip()


def summarize(findings: Findings) -> list[Sentence]:
    """What a reader should know first, from whichever analyses ran."""
    sentences: list[Sentence] = []
    timeline = Timeline(findings.table.periods)
    if findings.eras is not None:
        sentences.append(Sentence("Eras", "eras", _eras(findings.eras, timeline)))
    if findings.bursts is not None:
        sentences += _bursts(findings.bursts, timeline)
    if findings.lifecycles is not None:
        sentences += _lifecycles(findings.lifecycles, timeline, in_full=findings.bursts is None)
    if findings.forecast is not None:
        sentences.append(_outlook(findings, findings.forecast))
    commonest = findings.trends.top_terms.unique("key", maintain_order=True)
    if len(sentences) < 3 and commonest.height:
        parts = ["The commonest terms are ", *_terms(commonest), "."]
        sentences.append(Sentence("Commonest", "corpus", parts))
    return sentences or [Sentence("Terms", "corpus", ["No term was common enough to analyse."])]


def limits_of(findings: Findings) -> list[str]:
    """The warnings, and the reasons why analyses that were asked for could not run."""
    asked = {*findings.settings.only, *(["eras"] if "lifecycles" in findings.settings.only else [])}
    reasons = [reason for name, reason in findings.skipped.items() if name in asked]
    return list(dict.fromkeys([*findings.warnings, *reasons]))


def _eras(result: Eras, timeline: Timeline) -> list[Part]:
    if result.eras.is_empty():
        return ["The vocabulary does not change enough over time to date any eras."]
    count = counted(result.eras.height, "era")
    opening = f"The vocabulary changes in steps, giving {count}"
    if result.structure != "groups":
        opening = f"The vocabulary changes by degrees, and is cut here into {count}"
    if result.eras.height > NAMED_ERAS:
        opening += f". The last {NAMED_ERAS} are"
    eras: Iterator[list[Part]] = (
        [
            f"{timeline.dates(start, end)} (",
            *_terms(result.terms.filter(era=era), 2, last=", "),
            ")",
        ]
        if (result.terms["era"] == era).any()
        else [timeline.dates(start, end)]
        for era, start, end in result.eras.tail(NAMED_ERAS).select("era", "start", "end").rows()
    )
    return [f"{opening}: ", *_joined(eras), "."]


def _bursts(result: Bursts, timeline: Timeline) -> Iterator[Sentence]:
    if result.bursts.is_empty():
        text = f"No burst was found among the {counted(result.tested, 'term')} examined."
        yield Sentence("Bursts", "bursts", [text])
    topics = result.topics.drop_nulls("strength").sort(
        "strength", descending=True, maintain_order=True
    )
    if topics.height:
        opening = "The strongest topic is" if topics.height == 1 else "The strongest topics are"
        yield Sentence("Topics", "topics", [f"{opening} ", *_topics(topics, timeline), "."])
    ongoing = topics.slice(NAMED).filter("ongoing", "growing")
    if ongoing.height:
        opening = "Also bursting" if topics.head(NAMED)["ongoing"].any() else "Bursting"
        yield Sentence(
            "Rising", "topics", [f"{opening} now, and growing: ", *_topics(ongoing, timeline), "."]
        )
    if result.fading.height:
        fallen = distinct(of_subjects(result.fading, result), NAMED)
        opening = "Well below their earlier share are" if fallen.height > 1 else "Fading is"
        named = _joined(
            [Mention(term, f"term:{key}"), f" ({timeline.since(start)})"]
            for key, term, start in fallen.select("key", "term", "start").rows()
        )
        yield Sentence("Fading", "fading", [f"{opening} ", *named, "."])


def _lifecycles(result: Lifecycles, timeline: Timeline, *, in_full: bool) -> Iterator[Sentence]:
    terms = counted(result.members.height, "term")
    if result.structure == "none":
        text = f"The life cycles of {terms} differ no more than chance would make them."
        yield Sentence("Life cycles", "lifecycles", [text])
        return
    verb = "fall into" if result.structure == "groups" else "form a continuum, cut here into"
    parts: list[Part] = [f"The life cycles of {terms} {verb} {counted(result.k, 'cluster')}."]
    clusters = result.clusters.filter(pl.col("shape") != "steady")
    for name, place in (("earliest", 0), ("latest", -1)) if clusters.height > 1 else ():
        cluster = clusters.row(place, named=True)
        members = result.members.filter(cluster=cluster["cluster"])
        peak = timeline.dates(cluster["peak"])
        parts += [f" The {name} peaks in {peak} (", *_terms(members, 3, last=", "), ")."]
    yield Sentence("Life cycles", "lifecycles", parts)
    for shape in ("rising", "fading") if in_full else ():
        numbers = clusters.filter(shape=shape)["cluster"].to_list()
        members = result.members.filter(pl.col("cluster").is_in(numbers))
        if members.height:
            typical = _terms(members.sort("rank", maintain_order=True))
            parts = [
                f"Typical of the {counted(members.height, f'{shape} term')} are ",
                *typical,
                ".",
            ]
            yield Sentence(shape.capitalize(), "lifecycles", parts)


def _outlook(findings: Findings, result: Forecast) -> Sentence:
    rows = subject_forecasts(findings, result)
    if rows.is_empty():
        return Sentence(
            "Outlook", "outlook", ["No term of a subject is common enough of late to be forecast."]
        )
    period = rows["period"][0]
    if Timeline(findings.table.periods).is_numbered:
        period = f"period {period}"
    parts: list[Part] = []
    for rising, verb in ((True, "rise"), (False, "fall")):
        surest = likeliest(rows, rows.height, rising=rising)
        if surest.height:
            opening = f" Likely to {verb}: " if parts else f"Likely to {verb} by {period}: "
            parts += [opening, *_terms(surest, 3), "."]
    parts = parts or [f"No leading term is clearly likely to rise or fall by {period}."]
    return Sentence(
        "Outlook", "outlook", parts, "" if result.verdict in result.warnings else result.verdict
    )


def _terms(rows: pl.DataFrame, count: int = NAMED, last: str = " and ") -> list[Part]:
    names = distinct(rows, count).select("key", "term").rows()
    return _joined(([Mention(term, f"term:{key}")] for key, term in names), last)


def _topics(rows: pl.DataFrame, timeline: Timeline) -> list[Part]:
    return _joined(
        [Mention(topic["label"], f"topic:{topic['topic']}"), f" ({timeline.burst_dates(topic)})"]
        for topic in rows.head(NAMED).iter_rows(named=True)
    )


def _joined(items: Iterable[list[Part]], last: str = " and ") -> list[Part]:
    groups, parts = list(items), []
    for place, group in enumerate(groups, 1):
        parts += group
        if place < len(groups):
            parts.append(last if place == len(groups) - 1 else ", ")
    return parts
