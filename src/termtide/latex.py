"""LaTeX's commands for letters, accents and styles, as the characters that they print."""

import unicodedata
from functools import reduce

import polars as pl

_GREEK = """alpha beta gamma delta epsilon zeta eta theta kappa lambda mu nu xi pi rho sigma tau phi
    chi psi omega"""
_LETTERS = {
    spelling: unicodedata.lookup(f"greek {case} letter {name.replace('mbd', 'md')}")
    for name in _GREEK.split()
    for spelling, case in ((name, "small"), (f"var{name}", "small"), (name.title(), "capital"))
} | {"eps": "ε", "ell": "ℓ", "ss": "ß", "o": "ø", "O": "Ø", "l": "ł", "L": "Ł", "ae": "æ", "i": "i"}
_LETTERS |= {"times": "×", "LaTeX": "LaTeX", "TeX": "TeX"}
_ACCENTS = dict(zip("'`^\"~cv", "\u0301\u0300\u0302\u0308\u0303\u0327\u030c", strict=True))
_STYLES = "(?:text[a-z]*|math[a-z]*|emph|underline|boldsymbol|bm|mbox|operatorname)"
_COMMANDS = [
    (r"(?s)\\documentclass.*?\\begin\{document\}", ""),
    (r"~?\\(?:cite[a-z]*|(?:eq|auto|c)?ref|label|url|footnote)\*?(?:\[[^\]]*\])*\{[^{}]*\}", "…"),
    (r"\\(?:href|begin|end|usepackage|[hv]space|(?:text)?color)\*?(?:\[[^\]]*\])?\{[^{}]*\}", ""),
    (r"\\\\|\\[ ,;!]", " "),
    (r"\\([%&#_])", "$1"),
    (r"\\[-/]", ""),
    (r"\\(?:em|it|bf|rm|tt|sc|sf|cal)(?-u:\b) ?", ""),
    *[(rf"\\{_STYLES} ?\{{([^{{}}]*)\}}", "$1")] * 2,
]

# These are read only in text that is known to be LaTeX, since elsewhere they mean other things.
_SIGNS = "endash emdash quoteleft quoteright quotesingle quotedblleft quotedblright less greater"
_RARE_LETTERS = dict(zip((f"text{name}" for name in _SIGNS.split()), "–—‘’'“”<>", strict=True))
_RARE_LETTERS |= dict(zip("AE oe OE aa AA j".split(), "ÆœŒåÅj", strict=True))
_RARE_ACCENTS = dict(zip("=.uHkr", "\u0304\u0307\u0306\u030b\u0328\u030a", strict=True))
_SPACING = [
    (r"\$([^$\s]{1,60})\$", "$1"),
    (r"\\(ss|ae|oe|aa|AE|OE|AA|[oOlLij]) ", r"\$1{}"),
    (r"\\([cvuHkr]) +([a-zA-Z])|\\([=.])([a-zA-Z])", r"\$1$3{$2$4}"),
]
_TYPOGRAPHY = [(r"\\[a-zA-Z]+\{|\\?[{}]", ""), (r"\\\$", "$$"), (r"([\w.])~", "$1 ")]
_TYPOGRAPHY += [("---", "—"), ("--", "–"), ("``", "“"), ("'{2}", "”")]


def decode_latex(texts: pl.Series) -> pl.Series:
    """For text that may hold LaTeX. Braces, dollars and the commands of mathematics stay."""
    return _decode(texts, _LETTERS, _ACCENTS)


def typeset_latex(texts: pl.Series) -> pl.Series:
    """For text that is LaTeX throughout, as in BibTeX: braces go, and dashes and quotes are set."""
    rows = texts.str.contains(r"[\\{}$~]|--|``|''").arg_true()
    marked = _replace(texts.gather(rows), _SPACING)
    marked = _decode(marked, _LETTERS | _RARE_LETTERS, _ACCENTS | _RARE_ACCENTS)
    texts = texts.clone().scatter(rows, _replace(marked, _TYPOGRAPHY))
    return texts.str.replace_all(r"\s{2,}|[^\S ]", " ")


def _decode(texts: pl.Series, letters: dict[str, str], accents: dict[str, str]) -> pl.Series:
    # Each command is closed with \x04, so that `\pi` is not found in `\pitchfork`.
    closed = texts.str.replace_all(r"\\[a-zA-Z]+", "$0\x04")
    closed = closed.str.replace_many({f"\\{name}\x04": letter for name, letter in letters.items()})
    texts = closed.str.replace_all("\x04", "", literal=True)
    starts = {
        rf"\\\x{ord(sign):x}\{{" + "?" * (sign in "'`^\"~"): mark for sign, mark in accents.items()
    }
    rules = [(start + r"([a-zA-Z])\}?", "${1}" + mark) for start, mark in starts.items()]
    rows = texts.str.contains("|".join(starts)).arg_true()
    texts.scatter(rows, _replace(texts.gather(rows), rules).str.normalize("NFC"))
    return _replace(texts, _COMMANDS)


def _replace(texts: pl.Series, rules: list[tuple[str, str]]) -> pl.Series:
    replaced = reduce(lambda text, rule: text.str.replace_all(*rule), rules, pl.first())
    return texts.to_frame().select(replaced).to_series() if len(texts) else texts
