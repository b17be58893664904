"""Every estimator through every call that users make, at three sizes; and the cost of importing the package."""

import io
import os
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Iterator
from pathlib import Path
from timeit import timeit

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from sklearn.base import clone

import gmdh_nb
from benchmarks.catalogue import CASES, Case

SIZES = 60, 1000, 10_000
IMPORT = """from time import perf_counter as now
start = now(); import pandas, sklearn.linear_model
middle = now(); import gmdh_nb
print(middle - start, now() - middle)"""


def calls(case: Case, n: int, path: Path) -> Iterator[tuple[str, float]]:
    data, model = case.data(n), clone(case.model)
    model.set_params(**{name: value for name, value in {"n_jobs": 1, "progress": False}.items() if name in vars(model)})

    def drawn() -> None:
        model.plot().figure.savefig(io.BytesIO(), format="raw")
        plt.close("all")

    def exported() -> None:
        model.formula_.latex(), [model.formula_.to_code(language) for language in ("python", "c", "excel")]

    jobs = {"fit": lambda: case.fit(model, *data), "predict": lambda: case.use(model, *data), "export": exported}
    jobs |= {"plot": drawn, "save": lambda: gmdh_nb.save(model, path), "load": lambda: gmdh_nb.load(path)}
    for name, job in jobs.items():
        if name != "export" or hasattr(model, "formula_"):
            first = timeit(job, number=1)
            yield name, 1e3 * (first if first > 0.5 else min(first, timeit(job, number=1)))


def run() -> dict[str, pd.DataFrame]:
    plt.switch_backend("Agg")
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        path = Path(folder, "model.json")
        rows = [(repr(case), n, *found) for case in CASES for n in SIZES for found in calls(case, n, path)]
        compiled = os.environ | {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": folder}
        imports = [subprocess.check_output([sys.executable, "-c", IMPORT], env=compiled).split() for _ in range(8)]
    return {
        "features": pd.DataFrame(rows, columns=["class", "rows", "call", "ms"]),
        "import": pd.DataFrame([np.array(imports, float).min(axis=0)], columns=["libraries", "gmdh_nb"]),
    }
