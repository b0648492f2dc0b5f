"""What the user is told about a corpus, in sentences."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from termtide.corpus.periods import is_undated
from termtide.corpus.summary import Summary
from termtide.settings import CorpusSettings
from termtide.wording import counted

_LONG_GAP = 30
ON_STRAY_YEARS = (
    "Years far from all the others were not believed, in {}: {}. "
    "To keep them, give both ends of `years`."
)
ON_PASSAGES = (
    "Long texts ({:,}) were cut into {:,} passages, and each passage counts as a record. "
    "Keep the texts whole with `passages=False`."
)
ON_NEW_YEAR = "Far too many dates are 1 January, so that date was read as a year alone, in {}."
ON_COPIES = (
    "{:,} records are copies of others, and this preset counts them all. "
    "Merge them with `drop_duplicates=True`."
)


def _lacking(settings: CorpusSettings) -> str:
    """What an undated record lacks."""
    needs = is_undated(settings.period).meta.root_names()
    return settings.period if "period" in needs else "month" if "month" in needs else "year"


def nothing_left(excluded: dict[str, int], warnings: list[str], settings: CorpusSettings) -> str:
    """The error for a corpus whose every record is excluded."""
    other = next((name for name in ("abstract", "keywords") if name not in settings.text), "title")
    advice = {
        "undated": f"They have no {_lacking(settings)}: check `date_column` and `period`.",
        "filtered": "Widen `years`, `venues`, `types` or `containing`.",
        "not-article": "Keep them with `drop_non_articles=False`.",
        "no-text": f"They have no {' or '.join(settings.text)}: "
        f'choose other fields, as with `text="{other}"`.',
        "language": "Check `language`.",
    }
    counts = ", ".join(f"{count:,} {reason}" for reason, count in excluded.items() if count)
    chief = max(advice, key=excluded.__getitem__)
    return " ".join([f"No record is left to use ({counts}).", *warnings, advice[chief]])


def on_corpus(
    summary: Summary, periods: pl.DataFrame, languages: tuple[str, ...], settings: CorpusSettings
) -> Iterator[str]:
    """What a reader of the results should know about the corpus."""
    excluded = summary.excluded
    records = {reason: counted(count, "record") for reason, count in excluded.items()}
    if excluded["undated"]:
        yield f"Left out for lack of a {_lacking(settings)}: {records['undated']}."
    if excluded["language"] > summary.used / 20 and settings.language is None:
        yield (
            f"Left out as not in the corpus's language ({', '.join(languages)}): "
            f'{records["language"]}. Keep them with `language="all"`.'
        )
    if excluded["not-article"] > summary.used / 4:
        yield (
            f"Left out as news, editorials, front matter or the like: "
            f"{records['not-article']}. Keep them with `drop_non_articles=False`."
        )
    if excluded["duplicate"] > summary.read * 0.6:
        yield (
            f"Most records ({excluded['duplicate']:,}) are copies of others. "
            "If they are not meant as copies, keep them with `drop_duplicates=False`."
        )
    if "abstract" in settings.text and not periods["abstracts"].sum():
        alone = "" if "keywords" in settings.fields else ", so terms come from titles alone"
        yield f"There are no abstracts{alone}."
    held = periods["documents"].to_numpy().nonzero()[0]
    gaps = np.diff(held) - 1
    if gaps.max(initial=0) > _LONG_GAP:
        after, before = periods["period"].gather(held[gaps.argmax() :][:2])
        yield (
            f"The {gaps.max():,} periods between {after} and {before} are empty. "
            "Check the dates, or narrow them with `years`."
        )
