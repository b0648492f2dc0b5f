"""Records that come one by one, possibly nested, as frames of text."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime, time
from typing import Any

import polars as pl

from termtide.readers.columns import LINE, SAMPLE_ROWS, Names, key
from termtide.readers.people import EMAIL
from termtide.readers.records import BATCH_BYTES, Columns

Row = dict[str, str | None]
INVERTED = "abstractinvertedindex"
_NAME_PARTS = (("family", "given"), ("lastName", "firstName"), ("surname", "given-name"))
_BATCH_ROWS = 50_000


def cell_text(value: Any) -> str:
    """A value as a spreadsheet would show it."""
    if isinstance(value, str):
        return value
    if value is None:
        return ""
    if isinstance(value, float):
        return "" if value != value else str(int(value) if value.is_integer() else value)
    if isinstance(value, datetime) and value == value and value.time() == time():
        return str(value.date())
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)


def uninverted(index: Any) -> str | None:
    """The text of OpenAlex's map from words to their positions, or of that map as JSON."""
    try:
        index = json.loads(index) if isinstance(index, str) else index
        if isinstance(index, list):
            index = {pair["key"]: pair["value"] for pair in index}
        index = index.get("InvertedIndex", index)
        words = {place: word for word, places in index.items() for place in places or ()}
        return " ".join(map(words.__getitem__, sorted(words)))
    except (AttributeError, KeyError, TypeError, ValueError, RecursionError):
        return index if isinstance(index, str) else None


def flatten(record: Mapping[Any, Any], names: Names, prefix: str = "") -> Row:
    """The wanted parts of a nested record under dotted names. Lists are joined by "; "."""
    row: Row = {}
    for name, value in record.items():
        path = f"{prefix}{name}"
        if not names.needs(path):
            continue
        if value is None or isinstance(value, str):
            row[path] = value
        elif key(path) == INVERTED:
            row[path] = uninverted(value)
        elif isinstance(value, Mapping):
            row |= flatten(value, names, f"{path}.")
        elif isinstance(value, list | tuple) or getattr(value, "ndim", 0) == 1:
            row |= _flatten_list(value, names, path)
        else:
            row[path] = cell_text(value)
    return row


def _flatten_list(items: Iterable[Any], names: Names, path: str) -> Row:
    found: dict[str, list[str]] = {}
    for item in items:
        if isinstance(item, Mapping) and (name := _family_first(item)):
            parts = flatten(item, names, f"{path}.") | {path: name}
        elif isinstance(item, Mapping):
            parts = flatten(item, names, f"{path}.")
        elif isinstance(item, list):
            # The date-parts of CSL and Crossref, or arXiv's parts of a name.
            mark = "-" if path.endswith("parts") else ", "
            parts = {path: mark.join(cell_text(part) for part in item[:3] if part)}
        else:
            parts = {path: cell_text(item)}
        for name, text in parts.items():
            if text:
                found.setdefault(name, []).append(text)
    return {name: "; ".join(texts) + ";" * names.is_list(name) for name, texts in found.items()}


def _family_first(person: Mapping[Any, Any]) -> str | None:
    for family, given in _NAME_PARTS:
        if person.get(family):
            return ", ".join(
                cell_text(person[part]) for part in (family, given) if person.get(part)
            )
    return None


def only_needed(value: Any, names: Names = Names(Columns()), path: str = "") -> Any:  # noqa: B008
    """A nested record without the parts that are not read, and without e-mail addresses."""
    if isinstance(value, list):
        return [only_needed(item, names, path) for item in value]
    if isinstance(value, str) and names.is_list(path):
        return re.sub(EMAIL, "", value)
    if not isinstance(value, dict) or key(path) == INVERTED:
        return value
    paths = {name: f"{path}.{name}".lstrip(".") for name in value}
    wanted = (
        x for x in value if names.needs(paths[x]) or (path and any(x in y for y in _NAME_PARTS))
    )
    return {name: only_needed(value[name], names, paths[name]) for name in wanted}


def flattened(
    records: Iterable[tuple[int, Mapping[Any, Any]]], names: Names
) -> Iterator[pl.DataFrame]:
    """Frames of nested records. The first keeps all its names, for a message to list them."""
    rows = (
        (line, ({} if count else dict.fromkeys(map(str, record))) | flatten(record, names))
        for count, (line, record) in enumerate(records)
    )
    return to_frames(rows, SAMPLE_ROWS if names.everything else _BATCH_ROWS)


def text_series(name: str, values: list[str | None]) -> pl.Series:
    try:
        return pl.Series(name, values, pl.String)
    except UnicodeEncodeError:
        # JSON can spell half of a surrogate pair, which is no character.
        whole = [value and value.encode(errors="replace").decode() for value in values]
        return pl.Series(name, whole, pl.String)


def to_frame(lines: list[int], rows: list[Row]) -> pl.DataFrame:
    header = dict.fromkeys(name for row in rows for name in row)
    columns = [text_series(name, [row.get(name) for row in rows]) for name in header]
    return pl.DataFrame([*columns, pl.Series(LINE, lines, pl.Int64)])


def to_frames(
    records: Iterable[tuple[int, Row]], most: int = _BATCH_ROWS
) -> Iterator[pl.DataFrame]:
    """Gather records, each with its line, into frames of about `BATCH_BYTES`."""
    lines: list[int] = []
    rows: list[Row] = []
    size = 0
    for line, row in records:
        lines.append(line)
        rows.append(row)
        size += sum(map(len, filter(None, row.values())))
        if size >= BATCH_BYTES or len(rows) >= most:
            yield to_frame(lines, rows)
            lines, rows, size = [], [], 0
    if rows:
        yield to_frame(lines, rows)
