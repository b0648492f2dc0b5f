from collections import Counter
from pathlib import Path

from termtide.settings import Settings
from termtide.settings.base import Part
from termtide.settings.reference import HEADINGS, manual_page
from termtide.settings.stub import type_stub


def test_the_manual_page_and_the_type_stub_are_current():
    root, fix = Path(__file__).parents[2], "Run: python -m termtide.settings.reference"
    assert (root / "docs/settings.md").read_text("utf-8") == manual_page(), fix
    assert (root / "src/termtide/__init__.pyi").read_text("utf-8") == type_stub(), fix


def test_each_setting_is_declared_in_one_part():
    assert set(HEADINGS) == {Part, *Settings.__bases__}
    parts = [part for part in Settings.__mro__ if issubclass(part, Part)]
    names = Counter(
        name for part in parts for name in part.__annotations__ if name in part.model_fields
    )
    assert names == dict.fromkeys(Settings.model_fields, 1)


def test_no_setting_takes_the_name_of_an_argument_or_a_key_of_the_file():
    assert not {"inputs", "output", "config", "table", "totals", "run"} & set(Settings.model_fields)


def test_each_setting_says_what_it_means():
    assert [name for name, field in Settings.model_fields.items() if not field.description] == []
