"""Which column holds which field, told from the first rows where the header does not say."""

import re
from collections.abc import Iterable
from string import digits
from typing import NamedTuple

import polars as pl

from termtide.files import read_data
from termtide.readers.columns import DATES, LINE, TEXTS, Names, key
from termtide.readers.dates import plain_year
from termtide.readers.records import Log

_NAMES = read_data("readers/names")
_OTHER = set(map(key, _NAMES["other"].split("|")))
_UNSPACED = re.compile(r"[\u0e00-\u0e7f\u3040-\u30ff\u4e00-\u9fff]{1,2}")
_VALUES = 100
_MOST = 0.8
"""The share of a column's values that must look like a field."""
_LONG = 25
"""Words. A text this long is no title."""
_LEAD = 2
"""How many times as many words as the next make a column the clear choice."""


class _Shape(NamedTuple):
    """What a column's values look like."""

    words: float
    is_prose: bool
    ends_sentences: bool
    is_varied: bool

    @property
    def is_text(self) -> bool:
        return self.is_prose and self.words >= (8 if self.ends_sentences else _LONG)


def sample_columns(frames: Iterable[pl.DataFrame], names: Names) -> dict[str, list[str]]:
    """Some values of each column. Old records often lack the text, so empty columns are awaited."""
    sample: dict[str, list[str]] = {}
    for frame in frames:
        for column in frame.drop(LINE):
            if len(values := sample.setdefault(column.name, [])) < _VALUES:
                values += column.filter(column.str.contains(r"\S")).head(_VALUES).to_list()
        if all(sample.values()) or "abstract" in names.choose(sample):
            break
    return sample


def infer_names(sample: dict[str, list[str]], names: Names, log: Log) -> Names:
    """`names`, with the columns that the sample shows to hold the fields that are still missing."""
    choice = names.choose(sample)
    if "excluded" in choice:
        return names
    taken = {name for columns in choice.values() for name in columns}
    free = {
        name: pl.Series(values).str.strip_chars()
        for name, values in sample.items()
        if values and name not in taken and key(name.partition(".")[0]).rstrip(digits) not in _OTHER
    }
    shapes = {name: _shape(values) for name, values in free.items()}
    found: dict[str, str] = {}

    def settle(field: str, candidates: list[str], is_clear: bool = False) -> None:
        hint = _NAMES["hints"].get(field, "$^")
        hinted = [name for name in candidates if re.search(hint, key(name.rpartition(".")[2]))]
        if len(hinted) == 1 or len(candidates) == 1 or (candidates and is_clear):
            found[field] = hinted[0] if len(hinted) == 1 else candidates[0]
            del free[found[field]]
        elif candidates and field in _NAMES["hints"]:
            message = (
                f"has several columns that could hold the {field}. Name one with `{field}_column`."
            )
            if field == "date" or not any(x in choice or x in found for x in TEXTS):
                raise log.refusal(message, found=candidates)
            log.note(f"{message} They are {', '.join(candidates)}.")

    def settle_longest(field: str, candidates: list[str]) -> None:
        candidates.sort(key=lambda name: -shapes[name].words)
        words = [shapes[name].words for name in candidates] + [0, 0]
        settle(field, candidates, words[0] >= _LEAD * words[1])

    # The last part of a path may be a usual name, as in metadata.dc.title.
    for name in sorted(free, key=lambda name: name.count(".")):
        for field in names.choose([name.rpartition(".")[2]]) if "." in name else ():
            rivals = DATES if field in DATES else (field,)
            is_rich = not {"title", "abstract"}.isdisjoint(choice) and any(
                x in choice for x in DATES
            )
            if field != "stamp" and not is_rich and not any(x in choice | found for x in rivals):
                settle(field, [name])
    if not any(field in choice | found for field in (*DATES, "period")):
        years = {name: list(map(plain_year, values)) for name, values in free.items()}
        dated = [x for x in years if sum(map(bool, years[x])) >= _MOST * len(years[x])]
        settle("date", dated, all(years[name] == years[dated[0]] for name in dated))
        if plain_year(found.get("date", "")):
            raise log.refusal("has no header. Add a first row that names its columns.")
    if "abstract" not in choice | found:
        settle_longest("abstract", [name for name in free if shapes[name].is_text])
    else:
        for name in (x for x in free if shapes[x].is_text and shapes[x].words >= _LONG):
            log.note(
                f"also has long texts in its column {name}. `abstract_column` would read them."
            )
    if "title" not in choice | found:
        fit = (
            x for x in free if shapes[x].is_prose and shapes[x].is_varied and not shapes[x].is_text
        )
        # Beside a text that has a known name, only a column's name makes it the title.
        hint = _NAMES["hints"]["title"] if "abstract" in choice else ""
        settle_longest(
            "title", [x for x in fit if shapes[x].words >= 4 and re.search(hint, key(x))]
        )
    for field, pattern in _NAMES["values"].items() if found else ():
        if field not in choice | found:
            fits = {
                name: values.str.contains(pattern).sum() / len(values)
                for name, values in free.items()
            }
            settle(field, [name for name in free if fits[name] >= _MOST])
    if not found:
        return names
    chosen = ", ".join(f"{name} as the {field}" for field, name in found.items())
    unread = f" Not read: {', '.join(list(free)[:12])}{', ...' * (len(free) > 12)}." * bool(free)
    log.note(f"has columns of unknown names. Their content shows {chosen}.{unread}")
    return Names(names.columns, inferred=found)


def _shape(values: pl.Series) -> _Shape:
    text = "\n".join(values.str.head(2000))
    # Two characters of a script without spaces are about a word.
    words = len(_UNSPACED.sub("x ", text).split()) if not text.isascii() else len(text.split())
    if words < 4 * len(values):
        return _Shape(words / len(values), False, False, False)
    # Lists of names, addresses and references are full of separators, initials and numbers.
    marks = len(re.findall(r"[;|；]|,\s|\b[A-Z]\.|\d+|://", text))
    return _Shape(
        words / len(values),
        marks < 0.25 * words and sum(map(text.count, ";|；")) < 0.08 * words,
        values.str.contains(r"""[.!?。！？]["”’)]?$""").sum() >= 0.6 * len(values),
        values.n_unique() >= _MOST * len(values),
    )
