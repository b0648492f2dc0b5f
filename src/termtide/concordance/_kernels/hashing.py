"""A hash table that numbers exact 128-bit keys in the order of their arrival.

`slots` (a power of two of them) hold key numbers, 0 for none; `keys[number]` is the key itself.
"""

import numpy as np

from termtide.concordance._kernels import Array, at, inlined, kernel, signed
from termtide.concordance._kernels.machine import prefetch

FULL = -1
"""What a kernel returns when it needs larger arrays."""
GOLDEN = np.uint64(0x9E3779B97F4A7C15)
_AHEAD = 16
_ODD = np.uint64(0xD6E8FEB86659FD93)


def new_table(capacity: int) -> tuple[Array, Array]:
    """Slots and keys with room for at least `capacity` keys."""
    size = 2 << (capacity + 1).bit_length()
    return np.zeros(size, np.uint32), np.zeros((size // 2, 2), np.uint64)


@inlined
def _home(slots: Array, low: np.uint64, high: np.uint64) -> np.uint64:
    mixed = low * GOLDEN + high * _ODD
    return ((mixed ^ (mixed >> np.uint64(32))) * GOLDEN >> np.uint64(32)) & at(len(slots) - 1)


@kernel
def warm(slots: Array, keys: Array, lows: Array, highs: Array) -> None:
    """Fetch what looking these keys up will read, all at once rather than miss after miss."""
    for row in range(len(lows)):
        prefetch(slots, signed(_home(slots, lows[row], highs[row])))
    for row in range(len(lows)):
        prefetch(keys, 2 * signed(slots[_home(slots, lows[row], highs[row])]))


@inlined
def find_slot(slots: Array, keys: Array, low: np.uint64, high: np.uint64) -> np.uint64:
    """The slot that holds the key, or the empty one where it belongs."""
    mask, slot = at(len(slots) - 1), _home(slots, low, high)
    while slots[slot] and (keys[slots[slot], 0] ^ low) | (keys[slots[slot], 1] ^ high):
        slot = (slot + np.uint64(1)) & mask
    return slot


@inlined
def intern(slots: Array, keys: Array, size: int, low: np.uint64, high: np.uint64) -> int:
    """The key's number, which is `size` if it is new. The caller sees that there is room."""
    slot = find_slot(slots, keys, low, high)
    if not slots[slot]:
        slots[slot] = size
        keys[size, 0] = low
        keys[size, 1] = high
    return signed(slots[slot])


@kernel
def number_keys(slots: Array, keys: Array, size: int, wanted: Array, numbers: Array) -> int:
    """Number each of `wanted`, adding those that are new, and return the table's new size."""
    for row in range(len(wanted)):
        ahead = min(row + _AHEAD, len(wanted) - 1)
        prefetch(slots, signed(_home(slots, wanted[ahead, 0], wanted[ahead, 1])))
        numbers[row] = intern(slots, keys, size, wanted[row, 0], wanted[row, 1])
        size += numbers[row] == size
    return size
