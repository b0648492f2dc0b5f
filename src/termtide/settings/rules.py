"""The user's rules as settings. Each is a file, or the same content as a value."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, ValidationInfo

Rows = tuple[tuple[str, ...], ...]
Rule = Path | Rows | None
"""A table of rules: a file, or its rows from the header down."""
_SUFFIXES = {".txt", ".csv", ".tsv", ".tab", ".xlsx", ".xls", ".ods", ".parquet", ".gz"}


def _entries(value: Any, info: ValidationInfo) -> Any:
    """One name alone is a file. In a list, a text is an entry unless it clearly names a file."""
    if isinstance(value, str | os.PathLike):
        return (Path(value),)

    def read(item: Any) -> Any:
        if not isinstance(item, str):
            return item
        path = Path(item)
        is_file = os.path.isfile(Path(info.context or "", item))  # noqa: PTH113
        return path if is_file or path.is_absolute() or path.suffix.lower() in _SUFFIXES else item

    items = sorted(value) if isinstance(value, set | frozenset) else value
    return tuple(map(read, items)) if isinstance(items, Iterable) else value


Lists = Annotated[tuple[Path | str, ...], BeforeValidator(_entries)]
"""Files that list terms, and single terms."""


def rows_under(*header: str) -> BeforeValidator:
    """Lets a `Rule` be a frame, a list of dicts or rows, or a dict of the `header`'s columns."""

    def read(value: Any) -> Any:
        if value is None or isinstance(value, str | os.PathLike):
            return value
        if hasattr(value, "columns"):
            value = [value.columns, *zip(*(value[name] for name in value.columns), strict=True)]
        elif isinstance(value, Mapping):
            value = [header, *value.items()]
        if not isinstance(value, list | tuple) or not all(
            isinstance(row, Iterable) and not isinstance(row, str) for row in value
        ):
            raise ValueError("give a file, a dict, a frame or a list of rows")
        if all(isinstance(row, Mapping) for row in value):
            names = list({name: None for row in value for name in row}) or header
            value = [names, *([row.get(name) for name in names] for row in value)]
        return tuple(tuple(map(_cell, row)) for row in value)

    return BeforeValidator(read)


def _cell(value: Any) -> str:
    if isinstance(value, list | tuple):
        return "; ".join(map(str, value))
    is_missing = value is None or str(value) == "<NA>" or value != value
    return "" if is_missing else str(value).strip()
