import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from termtide.themes.communities import NEIGHBOURS, find_communities, link_neighbours
from termtide.themes.evolution import FEWEST_DOCUMENTS, MOST_SPANS, cut_spans
from termtide.themes.naming import name_groups
from termtide.themes.partition import cosines
from termtide.themes.vectors import Sparse, leading_directions, sample_fractions, unit
from termtide.workers import Workers

SIZES = st.lists(st.integers(0, 900), min_size=1, max_size=25).map(np.array)


def modularity(links, labels):
    degrees = links.sum(axis=1)
    excess = links - np.outer(degrees, degrees) / degrees.sum()
    return excess[np.equal.outer(labels, labels)].sum() / degrees.sum()


@pytest.mark.parametrize("seed", range(3))
def test_no_node_could_move_to_a_neighbour_and_raise_the_modularity(seed):
    random = np.random.default_rng(seed)
    links = np.triu(random.random((40, 40)) * (random.random((40, 40)) < 0.15), 1)
    links += links.T
    labels = find_communities(Sparse(links), 1, random)
    reached = modularity(links, labels)
    assert reached > 0.3
    for node, neighbour in zip(*np.nonzero(links), strict=True):
        moved = np.where(np.arange(40) == node, labels[neighbour], labels)
        assert modularity(links, moved) <= reached + 1e-9


def test_each_point_is_linked_to_its_nearest():
    points = unit(np.random.default_rng(0).random((620, 6)))
    products = points @ points.T - 2 * np.eye(620)
    nearest = products * (products >= np.sort(products)[:, [-NEIGHBOURS]])
    assert np.allclose(
        link_neighbours(points, Workers(2)).toarray(), nearest + nearest.T, atol=1e-5
    )


def test_a_document_is_left_out_of_its_own_centre():
    rows, labels = unit(np.random.default_rng(0).random((12, 5))), np.arange(12) % 3
    found = cosines(Sparse(rows), labels)
    for row in range(12):
        others = [rows[(labels == n) & (np.arange(12) != row)].sum(axis=0) for n in range(3)]
        assert np.allclose(found[row], unit(np.array(others)) @ rows[row], atol=1e-5)


def test_the_leading_directions_are_those_of_an_exact_svd():
    rows = np.random.default_rng(0).random((50, 12)).astype(np.float32)
    left, values, _ = np.linalg.svd(rows, full_matrices=False)
    found = leading_directions(Sparse(rows), 3, np.random.default_rng(0))
    assert np.allclose(abs(found), abs(left * values)[:, :3], atol=1e-3)


@given(SIZES, st.integers(200, 5000))
def test_the_sample_has_its_size_and_favours_small_periods(documents, size):
    fractions = sample_fractions(documents, size)
    assert fractions @ documents == pytest.approx(min(size, documents.sum()))
    assert fractions.max() <= 1 and (np.diff(fractions[np.argsort(documents)]) <= 1e-12).all()


@given(SIZES, st.sets(st.integers(0, 24)))
def test_every_span_has_documents_enough(sizes, eras):
    starts = cut_spans(sizes, sorted(era for era in eras if era < len(sizes)))
    if starts:
        assert starts[0] == 0 and 2 <= len(starts) <= MOST_SPANS
        assert np.add.reduceat(sizes, starts).min() >= FEWEST_DOCUMENTS


def test_a_small_era_joins_its_smaller_neighbour():
    assert cut_spans(np.array([200, 20, 90, 300]), [0, 1, 2, 3]) == [0, 1, 3]


@pytest.mark.parametrize(
    ("terms", "name"),
    [
        (["tax", "taxation", "budget"], "tax & budget"),
        (["shipwreck", "wreck", "hull"], "shipwreck & hull"),
        (["城市", "城市规划", "韧性"], "城市 & 韧性"),
        (["rat", "elsewhere", "liver"], "rat & liver"),
    ],
)
def test_the_second_half_of_a_name_is_no_repeat_and_no_other_themes_term(terms, name):
    leading = pl.DataFrame({"key": terms, "term": terms, "score": [1.0, 0.9, 0.8]}).with_columns(
        group=0, plain=True, coverage=0.5, home=pl.col("key") != "elsewhere"
    )
    assert name_groups(leading, 1) == [name]
