"""The history of a field in its own words: life cycles, bursts and forecasts of terms."""

from importlib import import_module
from typing import Any

# Names load on first use, so that `termtide --help` imports no heavy library.
_HOMES = {
    "errors": ("TermtideError", "InputError", "SettingError", "NotEnoughData", "Cancelled"),
    "settings": ("Settings",),
    "corpus": ("Corpus", "read_corpus"),
    "harvesting": ("harvest",),
    "terms": ("TermTable", "count_terms", "read_term_table"),
    "lifecycles": (
        "cluster_lifecycles",
        "Lifecycles",
        "find_eras",
        "Eras",
        "smooth",
        "Smoothing",
        "score_partition",
    ),
    "topics": ("detect_bursts", "Bursts"),
    "themes": ("find_themes", "Themes"),
    "actors": ("describe_actors", "Actors"),
    "forecast": ("forecast_terms", "Forecast", "find_emerging", "Emerging"),
    "report": ("plot",),
    "run.analysis": ("Analysis", "analyze"),
    "run.opening": ("open_run",),
    "run.lookup": ("TermHistory", "trace_term"),
    "comparison": ("Comparison", "compare"),
}
__all__ = [name for names in _HOMES.values() for name in names]


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version(__name__)
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
