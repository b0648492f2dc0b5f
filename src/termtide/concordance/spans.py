"""Runs of rows in arrays."""

from itertools import pairwise, starmap
from typing import Any

import numpy as np
from numpy.typing import NDArray

from termtide.concordance._kernels import text as kernels

BLOCK = 2**18
"""Bytes of text or tokens whose work arrays fit in the processor's cache."""


def blocks(sizes: NDArray[np.int64]) -> list[slice]:
    """Runs of items, none of which is larger than BLOCK without its first item."""
    edges = np.flatnonzero(np.diff(np.cumsum(sizes) // BLOCK, prepend=-1, append=-1))
    return list(starmap(slice, pairwise(edges)))


def copy_spans(array: NDArray[Any], starts: NDArray[Any], stops: NDArray[Any]) -> NDArray[Any]:
    """The rows from each start to its stop, one after another."""
    out = np.empty((np.sum(stops - starts), *array.shape[1:]), array.dtype)
    data, width = array.ravel().view(np.uint8), np.int64(out[:1].nbytes)
    data.flags.writeable = False  # Numba would compile a second kernel for a writable array.
    kernels.copy_spans(data, width * starts, width * stops, out.ravel().view(np.uint8))
    return out
