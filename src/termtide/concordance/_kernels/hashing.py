"""A hash table that numbers exact 128-bit keys in the order of their arrival.

`slots` (a power of two of them) hold key numbers, 0 for none; `keys[number]` is the key itself.
"""

import numpy as np

from termtide.compiling import Array, at, inlined, kernel, prefetch

FULL = -1
"""What a kernel returns when it needs larger arrays."""
GOLDEN = np.uint64(0x9E3779B97F4A7C15)
_AHEAD = 128
ODD = np.uint64(0xD6E8FEB86659FD93)


def new_table(capacity: int) -> tuple[Array, Array]:
    """Slots and keys with room for at least `capacity` keys."""
    size = 2 << (capacity + 1).bit_length()
    return np.zeros(size, np.uint32), np.zeros((size // 2, 2), np.uint64)


@inlined
def _home(slots: Array, low: np.uint64, high: np.uint64) -> np.uint64:
    mixed = low * GOLDEN + high * ODD
    return ((mixed ^ (mixed >> 32)) * GOLDEN >> 32) & at(len(slots) - 1)


@inlined
def find_slot(slots: Array, keys: Array, low: np.uint64, high: np.uint64) -> np.uint64:
    """The slot that holds the key, or the empty one where it belongs."""
    slot = _home(slots, low, high)
    while slots[slot] and (keys[slots[slot], 0] ^ low) | (keys[slots[slot], 1] ^ high):
        slot = (slot + at(1)) & at(len(slots) - 1)
    return slot


@kernel
def number_keys(slots: Array, keys: Array, size: int, wanted: Array, numbers: Array) -> int:
    """Number each of `wanted`, adding those that are new, and return the table's new size. The
    caller sees that there is room."""
    for first in range(0, len(wanted), _AHEAD):
        rows = range(at(first), at(first + _AHEAD if first + _AHEAD < len(wanted) else len(wanted)))
        # Short loops let the processor wait for many cache misses at once.
        for row in rows:
            numbers[row] = _home(slots, wanted[row, 0], wanted[row, 1])
            prefetch(slots, numbers[row])
        for row in rows:
            prefetch(keys, 2 * slots[at(numbers[row])])
        for row in rows:
            slot = find_slot(slots, keys, wanted[row, 0], wanted[row, 1])
            if not slots[slot]:
                slots[slot], keys[size, 0], keys[size, 1] = size, wanted[row, 0], wanted[row, 1]
                size += 1
            numbers[row] = slots[slot]
    return size
