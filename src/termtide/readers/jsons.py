"""JSON: a record to a line, an array of records, or pages of a service, in constant memory.

The standard library parses each record alone, so that a damaged one costs no other.
"""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

import polars as pl

from termtide.errors import InputError
from termtide.readers.columns import Names
from termtide.readers.files import reason
from termtide.readers.records import Log
from termtide.readers.rows import flattened

SIGN = re.compile(r'(?:[\s\x1e]|(?://|```).*)*+(?:\[\s*)*(?:\{\s*["}]|\]\s*$)')

_BETWEEN = re.compile(r"(?:[\s,\[\]\x1e]|(?://|```).*)++")
_LIST = re.compile(
    r'"(?:results|items|data|records|papers|works|documents|articles|docs|entry|hits|studies)"\s*:\s*\[(?=\s*\{)'
)
_PLAIN_KEY = re.compile(r'"([^"\n]{1,80})"\s*:\s*+(?!\{)')
_NEXT_PAGE = re.compile(r"\}\s*(?=\{)")
_FIRST_KEY = re.compile(r'\{\s*("[^"\n]{1,80}")')
_DECODER = json.JSONDecoder(strict=False)
_WINDOW = 2**14
_DEPTH = 8


class _Scanner:
    """A place in a text that is loaded block by block."""

    def __init__(self, blocks: Iterable[str], log: Log) -> None:
        self._blocks, self._log = iter(blocks), log
        self.text, self.at, self.line = "", 0, 1

    def load(self) -> bool:
        self._log.check_size(self.line, len(self.text) - self.at)
        block = next(self._blocks, None)
        if block is not None:
            self.text, self.at = self.text[self.at :] + block, 0
        return block is not None

    def move(self, to: int) -> None:
        self.line += self.text.count("\n", self.at, to)
        self.at = to

    def ahead(self, size: int = _WINDOW) -> str:
        while len(self.text) - self.at < size and self.load():
            pass
        return self.text[self.at : self.at + size]

    def value(self) -> Any:
        """Parse the value here and move past it. ValueError if there is none."""
        # An error counts the lines before it, so the parser is shown no more than it needs.
        size = _WINDOW
        while True:
            try:
                value, end = _DECODER.raw_decode(window := self.ahead(size))
            except json.JSONDecodeError as error:
                cut = error.pos > size - 16 or error.msg.startswith("Unterminated")
                if not cut or len(window) < size:
                    raise ValueError(error.msg.removesuffix(" starting at").lower()) from None
                self._log.check_size(self.line, size + 1)
                size *= 2
            else:
                self.move(self.at + end)
                return value

    def skip_to(self, pattern: re.Pattern[str]) -> None:
        """Move to the end of the next match, or of the text."""
        while not (found := pattern.search(self.text, self.at)):
            self.move(max(self.at, len(self.text) - 256))
            if not self.load():
                self.move(len(self.text))
                return
        self.move(found.end())


def read_json(blocks: Iterable[str], names: Names, log: Log) -> Iterator[pl.DataFrame]:
    return flattened(_records(_Scanner(blocks, log), names, log), names)


def _records(scanner: _Scanner, names: Names, log: Log) -> Iterator[tuple[int, Any]]:
    opened, in_page, is_first = 0, False, True
    while ahead := scanner.ahead():
        line = scanner.line
        if between := _BETWEEN.match(ahead):
            opened += between[0].count("[") - between[0].count("]")
            scanner.move(scanner.at + between.end())
        elif in_page and opened <= 0:
            scanner.skip_to(_NEXT_PAGE)
            opened, in_page = 0, False
        elif not opened and (start := _page_start(ahead, names)):
            scanner.move(scanner.at + start)
            opened, in_page = 1, True
        else:
            try:
                value = scanner.value()
            except InputError:
                raise
            except (ValueError, RecursionError) as error:
                log.lost(line, f"the record is not valid JSON ({reason(error)})")
                scanner.skip_to(_next_record(scanner, bool(opened)))
                continue
            if isinstance(value, dict):
                is_whole_file = is_first and not opened and not scanner.ahead().strip()
                found = _listed(value, names) if is_whole_file else None
                yield from ((line, record) for record in found or _unwrap(value, names))
                is_first = False
            elif value is not None:
                log.lost(line, "a bare value stands where a record should")
                scanner.skip_to(re.compile(r"(?=\{)"))
    if opened > 0:
        log.note(f"ends at line {scanner.line} within its list of records: it may be cut off.")


def _page_start(text: str, names: Names) -> int | None:
    """Where the records start, if the object here is only an envelope around their list."""
    # One record to a line is by far the commonest case, and this search would double its cost.
    found = None if "}\n{" in text else _LIST.search(text)
    if found and not _is_record(_PLAIN_KEY.findall(text, 0, found.start()), names):
        return found.end()
    return None


def _next_record(scanner: _Scanner, in_list: bool) -> re.Pattern[str]:
    """What precedes the record after a damaged one: the same indentation or the same first key."""
    text, at = scanner.text, scanner.at
    before = re.search(r"(?:^|\n)([ \t]*)$", text[max(at - 200, 0) : at])
    first = _FIRST_KEY.match(text, at)
    scanner.move(at + 1)
    if before or not in_list:
        return re.compile(rf"\n{before[1] if before else ''}(?=\{{)")
    return re.compile(rf",\s*(?=\{{\s*{re.escape(first[1]) if first else ''})")


def _is_record(keys: Iterable[str], names: Names) -> bool:
    return not names.choose(keys).keys().isdisjoint(("title", "abstract", "year", "doi"))


def _listed(value: dict[str, Any], names: Names) -> list[dict[str, Any]]:
    """The largest list of objects at any depth, if it makes up most of an envelope."""
    if names.score([name for name in value if not isinstance(value[name], dict)]) >= 2:
        return []
    lists, level = [], [value]
    for _ in range(_DEPTH):
        items = [item for one in level for item in one.values()]
        found = [
            [x for x in item if isinstance(x, dict)] for item in items if isinstance(item, list)
        ]
        lists += [objects for objects in found if len(objects) > 1]
        level = [x for x in items if isinstance(x, dict)] + [x[0] for x in found if len(x) == 1]
    largest = max(lists, key=lambda objects: len(str(objects)), default=[])
    if 2 * len(str(largest)) < len(str(value)) or _is_record_inside(value, names):
        return []
    return [record for item in largest for record in _unwrap(item, names)]


def _is_record_inside(value: dict[str, Any], names: Names) -> bool:
    """Whether an envelope holds one record, whose largest list is then its references."""
    return any(isinstance(x, dict) and names.score(list(x)) >= 2 for x in value.values())


def _unwrap(value: dict[str, Any], names: Names, depth: int = 0) -> Iterable[dict[str, Any]]:
    """The records in an object: itself, those in an envelope, or the rows of pandas' layouts."""
    if isinstance(value.get("title"), str) or depth > _DEPTH:
        return [value]
    items = list(value.values())
    if isinstance(value.get("columns"), list) and isinstance(value.get("data"), list):
        rows = (row for row in value["data"] if isinstance(row, list))
        return [dict(zip(map(str, value["columns"]), row, strict=False)) for row in rows]
    if items and names.score(list(value)) >= 2:
        if all(isinstance(item, dict) for item in items):
            return [{name: item.get(row) for name, item in value.items()} for row in items[0]]
        if all(isinstance(item, list) and len(item) == len(items[0]) for item in items):
            return [dict(zip(value, row, strict=True)) for row in zip(*items, strict=True)]
    if _is_record((name for name in value if not isinstance(value[name], dict)), names):
        return [value]
    # An object of nothing but records names them. An envelope's "message" names none.
    is_keyed = len(items) > 1 and all(isinstance(item, dict) for item in items)
    inner = [
        {"key": name} | x if is_keyed else x for name, x in value.items() if isinstance(x, dict)
    ]
    lists = (
        value[name]
        for name in value
        if isinstance(value[name], list) and _LIST.match(f'"{name}":[{{')
    )
    inner += [x for item in lists for x in item if isinstance(x, dict)]
    found = [record for item in inner for record in _unwrap(item, names, depth + 1)]
    # A record with unknown names may hold parts with known ones, such as a journal's title.
    if len(found) == 1 and names.score(list(found[0])) < 2 and not depth:
        return [value]
    is_empty_page = any(value.get(name) == [] for name in ("results", "items", "data"))
    return found or ([] if depth or is_empty_page else [value])
