"""What each period's counts are out of, and which periods can be relied on."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from termtide.errors import InputError
from termtide.lifecycles.arrays import Floats, divide
from termtide.lifecycles.counts import Counts
from termtide.lifecycles.tuning import THIN
from termtide.settings import LifecycleSettings
from termtide.terms.coverage import Coverage
from termtide.terms.table import TermTable


def observed_counts(table: TermTable, settings: LifecycleSettings) -> tuple[Counts, Counts]:
    """The counts of the periods that have documents, over a likely and over a cautious exposure.

    The likely one fits each venue's liking for a term, and is right on average. But its error for a
    venue is the same in all that venue's periods, which could pass for history. So whether there is
    any history is asked of the cautious one, which gives venues all the credit that they can take.
    """
    seen = table.observed
    times = table.times[seen] if settings.time_axis == "real" else np.arange(1.0, seen.sum() + 1)
    if not (np.diff(times) > 0).all():
        raise InputError("The periods' times must increase. Put the columns in order of time.")
    plain = Counts(table.counts[:, seen].astype(np.float64), table.exposure[:, seen], times)
    if not settings.allow_for_coverage:
        return plain, plain
    by_rate, fitted = (exposure[:, seen] for exposure in Coverage.of(table).exposures())
    link = divide(_linked_by_titles(table, plain), plain.exposure)
    return replace(plain, exposure=fitted * link), replace(plain, exposure=by_rate * link)


def _linked_by_titles(table: TermTable, plain: Counts) -> Floats:
    """The exposure if a title without an abstract holds a term as often as all titles do.

    The table's own exposure learns that rate from the few such titles in mixed periods. Its errors
    then set the periods without abstracts apart from the rest.
    """
    sizes = table.stratum_documents[table.observed]
    alone, others = sizes[:, 0], sizes[:, 1:].sum(axis=1)
    if table.measure != "documents" or not (alone.any() and others.any()):
        return plain.exposure
    titles = table.terms["titles"].fill_null(0).to_numpy().clip(0.5)[:, None]
    totals = plain.totals[:, None]
    in_titles = titles * alone / sizes.sum()
    rest = plain.exposure * divide(others, others + alone * titles / totals)
    rest *= divide(totals - in_titles.sum(axis=1, keepdims=True), rest.sum(axis=1, keepdims=True))
    return (in_titles + rest) / plain.levels


def solid_periods(table: TermTable, settings: LifecycleSettings) -> NDArray[np.bool_]:
    """Which of the periods with documents may set a peak or make an era.

    Unfinished ones may not, nor small ones at either end, as long as they hold less than the square
    root of all documents between them. If that leaves under three, all may.
    """
    periods = table.periods.filter(table.observed)
    sizes = periods["documents"].to_numpy()
    to_an_end = np.minimum(sizes.cumsum(), sizes[::-1].cumsum()[::-1])
    is_large = (to_an_end >= np.sqrt(sizes.sum())) | (sizes >= THIN * sizes.mean())
    is_within = np.minimum(is_large.cumsum(), is_large[::-1].cumsum()[::-1]) > 0
    solid = is_within & ~periods["partial"].to_numpy()
    return solid | (not settings.allow_for_coverage or solid.sum() < 3)


def in_all_periods(matrix: Floats, table: TermTable) -> Floats:
    """A matrix of the periods that have documents, with NaN for the others."""
    spread = np.full((len(matrix), len(table.observed)), np.nan)
    spread[:, table.observed] = matrix
    return spread
