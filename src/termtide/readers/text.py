"""Bytes as text, and a long text as pieces."""

import codecs
import io
import re
from collections.abc import Iterable, Iterator
from itertools import chain

from termtide.readers.records import Log
from termtide.wording import counted

_EVIDENCE = 1024
"""The bytes on each side of the first that is not ASCII, from which the encoding is told. Damage
further on cannot change the verdict."""
_WESTERN = "Windows-1252"
_LEAST_CONFIDENCE = 0.05
_ADVICE = "Save it as UTF-8, or for a file of records give its `encoding`."


def decode(blocks: Iterable[bytes], encoding: str | None, log: Log) -> Iterator[str]:
    """Text with "\\n" for line ends and no byte-order marks. By default the bytes tell how."""
    decoder, line = None, 1
    newlines = io.IncrementalNewlineDecoder(None, translate=True)
    for block in chain(blocks, [b""]):
        # ASCII reads the same in every encoding, so the first block with anything else decides.
        if decoder is None and (encoding or not block.isascii() or b"\0" in block):
            encoding = encoding or _detect(block, line, log)
            decoder = codecs.getincrementaldecoder(encoding)("replace")
        text = decoder.decode(block, not block) if decoder else block.decode()
        if "\r" in text or newlines.getstate()[1]:
            text = newlines.decode(text, not block)
        text = text.replace("\ufeff", "")
        if (at := text.find("\ufffd")) >= 0 and "\ufffd".encode() not in block:
            lost = counted(text.count("\ufffd"), "character")
            log.recovered(line + text.count("\n", 0, at), f"{lost} could not be read as {encoding}")
        line += text.count("\n")
        if text:
            yield text


def _detect(data: bytes, line: int, log: Log) -> str:
    """chardet's verdict, or a refusal where its reading would probably be wrong."""
    import chardet

    first = re.search(rb"[\x80-\xff]|$", data).start() // 4 * 4  # type: ignore[union-attr]
    readings = chardet.detect_all(
        data[max(first - _EVIDENCE, 0) : first + _EVIDENCE],
        ignore_threshold=True,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        prefer_superset=True,
    )
    # One accent fits several code pages about as well, and this one is by far the commonest.
    best = max(readings, key=lambda x: x["confidence"] * (1 + (x["encoding"] == _WESTERN)))
    if (encoding := best["encoding"]) is None:
        raise log.refusal("is not text. If it is, give its `encoding`.")
    if encoding.lower().startswith("utf"):
        return encoding
    text = data.decode(errors="replace")
    if 0 < 2 * text.count("\ufffd") <= len(text) - len(text.encode("ascii", "ignore")):
        line += text.count("\n", 0, text.index("\ufffd"))
        raise log.refusal(f"is mostly UTF-8, but line {line} has bytes that are not. {_ADVICE}")
    if re.fullmatch("Windows-125[^2]", encoding) and best["confidence"] < _LEAST_CONFIDENCE:
        raise log.refusal(f"is not UTF-8, and is too short to show what it is. {_ADVICE}")
    log.note(f"was read as {encoding}. If its letters look wrong, give its `encoding`.")
    return encoding


def split_at(start: re.Pattern[str], blocks: Iterable[str], log: Log) -> Iterator[tuple[int, str]]:
    """Cut a text before each match, and give each piece with its line. The first may be empty."""
    rest, line = "", 1
    for block in blocks:
        text, begin = rest + block, 0
        for match in start.finditer(text, 1 if rest else 0):
            piece, begin = text[begin : match.start()], match.start()
            log.check_size(line, len(piece))
            yield line, piece
            line += piece.count("\n")
        rest = text[begin:]
        log.check_size(line, len(rest))
    yield line, rest
