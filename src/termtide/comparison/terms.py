"""One list of terms for two corpora, each term counted by the very same words in both.

Each corpus has merged spellings and acronyms on its own evidence. Were those merges kept, two
halves of one corpus would differ wherever only one half had made a merge.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import polars as pl
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from termtide.concordance.forms import without_accents
from termtide.errors import NotEnoughData
from termtide.terms import Concordance, TermTable
from termtide.terms.counting import segment_alike
from termtide.terms.wording import plain_spelling

_PAIRS = {"key": pl.String, "target": pl.String}


def count_alike(a: TermTable, b: TermTable) -> tuple[pl.DataFrame, tuple[TermTable, TermTable]]:
    """The terms selected in either corpus, counted in both, even below the other's threshold.

    A term is kept only if its total would reach a threshold however it fell between the two.
    Otherwise the terms that fell unevenly by chance would be the very ones tested.
    """
    a, b = segment_alike(a, b)
    listed = pl.concat([table.terms.filter("selected") for table in (a, b)])
    merges = pl.concat([_merges(a, b), _merges(b, a)])
    pairs = pl.concat([merges.remove("disputed").select(*_PAIRS), *_same_spelling(a, b)])
    members = _groups(listed["key"], pairs)
    terms = (
        listed.join(members, "key")
        .sort(-pl.col("documents"), "key", "term")
        .unique("group", keep="first")
        .join(members.group_by("group").agg(members="key"), "group")
        .sort("key")
    )
    one, other = (_count(table, terms) for table in (a, b))
    terms = terms.select("key", _labels(terms, merges, (a, one), (b, other)), "generic")
    documents, occurrences = (
        one.terms[name] + other.terms[name] for name in ("documents", "occurrences")
    )
    least = (a.settings.min_documents or 1) + (b.settings.min_documents or 1) - 1
    enough = ((documents >= least) & (occurrences >= 2 * a.settings.min_occurrences - 1)).to_numpy()
    if not enough.any():
        raise NotEnoughData("No term is frequent enough to compare. Lower `min_documents`.")
    one, other = (
        replace(table, terms=table.terms.with_columns(terms["term"])).take(enough)
        for table in (one, other)
    )
    return terms.filter(enough), (one, other)


def _concordance(table: TermTable) -> Concordance:
    assert table.concordance is not None
    return table.concordance


def _merges(table: TermTable, other: TermTable) -> pl.DataFrame:
    """Each `key` that `table` counts under a `target`. That is `disputed` if it is no mere spelling
    and the `other` corpus has a use of its own for the key, as it may for an acronym."""
    merged, theirs = _concordance(table).merged, _concordance(other).rules.replacements
    rows = [(key, target) for target, keys in merged.items() for key in keys if key != target]
    pairs = pl.DataFrame(rows, _PAIRS, orient="row")
    key, target = pairs["key"], pairs["target"]
    is_known = key.is_in(other.terms["key"].implode()) | key.is_in(list(theirs))
    is_apart = key.replace(theirs) != target.replace(theirs)
    return pairs.with_columns(
        disputed=is_known & is_apart & (_spelling(key, table) != _spelling(target, table))
    )


def _same_spelling(a: TermTable, b: TermTable) -> Iterator[pl.DataFrame]:
    """The terms that one corpus spells in one way, and the other in another."""
    if a.settings.merge_variants and a.settings.word_forms != "none":
        one, other = (
            table.terms.select("key", spelling=_spelling(table.terms["key"], a)).filter(
                pl.col("spelling").is_unique()
            )
            for table in (a, b)
        )
        pairs = one.join(other.rename({"key": "target"}), "spelling").select(*_PAIRS)
        yield pairs.filter(pl.col("key") != pl.col("target"))


def _spelling(keys: pl.Series, table: TermTable) -> pl.Series:
    """Accents tell words apart, except in English."""
    is_english = table.languages[0] == "en"
    return plain_spelling(without_accents(keys) if is_english else keys, british=is_english)


def _groups(keys: pl.Series, pairs: pl.DataFrame) -> pl.DataFrame:
    """Each `key` with its `group`: those that any chain of `pairs` joins."""
    keys = pl.concat([keys, *pairs]).unique().sort()
    ends = tuple(keys.search_sorted(column).to_numpy() for column in pairs)
    links = coo_array((np.ones(pairs.height), ends), (len(keys), len(keys)))
    return pl.DataFrame({"key": keys, "group": connected_components(links, directed=False)[1]})


def _count(table: TermTable, terms: pl.DataFrame) -> TermTable:
    unmerged = replace(_concordance(table), merged={})
    whole = unmerged.count_groups(terms["members"].to_list(), terms["key"].to_list())
    totals = {name: getattr(whole, name).sum(axis=1) for name in ("documents", "occurrences")}
    return replace(whole, terms=whole.terms.with_columns(**totals))


def _labels(
    terms: pl.DataFrame, merges: pl.DataFrame, *sides: tuple[TermTable, TermTable]
) -> pl.Series:
    """A disputed key is written as in the corpus that uses it more: "AD", and not "ad"."""
    rows = terms["key"].is_in(merges.filter("disputed")["key"].implode()).arg_true()
    one, other = (
        pl.Series(_concordance(table).vocabulary.spell(terms["key"][rows]), dtype=pl.String)
        for table, _ in sides
    )
    first, second = (counted.terms["documents"][rows] for _, counted in sides)
    return terms["term"].clone().scatter(rows, one.zip_with(first >= second, other))
