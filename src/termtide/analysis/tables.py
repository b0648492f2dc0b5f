"""The small tables of a run, by the names of their files and sheets."""

import polars as pl

from termtide.actors import Actors
from termtide.analysis.evidence import Evidence
from termtide.analysis.subjects import ILLUSTRATED_BURSTS
from termtide.analysis.trends import Trends
from termtide.corpus import Corpus
from termtide.files import read_data
from termtide.forecast import Emerging, Forecast
from termtide.lifecycles import Eras, Lifecycles
from termtide.themes import Themes
from termtide.topics import Bursts

TABLES = read_data("analysis/columns")
LEADING = {name: table["first"] for name, table in TABLES.items() if "first" in table}
"""Every table that a run may write, with the columns that are promised to come first."""

EXAMPLES = 3
_NAMED = {"subject": pl.String, "name": pl.String}
_IS_LEADING = (pl.col("topic") <= 100) | pl.col("drawn")


def define(table: str, column: str) -> str | None:
    """The meaning of a column of one of `TABLES`, in a sentence or two."""
    column = "from" if table == "records" and column.startswith("from ") else column
    sources = (TABLES[name] for name in (table, TABLES[table].get("like", table), "common"))
    return next(filter(None, (own.get("columns", {}).get(column) for own in sources)), None)


def in_order(name: str, table: pl.DataFrame) -> pl.DataFrame:
    """The table with its promised columns first."""
    return table.select(*LEADING[name], pl.exclude(LEADING[name]))


def tables_of(result: object) -> dict[str, pl.DataFrame]:
    """The tables that one of a run's results gives."""
    found: dict[str, pl.DataFrame | None] = {}
    match result:
        case Corpus(summary=summary):
            counts = {"read": summary.read, **summary.excluded, "used": summary.used}
            parts = {f"from {name}": [*part.values()] for name, part in summary.sources.items()}
            found["records"] = pl.DataFrame(
                {"outcome": [*counts], "records": [*counts.values()], **parts}
            )
        case Trends():
            found = {
                "top_terms": result.top_terms,
                "keywords": result.keywords,
                "merges": result.merges if result.merges.height else None,
                "trend_topics": result.trend_topics,
            }
        case Lifecycles():
            found = {
                "lifecycles": result.to_frame(),
                "clusters": result.clusters,
                "cluster_curves": result.curves,
                "cluster_evidence": result.evidence,
            }
            if result.smoothing is not None:
                found["cluster_criteria"] = result.criteria
                found["smoothing"] = result.smoothing.to_frame()
        case Eras():
            found = {"eras": result.eras, "era_terms": result.terms}
        case Bursts():
            numbers = result.topics.filter(_IS_LEADING)["topic"]
            leading = result.topic_table.take(numbers.to_numpy() - 1).curves(topic=numbers)
            found = {
                "bursts": result.bursts,
                "topics": result.topics,
                "topic_terms": result.members,
                "topic_curves": leading.drop("key").rename({"term": "label"}),
                "fading": result.fading,
                "coverage_effects": result.coverage_effects,
            }
        case Themes():
            found = {
                "themes": result.themes,
                "document_themes": result.documents.drop("record"),
                "theme_curves": result.curves,
                "theme_bursts": result.bursts,
                "theme_spans": result.spans,
                "theme_flows": result.flows,
                "synonyms": result.synonyms,
            }
        case Actors():
            found = {
                "main_facts": result.facts,
                "actors": result.actors,
                "actor_curves": result.curves if result.curves.height else None,
                "actor_merges": result.merges if result.actors.height else None,
                "most_cited": result.cited.drop("record") if result.cited.height else None,
            }
        case Forecast():
            found = {
                "forecast": result.terms,
                "topic_forecast": result.topics if result.topics.height else None,
                "theme_forecast": result.themes if result.themes.height else None,
                "backtest": result.backtest,
                "subject_backtest": result.subject_backtest if result.subject_verdicts else None,
                "forest_sweep": result.sweep,
            }
        case Emerging():
            found = {"emerging": result.subjects.drop("keys"), "emerging_backtest": result.backtest}
    return {name: table for name, table in found.items() if table is not None}


def examples(
    evidence: Evidence, clusters: Lifecycles | None, bursts: Bursts | None
) -> pl.DataFrame:
    """The most telling documents of each cluster and era, and of the leading bursts and topics."""
    names = dict(
        evidence.subjects.select("subject", pl.col("terms").list.head(3).list.join("; ")).rows()
    )
    wanted = [name for name in names if name.startswith("era:")]
    if clusters is not None:
        wanted[:0] = [f"cluster:{clusters.k}:{number}" for number in clusters.clusters["cluster"]]
    if bursts is not None:
        topics = bursts.topics.filter(_IS_LEADING)["topic", "label"].rows()
        names |= {f"topic:{topic}": label for topic, label in topics}
        wanted += [f"burst:{rank + 1}" for rank in range(ILLUSTRATED_BURSTS)]
        wanted += [f"topic:{topic}" for topic, _ in topics]
    subject = pl.col("subject")
    return (
        pl.DataFrame([(name, names.get(name)) for name in wanted], _NAMED, orient="row")
        .join(evidence.examples.filter(role="telling"), on="subject", maintain_order="left_right")
        .filter(pl.int_range(pl.len()).over("subject") < EXAMPLES)
        .select(
            subject.str.extract(r"^(\w+)"),
            subject.str.extract(r"(\d+)$").cast(pl.Int64).alias("number"),
            *("name", "period", "id", "title", "opening", "venue", "doi"),
        )
    )
