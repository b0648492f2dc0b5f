"""Life cycles and eras of real corpora, which must vanish when their years are shuffled.

Years are shuffled within each venue, so that venues still come and go.
"""

import argparse
from pathlib import Path

import polars as pl

import termtide as tt

CORPORA = ("biometrika.csv", "acl.parquet", "neurips.parquet", "archaeology.parquet")


def findings(table, **options):
    return tt.cluster_lifecycles(table, **options), tt.find_eras(table, **options).eras.height


def shuffled(corpus, seed):
    used = corpus.to_frame().filter(pl.col("excluded").is_null())
    years = pl.col("year").shuffle(seed).over("venue")
    return tt.count_terms(tt.read_corpus(used.select("title", "abstract", "venue", years)))


def measure(path, seeds):
    corpus = tt.read_corpus(path)
    result, eras = findings(tt.count_terms(corpus))
    stability = result.clusters["stability"]
    cells = [path.name, result.k, (stability >= 0.75).sum(), f"{stability.min():.2f}", eras]
    nulls = []
    for table in (shuffled(corpus, seed) for seed in range(seeds)):
        result, eras = findings(table, cluster_range=(2, 4))
        nulls.append((result.k, eras, tt.find_eras(table, allow_for_coverage=False).eras.height))
    return [*cells, *(", ".join(map(str, column)) for column in zip(*nulls, strict=True))]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, help="folder of the real corpora")
    parser.add_argument("--seeds", type=int, default=3)
    arguments = parser.parse_args()
    folder = arguments.corpora
    print(
        "| Corpus | Clusters | Firm | Least stability | Eras | Shuffled: clusters | Eras ", end=""
    )
    print("| Eras, no allowance |\n" + "|---" * 8 + "|")
    for name in CORPORA:
        print("|", " | ".join(map(str, measure(folder / name, arguments.seeds))), "|", flush=True)

    preset = {"preset": "trevisani-tuzzi"}
    corpus = tt.read_corpus(folder / "biometrika.csv", **preset)
    table = tt.count_terms(corpus, glossary=folder / "glossary-stats.txt", **preset)
    print("\n| Biometrika, preset | High | Shape | Typical terms |\n|---|---|---|---|")
    for row in tt.cluster_lifecycles(table, **preset).clusters.iter_rows(named=True):
        print("| {cluster} | {start}-{end} | {shape} | {typical} |".format(**row))


if __name__ == "__main__":
    main()
