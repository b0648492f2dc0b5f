import numpy as np
import polars as pl
import pytest
from plain_counting import documents
from term_accuracy import share_ratios

import termtide as tt
from termtide.terms.exposure import adjust_shares, fit_rates


def test_abstracts_that_come_and_go_make_no_trend():
    rng = np.random.default_rng(0)
    coverage = np.repeat([0.05, 0.6, 0.0, 0.3, 0.9, 0.9, 0.9], 1500)
    years, has_abstract = np.repeat(range(2000, 2007), 1500), rng.random(len(coverage)) < coverage
    titles = np.where(rng.random(len(years)) < (years - 1999) / 40, "riser", "other").tolist()
    texts = np.where(rng.random(len(years)) < 0.5, "steady words", "some words").tolist()
    texts = [text if has else None for text, has in zip(texts, has_abstract, strict=True)]
    table = tt.count_terms(documents(texts, years.tolist(), titles))
    steady, riser = table.rows_of(["steady", "riser"])
    assert table.share[steady, 0] < 0.05
    np.testing.assert_allclose(table.adjusted_share[steady, [1, 3, 4, 5, 6]], 0.45, atol=0.05)
    assert table.exposure[steady, 2] < 5, "a year of titles says next to nothing of this word"
    np.testing.assert_allclose(table.adjusted_share[riser], table.share[riser], rtol=0.15)
    np.testing.assert_array_equal(table.take([riser]).exposure[0], table.exposure[riser])


def test_rates_equal_the_plain_twin():
    rng = np.random.default_rng(1)
    totals, strength = rng.uniform(50, 500, (6, 3)), np.array([6.0, 12.0, 12.0])
    counts = rng.poisson(totals * [0.01, 0.05, 0.2], (4, 6, 3)).astype(np.int32)
    by_period, by_stratum = counts.sum(axis=2, dtype=np.int32), counts.sum(axis=1, dtype=np.int32)
    rates, plain = np.ones((2, 4, 3))
    fit_rates(by_period, by_stratum + strength, totals, strength / rates, np.empty(3), rates)
    for _ in range(2000):
        plain = (by_stratum + strength) / (by_period / (plain @ totals.T) @ totals + strength)
    np.testing.assert_allclose(rates / rates[:, :1], plain / plain[:, :1], rtol=0.05)


def test_a_word_that_left_the_titles_is_not_multiplied():
    years = np.repeat(range(2000, 2006), 1000)
    place, is_late = np.arange(len(years)) % 1000, years >= 2003
    titles = np.where(place < np.where(is_late, 1, 30), "On tides", "On sand").tolist()
    texts = np.where(is_late, np.where(place < 100, "Tides rise", "Sand drifts"), None).tolist()
    table = tt.count_terms(documents(texts, years.tolist(), titles))
    tide = table.take(table.rows_of(["tide"]))
    # Thirty times the titles would be thirty times the documents: 300%.
    for shares in (tide.adjusted_share[0], (tide.counts / tide.exposure)[0]):
        assert ((shares[:3] > 0.1) & (shares[:3] < 0.25)).all()
        np.testing.assert_allclose(shares[3:], 0.1)
    assert (table.counts <= table.exposure).all()


def test_years_of_titles_do_not_lower_steady_terms():
    rng = np.random.default_rng(0)
    words, years = np.array([f"w{n}x." for n in range(60)]), np.repeat(range(2000, 2020), 200)
    held = rng.random((len(years), len(words))) < 0.1
    titles = [" ".join(["A.", *words[row]]) for row in held & (rng.random(held.shape) < 0.05)]
    texts = [" ".join(words[row]) if y > 2011 else None for row, y in zip(held, years, strict=True)]
    table = tt.count_terms(documents(texts, years.tolist(), titles))
    assert table.counts[:, :12].sum() / table.exposure[:, :12].sum() == pytest.approx(0.1, rel=0.15)
    steady = table.take_keys(word.rstrip(".") for word in words).adjusted_share[:, 4:12]
    assert np.median(steady) == pytest.approx(0.1, rel=0.15)
    assert np.mean((steady < 0.1 / 3) | (steady > 0.3)) < 0.06


def test_a_year_of_titles_borrows_nothing_before_a_first_use_and_little_in_a_burst():
    counts = np.array([[0, 0, 1, 0, 1, 50], [0, 0, 0, 60, 0, 0]])
    exposure, sizes = np.array([[10.0] * 5 + [500], [100.0] * 5 + [1000]]), np.full(6, 1000)
    rare, burst = adjust_shares(counts, exposure, sizes)
    assert rare[:2].tolist() == [0, 0]
    np.testing.assert_allclose(rare[2:], 0.1, rtol=0.25)
    assert burst[3] > 0.3 > 0.05 > burst[4]


def test_shares_stay_near_the_truth_when_early_abstracts_are_removed(shared):
    papers = pl.read_parquet(shared / "corpora/neurips.parquet").filter(pl.col("year") < 2013)
    ratios, _, cut = share_ratios(papers, 2005, ngrams=1, min_documents=20)
    assert len(ratios) > 300
    assert np.mean(ratios > 3) < 0.02
    assert 0.8 < np.median(ratios) < 1.25
    assert cut.adjusted_share.max() <= 1
