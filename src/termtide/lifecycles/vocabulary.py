"""The automatic choice of the terms that stand for a field, by evidence that holds in any language.

Nothing here looks at how a term changes, which would find structure in noise.
"""

from collections import defaultdict

import numpy as np
from numpy.typing import NDArray

from termtide.concordance.strata import STRATA
from termtide.lifecycles.normalising import divide
from termtide.lifecycles.results import Floats, Labels
from termtide.terms.table import TermTable

FEW = 50
"""No rule leaves fewer terms than this: in so small a table every term is wanted."""
LEAST_COUNT = 8
SHORTLIST = 4
"""This many times the wanted number of terms are looked at closely."""
OUTSIDE_TITLE = 0.03
"""What a mention elsewhere counts for, beside one in a title."""
SMALL_PERIOD = 50
BLOCK = 50_000
BOUND = 0.6
"""The fraction of its occurrences inside longer terms from which a term is only their part."""
SELDOM_REPEATED = 0.6
"""As a fraction of the median word's repeats per document beyond chance, or of 0.5 if less."""
DATED = r"\b(?:19|20)\d\d\b"
"""A name with a year in it, such as a workshop's, has a life cycle that tells nothing."""


def most_telling(table: TermTable, rows: Labels, wanted: int) -> Labels:
    """Up to `wanted` of these rows, in the table's order."""
    terms = table.terms
    rows = _without(rows, terms["generic"].to_numpy()[rows])
    rows = _without(rows, terms["occurrences"].to_numpy()[rows] < LEAST_COUNT)
    rows = rows[np.argsort(-_prominence(table)[rows], kind="stable")[: SHORTLIST * wanted]]
    shortlist = table.take(rows)
    is_dated = shortlist.terms["term"].str.contains(DATED).to_numpy()
    return np.sort(
        _without(rows, is_dated | _is_bound(shortlist) | _is_passing(shortlist))[:wanted]
    )


def _without(rows: Labels, is_unwanted: NDArray[np.bool_]) -> Labels:
    return rows[~is_unwanted] if (~is_unwanted).sum() >= FEW else rows


def _prominence(table: TermTable) -> Floats:
    """How many documents are about each term. Those of small periods count for more, since
    otherwise the latest years of a growing field would supply every term."""
    cells, sizes = table.cells, table.periods["documents"].to_numpy()
    weights = 1 / np.sqrt(sizes + SMALL_PERIOD)
    scores = np.zeros(len(table))
    for start in range(0, len(table), BLOCK):
        block = cells.slice(start, start + BLOCK)
        mentions = block.column("titles") + OUTSIDE_TITLE * block.column(table.measure)
        running = np.concatenate([[0], np.cumsum(mentions * weights[block.period])])
        scores[start : start + BLOCK] = np.diff(running[block.starts])
    return scores if cells.column("titles").any() else scores * _clumping(table) ** 2


def _clumping(table: TermTable) -> Floats:
    """Church and Gale's residual IDF, which stands in for titles: a subject fills a few documents,
    where chance would spread as many occurrences over more."""
    texts, terms = table.stratum_documents.sum(), table.terms
    by_chance = -texts * np.expm1(-terms["occurrences"].to_numpy() / texts)
    return np.log(divide(by_chance, terms["documents"].to_numpy()).clip(1.02, 2))


def _is_bound(table: TermTable) -> NDArray[np.bool_]:
    """Whether a term mostly stands inside longer ones, like "shot" in "zero-shot", "few-shot".

    For a word its three commonest extensions on one side count, and for a phrase only one.
    """
    keys, totals = table.terms["key"].to_list(), table.terms["occurrences"].to_list()
    rows = {key: row for row, key in enumerate(keys)}
    extensions: dict[tuple[int, int], list[int]] = defaultdict(list)
    for key, total in zip(keys, totals, strict=True):
        words = key.split(" ")
        starts = (" ".join(words[:end]) for end in range(len(words) - 1, 0, -1))
        ends = (" ".join(words[start:]) for start in range(1, len(words)))
        for side, parts in enumerate((starts, ends)):
            if part := next(filter(rows.__contains__, parts), None):
                extensions[rows[part], side].append(total)
    is_bound = np.zeros(len(keys), bool)
    for (row, _), found in extensions.items():
        commonest = sorted(found)[-1 if " " in keys[row] else -3 :]
        is_bound[row] |= sum(commonest) >= BOUND * totals[row]
    return is_bound


def _is_passing(table: TermTable) -> NDArray[np.bool_]:
    """Whether a word is clearly seldom repeated. An abstract returns to its subject ("parsing"),
    but says "efficient" or "exploiting" once, even where titles are fond of them."""
    documents, occurrences = (
        table.cells.by_stratum(measure, STRATA)[:, 1:].sum(axis=1)
        for measure in ("documents", "occurrences")
    )
    texts = table.stratum_documents[:, 1:].sum() + 1
    by_chance = -texts * np.log1p(-documents / texts) - documents
    repeats = occurrences - documents
    is_word = (table.terms["words"] == 1).to_numpy() & (documents > 0)
    rates, doubt = divide(repeats - by_chance, documents), divide(np.sqrt(repeats) + 2, documents)
    usual = np.median(rates[is_word]) if is_word.any() else 0
    return is_word & (usual > 0.1) & (rates + doubt < SELDOM_REPEATED * min(usual, 0.5))
