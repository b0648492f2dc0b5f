"""Allowing for the mix of venues, which changes as a database starts or stops covering them.

A term's count in a venue and a period is taken to be `level[period] * affinity[venue]` times the
documents there, weighted by their length as in `exposure`. What is left in the levels is history.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from termtide.arrays import Floats, Ints, Mask
from termtide.compiling import Array, at, kernel
from termtide.concordance.cells import Cells
from termtide.concordance.matching import Matcher
from termtide.concordance.strata import STRATA
from termtide.concordance.tally import Counts, Tally
from termtide.concordance.tokens import TokenShard
from termtide.corpus import Corpus
from termtide.corpus.venues import fold_venues
from termtide.store import stage
from termtide.terms.exposure import stratum_rates
from termtide.terms.table import TermTable

FEWEST = 20
"""Venues with fewer documents are pooled: there is nothing to compare within them."""
MOST = 2000
OTHERS = "(small venues)"
_ROUNDS = 20


@stage()
def place_venues(corpus: Corpus) -> tuple[list[str], NDArray[np.uint16]]:
    """The venues that are told apart, after the pooled ones, and each record's place among them.

    A venue is tied to its time if it has its years to itself, as a president has, or lasts one
    period. Where most documents are in such venues, they only name the time, and are pooled too.
    """
    records = corpus.metadata("venue", "year")
    records = records.with_columns(
        fold_venues(records["venue"]), pl.col("year").fill_null("period")
    )
    tied, documents = pl.col("tied"), pl.col("documents")
    venues = (
        records.with_columns(part=pl.len().over("venue", "year") / pl.len().over("year"))
        .drop_nulls("venue")
        .group_by("venue")
        .agg(documents=pl.len(), tied=(pl.median("part") > 0.9) | (pl.n_unique("period") == 1))
        .filter(documents >= FEWEST)
        .filter(~tied | (documents.dot(tied) <= documents.sum() / 2))
        .sort(documents, "venue", descending=[True, False])
        .head(MOST)["venue"]
    )
    places = np.zeros(corpus.summary.read, np.uint16)
    numbers = range(1, len(venues) + 1)
    places[records["record"]] = records["venue"].replace_strict(venues, numbers, default=0)
    return [OTHERS, *venues], places


@dataclass(frozen=True, eq=False)
class Coverage:
    """Some terms' documents by venue. With one venue, there is nothing to allow for."""

    table: TermTable
    venues: list[str]
    counts: Cells
    """As the table's cells, with venues in the place of periods."""
    sizes: Ints
    """Rows of venue, period, stratum and documents, in that order."""

    @classmethod
    def of(cls, table: TermTable) -> Self:
        """Count the table's terms in one pass, if it has its documents."""
        concordance, nothing = table.concordance, np.empty((0, 4), np.int64)
        if concordance is None or table.measure != "documents" or not len(table):
            return cls(table, [OTHERS], table.cells, nothing)
        venues, places = place_venues(concordance.corpus)
        if len(venues) == 1:
            return cls(table, venues, table.cells, nothing)
        matcher = concordance.matcher([[key] for key in table.terms["key"]])
        tally, cells = Tally(table.settings.threads), []
        for counts, more in concordance.workers.map(
            _count, concordance.shards, matcher=matcher, places=places, end=len(table.times)
        ):
            tally.add(counts, len(table))
            cells.append(more)
        distinct, documents = np.unique(np.concatenate(cells), return_counts=True)
        sizes = np.column_stack([distinct >> 32, *divmod(distinct % 2**32, STRATA), documents])
        return cls(table, venues, tally.drain(np.arange(len(table)), tally.totals()), sizes)

    def take(self, rows: Ints) -> Self:
        return replace(self, table=self.table.take(rows), counts=self.counts.take(rows))

    def exposures(self) -> tuple[Floats, Floats]:
        """What the counts are out of, given each venue's overall rate and given its affinity.

        The first gives venues all the credit that they can take, so it leaves no false history but
        weakens the true. The second is fitted beside the levels: right on average, but noisier.
        """
        table = self.table
        if len(self.venues) == 1:
            return table.exposure, table.exposure
        starts = np.searchsorted(self.sizes[:, 0], np.arange(len(self.venues) + 1))
        mixes, levels = np.zeros((2, *table.documents.shape)), np.ones(table.documents.shape)
        known = table.documents, self._by_venue, self._rates, np.array(self.sizes), starts
        term, venues = np.nonzero(self._by_venue)
        used = venues.copy(), np.searchsorted(term, np.arange(len(table) + 1))
        _fit(*known, *used, np.empty(len(self.sizes)), levels, mixes)
        plain = np.einsum("ts,ps->tp", self._rates, table.stratum_documents)
        mixes *= (plain.sum(axis=1) / np.maximum(mixes.sum(axis=2), 1e-9))[:, :, None]
        by_rate, fitted = table.exposure * np.maximum(mixes / np.maximum(plain, 1e-9), 1e-3)
        return by_rate, fitted

    def cause(self, high: Mask, low: Mask) -> pl.Series:
        """For each term, the venue whose coming or going does most to lift its `high` periods over
        its `low` ones. These have a column for each period that has documents."""
        strata = self._totals(2, STRATA)
        expected = self._rates @ strata.T
        expected *= (self._by_venue.sum(axis=1) / expected.sum(axis=1))[:, None]
        excess = (self._by_venue - expected) / strata.sum(axis=1).clip(1)
        effects = excess * (self._mix(high) - self._mix(low))
        return pl.Series("venue", self.venues).gather(effects.argmax(axis=1))

    def spread(self, periods: Mask) -> Floats:
        """For each term, its documents outside any one venue, over those that the mix of these
        periods would give: near 0 for a term that only one journal uses, and at most 1."""
        total = self._by_venue.sum(axis=1, keepdims=True)
        outside = (total - self._by_venue + 1) / (total * (1 - self._mix(periods)) + 1)
        return outside[:, 1:].min(axis=1, initial=1)

    def _mix(self, periods: Mask) -> Floats:
        documents = periods @ self._totals(1, len(self.table.times))[:, self.table.observed].T
        return documents / documents.sum(axis=1, keepdims=True).clip(1)

    def _totals(self, column: int, width: int) -> Floats:
        totals = np.zeros((len(self.venues), width))
        np.add.at(totals, (self.sizes[:, 0], self.sizes[:, column]), self.sizes[:, 3])
        return totals

    @cached_property
    def _by_venue(self) -> NDArray[np.int32]:
        return self.counts.by_period("documents", len(self.venues))

    @cached_property
    def _rates(self) -> Floats:
        table = self.table
        return stratum_rates(table.cells, table.stratum_documents, table.stratum_tokens)


def _count(
    shard: TokenShard, *, matcher: Matcher, places: NDArray[np.uint16], end: int
) -> tuple[Counts, Ints]:
    """Counts by venue in the periods before `end`, and each document's venue and cell."""
    chosen = np.flatnonzero(shard.cell < end * STRATA)
    chosen = chosen[np.argsort(places[shard.record[chosen]], kind="stable")]
    venue = places[shard.record[chosen]].astype(np.int64)
    venues, sizes = np.unique(venue, return_counts=True)
    found = matcher.count(shard, shard.documents[chosen], np.cumsum(sizes))
    return Counts(venues * STRATA, *found), venue << 32 | shard.cell[chosen]


@kernel
def _fit(
    by_period: Array,
    by_venue: Array,
    rates: Array,
    sizes: Array,
    starts: Array,
    venues: Array,
    firsts: Array,
    weights: Array,
    levels: Array,
    mixes: Array,
) -> None:
    """Fit `levels` and affinities to each term's margins by turns. Its `venues` begin at `firsts`.

    `mixes` gets each period's documents, weighted by affinity, after the first turn and the last.
    """
    for term in range(len(by_period)):
        for turn in range(_ROUNDS):
            mix = mixes[1 if turn else 0, term]
            for pair in range(firsts[term], firsts[term + 1]):
                venue, expected = venues[pair], 1e-12
                rows = range(at(starts[venue]), at(starts[venue + 1]))
                for row in rows:
                    weights[row] = sizes[row, 3] * rates[term, at(sizes[row, 2])]
                    expected += weights[row] * levels[term, at(sizes[row, 1])]
                affinity = by_venue[term, venue] / expected
                for row in rows:
                    mix[at(sizes[row, 1])] += weights[row] * affinity
            for period in range(len(mix)):
                # A tenth of a document keeps a level from sinking to zero for ever.
                levels[term, period] = (by_period[term, period] + 0.1) / (mix[period] + 0.1)
                mix[period] *= turn == 0 or turn == _ROUNDS - 1
