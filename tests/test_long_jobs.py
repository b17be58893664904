"""Refusal, progress and Ctrl-C."""

import re
import signal
import subprocess
import sys

import joblib
import numpy as np
import pytest
from sklearn.base import clone

import gmdh_nb as g
from benchmarks.catalogue import CASES
from gmdh_nb.engine import moments, work


@pytest.mark.parametrize("shape", [(50, 300), (1000, 300), (100, 5000), (50, 60), (200, 120)])
def test_a_hopeless_search_is_refused_with_its_size_and_a_remedy(shape):
    X = np.random.default_rng(0).normal(size=shape)
    with pytest.raises(ValueError, match=rf"{shape[1]} terms means \d.* models.*Multi.*max_terms.*refuse_above"):
        g.Combi().fit(X, X[:, 0] ** 2)


def test_a_long_table_is_refused_before_it_is_read(monkeypatch):
    monkeypatch.setattr(moments.Sample, "_blocks", pytest.fail)
    X = np.random.default_rng(0).normal(size=(20_000, 300))
    with pytest.raises(ValueError, match=r"2\.0e\+90 models"):
        g.Combi().fit(X, X[:, 0])


def test_the_limit_is_a_parameter_and_the_advice_works():
    X, y = g.load_diabetes()
    with pytest.raises(ValueError, match="refuse_above") as refusal:
        g.Combi(degree=2, refuse_above=0.05).fit(X, y)
    size = int(re.search(r"allow (\d+) terms", str(refusal.value))[1])
    assert g.Combi(degree=2, refuse_above=0.05, max_terms=size).fit(X, y).path_.index[-1] == size


def test_too_much_memory_is_refused(monkeypatch):
    monkeypatch.setattr(work, "MAX_BYTES", 2e5)
    for model in g.Combi(criterion="press"), g.Multi(criterion="press"):
        with pytest.raises(ValueError, match="GB"):
            model.fit(*g.load_diabetes())


@pytest.mark.parametrize("progress", [True, False])
def test_progress_can_be_hidden(progress, monkeypatch, capsys):
    monkeypatch.setattr(work, "_QUIET_SECONDS", -1)
    monkeypatch.setattr(work, "_REDRAW_SECONDS", 0)
    X = np.random.default_rng(0).normal(size=(60, 27))
    g.Combi(progress=progress).fit(X[:, 1:], X[:, 0])
    assert ("Searching" in capsys.readouterr().err) == progress


@pytest.mark.parametrize("options", ["n_jobs=1", "n_jobs=2", "criterion='press'"])
def test_ctrl_c_stops_a_search_that_would_run_for_days(options):
    script = f"""
import signal, numpy as np, gmdh_nb
signal.signal(signal.SIGINT, signal.default_int_handler)
X = np.random.default_rng(0).normal(size=(100, 51))
try:
    gmdh_nb.Combi({options}, prune=False, refuse_above=np.inf).fit(X[:, 1:], X[:, 0])
except KeyboardInterrupt:
    print(gmdh_nb.Combi().fit(X[:, :3], X[:, 0]).terms_)
"""
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        try:
            assert b"Searching" in process.stderr.read(20)
            process.send_signal(signal.SIGINT)
            assert process.communicate(timeout=60)[0].strip() == b"['x0']"
        finally:
            process.kill()


@pytest.fixture
def bars(monkeypatch):
    """Every bar that is made, with the texts that it showed."""
    made = []

    class Recorded(work.tqdm):
        def __init__(self, **options):
            made.append([])
            super().__init__(**options)

        def set_description_str(self, text):
            made[-1].append(text)

    monkeypatch.setattr(work, "tqdm", Recorded)
    monkeypatch.setattr(work, "_QUIET_SECONDS", -1)
    monkeypatch.setattr(work, "_REDRAW_SECONDS", 0)
    return made


@pytest.mark.parametrize("case", [case for case in CASES if "progress" in case.model.get_params()], ids=repr)
def test_a_fit_has_one_bar_however_its_loops_nest(case, bars):
    case.fit(clone(case.model).set_params(progress=False), *case.data(80))
    assert not bars
    case.fit(clone(case.model), *case.data(80))
    assert len(bars) == 1 if hasattr(case.model, "horizon") else len(bars) <= 1


def test_inner_fits_share_the_bar_even_in_threads(bars):
    X, y = g.load_ozone()
    g.ActiveNeuronNet(g.Multi(), max_layers=2, n_jobs=2).fit(X, np.c_[y, y**0.5])
    g.backtest(g.TwoLevelForecaster(4), y.to_numpy(), 2, n_origins=2)
    assert [{text.split(",")[0] for text in texts} for texts in bars] == [{"Layers"}, {"Origins"}]


def test_the_bar_knows_of_max_time(bars):
    X = np.random.default_rng(0).normal(size=(100, 51))
    with pytest.warns(g.CutShortWarning):
        g.Combi(prune=False, max_time=0.3, n_jobs=1).fit(X[:, 1:], X[:, 0])
    assert "Searching, 00:00 left" in bars[0]
    assert all(text.endswith("00:00 left") for text in bars[0])


def test_a_program_with_no_console(bars, monkeypatch):
    monkeypatch.setattr(sys, "stderr", None)
    assert "temp" in g.Multi().fit(*g.load_ozone()).terms_
    assert not bars


@pytest.mark.parametrize("backend", ["threading", "loky", "multiprocessing"])
def test_joblibs_settings_are_obeyed(backend):
    for n_jobs in 1, 3:
        with joblib.parallel_config(backend, n_jobs=n_jobs):
            assert (work.workers(None, 10), work.workers(2, 10)) == (n_jobs, 2)
    with joblib.parallel_config(backend, n_jobs=2):
        for prefer in None, "threads", "processes":
            assert sorted(work.run_tasks(pow, [(k, 2) for k in range(20)], 2, prefer)) == [k * k for k in range(20)]


def test_a_fit_inside_a_joblib_worker_takes_one_core():
    assert joblib.Parallel(2, prefer="threads")(joblib.delayed(work.workers)(None, 10) for _ in range(2)) == [1, 1]


def test_too_many_series_for_osa():
    with pytest.raises(ValueError, match="at most 150 series, not 220"):
        g.OSA().fit(np.random.default_rng(0).normal(size=(500, 220)))


def test_a_random_state_object_is_a_seed():
    X, y = g.load_ozone()
    first, second = (g.CombiGA(2, random_state=np.random.RandomState(5)).fit(X, y) for _ in range(2))
    assert (first.n_models_, first.terms_) == (second.n_models_, second.terms_)
