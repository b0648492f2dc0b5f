"""Which of a file's columns holds which field."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from statistics import median_low

from termtide.files import read_data
from termtide.readers.records import SCHEMA, Columns, Log

LINE = "\0line"
"""The column in which a reader gives each row's line, beside the file's own columns."""
DATES = ("year", "date", "stamp")
TEXTS = ("title", "abstract", "keywords")
LISTS = ("authors", "institutions", "affiliations", "addresses", "countries", "index_keywords")
HEADER_ROWS = 100
"""How far down a header is looked for."""
SAMPLE_ROWS = 500
"""The rows from which the content of columns is judged."""

_DEPTH = 8
"""How deep in a nested record a field is looked for."""
_OWN = ("excluded", "source", "line")

Usual = dict[str, list[str]]
"""The groups of names of each field, as in names.toml."""
Choice = dict[str, list[str]]
"""The columns of each field that was found, best first."""


@lru_cache(maxsize=4096)
def key(name: str) -> str:
    """A name without its case, accents, spaces and punctuation."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", name.casefold())))


def _stem(name: str) -> str:
    """A name's key without the additions in "Year (AD)", "dc:title" or "Title-题名"."""
    return key(re.split(r"[(\[]|-(?=[\u4e00-\u9fff]|DOI)", re.sub(r"^[a-z]+:(?=\w)", "", name))[0])


def _by_key(header: Sequence[str]) -> dict[str, str]:
    """Columns by their keys, and by their stems unless another column has that key."""
    names = [name for name in reversed(header) if name != LINE]
    return {_stem(name): name for name in names} | {key(name): name for name in names}


class Names:
    """The `usual` names of a format, by default a table's, and those that the user gave.

    `inferred` columns were told from their content. With `everything`, readers load all columns.
    """

    def __init__(
        self,
        columns: Columns,
        usual: Usual | None = None,
        *,
        inferred: Mapping[str, str] = {},
        everything: bool = False,
    ) -> None:
        self.columns, self.is_table, self.everything = columns, usual is None, everything
        self.given = {f: name for f, name in vars(columns).items() if name and f in SCHEMA}
        self.usual = usual or read_data("readers/names")["table"]
        self._groups = {f: [x.split("|") for x in groups] for f, groups in self.usual.items()}
        for field, name in inferred.items():
            self._groups[field] = [*self._groups[field], [name]]
        paths = [name for groups in self._groups.values() for group in groups for name in group]
        paths += [*self.given.values(), *_OWN, *read_data("readers/names")["beside"]]
        paths += [path[: dot.start()] for path in paths for dot in re.finditer(r"\.", path)]
        self._keys = set(map(key, paths))
        # JSON asks both of these for every record.
        self.needs = lru_cache(maxsize=4096)(self._needs)
        self._choose_cached = lru_cache(maxsize=256)(self._choose)

    def _needs(self, name: str) -> bool:
        """Whether a column may hold a field, or may have one nested in it."""
        if self.everything:
            return name.count(".") < _DEPTH
        return key(name) in self._keys or _stem(name) in self._keys

    def is_list(self, name: str) -> bool:
        return any(field in LISTS for field in self._choose_cached((name,)))

    def choose(self, header: Iterable[str]) -> Choice:
        return self._choose_cached(tuple(filter(self.needs, header)))

    def _choose(self, header: tuple[str, ...]) -> Choice:
        found = _by_key(header)
        given = {
            field: name if name in header else found[key(name)]
            for field, name in self.given.items()
            if key(name) in found
        }
        texts = {given.get(field) for field in TEXTS}
        choice: Choice = {}
        for sign, meanings in read_data("readers/names")["beside"].items() if self.is_table else ():
            for field, group in meanings.items() if key(sign) in found else ():
                names = [found[name] for name in map(key, group.split("|")) if name in found]
                if names and texts.isdisjoint(names):
                    choice |= {field: names, "sign": [found[key(sign)]]}
                    texts.update(names)
        for field, groups in self._groups.items():
            for group in groups:
                names = [found[name] for name in map(key, group) if name in found]
                if names := [name for name in names if name not in texts]:
                    choice.setdefault(field, names)
                    break
        if "date" in given:
            choice.pop("year", None)
        choice |= {field: [name] for field, name in given.items()}
        if "year" in choice or "date" in choice:
            choice.pop("stamp", None)
        if "period" not in choice and key(self.given.get("period", "")) in SCHEMA.keys() & choice:
            choice["period"] = choice[key(self.given["period"])]
        if {"excluded", "year", "title", "abstract"} <= set(header):
            choice |= {name: [name] for name in _OWN if name in header}
            if choice.get("venue") == ["source"]:
                del choice["venue"]
        return choice

    def score(self, row: Sequence[str]) -> int:
        """How much a row looks like a header: 2 or more if it names a date and a text."""
        if len(row) > 1 and sum(len(cell) > 100 for cell in row) * 4 > len(row):
            return 0
        choice = self.choose(cell for cell in row if len(cell) <= 100)
        dated = any(field in choice for field in (*DATES, "period"))
        worded = any(field in choice for field in TEXTS)
        return len(choice) if dated and worded else int(dated or worded)

    def find_header(self, rows: Sequence[Sequence[str]]) -> tuple[int, int]:
        """The index and score of the row that names the columns, below any titles and notices."""
        scores = []
        for index, row in enumerate(rows[:HEADER_ROWS]):
            score = self.score(row)
            if score >= 2:
                return index, score
            scores.append(score)
        # A title or a notice is narrower than the rows below it.
        widths = [sum(map(bool, row)) for row in rows[:HEADER_ROWS]]
        least = max(2, median_low([width for width in widths if width] or [0]) // 2 + 1)
        ranks = [(width >= least, width > 1, x) for width, x in zip(widths, scores, strict=True)]
        index = ranks.index(max(ranks)) if ranks else 0
        return index, scores[index] if scores else 0

    def check(self, header: Sequence[str], log: Log) -> None:
        """Refuse a table that lacks a date or a text, and note a named column that it lacks."""
        choice = self.choose(header)
        found = [name for name in header if name != LINE]
        for field, name in self.given.items():
            if key(name) in _by_key(header) or (field == "period" and field in choice):
                continue
            option = "`period`" if field == "period" else f"`{field}_column`"
            refusal = log.refusal(f"has no column {name!r}. Correct {option}.", found)
            if self.is_table and (field == "period" or self.score(found) < 2):
                raise refusal
            log.lacking[option] = str(refusal) * self.is_table
            log.note(f"has no field {name!r}, so {option} was not applied to it.")
        if not self.is_table or self.everything:
            return
        if not any(field in choice for field in (*DATES, "period")):
            raise log.refusal("has no year column. Name one with `date_column`.", found)
        if not any(field in choice for field in TEXTS):
            raise log.refusal(
                "has no title or abstract column. "
                "Name one with `title_column` or `abstract_column`.",
                found,
            )
        if "stamp" in choice:
            log.note(
                f"has no year or date column, so its column {choice['stamp'][0]} dates it. "
                "Name another with `date_column`."
            )

    def positions(self, header: Sequence[str]) -> dict[str, int]:
        """Where the chosen columns stand in a header, from left to right."""
        chosen = {name for names in self.choose(header).values() for name in names}
        return {name: header.index(name) for name in header if self.everything or name in chosen}
