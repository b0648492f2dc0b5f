"""Whole names for topics.

"Adversarial" nearly always has a content word after it, and "random fields" has one before it.
Such a term is bound: it is a piece of a name, and the texts tell how it goes on.
"""

import numpy as np
import polars as pl

from termtide.bursts.curves import spans_of
from termtide.bursts.tuning import BOUND, CONTINUED
from termtide.terms import TermTable


def name_bursts(table: TermTable, bursts: pl.DataFrame) -> pl.DataFrame:
    """For each burst, whether its term is `bound`, and its `whole` name if it is and has one.

    That is the continuation that half of the burst's documents have, or else the two commonest.
    """
    index, terms = table.concordance, table.terms.with_row_index("row")
    if index is None or bursts.is_empty():
        return bursts.select(bound=pl.col("row") < 0).with_columns(whole=pl.lit(None, pl.String))
    within = np.zeros((len(bursts), len(table.times)), bool)
    within[:, table.observed] = spans_of(bursts, table)
    uses = index.neighbours([[key] for key in bursts["key"]], within)
    # With two free uses added, a few bound ones prove nothing.
    is_bound = uses[:, 1:].max(axis=1) >= BOUND * (uses[:, 0] + 2)
    own = terms[bursts["row"]].select("number", "plain", place=pl.int_range(pl.len()))
    own = own.with_columns(before=uses[:, 1] > uses[:, 2]).filter(is_bound, pl.col("number") >= 0)
    longer = pl.concat(
        own.filter(before=before).join(
            terms.filter(~pl.col("generic"), ~pl.col("dated")).select(
                "row", "key", "folded_into", number=side
            ),
            "number",
        )
        for before, side in ((True, "without_first"), (False, "without_last"))
    )
    held = table.take(longer["row"].to_numpy()).documents * within[longer["place"]]
    part, whole = pl.col("part"), pl.coalesce("folded_into", "key")
    best = (
        longer.with_columns(part=held.sum(axis=1) / bursts["documents"].gather(longer["place"]))
        .join(terms.select("key", "term"), left_on=whole, right_on="key")
        .sort(-part, "term")
        .group_by("place", "plain")
        .agg(pl.col("term").head(2), part.head(2))
    )
    names = {
        place: phrases[0] if parts[0] >= 0.5 else _either(*phrases)
        for place, is_plain, phrases, parts in best.rows()
        if sum(parts) >= CONTINUED[is_plain]
    }
    named = pl.Series([names.get(place) for place in range(len(bursts))], dtype=pl.String)
    return pl.DataFrame({"bound": is_bound, "whole": named})


def _either(first: str, second: str = "") -> str | None:
    """Two phrases as one, if they differ in their first or their last word alone."""
    one, other = first.split(), second.split()
    if len(one) == len(other) > 1 and one[:-1] == other[:-1]:
        return f"{first}/{other[-1]}"
    if len(one) == len(other) > 1 and one[1:] == other[1:]:
        return f"{one[0]}/{second}"
    return None
