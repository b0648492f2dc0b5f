"""Exports with a tag at the start of each field, such as RIS. Their dialects are in tagged.toml."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from functools import cache, partial
from itertools import chain, pairwise
from typing import NamedTuple

import polars as pl

from termtide.files import read_data
from termtide.readers.columns import LISTS, Names, Usual
from termtide.readers.dates import looks_dated
from termtide.readers.records import Log
from termtide.readers.rows import Row, to_frames
from termtide.readers.text import split_at

_HEAD = "head"
_ANY_TAG = r"\n(?:([^\W\d][^\n:：\t]{0,29}?) *(?:[:：]| -(?= ))|([A-Z][A-Z0-9]{1,3}|%\S)(?= ))"


class Dialect(NamedTuple):
    """An entry of tagged.toml."""

    name: str
    sign: str
    tag: str
    fields: Usual
    first: str | None = None
    last: str | None = None
    ignored: Sequence[str] = ()
    lines: Sequence[str] = ()
    parts: Mapping[str, Sequence[str]] = {}


class _Field(NamedTuple):
    line: int
    tag: str
    value: str


DIALECTS = [Dialect(**entry) for entry in read_data("readers/tagged").values()]


def plain_spaces(text: str) -> str:
    """Without the spaces that editors and mail programs leave: unbreakable, or at a line's end."""
    *lines, last = text.replace("\xa0", " ").split("\n")
    return "\n".join([*map(str.rstrip, lines), last])


def unknown_dialect(head: str, names: Names, log: Log) -> Dialect | None:
    """How to read a text in which the same tags recur record after record. None for other texts.

    The speakers of a debate recur too, but they are not named as fields are, and none of them
    says nothing but dates.
    """
    fields = [(x[1] or x[2], x[3].strip()) for x in re.finditer(f"{_ANY_TAG}(.*)", f"\n{head}")]
    counts = Counter(tag for tag, _ in fields)
    dated = Counter(tag for tag, value in fields if looks_dated(value))
    named = [count for tag, count in counts.most_common(50) if names.needs(tag) and count > 1]
    by_dates = max((n for tag, n in dated.items() if n >= 0.8 * counts[tag]), default=0)
    records = by_dates or (named[1] if len(named) > 1 else 0)
    tags = [tag for tag, count in counts.items() if count >= 0.8 * records]
    lines = len(re.findall(r"\S\n", head))
    if (
        records < 2
        or len(tags) < 3
        or (len(named) < 2 and sum(map(counts.__getitem__, tags)) < lines / 8)
    ):
        return None
    if names.score(tags) < 2:
        raise log.refusal(
            "is a tagged export in a dialect that is not known. Export the records as RIS or CSV, "
            "or name its tags with `date_column`, `title_column` and `abstract_column`.",
            found=tags,
        )
    known = "|".join(re.escape(tag) for tag in counts if tag in tags or names.needs(tag))
    first = next((tag for tag in tags if counts[tag] <= 1.25 * records), tags[0])
    return Dialect("tagged text", "", rf"\n({known})(?: *[:：]| +-(?= )|(?= ))", names.usual, first)


def read_tagged(
    dialect: Dialect, blocks: Iterable[str], names: Names, log: Log
) -> Iterator[pl.DataFrame]:
    return to_frames(_rows(_records(blocks, dialect, log), dialect, names, log))


def _records(
    blocks: Iterable[str], dialect: Dialect, log: Log
) -> Iterator[tuple[list[_Field], str | None]]:
    """The fields of each record, and what is wrong with it."""
    tags, record, size, started = re.compile(dialect.tag), list[_Field](), 0, False
    unended = dialect.last and f"the record has no {dialect.last} line, and may be cut off"
    for line, text in split_at(tags, chain([" \n"], map(plain_spaces, blocks), ["\n"]), log):
        found = tags.match(text + "\n")
        tag = found[found.lastindex] if found and found.lastindex else _HEAD
        if tag in dialect.ignored or (tag == _HEAD and dialect.last):
            continue
        if tag in (_HEAD, dialect.last) or (tag == dialect.first and started):
            yield record, None if tag == dialect.last else unended
            record, size, started = [], 0, False
        if tag != dialect.last:
            record.append(_Field(line, tag, text[found.end() if found else 0 :]))
            size, started = size + len(text), started or tag == dialect.first
            log.check_size(record[0].line, size)
    # MEDLINE's last field is SO, and its file ends with a line break.
    cut = dialect.first == "PMID" and record[-1].tag != "SO" and not text.endswith("\n\n")
    yield record, unended or ("the file ends within the record" if cut else None)


def _rows(
    records: Iterable[tuple[list[_Field], str | None]], dialect: Dialect, names: Names, log: Log
) -> Iterator[tuple[int, Row]]:
    role = cache(lambda tag: next(iter(names.choose([tag])), None))
    parts = cache(partial(_parts, dialect))
    for record, damage in records:
        if record and (dialect.first or len(record) == 1) and record[0].tag == _HEAD:
            record = record[1:]
        cuts = _joints(record, [role(field.tag) for field in record])
        for start, end in pairwise([0, *cuts, len(record)]):
            values: dict[str, list[str]] = {}
            for _, tag, value in record[start:end]:
                if role(tag):
                    values.setdefault(tag, []).append(value)
                for name, pattern in parts(tag):
                    if found := pattern.search(value):
                        values.setdefault(name, []).append(found[1])
            row: Row = {x: _joined(values[x], role(x), x in dialect.lines) for x in values}
            is_started = any(field.tag == dialect.first for field in record[start:end])
            if is_started or any(role(tag) in ("title", "abstract") for tag in row):
                if end < len(record):
                    log.recovered(record[start].line, "the record runs into the next one")
                elif damage:
                    log.recovered(record[start].line, damage)
                yield record[start].line, row
            elif end - start > 1:
                log.lost(record[start].line, "these fields belong to no record")


def _parts(dialect: Dialect, tag: str) -> list[tuple[str, re.Pattern[str]]]:
    return [
        (name, re.compile(pattern))
        for name, (sources, pattern) in dialect.parts.items()
        if any(fnmatchcase(tag, source) for source in sources.split())
    ]


def _joints(record: list[_Field], roles: list[str | None]) -> list[int]:
    """Where records meet that lost the lines between them. A translation repeats no year."""
    if roles.count("title") < 2 or roles.count("year") < 2:
        return []
    places = []
    for role in ("title", "year"):
        tag = record[roles.index(role)].tag
        places.append([at for at, field in enumerate(record) if field.tag == tag])
    return min(places)[1:] if len(places[0]) == len(places[1]) else []


def _joined(values: list[str], field: str | None, by_line: bool) -> str:
    if field == "abstract":
        return " ".join(dict.fromkeys(" ".join(value.split()) for value in values))
    # Counters and links between records are no part of the field before them.
    values = [value.strip().partition("\n\n")[0] for value in values]
    if by_line:
        values = [line for value in values for line in value.split("\n")]
    texts = list(dict.fromkeys(filter(None, (" ".join(value.split()) for value in values))))
    if field in ("doi", "citations", "id"):
        return "".join(texts[:1])
    return (" " if field == "title" else "; ").join(texts) + ";" * (field in LISTS and bool(texts))
