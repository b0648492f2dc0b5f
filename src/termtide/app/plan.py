"""What the user has asked of a project. It is on disk before any work on it begins."""

import json
import shutil
from contextlib import ExitStack
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, Self

from termtide.errors import InputError
from termtide.files import file_hash, replacing
from termtide.run.job import RECORDS_FILE, options_for_copy
from termtide.run.recipe import full_name, is_url, read_recipe, stored_options

FORMAT = 1
INPUTS = "inputs"
_FILE = ".termtide/app.json"
_SETTINGS = "settings.toml"


@dataclass(frozen=True)
class Plan:
    """Inputs and options as `analyze` takes them. Paths within the project are relative to it."""

    inputs: list[str] = field(default_factory=list)
    options: dict[str, Any] = field(default_factory=dict)
    table: str | None = None
    totals: str | None = None
    history: list[dict[str, Any]] = field(default_factory=list)
    """Each edit's `label`, with its `setting`'s `value` and the rule file's `text` before it."""
    is_done: bool = False
    """Whether the folder's results follow this plan."""

    @classmethod
    def read(cls, folder: Path) -> Self:
        """The app's own plan, unless it was carried out and the folder's settings changed since.

        In a folder without a plan or results, all that it holds are inputs.
        """
        if (folder / _FILE).exists():
            try:
                stored = json.loads((folder / _FILE).read_bytes())
                version, settings, plan = stored["format"], stored["settings"], stored["plan"]
                is_current = not plan["is_done"] or settings == _settings_hash(folder)
                if version <= FORMAT and is_current:
                    return cls(**plan)._after_moving(folder)
            except (ValueError, KeyError, TypeError):
                version = FORMAT
            if version > FORMAT:
                raise InputError(f"{folder.name} is from a newer termtide. Upgrade to open it.")
        if (folder / _SETTINGS).exists():
            return cls._of_run(folder)
        return cls(sorted(path.name for path in folder.glob("[!.]*")))

    def _after_moving(self, folder: Path) -> Self:
        """Inputs from outside the folder may have stayed behind. The run has a copy of them."""
        outside = [name for name in self.inputs if Path(name).is_absolute()]
        if self.is_done and _is_lost(outside, folder):
            return replace(self._of_run(folder), history=self.history)
        return self

    @classmethod
    def _of_run(cls, folder: Path) -> Self:
        def near(path: str | Path) -> str:
            inside = not is_url(path) and Path(path).is_relative_to(full_name(folder))
            return Path(path).relative_to(full_name(folder)).as_posix() if inside else str(path)

        recipe = read_recipe(folder / _SETTINGS)
        inputs, options = list(map(near, recipe.inputs)), recipe.options
        records = folder / RECORDS_FILE
        if (recipe.from_frame or _is_lost(inputs, folder)) and records.exists():
            inputs, options = [f"{INPUTS}/records.parquet"], options_for_copy(options)
            if not (folder / inputs[0]).exists():
                with replacing(folder / inputs[0]) as copy:
                    (shutil.copytree if records.is_dir() else shutil.copy)(records, copy)
        return cls(inputs, stored_options(options, near), recipe.table, recipe.totals, is_done=True)

    def changed(self, **changes: Any) -> Self:
        return replace(self, **changes, is_done=False)

    def write(self, folder: Path, files: ExitStack) -> None:
        """The file takes its place when `files` closes without an error."""
        stored = {"format": FORMAT, "settings": _settings_hash(folder), "plan": asdict(self)}
        files.enter_context(replacing(folder / _FILE)).write_text(json.dumps(stored))


def _is_lost(inputs: list[str], folder: Path) -> bool:
    return not all(is_url(name) or "*" in name or (folder / name).exists() for name in inputs)


def _settings_hash(folder: Path) -> str | None:
    return file_hash(folder / _SETTINGS) if (folder / _SETTINGS).exists() else None
