"""The terms that tell a group of documents from the rest, and the name that they give it."""

from dataclasses import dataclass
from itertools import product
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from termtide.arrays import Floats
from termtide.terms import TermTable, relate
from termtide.themes.communities import Labels, sum_by_group
from termtide.themes.vectors import Sample, Sparse

SHOWN_TERMS = 10
MENTION, REPEATED = 0.15, 0.4
"""How far a document is about a term that it uses once, or more often. In its title, it is 1."""
PHRASE_BONUS = 1.55
KEYWORD_BONUS, _OFTEN = 0.5, 0.25
"""Authors know their field's names: a term gains this much if this part of the documents that
hold it have it as a keyword."""
NARROW = 0.2
"""A term in less than this part of a group names a corner of it, and counts for less."""
SECOND_NAME, COVERAGE = 0.75, 0.3
"""A phrase names a group alone if no other term has the first fraction of its score, and if the
second fraction of the group's documents hold it."""


class Division(NamedTuple):
    """Some rows of a sample, and the group of each."""

    rows: Labels
    labels: Labels


@dataclass(frozen=True, eq=False)
class Namer:
    """Describes groups of a sample's documents."""

    terms: pl.DataFrame
    """The terms that may be names, with the `merit` of each as a name, whatever it names."""
    about: Sparse
    """How far each document is about each of them."""
    table: TermTable

    def score(self, division: Division) -> tuple[Floats, Floats]:
        """How well each term describes each group, and the part of the group that holds it.

        A score grows with how much of the group is about the term, and with how much more of the
        term is in the group than chance would put there.
        """
        about, sizes = self.about[division.rows], np.bincount(division.labels)[:, None]
        inside, holders = (sum_by_group(division.labels, each) for each in (about, about.sign()))
        chance = sizes / sizes.sum()
        # Two documents' worth is added outside the group, against the luck of rare terms.
        purity = (inside / (inside.sum(axis=0) + 2) - chance) / (1 - chance).clip(1e-9)
        scores = np.sqrt(inside / sizes * purity.clip(0)) * (holders > 1)
        scores *= np.sqrt(holders / sizes / NARROW).clip(None, 1)
        return scores * self.terms["merit"].to_numpy(), holders / sizes

    def leading(self, divisions: list[Division]) -> list[pl.DataFrame]:
        """For each division, each `group`'s best terms, without repeats: their `score`, their
        `coverage` of it, and whether it is their `home`, the group that they describe best."""
        scored = [self.score(division) for division in divisions]
        ranked = [_best(scores, 5 * SHOWN_TERMS) for scores, _ in scored]
        candidates = np.unique(np.vstack(ranked))
        related, frames = relate(self.terms["key"].gather(candidates), self.table).repeats, []
        for (scores, coverage), best in zip(scored, ranked, strict=True):
            places = np.searchsorted(candidates, best)
            is_repeat = np.tril(related[places[:, :, None], places[:, None]]).any(axis=2)
            is_new = ~is_repeat & (np.take_along_axis(scores, best, axis=1) > 0)
            groups, ranks = np.nonzero(is_new & (is_new.cumsum(axis=1) <= SHOWN_TERMS))
            chosen = best[groups, ranks]
            frames.append(
                self.terms["key", "term", "plain", "column"][chosen].with_columns(
                    group=groups,
                    score=scores[groups, chosen],
                    home=scores[:, chosen].argmax(axis=0) == groups,
                    coverage=coverage[groups, chosen],
                )
            )
        return frames


def _best(scores: Floats, count: int) -> Labels:
    """The columns of each row's highest scores, without sorting the many that are far below."""
    least = np.sort(scores, axis=1)[:, -count:][:, 0]
    near = (np.flatnonzero(row >= low) for row, low in zip(scores, least, strict=True))
    ranked = zip(scores, near, strict=True)
    return np.array([own[np.argsort(-row[own], kind="stable")[:count]] for row, own in ranked])


def make_namer(sample: Sample, table: TermTable) -> Namer:
    about = sample.occurrences.copy()
    about.data = np.maximum(np.where(about.data > 1, REPEATED, MENTION), sample.titles.data)
    as_noun = (pl.col("alone") / pl.col("alone").median()).clip(None, 1).sqrt()
    as_keyword = 1 + KEYWORD_BONUS * (pl.col("keyword") / pl.col("documents") / _OFTEN).clip(0, 1)
    # Words that only hyphens join are more often an epithet ("double-blind") than a name.
    is_phrase = pl.col("compound") & ~pl.col("term").str.contains(r"^\p{Ll}+(?:-\p{Ll}+)+$")
    as_phrase = pl.when(is_phrase).then(PHRASE_BONUS).otherwise(1)
    # A glossary's terms come first, but it may have none for a theme.
    as_chosen = pl.when("selected").then(1).otherwise(0.5)
    terms = (
        sample.terms.with_row_index("column")
        .filter(~pl.any_horizontal("generic", "fragment", "dated", "ubiquitous"))
        .filter(pl.col("variant_of").is_null())
        .with_columns(merit=as_noun * as_keyword * as_phrase * as_chosen)
    )
    return Namer(terms, about[:, terms["column"].to_numpy()], table)


def name_groups(leading: pl.DataFrame, count: int) -> list[str]:
    """A different name for each group: its best term, and the next if that says too little."""
    names: list[str] = []
    ranked = by_group(leading, count)
    foremost = [row["key"] for rows in ranked for row in rows[:2]]
    for group, rows in enumerate(ranked):
        options = []
        for first in rows[:1]:
            others = [row for row in rows if not _share_a_root(row["key"], first["key"])]
            # A term that is at home elsewhere would point to that other group.
            others.sort(key=lambda row: not row["home"])
            options = [f"{first['term']} & {other['term']}" for other in others]
            is_close = others and others[0]["score"] >= SECOND_NAME * first["score"]
            is_own = foremost.count(first["key"]) == 1
            is_whole = is_own and not first["plain"] and first["coverage"] >= COVERAGE
            options.insert(0 if is_whole and not is_close else len(options), first["term"])
        names.append(next((one for one in options if one not in names), f"group {group + 1}"))
    return names


def by_group(leading: pl.DataFrame, count: int) -> list[list[dict[str, Any]]]:
    rows = leading.rows_by_key("group", named=True)
    return [rows.get(group, []) for group in range(count)]


def _share_a_root(one: str, other: str) -> bool:
    """As "economy" and "economic growth" do, or "wreck" and "shipwreck"."""
    pairs = (sorted(pair, key=len) for pair in product(one.split(), other.split()))
    return any(
        long.startswith(short[:6]) or long.endswith(short)
        for short, long in pairs
        if len(short.encode()) > 2 or short == long
    )
