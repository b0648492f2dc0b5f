"""From what the user names to units of work that can be read anywhere, in any order."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from hashlib import file_digest, sha256
from pathlib import Path, PurePosixPath
from tarfile import TarInfo
from typing import Any
from urllib.parse import unquote

import polars as pl

from termtide.errors import InputError
from termtide.readers.archives import is_clutter, members
from termtide.readers.columnar import is_pandas, split_row_groups
from termtide.readers.downloads import download
from termtide.readers.files import DAMAGE, File, Opener, reason
from termtide.readers.prose import date_of, is_dated_text, is_text
from termtide.readers.records import BATCH_BYTES, Log, Unreadable

_RESULTS = re.compile(
    r"tables|figures|vosviewer|corpus\.parquet|summary\.json|report\.html|termtide\.xlsx"
    r"|settings(\.new)*\.toml|\w+\.suggested\..*"
)
"""What termtide writes into a folder of results."""
_LIBRARY = re.compile(r"\.(ris|bib|rdf|enw|nbib|ciw)$", re.IGNORECASE)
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
    outdated: frozenset[tuple[str, str]] = frozenset()
    """The id and date of revision of PubMed's records that are to be left out."""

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

    def context(self) -> list[str]:
        """All that reading depends on beside the bytes: names, dates by folder, skipped files."""
        return [*self.skipped] + [
            f"{file.name} {is_text(file) and date_of(file, Log(''))} {sorted(file.without)}"
            for file in self.files
        ]


def _digest(rows: Any) -> str:
    if isinstance(rows, pl.DataFrame):
        odd = rows.select(pl.col(pl.Object, pl.Binary))
        text = rows.drop(odd.columns).write_ndjson()
        text += repr(odd.to_dict(as_series=False)) * bool(odd.width)
    elif is_pandas(rows):
        text = repr([rows.index.names, *map(list, (rows.index, rows, rows.to_numpy().tolist()))])
    else:
        text = repr(rows)
    return sha256(text.encode()).hexdigest()


def find_sources(inputs: Iterable[Any]) -> list[Source]:
    """The units of work in files, folders, patterns, URLs, frames and lists of dicts, in order."""
    sources: list[Source] = []
    for number, given in enumerate(_each(inputs), 1):
        if isinstance(given, str | os.PathLike):
            skipped: list[str] = []
            sources += _grouped(find_files(given, skipped))
            if skipped:
                sources.append(Source("", skipped=tuple(skipped)))
        else:
            sources += _sliced(given, "the frame" if number == 1 else f"input {number}")
    if not sources:
        raise InputError("There is nothing to read. Name a file, a folder or a frame.")
    return _told_apart(sources)


def _told_apart(sources: list[Source]) -> list[Source]:
    """Different files of one name are called by their folders too, or else numbered."""
    namesakes: dict[str, dict[str, str]] = {}
    for file in (file for source in sources for file in source.files):
        namesakes.setdefault(file.name, {})[file.path] = file.place

    def renamed(file: File) -> File:
        places = namesakes[file.name]
        if len(places) == 1:
            return file
        if len(set(places.values())) == len(places):
            return replace(file, name=file.place)
        return replace(file, name=f"{sorted(places).index(file.path) + 1}/{file.name}")

    return [replace(source, files=tuple(map(renamed, source.files))) for source in sources]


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
            is_full = size + file.size > BATCH_BYTES or len(group) >= _FILES_TOGETHER
            # A tar is read from its start, so its members stay together.
            if (
                group
                and is_full
                and not (isinstance(file.member, TarInfo) and file.path == group[-1].path)
            ):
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
        if re.match("https?://", typed, re.IGNORECASE):
            fetched, last = download(typed, name), unquote(name.rstrip("/").rpartition("/")[2])
            files = members(File(last, last, fetched, name, len(fetched.content)), skipped)
        else:
            system, path = url_to_fs(typed if "://" in typed else str(Path(typed).expanduser()))
            if typed and system.exists(path):
                files = list(_walk(system, system.info(path), None, skipped))
            elif re.search(r"[*?[]", name):
                files = list(_matching(system, path, skipped))
            else:
                raise InputError(f"{name} does not exist. Check the path.")
    except InputError:
        raise
    except (OSError, ImportError, ValueError) as error:
        raise InputError(f"{name} cannot be opened: {reason(error)}.") from None
    if not files:
        raise InputError(skipped[0] if skipped else f"{name} holds no files. Check the path.")
    texts = 2 * sum(map(is_dated_text, files)) > len(files)
    # Reference managers export their attachments along with the records.
    exports = any(_LIBRARY.search(file.name) for file in files)
    exports |= not texts and len(files) > 1 and not all(map(is_text, files))
    return [replace(file, among_texts=texts, among_exports=exports) for file in files]


def _matching(system: Any, pattern: str, skipped: list[str]) -> Iterator[File]:
    stem = re.split(r"[*?[]", pattern)[0].rpartition("/")[0]
    for found, info in sorted(system.glob(pattern, detail=True).items()):
        inside = found[len(stem) + 1 :]
        if not is_clutter(inside) and (info["type"] != "directory" or "**" not in pattern):
            yield from _walk(system, info, inside, skipped)


def _walk(
    system: Any, info: Any, inside: str | None, skipped: list[str], *above: str
) -> Iterator[File]:
    path = info["name"].rstrip("/")
    parts = PurePosixPath(public_name(path)).parts
    depth = 1 + (inside or "").count("/")
    name, place = "/".join(parts[-depth:]), "/".join(parts[-depth - 1 :]).lstrip("/")
    if info["type"] != "directory" and not (info.get("islink") and system.isdir(path)):
        if info["type"] == "other" and not system.isfile(path):
            skipped.append(f"{name} is not a regular file. Save its content to one.")
        else:
            file = File(name, place, system, path, info.get("size") or 0, inside=inside)
            yield from members(file, skipped)
        return
    if (real := os.path.realpath(path)) in above:
        return
    listed = (entry for entry in system.ls(path, detail=True) if entry["name"].rstrip("/") != path)
    entries = {PurePosixPath(entry["name"]).name: entry for entry in listed}

    def files_of(children: Iterable[str]) -> Iterator[File]:
        for child in sorted(children):
            within = f"{inside}/{child}" if inside else child
            if not is_clutter(child):
                yield from _walk(system, entries[child], within, skipped, real, *above)

    if not {"summary.json", "tables"} <= entries.keys():
        yield from files_of(entries)
        return
    # A folder of results stands for its corpus, and for whatever else the user has put there.
    others = list(files_of(child for child in entries if not _RESULTS.fullmatch(child)))
    if inside or "corpus.parquet" not in entries:
        skipped.append(f"The results of termtide in {name} are no records, and were not read.")
    else:
        present = frozenset(PurePosixPath(file.name).name for file in others)
        yield from (replace(file, without=present) for file in files_of(["corpus.parquet"]))
    yield from others
