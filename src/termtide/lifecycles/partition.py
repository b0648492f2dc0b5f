"""From each term's cluster to the tables that a reader uses."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from termtide.arrays import Floats, Mask
from termtide.lifecycles.arrays import Labels, divide
from termtide.lifecycles.wording import list_terms, name_shape
from termtide.terms.table import TermTable


@dataclass(frozen=True, eq=False)
class Assignment:
    """Each term's cluster and the next best, its margin between them, and its misfit in its own."""

    labels: Labels
    second: Labels
    margin: Floats
    borderline: Mask
    misfit: Floats
    stability: Floats | None = None
    """By cluster. It is costly under k-means, which leaves it open until it is wanted."""


@dataclass(frozen=True, eq=False)
class Partition:
    """The terms in some number of clusters, which are numbered from 1 in order of time."""

    members: pl.DataFrame
    """A row per term, by cluster and most typical first: `key`, `term`, `cluster`, `rank` (1 is
    the most typical), `second` (the next best cluster; null if there is but one), `margin` (0 on
    the border with it, up to 1), `borderline`, `total` (its count) and `row` (in the matrices)."""
    clusters: pl.DataFrame
    """A row per cluster: `cluster`, `size`, `shape` (rising, fading, golden age, fad, revival or
    steady), `start`, `peak`, `end` (the periods in which its curve is nearer its top than its
    bottom), `stability` (0 to 1; below 0.5 it has dissolved; null for a lone cluster), `typical`
    and `borderline` (terms joined by "; ")."""
    curves: pl.DataFrame
    """A row per cluster and period with documents: `cluster`, `period`, `value` (the mean of its
    terms' smooth curves), `time`, `observed` (the mean of their points), and `low` and `high` (the
    quartiles of the curves)."""


def describe(
    table: TermTable, assigned: Assignment, values: Floats, fitted: Floats, solid: Mask
) -> Partition:
    """The tables of a partition, given its terms' points and smooth curves in the periods with
    documents. Shapes and dates are read from the `solid` periods."""
    periods, labels = table.periods.filter(table.observed), assigned.labels
    names, times = periods["period"].filter(solid), periods["time"].to_numpy()[solid]
    groups = [labels == cluster for cluster in range(labels.max() + 1)]
    curves = np.array([fitted[group].mean(axis=0) for group in groups])
    raised = curves[:, solid] - curves[:, solid].min(axis=1, keepdims=True)
    order = np.lexsort((divide(raised @ times, raised.sum(axis=1)), raised.argmax(axis=1)))
    members = _members(table, assigned, np.argsort(order) + 1)
    clusters, lines = [], []
    for number, cluster in enumerate(order, 1):
        own, thin_lines = members.filter(cluster=number), fitted[groups[cluster]]
        high = np.flatnonzero(raised[cluster] >= raised[cluster].max() / 2)
        dates = names.gather([high[0], raised[cluster].argmax(), high[-1]])
        clusters.append(
            {
                "cluster": number,
                "size": own.height,
                "shape": name_shape(thin_lines[:, solid], times),
                **dict(zip(("start", "peak", "end"), dates, strict=True)),
                "stability": np.nan if assigned.stability is None else assigned.stability[cluster],
                "typical": list_terms(own),
                "borderline": list_terms(own.filter("borderline").sort("margin", "rank")),
            }
        )
        low, top = np.quantile(thin_lines, [0.25, 0.75], axis=0)
        lines.append(
            periods.select(
                pl.lit(number, pl.Int64).alias("cluster"),
                "period",
                value=curves[cluster],
                time="time",
                observed=values[groups[cluster]].mean(axis=0),
                low=low,
                high=top,
            )
        )
    summary = pl.DataFrame(clusters).with_columns(pl.col("stability").fill_nan(None))
    return Partition(members, summary, pl.concat(lines))


def _members(table: TermTable, assigned: Assignment, numbers: Labels) -> pl.DataFrame:
    order = np.lexsort((assigned.misfit, numbers[assigned.labels]))
    members = table.terms.select("key", "term", cluster=numbers[assigned.labels])[order]
    return members.with_columns(
        rank=pl.int_range(1, pl.len() + 1).over("cluster"),
        second=numbers[assigned.second[order]] if len(numbers) > 1 else pl.lit(None, pl.Int64),
        margin=assigned.margin[order],
        borderline=assigned.borderline[order],
        total=table.counts.sum(axis=1)[order],
        row=order,
    )


def explained(points: Floats, labels: Labels, weights: Floats) -> float:
    """The fraction of the weighted variance of `points` that lies between clusters."""
    centred = points - weights @ points / weights.sum()
    members = (labels == np.arange(labels.max() + 1)[:, None]) * weights
    between = divide(((members @ centred) ** 2).sum(axis=1), members.sum(axis=1)).sum()
    return float(divide(between, weights @ (centred**2).sum(axis=1)))


def runner_up(costs: Floats, labels: Labels) -> tuple[Labels, Floats, Floats]:
    """Each term's next best cluster, its cost in its own, and its cost in that one."""
    others = np.where(labels[:, None] == np.arange(costs.shape[1]), np.inf, costs)
    return others.argmin(axis=1), costs[np.arange(len(labels)), labels], others.min(axis=1)
