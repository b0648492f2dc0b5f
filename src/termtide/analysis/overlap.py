"""Independent steps at the same time, so that one uses the cores that another leaves idle."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import Context, copy_context
from typing import Any

from termtide.terms import TermTable
from termtide.workers import Workers, one_blas_thread

MOST_WORDS = 60_000_000
"""In a larger corpus each step keeps the cores busy, and two would need the memory of both."""


def side_by_side(table: TermTable, *steps: Callable[[], Any]) -> list[Any]:
    """The results of some steps on this table. The longest should come first."""
    threads = Workers(table.settings.threads).threads
    if threads == 1 or table.periods["tokens"].sum() > MOST_WORDS:
        return [step() for step in steps]
    # Or else a step that ends would lift its own limit on threads for the others. After an error
    # the pool waits for the steps that have begun, so none is left writing.
    with one_blas_thread(), ThreadPoolExecutor(threads) as pool:
        return list(pool.map(Context.run, [copy_context() for _ in steps], steps))
