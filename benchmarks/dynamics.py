"""How often DynamicsFinder and PySINDy recover the exact terms of five systems, on a ladder of noise."""

import warnings
from collections.abc import Iterator
from time import perf_counter

import numpy as np
import pandas as pd
import pysindy
from scipy.integrate import odeint

from gmdh_nb import DynamicsFinder

Terms = list[set[str]]
# name: each variable's terms and coefficients, the start, the duration and the degree of the candidates
SYSTEMS = {
    "Lorenz": (
        [{"x0": -10, "x1": 10}, {"x0": 28, "x1": -1, "x0*x2": -1}, {"x2": -8 / 3, "x0*x1": 1}],
        [-8, 8, 27],
        10,
        2,
    ),
    "Rössler": ([{"x1": -1, "x2": -1}, {"x0": 1, "x1": 0.2}, {"1": 0.2, "x2": -5.7, "x0*x2": 1}], [3, 5, 0], 50, 2),
    "Van der Pol": ([{"x1": 1}, {"x0": -1, "x1": 2, "x0^2*x1": -2}], [0.1, 0], 30, 3),
    "Lotka-Volterra": ([{"x0": 1, "x0*x1": -0.1}, {"x1": -1.5, "x0*x1": 0.075}], [10, 5], 30, 2),
    "Duffing": ([{"x1": 1}, {"x0": -0.2, "x1": -0.2, "x0^3": -1}], [0, 2], 20, 3),
}
NOISES = [0.01, 0.02, 0.04, 0.08, 0.16, 0.32, 0.64]


def trajectory(equations: list[dict[str, float]], start: list[float], t: np.ndarray) -> np.ndarray:
    laws = [" + ".join(f"{w}*{term}" for term, w in terms.items()).replace("^", "**") for terms in equations]
    rates = eval(f"lambda {', '.join(f'x{j}' for j in range(len(start)))}: [{', '.join(laws)}]")
    return odeint(lambda state, _: rates(*state), start, t, rtol=1e-11, atol=1e-11)


def ours(X: np.ndarray, t: np.ndarray, degree: int) -> Iterator[Terms]:
    equations = DynamicsFinder(degree, progress=False).fit(X, t).equations_.values()
    yield [{*found.terms_, *(["1"] if found.intercept_ else [])} for found in equations]


def theirs(X: np.ndarray, t: np.ndarray, degree: int) -> Iterator[Terms]:
    """The terms for each of 4 smoothing windows and 16 thresholds."""
    for window in 11, 21, 41, 81:
        smoother = pysindy.SmoothedFiniteDifference(smoother_kws={"window_length": window})
        rates = smoother(X, t)
        library = pysindy.PolynomialLibrary(degree).fit(X)
        columns, names = library.transform(smoother.smoothed_x_), library.get_feature_names()
        for threshold in np.geomspace(0.005, 1, 16):
            with warnings.catch_warnings(action="ignore"):
                coef = pysindy.STLSQ(threshold).fit(columns, rates).coef_
            yield [{name.replace(" ", "*") for name, w in zip(names, row) if w} for row in coef]


def run(n_runs: int = 10) -> dict[str, pd.DataFrame]:
    """The share of exact recoveries from 2,000 samples, at the setting that is best for each system and noise."""
    rows = []
    for system, (equations, start, duration, degree) in SYSTEMS.items():
        t = np.linspace(0, duration, 2000)
        clean, truth = trajectory(equations, start, t), [set(terms) for terms in equations]
        for name, method in ("DynamicsFinder", ours), ("PySINDy", theirs):
            for noise in NOISES:
                draws = np.random.default_rng(int(1e4 * noise)).normal(size=(n_runs, *clean.shape))
                begun = perf_counter()
                noisy = clean + noise * clean.std(axis=0) * draws
                share = np.mean([[terms == truth for terms in method(X, t, degree)] for X in noisy], axis=0).max()
                rows.append((system, name, noise, share, (perf_counter() - begun) / n_runs))
    return {"dynamics": pd.DataFrame(rows, columns=["system", "method", "noise", "recovered", "seconds"])}
