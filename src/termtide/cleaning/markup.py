"""HTML, JATS, LaTeX and the debris of PDF extraction, turned into plain text."""

import unicodedata

import polars as pl

from termtide.cleaning.dictionary import is_known
from termtide.cleaning.rewriting import TEXT, evaluate, holds_any, rewrite, substitute, trimmed
from termtide.cleaning.word_lists import pattern, word_list
from termtide.entities import unescape
from termtide.latex import decode_latex

_LIGATURES = {chr(code): unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)}
_PDF_SIGNS = ["(cid:", *"\u00ad\u200b\ufeff", *_LIGATURES]
_VENDOR_SIGNS = ["(st)", "(nd)", "(rd)", "(th)", "; ["]
_MARKED = holds_any(["<", "&", "\\", "$", "- ", "-\n", "-\r", *_PDF_SIGNS, *_VENDOR_SIGNS])
_FROM_PDF, _FROM_VENDOR = holds_any(_PDF_SIGNS), holds_any(_VENDOR_SIGNS)


def strip_markup(texts: pl.Series) -> pl.Series:
    """The plain text. A formula becomes an ellipsis, unless it is as simple as `$k$` or `$L_1$`."""
    return rewrite(texts, _MARKED, _strip)


def _apply(texts: pl.Series, rules: str) -> pl.Series:
    pairs = word_list("markup")[rules]
    return substitute(texts, [(pattern("markup", old), new) for old, new in pairs])


def _strip(raw: pl.Series) -> pl.Series:
    # Twice, since exports often escape what was already escaped.
    texts = unescape(raw).str.replace_all("[\x01-\x04]", " ")
    texts = rewrite(texts, texts.str.contains("<[a-zA-Z/!?]"), _apply, "html")
    texts = rewrite(texts, _FROM_PDF, _strip_pdf_debris)
    texts = rewrite(texts, texts.str.contains("\\", literal=True), _read_commands)
    dollars, is_tex = (
        texts.str.count_matches("$", literal=True),
        raw.str.contains("\\", literal=True),
    )
    texts = rewrite(texts, is_tex & (dollars % 2 == 0), _apply, "dollars")
    texts = rewrite(texts, is_tex | (dollars > 1), _apply, "formulas")
    texts = rewrite(texts, texts.str.contains(r"[a-zà-ÿ]-\s+[a-z]"), _join_broken_words)
    texts = rewrite(texts, _FROM_VENDOR, _apply, "vendors")
    return trimmed(texts)


def _join_broken_words(texts: pl.Series) -> pl.Series:
    """Join a word that a line's end broke, but keep the hyphen of a compound."""
    fenced = _apply(texts, "hyphens")
    found = evaluate(
        fenced, TEXT.str.extract_all("\x04[^\x04]*\x04").explode().drop_nulls().unique()
    )
    joined = {text: _joined(*text.strip("\x04").split("- ")) for text in found}
    return fenced.str.replace_many(joined) if joined else fenced


def _joined(first: str, second: str) -> str:
    are_words = len(first) > 2 and is_known(first) and is_known(second)
    is_open = first.lower() in word_list("markup")["never_joined"] and len(second) > 3
    is_compound = are_words and (is_open or not is_known(first + second))
    return f"{first}-{second}" if is_compound else first + second


def _strip_pdf_debris(texts: pl.Series) -> pl.Series:
    return _apply(texts.str.replace_many(_LIGATURES), "pdf")


def _read_commands(texts: pl.Series) -> pl.Series:
    decoded = decode_latex(texts.str.replace_all(r"\$", "\x03", literal=True))
    return decoded.str.replace_all(r"\\[(\[]([^\x01]*?)\\[)\]]", "\x01$1\x02")
