"""Plain lines for the terminal, in which users' text can do nothing but be read."""

import re
import sys
from collections.abc import Iterable

_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")


def say(*lines: object, error: bool = False) -> None:
    """Print lines without their control characters, in whatever the terminal can show."""
    stream = sys.stderr if error else sys.stdout
    encoding = stream.encoding or "utf-8"
    for line in lines:
        text = _CONTROLS.sub(" ", with_flags(str(line)) if error else str(line))
        print(text.encode(encoding, "replace").decode(encoding), file=stream, flush=True)


def with_flags(text: str) -> str:
    """Messages give a setting in backticks as Python does: `years`, `text="title"`, `x=False`."""

    def flag(setting: re.Match[str]) -> str:
        name, value = setting[1].replace("_", "-"), (setting[2] or "").strip('"')
        switch = {"False": f"--no-{name}", "True": f"--{name}", "": f"--{name}"}
        return switch.get(value, f"--{name} {value}")

    return re.sub(r"`([a-z][a-z0-9_]*)(?:=([^`]+))?`", flag, text)


def warn(warnings: Iterable[str]) -> None:
    say(*(f"Warning: {warning}" for warning in warnings), error=True)
