"""Which language a text is in, from its function words and its script.

Evidence only rules languages out. A text gets the corpus's commonest language among those that
are left, which is what gives a short title the benefit of the doubt.
"""

from functools import cache
from string import ascii_lowercase
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from termtide.cleaning import _kernels
from termtide.cleaning.function_words import LANGUAGES, function_words
from termtide.cleaning.rewriting import as_bytes
from termtide.cleaning.word_lists import word_list
from termtide.settings import CorpusSettings

UNKNOWN = "und"
"""A language in Latin letters that has no list of function words."""
_SCRIPTS = word_list("scripts")["others"]
_NOT_LATIN = [code for script in _SCRIPTS for code in script["languages"]]
CODES = tuple(dict.fromkeys([*LANGUAGES, UNKNOWN, *_NOT_LATIN]))
_HEAD_BYTES, _TAIL_BYTES = 400, 300
_ENOUGH = 7
"""The least evidence that rules a language out: a function word and an accent, or two words."""
_CLEAR = 1.75
"""So many times that much is not reached by words that only happen to look like function words."""
_WITHOUT_KANA = 16
_COVERED = 0.8
"""The share of records that the languages of a corpus must cover."""


def bits(codes: list[str] | tuple[str, ...]) -> int:
    """A set of languages as one number."""
    return sum(1 << CODES.index(code) for code in set(codes) & set(CODES))


_ALL = bits(CODES)
_IN_LATIN = _ALL & ~bits(_NOT_LATIN)
_STATED = {entry["name"]: bits([code]) for code, entry in word_list("languages").items()}
del _STATED["English"]
STATED_NOTE = rf"\[[Ii]n ({'|'.join(_STATED)})\]$"
"""The end of a title that states its language, such as [in French]."""
_IN_NAMES = _ALL & ~bits(["en", "de"])


@cache
def _tables() -> tuple[NDArray[np.uint64], NDArray[np.uint8]]:
    """The function words and the scripts, as `count_evidence` takes them."""
    holders: dict[str, int] = {}
    for bit, code in enumerate(LANGUAGES):
        # "al" is English only in "et al."
        for word in function_words(code) - ({"et", "al"} if code == "en" else set()):
            holders[word] = holders.get(word, 0) | 1 << bit
    size, slots = 2**_kernels.SLOT_BITS, {}
    for word in sorted(holders):
        plain = min(len(word) - len(word.lstrip(ascii_lowercase)), 8)
        key = int.from_bytes(word[:plain].encode(), "little")
        for character in word[plain:]:
            key = key * int(_kernels.HASH_FACTOR) % 2**64 ^ ord(character)
        slot = key * int(_kernels.GOLDEN) % 2**64 * size >> 64
        while slot in slots:
            slot = (slot + 1) % size
        slots[slot] = key, holders[word], 0
    table = np.zeros((size, 3), np.uint64)
    table[list(slots)] = np.array(list(slots.values()), np.uint64)
    scripts = np.zeros(2**16, np.uint8)
    latin = word_list("scripts")["latin"]
    for number, ranges in enumerate([latin, *(script["ranges"] for script in _SCRIPTS)], 1):
        for first, last in ranges:
            scripts[first : last + 1] = number
    return table, scripts


class Evidence(NamedTuple):
    """Sets of languages, as `bits`, for each of some texts."""

    possible: NDArray[np.int64]
    """Those that are not ruled out: all of them, where the text shows too little."""
    likeliest: NDArray[np.int64]
    """Those with the most evidence, however little that is; none if there is none."""
    clear: NDArray[np.bool_]
    """Whether the evidence is too strong to be chance."""


def evidence_in(texts: pl.Series) -> Evidence:
    """The evidence of language in whole texts."""
    data, offsets = as_bytes(texts, _kernels.PADDING)
    return _evidence(data, offsets[:-1], offsets[1:])


def _count(data: NDArray[np.uint8], ranges: NDArray[np.int64]) -> list[NDArray[np.int32]]:
    table, scripts = _tables()
    sizes = len(LANGUAGES), len(_SCRIPTS) + 2, 2
    counts = [np.zeros((size, ranges.shape[1]), np.int32) for size in sizes]
    _kernels.count_evidence(data, ranges, table.copy(), scripts, _IN_NAMES, *counts)
    return counts


def _sets(members: NDArray[np.bool_]) -> NDArray[np.int64]:
    """The `bits` of each column, whose rows are the first of `CODES`."""
    weights = 1 << np.arange(len(members), dtype=np.int32)
    return (members * weights[:, None]).sum(axis=0, dtype=np.int32).astype(np.int64)


def _evidence(data: NDArray[np.uint8], starts: NDArray[Any], ends: NDArray[Any]) -> Evidence:
    scores, letters, (length, accented) = _count(data, np.array([starts, ends]))
    # In quarters of a function word. An accented word is worth three to any language but English,
    # and names no language unless that language's own words are there too.
    supported = -(-np.maximum(length, 1) // 10) <= scores
    supported[CODES.index("en")] = False
    points = np.vstack([2 * scores + supported * (3 * accented), 3 * accented])
    best = points.max(axis=0)
    needed = np.maximum(_ENOUGH, 4 * length // 10)
    possible = _sets(points > best - np.maximum(_ENOUGH, best // 4))
    possible = np.where(best >= needed, possible & _IN_LATIN, _ALL)
    likeliest, clear = _sets(points == best) * (best > 0), best >= _CLEAR * needed
    for number in np.flatnonzero(letters[2:].any(axis=1)):
        codes, worth = _SCRIPTS[number]["languages"], _SCRIPTS[number]["worth"]
        count, latin = letters[number + 2], letters[1]
        if codes == ["ja"]:
            count = np.where(count > 1, count + letters[2], 0)
        # Greek letters in a formula and a quoted Chinese word make no text foreign.
        written = count * worth * np.where((count >= 6) & (worth > 1), 3, 1) > latin
        own = np.full(len(count), bits(codes))
        if "zh" in codes:
            # Japanese does not go on for long without its kana.
            own[(count >= _WITHOUT_KANA) & (letters[number + 3] == 0)] = bits(["zh"])
        possible = np.where(written, np.where(likeliest & own, likeliest & own, own), possible)
        likeliest = np.where(written, possible, likeliest)
        clear |= written
    return Evidence(possible, likeliest, clear)


def gather_evidence(texts: pl.DataFrame, read_abstract: bool) -> pl.DataFrame:
    """For each record, the languages possible for its `title`, for its `body` (the part that
    decides) and for the `tail` of its abstract, and the body's `likeliest` and `clear`."""
    # A translation in brackets says nothing of the record's own language.
    title = evidence_in(texts["title"].str.replace(r"(?s)(.{6}) ?[(\[].{20,}$", "$1"))
    stated = texts["title"].str.extract(STATED_NOTE)
    said = stated.replace_strict(_STATED, default=0, return_dtype=pl.Int64).to_numpy()
    data, offsets = as_bytes(texts["abstract"], _kernels.PADDING)
    starts, ends = offsets[:-1], offsets[1:]
    head = _evidence(data, starts, np.minimum(starts + _HEAD_BYTES, ends))
    is_long = read_abstract & (ends - starts > _HEAD_BYTES + _TAIL_BYTES // 2)
    tail = _evidence(data, np.where(is_long, ends - _TAIL_BYTES, ends), ends)
    by_head = (head.possible != _ALL) & (read_abstract | (title.possible == _ALL))
    body, likeliest = np.where(said > 0, said, [title.possible, title.likeliest])
    return pl.select(
        title_languages=title.possible,
        body=np.where(by_head, head.possible, body),
        tail=tail.possible,
        likeliest=np.where(by_head, head.likeliest, likeliest | head.likeliest),
        clear=np.where(by_head, head.clear, title.clear | (said > 0)),
    )


SHOWN = ("body", "likeliest", "clear", "venue", "declared")
"""What tells a record's language: columns of `gather_evidence`, and two hashes that give hints."""


class Languages(NamedTuple):
    """The languages of a corpus, and the rules by which its records get theirs."""

    by_chance: bool
    """Whether only clear evidence counts."""
    order: list[int]
    """All languages from the commonest down, as places in `CODES`."""
    hints: dict[str, pl.DataFrame]
    """The usual `language` of each `hint` that has one."""
    codes: tuple[str, ...] = ()
    kept: int = _ALL
    """The `bits` of the languages whose text is used."""
    unlisted: bool = False
    """Whether one of those has no list of function words."""

    def judge(self, facts: pl.DataFrame) -> pl.DataFrame:
        """Each record's `language`, and whether it is `foreign`, has a `foreign_title`, or is
        `mixed`."""
        language = self.assign(facts)
        title, tail = (_possible(facts, n, self.by_chance) for n in ("title_languages", "tail"))
        is_kept = self.kept >> np.arange(len(CODES)) & 1 == 1
        body_kept = is_kept[language]
        differs = (tail != _ALL) & (tail >> language & 1 == 0)
        tail_kept = differs & is_kept[_commonest(tail, self.order)]
        return pl.select(
            language=pl.Series(CODES, dtype=pl.Enum(CODES)).gather(language),
            foreign=~body_kept & ~tail_kept,
            foreign_title=title & self.kept == 0,
            mixed=differs & (body_kept != tail_kept),
        )

    def assign(self, facts: pl.DataFrame) -> NDArray[np.int8]:
        """Each row's language, as a place in `CODES`."""
        body, likeliest = _possible(facts, "body", self.by_chance), facts["likeliest"].to_numpy()
        language = _commonest(body, self.order)
        for hint, usual in self.hints.items():
            hinted = facts[hint].replace_strict(*usual, default=-1).to_numpy()
            agrees = (likeliest == 0) | (likeliest >> hinted.clip(0) & 1 == 1)
            language = np.where((body == _ALL) & (hinted >= 0) & agrees, hinted, language)
        return np.where(self.unlisted & (body == _ALL), CODES.index(UNKNOWN), language)


def choose_languages(shown: pl.DataFrame, settings: CorpusSettings) -> Languages:
    """Decide from the `records` by `SHOWN` that nothing else excludes."""
    asked = [] if settings.language in (None, "all") else str(settings.language).split(",")
    rules = _learn(shown, next((code for code in asked if code in CODES), "en"))
    counts = np.bincount(rules.assign(shown), shown["records"], len(CODES))
    ranked = [CODES[n] for n in sorted(rules.order, key=lambda n: -counts[n]) if counts[n]]
    shares = np.sort(counts)[::-1][: len(ranked)] / max(counts.sum(), 1)
    if settings.language == "all" or not settings.drop_foreign:
        languages = asked or ranked[: max(1, (shares >= 0.005).sum())]
    else:
        least = shares[np.searchsorted(np.cumsum(shares), _COVERED + 1e-9)] / 2 if ranked else 0
        languages = asked or ranked[: (shares >= least).sum()]
        # A language without a list is easily taken for its neighbours.
        unlisted = any(code == UNKNOWN or code not in CODES for code in languages)
        kept = bits(languages) | (_ALL & ~bits(["en"]) if unlisted else 0)
        rules = rules._replace(kept=kept, unlisted=unlisted)
    return rules._replace(codes=tuple(code for code in languages if code != UNKNOWN) or ("en",))


def _learn(shown: pl.DataFrame, expected: str) -> Languages:
    by_chance = _shows_no_language(shown, expected)
    body, records = _possible(shown, "body", by_chance), shown["records"].to_numpy()
    sure = records * (body != _ALL)
    votes = _votes(shown["likeliest"].to_numpy(), sure)
    # Texts that show no language, such as lists of keywords, are taken to be in the one expected.
    if sure.sum() < records.sum() / 5:
        votes[expected] += records.sum()
    order = [CODES.index(code) for code in sorted(CODES, key=lambda code: -votes[code])]
    shown = shown.with_columns(language=_commonest(body, order), sure=sure)
    hints = {hint: _usual(shown, hint) for hint in ("venue", "declared")}
    return Languages(by_chance, order, {hint: own for hint, own in hints.items() if own.height})


def _possible(facts: pl.DataFrame, name: str, by_chance: bool) -> NDArray[np.int64]:
    return np.where(facts["clear"].to_numpy() | (not by_chance), facts[name].to_numpy(), _ALL)


def _shows_no_language(shown: pl.DataFrame, expected: str) -> bool:
    """Whether the texts' function words are few and scattered over languages, as by chance.

    So it is with codes, invented words and languages that have no list.
    """
    body, likeliest, clear, records = map(
        np.asarray, shown["body", "likeliest", "clear", "records"]
    )
    showing = records * (body != _ALL)
    votes, sure = _votes(likeliest, showing), showing.sum()
    agreed = 5 * sure >= records.sum() and max(votes.values()) >= _COVERED * sure
    return not (agreed or 2 * votes[expected] >= sure or 2 * (showing @ clear) >= sure)


def _votes(likeliest: NDArray[np.int64], records: NDArray[np.int64]) -> dict[str, int]:
    return {code: int(records @ (likeliest >> bit & 1)) for bit, code in enumerate(CODES)}


def _commonest(possible: NDArray[np.int64], order: list[int]) -> NDArray[np.int8]:
    sets = np.unique(possible)
    firsts = (sets[:, None] >> np.array(order) & 1).argmax(axis=1)
    return np.array(order, np.int8)[firsts][np.searchsorted(sets, possible)]


def _usual(shown: pl.DataFrame, hint: str) -> pl.DataFrame:
    """The language of nearly all the records with the same hint whose text shows one.

    A declared language is not taken at its word: databases give it for translated titles too.
    """
    sure, showing = pl.col("sure"), pl.sum("sure").over(hint)
    counts = shown.drop_nulls(hint).group_by(hint, "language").agg(pl.sum("sure", "records"))
    enough = sure >= 5, sure >= 0.8 * showing, 3 * showing >= pl.sum("records").over(hint)
    return counts.filter(enough)[hint, "language"]
