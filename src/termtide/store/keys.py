"""The keys by which stored values are known."""

from dataclasses import Field, fields, is_dataclass
from functools import cache
from pathlib import Path
from typing import Any
from uuid import uuid4

import numpy as np
import polars as pl
from xxhash import xxh3_128, xxh3_128_hexdigest

from termtide.settings.base import MACHINE, Part
from termtide.workers import Kept, Workers

UNSTORED = {"stored": False}
"""The metadata of a field that changes no result and stays on this machine, such as a path."""


@cache
def stamp() -> str:
    """A hash of termtide's own files and of its main libraries' versions."""
    digest = xxh3_128(f"{np.__version__} {pl.__version__}".encode())
    for path in sorted(Path(__file__).parents[1].rglob("*.*")):
        if "__pycache__" not in path.parts and path.is_file():
            digest.update(path.read_bytes())
    return digest.hexdigest()


def stored_fields(value: Any) -> list[Field[Any]]:
    """The fields of a dataclass that belong to its value."""
    return [field for field in fields(value) if field.metadata != UNSTORED]


class Keys:
    """A stage's result has the key of the call that made it. All else is known by its content."""

    def __init__(self, earlier: "Keys | None" = None) -> None:
        # Only what the earlier run itself used is carried on, so memory does not grow by edits.
        used = earlier._used.copy() if earlier else set()
        self.values: dict[str, Any] = {key: earlier.values[key] for key in used if earlier}
        known = earlier._known.copy() if earlier else {}
        self._known: dict[int, tuple[str, Any]] = {
            i: own for i, own in known.items() if own[0] in used
        }
        self._used: set[str] = set()

    def add(self, key: str, value: Any) -> None:
        self.values[key] = value
        self._used.add(key)
        if is_dataclass(value) or isinstance(value, Kept):
            self._known.setdefault(id(value), (key, value))

    def find(self, value: Any) -> str | None:
        """The key of a dataclass that a stage made or was given."""
        if (known := self._known.get(id(value))) is None:
            return None
        self._used.add(known[0])
        return known[0]

    def of(self, value: Any) -> str:
        """The key of any plain data."""
        if (key := self.find(value)) is None:
            key = xxh3_128_hexdigest(self._content(value))
            if is_dataclass(value) or isinstance(value, Kept):
                self.add(key, value)
        return key

    def _content(self, value: Any) -> Any:
        match value:
            case Kept():
                return uuid4().bytes
            case np.ndarray():
                return f"{value.dtype}{value.shape}{xxh3_128_hexdigest(value.tobytes())}".encode()
            case pl.Series():
                parts: Any = [value.to_frame()]
            case pl.DataFrame():
                parts = [str(value.schema), value.hash_rows().to_numpy() if value.width else None]
            case Path():
                parts = [value.name, xxh3_128_hexdigest(value.read_bytes())]
            case Part():
                parts = [setting for setting in value if setting[0] not in MACHINE]
            case Workers():
                parts = []
            case dict() | set() | frozenset() | list() | tuple():
                parts = value.items() if isinstance(value, dict) else value
                parts = sorted(parts) if isinstance(value, set | frozenset) else parts
            case _ if is_dataclass(value):
                parts = [getattr(value, field.name) for field in stored_fields(value)]
            case _:
                return ascii(value).encode()
        return f"{type(value).__name__}({','.join(map(self.of, parts))})".encode()
