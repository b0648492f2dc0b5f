"""The test that a rise or a fall holds within venues, and is no effect of a change of sources."""

from dataclasses import replace

import numpy as np
import polars as pl

from termtide.bursts.curves import Curves, blocks, calm_periods, label_periods, observed, spans_of
from termtide.bursts.significance import contrast, scan_p_values
from termtide.bursts.tuning import SPREAD, SURE, WITHIN_VENUES
from termtide.terms import TermTable
from termtide.terms.coverage import Coverage
from termtide.workers import Workers

EFFECTS = dict.fromkeys(("key", "term", "start", "end", "venue"), pl.String) | {"ratio": pl.Float64}


def within_venues(
    table: TermTable,
    known: Coverage | None,
    rises: pl.DataFrame,
    falls: pl.DataFrame,
    min_ratio: float,
    workers: Workers,
) -> list[pl.DataFrame]:
    """Both frames, with their `ratio`, the part of it that venues leave (`lift`), and `spread`.

    A finding stands if it shows within venues, at most of its size. Any other gets the `venue` that
    does most to explain it, and must be significant within venues alone.
    """
    rows = np.union1d(rises["row"], falls["row"])
    coverage = Coverage.of(table.take(rows)) if known is None else known.take(rows)
    if len(coverage.venues) == 1:
        return [
            each.with_columns(ratio=1.0, lift=1.0, spread=1.0, venue=pl.lit(None, pl.String))
            for each in (rises, falls)
        ]

    def test(found: pl.DataFrame, *, is_fall: bool) -> pl.DataFrame:
        some = coverage.take(np.searchsorted(rows, found["row"]))
        high = spans_of(found, table)
        since = found.select(start="stop", stop=2**16)
        low = spans_of(since, table) if is_fall else calm_periods(found, table)
        plain = replace(Curves.of(some.table), dispersion=found["dispersion"].to_numpy())
        by_rate, fitted = (
            replace(plain, exposure=observed(table, exposure)) for exposure in some.exposures()
        )
        # One understates the evidence within venues by the factor by which the other overstates it.
        evidence = np.sqrt(contrast(by_rate, high, low) * contrast(fitted, high, low))
        ratio, whole = (each.share(high) / each.share(low, extra=0.5) for each in (fitted, plain))
        stands = (evidence >= SURE) & (ratio >= whole**WITHIN_VENUES)
        expected = by_rate.share(high | low)[:, None] * by_rate.exposure
        afresh = scan_p_values(evidence * (ratio >= min_ratio), expected)
        return found.with_columns(
            p=np.maximum(found["p"].to_numpy(), afresh * ~stands),
            ratio=whole,
            spread=np.minimum(some.spread(high) / SPREAD, 1),
            lift=np.minimum(ratio / whole, 1),
            venue=pl.when(pl.Series(~stands)).then(some.cause(high, low)),
        )

    tested = []
    for found in (rises, falls):
        parts = [found.filter(pl.col("row").is_in(block)) for block in blocks(table, rows)]
        tested.append(pl.concat(workers.map(test, parts, is_fall=found is falls)))
    return tested


def list_effects(table: TermTable, rises: pl.DataFrame, kept: pl.DataFrame) -> pl.DataFrame:
    """The rises that a venue explains and that were not `kept`, the most striking first."""
    lost = rises.drop_nulls("venue").join(kept, ["row", "start"], "anti")
    lost = lost.sort("q_value", "row", "start").with_columns(end=pl.col("stop") - 1)
    return label_periods(lost.hstack(table.terms["key", "term"][lost["row"]]), table)[list(EFFECTS)]
