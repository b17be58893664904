"""Refusal, progress and Ctrl-C."""

import re
import signal
import subprocess
import sys

import numpy as np
import pytest

import gmdh_nb as g
from gmdh_nb.core import moments, work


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
