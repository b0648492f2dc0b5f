"""Exports with a tag at the start of each field, such as RIS. Their dialects are in tagged.toml."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from functools import cache, partial
from itertools import accumulate, chain, islice, pairwise, repeat
from typing import Any, NamedTuple

import polars as pl

from termtide.files import read_data
from termtide.readers.columns import LISTS, Names, Usual
from termtide.readers.dates import looks_dated
from termtide.readers.records import Log
from termtide.readers.rows import Row, to_frames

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


_Field = tuple[int, str | None, str]
"""A line, a tag and a value."""

DIALECTS = [Dialect(**entry) for entry in read_data("readers/tagged").values()]


def plain_spaces(text: str) -> str:
    """Without tabs, unbreakable spaces, and those that editors leave at a line's end."""
    *spaced, last = text.replace("\xa0", " ").replace("\t", " ").split(" \n")
    return "\n".join([*(piece.rstrip(" ") for piece in spaced), last])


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
    fields = chain.from_iterable(_fields(blocks, re.compile(f"({dialect.tag})"), log))
    return to_frames(_rows(_records(fields, dialect, log), dialect, names, log))


def _fields(blocks: Iterable[str], tag: re.Pattern[str], log: Log) -> Iterator[Iterable[_Field]]:
    """The fields of each block. The last may go on in the next block, and waits for it."""
    rest, line = "\n", 0
    for block in chain(blocks, [""]):
        pieces = tag.split(plain_spaces(rest + (block or "\n")))
        tags = [None, *pieces[2::3]]
        del pieces[2::3]
        lines = list(accumulate(map(str.count, pieces, repeat("\n")), initial=line))
        fields = zip(lines[::2], tags, pieces[::2], strict=True)
        yield islice(fields, not pieces[0], len(tags) - bool(block))
        rest, line = "".join(pieces[-2:]), lines[max(len(pieces) - 2, 0)]
        log.check_size(line + 1, len(rest))


def _records(
    fields: Iterable[_Field], dialect: Dialect, log: Log
) -> Iterator[tuple[list[_Field], str | None]]:
    """The fields of each record, and what is wrong with it."""
    first, last = dialect.first, dialect.last
    record, size, started = list[_Field](), 0, False
    unended = last and f"the record has no {last} line, and may be cut off"
    for line, tag, value in fields:
        tag = tag or _HEAD
        if tag in dialect.ignored or (last and tag == _HEAD):
            continue
        if tag in (_HEAD, last) or (started and tag == first):
            yield record, None if tag == last else unended
            record, size, started = [], 0, False
        if tag != last:
            record.append((line or 1, tag, value))
            size, started = size + len(value), started or tag == first
            log.check_size(record[0][0], size)
    # MEDLINE's last field is SO, and its file ends with a line break.
    cut = first == "PMID" and tag != "SO" and not value.endswith("\n\n")
    yield record, unended or ("the file ends within the record" if cut else None)


def _rows(
    records: Iterable[tuple[list[_Field], str | None]], dialect: Dialect, names: Names, log: Log
) -> Iterator[tuple[int, Row]]:
    role = cache(lambda tag: next(iter(names.choose([tag])), None))
    parts = cache(partial(_parts, dialect))
    for record, damage in records:
        if record and (dialect.first or len(record) == 1) and record[0][1] == _HEAD:
            record = record[1:]
        tags = [tag for _, tag, _ in record]
        for start, end in pairwise([0, *_joints(tags, list(map(role, tags))), len(record)]):
            values: dict[Any, list[str]] = {}
            for _, tag, value in record[start:end]:
                if role(tag):
                    values.setdefault(tag, []).append(value)
                for name, pattern in parts(tag):
                    if found := pattern.search(value):
                        values.setdefault(name, []).append(found[1])
            row: Row = {x: _joined(values[x], role(x), x in dialect.lines) for x in values}
            if dialect.first in tags[start:end] or {"title", "abstract"} & set(map(role, row)):
                if fault := "the record runs into the next one" if end < len(record) else damage:
                    log.recovered(record[start][0], fault)
                yield record[start][0], row
            elif end - start > 1:
                log.lost(record[start][0], "these fields belong to no record")


def _parts(dialect: Dialect, tag: str) -> list[tuple[str, re.Pattern[str]]]:
    return [
        (name, re.compile(pattern))
        for name, (sources, pattern) in dialect.parts.items()
        if any(fnmatchcase(tag, source) for source in sources.split())
    ]


def _joints(tags: list[Any], roles: list[str | None]) -> list[int]:
    """Where records meet that lost the lines between them. A translation repeats no year."""
    if roles.count("title") < 2 or roles.count("year") < 2:
        return []
    firsts = [tags[roles.index(role)] for role in ("title", "year")]
    titles, years = ([at for at, tag in enumerate(tags) if tag == first] for first in firsts)
    return min(titles, years)[1:] if len(titles) == len(years) else []


def _joined(values: list[str], field: str | None, by_line: bool) -> str:
    if len(values) == 1 and (text := values[0].strip()).isprintable() and "  " not in text:
        texts = [text]
    else:
        if field != "abstract":
            # Counters and links between records are no part of the field before them.
            values = [value.strip().partition("\n\n")[0] for value in values]
            values = "\n".join(values).split("\n") if by_line else values
        texts = list(dict.fromkeys(filter(None, map(" ".join, map(str.split, values)))))
    if field in LISTS:
        return "; ".join(texts) + ";" * any(texts)
    if field in ("doi", "citations", "id"):
        return "".join(texts[:1])
    return (" " if field in ("title", "abstract") else "; ").join(texts)
