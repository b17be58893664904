"""Out-of-fold error at default settings, over that of linear regression."""

from itertools import islice

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.ensemble import HistGradientBoostingRegressor, RandomForestRegressor
from sklearn.linear_model import LassoCV, LinearRegression, RidgeCV
from sklearn.model_selection import KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import gmdh_nb
from benchmarks.peers import NAME, Peer
from benchmarks.tables import tables

MODELS = {
    "LinearRegression": LinearRegression(),
    "GMDHRegressor": gmdh_nb.GMDHRegressor(),
    "GMDHRegressor, 10 terms": gmdh_nb.GMDHRegressor(max_terms=10),
    "Combi": gmdh_nb.Combi(),
    "Multi": gmdh_nb.Multi(),
    "Mia": gmdh_nb.Mia(),
    "Ria": gmdh_nb.Ria(),
    "Gia": gmdh_nb.Gia(),
    "Gria": gmdh_nb.Gria(),
    "RidgeCV": make_pipeline(StandardScaler(), RidgeCV(np.geomspace(1e-3, 1e3, 25))),
    "LassoCV": make_pipeline(StandardScaler(), LassoCV(max_iter=100_000)),
    "gradient boosting": HistGradientBoostingRegressor(random_state=0),
    "random forest, 200 trees": RandomForestRegressor(200, random_state=0, n_jobs=-1),
}
PEER_MODELS = ["Combi", "Multi", "Mia", "Ria"]


def errors(peer: Peer, X: np.ndarray, y: np.ndarray) -> pd.Series:
    squares = []
    for fit, new in KFold(5, shuffle=True, random_state=0).split(X):
        predicted = {name: clone(model).fit(X[fit], y[fit]).predict(X[new]) for name, model in MODELS.items()}
        predicted |= {f"{NAME} {name}": peer.fit(name, X[fit], y[fit], X[new])["predicted"] for name in PEER_MODELS}
        squares.append(pd.DataFrame(predicted).sub(y[new], axis=0).fillna(np.inf) ** 2)
    return pd.concat(squares).mean() ** 0.5


def run(peer: Peer) -> pd.DataFrame:
    table = pd.DataFrame({name: errors(peer, X, y) for name, X, y in islice(tables(), 0, None, 4)}).T
    ratios = table.div(table.pop("LinearRegression"), axis=0).rename_axis("table")
    print(pd.DataFrame({"geometric mean": np.exp(np.log(ratios.clip(0.25, 4)).mean()), "worst": ratios.max()}).round(3))
    return ratios
