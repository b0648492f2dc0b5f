import itertools
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import xlogy

from termtide.bursts._kernels import best_windows, heaviest_runs
from termtide.terms.dispersion import jump_deviances


def curve(min_exposure):
    cells = st.tuples(st.integers(0, 30), st.integers(min_exposure, 9))
    return st.lists(cells, min_size=2, max_size=14).map(as_rows)


def as_rows(cells):
    counts, exposure = np.array(cells, float).T
    return np.array([counts * (exposure > 0)]), np.array([exposure])


def windows(exposure):
    pairs = itertools.combinations(range(len(exposure) + 1), 2)
    return [slice(*pair) for pair in pairs if exposure[slice(*pair)].all()]


def evidence(counts, exposure, window):
    inside, expected = counts[window].sum(), counts.sum() * exposure[window].sum() / exposure.sum()
    if inside <= expected:
        return 0.0
    rest = counts.sum() - inside
    return xlogy(inside, inside / expected) + xlogy(rest, rest / (counts.sum() - expected))


@given(curve(min_exposure=0))
def test_best_window_is_the_best_of_all(rows):
    (counts,), (exposure,) = rows
    (found,), (best,) = best_windows(*rows)
    expected = max((evidence(counts, exposure, window) for window in windows(exposure)), default=0)
    assert best == pytest.approx(expected, abs=1e-9)
    if best:
        assert evidence(counts, exposure, slice(*found)) == pytest.approx(expected, abs=1e-9)


@given(curve(min_exposure=0), st.integers(1, 8))
def test_heaviest_run_is_the_heaviest_of_all(rows, level):
    excess = (rows[0] - level * rows[1])[0]
    (found,) = heaviest_runs(*rows, np.array([float(level)]), np.array([np.inf]))
    assert excess[slice(*found)].sum() == max([0, *(excess[w].sum() for w in windows(rows[1][0]))])


@pytest.mark.parametrize(("patience", "run"), [(9.0, [0, 6]), (7.0, [4, 6])])
def test_deep_lull_parts_a_run(patience, run):
    counts = np.array([[9.0, 9, 0, 0, 10, 10]])
    found = heaviest_runs(counts, np.ones((1, 6)), np.array([4.0]), np.array([patience]))
    assert found.tolist() == [run]


@given(curve(min_exposure=1), st.sampled_from([0.0, 0.1, 3.0]), st.booleans())
def test_jump_deviance_follows_its_formula(rows, dispersion, spikes):
    (counts,), (exposure,) = rows
    both, part = counts[:-1] + counts[1:], exposure[1:] / (exposure[:-1] + exposure[1:])
    jumps = (counts[1:] - both * part) / np.sqrt(np.maximum(both, 1) * part * (1 - part))
    expected = 0.0
    for place in np.flatnonzero(both > 1):
        jump, spread = jumps[place], 2 * part[place] * (1 - part[place]) * dispersion
        variance = 1 + (both[place] - 1) * spread / (1 + spread)
        cost = math.log(variance) + jump**2 / variance
        taken_back = (
            spikes and (jump * jumps[max(place - 1, 0) : place + 2] <= -(jump**2) / 2).any()
        )
        expected += cost if taken_back or jump**2 <= 1 else min(cost, math.log(jump**2) + 1 + 4)
    assert jump_deviances(*rows, np.array([dispersion]), 4.0, spikes)[0, 0] == pytest.approx(
        expected
    )
