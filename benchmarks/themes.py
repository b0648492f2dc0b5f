"""How well themes agree with labels that the method never sees: workshops and journals.

Prints the adjusted mutual information of each set, as a mean over samples. With --bertopic, that
tool is run on one sample beside termtide, by the Python of an environment that has it.
"""

import argparse
import json
import subprocess
import time
from pathlib import Path

import numpy as np
import polars as pl
from sklearn.metrics import adjusted_mutual_info_score

import termtide as tt

WORKSHOPS = """
    wmt iwslt sigdial inlg bionlp bea wassa iwpt gwc vardial blackboxnlp clinicalnlp law ltedi
    clpsych smm4h argmining mwe sdp finnlp sigmorphon cmcl nllp gebnlp figlang
""".split()
RUNS = [("workshops", 2500), ("workshops", 400), ("journals", 2500), ("journals", 400)]
RUNS += [("workshop titles", 6000)]
BERTOPIC = """
import json, sys, time
from bertopic import BERTopic
from sentence_transformers import SentenceTransformer

texts, model = json.load(sys.stdin), SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2")
BERTopic(embedding_model=model).fit_transform(texts[:100])  # Numba compiles UMAP.
start = time.process_time()
topics, _ = BERTopic(embedding_model=model).fit_transform(texts)
print(json.dumps([list(map(int, topics)), time.process_time() - start]))
"""


def labelled_sets(folder):
    has_abstract = pl.col("abstract").str.len_chars() > 0
    columns = ["id", "year", "title", "abstract", "venue"]
    acl = pl.read_parquet(folder / "acl.parquet", columns=columns)
    acl = acl.filter(pl.col("venue").is_in(WORKSHOPS))
    journals = pl.read_parquet(folder / "archaeology.parquet", columns=columns).filter(has_abstract)
    largest = journals["venue"].value_counts().sort("count", "venue").tail(25)
    return {
        "workshops": acl.filter(has_abstract),
        "journals": journals.join(largest, "venue", "semi", maintain_order="left"),
        "workshop titles": acl.drop("abstract"),
    }


def draw(papers, size, seed):
    return papers[np.random.default_rng(seed).permutation(papers.height)[:size]]


def run(papers, **options):
    """The score, the number of themes, and the CPU seconds from the records on."""
    start = time.process_time()
    found = tt.find_themes(tt.count_terms(papers.drop("venue")), **options)
    seconds, placed = time.process_time() - start, found.documents.join(papers, "id")
    score = adjusted_mutual_info_score(placed["venue"], placed["theme"].fill_null(0))
    return score, found.themes["terms"].count(), seconds


def run_bertopic(papers, python):
    texts = (papers["title"] + ". " + papers["abstract"]).to_list()
    done = subprocess.run(
        [python, "-c", BERTOPIC],
        input=json.dumps(texts).encode(),
        check=True,
        stdout=subprocess.PIPE,
    )
    topics, seconds = json.loads(done.stdout.splitlines()[-1])
    return adjusted_mutual_info_score(papers["venue"], topics), len(set(topics) - {-1}), seconds


def run_shuffled(folder, seeds):
    """How many themes are said to rise or fall when the years are shuffled, of how many."""
    called = total = 0
    for name in ("acl", "neurips", "archaeology"):
        papers = pl.read_parquet(folder / f"{name}.parquet", columns=["year", "title", "abstract"])
        for seed, size in enumerate([500, 1000, 3000] * seeds):
            sample = draw(papers, size, seed).with_columns(pl.col("year").shuffle(seed))
            themes = tt.find_themes(tt.count_terms(sample)).themes.drop_nulls("terms")
            called += themes["state"].is_in(["emerging", "growing", "fading", "past"]).sum()
            total += themes.height
    return called, total


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, help="folder of the real corpora")
    parser.add_argument("--samples", type=int, default=5)
    parser.add_argument("--model", help="a sentence-embedding model")
    parser.add_argument("--bertopic", metavar="PYTHON")
    parser.add_argument("--shuffled", action="store_true", help="count false trends instead")
    given = parser.parse_args()
    if given.shuffled:
        print("{} of {} themes rise or fall".format(*run_shuffled(given.corpora, given.samples)))
        return
    sets = labelled_sets(given.corpora)
    run(draw(sets["workshops"], 200, 0))  # Imports and compiled kernels are loaded.
    print("| Set | Documents | AMI | Themes | CPU seconds |\n|---|---|---|---|---|")
    row = "| {} | {:,} | {:.3f} | {:.0f} | {:.1f} |".format
    if given.bertopic:
        papers = draw(sets["workshops"], 2500, 0)
        print(row("workshops, termtide", 2500, *run(papers)))
        print(row("workshops, BERTopic", 2500, *run_bertopic(papers, given.bertopic)))
        return
    for name, size in RUNS:
        samples = (draw(sets[name], size, seed) for seed in range(given.samples))
        results = [run(papers, model=given.model) for papers in samples]
        print(row(name, size, *np.mean(results, axis=0)), flush=True)


if __name__ == "__main__":
    main()
