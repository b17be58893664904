"""Every export equals predict, and names stay names."""

import io
import shutil
import subprocess

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
import sympy
from exported import EXPORTS, excel, python
from hypothesis import given, settings
from hypothesis import strategies as st

import gmdh_nb as g
from gmdh_nb.formula.expressions import FUNCTIONS, var

every_export = pytest.mark.parametrize("export", EXPORTS)
NAMES = ["N", "lambda", "a b", "50%", "=cmd", '"); import os', "*/ ??/", "$x_{", "<script>", "π\n\\", "np", "z0"]
rng = np.random.default_rng(0)
X = pd.DataFrame(rng.uniform(1, 3, size=(50, len(NAMES))), columns=NAMES)
y = pd.Series(X.to_numpy() @ np.arange(-5.5, 6), name="$$ </b>")
AWKWARD = g.Combi().fit(X, y)


@every_export
def test_awkward_names(export, tmp_path):
    assert AWKWARD.terms_ == NAMES
    np.testing.assert_allclose(export(AWKWARD.formula_, X.to_numpy(), tmp_path), y, atol=1e-11)


@pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice")
@pytest.mark.parametrize("model", [g.Combi(), g.Gia(), g.HybridNet(), g.GMDHRegressor()], ids=repr)
def test_a_real_spreadsheet_agrees(model, tmp_path):
    model.fit(X, np.sin(2 * X.N) * X.np + X["a b"] ** 2)
    cells = [*map(repr, X.iloc[0].tolist()), model.formula_.to_code("excel")]
    (tmp_path / "in.csv").write_text("header\n" + "\t".join(cells) + "\n")
    options = [
        f"-env:UserInstallation={tmp_path.as_uri()}",
        "--infilter=CSV:9,34,76,1,,1033,false,true,false,false,false,,true",
    ]
    subprocess.run(
        ["soffice", "--headless", *options, "--convert-to", "csv", "--outdir", "out", "in.csv"],
        cwd=tmp_path,
        check=True,
    )
    last = (tmp_path / "out/in.csv").read_text().split()[-1].split(",")[-1]
    assert float(last) == pytest.approx(model.predict(X[:1])[0], rel=1e-9)


def test_awkward_names_in_text_latex_and_plots():
    latex = AWKWARD.formula_.latex().replace(r"\$", "").replace(r"\%", "").replace(r"\{", "")
    assert not any(piece in latex for piece in ("$", "%", "<s", "</", "\n", '"'))
    assert latex.count("{") == latex.count("}")
    assert "`a b`" in str(AWKWARD.formula_)
    assert {symbol.name for symbol in AWKWARD.formula_.sympy().free_symbols} == set(NAMES)
    for ax in AWKWARD.plot(), AWKWARD.plot_importance(), AWKWARD.plot_fit(X, y), AWKWARD.plot_residuals(X, y):
        ax.figure.savefig(io.BytesIO())
        plt.close(ax.figure)


@every_export
@pytest.mark.parametrize("name", FUNCTIONS)
def test_every_function(export, name, tmp_path):
    table = np.array([[0.5, 0.5], [2, 1], [1, 3], [np.nan if name in ("fill", "missing") else 4, 2]])
    call = (name, *[var(0), var(1), 3.5][: FUNCTIONS[name].arity])
    formula = g.Formula(
        ("u", "v"), (("z", call), ("y", ("add", ("mul", -1.0, ("pow", var(2), 2.0)), ("div", -2.0, var(1)))))
    )
    np.testing.assert_allclose(export(formula, table, tmp_path), formula.run(table)[:, 0], rtol=1e-13)


leaves = st.sampled_from([var(0), var(1), 1.0, -1.0, 2.5, -3e-7])
trees = st.recursive(
    leaves,
    lambda inner: (
        st.tuples(st.sampled_from(["add", "mul"]), inner, inner)
        | st.tuples(st.just("mul"), inner, inner, inner)
        | st.tuples(st.just("div"), inner, st.tuples(st.just("exp"), st.tuples(st.just("sin"), inner)))
        | st.tuples(st.just("div"), inner, st.tuples(st.just("mul"), leaves, leaves))
        | st.tuples(st.just("pow"), inner, st.sampled_from([2.0, 3.0]))
    ),
    max_leaves=8,
)


@settings(max_examples=300)
@given(trees)
def test_brackets_and_signs_survive_printing(tree):
    formula, table = g.Formula(("u", "v"), (("y", tree),), digits=17), X.to_numpy()[:3, :2]
    text = str(formula)[4:].replace("^", "**").replace("\n", "")
    printed = eval(text, {"u": table[:, 0], "v": table[:, 1], "exp": np.exp, "sin": np.sin})
    for values in printed, python(formula, table, None), excel(formula, table, None):
        np.testing.assert_allclose(values, formula(table), rtol=1e-9, atol=1e-12)


@every_export
def test_rich_bases_offsets_and_several_outputs(export, tmp_path):
    table = X.to_numpy()[:, :3] + np.array([0, 0, 1e9])
    Y = np.c_[np.sin(3 * table[:, 0]) / table[:, 1], 3 * (table[:, 2] - 1e9), np.full(50, 7)]
    columns = ["x0", "x1"]
    basis = g.Polynomial() + g.Harmonic(columns) * g.Inverse(columns) + g.Logistic(columns) + g.Log(columns)
    model = g.Multi(basis=basis, max_terms=5).fit(table, Y)
    np.testing.assert_allclose(export(model.formula_, table, tmp_path), model.predict(table), atol=1e-10)


@pytest.mark.parametrize("export", EXPORTS[:3])
def test_a_very_long_sum(export, tmp_path):
    terms = [("mul", float(w), ("pow", var(j % 2), 2.0)) for j, w in enumerate(rng.normal(size=4000))]
    formula, table = g.Formula(("u", "v"), (("y", ("add", *terms)),)), X.to_numpy()[:3, :2]
    np.testing.assert_allclose(export(formula, table, tmp_path), formula(table))


def test_sympy_inlines_steps():
    u = sympy.Symbol("u")
    formula = g.Formula(("u",), (("z", ("add", var(0), 1.0)), ("y", ("pow", var(1), 2.0))))
    assert formula.sympy() == (u + 1) ** 2
    assert formula.latex() == r"\begin{aligned} z &= u + 1 \\ y &= {z}^{2} \end{aligned}"


def test_a_python_function_is_refused_by_name():
    formula = g.Combi(basis=g.Apply(np.arctan)).fit(X.to_numpy()[:, :1], np.arctan(X.N)).formula_
    for export in formula.sympy, formula.to_code, lambda: formula.to_code("c"), lambda: formula.to_code("excel"):
        with pytest.raises(TypeError, match="arctan"):
            export()


def test_plots_and_summary_show_the_models_numbers():
    X, y = g.load_cement()
    model = g.Combi(criterion="press").fit(X, y)
    _, axes = plt.subplots(4)
    np.testing.assert_array_equal(model.plot(axes[0]).lines[0].get_ydata(), model.path_.criterion)
    np.testing.assert_array_equal(model.plot_fit(X, y, axes[1]).lines[0].get_xdata(), model.predict(X))
    np.testing.assert_array_equal(model.plot_residuals(X, y, axes[2]).lines[0].get_ydata(), y - model.predict(X))
    standardised = np.abs(model.coefficients_) * X[model.terms_].std() / y.std()
    np.testing.assert_allclose(
        [bar.get_width() for bar in model.plot_importance(axes[3]).patches], sorted(standardised)
    )
    plt.close()
    assert all(piece in model.summary() for piece in ("3 of 4 terms, 13 rows", "6.56547", "1.451938", "0.01766"))
