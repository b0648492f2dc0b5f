"""What is said of a cluster agrees with its terms, and rests on enough documents."""

import pickle
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from lifecycles_planted import bump, plant, steady
from numpy.testing import assert_allclose

import termtide as tt
from termtide.lifecycles.wording import name_shape

TIMES = np.linspace(0, 1, 30)
YEARS = np.arange(1991, 2021)


def table_of(shares, documents, partial=()):
    counts = np.random.default_rng(0).poisson(shares * documents)
    table = tt.TermTable.from_counts(counts, periods=YEARS, times=YEARS, documents=documents)
    return replace(table, periods=table.periods.with_columns(partial=np.isin(YEARS, partial)))


def rising_and_fading():
    return 0.02 * np.repeat([0.1 + TIMES, 1.1 - TIMES], 40, axis=0)


def test_a_thin_start_sets_no_peak_and_makes_no_era():
    shares, documents = rising_and_fading(), np.array([40] * 3 + [2000] * 27)
    shares[:8, :3] = 0.8
    table = table_of(shares, documents)
    result = tt.cluster_lifecycles(table, clusters=2)
    assert result.solid.tolist() == [False] * 3 + [True] * 27
    assert result.clusters["shape", "peak"].rows() == [("fading", "1994"), ("rising", "2020")]
    assert tt.find_eras(table, eras=4).eras["end"][0] >= "1995"
    assert tt.find_eras(table, eras=4, allow_for_coverage=False).eras["end"][0] == "1993"


def test_an_unfinished_period_sets_no_peak_and_makes_no_era_with_one_other():
    shares = rising_and_fading()
    shares[:20, -2:] *= 5
    table = table_of(shares, np.full(30, 2000), partial=[2020])
    assert tt.cluster_lifecycles(table).clusters["peak"].max() == "2019"
    assert tt.find_eras(table).eras["start"][-1] <= "2018"
    assert tt.find_eras(table_of(shares, np.full(30, 2000))).eras["start"][-1] == "2019"


def test_a_few_terms_cannot_name_a_cluster_against_the_rest():
    spikes, rest = np.tile(30 * np.exp(-20 * TIMES), (4, 1)), np.tile(0.5 + TIMES, (12, 1))
    curves = np.vstack([spikes, rest])
    assert name_shape(curves.mean(axis=0, keepdims=True), TIMES) == "fading"
    assert name_shape(curves, TIMES) == "rising"


def test_a_slight_change_is_named_only_if_the_terms_share_it():
    shared = 1 + np.outer(np.full(10, 0.3), TIMES)
    assert name_shape(shared, TIMES) == "rising"
    assert name_shape(1 + np.outer([0.9, -0.3] * 5, TIMES), TIMES) == "steady"


def test_the_thick_line_is_the_mean_of_the_thin_ones_which_start_at_their_first_document():
    result = tt.cluster_lifecycles(plant(0, terms=150, periods=24)[0], clusters=2)
    for cluster in (1, 2):
        expected = result.fitted[result.labels == cluster].mean(axis=0)
        assert_allclose(result.curves.filter(cluster=cluster)["value"], expected)
    tables = tt.plot(result, "clusters-2-singly").to_dict()["datasets"]
    drawn = np.array([[value is not None for value in row["value"]] for row in tables["terms"]])
    assert np.array_equal(drawn, result.table.counts.cumsum(axis=1) > 0)
    assert not drawn.all()


def test_under_the_preset_the_word_is_that_of_the_curve_drawn():
    """A constant share rises under d1, in a corpus that grows."""
    table = plant(0, [steady, bump(0.2, 0.1)], terms=60, periods=24, least=200)[0]
    paper = {"preset": "trevisani-tuzzi", "cluster_range": 2, "spline_order": 4, "restarts": 2}
    result = tt.cluster_lifecycles(table, **paper)
    curve = result.curves.filter(cluster=2)["value"]
    assert curve[-1] > 3 * curve[0] and result.clusters["shape"][1] == "rising"
    assert tt.cluster_lifecycles(table, clusters=2).clusters["shape"][1] == "steady"


@pytest.mark.parametrize("seed", [0, 1])
def test_the_recommended_cut_of_a_continuum_survives_resampling(seed):
    shapes = [bump(middle, 0.08) for middle in np.linspace(0, 1, 60)]
    result = tt.cluster_lifecycles(plant(seed, shapes, terms=200, periods=24, shift=0)[0])
    stability = result.clusters["stability"]
    assert result.k > 2 and stability.min() >= 0.5 and (stability >= 0.75).mean() >= 0.5
    assert pickle.loads(pickle.dumps(result)).clusters.equals(result.clusters)
    assert result.with_clusters(12).clusters.filter(pl.col("stability") < 0.5).height
