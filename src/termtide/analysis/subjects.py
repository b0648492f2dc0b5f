"""The subjects that a report describes: terms, and clusters, eras, bursts and topics of them.

A frame of subjects has the columns of `SUBJECTS`. `subject` names one, as in `term:lasso`, `era:2`
or `cluster:6:1`. Its `keys` and `terms` come the most telling first, and `start` and `end` are the
periods that its documents should come from, or null for all.
"""

from itertools import compress

import numpy as np
import polars as pl

from termtide.lifecycles import Eras, Lifecycles
from termtide.terms import TermTable

SUBJECTS = pl.Schema(
    {"subject": pl.String}
    | dict.fromkeys(("keys", "terms"), pl.List(pl.String))
    | dict.fromkeys(("start", "end"), pl.String)
)
LISTED_BURSTS = 200
LISTED_TOPICS = 120
MOST_MEMBERS = 1_000
MOST_TERMS = 8_000
MOST_CELLS = 1_000_000
MOST_POINTS = 120_000
"""How many points of curves one figure may draw."""
LEADING_TERMS = 12
FEATURED_BURSTS = 1_000


def candidate_partitions(result: Lifecycles) -> list[Lifecycles]:
    """The result itself, then its best other numbers of clusters, as far as a page has room."""
    others = [k for k in result.candidates if k != result.k][: 2 + result.settings.uses_kmeans]
    room = MOST_POINTS // result.table.periods.height - result.k
    return [result, *map(result.with_clusters, compress(others, np.cumsum(others) <= room))]


def standing_groups(
    lifecycles: Lifecycles | None, eras: Eras | None, bursts: pl.DataFrame | None
) -> pl.DataFrame:
    """The clusters, eras and strongest bursts, none of which depends on the topics."""
    groups = [
        groups_of(partition.clusters, partition.members, "cluster", f"cluster:{partition.k}")
        for partition in ([] if lifecycles is None else candidate_partitions(lifecycles))
    ]
    if eras is not None:
        groups.append(groups_of(eras.eras, eras.terms, "era"))
    if bursts is not None:
        listed = bursts.head(LISTED_BURSTS).with_row_index("burst", 1)
        groups.append(groups_of(listed, listed, "burst"))
    return pl.concat([SUBJECTS.to_frame(), *groups])


def groups_of(rows: pl.DataFrame, members: pl.DataFrame, by: str, prefix: str = "") -> pl.DataFrame:
    """The subjects that the column `by` numbers in both frames."""
    lists = members.group_by(by).agg(pl.col("key", "term").head(MOST_MEMBERS).name.suffix("s"))
    return (
        rows.select(by, "start", "end")
        .join(lists, on=by, how="left", maintain_order="left")
        .select(
            pl.format(f"{prefix or by}:{{}}", by).alias("subject"),
            pl.col("keys", "terms").fill_null([]),
            pl.col("start", "end").cast(pl.String),
        )
    )


def term_subjects(terms: pl.DataFrame) -> pl.DataFrame:
    """A subject for each row of `key` and `term`."""
    return terms.select(
        subject="term:" + pl.col("key"),
        keys=pl.concat_list("key"),
        terms=pl.concat_list("term"),
        **dict.fromkeys(("start", "end"), pl.lit(None, pl.String)),
    )


def members_of(groups: pl.DataFrame) -> pl.DataFrame:
    """The `key` and `term` of the groups' members, once each, every group's leading ones first."""
    place = pl.int_range(pl.len()).over("subject").clip(upper_bound=LEADING_TERMS)
    members = groups.explode("keys", "terms", empty_as_null=False).sort(place, maintain_order=True)
    return members.select(key="keys", term="terms").unique("key", keep="first", maintain_order=True)


def page_terms(table: TermTable, *featured: pl.Series) -> pl.DataFrame:
    """As many terms as a page has room for: the featured keys, then the commonest selected."""
    common = table.terms.sort("selected", "documents", descending=True, maintain_order=True)
    keys = pl.concat([*featured, common["key"].head(MOST_TERMS)]).unique(maintain_order=True)
    room = min(MOST_TERMS, MOST_CELLS // table.periods.height)
    named = keys.to_frame("key").join(table.terms, on="key", maintain_order="left")
    return named.select("key", "term").head(room)
