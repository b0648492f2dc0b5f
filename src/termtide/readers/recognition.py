"""The format of a text, told from its first lines."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import NamedTuple

import polars as pl

from termtide.files import read_data
from termtide.readers import bibtex, jsons, tagged, xmls
from termtide.readers.columns import Names, Usual
from termtide.readers.delimited import find_header, read_delimited
from termtide.readers.records import Log

HTML = re.compile(r"\s*(<\?xml[^>]*>\s*)?<(!doctype html|html|table|meta|head)\b", re.IGNORECASE)
_MARKUP = re.compile(r"(?i)\s*<(\?xml|!doctype|!--|html|table|[a-z][\w:.-]*(\s[^<>]*)?>\s*<)")
_PREAMBLE = 5000
"""The most characters that an export has above its first record."""


class Format(NamedTuple):
    name: str
    parse: Callable[[Iterable[str], Names, Log], Iterator[pl.DataFrame]]
    usual: Usual | None = None
    """The names of its fields, unless they are those of any table."""


def _tagged(dialect: tagged.Dialect) -> Format:
    return Format(dialect.name, partial(tagged.read_tagged, dialect), dialect.fields)


def _xml(dialect: xmls.Dialect) -> Format:
    usual = {field: [field] for field in dialect.fields}
    return Format(dialect.name, partial(xmls.read_xml, dialect), usual or None)


_SIGNS = {dialect.sign: _tagged(dialect) for dialect in tagged.DIALECTS}
_SIGNS[bibtex.SIGN] = Format("BibTeX", bibtex.read_bibtex, read_data("readers/names")["bibtex"])


def _by_sign(head: str) -> tuple[Format | None, str]:
    """The tagged or BibTeX dialect whose sign comes first, and the text above that sign."""
    plain = "\n" + tagged.plain_spaces(head)
    found = (
        (x, match.start())
        for sign, x in _SIGNS.items()
        if (match := re.search(sign, plain, re.MULTILINE))
    )
    first, start = min(found, key=lambda pair: pair[1], default=(None, 0))
    return first, "\n".join(head.split("\n")[: plain.count("\n", 0, start)])


def of_document(head: str) -> Format | None:
    """The format of a PDF or Word file's text, if it is an export. A paper may print BibTeX."""
    found = _by_sign(head)[0]
    return found if found and found.name.startswith("Nexis") else None


def recognise(head: str, names: Names, is_text: bool, is_dated: bool, log: Log) -> Format | None:
    """None for plain prose, which only a file whose name `is_text` can be.

    If its name or its neighbours show such a file to be a dated document, it takes more to make
    it a table.
    """
    head = head[: 8 * _PREAMBLE] if is_dated else head
    if jsons.SIGN.match(head):
        return Format("JSON", jsons.read_json)
    for dialect in xmls.DIALECTS if head.lstrip().startswith("<") else ():
        if re.search(dialect.sign, head):
            return _xml(dialect)
    if _MARKUP.match(head) and not is_dated:
        if not HTML.match(head) and (other := xmls.unknown_dialect(head)):
            return _xml(other)
        raise log.refusal("is a web page, or XML without a list of records. Export CSV or RIS.")
    # A cell of a table may quote a reference, and a reference a header: what comes first decides.
    signed, above = _by_sign(head[: 2 * _PREAMBLE])
    header = find_header(above if signed else head, names)
    table = Format("delimited text", partial(read_delimited, header))
    if header.score >= 2:
        return table
    if not (signed or is_dated):
        signed, above = _by_sign(head)
    # A document may print a reference further down.
    if signed and not (is_dated and len(above) > _PREAMBLE):
        return signed
    if not header.is_regular and (unknown := tagged.unknown_dialect(head, names, log)):
        return _tagged(unknown)
    is_tabbed = header.line == 1 and "\t" in head.partition("\n")[0].strip()
    is_likely = header.is_regular or (header.score > 0 and len(header.cells) > 1)
    return table if not is_text or (is_likely and (is_tabbed or not is_dated)) else None
