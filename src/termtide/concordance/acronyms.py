"""Acronyms that the text defines, as in "large language models (LLMs)"."""

from functools import lru_cache
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from termtide.concordance._kernels.phrases import WORD_SHIFT
from termtide.concordance.numbering import number_texts
from termtide.concordance.tokens import TokenShard
from termtide.concordance.vocabulary import Vocabulary
from termtide.workers import Totals

_LONGEST = 7
_RIVALS = 12
_OTHERWISE = 0.02
_DOMINANCE = 0.75
_DEFINED = 0.03
"""Definitions per occurrence, below which most uses mean something else: BC is not black carbon."""


def acronym_signs(vocabulary: Vocabulary) -> dict[str, NDArray[Any]]:
    """What `count_definitions` needs to know of each word."""
    keys, spellings = vocabulary.keys, vocabulary.spellings
    is_acronym, labels = np.zeros(len(keys), bool), spellings.texts.gather(spellings.starts)
    is_acronym[: len(labels)] = labels.str.contains(r"^[^-]{2,10}$") & labels.str.contains(
        r".\p{Lu}"
    )
    initials = number_texts(keys.str.head(1))[0].astype(np.int32)
    initials[: vocabulary.first_content] = -1
    return {"is_acronym": is_acronym, "initials": initials}


def find_acronyms(found: pl.DataFrame, vocabulary: Vocabulary) -> pl.DataFrame:
    """From `count_definitions`, rows of `acronym` and `phrase`, as keys, and the number of
    `documents` that define it so.

    That is its `sole` meaning if next to none define it otherwise, and it is no ordinary word too.
    An acronym with several meanings, none of them dominant, is left out.
    """
    keys, columns = vocabulary.keys, found.columns[:-1]
    uses = vocabulary.occurrences[found["acronym"].to_numpy()]
    found = found.with_columns(
        common=found["documents"].to_numpy() >= _DEFINED * uses,
        sole=vocabulary.is_acronym[found["acronym"].to_numpy()]
        # Among keywords, an acronym may follow a phrase once by chance.
        & (found["documents"].to_numpy() > vocabulary.forms.whole),
    ).filter(pl.col("common").any().over("acronym"))
    phrase = pl.concat_str(
        [keys.gather(found[name]).alias(name) for name in columns[1:]], separator=" "
    )
    candidates = (
        found.select(
            "documents",
            "common",
            "sole",
            acronym=keys.gather(found["acronym"]),
            phrase=phrase.str.strip_chars(),
        )
        .sort(
            "documents", pl.col("phrase").str.len_bytes(), "phrase", descending=[True, False, False]
        )
        .filter(pl.int_range(pl.len()).over("acronym") < _RIVALS)
    )
    function_words = vocabulary.forms.function_words
    fits = [
        _abbreviates(acronym, phrase.split(), function_words) and (" " in phrase or documents > 1)
        for documents, acronym, phrase in candidates["documents", "acronym", "phrase"].iter_rows()
    ]
    # "Convolution neural network" is no other meaning, nor is a phrase with a word more.
    documents, stems = pl.col("documents"), pl.col("stems")
    candidates = candidates.with_columns(
        stems=pl.col("phrase")
        .str.replace(r"( \S{3})\S*$", "$1")
        .str.split(" ")
        .list.eval(pl.element().str.head(6))
    )
    usual = pl.col("usual")
    is_other = (stems.list.set_difference(usual).list.len() > 0) & (
        usual.list.set_difference(stems).list.len() > 0
    )
    return (
        candidates.filter(pl.Series(fits, dtype=pl.Boolean))
        # A definition that fits in two lengths is one meaning, and the longer phrase.
        .filter(~_is_tail_of_equal())
        .with_columns(usual=stems.first().over("acronym"))
        .with_columns(other=documents * is_other)
        .with_columns(
            pl.col("sole") & (pl.sum("other") <= _OTHERWISE * documents.sum()).over("acronym")
        )
        .filter("common")
        .filter(documents >= _DOMINANCE * documents.sum().over("acronym"))
        .select("acronym", "phrase", "documents", "sole")
    )


def _is_tail_of_equal() -> pl.Expr:
    longest = pl.col("phrase").last().over("acronym", "documents")
    return longest.str.ends_with(" " + pl.col("phrase"))


def count_definitions(
    shard: TokenShard, *, is_acronym: NDArray[np.bool_], initials: NDArray[np.int32]
) -> Totals:
    """Count the runs of words that stand before a lone acronym and share its first letter."""
    is_break = shard.tokens < 1 << WORD_SHIFT
    places = np.flatnonzero(is_break[:-2] & is_break[2:]) + 1
    places = places[is_acronym[shard.tokens[places] >> WORD_SHIFT]]
    acronym = shard.tokens[places] >> WORD_SHIFT
    before = places[:, None] - 2 - np.arange(_LONGEST)
    words = (shard.tokens[np.maximum(before, 0)] >> WORD_SHIFT) * (before >= 0)
    words *= np.logical_and.accumulate(words > 0, axis=1)
    rows, lengths = np.nonzero(initials[words] == initials[acronym][:, None])
    runs = words[rows] * (np.arange(_LONGEST) <= lengths[:, None])
    columns = {f"word {back}": runs[:, back] for back in reversed(range(_LONGEST))}
    document = np.searchsorted(shard.documents[:, 0], places[rows], "right")
    frame = pl.DataFrame({"acronym": acronym[rows], **columns, "documents": document})
    names = "acronym", *columns
    return Totals(frame.group_by(names).agg(pl.n_unique("documents")), *names)


def _abbreviates(acronym: str, words: list[str], function_words: frozenset[str]) -> bool:
    """Whether the acronym's letters run through the words, taking each content word's first."""
    size, places = _letters(acronym)
    if acronym in words or len("".join(words)) < 2.5 * size or words[-1] in function_words:
        return False
    matched = 1  # It has a bit for each number of letters that may have been taken.
    for word in words:
        if begun := (matched & places.get(word[0], 0)) << 1:
            for bits in filter(None, map(places.get, word[1:])):
                begun |= (begun & bits) << 1
        matched = begun | matched if word in function_words else begun
    return bool(matched >> size)


@lru_cache(4096)
def _letters(acronym: str) -> tuple[int, dict[str, int]]:
    """Their number, and for each letter a bit for each of its places."""
    letters, places = list(filter(str.isalpha, acronym.lower())), dict[str, int]()
    for place, letter in enumerate(letters):
        places[letter] = places.get(letter, 0) | 1 << place
    return len(letters), places
