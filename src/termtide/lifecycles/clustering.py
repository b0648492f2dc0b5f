"""From a term table to clusters of life cycles."""

from dataclasses import replace

import numpy as np

from termtide.errors import NotEnoughData
from termtide.lifecycles.by_kmeans import KMeansSweep
from termtide.lifecycles.by_mixture import MixtureSweep
from termtide.lifecycles.choosing import choose_terms, observed_counts
from termtide.lifecycles.gains import Advice
from termtide.lifecycles.results import Floats, Lifecycles
from termtide.lifecycles.weights import cautions
from termtide.settings import LifecycleSettings, takes
from termtide.terms.table import TermTable
from termtide.workers import one_blas_thread

NO_STRUCTURE = "The terms' life cycles differ no more than chance would make them"


@takes(LifecycleSettings)
def cluster_lifecycles(table: TermTable, *, settings: LifecycleSettings) -> Lifecycles:
    """Cluster terms by the shape and timing of their use. Options are `LifecycleSettings`.

    By default a mixture model weighs each count by its certainty. `preset="trevisani-tuzzi"` runs
    that paper's k-means on normalised, smoothed curves.
    """
    table = choose_terms(table, settings)
    ks, counts = _ks_to_try(len(table), settings), observed_counts(table, settings)
    with one_blas_thread():
        sweep = (KMeansSweep if settings.uses_kmeans else MixtureSweep)(table, counts, ks, settings)
        has_structure = counts.differ_in_time(settings.seed)
    advice = sweep.advice
    if not has_structure and settings.uses_kmeans:
        advice = replace(advice, structure="none")
    elif not has_structure:
        advice = Advice("none", (1,), f"{NO_STRUCTURE}, so all are in one cluster.")
    k = settings.clusters or advice.candidates[0]
    warnings = cautions(len(counts.times)) if has_structure else []
    if not has_structure:
        consequence = f"these {k} clusters are noise" if k > 1 else "there are no clusters to read"
        warnings.append(f"No structure was found. {NO_STRUCTURE}: {consequence}.")

    def in_all_periods(matrix: Floats) -> Floats:
        spread = np.full((len(matrix), len(table.observed)), np.nan)
        spread[:, table.observed] = matrix
        return spread

    return Lifecycles(
        table=table,
        values=in_all_periods(sweep.values),
        fitted=in_all_periods(sweep.fitted),
        unit=sweep.unit,
        partition=sweep.describe(k),
        structure=advice.structure,
        recommended=advice.candidates[0],
        reason=advice.reason,
        candidates=advice.candidates,
        evidence=sweep.evidence,
        criteria=sweep.criteria,
        smoothing=sweep.smoothing,
        describe=sweep.describe,
        settings=settings,
        warnings=(*warnings, *sweep.warnings),
    )


def _ks_to_try(terms: int, settings: LifecycleSettings) -> list[int]:
    """The range, as far as there are two terms to a cluster, and the number that was asked for."""
    (low, high), given = settings.cluster_range, settings.clusters
    if (needed := max(2 * low, given or 0)) > terms:
        raise NotEnoughData(
            f"{max(low, given or 0)} clusters need at least {needed} terms, and there are {terms}. "
            "Ask for fewer clusters, or lower min_documents."
        )
    return sorted({*range(low, min(high, terms // 2) + 1), given or low})
