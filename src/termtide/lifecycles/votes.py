"""The paper's choice of the number of clusters: a vote among the criteria (its figure 6)."""

import numpy as np
import polars as pl

from termtide.arrays import Floats
from termtide.lifecycles.criteria import DUNN, parameters
from termtide.lifecycles.recommendation import Advice
from termtide.lifecycles.tuning import SHARP

PLACES = ["top1", "top2", "top3", "top4"]

LOWER_IS_BETTER = {
    *("aic", "aicc", "aicc_2", "bic", "bic_2", "ball_hall", "banfeld_raftery", "c_index"),
    *("davies_bouldin", "g_plus", "ksq_detw", "mcclain_rao", "ray_turi", "s_dbw", "scott_symons"),
    *("sd_dis", "sd_scat", "trace_w", "xie_beni"),
}
ELBOWS = {
    **dict.fromkeys(("ball_hall", "ksq_detw", "trace_w", "trace_wib"), 1),
    **dict.fromkeys(("det_ratio", "log_det_ratio", "log_ss_ratio"), -1),
}
"""Criteria that improve with every cluster. They choose the greatest (1) or least (−1) second
difference."""
FAMILIES = [
    set(DUNN),
    {"calinski_harabasz", "calinski_harabasz_2", "calinski_harabasz_3"},
    {"aic", "aicc", "aicc_2"},
    {"bic", "bic_2"},
    {"det_ratio", "log_det_ratio"},
]


def count_votes(criteria: pl.DataFrame, shape: tuple[int, ...], by_family: bool) -> pl.DataFrame:
    """How often each `k` comes first to fourth, for curves of this `shape`.

    `set_aside` marks 2, 3 and the top three of the range, which criteria favour whatever the data.
    """
    ks = np.unique(criteria["k"].to_numpy())
    value = pl.col("value").fill_nan(None)
    extremes = criteria.group_by("criterion", "k").agg(low=value.min(), high=value.max())
    votes = np.zeros((len(ks), len(PLACES)))
    for (name,), rows in extremes.sort("criterion", "k").group_by("criterion", maintain_order=True):
        best = rows["low" if name in LOWER_IS_BETTER else "high"].to_numpy()
        merit = _merit(str(name), best, ks, shape)
        ranked = np.argsort(-merit, kind="stable")[: min(len(PLACES), np.isfinite(merit).sum())]
        sharers = next((len(family) for family in FAMILIES if by_family and name in family), 1)
        votes[ranked, np.arange(len(ranked))] += 1 / sharers
    aside = (ks <= 3) | (ks > ks[-1] - 3)
    return pl.DataFrame(
        {
            "k": ks,
            **dict(zip(PLACES, votes.T.round(9), strict=True)),
            "votes": votes.sum(axis=1).round(9),
            "set_aside": aside & ~aside.all(),
        }
    )


def rank_candidates(votes: pl.DataFrame) -> tuple[int, ...]:
    """The `k` with votes that are not set aside: by votes, then by first places, and so on."""
    ranked = votes.sort("votes", *PLACES, descending=True, maintain_order=True)
    wanted = ranked.filter(~pl.col("set_aside"), pl.col("votes") > 0)
    return tuple((wanted if wanted.height else ranked.head(1))["k"])


def elect(evidence: pl.DataFrame) -> Advice:
    """What the votes say, given them and the fraction `explained` for each `k`."""
    votes = evidence.drop_nulls("votes")
    candidates = rank_candidates(votes)
    k = candidates[0]
    reason = (
        f"{k} clusters come among the best four for {votes.filter(k=k)['votes'].item():.3g} of "
        f"{votes['top1'].sum():.3g} votes of the criteria."
    )
    if aside := votes.filter("set_aside")["k"].to_list():
        reason += f" The ends of the range ({', '.join(map(str, aside))}) are set aside."
    gains = evidence["explained"].diff().fill_null(0).filter(evidence["k"] >= k).to_numpy()
    is_sharp = len(gains) > 1 and gains[0] >= SHARP * gains[1:].max()
    return Advice("groups" if is_sharp else "continuum", candidates, reason)


def _merit(name: str, best: Floats, ks: np.ndarray, shape: tuple[int, ...]) -> Floats:
    """Higher for a better `k`, and NaN where the criterion has no say."""
    if name in ELBOWS:
        bends = np.full(len(ks), np.nan)
        bends[1:-1] = np.diff(best, 2)
        return ELBOWS[name] * bends
    sample = {"aicc": shape[0], "aicc_2": shape[0] * shape[1]}.get(name, np.inf)
    best = np.where(sample > parameters(ks, shape[1]) + 1, best, np.nan)
    return -best if name in LOWER_IS_BETTER else best
