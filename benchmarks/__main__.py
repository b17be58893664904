"""Time and score the package beside its peers, and write the tables that the site shows."""

import argparse
import platform
import re
from importlib import import_module
from pathlib import Path

import pandas as pd
from threadpoolctl import threadpool_limits

from benchmarks import accuracy, classification, speed
from benchmarks.peers import Peer
from gmdh_nb import _kernels

RESULTS = Path(__file__).parent / "results"
ALONE = [
    "dynamics",
    "recognition",
    "forecasting",
    "systems",
    "limits",
    "features",
]  # modules whose run() returns tables by name


def hardware() -> str:
    info = Path("/proc/cpuinfo")
    names = re.findall(r"model name\s*: (.*)", info.read_text()) if info.exists() else []
    processor = f"{names[0]}, {len(names)} cores" if names else platform.processor()
    return f"{processor}, {_kernels.active.lanes} lanes, Python {platform.python_version()}"


def main() -> None:
    parser = argparse.ArgumentParser(prog="./run bench", description=__doc__)
    parser.add_argument("part", nargs="?", choices=["speed", "accuracy", *ALONE], help="default: all")
    parser.add_argument("--floor", type=Path, help="a bare C search(m, fit, check, out) to time beside Combi")
    options = parser.parse_args()
    with threadpool_limits(1):
        if options.part in (None, "speed"):
            with Peer() as peer:
                table = pd.DataFrame(speed.run(peer, options.floor))
            table.to_csv(RESULTS / "speed.csv", index=False, float_format="%.3g")
            (RESULTS / "hardware.txt").write_text(hardware() + "\n")
        if options.part in (None, "accuracy"):
            with Peer() as peer:
                accuracy.run(peer).to_csv(RESULTS / "accuracy.csv", float_format="%.4g")
            classification.run().to_csv(RESULTS / "classification.csv", float_format="%.4g")
        for part in ALONE:
            if options.part in (None, part):
                for name, table in import_module(f"benchmarks.{part}").run().items():
                    table.to_csv(RESULTS / f"{name}.csv", index=False, float_format="%.4g")


if __name__ == "__main__":
    main()
