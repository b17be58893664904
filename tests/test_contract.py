"""What every estimator promises, whatever its family."""

import _thread
import io
import pickle
import signal
import threading
import warnings
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import polars as pl
import pytest
from exported import EXPORTS
from scipy import sparse
from sklearn.base import BaseEstimator, clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MaxAbsScaler

import gmdh_nb as g
from benchmarks.catalogue import CASES, TABLE_CASES

pytestmark = pytest.mark.filterwarnings("ignore::gmdh_nb.PlanWarning")
each = pytest.mark.parametrize("case", CASES, ids=repr)
each_table = pytest.mark.parametrize("case", TABLE_CASES, ids=repr)
N, NAMES = 70, ["lambda", "a b", "50% $x_{$", "=cmd", '"); import os */', "<script>\n\\"]


def outcome(case, data, **options):
    return np.asarray(case.use(case.fit(clone(case.model).set_params(**options), *data), *data))


@cache
def fitted(name):
    [case] = [case for case in CASES if repr(case) == name]
    data = tuple(part.astype(float) for part in case.data(N))
    model = case.fit(clone(case.model), *data)
    return model, data, np.asarray(case.use(model, *data))


def test_the_catalogue_has_every_estimator():
    classes = [getattr(g, name) for name in g.__all__ if isinstance(getattr(g, name), type)]
    assert {type(case.model) for case in CASES} == {cls for cls in classes if issubclass(cls, BaseEstimator)}


@each
def test_copies(case, tmp_path):
    model, data, expected = fitted(repr(case))
    g.save(model, tmp_path / "m.json")
    for copy in pickle.loads(pickle.dumps(model)), g.load(tmp_path / "m.json"):
        np.testing.assert_array_equal(case.use(copy, *data), expected)
        assert vars(copy).keys() == vars(model).keys() and repr(copy) == repr(model)
        assert copy.summary() == model.summary()
    for call in lambda blank: case.use(blank, *data), type(model).summary, type(model).plot:
        with pytest.raises(NotFittedError):
            call(clone(model))


TABLES = {repr(case) for case in TABLE_CASES}
SUMS = {"Combi", "Multi", "Elimination", "CombiGA", "LawFinder", "PowerLaw", "GMDHRegressor", "GMDHClassifier"}
NETWORKS = {"Mia", "Ria", "Gia", "Gria", "HybridNet", "FuzzyGMDH", "ActiveNeuronNet"}
HAVE = {
    "formula_": SUMS | NETWORKS | {"DynamicsFinder", "ProcessApproximator", "HarmonicForecaster"},
    "terms_": SUMS | NETWORKS,
    "coefficients_": SUMS,
    "intercept_": SUMS,
    "path_": SUMS - {"PowerLaw", "GMDHClassifier"} | NETWORKS | {"OCC"},
    "feature_importances_": TABLES - {"OCC", "ClusterPerceptron"},
}


@each
def test_one_name_means_one_thing(case):
    model, data, _ = fitted(repr(case))
    found = {name: getattr(model, name) for name, owners in HAVE.items() if repr(case) in owners}
    if "formula_" in found:
        assert isinstance(found["formula_"], g.Formula)
    if "coefficients_" in found:
        assert list(found["coefficients_"].index) == found["terms_"] and np.isfinite(found["intercept_"]).all()
    if "path_" in found:
        assert isinstance(found["path_"], pd.DataFrame) and len(found["path_"])
    if "feature_importances_" in found:
        shares = found["feature_importances_"]
        assert shares.shape == data[0].shape[1:] and shares.sum() == pytest.approx(1)
        assert shares[:3].sum() > 0.5 and shares.min() >= 0  # the target rests on the first three inputs
    _, ax = plt.subplots()
    assert model.plot(ax=ax) is ax and (ax.has_data() or ax.texts)
    plt.close("all")


QUICK = {"NormativeForecaster", "PredictiveController", "ProcessApproximator"}  # their fits are bounded, and short


@pytest.mark.parametrize("case", [case for case in CASES if repr(case) not in QUICK], ids=repr)
def test_max_time_gives_a_usable_model_and_says_if_it_was_cut_short(case):
    _, data, expected = fitted(repr(case))
    with warnings.catch_warnings(record=True, action="always") as caught:
        model = case.fit(clone(case.model).set_params(max_time=0), *data)
    assert sum(warning.category is g.CutShortWarning for warning in caught) == model.cut_short_
    result = np.asarray(case.use(model, *data))
    assert result.shape == expected.shape and not np.isnan(result).any()
    if not model.cut_short_:
        np.testing.assert_array_equal(result, expected)
    with pytest.raises(ValueError, match="max_time"):
        case.fit(model.set_params(max_time=-1), *data)


@pytest.mark.parametrize(
    "case", [case for case in CASES if repr(case) in ("OCC", "ClusterPerceptron", "Mia", "GMDHRegressor")], ids=repr
)
def test_a_constant_column_that_rounds_badly_changes_nothing(case):
    X, *rest = case.data(900)
    constants = np.tile([-0.0236, 1 / 3, 1e5 / 7], (900, 1))
    np.testing.assert_allclose(outcome(case, (np.c_[X, constants], *rest)), outcome(case, (X, *rest)), atol=1e-8)


@each_table
@pytest.mark.parametrize("form", [sparse.csr_array, lambda X: pl.from_numpy(X, orient="row")], ids=["sparse", "polars"])
def test_sparse_matrices_and_polars_frames_agree(case, form):
    _, (X, *rest), expected = fitted(repr(case))
    np.testing.assert_allclose(outcome(case, (form(X), *map(pl.Series, rest))), expected, rtol=1e-8, atol=1e-10)


def strided(array):
    return np.repeat(array[::-1].astype(float), 2, axis=-1)[..., ::2][::-1]


@each
@pytest.mark.parametrize("form", [np.int32, np.float32, strided, lambda a: np.asfortranarray(a, float)], ids="ifsF")
def test_dtypes_and_layouts_agree_and_inputs_are_not_written(case, form):
    data = tuple(map(form, case.data(N)))
    for part in data:
        part.flags.writeable = False
    np.testing.assert_allclose(outcome(case, data), fitted(repr(case))[2], rtol=1e-6, atol=1e-6)


@each
def test_fits_in_threads_agree_and_leave_their_inputs_alone(case):
    _, data, expected = fitted(repr(case))
    shared = tuple(part.copy() for part in data)
    with ThreadPoolExecutor(3) as pool:
        for result in pool.map(lambda _: outcome(case, shared), range(3)):
            np.testing.assert_array_equal(result, expected)
    np.testing.assert_equal(shared, data)


@pytest.mark.parametrize("case", [case for case in CASES if "n_jobs" in case.model.get_params()], ids=repr)
def test_any_number_of_jobs(case):
    _, data, expected = fitted(repr(case))
    for n_jobs in 1, 3:
        np.testing.assert_array_equal(outcome(case, data, n_jobs=n_jobs), expected)


@each
def test_ctrl_c_stops_a_fit_and_the_estimator_can_be_fitted_again(case):
    (_, data, expected), model, long = fitted(repr(case)), clone(case.model), case.data(3000)
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job starts with it ignored
    with pytest.raises(KeyboardInterrupt):
        threading.Timer(0.02, _thread.interrupt_main).start()
        for _ in range(1000):
            case.fit(model, *long)
    np.testing.assert_array_equal(case.use(case.fit(model, *data), *data), expected)


SIZES = "max_terms", "max_layers", "max_clusters"


@each_table
def test_pipelines_and_grid_searches(case):
    _, data, _ = fitted(repr(case))
    name = repr(case).lower()
    parameter = next(each for each in SIZES if each in case.model.get_params())
    scoring = (lambda pipe, X: pipe[-1].n_clusters_) if name == "occ" else None
    pipeline = make_pipeline(MaxAbsScaler(), case.model)
    search = GridSearchCV(pipeline, {f"{name}__{parameter}": [2]}, cv=2, scoring=scoring, error_score="raise").fit(
        *data
    )
    assert search.best_score_ > 0.4 and len(search.predict(data[0])) == N
    assert getattr(search.best_estimator_[-1], parameter) == 2


@pytest.mark.parametrize("case", [case for case in CASES if case.model.get_params().get("controls") is None], ids=repr)
def test_awkward_names_in_exports_summaries_and_plots(case, tmp_path):
    (_, (first, *rest), expected), model = fitted(repr(case)), clone(case.model)
    if repr(case) == "FieldExtrapolator":
        pytest.skip("a grid has no names")
    named = pd.DataFrame(first, columns=NAMES[: first.shape[1]]) if first.ndim == 2 else pd.Series(first, name=NAMES[2])
    case.fit(model, named, *rest)
    data = first if repr(case) == "DynamicsFinder" else named, *rest
    np.testing.assert_allclose(np.ravel(case.use(model, *data)), expected.ravel(), rtol=1e-6, atol=1e-6)
    assert repr(case) in model.summary()
    model.plot().figure.savefig(io.BytesIO(), format="raw", dpi=20)
    plt.close("all")
    formulas = [model.formula_] if repr(case) in HAVE["formula_"] else []
    for formula in formulas + list(model.equations_.values() if repr(case) in ("OSA", "VectorForecaster") else []):
        X = np.resize(first, (9, len(formula.inputs))) if case not in TABLE_CASES else first[:9]
        for export in EXPORTS if formula.inputs else []:
            np.testing.assert_allclose(export(formula, X, tmp_path), formula(X), rtol=1e-8, atol=1e-9)
