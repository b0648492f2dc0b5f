"""How well each detector finds planted bursts, and how many it finds where there are none.

    python benchmarks/bursts_accuracy.py FOLDER [planted] [shuffled] [venues] [noise]

FOLDER holds acl.parquet, neurips.parquet and archaeology.parquet. With no part named, all run.
"""

import argparse
from collections.abc import Callable
from pathlib import Path

import numpy as np
import polars as pl

import termtide as tt
from termtide.bursts import find_states
from termtide.bursts._kernels import best_windows
from termtide.bursts.significance import q_values, scan_p_values

PLANTED = 200
DETECTORS = {
    "Scan (default)": {},
    "MACD, top 200": {"burst_method": "macd", "top_bursts": PLANTED},
    "Kleinberg": {"burst_method": "kleinberg"},
}
NOTICE = " Reproduced by kind permission of the Harbourside Learned Society under agreement."


def shuffled(papers: pl.DataFrame, seed: int) -> pl.DataFrame:
    """The papers with their years dealt out again, so that no history is left."""
    return papers.with_columns(year=np.random.default_rng(seed).permutation(papers["year"]))


def shuffled_within_venues(papers: pl.DataFrame, seed: int) -> pl.DataFrame:
    """No term has a history then, but venues still come and go."""
    lots = pl.Series(np.random.default_rng(seed).random(len(papers)))
    papers = papers.with_columns(lot=lots).drop("month", strict=False)
    return papers.with_columns(pl.col("year").sort_by("lot").over("venue")).drop("lot")


def invented_word(number: int) -> str:
    return "zq" + "".join("bcdfghjklm"[int(digit)] for digit in f"{number:03}") + "on"


def plant(
    papers: pl.DataFrame, seed: int, earliest: int, count: int = PLANTED
) -> tuple[pl.DataFrame, dict]:
    """Add words to titles at a share of 0.05% to 1%, and at 2 to 6 times that for 2 to 5 years.

    The share is uniform on a log scale, and the first year uniform from `earliest`.
    Returns the papers, and each word's first and last year.
    """
    random, years = np.random.default_rng([seed, 1]), papers["year"].to_numpy()
    titles, truth = papers["title"].to_list(), {}
    for word in map(invented_word, range(count)):
        length = random.integers(2, 6)
        first = random.integers(earliest, years.max() - length + 2)
        share = np.exp(random.uniform(np.log(0.0005), np.log(0.01)))
        lift = np.where((first <= years) & (years < first + length), random.uniform(2, 6), 1)
        for row in np.flatnonzero(random.random(len(years)) < share * lift):
            titles[row] += f"; {word}"
        truth[word] = first, first + length - 1
    return papers.with_columns(title=pl.Series(titles)), truth


def score(bursts: pl.DataFrame, truth: dict) -> tuple[float, float, float]:
    """Precision, recall, and the fraction of hits with both ends right to within a period.

    A burst is right only if it overlaps the span that was planted in its term.
    """
    hits, close = set(), []
    for key, start, end in bursts["key", "start", "end"].iter_rows():
        first, last = truth.get(key, (np.inf, -np.inf))
        if int(start) <= last and first <= int(end) and key not in hits:
            hits.add(key)
            close.append(max(abs(int(start) - first), abs(int(end) - last)) <= 1)
    return len(hits) / max(len(bursts), 1), len(hits) / len(truth), sum(close) / max(len(close), 1)


def plain_scan(table: tt.TermTable) -> pl.DataFrame:
    """The best Poisson window of each term in 30 documents or more, at a 5% false discovery rate.

    It allows for no other noise, so on shuffled titles it shows how much can be found at all.
    """
    common = table.take(table.terms["selected"].to_numpy() & (table.documents.sum(axis=1) >= 30))
    counts, sizes = common.documents.astype(float), table.periods["documents"].to_numpy()
    expected = np.outer(counts.sum(axis=1), sizes / sizes.sum())
    windows, evidence = best_windows(counts, expected)
    labels = table.periods["period"]
    found = common.terms.select(
        "key", start=labels.gather(windows[:, 0]), end=labels.gather(windows[:, 1] - 1)
    )
    p = scan_p_values(evidence, expected)
    return found.filter(q_values(p, np.arange(len(p)), np.ones(len(p))) <= 0.05)


def _papers(folder: Path, name: str, *columns: str) -> pl.DataFrame:
    papers = pl.read_parquet(folder / f"{name}.parquet", columns=["year", *columns])
    return papers.filter(pl.col("year").is_between(1985, 2024), pl.col("title").is_not_null())


def planted(folder: Path, seeds: int = 5) -> None:
    titles = _papers(folder, "acl", "title")
    scores = {name: [] for name in (*DETECTORS, "Plain Poisson scan")}
    for seed in range(seeds):
        papers, truth = plant(shuffled(titles, seed), seed, earliest=1990)
        table = tt.count_terms(papers)
        for name, options in DETECTORS.items():
            scores[name].append(score(tt.detect_bursts(table, **options).bursts, truth))
        scores["Plain Poisson scan"].append(score(plain_scan(table), truth))
    print("| Detector | Precision | Recall | Both ends within a year |\n|---|---|---|---|")
    for name, values in scores.items():
        print(f"| {name} |", *(f"{mean:.2f} |" for mean in np.mean(values, axis=0)))


def without_history(folder: Path, seeds: int = 2) -> None:
    year, abstract = pl.col("year"), pl.col("abstract")
    words = abstract.str.split(" ")

    halved = words.list.head(words.list.len() // 2).list.join(" ")
    faults = {
        "as they are": abstract,
        "all abstracts removed before 2015": pl.when(year >= 2015).then(abstract),
        "a notice added in 2008-2014": pl.when(year.is_between(2008, 2014))
        .then(abstract + NOTICE)
        .otherwise(abstract),
        "abstracts cut by half before 2015": pl.when(year < 2015).then(halved).otherwise(abstract),
    }
    abstracts = _papers(folder, "neurips", "title", "abstract")
    cases = [("ACL titles", _papers(folder, "acl", "title"), pl.col("title").alias("title"))]
    cases += [(f"NeurIPS, {name}", abstracts, f.alias("abstract")) for name, f in faults.items()]
    print("| Years shuffled | Scan, by seed | Kleinberg, by seed |\n|---|---|---|")
    for name, papers, fault in cases:
        tables = (
            tt.count_terms(shuffled(papers, seed).with_columns(fault)) for seed in range(seeds)
        )
        counts = [
            [len(tt.detect_bursts(table, burst_method=by).bursts) for by in ("scan", "kleinberg")]
            for table in tables
        ]
        print(
            f"| {name} |", *(", ".join(map(str, column)) + " |" for column in np.transpose(counts))
        )


def venues(folder: Path, seeds: int = 2) -> None:
    print("| Corpus | Bursts, by seed | Fading terms | Coverage effects | Growing or fading |")
    print("|---|---|---|---|---|")
    for name in ("archaeology", "acl"):
        papers, counts = pl.read_parquet(folder / f"{name}.parquet"), []
        for seed in range(seeds):
            result = tt.detect_bursts(tt.count_terms(shuffled_within_venues(papers, seed)))
            counts.append(list(map(len, (result.bursts, result.fading, result.coverage_effects))))
        table = tt.count_terms(shuffled(papers.drop("month"), 0))
        states = find_states(table.take(table.terms["documents"].to_numpy() >= 100))["state"]
        changing = states.is_in(["emerging", "growing", "fading", "past"]).mean()
        cells = (", ".join(map(str, column)) + " |" for column in np.transpose(counts))
        print(f"| {name} |", *cells, f"{changing:.1%} |", flush=True)


def noisy_table(seed: int, noise: Callable, n_terms: int = 3000, n_planted: int = 0):
    """Counts over 40 growing years, each rate times `noise`, with fivefold bursts in some terms.

    Returns the table, and each planted term's first and last year.
    """
    random, years = np.random.default_rng(seed), np.arange(1985, 2025)
    documents = np.geomspace(300, 10_000, len(years)).astype(int)
    shares = np.exp(random.uniform(np.log(0.0003), np.log(0.02), (n_terms, 1)))
    shares = shares * noise(random, (n_terms, len(years)))
    truth = {}
    for row, first in enumerate(random.integers(0, len(years) - 3, n_planted)):
        shares[row, first : first + 4] *= 5
        truth[f"term {row}"] = years[first], years[first + 3]
    counts = random.binomial(documents, np.minimum(shares, 1))
    return tt.TermTable.from_counts(counts, periods=years, documents=documents), truth


def _biennial(random: np.random.Generator, shape: tuple[int, int]) -> np.ndarray:
    return np.where((random.random((shape[0], 1)) < 0.1) & (np.arange(shape[1]) % 2 == 0), 4, 1)


NOISES = {
    "none": lambda random, shape: np.ones(shape),
    "gamma, 30%": lambda random, shape: random.gamma(11, 1 / 11, shape),
    "log-normal, 30%": lambda random, shape: random.lognormal(0, 0.3, shape),
    "log-normal, 10% to 70% by term": lambda random, shape: random.lognormal(
        0, random.uniform(0.1, 0.7, (shape[0], 1)), shape
    ),
    "a tenth of the terms fourfold in even years": _biennial,
    "special issues: one year in 40 threefold": lambda random, shape: np.where(
        random.random(shape) < 1 / 40, 3, 1
    ),
}


def overdispersed(folder: Path, seeds: int = 5) -> None:
    print("| Yearly noise in shares | Bursts with none planted | Precision | Recall |")
    print("|---|---|---|---|")
    for name, noise in NOISES.items():
        false, scores = [], []
        for seed in range(seeds):
            false.append(len(tt.detect_bursts(noisy_table(seed, noise)[0]).bursts))
            table, truth = noisy_table(seed, noise, n_planted=PLANTED)
            scores.append(score(tt.detect_bursts(table).bursts, truth))
        precision, recall, _ = np.mean(scores, axis=0)
        print(f"| {name} | {np.mean(false):.1f} | {precision:.3f} | {recall:.3f} |")


def main() -> None:
    parts = {
        "planted": planted,
        "shuffled": without_history,
        "venues": venues,
        "noise": overdispersed,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("parts", nargs="*", default=list(parts), help=", ".join(parts))
    arguments = parser.parse_args()
    for name in arguments.parts:
        parts[name](arguments.folder)
        print()


if __name__ == "__main__":
    main()
