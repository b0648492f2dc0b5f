"""From a term table to bursts and fading terms."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from termtide.bursts.curves import Curves, blocks, has_spikes
from termtide.bursts.describe import describe
from termtide.bursts.fading import FADING, find_fading, list_fading, reconcile
from termtide.bursts.kleinberg import kleinberg_bursts
from termtide.bursts.macd import macd_bursts
from termtide.bursts.repeats import rank_bursts
from termtide.bursts.scan import scan, screen
from termtide.bursts.significance import allow_for_spikes, allowances, discoveries
from termtide.bursts.sources import EFFECTS, list_effects, within_venues
from termtide.bursts.strength import crowding
from termtide.errors import NotEnoughData
from termtide.settings import BurstSettings
from termtide.settings.bursts import GROUPING, NAMING
from termtide.store import stage
from termtide.terms import TermTable
from termtide.terms.coverage import Coverage
from termtide.terms.dispersion import Dispersion, band_sample
from termtide.workers import Workers

FEWEST_PERIODS = 3
MACD_TOP = 500
"""How many terms MACD reports when given neither a threshold nor a number."""
FEWEST_DOCUMENTS = 3
"""However often one or two long texts repeat a term, they make no burst."""
_KEPT_CELLS = 8_000_000
_PUBLISHED = {"macd": ("MACD", macd_bursts), "kleinberg": ("Kleinberg's model", kleinberg_bursts)}


@dataclass(frozen=True, eq=False)
class Detection:
    """What `find_bursts` finds. Its fields are those of `Bursts`."""

    bursts: pl.DataFrame
    """With the columns of `rank_bursts` and each term's `row` in the table. Periods are counted
    among those that have documents."""
    fading: pl.DataFrame
    coverage_effects: pl.DataFrame
    tested: int
    warnings: tuple[str, ...] = ()


@stage("Finding bursts", ignoring=(*GROUPING, *NAMING))
def find_bursts(
    table: TermTable, coverage: Coverage | None = None, *, settings: BurstSettings
) -> Detection:
    """Find and rank the bursts of the selected terms, and list those that are fading.

    A table of other subjects than terms needs their `coverage`, to allow for a change of venues.
    """
    rows = np.flatnonzero(table.terms["selected"].to_numpy())
    if (periods := table.observed.sum()) < FEWEST_PERIODS:
        raise NotEnoughData(
            f"Bursts need documents in at least {FEWEST_PERIODS} periods, and there are {periods}. "
            'Choose shorter periods, as with `period="quarter"`.'
        )
    if not len(rows):
        raise NotEnoughData(
            "No term is selected, so none can burst. Lower `min_documents` or widen the glossary."
        )
    if settings.burst_method != "scan":
        return _apply_published(table, rows, settings)
    if len(table) * len(table.times) <= _KEPT_CELLS:
        _ = table.exposure  # Once fitted, it goes with every part that is taken.
    found, falls, explained = _scan_all(table, rows, coverage, settings)
    found, falls = reconcile(table, found, falls)
    found = describe(table, found, settings).filter(pl.col("documents") >= FEWEST_DOCUMENTS)
    found = found.with_columns(pl.col("strength") * pl.col("spread"))
    found = rank_bursts(table, found.with_columns(pl.col("strength") / crowding(found, periods)))
    fading = list_fading(table, falls, settings.min_burst_ratio)
    return Detection(_cut(found, settings), fading, explained, len(rows))


def _scan_all(
    table: TermTable, rows: NDArray[np.int64], coverage: Coverage | None, settings: BurstSettings
) -> tuple[pl.DataFrame, ...]:
    """The bursts and falls that stand at the false discovery rate, and the coverage effects."""
    tested = table.terms.select(pl.col(table.measure) * pl.col("selected")).to_numpy()[:, 0]
    sample = Curves.of(table.take(rows[band_sample(tested[rows])]))
    dispersion = Dispersion.fit(sample.counts, sample.exposure, spikes=has_spikes(table))
    rate, weights = settings.false_discovery_rate, allowances(table)

    # Even if every term were a discovery, none could stand with a greater p-value than this.
    reach = rate * np.minimum(weights / weights[rows].mean(), 1)

    def scan_block(block: NDArray[np.int64]) -> list[pl.DataFrame]:
        some = table.take(block)
        curves = screen(Curves.of(some), reach[block])
        curves.dispersion[:] = dispersion.of(curves.counts, curves.exposure)
        found = (find(some, curves, settings.min_burst_ratio, rate) for find in (scan, find_fading))
        return [frame.with_columns(row=block[frame["row"]]) for frame in found]

    workers = Workers(settings.threads)
    results = workers.map(scan_block, blocks(table, rows))
    rises, falls = (pl.concat(frames) for frames in zip(*results, strict=True))
    rises, falls = (
        discoveries(each, weights, rate) for each in (allow_for_spikes(rises, tested), falls)
    )
    rises, falls = within_venues(table, coverage, rises, falls, settings.min_burst_ratio, workers)
    found = discoveries(rises, weights, rate)
    return found, discoveries(falls, weights, rate), list_effects(table, rises, found)


def _apply_published(
    table: TermTable, rows: NDArray[np.int64], settings: BurstSettings
) -> Detection:
    name, find = _PUBLISHED[settings.burst_method]

    def find_in_block(block: NDArray[np.int64]) -> pl.DataFrame:
        found = find(table.take(block), settings)
        return found.with_columns(row=block[found["row"]], q_value=pl.lit(None, pl.Float64))

    found = pl.concat(Workers(settings.threads).map(find_in_block, blocks(table, rows)))
    found = _cut(found.sort(-pl.col("strength"), "row", "start"), settings)
    found = rank_bursts(table, describe(table, found, settings), keep_strength=True)
    warning = f"{name} does not test its bursts against chance, and finds some in pure noise too."
    return Detection(
        found, pl.DataFrame(schema=FADING), pl.DataFrame(schema=EFFECTS), len(rows), (warning,)
    )


def _cut(ranked: pl.DataFrame, settings: BurstSettings) -> pl.DataFrame:
    """The head of `ranked` that the settings ask for."""
    top, threshold = settings.top_bursts, settings.min_burst_strength
    if top is None and threshold is None and settings.burst_method == "macd":
        top = MACD_TOP
    return ranked.filter(pl.col("strength") > (-1 if threshold is None else threshold))[:top]
