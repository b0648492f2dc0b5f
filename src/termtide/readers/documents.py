"""The text of PDF and Word files."""

import io
import re
from collections import Counter
from functools import lru_cache
from threading import Lock

from termtide.readers.files import check_package, reason
from termtide.readers.records import Log

_PDFIUM = Lock()
"""The library is not safe in threads."""
_WORDED = re.compile(r"(?:[\W\d]*+\w){20}")
"""A scanned page has fewer letters."""
_MARGIN_LINES = 6


def is_document(data: bytes) -> bool:
    is_word = data.startswith(b"PK\3\4") and b"word/document" in data
    return is_word or data.startswith(b"%PDF-")


def read_document(data: bytes, log: Log) -> str:
    """Paragraphs are parted by empty lines, and pages by form feeds."""
    check_package(data, log)
    is_pdf = data.startswith(b"%PDF-")
    try:
        parts = _pages(data) if is_pdf else _paragraphs(data)
    except Exception as error:  # What the libraries raise on a damaged file has no common base.
        raise log.refusal(
            f"cannot be opened ({reason(error)}). Save it again, without a password."
        ) from None
    if not is_pdf:
        return "\n\n".join(parts)
    scans = sum(not _WORDED.match(page) for page in _bodies(parts))
    if scans == len(parts):
        raise log.refusal("is a scan without text. Run text recognition (OCR) on it first.")
    if scans > len(parts) / 4:
        log.note(f"has no text on {scans} of its {len(parts)} pages, which may be scans.")
    return "\n\f\n".join(parts)


def running_text(text: str) -> str:
    """A text of several pages as one that runs on, so that no page's end breaks a phrase."""
    pages = "\f".join(filter(None, _bodies(text.split("\f")))) if "\f" in text else text
    return re.sub(r"\xad[\n\f]|-\f(?=[a-zß-ÿ])", "", pages).replace("\f", "\n")


def _bodies(pages: list[str]) -> list[str]:
    """Without running heads, page numbers and stamps: the lines that, but for their numbers,
    recur at the top or foot of pages."""
    split = [page.strip().split("\n") for page in pages]
    for _ in range(_MARGIN_LINES):
        edges = (set(map(_unnumbered, lines[:1] + lines[-1:])) for lines in split)
        counts = Counter(line for edge in edges for line in edge)
        for lines in split:
            for end in (0, -1):
                if lines and counts[_unnumbered(lines[end])] > 1:
                    del lines[end]
    return ["\n".join(lines).strip() for lines in split]


@lru_cache(maxsize=4096)
def _unnumbered(line: str) -> str:
    return re.sub(r"\b[ivxlc]+\b|[\W\d]", "", line.lower())


def _pages(data: bytes) -> list[str]:
    import pypdfium2

    with _PDFIUM, pypdfium2.PdfDocument(data) as pdf:
        pages = [page.get_textpage().get_text_bounded() for page in pdf]
    # PDFium marks the hyphen of a word that a line's end broke.
    return [re.sub("[\x02\ufffe]", "\xad\n", page.replace("\r\n", "\n")) for page in pages]


def _paragraphs(data: bytes) -> list[str]:
    """Those of the body, in tables too, with tracked changes accepted."""
    import docx

    paragraphs = docx.Document(io.BytesIO(data)).element.body.xpath(".//w:p[not(ancestor::w:p)]")
    return [
        "".join(
            run.text
            for run in one.xpath(
                ".//w:r[not(ancestor::w:r or ancestor::w:del or ancestor::w:moveFrom)]"
            )
        )
        for one in paragraphs
    ]
