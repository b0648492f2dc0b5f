import pickle

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lifecycles_planted import OTHERS, SIX, bump, misplaced, plant, steady
from numpy.testing import assert_allclose

import termtide as tt
from termtide.lifecycles import criteria, normalise
from termtide.lifecycles.wording import name_shape

PAPER = {"preset": "trevisani-tuzzi"}
QUICK_PAPER = PAPER | {"cluster_range": (2, 5), "restarts": 3, "spline_order": 4}
SMALL = {"terms": 150, "periods": 24}


@pytest.fixture(scope="module")
def six():
    table, truth = plant(1)
    return table, truth, tt.cluster_lifecycles(table)


@pytest.fixture(scope="module")
def paper():
    return tt.cluster_lifecycles(plant(0, **SMALL)[0], **PAPER)


def remade(table, counts=None, documents=None):
    return tt.TermTable.from_counts(
        table.counts if counts is None else counts,
        periods=table.periods["period"],
        times=table.times,
        documents=table.periods["documents"] if documents is None else documents,
    )


def test_the_default_finds_the_planted_clusters_better_than_the_preset(six):
    table, truth, result = six
    preset = tt.cluster_lifecycles(table, **PAPER, clusters=6, cluster_range=6)
    assert (result.k, result.recommended, result.structure) == (6, 6, "groups")
    assert misplaced(result.labels, truth) <= 0.8 * misplaced(preset.labels, truth) < 50
    assert result.clusters["stability"].min() > 0.9


def test_shapes_are_named_and_a_constant_share_is_drawn_flat(six):
    _, truth, result = six
    clusters = [np.bincount(result.labels[truth == shape]).argmax() for shape in range(6)]
    shapes = [result.clusters["shape"][int(cluster) - 1] for cluster in clusters]
    assert shapes == ["fading", "golden age", "fad", "steady", "rising", "rising"]
    assert_allclose(result.curves.filter(cluster=clusters[3])["value"], 1, atol=0.12)


def test_misplaced_terms_are_borderline_and_never_typical(six):
    _, truth, result = six
    members = result.members.with_columns(truth=truth[result.members["row"]])
    wrong = members.filter(pl.col("truth") != pl.col("truth").mode().first().over("cluster"))
    assert wrong["borderline"].mean() > 5 * members["borderline"].mean()
    assert wrong["rank"].min() > 30


@pytest.mark.parametrize(
    "design",
    [
        {"shapes": OTHERS[:3], "shift": 0.05},
        {"shapes": OTHERS, "terms": 800, "periods": 40},
        {"shapes": [bump(middle, 0.06) for middle in np.linspace(0.1, 0.9, 7)], "shift": 0.015},
        {"totals": False},
        {"scatter": 0.5},
        {"periods": 10},
        {"least": 500, "variety": 0.15, "scatter": 0.2},
    ],
)
def test_the_planted_number_is_recommended(design):
    table, truth = plant(2, **{"terms": 400, "periods": 30} | design)
    result = tt.cluster_lifecycles(table)
    assert result.k == truth.max() + 1
    assert misplaced(result.labels, truth) < 0.13 * len(truth)


def shuffled():
    table, order = plant(0, **SMALL)[0], np.random.default_rng(0).permutation(24)
    return remade(table, table.counts[:, order], table.periods["documents"].gather(order))


def partial():
    table = plant(0, [steady], **SMALL)[0]
    kept = np.append(np.ones(23), 0.2)
    counts = np.random.default_rng(0).binomial(table.counts, kept)
    return remade(table, counts, table.periods["documents"].to_numpy() * kept)


@pytest.mark.parametrize(
    "make",
    [
        lambda: plant(0, [steady], **SMALL)[0],
        lambda: plant(0, [steady], **SMALL, scatter=0.7, totals=False)[0],
        lambda: plant(0, [steady], terms=150, periods=6)[0],
        lambda: plant(0, [steady], terms=150, periods=9, scatter=0.5)[0],
        shuffled,
        partial,
    ],
)
def test_noise_has_no_clusters_and_no_eras(make):
    table = make()
    result, eras = tt.cluster_lifecycles(table, cluster_range=(2, 4)), tt.find_eras(table)
    assert (result.k, result.structure) == (1, "none")
    assert make is shuffled or result.clusters["shape"][0] == "steady"
    assert result.to_frame()["cluster"].to_list() == [1] * 150
    assert "No structure" in result.warnings[0]
    assert (eras.structure, eras.to_frame().height, eras.terms.height) == ("none", 0, 0)


def test_structure_in_very_few_periods_comes_with_a_caution():
    table = plant(0, OTHERS[:2], terms=60, periods=5)[0]
    for result in (tt.cluster_lifecycles(table), tt.find_eras(table)):
        assert result.structure != "none" and "only 5 periods" in result.warnings[0]


@pytest.mark.parametrize("options", [{"cluster_range": (2, 4)}, QUICK_PAPER])
def test_clusters_forced_on_noise_are_called_noise_and_dissolve(options):
    result = tt.cluster_lifecycles(plant(0, [steady], **SMALL)[0], clusters=7, **options)
    assert (result.k, result.structure) == (7, "none")
    assert "these 7 clusters are noise" in result.warnings[0]
    assert result.clusters["stability"].median() < 0.7


@pytest.mark.parametrize("options", [{}, QUICK_PAPER, {"normalisation": "c1r1", "restarts": 2}])
def test_an_empty_period_is_missing_not_zero(options):
    table = plant(0, **SMALL)[0]
    seen = ~np.isin(np.arange(24), [7, 8])
    holed = remade(table, table.counts * seen, table.periods["documents"].to_numpy() * seen)
    without = tt.TermTable.from_counts(
        table.counts[:, seen],
        periods=table.periods["period"].filter(seen),
        times=table.times[seen],
        documents=table.periods["documents"].filter(seen),
    )
    found, expected = (tt.cluster_lifecycles(given, **options) for given in (holed, without))
    assert found.curves.equals(expected.curves)
    assert np.isnan(found.fitted[:, ~seen]).all()
    if found.smoothing:
        assert np.diff(found.smoothing.times).max() == (1 if "preset" in options else 3)


@pytest.mark.parametrize("options", [{}, QUICK_PAPER])
def test_results_do_not_depend_on_threads_and_other_partitions_need_no_rerun(options):
    table = plant(0, **SMALL)[0]
    direct = tt.cluster_lifecycles(table, **options, clusters=3, threads=1)
    stored = pickle.dumps(tt.cluster_lifecycles(table, **options, threads=3))
    switched = pickle.loads(stored).with_clusters(3)
    for name in ("members", "clusters", "curves", "criteria", "evidence"):
        assert getattr(switched, name).equals(getattr(direct, name))
    with pytest.raises(tt.SettingError, match="clusters=40"):
        direct.with_clusters(40)


def test_the_preset_scores_every_restart_by_every_criterion(paper):
    assert paper.criteria.columns == ["k", "restart", "criterion", "value"]
    assert paper.criteria.height == 25 * 20 * 49
    own = paper.criteria.filter(k=paper.k)
    best = own.filter(criterion="trace_w").sort("value")["restart"][0]
    expected = list(tt.score_partition(paper.fitted, paper.labels).values())
    assert_allclose(own.filter(restart=best)["value"], expected, 1e-7)


def test_the_preset_carries_the_papers_figures(paper):
    assert paper.table.to_wide().shape == (150, 25)
    assert paper.frequency_classes.value_counts()["count"].min() > 30
    assert_allclose(paper.values, normalise(paper.table.occurrences))
    assert_allclose(paper.fitted, tt.smooth(paper.values).fitted)
    assert paper.evidence.filter("set_aside")["k"].to_list() == [2, 3, 24, 25, 26]
    assert paper.k == paper.candidates[0] and 4 <= paper.k <= 23
    assert_allclose(
        paper.curves.filter(cluster=2)["value"], paper.fitted[paper.labels == 2].mean(0)
    )


def test_clusters_are_in_order_of_time(six, paper):
    for result in (six[2], paper, paper.with_clusters(12)):
        peaks = result.curves["value"].to_numpy().reshape(result.k, -1).argmax(axis=1)
        assert (np.diff(peaks) >= 0).all() and peaks[0] < peaks[-1]


@pytest.mark.parametrize("distance", ["manhattan", "correlation", "derivative", "dtw"])
def test_every_distance_separates_clear_shapes(distance):
    table, truth = plant(0, OTHERS[:3], **SMALL, least=200)
    result = tt.cluster_lifecycles(table, **QUICK_PAPER, distance=distance, clusters=3)
    assert misplaced(result.labels, truth) <= 3


def test_the_result_says_when_pairs_were_sampled(monkeypatch):
    monkeypatch.setattr(criteria, "MOST_PAIRED", 100)
    assert "random sample" in tt.cluster_lifecycles(plant(0, **SMALL)[0], **QUICK_PAPER).warnings[0]


@pytest.mark.parametrize(
    ("shape", "name"),
    [*((SIX[name], name) for name in SIX if name != "late"), (OTHERS[6], "revival")],
)
def test_names_of_shapes(shape, name):
    times = np.linspace(0, 1, 80)
    assert name_shape(shape(times)[None], times) == name


@settings(max_examples=16)
@given(st.integers(0, 10**6), st.sampled_from([{}, QUICK_PAPER, QUICK_PAPER | {"distance": "dtw"}]))
def test_awkward_tables_give_whole_results(seed, options):
    rng = np.random.default_rng(seed)
    counts = rng.poisson(rng.choice([0.05, 1, 1e6]), (rng.integers(4, 12), rng.integers(4, 15)))
    counts[:, rng.integers(counts.shape[1])] += 1
    counts[: rng.choice([0, 2, 12])] = counts[0]
    table = tt.TermTable.from_counts(counts, documents=np.full(counts.shape[1], 10**8))
    k = int(rng.integers(1, len(counts) + 1))
    result = tt.cluster_lifecycles(table, **options, clusters=k)
    assert sorted(set(result.labels)) == list(range(1, k + 1))
    assert np.isfinite(result.curves.drop("period").to_numpy()).all()
    assert np.isfinite(result.fitted).all() and result.members["margin"].is_between(0, 1).all()
    assert tt.find_eras(table, eras=2).eras.height == 2


@pytest.mark.parametrize(
    ("shape", "options", "message"),
    [
        ((9, 3), {}, "4 to 3,000 periods with documents, and there are 3"),
        ((3, 9), {}, "at least 4 terms"),
        ((5, 9), {"clusters": 6}, "6 clusters need at least 6 terms"),
        ((5, 9), {"cluster_range": "1:4"}, "within 2:50"),
        ((2001, 3000), {"lifecycle_terms": "all"}, "at most 2,000 terms"),
    ],
)
def test_what_cannot_be_done_is_named(shape, options, message):
    counts = np.eye(*shape, dtype=int)
    table = tt.TermTable.from_counts(
        counts + (counts.sum(axis=1) == 0)[:, None], documents=[9] * shape[1]
    )
    with pytest.raises(tt.TermtideError, match=message):
        tt.cluster_lifecycles(table, **options)


def test_the_preset_reads_biometrika_as_a_history_of_statistics(shared):
    corpus = tt.read_corpus(shared / "corpora/biometrika.csv", **PAPER)
    table = tt.count_terms(corpus, glossary=shared / "corpora/glossary-stats.txt", **PAPER)
    result = tt.cluster_lifecycles(table, **PAPER, cluster_range=(2, 10))
    cluster = dict(result.members.select("term", "cluster").iter_rows())
    story = [
        "probable error",
        "moment",
        "analysis of variance",
        "time series",
        "empirical likelihood",
    ]
    assert (np.diff([cluster[term] for term in story]) >= 0).all()
    assert len({cluster[term] for term in story}) >= 4
    assert result.table.sizes.keys() == {"texts", "tokens", "types", "stems"}
