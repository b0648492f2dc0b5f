"""Stored stages: a change redoes only the work that depends on it.

A stage is a pure function from plain data to plain data. Its result is known by a key, which is a
hash of the code, the function and its arguments. The store is only a cache: what is missing,
damaged or from another version is computed again.
"""

import inspect
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from contextvars import ContextVar
from datetime import date
from functools import partial, wraps
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

from termtide.files import replacing
from termtide.progress import step
from termtide.settings.base import Part
from termtide.store.keys import Keys, stamp
from termtide.store.packing import Unpacker, Unusable, pack
from termtide.workers import Workers

P = ParamSpec("P")
T = TypeVar("T")
_current: ContextVar["Store | None"] = ContextVar("store", default=None)


def stage(
    label: str | None = None, ignoring: tuple[str, ...] = ()
) -> Callable[[Callable[P, T]], Callable[P, T]]:
    """Mark a costly function as a step of the job, whose result a run stores and uses again.

    It sees only the part of the `settings` that its annotation names, and the defaults of those
    that it is `ignoring`, so no other setting makes it run again.
    """

    def decorate(function: Callable[P, T]) -> Callable[P, T]:
        signature = inspect.signature(function)

        @wraps(function)
        def stored(*arguments: P.args, **keywords: P.kwargs) -> T:
            call, store = signature.bind(*arguments, **keywords), _current.get()
            if "settings" in call.arguments:
                part = call.arguments["settings"].part(function.__annotations__["settings"])
                call.arguments["settings"] = part.without(*ignoring)
            if store is not None:
                # The calendar tells which dates are possible, and which period is unfinished.
                name = function.__module__, function.__qualname__, f"{date.today():%Y-%m}"
                key = store.keys.of((stamp(), name, call.arguments))
                with suppress(Unusable):
                    return store.load(key)
            with step(label) if label else nullcontext():
                value = function(*call.args, **call.kwargs)
            return value if store is None else store.add(key, value)

        return stored

    return decorate


class Store:
    """The stages of one run, which it finds in an `earlier` run, in `folders`, or computes."""

    def __init__(
        self, settings: Part, folders: Iterable[Path] = (), earlier: "Store | None" = None
    ) -> None:
        self.keys: Keys = Keys(earlier.keys if earlier else None)
        self._settings = settings
        self._folders: list[Path] = list(
            dict.fromkeys([*folders, *(earlier._folders if earlier else ())])
        )
        self._results: set[str] = set()
        self._found: dict[Path, list[str]] = earlier._found if earlier else {}

    def __reduce__(self) -> tuple[Any, ...]:
        return Store, (self._settings,)

    @contextmanager
    def using(self) -> Iterator[None]:
        """Let the stages within use this store."""
        token = _current.set(self)
        try:
            yield
        finally:
            _current.reset(token)

    def add(self, key: str, value: T) -> T:
        """Take a value among those to store."""
        self.keys.add(key, value)
        self._results.add(key)
        return value

    def load(self, key: str) -> Any:
        """The value with this key. Raises `Unusable` if no whole file of this version holds it."""
        if key in self.keys.values:
            return self.add(key, self.keys.values[key])
        for folder in self._folders:
            with suppress(Unusable):
                file = Unpacker(folder / key, self._settings, self.load)
                value, self._found[folder.resolve() / key] = file.value(), file.parts
                return self.add(key, value)
        raise Unusable

    def save(self, folder: Path) -> None:
        """Write the stages that this run used, and remove all others. A full disk stops nothing."""
        if folder.is_symlink() or folder.parent.is_symlink():
            return  # In a folder from someone else, a link could lead to the user's own files.
        waiting, saved = set(self._results), set[str]()
        with suppress(OSError):
            while waiting:
                saved |= waiting
                writing = (partial(self._write, key, folder) for key in waiting)
                waiting = set().union(*Workers(self._settings.threads).together(*writing)) - saved
        for path in folder.glob("*"):
            if path.name not in saved:
                with suppress(OSError):
                    shutil.rmtree(path) if path.is_dir() else path.unlink()

    def _write(self, key: str, folder: Path) -> list[str]:
        """Write one value unless it is there already, and give the keys of its parts."""
        if (path := folder.resolve() / key) in self._found and path.exists():
            return self._found[path]
        if key not in self.keys.values:
            return []
        with suppress(Unusable), replacing(path) as new:
            self._found[path] = pack(self.keys.values[key], new, key, self.keys, self._settings)
        return self._found.get(path, [])
