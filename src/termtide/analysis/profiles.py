"""The profile of a subject, which the page, the command line and Python all show."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import polars as pl

from termtide.analysis.evidence import RELATED, SUPPLIERS, Evidence
from termtide.analysis.findings import Findings
from termtide.analysis.subjects import ACTOR, EMERGING, KIND, LISTED_ACTORS, THEME, TOPIC
from termtide.analysis.timeline import Timeline
from termtide.bursts.states import FALLING, RISING
from termtide.wording import counted, percent

_BURSTS = pl.Schema(
    dict.fromkeys(("subject", "start", "peak", "end"), pl.String)
    | dict.fromkeys(("strength", "q_value", "ratio"), pl.Float64)
    | {"ongoing": pl.Boolean}
)
_OUTLOOK = pl.Schema(
    dict.fromkeys(("subject", "period"), pl.String)
    | dict.fromkeys(("share", "low", "high", "p_rise"), pl.Float64)
    | dict.fromkeys(("unclear", "periodic"), pl.Boolean)
)
_NAMED = pl.Schema(dict.fromkeys(("subject", "name", "about"), pl.String))
_TERM = ("term:" + pl.col("key")).alias("subject")


@dataclass(frozen=True, eq=False)
class Profiles:
    """Some subjects. In each frame, `subject` says whose row it is, as in `term:lasso`."""

    subjects: pl.DataFrame
    """A row per subject: its `kind`, `name`, merged `variants` and a sentence `about` it;
    the columns of
    `subjects.SUBJECTS`; and, but for clusters and eras, those of `curves.describe_curves`.
    Only those that were described `in_full` have first and cited documents, and company."""
    bursts: pl.DataFrame
    """Strongest first: `start`, `peak`, `end`, `strength`, `q_value`, `ratio` and `ongoing`."""
    outlook: pl.DataFrame
    """The forecast that the run puts forward: `period`, `share`, the `low` and `high` ends of its
    80% interval, and `p_rise`, which is null where it would mislead. It is `unclear` if that
    interval is too wide to tell anything, `periodic` if the subject swings with the seasons or
    years, and `turning` if its rise or fall of late is likelier than not to be reversed."""
    related: pl.DataFrame
    """An `other` subject and its `name`, by `relation`:

    - `part of`: a cluster, era, topic or theme that has it among its terms
    - `companion`: a term that goes with it from `start` to `end`
    - `similar`: a term that keeps the same company
    - `predecessor`, `successor`: a similar term that it passed, or that passed it, in `start`
    """
    examples: pl.DataFrame
    """Documents by `role`: the `first` in its usual sense, the most `cited`, the most `telling` of
    a group, and the best of each `period`. Each has its `period`, `date`, `id`, `title`, `authors`,
    `venue`, `doi` and `citations`, the subject's `mention`, and a `passage` if that is no part of
    the title."""
    actors: pl.DataFrame
    """Who supplies more of it than expected: `kind`, `name` (and the `label` to show),
    `documents`, `expected`, and their part of its `earlier` and `later` half."""


def profiles_of(
    findings: Findings, evidence: Evidence | None = None, *, brief: bool = False
) -> Profiles:
    """Join what the analyses say of each subject to its evidence, by default the run's own.

    `brief` profiles have no documents, related subjects or actors.
    """
    evidence = evidence or (Evidence(findings.subjects) if brief else findings.evidence)
    named = pl.concat([_NAMED.to_frame(), *_names(findings)], how="diagonal_relaxed")
    subjects = evidence.subjects.remove(KIND == "burst").with_columns(
        kind=KIND, name=pl.col("terms").list.first(), about=pl.lit(None, pl.String)
    )
    subjects = subjects.update(named.select(_NAMED.names()), on="subject")
    variants = findings.table.terms.drop_nulls("variants").select(_TERM, "variants")
    subjects = subjects.join(variants, "subject", "left", maintain_order="left")
    if findings.bursts is not None:
        # A topic is of its own time, though its words may have returned since.
        own = findings.bursts.topics.select(TOPIC, "documents", "state", "size", "growth")
        subjects = subjects.update(own, on="subject", include_nulls=True)
    if findings.themes is not None:
        own = findings.themes.themes.select(THEME, "state", "size", "growth")
        subjects = subjects.update(own, on="subject")
    state, is_listed = pl.col("state"), pl.lit(False)
    if findings.emerging is not None:
        # That list looks at the last two years, so it sees a rise sooner than a state does.
        own = findings.emerging.subjects.select(EMERGING, _TERM.alias("term"))
        is_listed = pl.col("subject").is_in(pl.concat(own).implode())
        early = pl.when(is_listed & ~state.is_in(RISING)).then(pl.lit("emerging"))
        subjects = subjects.with_columns(state=early.otherwise(state))

    def theirs(schema: pl.Schema, frames: Iterator[pl.DataFrame]) -> pl.DataFrame:
        parts = (frame.select(schema.names()).cast(schema) for frame in frames)
        whole = pl.concat([schema.to_frame(), *parts])
        return whole.join(subjects, "subject", "semi", maintain_order="left")

    bursts, outlook = theirs(_BURSTS, _bursts(findings)), theirs(_OUTLOOK, _outlooks(findings))
    # A chance of a rise would seem to gainsay a chance of lasting, or "cannot tell".
    chance = pl.when(~is_listed, pl.col("unclear").ne_missing(True)).then("p_rise")
    turning = state.is_in(RISING) & (chance < 0.5) | state.is_in(FALLING) & (chance > 0.5)
    outlook = outlook.join(subjects["subject", "state"], "subject", maintain_order="left")
    outlook = outlook.with_columns(chance, turning=turning.fill_null(False)).drop("state")
    if brief:
        return Profiles(
            subjects, bursts, outlook, evidence.related, evidence.examples, evidence.actors
        )
    wholes = theirs(RELATED, _wholes(findings, named))
    actors = theirs(SUPPLIERS, _suppliers(findings, evidence)).with_columns(label="name")
    if findings.actors is not None:
        labels = findings.actors.actors.filter(kind="country").select("kind", "name", "label")
        actors = actors.update(labels, on=["kind", "name"])
    related = wholes.vstack(evidence.related)
    return Profiles(subjects, bursts, outlook, related, evidence.examples, actors)


def _names(findings: Findings) -> Iterator[pl.DataFrame]:
    timeline, rows = Timeline(findings.table.periods), []
    for result in findings.partitions:
        for number, size, shape, peak in result.clusters["cluster", "size", "shape", "peak"].rows():
            about = f"{counted(size, 'term')} whose use rose and fell together."
            about += f" Their curve peaks in {timeline.dates(peak)}." * (shape != "steady")
            name = f"Cluster {number} of {result.k}: {shape}"
            rows.append((f"cluster:{result.k}:{number}", name, about))
    if findings.eras is not None:
        about = "A stretch of time with a vocabulary of its own. Its terms set it apart."
        for era, start, end in findings.eras.eras["era", "start", "end"].rows():
            rows.append((f"era:{era}", timeline.dates_in_full(start, end), about))
    yield pl.DataFrame(rows, _NAMED, orient="row")
    if findings.bursts is not None:
        about = "Terms that rose together. A document counts if it holds any of them."
        topics, team = findings.bursts.topics, pl.lit("")
        if "team" in topics:
            team = pl.format(
                " One team carries it: {} signed {} documents of its burst.",
                "team",
                "team_documents",
            )
        yield topics.select(TOPIC, name="label", about=about + team.fill_null(""))
    if findings.themes is not None:
        about = "A standing part of the field, made of documents that use like words."
        yield findings.themes.themes.select(THEME, name="label", about=pl.lit(about))
    if findings.emerging is not None:
        rows = [
            (f"emerging:{row['rank']}", row["term"], _on_emerging(row, timeline))
            for row in findings.emerging.subjects.iter_rows(named=True)
        ]
        yield pl.DataFrame(rows, _NAMED, orient="row")
    if findings.actors is not None:
        held = findings.actors.actors.filter(pl.int_range(pl.len()).over("kind") < LISTED_ACTORS)
        about = "Its documents were cited {} times, and its h-index among them is {}."
        yield held.select(ACTOR, name="label", about=pl.format(about, "citations", "h_index"))


def _on_emerging(row: dict[str, Any], timeline: Timeline) -> str:
    spread = f" from {counted(row['teams'], 'team')}" if row["teams"] else ""
    spread += f" in {counted(row['venues'], 'venue')}" if (row["venues"] or 0) > 1 else ""
    return (
        f"{row['kind'].capitalize()} {timeline.since(row['since'])}, with "
        f"{counted(row['documents'], 'document')}{spread}. The chance that it lasts is "
        f"{percent(row['p_lasting'])}."
    )


def _wholes(findings: Findings, named: pl.DataFrame) -> Iterator[pl.DataFrame]:
    groups = findings.subjects.select("subject", "keys", "start", "end")
    yield (
        groups.join(named, "subject", maintain_order="left")
        .explode("keys")
        .select(
            *("name", "start", "end"),
            other="subject",
            subject="term:" + pl.col("keys"),
            relation=pl.lit("part of"),
        )
    )
    if findings.bursts is not None and "theme" in findings.bursts.topics:
        homes = findings.bursts.topics.select(TOPIC, other=THEME).drop_nulls()
        themes = named.join(groups, "subject").rename({"subject": "other"})
        yield homes.join(themes, "other", maintain_order="left").with_columns(
            relation=pl.lit("part of")
        )


def _suppliers(findings: Findings, evidence: Evidence) -> Iterator[pl.DataFrame]:
    yield evidence.actors
    if findings.subject_actors is not None:
        yield findings.subject_actors.with_columns(subject=pl.format("{}:{}", "subject", "number"))


def _bursts(findings: Findings) -> Iterator[pl.DataFrame]:
    if findings.bursts is not None:
        yield findings.bursts.bursts.with_columns(_TERM)
        yield findings.bursts.topics.drop_nulls("start").with_columns(TOPIC)
    if findings.themes is not None:
        yield findings.themes.bursts.filter(pl.col("venue").is_null()).with_columns(
            THEME, strength=None
        )


def _outlooks(findings: Findings) -> Iterator[pl.DataFrame]:
    if (forecast := findings.forecast) is None:
        return
    frames = [forecast.terms.filter(horizon=forecast.horizon).with_columns(_TERM)]
    if findings.bursts is not None:
        numbers = findings.bursts.topics.drop_nulls("size").select(TOPIC, term="label")
        frames.append(forecast.topics.filter(horizon=forecast.horizon).join(numbers, "term"))
    if findings.themes is not None:
        numbers = findings.themes.themes.select(THEME, term="label")
        frames.append(forecast.themes.filter(horizon=forecast.horizon).join(numbers, "term"))
    for rows in frames:
        # A forecast without skill gives every subject the same chance of a rise.
        yield rows.with_columns(pl.when(pl.col("p_rise").n_unique() > 1).then("p_rise"))
