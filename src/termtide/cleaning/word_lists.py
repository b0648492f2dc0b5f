"""The word lists and patterns in `words/`."""

import re
import tomllib
from functools import cache
from pathlib import Path
from typing import Any


@cache
def word_list(name: str) -> dict[str, Any]:
    """The content of one file."""
    return tomllib.loads((Path(__file__).parent / "words" / f"{name}.toml").read_text("utf-8"))


def pattern(name: str, value: str | list[str]) -> str:
    """A regular expression. A list is a choice, and `<key>` stands for an entry of the file."""
    joined = value if isinstance(value, str) else f"(?:{'|'.join(value)})"
    return re.sub("<([a-z_]+)>", lambda key: pattern(name, word_list(name)[key[1]]), joined)
