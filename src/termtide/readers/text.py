"""Bytes as text, and a long text as pieces."""

import codecs
import io
import re
from collections.abc import Iterable, Iterator
from itertools import chain

from termtide.readers.records import Log
from termtide.wording import counted

_LEAST_CONFIDENCE = 0.05


def decode(blocks: Iterable[bytes], encoding: str | None, log: Log) -> Iterator[str]:
    """Text with "\\n" for line ends and no byte-order marks. By default the bytes tell how."""
    decoder, line = None, 1
    newlines = io.IncrementalNewlineDecoder(None, translate=True)
    for block in chain(blocks, [b""]):
        # ASCII reads the same in every encoding, so the first block with anything else decides.
        if decoder is None and (encoding or not block.isascii() or b"\0" in block):
            encoding = encoding or _detect(block, log)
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


def _detect(data: bytes, log: Log) -> str:
    """chardet's verdict, unless the bytes are mostly UTF-8: it would rule that out for a single
    damaged character, and so spoil all the others."""
    text = data.decode(errors="replace")
    beyond_ascii = len(text) - len(text.encode("ascii", "ignore"))
    if b"\0" not in data and 2 * text.count("\ufffd") < beyond_ascii:
        return "utf-8"
    import chardet

    readings = chardet.detect_all(
        data,
        ignore_threshold=True,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        max_bytes=len(data),
        prefer_superset=True,
    )
    # One accent fits several code pages about as well, and this one is by far the commonest.
    found = max(readings, key=lambda x: x["confidence"] * (1 + (x["encoding"] == "Windows-1252")))
    if (encoding := found["encoding"]) is None:
        raise log.refusal("is not text. If it is, give its `encoding`.")
    if re.fullmatch("Windows-125[^2]", encoding) and found["confidence"] < _LEAST_CONFIDENCE:
        raise log.refusal(
            "is not UTF-8, and is too short to show what it is. Save it as UTF-8, or for a file "
            "of records give its `encoding`."
        )
    if not encoding.lower().startswith("utf"):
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
