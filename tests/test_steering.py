"""The ensembles under a user's basis, keep, cv and groups."""

import numpy as np
import pandas as pd
import pytest
import sympy
from exported import EXPORTS
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import LinearRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import KFold, LeaveOneOut, RepeatedKFold, ShuffleSplit, TimeSeriesSplit

import gmdh_nb as g
from gmdh_nb import GMDHClassifier, GMDHRegressor
from gmdh_nb.data.inputs import read_table
from gmdh_nb.engine.averaging import average
from gmdh_nb.engine.blocks import laid_out
from gmdh_nb.engine.forward import forward_path
from gmdh_nb.engine.grams import block_grams

both = pytest.mark.parametrize("Model", [GMDHRegressor, GMDHClassifier])


def shop(seed=0, n=240, noise=0.3):
    """Sales with a weekly wave; the price has gaps, and the floor space has no effect."""
    rng = np.random.default_rng(seed)
    X = pd.DataFrame({"day": rng.uniform(0, 70, n), "price": rng.uniform(1, 4, n), "floor space": rng.normal(size=n)})
    X["town"] = rng.choice(["north", "south", "east"], n)
    y = 20 + 3 * np.sin(2 * np.pi * X.day / 7) + 8 / X.price + 2 * (X.town == "south") + noise * rng.normal(size=n)
    X.loc[rng.random(n) < 0.03, "floor space"] = np.nan
    return X, y.rename("sales")


def target_for(Model, y):
    return y > y.median() if Model is GMDHClassifier else y


WAVE = g.Polynomial(1) + g.Harmonic("day", order=1, period=7) + g.Inverse("price")


def test_a_basis_finds_what_the_automatic_terms_cannot(tmp_path):
    X, y = shop()
    new, truth = shop(1, noise=0)
    model = GMDHRegressor(basis=WAVE).fit(X, y)
    assert np.std(model.predict(new) - truth) < 0.1 < 1.5 < np.std(GMDHRegressor().fit(X, y).predict(new) - truth)
    assert model.coefficients_["1/price"] == pytest.approx(8, abs=0.3)
    assert model.path_.terms[3] == ["town=south", "sin(0.8976*day)", "1/price"]
    g.save(model, tmp_path / "m.json")
    np.testing.assert_array_equal(g.load(tmp_path / "m.json").predict_interval(new), model.predict_interval(new))


def test_a_basis_for_the_classifier():
    X, y = shop()
    new, truth = shop(1, noise=0)
    model = GMDHClassifier(basis=WAVE).fit(X, y > 24)
    assert roc_auc_score(truth > 24, model.predict_proba(new)[:, 1]) > 0.99


@both
@pytest.mark.parametrize("noise", [0, 0.3])
def test_only_the_basis_is_used_and_it_exports(Model, noise, tmp_path):
    X, y = g.load_ozone()
    y = X.temp * X.wind + noise * y  # which the automatic terms would write as a product
    model = Model(basis=g.Log(["wind", 2])).fit(X, target_for(Model, y))
    assert set(model.terms_) == {"log(wind)", "log(temp)"}
    for export in EXPORTS:
        np.testing.assert_allclose(export(model.formula_, X[:5].to_numpy(float), tmp_path), model.formula_(X[:5]))


def test_a_category_in_a_basis_is_its_labels():
    X, _ = shop()
    y = X.price * X.town.map({"north": 1, "south": 3, "east": -2})
    model = GMDHRegressor(basis=g.Polynomial(1, "price") * g.Polynomial(1, "town")).fit(X, y)
    np.testing.assert_allclose(model.predict(X), y, atol=1e-9)


@both
@pytest.mark.parametrize("n", [240, 4000])
@pytest.mark.parametrize(
    "keep, term", [("floor space", "floor space_filled"), ([2], "floor space_filled"), (["price_z^2"],) * 2]
)
def test_a_kept_term_is_in_every_formula(Model, n, keep, term):
    X, y = shop(n=n)
    term = np.ravel(term)[0]
    model = Model(max_terms=2, keep=keep).fit(X, target_for(Model, y))
    assert len(model.terms_) == 2 and model.coefficients_[term] != 0
    assert term in Model(keep=keep).fit(X, target_for(Model, y)).terms_
    if Model is GMDHRegressor:
        assert model.path_.index[0] == 1 and all(term in terms for terms in model.path_.terms)


def test_a_kept_category_and_a_kept_term_beside_an_exact_law():
    X, y = shop()
    assert len(GMDHRegressor(max_terms=2, keep="town").fit(X, y).coefficients_.filter(like="town=")) == 2
    model = GMDHRegressor(keep="day").fit(X, 1 + 2 * X.price)
    assert model.coefficients_.to_dict() == pytest.approx({"day": 0, "price": 2}, abs=1e-9)
    assert list(model.path_.terms) == [["day"], ["day", "price"]]


@given(seed=st.integers(0, 1000), n_kept=st.integers(0, 4))
def test_forward_selection_takes_the_kept_columns_first(seed, n_kept):
    Z = np.random.default_rng(seed).normal(size=(30, 7))
    Z[:, 2] = Z[:, 0] - Z[:, 1]  # it brings nothing, kept or not
    path = forward_path(Z.T @ Z, np.arange(6), 6, 6, n_kept=n_kept)
    for step, columns in [*((k, list(range(k + 1))) for k in range(n_kept)), (5, list(range(6)))]:
        np.testing.assert_allclose(Z[:, :6] @ path[step], Z[:, columns] @ np.linalg.lstsq(Z[:, columns], Z[:, 6])[0])


@pytest.mark.parametrize(
    "cv", [KFold(4), TimeSeriesSplit(3), g.Tail(), ShuffleSplit(3, random_state=0), LeaveOneOut()], ids=repr
)
def test_the_error_is_that_of_refitting_each_split_from_its_rows(cv):
    X, y = (data.to_numpy(float)[:40] for data in g.load_ozone())
    layout = laid_out(read_table(X[:, :3], y), splitter=cv)
    grams = block_grams(
        np.c_[np.ones(40), layout.table.X, layout.table.Y], np.ones(40), layout.block, layout.block.max() + 1
    )
    found = average(grams, layout.folds, np.arange(4), 4, np.zeros(4), 3, n_kept=3)
    predictions = np.full((cv.get_n_splits(X), 40), np.nan)
    for row, (fit, check) in zip(predictions, cv.split(X)):
        row[check] = LinearRegression().fit(X[fit, :3], y[fit]).predict(X[check, :3])
    assert found.error == pytest.approx(((pd.DataFrame(predictions).mean() - y) ** 2).mean())


def test_a_split_in_time_is_honest_about_drift_and_still_fits_the_last_rows():
    rng = np.random.default_rng(0)
    walks = rng.normal(size=(300, 5)).cumsum(axis=0)
    hopeful, honest = (GMDHRegressor(cv=cv).fit(walks[:, 1:], walks[:, 0]) for cv in (None, "rolling"))
    assert honest.ensemble_.path[-1].error > 3 * hopeful.ensemble_.path[-1].error
    X = rng.normal(size=(300, 2))
    y = X[:, 0] * np.where(np.arange(300) < 200, 1, 4) + rng.normal(size=300)
    slope = GMDHRegressor(cv="tail", basis=g.Polynomial(1, 0), keep=[0]).fit(X, y).coefficients_["x0"]
    assert slope == pytest.approx(np.polyfit(X[:, 0], y, 1)[0], rel=0.03)


def patients(seed, n_groups):
    """Eight visits of each patient, whose own level cannot be told from the inputs."""
    rng = np.random.default_rng(seed)
    groups = np.repeat(np.arange(n_groups), 8)
    X = rng.normal(size=(n_groups, 8))[groups] + 0.01 * rng.normal(size=(len(groups), 8))
    return X, X[:, 0] + rng.normal(size=n_groups)[groups] + 0.1 * rng.normal(size=len(groups)), groups


def test_groups_give_intervals_that_hold_new_groups():
    new, truth, _ = patients(99, 400)
    held = np.zeros(2)
    for seed in range(4):
        X, y, groups = patients(seed, 30)
        for k, given_groups in enumerate([None, groups]):
            lower, upper = GMDHRegressor().fit(X, y, groups=given_groups).predict_interval(new).T
            held[k] += np.mean((lower < truth) & (truth < upper)) / 4
    assert held[0] < 0.5 and 0.8 < held[1] < 0.97


def test_groups_give_the_classifier_an_honest_loss():
    X, y, groups = patients(0, 40)
    new, truth, _ = patients(99, 400)
    model = GMDHClassifier().fit(X, y > 0, groups=groups)
    loss = -np.log(model.predict_proba(new)[np.arange(len(new)), (truth > 0).astype(int)]).mean()
    assert GMDHClassifier().fit(X, y > 0).log_loss_ < loss / 2 and model.log_loss_ == pytest.approx(loss, abs=0.15)


@both
@pytest.mark.parametrize("cv", [4, RepeatedKFold(n_splits=3, n_repeats=2, random_state=0), "tail"], ids=str)
def test_copies_and_weights_agree_under_a_cv(Model, cv):
    X, y = shop(n=90)
    y = target_for(Model, y)
    weights = np.random.default_rng(0).integers(1, 4, 90)
    rows = np.repeat(np.arange(90), weights)
    expected = Model(cv=cv).fit(X, y, weights).formula_(X)
    np.testing.assert_allclose(Model(cv=cv).fit(X.iloc[rows], y.iloc[rows]).formula_(X), expected, atol=1e-6)


def test_a_slip_is_set_aside_under_a_cv_with_a_network():
    X, y = g.load_ozone()
    with pytest.warns(g.DataWarning):
        model = GMDHRegressor(cv=5, networks=[g.Mia()]).fit(X, y.mask(np.arange(111) == 30, -600))
    assert list(model.outliers_) == [30] and model.score(X, y) > 0.7


@pytest.mark.parametrize("n_classes", [2, 3])
def test_the_classifiers_coefficients_give_its_probabilities(n_classes):
    X, y = g.load_ozone()
    model = GMDHClassifier(basis=g.Polynomial(1)).fit(X, pd.qcut(y, n_classes, labels=False))
    scores = (X[model.terms_] @ model.coefficients_ + model.intercept_).to_numpy()
    odds = np.exp(np.c_[0 * scores, scores] if n_classes == 2 else scores)
    np.testing.assert_allclose(model.predict_proba(X), odds / odds.sum(axis=1, keepdims=True))


@both
@pytest.mark.parametrize(
    "options, message",
    [
        ({"keep": ["prise"]}, "keep names 'prise'.*'price'"),
        ({"keep": [9]}, "not 9"),
        ({"keep": ["town"], "max_terms": 1}, "no room for the 2"),
        ({"keep": ["flat"]}, "'flat', which is constant"),
        ({"basis": g.Log(["floor space"])}, "Log is not defined on column 'floor space'"),
        ({"basis": g.Custom(sympy.Symbol("town") ** 2)}, "holds labels"),
        ({"basis": g.Custom(sympy.log(sympy.Symbol("day") - 30))}, "not finite"),
        ({"basis": g.Polynomial(7)}, "the limit here is 2,000"),
        ({"cv": LeaveOneOut()}, "over 500 blocks"),
        ({"cv": ShuffleSplit(40, test_size=0.5, random_state=0)}, "over 500 blocks"),
        ({"cv": "random"}, "cv must be"),
    ],
)
def test_what_cannot_be_done_is_named(Model, options, message):
    X, y = shop(n=600)
    with pytest.raises(ValueError, match=message):
        Model(**options).fit(X.assign(flat=1.0), target_for(Model, y))
