"""The seconds that each public function takes on some records, once the libraries are loaded.

    python benchmarks/functions.py RECORDS

The last is the peer of `trace_term`: a phrase's curve by a regular expression over the raw text.
"""

import sys
import time

import polars as pl

import termtide as tt

path = sys.argv[1]
records = pl.scan_parquet(path)
phrase = " ".join(records.head(1).collect()["title"].item().split()[-2:])
tt.trace_term(tt.analyze(records.head(100_000).collect().sample(1_000, seed=0)), phrase).describe()


def timed(name, call):
    start = time.perf_counter()
    result = call()
    print(name, f"{time.perf_counter() - start:.3g}")
    return result


corpus = timed("read_corpus", lambda: tt.read_corpus(path))
table = timed("count_terms", lambda: tt.count_terms(corpus))
timed("describe_actors", lambda: tt.describe_actors(corpus))
for name in "cluster_lifecycles find_eras detect_bursts find_themes find_emerging".split():
    timed(name, lambda name=name: getattr(tt, name)(table))
timed("forecast_terms", lambda: tt.forecast_terms(table))
run = tt.analyze(table, only="bursts")
timed("trace_term", lambda: tt.trace_term(run, phrase).to_frame())
text = records.select("year", pl.concat_str("title", "abstract", separator=" ")).collect()
holds = pl.col("title").str.contains(rf"(?i)\b{pl.escape_regex(phrase)}\b")
timed("str.contains", lambda: text.filter(holds).group_by("year").len())
