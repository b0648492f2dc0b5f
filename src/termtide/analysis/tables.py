"""The small tables of a run, by the names of their files and sheets."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import polars as pl

from termtide.analysis.trends import curves

if TYPE_CHECKING:
    from termtide.analysis.findings import Findings

LEADING = {
    "periods": ("period", "time", "documents", "tokens", "partial"),
    "records": (),
    "top_terms": (),
    "trend_topics": (),
    "lifecycles": ("key", "term", "cluster"),
    "clusters": (),
    "cluster_curves": ("cluster", "period", "value"),
    "cluster_evidence": (),
    "cluster_criteria": (),
    "smoothing": (),
    "eras": ("era", "start", "end", "terms"),
    "era_terms": (),
    "bursts": ("key", "term", "start", "peak", "end", "strength", "q_value", "topic"),
    "topics": ("topic", "label", "terms", "start", "peak", "end"),
    "topic_terms": (),
    "topic_curves": (),
    "fading": (),
    "forecast": ("key", "term", "period", "share", "low", "high", "p_rise"),
    "topic_forecast": (),
    "backtest": ("model", "horizon", "metric", "value"),
    "forest_sweep": (),
    "examples": (),
}
"""Every table that a run may write, with the columns that are promised to come first."""

EXAMPLES = 3
ILLUSTRATED_BURSTS = 50
LEADING_TERMS = 8
OPENING = 300
_IS_LEADING = (pl.col("topic") <= 100) | pl.col("drawn")


def make_tables(findings: "Findings") -> dict[str, pl.DataFrame]:
    """The tables of the analyses that ran."""
    return {
        name: frame.select(*LEADING[name], pl.exclude(LEADING[name]))
        for name, frame in _tables(findings)
    }


def _tables(findings: "Findings") -> Iterator[tuple[str, pl.DataFrame]]:
    yield "periods", findings.table.periods
    if findings.corpus is not None:
        summary = findings.corpus.summary
        counts = {"read": summary.read, **summary.excluded, "used": summary.used}
        yield "records", pl.DataFrame({"outcome": list(counts), "records": list(counts.values())})
    yield "top_terms", findings.trends.top_terms
    yield "trend_topics", findings.trends.trend_topics
    if (lifecycles := findings.lifecycles) is not None:
        yield "lifecycles", lifecycles.to_frame()
        yield "clusters", lifecycles.clusters
        yield "cluster_curves", lifecycles.curves
        yield "cluster_evidence", lifecycles.evidence
        if lifecycles.smoothing is not None:
            yield "cluster_criteria", lifecycles.criteria
            yield "smoothing", lifecycles.smoothing.to_frame()
    if (eras := findings.eras) is not None:
        yield "eras", eras.to_frame()
        yield "era_terms", eras.terms
    if (bursts := findings.bursts) is not None:
        yield "bursts", bursts.bursts
        yield "topics", bursts.topics
        yield "topic_terms", bursts.members
        numbers = bursts.topics.filter(_IS_LEADING)["topic"]
        leading = bursts.topic_table.take(numbers.to_numpy() - 1)
        yield "topic_curves", curves(leading, topic=numbers).drop("key").rename({"term": "label"})
        yield "fading", bursts.fading
    if (forecast := findings.forecast) is not None:
        yield "forecast", forecast.terms
        if forecast.topics.height:
            yield "topic_forecast", forecast.topics
        yield "backtest", forecast.backtest
        if forecast.sweep is not None:
            yield "forest_sweep", forecast.sweep
    if findings.table.concordance is not None:
        yield "examples", _examples(findings)


def _subjects(findings: "Findings") -> Iterator[tuple[str, int, str, list[str], str, str]]:
    """What to illustrate: its kind, number and name, its terms' keys, and its span."""
    if findings.lifecycles is not None:
        for row in findings.lifecycles.clusters.iter_rows(named=True):
            members = findings.lifecycles.members.filter(cluster=row["cluster"])
            yield "cluster", row["cluster"], *_leading(members), row["start"], row["end"]
    if findings.eras is not None:
        for era, start, end in findings.eras.eras.select("era", "start", "end").iter_rows():
            yield "era", era, *_leading(findings.eras.terms.filter(era=era)), start, end
    if findings.bursts is not None:
        strongest = findings.bursts.bursts.head(ILLUSTRATED_BURSTS)
        for rank, row in enumerate(strongest.iter_rows(named=True), 1):
            yield "burst", rank, row["term"], [row["key"]], row["start"], row["end"]


def _leading(terms: pl.DataFrame) -> tuple[str, list[str]]:
    return "; ".join(terms["term"].head(3)), terms["key"].head(LEADING_TERMS).to_list()


def _examples(findings: "Findings") -> pl.DataFrame:
    """The most telling documents of each cluster and era, and of the leading topics and bursts."""
    concordance = findings.table.concordance
    assert concordance is not None
    place = {label: index for index, label in enumerate(findings.table.periods["period"])}
    subjects = list(_subjects(findings))
    schema = {"subject": pl.String, "number": pl.Int64, "name": pl.String, "record": pl.Int64}
    rows = []
    if subjects:
        spans = [
            (place.get(start, 0), place.get(end, len(place) - 1)) for *_, start, end in subjects
        ]
        found = concordance.examples([subject[3] for subject in subjects], EXAMPLES, spans)
        rows += [
            (*subjects[group][:3], record) for group, record in found["group", "record"].rows()
        ]
    if findings.bursts is not None:
        labels = dict(findings.bursts.topics.filter(_IS_LEADING)["topic", "label"].rows())
        pairs = findings.bursts.examples["topic", "record"].rows()
        rows += [
            ("topic", topic, labels[topic], record) for topic, record in pairs if topic in labels
        ]
    chosen = pl.DataFrame(rows, schema, orient="row")
    records = concordance.corpus.records(chosen["record"])
    opening = pl.col("abstract").str.head(OPENING).alias("opening")
    return chosen.drop("record").hstack(
        records.select("period", "id", "title", opening, "venue", "doi")
    )
