"""Progress of long steps, told to whoever is watching. An error from the watcher cancels them."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")
Progress = Callable[[str, float], object]
"""Takes a step's name and the fraction of it that is done: 0 at its start and 1 at its end."""

_current: ContextVar[tuple[Progress | None, str]] = ContextVar("progress", default=(None, ""))


@contextmanager
def watching(progress: Progress | None, label: str = "") -> Iterator[None]:
    """Tell `progress` of the steps within, or else whoever was watching before."""
    token = _current.set((progress or _current.get()[0], label))
    try:
        yield
    finally:
        _current.reset(token)


@contextmanager
def step(label: str) -> Iterator[None]:
    """Mark a step of the job."""
    with watching(None, label):
        _tell(0.0)
        yield
        _tell(1.0)


def track(items: Iterable[T], total: int) -> Iterator[T]:
    """Yield `items`, and tell how far the innermost step is as they pass."""
    for done, item in enumerate(items, 1):
        _tell(min(done, total) / (total + 1))
        yield item


def _tell(fraction: float) -> None:
    progress, label = _current.get()
    if progress is not None and label:
        progress(label, fraction)
