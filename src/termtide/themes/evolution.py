"""Thematic evolution: the themes of each span of time, and how alike those of the next are."""

from itertools import pairwise

import numpy as np
import polars as pl
from numpy.typing import NDArray

from termtide.themes.communities import Labels, link_neighbours, members
from termtide.themes.naming import Namer, name_groups
from termtide.themes.partition import Space, divide, jaccard
from termtide.themes.vectors import Dense, Sample, unit
from termtide.wording import span
from termtide.workers import Workers

FEWEST_DOCUMENTS = 75
MOST_SPANS = 5
USUAL_SPANS = 3
MOST_IN_SPAN = 12
ACROSS = 0.5
"""What a link between two standing themes counts for, so that a span departs from them only on
evidence."""
CLEAR_LIKENESS, LEAST_LIKENESS = 0.45, 0.25
"""Two themes are joined from the first cosine, or from the second if one has no better match."""

SPANS = {
    "span": pl.String,
    "node": pl.Int64,
    "label": pl.String,
    "documents": pl.Int64,
    "share": pl.Float64,
    "terms": pl.String,
    "group": pl.Int64,
    "same": pl.Boolean,
}
"""A row per theme of a span. It overlaps most with the standing `group`, and is the `same` as
that if they share over half of their documents in the span."""
LINKS = {"earlier": pl.Int64, "later": pl.Int64, "weight": pl.Float64}


def cut_spans(sizes: NDArray[np.int64], eras: list[int]) -> list[int]:
    """The periods at which spans start: the eras', joined until each has documents enough, or
    failing those, spans of about equal size."""
    passed = np.append(0, np.cumsum(sizes))
    equal = [
        sorted({0, *np.abs(passed - passed[-1] * np.arange(n)[:, None] / n).argmin(axis=1)})
        for n in (USUAL_SPANS, 2)
    ]
    for starts in ([0, *eras[1:]], *equal):
        while len(starts) > 1:
            held = np.diff(passed[[*starts, -1]])
            if held.min() >= FEWEST_DOCUMENTS and len(starts) <= MOST_SPANS:
                return starts
            pairs = held[:-1] + held[1:]
            pairs[np.minimum(held[:-1], held[1:]) > held.min()] = passed[-1] + 1
            del starts[pairs.argmin() + 1]
    return []


def trace_evolution(
    sample: Sample,
    space: Space,
    points: Dense,
    labels: Labels,
    namer: Namer,
    eras: list[int],
    rng: np.random.Generator,
    workers: Workers,
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Frames of SPANS and LINKS. `labels` are the standing groups, and `eras` first periods."""
    periods, period = namer.table.periods, sample.documents["period"].to_numpy()
    starts = cut_spans(np.bincount(period, minlength=periods.height), eras)
    nodes, links = pl.DataFrame(schema=SPANS), pl.DataFrame(schema=LINKS)
    before = np.empty((0, points.shape[1]), np.float32)
    for start, stop in pairwise([*starts, periods.height] if starts else []):
        rows = np.flatnonzero((period >= start) & (period < stop))
        own = Space(space.vectors[rows], link_neighbours(points[rows], workers))
        found = divide(own.favouring([labels[rows]], ACROSS), rng, most=MOST_IN_SPAN)
        now = unit(members(found) @ (points[rows] - points.mean(axis=0)))
        links = links.vstack(_links(before @ now.T, nodes.height))
        overlaps = jaccard(members(found), members(labels)[:, rows])
        documents = members(found) @ sample.documents["stands_for"].to_numpy()[rows]
        leading = namer.leading(found, rows)
        held = periods[start:stop].filter(pl.col("documents") > 0)
        shares = documents / documents.sum()
        described = {
            "span": span(held["period"][0], held["period"][-1]),
            "node": nodes.height + np.arange(len(now)),
            "label": name_groups(leading, len(now)),
            "documents": (shares * held["documents"].sum()).round(),
            "share": shares,
            "terms": ["; ".join(leading.filter(group=n)["term"]) for n in range(len(now))],
            "group": overlaps.argmax(axis=1),
            "same": overlaps.max(axis=1) > 0.5,
        }
        nodes, before = nodes.vstack(pl.DataFrame(described).cast(pl.Schema(SPANS))), now
    return nodes, links


def _links(likeness: Dense, first_later: int) -> pl.DataFrame:
    best = np.minimum(likeness.max(axis=0, initial=0), likeness.max(axis=1, keepdims=True))
    earlier, later = np.nonzero(likeness >= best.clip(LEAST_LIKENESS, CLEAR_LIKENESS))
    ends = [earlier + first_later - len(likeness), later + first_later]
    return pl.DataFrame([*ends, likeness[earlier, later].clip(0, 1)], LINKS, orient="col")
