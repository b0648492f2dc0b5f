"""Whole names for topics.

"Adversarial" nearly always has a content word after it, and "random fields" has one before it.
Such a term is bound: it is a piece of a name, and the texts tell how it goes on.
"""

import numpy as np
import polars as pl

from termtide.arrays import Ints, Mask
from termtide.bursts.curves import spans_of
from termtide.bursts.tuning import BOUND, CONTINUED
from termtide.terms import TermTable


def name_bursts(table: TermTable, bursts: pl.DataFrame) -> pl.DataFrame:
    """For each burst, whether its term is `bound`, and its `whole` name if it is and has one."""
    return read_names(table, bursts, len(bursts))["bound", "whole"]


def read_names(table: TermTable, bursts: pl.DataFrame, most: int) -> pl.DataFrame:
    """`name_bursts`, whether the term is `open` at its end, and the documents that have it or its
    whole name as a `keyword`.

    The whole name is the continuation that half of the burst's documents have, or else the two
    commonest. Terms beyond the first `most` are taken to be whole.
    """
    within = np.zeros((len(bursts), len(table.times)), bool)
    within[:, table.observed] = spans_of(bursts, table)
    uses = np.zeros((len(bursts), 3), np.int64)
    uses[:most] = _neighbours(table, bursts["key"][:most], within[:most])
    before, after = _are_bound(uses)
    own = table.terms["term", "number", "plain", "words", "keyword"][bursts["row"]].with_columns(
        place=pl.int_range(pl.len()),
        documents=bursts["documents"],
        bound=before | after,
        open=after,
        before=uses[:, 1] > uses[:, 2],
    )
    found = _continuations(table, own.filter("bound", pl.col("number") >= 0), within)
    names: list[str | None] = [None] * len(own)
    keyword = own["keyword"].to_numpy(writable=True)
    for place, terms, parts, keywords in found.rows():
        term, plain, words, is_before = own["term", "plain", "words", "before"].row(place)
        # "Eastern Iberia" needs no completing, and "Tel Dor/Aviv" would complete nothing.
        is_word = is_before or (plain and term.islower()) or all(map(str.istitle, terms))
        # A phrase that lacks its start is mostly a name already, as "regression models" is.
        kind = ("word" if is_word else "name") if words == 1 else "name" if is_before else "phrase"
        name = terms[0] if parts[0] >= 0.5 else _either(*terms)
        if kind == "phrase" and not name and parts[0] >= CONTINUED[kind]:
            name = terms[0]
        if name and sum(parts) >= CONTINUED[kind]:
            names[place], keyword[place] = name, keyword[place] + keywords
    whole = pl.Series(names, dtype=pl.String)
    return own.select("bound", "open", whole=whole, keyword=keyword)


def _neighbours(table: TermTable, keys: pl.Series, within: Mask) -> Ints:
    if table.concordance is None or keys.is_empty():
        return np.zeros((len(keys), 3), np.int64)
    return table.concordance.neighbours([[key] for key in keys], within)


def _are_bound(uses: Ints) -> Mask:
    """Before, and after. With two free uses added, a few bound ones prove nothing."""
    return BOUND * (uses[:, 0] + 2) <= uses[:, 1:].T


def _continuations(table: TermTable, pieces: pl.DataFrame, within: Mask) -> pl.DataFrame:
    """For each piece's `place`, the two commonest phrases that complete it, the `part` of its
    documents that each has, and the documents that have them as a `keyword`."""
    terms = table.terms.lazy().with_row_index("row")
    phrases = terms.filter(~pl.col("generic"), ~pl.col("dated"))
    longer = (
        pl.concat(
            pieces.lazy()
            .filter(before=before)
            .select("place", "number", "documents", "before")
            .join(
                phrases.select("row", key=pl.coalesce("folded_into", "key"), number=side), "number"
            )
            for before, side in ((True, "without_first"), (False, "without_last"))
        )
        .join(terms.select("key", "term", "keyword"), "key")
        .collect()
    )
    held = table.cells.take(longer["row"].to_numpy()).by_period("documents", len(table.times))
    part = pl.Series((held * within[longer["place"]]).sum(axis=1)) / longer["documents"]
    longer = longer.with_columns(part=part).filter(part >= CONTINUED["phrase"] / 4)
    # "Few-shot text" is only another piece.
    goes_on = _are_bound(_neighbours(table, longer["key"], within[longer["place"]]))[1]
    whole = longer.filter(pl.col("before") | ~pl.Series(goes_on)).sort(-pl.col("part"), "term")
    return whole.group_by("place").agg(
        pl.col("term", "part").head(2), pl.col("keyword").head(2).sum()
    )


def _either(first: str, second: str = "") -> str | None:
    """Two phrases as one, if they differ in their first or their last word alone."""
    one, other = first.split(), second.split()
    if len(one) == len(other) > 1 and one[:-1] == other[:-1]:
        return f"{first}/{other[-1]}"
    if len(one) == len(other) > 1 and one[1:] == other[1:]:
        return f"{one[0]}/{second}"
    return None
