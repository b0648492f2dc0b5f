"""The terms that life cycles and eras start from."""

import numpy as np

from termtide.errors import NotEnoughData
from termtide.lifecycles.tuning import FEW_TERMS, LEAST_COUNT, USUAL_TERMS
from termtide.settings import LifecycleSettings
from termtide.terms.table import TermTable

FEWEST_PERIODS = 4
MOST_PERIODS = 3000
FEWEST_TERMS = 4
MOST_TERMS = 50_000
MOST_CELLS = 6_000_000


def choose_terms(table: TermTable, settings: LifecycleSettings) -> TermTable:
    """The terms to cluster and to date eras by."""
    periods = int(table.observed.sum())
    if not FEWEST_PERIODS <= periods <= MOST_PERIODS:
        remedy = "shorter" if periods < FEWEST_PERIODS else "longer"
        raise NotEnoughData(
            f"Life cycles and eras need {FEWEST_PERIODS} to {MOST_PERIODS:,} periods with "
            f"documents, and there are {periods:,}. Use {remedy} periods."
        )
    rows = np.flatnonzero((table.terms["selected"] & (table.terms["occurrences"] > 0)).to_numpy())
    wanted = settings.lifecycle_terms
    most = min(MOST_TERMS, MOST_CELLS // periods)
    if wanted != "all" and (wanted or len(rows) > most or not _is_users_list(table)):
        rows = _most_prominent(table, rows, wanted or USUAL_TERMS)
    if len(rows) < FEWEST_TERMS:
        raise NotEnoughData(
            f"Life cycles and eras need at least {FEWEST_TERMS} terms, and {len(rows)} are "
            "selected. Lower `min_documents`, or add documents."
        )
    if len(rows) > most:
        raise NotEnoughData(
            f"Life cycles and eras take at most {most:,} terms here, and {len(rows):,} are "
            "selected. Give a glossary, or a number as `lifecycle_terms`."
        )
    return table.take(rows)


def _most_prominent(table: TermTable, rows: np.ndarray, wanted: int) -> np.ndarray:
    """Nothing here looks at how a term changes, which would find structure in noise."""
    terms = table.terms
    for is_wanted in (terms["subject"], terms["occurrences"] >= LEAST_COUNT):
        kept = rows[is_wanted.to_numpy()[rows]]
        rows = kept if len(kept) >= FEW_TERMS else rows
    return np.sort(rows[np.argsort(-terms["prominence"].to_numpy()[rows], kind="stable")[:wanted]])


def _is_users_list(table: TermTable) -> bool:
    """Whether the terms come from a glossary or a ready-made table."""
    return bool(table.settings.glossary) or not table.sizes
