"""Settings of the run as a whole and of its output folder."""

from typing import Annotated, Any, ClassVar, Literal

from pydantic import Field

from termtide.settings.base import COMMAS, ONE_OR_MANY, Part, Preset

AnalysisName = Literal["lifecycles", "bursts", "forecast", "themes", "emerging", "actors"]


class ReportSettings(Part):
    """Settings of the run as a whole and of its output folder."""

    presets: ClassVar[dict[Preset, dict[str, Any]]] = {
        "trevisani-tuzzi": {"only": ("lifecycles",)},
        "tattershall": {"only": ("bursts", "forecast")},
    }

    only: Annotated[tuple[AnalysisName, ...], COMMAS, Field(min_length=1)] = (
        "lifecycles",
        "bursts",
        "forecast",
        "themes",
        "emerging",
        "actors",
    )
    """The analyses to run, as in lifecycles,bursts. Eras come with life cycles, and topics with bursts."""
    figures: Literal["svg", "pdf", "png"] | None = None
    """Also write every figure for print in this format."""
    figure: Annotated[tuple[str, ...], ONE_OR_MANY] = ()
    """Write only the figure of this name for print, by default as svg. Repeat it for several."""
    title: str | None = None
    """The report's heading."""
    credit: str | None = None
    """A line for the report on where the texts come from."""
