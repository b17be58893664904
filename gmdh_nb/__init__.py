"""The Group Method of Data Handling: self-organising models that come out as readable formulas."""

from .core.bases import Apply, Basis, Custom, Harmonic, Inverse, Log, Logistic, Polynomial, Root
from .core.criteria import ParallelPair, SequentialPair, delta2
from .core.datasets import load_cement, load_diabetes, load_longley, load_ozone
from .core.formulas import Formula
from .core.saving import load, save
from .core.splits import EveryThird, Halves, RollingOrigin, Tail
from .sorting.combinatorial import Combi
from .sorting.multistage import Multi

__all__ = [
    "Apply",
    "Basis",
    "Combi",
    "Custom",
    "EveryThird",
    "Formula",
    "Halves",
    "Harmonic",
    "Inverse",
    "Log",
    "Logistic",
    "Multi",
    "ParallelPair",
    "Polynomial",
    "RollingOrigin",
    "Root",
    "SequentialPair",
    "Tail",
    "delta2",
    "load",
    "load_cement",
    "load_diabetes",
    "load_longley",
    "load_ozone",
    "save",
]
