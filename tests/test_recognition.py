"""OCC, ClusterPerceptron and PairProbabilityClassifier."""

import itertools
import time

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import softmax
from sklearn import datasets
from sklearn.base import clone
from sklearn.metrics import adjusted_rand_score
from sklearn.model_selection import train_test_split
from sklearn.naive_bayes import CategoricalNB
from sklearn.preprocessing import scale
from sklearn.utils.estimator_checks import parametrize_with_checks

import gmdh_nb as g
from gmdh_nb import OCC
from gmdh_nb import PairProbabilityClassifier as Pairs
from gmdh_nb.recognition.events import Event
from gmdh_nb.recognition.trees import dipoles

seeds = st.integers(0, 2**32 - 1)
WHEAT = np.array(
    [
        list(map(int, row))
        for row in ["1111", "1212", "1223", "1343", "1353", "2354", "1552", "1552", "5442", "3543", "5532", "5533"]
    ]
)
CROP = np.repeat(["Average", "Good", "Excellent"], 4)


def groups(seed, k, d=3):
    rng = np.random.default_rng(seed)
    corners = np.array(list(itertools.product(range(3), repeat=d)))
    return datasets.make_blobs(rng.integers(20, 60, k), centers=9 * rng.permutation(corners)[:k], random_state=seed)


@parametrize_with_checks([OCC(max_clusters=2), g.ClusterPerceptron(2), Pairs(counting="paper"), Pairs(max_layers=2)])
def test_scikit_learn_contract(estimator, check):
    check(estimator)


@pytest.mark.parametrize("criterion, runs", [("centres", 7), ("dipoles", 4), ("pointing", 4)])
def test_the_count_of_separate_groups_or_of_none(criterion, runs):
    model = OCC(criterion, max_clusters=9)
    rng = np.random.default_rng(0)
    for k in range(runs):
        X, _ = groups(k, 2 + k, 2 + k % 3)
        assert model.fit(X).n_clusters_ == 2 + k
        draw = rng.normal if k % 2 else rng.uniform
        assert model.fit(draw(size=(150, 1 + k % 5))).n_clusters_ == 1


@pytest.mark.parametrize(
    "table", [datasets.load_wine(return_X_y=True), datasets.make_moons(400, noise=0.05, random_state=0)]
)
def test_units_order_and_repeats_change_nothing(table):
    X, truth = table
    rng = np.random.default_rng(0)
    model = OCC(max_clusters=6)
    labels = model.fit_predict(X)
    rows = np.r_[rng.permutation(len(X)), np.zeros(50, int), rng.integers(0, 30, 200)]
    assert adjusted_rand_score(truth, labels) > 0.9
    np.testing.assert_array_equal(model.fit_predict((X * rng.lognormal(0, 5, X.shape[1]) + 3)[rows]), labels[rows])


def test_an_outlier_a_constant_column_and_a_long_table():
    X, truth = datasets.make_blobs([9000, 2000, 300], centers=[(0, 0), (12, 0), (0, 12)], random_state=0)
    model = OCC(max_clusters=4)
    assert adjusted_rand_score(truth, model.fit_predict(np.c_[X, np.full(len(X), 0.1)])) > 0.999
    assert adjusted_rand_score(truth[:500], model.fit_predict(np.r_[X[:500], [[500, 900]]])[:500]) > 0.999


def test_features_are_chosen():
    X, truth = datasets.make_blobs([100, 60, 40], centers=[(0, 0), (10, 0), (0, 10)], random_state=0)
    model = OCC(max_clusters=5, select_features=True).fit(np.c_[np.random.default_rng(0).normal(size=(200, 20)), X])
    assert model.features_ == ["x20", "x21"] and adjusted_rand_score(truth, model.labels_) == 1


def test_plots_and_summary():
    X, _ = groups(0, 3)
    model = OCC(max_clusters=4).fit(X)
    assert len(model.plot_clusters(X).collections[0].get_offsets()) == len(X)
    assert len(model.plot_trees(X)) == 2 and model.plot().get_ylabel() == "balance"
    assert "no physical clustering" in OCC().fit(X[:, :1] * 0).summary()
    plt.close("all")


def test_reduction_keeps_means_and_lines():
    X = np.random.default_rng(0).normal(size=(5000, 3))
    centres, means, weights = OCC.reduce(X, 1 + X @ [2, 0, -1], 50)
    np.testing.assert_allclose(weights @ centres / 50, X.mean(axis=0))
    np.testing.assert_allclose(g.Combi().fit(centres, means, weights).coefficients_, [2, -1])


@given(seed=seeds, n=st.integers(2, 25))
def test_dipoles_are_the_greedy_pairs(seed, n):
    Z = np.random.default_rng(seed).normal(size=(n, 2))
    pairs = []
    used = set()
    for pair in sorted(itertools.combinations(range(n), 2), key=lambda pair: np.linalg.norm(Z[pair[0]] - Z[pair[1]])):
        if not used & set(pair):
            pairs.append(list(pair))
            used |= set(pair)
    assert dipoles(Z).tolist() == pairs


def test_the_perceptron_puts_a_unit_on_each_island():
    X, island = groups(1, 6, 2)
    model = g.ClusterPerceptron(5).fit(X, island % 2)
    true_centres = pd.DataFrame(X).groupby(island).mean().to_numpy()
    np.testing.assert_allclose(sorted(model.cluster_centers_.tolist()), sorted(true_centres.tolist()))
    assert model.score(X, island % 2) == 1


def test_the_perceptron_shows_its_units():
    X, island = groups(1, 3, 2)
    table = pd.DataFrame({"constant": 1.0, "$a_{$": X[:, 0], "b": X[:, 1]})
    model = g.ClusterPerceptron(3).fit(table, np.array(["_first", "$x_{$"])[island % 2])
    assert model.summary().startswith("ClusterPerceptron: 3 units for 2 classes")
    ax = model.plot()
    ax.figure.canvas.draw()
    assert [label.get_text() for label in ax.get_xticklabels()] == ["$a_{$", "b"]
    assert [text.get_text() for text in ax.get_legend().get_texts()] == ["$x_{$", "_first"]
    centres = pd.DataFrame(scale(X)).groupby(island).mean().to_numpy()
    np.testing.assert_allclose(sorted(list(line.get_ydata()) for line in ax.lines), sorted(centres.tolist()))
    plt.close(ax.figure)


@pytest.mark.parametrize("model", [OCC(select_features=True), g.ClusterPerceptron(), Pairs(max_layers=2)], ids=repr)
def test_with_no_time_two_plain_groups_are_still_told_apart(model):
    X, y = groups(0, 2)
    with pytest.warns(g.CutShortWarning):
        model = clone(model).set_params(max_time=0).fit(X, y)
    assert model.cut_short_ and "cut short" in model.summary()
    assert adjusted_rand_score(y, model.predict(X)) > 0.9


@pytest.mark.parametrize(
    "model, n_rows, n_columns",
    [(OCC(select_features=True), 600, 200), (g.ClusterPerceptron(), 10_000, 3), (Pairs(max_layers=3), 400, 600)],
    ids=["clusters", "perceptron", "pairs"],
)
def test_a_time_limit_bounds_a_long_fit(model, n_rows, n_columns):
    X = np.random.default_rng(0).normal(size=(n_rows, n_columns))
    y = np.arange(n_rows) % 10
    start = time.process_time()
    with pytest.warns(g.CutShortWarning):
        clone(model).set_params(max_time=0.1).fit(X, y)
    assert time.process_time() - start < 1.5


def test_the_wheat_example():
    model = Pairs(counting="paper").fit(WHEAT, CROP)
    sums = model.explain([[5, 4, 3, 2]]).groupby("kind").sum()[["Average", "Good", "Excellent"]]
    assert sums.loc[["single", "pair"]].to_numpy().tolist() == [[8, 13, 16], [19, 57, 91]]
    assert model.predict([[5, 4, 3, 2]]) == ["Excellent"]
    np.testing.assert_allclose(model.predict_proba([[5, 4, 3, 2]]), [np.array([27, 107, 70]) / 204])


@pytest.mark.parametrize(
    "options", [{}, {"rule": "sum"}, {"counting": "paper"}, {"counting": "paper", "rule": "product"}]
)
def test_one_row_a_class(options):
    X = np.array([[1, 1, 1], [2, 2, 2], [3, 3, 3]])
    assert list(Pairs(**options).fit(X, list("abc")).predict(X)) == list("abc")


@pytest.mark.parametrize("rule", ["product", "sum"])
def test_xor_among_noise(rule):
    X = np.random.default_rng(0).normal(size=(2000, 12))
    y = (X[:, 3] > 0) ^ (X[:, 8] > 0)
    model = Pairs(rule=rule).fit(X[:600], y[:600])
    assert model.score(X[600:], y[600:]) > 0.93
    table = model.explain(X[:1])
    assert table.index[1][0] == "pair" and table.index[1][1].startswith("x3")
    np.testing.assert_allclose(softmax(table.sum()), model.predict_proba(X[:1])[0])
    assert model.feature_importances_[[3, 8]].min() > 0.4
    ax = model.plot()
    assert ax.get_yticklabels()[-1].get_text() == "x3 and x8"
    plt.close(ax.figure)


def test_importances_are_those_of_the_explanations():
    X, y = datasets.load_iris(return_X_y=True, as_frame=True)
    X = X[::5].set_axis(list("abcd"), axis=1)
    model = Pairs().fit(X, y[::5])
    parts = pd.concat([model.explain(X, row)[1:] for row in range(len(X))])
    events = parts.index.get_level_values("event").str.replace(r" in \(.*?\]", "", regex=True)
    expected = pd.Series(0.0, X.columns)
    for event, mean_square in (parts**2).mean(axis=1).groupby(events).mean().items():
        columns = event.split(" and ")
        expected[columns] += np.sqrt(mean_square) / len(columns)
    np.testing.assert_allclose(model.feature_importances_, expected / expected.sum())


def test_a_second_layer_joins_two_pairs():
    bits = np.random.default_rng(0).random((3000, 6)) < [0.5, 0.5, 0.3, 0.3, 0.5, 0.5]
    y = (bits[:, 0] ^ bits[:, 1]) ^ (bits[:, 2] & bits[:, 3])
    deep = Pairs(max_layers=4).fit(bits[:2000], y[:2000])
    assert deep.n_layers_ > 1 and deep.score(bits[2000:], y[2000:]) > 0.99 > Pairs().fit(bits, y).score(bits, y)
    assert deep.feature_importances_[:4].min() > deep.feature_importances_[4:].max()


def test_gaps_categories_and_lags():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"colour": rng.choice(["red", "blue", "=1"], 600), "size": rng.normal(size=600)})
    X.loc[rng.random(600) < 0.4, "size"] = np.nan
    y = X["size"].isna() ^ (X.colour.shift() == "red")
    model = Pairs(lags=1).fit(X[:400], y[:400])
    assert model.score(X[399:], y[399:]) > 0.99
    assert (
        model.explain(X, int(X["size"][1:].isna().idxmax())).index[1][1].startswith("size is missing and colour[t-1] =")
    )
    assert np.isfinite(model.predict_proba(X.assign(colour="green"))).all()


def test_flipped_labels_are_suspect_and_naive_bayes_is_beaten():
    X, y = datasets.load_breast_cancer(return_X_y=True)
    for seed in range(2):
        flipped = np.random.default_rng(seed).permutation(len(y)) < 0.05 * len(y)
        worst = np.argsort(-Pairs().fit(X, y ^ flipped).suspicion_)[: len(y) // 10]
        assert flipped[worst].sum() >= 0.7 * flipped.sum()
    X, X_new, y, y_new = train_test_split(X, y, test_size=0.5, random_state=0)
    model = Pairs().fit(X, y)
    assert model.score(X_new, y_new) > CategoricalNB().fit(model.levels(X), y).score(model.levels(X_new), y_new)


def test_pairs_ignore_order_and_units():
    X, y = datasets.load_wine(return_X_y=True)
    np.testing.assert_allclose(
        Pairs().fit(X[::-1] * 8, y[::-1]).predict_proba(X * 8), Pairs().fit(X, y).predict_proba(X), atol=1e-5
    )


@given(seed=seeds)
def test_counts_match_a_histogram(build, seed):
    rng = np.random.default_rng(seed)
    codes = rng.integers(0, 3, (4, 200), np.uint8)
    y = rng.integers(0, 2, 200)
    counts = build.pair_counts(codes[0], codes[1:], y, 3, 3, 2)
    for table, other in zip(counts, codes[1:]):
        np.testing.assert_array_equal(table, np.histogramdd(np.c_[y, codes[0], other], (2, 3, 3))[0])


def test_left_out_evidence_is_that_of_a_recount():
    rng = np.random.default_rng(0)
    codes = rng.integers(0, 3, (2, 300), np.uint8)
    y = rng.integers(0, 2, 300)
    full, less = (Event((0, 1), np.histogramdd(np.c_[y, codes.T][k:], (2, 3, 3))[0]) for k in (0, 1))
    np.testing.assert_allclose(
        full.evidence(codes, "product", y)[:, 0], less.evidence(codes, "product")[:, 0], atol=1e-4
    )
