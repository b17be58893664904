"""Both walks, on every build, against brute force."""

import shutil
import subprocess
import sys
from pathlib import Path

import brute
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.model_selection import KFold

import gmdh_nb as g
from gmdh_nb.engine.criteria import as_criterion
from gmdh_nb.engine.moments import Sample
from gmdh_nb.engine.objective import Compiled, Problem
from gmdh_nb.engine.projection import LEAVE_ONE_OUT
from gmdh_nb.formula.expressions import var
from gmdh_nb.sorting import exhaustive
from gmdh_nb.sorting.shards import count_models, halves

seeds = st.integers(0, 2**32 - 1)


def shards(m, max_size, budget):
    """The tree, cut into pieces of at most `budget` models."""
    stack = [((), 0)]
    while stack:
        prefix, start = shard = stack.pop()
        if count_models(m - start, max_size - len(prefix)) > budget:
            stack += halves(shard)
        else:
            yield shard


def compiled(name, X, y, splits):
    sample = Sample(X, y, None, {f"x{j}": var(j) for j in range(X.shape[1])})
    return Compiled(as_criterion(name), Problem(sample, splits, [], range(X.shape[1])))


def walks(objective, max_size):
    projection = objective.projection
    yield lambda *shard: exhaustive._walk_rows(projection, *shard)
    if all(fold.kind != LEAVE_ONE_OUT for fold in projection.folds):
        yield exhaustive._gram_walker(exhaustive._gram_matrices(projection), max_size, 1).walk


@pytest.mark.parametrize("name", brute.SPLIT_CRITERIA + brute.WHOLE_CRITERIA)
@settings(max_examples=4)
@given(seed=seeds, m=st.integers(3, 6), collinear=st.booleans(), n_folds=st.integers(1, 2))
def test_every_model_has_the_value_of_its_definition(build, name, seed, m, collinear, n_folds):
    X, y = brute.noisy_table(seed, 21, m, collinear)
    splits = list(KFold(3).split(X))[:n_folds]
    expected = brute.landscape(name, X, y, splits)
    objective = compiled(name, X, y, splits)
    for walk in walks(objective, m):
        found = {entry[1]: objective.report(entry) for entry in walk((), 0, m, 20)}
        assert found == pytest.approx(expected, rel=1e-7, abs=1e-9)


@pytest.mark.parametrize("name", ["regularity", "symmetric_bias", "coefficient_bias", "noise_immunity", "gcv"])
@given(seed=seeds, m=st.integers(1, 12), max_size=st.integers(0, 12), budget=st.sampled_from([7, 300, 5000]))
def test_shards_of_any_size_find_the_best_few_of_each_size(build, name, seed, m, max_size, budget):
    X, y = brute.noisy_table(seed, 40, m)
    objective, max_size = compiled(name, X, y, brute.halves(40)), min(max_size, m)
    everything = [(objective.score(s), s) for s in brute.subsets(m, max_size)]
    expected = {s: value for value, s in exhaustive.best_of_each_size(everything, 3)}
    for walk in walks(objective, max_size):
        found = [entry for shard in shards(m, max_size, budget) for entry in walk(*shard, max_size, 3)]
        assert len({s for _, s in found}) == len(found)
        assert {s: value for value, s in exhaustive.best_of_each_size(found, 3)} == pytest.approx(expected, abs=1e-10)


@settings(max_examples=3)
@given(seed=seeds)
def test_a_column_dependent_in_one_fold_is_masked_there(build, seed):
    X, y = brute.noisy_table(seed, 30, 6)
    X[:15, 1], X[:15, 4] = 3.0, X[:15, 0] + X[:15, 2]
    objective = compiled("symmetric_regularity", X, y, brute.halves(30))
    expected = brute.landscape("symmetric_regularity", X, y, brute.halves(30))
    for walk in walks(objective, 6):
        assert {entry[1]: objective.report(entry) for entry in walk((), 0, 6, 20)} == pytest.approx(expected)


def test_exact_fits_tie_and_the_earliest_columns_lead(build):
    X, _ = brute.noisy_table(0, 40, 11)
    objective = compiled("regularity", X, X[:, 5] - X[:, 9], brute.halves(40))
    for walk in walks(objective, 11):
        found = [s for _, s in walk((), 0, 11, 3) if len(s) == 4]
        assert found == [(0, 1, 5, 9), (0, 2, 5, 9), (0, 3, 5, 9)]


@given(m=st.integers(0, 9), max_size=st.integers(0, 10), budget=st.integers(1, 100))
def test_shards_cover_the_tree_once(m, max_size, budget):
    covered = [
        (*prefix, *(start + j for j in rest))
        for prefix, start in shards(m, max_size, budget)
        for rest in brute.subsets(m - start, max_size - len(prefix))
    ]
    assert sorted(covered) == sorted(brute.subsets(m, max_size))
    assert exhaustive.count_models(m, max_size) == len(covered)


def test_a_wide_shallow_search_finds_the_best_pair():
    X, y = brute.noisy_table(1, 50, 110)
    objective = compiled("gcv", X, y, [])
    D = np.c_[np.ones(50), X]
    pairs = {s: np.linalg.lstsq(D[:, [0, s[0] + 1, s[1] + 1]], y)[1][0] for s in brute.subsets(110, 2)[111:]}
    walk = exhaustive._gram_walker(exhaustive._gram_matrices(objective.projection), 2, 1).walk
    found = [entry for shard in shards(110, 2, 500) for entry in walk(*shard, 2, 1)]
    assert min(found)[1] == min(pairs, key=pairs.get)


@given(seed=seeds, n=st.integers(12, 40))
def test_the_screens_gains_are_those_of_least_squares(build, seed, n):
    X, y = brute.noisy_table(seed, n, 9)
    X[:, 7] = X[:, 1] - X[:, 4]

    def error(columns):
        D = np.c_[np.ones(n), X[:, columns]]
        return np.sum((y - D @ np.linalg.lstsq(D, y, rcond=1e-10)[0]) ** 2) / y.var()

    screen = compiled("gcv", X, y, []).projection.screen(1e-9, (1, 5), 3)
    screen.take(4)
    assert screen.error == pytest.approx(error([1, 5, 4]))
    np.testing.assert_allclose(screen.gains, [screen.error - error([1, 5, 4, j]) for j in range(9)], atol=1e-10)
    assert not screen.gains[[1, 4, 5, 7]].any()


@pytest.mark.parametrize("name", ["regularity", "press", "coefficient_bias"])
def test_a_part_of_an_objective_scores_as_the_whole_does(build, name):
    X, y = brute.noisy_table(0, 30, 6)
    objective = compiled(name, X, y, brute.halves(30))
    part = objective.within([0, 2, 5], fixed=(1, 4))
    expected = brute.criterion(name, X, y, (1, 2, 4, 5), brute.halves(30))
    assert part.report((part.score((1, 2)), (1, 2))) == pytest.approx(expected)
    with pytest.raises(IndexError):
        part.score((3,))


@pytest.mark.parametrize("n", [1, 7, 8, 21])
def test_rescaling_is_by_exact_powers_of_two(build, n):
    values = np.random.default_rng(n).normal(size=(5, n)) * np.array([0, 1e-200, 1, 3, 1e300])[:, None]
    scaled = values.copy()
    scales = build.rescale_lines(scaled)
    np.testing.assert_array_equal(scales, np.ldexp(1.0, -np.frexp(np.abs(values).max(axis=1))[1]))
    np.testing.assert_array_equal(scaled, values * scales[:, None])


def test_a_build_that_was_not_compiled_is_passed_over(tmp_path):
    shutil.copytree(Path(g.__file__).parent, tmp_path / "gmdh_nb", ignore=shutil.ignore_patterns("v3.*", "v4.*"))
    script = """
import sys
sys.meta_path = [finder for finder in sys.meta_path if "editable" not in repr(finder)]
from gmdh_nb import _kernels
print(_kernels.active.__name__)"""
    assert subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True).endswith(".baseline\n")


@given(st.integers(0, 2**32 - 1), st.integers(1, 700), st.sampled_from([1, 3, 300]), st.sampled_from("CFS"))
def test_column_ends_and_row_hashes_match_numpy(build, seed, n, m, layout):
    rng = np.random.default_rng(seed)
    X = rng.choice([-2.0, -0.0, 0.0, 1.0, 1e300, np.nan], size=(n, m))[rng.integers(n, size=n)]
    X = X[::-1, ::2] if layout == "S" else np.asarray(X, order=layout)
    ends = [np.fmin.reduce(X, initial=np.inf), np.fmax.reduce(X, initial=-np.inf)]
    np.testing.assert_array_equal(build.column_ends(X), ends)
    rows = np.unique(np.nan_to_num(X + 0.0, nan=7), axis=0, return_inverse=True)[1].ravel()
    marks = build.row_hashes(X)
    assert len(set(marks)) == len(set(rows)) == len(set(zip(marks, rows)))
