"""BibTeX. Each entry is parsed alone, so a stray brace or a repeated key costs no other entry."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import lru_cache

from termtide.readers.columns import Names
from termtide.readers.files import split_at
from termtide.readers.records import Log
from termtide.readers.rows import Row

SIGN = re.compile(r"^[ \t]*@[A-Za-z]+[ \t]*[{(]", re.MULTILINE)

_START = re.compile(rb"@(?<![^\s}]@)[A-Za-z]{3,20}[ \t]*[{(](?=[^{}\n]{0,300}[,=\n])")
_HEAD = re.compile(r"@(\w+)\s*[{(]\s*(?:([^,=\n]*),)?")
_NAME = re.compile(r"(?:[\s,]|%.*)*+([A-Za-z][^\s=,{}\"]*+(?:\\?\s\w+){0,4})\s*=\s*")
_NEXT_FIELD = re.compile(r"\n[ \t]*[A-Za-z][\w-]*[ \t]*=[ \t]*[{\"\w]")
_MARK = re.compile(r'[{}"\\](?:(?<=\\).)?')
_BARE = re.compile(r"[^,#})\n]*")
_JOIN = re.compile(r"\s*#\s*")
_END = re.compile(r"(?:[\s,]|%.*)*+[})]")
_LATEX = re.compile(
    r"""\\(?:[`'^"~=.]|[uvHcdbrkt](?![A-Za-z]))\s*(?:\{\s*\\?[A-Za-z]\s*\}|\\[ij]\b\s?|[A-Za-z])"""
    r"|\\(?:ss|ae|oe|aa|AE|OE|AA|[oOlLij]) |\\[A-Za-z]+|\\.|[{}]|---?|``|''|(?<=[\w.])~"
)
_MATH = re.compile(r"\$(?<!\\\$)([^$\s]{1,60})\$")


def read_bibtex(blocks: Iterable[bytes], names: Names, log: Log) -> Iterator[tuple[int, Row]]:
    strings: dict[str, str] = {}
    commented = False
    for line, piece in split_at(_START, blocks, log):
        text = piece.decode()
        head = None if commented else _HEAD.match(text)
        commented = text.rpartition("\n")[2].lstrip().startswith("%")
        if head is None or (kind := head[1].lower()) in ("comment", "preamble"):
            continue
        fields, damage, end = _fields(text, head.end(), strings)
        if stray := _NEXT_FIELD.search(text, end):
            log.lost(line + text.count("\n", 0, stray.end()), "these fields belong to no entry")
        if kind == "string":
            strings |= fields
        elif not fields and damage:
            log.lost(line, damage)
        else:
            if damage:
                log.recovered(line, damage)
            row: Row = {"citation key": head[2], "entry type": kind}
            for name, value in fields.items():
                if names.needs(name):
                    row[name] = re.sub(r"[\\{}]", "", value) if name == "doi" else _plain(value)
            # Scopus keeps its own index terms under `keywords`.
            if fields.get("source") == "Scopus":
                row.pop("keywords", None)
            yield line, row


def _fields(text: str, at: int, strings: dict[str, str]) -> tuple[dict[str, str], str | None, int]:
    """The fields from `at` on, what is wrong with them, and where the entry ends."""
    fields: dict[str, str] = {}
    damage = None
    while True:
        if name := _NAME.match(text, at):
            value, at, closed = _value(text, name.end(), strings, careful=damage is not None)
            if not closed:
                damage = f"the field {name[1]} is never closed"
            fields[name[1].lower()] = fields.get(name[1].lower()) or value
            continue
        following = _NEXT_FIELD.search(text, at)
        end = _END.match(text, at)
        if end and not (
            following and text.count("}", end.end(), following.start()) and "\n" not in end[0]
        ):
            return fields, damage, end.end()
        if following is None:
            return fields, damage or "the entry is cut off, or has a stray brace", len(text)
        damage, at = damage or "the entry has a stray brace or quote", following.start()


def _value(text: str, at: int, strings: dict[str, str], careful: bool) -> tuple[str, int, bool]:
    """A field's text, where it ends, and whether it was closed."""
    parts = []
    while True:
        if text[at : at + 1] in ("{", '"'):
            following = _NEXT_FIELD.search(text, at)
            stop = following.start() if following else len(text)
            end = _closer(text, at, stop)
            if end is None and not careful:
                # Either a line of the text looks like a field, or the entry's own brace ends it.
                end = _closer(text, at, len(text))
                if end is not None and not (
                    _NAME.match(text, end + 1) or _END.match(text, end + 1)
                ):
                    end = None
            if end is None:
                return text[at + 1 : stop].rstrip('}", \n'), stop, False
            parts.append(text[at + 1 : end])
            at = end + 1
        elif bare := _BARE.match(text, at):
            parts.append(strings.get(bare[0].strip().lower(), bare[0].strip()))
            at = bare.end()
        if not (join := _JOIN.match(text, at)):
            return "".join(parts), at, True
        at = join.end()


def _closer(text: str, at: int, stop: int) -> int | None:
    """Where the brace or quote at `at` is closed."""
    closer, depth = "}" if text[at] == "{" else '"', 0
    for mark in _MARK.finditer(text, at + 1, stop):
        if depth <= 0 and mark[0] == closer:
            return mark.start()
        depth += (mark[0] == "{") - (mark[0] == "}")
    return None


def _plain(latex: str) -> str:
    if any(sign in latex for sign in ("\\", "{", "$", "~", "--", "``", "''")):
        latex = _LATEX.sub(lambda match: _character(match[0]), _MATH.sub(r"\1", latex))
    return " ".join(latex.split())


@lru_cache(maxsize=4096)
def _character(latex: str) -> str:
    """What one command stands for. The library is too slow for whole texts, and cuts them at %."""
    if latex in "{}":
        return ""
    from pylatexenc.latex2text import LatexNodes2Text

    try:
        text = LatexNodes2Text().latex_to_text(
            latex.replace(r"\i", "i") if latex[1:2] in "`'^\"~=" else latex
        )
    except (IndexError, KeyError, TypeError, AttributeError, ValueError):
        return ""
    return unicodedata.normalize("NFC", "" if "%s" in text or "%(" in text else text)
