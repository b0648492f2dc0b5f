"""Speed and memory of counting, of the whole job and of each command and function.

    python benchmarks/speed.py [--corpora FOLDER] [--only counting,release,edits,commands,functions]

FOLDER holds Parquet files with year, title and abstract. Without it the abstracts are generated.
Every figure comes from a process of its own. 2.6 million records need 20 GB of disk. Unix only.
"""

import argparse
import compileall
import filecmp
import os
import shutil
import subprocess
import sys
import tempfile
import time
from functools import cache
from pathlib import Path
from statistics import median

import generate
import polars as pl

HERE = Path(__file__).parent
FIRST_RELEASE = "40eaed4"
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


@cache
def abstracts(size):
    """So many of the real abstracts, or generated ones where there are far too few."""
    path = WORK / f"{size}.parquet"
    files = sorted(ARGUMENTS.corpora.glob("*.parquet")) if ARGUMENTS.corpora else []
    files = [file for file in files if "abstract" in pl.read_parquet_schema(file)]
    if files:
        frame = pl.concat(pl.read_parquet(f, columns=["year", "title", "abstract"]) for f in files)
        frame = frame.filter(pl.col("abstract").str.len_bytes() > 0)
        if size < 2 * frame.height:
            frame.sample(min(size, frame.height), seed=ARGUMENTS.seed).write_parquet(path)
            return path
    generate.write(path, size, seed=ARGUMENTS.seed)
    return path


def analyze(size, *options, **environment):
    """A run into a new folder."""
    shutil.rmtree(WORK / "new", ignore_errors=True)
    return termtide("analyze", abstracts(size), "-o", WORK / "new", *options, **environment)


def counting():
    runs = {}
    for name, label in (
        ("sklearn", "`CountVectorizer`"),
        ("polars", "Polars on integer codes"),
        ("termtide", "`count_terms`"),
    ):
        _, peak, (seconds, terms) = measure(HERE / "counters.py", name, abstracts(100_000))
        runs[label] = float(seconds), peak, f"{int(terms):,}"
    runs["`termtide analyze`, whole process"] = *sorted(analyze(100_000) for _ in range(3))[1], ""
    slowest = runs["`CountVectorizer`"][0]
    table(
        ["100,000 abstracts", "Seconds", "Times as fast as `CountVectorizer`", "Peak GB", "Terms"],
        [
            [label, f"{s:.2f}", f"{slowest / s:.1f}", f"{peak:.2f}", terms]
            for label, (s, peak, terms) in runs.items()
        ],
    )


def release():
    """Against the first release, which is taken from this repository's history."""
    archive = WORK / "release.tar"
    subprocess.run(["git", "archive", "-o", archive, FIRST_RELEASE], cwd=HERE.parent, check=True)
    shutil.unpack_archive(archive, WORK / "release")
    sources = WORK / "release/src", HERE.parent / "src"
    for source in sources:  # As installing does.
        compileall.compile_dir(source, quiet=1)

    def row(name, size, *options, tries=1):
        def seconds(source):
            cache = WORK / f"kernels {sources.index(source)}"
            return analyze(size, *options, PYTHONPATH=str(source), NUMBA_CACHE_DIR=str(cache))[0]

        old, new = map(median, zip(*(map(seconds, sources) for _ in range(tries)), strict=True))
        return [name, f"{old:.1f}", f"{new:.1f}", f"{new / old:.2f}"]

    rows = [
        row("The first run after installing, 1,000 records", 1_000),
        row("1,000 records", 1_000, tries=5),
        row("128,000 abstracts", 128_000, tries=3),
        row("4,000 records, with `--figures png`", 4_000, "--figures", "png"),
        *(row(f"{size:,} generated abstracts", size) for size in ARGUMENTS.sizes if size > 10**6),
    ]
    table(["Seconds for `termtide analyze`", "Version 0.1.0", "Now", "Ratio"], rows)


def edits():
    """What a stored run saves, and whether its tables are those of a fresh run, byte for byte."""
    first, out = analyze(100_000)[0], WORK / "edited"
    (WORK / "new").rename(out)
    one, two = pl.read_csv(out / "tables/bursts.csv")["term"].unique(maintain_order=True)[:2]
    (WORK / "topics.csv").write_text(f"label,terms\nRenamed,{one}\n", "utf-8")
    (WORK / "thesaurus.txt").write_text(f"label\treplace by\n{two}\t{one}\n", "utf-8")

    def row(name, seconds, same=""):
        return [name, f"{seconds:.1f}", f"{seconds / first:.2f}", same]

    def again(name, *options, compare=True):
        seconds = termtide("analyze", abstracts(100_000), "-o", out, *options)[0]
        if compare:
            analyze(100_000, *options)
        names = [file.name for file in (WORK / "new/tables").glob("*.csv")]
        same = filecmp.cmpfiles(out / "tables", WORK / "new/tables", names, shallow=False)[0]
        return row(name, seconds, f"{len(same)} of {len(names)}")

    thesaurus = "--thesaurus", WORK / "thesaurus.txt"
    rows = [
        row("The first run", first),
        row("`termtide term`", termtide("term", out, two)[0]),
        again("A changed topics file", "--topics", WORK / "topics.csv"),
        again("A changed thesaurus", *thesaurus),
    ]
    for file in sorted((out / ".termtide/store").iterdir())[::2]:
        with file.open("rb+") as stored:
            stored.seek(file.stat().st_size // 2)
            stored.write(b"damage")
    rows.append(again("Half of the store damaged", *thesaurus, compare=False))
    shutil.rmtree(out / ".termtide/store")
    rows.append(again("The store deleted", *thesaurus, compare=False))
    table(["100,000 abstracts", "Seconds", "Against the first run", "Tables as if fresh"], rows)


def commands():
    columns = []
    for size in ARGUMENTS.sizes:
        path, out = abstracts(size), WORK / "out"
        word = pl.scan_parquet(path).head(1).collect()["title"].item().split()[-1]
        runs = {
            "read": [path, "-o", out / "read.parquet"],
            "count": [path, "-o", out / "counted"],
            "analyze": [path, "-o", out / "run"],
            "term": [out / "run", word],
            "compare": [out / "run", abstracts(size // 10), "-o", out / "compared"],
        }
        columns.append(["{:.1f} ({:.1f})".format(*termtide(n, *runs[n])) for n in runs])
        shutil.rmtree(out)
    rows = [[f"`{name}`", *cells] for name, *cells in zip(runs, *columns, strict=True)]
    table(["Seconds (peak GB)", *(f"{size:,} records" for size in ARGUMENTS.sizes)], rows)


def functions():
    timed = [measure(HERE / "functions.py", abstracts(size))[2] for size in ARGUMENTS.sizes]
    names = [f"`{name}`" for name in timed[0][::2]]
    rows = zip(names, *(words[1::2] for words in timed), strict=True)
    table(["Seconds", *(f"{size:,} records" for size in ARGUMENTS.sizes)], rows)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (counting, release, edits, commands, functions)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpora", type=Path)
    parser.add_argument("--only", default=",".join(parts))
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--sizes", type=int, nargs="+", default=[1_000, 100_000, 2_600_000])
    ARGUMENTS = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        WORK = Path(folder)
        analyze(1_000)
        for name in ARGUMENTS.only.split(","):
            parts[name]()
