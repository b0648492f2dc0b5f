"""Every setting, declared once for Python, the command line and `settings.toml`."""

from termtide.settings.bursts import BurstSettings
from termtide.settings.corpus import CorpusSettings
from termtide.settings.forecast import ForecastSettings
from termtide.settings.keywords import takes
from termtide.settings.lifecycles import LifecycleSettings
from termtide.settings.report import ReportSettings
from termtide.settings.terms import TermSettings
from termtide.settings.themes import ThemeSettings

__all__ = [
    "BurstSettings",
    "CorpusSettings",
    "CountSettings",
    "ForecastSettings",
    "LifecycleSettings",
    "ReportSettings",
    "Settings",
    "TermSettings",
    "ThemeSettings",
    "takes",
]


class CountSettings(TermSettings, CorpusSettings):
    """The settings of all that leads to a term table."""


class Settings(
    ReportSettings,
    ForecastSettings,
    ThemeSettings,
    BurstSettings,
    LifecycleSettings,
    TermSettings,
    CorpusSettings,
):
    """The settings of the whole job."""
