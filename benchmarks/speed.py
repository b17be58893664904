"""Each job is timed for us and for a rival, in one run, through the calls that users make."""

import ctypes
import subprocess
import tempfile
import timeit
import tracemalloc
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.ensemble import HistGradientBoostingRegressor, RandomForestRegressor
from sklearn.linear_model import LinearRegression

from benchmarks.peers import NAME, Peer
from gmdh_nb import Combi, GMDHRegressor, Gria, Mia, Multi, Ria, Tail
from gmdh_nb.sorting.exhaustive import count_models

Row = tuple[str, str, float, str, float]  # job, unit, our figure, rival, its figure
SAME_SPLIT = {"cv": Tail(0.5), "n_jobs": 1, "progress": False}  # the only split that the peer has
PEER_CRITERIA = {
    "regularity": "REGULARITY",
    "symmetric_regularity": "SYM_REGULARITY",
    "stability": "STABILITY",
    "symmetric_stability": "SYM_STABILITY",
    "bias": "UNBIASED_OUTPUTS",
    "symmetric_bias": "SYM_UNBIASED_OUTPUTS",
    "coefficient_bias": "UNBIASED_COEFFS",
    "noise_immunity": "ABSOLUTE_NOISE_IMMUNITY",
    "symmetric_noise_immunity": "SYM_ABSOLUTE_NOISE_IMMUNITY",
}


def table(n: int, m: int) -> tuple[np.ndarray, np.ndarray]:
    rng = np.random.default_rng(n + m)
    X = rng.normal(size=(n, m))
    return X, X[:, : m // 3].sum(axis=1) + rng.normal(size=n)


def seconds(call: Callable[..., Any], *arguments: Any) -> float:
    """The best of several runs."""
    once = partial(timeit.timeit, partial(call, *arguments), number=1)
    return min(once() for _ in range(int(np.clip(1 / once(), 7, 500))))


def criteria(peer: Peer) -> Iterator[Row]:
    X, y = table(200, 20)
    theirs = {}
    for name, their_name in PEER_CRITERIA.items():
        result = peer.fit("Combi", X, y, criterion=their_name)
        theirs[name] = result["seconds"] / count_models(20, result["size"] + 1)  # it stops one size past its best
    for name in (*PEER_CRITERIA, "press"):
        options = {"n_jobs": 1} if name == "press" else SAME_SPLIT  # it needs no split
        ours = seconds(Combi(criterion=name, prune=False, **options).fit, X, y) / 2**20
        rival = NAME if name in theirs else f"{NAME}, regularity"
        yield f"Combi, {name}, 200 × 20", "ns a model", 1e9 * ours, rival, 1e9 * theirs.get(name, theirs["regularity"])


def floor(source: Path, X: np.ndarray, y: np.ndarray) -> float:
    with tempfile.TemporaryDirectory() as folder:
        built = Path(folder, "floor.so")
        flags = ["-O3", "-march=native", "-Wno-psabi", "-shared", "-fPIC"]
        subprocess.run(["cc", *flags, source, "-o", built, "-lm"], check=True)
        search = ctypes.CDLL(str(built)).search
    halves = np.split(np.c_[y, X] - np.c_[y, X][: len(y) // 2].mean(axis=0), 2)
    arrays = [(Z.T @ Z)[np.tril_indices(Z.shape[1])] for Z in halves] + [np.empty(X.shape[1] + 1)]
    return seconds(search, X.shape[1], *(array.ctypes for array in arrays))


def peak_megabytes(model: Any, X: np.ndarray, y: np.ndarray) -> float:
    tracemalloc.start()
    model.fit(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def exhaustive(floor_source: Path | None) -> Iterator[Row]:
    X, y = table(200, 28)
    model, unit, scale = Combi(criterion="regularity", prune=False, **SAME_SPLIT), "ns a model", 1e9 / 2**28
    one = scale * seconds(model.fit, X, y)
    if floor_source:
        yield "Combi, regularity, 200 × 28", unit, one, "bare C", scale * floor(floor_source, X, y)
    yield (
        "Combi, default criterion, 200 × 28",
        unit,
        scale * seconds(Combi(n_jobs=1, prune=False).fit, X, y),
        "regularity",
        one,
    )
    yield "Combi, two threads, 200 × 28", unit, scale * seconds(model.set_params(n_jobs=2).fit, X, y), "one thread", one
    yield (
        "Combi, peak memory, 2³² models",
        "MB",
        peak_megabytes(model, *table(200, 32)),
        "2²⁸ models",
        peak_megabytes(model, X, y),
    )


def multistage(peer: Peer) -> Iterator[Row]:
    X, y = table(1000, 60)
    ours = seconds(Multi(freedom=10, criterion="regularity", **SAME_SPLIT).fit, X, y)
    yield "Multi, freedom 10, 1,000 × 60", "ms", 1e3 * ours, NAME, 1e3 * peer.fit("Multi", X, y, k_best=10)["seconds"]


def networks(peer: Peer) -> Iterator[Row]:
    for Net, n, m, freedom in (Mia, 2000, 100, 30), (Mia, 20_000, 40, 30), (Ria, 2000, 50, 10):
        X, y = table(n, m)
        y = y + X[:, 0] * X[:, 1]
        theirs = peer.fit(Net.__name__, X, y, k_best=freedom)
        # The peer grows one layer past its best, so we are held to that depth too.
        net = Net(freedom=freedom, n_layers=theirs["layers"] + 1, criterion="regularity", **SAME_SPLIT)
        job = f"{Net.__name__}, freedom {freedom}, {net.n_layers} layers, {n:,} × {m}"
        yield job, "ms", 1e3 * seconds(net.fit, X, y), NAME, 1e3 * theirs["seconds"]
    rows, exported = table(1_000_000, m)[0], {}
    exec(net.formula_.to_code("python"), exported)
    ours, theirs = (1e3 * seconds(predict, rows) for predict in (net.predict, exported["predict"]))
    yield f"that Ria, predict, 1,000,000 × {m}", "ms", ours, "its exported NumPy", theirs
    X, y = table(1000, 2000)
    yield (
        "Mia, peak memory, 1,000 × 2,000",
        "MB",
        peak_megabytes(Mia(progress=False), X, y),
        "the table",
        X.nbytes / 1e6,
    )
    net = Gria(n_layers=50, n_jobs=1)
    long, short = (1e3 * seconds(net.fit, *table(n, 10)) for n in (100_000, 1000))
    yield "Gria, 50 layers, 100,000 × 10", "ms", long, "1,000 rows", short


def ensembles() -> Iterator[Row]:
    forest, boosting = (
        ("random forest, 200 trees", RandomForestRegressor(200)),
        ("gradient boosting", HistGradientBoostingRegressor()),
    )
    for n, m, (name, rival) in (50, 6, forest), (400, 12, forest), (100, 1000, forest), (100_000, 30, boosting):
        X, y = table(n, m)
        y = y + X[:, 0] * X[:, 1]
        ours = seconds(GMDHRegressor(progress=False).fit, X, y)
        yield (
            f"GMDHRegressor, {n:,} × {m:,}",
            "ms",
            1e3 * ours,
            name,
            1e3 * timeit.timeit(partial(rival.fit, X, y), number=1),
        )


def beside_one_regression() -> Iterator[Row]:
    for n, m, form in (100, 6, np.asarray), (1_000_000, 20, np.asarray), (1_000_000, 20, pd.DataFrame):
        X, y = table(n, m)
        X, models, size = form(X), (Combi(n_jobs=1), LinearRegression()), f"{n:,} × {m}"
        size += ", DataFrame" * (form is pd.DataFrame)
        ours, theirs = (1e3 * seconds(model.fit, X, y) for model in models)
        yield f"Combi, fit, {size}", "ms", ours, "LinearRegression", theirs
        ours, theirs = (1e3 * seconds(model.predict, X) for model in models)
        yield f"Combi, predict, {size}", "ms", ours, "LinearRegression", theirs


def run(peer: Peer, floor_source: Path | None) -> Iterator[dict[str, Any]]:
    for rows in (
        criteria(peer),
        exhaustive(floor_source),
        multistage(peer),
        networks(peer),
        ensembles(),
        beside_one_regression(),
    ):
        for job, unit, ours, rival, theirs in rows:
            print(f"{job:48} {ours:8.3g} {unit:11} {theirs / ours:8.2f}× {rival}", flush=True)
            yield {"job": job, "unit": unit, "ours": ours, "rival": rival, "theirs": theirs, "ratio": theirs / ours}
