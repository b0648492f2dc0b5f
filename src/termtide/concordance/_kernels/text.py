"""From UTF-8 bytes to chunks, and from chunks to tokens."""

import string

import numpy as np

from termtide.compiling import Array, at, eight_bytes, inlined, kernel, signed, trailing_zeros
from termtide.concordance._kernels.hashing import GOLDEN, ODD

PADDING = 16
"""Spaces that must follow the text, which is read sixteen bytes at a time."""
_SPACE, _COMMA = 32, 44
_PUNCTUATION = np.zeros(256, np.uint8)
_PUNCTUATION[[ord(mark) for mark in string.punctuation if mark not in "'+#"]] = 1
_EXCLAMATIONS, _HIGH_BITS = np.uint64(0x2121212121212121), np.uint64(0x8080808080808080)
_FIRST_BYTES = np.array([256 ** min(max(n, 0), 8) - 1 for n in range(-8, 17)], np.uint64)


@inlined
def _before_space(eight: np.uint64) -> int:
    """How many of eight bytes come before the first space or control character."""
    return signed(trailing_zeros((eight - _EXCLAMATIONS) & ~eight & _HIGH_BITS)) >> 3


@inlined
def _mix(number: np.uint64) -> np.uint64:
    """Every bit of the result depends on every bit of the number."""
    number = (number ^ number >> 32) * ODD
    number = (number ^ number >> 29) * GOLDEN
    return number ^ number >> 32


@kernel
def cut(
    data: Array,
    bounds: Array,
    cased: Array,
    keys: Array,
    spans: Array,
    ends: Array,
    fingerprints: Array,
) -> int:
    """Cut the fields `data[bounds[i, 0] : bounds[i, 1]]` at spaces, and count the chunks.

    Each chunk gets a key: its bytes, or beyond sixteen a 120-bit hash of them. `spans` gets its
    start, its stop, and twice its place among chunks and breaks, plus one in mid-sentence (after a
    word, in a field that is `cased`). ASCII punctuation around a chunk is a break, as is the end of
    a field. Each field gets the place at which it ends, and a fingerprint of its text.
    """
    row, written = at(0), 0
    for field in range(len(bounds)):
        start, end = bounds[field, 0], bounds[field, 1]
        mid_sentence, fingerprint = False, at(0)
        while start < end:
            low, high = eight_bytes(data, start), eight_bytes(data, start + 8)
            first = _before_space(low)
            after = start + first + (first >> 3) * _before_space(high)
            if after - start == 16:
                while after < end and data[after] > _SPACE:
                    after += 1
            after = after if after < end else end
            if after == start or _PUNCTUATION[low & 255]:
                if after > start:
                    written, mid_sentence = written + 1, False
                start += 1
                while start < after and _PUNCTUATION[data[start]]:
                    start += 1
                continue
            stop = after - _PUNCTUATION[data[at(after - 1)]]
            while _PUNCTUATION[data[at(stop - 1)]]:
                stop -= 1
            if stop - start <= 16:
                low &= _FIRST_BYTES[at(stop - start + 8)]
                high &= _FIRST_BYTES[at(stop - start)]
                fingerprint = (fingerprint + low) * GOLDEN
            else:
                high = at(stop - start << 8)
                fingerprint, low = (fingerprint + high) * GOLDEN, _mix(high)
                for place in range(start, stop, 8):
                    eight = eight_bytes(data, place if place < stop - 8 else stop - 8)
                    low = _mix(low + eight)
                    high = _mix(high + low)
                # No short chunk begins with a zero byte, so this cannot be the key of one.
                low = low >> 8 << 8
            keys[row, 0], keys[row, 1] = low, high
            spans[row, 0], spans[row, 1], spans[row, 2] = start, stop, 2 * written + mid_sentence
            row += at(1)
            written += 1 + (stop < after)
            mid_sentence = cased[field] & ((stop == after) | (data[at(stop)] == _COMMA))
            start = after + 1
        written += 1
        ends[field], fingerprints[field] = written, fingerprint
    return signed(row)


@kernel
def place_chunks(spans: Array, numbers: Array, known: Array, chunks: Array) -> None:
    """Write each chunk's number at its place. Its row of `known` gets a start and a stop, and its
    occurrences in all and in mid-sentence."""
    for row in range(len(numbers)):
        chunk, place = at(numbers[row]), spans[row, 2]
        chunks[place >> 1] = chunk
        known[chunk, 0], known[chunk, 1] = spans[row, 0], spans[row, 1]
        known[chunk, 2] += 1
        known[chunk, 3] += place & 1


@kernel
def copy_spans(data: Array, starts: Array, stops: Array, out: Array) -> None:
    """Copy the spans of `data` into `out`, one after another."""
    written = at(0)
    for span in range(len(starts)):
        start, size = at(starts[span]), at(stops[span] - starts[span])
        for place in range(size):
            out[written + place] = data[start + place]
        written += size


@kernel
def expand(
    chunks: Array, ends: Array, readings: Array, pieces: Array, tokens: Array, fields: Array
) -> None:
    """Replace each chunk by its tokens.

    `readings[chunk]` is where its tokens start in `pieces`, their number, the chunk's number of
    words, and its first token. `fields` gets each field's end in `tokens` and its number of words.
    """
    written, start = at(0), at(0)
    for field in range(len(ends)):
        words = 0
        for place in range(start, at(ends[field])):
            chunk = chunks[place]
            tokens[written], length = readings[chunk, 3], readings[chunk, 1]
            if length > 1:
                for piece in range(at(1), at(length)):
                    tokens[written + piece] = pieces[readings[chunk, 0] + piece]
            written += length
            words += readings[chunk, 2]
        fields[field, 0], fields[field, 1], start = written, words, at(ends[field])
