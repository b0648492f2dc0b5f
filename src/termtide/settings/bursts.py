"""Settings of bursts and topics."""

from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import Field, model_validator

from termtide.settings.base import COMMAS, Part, Preset
from termtide.settings.rules import Rule, rows_under

Span = Annotated[int, Field(ge=1)]
GROUPING = ("topic_grouping", "topic_similarity", "max_topics")
NAMING = ("topics", "drawn_topics")
"""The settings that matter only after detection, and only after grouping."""


class MacdSettings(Part):
    """Settings that bursts and the forecast share."""

    macd_spans: Annotated[tuple[Span, Span, Span], COMMAS] = (6, 12, 3)
    """Spans of MACD's short, long and signal averages, in periods, as in 6,12,3."""

    @model_validator(mode="after")
    def _check_macd_spans(self) -> Self:
        short, long, signal = self.macd_spans
        if short >= long or signal < 2:
            raise ValueError(
                "Setting macd_spans needs a short span below the long one and a signal span of at "
                f"least 2, as in 6,12,3, not {short},{long},{signal}"
            )
        return self


class BurstSettings(MacdSettings):
    """Settings of bursts and topics."""

    presets: ClassVar[dict[Preset, dict[str, Any]]] = {
        "tattershall": {"burst_method": "macd", "topic_grouping": "hierarchical"}
    }
    applies_to: ClassVar[dict[tuple[str, str], tuple[str, ...]]] = {
        ("burst_method", "scan"): ("false_discovery_rate",),
        ("topic_grouping", "leaders"): ("max_topics",),
    }

    burst_method: Literal["scan", "macd", "kleinberg"] = "scan"
    """How bursts are found: by a scan of all spans with false discoveries controlled, by MACD, or by Kleinberg's batched model."""
    false_discovery_rate: Annotated[float, Field(gt=0, lt=1)] = 0.05
    """The expected fraction of the scan's bursts that may be chance."""
    min_burst_ratio: Annotated[float, Field(ge=1, allow_inf_nan=False)] = 1.5
    """The scan reports only a share that is at least this many times its baseline, or as many times below it for a fading term."""
    min_burst_strength: Annotated[float, Field(ge=0, allow_inf_nan=False)] | None = None
    """Report only bursts that are stronger than this. With MACD, this is the paper's threshold."""
    top_bursts: Annotated[int, Field(ge=1)] | None = None
    """Report only this many bursts, the strongest. By default all, or 500 for MACD without a threshold."""
    kleinberg_ratio: Annotated[float, Field(gt=1, allow_inf_nan=False)] = 2.0
    """How many times the overall share Kleinberg's bursting state expects (his s)."""
    kleinberg_cost: Annotated[float, Field(ge=0, allow_inf_nan=False)] = 1.0
    """The cost of entering Kleinberg's bursting state (his gamma)."""
    topic_grouping: Literal["leaders", "hierarchical"] = "leaders"
    """How bursts form topics: around leading terms that share their documents and their time, or by hierarchical clustering of co-occurrence."""
    topic_similarity: Annotated[float, Field(gt=0, le=1)] = 0.15
    """How much terms must co-occur (0 to 1) to share a topic. Higher values give more and narrower topics."""
    max_topics: Annotated[int, Field(ge=1)] = 300
    """The most topics to form around leading terms. Weaker bursts that fit none of them have no topic."""
    drawn_topics: Annotated[int, Field(ge=1)] = 30
    """How many topics the timeline shows, unless the topics file picks them."""
    topics: Annotated[Rule, rows_under("label", "terms")] = None
    """File that names, merges, pins, hides and picks topics. Start from a copy of a run's topics.suggested.csv. In Python, also its rows, or a dict from labels to their terms."""
