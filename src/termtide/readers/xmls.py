"""XML: the kinds in xml.toml, and any other that is a list of records.

Each record is cut out and parsed alone. So memory stays flat, damage stays within its record, and
the parser never sees a DOCTYPE: it can neither load nor expand anything.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from html.entities import html5
from typing import Any, NamedTuple

import polars as pl

from termtide.files import read_data
from termtide.readers.columns import LISTS, Names
from termtide.readers.records import DELETED, Log
from termtide.readers.rows import Row, flattened, to_frames
from termtide.readers.text import split_at


class Dialect(NamedTuple):
    """An entry of xml.toml."""

    name: str
    sign: str
    root: str
    records: str
    fields: dict[str, list[str]]
    ignored: str = "(?!)"
    dropped: tuple[str, ...] = ()


DIALECTS = [Dialect(**entry) for entry in read_data("readers/xml").values()]
_DEPTH = 6
_LISTS = ("keywords", "type", "language", *LISTS)
_NAME_PARTS = ("LastName", "ForeName", "CollectiveName", "surname", "given-names")
_EMPTY = re.compile(r"<[^>]*/>")
_DELETED = re.compile(r"<PMID[^>]*>\s*(\d+)")
_AMPERSAND = re.compile(r"&(?!(?:amp|lt|gt|quot|apos|#\d+|#x[0-9a-fA-F]+);)(\w{1,32};)?")


def _entity(match: re.Match[str]) -> str:
    """DBLP's DTD defines HTML's entities. Any other ampersand is kept as it is written."""
    name = match[1] or ""
    characters = html5.get(name)
    return "".join(f"&#{ord(c)};" for c in characters) if characters else "&amp;" + name


def _text(found: Any) -> str:
    if not isinstance(found, str):
        found = "".join(found.itertext()) if len(found) else found.text or ""
    return found.strip() if found.isprintable() and "  " not in found else " ".join(found.split())


def unknown_dialect(head: str) -> Dialect | None:
    """The records of other XML: the outermost elements that recur and hold most of its text."""
    from lxml import etree

    body = _AMPERSAND.sub(
        _entity, re.sub(r"(?s)<\?[^<]*\?>|<!DOCTYPE[^\[<>]*(\[[^\]]*\])?\s*>", "", head)
    )
    root = etree.fromstring(f"<x>{body}</x>", _parser())
    level, whole = [root], len(_text(root))
    for _ in range(_DEPTH):
        level = [child for parent in level for child in parent.iterchildren("{*}*")]
        for tag, count in Counter(child.tag for child in level).most_common():
            alike = [child for child in level if child.tag == tag]
            # The last may be cut off. One alone is a record if its fields are its own children.
            has_fields = all(len(one) or len(one.attrib) > 1 for one in alike[:-1])
            parts = alike if count > 1 else [part for part in alike[0] if not len(part)]
            is_list = count > 1 or len({part.tag for part in parts}) > 1
            if has_fields and is_list and 2 * sum(len(_text(x)) for x in parts) >= whole:
                return Dialect("XML", "", _written(root[0]), _written(alike[0]), {})
    return None


def _written(element: Any) -> str:
    return re.escape(re.sub(r"\{.*\}", f"{element.prefix}:" if element.prefix else "", element.tag))


def _parser() -> Any:
    from lxml import etree

    return etree.XMLParser(
        recover=True, resolve_entities=False, remove_comments=True, remove_pis=True, huge_tree=True
    )


def _value(element: Any, depth: int = 0) -> Any:
    """An element as JSON would have it: text, an object, or the list of its <author>s."""
    children = list(element.iterchildren("{*}*"))
    tags = [_local(child.tag) for child in children]
    is_text = "".join(element.xpath("text()")).strip() or not (tags or element.attrib)
    if depth and (is_text or depth == _DEPTH or "p" in tags):
        return _text(element) if is_text else " ".join(map(_text, children))
    values = [_value(child, depth + 1) for child in children]
    if depth and len(set(tags)) == 1 and _local(element.tag)[:4].lower() == tags[0][:4].lower():
        return values
    found: dict[str, list[Any]] = {}
    for tag, value in [*element.attrib.items(), *zip(tags, values, strict=True)]:
        found.setdefault(_local(tag), []).append(value)
    return {tag: values if len(values) > 1 else values[0] for tag, values in found.items()}


def _local(tag: str) -> str:
    return re.sub(r".*[}:]", "", tag)


def read_xml(
    kind: Dialect, blocks: Iterable[str], names: Names, log: Log
) -> Iterator[pl.DataFrame]:
    records = _records(blocks, kind, log)
    return to_frames(records) if kind.fields else flattened(records, names)


def _records(blocks: Iterable[str], dialect: Dialect, log: Log) -> Iterator[tuple[int, Any]]:
    from lxml import etree

    parser = _parser()
    fields = {
        field: [etree.XPath(path, smart_strings=False) for path in paths]
        for field, paths in dialect.fields.items()
    }
    start = re.compile(rf"<(?:({dialect.records})|{dialect.ignored})[\s>]")
    end = re.compile(rf"</(?:{dialect.records})>")
    root, piece, line, outdated = None, "", 1, 0
    for line, piece in split_at(start, blocks, log):
        tag = start.match(piece)
        if tag is None:
            root = root or re.search(rf"<({dialect.root})(?![^>]*/>)", piece)
        name = tag and tag[1]
        body, closer, after = piece.partition(f"</{name}>") if name else ("", "", piece)
        if name and not closer and (empty := _EMPTY.match(piece)):
            body, closer, after = empty[0][:-1], ">", piece[empty.end() :]
        for deleted in _DELETED.findall(piece) if piece.startswith("<DeleteCitation") else ():
            log.revisions.append((deleted, DELETED))
        if stray := end.search(after):
            before = body.count("\n") + after.count("\n", 0, stray.start())
            log.lost(line + before, "the start of the record that ends here is damaged")
        if not name:
            continue
        try:
            record = etree.fromstring(_AMPERSAND.sub(_entity, body + closer), parser)
            if record is not None and dialect.dropped:
                etree.strip_elements(record, *dialect.dropped, with_tail=False)
            row = None if record is None else _row(record, fields) if fields else _value(record)
        except (etree.XMLSyntaxError, UnicodeDecodeError):
            row = None
        # Prefixes are declared outside the record.
        errors = [error for error in parser.error_log if error.domain_name != "NAMESPACE"]
        damage = "the record is cut off" if not closer else None
        if errors and closer:
            damage = f"the record is not well-formed XML ({errors[0].message.strip()})"
        if row is None or (damage and not (row.get("title") or row.get("abstract"))):
            log.lost(line, damage or "the record is not XML")
            continue
        if damage:
            log.recovered(line, damage)
        if "revised" in fields:
            log.revisions.append((str(row["id"]), row.pop("revised") or ""))
            if log.revisions[-1] in log.outdated:
                outdated += 1
                continue
        yield line, row
    if outdated:
        log.note(
            f"has {outdated:,} records that PubMed later revised or deleted, which are left out."
        )
    if root and f"</{root[1]}>" not in piece:
        line += piece.count("\n")
        log.note(f"ends at line {line} without its closing tag: it may be cut off.")


def _person(author: Any) -> str:
    return ", ".join(filter(None, map(author.findtext, _NAME_PARTS))) or _text(author)


def _row(record: Any, fields: dict[str, list[Any]]) -> Row:
    row: Row = dict.fromkeys(fields)
    for field, paths in fields.items():
        for path in paths:
            if not (found := path(record)):
                continue
            read = _person if field == "authors" else _text
            texts = filter(None, map(read, [found] if isinstance(found, str) else found))
            if text := ("; " if field in _LISTS else " ").join(texts):
                row[field] = text + ";" * (field in LISTS)
                break
    return row
