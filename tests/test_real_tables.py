"""Tables as they come: tails, slips, codes, copies, rare labels and groups."""

import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit
from sklearn.base import clone
from sklearn.feature_selection import RFE, SelectFromModel
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GroupKFold, KFold, LeaveOneGroupOut, ShuffleSplit, cross_val_score

import gmdh_nb as g
from gmdh_nb import GMDHClassifier, GMDHRegressor
from gmdh_nb.data.sampling import rarity, sampled
from gmdh_nb.engine.minimising import minimised

pytestmark = pytest.mark.filterwarnings("error::gmdh_nb.DataWarning", "ignore::gmdh_nb.LackOfFitWarning")
seeds = st.integers(0, 2**32 - 1)
SEARCHES = [g.Combi(), g.Multi(), g.Elimination(), g.CombiGA()]
NETS = [g.Mia(), g.Gia(), g.Gria(), g.HybridNet(), g.FuzzyGMDH(), g.ActiveNeuronNet()]
REGRESSORS = [GMDHRegressor(), *SEARCHES, *NETS, g.LawFinder(), g.PowerLaw()]


def plain(seed, n=160):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.uniform(10, 40, (n, 4)), columns=list("pqrs"))
    return X, 60 + 2 * X.p - X.r + 2 * rng.normal(size=n)


def error(model):
    X, y = plain(99, 1000)
    return np.sqrt(np.mean((model.predict(X) - y) ** 2))


TAILS = {
    "lognormal": lambda rng, n: rng.lognormal(0, 1.8, n),
    "pareto": lambda rng, n: rng.pareto(1.3, n),
    "mostly zero": lambda rng, n: rng.lognormal(0, 1.5, n) * (rng.random(n) < 0.15),
    "two kinds": lambda rng, n: rng.gamma(4, size=n) + (np.arange(n) % 16 == 0) * rng.lognormal(6, 0.8, n),
}


@pytest.mark.parametrize("tail", TAILS)
@pytest.mark.parametrize("n, runs", [(120, 12), (8000, 1)])
def test_a_tail_is_data_and_the_total_is_kept(tail, n, runs):
    for seed in range(runs):
        rng = np.random.default_rng(seed)
        X = rng.normal(size=(n, 3))
        y = np.exp(0.6 * X[:, 0]) * TAILS[tail](rng, n)
        model = GMDHRegressor().fit(X, y)
        assert model.predict(X).sum() == pytest.approx(y.sum(), rel=0.1)
        assert model.predict_interval(3 * X).min() >= 0


@pytest.mark.parametrize("model", REGRESSORS, ids=repr)
@pytest.mark.parametrize("column, value", [("y", 9e4), ("y", -9999), ("p", 31_000), ("r", -99)])
def test_a_lone_slip_does_no_harm_and_is_reported(model, column, value):
    X, y = plain(1)
    clean, table = clone(model).fit(X.drop(50), y.drop(50)), X.assign(y=y)
    table.loc[50, column] = value
    with pytest.warns(g.DataWarning, match="50|-99"):
        spoiled = clone(model).fit(table[X.columns], table.y)
    assert list(spoiled.outliers_) == [50] or spoiled.missing_codes_ == {column: [value]}
    assert error(spoiled) < 1.03 * error(clean)


def test_a_slip_that_only_the_residuals_show_is_found_in_every_copy():
    X, y = plain(2)
    y[y.idxmin()], rows = y.max(), np.r_[0:160, 0:160]
    with pytest.warns(g.DataWarning):
        model = GMDHRegressor().fit(X.iloc[rows], y.iloc[rows], np.arange(320) % 160 > 0)
    slip = plain(2)[1].idxmin()
    assert list(model.outliers_) == [slip, slip + 160]


@pytest.mark.parametrize("model", [GMDHRegressor(), g.Combi(), g.PowerLaw()], ids=repr)
def test_a_giant_whose_target_follows_is_believed(model):
    X, y = plain(3)
    X.loc[0, "p"], y[0] = 5000, 60 + 2 * 5000 - X.r[0]
    assert model.fit(X, y).predict(X[:1]) == pytest.approx(y[0], rel=0.01)


def test_far_values_that_mark_a_rare_class_are_believed():
    rng = np.random.default_rng(0)
    X, y = rng.uniform(1, 9, (500, 2)), np.arange(500) < 6
    X[y, 0] *= 1000
    for model in GMDHClassifier(), g.ClusterPerceptron():
        assert (model.fit(X, y).predict(X) == y).all()


@pytest.mark.parametrize("code", [-999, 9999, 999.9, -32768])
@pytest.mark.parametrize("Model", [GMDHRegressor, GMDHClassifier])
def test_a_code_is_read_as_a_gap(Model, code):
    X, y = plain(4)
    y = y > 85 if Model is GMDHClassifier else y
    gaps = X.assign(p=X.p.mask(X.index % 4 == 0))
    with pytest.warns(g.DataWarning, match="missing value"):
        model = Model().fit(gaps.fillna(code), y)
    assert model.missing_codes_ == {"p": [code]} and f"{code} in p" in model.summary()
    np.testing.assert_allclose(model.formula_(gaps.fillna(code)), Model().fit(gaps, y).formula_(gaps))


def test_many_codes_are_an_error_where_gaps_are_and_as_given_takes_them():
    X, y = plain(4)
    X.loc[::4, "p"] = -999
    with pytest.raises(ValueError, match=r"'p' has -999 in 40 of 160 rows"):
        g.Combi().fit(X, y)
    with g.as_given():
        model = g.Combi(keep=list(X)).fit(X, y)
    np.testing.assert_allclose(model.predict(X), LinearRegression().fit(X, y).predict(X))


def test_a_usual_code_that_first_comes_in_predict():
    X, y = plain(5)
    model = GMDHRegressor().fit(X, y)
    np.testing.assert_array_equal(*(model.predict_interval(X.assign(p=gap)) for gap in (-999, np.nan)))
    assert model.predict(X.assign(p=-1000)).max() < -1500


@given(seed=seeds, n=st.sampled_from([12, 60, 3000]))
def test_ordinary_columns_are_left_alone(seed, n):
    rng = np.random.default_rng(seed)
    columns = [rng.normal(size=n), rng.poisson(0.3, n), rng.lognormal(0, 1, n), rng.integers(0, 100, n), np.arange(n)]
    assert not len(g.Multi().fit(np.transpose(columns), rng.exponential(size=n)).outliers_)


@pytest.mark.parametrize("n_classes, max_terms", [(2, None), (3, None), (2, 1)])
def test_a_rare_class_in_a_long_table(n_classes, max_terms):
    rng = np.random.default_rng(6)
    X = rng.normal(size=(60_000, 3))
    rare = rng.random(len(X)) < expit(-7 - 1.2 * X[:, 1])
    y = np.where(rare, 5, (X[:, 0] + rng.normal(size=len(X)) > 0) * (n_classes - 2))
    ours = GMDHClassifier(max_terms).fit(X, y).predict_proba(X)[:, -1]
    assert roc_auc_score(rare, ours) > roc_auc_score(rare, -X[:, 1]) - 0.02
    assert ours.sum() == pytest.approx(rare.sum(), rel=0.1)


@given(seed=seeds)
def test_working_rows_keep_the_tail_and_weigh_it_back(seed):
    y = np.random.default_rng(seed).pareto(1.2, 20_000)
    rows, chances = sampled(np.argsort(y), rarity(y[None], np.ones(len(y))), 1000)
    assert len(rows) == pytest.approx(1000, abs=5) and set(np.argsort(y)[-10:]) <= set(rows)
    assert [(1 / chances).sum(), y[rows] @ (1 / chances)] == pytest.approx([len(y), y.sum()], rel=0.01)


@pytest.mark.parametrize("model", [GMDHRegressor(), GMDHRegressor(2), *SEARCHES, *NETS], ids=repr)
def test_counts_are_not_negative_and_a_line_still_is(model):
    rng = np.random.default_rng(7)
    X = rng.normal(size=(300, 3))
    counts = rng.poisson(np.exp(X[:, 0] - 0.5))
    assert model.fit(X, counts).predict(2 * X).min() >= 0
    if type(model) in (GMDHRegressor, g.FuzzyGMDH):
        assert model.predict_interval(2 * X).min() >= 0
    if not isinstance(model, g.FuzzyGMDH):  # the centre of a band is no mean
        assert model.predict(X).sum() == pytest.approx(counts.sum(), rel=0.03)
    if not isinstance(model, g.ActiveNeuronNet | g.HybridNet):
        X[:, 0] = rng.poisson(1.5, 300)
        assert model.fit(X, 4 * X[:, 0]).predict([[-5, 0, 0]]) == pytest.approx(-20, rel=1e-4)


def test_a_positive_noisy_line_extrapolates():
    X, y = plain(8)
    assert GMDHRegressor().fit(X, y).predict(X.assign(p=-100, r=20)).mean() == pytest.approx(-160, abs=15)


def shops(seed=0, n=240):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame({"town": rng.choice(["New York", "Oslo", "Lima", "Pune"], n), "size": rng.normal(size=n)})
    return X, X.town.map({"New York": 90, "Oslo": 20, "Lima": 50, "Pune": 0}) + 8 * X["size"] + rng.normal(size=n)


@pytest.mark.parametrize("max_terms", [None, 4])
def test_what_was_never_seen_widens_the_interval(max_terms):
    X, y = shops()
    model = GMDHRegressor(max_terms).fit(X, y)
    usual = np.diff(model.predict_interval(X)).mean()
    for column, value, share in ("town", "Rome", 0.95), ("town", None, 0.95), ("size", np.nan, 0.85):
        lower, upper = model.predict_interval(X.assign(**{column: value})).T
        assert np.mean((lower <= y) & (y <= upper)) >= share
        assert 3 * usual < np.mean(upper - lower) < 8 * y.std()


@pytest.mark.parametrize("model", [GMDHRegressor(), GMDHClassifier(), g.PairProbabilityClassifier()], ids=repr)
@pytest.mark.parametrize("dtype", [object, "category"])
def test_labels_in_any_case_and_spacing(model, dtype):
    X, y = shops()
    y = y if isinstance(model, GMDHRegressor) else y > 40
    spellings = [str, str, str, str.upper, str.lower, " {} ".format, lambda town: town.replace(" ", "")]
    typed = X.assign(town=pd.Series([spellings[k % 7](town) for k, town in enumerate(X.town)], dtype=dtype))
    use = "predict" if isinstance(model, GMDHRegressor) else "predict_proba"
    expected = getattr(clone(model).fit(X, y), use)(X)
    np.testing.assert_allclose(getattr(clone(model).fit(X, y), use)(typed), expected)
    np.testing.assert_allclose(getattr(clone(model).fit(typed, y), use)(X), expected)


def test_genotypes_are_not_merged():
    X = pd.DataFrame({"gene": np.resize(["AA", "Aa", "aa"], 90)})
    y = np.resize([1.0, 2, 7], 90) + np.random.default_rng(0).normal(0, 0.1, 90)
    with pytest.raises(ValueError, match=r"'gene'.*differ only in case"):
        GMDHRegressor().fit(X, y)
    np.testing.assert_allclose(GMDHRegressor().fit(X.astype("category"), y).predict(X[:3]), [1, 2, 7], atol=0.1)


@pytest.mark.parametrize(
    "bands", [["<18", ">=65", ">80"], ["0", "1", "2", "3+"], ["1-1.5", "1.5-2", "<1"], ["1990-99", "2000-19", "(0,5]"]]
)
def test_bands_are_labels(bands):
    X, y = pd.DataFrame({"band": np.resize(bands, 60)}), np.resize(np.arange(len(bands)), 60) + np.arange(60) / 1e3
    assert GMDHRegressor().fit(X, y).score(X, y) > 0.99


@pytest.mark.parametrize("count", [1, 2])
def test_no_term_rests_on_one_or_two_rows(count):
    X, y = shops()
    X = X.assign(flag=X.index < count, a=X.index.isin([*range(count), *range(10, 20)]), b=X.index % 200 < count)
    X.loc[30:39, "b"], X.loc[: count - 1, "town"] = True, "Rare"
    y[:count] += 7  # too little for an outlier
    twice = np.r_[0:240, 0:240]
    with warnings.catch_warnings(action="ignore"):
        model = GMDHRegressor().fit(X.iloc[twice], y.iloc[twice])
    assert not [term for term in model.terms_ if "flag" in term or "Rare" in term or term == "a_z*b_z"]
    assert np.diff(model.predict_interval(X[:1])) > 50


@pytest.mark.parametrize("model", [GMDHRegressor(), g.Combi(), g.Mia(), g.LawFinder()], ids=repr)
@pytest.mark.parametrize("total", [1, 12, 1e7])
def test_the_scale_of_weights_on_distinct_rows_is_no_evidence(model, total):
    X, y = plain(9)
    use = getattr(type(model), "predict_interval", type(model).predict)
    expected = use(clone(model).fit(X, y), X)
    np.testing.assert_allclose(use(clone(model).fit(X, y, np.full(160, total / 160)), X), expected, rtol=1e-6)


COPY_PROOF = [
    *(g.Multi(criterion=name) for name in (None, "aic", "press", "regularity")),
    *(g.Multi(cv=cv) for cv in (3, KFold(4, shuffle=True, random_state=0), ShuffleSplit(3, random_state=0), "tail")),
    g.Multi(criterion=lambda y, predicted: np.abs(y - predicted).mean(), max_terms=2),
    g.Gia(),
    g.Mia(criterion="press", max_layers=2),
    g.HybridNet(criterion="press", max_layers=2),
    g.LawFinder(),
    g.PowerLaw(),
    GMDHRegressor(),
]


@pytest.mark.parametrize("model", COPY_PROOF, ids=lambda model: type(model).__name__)
@pytest.mark.parametrize("times", [2, 7])
def test_a_table_pasted_under_itself_gives_the_same_model(model, times):
    rng = np.random.default_rng(10)
    X = rng.uniform(1, 2, (14, 9))
    y, rows = 4 * X[:, 2] + rng.normal(size=14), np.tile(np.arange(14), times)
    expected = clone(model).fit(X, y).predict(X)
    np.testing.assert_allclose(clone(model).fit(X[rows], y[rows]).predict(X), expected, rtol=1e-5)


@pytest.mark.parametrize("model", [GMDHClassifier(), g.PairProbabilityClassifier()], ids=repr)
def test_classes_pasted_under_themselves(model):
    X, y = plain(15, 50)
    y, rows = y + 20 * np.random.default_rng(0).normal(size=50) > 85, np.tile(np.arange(50), 3)
    expected = clone(model).fit(X, y).predict_proba(X)
    np.testing.assert_allclose(clone(model).fit(X.iloc[rows], y.iloc[rows]).predict_proba(X), expected, atol=1e-6)


@given(seed=seeds)
def test_uneven_copies_are_weights_in_memory_and_in_chunks(seed):
    rng = np.random.default_rng(seed)
    X, weights = rng.normal(size=(12, 14)), rng.integers(1, 5, 12)
    y, rows = X[:, 0] + rng.normal(size=12), rng.permutation(np.repeat(np.arange(12), weights))
    weighted = g.Multi().fit(X, y, weights)
    chunks = [(X[part], y[part]) for part in np.array_split(rows, 3)]
    for model in g.Multi().fit(X[rows], y[rows]), g.Multi().fit_chunks(chunks):
        np.testing.assert_allclose(model.path_.criterion, weighted.path_.criterion, rtol=1e-6)
    assert weighted.path_.index.max() <= 10


def test_counts_in_a_coarse_table_are_evidence():
    rng = np.random.default_rng(11)
    X = rng.integers(0, 2, (3000, 3))
    y = rng.random(3000) < expit(X @ [1.5, -0.6, 0] - 0.5)
    expected = LogisticRegression().fit(X, y).predict_proba(X)
    cells, counts = np.unique(np.c_[X, y], axis=0, return_counts=True)
    by_rows, by_counts = GMDHClassifier().fit(X, y), GMDHClassifier().fit(cells[:, :3], cells[:, 3], counts)
    np.testing.assert_allclose(by_rows.predict_proba(X), expected, atol=0.03)
    np.testing.assert_allclose(by_counts.predict_proba(X), by_rows.predict_proba(X), atol=1e-6)
    np.testing.assert_allclose(
        GMDHClassifier().fit(X, y, np.full(3000, 1 / 3000)).predict_proba(X), expected, atol=0.03
    )
    with pytest.raises(ValueError, match="how many observations"):
        GMDHClassifier().fit(cells[:, :3], cells[:, 3], counts / 3000)
    assert g.Combi(criterion="structure").fit(X, y + 1).terms_ == ["x0", "x1"]


def test_a_lookup_table_is_learned():
    X = shops()[0][["town"]]
    y = X.town.map({"New York": 9, "Oslo": 2, "Lima": 5, "Pune": 4})
    for model, table in (GMDHRegressor(), X), (g.Combi(), pd.get_dummies(X)):
        np.testing.assert_allclose(model.fit(table, y).predict(table), y)


@pytest.mark.parametrize("model", [GMDHRegressor(), GMDHClassifier(), g.Combi(), g.ActiveNeuronNet()], ids=repr)
def test_conflicting_indexes_are_refused(model):
    X, y = plain(12)
    y = y > 85 if isinstance(model, GMDHClassifier) else y
    dated = y.set_axis(pd.date_range("2020", periods=160))
    for inputs, target in (
        (X[1:], y[:-1]),
        (X[:-1], y.drop(80)),
        (X[1:80], y[81:]),
        (X.set_axis(dated.index[::-1]), dated),
    ):
        with pytest.raises(ValueError, match="row labels"):
            clone(model).fit(inputs, target)
    assert model.fit(X, dated).score(X, y) > 0.9
    with pytest.raises(ValueError, match="row labels"):
        model.score(X, y[::-1])


@pytest.mark.parametrize("Model", [g.Combi, g.Elimination, g.Gia, g.FuzzyGMDH, g.ActiveNeuronNet])
def test_groups_choose_a_criterion_that_holds_them_out(Model):
    (X, y), groups = plain(13), np.resize(list("abcdefgh"), 160)
    for cv, folds in (None, GroupKFold(5)), (3, GroupKFold(3)), (LeaveOneGroupOut(), LeaveOneGroupOut()):
        found = Model(cv=cv).fit(X, y, groups=groups).path_.criterion
        listed = Model(cv=list(folds.split(X, y, groups)), **({"shrinkage": 40} if Model is g.Gia and not cv else {}))
        tolerance = 0.2 if Model is g.ActiveNeuronNet or (Model is g.FuzzyGMDH and not cv) else 1e-9
        assert found.iloc[0] == pytest.approx(listed.fit(X, y).path_.criterion.iloc[0], rel=tolerance)
        assert found.min() == pytest.approx(listed.path_.criterion.min(), rel=tolerance)


@pytest.mark.parametrize(
    "model, grouped, message",
    [
        (g.Combi(criterion="bic"), True, "groups would have no effect"),
        (g.Mia(criterion="press", cv=4), False, "cv would have no effect"),
        (g.LawFinder(), True, "groups would have no effect"),
        (g.Multi(cv=KFold(3)), True, "pass over the groups"),
        (g.ActiveNeuronNet(cv="tail"), True, "pass over the groups"),
    ],
    ids=repr,
)
def test_a_split_that_would_be_ignored_is_an_error(model, grouped, message):
    with pytest.raises(ValueError, match=message):
        model.fit(*plain(0), groups=np.arange(160) % 6 if grouped else None)


def test_kept_powers_are_not_lost_to_rounding():
    x, y = pd.read_csv(Path(__file__).parent / "fixtures/filip.csv", comment="#").to_numpy().T
    certified = [-1467.4896142298, -2772.1795919334, -2316.3710816089, -1127.9739409837, -354.47823370335]
    certified += [-75.124201739376, -10.875318035534, -1.0622149858895, -0.067019115459341, -0.0024678107827548]
    powers = ["x0", *(f"x0^{k}" for k in range(2, 21))]
    for Model in g.Combi, g.Multi, g.LawFinder:
        model = Model(10, keep=powers[:10]).fit(x[:, None], y)
        np.testing.assert_allclose(
            [model.intercept_, *model.coefficients_], [*certified, -4.029625250804e-5], rtol=1e-6
        )
    with pytest.raises(ValueError, match="rounding"):
        g.Combi(20, keep=powers).fit(x[:, None], y)
    with pytest.warns(g.DataWarning, match=r"\['x1'\].*coefficients are 0"):
        g.Combi(keep=["x0", "x1"]).fit(np.c_[x, 3 - 2 * x], y)


@pytest.mark.parametrize("model", [g.Multi(degree=2), g.LawFinder(2), g.PowerLaw(), GMDHRegressor(4)], ids=repr)
def test_selectors_see_columns_and_coefficients_are_by_term(model):
    X = plain(14)[0]
    y = X.q * X.s
    for selector in RFE(model, n_features_to_select=2), SelectFromModel(model):
        assert list(selector.fit(X, y).get_feature_names_out()) == ["q", "s"]
    model.fit(X, y)
    assert not hasattr(model, "coef_") and list(model.coefficients_.index) == model.terms_
    assert list(model.coefficients_) == pytest.approx([1])
    np.testing.assert_allclose(model.feature_importances_, [0, 0.5, 0, 0.5], atol=1e-9)


@pytest.mark.parametrize("cv", [g.EveryThird(), g.Halves(), g.Tail()], ids=repr)
def test_splitters_take_what_the_front_doors_take(cv):
    X, y = shops()
    X.loc[::9, "size"], X.loc[::31, "town"] = np.nan, None
    assert cross_val_score(GMDHRegressor(), X, y, cv=cv).min() > 0.85
    assert cross_val_score(GMDHClassifier(), X, np.where(y > 35, "big", "small"), cv=cv).min() > 0.85


def test_an_optimiser_that_stops_early_says_so():
    def loss(w):
        return float(((w - 3) ** 4 * [1, 100, 1e4]).sum()), 4 * (w - 3) ** 3 * [1, 100, 1e4]

    with pytest.warns(match="did not converge"):
        minimised(loss, np.zeros(3), np.ones(3, bool), maxiter=1)
