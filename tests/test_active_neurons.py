import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from exported import python
from sklearn.datasets import load_wine
from sklearn.dummy import DummyRegressor
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LinearRegression, RidgeClassifier
from sklearn.model_selection import KFold, LeaveOneOut, cross_val_predict, cross_val_score
from sklearn.neighbors import KNeighborsRegressor
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from sklearn.utils.estimator_checks import parametrize_with_checks

import gmdh_nb as g
from gmdh_nb import ActiveNeuronNet

rng = np.random.default_rng(0)
X = rng.uniform(0, 2, size=(400, 5))
DEEP = (X[:, 0] * X[:, 1] + X[:, 2] * X[:, 3]) ** 2 + 0.1 * rng.normal(size=400)
WEAK = g.Multi(degree=2, max_terms=3)


@parametrize_with_checks(
    [
        ActiveNeuronNet(g.Multi(max_terms=1), max_layers=2, freedom=0, cv=2),
        ActiveNeuronNet(RidgeClassifier(), max_layers=1, cv=2),
    ]
)
def test_scikit_learn_contract(estimator, check):
    check(estimator)


def test_depth_helps_weak_neurons_and_is_chosen_for_each_output():
    Y = pd.DataFrame({"deep": DEEP, "flat": 2 * X[:, 4] + 0.1 * rng.normal(size=400)})
    net = ActiveNeuronNet(WEAK).fit(X[:300], Y[:300])
    assert net.n_layers_[0] > 1 == net.n_layers_[1]
    alone = g.delta2(DEEP[300:], WEAK.fit(X[:300], DEEP[:300]).predict(X[300:]))
    assert g.delta2(DEEP[300:], net.predict(X[300:])[:, 0]) < alone / 3
    np.testing.assert_allclose(python(net.formula_, 3 * X, None), net.predict(3 * X), atol=1e-9)


def test_the_first_layers_criterion_is_plain_cross_validation():
    net = ActiveNeuronNet(LinearRegression(), cv=KFold(4)).fit(X, DEEP)
    assert net.path_.criterion[1] == pytest.approx(g.delta2(DEEP, cross_val_predict(LinearRegression(), X, DEEP, cv=4)))
    assert not hasattr(net, "formula_")


@pytest.mark.parametrize("neuron", [KNeighborsRegressor(1), DecisionTreeRegressor(random_state=0), DummyRegressor()])
def test_noise_is_never_explained(neuron):
    net = ActiveNeuronNet(neuron, cv=LeaveOneOut()).fit(X[:30], np.random.default_rng(1).normal(size=30))
    assert (net.path_.criterion > 0.9).all()


def test_no_neuron_sees_the_target_of_a_row_that_it_is_checked_on():
    class Spy(LinearRegression):
        def predict(self, X):
            answers.append(X.copy())
            return super().predict(X)

    seen = []
    for shock in 0, 1:
        answers, y = [], DEEP[:60].copy()
        y[50:] = np.clip(y[50:] + shock, y.min(), y.max())
        ActiveNeuronNet(Spy(), cv=g.Tail(1 / 6), freedom=0, max_layers=2).fit(X[:60], y)
        seen.append(next(table for table in answers if table.shape == (60, 6)))  # layer 2's inputs, in the fold
    np.testing.assert_allclose(seen[0][50:], seen[1][50:])


def test_inputs_are_filtered_and_narrowed():
    hidden = rng.normal(size=300)
    copies = np.c_[hidden[:, None] + 0.5 * rng.normal(size=(300, 6)), rng.normal(size=300)]
    net = ActiveNeuronNet(g.Multi(max_terms=3), freedom=2).fit(copies, hidden)
    filters = [neuron for _, neuron in net.neurons_ if neuron.name.startswith("x")]
    assert net.n_layers_ > 1
    assert filters
    assert not any(neuron.name.startswith("x6") or int(neuron.name[1]) in neuron.reads for neuron in filters)
    assert max(len(neuron.reads) for _, neuron in net.neurons_) <= 7 + 2 + 1


def test_classifiers_as_neurons():
    inputs, codes = load_wine(return_X_y=True)
    labels, stump = np.array(["red", "rosé", "white"])[codes], DecisionTreeClassifier(max_depth=1, random_state=0)
    net = ActiveNeuronNet(stump, freedom=2).fit(inputs, labels)
    assert list(net.classes_) == ["red", "rosé", "white"]
    np.testing.assert_allclose(net.predict_proba(inputs).sum(axis=1), 1)
    assert net.feature_importances_.sum() == pytest.approx(1)
    net.set_params(freedom=0)
    assert (
        cross_val_score(net, inputs, labels, cv=3).mean() > cross_val_score(stump, inputs, labels, cv=3).mean() - 0.05
    )


def test_saving(tmp_path):
    net = ActiveNeuronNet(WEAK, n_jobs=2, max_layers=2).fit(X, DEEP)
    g.save(net, tmp_path / "net.json")
    np.testing.assert_array_equal(
        g.load(tmp_path / "net.json").predict(X), ActiveNeuronNet(WEAK, max_layers=2).fit(X, DEEP).predict(X)
    )
    with pytest.raises(TypeError, match="LinearRegression"):
        g.save(ActiveNeuronNet(LinearRegression(), max_layers=1).fit(X, DEEP), tmp_path / "net.json")


def test_summary_terms_and_plot_follow_each_target():
    table = pd.DataFrame(X, columns=list("abcde"))
    Y = pd.DataFrame({"sum": table.a + 3 * table.b, "square": table.e**2})
    net = ActiveNeuronNet(WEAK, cv=2)
    for method in net.summary, net.plot, net.plot_network:
        with pytest.raises(NotFittedError):
            method()
    net.fit(table, Y)
    assert net.terms_ == [["a", "b"], ["e"]]
    np.testing.assert_allclose(net.feature_importances_, [1 / 8, 3 / 8, 0, 0, 1 / 2], atol=0.01)
    assert net.summary().startswith("ActiveNeuronNet for sum: depth 1, 2 of 5 inputs")
    assert net.summary().endswith("sum_1 reads a, b\nsquare_1 reads e")
    assert list(net.plot(output="square").lines[0].get_ydata()) == list(net.path_["square"])
    with pytest.raises(ValueError, match="cube"):
        net.plot(output="cube")
    plt.close("all")


def test_importances_stay_in_the_domain_of_a_neuron():
    skewed = np.exp(3 * X)
    net = ActiveNeuronNet(g.Multi(basis=g.Log()), max_layers=1).fit(skewed, 4 * X[:, 0] + X[:, 1])
    np.testing.assert_allclose(net.feature_importances_, [0.8, 0.2, 0, 0, 0], atol=0.02)


def test_with_no_time_a_net_makes_one_fit_for_each_track():
    class Counting(LinearRegression):
        def fit(self, X, y):
            sizes.append(len(X))
            return super().fit(X, y)

    sizes = []
    with pytest.warns(g.CutShortWarning):
        net = ActiveNeuronNet(Counting(), max_time=0).fit(X, DEEP)
    assert sizes == [320] * 5 + [400]
    assert "cut short" in net.summary()
    np.testing.assert_allclose(net.predict(X), LinearRegression().fit(X, DEEP).predict(X))
