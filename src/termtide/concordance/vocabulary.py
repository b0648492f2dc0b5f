"""The words of a corpus, numbered, and the tokens that each chunk of text stands for."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

import numpy as np
import polars as pl
from numpy.typing import NDArray

from termtide.cleaning.rewriting import rewrite
from termtide.concordance._kernels.phrases import CAPITAL, HYPHEN, WORD_BITS, WORD_SHIFT
from termtide.concordance.forms import WordForms
from termtide.concordance.labels import ACRONYM, MOSTLY, Spellings, rank_spellings
from termtide.concordance.numbering import number_texts
from termtide.concordance.segmenting import joined
from termtide.errors import InputError
from termtide.workers import Workers

_THREAD_ROWS = 40_000
_FEW_WORDS = 8
_PLAIN_PHRASE = re.compile("(?=.*[a-z])[A-Za-z ]+")


@dataclass(frozen=True)
class Vocabulary:
    """Words by number: the break, frequent function words, frequent content words, rare words."""

    forms: WordForms
    keys: pl.Series
    occurrences: NDArray[np.int64]
    is_cut: NDArray[np.bool_]
    """Whether each word mostly comes from a hyphenated compound, as "grained" does."""
    is_acronym: NDArray[np.bool_]
    """Whether it is nearly always written as an acronym, unlike "MAP", which is "map" too."""
    first_content: int
    first_rare: int
    spellings: Spellings
    types: int
    stems: int
    """Distinct words, without numbers, before and after their forms were folded."""
    seen: pl.DataFrame
    """The `word` of each `spelling`, which spares a search for plain words the rules."""

    def keys_of(self, phrases: Sequence[str]) -> list[str]:
        """The keys of phrases as a person types them."""
        if len(phrases) == 1 and _PLAIN_PHRASE.fullmatch(phrases[0]):
            rows = [self.seen["spelling"].index_of(word) for word in phrases[0].split()]
            if None not in rows:
                return [" ".join(self.keys[self.seen["word"].item(row)] for row in rows)]
        return self.forms.keys_of(phrases, lambda keys: self.numbers_of(keys) >= 0)

    def spell(self, keys: pl.Series) -> list[str]:
        """A readable label for each key, from the usual spelling of each of its frequent words."""
        usual = self.spellings.texts.gather(self.spellings.starts)
        words = {
            key: key if text == f"{key}s" else text
            for key, text in zip(self.keys, usual, strict=False)
        }
        spelt = [" ".join(words.get(word, word) for word in key.split()) for key in keys]
        return joined(pl.Series(spelt, dtype=pl.String)).to_list()

    def numbers_of(self, keys: pl.Series) -> NDArray[np.int64]:
        """The numbers of the words with these keys; -1 for a word that is not in the corpus."""
        if len(keys) <= _FEW_WORDS:
            return np.array([self.keys.index_of(key) or -1 for key in keys], np.int64)
        rows = self.keys.is_in(keys.implode()).arg_true()
        rows = rows.filter(rows > 0)
        return keys.replace_strict(
            self.keys[rows], rows, default=-1, return_dtype=pl.Int64
        ).to_numpy()


def build_vocabulary(
    distinct: pl.DataFrame, forms: WordForms, threshold: int
) -> tuple[Vocabulary, NDArray[np.uint32], NDArray[np.uint32]]:
    """The vocabulary, and the `readings` and `pieces` with which the kernel `expand` writes tokens.

    A word is frequent if it occurs at least `threshold` times.
    """
    workers = Workers(forms.settings.threads)
    # Later chunks are rarer and harder, so the threads take turns rather than halves.
    chunks = distinct.select("text").with_row_index()
    turns = min(workers.threads, 1 + chunks.height // _THREAD_ROWS)
    parts = [chunks.gather_every(turns, turn) for turn in range(turns)]
    pieces = pl.concat(workers.map(_split, parts, forms=forms))
    chunk = pieces["chunk"].to_numpy()
    in_all, in_mid = (
        distinct[name].to_numpy().take(chunk) for name in ("occurrences", "mid_sentence")
    )
    spelling, distinct_spellings = number_texts(pieces["spelling"].fill_null(""))
    edges = np.linspace(0, len(distinct_spellings), turns + 1).astype(int).tolist()
    runs = [distinct_spellings[start:stop] for start, stop in pairwise(edges)]
    spellings = pl.concat(workers.map(_describe, runs, forms=forms)).with_columns(
        occurrences=_sum_by(spelling, in_all),
        mid_sentence=_sum_by(spelling, in_mid),
    )
    forms = forms.with_aliases(spellings["key"], spellings["occurrences"])
    aliased = spellings["key"].is_in(list(forms.aliases))
    spellings = spellings.with_columns(
        rewrite(spellings["key"], aliased, pl.Series.replace, forms.aliases), aliased=aliased
    )
    is_acronym = spellings["acronym"].to_numpy()
    is_break = distinct_spellings.str.len_bytes().to_numpy() == 0
    is_function, is_number = spellings["function"].to_numpy(), spellings["number"].to_numpy()
    is_word = ~is_break & ~is_number
    is_kept = np.ones(len(spellings), bool)
    if forms.settings.function_words == "dropped":
        is_kept, is_break = ~is_function, is_break | is_number

    key, keys = number_texts(spellings["key"])
    uses = spellings["occurrences"].to_numpy() * (is_kept & ~is_break)
    occurrences = _sum_by(key, uses)
    is_content = _sum_by(key, is_function | is_number) == 0
    kind = np.where(occurrences >= threshold, is_content, np.where(occurrences > 0, 2, 3))
    order = np.argsort(kind.astype(np.int8), kind="stable")[: np.count_nonzero(occurrences)]
    first_content, first_rare = 1 + int(np.sum(kind < 1)), 1 + int(np.sum(kind < 2))
    if first_rare > 2**WORD_BITS or len(order) >= 2 ** (32 - WORD_SHIFT):
        raise InputError(
            f"The corpus has {first_rare:,} frequent words of {len(order):,}, and the limits are "
            f"{2**WORD_BITS:,} and {2 ** (32 - WORD_SHIFT):,}. Raise `min_documents`, or split it."
        )
    numbers = np.zeros(len(keys), np.int64)
    numbers[order] = np.arange(1, len(order) + 1)
    word = np.where(is_break, 0, numbers[key])

    frequent = np.flatnonzero((word > 0) & (word < first_rare))
    (variants, labels), types = workers.together(
        partial(rank_spellings, spellings[frequent].with_columns(word=word[frequent]), forms),
        spellings["lower"].filter(is_word).n_unique,
    )
    token = word << WORD_SHIFT
    token[frequent] |= variants
    token |= CAPITAL * ((spellings["spelling"] != spellings["lower"]).to_numpy() & ~is_acronym)

    # Chunk 0, the break, reads as piece 0.
    kept = is_kept[spelling]
    hyphen = pieces["hyphen"].fill_null(False).to_numpy()
    tokens = token[spelling] | HYPHEN * hyphen
    cuts = _sum_by(key[spelling], in_all * (hyphen | np.roll(hyphen, 1)))
    readings = np.zeros((len(distinct) + 1, 4), np.uint32)
    firsts = np.flatnonzero(np.diff(chunk, prepend=-1))
    readings[0, 1] = 1
    readings[chunk[firsts] + 1, 0] = 1 + (np.cumsum(kept) - kept)[firsts]
    readings[1:, 1] = _sum_by(chunk, kept)
    readings[1:, 2] = _sum_by(chunk, is_word[spelling])
    tokens = np.concatenate([[0], tokens[kept], [0]]).astype(np.uint32)
    readings[:, 3] = tokens[readings[:, 0]]
    vocabulary = Vocabulary(
        forms,
        pl.concat([pl.Series("key", [""]), keys.gather(order)]),
        np.append(0, occurrences[order]),
        np.append(False, (cuts >= MOSTLY * occurrences)[order]),
        np.append(False, (_sum_by(key, uses * is_acronym) >= 0.85 * occurrences)[order]),
        first_content,
        first_rare,
        labels,
        types,
        int(np.count_nonzero(_sum_by(key, is_word))),
        pl.DataFrame({"spelling": distinct_spellings, "word": word}).filter(
            (word > 0) & (not forms.whole)
        ),
    )
    return vocabulary, readings, tokens


def _split(chunks: pl.DataFrame, forms: WordForms) -> pl.DataFrame:
    pieces = forms.split(chunks["text"])
    return pieces.with_columns(chunk=chunks["index"].gather(pieces["chunk"]))


def _describe(spellings: pl.Series, forms: WordForms) -> pl.DataFrame:
    return forms.describe(spellings).with_columns(acronym=spellings.str.contains(ACRONYM))


def _sum_by(groups: NDArray[np.integer], values: NDArray[np.generic]) -> NDArray[np.int64]:
    return np.bincount(groups, values.astype(np.float64)).astype(np.int64)
