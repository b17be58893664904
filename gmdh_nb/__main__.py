"""`python -m gmdh_nb`: find a formula for ozone, and test it on days that the search never saw."""

import time

import numpy as np
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import KFold, cross_val_predict

from gmdh_nb import Combi, _kernels, load_ozone


def main() -> None:
    X, y = load_ozone()
    start = time.perf_counter()
    model = Combi(degree=2).fit(X, y)
    seconds = time.perf_counter() - start
    print(f"Ozone in New York on {len(y)} days of 1973, from {', '.join(X.columns)}.")
    print(f"Combi searched all {2 ** model.selections_[0].n_candidates:,} quadratic models", end=" ")
    print(f"in {seconds * 1000:.0f} ms, {_kernels.active.lanes} at a time:\n\n{model.formula_}\n")
    print("Held-out error (RMSE in ppb over five folds, each with its own search):")
    for name, estimator in ("Combi", model), ("linear regression", LinearRegression()):
        predicted = cross_val_predict(estimator, X, y, cv=KFold(5, shuffle=True, random_state=0))
        print(f"  {name:18} {np.sqrt(np.mean((predicted - y) ** 2)):.1f}")


if __name__ == "__main__":
    main()
