"""Puts results in place all at once, and never at the cost of a file that is the user's.

A hidden `.termtide` beside the results holds a manifest of the files that termtide wrote, with
their hashes. New files are staged there. Then, under a lock, the old ones move out, the new ones
move in, and the new manifest replaces the old. Until that last step the change can be undone, and
the next command undoes one that a kill cut short.
"""

import json
import os
import shutil
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from filelock import FileLock

from termtide.errors import InputError, TermtideError
from termtide.files import file_hash, scratch

FORMAT = 1

Hashes = dict[str, str]


@dataclass
class Staging:
    """Where a run writes its files. Afterwards `notes` tells of any that took another name."""

    path: Path
    notes: list[str] = field(default_factory=list)
    kept: list[str] = field(default_factory=list)
    """Files of the earlier run that stay, and count among the new results."""


class Folder:
    """The files that one kind of command keeps in a folder.

    `inputs` are the files that the run reads, which stay as they are whoever wrote them.
    """

    def __init__(
        self, path: str | os.PathLike[str], inputs: Iterable[Path] = (), *, kind: str = "results"
    ):
        self.path = Path(path).expanduser()
        self._inputs = {source.resolve() for source in inputs}
        self._state = self.path / ".termtide"
        self.store = self._state / "store"
        self._manifest = self._state / f"{kind}.json"
        self._work = self._state / f"{kind}.work"
        self._new, self._old = self._work / "new", self._work / "old"
        self._pending = self._work / "manifest.json"

    def check(self, names: Iterable[str]) -> None:
        """Refuse now what would otherwise stop the run at its end, when it writes these files."""
        with self._writing():
            nearest = next(
                path for path in (self.path, *self.path.parents) if os.path.lexists(path)
            )
            if not nearest.is_dir():
                raise InputError(f"{nearest} is not a folder. Choose another output.")
            with scratch(nearest / "termtide"):
                pass
            with self._locked() if self._state.exists() else nullcontext():
                written = self._read(self._manifest)
                ours = self._unchanged(written)
                earlier = [name for name in written if not self.is_input(name)]
                for name in sorted({*names, *earlier}):
                    if not _is_editable(name):
                        self._refuse_obstacle(name, ours, written)

    def refuse_mixing(self) -> None:
        """Results are kept out of a folder of inputs, where one could be taken for the other."""
        here = self.path.resolve()
        self.settle()
        is_new = self._inputs.intersection(here.parents) and not self._manifest.exists()
        if here in self._inputs or (is_new and any(name[0] != "." for name in _files_under(here))):
            raise InputError(f"{self.path} holds inputs. Choose a new folder for the output.")

    def is_input(self, name: str) -> bool:
        """Whether the run reads this file, or the folder of shards that holds it."""
        path = (self.path / name).resolve()
        return path in self._inputs or path.parent in self._inputs

    def written(self) -> Hashes:
        """The hash of each file of the last run, as it wrote them."""
        return self._read(self._manifest)

    def settle(self) -> None:
        """Wait for a run that is writing here, and undo one that was killed."""
        if self._work.exists():
            with self._writing(), self._locked():
                pass

    @contextmanager
    def replacing(self) -> Iterator[Staging]:
        """Give an empty folder to fill. Its files then replace those of the earlier run."""
        with self._writing():
            self._state.mkdir(parents=True, exist_ok=True)
            with self._locked():
                try:
                    self._new.mkdir(parents=True)
                    staging = Staging(self._new)
                    yield staging
                    self._swap(staging)
                finally:
                    self._undo()

    @contextmanager
    def _locked(self) -> Iterator[None]:
        with FileLock(self._state / "lock"):
            self._undo()
            yield

    def _swap(self, staging: Staging) -> None:
        names = _files_under(self._new)
        with ThreadPoolExecutor(4) as pool:
            hashes = pool.map(_seal, [self._new / name for name in names])
            written = self._read(self._manifest)
            ours = self._unchanged({n: written[n] for n in written if n not in staging.kept})
            new = dict(zip(names, hashes, strict=True))
        for name in names:
            if name not in ours and self.holds(name, new[name]):
                (self._new / name).unlink()
                if name not in written:
                    del new[name]
            elif _is_editable(name) and self._obstacle(name, ours):
                beside = self._free_name(name, ours)
                (self._new / name).rename(self._new / beside)
                new[beside] = new.pop(name)
                staging.notes.append(f"Your {name} is untouched. This run's is {beside}.")
            else:
                self._refuse_obstacle(name, ours, written)
        new |= {name: written[name] for name in staging.kept if name in written}
        arriving = _files_under(self._new)
        draft = self._work / "draft.json"
        draft.write_text(json.dumps({"format": FORMAT, "files": new, "moved": arriving}, indent=1))
        _seal(draft)
        draft.rename(self._pending)
        _move(sorted(ours), self.path, self._old)
        _prune(ours, self.path)
        _move(arriving, self._new, self.path)
        self._pending.replace(self._manifest)

    def _undo(self) -> None:
        """Return to the state of the manifest, and clear the work away. Safe to cut short."""
        if self._pending.exists():
            moved = json.loads(self._pending.read_text())["moved"]
            hashes = self._read(self._pending)
            arrived = [
                name
                for name in moved
                if not (self._new / name).exists() and self.holds(name, hashes[name])
            ]
            _move(arrived, self.path, self._new)
            _prune(moved, self.path)
            missing = [name for name in _files_under(self._old) if not (self.path / name).exists()]
            _move(missing, self._old, self.path)
            self._pending.unlink()
        if self._work.exists():
            shutil.rmtree(self._work)

    def _read(self, manifest: Path) -> Hashes:
        if not manifest.exists():
            return {}
        with suppress(ValueError, TypeError, KeyError):
            stored = json.loads(manifest.read_text())
            paths = [Path(name) for name in stored["files"]]
            inside = not any(path.anchor or ".." in path.parts for path in paths)
            if stored["format"] == FORMAT and inside:
                return dict(stored["files"])
        raise InputError(
            f"{manifest} is damaged or from a newer termtide. Upgrade, or choose another output."
        )

    def _unchanged(self, written: Hashes) -> set[str]:
        """The files that may be replaced: as termtide left them, and no input of this run."""
        return {
            name
            for name, digest in written.items()
            if not self.is_input(name) and self.holds(name, digest)
        }

    def holds(self, name: str, digest: str) -> bool:
        """Whether there is a file of this name with this hash."""
        path = self.path / name
        return path.is_file() and not path.is_symlink() and file_hash(path) == digest

    def _obstacle(self, name: str, ours: set[str]) -> str | None:
        """A file of the user's that stands at this name, under it, or where a folder must be."""
        path = self.path / name
        above = [str(up) for up in PurePosixPath(name).parents if (self.path / up).is_file()]
        if path.is_dir() and not path.is_symlink():
            here = [f"{name}/{inner}" for inner in _files_under(path)] or [name]
        else:
            here = [name] if os.path.lexists(path) else []
        return next((found for found in above + here if found not in ours), None)

    def _refuse_obstacle(self, name: str, ours: set[str], written: Hashes) -> None:
        found = self._obstacle(name, ours)
        if found is None:
            return
        if self.is_input(found):
            why = "is an input of this run"
        else:
            why = "has changed since termtide wrote it" if found in written else "is not termtide's"
        raise InputError(
            f"{self.path / found} {why}, and would be replaced. Move it, or choose another output."
        )

    def _free_name(self, name: str, ours: set[str]) -> str:
        while self._obstacle(name, ours):
            path = PurePosixPath(name)
            name = str(path.with_stem(f"{path.stem}.new"))
        return name

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise TermtideError(
                f"Cannot write in {self.path}: {error.strerror or error}. Earlier results are "
                "untouched. Make room, close any open file, or choose another output."
            ) from error


def _is_editable(name: str) -> bool:
    """Users are meant to edit these. Where they have, the new version is written beside theirs."""
    suggested = (f"{rules}.suggested." for rules in ("thesaurus", "topics", "themes"))
    return name.startswith(("settings.", *suggested))


def _files_under(folder: Path) -> list[str]:
    found = (path for path in folder.rglob("*") if not path.is_dir())
    return sorted(path.relative_to(folder).as_posix() for path in found)


def _seal(path: Path) -> str:
    """Flush a file, since a full disk may show only then, and give its hash."""
    with path.open("rb+") as file:
        os.fsync(file.fileno())
    return file_hash(path)


def _move(names: list[str], source: Path, target: Path) -> None:
    for name in names:
        (target / name).parent.mkdir(parents=True, exist_ok=True)
        (source / name).rename(target / name)


def _prune(names: Iterable[str], source: Path) -> None:
    """Remove the subfolders that held these files, if they are now empty."""
    for folder in sorted({up for name in names for up in Path(name).parents[:-1]}, reverse=True):
        with suppress(OSError):
            (source / folder).rmdir()
