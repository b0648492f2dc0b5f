"""Which spellings are one word. A word's key depends on the settings, never on the corpus."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
import Stemmer
from numpy.typing import NDArray

from termtide.cleaning.function_words import function_words
from termtide.cleaning.rewriting import rewrite
from termtide.concordance.chunks import calm
from termtide.concordance.plurals import SINGULARS
from termtide.concordance.words import PREFIXES, split_words
from termtide.errors import SettingError
from termtide.settings import TermSettings

_NAMES = ["US", "WHO", "IT", "AM", "PER", "CAN"]
"""In capitals these are no function words."""
_QUOTED_ENGLISH = frozenset(["the", "of", "and", "for", "with", "from"])
"""Scholarly text in any language quotes English names and titles."""
_FOLDED = {"ß": "ss", "ς": "σ", "i̇": "i"}


@dataclass(frozen=True)
class WordForms:
    """The rules that turn spellings into keys. The first language gives the word forms."""

    settings: TermSettings
    languages: tuple[str, ...]

    @cached_property
    def function_words(self) -> frozenset[str]:
        return _QUOTED_ENGLISH.union(*map(function_words, self.languages))

    def split(self, chunks: pl.Series) -> pl.DataFrame:
        return split_words(chunks, self.function_words, letters_only=self.settings.letters_only)

    def keys_of(
        self,
        phrases: Sequence[str],
        is_known: Callable[[pl.Series], NDArray[np.bool_]] | None = None,
    ) -> list[str]:
        """The keys of phrases as a person types them. Punctuation in them is passed over.

        Lists are often typed in lower case, where "mems" looks like a plural. So a word stays as
        typed if only then `is_known`.
        """
        chunks = calm(pl.Series(phrases, dtype=pl.String)).str.extract_all(r"\S+")
        owners = np.repeat(np.arange(len(phrases)), np.maximum(chunks.list.len().to_numpy(), 1))
        words = self.split(chunks.explode(empty_as_null=True).fill_null("")).drop_nulls()
        words = words.sort("chunk", maintain_order=True)
        words = words.hstack(self.describe(words["spelling"]).drop("spelling"))
        if self.settings.function_words == "dropped":
            words = words.filter(~pl.col("function"))
        keys = words["key"]
        if is_known:
            keys = keys.zip_with(
                pl.Series(is_known(keys) | ~is_known(words["lower"])), words["lower"]
            )
        found: list[list[str]] = [[] for _ in phrases]
        for owner, key in zip(owners[words["chunk"].to_numpy()], keys, strict=True):
            found[owner].append(key)
        return [" ".join(keys) for keys in found]

    def describe(self, spellings: pl.Series) -> pl.DataFrame:
        """For each spelling: `lower`, its `key`, and whether it is a `function` word or a `number`.

        A version such as the 2.0 of "Web 2.0" is no number, so that it can end a term.
        """
        spelling, lower = pl.col("spelling"), pl.col("lower")
        is_name = spelling.is_in(_NAMES)
        frame = spellings.rename("spelling").to_frame()
        frame = frame.with_columns(lower=spelling.str.to_lowercase()).with_columns(
            function=lower.is_in(self.function_words) & ~is_name,
            number=lower.str.contains(r"^[\p{N}.,'&_+#-]+$") & ~lower.str.contains(r"^[1-5]\.0$"),
        )
        plain = rewrite(frame["lower"], frame["lower"].str.contains("[^a-z]"), _plain)
        folded = self._fold(frame["spelling"], plain)
        # The mark keeps "cans", and the stem of "use", apart from the function words.
        return frame.with_columns(
            key=pl.when(is_name)
            .then(spelling)
            .when(pl.col("function"))
            .then(lower)
            .when(folded.is_in(self.function_words))
            .then(folded + "_")
            .otherwise(folded)
        )

    def _fold(self, spellings: pl.Series, words: pl.Series) -> pl.Series:
        forms, language = self.settings.word_forms, self.languages[0]
        if forms == "none":
            return words
        if forms == "stems":
            return self._stem(words)
        if language in SINGULARS:
            words = _singulars(spellings, words, SINGULARS[language])
        return self._lemmatise(words) if forms == "lemmas" or language not in SINGULARS else words

    def _stem(self, words: pl.Series) -> pl.Series:
        language = self.languages[0]
        try:
            stemmer = Stemmer.Stemmer("porter" if language == "en" else language, 0)
        except KeyError:
            raise SettingError(
                f'There is no stemmer for the language {language}. Use `word_forms="inflection"`.'
            ) from None
        stems = pl.Series(stemmer.stemWords(words.to_list()), dtype=pl.String)
        return stems.zip_with(words.str.len_chars() > 2, words)

    def _lemmatise(self, words: pl.Series) -> pl.Series:
        import simplemma
        from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

        language = {"no": "nb"}.get(self.languages[0], self.languages[0])
        if language in SUPPORTED_LANGUAGES:
            lemmas = [word and simplemma.lemmatize(word, language) for word in words.to_list()]
            return pl.Series(lemmas, dtype=pl.String).str.to_lowercase().str.replace_all(" ", "-")
        if self.settings.word_forms == "lemmas":
            raise SettingError(
                f'There are no lemmas for the language {language}. Use `word_forms="none"`.'
            )
        return words


def _plain(words: pl.Series) -> pl.Series:
    words = words.str.replace_many(_FOLDED).str.strip_suffix("'s")
    return words.str.replace(rf"^({PREFIXES}|on|off|over|under)-([a-z]{{2}})", "${1}${2}")


def _singulars(
    spellings: pl.Series, words: pl.Series, rule: Callable[[pl.Series], pl.Series]
) -> pl.Series:
    """Fold plurals. The case of an acronym tells "GPs" from "GPS"."""
    folded = words.zip_with(spellings.str.contains("^[A-Z]{1,4}S$"), rule(words))
    is_plural = spellings.str.contains("[A-Z][A-Z0-9]s$") & (folded == words)
    return rewrite(folded, is_plural, lambda plurals: plurals.str.strip_suffix("s"))
