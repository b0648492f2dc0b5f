"""What only the collection changes makes no life cycle and no era."""

from itertools import product

import numpy as np
import polars as pl

import termtide as tt

WORDS = np.array(["".join(each) for each in product("bdfgk", "aiou", "lnr", ["ak", "ip"])])
YEARS = np.arange(1990, 2020)


def table_of(chances, years, **columns):
    """A title of two words and an abstract of ten, drawn by each document's `chances`."""
    rng = np.random.default_rng(0)
    words = WORDS[np.argsort(rng.exponential(size=chances.shape) / chances)[:, :12]]
    texts = {"title": words[:, :2], "abstract": words[:, 2:]}
    frame = pl.DataFrame({name: list(map(", ".join, rows)) for name, rows in texts.items()})
    frame = frame.with_columns(year=years, **columns)
    corpus = tt.read_corpus(frame, language="all", drop_duplicates=False)
    return tt.count_terms(corpus, ngrams=(1, 1))


def journals(real_change):
    """Journal B, with words 0 to 19, is covered until 2004. Words 20 to 39 may rise in 2011."""
    years = np.concatenate([np.repeat(YEARS, 80), np.repeat(YEARS[:15], 50)])
    is_b = np.arange(len(years)) >= 2400
    chances = np.ones((len(years), len(WORDS)))
    chances[is_b, :20] = 10
    chances[years >= 2011, 20:40] *= real_change
    return table_of(chances, years, venue=pl.Series(np.where(is_b, "Journal B", "Journal A")))


def test_a_journal_that_leaves_makes_no_era_and_no_life_cycle():
    table = journals(1)
    assert tt.find_eras(table, allow_for_coverage=False).eras["start"].to_list() == ["1990", "2005"]
    assert "mix of venues would make it, so there are no eras" in tt.find_eras(table).reason
    assert tt.cluster_lifecycles(table, cluster_range=(2, 3)).structure == "none"


def test_a_real_change_is_still_found_beside_it():
    table = journals(3)
    assert tt.find_eras(table).eras["start"].to_list() == ["1990", "2011"]
    result = tt.cluster_lifecycles(table, cluster_range=(2, 4))
    assert result.k == 2
    assert set(result.members.filter(cluster=2)["term"]) == set(WORDS[20:40])


def test_years_without_abstracts_make_no_era():
    """The few other records without one are editorials, with words of their own."""
    rng, years = np.random.default_rng(1), np.repeat(YEARS, 120)
    is_editorial = (rng.random(len(years)) < 0.15) & ((years < 1998) | (years > 2001))
    chances = np.ones((len(years), len(WORDS)))
    chances[is_editorial, :20] = 30
    chances[years >= 2011, 20:40] *= 2
    has_abstract = ~is_editorial & ((years < 1998) | (years > 2001))
    table = table_of(chances, years, abstract=pl.when(pl.Series(has_abstract)).then("abstract"))
    assert "1998" in tt.find_eras(table, allow_for_coverage=False).eras["start"]
    assert tt.find_eras(table).eras["start"].to_list() == ["1990", "2011"]


def test_archaeology_shuffled_within_venues_has_no_history(shared):
    papers = pl.read_parquet(shared / "corpora/archaeology.parquet")
    shuffled = papers.select("title", "venue", pl.col("year").shuffle(0).over("venue"))
    table = tt.count_terms(tt.read_corpus(shuffled))
    assert tt.find_eras(table, allow_for_coverage=False).eras.height > 1
    assert tt.find_eras(table).structure == "none"
