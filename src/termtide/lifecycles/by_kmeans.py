"""The paper's way of clustering: normalise, smooth, run k-means, and let the criteria vote."""

from dataclasses import replace

import numpy as np
import polars as pl

from termtide.lifecycles.arrays import divide
from termtide.lifecycles.counts import Counts
from termtide.lifecycles.criteria import Scorer, sample_warnings
from termtide.lifecycles.distances import Euclidean, make_space
from termtide.lifecycles.kmeans import best_of, run_kmeans
from termtide.lifecycles.normalising import normalise
from termtide.lifecycles.partition import Assignment, explained, runner_up
from termtide.lifecycles.periods import in_all_periods
from termtide.lifecycles.results import Lifecycles
from termtide.lifecycles.smoothing import smooth
from termtide.lifecycles.stability import kmeans_stability
from termtide.lifecycles.votes import count_votes, elect
from termtide.settings import LifecycleSettings
from termtide.terms.table import TermTable
from termtide.workers import Workers

SHOWN_CANDIDATES = 4
"""A report shows this many, so their stability is worked out at once."""


def by_kmeans(
    table: TermTable, counts: Counts, ks: list[int], settings: LifecycleSettings
) -> Lifecycles:
    """The best of several runs of k-means for each of these numbers of clusters."""
    normalisation, periods = settings.normalisation or "d1", table.periods.filter(table.observed)
    sizes = {name: periods[name].to_numpy() for name in ("documents", "tokens")}
    fit = smooth(
        normalise(table.occurrences[:, table.observed], normalisation, **sizes),
        times=counts.times,
        order=settings.spline_order,
        penalty=settings.spline_penalty,
        log10_lambda=settings.spline_log10_lambda,
    )
    space = make_space(fit.fitted, fit.times, settings.distance, settings.dtw_band)
    scorer = Scorer(space.points, np.random.default_rng(settings.seed))
    runs = Workers(settings.threads).map(_run, ks, space=space, scorer=scorer, settings=settings)
    best, scored = zip(*runs, strict=True)
    assignments, criteria = dict(zip(ks, best, strict=True)), pl.concat(scored)

    in_range = criteria.filter(pl.col("k").is_between(*settings.cluster_range))
    votes = count_votes(in_range, space.points.shape, settings.criterion_votes == "family")
    fractions = [explained(space.points, each.labels, np.ones(len(table))) for each in best]
    evidence = pl.DataFrame({"k": ks, "explained": fractions})
    evidence = evidence.join(votes, on="k", how="left", maintain_order="left")
    advice = elect(evidence)
    for k in {*advice.candidates[:SHOWN_CANDIDATES], settings.clusters or advice.candidates[0]}:
        stability = kmeans_stability(fit.fitted, fit.times, assignments[k].labels, settings)
        assignments[k] = replace(assignments[k], stability=stability)
    return Lifecycles(
        table=table,
        values=in_all_periods(fit.values, table),
        fitted=in_all_periods(fit.fitted, table),
        unit="occurrences" if normalisation == "none" else f"frequency, {normalisation}",
        k=advice.candidates[0],
        **advice._asdict(),
        evidence=evidence,
        criteria=criteria,
        assignments=assignments,
        settings=settings,
        smoothing=fit,
        warnings=sample_warnings(len(table)),
    )


def _run(
    k: int, space: Euclidean, scorer: Scorer, settings: LifecycleSettings
) -> tuple[Assignment, pl.DataFrame]:
    """The best run, and the criteria of every run."""
    runs = run_kmeans(space, k, settings.restarts, np.random.default_rng([settings.seed, k]))
    scores: dict[bytes, dict[str, float]] = {}
    rows = []
    for restart, run in enumerate(runs if k > 1 else [], 1):
        # Restarts often end in one partition under other numbers.
        partition = np.unique(run.labels, return_index=True)[1][run.labels].tobytes()
        if partition not in scores:
            scores[partition] = scorer.score(run.labels)
        rows += [(k, restart, *item) for item in scores[partition].items()]
    schema = {"k": int, "restart": int, "criterion": str, "value": float}
    labels, centres, _ = best_of(runs)
    second, own, other = runner_up(space.distances(centres), labels)
    margin = np.clip(1 - divide(own, other), 0, 1)
    best = Assignment(labels, second, margin, margin < 0.1, own)
    return best, pl.DataFrame(rows, schema, orient="row")
