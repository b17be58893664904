"""OSA, vector autoregression and fields, beside statsmodels and SciPy."""

import tracemalloc
from collections.abc import Iterator
from timeit import timeit

import numpy as np
import pandas as pd
from scipy.interpolate import RBFInterpolator, griddata
from statsmodels.tsa.api import VAR

import gmdh_nb

Row = tuple[str, str, str, float]  # job, measure, method, value


def simulate(C: np.ndarray, n: int, rng: np.random.Generator, B: np.ndarray | None = None) -> np.ndarray:
    """x(t) = B x(t) + C x(t - 1) + noise."""
    rows, solve = rng.normal(size=(n + 50, len(C))), np.linalg.inv(np.eye(len(C)) - (0 if B is None else B))
    for t in range(1, len(rows)):
        rows[t] = solve @ (C @ rows[t - 1] + rows[t])
    return rows[50:]


def coupled(seed: int) -> np.ndarray:
    """Three coupled variables, their driver, and two of noise. The driver acts at once in every second system."""
    rng, (C, B) = np.random.default_rng(seed), np.zeros((2, 6, 6))
    C[[1, 2, 0], [0, 1, 2]] = rng.uniform(0.35, 0.5, 3) * rng.choice([-1, 1], 3)
    C[np.diag_indices(6)] = [*rng.uniform(0, 0.45, 3), rng.uniform(0, 0.8), 0, rng.uniform(0, 0.8)]
    (B if seed % 2 else C)[0, 3] = rng.uniform(0.5, 1)
    return simulate(C, 200, rng, B)


def sparse_system(k: int, rng: np.random.Generator) -> np.ndarray:
    while True:
        C = np.diag(rng.uniform(0.2, 0.7, k))
        C[np.arange(k), (np.arange(k) + rng.integers(1, k, k)) % k] = rng.uniform(0.25, 0.6, k) * rng.choice([-1, 1], k)
        if np.abs(np.linalg.eigvals(C)).max() < 0.97 or k > 12:
            return C * min(1, 0.97 / np.abs(np.linalg.eigvals(C)).max())


def osa() -> Iterator[Row]:
    roles = ["endogenous"] * 3 + ["exogenous"] + ["irrelevant"] * 2
    right = [gmdh_nb.OSA().fit(coupled(seed)).roles_.tolist() == roles for seed in range(200)]
    yield "200 simulated systems", "all roles right", "OSA", np.mean(right)
    for k in 6, 12, 30:
        rng = np.random.default_rng(k)
        rows = simulate(sparse_system(k, rng), 200, rng, 0.5 * np.eye(k, k=-1) * (np.arange(k) % 3 > 0))
        yield f"{k} variables, 200 rows", "seconds", "OSA", timeit(lambda rows=rows: gmdh_nb.OSA().fit(rows), number=1)


def full_model(past: np.ndarray, ic: str, h: int) -> np.ndarray:
    model = VAR(past)
    return model.fit(max(1, getattr(model.select_order(4), ic))).forecast(past, h)


def vector() -> Iterator[Row]:
    methods = {"VectorForecaster": lambda past, h: gmdh_nb.VectorForecaster().fit(past).predict(h)}
    methods |= {f"VAR, {ic.upper()}": lambda past, h, ic=ic: full_model(past, ic, h) for ic in ("aic", "bic")}
    macro = gmdh_nb.load_macro().drop(columns="realint")
    growth = np.log(macro.drop(columns=["tbilrate", "unemp", "infl"])).diff().join(macro[["tbilrate", "unemp"]])[1:]
    tables = {"macro table": macro, "its growth rates": growth, "three of them": growth.iloc[:, :3]}
    for name, method in methods.items():
        for job, table in tables.items():
            Y = table.to_numpy()
            errors = np.array([method(Y[:t], 4) - Y[t : t + 4] for t in range(100, len(Y) - 3, 2)])
            yield (
                job,
                "RMSE in steps",
                name,
                (np.sqrt((errors**2).mean(axis=(0, 1))) / np.diff(Y, axis=0).std(axis=0)).mean(),
            )
        excess = []
        for rng in map(np.random.default_rng, range(200)):
            past = simulate(C := sparse_system(10, rng), 80, rng)
            excess.append(np.mean((method(past, 1)[0] - C @ past[-1]) ** 2))
        yield "200 sparse systems, 80 × 10", "excess MSE", name, np.mean(excess)


def crops() -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
    land, rng = gmdh_nb.load_elevation(), np.random.default_rng(1)
    for turn in range(30):
        (i, j), (a, b), hole, edge = rng.integers(0, [294, 353]), rng.integers(5, 35, 2), *np.zeros((2, 50, 50), bool)
        hole[a : a + 10, b : b + 10] = edge[:10] = True
        masks = {f"{share:.0%} scattered": rng.random((50, 50)) < share for share in (0.1, 0.3, 0.7)}
        for job, gaps in (masks | {"10 × 10 hole": hole, "ten-cell edge": np.rot90(edge, turn)}).items():
            yield job, land[i : i + 50, j : j + 50], gaps


def interpolated(grid: np.ndarray) -> np.ndarray:
    gaps = np.isnan(grid)
    points = np.argwhere(~gaps), grid[~gaps], np.argwhere(gaps)
    cubic = griddata(*points, "cubic")
    return np.where(np.isnan(cubic), griddata(*points, "nearest"), cubic)


def fields() -> Iterator[Row]:
    methods = {
        "FieldExtrapolator": lambda grid, gaps: gmdh_nb.FieldExtrapolator().fit_transform(grid)[gaps],
        "griddata": lambda grid, gaps: interpolated(grid),
        "thin plate": lambda grid, gaps: RBFInterpolator(np.argwhere(~gaps), grid[~gaps])(np.argwhere(gaps)),
    }
    for name, method in methods.items():
        errors = {}
        for job, land, gaps in crops():
            errors.setdefault(job, []).extend(method(np.where(gaps, np.nan, land), gaps) - land[gaps])
        yield from ((job, "RMSE, m", name, np.sqrt(np.mean(np.square(each)))) for job, each in errors.items())
    large = np.pad(gmdh_nb.load_elevation(), [(0, 656), (0, 597)], "reflect")
    gaps, job = np.random.default_rng(0).random(large.shape) < 0.1, "1,000 × 1,000, 10% scattered"
    large[gaps], model = np.nan, gmdh_nb.FieldExtrapolator(progress=False)
    yield job, "seconds", "FieldExtrapolator", timeit(lambda: model.fit_transform(large), number=1)
    yield (
        job,
        "seconds",
        "griddata",
        timeit(lambda: griddata(np.argwhere(~gaps), large[~gaps], np.argwhere(gaps), "cubic"), number=1),
    )
    tracemalloc.start()
    model.fit_transform(large)
    yield job, "peak MB in arrays", "FieldExtrapolator", tracemalloc.get_traced_memory()[1] / 1e6
    tracemalloc.stop()


def run() -> dict[str, pd.DataFrame]:
    parts = {"osa": osa, "vector": vector, "fields": fields}
    return {name: pd.DataFrame(part(), columns=["job", "measure", "method", "value"]) for name, part in parts.items()}
