"""The same map and merge functions on a Dask cluster."""

import operator
import uuid
import weakref
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, TypeVar

import polars as pl

from termtide.errors import SettingError, TermtideError
from termtide.progress import track
from termtide.workers.kept import Bulky, Kept, size_of
from termtide.workers.threads import Workers

try:
    import dask
    from dask.sizeof import sizeof
    from distributed import Client, Future, KilledWorker
except ImportError:
    raise SettingError(
        "A scheduler needs Dask. Install termtide with its extra: termtide[distributed]."
    ) from None

T = TypeVar("T")
N = TypeVar("N")

_PATIENCE = 20
"""Seconds to wait for the scheduler, and then for its first worker."""
_SHARDS_PER_TASK = 32

# Dask moves a value that it takes to be small to any idle worker, and never spills it.
sizeof.register((pl.DataFrame, Bulky), size_of)


class _Remote(Kept[T]):
    remote = True

    def __init__(self, future: Future) -> None:
        super().__init__(future.result)
        self.future = future


class Cluster(Workers):
    """Keeps values on the workers. Dask makes a lost one again from the calls that led to it."""

    remote = True

    def __init__(self, scheduler: "str | Client") -> None:
        try:
            if isinstance(scheduler, Client):
                self.client = scheduler
            else:
                self.client = Client(scheduler, timeout=_PATIENCE, set_as_default=False)
                weakref.finalize(self, self.client.close)
            self.client.wait_for_workers(1, timeout=_PATIENCE)
        except (OSError, ValueError) as error:
            raise SettingError(
                f"There is no Dask scheduler with a worker at {scheduler}. "
                "Start them with `dask scheduler` and `dask worker`."
            ) from error
        self.threads = sum(self.client.nthreads().values())

    def map(
        self, function: Callable[..., T], *columns: Sequence[Any], **shared: Any
    ) -> Iterator[T]:
        return track(self._gather(self._calls(function, columns, shared)), len(columns[0]))

    def keep(
        self, function: Callable[..., tuple[T, N]], *columns: Sequence[Any], **shared: Any
    ) -> Iterator[tuple[Kept[T], N]]:
        values: deque[Future] = deque()

        def notes() -> Iterator[Future]:
            for pair in self._calls(function, columns, shared):
                values.append(self._submit(operator.getitem, pair, 0))
                yield self._submit(operator.getitem, pair, 1)

        for note in track(self._gather(notes()), len(columns[0])):
            yield _Remote(values.popleft()), note

    def keep_each(
        self, function: Callable[..., Iterable[tuple[T, N]]], *columns: Sequence[Any], **shared: Any
    ) -> Iterator[list[tuple[Kept[T], N]]]:
        for values, notes in self.keep(_Unzipped(function), *columns, **shared):
            parts = (self._submit(operator.getitem, _future(values), n) for n in range(len(notes)))
            yield [(_Remote(part), note) for part, note in zip(parts, notes, strict=True)]

    def reduce(
        self, function: Callable[..., T], shards: Sequence[Kept[Any]], **shared: Any
    ) -> Iterator[T]:
        # Shards that share a worker share a task, so that none of them has to move.
        futures = [_future(shard) for shard in shards]
        homes, groups = self.client.who_has(futures), defaultdict(list)
        for future in futures:
            groups[min(homes.get(future.key) or [""])].append(future)
        parts = [
            group[start : start + _SHARDS_PER_TASK]
            for group in groups.values()
            for start in range(0, len(group), _SHARDS_PER_TASK)
        ]
        return self.map(function, parts, **shared)

    def _joined(self, frames: Sequence[Kept[pl.DataFrame]]) -> Kept[pl.DataFrame]:
        return _Remote(self._submit(pl.concat, list(map(_future, frames))))

    def _calls(
        self, function: Callable[..., Any], columns: Sequence[Sequence[Any]], shared: dict[str, Any]
    ) -> Iterator[Future]:
        # Shared arguments travel once, as a task: unlike scattered data, that outlives its worker.
        with dask.config.set({"distributed.admin.large-graph-warning-threshold": "2GB"}):
            common = self._submit(_Sealed.open, _Sealed(shared))
        for row in zip(*columns, strict=True):
            yield self._submit(_call, function, common, *map(_future, row))

    def _submit(self, function: Callable[..., Any], *arguments: Any) -> Future:
        return self.client.submit(function, *arguments, key=f"termtide-{uuid.uuid4().hex}")

    def _gather(self, futures: Iterable[Future]) -> Iterator[Any]:
        waiting: deque[Future] = deque()
        try:
            for future in futures:
                waiting.append(future)
                if len(waiting) > 4 * self.threads:
                    yield waiting.popleft().result()
            while waiting:
                yield waiting.popleft().result()
        except KilledWorker as error:
            raise TermtideError(
                "One task ended several Dask workers in turn. Give them more memory."
            ) from error


class _Sealed:
    """Hides a value from Dask, which would search every container in it for tasks."""

    def __init__(self, value: Any) -> None:
        self.value = value

    def open(self) -> Any:
        return self.value


class _Unzipped:
    """Turns a generator of (value, note) into a function that returns (values, notes)."""

    def __init__(self, function: Callable[..., Iterable[tuple[Any, Any]]]) -> None:
        self.function = function

    def __call__(self, *row: Any, **shared: Any) -> tuple[list[Any], list[Any]]:
        pairs = list(self.function(*row, **shared))
        return [value for value, _ in pairs], [note for _, note in pairs]


def _future(item: Any) -> Any:
    return item.future if isinstance(item, _Remote) else item


def _call(function: Callable[..., T], shared: dict[str, Any], *row: Any) -> T:
    return function(*row, **shared)
