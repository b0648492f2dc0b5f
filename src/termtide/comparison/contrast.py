"""The statistics that set the terms of two corpora side by side.

Documents are compared only with those of the same period and band of length. Were a term equally
common in both corpora, each document that holds it would be A's with the chance that any document
of its cell is. The count in A is then tested as one binomial at the mean of those chances, which
errs on the side of finding nothing (Hoeffding, 1956) and holds for the rarest terms, unlike a
chi-square test.
"""

from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy.special import bdtr, bdtrc, xlogy

from termtide.arrays import Floats, Ints, Mask
from termtide.bursts.significance import adjusted
from termtide.errors import NotEnoughData
from termtide.terms import TermTable

FALSE_DISCOVERY_RATE = 0.05
LEAST_RATIO = 1.5
UPTAKE_DOCUMENTS = 3
UPTAKE_LEVEL = 0.2
UPTAKE_IN_ALL = 10
MISSED_DOCUMENTS = 10
CHUNK = 20_000


@dataclass(frozen=True)
class Overlap:
    """The cells of period and length in which two corpora can be compared."""

    periods: pl.DataFrame
    """The periods of either, in order: `period`, `time`, `documents_a`, `documents_b`."""
    places: tuple[Ints, Ints]
    """The row in `periods` of each corpus's periods."""
    documents: Floats
    """By corpus, period and band; zero unless both corpora have some."""
    by_period: bool
    """False if the corpora share no period, so that each is taken as a whole."""

    @classmethod
    def of(cls, a: TermTable, b: TermTable) -> "Overlap":
        both = pl.concat([table.periods.select("period", "time") for table in (a, b)])
        periods = both.unique("period", keep="first", maintain_order=True).sort("time", "period")
        row = {label: index for index, label in enumerate(periods["period"])}
        in_a, in_b = (np.array([row[label] for label in t.periods["period"]]) for t in (a, b))
        documents = np.zeros((2, len(row), a.stratum_documents.shape[1]))
        documents[0, in_a], documents[1, in_b] = a.stratum_documents, b.stratum_documents
        totals = documents.sum(axis=2).astype(np.int64)
        by_period = bool(totals.all(axis=0).any())
        if not by_period:
            documents, in_a, in_b = documents.sum(axis=1, keepdims=True), in_a * 0, in_b * 0
        documents *= documents.all(axis=0)
        if not documents.any():
            raise NotEnoughData(
                "The corpora have no texts of like length in the same periods. "
                'Compare their titles, with `text="title"`.'
            )
        periods = periods.with_columns(documents_a=totals[0], documents_b=totals[1])
        return cls(periods, (in_a, in_b), documents, by_period)

    def sums(self, side: int, table: TermTable, weights: Floats) -> Floats:
        """The documents that hold each term, weighted by cell and summed by period."""
        cells, n_periods = table.cells, len(weights)
        period = self.places[side][cells.period]
        values = cells.column("documents") * weights[period, cells.stratum]
        flat = np.bincount(
            cells.rows() * np.int64(n_periods) + period, values, len(table) * n_periods
        )
        return flat.reshape(len(table), n_periods).astype(np.float64)


def contrast(a: TermTable, b: TermTable, overlap: Overlap) -> pl.DataFrame:
    """A row for each term of two tables that have the same rows. See `Comparison.terms`."""
    chunks = np.array_split(np.arange(len(a)), len(a) // CHUNK + 1)
    rows = pl.concat(_measure(a.take(chunk), b.take(chunk), overlap) for chunk in chunks)
    rows = rows.with_columns(q_value=adjusted(rows["p"]), q_first=adjusted(rows["p_first"]))
    differs = pl.col("q_value") <= FALSE_DISCOVERY_RATE
    share_a, share_b = pl.col("share_a"), pl.col("share_b")
    return rows.with_columns(
        more_in=pl.when(differs & (share_a >= LEAST_RATIO * share_b))
        .then(pl.lit("A"))
        .when(differs & (share_b >= LEAST_RATIO * share_a))
        .then(pl.lit("B")),
        first=pl.when(pl.col("q_first") <= FALSE_DISCOVERY_RATE).then("first"),
        lead=pl.when(pl.col("q_first") <= FALSE_DISCOVERY_RATE).then("lead").fill_nan(None),
    ).drop("p", "p_first", "q_first")


def _measure(a: TermTable, b: TermTable, overlap: Overlap) -> pl.DataFrame:
    sizes = overlap.documents
    shared = np.sign(sizes[0])
    chance = sizes[0] / np.maximum(sizes.sum(axis=0), 1)
    in_a, in_b = overlap.sums(0, a, shared), overlap.sums(1, b, shared)
    expected = overlap.sums(0, a, chance) + overlap.sums(1, b, chance)

    # Mantel and Haenszel's weights give both corpora one mix of periods and lengths.
    weight = (sizes[1] * chance).sum()
    share_a = overlap.sums(0, a, (1 - chance) * shared).sum(axis=1) / weight
    share_b = overlap.sums(1, b, chance).sum(axis=1) / weight
    seen, other, due = (matrix.sum(axis=1) for matrix in (in_a, in_b, expected))
    rest = seen + other - due
    one_document = 1 / sizes.sum()
    by_period = (sizes[1] * chance).sum(axis=1) / weight
    scale_a, scale_b = (
        (share + one_document) / (_mean_share(table, by_period[places]) + one_document)
        for share, table, places in zip((share_a, share_b), (a, b), overlap.places, strict=True)
    )

    began_a, began_b = _uptake(a), _uptake(b)
    never = overlap.periods.height
    start_a, start_b = (
        np.append(places, never)[began]
        for places, began in zip(overlap.places, (began_a, began_b), strict=True)
    )
    period = np.arange(in_a.shape[1])
    ahead = (period >= np.minimum(start_a, start_b)[:, None]) & (
        period < np.maximum(start_a, start_b)[:, None]
    )
    more, fewer = _tails(*((matrix * ahead).sum(axis=1) for matrix in (in_a, in_b, expected)))
    # The stretch was picked by looking at the counts, in either direction and at every period.
    looks = 2 * shared.any(axis=1).sum()
    p_first = np.minimum(np.where(start_a < start_b, more, fewer) * looks, 1)
    times = np.append(overlap.periods["time"], np.nan)
    is_seen = np.minimum(start_a, start_b) > shared.any(axis=1).argmax()
    is_seen &= np.where(start_a < start_b, _was_new(a, began_a), _was_new(b, began_b))
    return pl.DataFrame(
        {
            "documents_a": a.terms["documents"],
            "documents_b": b.terms["documents"],
            "share_a": share_a,
            "share_b": share_b,
            "scale_a": scale_a,
            "scale_b": scale_b,
            "ratio": (share_a + one_document) / (share_b + one_document),
            "strength": 2 * np.maximum(_excess(seen, due) + _excess(other, rest), 0),
            "p": np.minimum(2 * np.minimum(*_tails(seen, other, due)), 1),
            "uptake_a": _labels(a, began_a),
            "uptake_b": _labels(b, began_b),
            "first": pl.Series(["B", "A"]).gather((start_a < start_b).astype(np.int64)),
            "lead": np.where(is_seen, np.abs(times[start_a] - times[start_b]), np.nan),
            "p_first": p_first if overlap.by_period else np.ones(len(a)),
        }
    )


def _mean_share(table: TermTable, weights: Floats) -> Floats:
    """The level of a term's curve, which is for its own corpus's latest mix of text lengths."""
    weights = weights * table.observed
    return np.nan_to_num(table.adjusted_share) @ (weights / weights.sum())


def _excess(seen: Floats, expected: Floats) -> Floats:
    return xlogy(seen, seen) - xlogy(seen, expected)


def _tails(in_a: Floats, in_b: Floats, expected: Floats) -> tuple[Floats, Floats]:
    """The chances that at least, and at most, so many of a term's documents would be A's."""
    total = (in_a + in_b).astype(np.int64)
    chance = expected / np.maximum(total, 1)
    return bdtrc(in_a - 1, total, chance), bdtr(in_a, total, chance)


def _uptake(table: TermTable) -> Ints:
    """The first period by which a term had been in a few documents, and in which it had a fair
    part of its peak share; -1 for none, or if it never came to much. The peak is read low, lest a
    thin period set it."""
    documents, shares = table.documents, np.nan_to_num(table.adjusted_share)
    peak = (shares * (1 - 1 / np.sqrt(np.maximum(documents, 1)))).max(axis=1, keepdims=True)
    taken = (documents > 0) & (shares >= UPTAKE_LEVEL * peak)
    taken &= documents.cumsum(axis=1) >= UPTAKE_DOCUMENTS
    taken &= documents.sum(axis=1, keepdims=True) >= UPTAKE_IN_ALL
    return np.where(taken.any(axis=1), taken.argmax(axis=1), -1)


def _was_new(table: TermTable, began: Ints) -> Mask:
    """Whether the periods before a term's uptake were large enough to have shown it sooner."""
    sizes = table.periods["documents"].to_numpy()
    share = np.nan_to_num(table.adjusted_share)[np.arange(len(table)), began]
    return (sizes.cumsum() - sizes)[began] * share >= MISSED_DOCUMENTS


def _labels(table: TermTable, periods: Ints) -> pl.Series:
    return table.periods["period"].extend_constant(None, 1).gather(periods)
