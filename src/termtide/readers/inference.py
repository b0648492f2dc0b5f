"""Which column holds which field, told from the content where the header does not say."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from string import digits

import polars as pl

from termtide.files import read_data
from termtide.readers.columns import DATES, LINE, TEXTS, Names, key
from termtide.readers.dates import CITED, plain_year
from termtide.readers.records import Log

_NAMES = read_data("readers/names")
_OTHER = set(map(key, _NAMES["other"].split("|")))
_UNSPACED = re.compile(r"[\u0e00-\u0e7f\u3040-\u30ff\u4e00-\u9fff]{1,2}")
"""Two characters of a script without spaces are about a word."""
_VALUES = 100
_MOST = 0.8
"""The share of a column's values that must look like a field."""
_LONG = 25
"""Words. A text this long is no title."""
_LEAD = 2
"""How many times as much as the next a column must hold to be the clear choice."""


@dataclass
class Column:
    """The first values of a column, and what they look like."""

    name: str
    values: list[str] = field(default_factory=list)
    filled: int = 0

    def share(self, pattern: str) -> float:
        return sum(bool(re.search(pattern, value)) for value in self.values) / len(self.values)

    @cached_property
    def _text(self) -> str:
        return _UNSPACED.sub("x ", "\n".join(value[:2000] for value in self.values))

    @cached_property
    def words(self) -> float:
        return len(self._text.split()) / len(self.values)

    @cached_property
    def is_prose(self) -> bool:
        """Lists of names, addresses and references are full of separators, initials and numbers."""
        whole = self.words * len(self.values)
        if self.words < 4 or sum(map(self._text.count, ";|；")) > 0.08 * whole:
            return False
        return len(re.findall(r"[;|；]|,\s|\b[A-Z]\.|\d+|://", self._text)) < 0.25 * whole

    @property
    def is_text(self) -> bool:
        if not self.is_prose or self.words < 8:
            return False
        return self.words >= _LONG or self.share(r"""[.!?。！？]["”’)]?$""") >= 0.6

    @property
    def is_title(self) -> bool:
        is_varied = len(set(self.values)) >= _MOST * len(self.values)
        return is_varied and self.is_prose and not self.is_text

    @cached_property
    def years(self) -> list[int | None]:
        return list(map(plain_year, self.values))


def sample_columns(frames: Iterable[pl.DataFrame], names: Names) -> dict[str, Column]:
    """Old records often lack the text, so reading goes on while a column is still empty."""
    sample: dict[str, Column] = {}
    for frame in frames:
        for cells in frame.drop(LINE):
            column = sample.setdefault(cells.name, Column(cells.name))
            filled = cells.filter(cells.str.contains(r"\S"))
            column.values += map(str.strip, filled.head(_VALUES - len(column.values)))
            column.filled += len(filled)
        if all(column.filled for column in sample.values()) or "abstract" in names.choose(sample):
            break
    return sample


def infer_names(sample: dict[str, Column], names: Names, log: Log) -> Names:
    """`names`, with the columns that the sample shows to hold the fields that are still missing."""
    guess = _Guess(sample, names, log)
    if guess.has("excluded"):
        return names
    if not (guess.has(*DATES) and guess.has("title", "abstract")):
        guess.by_paths()
    if not guess.has(*DATES, "period"):
        guess.date()
    guess.texts()
    if not guess.found:
        return names
    for kind, pattern in _NAMES["values"].items():
        guess.settle(kind, [column for column in guess.free if column.share(pattern) >= _MOST])
    chosen = ", ".join(f"{name} as the {kind}" for kind, name in guess.found.items())
    unread = f" Not read: {_listed(guess.free)}." * bool(guess.free)
    log.note(f"has columns of unknown names. Their content shows {chosen}.{unread}")
    return Names(names.columns, inferred=guess.found)


def _listed(columns: list[Column]) -> str:
    return ", ".join(column.name for column in columns[:12]) + ", ..." * (len(columns) > 12)


class _Guess:
    """The columns `found` for fields so far, and those that are still `free`."""

    def __init__(self, sample: dict[str, Column], names: Names, log: Log) -> None:
        self.names, self.log, self.named, self.sample = names, log, names.choose(sample), sample
        taken = {name for columns in self.named.values() for name in columns}
        self.found: dict[str, str] = {}
        self.free = [
            column
            for name, column in sample.items()
            if column.filled and name not in taken
            if key(name.partition(".")[0]).rstrip(digits) not in _OTHER
        ]

    def has(self, *kinds: str) -> bool:
        return any(kind in self.named or kind in self.found for kind in kinds)

    def settle(self, kind: str, candidates: list[Column], is_clear: bool = False) -> None:
        """Take the one candidate that its name suggests, or else the first if that `is_clear`."""
        if not candidates or self.has(kind):
            return
        hinted = [column for column in candidates if _is_hinted(column, kind)]
        if len(hinted) == 1 or len(candidates) == 1 or is_clear:
            chosen = hinted[0] if len(hinted) == 1 else candidates[0]
            self.found[kind] = chosen.name
            self.free.remove(chosen)
        elif kind in _NAMES["hints"]:
            said = f"has several columns that could hold the {kind}. Name one with `{kind}_column`."
            if kind == "date" or not self.has(*TEXTS):
                raise self.log.refusal(said, found=[column.name for column in candidates])
            self.log.note(f"{said} They are {_listed(candidates)}.")

    def by_paths(self) -> None:
        """The last part of a path may be a usual name, as in metadata.dc.title."""
        found: dict[str, list[Column]] = {}
        for column in self.free:
            parent, _, last = column.name.rpartition(".")
            for kind in self.names.choose([last]) if parent else ():
                found.setdefault("date" if kind == "year" else kind, []).append(column)
        found.pop("stamp", None)
        for kind, columns in found.items():
            depth = min(column.name.count(".") for column in columns)
            if not (kind == "date" and self.has(*DATES)):
                self.settle(
                    kind, [x for x in columns if x.name.count(".") == depth and x in self.free]
                )

    def date(self) -> None:
        for name in self.named.get("venue", ()):
            if self.sample[name].filled and self.sample[name].share(CITED) >= _MOST:
                self.found["date"] = name
        dated = [x for x in self.free if sum(map(bool, x.years)) >= _MOST * len(x.years)]
        # The day of the export is the same throughout, and that of a conference is mostly missing.
        dated = [
            column for column in dated if len(set(column.values)) > 1 or len(column.values[0]) == 4
        ] or dated
        dated = [one for one in dated if _LEAD * one.filled > max(x.filled for x in dated)]
        # Of columns that agree on the year, the months may still be those of other events.
        dated.sort(key=lambda column: (-column.filled, len(column.values[0])))
        self.settle("date", dated, all(column.years == dated[0].years for column in dated))
        if plain_year(self.found.get("date", "")):
            raise self.log.refusal("has no header. Add a first row that names its columns.")

    def texts(self) -> None:
        texts = [column for column in self.free if column.is_text]
        if not self.has("abstract"):
            self._settle_largest("abstract", texts)
        elif long := [column for column in texts if column.words >= _LONG]:
            self.log.note(f"has more long texts, in {_listed(long)}. `abstract_column` reads them.")
        titles = [] if self.has("title") else [column for column in self.free if column.is_title]
        # Beside a text that has a known name, only a column's name makes it the title.
        if "abstract" not in self.named or any(_is_hinted(column, "title") for column in titles):
            self._settle_largest("title", titles)
        elif titles:
            self.log.note(f"may have titles in {_listed(titles)}. `title_column` reads them.")

    def _settle_largest(self, kind: str, candidates: list[Column]) -> None:
        candidates.sort(key=lambda column: -column.words * column.filled)
        sizes = [column.words * column.filled for column in candidates]
        is_clear = len(sizes) > 1 and sizes[0] >= _LEAD * sizes[1]
        self.settle(kind, candidates, is_clear)


def _is_hinted(column: Column, kind: str) -> bool:
    """A date is often named by its parent, as in start.date."""
    hint, parts = _NAMES["hints"].get(kind), 1 + (kind == "date")
    return bool(hint and re.search(hint, key("".join(column.name.split(".")[-parts:]))))
