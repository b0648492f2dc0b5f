"""Kleinberg's (2002) two-state model for batches of documents."""

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from termtide.arrays import Floats, Mask
from termtide.bursts.curves import observed
from termtide.settings import BurstSettings
from termtide.terms import TermTable


def kleinberg(
    counts: ArrayLike, documents: ArrayLike, ratio: float = 2.0, cost: float = 1.0
) -> pl.DataFrame:
    """The bursts in a matrix of terms by periods: `row`, `start`, `stop` (past the end), `weight`.

    The bursting state expects `ratio` times a term's overall share of `documents`, and entering it
    costs `cost` · ln(periods). A burst's weight is the binomial cost that it saves.
    """
    held, batch = np.atleast_2d(counts).astype(np.float64), np.asarray(documents, np.float64)
    base = held.sum(axis=1, keepdims=True) / batch.sum()
    possible = (base > 0) & (ratio * base < 1)
    base = np.where(possible, base, 0.0)
    missed = np.log1p(-ratio * base) - np.log1p(-base)
    savings = np.where(possible, held * np.log(ratio) + (batch - held) * missed, -1.0)
    states = _viterbi(savings, cost * np.log(len(batch)))

    edges = np.diff(states.astype(np.int8), axis=1, prepend=0, append=0)
    (rows, starts), (_, stops) = np.nonzero(edges > 0), np.nonzero(edges < 0)
    saved = np.cumsum(np.pad(savings, ((0, 0), (1, 0))), axis=1)
    weights = saved[rows, stops] - saved[rows, starts]
    return pl.DataFrame({"row": rows, "start": starts, "stop": stops, "weight": weights})


def kleinberg_bursts(table: TermTable, settings: BurstSettings) -> pl.DataFrame:
    """Every run of the bursting state, with its weight as its strength."""
    documents = table.periods["documents"].to_numpy()[table.observed]
    counts = observed(table, table.documents)
    found = kleinberg(counts, documents, settings.kleinberg_ratio, settings.kleinberg_cost)
    return found.rename({"weight": "strength"})


def _viterbi(savings: Floats, entry: float) -> Mask:
    """The states that save most. With two states, only the lead of the best path that ends high
    over the best that ends low needs to be carried."""
    leads = np.empty(savings.shape[::-1])
    lead = np.full(len(savings), -entry)
    for period, saving in enumerate(savings.T):
        lead = leads[period] = np.clip(lead, -entry, 0) + saving
    states = np.empty(leads.shape, bool)
    high = np.zeros(len(savings), bool)
    for period in reversed(range(len(leads))):
        high = states[period] = leads[period] > np.where(high, -entry, 0)
    return states.T
