"""Bulky values, in memory while there is room and on disk after that."""

import mmap
import os
import pickle
import tempfile
import threading
import weakref
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import IO, Any, Generic, TypeVar

import numpy as np
import polars as pl
from numpy.typing import NDArray

T = TypeVar("T")

MEMORY_BYTES = 480 * 2**20
"""Kept values beyond this, in the whole process, go to disk."""
_MAPPED_BYTES = 2**20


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
    """Keeps the values of one step. Its files have no name, so even a kill leaves nothing."""

    def __init__(self) -> None:
        self._file_lock = threading.Lock()

    def put(self, value: T) -> Kept[T]:
        if _holds(kept := Kept(lambda: value), value):
            return kept
        with self._file_lock:
            start = self._pickles.seek(0, os.SEEK_END)
            pickler = pickle.Pickler(self._pickles, pickle.HIGHEST_PROTOCOL)
            # By way of Arrow, a frame is written several times as fast.
            pickler.dispatch_table = {
                pl.DataFrame: lambda frame: (pl.DataFrame, (_arrow(frame),)),
                np.ndarray: self._set_aside,
            }
            pickler.dump(value)
            self._pickles.flush()
        return Kept(lambda: self._get(start))

    def _get(self, start: int) -> Any:
        with self._file_lock:
            self._pickles.seek(start)
            return pickle.load(self._pickles)

    def _set_aside(self, array: NDArray[Any]) -> Any:
        """A large array is mapped rather than read, since tokens are searched many times."""
        if array.nbytes < _MAPPED_BYTES or not array.flags.c_contiguous:
            return array.__reduce_ex__(pickle.HIGHEST_PROTOCOL)
        file = self._arrays
        start = file.seek(-file.seek(0, os.SEEK_END) % mmap.ALLOCATIONGRANULARITY, os.SEEK_END)
        file.write(array.data)
        file.flush()
        return mapped, (file.fileno(), start, array.nbytes, array.dtype, array.shape)

    def _new_file(self) -> IO[bytes]:
        file = tempfile.TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, file.raw.close)
        return file

    _pickles, _arrays = cached_property(_new_file), cached_property(_new_file)


def mapped(file: int, start: int, size: int, dtype: Any, shape: Sequence[int]) -> NDArray[Any]:
    """An array where it lies in a file. It holds a file descriptor, so it must not be kept long."""
    before = start % mmap.ALLOCATIONGRANULARITY
    view = mmap.mmap(file, before + size, access=mmap.ACCESS_COPY, offset=start - before)
    return np.frombuffer(view, np.uint8, size, before).view(dtype).reshape(shape)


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
