"""Readable labels: each term's commonest spelling, with capitals only where the text has them."""

from dataclasses import dataclass
from typing import TypeVar

import numpy as np
import polars as pl
from numpy.typing import NDArray

from termtide.concordance._kernels.phrases import CUT, HYPHEN, NAME, SPELLING_BITS, VARIANTS
from termtide.concordance.forms import WordForms
from termtide.concordance.plurals import singulars

Text = TypeVar("Text", pl.Expr, pl.Series)

MOSTLY = 0.75
_NOUN_ENDING = "(?:[st]ion|ment|ity|ness|[ae]nc[ey]|sis|ism|ology|ics)$"


@dataclass(frozen=True)
class Spellings:
    """The spellings of the frequent words: variant `v` of word `w` is `texts[starts[w] + v]`."""

    texts: pl.Series
    starts: NDArray[np.int64]


def rank_spellings(
    spellings: pl.DataFrame, forms: WordForms
) -> tuple[NDArray[np.int64], Spellings]:
    """The variant of each spelling, and how the variants are written. Variant 0 names the word.

    Spellings that differ only in case are one variant. It is written as an acronym if it mostly
    is one, and with a capital if it mostly has one in mid-sentence, which no title's case can fake.
    """
    spelling, lower, uses = pl.col("spelling"), pl.col("lower"), pl.col("occurrences")
    mid_sentence = pl.col("mid_sentence")
    if forms.settings.word_forms == "stems" and forms.languages[0] == "en":
        spellings = _prefer_nouns(spellings)
    else:
        spellings = spellings.with_columns(noun=False)
    is_acronym = spelling.str.contains(
        r"^.[^-]*\p{Lu}|^.+-\p{Lu}{2}|^\p{Lu}[^\p{Ll}-]+$"
    ) & ~pl.col("function")
    is_mostly_acronym = pl.col("acronym") >= 0.4 * uses
    is_mostly_capital = pl.col("capital") >= 0.8 * mid_sentence + 0.5
    variants = (
        spellings.lazy()
        .with_columns(acronym=uses * is_acronym, capital=mid_sentence * (spelling != lower))
        .sort(is_acronym, "occurrences", "spelling", descending=True)
        .group_by("word", "lower")
        .agg(
            pl.sum("occurrences", "acronym", "capital", "mid_sentence"),
            pl.any("noun"),
            spelling.first(),
        )
        .sort("word", "noun", "occurrences", "lower", descending=[False, True, True, False])
        .select(
            "word",
            "lower",
            text=pl.when(is_mostly_acronym)
            .then(spelling)
            .when(is_mostly_capital)
            .then(_capitalised(lower))
            .otherwise(lower),
        )
        .with_row_index("place", offset=1)
        .collect()
    )
    words = variants["word"].to_numpy()
    starts = np.concatenate([[0], 1 + np.flatnonzero(np.diff(words, prepend=0))])
    places = spellings.join(variants, ["word", "lower"], "left", maintain_order="left")["place"]
    variant = places.to_numpy() - starts[spellings["word"].to_numpy()]
    texts = pl.concat([pl.Series("text", [""]), variants["text"]])
    return np.where(variant < VARIANTS, variant, 0), Spellings(texts, starts)


def _capitalised(text: Text) -> Text:
    return text.str.head(1).str.to_uppercase() + text.str.slice(1)


def _prefer_nouns(spellings: pl.DataFrame) -> pl.DataFrame:
    """Let a singular stand for its plural, and mark as nouns words with a plural or noun ending."""
    lower, one = pl.col("lower"), pl.col("singular")
    frame = spellings.with_columns(singular=singulars(spellings["lower"].str.strip_suffix("'s")))
    is_plural = (one != lower) & one.is_in(spellings["lower"].implode())
    return frame.with_columns(
        lower=pl.when(is_plural).then(one).otherwise(lower),
        spelling=pl.when(is_plural & (pl.col("spelling") == lower)).then(one).otherwise("spelling"),
        noun=is_plural | lower.str.contains(_NOUN_ENDING),
    )


def commonest_spellings(
    votes: NDArray[np.int64], terms: NDArray[np.int64], counts: NDArray[np.int64]
) -> tuple[NDArray[np.int64], NDArray[np.bool_]]:
    """The commonest spelling of each of `terms`, with NAME set if it is mostly a name, and whether
    it is mostly cut from a hyphenated compound.

    `votes` are rows of (term, spelling, votes) for all but the plain spelling, and `counts[term]`
    is its documents, occurrences and titles.
    """
    names, cuts = (
        np.bincount(votes[:, 0], votes[:, 2] * (votes[:, 1] & bit > 0), len(counts))[terms]
        for bit in (NAME, CUT)
    )
    votes = votes & [-1, NAME - 1, -1]
    term, spelling, n_votes = add_votes(votes[votes[:, 1] > 0]).T
    # The most votes win, and then the lowest spelling.
    plain = counts[:, 1] - np.bincount(term, n_votes, len(counts)).astype(np.int64)
    best = plain * NAME + (NAME - 1)
    np.maximum.at(best, term, n_votes * NAME + (NAME - 1 - spelling))
    is_name = names >= np.maximum(3, MOSTLY * (counts[terms, 1] - counts[terms, 2]))
    return NAME - 1 - best[terms] % NAME + NAME * is_name, cuts >= MOSTLY * counts[terms, 1]


def add_votes(votes: NDArray[np.int64]) -> NDArray[np.int64]:
    """Add up rows of (term, spelling, votes)."""
    pairs, inverse = np.unique(votes[:, 0] << 32 | votes[:, 1], return_inverse=True)
    totals = np.bincount(inverse, votes[:, 2]).astype(np.int64)
    return np.column_stack([pairs >> 32, pairs % 2**32, totals])


def write_labels(
    words: NDArray[np.int32], spellings: NDArray[np.int64], known: Spellings, first_content: int
) -> pl.Series:
    """The labels of terms, given as rows of word numbers padded with zeros."""
    texts, size = known.texts, len(known.texts)
    capitals = _capitalised(texts)
    texts = pl.concat([texts, capitals.zip_with(texts == texts.str.to_lowercase(), texts)])
    spaced = (texts + " ").str.replace("([^s]') $", "$1")
    texts = pl.concat([texts, spaced, texts + "-"], rechunk=True)
    columns = []
    for position, word in enumerate(words.T):
        bits = spellings >> (SPELLING_BITS * position)
        is_capital = (spellings >= NAME) & (word >= first_content)
        has_next = words[:, position + 1] > 0 if position + 1 < words.shape[1] else False
        joint = has_next * (1 + (bits & HYPHEN > 0))
        places = known.starts[word] + bits % VARIANTS + size * (is_capital + 2 * joint)
        columns.append(texts.gather(places).alias(str(position)))
    return pl.select(term=pl.concat_str(columns)).to_series()
