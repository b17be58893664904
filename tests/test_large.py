"""Pruning, heuristics, time limits, checkpoints, chunks and clusters give what the plain search gives."""

import os
import signal
import subprocess
import sys
import threading

import brute
import dask.dataframe as dd
import joblib
import numpy as np
import pandas as pd
import polars as pl
import pytest
from dask.distributed import Client, LocalCluster, get_task_stream
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from sklearn.utils.estimator_checks import parametrize_with_checks

import gmdh_nb as g
from gmdh_nb.sorting import exhaustive, pruning

STRATEGIES = ["genetic", "swarm", "clonal"]


def table(seed, n, m, k, noise=1.0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, m)) + 0.6 * rng.normal(size=(n, 1))
    return X, X[:, rng.permutation(m)[:k]] @ rng.uniform(0.4, 1.2, k) + noise * rng.normal(size=n)


@parametrize_with_checks([g.Elimination(), g.CombiGA(population=12, patience=4)])
def test_scikit_learn_contract(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"criterion": "regularity"},
        {"criterion": "symmetric_stability", "keep": ["x3"]},
        {"cv": 3, "max_terms": 7},
        {"criterion": g.SequentialPair("regularity", "bias", 30)},
    ],
    ids=str,
)
@settings(max_examples=6)
@given(seed=st.integers(0, 10**6), k=st.integers(0, 12), noise=st.sampled_from([0, 1e-3, 0.3, 2]))
def test_pruning_changes_nothing(build, options, seed, k, noise):
    X, y = table(seed, 70, 17, max(k, int(noise == 0)), noise)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(exhaustive, "_WORTH_PRUNING", 0)
        patch.setattr(pruning, "SHARD_SECONDS", 2e-6)  # so that subtrees are put off and resumed
        assert g.Combi(**options).fit(X, y).selections_ == g.Combi(**options, prune=False).fit(X, y).selections_


def test_pruning_reaches_what_the_full_walk_is_refused():
    X, y = table(0, 200, 48, 10, 0.5)
    with pytest.raises(ValueError, match="48 terms"):
        g.Combi(prune=False).fit(X, y)
    exact, greedy = g.Combi().fit(X, y), g.Multi(freedom=50).fit(X, y)
    assert (
        len(exact.path_) == 49 and (exact.path_.criterion[greedy.path_.index] <= greedy.path_.criterion + 1e-12).all()
    )
    pd.testing.assert_frame_equal(exact.path_[:5], g.Combi(max_terms=4, prune=False).fit(X, y).path_)


@pytest.mark.parametrize("search", [g.Elimination(), *(g.CombiGA(strategy=name) for name in STRATEGIES)], ids=repr)
def test_heuristics_find_the_optimum_cheaply(search):
    found = 0
    for seed in range(10):
        X, y = table(seed, 100, 24, 8)
        criterion = ["regularity", "prediction"][seed % 2]
        found += (
            search.set_params(criterion=criterion).fit(X, y).terms_ == g.Combi(criterion=criterion).fit(X, y).terms_
        )
        assert search.n_models_ <= 2**24 / 100
    assert found >= 9


@pytest.mark.parametrize("Search", [g.Elimination, g.CombiGA])
def test_heuristics_on_wide_tables_and_with_a_slow_criterion(Search):
    X, _ = table(0, 100, 600, 1)
    assert Search().fit(X, X[:, [5, 77, 400]] @ [1, -2, 1.5]).terms_ == ["x5", "x77", "x400"]
    X, y = brute.noisy_table(0, 40, 10)
    options = {"criterion": lambda a, b: np.abs(a - b).mean(), "keep": ["x1"], "max_terms": 4}
    assert Search(**options).fit(X, y).terms_ == g.Combi(**options).fit(X, y).terms_


@pytest.mark.parametrize("intercept", [True, False])
def test_elimination_finds_eight_of_a_thousand_inputs(intercept):
    X, _ = table(0, 200, 1000, 1)
    y = X[:, 50::125] @ np.tile([1, -1], 4) + X[::-1, 0] / 2
    assert g.Elimination(fit_intercept=intercept).fit(X, y).terms_ == [f"x{j}" for j in range(50, 1000, 125)]


@pytest.mark.parametrize("law", [lambda x: x[3] + 0.8 * x[611], lambda x: x[3] * x[611]], ids=["sum", "product"])
def test_bred_neurons_find_the_best_pair(law):
    X = np.random.default_rng(0).normal(size=(200, 700))
    bred, every = (g.Mia(max_layers=1, breed_above=limit).fit(X, law(X.T) + 0.3 * X[::-1, 0]) for limit in (100, 700))
    assert bred.terms_ == every.terms_ == ["x3", "x611"] and bred.formula_ == every.formula_


@pytest.mark.parametrize(
    "model",
    [
        g.Combi(),
        g.Combi(criterion="press"),
        g.Multi(),
        g.Elimination(),
        g.CombiGA(),
        g.Mia(),
        g.Gia(),
        g.Gria(),
        g.HybridNet(),
        g.FuzzyGMDH(),
        g.ActiveNeuronNet(g.Multi(max_terms=2), freedom=1),
    ],
    ids=repr,
)
def test_a_search_out_of_time_says_so_and_still_predicts(model, tmp_path):
    X, y = table(0, 60, 70, 5)
    with pytest.warns(g.CutShortWarning):
        model.set_params(max_time=0).fit(X, y)
    g.save(model, tmp_path / "m.json")
    assert g.load(tmp_path / "m.json").cut_short_ and model.score(X, y) >= 0
    assert not model.set_params(max_time=600).fit(X[:, :4], y).cut_short_


KILLED = """
import os, signal, numpy, gmdh_nb
from gmdh_nb.sorting import shards

def write_and_die(self, stage, progress, write=shards.Checkpoint.write):
    write(self, stage, progress)
    if progress.seconds:
        os.kill(os.getpid(), signal.SIGKILL)

shards.Checkpoint.write = write_and_die
shards._LONGEST_WAVE = shards._SECONDS_BETWEEN_WRITES = 0
gmdh_nb.Combi(criterion="symmetric_bias", checkpoint="search.json", n_jobs=1).fit(**numpy.load("data.npz"))
"""


def test_a_killed_search_resumes(tmp_path):
    X, y = table(0, 80, 26, 6)
    path = tmp_path / "search.json"
    np.savez(tmp_path / "data.npz", X=X, y=y)
    assert subprocess.run([sys.executable, "-c", KILLED], cwd=tmp_path).returncode == -signal.SIGKILL
    [(pending, found, done)] = g.load(path)["stages"].values()
    assert pending and found and done > 0
    resumed = g.Combi(criterion="symmetric_bias", checkpoint=path).fit(X, y)
    assert resumed.selections_ == g.Combi(criterion="symmetric_bias").fit(X, y).selections_


def test_a_pruned_search_resumes_and_other_checkpoints_are_refused(tmp_path):
    (X, y), path = table(1, 100, 28, 2), tmp_path / "search.json"
    model = g.Combi(criterion="regularity", max_time=0, checkpoint=path)
    with pytest.warns(g.CutShortWarning):
        model.fit(X, y)
    assert (
        model.set_params(max_time=None).fit(X, y).selections_ == g.Combi(criterion="regularity").fit(X, y).selections_
    )
    content = path.read_bytes()
    for options, target in (
        ({}, y + (np.arange(100) == 7) * 0.01),
        ({}, 2 * y),
        ({"criterion": "bic"}, y),
        ({"max_terms": 5}, y),
    ):
        with pytest.raises(ValueError, match="not a checkpoint"):
            g.Combi(**model.get_params() | options).fit(X, target)
    assert path.read_bytes() == content
    g.save(model, path)
    with pytest.raises(ValueError, match="not a checkpoint"):
        model.fit(X, y)


def same_model(a, b):
    assert a.terms_ == b.terms_ and list(a.path_.terms) == list(b.path_.terms)
    np.testing.assert_allclose(
        np.hstack([a.coefficients_, a.intercept_]), np.hstack([b.coefficients_, b.intercept_]), rtol=1e-6
    )
    np.testing.assert_allclose(a.path_.criterion, b.path_.criterion, rtol=1e-7)


@given(
    st.integers(0, 10**6),
    st.lists(st.integers(0, 300), max_size=8),
    st.sampled_from([g.Polynomial(2), g.Polynomial(1) + g.Log() + g.Harmonic(order=1)]),
)
def test_chunks_of_any_size_give_the_same_model(seed, cuts, basis):
    X, y = table(seed, 300, 3, 2)
    X[:, 0], X[:, 2], weights = 1e4 + np.arange(300), np.exp(X[:, 2]), np.random.default_rng(seed).integers(1, 3, 300)
    chunks = list(zip(*(np.split(part, sorted(cuts)) for part in (X, y, weights))))
    same_model(
        g.Multi(basis=basis, max_terms=4).fit_chunks(chunks), g.Multi(basis=basis, max_terms=4).fit(X, y, weights)
    )


def test_memory_maps_and_dask_tables(tmp_path):
    X, y = table(0, 250_000, 10, 4)
    np.save(tmp_path / "X.npy", X := X.astype(np.float32))
    expected = g.Combi().fit(X, y)
    same_model(g.Combi().fit(np.load(tmp_path / "X.npy", mmap_mode="r"), y), expected)
    frame = dd.from_pandas(pd.DataFrame(X).add_prefix("x").assign(y=y), npartitions=7)
    same_model(g.Combi().fit(frame.drop(columns="y"), frame.y), expected)
    same_model(
        g.Combi().fit(frame.drop(columns="y").to_dask_array(lengths=True), frame.y.to_dask_array(lengths=True)),
        expected,
    )


def test_chunks_may_be_polars_or_sparse():
    X, y = table(0, 90, 4, 2)
    weights = np.repeat([1.0, 0.0, 2.0], 30)
    pieces = list(zip(*(np.split(part, 3) for part in (X, y, weights))))
    expected = g.Combi().fit(X, y, weights)
    names = ["x0", "x1", "x2", "x3"]
    frames = [(pl.DataFrame(X, names), pl.Series(y), pl.Series(w)) for X, y, w in pieces]
    same_model(g.Combi().fit_chunks(frames), expected)
    same_model(g.Combi().fit_chunks((sparse.csr_array(X), y, w) for X, y, w in pieces), expected)


def test_bad_chunks():
    X, y = g.load_ozone()
    for model, chunks, message in [
        (g.Combi(), [(X, y), (X.iloc[:, ::-1], y)], "same columns"),
        (g.Combi(), [], "no rows"),
        (g.Combi(criterion="press"), [(X, y)], "needs the rows"),
        (g.Combi(basis=g.Log()), iter([(X, y)]), "read twice"),
        (g.Combi(), [(X, y), (X.assign(wind=np.nan), y)], "'wind'"),
    ]:
        with pytest.raises(ValueError, match=message):
            model.fit_chunks(chunks)


def test_a_cluster_gives_the_local_result_even_if_a_worker_dies():
    (X, y), ozone = table(0, 80, 28, 6), g.load_ozone()
    long = g.load_macro().rename_axis("ds").reset_index().melt("ds", var_name="unique_id", value_name="y")
    jobs = [
        lambda: g.GMDHRegressor().fit(*ozone).predict(ozone[0]),
        lambda: g.GMDHClassifier().fit(ozone[0], ozone[1] > 40).predict_proba(ozone[0]),
        lambda: g.forecast_many(long, 4)[["forecast", "lower", "upper"]].to_numpy(),
        lambda: g.Combi(criterion="symmetric_bias").fit(X, y).selections_,
    ]
    expected = [pytest.approx(job(), rel=1e-7) for job in jobs[:-1]] + [jobs[-1]()]  # builds differ in rounding
    cluster = LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0")
    with cluster, Client(cluster) as client, joblib.parallel_config(backend="dask"):
        for job, result in zip(jobs, expected):
            with get_task_stream() as stream:
                assert job() == result
            assert stream.data
        killer = threading.Timer(0.1, os.kill, [next(iter(client.run(os.getpid).values())), signal.SIGKILL])
        killer.start()
        assert jobs[-1]() == expected[-1] and killer.finished.is_set()
