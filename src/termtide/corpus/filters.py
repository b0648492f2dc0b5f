"""Which records are wanted: articles as against front matter, and the user's filters."""

from collections.abc import Iterator

import polars as pl
from polars import col

from termtide.cleaning.function_words import LANGUAGES, function_words
from termtide.cleaning.word_lists import pattern, word_list
from termtide.settings import CorpusSettings

_WORDS = word_list("non_articles")
_TYPE = pattern("non_articles", "(?:^|;) ?<type> ?(?:;|$)")
_NAMED, _BARE = "<opening>|<department><numbering>", "<bare>(?:<speaker>)?<numbering>"
_SYNONYMS = {other: name for name, others in _WORDS["synonyms"].items() for other in others}


def _type_names(types: pl.Expr) -> pl.Expr:
    plain = types.str.to_lowercase().str.replace_all("[^a-z;]+", " ").str.strip_chars()
    return plain.replace(_SYNONYMS)


def has_type(kind: str) -> pl.Expr:
    """Whether a record's type is in one of the lists."""
    listed = pattern("non_articles", f"(?:^|;) ?<{kind}> ?(?:;|$)")
    return _type_names(col("type")).str.contains(listed).fill_null(False)


def has_minor_type(settings: CorpusSettings) -> pl.Expr:
    """Whether a record's type is no article's. A type that the user asked for never is."""
    asked = _type_names(pl.lit(pl.Series(settings.types, dtype=pl.String))).str.contains(_TYPE)
    return has_type("type") & ~asked.any()


def has_minor_title(settings: CorpusSettings) -> pl.Expr:
    """Whether a record's title shows front matter, an erratum, a book review or the like.

    An abstract says otherwise, except where titles alone are read and this one names the item.
    """
    title = col("title").str.to_lowercase().str.strip_chars("[] ")
    title = title.str.replace_all(r"\s\s+|[\t\n\u00a0_]", " ")
    certain = f"<certain>|{_NAMED}" if settings.text == ("title",) else "<certain>"
    # Polars searches a text that has only been marked as null, so the others get a harmless one.
    alone = pl.when(col("abstract").is_null()).then(title).otherwise(pl.lit("x"))
    found = title.str.contains(pattern("non_articles", f"^(?:{certain})"))
    found |= alone.str.contains(pattern("non_articles", f"^(?:{_NAMED}|{_BARE})"))
    return found.fill_null(False)


KINDS = ("source", "minor_title", "minor_type", "news", "scholarly", "has_text")


def is_non_article(kinds: pl.DataFrame) -> pl.Expr:
    """From the corpus's `records` by `KINDS`, which are filled by the functions above.

    A newspaper, or a corpus of book reviews, is what its user means to read. A journal's news has
    seldom any text, and is the lesser part of its file.
    """
    records = col("records")
    news, scholarly = records * col("news"), (records * col("scholarly")).sum()
    is_press = (4 * (news * col("has_text")).sum() > scholarly) | (news.sum() > scholarly)
    press = kinds.filter(is_press.over("source"))["source"].unique()
    signs = [
        col(name)
        for name in ("minor_title", "minor_type")
        if 5 * kinds["records"].filter(kinds[name]).sum() <= 4 * kinds["records"].sum()
    ]
    return pl.any_horizontal(False, *signs) & ~col("source").is_in(
        press.implode(), nulls_equal=True
    )


def has_no_text(settings: CorpusSettings) -> pl.Expr:
    """Whether the fields to be read hold no letter, or no content word where one is needed."""
    if not settings.drop_contentless:
        return ~pl.any_horizontal(col(settings.fields).str.contains(r"\p{L}").fill_null(False))
    code = settings.language if settings.language in LANGUAGES else "en"
    empty = [*function_words(code), *_WORDS["contentless"]]
    words = col(settings.fields).str.head(200).str.to_lowercase().str.extract_all(r"\p{L}{2,}")
    return ~pl.any_horizontal(
        words.list.eval(~pl.element().is_in(empty)).list.any().fill_null(False)
    )


def _filters(settings: CorpusSettings) -> Iterator[tuple[tuple[str, str], pl.Expr]]:
    """Each filter, each of its values, and whether a record matches that."""
    for venue in settings.venues:
        name = ".*".join(map(pl.escape_regex, venue.strip().split("*")))
        yield ("venues", venue), col("venue").str.contains(f"(?i)^{name}$")
    for kind in settings.types:
        name = pl.select(_type_names(pl.lit(kind))).item().split(";")[0]
        yield ("types", kind), _type_names(col("type")).str.contains(f"(?:^|[ ;]){name}(?: ?;|$)")
    for phrase in settings.containing:
        words = phrase.replace("-", " ").split()
        name = r"[\s\-‐–]+".join(r"\w*".join(map(pl.escape_regex, w.split("*"))) for w in words)
        # Scripts without spaces have no edges of words to look for.
        edge = r"[^\p{Lu}\p{Ll}\p{N}]"
        sought = rf"(?i)(?:^|{edge}){name}(?:e?s)?(?:{edge}|$)"
        found = col("title", "abstract", "keywords").str.contains(sought)
        yield ("containing", phrase), pl.any_horizontal(found)


def apply_filters(
    records: pl.DataFrame, settings: CorpusSettings
) -> tuple[pl.Expr, dict[tuple[str, str], bool]]:
    """Whether a record passes every filter, and whether any matches each filter's values."""
    hits = {key: records.select(test).to_series() for key, test in _filters(settings)}
    passes = [
        pl.any_horizontal(hit for (name, _), hit in hits.items() if name == option)
        for option in {name for name, _ in hits}
    ]
    low, high = settings.years or (None, None)
    passes += [] if low is None else [col("year") >= low]
    passes += [] if high is None else [col("year") <= high]
    matched = {key: hit.any() for key, hit in hits.items()}
    return pl.all_horizontal(True, *passes).fill_null(False), matched
