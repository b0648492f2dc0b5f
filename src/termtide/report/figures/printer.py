"""Turns charts into files for print. It runs as a process of its own, and imports no termtide.

Vega holds the interpreter's lock while it draws and PDFium is not safe in threads, so only
processes can draw side by side, or leave the app free to answer.
"""

import io
import pickle
import re
import sys
from typing import Any

import pypdfium2
import vl_convert

DOTS_PER_INCH = 300
_OPACITY = re.compile(r'(<(?:path|line) [^>]*) opacity="([^"]*)"')
_NO_LETTER = "\U0010fffd"


def draw(spec: str, version: str, format: str) -> tuple[bytes, list[str]]:
    """The file, and the letters that no font here has. With any of those, the file is SVG."""
    svg = vl_convert.vegalite_to_svg(spec, version, allowed_base_urls=[])
    # A shape with `opacity` is drawn on a sheet of its own, which makes a PDF eight times as large.
    svg = _OPACITY.sub(r'\1 fill-opacity="\2" stroke-opacity="\2"', svg)
    missing = [] if format == "svg" else _missing_letters(re.sub("<[^>]*>", "", svg))
    if missing or format == "svg":
        return svg.encode(), missing
    pdf = vl_convert.svg_to_pdf(svg)
    return pdf if format == "pdf" else _bitmap(pdf), []


def _bitmap(pdf: bytes) -> bytes:
    """PDFium draws a thousand clipped lines a hundred times as fast as vl-convert does."""
    image = pypdfium2.PdfDocument(pdf)[0].render(DOTS_PER_INCH / 72).to_pil()
    image.save(png := io.BytesIO(), "PNG", dpi=(DOTS_PER_INCH, DOTS_PER_INCH), compress_level=1)
    return png.getvalue()


def _missing_letters(text: str) -> list[str]:
    """All letters that no font has become one empty box, which reads back as the last of them."""
    if not (letters := [each for each in sorted(set(text)) if each.isalpha() and each > "ɏ"]):
        return []
    texts = "".join(
        f'<text y="{20 * line}" font-family="Liberation Sans">{letter}</text>'
        for line, letter in enumerate([*letters, _NO_LETTER], 1)
    )
    height = 20 * len(letters) + 40
    svg = f'<svg xmlns="http://www.w3.org/2000/svg" width="40" height="{height}">{texts}</svg>'
    found = pypdfium2.PdfDocument(vl_convert.svg_to_pdf(svg))[0].get_textpage().get_text_range()
    return [letter for letter in letters if letter not in found and found.count(_NO_LETTER) > 1]


if __name__ == "__main__":
    work: Any = {"draw": draw, "bundle": vl_convert.javascript_bundle}[sys.argv[1]]
    pickle.dump([work(*job) for job in pickle.load(sys.stdin.buffer)], sys.stdout.buffer)
