"""Plurals by rule, so that new words fold too: "LLMs", "embeddings", "transformers"."""

import polars as pl

from termtide.cleaning.rewriting import rewrite
from termtide.concordance.words import ENGLISH, WORDS

_IRREGULAR = dict(pair.split(":") for pair in WORDS["irregular_plurals"])
_SINGULAR = WORDS["singulars"]
_SINGULAR_ENDING = r"(?:ss|[sxt]is|us|polis|nabis|dermis|ics|series|bias|[0-9-]s)$"
_PLURAL_ALL_THE_SAME = (
    r"(?:(?:top|^metr|-metr|heurist|characterist|ceram|crit|clin|fabr|rubr|lyr|mosa|rel|epidem|"
    r"pandem|antibiot|plast|republ|academ|log|clit|diacrit|^com|^ep|^class|volta|lith)ics"
    r"|eaus|menus|gurus|[cgt]pus|taxis|emojis|wikis|[a-z][0-9]s)$"
)


def singulars(words: pl.Series) -> pl.Series:
    """The singular of each word, given in lower case, or the word itself."""
    return rewrite(words, words.str.ends_with("s") | words.is_in(list(_IRREGULAR)), _fold)


def _fold(words: pl.Series) -> pl.Series:
    is_singular = words.str.contains(_SINGULAR_ENDING) & ~words.str.contains(_PLURAL_ALL_THE_SAME)
    is_singular |= (words.str.len_chars() <= 3) | words.is_in(_SINGULAR)
    is_singular |= words.str.contains(f"-(?:{'|'.join(_SINGULAR)})$")
    folded = rewrite(words, words.str.contains("[ishxzo]es$"), _change_ending)
    folded = words.zip_with(
        is_singular, folded.zip_with(folded != words, words.str.strip_suffix("s"))
    )
    return words.replace_strict(_IRREGULAR, default=folded)


def _change_ending(words: pl.Series) -> pl.Series:
    changed = words
    for ending, replacement in ENGLISH["plural_endings"].items():
        changed = changed.zip_with(changed != words, words.str.replace(ending, replacement))
    return changed


_FRENCH_SINGULAR = r"(?:ss|us|^(?:cours|fois|fonds|mois|poids|sens|temps|corps|pays|taux)|[aço]is)$"
_FRENCH_PLURAL_ALL_THE_SAME = r"(?:[nçdvl]us|^(?:lois|rois|emplois|essais|délais))$"


def french_singulars(words: pl.Series) -> pl.Series:
    """A dictionary would miss "syntaxiques", and take "donnée" but not "données" for a verb."""
    is_singular = words.str.contains(_FRENCH_SINGULAR) | (words.str.len_chars() <= 3)
    is_singular &= ~words.str.contains(_FRENCH_PLURAL_ALL_THE_SAME)
    folded = words.str.replace(r"(eau|yau|ieu|jeu)x$|s$", "$1").str.replace("aux$", "al")
    return words.zip_with(is_singular, folded.replace("traval", "travail"))


SINGULARS = {"en": singulars, "fr": french_singulars}
