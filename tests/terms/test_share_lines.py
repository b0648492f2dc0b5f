import numpy as np
import pytest
from numpy.testing import assert_allclose

from termtide.lifecycles import smooth_shares
from termtide.terms.smoothing import share_band

TIMES = np.delete(np.arange(60.0), [20, 21, 22])
SIZES = 30 * 1.1**TIMES


def test_a_constant_share_is_flat_in_a_growing_corpus():
    counts = np.random.default_rng(0).poisson(0.01 * SIZES, (50, len(TIMES)))
    begun = counts.cumsum(axis=1) > 0
    errors = (np.abs(smooth_shares(counts, SIZES, TIMES) / 0.01 - 1) * begun).max(axis=1)
    assert np.median(errors) < 0.1


def test_shares_follow_a_real_peak_and_ignore_a_thin_period():
    true = 0.002 + 0.1 * np.exp(-0.5 * ((TIMES - 45) / 3) ** 2)
    counts, sizes = np.random.default_rng(0).poisson(true * SIZES), SIZES.copy()
    counts[10], sizes[10] = 1, 1
    assert_allclose(smooth_shares(counts, sizes, TIMES), true, atol=0.015)


def test_shares_are_missing_without_exposure_and_do_not_depend_on_other_terms():
    counts = np.array([[0, 0, 0, 0, 0], [1, 0, 9, 30, 4], [5, 0, 5, 1, 0]])
    sizes, times = [100, 0, 100, 100, 100], range(5)
    shares = smooth_shares(counts, sizes, times)
    assert_allclose(shares[0], [0, np.nan, 0, 0, 0])
    assert_allclose(shares[1], smooth_shares(counts[1], sizes, times))
    assert np.nansum(shares[1]) == pytest.approx(0.44, rel=0.01)


def test_no_line_or_band_shows_use_before_the_first_document():
    counts, sizes = [0, 0, 0, 0, 1, 4, 9, 12, 15], [1, 2, 1, 3, 8, 30, 60, 90, 120]
    for edge in share_band(counts, sizes, range(9)):
        assert not edge[:4].any() and (edge[5:] > 0).all()


def test_the_band_holds_the_true_share_and_is_wide_where_documents_are_few():
    true = 0.2 * np.exp(-TIMES / 30)
    counts = np.random.default_rng(0).poisson(true * SIZES / 10, (200, len(TIMES)))
    line, low, high = share_band(counts, SIZES / 10, TIMES)
    assert 0.9 < ((low <= true) & (true <= high))[line > 0].mean() < 0.995
    widths = np.median(high - low, axis=0) / true
    assert widths[4] > 2 * widths[-8]
