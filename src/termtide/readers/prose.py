"""Plain texts, one to a file, dated by the file's name or by its folder's."""

import re
from pathlib import PurePosixPath

from termtide.readers.dates import month_named
from termtide.readers.files import File

_SUFFIX = re.compile(r"\.(txt|text|md)(\.gz)?$", re.IGNORECASE)
_ABOUT = re.compile(r"(readme|licen[cs]e|copying)\b", re.IGNORECASE)
_YEAR = r"(?:1\d{3}|20\d\d)"
_DATE = re.compile(
    rf"(?<!\d)(?:\d\d?(?P<mark>[-_.])\d\d?(?P=mark){_YEAR}"
    rf"|(?P<year>{_YEAR})(?:[-_./]?(?P<month>0[1-9]|1[0-2])[-_./]?(?P<day>[0-3]\d)"
    r"|[-_./](?P<alone>0[1-9]|1[0-2]))?)(?!\d)"
)


def is_text(file: File) -> bool:
    name = PurePosixPath(file.name).name
    return bool(_SUFFIX.search(name)) and not _ABOUT.match(name)


def is_dated_text(file: File) -> bool:
    return is_text(file) and bool(dates_in_name(file))


def dates_in_name(file: File) -> list[str]:
    """The dates in a file's name, or else in its folders, the likeliest first."""
    path = PurePosixPath(file.inside or PurePosixPath(file.name).name)
    for text in (path.name, str(path), PurePosixPath(file.name).parent.name):
        found = list(_DATE.finditer(text))
        # Beside a later year, 1234 is a serial number.
        found = [match for match in found if (match["year"] or "2") >= "15"] or found
        if found:
            return [_spelled(match) for match in found]
    return []


def _spelled(match: re.Match[str]) -> str:
    if match["mark"]:
        return match[0]
    if month := match["month"] or match["alone"]:
        return "-".join(filter(None, (match["year"], month, match["day"])))
    before = re.search(r"([^\W\d_]+)[-_. ]?$", match.string[: match.start()])
    after = re.match(r"[-_. ]?([^\W\d_]+)", match.string[match.end() :])
    months = [word[1] for word in (after, before) if word and month_named(word[1])]
    return " ".join([match["year"], *months[:1]])
