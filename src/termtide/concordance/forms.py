"""Which spellings are one word. Only the aliases of keys depend on the corpus."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import polars as pl
import Stemmer
from numpy.typing import NDArray

from termtide.cleaning.function_words import function_words
from termtide.cleaning.rewriting import rewrite
from termtide.concordance.plurals import SINGULARS, singulars
from termtide.concordance.segmenting import Segmenter, simplified
from termtide.concordance.words import (
    PREFIXES,
    american,
    calm,
    run_together,
    split_words,
    without_acronyms,
)
from termtide.errors import SettingError
from termtide.settings import TermSettings

_NAMES = ["US", "WHO", "IT", "AM", "PER", "CAN"]
"""In capitals these are no function words."""
_QUOTED_ENGLISH = frozenset(["the", "of", "and", "for", "with", "from"])
"""Scholarly text in any language quotes English names and titles."""
_FOLDED = {"ß": "ss", "ς": "σ"}
"""Letters that capitals lose. A dictionary needs them, so they are folded after it."""
_INFLECTION = r"^\p{Hiragana}{1,2}$"
"""In Japanese, the particles and the endings of verbs."""
_BOND = "\u2063"
"""An invisible letter that stands for the spaces in a keyword, and guards its ends."""


@dataclass(frozen=True)
class WordForms:
    """The rules that turn spellings into keys. The first language gives the word forms."""

    settings: TermSettings
    languages: tuple[str, ...]
    segmenter: Segmenter | None = None
    whole: bool = False
    """Whether the text is keywords, each of which counts as one word."""
    aliases: dict[str, str] = field(default_factory=dict)
    """From a key to the one that the corpus shows to be the same word in another spelling."""

    @cached_property
    def function_words(self) -> frozenset[str]:
        return _QUOTED_ENGLISH.union(*map(function_words, self.languages))

    def prepare(self, texts: pl.Series) -> pl.Series:
        """Texts in which spaces divide words, and nothing else does but punctuation."""
        if self.languages[0] == "tr":  # Its I is the capital of a letter without a dot.
            is_loud = texts.str.contains(r"^\P{Ll}{12,}$")
            texts = rewrite(
                texts, is_loud, lambda few: few.str.replace_all("I", "ı").str.to_lowercase()
            )
        if self.whole:
            texts = texts.fill_null("")
            # A list in capitals throughout is told from a list of acronyms by a long word.
            texts = rewrite(texts, texts.str.contains(r"\p{Lu}{7}"), calm)
            bound = texts.str.replace_all(r"[\s\p{Cc}]+", _BOND).str.replace_all(
                ";", f"{_BOND}, {_BOND}"
            )
            return _BOND + bound + _BOND
        return self.segmenter.spaced(calm(texts)) if self.segmenter else calm(texts)

    def shows_names(self, texts: pl.Series) -> pl.Series:
        """Whether a capital within each title or list of keywords would mark a name. It does not
        in Title Case, where only small words go without one."""
        if self.whole:
            return texts.str.contains(r"(?:^|;)\s*\p{Ll}")
        small = "|".join(
            sorted(each for each in {"using", "based", *self.function_words} if len(each) > 3)
        )
        rest = texts.str.replace_all(f" (?:{small})(?-u:\\b)", "")
        lower, upper = (rf" {first}\p{{Ll}}{{3}}" for first in (r"\p{Ll}", r"\p{Lu}"))
        rest = rest.set(~rest.str.contains(lower), None)
        return rest.str.count_matches(lower) >= rest.str.count_matches(upper)

    def split(self, chunks: pl.Series) -> pl.DataFrame:
        if self.whole:
            spellings = chunks.str.replace_all(_BOND, " ").str.strip_chars(" .,")
            spellings = spellings.set(~spellings.str.contains(r"[\p{L}\p{N}]"), None)
            return (
                pl.DataFrame({"spelling": spellings})
                .with_row_index("chunk")
                .with_columns(hyphen=False)
            )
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
        if not phrases:
            return []
        typed = pl.Series(phrases, dtype=pl.String)
        if self.whole:
            return self._keyword_keys(typed).replace(self.aliases).to_list()
        return self._keys(typed, is_known).to_list()

    def _keyword_keys(self, keywords: pl.Series) -> pl.Series:
        """Case, hyphens, spelling and an acronym in brackets make no other keyword."""
        lower = without_acronyms(keywords.str.to_lowercase())
        keys = replace(self, whole=False, aliases={})._keys(lower, None).str.replace_all("-", " ")
        keys = (
            american(keys) if self.languages[0] == "en" and self.settings.merge_variants else keys
        )
        return keys.zip_with(keys != "", lower)

    def _keys(
        self, phrases: pl.Series, is_known: Callable[[pl.Series], NDArray[np.bool_]] | None
    ) -> pl.Series:
        chunks = self.prepare(phrases).str.extract_all(r"\S+")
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
        owned = pl.DataFrame({"owner": owners[words["chunk"].to_numpy()], "key": keys})
        found = owned.group_by("owner", maintain_order=True).agg(pl.col("key").str.join(" "))
        return pl.repeat("", len(phrases), eager=True).scatter(found["owner"], found["key"])

    def describe(self, spellings: pl.Series) -> pl.DataFrame:
        """For each spelling: `lower`, its `key`, and whether it is a `function` word or a `number`.

        A version such as the 2.0 of "Web 2.0" is no number, so that it can end a term.
        """
        spelling, lower = pl.col("spelling"), pl.col("lower")
        is_name = spelling.is_in(_NAMES)
        frame = (
            spellings.rename("spelling").to_frame().with_columns(lower=spelling.str.to_lowercase())
        )
        if self.whole:
            return frame.with_columns(
                function=False,
                number=False,
                key=self._keyword_keys(spellings).replace(self.aliases),
            )
        frame = frame.with_columns(
            function=lower.is_in(self.function_words) & ~is_name | lower.str.contains(_INFLECTION),
            number=lower.str.contains(r"^[\p{N}.,'&_+#-]+$") & ~lower.str.contains(r"^[1-5]\.0$"),
        )
        plain = rewrite(frame["lower"], frame["lower"].str.contains("[^a-z]"), _plain)
        folded = self._fold(frame["spelling"], plain).str.replace_many(_FOLDED)
        # The mark keeps "cans", and the stem of "use", apart from the function words.
        return frame.with_columns(
            key=pl.when(is_name)
            .then(spelling)
            .when(pl.col("function"))
            .then(lower)
            .when(folded.is_in(self.function_words))
            .then(folded + "_")
            .otherwise(folded)
            .replace(self.aliases)
        )

    def with_aliases(self, keys: pl.Series, uses: pl.Series) -> "WordForms":
        """These forms, in which keys that differ only in accents are one, as are keywords that
        differ only in spaces.

        In English the commonest spelling gives the key. In other languages an accented one does,
        and a word that the dictionary knows stays apart, as "marche" does from "marché".
        """
        if not self.settings.merge_variants or self.settings.word_forms == "none":
            return self
        key, bare, language = pl.col("key"), pl.col("bare"), self.languages[0]
        stripped = rewrite(keys, keys.str.contains("[à-žά-ώ]"), without_accents)
        words = pl.DataFrame({"key": keys, "uses": uses, "plain": keys == stripped})
        words = words.with_columns(bare=run_together(stripped) if self.whole else stripped)
        order = ["uses", "key"] if language == "en" else [~pl.col("plain"), "uses", "key"]
        rivals = (
            words.filter(bare.is_in(bare.filter(key != bare).implode()))
            .group_by("key", "bare", "plain")
            .agg(pl.sum("uses"))
            .sort(order)
            .select("key", "plain", usual=key.last().over("bare"))
            .filter(key != pl.col("usual"))
        )
        is_sure = language == "en" or self.whole
        aliases = {
            rare: usual
            for rare, is_plain, usual in rivals.rows()
            if is_sure or (is_plain and ("œ" in usual or not _may_be_word(rare, language)))
        }
        return replace(self, aliases=aliases)

    def _fold(self, spellings: pl.Series, words: pl.Series) -> pl.Series:
        forms, language = self.settings.word_forms, self.languages[0]
        if forms == "none":
            return words
        if language == "zh" and forms == "inflection":
            return pl.Series(
                [simplified(word) for word in _singulars(spellings, words, singulars)],
                dtype=pl.String,
            )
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
        from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

        language = {"no": "nb"}.get(self.languages[0], self.languages[0])
        if language in SUPPORTED_LANGUAGES:
            lemmas = [word and _lemma(word, language) for word in words.to_list()]
            return pl.Series(lemmas, dtype=pl.String).str.to_lowercase().str.replace_all(" ", "-")
        if self.settings.word_forms == "lemmas":
            raise SettingError(
                f'There are no lemmas for the language {language}. Use `word_forms="none"`.'
            )
        return words


def without_accents(words: pl.Series) -> pl.Series:
    bare = words.str.normalize("NFD").str.replace_all("[\u0300-\u036f]", "")
    return bare.str.replace_all("œ", "oe", literal=True)


def _lemma(word: str, language: str) -> str:
    """In lower case a German noun passes for a verb, so that "Land" would go with "landen" and not
    with "Länder". Subjects are nouns, so that reading wins."""
    import simplemma

    lemma = simplemma.lemmatize(word, language)
    if language == "de" and lemma.endswith("n"):
        noun = simplemma.lemmatize(word.capitalize(), language)
        return noun if noun.istitle() and simplemma.is_known(noun, language) else lemma
    return lemma


def _may_be_word(word: str, language: str) -> bool:
    import simplemma

    try:
        return len(word) < 3 or simplemma.is_known(word, language)
    except ValueError:  # It has no dictionary of this language.
        return True


def _plain(words: pl.Series) -> pl.Series:
    words = words.str.replace_all("i̇", "i", literal=True).str.strip_suffix("'s")
    return words.str.replace(rf"^({PREFIXES}|on|off|over|under)-([a-z]{{2}})", "${1}${2}")


def _singulars(
    spellings: pl.Series, words: pl.Series, rule: Callable[[pl.Series], pl.Series]
) -> pl.Series:
    """Fold plurals. The case of an acronym tells "GPs" from "GPS"."""
    folded = words.zip_with(spellings.str.contains("^[A-Z]{1,4}S$"), rule(words))
    is_plural = spellings.str.contains("[A-Z][A-Z0-9]s$") & (folded == words)
    return rewrite(folded, is_plural, lambda plurals: plurals.str.strip_suffix("s"))
