"""Settings of life cycles and eras."""

from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import Field, model_validator

from termtide.settings.base import RANGE, Part, Preset

MOST_CLUSTERS = 50
HIGHEST_ORDER = 8

Normalisation = Literal[
    "d1", "none", "c1", "c2", "c3", "c4", "r1", "r2", "r3",
    "c1r1", "c1r2", "c1r3", "c2r1", "c2r2", "c2r3",
    "c3r1", "c3r2", "c3r3", "c4r1", "c4r2", "c4r3",
]  # fmt: skip
Distance = Literal["euclidean", "manhattan", "correlation", "derivative", "dtw"]
_IMPLY_KMEANS = (
    "normalisation",
    "distance",
    "spline_order",
    "spline_penalty",
    "spline_log10_lambda",
)


class LifecycleSettings(Part):
    """Settings of life cycles and eras."""

    presets: ClassVar[dict[Preset, dict[str, Any]]] = {
        "trevisani-tuzzi": {
            "cluster_method": "kmeans",
            "lifecycle_terms": "all",
            "cluster_range": (2, 26),
            "normalisation": "d1",
            "distance": "euclidean",
            "time_axis": "index",
            "criterion_votes": "each",
            "allow_for_coverage": False,
        },
    }
    applies_to: ClassVar[dict[tuple[str, str], tuple[str, ...]]] = {
        ("cluster_method", "kmeans"): (*_IMPLY_KMEANS, "restarts", "criterion_votes"),
        ("distance", "dtw"): ("dtw_band",),
    }

    cluster_method: Literal["mixture", "kmeans"] = "mixture"
    """How terms are clustered: by a model that weighs each count by its certainty, or by Trevisani and Tuzzi's k-means on smoothed curves. Choosing a normalisation, a distance or a spline implies k-means."""
    clusters: Annotated[int, Field(ge=1, le=MOST_CLUSTERS)] | None = None
    """Number of life-cycle clusters. By default the recommended one."""
    cluster_range: Annotated[tuple[int, int], RANGE] = (2, 12)
    """Fewest and most clusters to try, as in 2:12. At most 50."""
    eras: Annotated[int, Field(ge=2, le=MOST_CLUSTERS)] | None = None
    """Number of eras. By default the recommended one."""
    lifecycle_terms: Annotated[int, Field(ge=2)] | Literal["all"] | None = None
    """How many of the selected terms to cluster and to date eras by, or all. By default all those of a glossary or a ready-made table, and otherwise up to 1,000 that are not generic."""
    allow_for_coverage: bool = True
    """Whether life cycles and eras discount what only the collection changes: venues that come and go, special issues, and a thin or unfinished period at either end. The curves of k-means are never adjusted."""
    normalisation: Normalisation | None = None
    """For k-means, how occurrences are normalised: by period (c1 documents, c2 words, c3 column sum, c4 column maximum), by term (r1 sum, r2 z-score, r3 maximum), by both (c2r1), or by d1 (chi-square)."""
    distance: Distance | None = None
    """For k-means, the distance between curves. Euclidean by default."""
    dtw_band: Annotated[float, Field(gt=0, le=1)] = 0.05
    """How far the dtw distance may warp time, as a fraction of the periods."""
    restarts: Annotated[int, Field(ge=1, le=1000)] = 20
    """Runs of k-means for each number of clusters."""
    spline_order: Annotated[int, Field(ge=1, le=HIGHEST_ORDER)] | None = None
    """For k-means, the order of the smoothing splines (4 is cubic). By default GCV chooses it."""
    spline_penalty: Annotated[int, Field(ge=0, lt=HIGHEST_ORDER)] | None = None
    """For k-means, the derivative that smoothing penalises. By default GCV chooses it."""
    spline_log10_lambda: Annotated[float, Field(ge=-20, le=20)] | None = None
    """For k-means, the log10 weight of that penalty. By default GCV chooses it."""
    time_axis: Literal["real", "index"] = "real"
    """Place periods at their dates, so that gaps stay gaps, or number those with documents 1, 2, 3."""
    criterion_votes: Literal["family", "each"] = "family"
    """In the vote on the number of k-means clusters, whether variants of one criterion share a vote or have one each."""

    @property
    def uses_kmeans(self) -> bool:
        return self.cluster_method == "kmeans"

    @model_validator(mode="before")
    @classmethod
    def _imply_kmeans(cls, values: dict[str, Any]) -> dict[str, Any]:
        is_implied = any(values.get(name) is not None for name in _IMPLY_KMEANS)
        return {"cluster_method": "kmeans"} | values if is_implied else values

    @model_validator(mode="after")
    def _check_cluster_range(self) -> Self:
        low, high = self.cluster_range
        if not 2 <= low <= high <= MOST_CLUSTERS:
            raise ValueError(
                f"Setting cluster_range must lie within 2:{MOST_CLUSTERS}, not {low}:{high}"
            )
        return self
