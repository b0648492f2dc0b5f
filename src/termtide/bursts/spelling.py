"""When a journal turns from "generalised" to "generalized", no subject has come or gone."""

from dataclasses import replace

import numpy as np
import polars as pl

from termtide.arrays import Mask
from termtide.bursts.curves import Curves
from termtide.terms import TermTable


def flag_respelt(
    table: TermTable, some: TermTable, high: Mask, low: Mask, min_ratio: float
) -> TermTable:
    """`some` of the table, flagged `generic` where another spelling makes up most of the change."""
    terms = table.terms.select("key", "variant_of", "documents")
    variants = terms.drop_nulls().sort("documents", "key")
    known = set(terms["key"].filter(terms["key"].is_in(variants["variant_of"].implode())))
    pairs = [pair for pair in variants["key", "variant_of"].rows() if pair[1] in known]
    others = dict(pairs) | {usual: rare for rare, usual in pairs}
    paired = np.flatnonzero(some.terms["key"].is_in(list(others)))
    if not len(paired):
        return some
    other = table.rows_of([others[key] for key in some.terms["key"].gather(paired)])

    both, high, low = Curves.of(some.take(paired)), high[paired], low[paired]
    alone = both.share(high) / both.share(low, extra=0.5)
    both.counts[:] += Curves.of(table.take(other)).counts
    respelt = np.zeros(len(some), bool)
    needed = np.maximum(min_ratio, np.minimum(np.sqrt(alone), 4))
    respelt[paired] = both.share(high) < needed * both.share(low)
    return replace(some, terms=some.terms.with_columns(some.terms["generic"] | pl.Series(respelt)))
