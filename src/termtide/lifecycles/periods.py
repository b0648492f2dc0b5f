"""What each period's counts are out of, and which periods can be relied on."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from termtide.arrays import Floats, Mask
from termtide.errors import InputError
from termtide.lifecycles.arrays import divide
from termtide.lifecycles.choosing import choose_terms
from termtide.lifecycles.counts import Counts
from termtide.lifecycles.tuning import LEFT_BY_VENUES, THIN
from termtide.settings import LifecycleSettings
from termtide.store import stage
from termtide.terms.coverage import Coverage
from termtide.terms.smoothing import estimate_shares
from termtide.terms.table import TermTable


class Observed(NamedTuple):
    """The counts of the periods that have documents, over three exposures."""

    plain: Counts
    """Allowing for the length of texts alone."""
    fitted: Counts
    """Also for each venue's liking for each term. That is right on average, but its error for a
    venue is the same in all that venue's periods, which could pass for history."""
    cautious: Counts
    """Giving venues all the credit that they can take, which leaves no false history."""

    def for_curves(self) -> Counts:
        """Fitted where the mix of venues explains most of a term's change, and otherwise plain.

        A new subject founds venues of its own, and to allow for those would blur its rise.
        """
        is_coverage = _change(self.fitted) < LEFT_BY_VENUES * _change(self.plain)
        exposure = np.where(is_coverage[:, None], self.fitted.exposure, self.plain.exposure)
        return replace(self.plain, exposure=exposure)


@stage(ignoring=("clusters", "eras"))
def observe_terms(table: TermTable, settings: LifecycleSettings) -> tuple[TermTable, Observed]:
    """The chosen terms and their counts, with all exposures alike unless `allow_for_coverage`."""
    table = choose_terms(table, settings)
    seen = table.observed
    times = table.times[seen] if settings.time_axis == "real" else np.arange(1.0, seen.sum() + 1)
    if not (np.diff(times) > 0).all():
        raise InputError("The periods' times must increase. Put the columns in order of time.")
    plain = Counts(table.counts[:, seen].astype(np.float64), table.exposure[:, seen], times)
    if not settings.allow_for_coverage:
        return table, Observed(plain, plain, plain)
    by_rate, fitted = Coverage.of(table).exposures()
    link = divide(_linked_by_titles(table, plain), plain.exposure)
    exposures = table.exposure, fitted, by_rate
    return table, Observed(*(replace(plain, exposure=each[:, seen] * link) for each in exposures))


def _change(data: Counts) -> Floats:
    """The deviance of each term's smooth curve from a constant share."""
    shares = np.nan_to_num(estimate_shares(data.counts, data.exposure, data.times)[0])
    ratios = (shares / data.levels).clip(1e-9)
    return (data.exposure * data.levels * (ratios * np.log(ratios) - ratios + 1)).sum(axis=1)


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


def solid_periods(table: TermTable, settings: LifecycleSettings) -> Mask:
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
