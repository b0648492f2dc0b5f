"""The account of what became of every record."""

from dataclasses import dataclass, field
from typing import NamedTuple

import polars as pl

REASONS = ("duplicate", "undated", "filtered", "not-article", "no-text", "language")
"""Why a record is excluded. The first that applies is the one given."""
Reason = pl.Enum(REASONS)

RULES = {
    "markup": "HTML, JATS, LaTeX or PDF debris turned into plain text",
    "placeholders": "placeholder read as no text",
    "headings": "headings of a structured abstract removed",
    "notices": "notice of copyright, or a publisher's or editor's note, removed",
    "recurring": "recurring notice, label or cue removed",
    "foreign": "title or translation in another language removed",
}
"""The rules that change the text of a document, and what each does to it."""
_SOURCES_LISTED = 100


class Notice(NamedTuple):
    """A text that was removed from many documents, in one of its spellings."""

    text: str
    documents: int
    rule: str


@dataclass(frozen=True)
class Summary:
    """`read` is always `used` plus the sum of `excluded`."""

    read: int
    used: int
    excluded: dict[str, int]
    """Records by reason, for every one of `REASONS`."""
    cleaned: dict[str, int]
    """Used documents that each of `RULES` changed."""
    notices: tuple[Notice, ...]
    """The commonest notices and placeholders that were removed, commonest first."""
    foreign: dict[str, int]
    """The records excluded for their language, by its code, commonest first."""
    damaged: int = 0
    """Records too damaged to read, which are not among those `read`."""
    cut: int = 0
    """Long texts that were cut into passages. Every other number then counts passages."""
    sources: dict[str, dict[str, int]] = field(default_factory=dict, compare=False)
    """For each input file by name, its records `read`, excluded for each reason, and `used`."""

    def __str__(self) -> str:
        reasons = ", ".join(f"{n:,} {reason}" for reason, n in self.excluded.items() if n)
        return f"{self.used:,} of {self.read:,} records used" + (reasons and f" (out: {reasons})")


def count_by_source(fates: pl.DataFrame) -> dict[str, dict[str, int]]:
    """`Summary.sources`, from the `records` by `source` (null for a plain text) and `excluded`."""
    excluded, records = pl.col("excluded"), pl.col("records")
    counts = fates.group_by("source").agg(
        read=records.sum(),
        **{reason: (records * (excluded == reason)).sum() for reason in REASONS},
        used=(records * excluded.is_null()).sum(),
    )
    # A folder's name is given only where it tells two files apart.
    path = pl.col("source").fill_null("single texts").str.replace_all("\\", "/", literal=True)
    name, longer = path.str.extract("[^/]*$", 0), path.str.extract("(?:[^/]*/)?[^/]*$", 0)
    name = pl.when(name.is_unique()).then(name).otherwise(longer)
    counts = counts.with_columns(name).sort("read", "source", descending=[True, False])
    listed = pl.when(pl.int_range(pl.len()) < _SOURCES_LISTED).then("source")
    counts = counts.with_columns(listed.otherwise(pl.lit("other files"))).group_by("source").sum()
    return counts.sort("source").rows_by_key("source", named=True, unique=True)
