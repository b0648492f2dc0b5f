"""Map and merge over shards, on this machine's threads or on a Dask cluster.

A bulky result stays where it was made, behind a `Kept` handle: in memory while there is room and
in a nameless temporary file after that, or on the Dask worker. Handles that are passed to `map`,
`keep` or `reduce` reach the function as their values. Functions must be pure and importable, since
a cluster runs them again when it loses a worker.
"""

from typing import Any

from termtide.workers.kept import Bulky, Kept, detached, kept_on_demand
from termtide.workers.threads import Workers, one_blas_thread
from termtide.workers.totals import Totals, add_up, collect

__all__ = [
    "Bulky",
    "Kept",
    "Totals",
    "Workers",
    "add_up",
    "collect",
    "detached",
    "find_workers",
    "kept_on_demand",
    "one_blas_thread",
]


def find_workers(threads: int | None = None, scheduler: Any = None) -> Workers:
    """Threads, or the Dask cluster at `scheduler` (an address or a `Client`)."""
    if scheduler is None:
        return Workers(threads)
    from termtide.workers.cluster import Cluster

    return Cluster(scheduler)
