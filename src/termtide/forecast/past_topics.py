"""The topics that a reader would have been shown at past origins.

Today's topics were picked and put together knowing what became of them, so a test on their past
would follow winners. Their forecasts are tested on these instead, which a quick likeness of the
search for bursts forms from each origin's own past.
"""

import numpy as np

from termtide.arrays import Ints, Mask
from termtide.forecast.constants import PAST_TOPICS, RECENT, SUBJECT_MINIMUM, WITHIN
from termtide.forecast.context import against_the_past
from termtide.forecast.history import lags_from, recent_documents
from termtide.forecast.window import Clock
from termtide.terms import TermTable

_EVIDENCE, _RATIO = 8.0, 2.0
"""A burst's least log-likelihood ratio, and the least factor by which it rises."""
_SPANS = (0, RECENT), (RECENT, 5 * RECENT)
"""The steps before an origin that may be a burst, and those that they are set against."""
_DOCUMENTS = 1000
"""Of each period, that are read to see which terms go together."""


def past_topics(table: TermTable, origins: Ints) -> tuple[TermTable, Mask]:
    """The counts of these topics, and by origin and topic, whether it stood then."""
    terms = _strongest(table, origins)
    rows, place = np.unique(np.concatenate(terms), return_inverse=True)
    places = np.split(place, np.cumsum([len(each) for each in terms])[:-1])
    if table.concordance is None or not len(rows):
        return table.take(rows), np.array([np.isin(rows, each) for each in terms])
    keys, standing = table.terms["key"].gather(rows).to_list(), []
    numbers: dict[tuple[str, ...], int] = {}
    pairs = table.concordance.holdings([[key] for key in keys], _DOCUMENTS, origins.tolist())
    group, record, period = (pairs[name].to_numpy() for name in ("group", "record", "period"))
    for at, own in enumerate(places):
        column = np.full(len(rows), -1)
        column[own] = np.arange(len(own))
        is_recent = (origins[max(at - RECENT + 1, 0)] <= period) & (period <= origins[at])
        kept = is_recent & (column[group] >= 0)
        document = np.cumsum(np.diff(record[kept], prepend=-1) > 0)
        held = np.zeros((document.max(initial=0) + 1, len(own)), np.float32)
        held[document, column[group[kept]]] = 1
        shared = held.T @ held
        # A term joins the strongest that is in most of its documents.
        is_within = shared >= WITHIN * (shared.diagonal()[:, None] + 1)
        np.fill_diagonal(is_within, True)
        topics: dict[int, list[str]] = {}
        homes: list[int] = []
        for term, row in enumerate(is_within):
            homes.append(homes[first] if (first := int(row.argmax())) < term else term)
            topics.setdefault(homes[-1], []).append(keys[own[term]])
        groups = (tuple(sorted(each)) for each in topics.values())
        standing.append([numbers.setdefault(each, len(numbers)) for each in groups])
    topic_table = table.concordance.tabulate(list(numbers), list(map(str, numbers.values())))
    return topic_table, np.array([np.isin(range(len(numbers)), each) for each in standing])


def _strongest(table: TermTable, origins: Ints) -> list[Ints]:
    """For each origin, the terms still in use that had burst most strongly by then."""
    rows = np.flatnonzero(table.terms["subject"] & (table.terms["documents"] >= SUBJECT_MINIMUM))
    is_used = recent_documents(table, rows, origins) >= SUBJECT_MINIMUM
    rows, is_used = rows[is_used.any(axis=0)], is_used[:, is_used.any(axis=0)]
    lags = lags_from(Clock.of(table), origins)
    late, early = (((first <= lags) & (lags < stop)).astype(float) for first, stop in _SPANS)
    seen, expected = against_the_past(table, rows, "documents", late, early)
    # What is expected is itself uncertain, and more so if the earlier periods were small.
    sizes = table.periods["documents"].to_numpy()
    worth = (late @ sizes / (early @ sizes + 1e-9))[:, None]
    expected = expected + np.sqrt(expected * worth) + 2 * worth
    evidence = seen * np.log(seen.clip(1) / expected) - seen + expected
    strength = np.maximum.accumulate(evidence * (seen >= _RATIO * expected)) * is_used
    found = ((np.flatnonzero(each >= _EVIDENCE), each) for each in strength)
    return [rows[at[np.argsort(-each[at], stable=True)[:PAST_TOPICS]]] for at, each in found]
