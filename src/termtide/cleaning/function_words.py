"""Function words by language: articles, pronouns, prepositions, conjunctions and auxiliaries."""

from functools import cache

from termtide.cleaning.word_lists import word_list

LANGUAGES = tuple(code for code, entry in word_list("languages").items() if "words" in entry)


@cache
def function_words(language: str) -> frozenset[str]:
    """Those of a language, by ISO 639-1 code, in lower case; none if it is unknown."""
    return frozenset(word_list("languages").get(language, {}).get("words", "").split())
