"""Who stands behind a subject. `subjects` has a row for each `record` of each `number`."""

import polars as pl

from termtide.actors.describing import KINDS, Actors

FEWEST_DOCUMENTS = 3
LEAST_RATIO = 1.25
FALSE_DISCOVERIES = 0.05
LISTED = 10
CARRIED = 0.5
"""One team carries a subject if one author signed more than this fraction of its documents."""
FEWEST_CARRIED = 4


def subject_actors(actors: Actors, subjects: pl.DataFrame) -> pl.DataFrame:
    """The actors that supply clearly more of each subject than expected, by their excess.

    Rows of `number`, `kind`, `name`, `documents`, `expected` (from the actor's part of all
    documents in the subject's own periods), and its part of the subject's `earlier` and `later`
    half.
    """
    dated = subjects.select("number", "record").join(actors.documents, "record")
    period = pl.col("period")
    # The later half starts with the period that leaves the halves most alike.
    middle = period.rank("average").over("number") > (pl.len().over("number") + 1) / 2
    dated = dated.select("number", "record", "period", later=middle)
    kinds = actors.actors["kind"].unique(maintain_order=True).to_list() or list(KINDS)
    found = pl.concat(_suppliers(actors, dated, kind) for kind in kinds)
    return found.sort("number", maintain_order=True)


def _suppliers(actors: Actors, dated: pl.DataFrame, kind: str) -> pl.DataFrame:
    from scipy.special import bdtrc

    listed = actors.actors.with_row_index("actor").filter(kind=kind)
    members = actors.members.join(listed, "actor", "semi")
    known = actors.documents.join(members, "record", "semi")
    dated = dated.join(known, "record", "semi")
    tested = listed.filter(pl.col("documents") >= FEWEST_DOCUMENTS)
    members = members.join(tested, "actor", "semi")
    rates = (
        dated.group_by("number", "period")
        .len("held")
        .join(known.group_by("period").len("known"), "period")
        .select("number", "period", rate=pl.col("held") / pl.col("known"))
    )
    halves = {"earlier": (~pl.col("later")).sum(), "later": pl.col("later").sum()}
    pairs = (
        dated.join(members, "record")
        .group_by("number", "actor")
        .agg(documents=pl.len().cast(pl.Int64), **halves)
        .filter(pl.col("documents") >= FEWEST_DOCUMENTS)
    )
    expected = (
        pairs.select("number", "actor")
        .join(members.join(known, "record").group_by("actor", "period").len(), "actor")
        .join(rates, ["number", "period"])
        .sort("period")
        .group_by("number", "actor")
        .agg(expected=pl.col("len").dot("rate").round(6))
    )
    pairs = (
        pairs.join(expected, ["number", "actor"])
        .join(tested.select("actor", "kind", "name", total="documents"), "actor")
        .join(dated.group_by("number").agg(**halves), "number", suffix="_all")
    )
    found, total, by_chance = (
        pairs[name].to_numpy() for name in ("documents", "total", "expected")
    )
    # A binomial test, and Benjamini and Hochberg's rule within each subject.
    p = pl.col("p")
    passes = p <= FALSE_DISCOVERIES * p.rank("max") / tested.height
    return (
        pairs.with_columns(p=bdtrc(found - 1, total, (by_chance / total).clip(0, 1)))
        .filter((p <= p.filter(passes).max()).over("number"))
        .filter(pl.col("documents") >= LEAST_RATIO * pl.col("expected"))
        .sort("number", pl.col("expected") - pl.col("documents"), "actor")
        .filter(pl.int_range(pl.len()).over("number") < LISTED)
        .select(
            *("number", "kind", "name", "documents", "expected"),
            *((pl.col(half) / pl.col(f"{half}_all")).fill_nan(None) for half in halves),
        )
    )


def find_teams(actors: Actors, subjects: pl.DataFrame) -> pl.DataFrame:
    """A row per subject that has authors: its `number`, its `authored` documents, its `teams`, and
    the `team` that carries it (that author's name, or null) with its `team_documents`.

    A document belongs to the team of whichever of its authors wrote most on the subject.
    """
    authors = actors.actors.with_row_index("actor").filter(kind="author").select("actor", "name")
    teams = (
        subjects.select("number", "record", size=pl.len().over("number"))
        .join(actors.members.join(authors, "actor", "semi"), "record")
        .with_columns(signed=pl.len().over("number", "actor").cast(pl.Int64))
        .sort(-pl.col("signed"), "actor")
        .unique(["number", "record"], keep="first", maintain_order=True)
        .group_by("number")
        .agg(
            pl.col("actor", "signed", "size").first(),
            authored=pl.len().cast(pl.Int64),
            teams=pl.col("actor").n_unique().cast(pl.Int64),
        )
    )
    signed = pl.col("signed")
    carries = (signed > CARRIED * pl.col("size")) & (signed >= FEWEST_CARRIED)
    return (
        teams.join(authors, "actor")
        .sort("number")
        .select(
            *("number", "authored", "teams"),
            team=pl.when(carries).then("name"),
            team_documents=pl.when(carries).then(signed),
        )
    )
