"""Which of a run's many subjects the first screen and the figures put forward."""

import polars as pl

from termtide.analysis.findings import Findings
from termtide.analysis.profiles import Profiles
from termtide.analysis.subjects import NAME
from termtide.bursts.states import FALLING, RISING
from termtide.terms import distinct

LEADING_TOPICS = 120
FEWEST_SUBJECTS = 12
LIKELY = 0.6
"""The least probability at which a rise or a fall is called likely."""
NAMED = 4
MOST_HEADLINES = 18


def headlines(findings: Findings, profiles: Profiles) -> pl.DataFrame:
    """The rows of `profiles.subjects` that sum up the field, each under one `heading`: `made of`,
    `peaked`, `growing` or `fading`. Terms stand in where there are no topics."""
    subjects = profiles.subjects.with_columns(key=pl.col("keys").list.first())
    topics, state = subjects.filter(kind="topic"), pl.col("state")
    in_topics = topics["keys"].explode(empty_as_null=False)
    chosen = subjects.clear().with_columns(heading=pl.lit(""))

    def add(heading: str, *candidates: pl.DataFrame, count: int = NAMED) -> None:
        nonlocal chosen
        rows = next((each for each in candidates if each.height), candidates[0]).head(10 * count)
        rows = rows.with_columns(heading=pl.lit(heading))
        rows = pl.concat([chosen, rows]).unique("key", keep="first", maintain_order=True)
        new = distinct(rows, rows.height, findings.table).filter(heading=heading)
        chosen = pl.concat([chosen, new.head(count)])

    def terms(ranked: pl.DataFrame | None) -> pl.DataFrame:
        if ranked is None:
            return subjects.clear()
        keys = ranked.select("key").join(
            findings.table.terms.filter("subject"), "key", "semi", maintain_order="left"
        )
        own = subjects.filter(kind="term").remove(pl.col("key").is_in(in_topics.implode()))
        return keys.join(own, "key", maintain_order="left").select(subjects.columns)

    bursts = findings.bursts
    bursting, fading = (None, None) if bursts is None else (bursts.bursts, bursts.fading)
    add("growing", topics.filter(state.is_in(RISING)), terms(bursting).filter(state.is_in(RISING)))
    add(
        "fading",
        topics.filter(state == "fading"),
        terms(fading).filter(state.is_in(FALLING)),
        count=3,
    )
    add("peaked", topics.drop_nulls("start").remove(state.is_in(RISING)), count=NAMED + 1)
    room = max(NAMED + 1, min(MOST_HEADLINES - chosen.height, 2 * NAMED))
    add("made of", terms(findings.trends.top_terms.unique("key", maintain_order=True)), count=room)
    order = pl.col("heading").cast(pl.Enum(["made of", "peaked", "growing", "fading"]))
    start = pl.col("start").cast(pl.Enum(findings.table.periods["period"]))
    in_time = pl.when(heading="peaked").then(start)
    return chosen.sort(order, in_time, maintain_order=True)


def likeliest(rows: pl.DataFrame, count: int, *, rising: bool) -> pl.DataFrame:
    """The forecasts that are surest of a rise, or of a fall, if any is likely."""
    chance = pl.col("p_rise") if rising else 1 - pl.col("p_rise")
    return (
        rows.filter(chance >= LIKELY, chance.n_unique() > 1)
        .sort(chance, descending=True, maintain_order=True)
        .head(count)
    )


def both_ways(rows: pl.DataFrame, count: int) -> pl.DataFrame:
    """The `count` likeliest to rise, then the `count` likeliest to fall."""
    return pl.concat(likeliest(rows, count, rising=rising) for rising in (True, False))


def term_outlooks(findings: Findings, profiles: Profiles) -> pl.DataFrame:
    """The outlook of the terms that name a subject, with their `key` and `term`."""
    subjects = findings.table.terms.filter("subject").select("key", "term", "plain")
    rows = profiles.outlook.filter(pl.col("subject").str.starts_with("term:")).with_columns(
        key=NAME
    )
    rows = rows.join(subjects, on="key", maintain_order="left")
    if findings.bursts is None:
        return rows
    # A plain word whose burst is over, like "patterns", is now just a word.
    over = findings.bursts.topics.filter(~pl.col("ongoing").any().over("key"))["key"].to_list()
    return leading_topics(
        rows.remove(pl.col("plain") & pl.col("key").is_in(over)), findings.bursts.topics
    )


def leading_topics(rows: pl.DataFrame, topics: pl.DataFrame) -> pl.DataFrame:
    """The rows of terms that lead a strong topic, or all rows if few do.

    Among all terms, the extremes are often words of general prose or pieces of one phrase.
    """
    chosen = rows.join(topics.head(LEADING_TOPICS), on="key", how="semi", maintain_order="left")
    return chosen if chosen.height >= FEWEST_SUBJECTS else rows


def limits_of(findings: Findings) -> list[str]:
    """The warnings, and the reasons why analyses that were asked for could not run."""
    asked = {*findings.settings.only, *(["eras"] if "lifecycles" in findings.settings.only else [])}
    reasons = [reason for name, reason in findings.skipped.items() if name in asked]
    return list(dict.fromkeys([*findings.warnings, *reasons]))
