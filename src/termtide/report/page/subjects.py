"""The tables behind the search box and the side panel."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from termtide.analysis.findings import Findings
from termtide.analysis.highlights import at_horizon, calls_directions
from termtide.analysis.subjects import LISTED_BURSTS, LISTED_TOPICS, candidate_partitions
from termtide.analysis.timeline import Timeline
from termtide.report.figures.curves import rates, unit_of
from termtide.terms import TermTable
from termtide.wording import amount, counted

LINE_STEPS = 600
LONGEST_SOURCE = 220

_GROUPS = dict.fromkeys(("subject", "kind", "name", "note"), pl.String)
_NOTES = dict.fromkeys(("key", "text", "subject"), pl.String)
_SHOWN = ("date", "text", "venue", "doi")


def subject_tables(findings: Findings, terms: TermTable) -> dict[str, pl.DataFrame]:
    """Every term and group with its example documents, and each of these documents once."""
    groups = pl.DataFrame(list(_groups(findings)), _GROUPS, orient="row")
    groups = groups.join(findings.evidence.subjects, on="subject", maintain_order="left")
    curves = _with_curves(terms).with_columns(subject="term:" + pl.col("key"))
    held = pl.col("subject").is_in(pl.concat([groups["subject"], curves["subject"]]).implode())
    examples = findings.evidence.examples.filter(held).with_columns(
        pl.col("venue").str.head(LONGEST_SOURCE // 2),
        doi=pl.when(pl.col("doi").str.len_chars() <= LONGEST_SOURCE).then("doi"),
    )
    documents = examples.select(_SHOWN).unique(maintain_order=True)
    numbered = documents.with_row_index("examples")
    cited = examples.join(numbered, on=_SHOWN, nulls_equal=True, maintain_order="left")
    cited = cited.group_by("subject").agg("examples")
    notes = pl.concat([pl.DataFrame(schema=_NOTES), *_notes(findings)], how="diagonal")
    tables = {
        "periods": terms.periods.select("period", "time", "partial"),
        "terms": curves.join(cited, "subject", "left", maintain_order="left").drop("subject"),
        "groups": groups.join(cited, "subject", "left", maintain_order="left"),
        "documents": documents,
        "notes": notes.join(terms.terms, on="key", how="semi", maintain_order="left"),
    }
    if findings.bursts is not None:
        topics = findings.bursts.topic_table
        tables["topics"] = _with_curves(topics.take(np.arange(min(len(topics), LISTED_TOPICS))))
    return tables


def _with_curves(table: TermTable) -> pl.DataFrame:
    """The smooth line is most of a page's weight, so it goes in whole steps of a `rise`."""
    points, line = rates(table)
    line = np.nan_to_num(line)
    rise = line.max(axis=1) / LINE_STEPS
    steps = (line / np.where(rise > 0, rise, 1)[:, None]).round().astype(np.int16)
    matrices: dict[str, np.ndarray] = {
        "documents": table.documents,
        "value": points,
        "steps": steps,
    }
    return table.terms.select("key", "term", total="documents", rise=rise).with_columns(
        pl.Series(name, matrix).arr.to_list() for name, matrix in matrices.items()
    )


def _groups(findings: Findings) -> Iterator[tuple[str, str, str, str]]:
    """Each group's subject, kind and name, and a note on it."""
    timeline, unit = Timeline(findings.table.periods), unit_of(findings.table)
    for result in [] if findings.lifecycles is None else candidate_partitions(findings.lifecycles):
        for number, size, shape, peak in result.clusters["cluster", "size", "shape", "peak"].rows():
            note = f"{counted(size, 'term')}, the most typical first."
            note += f" Their curve peaks in {timeline.dates(peak)}." * (shape != "steady")
            name = f"Cluster {number} of {result.k}: {shape}"
            yield f"cluster:{result.k}:{number}", "Cluster", name, note
    if findings.eras is not None:
        note = "Its terms are those that set it apart from the other eras."
        for era, start, end in findings.eras.eras["era", "start", "end"].rows():
            yield f"era:{era}", "Era", timeline.dates_in_full(start, end), note
    if findings.bursts is None:
        return
    for row in findings.bursts.topics.head(LISTED_TOPICS).iter_rows(named=True):
        note = f"{counted(row['documents'], unit.noun)} in all."
        if row["start"] is not None:
            note += f" Burst {timeline.burst_dates(row)}, peak {timeline.dates(row['peak'])}."
        yield f"topic:{row['topic']}", "Topic", row["label"], note
    for rank, row in enumerate(findings.bursts.bursts.head(LISTED_BURSTS).iter_rows(named=True), 1):
        note = (
            f"{counted(row['documents'], unit.noun)}, with a peak in {timeline.dates(row['peak'])}."
        )
        if row["share"] is not None and row["baseline"] is not None:
            note += (
                f" {unit.text(row['share'])}, against a baseline of {unit.text(row['baseline'])}."
            )
        name = f"{row['term']}, {timeline.burst_dates(row)}"
        yield f"burst:{rank}", "Burst", name, f"{note} Strength {amount(row['strength'])}."


def _notes(findings: Findings) -> Iterator[pl.DataFrame]:
    """What each analysis says of a term, and the `subject` that tells more."""
    if (bursts := findings.bursts) is not None:
        end = pl.when("ongoing").then(pl.lit("now")).otherwise("end")
        yield bursts.bursts.with_row_index("row", 1).select(
            "key",
            text=pl.format("Burst from {} to {}", "start", end),
            subject=pl.when(pl.col("row") <= LISTED_BURSTS).then(pl.format("burst:{}", "row")),
        )
        labelled = bursts.members.join(
            bursts.topics.select("topic", "label"), on="topic", maintain_order="left"
        )
        yield labelled.select(
            "key",
            text=pl.format("Part of the topic “{}”", "label"),
            subject=pl.when(pl.col("topic") <= LISTED_TOPICS).then(pl.format("topic:{}", "topic")),
        )
        yield bursts.fading.select(
            "key", text=pl.format("Well below its earlier share since {}", "start")
        )
    if (lifecycles := findings.lifecycles) is not None:
        shapes = lifecycles.clusters.select("cluster", "shape")
        yield lifecycles.members.join(shapes, on="cluster", maintain_order="left").select(
            "key",
            text=pl.format(f"Life cycle: cluster {{}} of {lifecycles.k}, {{}}", "cluster", "shape"),
            subject=pl.format(f"cluster:{lifecycles.k}:{{}}", "cluster"),
        )
    if (forecast := findings.forecast) is not None:
        rows = at_horizon(forecast, forecast.terms).drop_nulls("p_rise")
        chance = (100 * pl.col("p_rise")).round().clip(1, 99).cast(pl.Int64)
        if calls_directions(rows):
            yield rows.select(
                "key", text=pl.format("Chance of a rise by {}: {}%", "period", chance)
            )
