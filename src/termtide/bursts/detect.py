"""From a term table to bursts and fading terms."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from termtide.bursts.curves import Curves, blocks, has_spikes, label_periods
from termtide.bursts.describe import describe
from termtide.bursts.fading import find_fading, list_fading
from termtide.bursts.published import kleinberg_bursts, macd_bursts
from termtide.bursts.repeats import find_repeats
from termtide.bursts.scan import scan, screen
from termtide.bursts.significance import q_values, spike_rate
from termtide.bursts.strength import crowding
from termtide.errors import NotEnoughData
from termtide.settings import BurstSettings
from termtide.terms import TermTable
from termtide.terms.dispersion import Dispersion, band_sample
from termtide.workers import Workers

FEWEST_PERIODS = 3
MACD_TOP = 500
"""How many terms MACD reports when given neither a threshold nor a number."""
FEWEST_DOCUMENTS = 3
"""However often one or two long texts repeat a term, they make no burst."""

_CLEAR_SPIKE = 0.001
_FADING_COLUMNS = (
    "key",
    "term",
    "strength",
    "q_value",
    "peak",
    "start",
    "share",
    "baseline",
    "ratio",
)
_FALLS = {
    **dict.fromkeys(("row", "peak", "first", "start"), pl.Int64),
    **dict.fromkeys(("share", "baseline", "q_value"), pl.Float64),
}


@dataclass(frozen=True, eq=False)
class Detection:
    """What `find_bursts` finds. `Bursts` describes the columns that users see."""

    bursts: pl.DataFrame
    """A row per burst, strongest first, numbered by `burst`. `row` is its term's in the table, and
    its periods are counted among those that have documents. `original` and `rank` are those of
    `find_repeats`."""
    fading: pl.DataFrame
    tested: int
    warnings: tuple[str, ...]


def find_bursts(table: TermTable, *, settings: BurstSettings) -> Detection:
    """Find and rank the bursts of the selected terms, and list those that are fading."""
    rows = np.flatnonzero(table.terms["selected"].to_numpy())
    _check(table, rows)
    if settings.burst_method == "scan":
        found, falls = _scan_all(table, rows, settings)
    else:
        found, falls = _apply_published(table, rows, settings), pl.DataFrame(schema=_FALLS)
    found = _mark_repeats(table, _describe_all(table, found, settings), settings)
    fading = label_periods(list_fading(table, falls, settings.min_burst_ratio), table)
    return Detection(
        _cut(found, settings), fading.select(_FADING_COLUMNS), len(rows), _cautions(settings)
    )


def _mark_repeats(table: TermTable, found: pl.DataFrame, settings: BurstSettings) -> pl.DataFrame:
    found = found.with_row_index("burst")
    repeats = find_repeats(table, found)
    found = found.join(repeats, on="burst", how="left", maintain_order="left")
    if settings.burst_method != "scan":
        # The published detectors keep their published scores.
        return found.with_columns(repeats=pl.lit(None, pl.String))
    original = pl.col("original")
    found = found.with_columns(
        strength=pl.coalesce("rank", "strength"),
        repeats=pl.when(original != pl.col("burst")).then(pl.col("key").gather(original)),
    ).sort("strength", descending=True, maintain_order=True)
    renumbered = found["burst"].arg_sort().gather(found["original"])
    return found.drop("burst").with_row_index("burst").with_columns(original=renumbered)


def _check(table: TermTable, rows: NDArray[np.int64]) -> None:
    if (periods := table.observed.sum()) < FEWEST_PERIODS:
        raise NotEnoughData(
            f"Bursts need documents in at least {FEWEST_PERIODS} periods, and there are {periods}. "
            "Choose shorter periods, as with --period quarter."
        )
    if not len(rows):
        raise NotEnoughData(
            "No term is selected, so none can burst. Lower --min-documents or widen the glossary."
        )


def _cautions(settings: BurstSettings) -> tuple[str, ...]:
    if settings.burst_method == "scan":
        return ()
    name = "MACD" if settings.burst_method == "macd" else "Kleinberg's model"
    return (f"{name} does not test its bursts against chance, and finds some in pure noise too.",)


def _scan_all(
    table: TermTable, rows: NDArray[np.int64], settings: BurstSettings
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The bursts and the falls that stand, each at the false discovery rate."""
    tested = table.terms.select(pl.col(table.measure) * pl.col("selected")).to_numpy()[:, 0]
    sample = Curves.of(table.take(rows[band_sample(tested[rows])]))
    dispersion = Dispersion.fit(sample.counts, sample.exposure, spikes=has_spikes(table))
    rate = settings.false_discovery_rate

    def scan_block(block: NDArray[np.int64]) -> list[pl.DataFrame]:
        some = table.take(block)
        curves = screen(Curves.of(some), rate)
        curves.dispersion[:] = dispersion.of(curves.counts, curves.exposure)
        found = (find(some, curves, settings.min_burst_ratio, rate) for find in (scan, find_fading))
        return [frame.with_columns(row=block[frame["row"]]) for frame in found]

    def keep_discoveries(found: pl.DataFrame) -> pl.DataFrame:
        q = q_values(found["p"].to_numpy(), found["row"].to_numpy(), tested)
        return found.with_columns(q_value=q).filter(q <= rate)

    results = Workers(settings.threads).map(scan_block, blocks(table, rows))
    bursts, fading = (pl.concat(frames) for frames in zip(*results, strict=True))
    spikes = bursts.filter(pl.col("stop") == pl.col("start") + 1, pl.col("p") < _CLEAR_SPIKE)
    chance = pl.col("p") + spike_rate(spikes["row"].to_numpy(), tested) * pl.col("p_if_spike")
    return keep_discoveries(bursts.with_columns(p=chance)), keep_discoveries(fading)


def _apply_published(
    table: TermTable, rows: NDArray[np.int64], settings: BurstSettings
) -> pl.DataFrame:
    find = macd_bursts if settings.burst_method == "macd" else kleinberg_bursts

    def find_in_block(block: NDArray[np.int64]) -> pl.DataFrame:
        found = find(table.take(block), settings)
        return found.with_columns(row=block[found["row"]], q_value=pl.lit(None, pl.Float64))

    found = pl.concat(Workers(settings.threads).map(find_in_block, blocks(table, rows)))
    return _cut(_strongest_first(found), settings)


def _describe_all(table: TermTable, found: pl.DataFrame, settings: BurstSettings) -> pl.DataFrame:
    parts = [
        found.filter(pl.col("row").is_in(rows)) for rows in blocks(table, np.unique(found["row"]))
    ]
    workers = Workers(settings.threads)
    found = pl.concat(workers.map(describe, parts, table=table, settings=settings))
    if settings.burst_method == "scan":
        found = found.filter(pl.col("documents") >= FEWEST_DOCUMENTS)
        found = found.with_columns(pl.col("strength") / crowding(found, table.observed.sum()))
    return _strongest_first(found)


def _strongest_first(found: pl.DataFrame) -> pl.DataFrame:
    return found.sort("strength", "row", "start", descending=[True, False, False])


def _cut(ranked: pl.DataFrame, settings: BurstSettings) -> pl.DataFrame:
    """The head of `ranked` that the settings ask for."""
    top, threshold = settings.top_bursts, settings.min_burst_strength
    if top is None and threshold is None and settings.burst_method == "macd":
        top = MACD_TOP
    return ranked.filter(pl.col("strength") > (-1 if threshold is None else threshold))[:top]
