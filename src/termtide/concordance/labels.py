"""Readable labels: each term's commonest spelling, with capitals only where the text has them."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from termtide.concordance._kernels.phrases import CASE, CUT, HYPHEN, SPELLING_BITS, VARIANTS
from termtide.concordance.forms import WordForms
from termtide.concordance.plurals import singulars

Votes = NDArray[np.int64]
"""Two rows: `term << 32 | spelling`, and how often the term is spelt so."""
MOSTLY = 0.75
ACRONYM = r"^.[^-]*\p{Lu}|^.+-\p{Lu}{2}|^\p{Lu}[^\p{Ll}-]+$"
_LOUD = r"^\P{Ll}*(?:\p{Lu}{7}|\p{Lu}{3} \p{Lu}{4}|\p{Lu}{4} \p{Lu}{3})\P{Ll}*$"
"""A keyword that is too long to be in capitals as an acronym."""
_NOUN_ENDING = "(?:[st]ion|ment|ity|ness|[ae]nc[ey]|sis|ism|ology|ics)$"


@dataclass(frozen=True)
class Spellings:
    """The spellings of the frequent words: variant `v` of word `w` is `texts[starts[w] + v]`."""

    texts: pl.Series
    starts: NDArray[np.int64]
    small: pl.Series
    capital: pl.Series
    """Each of `texts` as a phrase may write it: without and with a capital."""


def rank_spellings(
    spellings: pl.DataFrame, forms: WordForms
) -> tuple[NDArray[np.int64], Spellings]:
    """The variant of each spelling, and how the variants are written. Variant 0 names the word.

    Spellings that differ only in case are one variant. It is written as an acronym if it mostly
    is one, and with a capital if it mostly has one where neither a sentence's start nor a title's
    case can be the reason.
    """
    spelling, lower, uses = pl.col("spelling"), pl.col("lower"), pl.col("occurrences")
    mid_sentence = pl.col("mid_sentence")
    if forms.settings.word_forms == "stems" and forms.languages[0] == "en":
        spellings = _prefer_nouns(spellings)
        is_own = spelling.str.to_lowercase() == lower
    else:
        is_own = pl.lit(True)
        # "Etat" may be commoner than "état", for want of accents on capitals.
        spellings = spellings.with_columns(preferred=~pl.col("aliased"))
    is_acronym = pl.col("acronym") & ~pl.col("function")
    order = [is_acronym]
    if forms.whole:
        is_acronym = spelling.str.contains(r"\p{L}\p{Lu}") & ~spelling.str.contains(_LOUD)
        is_usual = (2 * (uses * is_acronym).sum() > uses.sum()).over("lower")
        order = [is_acronym & is_usual, ~spelling.str.contains(_LOUD), mid_sentence]
    is_name = (spelling != lower) & ~is_acronym & is_own
    variants = (
        spellings.lazy()
        .with_columns(acronyms=uses * is_acronym, capitals=mid_sentence * (spelling != lower))
        .with_columns(name=pl.when(is_name & (mid_sentence > 0)).then(spelling))
        .sort([*order, uses, spelling], descending=True)
        .group_by("word", "lower")
        .agg(
            pl.sum("occurrences", "acronyms", "capitals", "mid_sentence"),
            pl.any("preferred"),
            spelling.first(),
            pl.col("name").drop_nulls().first(),
        )
        .sort("word", "preferred", "occurrences", "lower", descending=[False, True, True, False])
        .with_row_index("place", offset=1)
        .collect()
    )
    capital = pl.coalesce("name", lower.str.head(1).str.to_uppercase() + lower.str.slice(1))
    is_fixed = pl.col("acronyms") >= 0.4 * uses
    if forms.whole:
        is_fixed, capital = ~spelling.str.contains(_LOUD), lower
    small, capital = (pl.when(is_fixed).then(spelling).otherwise(each) for each in (lower, capital))
    text = pl.when(pl.col("capitals") > MOSTLY * mid_sentence).then(capital).otherwise(small)
    written = variants.select(text=text, small=small, capital=capital)
    texts, *cases = (pl.concat([pl.Series([""]), column]) for column in written)
    starts = np.concatenate([[0], 1 + np.flatnonzero(np.diff(variants["word"], prepend=0))])
    places = spellings.join(variants, ["word", "lower"], "left", maintain_order="left")["place"]
    variant = places.to_numpy() - starts[spellings["word"].to_numpy()]
    return np.where(variant < VARIANTS, variant, 0), Spellings(texts, starts, *cases)


def _prefer_nouns(spellings: pl.DataFrame) -> pl.DataFrame:
    """Let a singular stand for its plural, and prefer words with a plural or noun ending."""
    lower, one = pl.col("lower"), pl.col("singular")
    frame = spellings.with_columns(singular=singulars(spellings["lower"].str.strip_suffix("'s")))
    is_plural = (one != lower) & one.is_in(spellings["lower"].implode())
    return frame.with_columns(
        lower=pl.when(is_plural).then(one).otherwise(lower),
        spelling=pl.when(is_plural & (pl.col("spelling") == lower)).then(one).otherwise("spelling"),
        preferred=is_plural | lower.str.contains(_NOUN_ENDING),
    )


def _commonest(votes: Votes, occurrences: NDArray[np.int64]) -> NDArray[np.int64]:
    """Each term's commonest spelling. `votes` are for all but the plain one, which is 0."""
    votes = votes.compress(votes[0] & CASE - 1 > 0, axis=1)
    votes[0] &= ~CUT
    pairs, n_votes = add_votes(votes)
    # The most votes win, and then the lowest spelling.
    plain = occurrences - np.bincount(pairs >> 32, n_votes, len(occurrences)).astype(np.int64)
    best = plain * CASE + (CASE - 1)
    np.maximum.at(best, pairs >> 32, n_votes * CASE + (~pairs & CASE - 1))
    return CASE - 1 - best % CASE


def add_votes(votes: Votes) -> Votes:
    """Add up the votes for each term and spelling."""
    pairs, counts = votes.take(np.argsort(votes[0]), axis=1)
    firsts = np.flatnonzero(np.diff(pairs, prepend=-1))
    return np.array([pairs[firsts], np.add.reduceat(counts, firsts)])


def write_labels(
    words: NDArray[np.int32],
    occurrences: NDArray[np.int64],
    votes: Votes,
    cased: NDArray[np.int64],
    known: Spellings,
) -> pl.DataFrame:
    """Each `term`'s label, whether it is a `name`, and whether it is mostly `cut` from a compound.

    Terms are rows of word numbers padded with zeros. A word of a phrase has a capital if it mostly
    has one in the phrase's `cased` occurrences. The word's own habit counts as half an occurrence.
    """
    is_case = votes[0] & CASE > 0
    cases, votes = votes.compress(is_case, axis=1), votes.compress(~is_case, axis=1)

    def with_bit(some: Votes, bit: int) -> NDArray[Any]:
        return np.bincount(some[0] >> 32, some[1] * (some[0] & bit > 0), len(words))

    spellings, size = _commonest(votes, occurrences), len(known.texts)
    habit = (known.texts != known.small).to_numpy()
    texts = pl.concat([known.small, known.capital])
    spaced = (texts + " ").str.replace("([^s]') $", "$1")
    texts = pl.concat([texts, spaced, texts + "-"], rechunk=True)
    columns, capitals = [], []
    for position, word in enumerate(words.T):
        bits = spellings >> (SPELLING_BITS * position)
        variant = known.starts[word] + bits % VARIANTS
        capitals.append(with_bit(cases, 1 << position) + habit[variant] / 2 > 0.6 * (cased + 0.5))
        has_next = words[:, position + 1] > 0 if position + 1 < words.shape[1] else False
        joint = has_next * (1 + (bits & HYPHEN > 0))
        columns.append(
            texts.gather(variant + size * (capitals[-1] + 2 * joint)).alias(str(position))
        )
    last = np.choose(np.count_nonzero(words, axis=1) - 1, capitals)
    return pl.select(term=pl.concat_str(columns)).with_columns(
        name=capitals[0] & last & (cased > 2), cut=with_bit(votes, CUT) >= MOSTLY * occurrences
    )
