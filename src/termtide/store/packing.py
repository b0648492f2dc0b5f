"""One file for any plain data, which can be opened without running anything that it holds.

Frames (as Arrow) and arrays come first. Then come a JSON description of the value, the length of
that, and a checksum of it all. A part that has a key of its own is only named.
"""

import json
import os
import threading
import weakref
from collections.abc import Callable
from dataclasses import fields, is_dataclass
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from xxhash import xxh3_64

from termtide.settings.base import MACHINE, Part
from termtide.store.keys import Keys, stamp, stored_fields
from termtide.workers import Kept, Workers, find_workers, kept_on_demand
from termtide.workers.kept import mapped

_BLOCK = 2**20
_ALIGNMENT = 64
_COLLECTIONS = {kind.__name__: kind for kind in (list, tuple, set, frozenset, dict)}


class Unusable(Exception):
    """A value cannot be stored, or its file is missing, damaged or from another version."""


def pack(value: Any, path: Path, key: str, keys: Keys, run: Part) -> list[str]:
    """Write a value, and give the keys of its parts. Settings are held as changes to `run`."""
    checksum, parts = xxh3_64(), []

    def write(data: Any) -> list[int]:
        checksum.update(padding := bytes(-file.tell() % _ALIGNMENT))
        checksum.update(data)
        return [file.tell() + file.write(padding), file.write(data)]

    def describe(item: Any) -> Any:
        if is_dataclass(item) and (known := keys.find(item)) not in (None, key):
            parts.append(known)
            return ["part", known]
        match item:
            case None | bool() | int() | float() | str():
                return item
            case np.generic():
                return item.item()
            case np.ndarray() if item.flags.f_contiguous and not item.flags.c_contiguous:
                return ["transposed", describe(item.T)]
            case np.ndarray() if not item.dtype.hasobject:
                return ["array", item.dtype.str, item.shape, write(item.ravel().view(np.uint8))]
            case pl.DataFrame():
                return ["frame", write(item.write_ipc(None).getbuffer())]
            case pl.Series():
                return ["series", describe(item.to_frame())]
            case Path():
                return ["path", item.name]
            case Kept() if not item.remote:
                return ["kept", describe(item.load())]
            case Kept():
                raise Unusable
            case Workers():
                return ["workers"]
            case Part():
                changes = {name: own for name, own in item if own != getattr(run, name)}
                plain = {name: own for name, own in changes.items() if name not in MACHINE}
                return ["settings", *_home(item), describe(plain)]
        if _COLLECTIONS.get(type(item).__name__) is type(item):
            members = item.items() if isinstance(item, dict) else item
            return [type(item).__name__, *map(describe, members)]
        names = getattr(item, "_fields", None) or [field.name for field in stored_fields(item)]
        return ["record", *_home(item), describe({name: getattr(item, name) for name in names})]

    with path.open("wb") as file:
        head = json.dumps([stamp(), key, describe(value), parts]).encode()
        write(head + len(head).to_bytes(8))
        file.write(checksum.digest())
    return parts


def _home(item: Any) -> tuple[str, str]:
    return type(item).__module__.removeprefix("termtide."), type(item).__name__


class Unpacker:
    """A file that has been checked. It stays open for its shards, which are read when needed."""

    def __init__(self, path: Path, run: Part, load: Callable[[str], Any]) -> None:
        self._run, self._load, self._lock = run, load, threading.Lock()
        try:
            self._file = file = path.open("rb")
            weakref.finalize(self, file.close)
            end, checksum = file.seek(-8, os.SEEK_END), xxh3_64()
            for start in range(0, end, _BLOCK):
                checksum.update(self._read(start, min(_BLOCK, end - start)))
            if checksum.digest() != file.read():
                raise Unusable
            size = int.from_bytes(self._read(end - 8, 8))
            *made_as, self._root, self.parts = json.loads(self._read(end - 8 - size, size))
        except (OSError, ValueError) as error:
            raise Unusable from error
        if made_as != [stamp(), path.name]:
            raise Unusable

    def value(self) -> Any:
        return self._build(self._root)

    def _read(self, start: int, size: int) -> bytes:
        with self._lock:
            self._file.seek(start)
            return self._file.read(size)

    def _build(self, node: Any, in_shard: bool = False) -> Any:
        build = partial(self._build, in_shard=in_shard)
        match node:
            case ["part", key]:
                return self._load(key)
            case ["transposed", array]:
                return build(array).T
            case ["array", dtype, shape, [start, size]] if in_shard and size >= _BLOCK:
                return mapped(self._file.fileno(), start, size, dtype, shape)
            case ["array", dtype, shape, place]:
                return np.frombuffer(self._read(*place), dtype).reshape(shape).copy()
            case ["frame", place]:
                return pl.read_ipc(self._read(*place))
            case ["series", frame]:
                return self._build(frame).to_series()
            case ["path", name]:
                return Path(name)
            case ["kept", _] if getattr(self._run, "scheduler", None) is not None:
                raise Unusable
            case ["kept", ["frame", _] as shard]:
                return kept_on_demand(partial(self._build, shard))
            case ["kept", shard]:
                return Kept(partial(self._build, shard, in_shard=True))
            case ["workers"]:
                return find_workers(self._run.threads)
            case ["settings" | "record", module, name, content] if "__" not in module:
                kind = getattr(import_module(f"termtide.{module}"), name)
                return self._instance(kind, build(content))
            case [kind, *members]:
                return _COLLECTIONS[kind](map(build, members))
        return node

    def _instance(self, kind: type, values: dict[str, Any]) -> Any:
        """Fill an instance of one of termtide's own classes, without calling its code."""
        if not kind.__module__.startswith("termtide."):
            raise Unusable
        if issubclass(kind, Part):
            return self._run.part(kind).settled(**values)
        if issubclass(kind, tuple):
            return tuple.__new__(kind, values.values())
        instance: Any = object.__new__(kind)
        vars(instance).update({f.name: values.get(f.name, f.default) for f in fields(instance)})
        return instance
