"""Combi and Multi give the right answers."""

import brute
import numpy as np
import pandas as pd
import polars as pl
import pytest
import statsmodels.api as sm
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.linear_model import LinearRegression
from sklearn.metrics import mean_absolute_error, mean_squared_error
from sklearn.model_selection import GroupKFold, KFold, LeaveOneOut, cross_val_predict

import gmdh_nb as g
from gmdh_nb import Combi, Multi

seeds = st.integers(0, 2**32 - 1)
few_examples = settings(max_examples=4)
both = pytest.mark.parametrize("Model", [Combi, Multi])
CRITERIA = brute.SPLIT_CRITERIA + brute.WHOLE_CRITERIA
ACCURACY = [None, "regularity", "symmetric_stability", "press", "aic", "structure"]

HALD_PRESS = {
    "1": 1699.6116, "2": 1202.0868, "3": 2616.3639, "4": 1194.2182, "12": 93.8825, "13": 2218.1183,
    "14": 121.2244, "23": 701.7432, "24": 1461.8142, "34": 294.0139, "123": 90.0000, "124": 85.3511,
    "134": 94.5371, "234": 146.8527, "1234": 110.3466,
}  # fmt: skip


@both
def test_hald_cement(Model):
    model = Model(criterion="press").fit(*g.load_cement())
    assert model.terms_ == ["x1", "x2", "x4"]
    assert [model.intercept_, *model.coefficients_] == pytest.approx([71.64831, 1.45194, 0.41611, -0.23654], abs=5e-6)
    assert str(model.formula_) == "y = 71.6483 + 1.45194*x1 + 0.41611*x2 - 0.23654*x4"
    top = {"".join(term[1] for term in row.terms): 13 * row.criterion for row in model.top_.itertuples()}
    assert list(top) == sorted(HALD_PRESS, key=HALD_PRESS.get)[:10]
    assert top == pytest.approx({key: HALD_PRESS[key] for key in top}, abs=1e-4)


@both
def test_longley_has_nists_certified_digits(Model):
    X, y = g.load_longley()
    model = Model(keep=list(X)).fit(X, y)
    certified = [-3482258.63459582, 15.0618722713733, -0.358191792925910e-1, -2.02022980381683,
                 -1.03322686717359, -0.511041056535807e-1, 1829.15146461355]  # fmt: skip
    np.testing.assert_allclose([model.intercept_, *model.coefficients_], certified, rtol=1e-11)


def test_ozone_matches_gmdhreg():
    X, y = g.load_ozone()
    model = Combi(degree=2, criterion="press").fit(X[["solar", "wind", "temp"]], y)
    published = {"wind": -27.77999, "temp": -10.04805, "solar^2": -3.305347e-4, "wind^2": 0.6135, "temp^2": 0.05837148,
                 "solar*wind": -0.01088568, "solar*temp": 0.004012317, "wind*temp": 0.1702975}  # fmt: skip
    assert dict(zip(model.terms_, model.coefficients_)) == pytest.approx(published, rel=1e-6)
    assert model.top_.criterion[0] ** 0.5 == pytest.approx(18.67481, abs=1e-5)


@pytest.mark.parametrize("name", CRITERIA)
@few_examples
@given(seed=seeds)
def test_path_top_and_choice_match_brute_force(name, seed):
    X, y = brute.noisy_table(seed, 24, 5)
    expected = brute.landscape(name, X, y, brute.halves(24))
    best = [min(value for s, value in expected.items() if len(s) == size) for size in range(6)]
    for model in Combi(), Multi(freedom=100):
        model.set_params(criterion=name, cv=brute.cv_for(name, 24)).fit(X, y)
        assert [brute.structure_of(terms) for terms in model.top_.terms] == sorted(expected, key=expected.get)[:10]
        assert list(model.path_.criterion) == pytest.approx(best, rel=1e-9, abs=1e-12)
        D = np.c_[np.ones(24), X[:, list(brute.structure_of(model.terms_))]]
        np.testing.assert_allclose(model.predict(X), D @ np.linalg.lstsq(D, y)[0], atol=1e-11)


@pytest.mark.parametrize("collinear", [False, True])
def test_a_search_large_enough_for_the_gram_walk_matches_brute_force(collinear):
    X, y = brute.noisy_table(3, 60, 13, collinear)
    D = np.c_[np.ones(60), X]

    def regularity(structure):
        columns = [0, *(j + 1 for j in structure)]
        return np.mean((y[30:] - D[30:, columns] @ np.linalg.lstsq(D[:30, columns], y[:30], rcond=1e-10)[0]) ** 2)

    values = {s: round(regularity(s), 9) for s in brute.subsets(13)}
    model = Combi(criterion="regularity", cv=brute.halves(60)).fit(X, y)
    assert brute.structure_of(model.terms_) == min(values, key=values.get)
    for size, value in model.path_.criterion.items():
        assert value == pytest.approx(min(v for s, v in values.items() if len(s) == size))


def test_aic_and_bic_match_statsmodels_up_to_its_constant():
    X, y = g.load_cement()
    for name in "aic", "bic":
        model = Combi(criterion=name).fit(X, y)
        theirs = getattr(sm.OLS(y, sm.add_constant(X[model.terms_])).fit(), name)
        assert model.top_.criterion[0] == pytest.approx(theirs - 13 * (1 + np.log(2 * np.pi)))


@pytest.mark.parametrize("cv", [4, KFold(3, shuffle=True, random_state=0), LeaveOneOut(), GroupKFold(3)])
def test_regularity_is_scikit_learns_held_out_error(cv):
    X, y = brute.noisy_table(0, 31)
    groups = np.arange(31) % 5 if isinstance(cv, GroupKFold) else None
    model = Combi(cv=cv).fit(X, y, groups=groups)
    columns = list(brute.structure_of(model.terms_))
    predicted = cross_val_predict(LinearRegression(), X[:, columns], y, cv=cv, groups=groups)
    assert model.top_.criterion[0] == pytest.approx(mean_squared_error(y, predicted))


@both
@pytest.mark.parametrize(
    "first, second", [("regularity", "symmetric_bias"), ("press", "coefficient_bias"), ("aic", "delta2")]
)
def test_pairs(Model, first, second):
    X, y = brute.noisy_table(5, 30, 5)
    cv = brute.halves(30)
    one, two = (brute.landscape(name, X, y, cv) for name in (first, second))
    mixed = {s: 0.3 * one[s] + 0.7 * two[s] for s in one}
    model = Model(criterion=g.ParallelPair(first, second, alpha=0.3), cv=cv).fit(X, y)
    assert brute.structure_of(model.terms_) == min(mixed, key=mixed.get)
    assert model.top_.criterion[0] == pytest.approx(min(mixed.values()))
    model = Model(criterion=g.SequentialPair(first, second, top=6), cv=cv).fit(X, y)
    shortlist = sorted(one, key=one.get)[:6]
    assert [brute.structure_of(terms) for terms in model.top_.terms] == sorted(shortlist, key=two.get)
    assert model.terms_ == model.top_.terms[0]


@both
def test_a_users_function(Model):
    X, y = brute.noisy_table(2, 30, 5)
    D, weights = np.c_[np.ones(30), X], np.arange(1.0, 31)

    def loss(structure):
        Z = D[:, [0, *(j + 1 for j in structure)]]
        fitted = LinearRegression().fit(Z[:15], y[:15], weights[:15])
        return mean_absolute_error(y[15:], fitted.predict(Z[15:]), sample_weight=weights[15:])

    model = Model(criterion=mean_absolute_error, cv=brute.halves(30)).fit(X, y, weights)
    assert brute.structure_of(model.terms_) == min(brute.subsets(5), key=loss)
    assert model.top_.criterion[0] == pytest.approx(min(map(loss, brute.subsets(5))))
    assert Model(criterion=mean_absolute_error).fit(X, X[:, 3]).terms_ == ["x3"]
    with pytest.raises(ValueError, match="returned NaN"):
        Model(criterion=lambda y, predicted: np.nan).fit(X, y)


@pytest.mark.parametrize("name", CRITERIA)
@few_examples
@given(seed=seeds, Model=st.sampled_from([Combi, Multi]), intercept=st.booleans())
def test_weights_are_frequencies_and_row_order_is_nothing(name, seed, Model, intercept):
    X, y = brute.noisy_table(seed, 40, 5)
    rng = np.random.default_rng(seed)
    y, weights = y.round(), rng.integers(0, 4, size=40)  # whole numbers, for ties among the ranks
    rows = rng.permutation(np.repeat(np.arange(40), weights))
    weighted = Model(criterion=name, fit_intercept=intercept).fit(X, y, weights)
    repeated = Model(criterion=name, fit_intercept=intercept).fit(X[rows], y[rows])
    assert weighted.terms_ == repeated.terms_
    np.testing.assert_allclose(weighted.path_.criterion, repeated.path_.criterion, rtol=1e-7, atol=1e-10)
    np.testing.assert_allclose(weighted.predict(X), repeated.predict(X), atol=1e-9)


@both
@pytest.mark.parametrize("name", [None, "regularity", "press", "coefficient_bias"])
@given(seed=seeds, factor=st.sampled_from([1e9, 1e-9, 1e-70]), degree=st.integers(1, 2))
def test_units_change_nothing(Model, name, seed, factor, degree):
    X, y = brute.noisy_table(seed, 60, 14 if degree == 1 else 4)
    scaled = X * np.r_[factor, 1 / factor, np.ones(X.shape[1] - 2)]
    plain, other = Model(degree, criterion=name).fit(X, y), Model(degree, criterion=name).fit(scaled, y * factor)
    assert plain.terms_ == other.terms_
    np.testing.assert_allclose(other.predict(scaled) / factor, plain.predict(X), atol=1e-9)


@both
@pytest.mark.parametrize("name", ACCURACY)
@given(seed=seeds, noise=st.sampled_from([0, 1e-2, 1]), m=st.sampled_from([5, 14]))
def test_an_offset_of_a_billion_changes_nothing(Model, name, seed, noise, m):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(60, m))
    y = 2 * X[:, 0] - X[:, 2] + noise * rng.normal(size=60)
    moved = X + np.r_[1e9, 1e9, np.zeros(m - 2)]
    plain, other = Model(criterion=name).fit(X, y), Model(criterion=name).fit(moved, y)
    assert plain.terms_ == other.terms_
    np.testing.assert_allclose(other.predict(moved), plain.predict(X), atol=1e-6 * y.std())


@both
@pytest.mark.parametrize("name", ACCURACY)
@pytest.mark.parametrize("repeats", [1, 200])
def test_a_cubic_in_calendar_years(Model, name, repeats):
    years = np.tile(np.arange(1990.0, 2021), repeats)
    X = np.c_[years, np.random.default_rng(0).normal(size=(len(years), 11))]
    y = 0.01 * (years - 2003) ** 3 - 0.2 * (years - 2003) + 5
    basis = g.Polynomial(3, columns=["x0"]) + g.Polynomial(1)
    model = Model(basis=basis, criterion=name).fit(X, y)
    assert model.terms_ == ["x0", "x0^2", "x0^3"]
    assert model.coefficients_.iloc[2] == pytest.approx(0.01, rel=1e-7)
    np.testing.assert_allclose(model.predict(X), y, atol=1e-6)
    printed = eval(str(model.formula_)[4:].replace("^", "**").replace("\n", ""), {"x0": years})
    np.testing.assert_allclose(printed, y, atol=1e-3 * y.std())


@both
@pytest.mark.parametrize("name", ACCURACY)
@given(seed=seeds, small=st.sampled_from([1, 1e-4, 1e-9]))
def test_on_noise_free_data_the_smallest_exact_structure_wins(Model, name, seed, small):
    X = np.random.default_rng(seed).uniform(1, 3, size=(50, 4))
    model = Model(degree=2, criterion=name).fit(X, 3 + 2 * X[:, 0] - X[:, 1] * X[:, 2] + small * X[:, 3] ** 2)
    assert model.terms_ == ["x0", "x1*x2", "x3^2"]
    np.testing.assert_allclose([model.intercept_, *model.coefficients_], [3, 2, -1, small], rtol=1e-5)


def test_multi_drops_a_term_that_an_exact_fit_no_longer_needs():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(40, 5))
    X[:, 0] = X[:, 1] + X[:, 2] + 0.1 * rng.normal(size=40)
    model = Multi(freedom=1).fit(X, X[:, 1] + X[:, 2])
    assert model.path_.terms[1] == ["x0"]
    assert str(model.formula_) == "y = x1 + x2"


@both
@pytest.mark.parametrize("name", [None, "regularity", "press", "coefficient_bias"])
def test_constant_and_repeated_columns_change_nothing(Model, name):
    X, y = brute.noisy_table(4)
    padded = np.c_[X, np.full(40, 0.1), X[:, 1], 32 + 1.8 * X[:, 0], np.zeros(40)]
    clean, model = Model(criterion=name).fit(X, y), Model(criterion=name).fit(padded, y)
    assert model.terms_ == clean.terms_
    np.testing.assert_allclose(model.predict(padded), clean.predict(X))


@both
@pytest.mark.parametrize("name", [None, *CRITERIA])
def test_degenerate_tables_fit(Model, name):
    X, y = brute.noisy_table(0, 8, 14)
    assert np.isfinite(Model(criterion=name).fit(X, y).predict(X)).all()
    constant = Model(criterion=name).fit(X, np.full(8, 0.1))
    assert constant.terms_ == []
    assert constant.predict(X) == pytest.approx(0.1)
    assert Model(criterion=name).fit(np.ones((8, 2)), y).intercept_ == pytest.approx(y.mean())


@both
@given(seed=seeds)
def test_equal_spans_go_to_the_earlier_columns(Model, seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(200, 3))
    X[:, 2] = X[:, 0] + X[:, 1]
    assert Model().fit(X, X[:, 0] + 3 * X[:, 1] + 0.1 * rng.normal(size=200)).terms_ == ["x0", "x1"]


@pytest.mark.parametrize("Model, m", [(Combi, 20), (Multi, 300)])
def test_the_default_does_not_fit_noise_when_columns_outnumber_rows(Model, m):
    rng = np.random.default_rng(0)
    sizes = [len(Model().fit(rng.normal(size=(16, m)), rng.normal(size=16)).terms_) for _ in range(20)]
    assert np.mean(sizes) < 0.5


def test_the_structure_criterion_finds_the_true_terms():
    rng, hits = np.random.default_rng(0), 0
    for _ in range(50):
        X = rng.normal(size=(200, 40))
        model = Multi(criterion="structure").fit(X, X[:, :10].sum(axis=1) + rng.normal(size=200))
        hits += brute.structure_of(model.terms_) == tuple(range(10))
    assert hits >= 45


@both
@pytest.mark.parametrize("name", [None, *CRITERIA])
def test_kept_terms_stay_on_pure_noise(Model, name):
    rng = np.random.default_rng(1)
    X, y = rng.normal(size=(30, 6)), rng.normal(size=30)
    X[:, 4], X[:, 5] = X[:, 1], np.arange(30) == 7
    with pytest.warns(g.DataWarning, match="'x4'. are constant, or repeat"):
        model = Model(criterion=name, keep=("x4", "x1", "x5"), max_terms=4).fit(X, y)
    assert all({"x1", "x4", "x5"} <= set(terms) for terms in [model.terms_, *model.path_.terms, *model.top_.terms])
    assert list(model.path_.index) == [3, 4]
    assert np.isfinite(model.path_.criterion).all()


@both
def test_keep_searches_only_the_supersets(Model):
    X, y = brute.noisy_table(7, 30, 5)
    values = {s: v for s, v in brute.landscape("regularity", X, y, brute.halves(30), 3).items() if 3 in s}
    model = Model(cv=brute.halves(30), keep="x3", max_terms=3).fit(X, y)
    assert [brute.structure_of(terms) for terms in model.top_.terms] == sorted(values, key=values.get)[:10]


@pytest.mark.parametrize("degree", [1, 2])
@pytest.mark.parametrize("column", ["wind speed", "a*b", 7, "2", "x^2", "line\nbreak"])
def test_keep_takes_a_column_by_its_own_name(column, degree):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(40, 3)), columns=["a", column, "b"] if column != 7 else [5, 7, 9])
    y = rng.normal(size=40)
    expected = LinearRegression().fit(X[[column]].to_numpy(), y).coef_
    for keep in [column], column, [1]:
        np.testing.assert_allclose(Multi(degree, keep=keep, max_terms=1).fit(X, y).coefficients_, expected)


def test_keep_takes_labels_beside_columns_and_refuses_others():
    X, y = g.load_ozone()
    assert Combi(2, keep=["wind*temp", 0], max_terms=2).fit(pl.DataFrame(X.to_dict("list")), y).terms_ == [
        "solar",
        "wind*temp",
    ]
    with pytest.raises(ValueError, match=r"'wind\*temp', which is not a term"):
        Combi(keep=["wind*temp"]).fit(X, y)


def test_leave_one_out_rejects_a_term_that_one_row_fixes():
    X, y = brute.noisy_table(0, 20, 3)
    X[:, 1] = np.arange(20) == 4
    assert "x1" not in Combi(criterion="press").fit(X, y + 50 * X[:, 1]).terms_


@both
def test_without_refit_the_coefficients_are_the_fitting_rows(Model):
    X, y = brute.noisy_table(1)
    model = Model(cv=g.Tail(0.25), refit=False).fit(X, y)
    columns = list(brute.structure_of(model.terms_))
    reference = LinearRegression().fit(X[:30, columns], y[:30])
    np.testing.assert_allclose([model.intercept_, *model.coefficients_], [reference.intercept_, *reference.coef_])
    assert model.selections_[0].delta2 == pytest.approx(1 - model.score(X, y))


@pytest.mark.parametrize("options", [{}, {"cv": 5}, {"criterion": "noise_immunity", "cv": "tail"}, {"cv": "rolling"}])
@pytest.mark.parametrize("collinear", [False, True])
def test_long_tables_are_read_in_blocks_with_the_same_answer(options, collinear):
    X, y = brute.noisy_table(0, 13_000, 3, collinear)
    splitter = {5: KFold(5), "tail": g.Tail(), "rolling": g.RollingOrigin()}.get(options.get("cv"))
    name = options.get("criterion", "regularity" if splitter else "prediction")
    expected = brute.landscape(name, X, y, list(splitter.split(X)) if splitter else ())
    for value, terms in Combi(**options).fit(X, y).top_[["criterion", "terms"]].to_numpy():
        assert value == pytest.approx(expected[brute.structure_of(terms)], rel=1e-8, abs=1e-12)


@both
def test_several_outputs_are_separate_models(Model):
    X, y = g.load_ozone()
    Y, X = X[["solar"]].assign(ozone=y), X.drop(columns="solar")
    model = Model(criterion="regularity").fit(X, Y)
    for k, name in enumerate(Y):
        alone = Model(criterion="regularity").fit(X, Y[name])
        assert model.terms_[k] == alone.terms_
        assert model.path_.loc[name].equals(alone.path_)
        assert model.selections_[k] == alone.selections_[0]
        np.testing.assert_allclose(model.predict(X)[:, k], alone.predict(X), rtol=0, atol=1e-12)


def test_freedom_one_is_forward_selection():
    X, y = brute.noisy_table(8, 40, 7)
    chosen, path = (), [()]
    for _ in range(7):
        children = [tuple(sorted((*chosen, j))) for j in range(7) if j not in chosen]
        chosen = min(children, key=lambda s: brute.criterion("regularity", X, y, s, brute.halves(40)))
        path.append(chosen)
    model = Multi(freedom=1, cv=brute.halves(40)).fit(X, y)
    assert [brute.structure_of(terms) for terms in model.path_.terms] == path
    first_rise = np.flatnonzero(np.diff(model.path_.criterion) > 0)[0] + 1
    assert model.set_params(patience=0).fit(X, y).path_.index[-1] == first_rise


@pytest.mark.parametrize("model, shape", [(Combi(), (60, 25)), (Multi(max_terms=4), (400, 500))])
def test_workers_change_nothing(model, shape):
    X, y = brute.noisy_table(0, *shape)
    one, three = (model.set_params(n_jobs=n_jobs).fit(X, y).selections_ for n_jobs in (1, 3))
    assert one == three


SEARCHES = [Combi(), Multi(freedom=100), g.Elimination(), g.CombiGA(patience=5)]


@pytest.mark.parametrize("search", SEARCHES, ids=repr)
def test_nists_lines_through_the_origin(search):
    for x, y, certified in [
        (np.arange(60.0, 71), np.arange(130.0, 141), 2.07438016528926),
        (np.array([4.0, 5, 6]), np.array([3.0, 4, 4]), 0.727272727272727),
    ]:
        model = clone(search).set_params(fit_intercept=False).fit(x[:, None], y)
        assert list(model.coefficients_) == pytest.approx([certified], rel=1e-13)
        assert model.intercept_ == 0 and model.predict([[0.0]]) == 0
        assert model.selections_[0].delta2 == pytest.approx(1 - model.score(x[:, None], y))


@pytest.mark.parametrize("name", CRITERIA)
def test_without_an_intercept_every_search_matches_brute_force(name):
    X, y = brute.noisy_table(11, 24, 5)
    X[:, 2] = 7.0
    y += 2
    expected = brute.landscape(name, X, y, brute.halves(24), intercept=False)
    for search in SEARCHES:
        model = clone(search).set_params(criterion=name, cv=brute.cv_for(name, 24), fit_intercept=False).fit(X, y)
        top = {brute.structure_of(row.terms): row.criterion for row in model.top_.itertuples()}
        assert top == pytest.approx({structure: expected[structure] for structure in top}, rel=1e-8, abs=1e-12)
        if not isinstance(model, g.CombiGA):  # which need not meet every model
            assert list(top) == sorted(expected, key=expected.get)[:10]


def test_without_an_intercept_weights_kept_terms_and_targets_match_scikit_learn():
    X, y = brute.noisy_table(3, 60, 6)
    X[:, 4] = 1
    Y = np.c_[y + 9, X[:, 0] - y]
    weights = np.random.default_rng(0).uniform(0.5, 1.5, 60)
    model = Combi(cv=g.Tail(0.25), refit=False, keep=["x4", "x5"], fit_intercept=False).fit(X, Y, weights)
    assert list(model.intercept_) == [0, 0]
    for k, terms in enumerate(model.terms_):
        Z = X[:, list(brute.structure_of(terms))]
        reference = LinearRegression(fit_intercept=False).fit(Z[:45], Y[:45, k], weights[:45])
        error = mean_squared_error(Y[45:, k], reference.predict(Z[45:]), sample_weight=weights[45:])
        assert {"x4", "x5"} <= set(terms)
        np.testing.assert_allclose(model.coefficients_[k], reference.coef_)
        assert model.selections_[k].top[0].criterion == pytest.approx(error)


def test_without_an_intercept_only_proportional_columns_are_repeats():
    x = np.random.default_rng(0).normal(size=30)
    X = np.c_[np.zeros(30), x, -2 * x, 32 + 1.8 * x]
    assert str(Combi(fit_intercept=False).fit(X, 64 + 4.6 * x).formula_) == "y = x1 + 2*x3"
    assert str(Combi(fit_intercept=False).fit(np.c_[x, np.full(30, 2.0)], np.full(30, 6.0)).formula_) == "y = 3*x1"
    with pytest.warns(g.DataWarning, match="'x0'. are zero"):
        Combi(fit_intercept=False, keep=["x0"]).fit(X, x)
    with pytest.raises(TypeError, match="fit_intercept"):
        Combi(fit_intercept="no").fit(X, x)


def test_without_an_intercept_a_floor_adds_no_constant():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(200, 2))
    y = (X[:, 0] + rng.normal(size=200)).clip(0)
    model = Combi(fit_intercept=False, keep=["x0", "x1"]).fit(X, y)
    np.testing.assert_allclose(model.predict(X), (X @ np.linalg.lstsq(X, y)[0]).clip(0), atol=1e-12)


def test_without_an_intercept_pruning_and_chunks_change_nothing():
    X, y = brute.noisy_table(0, 300, 26)
    X[:, 3] = 2
    y += 5
    walked = Combi(fit_intercept=False, prune=False).fit(X, y)
    assert "x3" in walked.terms_
    assert Combi(fit_intercept=False).fit(X, y).selections_ == walked.selections_
    streamed = Combi(fit_intercept=False).fit_chunks(zip(np.split(X, 3), np.split(y, 3)))
    assert streamed.terms_ == walked.terms_ and streamed.intercept_ == 0
    np.testing.assert_allclose(streamed.path_.criterion, walked.path_.criterion)
    np.testing.assert_allclose(streamed.predict(X), walked.predict(X))
