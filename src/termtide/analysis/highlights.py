"""Which of a run's many subjects the first screen and the figures put forward."""

import polars as pl

from termtide.analysis.findings import Findings
from termtide.analysis.profiles import Profiles
from termtide.analysis.subjects import EMERGING, NAME, THEME, TOPIC, mere_words
from termtide.bursts.states import RISING
from termtide.terms import TermTable, distinct

LEADING_TOPICS = 120
FEWEST_SUBJECTS = 12
LIKELY = 0.6
"""The least probability at which a rise or a fall is called likely."""
NAMED = 4
MOST_HEADLINES = 19
HEADLINE_TOPICS = 60
SMALLEST = 0.002
"""The least part of all documents that a headline's topic has."""
MAY_LAST = 0.25
"""The least chance of lasting that a headline's emerging subject has."""
HEADINGS = ("made of", "burst", "new", "growing", "fading")


def headlines(findings: Findings, profiles: Profiles) -> pl.DataFrame:
    """The rows of `profiles.subjects` that sum up the field, each under one of `HEADINGS`."""
    subjects = profiles.subjects.with_columns(key=pl.col("keys").list.first())
    themes, events, state = (
        subjects.filter(kind="theme"),
        _events(findings, subjects),
        pl.col("state"),
    )
    chosen = subjects.clear().with_columns(heading=pl.lit(""))
    for heading, rows, count in (
        ("new", _newcomers(findings, subjects), NAMED),
        ("growing", events.filter(state.is_in(RISING)), NAMED - 1),
        ("fading", events.filter(state == "fading"), NAMED - 1),
        (
            "burst",
            events.drop_nulls("start").remove(state.is_in(RISING)),
            max(NAMED, events.height // 7),
        ),
        ("made of", themes.clear() if themes.height else _commonest(findings, subjects), 2 * NAMED),
    ):
        if rows.is_empty():
            continue
        count = min(count, max(NAMED, MOST_HEADLINES - NAMED - 1 - chosen.height))
        rows = pl.concat([chosen, rows.head(3 * count).with_columns(heading=pl.lit(heading))])
        rows = rows.unique("key", keep="first", maintain_order=True)
        new = distinct(rows, rows.height, findings.table).filter(heading=heading)
        chosen = pl.concat([chosen, new.head(count)])
    # The largest themes, and a few more that are on the move.
    is_moving = state.is_in([*RISING, "fading"])
    rank = pl.int_range(pl.len())
    is_named = (rank < NAMED + 1) | (is_moving & (is_moving.cum_sum() <= NAMED - 1))
    themes = themes.sort(~is_named, maintain_order=True).head(
        min(max(MOST_HEADLINES - chosen.height, NAMED + 1), 3 * NAMED)
    )
    themes = themes.sort("documents", descending=True, maintain_order=True)
    chosen = pl.concat([chosen, themes.with_columns(heading=pl.lit("made of"))])
    order = pl.when(heading="burst").then(in_time("start", findings))
    ongoing = profiles.bursts.filter("ongoing")["subject"].implode()
    chosen = chosen.with_columns(ongoing=pl.col("subject").is_in(ongoing))
    return chosen.sort(pl.col("heading").cast(pl.Enum(HEADINGS)), order, maintain_order=True)


def _events(findings: Findings, subjects: pl.DataFrame) -> pl.DataFrame:
    """The topics that are fit for a headline: pinned, or else strong, not tiny, named by more than
    a mere word, and not the work of one team."""
    if findings.bursts is None:
        return subjects.clear()
    topics, table = findings.bursts.topics, findings.table
    is_fit = (pl.col("topic") <= HEADLINE_TOPICS) & _is_named(topics, table)
    is_fit &= pl.col("documents") >= SMALLEST * table.stratum_documents.sum()
    if "team" in topics:
        is_fit &= pl.col("team").is_null()
    fit = topics.filter(pl.col("pinned") | is_fit).select(TOPIC)
    return subjects.join(fit, "subject", "semi", maintain_order="left")


def _newcomers(findings: Findings, subjects: pl.DataFrame) -> pl.DataFrame:
    if findings.emerging is None:
        return subjects.clear()
    is_named = _is_named(findings.emerging.subjects, findings.table)
    likely = findings.emerging.subjects.filter(pl.col("p_lasting") >= MAY_LAST, is_named)
    likely = likely.select(EMERGING)
    return subjects.join(likely, "subject", "semi", maintain_order="left")


def _is_named(rows: pl.DataFrame, table: TermTable) -> pl.Expr:
    """Whether a row's `key` is more than a mere word."""
    own = table.take(table.terms["key"].is_in(rows["key"].implode()).to_numpy())
    return ~pl.col("key").is_in(mere_words(own).implode())


def _commonest(findings: Findings, subjects: pl.DataFrame) -> pl.DataFrame:
    keys = findings.trends.top_terms.select("key").unique(maintain_order=True)
    return keys.join(subjects.filter(kind="term"), "key", maintain_order="left").select(
        subjects.columns
    )


def theme_primes(findings: Findings, leading: pl.DataFrame) -> pl.DataFrame:
    """The clearest bursts of the themes among the `headlines`, in order of time, if so few topics
    are named that there is room."""
    if findings.themes is None or (leading["heading"] == "burst").sum() > NAMED:
        return leading.clear()
    bursts = findings.themes.bursts.filter(pl.col("venue").is_null()).with_columns(THEME)
    named = bursts.join(leading["subject", "name"], "subject", maintain_order="left")
    named = named.sort("q_value", "theme", maintain_order=True).filter(
        pl.col("theme").is_first_distinct()
    )
    return named.head(NAMED - 1).sort(in_time("start", findings), "theme")


def in_time(column: str, findings: Findings) -> pl.Expr:
    """What sorts a column of periods."""
    return pl.col(column).cast(pl.Enum(findings.table.periods["period"]))


def headline_outlooks(leading: pl.DataFrame, profiles: Profiles) -> pl.DataFrame:
    """The outlook of the `headlines`, but for mere common words and for what is over or unclear."""
    alive = leading.remove(heading="made of", kind="term").remove(
        pl.col("state").is_in(["past", "too few"])
    )
    return alive.join(profiles.outlook.remove("unclear"), "subject", maintain_order="left")


def likeliest(rows: pl.DataFrame, count: int, *, rising: bool) -> pl.DataFrame:
    """The forecasts that are surest of a rise, or of a fall, if any is likely. A turn is left to
    the subject's profile, which has room to say that it is one."""
    chance = pl.col("p_rise") if rising else 1 - pl.col("p_rise")
    return (
        rows.filter(chance >= LIKELY, ~pl.any_horizontal("^(periodic|turning)$"))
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


def is_uneven(findings: Findings) -> bool:
    """Whether many documents lack an abstract or most come from a few venues, so that a change of
    sources could pass for a change in the field."""
    if findings.corpus is None:
        return False
    documents, abstracts = findings.corpus.periods["documents", "abstracts"].sum().row(0)
    leading = 0 if findings.venues is None else findings.venues["documents"].sum()
    return 0 < abstracts < 0.9 * documents or leading > 0.5 * documents


def limits_of(findings: Findings) -> list[str]:
    """The warnings, and the reasons why analyses that were asked for could not run."""
    asked = {*findings.settings.only, *(["eras"] if "lifecycles" in findings.settings.only else [])}
    reasons = [reason for name, reason in findings.skipped.items() if name in asked]
    return list(dict.fromkeys([*findings.warnings, *reasons]))
