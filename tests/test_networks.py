"""The polynomial networks: right against plain implementations, exact on laws, and safe outside the data."""

import io
from itertools import combinations, product
from pathlib import Path

import brute
import matplotlib.pyplot as plt
import numpy as np
import pytest
from exported import EXPORTS
from hypothesis import example, given, settings
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.feature_selection import RFE, SelectFromModel
from sklearn.metrics import mean_squared_error
from sklearn.model_selection import KFold
from sklearn.utils.estimator_checks import parametrize_with_checks

import gmdh_nb as g
from gmdh_nb import Gia, Gria, Mia, Ria
from gmdh_nb.data.inputs import read_table
from gmdh_nb.engine.criteria import as_criterion
from gmdh_nb.formula.expressions import variables_in
from gmdh_nb.networks import neurons, pair_choice
from gmdh_nb.networks.growth import Extent, Task, input_shares

seeds = st.integers(0, 2**32 - 1)
NETS = [Mia(), Ria(), Gia(), Gria(), Gria(orthogonal=True)]
every_net = pytest.mark.parametrize("net", NETS, ids=repr)


def curved(seed, n=80, m=5):
    rng = np.random.default_rng(seed)
    X = rng.uniform(-1, 2, size=(n, m))
    return X, np.sin(2 * X[:, 0]) * X[:, 1 % m] + np.exp(X[:, 2 % m]) - X[:, 3 % m] + 0.1 * rng.normal(size=n)


def neuron_terms(u, v):
    return np.c_[u, v, u * v, u * u, v * v]


@parametrize_with_checks([Mia(freedom=2, max_layers=2), Gia(freedom=2, max_layers=2), Gria(freedom=2, max_layers=3)])
def test_scikit_learn_contract(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    "name", [name for name in brute.SPLIT_CRITERIA if name != "coefficient_bias"] + ["press", "aic"]
)
@pytest.mark.parametrize("neuron, size", [("linear", 2), ("bilinear", 3), ("quadratic", 5)])
def test_the_first_layer_matches_brute_force(build, name, neuron, size):
    X, y = curved(0, 40)
    X[:, 4] = X[:, 4] > 0  # its square depends on it
    values = {
        (f"x{i}", f"x{j}"): brute.criterion(name, neuron_terms(X[:, i], X[:, j]), y, range(size), brute.halves(40))
        for i, j in combinations(range(5), 2)
    }
    top = Mia(neuron, criterion=name, cv=brute.cv_for(name, 40), max_layers=1).fit(X, y).top_
    assert dict(zip(map(tuple, top.terms), top.criterion)) == pytest.approx(values, rel=1e-6)


@pytest.mark.parametrize("name", ["regularity", "symmetric_bias", "coefficient_bias", "press", "bic"])
def test_an_active_neuron_finds_its_best_subset(build, name):
    X, y = curved(1, 40, 2)
    terms = neuron_terms(*((X - X.mean(axis=0)) / X.std(axis=0)).T)
    best = min(brute.criterion(name, terms, y, s, brute.halves(40)) for s in brute.subsets(5)[1:])
    assert Gia(criterion=name, cv=brute.cv_for(name, 40), max_layers=1).fit(X, y).path_.criterion[1] == pytest.approx(
        best
    )


def plain_network(X, y, splits, freedom, depth, relaxational):
    """The best pooled checking error of each layer, with a network of its own for each split."""

    def fitted(u, v, A, mask):
        D = np.ones((len(y), 1))
        for term in neuron_terms(u, v).T:
            if np.mean((term[A] - D[A] @ np.linalg.lstsq(D[A], term[A])[0]) ** 2) > mask:
                D = np.c_[D, term]
        return D @ np.linalg.lstsq(D[A], y[A])[0]

    inputs = [[(x - x.mean()) / x.std()] * len(splits) for x in X.T]
    signals, path, mask, seen = inputs, [], 1e-9, np.concatenate(splits[0])
    for layer in range(depth):
        neurons = []
        for us, vs in product(signals, inputs) if relaxational and layer else combinations(signals, 2):
            outputs = [fitted(u, v, A, mask) for u, v, (A, _) in zip(us, vs, splits)]
            errors = np.concatenate([(output - y)[B] for output, (_, B) in zip(outputs, splits)])
            neurons.append((np.mean(errors**2), outputs))
        neurons.sort(key=lambda neuron: neuron[0])
        distinct = list({round(error, 11): outputs for error, outputs in neurons}.values())[:freedom]
        signals = [[(s - y.mean()) / np.sqrt(np.mean((s - y.mean()) ** 2)) for s in outputs] for outputs in distinct]
        path.append(neurons[0][0])
        mask = 0.1 * np.mean((distinct[0][0] - y)[seen] ** 2) / y.var()
    return path, distinct[0][0]


@pytest.mark.parametrize("Net", [Mia, Ria])
@pytest.mark.parametrize("seed, n_splits", [(0, 1), (1, 1), (2, 2), (3, 3)])
def test_deep_layers_match_a_plain_implementation(Net, seed, n_splits):
    X, y = curved(seed)
    splits = list(KFold(3).split(X))[:n_splits]
    path, output = plain_network(X, y, splits, 4, 3, Net is Ria)
    net = Net(freedom=4, n_layers=3, cv=splits, refit=n_splits > 1).fit(X, y)
    np.testing.assert_allclose(net.path_.criterion, path, rtol=1e-5)
    if n_splits == 1:
        np.testing.assert_allclose(net.predict(X), output, atol=1e-5)


@given(seed=seeds)
def test_gria_matches_relaxation_on_the_rows(seed):
    X, y = brute.noisy_table(seed, 60)
    ((A, B),), model, path = brute.halves(60), np.zeros(60), []
    for _ in range(4):
        designs = [np.c_[np.ones(60), model, x] for x in X.T]
        outputs = [D @ np.linalg.lstsq(D[A], y[A], rcond=1e-10)[0] for D in designs]
        model = min(outputs, key=lambda output: np.mean((output - y)[B] ** 2))
        path.append(np.mean((model - y)[B] ** 2))
    net = Gria(1, freedom=1, n_layers=4, cv=[(A, B)], refit=False).fit(X, y)
    np.testing.assert_allclose(net.path_.criterion, path)
    np.testing.assert_allclose(net.predict(X), model, atol=1e-7)


def test_orthogonalised_steps_are_least_squares():
    X, y = brute.noisy_table(0)
    net, multi = Gria(1, orthogonal=True, freedom=3).fit(X, y), g.Multi(freedom=3, patience=0).fit(X, y)
    np.testing.assert_allclose(net.predict(X), multi.predict(X))


@every_net
def test_a_users_function_and_pairs_of_criteria(net):
    X, y = curved(2, m=3)

    def path(criterion):
        return clone(net).set_params(criterion=criterion, cv="halves", freedom=2, n_layers=2).fit(X, y).path_.criterion

    expected = path("regularity")
    for same in (
        mean_squared_error,
        g.ParallelPair("regularity", "bias", 1),
        g.SequentialPair("regularity", "regularity"),
    ):
        np.testing.assert_allclose(path(same), expected, rtol=1e-6)
    assert path(g.SequentialPair("regularity", "symmetric_bias"))[1] < expected[1]


@every_net
@pytest.mark.parametrize("criterion", [None, "regularity"])
@pytest.mark.parametrize("law", [lambda X: (X[:, 0] + X[:, 3]) ** 2, lambda X: X[:, 0] ** 2 + 10 * X[:, 1] ** 2 + 80])
@settings(max_examples=4)
@given(seed=seeds, n=st.sampled_from([40, 200]), low=st.sampled_from([-5, 0]))
def test_quadratic_laws_are_exact_at_ten_times_the_range(net, criterion, law, seed, n, low):
    X = np.random.default_rng(seed).uniform(low, 5, size=(n, 5))
    net = clone(net).set_params(criterion=criterion).fit(X, law(X))
    assert len(net.terms_) == 2
    assert net.n_layers_ == len(net.path_) == 1
    np.testing.assert_allclose(net.predict(X), law(X), atol=1e-8)
    np.testing.assert_allclose(net.predict(10 * X), law(10 * X), atol=1e-8, rtol=1e-10)


@every_net
@settings(max_examples=3)
@given(seed=seeds)
def test_guarded_networks_grow_only_linearly(net, seed):
    X, y = curved(seed)
    net = clone(net).set_params(n_layers=8).fit(X, y)
    assert np.abs(net.predict(10 * X)).max() < 10 * np.ptp(y)  # about 5 times, and rarely over 7
    near, middle, far = (net.predict(factor * X[:10]) for factor in (1e9, 2e9, 3e9))
    np.testing.assert_allclose(far - middle, middle - near, rtol=1e-5, atol=1e-3)


@pytest.mark.parametrize("net", [Gia(), Mia(neuron="linear"), Ria(neuron="linear")], ids=repr)
def test_an_intercept_that_is_only_rounding_is_not_written(net):
    X, y = g.load_diabetes()
    formula = clone(net).fit(X, y - y.mean()).formula_
    sums = [expr[1:] for _, expr in formula.steps if expr[0] == "add"]
    intercepts = [[term for term in terms if isinstance(term, float)] for terms in sums]
    assert [] in intercepts
    assert all(abs(value) > 1e-6 for values in intercepts for value in values)


@pytest.mark.parametrize("unit", [1e-15, 1, 1e15])
def test_a_small_real_intercept_is_kept_in_any_units(unit):
    X, y = curved(0)
    y = unit * (y - y.mean() + 1e-8)
    predicted = Mia(neuron="linear", n_layers=2).fit(X, y).predict(X)
    assert predicted.mean() / unit == pytest.approx(1e-8, rel=1e-4)


@pytest.mark.parametrize("Net", [Mia, Gia])
def test_deep_networks_on_one_split_stay_tame_on_new_rows(Net):
    for seed in range(20):
        (X, y), (new, truth) = curved(seed), curved(seed + 99)
        assert np.abs(Net(criterion="regularity").fit(X, y).predict(new) - truth).max() < 3 * y.std()


def test_guards_change_nothing_inside_the_data_and_can_be_switched_off():
    X, y = curved(0)
    guarded, bare = (Mia(n_layers=4, guard=guard).fit(X, y) for guard in (True, False))
    np.testing.assert_allclose(guarded.predict(X), bare.predict(X))
    assert "clip" not in str(bare.formula_)
    assert np.abs(bare.predict(10 * X)).max() > 100 * np.abs(guarded.predict(10 * X)).max()


@pytest.mark.parametrize("export", EXPORTS[:3])
@pytest.mark.parametrize("net", [Mia(freedom=6), Ria(), Gia(freedom=4), Gria()], ids=repr)
def test_exports_of_thirty_layers(export, net, tmp_path):
    X, y = curved(3, 300, 8)
    net.set_params(n_layers=30).fit(X, y)
    assert net.n_layers_ == 30
    assert len(net.formula_.to_code("python")) < 30 * 6 * 500
    new = np.r_[X[:20], 3 * X[:20]]
    if isinstance(net, Ria):
        with pytest.raises(ValueError, match="inline=False"):
            net.formula_.sympy()
    np.testing.assert_allclose(export(net.formula_, new, tmp_path), net.predict(new), rtol=0, atol=1e-9 * y.std())


@every_net
def test_sympy_and_pruning(net, tmp_path):
    X, y = curved(3, 100, 8)
    formula = clone(net).fit(X, y).formula_
    np.testing.assert_allclose(EXPORTS[3](formula, 2 * X, tmp_path), formula(2 * X), atol=1e-9)
    read = {j for _, expr in formula.steps for j in variables_in(expr)}
    assert read >= set(range(8, 8 + len(formula.steps) - 1))


@every_net
@pytest.mark.parametrize("criterion", [None, "regularity"])
@settings(max_examples=3)
@given(seed=seeds)
@example(seed=4_294_967_294)  # has two neurons that are nearly, but not quite, the same function
def test_units_origins_order_and_repeats_change_nothing(net, criterion, seed):
    X, y = curved(seed)
    net, rng = clone(net).set_params(criterion=criterion), np.random.default_rng(seed)
    weights = rng.integers(0, 3, size=len(y))
    expected, rows = net.fit(X, y, weights).predict(X), rng.permutation(np.repeat(np.arange(len(y)), weights))
    moved = np.c_[X * [1, 1e9, 1, 1e-9, 1] + [1e9, 0, 0, 0, 0], np.ones(len(y)), X[:, 2]]
    np.testing.assert_allclose(net.fit(moved[rows], y[rows]).predict(moved), expected, atol=1e-5 * y.std())


@every_net
@pytest.mark.parametrize("criterion", [None, "regularity", "press"])
@pytest.mark.parametrize("n, m", [(60, 1), (60, 2), (11, 3), (5, 2)])
def test_small_tables(net, criterion, n, m):
    X = np.random.default_rng(0).uniform(1, 2, size=(n, m))
    y = 3 * X[:, 0] + 0.01 * np.sin(np.arange(n))
    net = clone(net).set_params(criterion=criterion)
    assert net.fit(X, y).score(X, y) > 0.99
    assert net.fit(X, np.full(n, 0.1)).predict(X) == pytest.approx(0.1)
    assert net.fit(np.ones((n, m)), y).predict(X) == pytest.approx(y.mean())
    assert "depth 0" in net.summary()


@every_net
def test_two_thousand_inputs_on_fifty_rows(net):
    X = np.random.default_rng(0).normal(size=(250, 2000))
    y = 3 * X[:, 1500] - 2 * X[:, 7] + 0.3 * np.random.default_rng(1).normal(size=250)
    net = clone(net).set_params(freedom=4).fit(X[:50], y[:50])
    assert {"x7", "x1500"} <= set(net.terms_)
    assert net.score(X[50:], y[50:]) > 0.95


@pytest.mark.parametrize("n_rows", [3, 23, 2061])  # below a vector, an odd number of them, and over two chunks
@pytest.mark.parametrize("weighted", [False, True])
def test_the_kernels_match_plain_sums_and_outputs(build, n_rows, weighted):
    rng = np.random.default_rng(0)
    signals = rng.normal(size=(3, n_rows))
    y = rng.normal(size=n_rows)
    weights = rng.random(n_rows) if weighted else np.ones(n_rows)
    track = neurons.Track(signals, y, weights if weighted else None, n_rows)
    pairs = np.array([[0, 2], [2, 2]])
    u, v = signals[pairs.T]
    expected = [(y**c * u**a * v**b)[:, 1:] @ weights[1:] for c, a, b in neurons._KINDS]
    np.testing.assert_allclose(neurons.pair_moments(track, signals, pairs, [range(1, n_rows)])[0], expected, rtol=1e-10)

    coefficients = np.array([rng.normal(size=6), np.full(6, 1e-14)])
    values, scaled = neurons.unit_outputs(signals, pairs, coefficients, track.weights)
    plain = coefficients[0, 0] + neuron_terms(u[0], v[0]) @ coefficients[0, 1:]
    size = np.sqrt(np.average(plain**2, weights=weights))
    np.testing.assert_allclose(values, [plain / size, 0 * y], atol=1e-12)
    np.testing.assert_allclose(scaled, [coefficients[0] / size, np.zeros(6)])


@pytest.mark.parametrize(
    "net",
    [
        Mia(cv="tail"),
        Gia(cv=3, shrinkage=40),
        Ria(criterion="delta2"),
        Mia(criterion=g.SequentialPair("regularity", "bias")),
    ],
    ids=repr,
)
@pytest.mark.parametrize("signal", [0, 1])
def test_bounds_spare_fits_and_change_nothing(net, signal, monkeypatch):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(300, 30))
    X[:, 3] = X[:, 3] > 2  # rare, and its square depends on it
    X[:, 4] = X[:, 0] + 1e-5 * X[:, 4]
    y = signal * (X[:, 0] * X[:, 1] + X[:, 2] + 3 * X[:, 3] + X[:, 5]) + 0.3 * rng.normal(size=300)
    weights = rng.integers(1, 3, 300)
    net = clone(net).set_params(freedom=4, n_layers=2)
    expected = clone(net).fit(X, y, weights)

    def counted(checked, places, *others):
        shares.append(len(places) / len(checked.pairs))
        return values(checked, places, *others)

    shares = []
    values = neurons.Checked.values
    monkeypatch.setattr(neurons.Checked, "values", counted)
    monkeypatch.setattr(pair_choice, "_LEAST_BOUNDED_WORK", 0)
    net.fit(X, y, weights)
    assert (net.formula_, net.growths_) == (expected.formula_, expected.growths_)
    assert shares
    if signal:
        assert max(shares) < 0.5


def test_repeats_of_a_column_are_set_aside_in_any_units():
    X, y = curved(0)
    near = X[:, 1] + 1e-9 * X[:, 2]
    table = read_table(np.c_[X[:, :2], 1e6 - 1e-3 * X[:, 0], near, np.full(80, 0.1), 1e200 * X[:, 1]], y)
    assert Task(table, y, [], as_criterion(None)).columns == [0, 1, 3]


def test_the_ends_of_the_floating_point_range():
    X, y = curved(0)
    np.testing.assert_allclose(Mia().fit(1e-310 * X, y).predict(1e-310 * X), Mia().fit(X, y).predict(X), atol=1e-9)
    with pytest.raises(ValueError, match="'x1' is not finite"):
        Mia().fit((X - 0.5) * [1, 1e308, 1, 1, 1], y)


def test_workers_change_nothing():
    X, y = curved(0, 30, 300)
    assert Gia(n_jobs=1, max_layers=3).fit(X, y).formula_ == Gia(n_jobs=3, max_layers=3).fit(X, y).formula_


def test_gia_contains_mia_and_ria():
    X, y = curved(0)
    for Net, pairs in (Mia, "neurons"), (Ria, "inputs"):
        assert Gia("bilinear", pairs=pairs).fit(X, y).formula_ == Net("bilinear").fit(X, y).formula_


def test_relaxation_cures_the_multilayerness_error():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(200, 8))
    y = X @ np.linspace(2, 0.6, 8) + 0.1 * rng.normal(size=200)
    assert len(Mia("linear", freedom=3).fit(X, y).terms_) < 8
    assert Ria("linear", freedom=3).fit(X, y).score(X, y) > g.Combi().fit(X, y).score(X, y) - 1e-4


def test_inputs_that_tie_by_symmetry_all_survive():
    X = np.array(list(product([-1.0, 0, 1], repeat=4)))
    assert Mia().fit(X, X.sum(axis=1)).score(X, X.sum(axis=1)) == pytest.approx(1)


@every_net
def test_several_outputs_and_plots(net):
    X, y = g.load_ozone()
    X = X.rename(columns={"wind": "$z1", "temp": "z0"})
    Y = X[["solar"]].assign(ozone=y)
    both = clone(net).fit(X.drop(columns="solar"), Y)
    for k, name in enumerate(Y):
        alone = clone(net).fit(X.drop(columns="solar"), Y[name])
        np.testing.assert_allclose(both.predict(X.drop(columns="solar"))[:, k], alone.predict(X.drop(columns="solar")))
    assert list(both.plot(output="ozone").lines[0].get_ydata()) == list(alone.path_.criterion)
    ax = both.plot_network(output=1)
    assert {text.get_text() for text in ax.texts} >= {*alone.terms_, "ozone"}
    ax.figure.savefig(io.BytesIO())
    plt.close("all")


@pytest.mark.parametrize(
    "options", [{"neuron": "cubic"}, {"pairs": "all"}, {"freedom": 0}, {"n_layers": 0}, {"shrinkage": -1}]
)
def test_a_bad_parameter_is_named(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        Gia(**options).fit(*curved(0))


with_importances = pytest.mark.parametrize(
    "net",
    [*NETS, g.HybridNet("polynomial"), g.FuzzyGMDH(), g.ActiveNeuronNet(g.Multi(degree=2), cv=2, freedom=0)],
    ids=repr,
)


@pytest.mark.parametrize("net", [Ria("linear"), Gria(1)], ids=repr)
def test_a_linear_networks_importances_are_coefficients_times_spreads(net):
    rng = np.random.default_rng(0)
    X = rng.lognormal(size=(90, 4)) * [1, 1e6, 1e-3, 1] + [0, 0, 5, 0]
    X[:, 3] = 7
    weights = rng.integers(1, 4, 90)
    net.fit(X, X @ [3, -1e-6, 2e3, 0] + rng.normal(size=90), weights)
    spreads = np.repeat(X, weights, axis=0).std(axis=0)
    effects = np.abs(net.predict(X[:1] + np.diag(spreads)) - net.predict(X[:1]))
    np.testing.assert_allclose(net.feature_importances_, effects / effects.sum(), atol=1e-9)


@with_importances
def test_selectors_keep_the_columns_that_matter(net):
    rng = np.random.default_rng(0)
    X = np.c_[np.ones(150), rng.normal(size=(150, 5))]
    y = 2 * X[:, 2] * X[:, 5] + 0.1 * rng.normal(size=150)  # neither input has an effect alone
    with pytest.raises(NotFittedError):
        _ = clone(net).feature_importances_
    selector = SelectFromModel(net).fit(X, y)
    shares = selector.estimator_.feature_importances_
    assert shares.sum() == pytest.approx(1)
    assert shares[[2, 5]] == pytest.approx(0.5, abs=0.1)
    assert [f"x{j}" for j in np.flatnonzero(shares)] == selector.estimator_.terms_
    assert list(selector.get_support(indices=True)) == [2, 5]
    assert list(RFE(net, n_features_to_select=2, step=2).fit(X, y).get_support(indices=True)) == [2, 5]


def test_targets_count_equally_in_the_importances():
    X, _ = curved(0)
    Y = np.c_[1e6 * X[:, 0], X[:, 3] ** 2]
    np.testing.assert_allclose(Mia().fit(X, Y).feature_importances_, [0.5, 0, 0, 0.5, 0], atol=1e-9)
    assert not Mia().fit(X, np.ones(len(X))).feature_importances_.any()


def test_inputs_share_equally_in_a_formula_that_overflows_on_the_made_up_rows():
    formula = g.Formula(("a", "b", "c"), (("y", ("exp", ("add", ("var", 0), ("var", 2)))),))
    extents = [Extent(0, mean=0, spread=1000), Extent(2, mean=0, spread=1)]
    assert list(input_shares(formula.run, [0, 2], extents, 3)) == [0.5, 0, 0.5]


@pytest.mark.parametrize("name", ["mia", "ria", "gia", "gria", "hybridnet", "fuzzygmdh", "active"])
def test_an_old_file_gives_equal_shares_to_the_inputs_in_its_formula(name):
    net = g.load(Path(__file__).parent / "fixtures" / f"{name}-1.model.json")
    read = {j for _, expr in net.formula_.steps for j in variables_in(expr)}
    used = np.isin(range(net.n_features_in_), list(read))
    np.testing.assert_allclose(net.feature_importances_, used / used.sum())
    assert type(net).__name__ in net.summary()
