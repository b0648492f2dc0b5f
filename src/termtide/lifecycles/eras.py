"""Eras: runs of periods that are alike in vocabulary."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from termtide.errors import NotEnoughData
from termtide.lifecycles.arrays import Floats, Labels, divide, triangle
from termtide.lifecycles.choosing import choose_terms
from termtide.lifecycles.counts import Counts
from termtide.lifecycles.periods import observed_counts, solid_periods
from termtide.lifecycles.recommendation import Advice, advise
from termtide.lifecycles.results import Eras
from termtide.lifecycles.structure import cautions, differ_in_time
from termtide.lifecycles.tuning import ERA_PRIOR, MINOR_ERA, VERY_SHORT
from termtide.lifecycles.wording import list_terms
from termtide.settings import LifecycleSettings, takes
from termtide.store import stage
from termtide.terms import TermTable
from termtide.workers import one_blas_thread

MOST_ERAS = 12
DISTINCTIVE = 30
LEAST_Z = 2.0
SHUFFLES = 500
MOST_SHUFFLED = 32
NO_ERAS = "The vocabulary changes no more than chance would make it"
FEWER_ERAS = (
    "The data hold {} eras. A further cut gains no more than one does when the periods of each era "
    "are shuffled, so it may rest on a special issue or on chance."
)


@takes(LifecycleSettings)
@stage("Finding eras")
def find_eras(table: TermTable, *, settings: LifecycleSettings) -> Eras:
    """Cut the periods into eras, each with its distinctive terms.

    The cuts minimise Ward's criterion on the periods' chi-square profiles, exactly.

    Args:
        table: The terms' counts, from `count_terms` or `read_term_table`.

    >>> tt.find_eras(tt.count_terms("papers.csv"), eras=2).eras["era"].to_list()
    [1, 2]
    """
    table, counts = _pool_spellings(table, choose_terms(table, settings), settings)
    periods = table.periods.filter(table.observed)
    wanted, solid = settings.eras or 0, solid_periods(table, settings)
    if wanted > periods.height:
        raise NotEnoughData(f"{periods.height} periods cannot be cut into {wanted} eras.")
    solid |= wanted > solid.sum()
    # One odd period, such as a special issue, is no era.
    shortest = 1 if solid.sum() < max(VERY_SHORT, 2 * wanted) else 2
    most = min(max(MOST_ERAS, wanted) + 1, solid.sum() // shortest)
    with one_blas_thread():
        weighted = counts.weighted()
        residuals, masses = _profiles(weighted)
        merits = _merits(residuals, masses)
        has_eras = differ_in_time(counts, settings.seed)
        starts, totals = _best_cuts(merits, most, shortest, solid)
        gains, noise = np.diff(totals), _noise(merits)
        # A needless cut gains a chi-square with a degree of freedom for each term.
        luck = noise * 5 * np.sqrt(2 / len(table))
        advice = advise(gains - noise, luck, MINOR_ERA, "eras", range(2, max(most, 3)))
        if has_eras and settings.allow_for_coverage:
            k, rng = advice.candidates[0], np.random.default_rng(settings.seed)
            while k > 2 and gains[k - 2] < _by_chance(residuals, masses, starts[k - 2], rng):
                k -= 1
                advice = Advice("continuum", (k,), FEWER_ERAS.format(k))
    warnings = cautions(counts) if has_eras else []
    if not has_eras:
        advice = Advice("none", (1,), f"{NO_ERAS}, so there are no eras.")
        consequence = f"these {settings.eras} eras are noise" if settings.eras else "it has no eras"
        warnings.append(f"{NO_ERAS}: {consequence}.")
    eras, terms = _describe(
        table, counts, weighted, starts[(settings.eras or advice.candidates[0]) - 1]
    )
    evidence = pl.DataFrame(
        {
            "k": np.arange(1, most + 1),
            "explained": divide(totals - totals[0], merits.diagonal(1).sum() - totals[0]),
            "gain": [None, *gains],
            "needed": noise + luck,
            "starts": ["; ".join(periods["period"].gather(cuts)) for cuts in starts],
        }
    )
    return Eras(eras, terms, advice.structure, advice.reason, evidence, settings, tuple(warnings))


def _pool_spellings(
    table: TermTable, chosen: TermTable, settings: LifecycleSettings
) -> tuple[TermTable, Counts]:
    """The chosen terms, each counted in all its spellings: no era begins when a journal turns
    from "generalized" to "generalised"."""
    variants = table.terms.select("key", "variant_of").drop_nulls()
    rarer = variants.filter(pl.col("variant_of").is_in(chosen.terms["key"].to_list()))
    chosen = chosen.take(np.flatnonzero(~chosen.terms["key"].is_in(variants["key"].to_list())))
    counts = observed_counts(chosen, settings)[1]
    others = table.take(table.rows_of(rarer["key"].to_list())).counts[:, table.observed]
    np.add.at(counts.counts, chosen.rows_of(rarer["variant_of"].to_list()), others)
    return chosen, counts


def _profiles(weighted: Counts) -> tuple[Floats, Floats]:
    """Each term's scaled departures from the counts expected of it, and each period's mass."""
    expected, totals = weighted.expected, weighted.totals[:, None]
    return divide(weighted.counts - expected, np.sqrt(totals)), divide(expected, totals).mean(
        axis=0
    )


def _merits(residuals: Floats, masses: Floats) -> Floats:
    """At `[a, b]`, the chi-square of the pooled periods a to b − 1 against the whole."""
    running = np.pad(np.cumsum(residuals, axis=1), ((0, 0), (1, 0)))
    masses = np.pad(np.cumsum(masses), (1, 0))
    products = running.T @ running
    squares = np.add.outer(products.diagonal(), products.diagonal()) - 2 * products
    return divide(squares, masses - masses[:, None])


def _best_cuts(
    merits: Floats, most: int, shortest: int, solid: NDArray[np.bool_]
) -> tuple[list[Labels], Floats]:
    """For 1 to `most` eras of at least `shortest` solid periods, where each starts and their total
    merit, by dynamic programming."""
    places, lengths = np.arange(len(merits)), np.pad(np.cumsum(solid), (1, 0))
    merits = np.where(lengths - lengths[:, None] >= shortest, merits, -np.inf)
    best, paths = merits[0], np.zeros((len(places), 1), np.intp)
    starts, totals = [paths[-1]], [best[-1]]
    for _ in range(1, most):
        options = best[:, None] + merits
        last = options.argmax(axis=0)
        best, paths = options[last, places], np.column_stack([paths[last], last])
        starts.append(paths[-1])
        totals.append(best[-1])
    return starts, np.array(totals)


def _noise(merits: Floats) -> float:
    """What a needless cut gains: about as much as it does to part two neighbouring periods."""
    single = merits.diagonal(1)
    return float(np.median(single[1:] + single[:-1] - merits.diagonal(2)))


def _by_chance(
    residuals: Floats, masses: Floats, starts: Labels, rng: np.random.Generator
) -> float:
    """What the best further cut gains in one of 20 shuffles of the periods within their eras."""
    best = np.zeros(SHUFFLES)
    for era in np.split(np.arange(len(masses)), starts[1:]):
        runs = np.arange(0, len(era), -(-len(era) // MOST_SHUFFLED))
        own, mass = (np.add.reduceat(each[..., era], runs, axis=-1) for each in (residuals, masses))
        # The triangle has the distances of the centred profiles, in far fewer coordinates.
        centred = triangle(own - np.outer(own.sum(axis=1), mass / mass.sum())).T
        orders = rng.permuted(np.tile(np.arange(len(runs)), (SHUFFLES, 1)), axis=1)
        before = mass[orders].cumsum(axis=1)
        squares = (centred[orders].cumsum(axis=1) ** 2).sum(axis=2)
        gains = divide(squares, before * (1 - before / mass.sum()))[:, 1:-2]
        best = np.maximum(best, gains.max(axis=1, initial=0))
    # A short era has few orders, so the true one often comes again. Such a tie must pass.
    return 0.9999 * float(np.quantile(best, 0.95))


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
    terms = pl.concat(
        table.terms.select(
            pl.lit(era + 1, pl.Int64).alias("era"),
            "key",
            "term",
            count=raw[:, era],
            ratio=ratios[:, era],
            z=scores[:, era],
        )
        .filter(pl.col("z") >= LEAST_Z)
        .sort("z", descending=True, maintain_order=True)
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
