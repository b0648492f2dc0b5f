"""Independent steps at the same time, so that one uses the cores that another leaves idle."""

from collections.abc import Callable
from typing import Any

from termtide.terms import TermTable
from termtide.workers import Workers, one_blas_thread

MOST_WORDS = 60_000_000
"""In a larger corpus each step keeps the cores busy, and two would need the memory of both."""


def side_by_side(table: TermTable, *steps: Callable[[], Any]) -> list[Any]:
    """The results of some steps on this table. The longest should come first."""
    workers = Workers(table.settings.threads)
    if workers.threads == 1 or table.periods["tokens"].sum() > MOST_WORDS:
        return [step() for step in steps]
    # Or else a step that ends would lift its own limit on threads for the others.
    with one_blas_thread():
        return workers.together(*steps)
