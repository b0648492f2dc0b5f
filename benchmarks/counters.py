"""One count of 1- to 3-grams in at least 10 documents, by termtide or by a peer.

    python benchmarks/counters.py termtide|sklearn|polars FILE.parquet

Prints the seconds that counting took, with the text in memory, and the number of terms.
"""

import sys
import time

import polars as pl

MINIMUM = 10


def with_termtide(path):
    import termtide as tt

    corpus = tt.read_corpus(path)
    tt.count_terms(pl.read_parquet(path, n_rows=500))  # Loads the compiled kernels.
    return lambda: len(tt.count_terms(corpus, ngrams=(1, 3), min_documents=MINIMUM))


def _texts(path):
    text = pl.concat_str("title", "abstract", separator=". ", ignore_nulls=True)
    return pl.read_parquet(path).select("year", text=text)


def with_sklearn(path):
    from sklearn.feature_extraction.text import CountVectorizer

    texts = _texts(path)["text"].to_list()
    counter = CountVectorizer(ngram_range=(1, 3), binary=True, stop_words="english", min_df=MINIMUM)
    return lambda: counter.fit_transform(texts).shape[1]


def with_polars(path):
    """Words become integer codes, n-grams become packed integers, and rare words go early."""
    from termtide.cleaning.function_words import function_words

    texts, stop = _texts(path), list(function_words("en"))
    word, code, document = pl.col("word"), pl.col("code"), pl.col("document")

    def count():
        words = (
            texts.lazy()
            .with_row_index("document")
            .select(
                "document", "year", word=pl.col("text").str.to_lowercase().str.extract_all(r"\w\w+")
            )
            .explode("word", empty_as_null=False)
            .filter(~word.is_in(stop))
            .select(
                "document", "year", code=word.cast(pl.Categorical).to_physical().cast(pl.UInt64)
            )
            .collect()
            .lazy()
            .with_columns(pl.when(pl.len().over("code") >= MINIMUM).then(code))
        )
        levels = [
            words.select(
                "document",
                "year",
                key=pl.when(document == document.shift(-n)).then(
                    sum(code.shift(-k) * 2 ** (21 * k) for k in range(n + 1))
                ),
            )
            .drop_nulls()
            .unique()
            .group_by("key", "year")
            .len()
            .filter(pl.col("len").sum().over("key") >= MINIMUM)
            for n in range(3)
        ]
        return sum(level["key"].n_unique() for level in pl.collect_all(levels))

    return count


def main():
    name, path = sys.argv[1:]
    count, runs = globals()[f"with_{name}"](path), []
    for _ in range(1 if name == "sklearn" else 3):
        start = time.perf_counter()
        terms = count()
        runs.append(time.perf_counter() - start)
    print(sorted(runs)[len(runs) // 2], terms)


if __name__ == "__main__":
    main()
