"""Saved models open whole; bad files give one clear error."""

import json
import re
import subprocess
import sys
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import mean_absolute_error
from sklearn.model_selection import KFold, PredefinedSplit, RepeatedKFold

import gmdh_nb as g
from benchmarks.catalogue import CASES

FIXTURES = Path(__file__).parent / "fixtures"
REPORTS = json.loads((FIXTURES / "format-1-reports.json").read_text())
X, y = g.load_ozone()
BASIS = g.Polynomial(1) * g.Inverse(["wind"]) + g.Harmonic(["day"], order=1) + g.Custom(sympy.log(sympy.Symbol("temp")))


@pytest.mark.parametrize(
    "model",
    [
        g.Combi(basis=BASIS, criterion=g.ParallelPair("bias", "press", 0.2), cv=g.Tail(0.4), keep=["solar/wind"]),
        g.Combi(cv=list(KFold(3).split(X)), refuse_above=np.inf, keep=X.columns[:2]),
        g.Combi(cv=RepeatedKFold(n_splits=3, n_repeats=2, random_state=0), max_terms=np.int64(2)),
        g.Multi(degree=2, criterion=g.SequentialPair("regularity", "bic"), cv=PredefinedSplit(np.arange(111) % 2)),
    ],
)
@pytest.mark.parametrize("target", [y, np.c_[y, X.wind]], ids=["one", "two"])
def test_round_trip(model, target, tmp_path):
    g.save(model.fit(X, target), tmp_path / "m.json")
    json.loads((tmp_path / "m.json").read_text(), parse_constant=pytest.fail)
    again = g.load(tmp_path / "m.json")
    assert vars(again).keys() == vars(model).keys()
    assert (again.formula_, again.selections_) == (model.formula_, model.selections_)
    np.testing.assert_array_equal(again.predict(X), model.predict(X))
    assert again.fit(X, target).selections_ == model.selections_


@pytest.mark.parametrize("path", sorted(FIXTURES.glob("*.model.json")), ids=lambda path: path.name)
def test_files_from_released_versions_open_whole(path, tmp_path):
    """The fixtures are never regenerated: they stand for users' files."""
    model, expected = g.load(path), json.loads(path.with_name(path.name.replace("model", "expected")).read_text())
    g.save(model, tmp_path / "again.json")
    if "calls" in expected:  # expressions of the model, with their values
        for copy in model, g.load(tmp_path / "again.json"):
            for call, value in expected["calls"].items():
                np.testing.assert_allclose(
                    eval(call.replace(".coef_", ".coefficients_"), {"model": copy, "X": X, "g": g, "np": np}),
                    value,
                    rtol=1e-7,
                )
        return
    np.testing.assert_allclose(
        getattr(model, "predict_proba", model.predict)(X[:5]), expected["predictions"], rtol=1e-12
    )
    if "path" in expected:
        np.testing.assert_allclose(model.path_.criterion, expected["path"])
    if "intervals" in expected:
        np.testing.assert_allclose(model.predict_interval(X[:5]), expected["intervals"])
    np.testing.assert_allclose(model.formula_(X[:5]), expected["predictions"], rtol=1e-12)
    assert g.load(tmp_path / "again.json").formula_ == model.formula_


@pytest.mark.parametrize("name", REPORTS)
def test_files_of_format_1_give_the_summaries_and_paths_of_the_release_that_wrote_them(name):
    model = g.load(FIXTURES / name)
    if "summary" in REPORTS[name]:
        assert model.summary().split("\n") == REPORTS[name]["summary"]
    if "path" in REPORTS[name]:
        rows = json.loads(model.path_.reset_index().to_json(orient="values", double_precision=15))
        assert rows == REPORTS[name]["path"]
    assert type(model).__name__ in model.summary()
    plt.close(model.plot().figure)


@pytest.mark.filterwarnings("ignore::gmdh_nb.PlanWarning")
@pytest.mark.parametrize("case", CASES, ids=repr)
def test_every_estimator_has_a_file_of_format_2_that_opens_whole(case):
    """Each was fitted on the catalogue's 60 rows, and is never regenerated."""
    stem = FIXTURES / "format-2" / repr(case).lower()
    model = g.load(stem.with_suffix(".model.json"))
    expected = json.loads(stem.with_suffix(".expected.json").read_text())
    np.testing.assert_allclose(case.use(model, *case.data(60)), expected["use"], rtol=1e-7, atol=1e-12)
    assert model.summary().split("\n") == expected["summary"]


def test_a_file_has_tags_and_names_no_class(tmp_path):
    model = g.GMDHRegressor(basis=g.Polynomial(2), cv=g.Tail()).fit(X, y)
    g.save(model, tmp_path / "m.json")
    text = (tmp_path / "m.json").read_text()
    assert set(re.findall(r'"tag": "(.*?)"', text)) == {"gmdh_regressor", "polynomial", "tail", "formula"}
    assert not re.search("[A-Z]", text)
    assert g.load(tmp_path / "m.json").ensemble_ == model.ensemble_


@pytest.mark.parametrize(
    "options, name",
    [({"criterion": mean_absolute_error}, "mean_absolute_error"), ({"basis": g.Apply(np.cbrt)}, "cbrt")],
)
def test_a_function_is_refused_by_name_and_the_old_file_stays(options, name, tmp_path):
    path = tmp_path / "m.json"
    path.write_text("old")
    with pytest.raises(TypeError, match=name):
        g.save(g.Multi(**options).fit(X, y), path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_a_read_only_file_is_not_replaced(tmp_path):
    path = tmp_path / "m.json"
    path.write_text("old")
    path.chmod(0o444)
    with pytest.raises(PermissionError, match="read-only"):
        g.save(g.Combi().fit(X, y), path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_a_failed_write_leaves_the_old_file(tmp_path, monkeypatch):
    def full_disk(descriptor):
        raise OSError("no space")

    path = tmp_path / "m.json"
    path.write_text("old")
    monkeypatch.setattr("os.fsync", full_disk)
    with pytest.raises(OSError, match="no space"):
        g.save(g.Combi().fit(X, y), path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize(
    "old, new, message",
    [
        ('"version": 1', '"version": 99', "version is 99"),
        ('"format": "gmdh_nb"', '"format": "other"', "not a gmdh_nb model"),
        ('"Combi"', '"os.system"', "unknown tag '.*os.system'"),
        ('"mul"', '"__import__"', "not a valid expression"),
        ('"y_ndim_"', '"__class__"', "no attribute '__class__'"),
        ('"degree"', '"order"', "'order'"),
        ("111.0", "112.0", "checksum"),
        ('"sha256"', '"sha"', "no 'sha256'"),
        ("{", "[", "not valid JSON"),
        ("{", "[" * 100_000, "(recursion|overflow)"),
    ],
    ids=lambda text: text[:20],
)
def test_a_bad_file_is_explained(old, new, message, tmp_path):
    path = tmp_path / "m.json"
    path.write_text((FIXTURES / "combi-1.model.json").read_text().replace(old, new, 1))
    with pytest.raises(ValueError, match=rf"m\.json.*{message}"):
        g.load(path)


@pytest.mark.parametrize(
    "old, new, message",
    [
        ('"combi"', '"os.system"', "unknown tag 'os.system'"),
        ('"n_rows"', '"__class__"', "no meaning"),
        ("60.0", "61.0", "checksum"),
    ],
)
def test_a_bad_file_of_format_2_is_explained(old, new, message, tmp_path):
    path = tmp_path / "m.json"
    path.write_text((FIXTURES / "format-2/combi.model.json").read_text().replace(old, new, 1))
    with pytest.raises(ValueError, match=rf"m\.json.*{message}"):
        g.load(path)


@settings(max_examples=200)
@given(st.floats(0, 1), st.integers(1, 40), st.binary(max_size=3))
def test_damage_is_an_error_or_changes_nothing(tmp_path_factory, place, length, insert):
    source = FIXTURES / "combi-1.model.json"
    content, path = source.read_bytes(), tmp_path_factory.getbasetemp() / "damaged.json"
    start = int(place * len(content))
    path.write_bytes(content[:start] + insert + content[start + length :])
    try:
        model = g.load(path)
    except ValueError as error:
        assert "damaged.json" in str(error)
    else:
        assert model.selections_ == g.load(source).selections_


def test_damaged_files_of_every_estimator_under_a_memory_and_time_cap(tmp_path):
    command = [sys.executable, Path(__file__).with_name("fuzz.py"), tmp_path / "damaged.json", "30"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert (result.returncode, result.stdout) == (0, ""), result.stderr
