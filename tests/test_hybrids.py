"""Hybrid and fuzzy networks, against independent fits."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linprog
from sklearn.model_selection import LeaveOneOut
from sklearn.utils.estimator_checks import parametrize_with_checks

import gmdh_nb as g
from gmdh_nb.networks import hybrid
from gmdh_nb.networks.hybrid import KINDS, features


@parametrize_with_checks(
    [g.HybridNet(["polynomial", "rbf"], freedom=2, max_layers=2), g.FuzzyGMDH(freedom=2, max_layers=2)]
)
def test_scikit_learn_contract(estimator, check):
    check(estimator)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("criterion", ["regularity", "press"])
def test_a_neuron_is_least_squares_on_its_terms(kind, criterion):
    rng = np.random.default_rng(0)
    X, y = rng.uniform(size=(60, 2)), rng.normal(size=60)
    F = features(kind, ((X - X.mean(axis=0)) / X.std(axis=0)).T, np.array([[0, 1]]))[0].T
    splits = list(LeaveOneOut().split(X)) if criterion == "press" else [(np.arange(40), np.arange(40, 60))]
    errors = np.concatenate([y[B] - F[B] @ np.linalg.lstsq(F[A], y[A])[0] for A, B in splits])
    model = g.HybridNet(kind, max_layers=1, criterion=criterion, cv=None if criterion == "press" else splits).fit(X, y)
    assert model.path_.criterion[1] == pytest.approx(np.mean(errors**2), rel=1e-4)
    np.testing.assert_allclose(model.predict(X), F @ np.linalg.lstsq(F, y)[0], atol=1e-4)


@pytest.mark.parametrize("layout", ["multilayered", "cascade"])
def test_competing_kinds_follow_waves_that_polynomials_miss(layout):
    X = np.random.default_rng(0).uniform(-2, 2, (600, 4))
    y = np.sin(3 * X[:, 0]) + np.exp(-2 * X[:, 1] ** 2) + 0.5 * X[:, 2]
    model = g.HybridNet(layout=layout).fit(X[:300], y[:300])
    assert 1 - model.score(X[300:], y[300:]) < (1 - g.Mia().fit(X[:300], y[:300]).score(X[300:], y[300:])) / 10
    assert np.abs(model.predict(100 * X)).max() < 2 * np.abs(100 * X).max()


@given(st.integers(0, 10**6), st.sampled_from([12, 60, 900]), st.sampled_from([0, 0.4]), st.booleans())
def test_the_fuzzy_band_is_the_narrowest_by_the_dual_programme(seed, n, level, crisp):
    rng = np.random.default_rng(seed)
    (u, v), radius, weights = rng.normal(2, 2, (2, n)), rng.random(n) * (not crisp), rng.integers(1, 3, n)
    y, Z = u * v + u * rng.normal(size=n), np.c_[np.ones(n), u, v, u * v, u * u, v * v]
    lower, upper = (
        g.FuzzyGMDH(membership=level, max_layers=1)
        .fit(np.c_[u, v], y, weights, radius=radius)
        .predict_interval(np.c_[u, v])
        .T
    )
    dual = linprog(
        -np.r_[y + radius, radius - y],
        (1 - level) * np.abs(np.c_[Z.T, Z.T]),
        weights @ np.abs(Z),
        np.c_[Z.T, -Z.T],
        np.zeros(6),
    )
    assert (lower <= y - radius).all() and (y + radius <= upper).all()
    assert weights @ (upper - lower) / 2 == pytest.approx(-dual.fun, rel=1e-5)


@pytest.mark.parametrize("load", [g.load_ozone, g.load_longley, g.load_cement, g.load_diabetes, g.load_planets])
def test_deep_fuzzy_nets_hold_every_row(load):
    X, y = load()
    model = g.FuzzyGMDH().fit(X, y)
    lower, upper = model.predict_interval(X).T
    assert y.between(lower, upper).all()
    np.testing.assert_allclose(model.predict(X), (lower + upper) / 2)


def test_max_time_stops_a_hybrid_net_inside_a_wide_layer(monkeypatch):
    def counting(function):
        def counted(*arguments):
            calls.append(function.__name__)
            return function(*arguments)

        return counted

    calls = []
    for name in "score_neurons", "_errors":
        monkeypatch.setattr(hybrid, name, counting(getattr(hybrid, name)))
    X = np.random.default_rng(0).normal(size=(100, 300))
    with pytest.warns(g.CutShortWarning):
        model = g.HybridNet(max_time=0, max_layers=1).fit(X, X[:, 0] + X[:, 1] ** 2)
    assert calls == ["score_neurons", "_errors"]  # of eleven blocks of pairs, and five kinds
    assert model.cut_short_
    assert model.terms_ == ["x0", "x1"]


def test_the_fuzzy_centres_are_the_coefficients_of_the_prediction():
    X, y = g.load_ozone()
    model = g.FuzzyGMDH(max_layers=1).fit(X, y)
    terms = X.assign(**{label: X.eval(label) for label in model.coefficients_.index})
    assert len(model.coefficients_) == 6
    np.testing.assert_allclose(terms[model.coefficients_.index] @ model.coefficients_.centre, model.predict(X))
