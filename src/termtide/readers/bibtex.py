"""BibTeX. Each entry is parsed alone, so a stray brace or a repeated key costs no other entry."""

import re
from collections.abc import Iterable, Iterator
from functools import reduce

import polars as pl

from termtide.files import read_data
from termtide.latex import typeset_latex
from termtide.readers.columns import LINE, Names
from termtide.readers.records import Log
from termtide.readers.rows import Row, to_frames
from termtide.readers.text import split_at

SIGN = r"\n[ \t]*@[A-Za-z]+[ \t]*[{(]"

_START = re.compile(r"@(?<![^\s},]@)([A-Za-z]{3,20})[ \t]*[{(](?=([^{}\n,=]{0,300})[,=\n])")
_FIELD = re.compile(r"(?:\n|,(?= ?\w+ ?= ?\{))[ \t]*([A-Za-z][\w-]*)[ \t]*=[ \t]*(?=[{\"\w])")
_BRACED = reduce(lambda inner, _: rf"\{{(?:[^{{}}\\]++|\\.|{inner})*+\}}", range(10), "(?!)")
"""Braces up to ten deep."""
_QUOTED = rf'"(?:[^"{{\\]++|\\.|{_BRACED})*+"'
_PART = re.compile(rf'(?s:{_BRACED}|{_QUOTED}|[^\s,#{{}}")](?: *[^\s,#{{}}")])*+)')
_VALUE = re.compile(rf"(?:{_PART.pattern}(?:\s*#\s*|(?=\s*(?:[,}})%]|\Z))))*+")
_GAP = r"(?:[\s,]|%.*)*+"
_WHOLE_FIELD = re.compile(rf'{_GAP}([^=,{{}}"\n]{{1,80}}?)\s*=\s*({_VALUE.pattern})')
_END = re.compile(_GAP + "[})]")
_AND = re.compile(r" and (?![^{]{0,200}\})")
_CONSULTED = ("crossref", "note", "source")
_COLLECTIONS = ("proceedings", "book", "collection", "periodical", "mvbook", "mvproceedings")
_LENT = ("year", "month", "date", "journal", "volume", "language")


def read_bibtex(blocks: Iterable[str], names: Names, log: Log) -> Iterator[pl.DataFrame]:
    for frame in to_frames(_inherited(_entries(blocks, names, log))):
        texts = frame.drop(LINE, "citation key", "doi", strict=False)
        cells, height = typeset_latex(pl.concat(texts.get_columns())), frame.height
        yield frame.with_columns(
            pl.col("^doi$").str.replace_all(r"[\\{}]", ""),
            *(cells.slice(at * height, height).alias(x) for at, x in enumerate(texts.columns)),
        )


def _inherited(entries: Iterable[tuple[int, Row]]) -> Iterator[tuple[int, Row]]:
    """Fill in what an entry leaves to the one that its `crossref` names, which may come later.

    A collection that only lends its fields to others is no record itself.
    """
    parents: dict[str | None, tuple[int, Row]] = {}
    children = []
    for line, row in entries:
        if row.get("crossref"):
            children.append((line, row))
        elif row["entry type"] in _COLLECTIONS:
            if (name := (row["citation key"] or "").lower()) in parents:
                yield parents[name]
            parents[name] = line, row
        else:
            yield line, row
    lenders = set()
    for line, row in children:
        lenders.add(name := (row.pop("crossref") or "").lower())
        parent = parents.get(name, (0, {}))[1]
        lent = {field: parent.get(field) for field in _LENT}
        lent["booktitle"] = parent.get("booktitle") or parent.get("title")
        yield line, lent | row
    yield from (entry for name, entry in parents.items() if name not in lenders)


def _entries(blocks: Iterable[str], names: Names, log: Log) -> Iterator[tuple[int, Row]]:
    strings: dict[str, str] = {}
    commented = False
    for line, text in split_at(_START, blocks, log):
        head = None if commented else _START.match(text)
        commented = text.rpartition("\n")[2].lstrip().startswith("%")
        if head is None or (kind := head[1].lower()) in ("comment", "preamble"):
            continue
        row: Row = {"citation key": head[2].strip(), "entry type": kind}
        has_key = text.startswith(",", head.end(2))
        for name, value in _fields(text, head.end(2 if has_key else 0), line, log):
            if kind == "string":
                strings[name] = _value(value, strings)
            elif (names.needs(name) or name in _CONSULTED) and not row.get(name):
                row[name] = _value(value, strings)
        if kind != "string":
            yield line, _with_habits(row)


def _with_habits(row: Row) -> Row:
    """Allow for the habits of BibTeX itself, Scopus, Web of Science and ADS."""
    authors = _AND.split(" ".join((row.get("author") or "").split()))
    row["author"] = "; ".join(authors) + ";"
    note = row.pop("note", None) or ""
    if row.pop("source", None) == "Scopus":
        row["keywords-plus"] = row.pop("keywords", None)
    if cited := re.search(r"(?i)cited by:? *(\d+)", note):
        row["times-cited"] = cited[1]
    if "unique-id" in row and (lines := row.pop("affiliation", None)):
        # A line is an address after its authors' names, or the same for correspondence.
        lines = re.sub(r".*\((?:Reprint|Corresponding) Author\), ", "", lines)
        for author in sorted(filter(None, authors), key=len, reverse=True):
            lines = lines.replace(f"{author}; ", "").replace(f"{author}, ", "")
        row["addresses"] = lines.replace("\n", ";")
    if macro := re.fullmatch(r"\\(\w+)", row.get("journal") or ""):
        row["journal"] = read_data("readers/names")["journals"].get(macro[1], macro[1])
    return row


def _fields(text: str, at: int, line: int, log: Log) -> list[tuple[str, str]]:
    """The names and values, as they are written, of the entry whose fields start `at`."""
    fields = []
    while field := _WHOLE_FIELD.match(text, at):
        fields.append((field[1].lower(), field[2]))
        at = field.end()
    if end := _END.match(text, at):
        if not _FIELD.search(text, end.end()):
            return fields
        if text.startswith("\n", end.end()):
            log.lost(line + text.count("\n", 0, end.end()) + 1, "these fields belong to no entry")
            return fields
    # Braces do not show where a field ends, so the start of the next one must.
    log.recovered(line, "the entry is cut off, or has a stray brace or quote")
    _, *parts = _FIELD.split(text)
    values = (value.lstrip('{"').rstrip('}", \n') for value in parts[1::2])
    return [(name.lower(), f"{{{value}}}") for name, value in zip(parts[::2], values, strict=True)]


def _value(written: str, strings: dict[str, str]) -> str:
    """A value without its delimiters, with abbreviations spelt out and the parts at # joined."""
    is_joined = "#" in written and _VALUE.fullmatch(written)
    parts = _PART.findall(written) if is_joined else [written]
    return "".join(x[1:-1] if x[:1] in '{"' else strings.get(x.lower(), x) for x in parts)
