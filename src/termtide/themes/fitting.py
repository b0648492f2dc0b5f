"""The costly stage of themes: all that is found before the user's rules apply."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy import sparse

from termtide.concordance.matching import Matcher
from termtide.concordance.tokens import TokenShard
from termtide.errors import NotEnoughData
from termtide.settings import ThemeSettings
from termtide.store import stage
from termtide.terms import Concordance, TermTable
from termtide.themes.communities import Labels, link_neighbours
from termtide.themes.embedding import Embeddings
from termtide.themes.evolution import cut_spans, divide_spans, trace_evolution
from termtide.themes.naming import Division, make_namer, name_groups
from termtide.themes.partition import Space, centres, cosines, find_consensus, structure
from termtide.themes.vectors import (
    Dense,
    Sample,
    Sparse,
    count_in,
    draw_sample,
    latent_vectors,
    unit,
    weigh,
)
from termtide.workers import Workers, one_blas_thread

FEWEST_DOCUMENTS = 30
STRUCTURE = 1.07
"""The least `structure` at which documents have themes. Words at random give 0.9 to 1."""
MODEL_WORTH = 30
"""A model's vector weighs as much as this many of a document's terms, so most in a short text."""
UNPLACED = -1
"""The group of a document that shares no term with any theme."""


@dataclass(frozen=True, eq=False)
class Groups:
    """The documents in groups, numbered from 0. Where there is no structure, there is one."""

    groups: pl.DataFrame
    """A row per group: `group`, `label`, `stability`."""
    documents: pl.DataFrame
    """A row per document: `record`, `group`, and the cosine with which it `fit`s its group."""
    terms: pl.DataFrame
    """Each `group`'s leading terms: `key`, `term`, `score`, `home`."""
    together: NDArray[np.float32]
    """The sampled documents that hold each two rows of `terms`."""
    homes: pl.DataFrame
    """The `group` that each term, by its `key`, describes best."""
    spans: pl.DataFrame
    links: pl.DataFrame
    sampled: int
    has_structure: bool


@stage("Finding themes", ignoring=("theme_rules",))
def group_documents(
    table: TermTable, eras: list[int], embeddings: Embeddings | None, *, settings: ThemeSettings
) -> Groups:
    """Find groups in a sample, and put every other document in the one that it fits best.

    `eras` are the rows of the periods at which eras start.
    """
    concordance = table.concordance
    assert concordance is not None
    sample = draw_sample(table, concordance, settings.theme_sample)
    size, needed = sample.documents.height, max(FEWEST_DOCUMENTS, 3 * (settings.themes or 0))
    if size < needed:
        raise NotEnoughData(
            f"{settings.themes or ''} themes need {needed} documents that have terms in common, "
            f"and there are {size}.".strip().capitalize()
        )
    rng, workers = np.random.default_rng(settings.seed), Workers(settings.threads)
    with one_blas_thread():
        has_structure, vectors = structure(sample, rng) >= STRUCTURE, sample.vectors
        points = latent_vectors(vectors, rng)
        if embeddings is not None:
            vectors, points = _with_meanings(sample, points, embeddings)
        space = Space(vectors, link_neighbours(points, workers))
        wanted = settings.themes or (None if has_structure else 1)
        labels, stability = find_consensus(space, rng, wanted, workers)
        count, namer = int(labels.max()) + 1, make_namer(sample, table)
        sizes = np.bincount(sample.documents["period"], minlength=table.periods.height)
        starts = cut_spans(sizes, eras)
        divisions = [Division(np.arange(size), labels), *divide_spans(sample, labels, starts)]
        leading = namer.leading(divisions)
        scores, terms = namer.score(divisions[0])[0], leading[0]
        spans, links = trace_evolution(sample, points, table.periods, starts, divisions, leading)
        documents = _place_documents(concordance, sample, space, labels)
    held = sample.occurrences[:, terms["column"].to_numpy()].sign()
    homes = namer.terms.select("key", group=scores.argmax(axis=0)).filter(scores.max(axis=0) > 0)
    return Groups(
        pl.DataFrame(
            {"group": range(count), "label": name_groups(terms, count), "stability": stability}
        ),
        documents,
        terms.select("group", "key", "term", "score", "home"),
        (held.T @ held).toarray(),
        homes,
        spans,
        links,
        size,
        has_structure and count > 1,
    )


def _with_meanings(sample: Sample, points: Dense, embeddings: Embeddings) -> tuple[Sparse, Dense]:
    """The sample's vectors and points, each joined with the model's vector."""
    rows = np.searchsorted(embeddings.records, sample.documents["record"].to_numpy())
    meanings = embeddings.vectors[rows].astype(np.float32)
    meanings = unit(meanings - meanings.mean(axis=0))
    terms = np.diff(sample.vectors.indptr).astype(np.float32)[:, None]
    own, models = (np.sqrt(worth / (terms + MODEL_WORTH)) for worth in (terms, MODEL_WORTH))
    vectors = sparse.hstack([sample.vectors * own, Sparse(meanings * models)], "csr")
    return vectors, np.hstack([points * own, meanings * models])


def _place_documents(
    concordance: Concordance, sample: Sample, space: Space, labels: Labels
) -> pl.DataFrame:
    fits = cosines(space.vectors, labels)[np.arange(len(labels)), labels]
    sampled = sample.documents.select("record", group=labels, fit=fits)
    others = concordance.workers.map(
        _place_shard,
        concordance.shards,
        sampled=sampled["record"].to_numpy(),
        matcher=sample.matcher,
        weights=sample.terms["weight"].to_numpy(),
        centres=centres(sample.vectors, labels).T.copy(),
    )
    return pl.concat([sampled, *others]).sort("record")


def _place_shard(
    shard: TokenShard, sampled: NDArray[np.int64], matcher: Matcher, weights: Dense, centres: Dense
) -> pl.DataFrame:
    chosen = np.flatnonzero(~np.isin(shard.record, sampled, kind="table"))
    fits = weigh(*count_in(shard, matcher, chosen), weights) @ centres
    groups = np.where(fits.any(axis=1), fits.argmax(axis=1), UNPLACED)
    return pl.DataFrame({"record": shard.record[chosen], "group": groups, "fit": fits.max(axis=1)})
