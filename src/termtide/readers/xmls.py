"""XML of PubMed, DBLP, arXiv and EndNote.

Each record is cut out and parsed alone. So memory stays flat, damage stays within its record, and
the parser never sees a DOCTYPE: it can neither load nor expand anything.
"""

import re
from collections.abc import Iterable, Iterator
from html.entities import html5
from typing import Any, NamedTuple

import polars as pl

from termtide.files import read_data
from termtide.readers.columns import Names
from termtide.readers.records import Log
from termtide.readers.rows import Row, to_frames
from termtide.readers.text import split_at


class Dialect(NamedTuple):
    """An entry of xml.toml."""

    sign: str
    root: str
    records: str
    fields: dict[str, list[str]]
    ignored: str = "(?!)"


DIALECTS = [Dialect(**entry) for entry in read_data("readers/xml").values()]
_LISTS = ("keywords", "type", "language")
_AMPERSAND = re.compile(r"&(?!(?:amp|lt|gt|quot|apos|#\d+|#x[0-9a-fA-F]+);)(\w{1,32};)?")


def _entity(match: re.Match[str]) -> str:
    """DBLP's DTD defines HTML's entities. Any other ampersand is kept as it is written."""
    name = match[1] or ""
    characters = html5.get(name)
    return "".join(f"&#{ord(c)};" for c in characters) if characters else "&amp;" + name


def _text(found: Any) -> str:
    if not isinstance(found, str):
        found = "".join(found.itertext()) if len(found) else found.text or ""
    return " ".join(found.split())


def read_xml(
    kind: Dialect, blocks: Iterable[str], names: Names, log: Log
) -> Iterator[pl.DataFrame]:
    return to_frames(_records(blocks, kind, log))


def _records(blocks: Iterable[str], dialect: Dialect, log: Log) -> Iterator[tuple[int, Row]]:
    from lxml import etree

    parser = etree.XMLParser(
        recover=True, resolve_entities=False, remove_comments=True, remove_pis=True, huge_tree=True
    )
    fields = {
        field: [etree.XPath(path, smart_strings=False) for path in paths]
        for field, paths in dialect.fields.items()
    }
    start = re.compile(rf"<(?:({dialect.records})|{dialect.ignored})[\s>]")
    end = re.compile(rf"</(?:{dialect.records})>")
    root, piece, line = None, "", 1
    for line, piece in split_at(start, blocks, log):
        tag = start.match(piece)
        if tag is None:
            root = root or re.search(rf"<({dialect.root})(?![^>]*/>)", piece)
        name = tag and tag[1]
        body, closer, after = piece.partition(f"</{name}>") if name else ("", "", piece)
        if stray := end.search(after):
            before = body.count("\n") + after.count("\n", 0, stray.start())
            log.lost(line + before, "the start of the record that ends here is damaged")
        if not name:
            continue
        try:
            record = etree.fromstring(_AMPERSAND.sub(_entity, body + closer), parser)
            row = None if record is None else _row(record, fields)
        except (etree.XMLSyntaxError, UnicodeDecodeError):
            row = None
        # Prefixes are declared outside the record.
        errors = [error for error in parser.error_log if error.domain_name != "NAMESPACE"]
        damage = "the record is cut off" if not closer else None
        if errors and closer:
            damage = f"the record is not well-formed XML ({errors[0].message.strip()})"
        if row is None or (damage and not (row["title"] or row["abstract"])):
            log.lost(line, damage or "the record is not XML")
            continue
        if damage:
            log.recovered(line, damage)
        yield line, row
    if root and f"</{root[1]}>" not in piece:
        line += piece.count("\n")
        log.note(f"ends at line {line} without its closing tag: it may be cut off.")


def _row(record: Any, fields: dict[str, list[Any]]) -> Row:
    row: Row = dict.fromkeys(fields)
    for field, paths in fields.items():
        for path in paths:
            found = path(record)
            texts = filter(None, map(_text, [found] if isinstance(found, str) else found))
            if text := ("; " if field in _LISTS else " ").join(texts):
                row[field] = text
                break
    return row
