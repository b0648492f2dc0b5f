"""The documents behind each subject, looked up once so that no later step needs the corpus."""

from dataclasses import dataclass

import polars as pl

from termtide.analysis import subjects as kinds
from termtide.lifecycles import Eras, Lifecycles
from termtide.store import stage
from termtide.terms import TermTable
from termtide.topics import Bursts

TERM_EXAMPLES = 3
GROUP_EXAMPLES = 5
TELLING_TERMS = 8
OPENING = 300
LENGTH = 220
LEAD_IN = 80
SEARCHED = 4_000
"""How far into an untitled text to look for the passage to quote."""

_FIELDS = ("period", "date", "id", "title", "opening", "text", "venue", "doi")
_IS_TERM = pl.col("subject").str.starts_with("term:")


@dataclass(frozen=True, eq=False)
class Evidence:
    """Some subjects and their example documents."""

    subjects: pl.DataFrame
    """See `termtide.analysis.subjects`."""
    examples: pl.DataFrame
    """Each subject's most telling documents, best first: `subject`, `period`, `date`, `id`,
    `title`, `opening` (for groups), `text` (the title, or else a passage), `venue` and `doi`."""


@stage("Finding example documents")
def term_evidence(
    table: TermTable, lifecycles: Lifecycles | None, eras: Eras | None, bursts: pl.DataFrame | None
) -> Evidence:
    """The evidence for all that does not depend on the topics."""
    groups = kinds.standing_groups(lifecycles, eras, bursts)
    bursting = [] if bursts is None else [bursts["key"].head(kinds.FEATURED_BURSTS)]
    terms = kinds.page_terms(table, kinds.members_of(groups)["key"], *bursting)
    return _search(table, pl.concat([groups, kinds.term_subjects(terms)]))


def topic_subjects(bursts: Bursts | None, known: Evidence) -> pl.DataFrame:
    """The leading topics, and those of their terms that are not `known`. No label is among this,
    so their evidence holds when a topic is renamed."""
    if bursts is None:
        return kinds.SUBJECTS.to_frame()
    listed = bursts.topics.filter((pl.col("topic") <= kinds.LISTED_TOPICS) | pl.col("drawn"))
    topics = kinds.groups_of(listed, bursts.members.filter("counted"), "topic")
    terms = kinds.term_subjects(kinds.members_of(topics))
    return pl.concat([topics, terms.join(known.subjects, "subject", "anti", maintain_order="left")])


@stage("Finding the topics' documents")
def find_evidence(table: TermTable, subjects: pl.DataFrame) -> Evidence:
    """Search the table's documents, if it has any, for these subjects."""
    return _search(table, subjects)


def _search(table: TermTable, subjects: pl.DataFrame) -> Evidence:
    if table.concordance is None or subjects.is_empty():
        return Evidence(subjects, pl.DataFrame(schema=dict.fromkeys(("subject", *_FIELDS), str)))
    places = {label: place for place, label in enumerate(table.periods["period"])}
    spans = [
        (places.get(start, 0), places.get(end, len(places) - 1))
        for start, end in subjects["start", "end"].rows()
    ]
    # A topic is all of its terms, but only the first of a cluster's or an era's tell what it is.
    count = pl.when(pl.col("subject").str.starts_with("topic:")).then(kinds.MOST_MEMBERS)
    telling = subjects.with_columns(
        pl.col("keys", "terms").list.head(count.otherwise(TELLING_TERMS))
    )
    found = table.concordance.examples(telling["keys"].to_list(), GROUP_EXAMPLES, spans)
    found = telling["subject", "terms"][found["group"]].with_columns(found["record"])
    found = found.filter(~_IS_TERM | (pl.int_range(pl.len()).over("subject") < TERM_EXAMPLES))
    records = table.concordance.corpus.records(found["record"].unique()).with_columns(
        date=pl.coalesce(pl.col("year").cast(pl.String), "period"),
        text=pl.coalesce("title", "abstract", pl.col("id").cast(pl.String)).str.head(SEARCHED),
    )
    rows = _quoted(found.join(records, on="record", maintain_order="left"))
    opening = pl.when(~_IS_TERM).then(pl.col("abstract").str.head(OPENING))
    return Evidence(subjects, rows.with_columns(opening=opening).select("subject", *_FIELDS))


def _quoted(rows: pl.DataFrame) -> pl.DataFrame:
    """Cut each `text` to its start or, without a title, to where one of `terms` first stands."""
    rows = rows.with_row_index()
    parts = pl.col("text").str.to_lowercase().str.splitn(pl.col("terms").str.to_lowercase(), 2)
    place = pl.when(parts.struct[1].is_not_null()).then(parts.struct[0].str.len_chars())
    starts = (
        rows.filter(pl.col("title").is_null(), pl.col("text").str.len_chars() > LENGTH)
        .explode("terms")
        .select("index", place=place.cast(pl.Int64))
        .group_by("index")
        .agg(start=(pl.col("place").min() - LEAD_IN).clip(0))
    )
    start = pl.col("start").fill_null(0)
    text = pl.col("text").str.slice(start)
    text = pl.when(start > 0).then(text.str.replace(r"^(\S{0,30}\s)?", "… ")).otherwise(text)
    cut = text.str.head(LENGTH).str.replace(r"(\s\S{0,30})?$", " …")
    return rows.join(starts, on="index", how="left", maintain_order="left").with_columns(
        text=pl.when(text.str.len_chars() > LENGTH).then(cut).otherwise(text)
    )
