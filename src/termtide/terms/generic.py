"""Terms that belong to the way people write, not to what they write about."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from termtide.arrays import Ints, Mask
from termtide.concordance.segmenting import UNSPACED
from termtide.concordance.vocabulary import Vocabulary
from termtide.concordance.words import WORDS

_ADVERB = "(?:al|ous|ive|ful|ss|nt|te|ed|ng|ar|[ai]b|ct|[rs]i|[gt]h|id|st|[gs]e|ain|it|rm)ly$"
_NO_ADVERB = "^(?:anomaly|italy)$"
_RARE_IN_TITLES = 0.02
_COMMON_WORDS, _FEWEST_WORDS = 1000, 20
"""The upper quartile of so many words' repeats is what is usual for a subject."""
_LEAST_USUAL, _PLENTY = 0.1, 0.5
"""Repeats per document beyond chance: too few to learn from, and enough for any subject."""
_SELDOM = 0.6
_AS_KEYWORD = 0.02
"""A term is a subject if this part of the documents that hold it have it as an author keyword."""

Counts = NDArray[np.int64]
"""Each term's documents, occurrences and titles, without the documents that are only a title."""
Ends = NDArray[np.int64]
"""The rows of each phrase's first and last words, or -1."""


def has_generic_wording(words: NDArray[np.int32], is_name: Mask, vocabulary: Vocabulary) -> Mask:
    """Which terms, as rows of word numbers padded with zeros, are generic by their words alone."""
    keys = vocabulary.keys[: vocabulary.first_rare]
    labels = vocabulary.spellings.texts.gather(vocabulary.spellings.starts)
    is_content = np.arange(len(keys)) >= vocabulary.first_content
    lengths = np.count_nonzero(words, axis=1)
    first, last = words[:, 0], words[np.arange(len(words)), lengths - 1]
    is_empty = (
        keys.str.contains(f"^(?:[a-z]|{UNSPACED}|[0-9]+(?:st|nd|rd|th))$").to_numpy() | ~is_content
    )
    if vocabulary.forms.languages[0] in ("zh", "ja"):
        # Their terms are compounds, without particles.
        is_particle = ~is_content & keys.str.contains(UNSPACED).to_numpy()
        return is_empty[words].all(axis=1) | is_particle[words].any(axis=1)
    if vocabulary.forms.languages[0] != "en":
        return is_empty[words].all(axis=1)

    is_ordinary = ~labels.str.contains(r".\p{Lu}") | keys.str.contains("^[ivx]+$")

    def among(name: str) -> Mask:
        return ((keys.is_in(WORDS[name]) | labels.is_in(WORDS[name])) & is_ordinary).to_numpy()

    is_manner = among("manner")
    is_adverb = (labels.str.contains(_ADVERB) & ~labels.str.contains(_NO_ADVERB)).to_numpy()
    is_verb = is_manner & ~among("nouns_too")
    is_misfit = is_verb & ~among("suffixes")
    is_misfit |= ~is_content & ~among("links") & keys.str.contains("[a-z]").to_numpy()
    is_empty |= among("empty") | is_manner | is_adverb
    is_generic = is_manner[first] | is_verb[last] | is_adverb[last]
    is_subject = (lengths == 2) & among("senses")[first] & among("fields")[last]
    is_generic |= is_misfit[words].any(axis=1) | (is_empty[words].all(axis=1) & ~is_subject)
    # What is joined to an empty word is a formula of titles, such as "test results and analysis".
    is_and = (keys == "and").to_numpy()[words[np.arange(len(words)), lengths - 2]]
    is_generic |= is_and & among("empty")[last]
    return is_generic & ~(is_name & (lengths > 1))


def is_kept_out_of_titles(terms: pl.DataFrame, counts: Counts, ends: Ends) -> Mask:
    """Whether authors clearly avoid a term in titles, as they avoid "furthermore" in any language.

    A phrase too rare to be judged alone is judged by its `ends`, unless titles speak for it. Names,
    such as those of data sets and sites, are particular wherever they stand.
    """
    if not terms["titled"].any():
        return np.zeros(len(terms), bool)
    documents, _, titles = counts
    # The margin is about 90% confidence.
    is_avoided = titles + 1.3 * np.sqrt(titles) + 2.3 < _RARE_IN_TITLES * documents
    is_avoided &= ~terms["capital"].to_numpy()
    return is_avoided | (_at(is_avoided, ends).any(axis=0) & _seldom_in_titles(titles, documents))


def learn_generic(
    terms: pl.DataFrame, counts: Counts, texts: int, ends: Ends, is_avoided: Mask, is_bound: Mask
) -> Mask:
    """Which terms are generic, once the documents' own repeats have been heard.

    A text returns to its subject ("parsing"), but says "scalable" or "deux" once, even where titles
    are fond of them. Phrases are seldom repeated anyway, so for them that only confirms what their
    `ends` suggest. `texts` is the number of documents that are more than a title.
    """
    is_listed, is_word = terms["generic_wording"].to_numpy(), terms["words"].to_numpy() == 1
    (documents, occurrences, titles), is_name = counts, terms["capital"].to_numpy()
    # A very common word is not spread at random, so its repeats by chance are capped.
    share = np.clip(documents / max(texts, 1), 1e-12, 0.5)
    repeats = (occurrences - documents) / documents.clip(1) + np.log1p(-share) / share + 1
    doubt = (np.sqrt(occurrences - documents) + 2) / documents.clip(1)
    common = np.flatnonzero(is_word & (documents > 0))
    common = common[np.argsort(-documents[common], kind="stable")[:_COMMON_WORDS]]
    usual = float(np.quantile(repeats[common], 0.75)) if len(common) >= _FEWEST_WORDS else 0
    is_keyword = terms["keyword"].to_numpy() >= np.maximum(2, _AS_KEYWORD * documents)
    if usual < _LEAST_USUAL:
        return is_listed | (is_avoided & ~is_keyword)

    limit = _SELDOM * min(usual, _PLENTY)
    is_seldom = (repeats + doubt < limit) & ~is_name
    untitled = _seldom_in_titles(titles, documents)
    # "Vector" is said once, but as a part of a subject.
    is_style = is_word & is_seldom
    style_ends = _at(is_style & ~is_bound & ~is_keyword, ends)
    is_empty = (style_ends | _at(is_listed, ends)).all(axis=0) & (repeats - doubt < limit)
    is_rare = terms["titled"].any() & (titles < 1 + _RARE_IN_TITLES * documents)
    is_phrase = style_ends.any(axis=0) & ((is_empty & untitled) | (is_seldom & is_rare))
    # Authors abbreviate only what they mean to come back to.
    spelt_out = terms["stands_for"].drop_nulls().implode()
    is_defined = terms["acronym"].is_not_null() | terms["key"].is_in(spelt_out)
    is_style |= is_phrase & ~is_name & ~is_defined.to_numpy()

    # The list yields to a word that this field clearly returns to, such as "boosting".
    is_manner = terms["key"].is_in(WORDS["manner"]).to_numpy()
    is_subject = is_manner & (repeats - doubt > _SELDOM * _PLENTY)
    is_subject &= (repeats > max(0.9 * usual, _PLENTY)) & ~(untitled & terms["titled"].any())
    is_subject |= (
        _at(is_subject, ends).any(axis=0)
        & ~_at(is_manner & ~is_subject, ends).any(axis=0)
        & ~is_seldom
    )
    return (is_listed & ~is_subject) | ((is_avoided | is_style) & ~is_keyword)


def _seldom_in_titles(titles: Ints, documents: Ints) -> Mask:
    return titles < 1 + 0.05 * documents


def _at(flags: Mask, rows: Ends) -> Mask:
    return np.append(flags, False)[rows]
