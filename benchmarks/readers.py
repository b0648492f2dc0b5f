"""Each reader's speed and peak memory at two sizes, beside a peer where there is one.

python benchmarks/readers.py CORPORA [--megabytes 100 1000] [--formats CSV "PubMed XML"]
"""

import argparse
import multiprocessing
import re
import tempfile
import time
from pathlib import Path

import polars as pl
from export_formats import FORMATS, parts


def _termtide(path):
    from termtide.readers import find_sources, read_source

    batches = (batch for source in find_sources([path]) for batch in read_source(source))
    return sum(batch.records.height for batch in batches)


def _pandas(path):
    import pandas as pd

    if path.suffix == ".parquet":
        return len(pd.read_parquet(path))
    return len(pd.read_json(path, lines=True) if path.suffix == ".jsonl" else pd.read_csv(path))


def _bibtexparser(path):
    import bibtexparser

    library = bibtexparser.parse_file(str(path))
    return len(library.entries) + len(library.failed_blocks)


PEERS = {
    "Parquet": (_pandas, ".parquet"),
    "CSV": (_pandas, ".csv"),
    "JSON Lines": (_pandas, ".jsonl"),
    "BibTeX": (_bibtexparser, ".bib"),
}


def _measure(read, small, path):
    """Records, CPU seconds and peak MB. The small file takes the cost of imports."""
    read(small)
    start = time.process_time()
    count = read(path)
    seconds = time.process_time() - start
    # getrusage would also count the parent's peak.
    peak = re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
    return count, seconds, int(peak[1]) / 1024


def _alone(*arguments):
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        return pool.apply(_measure, arguments)


def _write(name, frame, megabytes, path):
    """Repeat the records up to that much text, and return their number."""
    if name == "Parquet":
        copies = max(round(megabytes / frame.estimated_size("mb")), 1)
        pl.concat([frame] * copies, rechunk=False).write_parquet(path, row_group_size=frame.height)
        return copies * frame.height
    start, records, end = parts(name, frame.rows())
    body = "".join(records).encode()
    copies = max(round(megabytes * 2**20 / len(body)), 1)
    with path.open("wb") as stream:
        stream.writelines([start.encode(), *[body] * copies, end.encode()])
    return copies * frame.height


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--megabytes", type=int, nargs=2, default=[100, 1000])
    parser.add_argument("--formats", nargs="+", default=["Parquet", *FORMATS])
    options = parser.parse_args()
    texts = pl.col("title", "abstract").str.replace_all(r"[\s{}\\\p{Cc}]+", " ")
    frame = pl.read_parquet(options.corpora / "acl.parquet").select("year", texts)
    frame = frame.drop_nulls().tail(5000)
    small, large = options.megabytes
    print(
        f"| Format | MB per CPU second, {small} MB | {large} MB "
        f"| Peak MB, {small} MB | {large} MB | Speed against a peer, {small} MB |"
    )
    print("|---|---|---|---|---|---|")
    for name in options.formats:
        peer, suffix = PEERS.get(name, (None, ".txt"))
        speeds, peaks, ratio = [], [], ""
        with tempfile.TemporaryDirectory() as folder:
            sample, path = Path(folder, f"sample{suffix}"), Path(folder, f"records{suffix}")
            _write(name, frame.head(10), 0, sample)
            for megabytes in options.megabytes:
                written = _write(name, frame, megabytes, path)
                count, seconds, peak = _alone(_termtide, sample, path)
                if count != written:
                    raise SystemExit(f"{name}: {count} of {written} records were read.")
                if peer and not speeds:
                    times = _alone(peer, sample, path)[1] / seconds
                    ratio = f"{times:.1f} × {peer.__name__[1:]}"
                speeds.append(f"{megabytes / seconds:.0f}")
                peaks.append(f"{peak:.0f}")
        print("|", " | ".join([name, *speeds, *peaks, ratio]), "|", flush=True)


if __name__ == "__main__":
    main()
