import math
import pickle

import numpy as np
import pandas as pd
import pytest
import sympy
from sklearn.linear_model import LinearRegression
from sklearn.metrics import r2_score
from sklearn.model_selection import cross_val_score
from sklearn.preprocessing import PolynomialFeatures

import gmdh_nb as g
from gmdh_nb.formula.expressions import evaluate
from gmdh_nb.terms.bases import candidates

X = pd.DataFrame(np.random.default_rng(0).uniform(1, 4, size=(60, 3)), columns=["a", "b", "c"])
a, b, c = sympy.symbols("a b c")


def labels(basis, table=X):
    return list(candidates(basis, table.to_numpy(), list(table)))


@pytest.mark.parametrize("degree", [1, 2, 5])
def test_polynomials_match_scikit_learn(degree):
    theirs = PolynomialFeatures(degree, include_bias=False).fit(X)
    ours = candidates(g.Polynomial(degree), X.to_numpy(), list(X))
    assert list(ours) == [name.replace(" ", "*") for name in theirs.get_feature_names_out()]
    np.testing.assert_allclose(np.transpose([evaluate(t, X.to_numpy().T) for t in ours.values()]), theirs.transform(X))


@pytest.mark.parametrize(
    "basis, y, terms",
    [
        (g.Inverse() + g.Root() + g.Log(), 2 / X.a + np.sqrt(X.b) - np.log(X.c), ["1/a", "sqrt(b)", "log(c)"]),
        (g.Polynomial() * g.Inverse(), 3 * X.a / X.c, ["a/c"]),
        (g.Harmonic(period=math.pi), np.cos(4 * X.b), ["cos(4*b)"]),
        (g.Custom(a * sympy.exp(-b), c**1.5, sympy.Max(a, b)), X.a * np.exp(-X.b) + X.c**1.5, ["a*exp(-b)", "c^1.5"]),
        (g.Apply(np.arctan, columns=["b"]), np.arctan(X.b), ["arctan(b)"]),
    ],
)
def test_each_basis_recovers_its_own_law(basis, y, terms):
    model = g.Combi(basis=g.Polynomial() + basis).fit(X, y.rename("y"))
    assert model.terms_ == terms
    np.testing.assert_allclose(pickle.loads(pickle.dumps(model)).predict(X), y, atol=1e-10)


def test_logistic_steps_lie_across_the_range():
    x = np.linspace(0, 8, 40)
    model = g.Combi(basis=g.Logistic(steps=3)).fit(x[:, None], 5 / (1 + np.exp(6 - x)))
    assert list(model.coefficients_) == pytest.approx([5])


def test_functions_are_offered_only_where_defined():
    table = pd.DataFrame({"plus": [1.0, 2], "zero": [0, 1], "minus": [-2, -1], "both": [-1, 1]})
    assert labels(g.Inverse() + g.Root() + g.Log(), table) == [
        "1/plus",
        "1/minus",
        "sqrt(plus)",
        "sqrt(zero)",
        "log(plus)",
    ]
    with pytest.raises(ValueError, match="Log is not defined on column 'zero'"):
        labels(g.Log(columns=["zero"]), table)
    with pytest.raises(ValueError, match=r"log\(a\) at a = -1"):
        g.Combi(basis=g.Log()).fit(X, np.log(X.a)).predict(X.assign(a=-1))


def test_a_wave_that_vanishes_on_the_data_is_not_a_term():
    assert labels(g.Harmonic(order=1, period=2), pd.DataFrame({"t": np.arange(20.0)})) == ["cos(3.14159*t)"]


def test_labels_stay_distinct():
    table = X.rename(columns={"c": "a*b"})
    assert labels(g.Polynomial(2), table)[2:5] == ["`a*b`", "a^2", "a*b"]
    assert len(labels(g.Apply(lambda x: x**3) + g.Apply(lambda x: x**5))) == 6


def test_a_basis_names_columns_by_name_or_position():
    X, y = g.load_ozone()
    by_name = g.Combi(basis=g.Log(["wind", "temp"])).fit(X, y)
    assert g.Combi(basis=g.Log([1, np.int64(2)])).fit(X, y).formula_ == by_name.formula_
    numbered = X.set_axis(["sun", 20, 30, 0, 8], axis=1)
    assert g.Combi(basis=g.Log([20, 30])).fit(numbered, y).terms_ == ["log(x20)", "log(x30)"]
    with pytest.raises(ValueError, match="may be 'sun' or 'x0'"):
        g.Combi(keep=[0]).fit(numbered, y)


def test_unusable_terms_are_refused():
    with pytest.raises(TypeError, match="SymPy"):
        g.Custom("a*b")
    with pytest.raises(ValueError, match="besselj"):
        g.Custom(sympy.besselj(0, a))
    with pytest.raises(ValueError, match="not 'd'"):
        labels(g.Custom(sympy.Symbol("d")))
    with pytest.raises(ValueError, match="each element alone"):
        labels(g.Apply(lambda x: x - x.mean()))


def test_rank_splits_deal_rows_by_variance():
    y = np.array([0, 10, 4, 7, 1.5, 5.5, 20])  # distances from the mean rank the rows 6, 0, 4, 1, 2, 5, 3
    assert list(next(g.EveryThird().split(y[:, None], y))[1]) == [0, 2]
    assert list(next(g.Halves().split(y[:, None], y))[1]) == [0, 1, 5]


def test_splits_in_time_never_look_ahead():
    assert [list(rows) for rows in next(g.Tail(0.4).split(np.zeros((5, 1))))] == [[0, 1, 2], [3, 4]]
    splits = [(list(fit), list(check)) for fit, check in g.RollingOrigin(2, horizon=2).split(np.zeros((6, 1)))]
    assert splits == [([0, 1], [2, 3]), ([0, 1, 2, 3], [4, 5])]


@pytest.mark.parametrize("cv", [g.EveryThird(), g.Halves(), g.Tail(), g.RollingOrigin(4)])
def test_splitters_work_in_scikit_learn(cv):
    assert cross_val_score(LinearRegression(), X, X.a + X.b, cv=cv) == pytest.approx([1] * cv.get_n_splits())


def test_delta2_is_one_minus_r2():
    assert g.delta2(X.a, X.b, X.c) == pytest.approx(1 - r2_score(X.a, X.b, sample_weight=X.c))
