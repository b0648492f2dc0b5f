"""Loops over UTF-8 bytes. A word is a run of letters and digits, hashed in lower case."""

import numpy as np

from termtide.compiling import Array, at, eight_bytes, inlined, kernel, signed, trailing_zeros

PADDING = 8
"""Bytes that must follow the text, which is read eight at a time."""
SENTENCE, ENDING, OPENING = 0, 1, 2
"""The kinds of span: a sentence, or the last or first words of one, which may be a glued notice."""
EDGE_BYTES = 400
"""How near to an end of its text a glued notice must be."""
FEWEST_GLUED, FEWEST_LOWER_CASE = 3, 8

HASH_START, HASH_FACTOR = np.uint64(0xCBF29CE484222325), np.uint64(0x100000001B3)
GOLDEN = np.uint64(0x9E3779B97F4A7C15)
SLOT_BITS = 13
"""The size of the table of function words."""
_EACH = 0x0101010101010101
_CASE_BITS, _LOW_BITS, _HIGH_BITS, _FROM_A, _AFTER_Z = (
    np.uint64(byte * _EACH) for byte in (0x20, 0x7F, 0x80, 0x80 - 97, 0x80 - 123)
)
_FIRST_BYTES = np.array([256**count - 1 for count in range(9)], np.uint64)

# What a byte is. Bytes beyond ASCII are letters, except the lead of general punctuation.
_LOWER, _UPPER, _DIGIT, _STOP, _SPACE, _OTHER = range(6)
_CLASS = np.full(256, _OTHER, np.uint8)
_CLASS[97:123], _CLASS[128:], _CLASS[65:91], _CLASS[48:58] = _LOWER, _LOWER, _UPPER, _DIGIT
_CLASS[list(b".!?")], _CLASS[list(b" \t\r\n")], _CLASS[[0xC2, 0xE2]] = _STOP, _SPACE, _OTHER
_CLOSES = np.isin(np.arange(256), list(b".!?\"')]"))


@kernel
def add_to_hashes(data: Array, offsets: Array, hashes: Array) -> None:
    """Go on with the FNV-1a hash of each row over its text."""
    for row in range(len(hashes)):
        value = hashes[row]
        for place in range(at(offsets[row]), at(offsets[row + 1])):
            value = (value ^ data[place]) * HASH_FACTOR
        hashes[row] = value


@inlined
def _letters(data: Array, start: int, last: int) -> tuple[int, np.uint64]:
    """How many ASCII letters follow, up to eight, and these in lower case as one number."""
    eight = eight_bytes(data, start) | _CASE_BITS
    low = eight & _LOW_BITS
    count = signed(trailing_zeros((~(low + _FROM_A) | (low + _AFTER_Z) | eight) & _HIGH_BITS)) >> 3
    count = count if count < last - start else last - start
    return count, eight & _FIRST_BYTES[at(count)]


@kernel
def find_spans(
    data: Array, offsets: Array, hashes: Array, starts: Array, out: Array, out_hashes: Array
) -> int:
    """Fill a column of `out` for each span, while there is room, and return the number of spans.

    It holds the text's row, the span's start, end, words and kind, and the hash of the word that a
    glued span touches. Numbers and URLs add nothing to a span's hash or its words. `hashes` and
    `starts` have room for the words of the longest text.
    """
    found, room = 0, len(out_hashes) - 1
    for row in range(len(offsets) - 1):
        first, last = offsets[row], offsets[row + 1]
        here = first
        while here < last:
            begin, words, size, capitals = here, 0, 0, 0
            while here < last:
                byte = data[at(here)]
                kind = _CLASS[byte]
                if kind <= _DIGIT:
                    start = here
                    count, value = _letters(data, here, last)
                    here += count
                    while here < last and _CLASS[data[at(here)]] <= _DIGIT:
                        value = (value * HASH_FACTOR) ^ at(data[at(here)] | 32)
                        here += 1
                    size = 0 if kind == _DIGIT else here - start
                    byte = data[at(here)]
                    if byte == 58 and here + 2 < last and data[here + 1] == 47:
                        while here < last and _CLASS[data[here]] != _SPACE:
                            here += 1
                        here -= _CLASS[data[here - 1]] == _STOP
                        size = 0
                        continue
                    value = (value ^ (value >> 31)) * GOLDEN
                    hashes[at(words)], starts[at(words)] = value ^ (value >> 29), start
                    words += size > 0
                    capitals += kind == _UPPER
                    here += (byte == 32) & (here < last)
                    continue
                here += 3 if byte == 0xE2 else 2 if byte == 0xC2 else 1
                if byte == 10 and here < last and (data[here] == 10 or data[here] == 13) and words:
                    break
                if kind != _STOP:
                    continue
                stop = here
                while here < last and _CLOSES[data[here]]:
                    here += 1
                closed = here
                while here < last and _CLASS[data[here]] == _SPACE:
                    here += 1
                capital = (here < last) & (_CLASS[data[here]] == _UPPER)
                # An initial, "Dr." and "cal. yr" end no sentence.
                title = size == 2 and _CLASS[data[stop - 3]] == _UPPER and data[stop - 2] > 96
                short = (size == 1) | title | ((size > 1) & (size < 4) & (capitals > 0) & ~capital)
                if (words > 0) & ~short & ((here > closed) | capital):
                    break
            value = at(0)
            for word in range(words - 1, -1, -1):
                value = value * GOLDEN + hashes[at(word)]
                count, start = words - word, starts[at(word)]
                if word and last - start > EDGE_BYTES:
                    continue
                named = (_CLASS[data[at(start)]] == _UPPER) & (count >= FEWEST_GLUED)
                if (word == 0) | named | ((capitals == 0) & (count >= FEWEST_LOWER_CASE)):
                    span = at(found if found < room else room)
                    out[0, span], out[1, span] = row, (start if word else begin) - first
                    out[2, span], out[3, span] = here - first, count
                    out[4, span] = ENDING if word else SENTENCE
                    out[5, span], out_hashes[span] = hashes[word - 1] if word else at(0), value
                    found += 1
            value, power = at(0), at(1)
            for word in range(1, words if begin == first else 0):
                value, power = value + hashes[word - 1] * power, power * GOLDEN
                start = starts[word]
                opens = (_CLASS[data[start]] == _UPPER) & (_CLASS[data[start - 1]] == _SPACE)
                if opens & (word >= FEWEST_GLUED) & (start - first <= EDGE_BYTES):
                    span = at(found if found < room else room)
                    out[0, span], out[1, span], out[2, span] = row, 0, start - first
                    out[3, span], out[4, span] = word, OPENING
                    out[5, span], out_hashes[span] = hashes[word], value
                    found += 1
    return found


@kernel
def count_evidence(
    data: Array,
    ranges: Array,
    table: Array,
    scripts: Array,
    in_names: int,
    scores: Array,
    letters: Array,
    words: Array,
) -> None:
    """Fill a column of `scores`, `letters` and `words` for each column of `ranges` of bytes.

    `table` is open-addressed. Its rows hold a function word's key, the bits of its languages, and
    the range that last had it. Each distinct one adds 2 to the `scores` of these, or 1 to those
    `in_names` if it stands before a capitalised word, as in "Sima de los Huesos". `letters` are
    counted by script, which `scripts` gives by code point. `words` counts all words, and accented
    lower-case ones.
    """
    for row in range(ranges.shape[1]):
        first, last = ranges[0, row], ranges[1, row]
        here, plain, all_words, accented_words = first, 0, 0, 0
        while here < last:
            start, accented = here, False
            count, value = _letters(data, here, last)
            here, plain = here + count, plain + count
            while here < last:
                point, width = signed(data[at(here)]), 1
                if point < 128:
                    if _CLASS[at(point)] > _UPPER:
                        break
                    point, plain = point | 32, plain + 1
                else:
                    width = 3 if point >= 0xE0 else 2
                    if (point < 0xC0) | (point >= 0xF0) | (here + width > last):
                        break
                    point = (point & 0x1F) << 6 | data[at(here + 1)] & 0x3F
                    if width == 3:
                        point = point << 6 | data[at(here + 2)] & 0x3F
                    script = scripts[at(point)]
                    if script == 0:
                        break
                    letters[script, row] += 1
                    accented |= script == 1
                value = (value * HASH_FACTOR) ^ at(point)
                here += width
            if here == start:
                here += 1
                continue
            lower, after = _CLASS[data[at(start)]] == _LOWER, data[at(here)] * (here < last)
            all_words += 1
            accented_words += accented & lower
            if here + 3 < last and (after == 39 or (after == 0xE2 and data[here + 2] == 0x99)):
                value = (value * HASH_FACTOR) ^ at(39)
            slot = value * GOLDEN >> at(64 - SLOT_BITS)
            while (table[slot, 0] != 0) & (table[slot, 0] != value):
                slot = (slot + at(1)) & at(2**SLOT_BITS - 1)
            if (table[slot, 0] != 0) & (table[slot, 2] != at(row + 1)):
                # A lone capital is an initial, and a word at a hyphen is part of a compound.
                joined = (after == 45) | ((start > first) & (data[start - 1] == 45))
                if not (joined | ((here - start == 1) & ~lower & (after == 46))):
                    table[slot, 2], holders = row + 1, signed(table[slot, 1])
                    name = (_CLASS[data[at(here + 1)]] == _UPPER) & (data[at(here + 2)] > 96)
                    halved = in_names * (name & (here + 2 < last))
                    while holders:
                        language = trailing_zeros(holders)
                        scores[at(language), row] += 2 - (halved >> language & 1)
                        holders &= holders - 1
            here += 1
        letters[1, row] += plain
        words[0, row], words[1, row] = all_words, accented_words
