"""The text of PDF and Word files."""

import io
from threading import Lock

from termtide.readers.files import check_package, reason
from termtide.readers.records import Log

_PDFIUM = Lock()
"""The library is not safe in threads."""
_LETTERS_PER_PAGE = 20
"""A scan has fewer, if only a page number or a library's stamp."""


def is_document(data: bytes) -> bool:
    is_word = data.startswith(b"PK\3\4") and b"word/document" in data
    return is_word or data.startswith(b"%PDF-")


def read_document(data: bytes, log: Log) -> str:
    """Paragraphs and pages are parted by empty lines."""
    check_package(data, log)
    try:
        parts = _pages(data) if data.startswith(b"%PDF-") else _paragraphs(data)
    except Exception as error:  # What the libraries raise on a damaged file has no common base.
        raise log.refusal(
            f"cannot be opened ({reason(error)}). Save it again, without a password."
        ) from None
    if data.startswith(b"%PDF-"):
        scans = sum(sum(map(str.isalpha, page)) < _LETTERS_PER_PAGE for page in parts)
        if scans == len(parts):
            raise log.refusal("is a scan without text. Run text recognition (OCR) on it first.")
        if scans > len(parts) / 4:
            log.note(f"has no text on {scans} of its {len(parts)} pages, which may be scans.")
    return "\n\n".join(parts)


def _pages(data: bytes) -> list[str]:
    import pypdfium2

    with _PDFIUM, pypdfium2.PdfDocument(data) as pdf:
        pages = [page.get_textpage().get_text_bounded() for page in pdf]
    # PDFium marks the hyphen of a word that a line's end broke.
    return [page.replace("\r\n", "\n").replace("\x02", "").replace("\ufffe", "") for page in pages]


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
