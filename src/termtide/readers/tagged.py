"""Formats with a tag at the start of each field: RIS, Web of Science's plain text and MEDLINE."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, pairwise

from termtide.readers.columns import Names
from termtide.readers.records import Log
from termtide.readers.rows import Row


@dataclass(frozen=True)
class Dialect:
    family: str
    sign: re.Pattern[str]
    """Found near the top of such a file."""
    tag: re.Pattern[str]
    """A line break, and the tag after it."""
    first: str
    last: str | None


DIALECTS = (
    Dialect(
        "ris",
        re.compile(r"^ *(TY|ER)[ \t]+-( |$)", re.MULTILINE),
        re.compile(r"\n *([A-Z][A-Z0-9])(?:[ \xa0]{2}[-–—]|[ \t]+-(?=[ \n]))"),
        "TY",
        "ER",
    ),
    Dialect(
        "medline",
        re.compile(r"^PMID- *\d", re.MULTILINE),
        re.compile(r"\n(?=.{4}-)([A-Z]{2,4}) *-"),
        "PMID",
        None,
    ),
    Dialect(
        "wos",
        re.compile(r"^(FN .*\nVR \d|PT [A-Z]+ *\n+[A-Z][A-Z0-9] )", re.MULTILINE),
        re.compile(r"\n([A-Z][A-Z0-9])(?=[ \n])"),
        "PT",
        "ER",
    ),
)
_ONCE = ("TI", "T1", "AB")
_PROSE = (*_ONCE, "N2", "OAB")
_IDENTIFIERS = ("LID", "AID")

_Fields = dict[str, list[str]]


def _fields(blocks: Iterable[str], dialect: Dialect, log: Log) -> Iterator[tuple[int, str, str]]:
    """Each field's line, tag and text."""
    rest, line = "\n", 0
    for block in chain(blocks, ["\n"]):
        text = rest + block
        matches = list(dialect.tag.finditer(text))
        start = matches[0].start() if matches else 0
        line += text.count("\n", 0, start)
        for match, following in pairwise(matches):
            start = following.start()
            value = text[match.end() : start]
            yield line + 1, match[1], value
            line += 1 + value.count("\n")
        rest = text[start:]
        log.check_size(line + 1, len(rest))
    if final := dialect.tag.match(rest):
        yield line + 1, final[1], rest[final.end() : -1]


def read_tagged(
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
    for line, tag, value in _fields(blocks, dialect, log):
        if tag == dialect.last:
            yield from finish(None)
            continue
        if dialect.family == "wos" and tag in ("FN", "VR", "EF"):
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
        cut = "SO" not in fields and not value.endswith("\n")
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
