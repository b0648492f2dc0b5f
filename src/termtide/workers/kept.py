"""Bulky values, in memory while there is room and on disk after that."""

import os
import pickle
import tempfile
import threading
import weakref
from collections.abc import Callable
from typing import IO, Any, Generic, TypeVar

import polars as pl

T = TypeVar("T")

MEMORY_BYTES = 640 * 2**20
"""Kept values beyond this, in the whole process, go to disk."""


class Bulky:
    """A value to keep, whose attributes are frames and arrays."""


class Kept(Generic[T]):
    """A value that may be in memory, on disk or on another machine."""

    remote = False

    def __init__(self, load: Callable[[], T]) -> None:
        self.load = load

    def __reduce__(self) -> tuple[Any, ...]:
        return _kept, (self.load(),)


_held: weakref.WeakKeyDictionary[Kept[Any], int] = weakref.WeakKeyDictionary()
_lock = threading.Lock()


def _holds(kept: Kept[T], value: T) -> bool:
    """Whether there is room in memory for a value, which then counts as long as `kept` lasts."""
    size = size_of(value)
    with _lock:
        if has_room := sum(_held.values()) + size <= MEMORY_BYTES:
            _held[kept] = size
    return has_room


def _kept(value: T) -> Kept[T]:
    return Shelf().put(value)


def kept_on_demand(read: Callable[[], T]) -> Kept[T]:
    """A value in a file, which stays in memory after its first use if there is room."""
    held: list[Kept[T]] = []

    def load() -> T:
        if held:
            return held[0].load()
        value = read()
        if _holds(kept := Kept(lambda: value), value):
            held.append(kept)
        return value

    return Kept(load)


class Shelf:
    """Keeps the values of one step. Its file has no name, so even a kill leaves nothing behind."""

    def __init__(self) -> None:
        self._file: IO[bytes] | None = None
        self._file_lock = threading.Lock()

    def put(self, value: T) -> Kept[T]:
        if _holds(kept := Kept(lambda: value), value):
            return kept
        with self._file_lock:
            if self._file is None:
                self._file = tempfile.TemporaryFile()  # noqa: SIM115
                weakref.finalize(self, self._file.raw.close)
            file, start = self._file, self._file.seek(0, os.SEEK_END)
            pickler = pickle.Pickler(file, pickle.HIGHEST_PROTOCOL)
            # By way of Arrow, a frame is written several times as fast.
            pickler.dispatch_table = {pl.DataFrame: lambda frame: (pl.DataFrame, (_arrow(frame),))}
            pickler.dump(value)
            file.flush()
        return Kept(lambda: self._get(file, start))

    def _get(self, file: IO[bytes], start: int) -> Any:
        with self._file_lock:
            file.seek(start)
            return pickle.load(file)


def _arrow(frame: pl.DataFrame) -> Any:
    return frame.to_arrow(compat_level=pl.CompatLevel.oldest())


def detached(frame: pl.DataFrame) -> pl.DataFrame:
    """A copy that owns its text. A few rows of a shard would keep all of its text in memory."""
    return pl.DataFrame(_arrow(frame))


def size_of(value: Any) -> int:
    """The bytes in a frame, an array or a `Bulky`."""
    if isinstance(value, Bulky):
        return sum(map(size_of, vars(value).values()))
    return int(value.estimated_size()) if isinstance(value, pl.DataFrame) else value.nbytes
