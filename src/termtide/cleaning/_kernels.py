"""Loops over UTF-8 bytes. A word is a run of letters and digits, hashed in lower case."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

SENTENCE, ENDING, OPENING = 0, 1, 2
"""The kinds of span: a sentence, or the last or first words of one, which may be a glued notice."""
EDGE_BYTES = 400
"""How near to an end of its text a glued notice must be."""
FEWEST_GLUED, FEWEST_LOWER_CASE = 3, 8

HASH_START, HASH_FACTOR = np.uint64(0xCBF29CE484222325), np.uint64(0x100000001B3)
_CHAIN = np.uint64(0x9E3779B97F4A7C15)

# What a byte is. Bytes beyond ASCII are letters, except the lead of general punctuation.
_LOWER, _UPPER, _DIGIT, _STOP, _SPACE, _OTHER = range(6)
_CLASS = np.full(256, _OTHER, np.uint8)
_CLASS[97:123], _CLASS[128:], _CLASS[65:91], _CLASS[48:58] = _LOWER, _LOWER, _UPPER, _DIGIT
_CLASS[list(b".!?")], _CLASS[list(b" \t\r\n")], _CLASS[[0xC2, 0xE2]] = _STOP, _SPACE, _OTHER
_CLOSES = np.isin(np.arange(256), list(b".!?\"')]"))


@njit(cache=True, nogil=True)
def hash_texts(data: NDArray[np.uint8], offsets: NDArray[np.int64]) -> NDArray[np.uint64]:
    """FNV-1a of each text, with its high bits folded into the low ones."""
    hashes = np.empty(len(offsets) - 1, np.uint64)
    for row in range(len(hashes)):
        value = HASH_START
        for byte in data[offsets[row] : offsets[row + 1]]:
            value = (value ^ np.uint64(byte)) * HASH_FACTOR
        hashes[row] = value ^ (value >> np.uint64(32))
    return hashes


@njit(cache=True, nogil=True)
def find_spans(data: NDArray[np.uint8], offsets: NDArray[np.int64], out: NDArray[np.int64]) -> int:
    """Fill a row of `out` for each span, while there is room, and return the number of spans.

    It holds the text's row, the span's start, end, words, kind and hash, and the hash of the word
    that a glued span touches. Numbers and URLs add nothing to a span's hash or its words.
    """
    longest = np.append(np.diff(offsets), 0).max()
    hashes = np.empty(longest // 2 + 1, np.uint64)
    starts = np.empty(longest // 2 + 1, np.int64)
    found = 0
    for row in range(len(offsets) - 1):
        first, last = offsets[row], offsets[row + 1]
        at = first
        while at < last:
            begin, words, size, capitals = at, 0, 0, 0
            while at < last:
                kind = _CLASS[data[at]]
                if kind <= _DIGIT:
                    start, value = at, HASH_START
                    while at < last and _CLASS[data[at]] <= _DIGIT:
                        value = (value ^ np.uint64(data[at] | 32)) * HASH_FACTOR
                        at += 1
                    size = 0 if kind == _DIGIT else at - start
                    if at + 2 < last and data[at] == 58 and data[at + 1] == 47:
                        while at < last and _CLASS[data[at]] != _SPACE:
                            at += 1
                        at -= _CLASS[data[at - 1]] == _STOP
                        size = 0
                    elif size:
                        hashes[words], starts[words] = value ^ (value >> np.uint64(29)), start
                        words += 1
                        capitals += kind == _UPPER
                    continue
                byte = data[at]
                at += 3 if byte == 0xE2 else 2 if byte == 0xC2 else 1
                if byte == 10 and at < last and (data[at] == 10 or data[at] == 13) and words:
                    break
                if kind != _STOP:
                    continue
                stop = at
                while at < last and _CLOSES[data[at]]:
                    at += 1
                spaced = at < last and _CLASS[data[at]] == _SPACE
                while at < last and _CLASS[data[at]] == _SPACE:
                    at += 1
                capital = at < last and _CLASS[data[at]] == _UPPER
                # An initial, "Dr." and "cal. yr" end no sentence.
                title = size == 2 and _CLASS[data[stop - 3]] == _UPPER and data[stop - 2] > 96
                short = size == 1 or title or (1 < size < 4 and capitals > 0 and not capital)
                if words and not short and (spaced or capital):
                    break
            value = np.uint64(0)
            for word in range(words - 1, -1, -1):
                value = value * _CHAIN + hashes[word]
                count, start = words - word, starts[word]
                fewest = FEWEST_GLUED if _CLASS[data[start]] == _UPPER else FEWEST_LOWER_CASE
                may_open = capitals == 0 or fewest == FEWEST_GLUED
                if word == 0 or (may_open and count >= fewest and last - start <= EDGE_BYTES):
                    if found < len(out):
                        start, kind = (start, ENDING) if word else (begin, SENTENCE)
                        out[found, :5] = row, start - first, at - first, count, kind
                        out[found, 5:] = np.int64(value), np.int64(hashes[word - 1]) if word else 0
                    found += 1
            value, power = np.uint64(0), np.uint64(1)
            for word in range(1, words if begin == first else 0):
                value, power = value + hashes[word - 1] * power, power * _CHAIN
                start = starts[word]
                opens = _CLASS[data[start]] == _UPPER and _CLASS[data[start - 1]] == _SPACE
                if opens and word >= FEWEST_GLUED and start - first <= EDGE_BYTES:
                    if found < len(out):
                        out[found, :5] = row, 0, start - first, word, OPENING
                        out[found, 5:] = np.int64(value), np.int64(hashes[word])
                    found += 1
    return found


@njit(cache=True, nogil=True)
def count_evidence(
    data: NDArray[np.uint8],
    starts: NDArray[np.int64],
    ends: NDArray[np.int64],
    keys: NDArray[np.uint64],
    holders: NDArray[np.int64],
    scripts: NDArray[np.uint8],
    in_names: int,
    languages: int,
) -> tuple[NDArray[np.int32], NDArray[np.int32], NDArray[np.int32]]:
    """The `scores`, `letters` and `words` of each range of bytes.

    `keys` is an open-addressed table of function words, and `holders` the bits of their languages.
    Each distinct one adds 2 to the `scores` of these, or 1 to those `in_names` if it stands
    before a capitalised word, as in "Sima de los Huesos". `letters` are counted by script,
    which `scripts` gives by code point. `words` counts all words, and accented lower-case ones.
    """
    scores = np.zeros((len(starts), languages), np.int32)
    words = np.zeros((len(starts), 2), np.int32)
    letters = np.zeros((len(starts), scripts.max() + 1), np.int32)
    seen = np.full(len(keys), -1, np.int64)
    for row in range(len(starts)):
        first, at, last = starts[row], starts[row], ends[row]
        while at < last:
            start, value, accented, plain = at, HASH_START, False, 0
            while at < last:
                byte = np.int64(data[at])
                if _CLASS[byte] <= _UPPER and byte < 128:
                    value = (value ^ np.uint64(byte | 32)) * HASH_FACTOR
                    plain += 1
                    at += 1
                    continue
                width = 3 if byte >= 0xE0 else 2
                if byte < 0xC0 or byte >= 0xF0 or at + width > last:
                    break
                point = byte & (0x1F if width == 2 else 0x0F)
                for place in range(1, width):
                    point = point << 6 | data[at + place] & 0x3F
                if scripts[point] == 0:
                    break
                letters[row, scripts[point]] += 1
                accented |= scripts[point] == 1
                value = (value ^ np.uint64(point)) * HASH_FACTOR
                at += width
            if at == start:
                at += 1
                continue
            letters[row, 1] += plain
            lower = _CLASS[data[start]] == _LOWER
            words[row, 0] += 1
            words[row, 1] += accented and lower
            if at + 3 < last and (data[at] == 39 or (data[at] == 0xE2 and data[at + 2] == 0x99)):
                value = (value ^ np.uint64(39)) * HASH_FACTOR
            slot = np.int64(value >> np.uint64(20)) & (len(keys) - 1)
            while keys[slot] != 0 and keys[slot] != value:
                slot = (slot + 1) & (len(keys) - 1)
            # A lone capital is an initial, and a word at a hyphen is part of a compound.
            joined = (at < last and data[at] == 45) or (start > first and data[start - 1] == 45)
            initial = at - start == 1 and not lower and at < last and data[at] == 46
            if keys[slot] == value and seen[slot] != row and not (joined or initial):
                seen[slot] = row
                name = at + 2 < last and _CLASS[data[at + 1]] == _UPPER and data[at + 2] > 96
                for language in range(languages):
                    if holders[slot] >> language == 0:
                        break
                    if holders[slot] >> language & 1:
                        scores[row, language] += 1 if name and in_names >> language & 1 else 2
    return scores, letters, words
