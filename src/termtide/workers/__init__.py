"""Map and merge over shards, on this machine's threads or on a Dask cluster.

A bulky result stays where it was made, behind a `Kept` handle: in memory while there is room and
in a nameless temporary file after that, or on the Dask worker. Handles that are passed to `map`,
`keep` or `reduce` reach the function as their values. Functions must be pure and importable, since
a cluster runs them again when it loses a worker.
"""

import operator
import os
import pickle
import tempfile
import threading
import weakref
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager
from typing import IO, Any, Generic, TypeVar

import polars as pl
from threadpoolctl import threadpool_limits

from termtide.progress import track

T = TypeVar("T")
N = TypeVar("N")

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
    return _Shelf().put(value)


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


class _Shelf:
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


def _loaded(item: Any) -> Any:
    return item.load() if isinstance(item, Kept) else item


class Workers:
    """Runs functions on threads. Polars and `nogil` kernels then use every core.

    In each method `columns` are sequences of equal length that give the function its positional
    arguments, as in the built-in `map`, and `shared` are keyword arguments for every call.
    """

    remote = False

    def __init__(self, threads: int | None = None) -> None:
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        self.threads = threads or cores or 1

    def __reduce__(self) -> tuple[Any, ...]:
        return Workers, (None if self.remote else self.threads,)

    def map(
        self, function: Callable[..., T], *columns: Sequence[Any], **shared: Any
    ) -> Iterator[T]:
        """The results, in order. Only a few wait in memory at a time."""

        def call(row: tuple[Any, ...]) -> T:
            return function(*map(_loaded, row), **shared)

        return track(self._run(call, zip(*columns, strict=True)), len(columns[0]))

    def keep(
        self, function: Callable[..., tuple[T, N]], *columns: Sequence[Any], **shared: Any
    ) -> Iterator[tuple[Kept[T], N]]:
        """Like `map`, for a function that returns a bulky value to keep and a small note.

        The value is a frame, an array or a `Bulky`.
        """
        shelf = _Shelf()

        def call(*row: Any) -> tuple[Kept[T], N]:
            value, note = function(*row, **shared)
            return shelf.put(value), note

        return self.map(call, *columns)

    def keep_each(
        self, function: Callable[..., Iterable[tuple[T, N]]], *columns: Sequence[Any], **shared: Any
    ) -> Iterator[list[tuple[Kept[T], N]]]:
        """Like `keep`, for a generator that yields any number of values with their notes."""
        shelf = _Shelf()

        def call(*row: Any) -> list[tuple[Kept[T], N]]:
            return [(shelf.put(value), note) for value, note in function(*row, **shared)]

        return self.map(call, *columns)

    def reduce(
        self, function: Callable[..., T], shards: Sequence[Kept[Any]], **shared: Any
    ) -> Iterator[T]:
        """Call `function` on a few iterables that hold each shard once, for a large accumulator."""
        groups = min(self.threads, len(shards), 4)
        parts = [map(_loaded, shards[start::groups]) for start in range(groups)]
        return self.map(function, parts, **shared)

    def together(self, *calls: Callable[[], Any]) -> list[Any]:
        """The results of independent calls, made side by side on this machine's threads."""
        return list(self._run(operator.call, calls))

    def _run(self, call: Callable[[Any], T], rows: Iterable[Any]) -> Iterator[T]:
        pool = ThreadPoolExecutor(self.threads)
        waiting: deque[Future[T]] = deque()
        try:
            for row in rows:
                waiting.append(pool.submit(call, row))
                if len(waiting) > 2 * self.threads:
                    yield waiting.popleft().result()
            while waiting:
                yield waiting.popleft().result()
        finally:
            pool.shutdown(wait=False, cancel_futures=True)


def one_blas_thread() -> AbstractContextManager[Any]:
    """Threaded matrix products round differently by thread count, and are slower at these sizes."""
    return threadpool_limits(1, user_api="blas")


def find_workers(threads: int | None = None, scheduler: Any = None) -> Workers:
    """Threads, or the Dask cluster at `scheduler` (an address or a `Client`)."""
    if scheduler is None:
        return Workers(threads)
    from termtide.workers.cluster import Cluster

    return Cluster(scheduler)
