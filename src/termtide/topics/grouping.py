"""Which bursts form a topic, and which of them speak for it, before any rule of the user's."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from termtide.bursts import Detection
from termtide.bursts.curves import spans_of
from termtide.bursts.repeats import COMPARED, Wording, pairs
from termtide.settings import BurstSettings
from termtide.settings.bursts import NAMING
from termtide.store import stage
from termtide.terms import TermTable
from termtide.topics.arranging import arrange
from termtide.topics.documents import TopicCurves, cooccurrence, trace_topics
from termtide.topics.joining import join_bursts


@dataclass(frozen=True, eq=False)
class Groups:
    """What `group_bursts` finds."""

    bursts: pl.DataFrame
    """A row per burst of the detection. `lead` is the burst that leads its group, if any, and
    `rank` is the strength that it gives a topic. `merit` is positive for the bursts that define a
    group, and highest for the most telling. `whole` completes a term that is a piece of a name."""
    curves: TopicCurves
    """Of the topics as they are without rules."""


@stage("Grouping bursts into topics", ignoring=NAMING)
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
    found = found.drop("rank").join(groups, on="burst", how="left", maintain_order="left")
    found = found.with_columns(rank=pl.coalesce("rank", "strength"))
    counted = map(tuple, arrange(table, found, [], settings)["counted"].to_list())
    curves = trace_topics(table, list(counted), settings.burst_method == "scan")
    return Groups(found.select("lead", "merit", "rank", "whole"), curves)


def _cluster(table: TermTable, bursts: pl.DataFrame, settings: BurstSettings) -> pl.DataFrame:
    """Average linkage on the cosine of the terms' documents, whenever they were written."""
    from scipy.cluster.hierarchy import fcluster, linkage

    always = np.ones_like(spans_of(bursts, table))
    wording = Wording(table, bursts, always)
    clusters = np.ones(len(bursts))
    if len(bursts) > 1:
        shared = cooccurrence(table, bursts, always, wording)[0]
        scale = np.maximum(np.diag(shared), 1) ** -0.5
        cosine = shared * np.outer(scale, scale)
        tree = linkage(np.maximum(1 - cosine[np.triu_indices(len(bursts), 1)], 0), "average")
        clusters = fcluster(tree, 1 - settings.topic_similarity, "distance")
    _, strongest, place = np.unique(clusters, return_index=True, return_inverse=True)
    strength = bursts["strength"].to_numpy()
    related = wording.inside & (clusters[:, None] == clusters) | wording.same
    merit = wording.promote(strength, *pairs(related))
    groups = pl.DataFrame({"lead": strongest[place], "merit": merit, "rank": strength})
    return groups.with_columns(whole=pl.lit(None, pl.String))
