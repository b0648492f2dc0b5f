"""Which of a result's many rows the sentences and figures put forward."""

import numpy as np
import polars as pl

from termtide.analysis.findings import Findings
from termtide.bursts.kinship import cognates
from termtide.bursts.strength import IS_PLAIN_WORD
from termtide.forecast.result import Forecast
from termtide.topics import Bursts

LISTED_BURSTS = 200
LISTED_TOPICS = 120
FEWEST_SUBJECTS = 12
LIKELY = 0.6
"""The least probability at which a rise or a fall is called likely."""


def distinct(rows: pl.DataFrame, count: int) -> pl.DataFrame:
    """The first `count` rows of terms that are no part, extension, acronym or cognate of an
    earlier one."""
    rows, is_new = rows.head(10 * count), []
    earlier: list[set[str]] = []
    for words in map(str.split, rows["key"]):
        names = [set(words)]
        if len(words) > 1:
            names.append({"".join(word[0] for word in words)})
        is_new.append(not any(names[0] <= other or other <= names[0] for other in earlier))
        earlier += names
    is_cognate = np.tril(cognates(rows["key"].to_list())).any(axis=1)
    return rows.filter(np.array(is_new, bool) & ~is_cognate).head(count)


def at_horizon(result: Forecast, rows: pl.DataFrame) -> pl.DataFrame:
    """Those of `rows` that look as far ahead as the verdict does."""
    return rows.filter(horizon=result.horizon)


def calls_directions(rows: pl.DataFrame) -> bool:
    """A forecast without skill gives every term the same chance of a rise, which says nothing."""
    return rows["p_rise"].n_unique() > 1


def likeliest(rows: pl.DataFrame, count: int, *, rising: bool) -> pl.DataFrame:
    """The forecasts that are surest of a rise, or of a fall, if any is likely."""
    chance = pl.col("p_rise") if rising else 1 - pl.col("p_rise")
    return (
        rows.filter(chance >= LIKELY, calls_directions(rows))
        .sort(chance, descending=True, maintain_order=True)
        .head(count)
    )


def both_ways(rows: pl.DataFrame, count: int) -> pl.DataFrame:
    """The `count` likeliest to rise, then the `count` likeliest to fall."""
    return pl.concat(likeliest(rows, count, rising=rising) for rising in (True, False))


def subject_forecasts(findings: Findings, result: Forecast) -> pl.DataFrame:
    """The forecasts at the horizon, but for general prose and terms that name a year, which must
    fall."""
    generic = findings.table.terms.filter(subject=False)
    rows = at_horizon(result, result.terms).join(
        generic, on="key", how="anti", maintain_order="left"
    )
    if findings.bursts is not None:
        # A plain word whose burst is over, like "patterns", is now just a word.
        over = findings.bursts.topics.filter(~pl.col("ongoing").any().over("key"))["key"].to_list()
        rows = rows.filter(~(IS_PLAIN_WORD & pl.col("key").is_in(over)))
    return of_subjects(rows, findings.bursts)


def of_subjects(rows: pl.DataFrame, bursts: Bursts | None) -> pl.DataFrame:
    """The rows of terms that lead a strong topic, or all rows if few do.

    Among all terms, the extremes are often words of general prose or pieces of one phrase.
    """
    if bursts is None:
        return rows
    chosen = rows.join(
        bursts.topics.head(LISTED_TOPICS), on="key", how="semi", maintain_order="left"
    )
    return chosen if chosen.height >= FEWEST_SUBJECTS else rows
