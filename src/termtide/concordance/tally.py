"""Merging the shards' counts, in memory that follows the size of the result."""

from collections import defaultdict
from dataclasses import dataclass
from functools import partial, reduce
from itertools import pairwise
from operator import iadd

import numpy as np
from numpy.typing import NDArray

from termtide.concordance._kernels import cells as kernels
from termtide.concordance._kernels import phrases
from termtide.concordance.cells import Cells
from termtide.concordance.strata import STRATA
from termtide.workers import Workers

_PENDING_ROWS = 8_000_000
_THREAD_ROWS = 1_000_000


@dataclass(frozen=True)
class Counts:
    """Rows of (term, documents, occurrences, titles). Those of `cells[i]` end at `ends[i]`."""

    cells: NDArray[np.int64]
    ends: NDArray[np.int64]
    rows: NDArray[np.int32]


def count_hits(
    hits: NDArray[np.uint32],
    ends: NDArray[np.int64],
    documents: NDArray[np.int64],
    unit_ends: NDArray[np.int64],
    n_terms: int,
) -> tuple[NDArray[np.int64], NDArray[np.int32]]:
    """The `ends` and `rows` of `Counts`, for runs of documents that end at `unit_ends`."""
    seen, row_ends = np.zeros((n_terms, 2), np.int32), unit_ends.astype(np.int64)
    rows = np.zeros((len(hits), 4), np.int32)
    phrases.count_hits(hits, ends, documents, row_ends, seen, rows)
    rows.resize((row_ends.max(initial=0), 4), refcheck=False)
    return row_ends, rows


class Tally:
    """The sum of any number of `Counts`."""

    def __init__(self, threads: int | None) -> None:
        self._workers = Workers(threads)
        self._rows: defaultdict[int, list[NDArray[np.int32]]] = defaultdict(list)
        self._n_terms = self._merged = self._pending = 0

    def add(self, counts: Counts, n_terms: int) -> None:
        """Add counts whose terms are numbered below `n_terms`."""
        spans = pairwise([0, *counts.ends.tolist()])
        for cell, (start, end) in zip(counts.cells.tolist(), spans, strict=True):
            if end > start:
                self._rows[cell].append(counts.rows[start:end])
        self._n_terms = n_terms
        self._pending += len(counts.rows)
        if self._pending > max(_PENDING_ROWS, self._merged // 3):
            self.totals()

    def totals(self) -> NDArray[np.int64]:
        """Each term's number of cells, documents, occurrences and titles."""
        cells = list(self._rows.values())
        threads = min(self._workers.threads, 1 + self._pending // _THREAD_ROWS)
        parts = (partial(self._merge, cells[n::threads]) for n in range(threads))
        totals = reduce(iadd, self._workers.together(*parts))
        self._merged, self._pending = totals[:, 0].sum(), 0
        return totals

    def drain(self, terms: NDArray[np.int64], totals: NDArray[np.int64]) -> Cells:
        """The cells of these terms, in this order. The tally frees its rows as it goes."""
        starts = np.concatenate([[0], np.cumsum(totals[terms, 0])])
        places = np.full(self._n_terms, -1)
        places[terms] = starts[:-1]
        cells, counts = np.empty(starts[-1], np.uint32), np.empty((starts[-1], 3), np.int32)
        for cell in sorted(self._rows):
            period, stratum = divmod(cell, STRATA)
            kernels.place_rows(
                self._rows.pop(cell)[0], period << 16 | stratum, places, cells, counts
            )
        return Cells(starts, (cells >> 16).astype(np.uint16), cells.astype(np.uint16), counts)

    def _merge(self, cells: list[list[NDArray[np.int32]]]) -> NDArray[np.int64]:
        places, totals = np.zeros(self._n_terms, np.int32), np.zeros((self._n_terms, 4), np.int64)
        for parts in cells:
            rows = np.concatenate(parts)
            rows.resize((kernels.add_rows(rows, places, totals), 4), refcheck=False)
            parts[:] = [rows]
        return totals
