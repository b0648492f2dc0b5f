"""From what the user names to units of work that can be read anywhere, in any order."""

import os
import re
import zipfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from hashlib import file_digest, sha256
from pathlib import Path, PurePosixPath
from typing import Any

import polars as pl

from termtide.errors import InputError
from termtide.readers.columnar import is_pandas, split_row_groups
from termtide.readers.files import DAMAGE, File, Opener, check_expansion, reason
from termtide.readers.prose import is_dated_text
from termtide.readers.records import BATCH_BYTES, Unreadable

_CLUTTER = re.compile(r"\..*|~\$.*|__MACOSX|Thumbs\.db|desktop\.ini|_SUCCESS|_(common_)?metadata")
_FILES_TOGETHER = 2000
_FRAME_ROWS = 100_000


@dataclass(frozen=True, eq=False)
class Source:
    """Some small files, a large one, row groups of a Parquet file, or rows of a frame."""

    name: str
    files: tuple[File, ...] = ()
    rows: Any = None
    """A Polars or pandas frame, or a list of dicts."""
    first_row: int = 1
    skipped: tuple[str, ...] = ()

    def digests(self) -> list[tuple[str, str]]:
        """The name and SHA-256 of each input that starts in this source."""
        if self.rows is not None:
            name = self.name if self.first_row == 1 else f"{self.name} from row {self.first_row}"
            return [(name, _digest(self.rows))]
        digests = []
        with Opener() as opener:
            for file in self.files:
                if not (file.row_groups and file.row_groups.start):
                    with suppress(Unreadable, *DAMAGE), opener.stored(file) as stream:
                        digests.append((file.name, file_digest(stream, "sha256").hexdigest()))  # type: ignore[call-overload]
        return digests


def _digest(rows: Any) -> str:
    if isinstance(rows, pl.DataFrame):
        data = rows.select(pl.exclude(pl.Object, pl.Binary)).write_ndjson().encode()
    else:
        data = repr(rows.to_numpy().tolist() if is_pandas(rows) else rows).encode()
    return sha256(data).hexdigest()


def find_sources(inputs: Iterable[Any]) -> list[Source]:
    """The units of work in files, folders, patterns, URLs, frames and lists of dicts, in order."""
    sources: list[Source] = []
    for number, given in enumerate(_each(inputs), 1):
        if isinstance(given, str | os.PathLike):
            skipped: list[str] = []
            sources += _grouped(find_files(given, skipped))
            if skipped:
                sources.append(Source(str(given), skipped=tuple(skipped)))
        else:
            sources += _sliced(given, "the frame" if number == 1 else f"input {number}")
    if not sources:
        raise InputError("There is nothing to read. Name a file, a folder or a frame.")
    return sources


def _each(inputs: Iterable[Any]) -> Iterator[Any]:
    for given in inputs:
        if isinstance(given, list | tuple | Iterator):
            items = list(given)
            yield from [items] if items and isinstance(items[0], Mapping) else _each(items)
        else:
            yield given


def _sliced(rows: Any, name: str) -> Iterator[Source]:
    if isinstance(rows, pl.LazyFrame):
        rows = rows.collect()
    elif isinstance(rows, Mapping) and all(isinstance(x, list | tuple) for x in rows.values()):
        if len(set(map(len, rows.values()))) > 1:
            raise InputError(f"The columns of {name} differ in length.")
        rows = [dict(zip(rows, row, strict=True)) for row in zip(*rows.values(), strict=True)]
    elif not is_pandas(rows) and hasattr(rows, "column_names"):
        rows = pl.DataFrame(rows)
    if not (isinstance(rows, pl.DataFrame | list) or is_pandas(rows)):
        raise InputError(
            f"A {type(rows).__name__} cannot be read. "
            "Give a file, a folder, a pandas or Polars frame, or a list of dicts."
        )
    indexable: Any = getattr(rows, "iloc", rows)
    for start in range(0, max(len(rows), 1), _FRAME_ROWS):
        yield Source(name, rows=indexable[start : start + _FRAME_ROWS], first_row=start + 1)


def _grouped(files: Sequence[File]) -> Iterator[Source]:
    group: list[File] = []
    size = 0
    for whole in files:
        for file in split_row_groups(whole) if whole.size > BATCH_BYTES else [whole]:
            if group and (size + file.size > BATCH_BYTES or len(group) == _FILES_TOGETHER):
                yield Source(group[0].name, tuple(group))
                group, size = [], 0
            group.append(file)
            size += file.size
    if group:
        yield Source(group[0].name, tuple(group))


def public_name(path: str) -> str:
    """A path or URL without its password and query, since names are written into results."""
    # A file's name need not be valid text.
    path = re.sub(r"(?<=://)[^/]*@", "", path.encode(errors="replace").decode())
    return re.sub(r"(https?://[^?]*)\?.*|(://[^?]*)\?.*=.*", r"\1\2", path)


def find_files(given: str | os.PathLike[str], skipped: list[str]) -> list[File]:
    """The files that a path, pattern or URL stands for, with the members of archives."""
    from fsspec.core import url_to_fs

    typed = os.fspath(given)
    name = public_name(typed)
    try:
        system, path = url_to_fs(typed if "://" in typed else str(Path(typed).expanduser()))
        if typed and system.exists(path):
            files = list(_walk(system, system.info(path), name, None, skipped))
        elif re.search(r"[*?[]", name):
            stem = re.split(r"[*?[]", path)[0].rpartition("/")[0]
            shown = "".join(re.split(r"[*?[]", name)[0].rpartition("/")[:2])
            files = []
            for found, info in sorted(system.glob(path, detail=True).items()):
                inside = found[len(stem) + 1 :]
                is_file = info["type"] != "directory"
                if not _is_clutter(inside) and (is_file or "**" not in path):
                    files += _walk(system, info, shown + public_name(inside), inside, skipped)
        else:
            raise InputError(f"{name} does not exist. Check the path.")
    except InputError:
        raise
    except (OSError, ImportError, ValueError) as error:
        raise InputError(f"{name} cannot be opened: {reason(error)}.") from None
    if not files:
        raise InputError(skipped[0] if skipped else f"{name} holds no files. Check the path.")
    if 2 * sum(map(is_dated_text, files)) > len(files):
        return [replace(file, among_texts=True) for file in files]
    return files


def _is_clutter(path: str) -> bool:
    return any(_CLUTTER.fullmatch(part) for part in PurePosixPath(path).parts)


def _walk(
    system: Any, info: Any, name: str, inside: str | None, skipped: list[str], *above: str
) -> Iterator[File]:
    path = info["name"]
    if info.get("islink") and system.isdir(path):
        info = {"type": "directory"}
    if info["type"] != "directory":
        if info["type"] == "other" and not system.isfile(path):
            skipped.append(f"{name} is not a regular file. Save its content to one.")
        else:
            file = File(name, system, path, info.get("size") or 0, inside=inside)
            yield from _unzipped(file, skipped)
        return
    real = os.path.realpath(path)
    if real in above:
        return
    entries = {
        PurePosixPath(entry["name"]).name: entry
        for entry in system.ls(path, detail=True)
        if entry["name"].rstrip("/") != path.rstrip("/")
    }
    if {"summary.json", "tables"} <= entries.keys():
        if inside or "corpus.parquet" not in entries:
            skipped.append(f"{name} holds results of termtide, not records.")
            return
        entries = {"corpus.parquet": entries["corpus.parquet"]}
    for child in sorted(entries):
        if not _is_clutter(child):
            within = f"{inside}/{child}" if inside else child
            shown = f"{name.rstrip('/')}/{public_name(child)}"
            yield from _walk(system, entries[child], shown, within, skipped, real, *above)


def _unzipped(file: File, skipped: list[str]) -> list[File]:
    """The members of a zip archive, or else the file itself. A workbook is no archive."""
    try:
        with file.system.open(file.path, "rb") as stream:
            if stream.read(4) not in (b"PK\3\4", b"PK\5\6"):
                return [file]
            with zipfile.ZipFile(stream) as archive:
                members = {member.filename: member for member in archive.infolist()}
    except (*DAMAGE, ValueError, NotImplementedError) as error:
        skipped.append(f"{file.name} cannot be opened: {reason(error)}. Save or fetch it again.")
        return []
    check_expansion(file.name, file.size, sum(member.file_size for member in members.values()))
    if members.keys() & {"[Content_Types].xml", "mimetype"}:
        return [file]
    return [
        replace(
            file, name=f"{file.name}/{name}", size=member.compress_size, member=name, inside=name
        )
        for name, member in sorted(members.items())
        if not member.is_dir() and not _is_clutter(name)
    ]
