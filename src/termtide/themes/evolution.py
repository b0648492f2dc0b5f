"""Thematic evolution: the themes of each span of time, and what each becomes in the next.

Themes that are found afresh in each span of a small corpus split and merge as often with the years
shuffled as without. So a span starts from the standing themes, and departs only on evidence.
"""

from itertools import pairwise

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.special import bdtrc

from termtide.themes.communities import Labels, members, renumbered, sum_by_group
from termtide.themes.naming import Division, by_group, name_groups
from termtide.themes.partition import merge_groups
from termtide.themes.vectors import Dense, Sample, Sparse, unit
from termtide.wording import span

FEWEST_DOCUMENTS = 75
MOST_SPANS = 5
USUAL_SPANS = 3
PRESENT, PRESENT_SHARE = 3, 0.01
"""A theme is present in a span where it has this many documents, and this share of them."""
COMPARABLE = 15
"""With fewer documents, two themes can look alike by chance."""
LEAST_LIKENESS = 0.25
DISTINCTIVE = 0.002
"""The p-value from which a theme's term belongs to one span."""

SPANS = pl.Schema(
    dict.fromkeys(("span", "label", "terms", "distinctive"), pl.String)
    | dict.fromkeys(("node", "documents", "start", "group"), pl.Int64)
    | {"share": pl.Float64, "same": pl.Boolean}
)
"""A row per theme of a span, which has the index of its `start`. It is mostly the standing `group`,
and has the `same` name unless it joins several of those or lacks the terms of that name."""
LINKS = pl.Schema({"earlier": pl.Int64, "later": pl.Int64, "weight": pl.Float64})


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


def divide_spans(sample: Sample, labels: Labels, starts: list[int]) -> list[Division]:
    """The themes of each span, given the standing groups."""
    span_of = np.searchsorted(starts, sample.documents["period"], "right") - 1
    within = (np.flatnonzero(span_of == number) for number in range(len(starts)))
    return [_themes_within(sample.vectors, labels, rows) for rows in within]


def trace_evolution(
    sample: Sample,
    points: Dense,
    periods: pl.DataFrame,
    starts: list[int],
    divisions: list[Division],
    leading_terms: list[pl.DataFrame],
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Frames of SPANS and LINKS. The first division, and its terms, are the standing groups."""
    labels, terms = divisions[0].labels, leading_terms[0]
    period, stands_for = (sample.documents[name].to_numpy() for name in ("period", "stands_for"))
    points = points - points.mean(axis=0)
    nodes, links, before = SPANS.to_frame(), LINKS.to_frame(), None
    for (start, stop), (rows, found), leading in zip(
        pairwise([*starts, periods.height]), divisions[1:], leading_terms[1:], strict=True
    ):
        is_within = (period >= start) & (period < stop)
        parts = sum_by_group(found, members(labels).T.tocsr()[rows])
        now = unit(members(found) @ points[rows]), parts
        if before is not None:
            links = links.vstack(
                _links(before[0] @ now[0].T, before[1] @ parts.T > 0, nodes.height)
            )
        others = (parts > 0)[:, labels] & ~is_within
        distinctive = leading.filter(_is_distinctive(leading, rows, found, others, sample))
        held = periods[start:stop].filter(pl.col("documents") > 0)
        shares = members(found) @ stands_for[rows] / stands_for[is_within].sum()
        is_one = np.count_nonzero(parts, axis=1) == 1
        described = {
            "span": span(held["period"][0], held["period"][-1]),
            "label": name_groups(leading, len(parts)),
            "terms": _listed(leading, len(parts)),
            "distinctive": _listed(distinctive, len(parts)),
            "node": nodes.height + np.arange(len(parts)),
            "documents": (shares * held["documents"].sum()).round(),
            "start": start,
            "group": parts.argmax(axis=1),
            "share": shares,
            "same": is_one & _suit(terms, labels, rows, sample)[parts.argmax(axis=1)],
        }
        nodes, before = nodes.vstack(pl.DataFrame(described).cast(SPANS)), now
    return nodes, links


def _themes_within(vectors: Sparse, labels: Labels, rows: NDArray[np.int64]) -> Division:
    """Those of `rows` whose theme is present among them, and their groups: themes that do not
    differ there are one."""
    sizes = np.bincount(labels[rows])[labels[rows]]
    is_present = sizes >= min(max(PRESENT, PRESENT_SHARE * len(rows)), sizes.max())
    rows, is_large = rows[is_present], sizes[is_present] >= COMPARABLE
    found = labels[rows]
    if is_large.any():
        large = rows[is_large]
        count = len(np.unique(labels[large]))
        found[is_large] = -1 - merge_groups(vectors[large], renumbered(labels[large]), 1, count, 0)
    return Division(rows, renumbered(found))


def _is_distinctive(
    leading: pl.DataFrame,
    rows: NDArray[np.int64],
    found: Labels,
    others: NDArray[np.bool_],
    sample: Sample,
) -> NDArray[np.bool_]:
    """Whether each term is clearly commoner in its group than in the group's `others`, the same
    theme's documents in the other spans, both by document and by length of text."""
    group, places = leading["group"].to_numpy(), np.arange(leading.height)
    held = sample.occurrences[:, leading["column"].to_numpy()].sign()
    here = sum_by_group(found, held[rows])[group, places].astype(np.int64)
    elsewhere = (others @ held)[group, places].astype(np.int64)
    sizes = np.column_stack([np.ones(held.shape[0]), np.diff(sample.occurrences.indptr)])
    own = members(found) @ sizes[rows]
    chances = (own / (own + others @ sizes)).max(axis=1)
    return bdtrc(here - 1, here + elsewhere, chances[group]) < DISTINCTIVE


def _suit(
    terms: pl.DataFrame, labels: Labels, rows: NDArray[np.int64], sample: Sample
) -> NDArray[np.bool_]:
    """Whether each standing group's name suits its documents among `rows`. Papers on "language
    models" of 1990 may fall in the theme of "large language models", but cannot be called so."""
    first, groups = terms.unique("group", keep="first"), members(labels)[:, rows]
    held = sample.occurrences[:, first["column"].to_numpy()][rows].sign()
    found = (groups @ held).toarray()[first["group"], np.arange(first.height)]
    expected = groups.sum(axis=1)[first["group"]] * first["coverage"].to_numpy()
    suits = np.ones(groups.shape[0], bool)
    suits[first["group"]] = found > expected / 10
    return suits


def _listed(terms: pl.DataFrame, count: int) -> pl.Series:
    return pl.Series(
        ["; ".join(r["term"] for r in rows) or None for rows in by_group(terms, count)]
    )


def _links(likeness: Dense, is_same: NDArray[np.bool_], first_later: int) -> pl.DataFrame:
    """A theme goes on as itself. One that begins or ends is joined with the most like it."""
    is_source = (likeness == likeness.max(axis=0)) & ~is_same.any(axis=0)
    is_heir = ((likeness.max(axis=1) == likeness.T) & ~is_same.any(axis=1)).T
    earlier, later = np.nonzero(is_same | (is_source | is_heir) & (likeness >= LEAST_LIKENESS))
    ends = [earlier + first_later - len(likeness), later + first_later]
    return pl.DataFrame([*ends, likeness[earlier, later].clip(0.01, 1)], LINKS, orient="col")
