"""Boilerplate of known forms: placeholders, headings, and copyright and publisher notices."""

from typing import NamedTuple

import polars as pl

from termtide.cleaning.rewriting import holds_any, rewrite, substitute, trimmed

_PLACEHOLDER = r"""(?x) ^ [^\p{L}]* $ | ^ [^\p{L}]* (?:
    (?: (?:an?|the)\ )? (?:abstract|summary|title|description)s? (?:\ (?:is|was))? :?
    (?: \ (?:not\ |un)(?:yet\ )?(?:available|provided|required|found|given|received|supplied) .*
      | \ (?:missing|withheld|pending|to\ follow|here) )?
  | (?:no|without|missing|there\ is\ no) \ (?:english\ )? (?:abstract|summary|title|description)
    (?: \ (?:(?:is|was)\ )? (?:available|provided|found|given|received|supplied|for\ this) .* )?
  | (?:this|the) \ (?:article|paper|item|record|chapter)
    \ (?:has\ no|does\ not\ have\ an) \ abstract .*
  | (?:please\ )? (?:enter|insert|type|add|put|provide) \ (?:your\ |the\ |an\ )? abstract
    (?:\ here)?
  | not\ (?:available|applicable|provided) | unavailable | untitled | \[(?:deleted|removed)\]
  | n/?\.?a | nan | none | null | nil | tb[ad] | international\ audience | peer[\ -]reviewed
  | (?:first\ page|preview)\ of\ (?:this\ |the\ )?article | click\ to\ increase\ image\ size .*
  | sin\ resumen | resumen\ no\ disponible | sem\ resumo | pas\ de\ résumé | résumé\ non\ disponible
  | kein\ abstract .* | ohne\ zusammenfassung
) [^\p{L}\p{N}]* $"""
_LONGEST_PLACEHOLDER = 300


def is_placeholder(texts: pl.Series) -> pl.Series:
    """Whether a text only says that there is none, or has no letter."""
    rows = (texts.str.len_bytes() <= _LONGEST_PLACEHOLDER).arg_true()
    found = texts.gather(rows).str.to_lowercase().str.contains(_PLACEHOLDER)
    return pl.repeat(False, len(texts), eager=True).scatter(rows, found)


_HEADS = """Abstract Summary Background Introduction Context Motivation Rationale Importance
    Objective Aim Purpose Goal Hypothesis Design Setting Participant Patient Subject Material Method
    Intervention Measurement Outcome Result Finding Discussion Conclusion Interpretation
    Significance Implication Limitation Originality Funding Keyword Highlight Registration"""
_HEAD_WORDS = _HEADS.split()
_HEAD = f"(?:{'|'.join(_HEAD_WORDS)}|Key ?word|Methodology)"
_BEFORE = "Main|Primary|Principal|Study|Trial|Research|Practical|Social|Clinical|Key|Authors'"
_AFTER = "approach|value|measures?|relevance|implementation|analysis|of (?:the )?(?:study|review)"
_MORE = f"(?:(?:, | and |, and | & |/| )(?:{_HEAD}s?|{_AFTER}))*"
_LABEL = rf"(?i-u:(?:(?:{_BEFORE}) )?{_HEAD}(?:s|\(s\))?{_MORE})"
_OPENS = r"""(^|[.!?]["”’);]?\s*|\n\s*)"""
_CAPITALS = f"(?:{'|'.join(_HEAD_WORDS).upper()})S?"
_HEADINGS = [
    (r"^(?:Abstract|ABSTRACT|Summary|SUMMARY)(?:\s*[:.—–]\s*|\s+-\s+)", ""),
    # "Abstract Meaning Representation" is no heading, and "Abstract We show" is one.
    (
        rf"^(?:Abstract|ABSTRACT|Summary)\s*(We|This|These|The|In|An?|It|Our|Here|{_HEAD}s?)([ :])",
        "$1$2",
    ),
    (r"^(?:ABSTRACT|SUMMARY)\s*([A-Z][a-z])", "$1"),
    (rf"{_OPENS}{_LABEL}(?:\s*:|\s+[–—-]\s|—)\s*", "$1"),
    (rf"{_OPENS}{_CAPITALS}(?:(?: AND |/){_CAPITALS})?\.?\s+([A-Z][a-z ])", "$1$2"),
]
# Looser forms, in a text that is plainly structured.
_LABELLED = f"{_CAPITALS}:"
_ANY_CAPITALS = [(rf"{_OPENS}[A-Z]{{4,}}(?:[ ,/&]+[A-Z]+){{0,5}}:\s*", "$1")]
_UNPUNCTUATED = r"[.!?]\s*(?:Results|Findings|Conclusions?)\.?\s*[A-Z]"
_NO_COLON = [(rf"{_OPENS}{_LABEL}\.?\s*([A-Z0-9])", "$1$2")]
_HEADING_SIGNS = [*_HEAD_WORDS, *(word.upper() for word in _HEAD_WORDS), "Key words", "KEY WORDS"]


def strip_headings(texts: pl.Series) -> pl.Series:
    """Without the headings of structured abstracts."""
    return rewrite(texts, holds_any(texts, _HEADING_SIGNS), _strip_headings)


def _strip_headings(texts: pl.Series) -> pl.Series:
    texts = rewrite(texts, texts.str.contains(_LABELLED), lambda s: substitute(s, _ANY_CAPITALS))
    texts = substitute(texts, _HEADINGS)
    texts = rewrite(texts, texts.str.contains(_UNPUNCTUATED), lambda s: substitute(s, _NO_COLON))
    return texts.replace("", None)


_YEAR = "(?:19|20)[0-9]{2}(?:[-–][0-9]{2,4})?"
_COPYRIGHT = r"(?:Crown\s)?(?:Copyright|COPYRIGHT)"
_CIRCLE = "(?:Â?©|ⓒ)"
_MARK = rf"""(?x:
    {_COPYRIGHT} :? \s* (?: (?:{_CIRCLE}|\([cC]\)) \s* (?:{_YEAR})? | \(? {_YEAR} \)? )
  | {_CIRCLE} \s* (?:Copyright\s)? {_YEAR} | \(C\) \s* {_YEAR} )"""
_LINKS = """of and for the by on behalf part under exclusive licen[cs]e to as an? de del der des
    di et für y e al\\. authors?\\(?s?\\)? & - /"""
_NAME_PART = rf"(?:\(?[A-Z0-9À-Þ][^\s]*|{'|'.join(_LINKS.split())})"
_PUBLISHER = "(?:Elsevier|Springer|(?:John )?Wiley|Academic Press|Taylor|SAGE|IEEE|ACM)"
_COMPANY = "(?:Ltd|Inc|GmbH|LLC|SAS|Elsevier|Press|Society|Authors?|IEEE|ACM|Wiley|Heidelberg)"
_LAST_PART = rf"(?:(?:\(?[A-Z0-9][^\s]*|al|authors?)\.|{_COMPANY})"
# Capitalised words up to a full stop or a company's last word, since the text may be glued on.
_HOLDER = rf"(?:[,.]?\s+(?:{_NAME_PART}\s+){{0,24}}{_LAST_PART})"
_REST = r"(?:[^.]|\.[^\sA-Z])*(?:\.|$)"
_URL = r"(?:https?://|www\.|github\.com/)[^\s]*"
_AFTER_STOP = r"""[.!?]["”’')\]]?\s*|\n\s*"""
_TO_END = "(?s:.*)"
_LONGEST_NOTICE, _LONGEST_LICENCE = 300, 1500
"""In bytes. Anything longer is taken to be text that follows a notice."""
_LICENCE = "Creative Commons|[Ll]icen[cs]e|permission|is the property of"
# Alone, "(c)" may number a list and "©" may follow a product's name.
_WEAK_MARK = (
    rf"(?:{_CIRCLE}|\([cC]\) (?:{_YEAR},?|The Authors?(?:\(s\))?|{_PUBLISHER})"
    rf"|Copyright (?:held )?by the|Copyright {_PUBLISHER})"
)


class _Form(NamedTuple):
    """Literals of which a notice holds one, the notice, and what must stand around it."""

    signs: str
    notice: str
    before: str = ""
    after: str = ""


_MARKS = "©|ⓒ|(C)|(c)|Copyright|COPYRIGHT"
_FORMS = [
    _Form(
        "Database Record|ABSTRACT FROM|TRUNCATED|Copyright of",
        r"\(Psyc(?:INFO|Info) Database Record[^()]*(?:\([cC]\)[^()]*)?\)|\[ABSTRACT FROM [A-Z]+\]"
        r"|\(ABSTRACT TRUNCATED[^()]*\)|Copyright of [^.]* is the property of (?s:.*)",
    ),
    _Form(_MARKS, rf"(?:{_MARK}|{_WEAK_MARK}){_HOLDER}?[,.]?", "^"),
    _Form(_MARKS, rf"(?:{_MARK}|\(c\) {_YEAR},? (?:The )?(?:{_COMPANY}|{_PUBLISHER})){_TO_END}"),
    _Form(_MARKS, _WEAK_MARK + _TO_END, _AFTER_STOP),
    _Form(_MARKS, rf"\(c\) {_YEAR}{_HOLDER}$", "[^,;d]"),
    _Form(_MARKS, _MARK + _HOLDER),
    _Form(
        "ights reserved|ights Reserved|RIGHTS RESERVED|droits r|Rechte vorb|derechos res",
        r"(?i:All rights reserved|Tous droits r.serv.s|Alle Rechte vorbehalten"
        r"|Todos los derechos reservados)(?:\.|$)",
    ),
    _Form("Elsevier|Wiley", rf"[^\s\p{{L}}]? ?{_YEAR} {_PUBLISHER}(?:{_HOLDER}|\.)?$", _AFTER_STOP),
    _Form("Published by", rf"Published by {_PUBLISHER}(?:{_HOLDER}|\.?$)"),
    _Form(
        "Published by|Publie|Publié|Communicated by|Licensee",
        rf"(?:Published by|Publi[eé] ?par|Communicated by|Licensee)"
        rf"(?:{_HOLDER}(?:\s|$)|(?:\s{_NAME_PART}){{1,12}}$)",
        _AFTER_STOP,
    ),
    _Form("Translation by", r"Translation by [A-Z][a-z]+ [A-Z][a-z]+\.?", r"[a-z]\. "),
    _Form(
        "This is an|This article is|This work is|This paper is|Cet article est|Supplementary",
        r"(?:This is an [Oo]pen[ -][Aa]ccess (?:article|paper)"
        r"|Cet article est publi[^.]{1,8}Open Access"
        r"|This (?:article|work|paper) is (?:protected by copyright|a U\.?S\.? Government work"
        r"|an open[ -]access article|(?:licen[cs]ed|distributed|published) under)"
        r"|Supplementary (?:materials?|data|information)[a-z ]* (?:is|are) available)" + _REST,
    ),
    _Form(
        "http|www.|github.com|…",
        r"\(?(?:(?:Our|The|All|We (?:release|make|provide|share|publish))(?: [a-z-]+){0,3} )?"
        r"(?i-u:(?:source )?codes?|data(?:sets?)?|implementation|project|website|demo)"
        rf"(?:,? [a-zA-Z-]+){{0,12}}(?: at| on| in| from| via| here|:):? ?"
        rf"(?:[<(\[]?{_URL}|…\)?)(?: ?\.)?",
        _AFTER_STOP,
        r"\s*$|\s+[A-Z]",
    ),
]
_NOTICE_SIGNS = [sign for form in _FORMS for sign in form.signs.split("|")]


def strip_notices(texts: pl.Series) -> tuple[pl.Series, pl.DataFrame]:
    """The texts without notices of known forms, and the `row` and `text` of each one removed."""
    rows = holds_any(texts, _NOTICE_SIGNS).arg_true()
    rest = texts.gather(rows).str.replace_all("\x05", " ", literal=True)
    removed = [pl.DataFrame(schema={"row": pl.UInt32, "text": pl.String})]
    for signs, notice, before, after in _FORMS:
        some = holds_any(rest, signs.split("|")).arg_true()
        if some.is_empty():
            continue
        # The notice is fenced off by \x05, so that the costly pattern runs once.
        fenced = rest.gather(some).str.replace_all(
            f"({before})({notice})({after})", "$1\x05$2\x05$3"
        )
        text = fenced.str.split("\x05").list.get(1, null_on_oob=True)
        size = text.str.len_bytes()
        found = (size <= _LONGEST_NOTICE) | (
            text.str.contains(_LICENCE) & (size <= _LONGEST_LICENCE)
        )
        some = some.filter(found)
        removed.append(pl.DataFrame({"row": rows.gather(some), "text": text.filter(found)}))
        rest.scatter(some, trimmed(fenced.filter(found).str.replace_all("\x05[^\x05]*\x05", " ")))
    return texts.clone().scatter(rows, rest), pl.concat(removed)
