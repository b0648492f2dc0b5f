"""Speed and memory of counting, of the whole job, at scale and on a cluster.

    python benchmarks/speed.py [--corpora FOLDER] [--only counting,scale,cluster,commands]

FOLDER holds Parquet files with year, title and abstract. Without it the abstracts are generated.
Every figure comes from a process of its own. The scale part needs 6 GB of disk. Unix only.
"""

import argparse
import logging
import os
import subprocess
import sys
import tempfile
import time
from itertools import pairwise
from pathlib import Path

import generate
import polars as pl

HERE = Path(__file__).parent
# A process started from this one would inherit its peak memory, so a small one stands between.
_WATCH = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"""


def measure(*arguments, **environment):
    """Run Python with these arguments: its seconds, its peak in GB, and the words it printed."""
    command = [sys.executable, "-S", "-c", _WATCH, sys.executable, *map(str, arguments)]
    start = time.perf_counter()
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | environment)
    if done.returncode:
        sys.exit(done.stderr)
    *words, peak = done.stdout.split()
    return (
        time.perf_counter() - start,
        int(peak) / (1e9 if sys.platform == "darwin" else 1e9 / 1024),
        words,
    )


def termtide(*arguments, **environment):
    return measure("-m", "termtide", *arguments, **environment)[:2]


def table(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    print("", *(f"| {' | '.join(line)} |" for line in lines), sep="\n", flush=True)


def abstracts(corpora, work, size):
    path = work / f"{size}.parquet"
    if corpora:
        columns = ["year", "title", "abstract"]
        files = (
            f for f in sorted(corpora.glob("*.parquet")) if "abstract" in pl.read_parquet_schema(f)
        )
        frame = pl.concat(pl.read_parquet(file, columns=columns) for file in files)
        frame = frame.filter(pl.col("abstract").str.len_bytes() > 0)
        frame.sample(min(size, frame.height), seed=0).write_parquet(path)
    else:
        generate.generate(size).write_parquet(path)
    return path


def counting(corpora, work):
    path = abstracts(corpora, work, 100_000)
    termtide("analyze", path, "-o", work / "warm")
    runs = {}
    for name, label in (
        ("sklearn", "`CountVectorizer`"),
        ("polars", "Polars on integer codes"),
        ("termtide", "`count_terms`"),
    ):
        _, peak, (seconds, terms) = measure(HERE / "counters.py", name, path)
        runs[label] = float(seconds), peak, f"{int(terms):,}"
    jobs = sorted(termtide("analyze", path, "-o", work / f"job {n}") for n in range(3))
    runs["`termtide analyze`, whole process"] = *jobs[1], ""
    slowest = runs["`CountVectorizer`"][0]
    table(
        ["100,000 abstracts", "Seconds", "Times as fast as `CountVectorizer`", "Peak GB", "Terms"],
        [
            [label, f"{s:.2f}", f"{slowest / s:.1f}", f"{peak:.2f}", terms]
            for label, (s, peak, terms) in runs.items()
        ],
    )


def edits(corpora, work):
    """What a stored run saves, against the first run."""
    path, out = abstracts(corpora, work, 100_000), work / "edits"
    job = "analyze", path, "-o", out
    termtide("analyze", abstracts(corpora, work, 2_000), "-o", work / "warm edits")
    runs = {"The first run": termtide(*job)[0]}
    one, two = pl.read_csv(out / "tables/bursts.csv")["term"].unique(maintain_order=True)[:2]
    (work / "topics.csv").write_text(f"label,terms\nRenamed,{one}\n", "utf-8")
    (work / "thesaurus.txt").write_text(f"label\treplace by\n{two}\t{one}\n", "utf-8")
    runs["`termtide term`"] = termtide("term", out, two)[0]
    runs["A changed topics file"] = termtide(*job, "--topics", work / "topics.csv")[0]
    runs["A changed thesaurus"] = termtide(*job, "--thesaurus", work / "thesaurus.txt")[0]
    rows = [[name, f"{s:.1f}", f"{s / runs['The first run']:.2f}"] for name, s in runs.items()]
    table(["100,000 abstracts", "Seconds", "Against the first run"], rows)


def generated(work, size):
    if not (folder := work / f"generated {size}").exists():
        generate.write(folder, size)
    return folder


def scale(corpora, work):
    termtide("analyze", generated(work, 2_000), "-o", work / "warm scale")
    sizes = 260_000, 2_600_000
    runs = [
        termtide("analyze", generated(work, size), "-o", work / f"scale {size}") for size in sizes
    ]
    table(
        ["Generated abstracts", "Seconds for `termtide analyze`", "Against the first", "Peak GB"],
        [
            [f"{size:,}", f"{s:.1f}", f"{s / runs[0][0]:.1f}", f"{peak:.2f}"]
            for size, (s, peak) in zip(sizes, runs, strict=True)
        ],
    )


def cluster(corpora, work):
    """Everything between client, scheduler and workers crosses the loopback interface."""
    import psutil
    from distributed import Client, LocalCluster

    import termtide as tt

    def sent():
        interfaces = psutil.net_io_counters(pernic=True)
        return (interfaces.get("lo") or interfaces["lo0"]).bytes_sent

    rows = []
    options = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": logging.ERROR}
    with LocalCluster(2, threads_per_worker=1, **options) as local, Client(local) as client:
        for size in (260_000, 1_000_000):
            folder, marks = generated(work, size), [sent()]
            corpus = tt.read_corpus(folder, scheduler=client)
            marks.append(sent())
            tt.count_terms(corpus)
            marks.append(sent())
            traffic = [f"{(b - a) / size:,.0f}" for a, b in pairwise(marks)]
            rows.append([f"{size:,}", *traffic])
    table(["Abstracts on two workers", "MB sent per million: reading", "Counting"], rows)


def commands(corpora, work):
    rows, inputs = [], [abstracts(corpora, work, size) for size in (2_000, 100_000)]
    inputs.append(generated(work, 2_600_000))
    word = pl.read_parquet(inputs[0])["title"][0].split()[-1]
    for name, arguments in {
        "read": lambda path, out: [path, "-o", f"{out}.parquet"],
        "count": lambda path, out: [path, "-o", f"{out} counts"],
        "analyze": lambda path, out: [path, "-o", out],
        "term": lambda path, out: [out, word if path.is_file() else generate.planted()["term"][0]],
        "compare": lambda path, out: [
            path,
            inputs[0] if path.is_file() else generated(work, 260_000),
            "-o",
            f"{out} compared",
        ],
    }.items():
        runs = (termtide(name, *arguments(path, work / f"commands {path.stem}")) for path in inputs)
        rows.append([f"`{name}`", *(f"{s:.1f} ({peak:.1f})" for s, peak in runs)])
    cold = termtide("analyze", inputs[0], "-o", work / "cold", NUMBA_CACHE_DIR=str(work / "numba"))
    rows.append(["`analyze`, first run after install", f"{cold[0]:.1f} ({cold[1]:.1f})", "", ""])
    rows.append(["`--help`", f"{termtide('--help')[0]:.2f}", "", ""])
    table(["Seconds (peak GB)", "2,000 records", "100,000", "2,600,000 generated"], rows)


def main():
    parts = {part.__name__: part for part in (counting, edits, scale, cluster, commands)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpora", type=Path)
    parser.add_argument("--only", default=",".join(parts))
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as work:
        for name in arguments.only.split(","):
            parts[name](arguments.corpora, Path(work))


if __name__ == "__main__":
    main()
