"""The main terms, and how often each two of them share a document."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from termtide.lifecycles import Lifecycles
from termtide.store import stage
from termtide.terms import TermTable

MOST_TERMS = 400
MOST_BURSTS = 150


@dataclass(frozen=True, eq=False)
class Network:
    terms: pl.DataFrame
    """`id` (from 1), `term`, `documents`, `occurrences` and `time` (the mean of its documents)."""
    links: pl.DataFrame
    """Two ids, `one` and `other`, and the `documents` that hold both."""


@stage()
def term_network(
    table: TermTable, lifecycles: Lifecycles | None, bursts: pl.DataFrame | None
) -> Network | None:
    """Of the strongest bursts and the commonest clustered terms, or else the commonest of all."""
    pool = table if lifecycles is None else lifecycles.table
    keys = pool.terms.filter("selected", generic=False).sort(-pl.col("documents"), "key")["key"]
    if bursts is not None:
        bursting = bursts.filter(generic=False)["key"].unique(maintain_order=True)
        keys = pl.concat([bursting.head(MOST_BURSTS), keys]).unique(maintain_order=True)
    chosen = sorted(keys.head(MOST_TERMS))
    if table.concordance is None or not chosen:
        return None
    pairs, _ = table.concordance.cooccurrence([[key] for key in chosen])
    one, other = np.nonzero(np.triu(pairs, 1))
    main = table.take_keys(chosen)
    times = main.documents @ main.times / main.documents.sum(axis=1)
    return Network(
        main.terms.select("term", "documents", "occurrences", time=times).with_row_index("id", 1),
        pl.DataFrame({"one": one + 1, "other": other + 1, "documents": pairs[one, other]}),
    )
