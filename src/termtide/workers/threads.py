"""Map and merge on this machine's threads."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager
from contextvars import Context, copy_context
from typing import Any, TypeVar

import polars as pl
from threadpoolctl import threadpool_limits

from termtide.progress import track
from termtide.workers.kept import Kept, Shelf

T = TypeVar("T")
N = TypeVar("N")

_FRAMES_PER_DEAL = 16


def _loaded(item: Any) -> Any:
    return item.load() if isinstance(item, Kept) else item


def _deal(rows: pl.DataFrame, to: pl.Expr, count: int) -> Iterator[tuple[pl.DataFrame, None]]:
    places = rows.select(to).to_series()
    return ((rows.filter(places == place), None) for place in range(count))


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
        shelf = Shelf()

        def call(*row: Any) -> tuple[Kept[T], N]:
            value, note = function(*row, **shared)
            return shelf.put(value), note

        return self.map(call, *columns)

    def keep_each(
        self, function: Callable[..., Iterable[tuple[T, N]]], *columns: Sequence[Any], **shared: Any
    ) -> Iterator[list[tuple[Kept[T], N]]]:
        """Like `keep`, for a generator that yields any number of values with their notes."""
        shelf = Shelf()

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

    def exchange(
        self, frames: Sequence[Kept[pl.DataFrame]], to: pl.Expr, count: int
    ) -> list[Kept[pl.DataFrame]]:
        """The same rows in `count` other frames. `to` gives the number of each row's new frame."""
        if count == 1:
            return [self._joined(frames)]
        starts = range(0, len(frames), _FRAMES_PER_DEAL)
        groups = [self._joined(frames[start : start + _FRAMES_PER_DEAL]) for start in starts]
        dealt = self.keep_each(_deal, groups, to=to, count=count)
        return [self._joined([part for part, _ in parts]) for parts in zip(*dealt, strict=True)]

    def _joined(self, frames: Sequence[Kept[pl.DataFrame]]) -> Kept[pl.DataFrame]:
        return Kept(lambda: pl.concat(frame.load() for frame in frames))

    def together(self, *calls: Callable[[], Any]) -> list[Any]:
        """The results of independent calls, made side by side on this machine's threads.

        They see the caller's store and progress. After an error, none is left running.
        """
        with ThreadPoolExecutor(self.threads) as pool:
            return list(pool.map(Context.run, [copy_context() for _ in calls], calls))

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
