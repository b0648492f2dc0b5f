"""Which records are wanted: articles as against front matter, and the user's filters."""

import polars as pl

from termtide.cleaning.function_words import LANGUAGES, function_words
from termtide.settings import CorpusSettings

_TYPE = r"""(?x) (?:^|;) \ ? (?:
    (?:published\ )? errat(?:um|a) | corrigendum | correction(?:\ addition)? | addendum
  | retraction(?:\ of\ publication|\ notice)? | expression\ of\ concern
  | (?:book|film|software|product|record|theater|art\ exhibit|conference|peer)\ ?reviews?
  | editorial(?:\ material)? | front\ ?matter | back\ ?matter | paratext | index | announcement
  | obituary | biographical\ item | item\ about\ an\ individual | news(?:\ item)?
  | proceedings | journal\ (?:issue|volume) | jfull | www | supplementary\ materials | libguides
) \ ? (?:;|$)"""
_SPELLINGS = {
    "jour": "journal article",
    "ejour": "journal article",
    "journalarticle": "journal article",
    **dict.fromkeys(
        (
            "inproceedings",
            "conf",
            "cpaper",
            "proceedings paper",
            "proceedings article",
            "paper conference",
            "conferencepaper",
        ),
        "conference paper; proceedings paper",
    ),
    **dict.fromkeys(("chap", "incollection", "chapter", "booksection"), "book chapter"),
}

# Titles that say what the item is, whatever follows them. Their spaces are read as underscores.
_OPENING = r"""
    (?:errat(?:um|a)|corrigend(?:um|a)) (?:_(?:to|for|in|on|notice)[_:] | _?[:.(\["“‘'–—-] | $)
  | (?:(?:author|publisher)(?:['’]s)?_)? (?:corrections?|retraction(?:_note|_notice)?|addendum)
    (?:_to|_for)? _? (?:[:"“‘]|$)
  | (?:amendments_and_corrections|corrections_and_amendments|notice_of_retraction)
  | (?:book_reviews?|books?_reviewed|obituary|obituaries|(?:guest_)?editorial|preface|foreword)
    _? (?:[:.(\[–—]|-_|$)
  | (?:preface|foreword|introduction|editorial) _(?:to|for)_the_special_(?:issue|section)
  | in_memoriam | (?:front|back)_?matter | table_of_contents_?(?:[:,(\[]|$)
  | calls?_for_(?:papers|participation) _? (?:[:.,(\[–—-]|$)
  | (?:(?:author|subject|title|name|volume|cumulative|keyword|and)_)+ index(?:es)? _?
    (?:[:,(\[0-9]|to_|for_vol|$)
  | (?:index|contents)_(?:to|of|for)_(?:vol(?:umes?|\.)_?[0-9ivx]|authors$|subjects$)
  | (?:list_of_|acknowledge?ments?_(?:of|to)_|thanks_to_) (?:our_)? (?:reviewers|referees)
  | [^:]{0,60} ,_vol(?:ume|\.)_?[0-9]+,_(?:numbers?|no\.|issue)_?[0-9]
  | (?:[a-z]+_){1,4} newsletter_?(?:[:,]|no\.|[0-9]|$)
  | (?:reviewers|referees)_for_(?:vol|[0-9])
  | (?:proceedings|program(?:me)?|minutes) (?:_of_the|,) _
    (?:[0-9] | .*(?:conference|workshop|symposium|meeting|congress))
  | (?:welcome_)? message_from_the_ .* (?:chair|editor|organi[sz]er)
  | .* \( (?:vol\.?_[0-9]+,_pg\.?_[a-z]?[0-9]+,_[0-9]{4} | book_review) \) $
"""
# Titles that are the whole name of a department of a journal.
_DEPARTMENT = r"""
    (?:editorial|advisory)_board | masthead | (?:(?:inside_)?(?:front|back)_)?cover | title_page
  | copyright_(?:page|notice) | issue_information | contents | blank_page | advertisements?
  | calendar_of_(?:events|meetings) | forthcoming_(?:papers|articles|events) | book_notices?
  | (?:books|publications)_rec(?:ei|ie)ved | briefly_noted | (?:recent|new)_(?:books|publications)
  | list_of_(?:publications|participants|contributors|members|authors|figures|tables)
  | (?:notes_on_)?contributors | about_the_authors? | acknowledge?ments? | reviewers | referees
  | (?:instructions|guidelines|information|guide|notes)_(?:for|to)_
    (?:authors|contributors|submissions?)
  | (?:program(?:me)?|organi[sz]ing|steering)_committees? | conference_organi[sz]ation
  | (?:note_)?from_the_editors? | editor['’s]*_(?:note|introduction|preface|report|comments?)
  | abstracts_of_current_literature | in_this_issue | news_and_(?:notes|notices|announcements)
  | notes_and_news
"""
# Titles that mark a non-article only if there is no abstract to say otherwise.
_BARE = r"""
    introduction | (?:introductory|opening|closing|concluding)_remarks | welcome | index | news
  | (?:personal_)?notes? | comments? | commentary | discussions? | rejoinder | repl(?:y|ies)
  | response | author['’s]*_(?:reply|response) | letters?(?:_to_the_editors?)? | correspondence
  | reviews? | abstracts | miscellanea | program(?:me)? | bibliography | references | appendix
  | questions_and_discussion | keynote(?:_address|_speech)? | announcements? | calendar | copyright
  | (?:parallel_|plenary_)?session_(?:[0-9]+[a-z]?|[ivx]+)(?:_?[:.–—-].*)?
  | summary_of_(?:the_)?discussions? | summation(?:_by_chairman)? | chair(?:man)?['’]s_[a-z]+
"""


def _whole(names: str) -> str:
    return rf"(?:{names}) [^\p{{L}}]* (?:vol(?:ume)?[^\p{{L}}]*)? $"


def _type_names(types: pl.Expr) -> pl.Expr:
    plain = types.str.to_lowercase().str.replace_all("[^a-z;]+", " ").str.strip_chars()
    return plain.replace(_SPELLINGS)


def has_minor_type(settings: CorpusSettings) -> pl.Expr:
    """Whether a record's type is no article's. A type that the user asked for never is."""
    asked = pl.select(
        _type_names(pl.lit(pl.Series(settings.types, dtype=pl.String))).str.contains(_TYPE).any()
    ).item()
    return _type_names(pl.col("type")).str.contains(_TYPE).fill_null(False) & (not asked)


def has_minor_title() -> pl.Expr:
    """Whether a record's title shows front matter, an erratum, a book review or the like."""
    title = pl.col("title").str.to_lowercase().str.strip_chars("[] ")
    title = title.str.replace_all(r"\s\s+|[\t\n\u00a0]", " ").str.replace_all(
        " ", "_", literal=True
    )
    named = title.str.contains(f"(?x)^(?:{_OPENING}|{_whole(_DEPARTMENT)})")
    bare = title.str.contains(f"(?x)^{_whole(_BARE)}") & pl.col("abstract").is_null()
    return (named | bare).fill_null(False)


def has_no_text(settings: CorpusSettings) -> pl.Expr:
    """Whether the fields to be read hold no letter, or no content word where one is needed."""
    if not settings.drop_contentless:
        return ~pl.any_horizontal(pl.col(settings.text).str.contains(r"\p{L}").fill_null(False))
    code = settings.language if settings.language in LANGUAGES else "en"
    empty = [*function_words(code), "comment", "comments", "rejoinder", "reply", "discussion"]
    words = pl.col(settings.text).str.head(200).str.to_lowercase().str.extract_all(r"\p{L}{2,}")
    return ~pl.any_horizontal(
        words.list.eval(~pl.element().is_in(empty)).list.any().fill_null(False)
    )


def filters(settings: CorpusSettings) -> dict[tuple[str, str], pl.Expr]:
    """For each option and each of its values, whether a record matches it."""
    tests = {}
    for venue in settings.venues:
        pattern = ".*".join(map(pl.escape_regex, venue.strip().split("*")))
        tests["venues", venue] = pl.col("venue").str.contains(f"(?i)^{pattern}$")
    for name in settings.types:
        plain = pl.select(_type_names(pl.lit(name))).item().split(";")[0]
        tests["types", name] = _type_names(pl.col("type")).str.contains(
            f"(?:^|[ ;]){plain}(?: ?;|$)"
        )
    for phrase in settings.containing:
        words = phrase.replace("-", " ").split()
        pattern = r"[\s\-‐–]+".join(r"\w*".join(map(pl.escape_regex, w.split("*"))) for w in words)
        # Scripts without spaces have no edges of words to look for.
        edge = r"[^\p{Lu}\p{Ll}\p{N}]"
        pattern = rf"(?i)(?:^|{edge}){pattern}(?:e?s)?(?:{edge}|$)"
        tests["containing", phrase] = pl.any_horizontal(
            pl.col("title", "abstract", "keywords").str.contains(pattern)
        )
    return {key: test.fill_null(False) for key, test in tests.items()}


def apply_filters(
    records: pl.DataFrame, settings: CorpusSettings
) -> tuple[pl.Expr, set[tuple[str, str]]]:
    """Whether a record passes every filter, and the keys of `filters` that some record matches."""
    hits = {key: records.select(test).to_series() for key, test in filters(settings).items()}
    passes = [
        pl.any_horizontal(hit for (name, _), hit in hits.items() if name == option)
        for option in {name for name, _ in hits}
    ]
    low, high = settings.years or (None, None)
    passes += [] if low is None else [pl.col("year") >= low]
    passes += [] if high is None else [pl.col("year") <= high]
    matched = {key for key, hit in hits.items() if hit.any()}
    return pl.all_horizontal(True, *passes).fill_null(False), matched
