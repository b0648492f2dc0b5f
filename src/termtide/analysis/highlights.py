"""Which of a result's many rows the sentences and figures put forward."""

import polars as pl

from termtide.analysis.findings import Findings
from termtide.analysis.subjects import LISTED_TOPICS
from termtide.forecast.result import Forecast
from termtide.topics import Bursts

FEWEST_SUBJECTS = 12
LIKELY = 0.6
"""The least probability at which a rise or a fall is called likely."""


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
    """The forecasts at the horizon, of the terms that name a subject."""
    subjects = findings.table.terms.filter("subject").select("key", "plain")
    rows = at_horizon(result, result.terms).join(subjects, on="key", maintain_order="left")
    if findings.bursts is not None:
        # A plain word whose burst is over, like "patterns", is now just a word.
        over = findings.bursts.topics.filter(~pl.col("ongoing").any().over("key"))["key"].to_list()
        rows = rows.filter(~(pl.col("plain") & pl.col("key").is_in(over)))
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


def limits_of(findings: Findings) -> list[str]:
    """The warnings, and the reasons why analyses that were asked for could not run."""
    asked = {*findings.settings.only, *(["eras"] if "lifecycles" in findings.settings.only else [])}
    reasons = [reason for name, reason in findings.skipped.items() if name in asked]
    return list(dict.fromkeys([*findings.warnings, *reasons]))
