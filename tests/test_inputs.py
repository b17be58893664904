"""Data as users hold it gives the clean result, or an error that names the cause."""

from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import KFold
from sklearn.utils.estimator_checks import parametrize_with_checks

import gmdh_nb as g
from gmdh_nb import Combi, Multi

X, y = g.load_cement()
CLEAN = Combi().fit(X, y)


def passes_a_cv(model):
    if model.criterion != "press":
        return {}
    return {f"check_sample_weight_equivalence_on_{kind}_data": "it sets a cv" for kind in ("dense", "sparse")}


@parametrize_with_checks(
    [Combi(max_terms=6), Multi(), Combi(criterion="press", max_terms=3)], expected_failed_checks=passes_a_cv
)
def test_scikit_learn_contract(estimator, check):
    check(estimator)


@pytest.mark.parametrize("dtype", ["int8", "uint8", "float32", "Int64", "Float64", object, ">f8", "Sparse[int]"])
def test_dtypes(dtype):
    table = X.to_numpy().astype(dtype) if dtype == ">f8" else X.astype(dtype)
    np.testing.assert_array_equal(Combi(degree=2).fit(table, y).coefficients_, Combi(degree=2).fit(X, y).coefficients_)


@pytest.mark.parametrize("library", [pl.from_pandas, pa.Table.from_pandas], ids=["polars", "arrow"])
def test_other_libraries_frames_with_labels_and_gaps(library):
    weather, ozone = g.load_ozone(complete=False)
    weather = weather[ozone.notna()].reset_index(drop=True)
    weather["month"] = weather.month.astype(str).astype("category")  # as text, these would be refused
    weather["hot"] = (weather.temp > 80).astype("boolean").mask(weather.day == 7)
    weather["sky"] = pd.cut(weather.solar, 2, labels=["grey", "blue"]).astype(object)
    expected = g.GMDHRegressor().fit(weather, ozone.dropna().to_numpy())
    model = g.GMDHRegressor().fit(library(weather), pl.Series(ozone.dropna().to_numpy()))
    assert model.formula_ == expected.formula_
    np.testing.assert_array_equal(model.predict(library(weather)), expected.predict(weather))


def test_what_polars_holds_is_named_in_errors():
    frame = pl.from_pandas(X)
    with pytest.raises(TypeError, match="lazy"):
        Combi().fit(frame.lazy(), y)
    with pytest.raises(ValueError, match="'x3' has missing"):
        Combi().fit(frame.with_columns(pl.col("x3").replace(6, None)), y)
    with pytest.raises(ValueError, match="'x3' holds dates"):
        Combi().fit(frame.with_columns(pl.col("x3").cast(pl.Int64).cast(pl.Datetime(time_zone="UTC"))), y)
    with pytest.raises(ValueError, match="another order"):
        CLEAN.predict(frame[["x2", "x1", "x3", "x4"]])


def test_a_sparse_matrix_too_large_to_fill_is_refused():
    with pytest.raises(ValueError, match=r"80\.0 GB"):
        Combi().fit(sparse.csr_array((100_000, 100_000)), np.zeros(100_000))


@given(n=st.integers(1, 300), m=st.integers(1, 20), order=st.sampled_from("CF"), step=st.sampled_from([1, -1, 2]))
@settings(max_examples=40)
def test_a_linear_formula_equals_numpy_and_sees_a_gap_in_an_unused_column(build, n, m, order, step):
    rng = np.random.default_rng(n)
    rows = np.asarray(rng.normal(size=(n, m + 1)), order=order)[::step]
    slopes = rng.normal(size=m)
    terms = [("mul", slope, ("var", j)) for j, slope in enumerate(slopes.tolist())]
    formula = g.Formula(tuple(f"x{j}" for j in range(m + 1)), (("y", ("add", 2.5, *terms)),))
    np.testing.assert_allclose(formula(rows), 2.5 + rows[:, :m] @ slopes, atol=1e-13)
    rows[rng.integers(len(rows)), m] = rng.choice([np.nan, np.inf])
    with pytest.raises(ValueError, match=f"'x{m}' has"):
        formula(rows)


def test_a_long_linear_table_in_both_layouts(build):
    rows = np.random.default_rng(0).normal(size=(40_003, 4))
    for layout in rows, np.asfortranarray(rows):
        np.testing.assert_allclose(CLEAN.predict(layout), CLEAN.intercept_ + rows[:, :2] @ CLEAN.coefficients_, 1e-14)


def test_other_containers():
    frozen = np.asfortranarray(X, float)[::-1]
    frozen.flags.writeable = False
    for table, target in (X.to_numpy().tolist(), list(y)), (X.map(Decimal), y), (frozen, y.to_numpy()[::-1]):
        np.testing.assert_allclose(Combi().fit(table, target).coefficients_, CLEAN.coefficients_)


@pytest.mark.parametrize(
    "column, cause",
    [
        (X.x3.where(X.index != 2), "NaN.*position 2.*Fill"),
        (X.x3.astype("Int64").where(X.index != 2), "NaN"),
        (X.x3.astype(object).where(X.index != 2, None), "NaN"),
        (X.x3.replace(6, np.inf), "infinity"),
        (X.x3.astype(str), "text.*to_numeric"),
        (X.x3.astype(object).where(X.index != 2, "n/a"), "text"),
        (X.x3.astype("category"), "categories.*get_dummies"),
        (pd.date_range("2020", periods=13), "dates.*Convert"),
        (pd.date_range("2020", periods=13, tz="UTC"), "dates"),
        (pd.date_range("2020", periods=13).date, "dates"),
        (pd.to_timedelta(X.x3, unit="s"), "durations"),
        (X.x3 * 1j, "complex"),
    ],
)
def test_a_bad_column_is_named(column, cause):
    for call in (lambda table: Combi().fit(table, y), CLEAN.predict, lambda table: Combi().fit(X, table.x3)):
        with pytest.raises(ValueError, match=f"'x3'.*{cause}"):
            call(X.assign(x3=column))


def test_bad_cells_of_arrays_and_lists_are_named():
    rows = X.to_numpy().tolist()
    rows[4][2] = "six"
    with pytest.raises(ValueError, match=r"'x2' holds text"):
        Combi().fit(rows, y)
    with pytest.raises(ValueError, match=r"'x1' has missing"):
        Combi().fit(np.ma.masked_equal(X.to_numpy(), 26), y)
    with pytest.raises(ValueError, match=r"'y' has missing"):
        Combi().fit(X, np.ma.masked_equal(y.to_numpy(), 78.5))


@pytest.mark.parametrize(
    "table, message",
    [
        (X.drop(columns="x2"), r"\['x2'\] are missing.*Pass"),
        (X.assign(extra=1), r"\['extra'\] were not seen"),
        (X[["x2", "x1", "x3", "x4"]], "'x2' stands where 'x1' should.*Pass"),
        (X.rename(columns={"x2": "x1"}), "'x1' occurs more than once.*Rename"),
        (X.to_numpy()[:, :3], "3 features"),
    ],
)
def test_columns_at_predict(table, message):
    with pytest.raises(ValueError, match=message):
        CLEAN.predict(table)


def test_numbered_columns_are_checked_too():
    table = pd.DataFrame(X.to_numpy())
    with pytest.raises(ValueError, match="another order"):
        Combi().fit(table, y).predict(table[[1, 0, 2, 3]])


def test_rows_sorted_apart_are_refused():
    with pytest.raises(ValueError, match="different orders"):
        Combi().fit(X.sort_values("x1"), y)


@pytest.mark.parametrize(
    "options, message",
    [
        ({"degree": 0}, "degree"),
        ({"degree": 1.5}, "degree"),
        ({"degree": 2, "basis": g.Log()}, "not both"),
        ({"degree": 60}, "over 50,000 terms"),
        ({"basis": "log"}, "basis must be"),
        ({"criterion": "regular"}, "one of"),
        ({"cv": "thirds"}, "one of"),
        ({"cv": [([0, 1], [13])]}, "positions among the 13 rows"),
        ({"cv": [([0.5, 1], [2])]}, "positions"),
        ({"cv": [(range(13), [])]}, "none to check"),
        ({"cv": 3, "refit": False}, "3 splits"),
        ({"keep": ["x1*x9"]}, "not a term"),
        ({"keep": ["x1", "x2"], "max_terms": 1}, "no room"),
        ({"max_terms": -1}, "max_terms"),
        ({"n_jobs": 0}, "n_jobs"),
    ],
)
@pytest.mark.parametrize("Model", [Combi, Multi])
def test_a_bad_parameter_is_named_and_the_old_model_survives(Model, options, message):
    model = Model().fit(X, y)
    with pytest.raises((ValueError, TypeError), match=message):
        model.set_params(**options).fit(X, -y)
    np.testing.assert_allclose(model.predict(X), CLEAN.predict(X))


@pytest.mark.parametrize("weights", [-np.ones(13), np.zeros(13), np.ones(12), np.full(13, np.nan)])
def test_bad_weights(weights):
    with pytest.raises(ValueError, match="sample_weight"):
        Combi().fit(X, y, weights)


def test_a_split_counts_rows_of_zero_weight_and_may_be_a_generator_or_masks():
    weights = np.r_[0, np.ones(12)]
    masks = [(np.isin(range(13), fit), np.isin(range(13), check)) for fit, check in KFold(3).split(X)]
    expected = Combi(cv=[(fit[1:], check[1:]) for fit, check in masks]).fit(X[1:], y[1:]).path_
    for cv in 3, KFold(3).split(X):
        assert Combi(cv=cv).fit(X, y, weights).path_.equals(expected)


def test_a_term_that_overflows_is_named():
    with pytest.raises(ValueError, match=r"'x2\^2' is not finite"):
        Combi(degree=2).fit(X.assign(x2=X.x2 * 1e200), y)


def test_attributes_need_a_fit():
    with pytest.raises(NotFittedError):
        Combi().summary()
    assert not hasattr(Combi(), "terms_")
