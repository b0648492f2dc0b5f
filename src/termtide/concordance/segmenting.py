"""Finding the words of scripts that put no spaces between them."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import accumulate, pairwise
from typing import Any

import polars as pl

from termtide.cleaning.rewriting import rewrite

LANGUAGES = frozenset(["zh", "ja", "th", "lo", "km", "my"])
UNSPACED = (
    "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17d3\u3005\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff"
    "\uf900-\ufaff\uff66-\uff9f\U00020000-\U000323af]"
)
"""A letter of Thai, Lao, Burmese or Khmer, a kana or a Chinese character."""
_RUN = re.compile(f"{UNSPACED}+")
_NOT_CHINESE = re.compile("[\u0e00-\u30ff]")
_LONGEST_WORD = 4


@dataclass(frozen=True)
class Segmenter:
    """Puts spaces between words: with jieba in Chinese, and with ICU in the other languages."""

    language: str
    dictionary: tuple[str, ...] = ()
    """Words that the library does not know."""

    def knowing(self, keywords: Iterable[str]) -> "Segmenter":
        """This segmenter, with the keywords that it would cut into single letters as its words.

        Other keywords are phrases, so that a document with a longer phrase still holds them.
        """
        words: set[str] = set()
        for keyword in sorted(filter(_RUN.fullmatch, keywords), key=len):
            holds_another = any(word in keyword for word in words)
            is_broken = min(map(len, self._cut(keyword))) == 1
            if 1 < len(keyword) <= _LONGEST_WORD and is_broken and not holds_another:
                words.add(keyword)
        return Segmenter(self.language, tuple(sorted(words)))

    def spaced(self, texts: pl.Series) -> pl.Series:
        """The texts with a space around each word of such a script."""
        return rewrite(
            texts,
            texts.str.contains(UNSPACED),
            lambda some: pl.Series([_RUN.sub(self._space, text) for text in some]),
        )

    def _space(self, run: re.Match[str]) -> str:
        parts = self._split(run[0])
        words = (" ".join([part] if n % 2 else self._cut(part)) for n, part in enumerate(parts))
        return f" {' '.join(words)} "

    @cached_property
    def _split(self) -> Callable[[str], list[str]]:
        return re.compile(f"({'|'.join(self.dictionary) or '(?!)'})").split

    def _cut(self, run: str) -> Iterable[str]:
        if self.language == "zh" and not _NOT_CHINESE.search(run):
            import rjieba

            # Its dictionary is of simplified characters.
            ends = list(accumulate(map(len, rjieba.cut(simplified(run))), initial=0))
            return [run[start:end] for start, end in pairwise(ends)]
        from icu4py.breakers import WordBreaker

        return WordBreaker(run, self.language)


def simplified(text: str) -> str:
    """Chinese in simplified characters, each in the place of its traditional one."""
    converted = _converter().convert(text)
    return converted if len(converted) == len(text) else text


@cache
def _converter() -> Any:
    from opencc import OpenCC

    return OpenCC("t2s")


def count_runs(texts: pl.DataFrame) -> tuple[int, int]:
    """The letters of such scripts in a shard, and the spaces that stand between two of them."""
    text = pl.concat([texts["title"], texts["abstract"]])
    found = (text.str.count_matches(each).sum() for each in (UNSPACED, f"{UNSPACED} {UNSPACED}"))
    return int(next(found)), int(next(found))


def joined(labels: pl.Series) -> pl.Series:
    """Labels without the spaces that their script does not write."""
    return labels.str.replace_all(f" ?({UNSPACED}+) ?", "$1")
