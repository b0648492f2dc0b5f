"""Describes the settings to people: in `--help`, and as the manual's page of settings.

To bring that page and the type stub up to date: python -m termtide.settings.reference
"""

from itertools import takewhile
from pathlib import Path
from typing import Any, get_args

from pydantic.fields import FieldInfo

from termtide.settings import (
    BurstSettings,
    CorpusSettings,
    ForecastSettings,
    LifecycleSettings,
    ReportSettings,
    TermSettings,
    ThemeSettings,
)
from termtide.settings.base import Part, Preset
from termtide.settings.keywords import meaning
from termtide.settings.stub import type_stub

HEADINGS: dict[type[Part], str] = {
    Part: "General",
    ReportSettings: "Report",
    CorpusSettings: "Records",
    TermSettings: "Terms",
    LifecycleSettings: "Life cycles and eras",
    BurstSettings: "Bursts and topics",
    ThemeSettings: "Themes",
    ForecastSettings: "Forecast",
}
"""Every part of the settings, in the order of the help and of the manual."""


_INTRODUCTION = """\
# Settings

<!-- Made by: python -m termtide.settings.reference -->

A setting has one name in Python, on the command line and in `settings.toml`:

| Where | A number | A range | A list | A switch |
|---|---|---|---|---|
| Python | `min_documents=5` | `ngrams=(1, 3)` | `text=["title", "keywords"]` | `fold_fragments=False` |
| Command line | `--min-documents 5` | `--ngrams 1:3` | `--text title,keywords` | `--no-fold-fragments` |
| `settings.toml` | `min_documents = 5` | `ngrams = [1, 3]` | `text = ["title", "keywords"]` | `fold_fragments = false` |

An explicit option overrides the file, the file overrides the preset, and the preset overrides the
default. [Commands](commands.md#repeating-a-run) has the details.
"""


def own_fields(part: type[Part]) -> dict[str, FieldInfo]:
    """A part's settings, without those that it shares with an earlier part."""
    shared = {
        name
        for other in takewhile(lambda other: other is not part, HEADINGS)
        for name in other.model_fields
    }
    return {name: field for name, field in part.model_fields.items() if name not in shared}


def names_files(field: FieldInfo) -> bool:
    """Whether a setting names rule files, such as a glossary or a thesaurus."""
    return "Path" in str(field.annotation)


def repeats(field: FieldInfo) -> bool:
    """Whether a setting takes any number of values."""
    return Ellipsis in get_args(field.annotation)


def typed(field: FieldInfo, value: Any) -> str:
    """A setting's value as it would be typed, or nothing if it is automatic or empty."""
    if isinstance(value, tuple):
        return (":" if len(value) == 2 and not repeats(field) else ",").join(map(str, value))
    if isinstance(value, bool):
        return "on" if value else "off"
    return "" if value is None else str(value)


def manual_page() -> str:
    """The text of docs/settings.md."""
    lines = [_INTRODUCTION]
    for part, heading in HEADINGS.items():
        lines += [f"## {heading}", "", "| Setting | Default | Meaning |", "|---|---|---|"]
        for name, field in own_fields(part).items():
            text = meaning(field).replace("*", r"\*").replace("|", r"\|")
            lines.append(f"| `{name}` | {typed(field, field.default)} | {text} |")
        lines.append("")
    presets = get_args(Preset)
    lines += ["## What the presets change", "", "A blank keeps the default.", ""]
    lines += [f"| Setting | {' | '.join(presets)} |", "|---" * (len(presets) + 1) + "|"]
    for part in HEADINGS:
        for name, field in own_fields(part).items():
            values = [typed(field, part.presets.get(preset, {}).get(name)) for preset in presets]
            if any(values):
                lines.append(f"| `{name}` | {' | '.join(values)} |")
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    Path("docs/settings.md").write_text(manual_page(), "utf-8")
    Path("src/termtide/__init__.pyi").write_text(type_stub(), "utf-8")
