import numpy as np
import pytest
from scipy import optimize, stats

from termtide.bursts._kernels import best_windows
from termtide.bursts.curves import Curves
from termtide.bursts.significance import allowances, contrast, q_values, scan_p_values
from termtide.terms.dispersion import Dispersion


@pytest.mark.parametrize("dispersion", [1e-6, 0.05, 1.0])
def test_contrast_is_the_negative_binomial_likelihood_ratio(dispersion):
    counts = np.array([3.0, 9, 4, 40, 55, 31, 20, 12])
    exposure = np.array([100.0, 200, 150, 300, 400, 200, 900, 500])
    high = np.isin(np.arange(8), [3, 4, 5])

    def best(periods):
        def cost(level):
            chance = 1 / (1 + dispersion * level * exposure[periods])
            return -stats.nbinom.logpmf(counts[periods], 1 / dispersion, chance).sum()

        return -optimize.minimize_scalar(cost, bounds=(1e-3, 1), options={"xatol": 1e-9}).fun

    curves = Curves(np.arange(1), counts[None], exposure[None], np.array([dispersion]))
    expected = best(high) + best(~high) - best(slice(None))
    assert contrast(curves, high[None], ~high[None]) == pytest.approx(expected, rel=1e-3)
    assert contrast(curves, ~high[None], high[None]) == 0
    overlapping = high | (np.arange(8) == 6)
    assert contrast(curves, overlapping[None], ~high[None]) == pytest.approx(expected, rel=1e-3)


@pytest.mark.parametrize(("periods", "growth"), [(10, 3), (40, 50), (120, 1)])
@pytest.mark.parametrize("count", [30, 1000])
def test_p_values_hold_their_level(periods, growth, count):
    sizes = np.geomspace(1, growth, periods)
    counts = np.random.default_rng(0).multinomial(count, sizes / sizes.sum(), 10_000).astype(float)
    expected = np.tile(count * sizes / sizes.sum(), (len(counts), 1))
    p = scan_p_values(best_windows(counts, expected)[1], expected)
    assert 0.003 < (p <= 0.01).mean() < 0.015


def test_titles_earn_a_term_more_of_the_allowance_and_style_less(table):
    rows = table.rows_of(["perovskite", "exfoliation", "remarkably"])
    sizes = table.terms["documents"].to_numpy()[rows].clip(0, 100)
    assert allowances(table)[rows] / sizes == pytest.approx([10.5, 1, 0.5])


def test_q_values_of_equally_frequent_terms_are_benjamini_and_hochbergs():
    p = np.random.default_rng(0).random(50) ** 4
    expected = stats.false_discovery_control(np.concatenate([p, np.ones(30)]))[:50]
    assert q_values(p, np.arange(50), np.full(80, 500)) == pytest.approx(expected)


@pytest.mark.parametrize("truth", [0.0, 0.05, 0.4])
def test_dispersion_is_recovered_in_spite_of_bursts(truth):
    random = np.random.default_rng(0)
    rates = random.gamma(1 / truth, truth, (300, 40)) if truth else np.ones((300, 40))
    rates[:100, 20:24] *= 5
    counts, exposure = random.poisson(30 * rates).astype(float), np.full((300, 40), 1000.0)
    found = Dispersion.fit(counts, exposure, spikes=True).of(counts, exposure)
    assert 0.8 * truth <= np.median(found) <= 1.8 * truth + 0.002
