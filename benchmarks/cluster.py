"""What a cluster's client holds for each record, and what is sent between its machines.

    python benchmarks/cluster.py [--sizes 400000,1600000] [--words 150] [--twice]

Two workers read and count generated abstracts on this machine, for a client in a process of its
own. The client's bytes a record are the growth of its peak memory from the first size to the last.
The sizes should be multiples of 200,000, since the client also holds a sample of that many texts.
With --twice every record has a copy. All traffic crosses the loopback interface, where other
programs' counts too. Unix only.
"""

import argparse
import logging
import resource
import shutil
import sys
import tempfile
from pathlib import Path

import psutil

STEPS = "Reading and cleaning", "Counting"


def client(address, folder):
    """After each step, print the peak memory, the size of the term table and the bytes sent."""
    import termtide as tt

    def sent():
        interfaces = psutil.net_io_counters(pernic=True)
        return (interfaces.get("lo") or interfaces["lo0"]).bytes_sent

    def report(start, table=None):
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        size = 0 if table is None else table.terms.estimated_size() + 16 * len(table.cells.counts)
        print(peak * (1 if sys.platform == "darwin" else 1024), size, sent() - start)

    start = sent()
    corpus = tt.read_corpus(folder, scheduler=address)
    report(start)
    report(sent(), tt.count_terms(corpus))


def run(size, words, twice):
    """What `client` prints, in a row for each of STEPS."""
    import generate
    import numpy as np
    from distributed import LocalCluster
    from speed import measure

    options = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": logging.ERROR}
    options["scheduler_kwargs"] = {"dashboard_address": "127.0.0.1:0"}  # Any free port.
    with tempfile.TemporaryDirectory() as work:
        generate.write(Path(work, "a"), size // (1 + twice), words=words)
        if twice:
            shutil.copytree(Path(work, "a"), Path(work, "b"))
        with LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster:
            printed = measure(__file__, "--client", cluster.scheduler_address, work)[2]
    return np.array(printed, float).reshape(len(STEPS), 3)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", default="400000,1600000")
    parser.add_argument("--words", type=int, default=150)
    parser.add_argument("--twice", action="store_true")
    parser.add_argument("--client", nargs=2, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.client:
        return client(*arguments.client)
    from speed import table

    sizes = [int(size) for size in arguments.sizes.split(",")]
    runs = [run(size, arguments.words, arguments.twice) for size in sizes]
    slopes = (runs[-1] - runs[0]) / max(sizes[-1] - sizes[0], 1)
    header = [f"Client's MB (term table's) at {size:,}" for size in sizes]
    rows = [
        [
            step,
            *(f"{own[n, 0] / 1e6:,.0f} ({own[n, 1] / 1e6:,.0f})" for own in runs),
            f"{slopes[n, 0]:,.0f}",
            f"{runs[-1][n, 2] / sizes[-1]:,.0f}",
        ]
        for n, step in enumerate(STEPS)
    ]
    return table(["", *header, "Bytes a record", "MB sent per million"], rows)


if __name__ == "__main__":
    main()
