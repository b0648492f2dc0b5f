"""Writing files safely, and telling whether one has changed."""

import hashlib
import tempfile
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

import polars as pl

_FORMULA = r"[=+\-@'\t\r\n]"


@cache
def read_data(name: str) -> dict[str, Any]:
    """One of termtide's own TOML files, as in `readers/names`."""
    return tomllib.loads(files("termtide").joinpath(f"{name}.toml").read_text("utf-8"))


def file_hash(path: Path) -> str:
    """The SHA-256 of a file's bytes."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def guard_formulas(frame: pl.DataFrame) -> pl.DataFrame:
    """Put an apostrophe before each text that a spreadsheet would run as a formula.

    A text that starts with an apostrophe gets one too, so that reading can undo it.
    """
    return frame.with_columns(pl.col(pl.String).str.replace(f"^{_FORMULA}", "'$0"))


def unguard_formulas(frame: pl.DataFrame) -> pl.DataFrame:
    """Undo `guard_formulas`."""
    return frame.with_columns(pl.col(pl.String).str.replace(f"^'({_FORMULA})", "$1"))


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """Give a path at which to make a file or folder. Once complete, it takes `target`'s place."""
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=f".{target.name}.", dir=target.parent) as staging:
        new = Path(staging, "new")
        yield new
        if target.exists() and (target.is_dir() or new.is_dir()):
            target.rename(Path(staging, "old"))
        new.replace(target)
