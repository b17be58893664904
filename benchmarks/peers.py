"""The gmdh package, run in an environment of its own: it needs NumPy 1."""

import json
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any, Self

import numpy as np

NAME = "gmdh 1.0.3"


class Peer:
    """Sends fits to a worker process, which times them itself."""

    def __enter__(self) -> Self:
        environment = ["uv", "run", "--quiet", "--isolated", "--no-project", "--python", "3.11"]
        command = [*environment, "--with", "gmdh==1.0.3", "--with", "numpy<2", "python", __file__]
        self.folder = tempfile.TemporaryDirectory()
        one_thread = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
        self.worker = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=one_thread
        )
        return self

    def __exit__(self, *error: object) -> None:
        self.worker.communicate()
        self.folder.cleanup()

    def fit(self, model: str, X: np.ndarray, y: np.ndarray, new: np.ndarray | None = None, **options: Any) -> dict:
        """The fit's `seconds`, its `size` in inputs, its `layers`, and what it `predicted` for `new`."""
        path = Path(self.folder.name, "data.npz")
        np.savez(path, X=X, y=y, new=X[:2] if new is None else new)
        print(json.dumps([model, str(path), options]), file=self.worker.stdin, flush=True)
        return json.loads(self.worker.stdout.readline())


def serve() -> None:
    import gmdh

    for line in sys.stdin:
        name, path, options = json.loads(line)
        with np.load(path) as data:
            X, y, new = data["X"], data["y"], data["new"]
        if "criterion" in options:
            options["criterion"] = gmdh.Criterion(gmdh.CriterionType[options["criterion"]])
        start = time.perf_counter()
        model = getattr(gmdh, name)().fit(X, y, **options)
        seconds, text = time.perf_counter() - start, model.get_best_polynomial()
        shape = {
            "size": len(set(re.findall(r"x\d+", text))),
            "layers": 1 + max(map(int, re.findall(r"f(\d+)", text)), default=0),
        }
        print(json.dumps({"seconds": seconds, "predicted": list(model.predict(new)), **shape}), flush=True)


if __name__ == "__main__":
    serve()
