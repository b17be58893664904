"""GMDHRegressor, GMDHClassifier and advise."""

import io

import brute
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from exported import EXPORTS, c, python
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit
from sklearn.datasets import load_iris
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.utils.estimator_checks import parametrize_with_checks

import gmdh_nb as g
from gmdh_nb import GMDHClassifier, GMDHRegressor
from gmdh_nb.engine.averaging import average
from gmdh_nb.engine.blocks import pairs_of_blocks

seeds = st.integers(0, 2**32 - 1)
COLOURS = np.array(["red", 'say "hi"', "=cmd\t", "grün"])


def curved(seed, n=150):
    rng = np.random.default_rng(seed)
    X = rng.uniform(0.2, 3, size=(n, 5))
    return X, np.exp(0.5 * X[:, 0] + 0.1 * rng.normal(size=n)) * X[:, 1] + 1 / X[:, 2]


def mixed(seed, n=300):
    rng = np.random.default_rng(seed)
    codes, size, flag, gaps = rng.integers(0, 4, n), rng.normal(size=n), rng.random(n) < 0.5, rng.random(n) < 0.2
    X = pd.DataFrame(
        {"colour": COLOURS[codes], "size": np.where(gaps, np.nan, size), "flag": flag, "n": rng.integers(0, 9, n)}
    )
    return X, np.array([0, 3, -2, 1])[codes] + np.where(gaps, 4, size) + 2 * flag + 0.1 * rng.normal(size=n)


@parametrize_with_checks([GMDHRegressor(), GMDHRegressor(max_terms=4), GMDHClassifier()])
def test_scikit_learn_contract(estimator, check):
    check(estimator)


@given(seed=seeds, collinear=st.booleans())
def test_forward_paths_match_ridge_regression_by_brute_force(build, seed, collinear):
    X, y = brute.noisy_table(seed, 40, 5, collinear)
    Z, ridge = np.c_[np.ones(40), X, y], np.array([0, 1.0, 2, 3, 4, 5])
    blocks = np.array([part.T @ part for part in np.split(Z, 4)])
    path = build.forward_paths(blocks.sum(axis=0), blocks, np.array([[0, 2]]), np.arange(6), 6, ridge, 6, 1)[0]
    rows, taken = np.r_[Z[10:20], Z[30:], np.c_[np.diag(ridge**0.5), np.zeros(6)]], [0]
    for w in path[1:]:
        taken.append(
            min(set(range(6)) - set(taken), key=lambda j: np.linalg.lstsq(rows[:, [*taken, j]], rows[:, 6])[1][0])
        )
        np.testing.assert_allclose(w[taken], np.linalg.lstsq(rows[:, taken], rows[:, 6])[0], atol=1e-9)
        assert np.count_nonzero(w) == len(taken)


def test_the_ensembles_error_is_on_rows_that_its_splits_did_not_see():
    X, y = brute.noisy_table(0, 80)
    parts = np.split(np.c_[np.ones(80), X, y], 8)
    found = average(np.array([part.T @ part for part in parts]), pairs_of_blocks(8), np.arange(7), 7, np.zeros(7), 6)
    errors = np.concatenate([part[:, -1] - part @ w for part, w in zip(parts, found.held_out)])
    assert found.error == pytest.approx(np.mean(errors**2))
    assert found.error > np.mean((y - np.vstack(parts) @ found.coef) ** 2)


@given(seed=seeds, n=st.sampled_from([20, 100, 5000]), low=st.sampled_from([-2, 1]))
def test_a_noise_free_law_comes_out_as_itself(seed, n, low):
    X = np.random.default_rng(seed).uniform(low, 3, size=(n, 5))
    model = GMDHRegressor().fit(X, 3 + 2 * X[:, 0] - X[:, 1] * X[:, 2])
    assert str(model.formula_) == "y = 3 + 2*x0 - x1*x2"
    assert model.terms_ == ["x0", "x1*x2"]
    np.testing.assert_allclose(
        model.predict(100 * X), 3 + 200 * X[:, 0] - 1e4 * X[:, 1] * X[:, 2], rtol=1e-9, atol=1e-7
    )
    assert list(model.path_.index) == [0, 1, 2]


@pytest.mark.parametrize("noise", [1e-9, 1e-4, 1e-2, 1e-1])
@pytest.mark.parametrize("n, m", [(30, 5), (100, 12), (300, 40)])
def test_nearly_exact_linear_relations_are_not_lost(noise, n, m):
    ratios = []
    for seed in range(8):
        rng = np.random.default_rng(seed)
        X = rng.lognormal(sigma=0.6, size=(n + 500, m))
        y = X @ rng.normal(size=m) + noise * rng.normal(size=n + 500)
        ours, theirs = (
            np.std(model.fit(X[:n], y[:n]).predict(X[n:]) - y[n:]) for model in (GMDHRegressor(), LinearRegression())
        )
        ratios.append(ours / theirs)
    assert np.mean(ratios) < 1.05


def test_pure_noise_gives_nearly_the_mean():
    rng = np.random.default_rng(0)
    spreads = [
        GMDHRegressor().fit(X := rng.normal(size=(100, 10)), rng.normal(size=100)).predict(X).std() for _ in range(20)
    ]
    assert np.mean(spreads) < 0.15


@pytest.mark.parametrize("model", [GMDHRegressor(), GMDHRegressor(5), GMDHClassifier()], ids=repr)
@given(seed=seeds)
def test_units_order_and_repeats_change_nothing(model, seed):
    (X, y), rng = curved(seed), np.random.default_rng(seed)
    y, weights = y > 4 if isinstance(model, GMDHClassifier) else y, rng.integers(0, 3, size=len(y))
    expected, rows = model.fit(X, y, weights).formula_(X), rng.permutation(np.repeat(np.arange(len(y)), weights))
    scaled = X * [1e9, 1, 1e-9, 1, 1]
    np.testing.assert_allclose(model.fit(scaled[rows], y[rows]).formula_(scaled), expected, atol=1e-6)


def test_short_formulas_and_the_path():
    X, y = curved(0)
    whole, short = GMDHRegressor().fit(X, y), GMDHRegressor(max_terms=4).fit(X, y)
    assert short.terms_ == whole.path_.terms[4]
    assert short.formula_ == whole.formula_for(4)
    assert whole.path_.criterion.is_monotonic_decreasing
    new, truth = curved(1, 2000)
    assert g.delta2(truth, short.predict(new)) == pytest.approx(whole.path_.criterion[4], rel=0.5)
    assert whole.score(new, truth) > short.score(new, truth) > LinearRegression().fit(X, y).score(new, truth)


@pytest.mark.parametrize("export", EXPORTS)
@pytest.mark.parametrize(
    "model", [GMDHRegressor(), GMDHRegressor(networks=[g.Gia(max_layers=3)]), GMDHClassifier()], ids=repr
)
def test_exports(export, model, tmp_path):
    X, y = curved(0)
    X[::7, 1] = np.nan
    model.fit(X, np.digitize(y, [3, 6]) if isinstance(model, GMDHClassifier) else y)
    new = 2 * X - 1
    new[::5, 0] = new[::5, 0] if export is EXPORTS[3] else np.nan  # SymPy fills only the columns that had gaps
    np.testing.assert_allclose(export(model.formula_, new, tmp_path), model.formula_(new), atol=1e-10)


def test_a_network_can_win_the_blend():
    X = np.random.default_rng(0).uniform(-2, 2, size=(800, 4))
    y = (X[:, 0] + X[:, 1] ** 2) ** 2 * X[:, 2]
    plain, helped = (
        GMDHRegressor(networks=nets).fit(X[:500], y[:500]).score(X[500:], y[500:]) for nets in ([], [g.Gia()])
    )
    assert helped > plain + 0.1


def test_categories_booleans_and_gaps(tmp_path):
    (X, y), (new, truth) = mixed(0), mixed(1)
    model = GMDHRegressor().fit(X, y)
    assert np.std(model.predict(new) - truth) < 0.13
    types = {"colour": "category", "size": "Float64", "flag": "boolean", "n": "Int8"}
    np.testing.assert_allclose(GMDHRegressor().fit(X.astype(types), y).predict(new.astype(object)), model.predict(new))
    odd = new[:3].assign(colour=["blue", None, "red"], n=[1, 2, np.nan])
    assert np.isfinite(model.predict(odd)).all()
    np.testing.assert_allclose(python(model.formula_, odd.to_numpy(), None), model.predict(odd))
    np.testing.assert_allclose(c(model.formula_, model.formula_.read(new), tmp_path), model.predict(new))
    assert all(cell.startswith("=") for cell in model.formula_.to_code("excel").split("\t"))
    g.save(model, tmp_path / "m.json")
    np.testing.assert_array_equal(g.load(tmp_path / "m.json").predict_interval(odd), model.predict_interval(odd))


def test_numeric_categories_match_across_dtypes():
    X, y = g.load_ozone()
    model = GMDHRegressor().fit(X.astype({"month": "category"}), y)
    np.testing.assert_array_equal(model.predict(X.astype(float)), model.predict(X))
    assert np.ptp(model.predict(X[:1].loc[[0] * 5].assign(month=range(5, 10)))) > 0


@pytest.mark.parametrize(
    "values, cause",
    [
        (["1,5", "2,25", "3"], "numbers as text"),
        (["12 %", "7%", "n/a"], "numbers as text"),
        (["$1,200.50", "-3e4", "4 kg"], "numbers as text"),
        (["2020-01-05", "2020-02-01T10:00", "5/1/2020"], "dates"),
        (["3 Jan 2020", "March 4, 2021", "12:30"], "dates"),
        (pd.date_range("2020", periods=3), "dates"),
        ([f"id{k}" for k in range(60)], "different value"),
        ([1.0, np.inf, 2.0], "infinity"),
    ],
)
@pytest.mark.parametrize("Model", [GMDHRegressor, GMDHClassifier])
def test_text_that_is_not_a_category_is_named(Model, values, cause):
    X = pd.DataFrame({"a": np.arange(60.0), "odd": np.resize(values, 60)})
    with pytest.raises(ValueError, match=f"'odd'.*{cause}"):
        Model().fit(X, np.arange(60) % 2)


def test_gross_outliers_are_set_aside_and_reported():
    (X, y), (new, truth) = curved(0), curved(1)
    clean, spoiled = GMDHRegressor().fit(X, y), y.copy()
    spoiled[[5, 50]] = 1e6, -300
    model = GMDHRegressor().fit(X, spoiled)
    assert (list(clean.outliers_), list(model.outliers_)) == ([], [5, 50])
    assert model.score(new, truth) > clean.score(new, truth) - 0.01


@pytest.mark.parametrize("share, size", [(0.01, 100), (0.05, 30)])
@pytest.mark.parametrize("n", [200, 7000])
def test_a_share_of_outliers(share, size, n):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n, 4))
    y = X[:, 0] + X[:, 1] ** 2 + 0.2 * rng.normal(size=n)
    y[: int(share * n)] += size
    assert np.std(GMDHRegressor().fit(X, y).predict(X) - X[:, 0] - X[:, 1] ** 2) < 0.15
    assert GMDHRegressor().fit(X, y).predict(X).mean() == pytest.approx(np.mean(X[:, 0] + X[:, 1] ** 2), abs=0.1)


@pytest.mark.parametrize("seed", range(5))
def test_rare_events_and_heavy_tails_are_not_outliers(seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(300, 3))
    for y in (rng.random(300) < 0.04) * rng.uniform(50, 100, 300), rng.lognormal(sigma=2.5, size=300):
        model = GMDHRegressor().fit(X, y)
        assert len(model.outliers_) == 0
        assert model.predict(X).mean() == pytest.approx(y.mean(), rel=0.25)


def test_a_long_tables_law_has_its_rare_terms():
    X = np.c_[np.random.default_rng(0).normal(size=(30_000, 2)), np.arange(30_000)[:, None] // 3 == [5, 6, 7]]
    model = GMDHRegressor().fit(X, X @ [3, 2, 1, 1, 1])
    np.testing.assert_allclose(model.coefficients_, [3, 2, 1, 1, 1])


def test_a_constant_column_of_a_long_table_has_no_terms():
    X, y = curved(0, 5000)
    assert GMDHRegressor().fit(np.c_[X, np.full(5000, 0.1)], y).feature_importances_[-1] == 0


@pytest.mark.parametrize("max_terms", [None, 2])
@pytest.mark.parametrize("level", [0.5, 0.9])
def test_intervals_cover(max_terms, level):
    shares = []
    for seed in range(15):
        new, truth = curved(seed + 100, 500)
        lower, upper = GMDHRegressor(max_terms).fit(*curved(seed)).predict_interval(new, level).T
        shares.append(np.mean((lower <= truth) & (truth <= upper)))
    assert np.mean(shares) == pytest.approx(level, abs=0.04 if max_terms is None else 0.08)


@pytest.mark.parametrize("n, m", [(100, 1000), (20_000, 30)])
def test_wide_and_long_tables(n, m):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n + 500, m))
    y = 2 * X[:, -1] - 2 * X[:, 3] + X[:, 3] * X[:, -1] + 0.3 * rng.normal(size=n + 500)
    model = GMDHRegressor().fit(X[:n], y[:n])
    assert model.score(X[n:], y[n:]) > 0.97
    assert set(np.argsort(model.feature_importances_)[-2:]) == {3, m - 1}


@pytest.mark.parametrize("n", [1, 2, 3, 6, 30])
def test_degenerate_tables(n):
    X, y = curved(0, n)
    assert np.isfinite(GMDHRegressor().fit(X, y).predict_interval(X)).all()
    assert GMDHRegressor().fit(X, np.full(n, 0.1)).predict(X) == pytest.approx(0.1)
    assert GMDHRegressor().fit(np.c_[np.ones(n), np.full(n, np.nan)], y).predict(X[:, :2]) == pytest.approx(
        y.mean(), rel=0.05
    )


def test_plots():
    X, y = mixed(0)
    model = GMDHRegressor().fit(X, y)
    effect = model.plot_effect(X, "colour").lines[0].get_ydata()
    np.testing.assert_allclose(effect - effect[2], [-2, 1, 0, 3], atol=0.1)  # labels are sorted
    classifier = GMDHClassifier().fit(X, y > 2)
    for ax in model.plot(), model.plot_importance(), model.plot_fit(X, y), classifier.plot_effect(X, "size"):
        ax.figure.savefig(io.BytesIO())
    plt.close("all")


def test_probabilities_are_calibrated():
    X = np.random.default_rng(0).normal(size=(3000, 4))
    chance = expit(2 * X[:, 0] + X[:, 1] * X[:, 2] - 0.5)
    y = np.random.default_rng(1).random(3000) < chance
    ours, linear = (
        m.fit(X[:2000], y[:2000]).predict_proba(X[2000:])[:, 1] for m in (GMDHClassifier(), LogisticRegression())
    )
    assert np.abs(ours - chance[2000:]).mean() < np.abs(linear - chance[2000:]).mean() / 2
    fifths = np.argsort(ours).reshape(5, -1)
    np.testing.assert_allclose(ours[fifths].mean(axis=1), chance[2000:][fifths].mean(axis=1), atol=0.03)


def test_separable_classes_give_finite_coefficients():
    X = np.r_[np.arange(20.0), 100 + np.arange(20.0)][:, None]
    chances = GMDHClassifier().fit(X, X[:, 0] > 50).predict_proba(X)
    assert chances.min() > 1e-4
    assert chances[:20, 0].min() > 0.9


@pytest.mark.parametrize("labels", [["b", "a", "c"], [10, -1, 3], [2.0, 1.0, 0.0], pd.Categorical(["x", "y", "z"])])
def test_any_label_type_and_saving(labels, tmp_path):
    X, codes = load_iris(return_X_y=True)
    y = pd.Series(labels)[codes].reset_index(drop=True)
    g.save(GMDHClassifier().fit(X, y), tmp_path / "m.json")
    model = g.load(tmp_path / "m.json")
    assert list(model.classes_) == sorted(labels)
    assert model.score(X, y) > 0.95
    assert "highest score" in model.rule_


def test_class_weights_move_the_balance(tmp_path):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(400, 2)), np.where(np.arange(400) < 40, "rare", "common")
    for class_weight, share in (None, 0.1), ("balanced", 0.5), ({"rare": 3}, 0.25):
        g.save(GMDHClassifier(class_weight=class_weight).fit(X, y), tmp_path / "m.json")
        model = g.load(tmp_path / "m.json")
        assert model.class_weight == class_weight
        assert model.predict_proba(X)[:, 1].mean() == pytest.approx(share, abs=0.05)


def test_a_short_rule_is_the_decision():
    X, y = g.load_ozone()
    model = GMDHClassifier(max_terms=1).fit(X[["temp"]], y > 60)
    assert str(model.rule_).endswith("Choose True if the log odds are above 0, else False.")
    assert model.score(X[["temp"]], y > 60) > 0.85


@pytest.mark.parametrize(
    "n, m, noise, method",
    [
        (200, 5, 0.1, 'Combi(criterion="structure")'),
        (20, 5, 0.1, "Combi(cv=5)"),
        (200, 5, 1, "Combi(cv=5)"),
        (500, 40, 0.1, 'Multi(criterion="structure")'),
        (50, 80, 0.1, "Gia()"),
        (300, 5, 6, "GMDHRegressor()"),
    ],
)
def test_advice(n, m, noise, method):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n, m))
    y = X[:, 0] + X[:, 1] + noise * rng.normal(size=n)
    advice = g.advise(X, y)
    assert advice.method == method
    assert advice.delta2 == pytest.approx(noise**2 / (2 + noise**2), abs=0.08)
    assert eval(method, vars(g)).fit(X, y).score(X, y) > 0.9 - advice.delta2
