from dataclasses import replace

import numpy as np
import pytest

from termtide.comparison.contrast import Overlap, contrast
from termtide.concordance.cells import Cells
from termtide.errors import NotEnoughData
from termtide.terms import TermTable


def table(counts, documents, first=2000):
    years = range(first, first + len(documents))
    return TermTable.from_counts(counts, periods=years, times=years, documents=documents)


def compared(a, b):
    return contrast(a, b, Overlap.of(a, b))


def drawn(random, shares, documents, first=2000):
    return table(random.binomial(documents, shares), documents, first)


def test_one_period_gives_the_textbook_values():
    row = compared(table([[9]], [100]), table([[1]], [100])).row(0, named=True)
    assert (row["share_a"], row["share_b"]) == pytest.approx((0.09, 0.01))
    assert row["q_value"] == pytest.approx(2 * 11 / 1024)
    assert row["strength"] == pytest.approx(2 * (9 * np.log(9 / 5) + np.log(1 / 5)))
    assert row["more_in"] == "A"


def test_corpora_that_differ_only_in_size_and_years_do_not_differ():
    random = np.random.default_rng(0)
    trends = np.exp(random.normal(0, 0.25, (4000, 1)) * (np.arange(20) - 10))
    shares = np.minimum(10 ** random.uniform(-4, -1.5, (4000, 1)) * trends, 0.5)
    a = drawn(random, shares, np.linspace(200, 10, 20).astype(int))
    b = drawn(random, shares[:, 5:], np.linspace(100, 20_000, 15).astype(int), first=2005)
    rows = compared(a, b)
    assert rows["more_in"].count() == 0
    assert rows["first"].count() == 0


def test_planted_differences_and_leads_are_found_with_few_false_ones():
    random = np.random.default_rng(1)
    in_a, in_b = np.full((2, 1000, 20), 0.01)
    in_a[:50] *= 3
    in_b[50:100] *= 3
    in_a[100:150], in_b[100:150] = 0.05 * (np.arange(20) >= 12), 0.05 * (np.arange(20) >= 8)
    a, b = drawn(random, in_a, np.full(20, 300)), drawn(random, in_b, np.full(20, 3000))
    rows = compared(a, b)
    assert rows["more_in"][:100].to_list() == ["A"] * 50 + ["B"] * 50
    assert rows["ratio"][:50].median() == pytest.approx(3, rel=0.1)
    assert rows["uptake_a", "uptake_b", "first"][100:150].unique().rows() == [("2012", "2008", "B")]
    assert rows["lead"].drop_nulls().to_list() == [4] * 50
    assert rows["more_in"][150:].count() + rows["first"][150:].count() <= 3
    assert compared(b, a)["q_value"].to_list() == pytest.approx(rows["q_value"].to_list(), abs=1e-9)


def test_a_term_is_not_new_for_missing_from_a_thin_start():
    random = np.random.default_rng(2)
    in_a = np.tile(0.02 * (np.arange(20) >= 12), (30, 1))
    a = drawn(random, in_a, np.full(20, 500))
    b = drawn(random, np.full((30, 20), 0.02), np.array([10] * 4 + [3000] * 16))
    rows = compared(a, b)
    assert (rows["first"].to_list(), rows["lead"].count()) == (["B"] * 30, 0)


def with_abstracts(titles, abstracts):
    """One term, in 1% of titles alone and in 20% of documents with an abstract."""
    counts = np.array([[titles // 100] * 3, [abstracts // 5] * 3], np.int32)
    cells = Cells(np.array([0, 2]), np.zeros(2, np.uint16), np.arange(2, dtype=np.uint16), counts)
    documents = np.array([[titles, abstracts]])
    whole = table([[counts[:, 0].sum()]], [titles + abstracts])
    return replace(whole, cells=cells, stratum_documents=documents, stratum_tokens=documents * 10)


def test_abstract_coverage_alone_makes_no_difference():
    row = compared(with_abstracts(9000, 1000), with_abstracts(1000, 9000)).row(0, named=True)
    assert row["documents_b"] > 6 * row["documents_a"]
    assert (row["ratio"], row["more_in"]) == (pytest.approx(1), None)
    with pytest.raises(NotEnoughData, match=r"text=.title"):
        Overlap.of(with_abstracts(1000, 0), with_abstracts(0, 1000))


def test_corpora_of_different_times_are_compared_whole_and_neither_is_first():
    a, b = table([[50, 50]], [100, 100], 1990), table([[5, 5]], [100, 100], 2010)
    assert not Overlap.of(a, b).by_period
    assert compared(a, b)["more_in", "uptake_a", "uptake_b", "first"].row(0) == (
        "A",
        "1990",
        "2010",
        None,
    )


def test_curves_are_scaled_to_one_mix_of_lengths():
    a, b = with_abstracts(9000, 1000), with_abstracts(1000, 9000)
    row = compared(a, b).row(0, named=True)
    assert b.adjusted_share[0, 0] > 6 * a.adjusted_share[0, 0]
    levels = a.adjusted_share[0, 0] * row["scale_a"], b.adjusted_share[0, 0] * row["scale_b"]
    assert levels == pytest.approx((row["share_a"], row["share_b"]), rel=0.01)


def test_four_documents_are_no_uptake():
    a, b = table([[0, 2, 2, 0]], [100] * 4), table([[0, 2, 2, 20]], [100] * 4)
    assert compared(a, b)["uptake_a", "uptake_b"].row(0) == (None, "2003")
