"""The characters that LaTeX's commands stand for."""

import re
import unicodedata
from functools import lru_cache

_COMMAND = re.compile(
    r"""\\(?:[`'^"~=.]|[uvHcdbrkt](?![A-Za-z]))\s*(?:\{\s*\\?[A-Za-z]\s*\}|\\[ij]\b\s?|[A-Za-z])"""
    r"|\\(?:ss|ae|oe|aa|AE|OE|AA|[oOlLij]) |\\[A-Za-z]+|\\.|[{}]|---?|``|''|(?<=[\w.])~"
)
_MATH = re.compile(r"\$(?<!\\\$)([^$\s]{1,60})\$")
_UNLISTED = {"{": "", "}": "", r"\eps": "ε", r"\LaTeX": "LaTeX", r"\TeX": "TeX"}
_GREEK_VARIANTS = str.maketrans("ϵϑϰϖϱςϕ", "εθκπρσφ")


def plain_text(latex: str) -> str:
    """A field without its commands and braces."""
    if any(sign in latex for sign in ("\\", "{", "$", "~", "--", "``", "''")):
        latex = _COMMAND.sub(lambda match: character(match[0]), _MATH.sub(r"\1", latex))
    return " ".join(latex.split())


@lru_cache(maxsize=4096)
def character(command: str) -> str:
    """What one command stands for. The library is too slow for whole texts, and cuts them at %."""
    if command in _UNLISTED:
        return _UNLISTED[command]
    from pylatexenc.latex2text import LatexNodes2Text

    try:
        text = LatexNodes2Text().latex_to_text(
            command.replace(r"\i", "i") if command[1:2] in "`'^\"~=" else command
        )
    except (IndexError, KeyError, TypeError, AttributeError, ValueError):
        return ""
    failed = "%s" in text or "%(" in text
    return "" if failed else unicodedata.normalize("NFC", text).translate(_GREEK_VARIANTS)
