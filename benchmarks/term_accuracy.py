"""How well termtide allows for missing abstracts, and how many real subjects it takes for style.

python benchmarks/term_accuracy.py CORPUS YEAR

The abstracts from before YEAR are removed, and those years' adjusted shares are compared with the
shares in the whole records. Author keywords, if there are any, are hidden and stand for subjects.
"""

import sys

import numpy as np
import polars as pl

import termtide as tt


def share_ratios(papers, year, **options):
    """Shown over true share before `year`, for terms of 2% or more: overall, and year by year.
    Then the table without those abstracts."""
    abstract = pl.when(pl.col("year") >= year).then("abstract")
    full, cut = (tt.count_terms(own, **options) for own in (papers, papers.with_columns(abstract)))
    keys = cut.terms.join(full.terms, "key", "semi")["key"]
    early = (full.times < year) & full.observed
    sizes = full.periods["documents"].to_numpy()[early]
    truth = full.take(full.rows_of(keys)).share[:, early]
    shown = cut.take(cut.rows_of(keys)).adjusted_share[:, early]
    common, each = truth @ sizes >= 0.02 * sizes.sum(), truth >= 0.02
    overall = shown[common] @ sizes / (truth[common] @ sizes)
    return overall, (shown / truth.clip(0.02))[each & common[:, None]], cut


def main():
    corpus = tt.read_corpus(sys.argv[1])
    papers = corpus.to_frame().filter(pl.col("excluded").is_null(), pl.col("abstract") != "")
    papers = papers.select("year", "title", "abstract")
    overall, yearly, _ = share_ratios(papers, int(sys.argv[2]))
    print(
        f"{len(overall):,} terms: median {np.median(overall):.2f} of the truth, over twice "
        f"{np.mean(overall > 2):.1%}, over 3 times {np.mean(overall > 3):.1%}, "
        f"single years over 3 times {np.mean(yearly > 3):.1%}"
    )
    if corpus.metadata("keywords")["keywords"].count():
        subjects = tt.count_terms(corpus).terms.filter(pl.col("keyword") >= 3)
        generic = tt.count_terms(papers).terms.join(subjects, "key", "semi")["generic"]
        print(
            f"{len(generic):,} keywords of three papers or more: {generic.mean():.1%} are generic"
        )


if __name__ == "__main__":
    main()
