"""The table as it stood at past periods, and what became of its terms.

Nothing that a forecast uses may depend on later periods: not the counts, the selection, the
exposure, the sample of terms or the random split. Every such choice is made in this file.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
import polars as pl

from termtide.cleaning.fingerprints import fingerprint
from termtide.forecast import constants
from termtide.forecast.constants import LAGS, RECENT
from termtide.forecast.context import Documents
from termtide.forecast.features import View
from termtide.forecast.window import Mask, Rows, Values, Window
from termtide.settings import ForecastSettings
from termtide.terms import TermTable
from termtide.terms.coverage import find_sources
from termtide.workers import Workers

_BATCH = 4
"""The origins whose documents are listed at once, since such a list is bulky."""
_BLOCK = 20_000


class Split(NamedTuple):
    """A view that lacks some of the origin's documents, and its terms' shares in those.

    A rise is judged against these shares, so a count that was high by chance cannot pass for a
    foreseen fall.
    """

    view: View
    held_out: Values


class _Mix(NamedTuple):
    """The exposure per document of some rows, from a first period on, as known at one time."""

    rows: Rows
    first: int
    weights: Values

    def of(self, rows: Rows, period: int) -> Values:
        return self.weights[np.searchsorted(self.rows, rows), period - self.first]


class _Plan(NamedTuple):
    """The rows that are needed at an origin."""

    sample: Rows
    """Those that are followed, if they are selected and frequent enough."""
    read: Rows
    """The sample, and the words of its context."""
    longer: Rows
    """The phrases into which terms of the sample may fold."""
    minimum: int
    """The recent documents that make a row frequent enough."""


@dataclass(frozen=True, eq=False)
class History:
    """Views of a table, by the index of their origin. That of the last has every term."""

    table: TermTable
    views: dict[int, View]
    splits: dict[int, Split]
    mixes: dict[int, _Mix]

    @classmethod
    def of(
        cls,
        table: TermTable,
        origins: Sequence[int],
        settings: ForecastSettings,
        known: Mask | None = None,
    ) -> Self:
        """The history at these origins, of which the last is the last complete period.

        For a table of topics or themes, `known` says which of them stood at each period.
        """
        plans = (
            _plan(table, origins, settings)
            if known is None
            else _plan_subjects(known, origins, settings)
        )
        documents = list(map(_read_documents(table, plans).get, origins))
        seen = Workers(settings.threads).map(
            _look, origins, documents, table=table, plans=plans, settings=settings
        )
        return cls(table, *(dict(zip(origins, s, strict=True)) for s in zip(*seen, strict=True)))

    def outcome(self, view: View, horizon: int) -> tuple[Values, Values]:
        """The terms' counts in a later period, and their exposure in the origin's mix."""
        period, window = view.origin + horizon, view.window
        # The model learns from the nearer outcomes, so those must be as they were known then.
        mix = self.mixes[period if horizon <= LAGS else max(self.mixes)]
        change = mix.of(view.rows, period) / mix.of(view.rows, view.origin)
        weights = (
            change * window.exposure[:, -1] / (window.sizes[-1] * window.kept * window.season(0))
        )
        counts = self.table.documents[view.rows, period].astype(np.float64)
        return counts, weights * self.table.periods["documents"][period]

    def rose(self, origin: int, horizon: int) -> Mask:
        """Whether each term of an origin's split stood higher later than in its held-out part."""
        view, held_out = self.splits[origin]
        return np.divide(*self.outcome(view, horizon)) > held_out


def _plan(table: TermTable, origins: Sequence[int], settings: ForecastSettings) -> dict[int, _Plan]:
    minimum, most = settings.forecast_min_documents, constants.SAMPLE
    # Half of the origin's documents could make a term of half the minimum look frequent.
    rows = np.flatnonzero(2 * table.terms["documents"].to_numpy() >= minimum)
    terms, observed = table.terms[rows], np.flatnonzero(table.observed)
    # Lots look random but depend on the key alone. A glossary's terms are always followed.
    seeds = pl.repeat(settings.seed, len(rows), eager=True)
    lots = fingerprint(terms["key"], seeds).to_numpy() * ~terms["glossary"].to_numpy()
    is_word, number = terms["words"].to_numpy() == 1, terms["number"].to_numpy()
    parts, plans = terms.select("without_first", "without_last").to_numpy(), {}
    for origin in origins:
        recent = table.documents[rows[:, None], observed[observed <= origin][-RECENT:]].sum(axis=1)
        sample = frequent = 2 * recent >= minimum
        certain = lots[recent >= max(minimum, table.settings.min_documents or 0)]
        if origin == origins[-1]:
            sample = recent >= minimum
        elif len(certain) > most:
            sample = frequent & (lots <= np.partition(certain, most - 1)[most - 1])
        read, words = sample.copy(), np.flatnonzero(is_word & frequent)
        read[words[np.argsort(-recent[words], stable=True)[: constants.CONTEXT_WORDS]]] = True
        longer = frequent & np.isin(parts, number[sample], kind="table").any(axis=1)
        plans[origin] = _Plan(rows[sample], rows[read], rows[longer], minimum)
    return plans


def _plan_subjects(
    known: Mask, origins: Sequence[int], settings: ForecastSettings
) -> dict[int, _Plan]:
    """Every subject is forecast, but the model is fitted and tested on the larger ones."""
    rows, minimum = (
        np.arange(len(known)),
        min(settings.forecast_min_documents, constants.SUBJECT_MINIMUM),
    )
    plans = {at: _Plan(rows[known[:, at]], rows, rows[:0], minimum) for at in origins}
    return plans | {origins[-1]: _Plan(rows, rows, rows[:0], 0)}


def _union(*parts: Rows) -> Rows:
    return np.flatnonzero(np.bincount(np.concatenate(parts)))


def _read_documents(table: TermTable, plans: dict[int, _Plan]) -> dict[int, Documents]:
    """A sample of each origin's documents, with the rows that are read."""
    # Rows without a number, such as topics, are not phrases that the concordance could find.
    if table.concordance is None or not (table.terms["number"] >= 0).any():
        return {}
    *past, last = plans
    documents, venues = {}, find_sources(table.concordance.corpus)[1]
    for origins in [*(past[at : at + _BATCH] for at in range(0, len(past), _BATCH)), [last]]:
        rows = _union(*(plans[origin].read for origin in origins)).astype(np.int32)
        if not len(rows):
            continue
        groups = [(key,) for key in table.terms["key"].gather(rows)]
        at_most = constants.LAST_DOCUMENTS if last in origins else constants.PAST_DOCUMENTS
        pairs = table.concordance.holdings(groups, at_most, origins).drop("occurrences")
        for (origin,), part in pairs.partition_by("period", as_dict=True).items():
            documents[origin] = Documents.of(part, rows, len(table), venues)
    return documents


def _look(
    origin: int,
    documents: Documents | None,
    *,
    table: TermTable,
    plans: dict[int, _Plan],
    settings: ForecastSettings,
) -> tuple[View, Split | None, _Mix]:
    """All that is known at one origin. The last has no future to test a split against."""
    plan, is_last = plans[origin], origin == max(plans)
    first = min(plans) if is_last else max(0, origin - LAGS)
    rows = _union(plan.read, *(plans[at].sample for at in plans if first <= at < origin))
    windows, weights, facts = [], [], []
    for past in _pasts(table, origin, rows, plan, is_last):
        sizes = np.maximum(past.periods["documents"].to_numpy()[first:], 1)
        windows.append(Window.of(past))
        weights.append(past.document_exposure[:, first:] / sizes)
        facts.append(past.terms.select("documents", "occurrences", "selected"))
    mix, window = _Mix(rows, first, np.concatenate(weights)), Window.stack(windows)
    del windows, weights
    *totals, is_selected = (column.to_numpy() for column in pl.concat(facts))
    if not plan.minimum:
        is_selected = np.ones(len(rows), bool)
    # Whether the table has a row at all for a rare term depends on the future.
    is_read = np.isin(rows, plan.read, kind="table") & (
        table.settings.is_frequent(*totals) | is_selected
    )
    is_followed = (np.isin(rows, plan.sample, kind="table") & is_selected)[is_read]
    rows, window = rows[is_read], window.take(is_read)
    if documents is not None:
        documents = Documents(documents.held[:, rows].astype(np.float64), documents.venue)
        holding = np.flatnonzero(np.diff(documents.held.indptr))
        documents = documents.take(holding) if len(holding) > 1 else None

    def see(window: Window, documents: Documents | None, chosen: Mask) -> View:
        return View.of(origin, rows, window, chosen & (window.recent >= plan.minimum), documents)

    view, rng = see(window, documents, is_followed), np.random.default_rng([settings.seed, origin])
    if is_last:
        return view, None, mix
    if documents is None:
        held, fraction = rng.binomial(window.counts[:, -1].astype(np.int64), 0.5), 0.5
    else:
        half = documents.take(np.flatnonzero(rng.permutation(len(documents.venue)) % 2 == 0))
        held, documents = (documents.counts - half.counts).astype(np.int64), half
        fraction = held.sum() / window.counts[:, -1].sum()
    # That a periodic term rises with its season is no news.
    part = see(window.without(held, fraction), documents, is_followed & ~window.is_periodic)
    shares = held / window.exposure[:, -1]
    return view, Split(part, shares[np.searchsorted(rows, part.rows)] / fraction), mix


def _pasts(
    table: TermTable, origin: int, rows: Rows, plan: _Plan, is_last: bool
) -> Iterator[TermTable]:
    """The table of these rows as it stood at the origin, in one or more blocks."""
    label = table.periods["period"][origin]
    if not is_last:
        kept = _union(rows, plan.longer)
        yield table.take(kept).until(label).take(np.searchsorted(kept, rows))
        return
    # These rows may be most of the table. They keep its selection, since nothing tests them.
    for block in map(table.take, np.array_split(rows, len(rows) // _BLOCK + 1)):
        is_whole = origin + 1 == table.periods.height
        yield block if is_whole else replace(block.until(label), terms=block.terms)
