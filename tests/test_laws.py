"""LawFinder, PowerLaw and the noise-immunity tools."""

import itertools

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from exported import EXPORTS
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import curve_fit
from sklearn.utils.estimator_checks import parametrize_with_checks

import gmdh_nb as g
from gmdh_nb.data.levels import discretised
from gmdh_nb.laws.balance import RULES

seeds = st.integers(0, 2**32 - 1)


def two_of_ten(seed, noise=1.0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(60, 10))
    return X, X[:, 2] - X[:, 7] + noise * rng.normal(size=60)


def two_products(seed, n=100):
    rng = np.random.default_rng(seed)
    X = rng.uniform(0.5, 5, size=(n, 4))
    return X, (2 * X[:, 0] ** 1.5 / X[:, 1] ** 0.5 + 3 * X[:, 1] ** 0.7 * X[:, 2] ** 1.2) * rng.normal(1, 0.01, n)


@parametrize_with_checks([g.LawFinder(max_terms=4), g.PowerLaw(2)])
def test_scikit_learn_contract(estimator, check):
    check(estimator)


def test_two_true_terms_of_ten():
    assert sum(g.LawFinder().fit(*two_of_ten(seed)).terms_ == ["x2", "x7"] for seed in range(100)) >= 90


def test_pure_noise_has_no_law():
    assert (
        sum(not g.LawFinder().fit(two_of_ten(seed)[0], two_of_ten(seed + 100)[1]).terms_ for seed in range(100)) >= 90
    )


@pytest.mark.parametrize("relative", [False, True])
def test_three_terms_of_twenty(relative):
    hits = 0
    for seed in range(100):
        rng = np.random.default_rng(seed)
        X = rng.normal(size=(60, 5))
        law = 2 * X[:, 0] * X[:, 1] + 1.5 * X[:, 2] ** 2 - 3 * X[:, 4]
        y = law + 0.05 * (law if relative else law.std()) * rng.normal(size=60)
        hits += g.LawFinder(degree=2).fit(X, y).terms_ == ["x4", "x0*x1", "x2^2"]
    assert hits >= 90


@pytest.mark.parametrize("method", ["structure", *RULES, "redefinition"])
def test_every_method_finds_an_exact_law_and_ignores_order_and_units(method):
    assert g.LawFinder(method=method).fit(*two_of_ten(0, 0)).terms_ == ["x2", "x7"]
    X, y = two_of_ten(1)
    a, b = (g.LawFinder(method=method).fit(*table) for table in [(X, y), (X[::-1] * 1e4 + 7, y[::-1] / 1000)])
    assert a.terms_ == b.terms_
    np.testing.assert_allclose(a.stability_, b.stability_)


def test_a_wide_basis_is_searched_by_stages():
    X, _ = two_of_ten(3)
    y = X[:, 0] * X[:, 1] + X[:, 2] ** 2 - X[:, 3] + X[:, 4] * X[:, 9] + X[:, 5] - X[:, 6] * X[:, 7]
    assert set(g.LawFinder(degree=2).fit(X, y).terms_) == {"x0*x1", "x2^2", "x3", "x4*x9", "x5", "x6*x7"}


def test_standard_errors_match_statsmodels():
    X, y = g.load_cement()
    model = g.LawFinder().fit(X, y)
    np.testing.assert_allclose(model.standard_errors_, sm.OLS(y, sm.add_constant(X[model.terms_])).fit().bse[1:])


def test_a_twin_column_is_a_rival_and_is_unstable():
    X, y = two_of_ten(1)
    X[:, 0] = X[:, 2] + 0.01 * X[:, 0]
    model = g.LawFinder().fit(X, y)
    assert sorted([model.terms_, model.rivals_.terms[0]]) == [["x0", "x7"], ["x2", "x7"]]
    assert model.stability_["x7"] == 1 > max(model.stability_[["x0", "x2"]])


def test_kepler():
    model = g.PowerLaw().fit(*g.load_planets())
    assert model.exponents_ == pytest.approx(np.array([[1.5]]), abs=0.005)
    assert model.intercept_ == 0


@pytest.mark.parametrize("seed", range(4))
def test_a_sum_of_two_products(seed):
    model = g.PowerLaw().fit(*two_products(seed))
    np.testing.assert_allclose(model.exponents_, [[0, 0.7, 1.2, 0], [1.5, -0.5, 0, 0]], atol=0.06)
    np.testing.assert_allclose(model.coefficients_, [3, 2], rtol=0.1)


def test_powers_and_errors_match_scipy():
    rng = np.random.default_rng(0)
    x = rng.uniform(1, 20, 80)
    y = 3 * x**1.3 + 2 * rng.normal(size=80)
    model, (fitted, covariance) = g.PowerLaw().fit(x[:, None], y), curve_fit(lambda x, a, p: a * x**p, x, y, [1, 1])
    np.testing.assert_allclose([model.coefficients_.iloc[0], model.exponents_[0, 0]], fitted, rtol=1e-4)
    np.testing.assert_allclose(model.exponent_errors_[0, 0], covariance[1, 1] ** 0.5, rtol=1e-3)


def test_powers_ignore_order_units_and_length():
    X, y = two_products(0, 4500)
    a, b = g.PowerLaw().fit(X, y), g.PowerLaw().fit(X[::-1] * [1e6, 1e-3, 1, 5], y[::-1] * 1e-9)
    np.testing.assert_allclose(a.exponents_, b.exponents_, atol=1e-4)


def test_zeros_and_negative_values_get_only_powers_that_are_defined(tmp_path):
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"dose": np.r_[0, 0, rng.uniform(0, 4, 58)], "push": rng.normal(size=60)})
    model = g.PowerLaw().fit(X, 2 * X.dose**1.7 * X.push + 0.01 * rng.normal(size=60))
    np.testing.assert_allclose(model.exponents_, [[1.7, 1]], atol=0.01)
    for export in EXPORTS:
        np.testing.assert_allclose(np.ravel(export(model.formula_, X.to_numpy(), tmp_path)), model.predict(X))
    with pytest.raises(ValueError, match="dose = -1"):
        model.predict(X.assign(dose=-1.0))


@given(seed=seeds, n=st.integers(1, 25))
def test_a_power_law_is_defined_on_its_rows(seed, n):
    rng = np.random.default_rng(seed)
    X = np.c_[rng.integers(0, 3, n), rng.normal(size=n), rng.lognormal(0, 3, n), np.full(n, 2)]
    assert np.isfinite(g.PowerLaw().fit(X, X[:, rng.integers(4)] * rng.lognormal(size=n)).predict(X)).all()


@given(seed=seeds)
def test_noise_tools_match_brute_force(seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(20, 4))
    signal, variances = X @ rng.normal(size=4) + X[:, 0] ** 2, np.geomspace(0.01, 100, 30)
    subsets = [list(c) for size in range(5) for c in itertools.combinations(range(4), size)]
    biases = np.array([np.linalg.lstsq(np.c_[np.ones(20), X[:, c]], signal)[1][0] for c in subsets])
    ideal = biases[:, None] + np.outer([len(c) + 1 for c in subsets], variances)
    locus, critical = g.locus_of_minima(X, signal, variances), g.critical_variances(X, signal)
    np.testing.assert_allclose(g.ideal_criterion(X, signal, variances).min(), ideal.min(axis=0))
    assert list(locus.terms) == [[f"x{j}" for j in subsets[k]] for k in ideal.argmin(axis=0)]
    assert (critical.above[locus["size"]] <= variances).all() and (critical.below[locus["size"]] >= variances).all()


@given(st.lists(st.integers(0, 30), min_size=1, max_size=60), st.integers(1, 8))
def test_levels_are_ordered_and_keep_ties_together(values, n_levels):
    levels, means = discretised(np.array(values, float), n_levels)
    assert len(means) <= n_levels and (np.diff(levels[np.argsort(values)]) >= 0).all()
    assert len(set(zip(values, levels))) == len(set(values))
    assert np.ptp(np.bincount(discretised(np.arange(60.0), n_levels)[0])) <= 1


@pytest.mark.parametrize("noise", [0, 0.01])
def test_a_logarithm_comes_out_as_one(noise):
    rng = np.random.default_rng(3)
    X = rng.uniform(0.3, 30, (80, 3))
    model = g.PowerLaw().fit(X, 7 - 1.5 * np.log(X[:, 2]) + noise * rng.normal(size=80))
    assert (model.terms_, model.lack_of_fit_) == (["log(x2)"], "")
    assert [model.intercept_, *model.coefficients_] == pytest.approx([7, -1.5], abs=0.01)
    model.fit(X, X[:, 0] ** 0.5 * np.log(X[:, 1]) + noise * rng.normal(size=80))
    np.testing.assert_allclose([model.exponents_, model.logarithms_], [[[0.5, 0, 0]], [[0, 1, 0]]], atol=0.01)
    assert not model.fit(X, 4 + X[:, 0] ** 0.2 + noise / 10 * rng.normal(size=80)).logarithms_.any()


@pytest.mark.parametrize("model", [g.LawFinder(), g.PowerLaw(max_terms=1)], ids=repr)
@pytest.mark.parametrize("n", [25, 4000])
def test_a_law_of_the_wrong_form_says_so(model, n):
    rng = np.random.default_rng(4)
    X = pd.DataFrame({"other": rng.uniform(1, 2, n), "dose": rng.uniform(0.2, 10, n)})
    with pytest.warns(g.LackOfFitWarning):
        model.fit(X, 9 * np.tanh(X.dose / 3) + 0.05 * rng.normal(size=n))
    assert model.lack_of_fit_.startswith("lack of fit") and model.lack_of_fit_ in model.summary()


def test_a_right_law_is_seldom_doubted_whatever_its_noise():
    doubted = 0
    for seed in range(90):
        rng = np.random.default_rng(seed)
        X = rng.uniform(1, 9, ((15, 60, 400)[seed % 3], 3))
        noise = [rng.standard_t(4, len(X)), X[:, 2] * rng.normal(size=len(X)) / 4][seed % 2]
        doubted += bool(g.LawFinder().fit(X, 5 * X[:, 0] - 3 * X[:, 1] + noise).lack_of_fit_)
    assert doubted <= 1
