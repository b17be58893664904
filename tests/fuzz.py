"""Load damaged copies of every fixture, under a cap on memory and time. Prints whatever is not a clear error."""

import json
import random
import resource
import signal
import sys
import warnings
from contextlib import suppress
from pathlib import Path

import numpy as np

import gmdh_nb as g
from gmdh_nb.estimators.saving import _digest

JUNK = [
    None,
    True,
    -1,
    0,
    7,
    10**9,
    -(10**9),
    10**30,
    0.5,
    1e308,
    "",
    "var",
    [],
    [[]],
    {},
    {"array": []},
    {"float": "nan"},
]


def places(node):
    for key in node if isinstance(node, dict) else range(min(len(node), 6)) if isinstance(node, list) else ():
        yield node, key
        yield from places(node[key])


def damaged(content, rng):
    """Bytes changed at random; or a value changed, under a checksum that is right."""
    if rng.random() < 0.3:
        start = rng.randrange(len(content))
        return content[:start] + rng.randbytes(rng.randrange(3)) + content[start + rng.choice([1, 9, 10**9]) :]
    document = json.loads(content)
    node, key = rng.choice(list(places(document["model"])))
    if rng.random() < 0.2:
        del node[key]
    else:
        node[key] = rng.choice(JUNK)
    return json.dumps(document | {"sha256": _digest(document["model"])}).encode()


def main(path, rounds):
    resource.setrlimit(resource.RLIMIT_DATA, (2 << 30, 2 << 30))
    warnings.simplefilter("ignore")
    rng, scope = random.Random(0), {"X": g.load_ozone()[0], "g": g, "np": np}
    for fixture in sorted(Path(__file__).parent.glob("fixtures/**/*.model.json")):
        expected = json.loads(fixture.with_name(fixture.name.replace("model", "expected")).read_text())
        for _ in range(rounds):
            path.write_bytes(damaged(fixture.read_bytes(), rng))
            signal.alarm(20)  # which kills the process
            try:
                model = g.load(path)
            except Exception as error:
                if not isinstance(error, ValueError) or path.name not in str(error):
                    print(fixture.name, repr(error)[:200])
                continue
            with suppress(Exception):  # a forged model may fail in use, but must not crash or hang
                eval(next(iter(expected.get("calls", ["model.predict(X[:5])"]))), scope | {"model": model})


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]))
