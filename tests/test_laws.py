"""LawFinder, PowerLaw and the noise-immunity tools."""

import itertools
import time

import matplotlib.pyplot as plt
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


@parametrize_with_checks([g.LawFinder(max_terms=2), g.PowerLaw(1)])
def test_scikit_learn_contract(estimator, check):
    check(estimator)


def test_two_true_terms_of_ten():
    assert sum(g.LawFinder().fit(*two_of_ten(seed)).terms_ == ["x2", "x7"] for seed in range(30)) >= 27


def test_pure_noise_has_no_law():
    assert sum(not g.LawFinder().fit(two_of_ten(seed)[0], two_of_ten(seed + 100)[1]).terms_ for seed in range(30)) >= 27


@pytest.mark.parametrize("relative", [False, True])
def test_three_terms_of_twenty(relative):
    hits = 0
    for seed in range(20):
        rng = np.random.default_rng(seed)
        X = rng.normal(size=(60, 5))
        law = 2 * X[:, 0] * X[:, 1] + 1.5 * X[:, 2] ** 2 - 3 * X[:, 4]
        y = law + 0.05 * (law if relative else law.std()) * rng.normal(size=60)
        hits += g.LawFinder(degree=2).fit(X, y).terms_ == ["x4", "x0*x1", "x2^2"]
    assert hits >= 18


@pytest.mark.parametrize("method", ["structure", *RULES, "redefinition"])
def test_every_method_finds_an_exact_law_and_ignores_order_and_units(method):
    assert g.LawFinder(method=method).fit(*two_of_ten(0, 0)).terms_ == ["x2", "x7"]
    X, y = two_of_ten(1)
    a = g.LawFinder(method=method, max_terms=4).fit(X, y)
    b = g.LawFinder(method=method, max_terms=4).fit(X[::-1] * 1e4 + 7, y[::-1] / 1000)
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


def test_without_an_intercept_the_errors_match_statsmodels():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.uniform(1, 3, (50, 4)), columns=list("abcd"))
    y = 2 * X.a - 3 * X.c + 0.1 * rng.normal(size=50)
    model = g.LawFinder(fit_intercept=False).fit(X, y)
    expected = sm.OLS(y, X[["a", "c"]]).fit()
    assert (model.terms_, model.intercept_, model.lack_of_fit_) == (["a", "c"], 0, "")
    np.testing.assert_allclose(model.coefficients_, expected.params)
    np.testing.assert_allclose(model.standard_errors_, expected.bse)


@pytest.mark.parametrize("method", ["structure", "balance+regularity", "locus", "redefinition"])
def test_without_an_intercept_a_constant_column_is_a_stable_term(method):
    X, y = two_of_ten(0, 0.1)
    X[:, 0] = 1
    model = g.LawFinder(method=method, max_terms=4, fit_intercept=False).fit(X[:, :8], y + 3)
    assert model.stability_[["x0", "x2", "x7"]].tolist() == [1, 1, 1]
    assert model.predict(np.zeros((1, 8))) == 0


def test_a_forbidden_intercept_that_is_needed_shows_as_lack_of_fit():
    X, y = two_of_ten(0, 0.1)
    with pytest.warns(g.LackOfFitWarning, match="follows a constant"):
        g.LawFinder(fit_intercept=False).fit(X, y + 1)


@pytest.mark.parametrize("method", ["structure", "locus", "redefinition"])
def test_with_no_time_the_law_is_still_a_least_squares_fit(method):
    X, y = two_of_ten(0, 0.1)
    with pytest.warns(g.CutShortWarning):
        model = g.LawFinder(2, method=method, max_time=0).fit(X, y)
    assert model.cut_short_ and "cut short" in model.summary()
    assert model.terms_ == ["x2", "x7"]
    np.testing.assert_allclose(model.standard_errors_, sm.OLS(y, sm.add_constant(X[:, [2, 7]])).fit().bse[1:])


@pytest.mark.filterwarnings("ignore::gmdh_nb.LackOfFitWarning")
@pytest.mark.parametrize(
    "model", [g.LawFinder(3, method="locus", max_time=0.1), g.PowerLaw(8, max_time=0.1)], ids=["locus", "powers"]
)
def test_a_time_limit_bounds_a_long_search(model):
    rng = np.random.default_rng(0)
    X = rng.uniform(1, 3, (1500, 8))
    y = 20 + np.sin(X).sum(axis=1) + 0.01 * rng.normal(size=1500)
    start = time.process_time()
    with pytest.warns(g.CutShortWarning):
        model.fit(X, y)
    assert time.process_time() - start < 1.5
    assert model.score(X, y) > 0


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


@pytest.mark.parametrize("seed", range(2))
def test_a_sum_of_two_products(seed):
    model = g.PowerLaw().fit(*two_products(seed))
    np.testing.assert_allclose(model.exponents_, [[0, 0.7, 1.2, 0], [1.5, -0.5, 0, 0]], atol=0.06)
    np.testing.assert_allclose(model.coefficients_, [3, 2], rtol=0.1)


def test_with_no_time_one_product_is_still_found():
    with pytest.warns(g.CutShortWarning):
        model = g.PowerLaw(max_time=0).fit(*g.load_planets())
    assert model.cut_short_ and "cut short" in model.summary()
    assert model.exponents_ == pytest.approx(np.array([[1.5]]), abs=0.005)


def test_the_plot_shows_each_power_and_logarithm():
    X = pd.DataFrame(np.random.default_rng(0).uniform(1, 30, (60, 2)), columns=["$a_{$", "b"])
    ax = g.PowerLaw(2).fit(X, X["$a_{$"] ** 0.5 * np.log(X.b)).plot()
    ax.figure.canvas.draw()
    assert [label.get_text() for label in ax.get_yticklabels()] == ["product 1: $a_{$", "product 1: log(b)"]
    assert list(ax.lines[0].get_xdata()) == pytest.approx([0.5, 1])
    plt.close(ax.figure)


def test_powers_and_errors_match_scipy():
    rng = np.random.default_rng(0)
    x = rng.uniform(1, 20, 80)
    y = 3 * x**1.3 + 2 * rng.normal(size=80)
    model = g.PowerLaw().fit(x[:, None], y)
    fitted, covariance = curve_fit(lambda x, a, p: a * x**p, x, y, [1, 1])
    np.testing.assert_allclose([model.coefficients_.iloc[0], model.exponents_[0, 0]], fitted, rtol=1e-4)
    np.testing.assert_allclose(model.exponent_errors_[0, 0], covariance[1, 1] ** 0.5, rtol=1e-3)


def test_powers_ignore_order_units_and_length():
    X, y = two_products(0, 2500)
    plain = g.PowerLaw(2).fit(X, y)
    other = g.PowerLaw(2).fit(X[::-1] * [1e6, 1e-3, 1, 5], y[::-1] * 1e-9)
    np.testing.assert_allclose(plain.exponents_, other.exponents_, atol=1e-9)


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
    assert np.isfinite(g.PowerLaw(2).fit(X, X[:, rng.integers(4)] * rng.lognormal(size=n)).predict(X)).all()


@given(seed=seeds)
def test_noise_tools_match_brute_force(seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(20, 4))
    signal = X @ rng.normal(size=4) + X[:, 0] ** 2
    variances = np.geomspace(0.01, 100, 30)
    subsets = [list(c) for size in range(5) for c in itertools.combinations(range(4), size)]
    biases = np.array([np.linalg.lstsq(np.c_[np.ones(20), X[:, c]], signal)[1][0] for c in subsets])
    ideal = biases[:, None] + np.outer([len(c) + 1 for c in subsets], variances)
    locus = g.locus_of_minima(X, signal, variances)
    critical = g.critical_variances(X, signal)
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
    model = g.PowerLaw(2).fit(X, 7 - 1.5 * np.log(X[:, 2]) + noise * rng.normal(size=80))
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
    for seed in range(48):
        rng = np.random.default_rng(seed)
        X = rng.uniform(1, 9, ((15, 60, 400)[seed % 3], 3))
        noise = [rng.standard_t(4, len(X)), X[:, 2] * rng.normal(size=len(X)) / 4][seed % 2]
        doubted += bool(g.LawFinder().fit(X, 5 * X[:, 0] - 3 * X[:, 1] + noise).lack_of_fit_)
    assert doubted <= 1
