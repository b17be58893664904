"""The Group Method of Data Handling: self-organising models that come out as readable formulas."""

from .control.normative import NormativeForecaster
from .control.plans import Plan, PlanWarning
from .control.predictive import PredictiveController
from .data.datasets import (
    load_cement,
    load_diabetes,
    load_elevation,
    load_longley,
    load_macro,
    load_ozone,
    load_planets,
    load_series,
)
from .data.inputs import as_given
from .data.slips import DataWarning
from .engine.criteria import ParallelPair, SequentialPair, delta2
from .engine.splits import EveryThird, Halves, RollingOrigin, Tail
from .engine.work import CutShortWarning
from .ensembles.choosing import advise
from .ensembles.classification import GMDHClassifier
from .ensembles.regression import GMDHRegressor
from .estimators.saving import load, save
from .forecasting.analogues import AnalogueForecaster
from .forecasting.clusters import ClusterForecaster
from .forecasting.harmonic import HarmonicForecaster
from .forecasting.many import backtest, forecast_many
from .forecasting.stepwise import Forecaster
from .forecasting.transitions import TransitionForecaster
from .forecasting.two_level import TwoLevelForecaster
from .formula.formulas import Formula
from .laws.dynamics import DynamicsFinder
from .laws.finder import LawFinder
from .laws.misfit import LackOfFitWarning
from .laws.noise import critical_variances, ideal_criterion, locus_of_minima
from .laws.power_laws import PowerLaw
from .laws.processes import ProcessApproximator
from .networks.active_neurons import ActiveNeuronNet
from .networks.fuzzy import FuzzyGMDH
from .networks.hybrid import HybridNet
from .networks.multilayered import Mia
from .networks.recurrent import Gria
from .networks.relaxational import Gia, Ria
from .recognition.clustering import OCC
from .recognition.pair_probabilities import PairProbabilityClassifier
from .recognition.perceptron import ClusterPerceptron
from .sorting.combinatorial import Combi
from .sorting.elimination import Elimination
from .sorting.evolutionary import CombiGA
from .sorting.multistage import Multi
from .systems.fields import FieldExtrapolator
from .systems.osa import OSA
from .systems.vector import VectorForecaster
from .terms.bases import Apply, Basis, Custom, Harmonic, Inverse, Log, Logistic, Polynomial, Root

__all__ = [
    "OCC",
    "OSA",
    "ActiveNeuronNet",
    "AnalogueForecaster",
    "Apply",
    "Basis",
    "ClusterForecaster",
    "ClusterPerceptron",
    "Combi",
    "CombiGA",
    "Custom",
    "CutShortWarning",
    "DataWarning",
    "DynamicsFinder",
    "Elimination",
    "EveryThird",
    "FieldExtrapolator",
    "Forecaster",
    "Formula",
    "FuzzyGMDH",
    "GMDHClassifier",
    "GMDHRegressor",
    "Gia",
    "Gria",
    "Halves",
    "Harmonic",
    "HarmonicForecaster",
    "HybridNet",
    "Inverse",
    "LackOfFitWarning",
    "LawFinder",
    "Log",
    "Logistic",
    "Mia",
    "Multi",
    "NormativeForecaster",
    "PairProbabilityClassifier",
    "ParallelPair",
    "Plan",
    "PlanWarning",
    "Polynomial",
    "PowerLaw",
    "PredictiveController",
    "ProcessApproximator",
    "Ria",
    "RollingOrigin",
    "Root",
    "SequentialPair",
    "Tail",
    "TransitionForecaster",
    "TwoLevelForecaster",
    "VectorForecaster",
    "advise",
    "as_given",
    "backtest",
    "critical_variances",
    "delta2",
    "forecast_many",
    "ideal_criterion",
    "load",
    "load_cement",
    "load_diabetes",
    "load_elevation",
    "load_longley",
    "load_macro",
    "load_ozone",
    "load_planets",
    "load_series",
    "locus_of_minima",
    "save",
]
