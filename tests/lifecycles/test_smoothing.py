import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose

import termtide as tt
from termtide.lifecycles import normalise

CURVES = np.random.default_rng(0).normal(size=(3, 12)).cumsum(axis=1)


@pytest.fixture(scope="module")
def d1(reference):
    frame = reference("smoothing-d1")
    return {"curves": frame, "times": [float(time) for time in frame.columns]}


def test_df_and_gcv_match_the_reference_at_every_order(reference, d1):
    grid = reference("smoothing-grid")
    searched = grid.join(tt.smooth(**d1).search, on=["order", "penalty", "log10_lambda"])
    assert searched.height == 23 * 43
    assert_allclose(searched.select("df_right", "gcv_right"), searched.select("df", "gcv"), 1e-7)
    for row in grid.filter(log10_lambda=10).iter_rows(named=True):
        expected = row.pop("df"), row.pop("gcv")
        fit = tt.smooth(**d1, **row)
        assert_allclose((fit.df, fit.gcv), expected, 1e-7)


def test_fitted_curves_match_the_reference(reference, d1):
    fit = tt.smooth(**d1, order=3, penalty=1, log10_lambda=1.75)
    assert_allclose(fit.fitted, reference("smoothing-fitted-order3-penalty1"), atol=1e-10)
    assert_allclose((fit.rms**2).sum() * 107, fit.sse)


def test_the_papers_degrees_of_freedom():
    fit = tt.smooth(np.ones(107), order=3, penalty=1, log10_lambda=1.75)
    assert fit.df == pytest.approx(7.3641, abs=5e-5)


def test_the_published_gcv_of_the_jpsp_table(shared):
    table = tt.read_term_table(shared / "corpora/jpsp-tdm.csv")
    curves = normalise(table.occurrences)
    assert_allclose(curves[table.rows_of(["effect"])[0], :3], [0.20341613, 0.18230026, 0.16290331])
    least = {row[:2]: round(row[-1], 6) for row in tt.smooth(curves).to_frame().iter_rows()}
    published = {(3, 1): 0.050666, (4, 1): 0.050664, (4, 2): 0.051086, (5, 3): 0.051463}
    assert least.items() >= (published | {(6, 4): 0.051775, (3, 0): 0.068790}).items()


def test_the_search_takes_the_least_gcv_and_of_equal_orders_the_lowest(d1):
    fit = tt.smooth(**d1)
    assert fit.search.height == 23 * 61
    assert fit.gcv == pytest.approx(fit.search["gcv"].min(), rel=1e-6)
    assert tt.smooth(**d1, penalty=2).order == 4


@pytest.mark.parametrize(
    "curves",
    [
        CURVES.tolist(),
        np.asfortranarray(CURVES),
        pd.DataFrame(CURVES),
        pl.DataFrame(CURVES).select(pl.Series("term", ["a", "b", "c"]), pl.all()),
    ],
)
def test_lists_and_frames_are_curves_too(curves):
    assert np.array_equal(tt.smooth(curves, order=4).fitted, tt.smooth(CURVES, order=4).fitted)


def test_a_missing_period_stays_a_gap():
    holed = np.insert(CURVES, 5, np.nan, axis=1)
    expected = tt.smooth(CURVES, times=np.delete(np.arange(13), 5), order=4).fitted
    assert_allclose(tt.smooth(holed, order=4).fitted, np.insert(expected, 5, np.nan, axis=1))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"times": [1, 2]}, "2 times for curves of 12"),
        ({"times": range(12, 0, -1)}, "must increase"),
        ({"order": 9}, "order must be 1 to 8"),
        ({"order": 3, "penalty": 3}, "penalty must be 0 to 2"),
        ({"log10_lambda": np.nan}, "must be a number"),
        ({"curves": [[1, 2], [3]]}, "rows of equal length"),
        ({"curves": [[1, 2]]}, "at least 3 periods"),
        ({"curves": [[1, 2, np.nan], [1, 2, 3]]}, "whole columns"),
        ({"curves": np.ones(1001)}, "at most 1,000"),
    ],
)
def test_bad_input_is_named(options, message):
    with pytest.raises(tt.TermtideError, match=message):
        tt.smooth(**{"curves": CURVES} | options)
