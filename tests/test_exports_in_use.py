"""Exports, given the cells and frames that users really have."""

import re
import subprocess

import formulas
import numpy as np
import pandas as pd
import pytest
from exported import c, python
from schedula import EMPTY

import gmdh_nb as g
from gmdh_nb.formula.expressions import var

rng = np.random.default_rng(0)
X = pd.DataFrame(
    {"on": rng.random(200) < 0.5, "dose": rng.uniform(0, 9, 200), "site": rng.choice(["Old Mill", "Quay"], 200)}
)
y = 6 * X.on + X.dose * (1 + X.on) + 4 * (X.site == "Quay") + rng.normal(size=200)


def spreadsheet(formula, row):
    """The last cell's value, by the `formulas` package, which keeps Excel's types."""
    values = {f"{chr(65 + j)}2": EMPTY if pd.isna(value) else value for j, value in enumerate(row)}
    for text in formula.to_code("excel").split("\t"):
        cell = formulas.Parser().ast(text)[1].compile()
        ranges = [formulas.Ranges().push(name, [[values[name]]]) for name in cell.inputs]
        values[f"{chr(65 + len(values))}2"] = result = np.asarray(cell(*ranges), object).item()
    return result


@pytest.mark.parametrize("dtype", [bool, "category"])
def test_true_and_false_cells_gaps_codes_and_spellings(dtype):
    model = g.GMDHRegressor(max_terms=6).fit(X.astype({"on": dtype}), y)
    rows = [[True, 2.0, "Quay"], [False, 7.0, "OLD MILL "], [None, -999, "oldmill"], [True, None, "Elsewhere"]]
    expected = model.predict(pd.DataFrame(rows, columns=X.columns))
    np.testing.assert_allclose([spreadsheet(model.formula_, row) for row in rows], expected)
    np.testing.assert_allclose(python(model.formula_, rows, None), expected)


@pytest.mark.parametrize("call", [("max", var(0), 0.5), ("clip", var(0), 0.2, 0.9), ("above", var(0), 0.5)], ids=str)
@pytest.mark.parametrize("cell", [True, False])
def test_true_and_false_in_functions(call, cell):
    formula = g.Formula(("on",), (("y", ("add", call, ("equals", var(0), 1.0))),))
    assert spreadsheet(formula, [cell]) == pytest.approx(formula([[cell]]).item())


def test_python_reads_a_frame_by_name_and_takes_pandas_gaps():
    model = g.GMDHRegressor().fit(X, y)
    new = X[:6].astype({"on": "boolean", "dose": "Float64", "site": "string"}).mask(np.eye(6, 3, dtype=bool))
    for frame in new, new.astype(object), new.convert_dtypes(dtype_backend="pyarrow"):
        np.testing.assert_allclose(python(model.formula_, frame.iloc[:, ::-1].assign(z=1), None), model.predict(new))
    with pytest.raises(ValueError, match="columns"):
        python(model.formula_, new.rename(columns={"dose": "amount"}), None)


def test_c_reads_codes_and_refuses_fast_math_only_if_it_needs_nan(tmp_path):
    numbers = X[["on", "dose"]]
    model, rows = g.GMDHRegressor().fit(numbers, y), np.array([[1, -999], [np.nan, 3]])
    np.testing.assert_allclose(c(model.formula_, rows, tmp_path), model.predict(rows))
    for formula, refused in (model.formula_, True), (g.Combi().fit(numbers, y).formula_, False):
        for flag in "-ffast-math", "-ffinite-math-only":
            command = ["cc", flag, "-fsyntax-only", "-xc", "-"]
            result = subprocess.run(command, input=formula.to_code("c"), text=True, capture_output=True)
            assert bool(re.search("error.*NaN as a gap", result.stderr)) == refused == bool(result.returncode)
