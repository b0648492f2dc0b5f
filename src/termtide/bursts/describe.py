"""The figures that stand beside a burst: its peak, size, strength and published scores."""

import numpy as np
import polars as pl

from termtide.bursts.curves import (
    Curves,
    blocks,
    calm_periods,
    observed,
    spans_of,
    total,
    unfinished,
)
from termtide.bursts.kleinberg import kleinberg_bursts
from termtide.bursts.macd import macd, prevalence
from termtide.bursts.spelling import flag_respelt
from termtide.bursts.strength import strength
from termtide.settings import BurstSettings
from termtide.terms import TermTable
from termtide.workers import Workers


def describe(table: TermTable, found: pl.DataFrame, settings: BurstSettings) -> pl.DataFrame:
    """Complete the bursts that a detector has `found`. What it has set stays."""
    terms = blocks(table, np.unique(found["row"]))
    parts = [found.filter(pl.col("row").is_in(rows)) for rows in terms]
    return pl.concat(
        Workers(settings.threads).map(_describe, parts, table=table, settings=settings)
    )


def _describe(found: pl.DataFrame, *, table: TermTable, settings: BurstSettings) -> pl.DataFrame:
    some, span = table.take(found["row"].to_numpy()), spans_of(found, table)
    curves, calm = Curves.of(some), calm_periods(found, table)
    some = flag_respelt(table, some, span, calm, settings.min_burst_ratio)
    share, baseline = curves.share(span), curves.share(calm, extra=0.5)
    if "baseline" in found.columns:
        baseline = np.minimum(baseline, found["baseline"].to_numpy())
    lift = found["lift"].to_numpy() if "lift" in found.columns else 1
    defaults = found.select(ongoing=pl.col("stop") == curves.n_periods).with_columns(
        peak=curves.peak(span, unfinished(table)),
        strength=strength(some, span, share / baseline * lift),
    )
    burstiness = macd(observed(some, prevalence(some)), settings.macd_spans).burstiness
    return found.hstack(some.terms["key", "term", "generic"]).with_columns(
        *defaults.drop(found.columns, strict=False),
        end=pl.col("stop") - 1,
        share=share,
        baseline=baseline,
        ratio=share / baseline,
        documents=total(observed(some, some.documents), span).astype(np.int64),
        macd=np.where(span, burstiness, -np.inf).max(axis=1),
        kleinberg=_heaviest_overlap(found, kleinberg_bursts(some, settings)),
    )


def _heaviest_overlap(found: pl.DataFrame, others: pl.DataFrame) -> np.ndarray:
    """The greatest strength among the `others` of each row of `found` that overlap it."""
    own = found[others["row"]]
    overlapping = others.filter((others["start"] < own["stop"]) & (own["start"] < others["stop"]))
    heaviest = np.zeros(len(found))
    np.maximum.at(heaviest, overlapping["row"].to_numpy(), overlapping["strength"].to_numpy())
    return heaviest
