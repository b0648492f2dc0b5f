"""The word lists and patterns of english.toml."""

import tomllib
from importlib.resources import files

_ENTRIES = tomllib.loads((files("termtide.concordance") / "english.toml").read_text("utf-8"))
WORDS = {name: entry.split() for name, entry in _ENTRIES.items() if isinstance(entry, str)}
PLURAL_ENDINGS: dict[str, str] = _ENTRIES["plural_endings"]
AMERICAN: dict[str, str] = _ENTRIES["american"]
