"""The Group Method of Data Handling: self-organising models that come out as readable formulas."""

from .core.bases import Apply, Basis, Custom, Harmonic, Inverse, Log, Logistic, Polynomial, Root
from .core.criteria import ParallelPair, SequentialPair, delta2
from .core.datasets import load_cement, load_diabetes, load_longley, load_ozone
from .core.formulas import Formula
from .core.saving import load, save
from .core.splits import EveryThird, Halves, RollingOrigin, Tail
from .modelling.choosing import advise
from .modelling.classification import GMDHClassifier
from .modelling.regression import GMDHRegressor
from .networks.active_neurons import ActiveNeuronNet
from .networks.multilayered import Mia
from .networks.recurrent import Gria
from .networks.relaxational import Gia, Ria
from .sorting.combinatorial import Combi
from .sorting.multistage import Multi

__all__ = [
    "ActiveNeuronNet",
    "Apply",
    "Basis",
    "Combi",
    "Custom",
    "EveryThird",
    "Formula",
    "GMDHClassifier",
    "GMDHRegressor",
    "Gia",
    "Gria",
    "Halves",
    "Harmonic",
    "Inverse",
    "Log",
    "Logistic",
    "Mia",
    "Multi",
    "ParallelPair",
    "Polynomial",
    "Ria",
    "RollingOrigin",
    "Root",
    "SequentialPair",
    "Tail",
    "advise",
    "delta2",
    "load",
    "load_cement",
    "load_diabetes",
    "load_longley",
    "load_ozone",
    "save",
]
