"""From UTF-8 bytes to chunks, and from chunks to tokens."""

import string

import numpy as np

from termtide.concordance._kernels import Array, at, inlined, kernel, signed
from termtide.concordance._kernels.hashing import FULL, GOLDEN, intern, warm
from termtide.concordance._kernels.machine import eight_bytes, trailing_zeros

BATCH = 256
PADDING = 16
"""Spaces that must follow the text, which is read sixteen bytes at a time."""
_SPACE, _COMMA = 32, 44
_PUNCTUATION = np.zeros(256, np.uint8)
_PUNCTUATION[[ord(mark) for mark in string.punctuation if mark not in "'+#"]] = 1
_FIRST_BYTES = np.array([256 ** min(max(n, 0), 8) - 1 for n in range(-8, 17)], np.uint64)


@inlined
def _before_space(eight: np.uint64) -> int:
    """How many of eight bytes come before the first space or control character."""
    spaces = (eight - np.uint64(0x2121212121212121)) & ~eight & np.uint64(0x8080808080808080)
    return signed(trailing_zeros(spaces)) >> 3


@kernel
def _number(
    data: Array,
    batch: Array,
    waiting: int,
    slots: Array,
    keys: Array,
    size: int,
    spans: Array,
    uses: Array,
    chunks: Array,
) -> int:
    """Number a batch of chunks, and return the new size of `keys`.

    Its rows are the two halves of a key, the start and stop in `data`, and twice the place in
    `chunks`, plus one in mid-sentence. A long chunk's key is a hash, so its bytes are compared.
    """
    warm(slots, keys, batch[0, :waiting], batch[1, :waiting])
    for row in range(waiting):
        high, start, stop = batch[1, row], signed(batch[2, row]), signed(batch[3, row])
        while True:
            chunk = intern(slots, keys, size, batch[0, row], high)
            if stop - start <= 16 or chunk == size:
                break
            place, shift = start, spans[chunk, 0] - start
            while place < stop and data[at(place)] == data[at(place + shift)]:
                place += 1
            if place == stop:
                break
            high += np.uint64(1)
        spans[at(size), 0], spans[at(size), 1] = start, stop
        size += chunk == size
        chunks[batch[4, row] >> np.uint64(1)] = chunk
        uses[at(chunk), 0] += 1
        uses[at(chunk), 1] += signed(batch[4, row]) & 1
    return size


@kernel
def scan(
    data: Array,
    bounds: Array,
    cased: Array,
    slots: Array,
    keys: Array,
    spans: Array,
    uses: Array,
    chunks: Array,
    ends: Array,
    fingerprints: Array,
    batch: Array,
) -> int:
    """Cut the fields `data[bounds[i, 0] : bounds[i, 1]]` at spaces, and number the chunks.

    ASCII punctuation around a chunk, and the end of a field, become chunk 0: a break. For each
    chunk, `spans` gets its first place, and `uses` its occurrences in all and in mid-sentence
    (after a word, in a field that is `cased`). Each field gets its end in `chunks` and a
    fingerprint of its text. Returns the number of distinct chunks with the break, or FULL.
    """
    size, written, waiting = 1, 0, 0
    for field in range(len(bounds)):
        start, end = bounds[field, 0], bounds[field, 1]
        mid_sentence, fingerprint = False, np.uint64(0)
        while start < end:
            first = _before_space(eight_bytes(data, start))
            second = _before_space(eight_bytes(data, start + 8))
            after = start + first + (first >> 3) * second
            if after - start == 16:
                while after < end and data[after] > _SPACE:
                    after += 1
            after = min(after, end)
            if after == start or _PUNCTUATION[data[at(start)]]:
                if after > start:
                    chunks[written] = 0
                    written += 1
                    mid_sentence = False
                start += 1
                while start < after and _PUNCTUATION[data[start]]:
                    start += 1
                continue
            stop = after - _PUNCTUATION[data[at(after - 1)]]
            while _PUNCTUATION[data[at(stop - 1)]]:
                stop -= 1
            length = stop - start
            if length <= 16:
                low = eight_bytes(data, start) & _FIRST_BYTES[at(length + 8)]
                high = eight_bytes(data, start + 8) & _FIRST_BYTES[at(length)]
            else:
                # No short chunk begins with a zero byte, so this cannot be the key of one.
                low, high = np.uint64(length << 8), np.uint64(0)
                for place in range(start, stop, 8):
                    high = (high ^ (high >> np.uint64(29))) + eight_bytes(
                        data, min(place, stop - 8)
                    )
                    high *= GOLDEN
            fingerprint = (fingerprint + low) * GOLDEN
            row = at(waiting)
            batch[0, row], batch[1, row], batch[2, row], batch[3, row] = low, high, start, stop
            batch[4, row] = 2 * written + mid_sentence
            waiting += 1
            if waiting == BATCH:
                size, waiting = (
                    _number(data, batch, BATCH, slots, keys, size, spans, uses, chunks),
                    0,
                )
                if size + BATCH > len(keys):
                    return FULL
            chunks[at(written + 1)] = 0
            written += 1 + (stop < after)
            mid_sentence = cased[field] & ((stop == after) | (data[at(stop)] == _COMMA))
            start = after + 1
        chunks[written] = 0
        written += 1
        ends[field], fingerprints[field] = written, fingerprint
    return _number(data, batch, waiting, slots, keys, size, spans, uses, chunks)


@kernel
def copy_spans(data: Array, spans: Array, out: Array) -> None:
    """Copy the spans of `data` into `out`, one after another."""
    written = 0
    for span in range(len(spans)):
        for place in range(spans[span, 0], spans[span, 1]):
            out[at(written)] = data[at(place)]
            written += 1


@kernel
def expand(
    chunks: Array, ends: Array, readings: Array, pieces: Array, tokens: Array, fields: Array
) -> None:
    """Replace each chunk by its tokens.

    `readings[chunk]` is where its tokens start in `pieces`, their number and the chunk's number of
    words. `fields` gets each field's end in `tokens` and its number of words.
    """
    written, start = 0, 0
    for field in range(len(ends)):
        words = 0
        for chunk in chunks[start : ends[field]]:
            first, length = readings[chunk, 0], readings[chunk, 1]
            tokens[at(written)] = pieces[at(first)]
            if length > 1:
                for piece in range(1, length):
                    tokens[written + piece] = pieces[first + piece]
            written += length
            words += readings[chunk, 2]
        fields[field, 0], fields[field, 1] = written, words
        start = ends[field]
