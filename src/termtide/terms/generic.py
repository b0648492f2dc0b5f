"""Terms that belong to the way people write, not to what they write about."""

import numpy as np
from numpy.typing import NDArray

from termtide.concordance.vocabulary import Vocabulary
from termtide.concordance.words import WORDS

_ADVERB = "(?:al|ous|ive|ful|ss|nt|te|ed|ng|ar|[ai]b|ct|[rs]i|[gt]h|id|st|[gs]e|ain|it|rm)ly$"
_NO_ADVERB = "^(?:anomaly|italy)$"
_RARE_IN_TITLES = 0.02


def has_generic_wording(
    words: NDArray[np.int32], is_name: NDArray[np.bool_], vocabulary: Vocabulary
) -> NDArray[np.bool_]:
    """Which terms, as rows of word numbers padded with zeros, are generic by their words alone."""
    keys = vocabulary.keys[: vocabulary.first_rare]
    labels = vocabulary.spellings.texts.gather(vocabulary.spellings.starts)
    is_content = np.arange(len(keys)) >= vocabulary.first_content
    lengths = np.count_nonzero(words, axis=1)
    first, last = words[:, 0], words[np.arange(len(words)), lengths - 1]
    is_empty = keys.str.contains("^(?:[a-z]|[0-9]+(?:st|nd|rd|th))$").to_numpy() | ~is_content
    if vocabulary.forms.languages[0] != "en":
        return is_empty[words].all(axis=1)

    def among(name: str) -> NDArray[np.bool_]:
        is_listed = keys.is_in(WORDS[name]) | labels.is_in(WORDS[name])
        return (
            is_listed & (~labels.str.contains(r".\p{Lu}") | keys.str.contains("^[ivx]+$"))
        ).to_numpy()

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


def is_kept_out_of_titles(
    titles: NDArray[np.int64], documents: NDArray[np.int64]
) -> NDArray[np.bool_]:
    """Whether authors clearly avoid a term in titles, as they avoid "furthermore" in any language.

    Both counts are of documents that have an abstract. The margin is about 90% confidence.
    """
    return titles + 1.3 * np.sqrt(titles) + 2.3 < _RARE_IN_TITLES * documents
