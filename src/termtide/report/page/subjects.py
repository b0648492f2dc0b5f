"""The tables behind the search box and the side panel."""

from collections.abc import Iterator, Sequence

import numpy as np
import polars as pl

from termtide.analysis.findings import Findings
from termtide.report.figures.curves import rates
from termtide.report.highlights import LISTED_BURSTS, LISTED_TOPICS, at_horizon, calls_directions
from termtide.report.page.examples import find_examples
from termtide.report.page.groups import Group
from termtide.terms import TermTable

LINE_STEPS = 600

_WORDS = pl.List(pl.String)
_GROUPS = dict.fromkeys(Group._fields, pl.String) | {"keys": _WORDS, "terms": _WORDS}
_NOTES = dict.fromkeys(("key", "text", "subject"), pl.String)


def subject_tables(
    findings: Findings, terms: TermTable, groups: Sequence[Group]
) -> dict[str, pl.DataFrame]:
    """Every term and group with its example documents, and each of these documents once."""
    documents, cited = find_examples(terms, groups)
    notes = pl.concat([pl.DataFrame(schema=_NOTES), *_notes(findings)], how="diagonal")
    tables = {
        "periods": terms.periods.select("period", "time", "partial"),
        "terms": _with_curves(terms).with_columns(examples=cited[: len(terms)]),
        "groups": pl.DataFrame(groups, _GROUPS, orient="row").with_columns(
            examples=cited[len(terms) :]
        ),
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
