"""Files that the user drops on the page, streamed into the project's folder of inputs."""

from collections.abc import AsyncIterator, Callable
from itertools import chain, count
from pathlib import Path

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request

from termtide.app.edits import Edit
from termtide.app.plan import INPUTS
from termtide.app.project import Project
from termtide.app.projects import safe_name
from termtide.errors import InputError
from termtide.files import file_hash, scratch

MOST_BYTES = 8 * 2**30
MOST_LIST_BYTES = 8 * 2**20
MOST_LEVELS = 20


class TooLarge(InputError):
    """More was sent than the app takes at once."""


async def limited(request: Request, most: int) -> AsyncIterator[bytes]:
    """A request's body in pieces. One that says it is too large is refused before it is read."""
    refusal = TooLarge(
        f"The app takes at most {most // 2**20:,} MB at once. Split the file, or give it to "
        "termtide analyze, whose output folder the app can open."
    )
    if int(request.headers.get("content-length", 0)) > most:
        raise refusal
    async for piece in request.stream():
        if (most := most - len(piece)) < 0:
            raise refusal
        yield piece


async def receive_file(project: Project, request: Request) -> str:
    """Save a file under the path that it had in what was dropped, and give the input's name.

    It never replaces another file: databases give all their exports one name. A `list` of the
    user's own, such as a thesaurus, is no input: its lines join the edits.
    """
    parts = list(map(safe_name, request.query_params.get("name", "").split("/")))
    if len(parts) > MOST_LEVELS:
        raise InputError(f"The app takes folders at most {MOST_LEVELS} levels deep.")
    home, kind = project.folder / INPUTS, request.query_params.get("list")
    with scratch(project.folder / ".termtide" / "upload") as folder:
        with (path := folder / parts[-1]).open("wb") as file:
            async for piece in limited(request, MOST_LIST_BYTES if kind else MOST_BYTES):
                file.write(piece)
        if kind:
            await run_in_threadpool(lambda: project.edit(Edit.of_list(path, kind)))
            return path.name
        path = await run_in_threadpool(_place, project, path, home.joinpath(*parts))
    return f"{INPUTS}/{path.relative_to(home).parts[0]}"


def free_path(wanted: Path, is_same: Callable[[Path], bool] = lambda _: False) -> Path:
    """This path, or else the first with a number after its name, that holds nothing else."""
    stem, dot, suffixes = wanted.name.partition(".")
    others = (wanted.with_name(f"{stem} ({n}){dot}{suffixes}") for n in count(2))
    return next(path for path in chain([wanted], others) if not path.exists() or is_same(path))


def _place(project: Project, file: Path, wanted: Path) -> Path:
    with project.lock:
        path = free_path(wanted, lambda old: old.is_file() and file_hash(old) == file_hash(file))
        if not path.resolve().is_relative_to(project.folder.resolve()):
            raise InputError(f"{INPUTS} leads out of the project, so nothing is saved there.")
        path.parent.mkdir(parents=True, exist_ok=True)
        return file.replace(path)
