"""From a term table to clusters of life cycles."""

from dataclasses import replace

from termtide.errors import NotEnoughData
from termtide.lifecycles.by_kmeans import by_kmeans
from termtide.lifecycles.by_mixture import by_mixture
from termtide.lifecycles.periods import observe_terms
from termtide.lifecycles.results import Lifecycles
from termtide.lifecycles.structure import cautions, sole_cause
from termtide.settings import LifecycleSettings, takes
from termtide.store import stage
from termtide.terms.table import TermTable
from termtide.workers import one_blas_thread


@takes(LifecycleSettings)
@stage("Clustering life cycles", ignoring=("eras",))
def cluster_lifecycles(table: TermTable, *, settings: LifecycleSettings) -> Lifecycles:
    """Cluster terms by the shape and timing of their use.

    By default a mixture model weighs each count by its certainty. `preset="trevisani-tuzzi"` runs
    that paper's k-means on normalised, smoothed curves.

    Args:
        table: The terms' counts, from `count_terms` or `read_term_table`.

    >>> tt.cluster_lifecycles(tt.count_terms("papers.csv"), clusters=3).clusters.height
    3
    """
    table, observed = observe_terms(table, settings)
    ks = _ks_to_try(len(table), settings)
    counts = observed.plain if settings.uses_kmeans else observed.for_curves()
    with one_blas_thread():
        result = (by_kmeans if settings.uses_kmeans else by_mixture)(table, counts, ks, settings)
        cause = sole_cause(observed, settings)
    if cause is None:
        k = settings.clusters or result.recommended
        return replace(result, k=k, warnings=(*cautions(counts), *result.warnings))
    finding = f"The terms' life cycles differ no more than {cause} would make them"
    if not settings.uses_kmeans:
        result = replace(result, candidates=(1,), reason=f"{finding}, so all are in one cluster.")
    k = settings.clusters or result.recommended
    consequence = f"these {k} clusters are noise" if k > 1 else "there are no clusters to read"
    warning = f"No structure was found. {finding}: {consequence}."
    return replace(result, k=k, structure="none", warnings=(warning, *result.warnings))


def _ks_to_try(terms: int, settings: LifecycleSettings) -> list[int]:
    """The range, as far as there are two terms to a cluster, and the number that was asked for."""
    (low, high), given = settings.cluster_range, settings.clusters
    if (needed := max(2 * low, given or 0)) > terms:
        raise NotEnoughData(
            f"{max(low, given or 0)} clusters need at least {needed} terms, and there are {terms}. "
            "Ask for fewer clusters, or lower `min_documents`."
        )
    return sorted({*range(low, min(high, terms // 2) + 1), given or low})
