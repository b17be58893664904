"""Pruning, heuristics and chunks, beside the full walk, R's leaps and abess."""

import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from abess import LinearRegression
from sklearn.base import BaseEstimator

from benchmarks.speed import seconds
from gmdh_nb import Combi, CombiGA, Elimination, Multi

HALVES = {"criterion": "regularity", "cv": "halves", "n_jobs": 1, "progress": False}
LEAPS = """d <- read.csv(commandArgs(TRUE)[1]); m <- ncol(d) - 1
cat(system.time(leaps::regsubsets(d[, 1:m], d[, m + 1], nvmax = m, really.big = TRUE))[["elapsed"]])"""
STREAM = """import time, numpy as np, gmdh_nb
X = np.random.default_rng(0).normal(size=(500_000, 20))
chunks = ((X + k / 100, X[:, :5].sum(axis=1) + X[::-1, 9] + k / 20) for k in range(100))
start = time.perf_counter()
gmdh_nb.Combi(progress=False).fit_chunks(chunks)
print(time.perf_counter() - start, *[s.split()[1] for s in open("/proc/self/status") if s.startswith("VmHWM")])"""


def table(seed: int, n: int, m: int, k: int, rho: float = 0) -> tuple[np.ndarray, np.ndarray, list[int]]:
    """`k` true inputs with coefficients of size 1 to 2, unit noise, and a correlation of `rho` between neighbours."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, m))
    true = sorted(rng.permutation(m)[:k].tolist())
    for j in range(1, m):
        X[:, j] = rho * X[:, j - 1] + (1 - rho**2) ** 0.5 * X[:, j]
    return X, X[:, true] @ (rng.uniform(1, 2, k) * rng.choice([-1, 1], k)) + rng.normal(size=n), true


def leaps(X: np.ndarray, y: np.ndarray) -> float:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        pd.DataFrame(np.c_[X, y]).to_csv(path, index=False)
        return float(subprocess.run(["Rscript", "-e", LEAPS, path], capture_output=True, check=True).stdout)


def pruning() -> Iterator[tuple[str, float, str, float]]:
    X, y, _ = table(0, 200, 30, 0)
    walk = seconds(Combi(**HALVES, prune=False).fit, X, y)
    yield "regularity, 30 inputs of pure noise", seconds(Combi(**HALVES).fit, X, y), "the full walk", walk
    X, y, _ = table(0, 200, 40, 10)
    yield "regularity, 10 of 40 true", seconds(Combi(**HALVES).fit, X, y), "the full walk, at that rate", 1024 * walk
    for m, k in (30, 10), (40, 10), (40, 0):
        X, y, _ = table(0, 200, m, k)
        rival = leaps(X, y) if shutil.which("Rscript") else np.nan
        yield f"default criterion, {k} of {m} true", seconds(Combi(n_jobs=1).fit, X, y), "R's leaps", rival


def cost(search: BaseEstimator, X: np.ndarray, y: np.ndarray) -> tuple[float, float]:
    """Fit, and return the milliseconds taken and the models evaluated."""
    start = time.perf_counter()
    search.fit(X, y)
    return 1e3 * (time.perf_counter() - start), getattr(search, "n_models_", np.nan)


def heuristics() -> Iterator[tuple[str, str, bool, float, float]]:
    searches = {"Multi": Multi(n_jobs=1), "Elimination": Elimination()}
    searches |= {f"CombiGA, {name}": CombiGA(strategy=name) for name in ("genetic", "swarm", "clonal")}
    for seed in range(50):
        X, y, _ = table(seed, 100, 24, 8, 0.7)
        for criterion in "prediction", "regularity":
            best = Combi(criterion=criterion).fit(X, y).terms_
            for name, search in searches.items():
                spent = cost(search.set_params(criterion=criterion), X, y)
                yield f"the optimum of 24 by {criterion}", name, search.terms_ == best, *spent
        for rho in 0.5, 0.9:
            X, y, true = table(seed, 200, 1000, 8, rho)
            job = f"the true 8 of 1,000, correlated {rho}"
            for name, search in searches.items():
                spent = cost(search.set_params(criterion=None), X, y)
                yield job, name, search.terms_ == [f"x{j}" for j in true], *spent
            rival = LinearRegression()
            spent = cost(rival, X, y)
            yield job, "abess", np.flatnonzero(rival.coef_).tolist() == true, *spent


def run() -> dict[str, pd.DataFrame]:
    found = pd.DataFrame(heuristics(), columns=["job", "search", "found", "ms", "models"])
    stream = subprocess.run([sys.executable, "-c", STREAM], capture_output=True, check=True)
    duration, peak = map(float, stream.stdout.split())
    return {
        "pruning": pd.DataFrame(pruning(), columns=["job", "ours", "rival", "theirs"]),
        "heuristics": found.groupby(["job", "search"], sort=False, as_index=False).mean(),
        "chunks": pd.DataFrame([("50,000,000 × 20", duration, peak / 1e3)], columns=["table", "seconds", "peak MB"]),
    }
