"""Bytes as text, and a long text as pieces."""

import codecs
import io
import re
from collections.abc import Iterable, Iterator
from itertools import chain

from termtide.readers.records import Log


def decode(blocks: Iterable[bytes], encoding: str | None, log: Log) -> Iterator[str]:
    """Text with "\\n" for line ends and no byte-order marks. By default the bytes tell how."""
    decoder, line = None, 1
    newlines = io.IncrementalNewlineDecoder(None, translate=True)
    for block in chain(blocks, [b""]):
        # ASCII reads the same in every encoding, so the first block with anything else decides.
        if decoder is None and (encoding or not block.isascii() or b"\0" in block):
            decoder = codecs.getincrementaldecoder(encoding or _detect(block, log))("replace")
        text = decoder.decode(block, not block) if decoder else block.decode()
        if "\r" in text or newlines.getstate()[1]:
            text = newlines.decode(text, not block)
        text = text.replace("\ufeff", "")
        if (at := text.find("\ufffd")) >= 0 and "\ufffd".encode() not in block:
            log.recovered(line + text.count("\n", 0, at), "some bytes are not in its encoding")
        line += text.count("\n")
        if text:
            yield text


def _detect(data: bytes, log: Log) -> str:
    import chardet

    era = chardet.EncodingEra.MODERN_WEB
    name = chardet.detect(data, encoding_era=era, max_bytes=len(data), prefer_superset=True)
    if (encoding := name["encoding"]) is None:
        raise log.refusal("is not text. If it is, give its `encoding`.")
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
