"""Eras: runs of periods that are alike in vocabulary."""

from dataclasses import replace

import numpy as np
import polars as pl

from termtide.arrays import Floats
from termtide.errors import NotEnoughData
from termtide.lifecycles.arrays import Labels, divide
from termtide.lifecycles.counts import Counts
from termtide.lifecycles.cuts import Cutter
from termtide.lifecycles.periods import Observed, observe_terms, solid_periods
from termtide.lifecycles.recommendation import Advice, advise
from termtide.lifecycles.results import Eras
from termtide.lifecycles.structure import cautions, sole_cause
from termtide.lifecycles.tuning import ERA_PRIOR, MINOR_ERA, VERY_SHORT
from termtide.lifecycles.wording import list_terms
from termtide.settings import LifecycleSettings, takes
from termtide.store import stage
from termtide.terms import TermTable
from termtide.terms.prominence import ABOUTNESS
from termtide.workers import one_blas_thread

MOST_ERAS = 12
DISTINCTIVE = 30
LEAST_Z = 2.0
NAMED = 0.25
"""The power by which terms that titles and keywords have come first in an era."""
FEWER_ERAS = (
    "The data support {} eras. A further cut does no better than when the periods of each era are "
    "shuffled, so it may rest on a special issue or on chance."
)


@takes(LifecycleSettings)
@stage("Finding eras", ignoring=("clusters",))
def find_eras(table: TermTable, *, settings: LifecycleSettings) -> Eras:
    """Cut the periods into eras, each with its distinctive terms.

    The cuts minimise Ward's criterion on the periods' chi-square profiles, exactly.

    Args:
        table: The terms' counts, from `count_terms` or `read_term_table`.

    >>> tt.find_eras(tt.count_terms("papers.csv"), eras=2).eras["era"].to_list()
    [1, 2]
    """
    table, observed = _pool_spellings(table, *observe_terms(table, settings))
    periods = table.periods.filter(table.observed)
    wanted, solid = settings.eras or 0, solid_periods(table, settings)
    if wanted > periods.height:
        raise NotEnoughData(f"{periods.height} periods cannot be cut into {wanted} eras.")
    solid |= wanted > solid.sum()
    # One odd period, such as a special issue, is no era.
    shortest = 1 if solid.sum() < max(VERY_SHORT, 2 * wanted) else 2
    most = min(max(MOST_ERAS, wanted) + 1, solid.sum() // shortest)
    with one_blas_thread():
        weighted = observed.fitted.weighted()
        cutter = Cutter(weighted, solid)
        starts, totals = cutter.best_cuts(most, shortest)
        gains, noise = np.diff(totals), cutter.noise
        # A needless cut gains a chi-square with a degree of freedom for each term.
        luck = noise * 5 * np.sqrt(2 / len(table))
        advice = advise(gains - noise, luck, MINOR_ERA, "eras", range(2, max(most, 3)))
        k, warnings = advice.candidates[0], cautions(weighted)
        if cause := sole_cause(observed, settings):
            finding = f"The vocabulary changes no more than {cause} would make it"
            k, advice = 1, Advice("none", (1,), f"{finding}, so there are no eras.")
            consequence = f"these {wanted} eras are noise" if wanted else "it has no eras"
            warnings = [f"{finding}: {consequence}."]
        seed, is_tested = settings.seed, settings.allow_for_coverage
        if is_tested and (fewer := _beyond_chance(k, cutter, starts, gains, seed)) < k:
            k, advice = fewer, Advice("continuum", (fewer,), FEWER_ERAS.format(fewer))
    eras, terms = _describe(table, observed.plain, weighted, starts[(wanted or k) - 1])
    evidence = pl.DataFrame(
        {
            "k": np.arange(1, most + 1),
            "explained": divide(totals - totals[0], cutter.merits.trace(1) - totals[0]),
            "gain": [None, *gains],
            "needed": noise + luck,
            "starts": ["; ".join(periods["period"].gather(cuts)) for cuts in starts],
        }
    )
    reason = advice.reason + f" You asked for {wanted}." * (wanted not in (0, k))
    return Eras(eras, terms, advice.structure, reason, evidence, settings, tuple(warnings))


def _beyond_chance(
    most: int, cutter: Cutter, starts: list[Labels], gains: Floats, seed: int
) -> int:
    """The most eras whose last cut beats shuffled periods. Among many cuts one may do so by luck,
    so none counts after two in a row have failed."""
    supported = min(most, 2)
    for k in range(3, most + 1):
        if k - supported <= 2 and gains[k - 2] >= cutter.by_chance(starts[k - 2], seed):
            supported = k
    return supported


def _pool_spellings(
    table: TermTable, chosen: TermTable, observed: Observed
) -> tuple[TermTable, Observed]:
    """The chosen terms and their counts, each in all its spellings: no era begins when a journal
    turns from "generalized" to "generalised"."""
    variants = table.terms.select("key", "variant_of").drop_nulls()
    rarer = variants.filter(pl.col("variant_of").is_in(chosen.terms["key"].to_list()))
    kept = np.flatnonzero(~chosen.terms["key"].is_in(variants["key"].to_list()))
    chosen, observed = chosen.take(kept), Observed(*(each.take(kept) for each in observed))
    others = table.take_keys(rarer["key"]).counts[:, table.observed]
    pooled = observed.plain.counts
    np.add.at(pooled, chosen.rows_of(rarer["variant_of"]), others)
    return chosen, Observed(*(replace(each, counts=pooled) for each in observed))


def _describe(
    table: TermTable, counts: Counts, weighted: Counts, starts: Labels
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The frames `Eras.eras` and `Eras.terms`."""
    periods = table.periods.filter(table.observed)
    found = np.add.reduceat(weighted.counts, starts, axis=1)
    exposed = np.add.reduceat(weighted.exposure, starts, axis=1)
    raw = np.add.reduceat(counts.counts, starts, axis=1).astype(np.int64)
    parts = divide(exposed, exposed.sum(axis=1, keepdims=True)).clip(1e-9, 1 - 1e-9)
    prior = ERA_PRIOR * weighted.totals[:, None] + 1
    inside, outside = found + prior * parts, weighted.totals[:, None] - found + prior * (1 - parts)
    ratios = inside / outside * (1 - parts) / parts
    scores = np.log(ratios) / np.sqrt(1 / inside + 1 / outside)
    worth = ABOUTNESS**NAMED if table.settings.learn_generic else pl.lit(1)
    terms = pl.concat(
        table.terms.select(
            pl.lit(era + 1, pl.Int64).alias("era"),
            "key",
            "term",
            count=raw[:, era],
            ratio=ratios[:, era],
            z=scores[:, era],
            worth=worth,
        )
        .filter(pl.col("z") >= LEAST_Z)
        .sort(pl.col("z") * pl.col("worth"), descending=True, maintain_order=True)
        .drop("worth")
        .head(DISTINCTIVE)
        for era in range(len(starts))
    )
    first, last = periods[starts], periods[np.append(starts[1:], periods.height) - 1]
    eras = pl.DataFrame(
        {
            "era": np.arange(1, len(starts) + 1),
            "start": first["period"],
            "end": last["period"],
            "terms": [list_terms(terms.filter(era=era + 1)) for era in range(len(starts))],
            "start_time": first["time"],
            "end_time": last["time"],
            "documents": np.add.reduceat(periods["documents"].to_numpy(), starts),
        }
    )
    return (eras, terms) if len(starts) > 1 else (eras.clear(), terms.clear())
