"""One file, wherever it is and however it is packed, as bytes and as text."""

import bz2
import codecs
import gzip
import hashlib
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from itertools import chain
from typing import IO, Any

import numpy as np
import polars as pl

from termtide.errors import InputError
from termtide.readers.records import BATCH_BYTES, Log

EXPANSION = 250
"""How many times its size a packed file may expand, once it is past `_SMALL_BYTES`."""
_SMALL_BYTES = 128 * 2**20
_PACKERS: dict[bytes, Callable[..., Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh91AY&SY": bz2.open,
    b"\xfd7zXZ\0": lzma.open,
}
# Left to choose among all code pages, the library takes Western text with few accents for Czech
# or Chinese, and a short list in UTF-8 for UTF-16 without its byte-order mark.
_ENCODINGS = ["ascii", "utf_8", "utf_16", "utf_32", "cp1252"]
_MOST_CHAOS = 0.2
"""Nearly any bytes are valid Windows-1252, so that reading must also look like text."""
_UNFINISHED = re.compile(rb"(\r|[\xc0-\xff][\x80-\xbf]*)\Z")
DAMAGE = (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile)


@dataclass(frozen=True)
class File:
    name: str
    """As messages show it."""
    system: Any
    path: str
    size: int
    """As stored."""
    member: str | None = None
    """Its name in the zip archive at `path`."""
    inside: str | None = None
    """Its path in the folder or archive where it was found. None if it was named itself."""
    among_texts: bool = False
    """Whether most files around it are texts with a year in their names."""
    row_groups: range | None = None


class Opener(ExitStack):
    """Opens files, and each archive only once."""

    def __init__(self) -> None:
        super().__init__()
        self._archives: dict[str, zipfile.ZipFile] = {}

    @contextmanager
    def stored(self, file: File) -> Iterator[IO[bytes]]:
        try:
            if file.member is None:
                stream = file.system.open(file.path, "rb")
            else:
                if file.path not in self._archives:
                    archive = zipfile.ZipFile(self.enter_context(file.system.open(file.path, "rb")))
                    self._archives[file.path] = self.enter_context(archive)
                stream = self._archives[file.path].open(file.member)
        except (*DAMAGE, RuntimeError, ValueError) as error:
            raise Log(file.name).refusal(f"cannot be opened: {reason(error)}.") from None
        with stream:
            yield stream

    def digest(self, file: File) -> str:
        digest = hashlib.sha256()
        with self.stored(file) as stream:
            for block in _blocks(stream, Log(file.name)):
                digest.update(block)
        return digest.hexdigest()

    def blocks(self, file: File, log: Log, size: int | None = None) -> Generator[bytes, None, None]:
        """The unpacked bytes, as far as they can be read."""
        with self.stored(file) as stream:
            magic = next(_blocks(stream, Log(file.name), 10), b"")
        with self.stored(file) as stream, ExitStack() as stack:
            for start, unpack in _PACKERS.items():
                if re.sub(rb"^BZh\d", b"BZh9", magic).startswith(start):
                    stream = stack.enter_context(unpack(stream))
            total = 0
            for block in _blocks(stream, log, size):
                total += len(block)
                check_expansion(file.name, file.size, total)
                yield block


def reason(error: BaseException) -> str:
    """A library's complaint, as part of one line."""
    text = getattr(error, "strerror", None) or str(error) or type(error).__name__
    return " ".join(text.split())[:160].rstrip(".")


def check_expansion(name: str, packed: int, unpacked: int) -> None:
    if packed and unpacked > max(_SMALL_BYTES, EXPANSION * packed):
        raise InputError(
            f"{name} expands to more than {EXPANSION} times its size, which is the limit. "
            "If it is what it should be, unpack it first."
        )


def _blocks(stream: IO[bytes], log: Log, size: int | None = None) -> Iterator[bytes]:
    # `read` would drop what it had unpacked before it met the damage.
    packed = isinstance(stream, gzip.GzipFile | bz2.BZ2File | lzma.LZMAFile | zipfile.ZipExtFile)
    read = stream.read1 if packed else stream.read  # type: ignore[attr-defined]
    size, line, ended = size or BATCH_BYTES, 1, False
    while not ended:
        parts, missing = [], size
        while missing and not ended:
            try:
                part = read(missing)
            except DAMAGE as error:
                if not packed:
                    raise InputError(f"{log.source} cannot be read: {reason(error)}.") from None
                log.lost(line, f"the packed file is damaged or cut off ({reason(error)})")
                part = b""
            line += part.count(b"\n") if packed else 0
            missing, ended = missing - len(part), not part
            parts += [part] if part else []
        if parts:
            yield b"".join(parts)


def to_utf8(blocks: Iterable[bytes], log: Log) -> Iterator[bytes]:
    """UTF-8 with "\\n" for line ends and no byte-order marks. No block cuts a character."""
    encoding, held, line = "ascii", b"", 1
    for block in chain(blocks, [b""]):
        # ASCII reads the same in every encoding, so the first block with anything else decides.
        if block and encoding == "ascii":
            encoding = _encoding(block, log)
            decoder = codecs.getincrementaldecoder(encoding)("replace")
        last = not block
        if encoding not in ("ascii", "utf_8"):
            block = decoder.decode(block, last).encode()
        block, held = held + block, b""
        if not last and (tail := _UNFINISHED.search(block, max(len(block) - 4, 0))):
            block, held = block[: tail.start()], tail[0]
        if b"\r" in block:
            block = block.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        if codecs.BOM_UTF8[0] in block:
            block = block.replace(codecs.BOM_UTF8, b"")
        if block:
            yield _valid(block, line, log)
            line += block.count(b"\n")


def _encoding(block: bytes, log: Log) -> str:
    from charset_normalizer import from_bytes

    sample = _sample(block)
    match = from_bytes(
        sample,
        cp_isolation=_ENCODINGS + ["utf_16_le"] * (b"\0" in sample),
        threshold=1.0,
        preemptive_behaviour=False,
    ).best()
    if match is None or (match.encoding == "cp1252" and match.chaos > _MOST_CHAOS):
        raise log.refusal(
            "is not text in UTF-8, UTF-16 or Windows-1252. If it is text, save it as UTF-8."
        )
    if match.encoding == "cp1252":
        log.note("was read as Windows-1252. If its accents look wrong, save it as UTF-8.")
    return match.encoding


def _sample(block: bytes) -> bytes:
    """The first lines that are not ASCII, so that damage further on cannot change the verdict."""
    first = 0 if block.isascii() else int(np.argmax(np.frombuffer(block, np.uint8) > 127))
    start = max(first - 64, 0) // 2 * 2
    end = start + 1024
    # Its end must not cut a character, of UTF-8 or of UTF-16.
    while not block[end - 2 : end].isascii():
        end += 2
    return block[start:end]


def _valid(block: bytes, line: int, log: Log) -> bytes:
    try:
        pl.Series([block]).cast(pl.String)
    except pl.exceptions.PolarsError:
        whole = block.decode(errors="replace").encode()
        for number, pair in enumerate(
            zip(block.split(b"\n"), whole.split(b"\n"), strict=True), line
        ):
            if pair[0] != pair[1]:
                log.recovered(number, "some bytes are not UTF-8 like the rest of the file")
        return whole
    return block


def split_at(
    start: re.Pattern[bytes], blocks: Iterable[bytes], log: Log
) -> Iterator[tuple[int, bytes]]:
    """Cut a text before each match, and give each piece with its line. The first may be empty."""
    rest, line = b"", 1
    for block in blocks:
        data, begin = rest + block, 0
        for match in start.finditer(data, 1 if rest else 0):
            piece, begin = data[begin : match.start()], match.start()
            log.check_size(line, len(piece))
            yield line, piece
            line += piece.count(b"\n")
        rest = data[begin:]
        log.check_size(line, len(rest))
    yield line, rest
