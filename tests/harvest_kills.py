"""Kill harvests with SIGKILL in each state that they pass through, and resume them.

    python harvest_kills.py SOURCE FOLDER NAME

Each harvest gets a numbered folder of its own, and number 0 is never killed. The services'
addresses come from the environment. It is a script because it forks, which a process with threads
must not.
"""

import os
import signal
import sys
from collections import Counter
from functools import partial
from pathlib import Path

import httpx

from termtide.harvesting import client, cursors, harvest, pubmed

WATCHED = ("checkpoint.py", "output.py", "cursors.py", "pubmed.py")


def traced(job, visit):
    """Run `job`, and call `visit` with each line of the watched files and its count so far."""
    counts = Counter()

    def trace(frame, event, argument):
        if event == "line":
            line = frame.f_code.co_filename, frame.f_lineno
            counts[line] += 1
            visit(line, counts[line])
        return trace if frame.f_code.co_filename.endswith(WATCHED) else None

    sys.settrace(trace)
    job()
    sys.settrace(None)


def kill_at(point, line, count):
    if (line, count) == point:
        os.kill(os.getpid(), signal.SIGKILL)


def main(source, folder, name):
    assert os.environ[f"TERMTIDE_{source.upper()}_URL"].startswith("http://127.0.0.1:")
    client.sleep = lambda seconds: None
    pubmed.CAP, pubmed.PubMed.page, cursors.OpenAlex.page = 30, 15, 20
    requests = []
    hooks = {"request": [requests.append]}
    httpx.Client = partial(httpx.Client, transport=httpx.HTTPTransport(), event_hooks=hooks)

    def job(number):
        return partial(harvest, source, "tides", Path(folder, str(number), name), years="2000:2009")

    states = {}

    def note(line, count):
        """Kills leave the same behind, unless the files or the requests made have changed."""
        if count > 8:  # A loop over records.
            return
        files = sorted(file for file in Path(folder, "0").rglob("*") if file.is_file())
        states[len(requests), *((file, file.read_bytes()) for file in files)] = line, count

    traced(job(0), note)
    for number, point in enumerate(states.values(), 1):
        if not (child := os.fork()):
            try:
                traced(job(number), partial(kill_at, point))
            finally:
                os._exit(1)
        assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == -signal.SIGKILL
        # The last few lines come after the harvest is complete.
        if [file.name for file in Path(folder, str(number)).glob("*")] != [name]:
            job(number)()


if __name__ == "__main__":
    main(*sys.argv[1:])
