"""The word lists and patterns in `words/`."""

import re
from functools import cache
from typing import Any

from termtide.files import read_data


def word_list(name: str) -> dict[str, Any]:
    return read_data(f"cleaning/words/{name}")


def pattern(name: str, value: str | list[str]) -> str:
    """A regular expression. A list is a choice, and `<key>` stands for an entry of the file."""
    return _expand(name, value if isinstance(value, str) else f"(?:{'|'.join(value)})")


@cache
def _expand(name: str, text: str) -> str:
    return re.sub("<([a-z_]+)>", lambda key: pattern(name, word_list(name)[key[1]]), text)
