"""One file, wherever it is and however it is packed, as bytes."""

import bz2
import gzip
import io
import lzma
import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from typing import IO, Any

from termtide.errors import InputError
from termtide.readers.records import BATCH_BYTES, RECORD_BYTES, Log

EXPANSION = 250
"""How many times its size a packed file may expand, once it is past `_SMALL_BYTES`."""
_SMALL_BYTES = 128 * 2**20
_PACKERS: dict[bytes, Callable[..., Any]] = {
    b"\x1f\x8b": gzip.open,
    rb"BZh\d1AY&SY": bz2.open,
    b"\xfd7zXZ\0": lzma.open,
}
DAMAGE = (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, tarfile.TarError)


@dataclass(frozen=True)
class File:
    name: str
    """As messages and results show it: without the folders above what the user named."""
    place: str
    """The same with the nearest of those folders, which may date it."""
    system: Any
    path: str
    size: int
    """As stored."""
    member: str | tarfile.TarInfo | None = None
    """Its name in the zip archive at `path`, or its entry in the tar archive."""
    inside: str | None = None
    """Its path in the folder or archive where it was found. None if it was named itself."""
    among_texts: bool = False
    """Whether most files around it are texts with a year in their names."""
    among_exports: bool = False
    """Whether a PDF or Word file here is more likely a paper that an export lists."""
    row_groups: range | None = None
    without: frozenset[str] = frozenset()
    """For a saved corpus, the names of its sources that are read themselves."""


class Opener(ExitStack):
    """Opens files, and each archive only once."""

    def __init__(self) -> None:
        super().__init__()
        self._archives: dict[str, Any] = {}
        self._held: tuple[File, bytes] | None = None

    def _member(self, file: File) -> IO[bytes]:
        if file.path not in self._archives:
            stream = self.enter_context(file.system.open(file.path, "rb"))
            is_zip = isinstance(file.member, str)
            archive = zipfile.ZipFile(stream) if is_zip else tarfile.open(fileobj=stream)  # noqa: SIM115
            self._archives[file.path] = self.enter_context(archive)
        archive = self._archives[file.path]
        if not isinstance(file.member, tarfile.TarInfo):
            return archive.open(file.member)
        if file.member.size > RECORD_BYTES:
            return archive.extractfile(file.member)
        # A file is opened several times, and each step back would unpack the tar from its start.
        if self._held is None or self._held[0] is not file:
            self._held = file, archive.extractfile(file.member).read()
        return io.BytesIO(self._held[1])

    @contextmanager
    def stored(self, file: File) -> Iterator[IO[bytes]]:
        try:
            stream = (
                file.system.open(file.path, "rb") if file.member is None else self._member(file)
            )
        except (*DAMAGE, RuntimeError, ValueError) as error:
            raise Log(file.name).refusal(f"cannot be opened: {reason(error)}.") from None
        with stream:
            yield stream

    def blocks(self, file: File, log: Log, size: int | None = None) -> Generator[bytes, None, None]:
        """The unpacked bytes, as far as they can be read."""
        with self.stored(file) as stored, unpacked(stored) as stream:
            total = 0
            for block in _blocks(stream, log, size):
                total += len(block)
                check_expansion(file.name, file.size or getattr(file.member, "size", 0), total)
                yield block


def unpacked(stream: IO[bytes]) -> IO[bytes]:
    """A stream from its start, through gzip, bzip2 or xz if it is packed so."""
    stream.seek(0)
    magic = next(_blocks(stream, Log("The file"), 10), b"")
    stream.seek(0)
    return next((read(stream) for x, read in _PACKERS.items() if re.match(x, magic)), stream)


def reason(error: BaseException) -> str:
    """A library's complaint, as part of one line."""
    text = getattr(error, "strerror", None) or str(error) or type(error).__name__
    return " ".join(text.split())[:160].rstrip(".")


def check_expansion(name: str, packed: int, whole: int) -> None:
    if packed and whole > max(_SMALL_BYTES, EXPANSION * packed):
        raise InputError(
            f"{name} expands to more than {EXPANSION} times its size, which is the limit. "
            "If it is what it should be, unpack it first."
        )


def check_package(data: bytes, log: Log) -> None:
    """Refuse a workbook or document that would expand too far, before a library loads it."""
    with suppress(*DAMAGE, NotImplementedError), zipfile.ZipFile(io.BytesIO(data)) as archive:
        check_expansion(log.source, len(data), sum(one.file_size for one in archive.infolist()))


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
