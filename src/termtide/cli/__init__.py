"""The command line, which only translates arguments. It loads no heavy library until it works."""

import atexit
import gc
import os
import sys
from collections.abc import Sequence

from termtide.cli.stopping import stoppable
from termtide.cli.terminal import say
from termtide.errors import explain


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command and give its exit status. Whatever goes wrong is told in one line."""
    arguments = sys.argv[1:] if arguments is None else list(arguments)
    resumes = arguments[:1] == ["harvest"]
    advice = "Run the same command again to resume." if resumes else "Earlier results are whole."
    try:
        with stoppable(f"termtide: Stopped. {advice}"):
            return _run(arguments)
    except BrokenPipeError:
        # The reader has gone, as with `| head`. Python would complain again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except SystemExit:
        raise
    except BaseException as error:  # A panic in Polars is no Exception.
        if os.environ.get("TERMTIDE_TRACEBACK"):
            raise
        return _fail(explain(error), 1)


def _run(arguments: list[str]) -> int:
    # Libraries make a million lasting objects, which the collector would go through many times.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    # Imported here, so that even an instant Ctrl-C finds its handler.
    from cyclopts import CycloptsError

    from termtide.cli.commands import app

    try:
        app(arguments)
    except CycloptsError as error:
        return _fail(f"{error} See termtide --help.", 2)
    return 0


def _fail(message: str, status: int) -> int:
    say(f"termtide: {' '.join(message.splitlines())}", error=True)
    return status
