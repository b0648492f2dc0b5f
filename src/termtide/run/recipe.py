"""`settings.toml`: the settings and inputs of a run, from which it can be repeated."""

import os
import textwrap
import tomllib
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Any

import tomli_w
from pydantic import BaseModel, ConfigDict, ValidationError

from termtide.errors import InputError, SettingError
from termtide.files import file_hash
from termtide.readers import public_name, read_text
from termtide.settings import Settings
from termtide.settings.base import MACHINE, ONE_OR_MANY, Preset

FORMAT = 1
_NAMED_CHANGES = 5


@dataclass(frozen=True)
class Recipe:
    """What a run reads, and with which options. Local paths are absolute."""

    options: dict[str, Any] = field(default_factory=dict)
    inputs: tuple[str, ...] = ()
    table: str | None = None
    totals: str | None = None
    hashes: tuple[tuple[str, str], ...] = ()
    """The name and SHA-256 of every file read, the rule files too."""
    partial_from: str | None = None
    """The period that was unfinished by the calendar on the day of the run."""
    from_frame: bool = False
    """The records came from a frame, so only the run's own copy of them can be read again."""

    def changes_since(self, earlier: "Recipe", chosen: Collection[str]) -> tuple[str, ...]:
        """A warning if other files were read. One that was only moved or renamed is no change,
        and nor is a rule file of an option that was `chosen` anew."""
        gone, new = earlier._missing_from(self, chosen), self._missing_from(earlier, chosen)
        changes = {name: "has changed" if name in new else "is no longer read" for name in gone}
        if earlier.hashes and not earlier.from_frame:
            changes = dict.fromkeys(new, "is new") | changes
        told = [f"{name} {change}" for name, change in changes.items()]
        if len(told) > _NAMED_CHANGES:
            told[_NAMED_CHANGES:] = [f"and {len(told) - _NAMED_CHANGES:,} more"]
        opening = "By their hashes, the inputs are not those of the settings file's run"
        return (f"{opening}: {'; '.join(told)}.",) if told else ()

    def _missing_from(self, other: "Recipe", chosen: Collection[str]) -> dict[str, None]:
        known = {digest for _, digest in other.hashes}
        meant = {path.name for path in rule_files({n: self.options.get(n) for n in chosen})}
        names = (Path(name).name for name, digest in self.hashes if digest not in known)
        return dict.fromkeys(name for name in names if name not in meant)


class _Hash(BaseModel):
    name: str
    sha256: str


class _Run(BaseModel):
    """The `[run]` table, which only termtide writes."""

    format: int
    preset: Preset | None = None
    chosen: list[str] = []
    automatic: list[str] = []
    partial_from: str | None = None
    from_frame: bool = False
    relative: dict[str, str] = {}
    files: list[_Hash] = []


class _File(BaseModel):
    model_config = ConfigDict(extra="allow")

    inputs: Annotated[tuple[str, ...], ONE_OR_MANY] = ()
    table: str | None = None
    totals: str | None = None
    run: _Run | None = None


def map_paths(options: Mapping[str, Any], change: Callable[[Path], Any]) -> dict[str, Any]:
    """The options, with each rule file's path changed."""

    def each(value: Any) -> Any:
        if isinstance(value, tuple):
            return tuple(map(each, value))
        return change(value) if isinstance(value, Path) else value

    return {name: each(value) for name, value in options.items()}


def settings_in(folder: Path, options: Mapping[str, Any], earlier: Mapping[str, Any]) -> Settings:
    """Settings with the full path of each rule file, where relative ones start from `folder`."""
    settings = Settings.resolve(options, earlier, folder)
    paths = map_paths(settings.options(), lambda path: Path(full_name(folder / path.expanduser())))
    return settings.settled(**paths)


def rule_files(options: Mapping[str, Any]) -> list[Path]:
    """The paths of the rule files that the options name."""
    found: list[Path] = []
    map_paths(options, found.append)
    return found


def is_url(name: object) -> bool:
    return "://" in str(name)


def full_name(source: str | os.PathLike[str]) -> str:
    """An absolute path, or a URL without the parts that may hold a password or a key."""
    if is_url(source):
        return public_name(str(source))
    return os.path.abspath(Path(source).expanduser())  # noqa: PTH100


def short_name(source: str | Path, folder: Path) -> str:
    """A path from `folder` if it lies within, or else from `~`: both tell nothing of the user."""
    path, home = Path(source), Path("~").expanduser()
    for start, name in (Path(full_name(folder)), "."), (home, "~"):
        if path.is_absolute() and path.is_relative_to(start) and start.name:
            return Path(name, path.relative_to(start)).as_posix()
    return str(source)


def plain(value: Any) -> Any:
    """A setting's value as TOML and JSON can hold it. An open range reads `1985:`."""
    if isinstance(value, tuple):
        if None in value:
            return ":".join("" if end is None else str(end) for end in value)
        return [plain(item) for item in value]
    return str(value) if isinstance(value, Path) else value


def stored_options(options: Mapping[str, Any], rename: Callable[[Path], str]) -> dict[str, Any]:
    """Options as JSON can hold them, with each rule file under another name."""
    renamed = map_paths(options, rename)
    return {name: plain(value) for name, value in renamed.items() if name not in MACHINE}


def write_recipe(recipe: Recipe, folder: Path) -> str:
    """The text of the `settings.toml` in `folder`."""
    settings, here = Settings.resolve({}, recipe.options), folder.resolve()
    chosen = [name for name in settings.options() if name not in MACHINE]
    short = partial(short_name, folder=folder)
    sources: dict[str, Any] = {"inputs": list(map(short, recipe.inputs))}
    sources |= {"table": recipe.table and short(recipe.table)}
    sources |= {"totals": recipe.totals and short(recipe.totals)}
    blocks = [
        "# Repeat this run with: termtide analyze --config settings.toml -o FOLDER\n",
        tomli_w.dumps({name: value for name, value in sources.items() if value}),
    ]
    for name, value in map_paths(dict(settings), short).items():
        if name not in MACHINE:
            meaning = textwrap.wrap(Settings.model_fields[name].description or "", 98)
            line = f"# {name} =\n" if value is None else tomli_w.dumps({name: plain(value)})
            blocks.append("".join(f"# {text}\n" for text in meaning) + line)
    paths = [*recipe.inputs, recipe.table, recipe.totals, *rule_files(recipe.options)]
    run = _Run(
        format=FORMAT,
        preset=settings.preset,
        chosen=chosen,
        automatic=[name for name in chosen if getattr(settings, name) is None],
        partial_from=recipe.partial_from,
        from_frame=recipe.from_frame,
        relative={
            short(path): way
            for path in paths
            if path and not is_url(path) and Path(path).anchor == here.anchor
            if (way := Path(os.path.relpath(path, here)).as_posix()) != short(path)
        },
        files=[_Hash(name=short(name), sha256=digest) for name, digest in recipe.hashes],
    )
    record = {"version": version("termtide")} | run.model_dump(exclude_defaults=True)
    blocks.append("# The record of the run. Leave it as it is.\n" + tomli_w.dumps({"run": record}))
    return "\n".join(blocks)


def read_recipe(path: str | os.PathLike[str]) -> Recipe:
    """Read a run's `settings.toml`, or one that was written by hand.

    A run's file lists every setting. Those that only repeat a default or a preset's value are no
    choice of the user's and are left out, so that another preset can take their place.
    """
    path = Path(path).expanduser()
    file = _parse(path)
    run = file.run or _Run(format=FORMAT)
    ways = {Path(name): way for name, way in run.relative.items()}

    def locate(name: str | Path) -> str:
        """Look first where the file stood from the folder, in case both were moved or copied."""
        if is_url(name):
            return str(name)
        here = path.resolve().parent
        nearby = here / ways.get(Path(name), name)
        return full_name(nearby if nearby.exists() else here / Path(name).expanduser())

    def locate_rule(name: Path) -> str:
        """A rule file that is gone is still among the run's own copies."""
        found = locate(name)
        digest = next((entry.sha256 for entry in run.files if Path(entry.name) == name), None)
        copies = [] if Path(found).exists() else sorted(path.resolve().parent.glob("rules/*"))
        return next((str(copy) for copy in copies if file_hash(copy) == digest), found)

    usual = Settings.resolve({"preset": run.preset})
    typed = {
        name: value
        for name, value in (dict.fromkeys(run.automatic) | (file.model_extra or {})).items()
        if file.run is None or name in run.chosen or value != plain(getattr(usual, name, name))
    }
    try:
        edited = {name: value for name, value in typed.items() if name not in run.chosen}
        settings = Settings.resolve(edited, typed, folder=path.parent)
    except SettingError as error:
        raise SettingError(f"{path}: {error}") from None
    return Recipe(
        options=map_paths(settings.options(), lambda name: Path(locate_rule(name))),
        inputs=tuple(map(locate, file.inputs or ["corpus.parquet"] * run.from_frame)),
        table=file.table and locate(file.table),
        totals=file.totals and locate(file.totals),
        hashes=tuple((entry.name, entry.sha256) for entry in run.files),
        partial_from=run.partial_from,
        from_frame=run.from_frame and not file.inputs,
    )


def _parse(path: Path) -> _File:
    try:
        stored = tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path} is not a settings file in TOML: {error}.") from None
    if isinstance(stored.get("run"), dict) and stored["run"].get("format") != FORMAT:
        raise InputError(
            f"{path} is from another version of termtide. Upgrade termtide to read it."
        )
    try:
        return _File.model_validate(stored)
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(f"{path}: {'.'.join(map(str, first['loc']))}: {first['msg']}.") from None
