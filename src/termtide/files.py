"""Writing files safely, and telling whether one has changed."""

import hashlib
import io
import shutil
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any
from uuid import uuid4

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


def csv_bytes(frame: pl.DataFrame) -> bytes:
    """A table for a spreadsheet. Windows Excel needs the byte-order mark to read UTF-8."""
    guard_formulas(frame.fill_nan(None)).write_csv(text := io.BytesIO(), include_bom=True)
    return text.getvalue()


def write_csv(frame: pl.DataFrame, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(csv_bytes(frame))


def unguard_formulas(frame: pl.DataFrame) -> pl.DataFrame:
    """Undo `guard_formulas`."""
    return frame.with_columns(pl.col(pl.String).str.replace(f"^'({_FORMULA})", "$1"))


@contextmanager
def scratch(beside: Path) -> Iterator[Path]:
    """A hidden folder beside a file. On Windows, `tempfile` would try for ever where it may not
    write (CPython issue 66305)."""
    folder = beside.with_name(f".{beside.name}.{uuid4().hex[:8]}")
    folder.mkdir(parents=True)
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """Give a path at which to make a file or folder. Once complete, it takes `target`'s place."""
    with scratch(target) as staging:
        new = staging / "new"
        yield new
        if target.exists() and (target.is_dir() or new.is_dir()):
            target.rename(staging / "old")
        new.replace(target)
