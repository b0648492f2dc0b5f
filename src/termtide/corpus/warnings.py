"""What the user is told about a corpus, in sentences."""

from collections.abc import Iterator

import polars as pl
from polars import col

from termtide.corpus.periods import is_undated
from termtide.corpus.summary import Summary
from termtide.settings import CorpusSettings

_LONG_GAP = 30


def _records(count: int) -> str:
    return f"{count:,} record{'' if count == 1 else 's'}"


def on_stray_years(years: list[int], records: int) -> str:
    """Which years were set aside, and how to keep them."""
    return (
        f"Years far from all the others were not believed, in {_records(records)}: "
        f"{', '.join(map(str, years[:8]))}. To keep them, give both ends of --years."
    )


def on_kept_copies(copies: int) -> str:
    """For a preset whose paper did not look for duplicates."""
    return (
        f"{copies:,} records are copies of others, and this preset counts them all. "
        "Merge them with --drop-duplicates."
    )


def _lacking(settings: CorpusSettings) -> str:
    """What an undated record lacks."""
    needs = is_undated(settings.period).meta.root_names()
    return settings.period if "period" in needs else "month" if "month" in needs else "year"


def nothing_left(excluded: dict[str, int], warnings: list[str], settings: CorpusSettings) -> str:
    """The error for a corpus whose every record is excluded."""
    other = next((name for name in ("abstract", "keywords") if name not in settings.text), "title")
    advice = {
        "undated": f"They have no {_lacking(settings)}: check --date-column and --period.",
        "filtered": "Widen --years, --venues, --types or --containing.",
        "not-article": "Keep them with --no-drop-non-articles.",
        "no-text": f"They have no {' or '.join(settings.text)}: "
        f"choose other fields, as with --text {other}.",
        "language": "Check --language.",
    }
    counts = ", ".join(f"{count:,} {reason}" for reason, count in excluded.items() if count)
    return " ".join(
        [
            f"No record is left to use ({counts}).",
            *warnings,
            advice[max(advice, key=excluded.__getitem__)],
        ]
    )


def remarks(
    summary: Summary, periods: pl.DataFrame, languages: tuple[str, ...], settings: CorpusSettings
) -> Iterator[str]:
    """What a reader of the results should know about the corpus."""
    excluded = summary.excluded
    if excluded["undated"]:
        yield f"Left out for lack of a {_lacking(settings)}: {_records(excluded['undated'])}."
    if excluded["language"] > summary.used / 20 and settings.language is None:
        yield (
            f"Left out as not in the corpus's language ({', '.join(languages)}): "
            f"{_records(excluded['language'])}. Keep them with --language all."
        )
    if excluded["not-article"] > summary.used / 4:
        yield (
            f"Left out as news, editorials, front matter or the like: "
            f"{_records(excluded['not-article'])}. Keep them with --no-drop-non-articles."
        )
    if excluded["duplicate"] > summary.read * 0.6:
        yield (
            f"Most records ({excluded['duplicate']:,}) are copies of others. "
            "If they are not meant as copies, keep them with --no-drop-duplicates."
        )
    if "abstract" in settings.text and not periods["abstracts"].sum():
        yield (
            "There are no abstracts, so terms come from titles alone."
            if "keywords" not in settings.text
            else "There are no abstracts."
        )
    held = periods.with_row_index().filter(col("documents") > 0)
    gaps = held.select(
        col("period").shift(1).alias("after"), "period", size=col("index").diff() - 1
    )
    for after, before, size in (
        gaps.filter(col("size") > _LONG_GAP).sort("size", maintain_order=True).tail(1).iter_rows()
    ):
        yield (
            f"The {size:,} periods between {after} and {before} are empty. "
            "Check the dates, or narrow them with --years."
        )
