"""HTML, JATS, LaTeX and the debris of PDF extraction, turned into plain text."""

import html.entities
import unicodedata

import polars as pl

from termtide.cleaning.rewriting import holds_any, rewrite, substitute, trimmed
from termtide.cleaning.word_lists import pattern, word_list
from termtide.latex import decode_latex


def _tag(names: str) -> str:
    """Only known names, with well-formed attributes, so that `p<0.05` and `<s, p, o>` survive."""
    attribute = r"""\s+[a-zA-Z:_-]+\s*=\s*(?:"[^"<>]*"|'[^'<>]*'|[^\s"'<>]+)"""
    return rf"</?(?i-u:(?:[a-z0-9]+:)?{pattern('markup', names)})(?:{attribute})*\s*/?>"


_UNREAD = word_list("markup")["unread"]
_HTML = [
    (r"<!\[CDATA\[|\]\]>|<!--[^<>]*-->|<\?[a-zA-Z][^<>]*\?>", ""),
    *((rf"<(?:mml:|jats:)?{name}[ >][^<]*</(?:mml:|jats:)?{name}>", " ") for name in _UNREAD),
    (_tag("<inline>"), ""),
    # A section's title is a heading, and a block's end is the end of a sentence.
    (r"([^\s.!?:>])\s*</(?:[a-z]+:)?(?:title|h[1-6])>", "$1: "),
    (r"([^\s.!?:;,>])\s*</(?:[a-z]+:)?(?:p|li|div|td|para|list-item)>(\s*[^\s])", "$1. $2"),
    (_tag("<block>"), " "),
]

# A formula is marked by \x01 and \x02. Unless the text is plainly TeX, a dollar opens one only
# before a non-space and closes one only after a non-space and before a non-digit: prices survive.
_DOLLARS = [(r"\$\$([^$]+)\$\$|\$([^$]+)\$", "\x01$1$2\x02")]
_FORMULAS = [
    (r"\$\$([^$]+)\$\$", "\x01$1\x02"),
    (r"\$([^\s$,.;)](?:[^$]*[^\s$])?)\$([^0-9]|$)", "\x01$1\x02$2"),
    (r"\x01([^\x02\\]*[a-zA-Z]{4} [a-zA-Z]{4}[^\x02\\]*)\x02", "$1"),
    (r"\x01([^\x02]*(?: [a-z][a-z]+){4}[^\x02]*)\x02", "$1"),
    (r"\x01[^\x02]*[\\=<>(|][^\x02]*\x02", "…"),
    *[(r"(\x01[^\x02_^]*)[_^]", "$1")] * 2,
    (r"\\[a-zA-Z]+\*?", " "),
    (r"[\x01\x02]|\\?[{}]", ""),
    ("\x03", "$$"),
]

_LIGATURES = {chr(code): unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)}
_PDF_SIGNS = ["(cid:", *"\u00ad\u200b\ufeff", *_LIGATURES]
_PDF_DEBRIS = [
    (r"(?:\(cid:173\)|\u00ad)\s*|[\u200b\ufeff]", ""),
    # TeX's fonts hold their ligatures at these places.
    *(
        (rf"\(cid:{n}\)([a-z])", f"{ligature}$1")
        for n, ligature in enumerate(("ff", "fi", "fl", "ffi"), 11)
    ),
    (r"\(cid:[0-9]+\)", " "),
]
_HYPHENS = [
    (r"([a-zA-Zà-ÿ])-\s+([a-z])", "$1- $2"),
    (r"(-of|-the|-to)- ", "$1-"),
    (pattern("markup", "- (<after_hyphen>[ ,.])"), "-  $1"),
    # What may be a broken word is fenced off by \x04.
    (r"([a-zA-Zà-ÿ]+[a-zà-ÿ])- ([a-z][a-zà-ÿ]+)", "\x04$1- $2\x04"),
]
_BREAK = r"[a-zà-ÿ]-\s+[a-z]"
# Web of Science's superscripts, and the original that Scopus puts after a translated title.
_VENDORS = [(r"([0-9])\((st|nd|rd|th)\)", "$1$2"), (r"(.{8}); \[\p{Lu}[^\[\]]{8,}\]$", "$1")]
_VENDOR_SIGNS = ["(st)", "(nd)", "(rd)", "(th)", "; ["]
_SIGNS = ["<", "&", "\\", "$", "- ", "-\n", "-\r", *_PDF_SIGNS, *_VENDOR_SIGNS]


def strip_markup(texts: pl.Series) -> pl.Series:
    """The plain text. A formula becomes an ellipsis, unless it is as simple as `$k$` or `$L_1$`."""
    return rewrite(texts, holds_any(texts, _SIGNS), _strip)


def _strip(raw: pl.Series) -> pl.Series:
    # Twice, since exports often escape what was already escaped.
    texts = _unescape(_unescape(raw)).str.replace_all("[\x01-\x04]", " ")
    texts = rewrite(texts, texts.str.contains("<[a-zA-Z/!?]"), lambda s: substitute(s, _HTML))
    texts = rewrite(texts, holds_any(texts, _PDF_SIGNS), _strip_pdf_debris)
    texts = rewrite(texts, texts.str.contains("\\", literal=True), _read_commands)
    dollars, is_tex = texts.str.count_matches("$", literal=True), raw.str.contains(r"\\")
    texts = rewrite(texts, is_tex & (dollars % 2 == 0), lambda s: substitute(s, _DOLLARS))
    texts = rewrite(texts, is_tex | (dollars > 1), lambda s: substitute(s, _FORMULAS))
    texts = rewrite(texts, texts.str.contains(_BREAK), _join_broken_words)
    texts = rewrite(texts, holds_any(texts, _VENDOR_SIGNS), lambda s: substitute(s, _VENDORS))
    return trimmed(texts)


def _join_broken_words(texts: pl.Series) -> pl.Series:
    """Join a word that a line's end broke, but keep the hyphen of a compound."""
    fenced = substitute(texts, _HYPHENS)
    found = fenced.str.extract_all("\x04[^\x04]*\x04").explode().drop_nulls().unique()
    joined = {text: _joined(*text.strip("\x04").split("- ")) for text in found}
    return fenced.str.replace_many(joined) if joined else fenced


def _joined(first: str, second: str) -> str:
    from simplemma import is_known

    are_words = len(first) > 2 and is_known(first, "en") and is_known(second, "en")
    is_open = first.lower() in word_list("markup")["never_joined"] and len(second) > 3
    is_compound = are_words and (is_open or not is_known(first + second, "en"))
    return f"{first}-{second}" if is_compound else first + second


def _unescape(texts: pl.Series) -> pl.Series:
    found = texts.str.extract_all("&#?[0-9A-Za-z]{1,31};").explode().drop_nulls().unique()
    known = {
        entity: html.unescape(entity).replace("\u00a0", " ")
        for entity in found
        if entity[1] == "#" or entity[1:] in html.entities.html5
    }
    return texts.str.replace_many(known) if known else texts


def _strip_pdf_debris(texts: pl.Series) -> pl.Series:
    return substitute(texts.str.replace_many(_LIGATURES), _PDF_DEBRIS)


def _read_commands(texts: pl.Series) -> pl.Series:
    decoded = decode_latex(texts.str.replace_all(r"\$", "\x03", literal=True))
    return decoded.str.replace_all(r"\\[(\[]([^\x01]*?)\\[)\]]", "\x01$1\x02")
