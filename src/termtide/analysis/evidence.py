"""What the documents say of some subjects.

Nothing that is found for a subject depends on which others are looked up with it.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field, fields, replace
from typing import Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from termtide.actors import Actors, subject_actors
from termtide.analysis.context import Context, companions
from termtide.analysis.describing import EARLIER_DOCUMENTS, Described, numbered
from termtide.analysis.passages import quote
from termtide.analysis.story import find_links, first_documents
from termtide.analysis.subjects import ACTORS, IS_LIST, KIND
from termtide.concordance.search import Found, Members
from termtide.store import stage
from termtide.terms import Concordance, TermTable

DEPTH = 3
"""The most documents that are kept of one period, and of the most cited."""
FEWEST = 2
TELLING = 5
TELLING_TERMS = 8
OPENING = 300
MOST_SIGNED = 300_000
"""Who writes on subjects is found until their documents add up to this."""

_DOCUMENT = ("period", "date", "id", "title", "opening", "authors", "venue", "doi")
EXAMPLES = pl.Schema(
    dict.fromkeys(("subject", "role", *_DOCUMENT, "mention", "passage"), pl.String)
    | {"citations": pl.Int64}
)
RELATED = pl.Schema(
    dict.fromkeys(("subject", "relation", "other", "name", "start", "end"), pl.String)
)
SUPPLIERS = pl.Schema(
    dict.fromkeys(("subject", "kind", "name"), pl.String)
    | {"documents": pl.Int64}
    | dict.fromkeys(("expected", "earlier", "later"), pl.Float64)
)


@dataclass(frozen=True, eq=False)
class Evidence:
    """Some subjects, and what their documents say. `Profiles` explains the frames."""

    subjects: pl.DataFrame
    examples: pl.DataFrame = field(default_factory=EXAMPLES.to_frame)
    related: pl.DataFrame = field(default_factory=RELATED.to_frame)
    actors: pl.DataFrame = field(default_factory=SUPPLIERS.to_frame)

    @classmethod
    def joined(cls, parts: Iterable[Self]) -> Self:
        frames = zip(*([getattr(part, f.name) for f in fields(cls)] for part in parts), strict=True)
        return cls(*(pl.concat(frame, how="diagonal_relaxed") for frame in frames))

    def of(self, subjects: Iterable[str]) -> Self:
        """The rows of these subjects."""
        wanted = pl.col("subject").is_in(list(subjects))
        return replace(self, **{f.name: getattr(self, f.name).filter(wanted) for f in fields(self)})


@stage("Reading the subjects' documents")
def find_evidence(
    table: TermTable,
    context: Context | None,
    described: Described,
    *,
    examples: int,
    actors: Actors | None = None,
) -> Evidence:
    """The subjects share about this many `examples` from their periods, of which the first get
    most. With `actors`, it also finds who writes on each."""
    rows, members = numbered(described.subjects), described.members
    if (concordance := table.concordance) is None or rows.is_empty():
        return Evidence(described.subjects)
    found = _search(concordance, rows, members, max(DEPTH, examples) if rows.height == 1 else DEPTH)
    spans = _spans(table, rows)
    chosen = {
        "telling": found.telling(spans.remove(KIND.is_in(["term", *ACTORS])), TELLING),
        "period": _spread_over_time(found.best, _quotas(found, rows, examples)),
        "cited": found.cited.join(rows.filter("in_full"), "row", "semi").filter(
            pl.col("place") < DEPTH
        ),
    }
    links: dict[str, pl.DataFrame] = {}
    if context is not None and (full := rows.filter("in_full")).height:
        own = context.own(rows.head(full["row"][-1] + 1))
        if members is None:
            chosen["first"] = first_documents(context, found.holders, spans, own)
            links = find_links(table, context, rows, found.holders, own)
        else:
            counts = context.cooccurrence(found.holders, len(own))
            links = {"companion": companions(context, counts, np.zeros_like(own))}
    name = pl.lit(rows["subject"]).gather(pl.col("row"))
    other = {"subject": name, "other": "term:" + pl.col("key"), "name": pl.col("term")}
    related = [frame.with_columns(**other, relation=pl.lit(kind)) for kind, frame in links.items()]
    suppliers = SUPPLIERS.to_frame()
    if actors is not None and actors.actors.height:
        signed = found.holders.join(rows.filter(EARLIER_DOCUMENTS < MOST_SIGNED), "row", "semi")
        suppliers = subject_actors(actors, signed.select("record", number="row"))
        suppliers = suppliers.rename({"number": "row"}).with_columns(name)
    return Evidence(
        described.subjects,
        _describe(concordance, rows, chosen),
        pl.concat([RELATED.to_frame(), *related], how="diagonal").select(RELATED.names()),
        suppliers.select(SUPPLIERS.names()),
    )


def _search(
    concordance: Concordance, rows: pl.DataFrame, members: pl.DataFrame | None, depth: int
) -> Found:
    in_full = rows["in_full"].to_numpy()
    if members is not None:
        fits = (1000 * members["fit"].clip(0, 1).fill_null(0)).cast(pl.Int16)
        given = Members(*(each.to_numpy() for each in (members["record"], members["row"], fits)))
        return concordance.search(given, in_full, depth)
    # Only the first of a cluster's or an era's terms tell what it is.
    keys = pl.when(IS_LIST).then(pl.col("keys").list.head(TELLING_TERMS)).otherwise("keys")
    matcher = concordance.matcher(rows.select(keys).to_series().to_list())
    return concordance.search(matcher, in_full, depth)


def _spans(table: TermTable, rows: pl.DataFrame) -> pl.DataFrame:
    """Each subject's `start` and `end` as indices of periods, or null."""
    labels = table.periods["period"]
    places = pl.col("start", "end").replace_strict(labels, range(len(labels)), default=None)
    return rows.select("row", "subject", places.cast(pl.Int64))


def _spread_over_time(best: pl.DataFrame, quotas: NDArray[np.int64]) -> pl.DataFrame:
    """Each row's quota of `Found.best`: one from its first period, the best of each of even
    stretches after it, and second and third ones only when every period has its first."""
    counts = best.group_by("row", "place").len("periods").sort("row", "place")
    earlier = (pl.col("periods").cum_sum() - pl.col("periods")).over("row")
    counts = counts.with_columns(left=pl.Series(quotas[counts["row"]]) - earlier.cast(pl.Int64))
    turn = pl.int_range(pl.len()).over("row", "place")
    stretch = (turn * (pl.col("left") - 1) / (pl.col("periods") - 1).clip(1)).ceil()
    return (
        best.join(counts.filter(pl.col("left") > 0), ["row", "place"], maintain_order="left")
        .with_columns(stretch=stretch)
        .filter((pl.col("left") > 1) | (turn == 0))
        .sort("score", descending=True, maintain_order=True)
        .unique(["row", "place", "stretch"], keep="first")
        .sort("row", "period", "place")
    )


def _quotas(found: Found, rows: pl.DataFrame, total: int) -> NDArray[np.int64]:
    """How many examples each subject gets, in inverse proportion to its rank, as far as it has
    them. None gets fewer than `FEWEST`, unless it stands alone."""
    has_curve = rows["documents"].is_not_null().to_numpy()
    if rows.height == 1:
        return total * has_curve
    available = np.bincount(found.best["row"], minlength=rows.height) * has_curve
    levels = np.geomspace(1, 1e6, 60)[:, None] / (has_curve.cumsum() + 100)
    quotas = np.minimum(np.maximum(levels.astype(np.int64), FEWEST), available)
    return quotas[max((quotas.sum(axis=1) <= total).sum() - 1, 0)]


def _describe(
    concordance: Concordance, rows: pl.DataFrame, chosen: dict[str, pl.DataFrame]
) -> pl.DataFrame:
    """The chosen documents with their roles, each quoted where its subject stands."""
    examples = pl.concat(
        frame.select("row", "record", role=pl.lit(role)) for role, frame in chosen.items()
    )
    records = concordance.corpus.records(examples["record"].unique().sort())
    examples = examples.join(records, "record", maintain_order="left")
    return (
        examples.hstack(quote(examples, _names(concordance, rows)))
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


def _names(concordance: Concordance, rows: pl.DataFrame) -> pl.DataFrame:
    """Each `row` with each `name` that may stand for it in a text, the likeliest first."""
    terms = rows.select("row", name=pl.col("terms").list.head(TELLING_TERMS)).explode("name")
    keys = rows.select("row", pl.col("keys").list.head(4 * TELLING_TERMS)).explode("keys")
    members = [(row, own) for row, key in keys.rows() for own in concordance.merged.get(key, [key])]
    return terms.vstack(pl.DataFrame(members, terms.schema, orient="row"))
