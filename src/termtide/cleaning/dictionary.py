"""The words of an English dictionary.

Loading Simplemma's takes as long as cleaning a few thousand abstracts, so the user's cache keeps
what is needed of it as plain text.
"""

import threading
from bisect import bisect_left
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from unicodedata import normalize

from termtide.files import replacing

_NAME, _COMMON = "\tN", "\t"
_lock = threading.Lock()


def is_known(word: str) -> bool:
    """Whether the dictionary has a word, with or without a capital."""
    return _kind(word) is not None


def is_common(word: str) -> bool:
    """Whether the dictionary has a word, and not as a name."""
    return _kind(word) == _COMMON


def _kind(word: str) -> str | None:
    with _lock:
        lines = _lines()
    word = normalize("NFC", word)
    for spelling in (word, word.lower() if word[:1].isupper() else word.capitalize()):
        line = lines[bisect_left(lines, f"{spelling}\t") % len(lines)]
        if line.startswith(f"{spelling}\t"):
            return line.removeprefix(spelling)
    return None


@cache
def _lines() -> list[str]:
    from platformdirs import user_cache_path

    path = user_cache_path("termtide") / f"english-{version('simplemma')}.txt"
    with suppress(OSError, UnicodeError):
        if text := path.read_text("utf-8"):
            return text.split("\n")
    from simplemma.strategies import DefaultDictionaryFactory

    lemmas = DefaultDictionaryFactory().get_dictionary("en")
    lines = sorted(word + (_COMMON if lemma.islower() else _NAME) for word, lemma in lemmas.items())
    with suppress(OSError), replacing(path) as draft:
        draft.write_text("\n".join(lines), "utf-8")
    return lines
