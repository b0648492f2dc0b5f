from itertools import combinations

import numpy as np
import pytest
from lifecycles_planted import plant

import termtide as tt
from termtide.lifecycles.counts import Counts
from termtide.lifecycles.cuts import Cutter


def stepped(starts, periods, seed=0, scatter=0.1):
    """200 terms in a growing corpus. Term i is four times as common in era `i % 20`."""
    rng = np.random.default_rng(seed)
    era = np.searchsorted(starts, np.arange(periods), "right") - 1
    documents = (300 * 20 ** np.linspace(0, 1, periods)).astype(int)
    shares = rng.lognormal(-5, 1, (200, 1)) * (1 + 3 * (np.arange(200)[:, None] % 20 == era))
    counts = rng.poisson(shares * documents * rng.gamma(scatter**-2, scatter**2, shares.shape))
    years = 1970 + np.arange(periods)
    return tt.TermTable.from_counts(counts, periods=years, times=years, documents=documents)


@pytest.mark.parametrize("scatter", [0.01, 0.3])
@pytest.mark.parametrize(
    ("starts", "periods"),
    [([0, 17], 30), ([0, 12, 20, 41], 50), ([0, 3, 6], 9), ([0, 15, 25, 33, 50, 60, 72], 80)],
)
def test_planted_eras_are_dated_and_described(starts, periods, scatter):
    result = tt.find_eras(stepped(starts, periods, scatter=scatter))
    assert result.eras["start"].to_list() == [str(1970 + start) for start in starts]
    assert result.eras["end"].to_list() == [str(1969 + end) for end in [*starts[1:], periods]]
    assert result.structure == "groups"
    for era, terms in result.to_frame().select("era", "terms").iter_rows():
        assert {int(term.split()[1]) % 20 + 1 for term in terms.split("; ")[:4]} == {era}


def test_gradual_change_is_called_so_and_can_be_cut_as_asked():
    table = plant(0, terms=300, periods=60)[0]
    assert tt.find_eras(table).structure == "continuum"
    eras = tt.find_eras(table, eras=15).eras
    assert eras.height == 15 and eras["documents"].sum() == table.periods["documents"].sum()
    with pytest.raises(tt.NotEnoughData, match="9 periods cannot be cut into 10"):
        tt.find_eras(stepped([0], 9), eras=10)


def test_the_cuts_are_the_best_by_wards_criterion_on_chi_square_profiles():
    counts = np.random.default_rng(0).poisson(9.0, (6, 9)).astype(float)
    masses = counts.sum(axis=0)
    profiles = (counts / masses / np.sqrt(counts.sum(axis=1, keepdims=True))).T

    def within(cuts):
        parts = zip(np.split(profiles, cuts), np.split(masses, cuts), strict=True)
        return sum(m @ ((part - m @ part / m.sum()) ** 2).sum(axis=1) for part, m in parts)

    data = Counts(counts, np.ones((6, 9)), np.arange(9.0))
    starts, _ = Cutter(data, np.ones(9, bool)).best_cuts(4, 1)
    for k in (2, 3, 4):
        assert tuple(starts[k - 1][1:]) == min(combinations(range(1, 9), k - 1), key=within)


def test_a_change_of_spelling_marks_no_era():
    counts = stepped([0, 15], 30).documents
    late = np.arange(30) >= 15
    used = counts.sum(axis=0) // 20
    names = [f"term {row}" for row in range(200)] + ["generalized", "generalised"]
    table = tt.TermTable.from_counts(np.vstack([counts, used * ~late, used * late]), terms=names)
    result = tt.find_eras(table)
    assert result.eras.height == 2
    assert not result.terms["term"].str.contains("generali").any()


def test_special_issues_make_no_further_eras():
    rng = np.random.default_rng(0)
    shares = np.full((400, 40), 0.01)
    shares[:40, 20:] *= 3
    for period in rng.choice(40, 8, replace=False):
        shares[rng.choice(400, 25), period] *= 6
    table = tt.TermTable.from_counts(rng.poisson(shares * 300), documents=np.full(40, 300))
    assert tt.find_eras(table, allow_for_coverage=False).eras.height > 2
    result = tt.find_eras(table)
    assert result.eras["start"].to_list() == ["0", "20"] and "shuffled" in result.reason


def test_a_late_cut_that_passes_by_luck_brings_in_no_earlier_ones():
    rng = np.random.default_rng(11)
    shares = np.full((400, 24), 0.01)
    shares[:40, 12:] *= 2.5
    for period in rng.choice(24, 10, replace=False):
        shares[rng.choice(400, 25), period] *= 6
    table = tt.TermTable.from_counts(rng.poisson(shares * 300), documents=np.full(24, 300))
    assert tt.find_eras(table).eras.height == 2
    assert tt.find_eras(table, eras=3).reason.endswith("You asked for 3.")


def test_a_small_corpus_shows_a_modest_change():
    shares = np.full((1000, 30), 0.01)
    shares[:200, 15:] *= 3
    counts = np.random.default_rng(0).poisson(shares * 30)
    table = tt.TermTable.from_counts(counts, documents=np.full(30, 30))
    assert tt.find_eras(table).eras["start"].to_list() == ["0", "15"]
