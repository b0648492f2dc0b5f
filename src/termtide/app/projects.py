"""The projects that the app may open: the one it was started on, recent ones and new ones."""

import hashlib
import json
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout
from platformdirs import user_documents_path, user_state_path

from termtide.app.project import Project
from termtide.errors import InputError
from termtide.files import replacing

MOST_RECENT = 12
MOST_OPEN = 3
"""More projects than this, if they are idle, give up their memory."""
_FORBIDDEN = re.compile(r'[\x00-\x1f<>:"/\\|?*]|^(?:con|prn|aux|nul|com\d|lpt\d)(?=\.|$)', re.I)


def safe_name(name: str) -> str:
    """A name that every system takes for one visible file or folder."""
    cleaned = _FORBIDDEN.sub("_", name).strip(" .")
    return cleaned.encode(errors="replace")[-200:].decode(errors="ignore") or "untitled"


class Projects:
    """The page knows a project by an id, and so can name no other folder."""

    def __init__(self, first: Path | None) -> None:
        self._list = user_state_path("termtide") / "projects.json"
        self._open: dict[str, Project] = {}
        self._claims: dict[str, BaseFileLock] = {}
        self._lock = threading.RLock()
        self._folders: dict[str, Path] = {}
        with suppress(OSError, ValueError, TypeError):
            self._folders = {
                _id(Path(name)): Path(name) for name in json.loads(self._list.read_bytes())
            }
        self.first = None if first is None else self._remember(first.expanduser().absolute())

    def recent(self) -> list[dict[str, str]]:
        known = reversed(list(self._folders.items()))
        found = [{"id": id, "name": path.name, "folder": str(path)} for id, path in known]
        return [each for each in found if Path(each["folder"]).is_dir()][:MOST_RECENT]

    def create(self, name: str) -> str:
        """Make an empty folder among the user's documents."""
        home, name = user_documents_path() / "termtide", safe_name(name)
        with self._lock:
            folders = (home / (f"{name} {n}" if n > 1 else name) for n in count(1))
            folder = next(folder for folder in folders if not folder.exists())
            folder.mkdir(parents=True)
            return self._remember(folder)

    def get(self, id: str) -> Project:
        with self._lock:
            if id not in self._folders:
                raise InputError("There is no such project. Go back to the start.")
            if id not in self._open:
                self._remember(self._folders[id])
                self._claims.setdefault(id, FileLock(self._list.with_name(id), thread_local=False))
                _claim(self._claims[id], self._folders[id])
                self._open[id] = Project(self._folders[id])
            self._open[id] = self._open.pop(id)
            for other in list(self._open)[:-MOST_OPEN]:
                if not self._open[other].is_busy:
                    del self._open[other]
                    self._claims.pop(other).release(force=True)
            return self._open[id]

    @contextmanager
    def closing(self) -> Iterator[list[Project]]:
        """Stop all work and begin to save what has been shown. Then give the projects up."""
        for project in self._open.values():
            project.cancel()
            project.save()
        yield list(self._open.values())
        for claim in self._claims.values():
            claim.release(force=True)

    def _remember(self, folder: Path) -> str:
        self._folders.pop(_id(folder), None)
        self._folders[_id(folder)] = folder
        with suppress(OSError), replacing(self._list) as path:
            path.write_text(json.dumps(list(map(str, self._folders.values()))[-5 * MOST_RECENT :]))
        return _id(folder)


def _claim(lock: BaseFileLock, folder: Path) -> None:
    """Two apps on one project would each overwrite the other's plan."""
    with suppress(OSError):
        try:
            lock.acquire(blocking=False)
        except Timeout:
            raise InputError(
                f"{folder.name} is open in another termtide. Use its page, or stop that one with "
                "Ctrl-C in its terminal."
            ) from None


def _id(folder: Path) -> str:
    return hashlib.sha256(bytes(folder)).hexdigest()[:12]
