"""JSON: a record to a line, an array of records, or pages of a service, in constant memory."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from termtide.readers.columns import Names
from termtide.readers.records import Log
from termtide.readers.rows import Row, flattened

SIGN = re.compile(r'(?:[\s\x1e]|(?://|```).*)*+(?:\[\s*)*(?:\{\s*["}]|\]\s*$)')

_BETWEEN = re.compile(r"(?:[\s,\[\]\x1e]|(?://|```).*)*+")
_LIST = re.compile(
    r'"(?:results|items|data|records|papers|works|documents|articles)"\s*:\s*\[(?=\s*\{)'
)
_TAIL = re.compile(r'[\s,]*(?:"[^"\n]*"\s*:\s*|(\})|$)')
_FIRST_KEY = re.compile(r'\{\s*("[^"\n]{1,80}")')
_DECODER = json.JSONDecoder(strict=False)
_WINDOW = 2**14


class _Damaged(Exception):
    pass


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

    def match(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        while len(self.text) - self.at < _WINDOW and self.load():
            pass
        return pattern.match(self.text, self.at)

    def value(self) -> Any:
        """Parse the value here and move past it. `_Damaged` if there is none."""
        # An error counts the lines before it, so the parser is shown no more than it needs.
        size = _WINDOW
        while True:
            while len(self.text) - self.at < size and self.load():
                pass
            window = self.text[self.at : self.at + size]
            try:
                value, end = _DECODER.raw_decode(window)
            except RecursionError:
                raise _Damaged("nested too deeply") from None
            except json.JSONDecodeError as error:
                cut = error.pos > size - 16 or error.msg.startswith("Unterminated")
                if not cut or len(window) < size:
                    raise _Damaged(error.msg.removesuffix(" starting at").lower()) from None
                self._log.check_size(self.line, size + 1)
                size *= 2
            except ValueError:
                raise _Damaged("a number is too long") from None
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


def read_json(blocks: Iterable[str], names: Names, log: Log) -> Iterator[tuple[int, Row]]:
    return flattened(_records(blocks, names, log), names)


def _records(blocks: Iterable[str], names: Names, log: Log) -> Iterator[tuple[int, Any]]:
    scanner = _Scanner(blocks, log)
    opened, in_page = 0, False
    while between := scanner.match(_BETWEEN):
        opened += between[0].count("[") - between[0].count("]")
        scanner.move(between.end())
        if scanner.at == len(scanner.text):
            if scanner.load():
                continue
            break
        line = scanner.line
        if in_page and opened <= 0:
            in_page = _leave_page(scanner)
            continue
        if not opened and (start := _page_start(scanner, names)):
            scanner.move(start)
            opened, in_page = 1, True
            continue
        try:
            value = scanner.value()
        except _Damaged as error:
            log.lost(line, f"the record is not valid JSON ({error})")
            scanner.skip_to(_next_record(scanner, bool(opened)))
            continue
        if isinstance(value, dict):
            yield from ((line, record) for record in _unwrap(value, names))
        elif value is not None:
            log.lost(line, "a bare value stands where a record should")
            scanner.skip_to(re.compile(r"(?=\{)"))
    if opened > 0:
        log.note(f"ends at line {scanner.line} within its list of records: it may be cut off.")


def _page_start(scanner: _Scanner, names: Names) -> int | None:
    """Where the records start, if the object here is only an envelope around their list."""
    scanner.match(_BETWEEN)
    text, at = scanner.text, scanner.at
    # One record to a line is by far the commonest case, and this search would double its cost.
    if text.find("}\n{", at, at + _WINDOW) >= 0 or not (
        found := _LIST.search(text, at, at + _WINDOW)
    ):
        return None
    for depth in (1, 2):
        try:
            envelope = json.loads(text[at : found.end()] + "]" + "}" * depth)
        except (ValueError, RecursionError):
            continue
        return None if _is_record(envelope, names) else found.end()
    return None


def _leave_page(scanner: _Scanner) -> bool:
    """Pass one thing that follows an envelope's list, and say whether more may follow."""
    tail = scanner.match(_TAIL)
    if tail is None:
        return False
    scanner.move(tail.end())
    try:
        if not tail[1]:
            scanner.value()
    except _Damaged:
        return False
    return True


def _next_record(scanner: _Scanner, in_list: bool) -> re.Pattern[str]:
    """What precedes the record after a damaged one: the same indentation or the same first key."""
    text, at = scanner.text, scanner.at
    before = re.search(r"(?:^|\n)([ \t]*)$", text[max(at - 200, 0) : at])
    first = _FIRST_KEY.match(text, at)
    scanner.move(at + 1)
    if before or not in_list:
        return re.compile(rf"\n{before[1] if before else ''}(?=\{{)")
    return re.compile(rf",\s*(?=\{{\s*{re.escape(first[1]) if first else ''})")


def _is_record(value: dict[str, Any], names: Names) -> bool:
    texts = [name for name, item in value.items() if not isinstance(item, dict)]
    choice = names.choose(texts)
    return any(field in choice for field in ("title", "abstract", "year", "doi"))


def _unwrap(value: dict[str, Any], names: Names, depth: int = 0) -> Iterable[dict[str, Any]]:
    """The records in an object: itself, those in an envelope, or the rows of pandas' layouts."""
    if isinstance(value.get("title"), str) or depth > 2:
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
    if _is_record(value, names):
        return [value]
    if isinstance(value.get("message"), dict):
        return _unwrap(value["message"], names, depth + 1)
    for item in items:
        if (
            isinstance(item, list)
            and item
            and isinstance(item[0], dict)
            and _is_record(item[0], names)
        ):
            return [record for record in item if isinstance(record, dict)]
    inner = {name: item for name, item in value.items() if isinstance(item, dict)}
    if records := [{"key": name} | item for name, item in inner.items() if _is_record(item, names)]:
        return records
    is_empty_page = any(value.get(name) == [] for name in ("results", "items", "data"))
    return [] if is_empty_page else [value]
