"""Which bursts form a topic, and which of them speak for it, before any rule of the user's."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from termtide.bursts import Detection
from termtide.bursts.curves import spans_of
from termtide.bursts.repeats import COMPARED, Wording
from termtide.settings import BurstSettings
from termtide.terms import TermTable
from termtide.topics.arranging import arrange
from termtide.topics.cooccurrence import Cooccurrence
from termtide.topics.documents import TopicDocuments
from termtide.topics.joining import join_bursts


@dataclass(frozen=True, eq=False)
class Groups:
    """What `group_bursts` finds."""

    bursts: pl.DataFrame
    """A row per burst of the detection. `lead` is the burst that leads its group, if any, and
    `rank` is the strength that it gives a topic. `merit` is positive for the bursts that define a
    group, and highest for the most telling. `acronym` is the key of its term's acronym."""
    documents: TopicDocuments
    """Of the topics as they are without rules."""


def group_bursts(table: TermTable, detection: Detection, *, settings: BurstSettings) -> Groups:
    """Group the strongest bursts by the documents that they share."""
    found = detection.bursts
    if settings.topic_grouping == "hierarchical":
        bursts = found.head(COMPARED)
        groups = _cluster(table, bursts, settings)
    else:
        bursts = found.drop_nulls("original")
        groups = join_bursts(table, bursts, settings)
    groups = groups.with_columns(bursts["burst"], lead=bursts["burst"].gather(groups["lead"]))
    acronyms = dict(
        table.terms.drop_nulls("stands_for").sort("documents", "key")["stands_for", "key"].rows()
    )
    groups = (
        found.drop("rank")
        .join(groups, on="burst", how="left", maintain_order="left")
        .select(
            "lead",
            "merit",
            rank=pl.coalesce("rank", "strength"),
            acronym=pl.col("key").replace_strict(acronyms, default=None, return_dtype=pl.String),
        )
    )
    topics = arrange(table, found.drop("rank").hstack(groups), [], settings)
    return Groups(groups, TopicDocuments.of(table, topics))


def _cluster(table: TermTable, bursts: pl.DataFrame, settings: BurstSettings) -> pl.DataFrame:
    """Average linkage on the cosine of the terms' documents, whenever they were written."""
    from scipy.cluster.hierarchy import fcluster, linkage

    always = np.ones_like(spans_of(bursts, table))
    wording = Wording.of(table, bursts, always)
    clusters = np.ones(len(bursts))
    if len(bursts) > 1:
        cosine = Cooccurrence.of(table, bursts["key"].to_list(), always, wording).cosine
        tree = linkage(np.maximum(1 - cosine[np.triu_indices(len(bursts), 1)], 0), "average")
        clusters = fcluster(tree, 1 - settings.topic_similarity, "distance")
    _, strongest, place = np.unique(clusters, return_index=True, return_inverse=True)
    strength = bursts["strength"].to_numpy()
    merit = wording.promote(strength, wording.nested & (clusters[:, None] == clusters))
    return pl.DataFrame({"lead": strongest[place], "merit": merit, "rank": strength})
