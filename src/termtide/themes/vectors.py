"""Documents as vectors of weighted terms, and the sample in which themes are found."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy import sparse

from termtide.concordance._kernels.phrases import WORD_SHIFT
from termtide.concordance.matching import Matcher
from termtide.concordance.strata import STRATA
from termtide.concordance.tokens import LOTS, TokenShard
from termtide.concordance.vocabulary import Vocabulary
from termtide.terms import Concordance, TermTable

Dense = NDArray[np.float32]
Sparse: TypeAlias = sparse.csr_array

MOST_TERMS = 20_000
TITLE_BONUS = 0.5
PHRASE_WEIGHT = 0.4
"""A phrase counts for less than a word, since its words count too."""
GENERIC_WEIGHT = 0.75
SCALES = (15, 30, 60)
"""Documents are compared in this many leading directions, so broad subjects weigh most."""


@dataclass(frozen=True, eq=False)
class Sample:
    """Some documents, in an order that depends on their texts and periods alone."""

    terms: pl.DataFrame
    """The table's rows for the matrices' columns, with each term's `weight`; how often it stands
    `alone` between function words or punctuation, as nouns do and adjectives do not; and whether it
    is a `compound` of two or three content words."""
    documents: pl.DataFrame
    """`record`, `period` (an index), and how many of the corpus's documents each `stands_for`."""
    occurrences: Sparse
    titles: Sparse
    matcher: Matcher

    @cached_property
    def vectors(self) -> Sparse:
        return weigh(self.occurrences, self.titles, self.terms["weight"].to_numpy())


def draw_sample(table: TermTable, concordance: Concordance, size: int) -> Sample:
    """About `size` documents, with the terms that are common enough to link some of them."""
    documents = table.periods["documents"].to_numpy()
    fractions = sample_fractions(documents, size)
    terms = _weighted_terms(table, concordance.vocabulary, 2 * documents.sum() / size)
    matcher = concordance.matcher([[key] for key in terms["key"]])
    parts = concordance.workers.map(
        _sample_shard,
        concordance.shards,
        matcher=matcher,
        fractions=fractions,
        first_content=concordance.vocabulary.first_content,
    )
    frames, occurrences, titles, words = zip(*parts, strict=True)
    drawn = pl.concat(frames)
    held, order = sparse.vstack(occurrences, "csr"), np.argsort(drawn["lot"].to_numpy())
    order = order[(held @ terms["weight"].to_numpy())[order] > 0]
    uses = pl.concat(words).group_by("word").agg(pl.all().sum())
    split = pl.when(words=1).then(pl.concat_list("key")).otherwise(pl.col("key").str.split(" "))
    vocabulary, ends = concordance.vocabulary, terms.select(split).to_series().list
    function_words = vocabulary.keys[: vocabulary.first_content].to_list()
    has_link = ends.eval(pl.element().is_in(function_words)).list.any()

    def rate(word: pl.Series, side: str) -> pl.Series:
        rates = (uses[side] + 1) / (uses["uses"] + 2)
        numbers = pl.Series(vocabulary.numbers_of(word))
        return numbers.replace_strict(uses["word"], rates, default=0.5)

    return Sample(
        terms.with_columns(
            alone=rate(ends.first(), "opens") * rate(ends.last(), "closes"),
            compound=pl.col("words").is_between(2, 3) & ~has_link,
        ),
        drawn.select("record", "period", stands_for=1 / fractions[drawn["period"]])[order],
        held[order],
        sparse.vstack(titles, "csr")[order],
        matcher,
    )


def sampled_records(concordance: Concordance, size: int) -> NDArray[np.int64]:
    """The records that `draw_sample` draws, in rising order, whatever the terms are."""
    fractions = sample_fractions(concordance.corpus.periods["documents"].to_numpy(), size)
    parts = concordance.workers.map(_drawn_records, concordance.shards, fractions=fractions)
    return np.sort(np.concatenate(list(parts)))


def _drawn(shard: TokenShard, fractions: NDArray[np.float64]) -> NDArray[np.int64]:
    return np.flatnonzero(shard.lot < fractions[shard.cell // STRATA] * LOTS)


def _drawn_records(shard: TokenShard, fractions: NDArray[np.float64]) -> NDArray[np.int64]:
    return shard.record[_drawn(shard, fractions)]


def sample_fractions(documents: NDArray[np.int64], size: int) -> NDArray[np.float64]:
    """Periods get places by the square root of their size, so that the early years of a growing
    field have their say."""
    fractions, roots = np.ones(len(documents)), np.sqrt(documents)
    is_whole = np.full(len(documents), documents.sum() <= size) | (documents == 0)
    while not is_whole.all():
        rate = (size - documents[is_whole].sum()) / roots[~is_whole].sum()
        if not (roots[~is_whole] <= rate).any():
            fractions[~is_whole] = rate / roots[~is_whole]
            break
        is_whole |= roots <= rate
    return fractions


def _weighted_terms(table: TermTable, vocabulary: Vocabulary, fewest: float) -> pl.DataFrame:
    """The commonest terms, with their `weight`. A keyword that was counted whole is one word."""
    terms = table.terms.filter(pl.col("documents") >= max(2, fewest))
    is_token = pl.Series(vocabulary.numbers_of(terms["key"]) >= 0)
    terms = terms.with_columns(words=pl.when(is_token).then(1).otherwise("words"))
    is_word, documents = pl.col("words") == 1, pl.col("documents")
    # A phrase stands in for the words that occur nowhere else, which would count it thrice.
    phrases = terms.filter("subject")["key"].implode()
    is_bound = is_word & pl.col("folded_into").is_in(phrases).fill_null(False)
    wholes = terms.filter(is_bound)["folded_into"].implode()
    weight = (
        ((int(table.periods["documents"].sum()) + 1) / documents).log()
        * pl.when(is_word | pl.col("key").is_in(wholes)).then(1).otherwise(PHRASE_WEIGHT)
        * pl.when("generic").then(GENERIC_WEIGHT).otherwise(1)
    )
    return (
        terms.filter(is_word | pl.col("subject"), ~is_bound)
        .sort("documents", "key", descending=[True, False])
        .head(MOST_TERMS)
        .with_columns(weight=weight.cast(pl.Float32))
    )


def _sample_shard(
    shard: TokenShard, *, matcher: Matcher, fractions: NDArray[np.float64], first_content: int
) -> tuple[pl.DataFrame, Sparse, Sparse, pl.DataFrame]:
    period, chosen = shard.cell // STRATA, _drawn(shard, fractions)
    drawn = pl.DataFrame({"record": shard.record, "period": period, "lot": shard.lot})[chosen]
    texts = [shard.tokens[start:end] for start, _, end in shard.documents[chosen]]
    words = np.concatenate([[0], *texts]).astype(np.int64) >> WORD_SHIFT
    is_gap = words < first_content
    uses = pl.DataFrame({"word": words[1:-1], "opens": is_gap[:-2], "closes": is_gap[2:]})
    uses = uses.group_by("word").agg(pl.all().sum(), uses=pl.len())
    return drawn, *count_in(shard, matcher, chosen), uses


def count_in(
    shard: TokenShard, matcher: Matcher, chosen: NDArray[np.int64]
) -> tuple[Sparse, Sparse]:
    """Each term's occurrences in each chosen document, and whether it is in the title."""
    ends, rows = matcher.count(shard, shard.documents[chosen], np.arange(1, len(chosen) + 1))
    layout, shape = (rows[:, 0].copy(), np.append(0, ends)), (len(chosen), matcher.n_groups)
    occurrences, titles = (Sparse((rows[:, n].astype(np.float32), *layout), shape) for n in (2, 3))
    return occurrences, titles


def weigh(occurrences: Sparse, titles: Sparse, weights: Dense) -> Sparse:
    """tf-idf vectors of length 1. The two matrices have the same entries, zeros included."""
    values = (1 + np.log(occurrences.data) + TITLE_BONUS * titles.data) * weights[titles.indices]
    layout = titles.indices.copy(), titles.indptr
    lengths = np.sqrt(Sparse((values**2, *layout), titles.shape) @ np.ones_like(weights))
    values /= np.repeat(lengths.clip(1e-9), np.diff(titles.indptr))
    return Sparse((values, *layout), titles.shape)


def unit(rows: NDArray[Any]) -> Dense:
    return (rows / np.linalg.norm(rows, axis=1, keepdims=True).clip(1e-9)).astype(np.float32)


def leading_directions(vectors: Sparse, count: int, rng: np.random.Generator) -> Dense:
    """The documents' coordinates in a truncated SVD, by randomised subspace iteration."""
    basis = rng.standard_normal((vectors.shape[0], count + 10), np.float32)
    by_term = vectors.T.tocsr()
    for _ in range(3):
        basis = np.linalg.qr(vectors @ (by_term @ basis))[0]
    projected = by_term @ basis
    squares, axes = np.linalg.eigh(projected.T @ projected)
    return (basis @ axes * np.sqrt(squares.clip(0)))[:, ::-1][:, :count]


def latent_vectors(vectors: Sparse, rng: np.random.Generator) -> Dense:
    """Short vectors whose product is the mean of two documents' cosines at each of SCALES."""
    coordinates = leading_directions(vectors, max(SCALES), rng)
    return unit(np.hstack([unit(coordinates[:, :scale]) for scale in SCALES]))
