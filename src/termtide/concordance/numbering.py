"""Numbers for keys, from a hash table that the kernels can read."""

from itertools import count

import numpy as np
import polars as pl
from numpy.typing import NDArray

from termtide.concordance._kernels.hashing import new_table, number_keys


class Numbering:
    """Numbers pairs of 64-bit integers from 1, in order of arrival."""

    def __init__(self, capacity: int = 0) -> None:
        self.slots, self.keys = new_table(capacity)
        self.size = 1

    def number(self, keys: NDArray[np.uint64]) -> NDArray[np.int64]:
        if self.size + len(keys) > len(self.keys):
            known, self.size = self.keys[1 : self.size], 1
            self.slots, self.keys = new_table(len(known) + len(keys) + 1)
            self.number(known)
        numbers = np.empty(len(keys), np.int64)
        self.size = number_keys(self.slots, self.keys, self.size, keys, numbers)
        return numbers


def number_texts(texts: pl.Series) -> tuple[NDArray[np.int64], pl.Series]:
    """Each text's number from 0, and the distinct texts. A hash that confuses two is dropped."""
    keys, seeds = np.zeros((len(texts), 2), np.uint64), count()
    while True:
        keys[:, 0] = texts.hash(next(seeds))
        numbers = Numbering(len(texts)).number(keys) - 1
        distinct = texts.filter(np.diff(np.maximum.accumulate(numbers), prepend=-1) > 0)
        if distinct.gather(numbers).equals(texts):
            return numbers, distinct
