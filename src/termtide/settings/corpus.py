"""Settings of reading, dating and cleaning records."""

import re
from typing import Annotated, Any, ClassVar, Literal

from pydantic import BeforeValidator, Field, field_validator

from termtide.settings.base import COMMAS, ONE_OR_MANY, RANGE, Part, Preset

TextField = Literal["title", "abstract", "keywords", "index_keywords"]
CALENDAR = re.compile(r"year|quarter|month|[1-9]\d{0,2}y")
_AS_TEXT = BeforeValidator(lambda value: str(value) if isinstance(value, int) else value)
_Name = Annotated[str, Field(min_length=1)]


class CorpusSettings(Part):
    """Settings of reading, dating and cleaning records."""

    presets: ClassVar[dict[Preset, dict[str, Any]]] = {
        "trevisani-tuzzi": {
            "text": ("title",),
            "drop_duplicates": False,
            "drop_foreign": False,
            "drop_contentless": True,
            "strip_headings": False,
            "strip_notices": False,
            "strip_recurring": False,
            "passages": False,
            "repair_encoding": False,
        },
        "tattershall": {
            "drop_duplicates": False,
            "drop_non_articles": False,
            "strip_headings": False,
            "strip_notices": False,
            "strip_recurring": False,
            "passages": False,
            "repair_encoding": False,
        },
    }

    text: Annotated[tuple[TextField, ...], COMMAS, Field(min_length=1)] = ("title", "abstract")
    """The fields to read, of title, abstract, keywords (the authors') and index_keywords (the database's)."""
    period: _Name = "year"
    """The unit of time: year, quarter, month, a span of years such as 5y, or a column such as volume."""
    passages: bool = True
    """Where most texts are long (over about 1,000 words), cut them into passages of about a paragraph and count those as documents."""
    partial_from: Annotated[_Name, _AS_TEXT] | None = None
    """The first unfinished period, or none. By default it is told from the months, the number of records and today's date."""
    language: str | None = None
    """Keep only records in this language (a code such as en, or several with commas), or all. By default the corpus's own language or languages."""

    years: Annotated[tuple[int | None, int | None], RANGE] | None = None
    """Keep only these years, as in 1985:2024. Either end may be left out."""
    venues: Annotated[tuple[_Name, ...], ONE_OR_MANY] = ()
    """Keep only this journal or conference; * stands for any text. Repeatable."""
    types: Annotated[tuple[_Name, ...], COMMAS] = ()
    """Keep only these document types, as in article,review."""
    containing: Annotated[tuple[_Name, ...], ONE_OR_MANY] = ()
    """Keep only records with this phrase in their title, abstract or keywords; * stands for the rest of a word. Repeatable: any one is enough."""

    date_column: _Name | None = None
    """The column of years or dates, if it has no usual name."""
    title_column: _Name | None = None
    """The column of titles, if it has no usual name."""
    abstract_column: _Name | None = None
    """The column of abstracts or other text, if it has no usual name."""
    keywords_column: _Name | None = None
    """The column of keywords, if it has no usual name."""
    venue_column: _Name | None = None
    """The column of journals or conferences, if it has no usual name."""
    id_column: _Name | None = None
    """The column that identifies records, if it has no usual name."""
    date_order: Literal["dmy", "mdy", "ymd"] | None = None
    """How to read dates such as 03/04/2019, where the file does not show it."""
    encoding: _Name | None = None
    """The encoding of text files, such as utf-8, cp1250 or gbk. By default it is told from their bytes."""

    drop_duplicates: bool = True
    """Merge copies of a record, found by DOI or else by title and year, unless something shows them to be different works."""
    drop_non_articles: bool = True
    """Leave out front matter, errata, book reviews and the like, found by type and by title."""
    drop_foreign: bool = True
    """Leave out records, titles and translations that are not in the corpus's language."""
    keep: Annotated[tuple[_Name, ...], ONE_OR_MANY] = ()
    """The id of a record to use although it is taken for a copy, a non-article or a foreign text. Repeatable."""
    drop_contentless: bool = False
    """Leave out records without a content word, such as one titled Comment or Rejoinder."""
    repair_encoding: bool = True
    """Repair text that was encoded twice, as in naÃ¯ve."""
    strip_markup: bool = True
    """Turn HTML, JATS, LaTeX and PDF debris into plain text."""
    strip_placeholders: bool = True
    """Read a text such as [No abstract available] as none."""
    strip_headings: bool = True
    """Remove the headings of structured abstracts, such as BACKGROUND:."""
    strip_notices: bool = True
    """Remove copyright and publisher notices of known forms."""
    strip_recurring: bool = True
    """Remove notices, labels and cues such as (Applause.) that recur in many documents and are no part of their content."""

    scheduler: Any = None
    """The address of a Dask scheduler, to work on its cluster. In Python, also a Client."""

    @property
    def fields(self) -> tuple[str, ...]:
        """The columns of a corpus's texts that `text` fills. Both kinds of keywords share one."""
        return tuple(dict.fromkeys(name.removeprefix("index_") for name in self.text))

    @field_validator("period")
    @classmethod
    def _read_period(cls, period: str) -> str:
        name = re.sub(r"^(year|quarter|month)(s|ly)$", r"\1", period.lower())
        return name if CALENDAR.fullmatch(name) else period

    @field_validator("language")
    @classmethod
    def _read_language(cls, language: str | None) -> str | None:
        codes = language and language.lower().replace(" ", "")
        if codes is not None and not re.fullmatch("all|[a-z]{2}(,[a-z]{2})*", codes):
            raise ValueError("give a code of two letters such as en or fr, or all")
        return codes

    @field_validator("encoding")
    @classmethod
    def _check_encoding(cls, encoding: str | None) -> str | None:
        try:
            "a".encode(encoding or "utf-8")
        except LookupError:
            raise ValueError("give the name of an encoding, such as utf-8, cp1250 or gbk") from None
        return encoding

    @field_validator("years")
    @classmethod
    def _check_years(cls, years: Any) -> Any:
        if years and None not in years and years[0] > years[1]:
            raise ValueError("the first year must not be after the last")
        return years
