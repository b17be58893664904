"""Time and score the package beside its peers, and write the tables that the site shows."""

import argparse
import platform
import re
from pathlib import Path

import pandas as pd
from threadpoolctl import threadpool_limits

from benchmarks import accuracy, classification, speed
from benchmarks.peers import Peer
from gmdh_nb import _kernels

RESULTS = Path(__file__).parent / "results"


def hardware() -> str:
    info = Path("/proc/cpuinfo")
    names = re.findall(r"model name\s*: (.*)", info.read_text()) if info.exists() else []
    processor = f"{names[0]}, {len(names)} cores" if names else platform.processor()
    return f"{processor}, {_kernels.active.lanes} lanes, Python {platform.python_version()}"


def main() -> None:
    parser = argparse.ArgumentParser(prog="./run bench", description=__doc__)
    parser.add_argument("part", nargs="?", choices=["speed", "accuracy"], help="default: both")
    parser.add_argument("--floor", type=Path, help="a bare C search(m, fit, check, out) to time beside Combi")
    options = parser.parse_args()
    with Peer() as peer, threadpool_limits(1):
        if options.part != "accuracy":
            table = pd.DataFrame(speed.run(peer, options.floor))
            table.to_csv(RESULTS / "speed.csv", index=False, float_format="%.3g")
            (RESULTS / "hardware.txt").write_text(hardware() + "\n")
        if options.part != "speed":
            accuracy.run(peer).to_csv(RESULTS / "accuracy.csv", float_format="%.4g")
            classification.run().to_csv(RESULTS / "classification.csv", float_format="%.4g")


if __name__ == "__main__":
    main()
