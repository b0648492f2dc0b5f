"""Settings of themes."""

from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from termtide.settings.base import Part
from termtide.settings.rules import Rule, rows_under


def _as_text(value: Any) -> Any:
    return str(value) if isinstance(value, Path) else value


class ThemeSettings(Part):
    """Settings of themes."""

    themes: Annotated[int, Field(ge=2, le=200)] | None = None
    """How many themes to find. By default the documents decide, up to 20."""
    theme_rules: Annotated[Rule, rows_under("label", "terms")] = None
    """File that renames, merges and hides themes. Start from a copy of a run's themes.suggested.csv. In Python, also its rows, or a dict from labels to terms of their themes."""
    theme_sample: Annotated[int, Field(ge=200, le=100_000)] = 6000
    """Themes are found in about this many documents, and each of the others joins the theme that its terms fit best."""
    model: Annotated[str, Field(min_length=1), BeforeValidator(_as_text)] | None = None
    """A sentence-embedding model that helps to find themes and suggests synonyms: a folder, or a name on the Hugging Face hub such as Xenova/all-MiniLM-L6-v2. It needs the extra named embeddings."""
