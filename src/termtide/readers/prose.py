"""Documents, one to a file, dated by the file's name or by its folder's."""

import re
from pathlib import PurePosixPath

from termtide.readers.dates import month_named
from termtide.readers.files import File
from termtide.readers.records import Log

_SUFFIX = re.compile(r"\.(txt|text|md|pdf|docx)(\.gz)?$", re.IGNORECASE)
_ABOUT = re.compile(r"(readme|licen[cs]e|copying)\b", re.IGNORECASE)
_YEAR = r"(?:1\d{3}|20\d\d)"
# 1501.03763 is a number of arXiv's.
_DATE = re.compile(
    rf"(?<!\d)(?:\d\d?(?P<mark>[-_.])\d\d?(?P=mark){_YEAR}"
    rf"|(?P<year>{_YEAR})(?:[-_./]?(?P<month>0[1-9]|1[0-2])[-_./]?(?P<day>[0-3]\d)"
    r"|[-_./](?P<alone>0[1-9]|1[0-2]))?)(?!\d|\.\d{4})"
)
ATTACHED = "is a document among exports. Name it, or a pattern such as *.pdf, to have it read."
UNDATED = (
    "has no year in its name. Rename it, as in '1992 report.txt', or move it to a folder named by "
    "its year. If it is a table, save it as CSV with a header."
)


def is_text(file: File) -> bool:
    name = PurePosixPath(file.name).name
    return bool(_SUFFIX.search(name)) and not _ABOUT.match(name)


def is_dated_text(file: File) -> bool:
    return is_text(file) and bool(date_of(file, Log(file.name)))


def date_of(file: File, log: Log) -> str | None:
    """A whole date in the name; else a folder that is a year; else a year in the name or path."""
    path = PurePosixPath(file.place)
    named, in_path = _dates(path.name), _dates(str(path.parent))
    years = [part for part in path.parent.parts if re.fullmatch(_YEAR, part) and part >= "15"]
    if years and not any(date["mark"] or date["day"] for date in named):
        agreeing = [x for x in named + _dates(str(path)) if x["year"] == years[-1]]
        if named and not any(date["year"] == years[-1] for date in named):
            folder = f"The folder {years[-1]}"
            log.notes.append(
                f"{folder} dates its files, though some have another year in their names."
            )
        return max(map(_spelled, agreeing), key=len, default=years[-1])
    found = sorted(named, key=lambda date: not (date["mark"] or date["day"])) or in_path[::-1]
    if len({date["year"] for date in named}) > 1:
        log.note(f"has several years in its name, and was dated {_spelled(found[0])}.")
    return _spelled(found[0]) if found else None


def _dates(text: str) -> list[re.Match[str]]:
    found = list(_DATE.finditer(text))
    # Beside a later year, 1234 is a serial number.
    return [match for match in found if (match["year"] or "2") >= "15"] or found


def _spelled(match: re.Match[str]) -> str:
    if match["mark"]:
        return match[0]
    if month := match["month"] or match["alone"]:
        return "-".join(filter(None, (match["year"], month, match["day"])))
    before = re.search(r"([^\W\d_]+)[-_. ]?$", match.string[: match.start()])
    after = re.match(r"[-_. ]?([^\W\d_]+)", match.string[match.end() :])
    months = [word[1] for word in (after, before) if word and month_named(word[1])]
    return " ".join([match["year"], *months[:1]])
