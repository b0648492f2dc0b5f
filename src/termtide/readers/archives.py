"""The members of zip and tar archives."""

import re
import tarfile
import zipfile
from dataclasses import replace
from pathlib import PurePosixPath
from typing import IO

from termtide.errors import InputError
from termtide.readers.files import DAMAGE, File, check_expansion, reason, unpacked

_CLUTTER = re.compile(
    r"\.(?!\.?$).*|~\$.*|__MACOSX|Thumbs\.db|desktop\.ini|_SUCCESS|_(common_)?metadata"
)


def is_clutter(path: str) -> bool:
    """Whether a file is hidden, or is one that a system keeps for itself."""
    return any(_CLUTTER.fullmatch(part) for part in PurePosixPath(path).parts)


def members(file: File, skipped: list[str]) -> list[File]:
    """The members of an archive, or else the file itself. A workbook or Word file is no archive."""
    found: dict[str, tuple[str | tarfile.TarInfo, int]] = {}
    try:
        with file.system.open(file.path, "rb") as stream:
            is_zip = stream.read(4) in (b"PK\3\4", b"PK\5\6")
            if not (is_zip or _is_tar(stream)):
                return [file]
            total = 0
            with zipfile.ZipFile(stream) if is_zip else tarfile.open(fileobj=stream) as archive:
                if isinstance(archive, zipfile.ZipFile):
                    check_expansion(
                        file.name, file.size, sum(x.file_size for x in archive.filelist)
                    )
                    listed = sorted(archive.filelist, key=lambda member: member.filename)
                    found = {
                        x.filename: (x.filename, x.compress_size) for x in listed if not x.is_dir()
                    }
                else:
                    # They keep their order, since a packed tar can only be read forwards.
                    for member in archive:
                        total += member.size + tarfile.BLOCKSIZE
                        check_expansion(file.name, file.size, total)
                        if member.isfile():
                            found[str(PurePosixPath(member.name))] = member, 0
    except InputError:
        raise
    except (*DAMAGE, ValueError, NotImplementedError) as error:
        skipped.append(f"{file.name} cannot be opened: {reason(error)}. Save or fetch it again.")
        return []
    if found.keys() & {"[Content_Types].xml", "mimetype"}:
        return [file]
    return [
        replace(
            file,
            name=f"{file.name}/{name}",
            place=f"{file.place}/{name}",
            size=size,
            member=member,
            inside=name,
        )
        for stored, (member, size) in found.items()
        if not is_clutter(name := stored.encode(errors="replace").decode().lstrip("/"))
    ]


def _is_tar(stream: IO[bytes]) -> bool:
    try:
        return unpacked(stream).read(262)[257:] == b"ustar"
    except DAMAGE:
        return False
    finally:
        stream.seek(0)
