"""Shows steps on standard error: as bars in a terminal, and elsewhere a line for a long one."""

import sys
from collections import defaultdict
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import cache, partial
from itertools import chain
from threading import Timer

from termtide.cli.terminal import say
from termtide.progress import watching

_LONG_SECONDS = 2


def showing() -> AbstractContextManager[None]:
    """Show the steps within."""
    return _bars() if sys.stderr.isatty() else _lines()


@contextmanager
def _bars() -> Iterator[None]:
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskID, TextColumn, TimeElapsedColumn

    def show(label: str, fraction: float) -> None:
        if fraction == 0:
            tasks[label].append(bars.add_task(label, total=None))
        elif fraction == 1:
            bars.remove_task(tasks[label].pop())
        else:
            bars.update(tasks[label][-1], completed=fraction, total=1)

    columns = TextColumn("{task.description}", markup=False), BarColumn(), TimeElapsedColumn()
    bars = Progress(*columns, console=Console(stderr=True), transient=True)
    tasks: dict[str, list[TaskID]] = defaultdict(list)
    with bars, watching(show):
        yield


@contextmanager
def _lines() -> Iterator[None]:
    tell = cache(partial(say, error=True))

    def show(label: str, fraction: float) -> None:
        if fraction == 0:
            timers[label].append(timer := Timer(_LONG_SECONDS, tell, [label]))
            timer.start()
        elif fraction == 1:
            timers[label].pop().cancel()

    timers: dict[str, list[Timer]] = defaultdict(list)
    try:
        with watching(show):
            yield
    finally:
        for timer in chain(*timers.values()):
            timer.cancel()
