"""From UTF-8 bytes to chunks, and from chunks to tokens."""

import string

import numpy as np

from termtide.compiling import Array, at, eight_bytes, inlined, kernel, signed, trailing_zeros
from termtide.concordance._kernels.hashing import GOLDEN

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

    Each chunk gets a key, and in `spans` its start, its stop, and twice its place among chunks and
    breaks, plus one in mid-sentence (after a word, in a field that is `cased`). ASCII punctuation
    around a chunk is a break, as is the end of a field. Each field gets the place at which it
    ends, and a fingerprint of its text.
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
            else:
                # No short chunk begins with a zero byte, so this cannot be the key of one.
                low, high = at(stop - start << 8), at(0)
                for place in range(start, stop, 8):
                    eight = eight_bytes(data, place if place < stop - 8 else stop - 8)
                    high = ((high ^ (high >> 29)) + eight) * GOLDEN
            fingerprint = (fingerprint + low) * GOLDEN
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
def place_chunks(data: Array, spans: Array, numbers: Array, known: Array, chunks: Array) -> int:
    """Write each chunk's number at its place, and add to its row of `known`: its first start and
    stop, and its occurrences in all and in mid-sentence.

    A long chunk's key is a hash, so its bytes are compared with the first's. Returns the row at
    which they differ, or else the number of rows.
    """
    for row in range(len(numbers)):
        chunk, start, stop = at(numbers[row]), spans[row, 0], spans[row, 1]
        if not known[chunk, 2]:
            known[chunk, 0], known[chunk, 1] = start, stop
        elif stop - start > 16:
            for place in range(stop - start):
                if data[start + place] != data[known[chunk, 0] + place]:
                    return row
        chunks[at(spans[row, 2] >> 1)] = chunk
        known[chunk, 2] += 1
        known[chunk, 3] += spans[row, 2] & 1
    return len(numbers)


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
