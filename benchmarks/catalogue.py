"""Every estimator, with data of any length and the calls that use it. The shared tests and the timings both read it."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.signal import lfilter

import gmdh_nb as g

Data = tuple[np.ndarray, ...]  # whole numbers, so that every dtype holds them exactly


def table(n: int) -> Data:
    rng = np.random.default_rng(n)
    X = rng.integers(10, 100, (n, 6))
    return X, (3 * X[:, 0] + X[:, 1] * X[:, 2] / 20 + 900 / X[:, 3] + rng.normal(0, 10, n)).astype(int)


def classes(n: int) -> Data:
    X, y = table(n)
    return X, np.searchsorted([250, 350], y)


def groups(n: int) -> Data:
    X, y = classes(n)
    return (X + 200 * y[:, None],)


def process(n: int) -> Data:
    rng = np.random.default_rng(n)
    Y = lfilter([1], [1, -1.2, 0.5], rng.normal(0, 20, (n, 4)), axis=0)
    Y[1:, 1] += Y[:-1, 0]
    return ((Y + 500).astype(int),)


def series(n: int) -> Data:
    return ((process(n)[0][:, 0] + 60 * np.sin(np.arange(n) * np.pi / 6)).astype(int),)


def orbit(n: int) -> Data:
    t = np.arange(n)
    states = 1e4 * np.exp(-t / n)[:, None] * np.c_[np.cos(20 * t / n), np.sin(20 * t / n)]
    return states.astype(int), t


def terrain(n: int) -> Data:
    """A grid of about `10 * n` cells, with gaps where it is 0."""
    side = int((10 * n) ** 0.5)
    land = np.pad(g.load_elevation(), (0, side), "reflect")[:side, :side]
    return (np.where(np.random.default_rng(n).random(land.shape) < 0.1, 0, land).astype(int),)


class Case(NamedTuple):
    model: Any
    data: Callable[[int], Data]
    use: Callable[..., Any] = lambda model, X, *_: model.predict(X)
    prepare: Callable[..., tuple] = lambda *data: data

    def fit(self, model: Any, *data: Any) -> Any:
        return model.fit(*self.prepare(*data))

    def __repr__(self) -> str:
        return type(self.model).__name__


def _masked(grid: np.ndarray) -> tuple:
    return (np.ma.masked_equal(grid, 0, copy=False),)


def _forecast(model: Any, *_: Any) -> Any:
    return model.predict_interval(12)


def _probabilities(model: Any, X: Any, *_: Any) -> Any:
    return model.predict_proba(X)


ROLES = {"controls": ["x0"], "targets": ["x1"], "disturbances": ["x2"]}
REGRESSORS = [
    *(Search(degree=2) for Search in (g.Combi, g.Multi, g.Elimination, g.CombiGA, g.LawFinder)),
    *(Net() for Net in (g.Mia, g.Ria, g.Gia, g.Gria, g.HybridNet, g.FuzzyGMDH, g.ActiveNeuronNet, g.GMDHRegressor)),
]
FORECASTERS = [
    g.Forecaster,
    g.HarmonicForecaster,
    g.TwoLevelForecaster,
    g.TransitionForecaster,
    g.AnalogueForecaster,
    g.ClusterForecaster,
]
TABLE_CASES = [
    *(Case(model, table) for model in REGRESSORS),
    Case(g.PowerLaw(), table),
    Case(g.GMDHClassifier(), classes, _probabilities),
    Case(g.PairProbabilityClassifier(), classes, _probabilities),
    Case(g.ClusterPerceptron(), classes, _probabilities),
    Case(g.OCC(), groups),
]
CASES = [
    *TABLE_CASES,
    *(Case(Method(season_length=12), series, _forecast) for Method in FORECASTERS),
    *(Case(Method(), process, _forecast) for Method in (g.VectorForecaster, g.OSA)),
    Case(g.DynamicsFinder(), orbit, lambda model, states, t: model.simulate(states[0], t)),
    Case(g.ProcessApproximator(), orbit, lambda model, _, t: model.predict(t)),
    Case(
        g.FieldExtrapolator(),
        terrain,
        lambda m, grid: m.transform(*_masked(grid)),
        _masked,
    ),
    Case(
        g.NormativeForecaster(**ROLES),
        process,
        lambda model, _: model.predict({"x0": 500}, h=12),
    ),
    Case(g.PredictiveController(**ROLES), process, lambda model, log: model.step(pd.DataFrame(log), {"x1": 500})),
]
