"""How long the app keeps its user waiting, through its own server.

python benchmarks/app_speed.py RECORDS [--tries N]
"""

import argparse
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from running_app import App


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("records", type=Path)
    parser.add_argument("--tries", type=int, default=20)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as home, App(home) as app:
        id = app.post("create", name="benchmark")
        with arguments.records.open("rb") as file:
            app.post(f"{id}/add", names=[app.upload(id, arguments.records.name, file)])
        app.post(f"{id}/analyse")
        folder = Path(app.settled(id)["folder"])

        def asking(path, **values):
            start = time.perf_counter()
            app.get(f"{id}/{path}", **values)
            return time.perf_counter() - start

        def editing(kind, action, name, *targets):
            """Until the new report is ready. Saving goes on after that."""
            start, old = time.perf_counter(), app.get(f"{id}/status")["revision"]
            edit = {"kind": kind, "action": action, "names": [name], "targets": targets}
            app.post(f"{id}/edit", edit=edit)
            app.until(id, lambda status: status["revision"] > old or status["error"])
            seconds = time.perf_counter() - start
            assert app.settled(id)["error"] is None
            return seconds

        terms = pl.scan_parquet(folder / "tables/terms.parquet").filter("selected").select("term")
        terms = terms.unique(maintain_order=True).collect()["term"]
        a, b = terms.sample(2 * arguments.tries, seed=0).reshape((2, -1)).to_list()
        pairs = list(zip(a, b, strict=True))
        topics = pl.read_csv(folder / "tables/topics.csv")["label"].head(arguments.tries // 2)
        print("| Seconds | Median | 95th percentile |\n| --- | --- | --- |")
        for name, seconds in {
            "Profile of a phrase": (asking("profile", search=one) for one in a),
            "Profile of a query": (asking("profile", search=f'"{x}" OR "{y}"') for x, y in pairs),
            "A page of papers": (asking("papers", query=f'"{one}"') for one in b),
            "Rename a topic": (editing("topic", "rename", old, f"{old} 2") for old in topics),
            "Hide a topic": (editing("topic", "hide", f"{old} 2") for old in topics),
            "Merge two terms": (
                editing("term", "merge", *pair) for pair in pairs[: arguments.tries // 4]
            ),
        }.items():
            median, high = np.quantile(list(seconds), [0.5, 0.95])
            print(f"| {name} | {median:.2f} | {high:.2f} |", flush=True)


if __name__ == "__main__":
    main()
