"""The shared scaler, Gram builder and solvers, against other libraries."""

import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import Ridge
from sklearn.preprocessing import StandardScaler

from gmdh_nb.engine.grams import block_grams, gram
from gmdh_nb.engine.solving import regress, solve, standard_errors
from gmdh_nb.formula.scaling import scaler_of

seeds = st.integers(0, 2**32 - 1)


@given(seed=seeds, unit=st.sampled_from([1, 1e-200, 1e200]))
def test_the_scaler_is_scikit_learns_in_any_unit(seed, unit):
    rng = np.random.default_rng(seed)
    X = rng.normal(5, 2, (30, 4))
    X[:, 2] = 0.1
    weights = rng.uniform(0.1, 3, 30)
    scaler = scaler_of(X * unit, weights)
    assert scaler.varying.tolist() == [True, True, False, True]
    expected = np.insert(StandardScaler().fit_transform(X[:, [0, 1, 3]], sample_weight=weights), 2, 0, axis=1)
    np.testing.assert_allclose(scaler.standardised(X * unit), expected, atol=1e-13)


@given(seed=seeds)
def test_a_ridge_on_the_sum_of_some_blocks_is_a_ridge_on_their_rows(seed):
    rng = np.random.default_rng(seed)
    Z = rng.normal(size=(40, 5))
    weights = rng.uniform(0.1, 3, 40)
    block = np.arange(40) % 4
    moments = gram(Z, weights) - block_grams(Z, weights, block, 4)[1]
    rows = block != 1
    expected = Ridge(2.0, fit_intercept=False).fit(Z[rows, :4], Z[rows, 4], weights[rows]).coef_
    np.testing.assert_allclose(solve(moments[:4, :4], moments[:4, 4], 2.0), expected, atol=1e-13)


@given(seed=seeds)
def test_coefficients_and_standard_errors_are_statsmodels_in_any_units(seed):
    rng = np.random.default_rng(seed)
    A = rng.normal(size=(20, 3))
    y = rng.normal(size=20)
    units = np.array([1e-12, 1, 1e12])
    expected = sm.OLS(y, A).fit()
    assert regress(A * units, y) * units == pytest.approx(expected.params, abs=1e-13)
    assert standard_errors(A * units, expected.resid, 20) * units == pytest.approx(expected.bse, rel=1e-12)
