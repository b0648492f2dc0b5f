"""What the documents say of some subjects, looked up once so that no later step needs them.

Nothing that is found for a subject depends on which others are looked up with it.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, fields, replace
from typing import Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from termtide.analysis import context as company
from termtide.analysis.context import Context
from termtide.analysis.curves import describe_curves
from termtide.analysis.documents import ABOUT, Found, Members, search, spread_over_time
from termtide.analysis.passages import quote
from termtide.analysis.subjects import KIND, NAME, SUBJECTS
from termtide.analysis.succession import crossings
from termtide.store import stage
from termtide.terms import Concordance, TermTable
from termtide.terms.documents import tabulate_documents

DEPTH = 3
"""The most documents that are kept of one period, of the first ones and of the most cited."""
TELLING = 5
TELLING_TERMS = 8
OPENING = 300
MOST_IN_FULL = 600
MOST_PAIRS = 3_000_000
"""Subjects are described in full until their documents add up to this."""
SURE_SENSE = 0.7
SHOWN_SIMILAR = 8
LEAST_RIVALRY = 0.4
"""How alike the company of two subjects must be for one to take the other's place."""
IN_TITLES = 0.3
"""A plain word names a subject if this part of its documents have it in their titles."""
SHOWN_SUCCESSIONS = 3

_LISTS = KIND.is_in(["cluster", "era", "burst"])
"""These are lists of terms, with no curve of their own."""
_DOCUMENT = ("period", "date", "id", "title", "opening", "authors", "venue", "doi")
EXAMPLES = pl.Schema(
    dict.fromkeys(("subject", "role", *_DOCUMENT, "mention", "passage"), pl.String)
    | {"citations": pl.Int64}
)
RELATED = pl.Schema(
    dict.fromkeys(("subject", "relation", "other", "name", "start", "end"), pl.String)
)


@dataclass(frozen=True, eq=False)
class Evidence:
    """Some subjects, and what their documents say. `Profiles` explains the frames."""

    subjects: pl.DataFrame
    examples: pl.DataFrame
    related: pl.DataFrame

    @classmethod
    def joined(cls, parts: Iterable[Self]) -> Self:
        frames = zip(*([getattr(part, f.name) for f in fields(cls)] for part in parts), strict=True)
        return cls(*(pl.concat(frame, how="diagonal_relaxed") for frame in frames))

    def of(self, subjects: Iterable[str]) -> Self:
        """The rows of these subjects."""
        wanted = pl.col("subject").is_in(list(subjects))
        return replace(self, **{f.name: getattr(self, f.name).filter(wanted) for f in fields(self)})


@stage("Describing subjects")
def find_evidence(
    table: TermTable,
    context: Context | None,
    subjects: pl.DataFrame,
    members: pl.DataFrame | None = None,
    *,
    examples: int,
) -> Evidence:
    """Describe subjects by their terms, or by `members`: rows of `subject`, `record` and `fit`.

    They share about this many `examples` from their periods, of which the first subjects get most.
    """
    rows = subjects.with_row_index("row").with_columns(pl.col("row").cast(pl.Int64))
    if members is not None:
        members = members.join(rows["subject", "row"], "subject").sort("record", "row")
    tables = list(_tables(table, rows, members))
    curves = pl.concat(describe_curves(own).with_columns(row=where) for where, own in tables)
    rows = rows.join(curves, "row", "left", maintain_order="left")
    merged = {} if table.concordance is None else table.concordance.merged
    aliases = [merged.get(keys[0]) if len(keys) == 1 else None for keys in rows["keys"].to_list()]
    rows = rows.with_columns(aliases=pl.Series(aliases, dtype=pl.List(pl.String)))
    load = pl.col("documents").cum_sum() - pl.col("documents")
    is_early = (load < MOST_PAIRS) & (load.cum_count() <= MOST_IN_FULL)
    rows = rows.with_columns(in_full=is_early.fill_null(False) & (context is not None))
    if (concordance := table.concordance) is None or rows.is_empty():
        return Evidence(rows.drop("row"), EXAMPLES.to_frame(), RELATED.to_frame())
    found = _search(concordance, rows, members, max(DEPTH, examples) if rows.height == 1 else DEPTH)
    spans = _spans(table, rows)
    chosen = {
        "telling": _telling(found, spans.filter(KIND != "term")),
        "period": spread_over_time(found.best, _quotas(found, rows, examples)),
        "cited": found.cited.join(rows.remove(_LISTS), "row", "semi").filter(
            pl.col("place") < DEPTH
        ),
    }
    related = RELATED.to_frame()
    if context is not None and (full := rows.filter("in_full")).height:
        own = context.own(rows.head(full["row"][-1] + 1))
        chosen["first"] = _first(context, found.holders, spans, own)
        similar = company.similar(context, found.holders, own)
        links = {
            "companion": company.companions(context, found.holders, own),
            "similar": similar.filter(pl.int_range(pl.len()).over("row") < SHOWN_SIMILAR),
            **_successions(table, tables, _rivals(table, rows, similar)),
        }
        parts = [frame.with_columns(relation=pl.lit(name)) for name, frame in links.items()]
        related = pl.concat(parts, how="diagonal").select(
            pl.lit(rows["subject"]).gather(pl.col("row")),
            *("relation", ("term:" + pl.col("key")).alias("other"), pl.col("term").alias("name")),
            *("start", "end"),
        )
    return Evidence(rows.drop("row"), _describe(concordance, rows, chosen), related)


def only_curves(table: TermTable, subjects: pl.DataFrame) -> Evidence:
    """The evidence for terms of the table, without a look at their documents."""
    rows = table.take(table.rows_of(subjects.select(NAME).to_series().to_list()))
    described = subjects.select(SUBJECTS.names()).hstack(describe_curves(rows))
    return Evidence(described.with_columns(in_full=False), EXAMPLES.to_frame(), RELATED.to_frame())


def _tables(
    table: TermTable, rows: pl.DataFrame, members: pl.DataFrame | None
) -> Iterator[tuple[pl.Series, TermTable]]:
    """Rows of subjects, and their counts. Without documents, a group's first term stands for it."""
    concordance, rows = table.concordance, rows.remove(_LISTS)
    if concordance is not None and members is not None:
        names = rows["subject"].to_list()
        yield rows["row"], tabulate_documents(concordance, members.rename({"row": "group"}), names)
        return
    key = pl.col("keys").list.first()
    is_counted = key.is_in(table.terms["key"].implode()) & (
        (pl.col("keys").list.len() == 1) | (concordance is None)
    )
    counted, others = rows.filter(is_counted), rows.remove(is_counted)
    yield counted["row"], table.take(table.rows_of(counted.select(key).to_series().to_list()))
    if concordance is not None and others.height:
        yield others["row"], concordance.tabulate(others["keys"].to_list(), list(others["subject"]))


def _search(
    concordance: Concordance, rows: pl.DataFrame, members: pl.DataFrame | None, depth: int
) -> Found:
    corpus, in_full = concordance.corpus, rows["in_full"].to_numpy()
    cited = corpus.metadata("citations").filter(pl.col("citations") > 0)
    citations = np.zeros(corpus.summary.read, np.int64)
    citations[cited["record"]] = cited["citations"].clip(0, 2**30)
    if members is not None:
        fits = (1000 * members["fit"].clip(0, 1).fill_null(0)).cast(pl.Int16)
        given = Members(*(each.to_numpy() for each in (members["record"], members["row"], fits)))
        return search(concordance, given, in_full, citations, depth)
    # Only the first of a cluster's or an era's terms tell what it is.
    keys = pl.when(_LISTS).then(pl.col("keys").list.head(TELLING_TERMS)).otherwise("keys")
    matcher = concordance._matcher(rows.select(keys).to_series().to_list())
    return search(concordance, matcher, in_full, citations, depth)


def _spans(table: TermTable, rows: pl.DataFrame) -> pl.DataFrame:
    """Each subject's `start` and `end` as indices of periods, or null."""
    labels = table.periods["period"]
    places = pl.col("start", "end").replace_strict(labels, range(len(labels)), default=None)
    return rows.select("row", "subject", places.cast(pl.Int64))


def _telling(found: Found, spans: pl.DataFrame) -> pl.DataFrame:
    """The documents of each subject's prime that are most about it."""
    in_prime = pl.col("period").is_between("start", "end").fill_null(True)
    best = found.best.join(spans, "row").filter(in_prime).sort("row", -pl.col("score"), "record")
    return best.filter(pl.int_range(pl.len()).over("row") < TELLING)


def _quotas(found: Found, rows: pl.DataFrame, total: int) -> NDArray[np.int64]:
    """How many examples each subject gets, in inverse proportion to its rank, as far as it has
    them. None gets fewer than `DEPTH`, unless it stands alone."""
    has_curve = rows["documents"].is_not_null().to_numpy()
    if rows.height == 1:
        return total * has_curve
    available = np.bincount(found.best["row"], minlength=rows.height) * has_curve
    levels = np.geomspace(1, 1e6, 60)[:, None] / (has_curve.cumsum() + 100)
    quotas = np.minimum(np.maximum(levels.astype(np.int64), DEPTH), available)
    return quotas[max((quotas.sum(axis=1) <= total).sum() - 1, 0)]


def _first(
    context: Context, holders: pl.DataFrame, spans: pl.DataFrame, own: NDArray
) -> pl.DataFrame:
    """The earliest documents about each subject, in the sense that it has in its prime, or else
    in the span of time that has most of its documents."""
    holders = holders.join(spans.drop("subject"), "row").with_columns(
        context.documents["span"].gather(holders["record"])
    )
    sizes = holders.group_by("row", "span").len().sort("len", "span").unique("row", keep="last")
    fullest = pl.col("span") == pl.col("row").replace_strict(sizes["row"], sizes["span"])
    typical = holders.filter(pl.col("period").is_between("start", "end").fill_null(fullest))
    about = holders.filter(pl.col("score") >= ABOUT)
    # It begins with a document that is surely in that sense. After that, a likely one will do.
    about = about.with_columns(fit=company.sense(context, about, typical, own))
    start = pl.col("period").filter(pl.col("fit") >= SURE_SENSE).min().over("row")
    about = about.filter(pl.col("period") >= start, pl.col("fit") >= 0)
    earliest = about.sort("row", "period", -pl.col("score"), "record")
    return earliest.filter(pl.int_range(pl.len()).over("row") < DEPTH)


def _rivals(table: TermTable, rows: pl.DataFrame, similar: pl.DataFrame) -> pl.DataFrame:
    """The close pairs in which neither is a mere word of the field, like "loss" or "module"."""
    in_titles = pl.col("titles") / pl.col("documents")
    is_named = in_titles.is_between(IN_TITLES, 1, closed="left").fill_null(False)
    words = table.terms.filter(pl.col("plain") & ~is_named | ~pl.col("subject"))["key"].implode()
    mere = rows.filter(KIND == "term", NAME.is_in(words))
    close = similar.filter(pl.col("cosine") >= LEAST_RIVALRY, ~pl.col("key").is_in(words))
    return close.join(mere, "row", "anti", maintain_order="left")


def _successions(
    table: TermTable, tables: list[tuple[pl.Series, TermTable]], similar: pl.DataFrame
) -> dict[str, pl.DataFrame]:
    """Of the `similar` terms, those that a subject passed and those that passed it."""
    keys = similar["key"].unique().sort()
    others = table.take(table.rows_of(keys.to_list()))
    theirs = _evidence_of_use(others)[:, keys.search_sorted(similar["key"])]
    places = np.concatenate([rows for rows, _ in tables])
    wanted = [(own, np.isin(rows, similar["row"].unique())) for rows, own in tables]
    places = places[np.concatenate([mask for _, mask in wanted])]
    ours = np.concatenate([_evidence_of_use(own.take(mask)) for own, mask in wanted], axis=1)
    ours = ours[:, np.argsort(places)[np.searchsorted(np.sort(places), similar["row"])]]
    found = {}
    for name, pair in {"predecessor": (theirs, ours), "successor": (ours, theirs)}.items():
        period = crossings(*pair)
        passed = similar.with_columns(start=table.periods["period"].gather(period)).filter(
            period >= 0
        )
        found[name] = passed.filter(pl.int_range(pl.len()).over("row") < SHOWN_SUCCESSIONS)
    return found


def _evidence_of_use(table: TermTable) -> NDArray[np.float32]:
    return np.array([table.documents, table.document_exposure], np.float32)


def _describe(
    concordance: Concordance, rows: pl.DataFrame, chosen: dict[str, pl.DataFrame]
) -> pl.DataFrame:
    """The chosen documents with their roles, each quoted where its subject stands."""
    examples = pl.concat(
        frame.select("row", "record", role=pl.lit(role)) for role, frame in chosen.items()
    )
    records = concordance.corpus.records(examples["record"].unique().sort())
    examples = examples.join(records, "record", maintain_order="left")
    names = [
        [
            *terms[:TELLING_TERMS],
            *(each for key in keys for each in concordance.merged.get(key, [key])),
        ]
        for keys, terms in rows.select(pl.col("keys").list.head(4 * TELLING_TERMS), "terms").rows()
    ]
    return (
        examples.hstack(quote(examples, names))
        .with_columns(
            subject=pl.lit(rows["subject"]).gather(pl.col("row")),
            date=pl.coalesce(pl.col("year").cast(pl.String), "period"),
            opening=pl.when(role="telling").then(pl.col("abstract").str.head(OPENING)),
            authors=pl.col("authors").list.first()
            + pl.when(pl.col("authors").list.len() > 1)
            .then(pl.lit(" et al."))
            .otherwise(pl.lit("")),
        )
        .select(EXAMPLES.names())
        .cast(EXAMPLES)
    )
