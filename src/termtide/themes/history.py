"""The themes through time: their curves, their bursts and their flow."""

import numpy as np
import polars as pl

from termtide.bursts import find_bursts
from termtide.bursts.curves import label_periods
from termtide.errors import NotEnoughData
from termtide.settings import BurstSettings
from termtide.terms import TermTable
from termtide.terms.coverage import Coverage
from termtide.terms.smoothing import share_band
from termtide.themes.fitting import Groups

BURSTS = pl.Schema(
    {"theme": pl.Int64}
    | dict.fromkeys(("label", "start", "peak", "end"), pl.String)
    | dict.fromkeys(("ratio", "share", "baseline", "q_value"), pl.Float64)
    | {"ongoing": pl.Boolean, "venue": pl.String, "terms": pl.String}
)


def theme_curves(counts: TermTable) -> pl.DataFrame:
    rows, columns = np.nonzero(np.broadcast_to(counts.observed, counts.documents.shape))
    sizes = counts.periods["documents"].to_numpy()
    band = np.clip(share_band(counts.documents, sizes, counts.times), 0, 1)
    matrices = {"documents": counts.documents.astype(np.int64), "share": counts.share}
    matrices |= zip(("smoothed", "low", "high"), band, strict=True)
    return pl.DataFrame(
        {"theme": rows + 1, "period": counts.periods["period"].gather(columns)}
        | {name: matrix[rows, columns] for name, matrix in matrices.items()}
    )


def theme_bursts(
    counts: TermTable, coverage: Coverage, named: pl.DataFrame, spans: pl.DataFrame
) -> pl.DataFrame:
    """The `named` themes' bursts by the default scan, and then the rises that a venue explains."""
    try:
        found = find_bursts(counts, coverage, settings=BurstSettings())
    except NotEnoughData:
        return BURSTS.to_frame()
    frames = [label_periods(found.bursts, counts), found.coverage_effects]
    place = pl.int_range(pl.len())
    first = pl.when(place.is_in(spans["start"].implode())).then(place).forward_fill()
    starts = counts.periods.select(at="period", first=first)
    then = spans.unique(["theme", "start"], keep="first").select("theme", "terms", first="start")
    return (
        pl.concat(frames, how="diagonal_relaxed")
        .with_columns(label="key", at=pl.coalesce("peak", "start"))
        .join(named["theme", "label"], "label", maintain_order="left")
        .join(starts, "at", maintain_order="left")
        .join(then, ["theme", "first"], "left", maintain_order="left")
        .select(BURSTS.names())
        .cast(BURSTS)
    )


def theme_flows(groups: Groups, parts: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The spans and the flows, in which a standing theme has its own label."""
    nodes = groups.spans.join(
        parts.select("group", "theme", standing="label"), "group", maintain_order="left"
    ).with_columns(label=pl.when("same").then("standing").otherwise("label"))
    spans = (
        nodes.sort(pl.col("node").min().over("span"), -pl.col("share"), "node")
        .group_by("span", "label", maintain_order=True)
        .agg(
            pl.col("documents", "share").sum(),
            pl.col("terms", "distinctive", "theme", "start").first(),
        )
    )
    earlier = nodes.select(earlier="node", from_span="span", from_label="label")
    later = nodes.select(later="node", to_span="span", to_label="label")
    flows = (
        groups.links.join(earlier, "earlier", maintain_order="left")
        .join(later, "later", maintain_order="left")
        .group_by("from_span", "from_label", "to_span", "to_label", maintain_order=True)
        .agg(pl.col("weight").max())
    )
    return spans, flows
