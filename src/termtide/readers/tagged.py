"""Formats with a tag at the start of each field: RIS, Web of Science's plain text and MEDLINE."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import polars as pl

from termtide.files import read_data
from termtide.readers.columns import Names
from termtide.readers.records import Log
from termtide.readers.rows import Row, to_frames
from termtide.readers.text import split_at


class Dialect(NamedTuple):
    """An entry of tagged.toml."""

    sign: str
    tag: str
    fields: dict[str, list[str]]
    first: str
    last: str | None = None
    ignored: Sequence[str] = ()


DIALECTS = [Dialect(**entry) for entry in read_data("readers/tagged").values()]
_ONCE = ("TI", "T1", "AB")
_PROSE = (*_ONCE, "N2", "OAB")
_IDENTIFIERS = ("LID", "AID")

_Fields = dict[str, list[str]]


def read_tagged(
    kind: Dialect, blocks: Iterable[str], names: Names, log: Log
) -> Iterator[pl.DataFrame]:
    return to_frames(_records(blocks, kind, names, log))


def _records(
    blocks: Iterable[str], dialect: Dialect, names: Names, log: Log
) -> Iterator[tuple[int, Row]]:
    fields: _Fields = {}
    start, size, previous, value = 0, 0, "", ""

    def finish(damage: str | None) -> Iterator[tuple[int, Row]]:
        nonlocal fields, size
        if damage:
            # Counters and links between records are no part of the field before them.
            fields[previous][-1] = fields[previous][-1].split("\n\n")[0]
        row = _row(fields, names)
        if dialect.first in fields or any(tag in fields for tag in _PROSE):
            if damage:
                log.recovered(start, damage)
            yield start, row
        elif len(fields) > 1:
            log.lost(start, "these fields belong to no record")
        fields, size = {}, 0

    unended = dialect.last and f"the record has no {dialect.last} line, and may be cut off"
    tags = re.compile(dialect.tag)
    for line, text in split_at(tags, chain([" \n"], blocks, ["\n"]), log):
        if not (found := tags.match(text + "\n")) or (tag := found[1]) in dialect.ignored:
            continue
        value = text[found.end() :]
        if tag == dialect.last:
            yield from finish(None)
            continue
        if tag == dialect.first and tag in fields:
            yield from finish(unended)
        elif tag in _ONCE and tag in fields and tag != previous:
            yield from finish(f"the record runs into the next one at line {line}")
        if not fields:
            start = line
        fields.setdefault(tag, []).append(value)
        previous, size = tag, size + len(value)
        log.check_size(start, size)
    if fields:
        cut = "SO" not in fields and not value.endswith("\n\n")
        yield from finish(unended or ("the file ends within the record" if cut else None))


def _row(fields: _Fields, names: Names) -> Row:
    row: Row = {}
    for tag, values in fields.items():
        if tag in _IDENTIFIERS:
            for value in values:
                if "[doi]" in value:
                    row["DOI"] = "".join(value.partition("[doi]")[0].split())
        elif names.needs(tag):
            if tag == "KW":
                values = [word for value in values for word in value.split("\n")]
            texts = (" ".join(value.split()) for value in values)
            row[tag] = (" " if tag in _PROSE else "; ").join(dict.fromkeys(filter(None, texts)))
    # Web of Science dates early access in C6, which others use for anything.
    if "PY" in row or "Y1" in row:
        row.pop("C6", None)
    return row
