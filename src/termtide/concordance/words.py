"""Where words begin and end within a chunk of text."""

import re

import polars as pl

from termtide.cleaning.rewriting import rewrite, substitute
from termtide.files import read_data

ENGLISH = read_data("concordance/english")
WORDS = {name: entry.split() for name, entry in ENGLISH.items() if isinstance(entry, str)}
PREFIXES = "|".join(WORDS["prefixes"])
_LETTER = r"[\p{L}\p{M}\x{200C}\x{200D}]"
_SIGN = r"[\p{L}\p{M}\p{N}\x{200C}\x{200D}]"
_WORD = rf"{_SIGN}+(?:[-'&_]{_SIGN}+|\.[0-9]+|,[0-9]{{3}})*(?:\+\+?|#)?"
_ADDRESS = (
    r"(?i-u:[a-z]+://|www\.|10\.[0-9]{4,}/|[a-z0-9._-]+@[a-z0-9-]+\.[a-z]"
    r"|[a-z0-9.-]+\.(?:com|org|net|edu|gov|io|ai|co|de|uk|fr|cn)(?:/|$))[^ ]*"
)
_BRACKETED = r" ?[(（]([^\s()（）]{2,8})[)）]"
_PLAIN_SIGNS = {
    **dict.fromkeys("‐‑–−", "-"),
    **dict.fromkeys("’ʼ´", "'"),
    **dict.fromkeys("\xad\u2060\ufeff™®℠", ""),
    **dict.fromkeys("\u200b\u2028\u2029\x85", " "),
}


def split_words(
    chunks: pl.Series, function_words: frozenset[str], *, letters_only: bool
) -> pl.DataFrame:
    """The words and breaks (null) in each chunk: rows of `chunk`, `spelling` and `hyphen`.

    A chunk's rows are together and in order. A hyphen divides words as a space does, so that
    "time-series" is "time series", and `hyphen` marks the word before it. It does not divide where
    a part cannot stand alone: "COVID-19", "k-means", "pre-trained", "in-context".
    """
    frame = chunks.rename("spelling").to_frame().with_row_index("chunk")
    spelling = pl.col("spelling")
    frame = frame.with_columns(
        plain=spelling.str.contains("^[A-Za-z]+$"),
        compound=spelling.str.contains("^[A-Za-z]+(?:-[A-Za-z]+)+$"),
    )
    others = _split_at_punctuation(
        frame.filter(~pl.col("plain"), ~pl.col("compound")), function_words, letters_only
    )
    columns = ["chunk", "spelling"]
    rest = pl.concat([frame.filter("compound").select(columns), others.select(columns)])
    parts = spelling.str.extract_all("[^-]+-?" if letters_only else _part_pattern(function_words))
    rest = rest.with_columns(parts).explode("spelling", empty_as_null=True, keep_nulls=True)
    return pl.concat([frame.filter("plain").select(columns), rest]).with_columns(
        spelling.str.strip_suffix("-"), hyphen=spelling.str.ends_with("-")
    )


def _split_at_punctuation(
    frame: pl.DataFrame, function_words: frozenset[str], letters_only: bool
) -> pl.DataFrame:
    spelling = pl.col("spelling")
    text = spelling.str.replace_many(_PLAIN_SIGNS).str.normalize("NFKC")
    text = text.str.replace_all(_ADDRESS, ".")
    text = text.str.replace(r"^([A-Za-z])\.([A-Za-z])(?:\.([A-Za-z]))?$", "${1}${2}${3}")
    word = rf"{_LETTER}+(?:-{_LETTER}+|'s(?-u:\b))*" if letters_only else _WORD
    if elided := "|".join(sorted(word for word in function_words if word.endswith("'"))):
        word = f"(?i:{elided})|{word}"
    # A word may take the apostrophe of a plural possessive with it, so that this is no break.
    frame = frame.with_columns(text.str.replace("([sS])'$", "$1").str.extract_all(f"{word}|[^ ]"))
    return frame.explode("spelling", empty_as_null=True).with_columns(
        pl.when(spelling.str.contains(r"^\p{L}" if letters_only else r"^[\p{L}\p{N}]")).then(
            spelling
        )
    )


def _part_pattern(function_words: frozenset[str]) -> str:
    """Matches the words of a hyphenated compound in turn, each with the hyphen after it."""
    edge = "|".join(sorted(word for word in function_words if len(word) <= 5)) or "-"
    return (
        rf"^(?i:{edge})-.+|^.+-(?i:{edge})$"
        r"|(?:[^-]+-)+[0-9][0-9.]*[A-Za-z]?(?:-|$)"
        rf"|(?:(?:(?i-u:{PREFIXES})|[^-]|[0-9]+)-)*[^-]+(?:-[^-](?:-|$)|-|$)"
    )


def american(keys: pl.Series) -> pl.Series:
    """English keys in American spelling."""
    rules = list(ENGLISH["american"].items())
    may_differ = keys.str.contains(
        "|".join(british.removeprefix("([a-z]{3})") for british, _ in rules)
    )
    return rewrite(keys, may_differ, lambda few: substitute(few, rules))


def calm(text: pl.Series) -> pl.Series:
    """Lower the case of texts set in capitals, so that capitals elsewhere can mark an acronym."""
    maybe = ~text.str.contains("[a-z]") & (text.str.len_bytes() > 5)
    # Among Chinese characters, a few capitals are an acronym.
    is_loud = r"^[^\p{Ll}\p{Lo}]*$"
    return rewrite(
        text, maybe, lambda few: few.str.to_lowercase().zip_with(few.str.contains(is_loud), few)
    )


def without_acronyms(keywords: pl.Series) -> pl.Series:
    """Lower-case keywords, without any word in brackets that is short for the words before it."""

    def shorten(few: pl.Series) -> pl.Series:
        return pl.Series([re.sub(_BRACKETED, _unless_acronym, keyword) for keyword in few])

    has_one = keywords.str.contains(_BRACKETED) & (keywords.str.len_chars() < 300)
    return rewrite(keywords, has_one, shorten)


def _unless_acronym(found: re.Match[str]) -> str:
    """An acronym's letters run through the words before it, or it ends a keyword that begins as it
    does. Chinese words have no initials, so any Latin letters after them are one."""
    before, short = found.string[: found.start()], found[1]
    first, *rest = re.findall("[a-z]", short.removesuffix("s")) or [""]
    in_order = rf"\b{first}{''.join(f'[^{letter}]*{letter}' for letter in rest)}"
    is_spelt = rest and re.search(f"{in_order}|[\u3040-\u9fff]$", before)
    is_last = found.end() == len(found.string)
    return "" if is_spelt or (is_last and before.startswith(short[0])) else found[0]


def run_together(keys: pl.Series) -> pl.Series:
    """Keys without spaces and hyphens, but for those that divide two numbers."""
    between = "([0-9])[ -]([0-9])"
    apart = rewrite(keys, keys.str.contains(between), substitute, [(between, "${1}_${2}")])
    return apart.str.replace_many([" ", "-"], [""])
