"""The criteria as the papers define them, by one `lstsq` for each fit. Shares no code with the package."""

from itertools import combinations

import numpy as np

SPLIT_CRITERIA = [
    "regularity",
    "symmetric_regularity",
    "stability",
    "symmetric_stability",
    "bias",
    "symmetric_bias",
    "coefficient_bias",
    "noise_immunity",
    "symmetric_noise_immunity",
    "delta2",
]
WHOLE_CRITERIA = ["press", "aic", "bic", "gcv", "prediction", "structure"]


def cv_for(name, n):
    return None if name in WHOLE_CRITERIA else halves(n)


def fit(D, y, rows):
    """Least squares, with a zero for each column that depends on the earlier ones."""
    live = []
    for j in range(D.shape[1]):
        if np.linalg.matrix_rank(D[rows][:, [*live, j]], tol=1e-9) > len(live):
            live.append(j)
    w = np.zeros(D.shape[1])
    w[live] = np.linalg.lstsq(D[rows][:, live], y[rows], rcond=None)[0]
    return w


def _on_split(name, D, y, A, B):
    W = np.r_[A, B]
    a, b, w = (fit(D, y, rows) for rows in (A, B, W))

    def miss(rows, coef):
        return np.sum((y[rows] - D[rows] @ coef) ** 2)

    return {
        "regularity": (miss(B, a), len(B)),
        "delta2": (miss(B, a), len(B)),
        "symmetric_regularity": (miss(B, a) + miss(A, b), len(W)),
        "stability": (miss(W, a), len(W)),
        "symmetric_stability": (miss(W, a) + miss(W, b), 2 * len(W)),
        "bias": (np.sum((D[B] @ (a - b)) ** 2), len(B)),
        "symmetric_bias": (np.sum((D[W] @ (a - b)) ** 2), len(W)),
        "coefficient_bias": (np.sum((a - b) ** 2), 1),
        "noise_immunity": ((D[B] @ (w - a)) @ (D[B] @ (b - w)), len(B)),
        "symmetric_noise_immunity": ((D[W] @ (w - a)) @ (D[W] @ (b - w)), len(W)),
    }[name]


def design(X, structure, intercept):
    """A structure's standardised columns."""
    Z = X[:, list(structure)]
    if intercept:
        return np.c_[np.ones(len(Z)), (Z - Z.mean(axis=0)) / Z.std(axis=0)]
    return Z / np.sqrt(np.mean(Z**2, axis=0))


def criterion(name, X, y, structure, splits=(), intercept=True):
    D = design(X, structure, intercept)
    n, k = D.shape
    m = X.shape[1]
    if name in SPLIT_CRITERIA:
        total, rows = np.sum([_on_split(name, D, y, A, B) for A, B in splits], axis=0)
        return total / rows / (y[np.concatenate([B for _, B in splits])].var() if name == "delta2" else 1)
    everyone = np.arange(n)
    if name == "press":
        return np.mean(
            [(y[i] - D[i] @ np.linalg.lstsq(D[everyone != i], y[everyone != i], rcond=1e-10)[0]) ** 2 for i in everyone]
        )
    mse = np.mean((y - D @ fit(D, y, everyone)) ** 2)
    luck = np.prod(np.arange(m, m - len(structure), -1.0)) ** (2 / (n - k))
    return {
        "aic": n * np.log(mse) + 2 * k,
        "bic": n * np.log(mse) + k * np.log(n),
        "structure": n * np.log(mse * luck) + k * np.log(n),
        "gcv": mse / (1 - k / n) ** 2,
        "prediction": mse / (1 - k / n) ** 2 * luck ** min(1, m / n),
    }[name]


def subsets(m, max_size=None):
    return [
        s for size in range((m if max_size is None else min(m, max_size)) + 1) for s in combinations(range(m), size)
    ]


def landscape(name, X, y, splits=(), max_size=None, intercept=True):
    return {s: criterion(name, X, y, s, splits, intercept) for s in subsets(X.shape[1], max_size)}


def structure_of(terms):
    return tuple(int(term[1:]) for term in terms)


def noisy_table(seed, n=40, m=6, collinear=False):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, m)) + rng.normal(size=(n, 1)) + rng.normal(size=m)
    if collinear:
        i, j, k = rng.permutation(m)[:3]
        X[:, k] = X[:, i] - 2 * X[:, j]
    return X, X @ (rng.normal(size=m) * (rng.random(m) < 0.5)) + rng.normal(size=n)


def halves(n):
    return [(np.arange(n // 2), np.arange(n // 2, n))]
