"""Kill harvests with SIGKILL at each line that they reach, and resume them.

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
    return counts


def kill_at(point, line, count):
    if (line, count) == point:
        os.kill(os.getpid(), signal.SIGKILL)


def main(source, folder, name):
    assert os.environ[f"TERMTIDE_{source.upper()}_URL"].startswith("http://127.0.0.1:")
    client.sleep = lambda seconds: None
    pubmed.CAP, pubmed.PubMed.page, cursors.OpenAlex.page = 30, 15, 20
    httpx.Client = partial(httpx.Client, transport=httpx.HTTPTransport())

    def job(number):
        return partial(harvest, source, "tides", Path(folder, str(number), name), years="2000:2009")

    counts = traced(job(0), lambda line, count: None)
    # The checkpoint and the output work alike for every service, so one service covers them.
    watched = WATCHED[:2] if source == "crossref" else WATCHED[2:]
    points = [(line, (n + 1) // 2) for line, n in counts.items() if line[0].endswith(watched)]
    for number, point in enumerate(points, 1):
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
