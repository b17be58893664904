# Every build has this interface.
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

_Floats = NDArray[np.float64]
_Found = list[tuple[float, tuple[int, ...]]]

lanes: int
dependent: float

def row_hashes(X: _Floats) -> NDArray[np.uint64]: ...
def standardised_lines(X: _Floats, shift: _Floats, scale: _Floats, lines: _Floats) -> None: ...
def rescale_lines(lines: _Floats) -> _Floats: ...
def copy_columns(rows: _Floats, order: NDArray[np.intp], lines: _Floats, first: int) -> None: ...
def column_ends(X: _Floats) -> _Floats: ...
def lopsided_columns(X: _Floats, ends: _Floats) -> tuple[list[int], list[int]]: ...
def walk(
    matrices: _Floats,
    kinds: NDArray[np.intc],
    weights: _Floats,
    m: int,
    prefix: tuple[int, ...],
    start: int,
    max_size: int,
    few: int,
) -> _Found: ...
def pruned_walk(
    matrices: _Floats,
    kinds: NDArray[np.intc],
    weights: _Floats,
    m: int,
    prefix: tuple[int, ...],
    start: int,
    max_size: int,
    few: int,
    duals: _Floats,
    ceilings: _Floats,
    fuel: float,
) -> tuple[_Found, list[tuple[tuple[int, ...], int]], float]: ...
def pair_errors(
    moments: _Floats, entries: NDArray[np.intc], sets: NDArray[np.intc], weights: _Floats, subsets: NDArray[np.intc]
) -> _Floats: ...
def pair_sums(
    signals: _Floats,
    pairs: NDArray[np.intp],
    y: _Floats,
    weights: _Floats | None,
    first: int,
    last: int,
    moments: _Floats,
) -> None: ...
def unit_outputs(
    signals: _Floats, pairs: NDArray[np.intp], w: _Floats, weights: _Floats | None, least: float, out: _Floats
) -> None: ...
def neuron_outputs(signals: _Floats, pairs: NDArray[np.intp], w: _Floats, out: _Floats) -> None: ...
def forward_paths(
    total: _Floats,
    blocks: _Floats,
    held: NDArray[np.intp],
    columns: NDArray[np.intp],
    target: int,
    ridge: _Floats,
    n_steps: int,
    n_kept: int,
) -> _Floats: ...
def pair_counts(
    first: NDArray[np.uint8],
    others: NDArray[np.uint8],
    classes: NDArray[np.intp],
    n_first: int,
    n_other: int,
    n_classes: int,
) -> NDArray[np.intc]: ...
def solve_neurons(grams: _Floats, live: _Floats, threshold: float) -> _Floats: ...
def run_affine(X: _Floats, slopes: _Floats, out: _Floats) -> None: ...
def run_tape(
    code: NDArray[np.intc],
    numbers: _Floats,
    X: _Floats,
    registers: _Floats,
    result: _Floats,
    callback: Callable[[int], None],
) -> None: ...
def seasonal_patterns(y: _Floats, origins: NDArray[np.intp], p: int, memory: float) -> _Floats: ...
def smoothed_states(
    y: _Floats, origins: NDArray[np.intp], offsets: _Floats, factors: _Floats, bank: _Floats, span: int
) -> _Floats: ...
def unroll(Z: _Floats, start: int, origin: int, terms: NDArray[np.intp], coef: _Floats, limits: _Floats) -> None: ...
def nearest_patterns(
    Z: _Floats, origins: NDArray[np.intp], width: int, lead: int, transform: int, usable: NDArray[np.uint8], count: int
) -> tuple[NDArray[np.intp], _Floats]: ...

class Screen:
    error: float
    gains: _Floats
    def __init__(self, state: _Floats, n: int, floor: float, taken: tuple[int, ...], most: int) -> None: ...
    def take(self, column: int) -> None: ...

class Projector:
    def __init__(self, spans: NDArray[np.intp], weights: _Floats, share: _Floats) -> None: ...
    def take(self, state: _Floats, j: int) -> _Floats: ...
    def take_first(self, state: _Floats) -> None: ...
    def scores(self, root: _Floats, structures: list[tuple[int, ...]]) -> list[float]: ...
    def children(self, state: _Floats) -> _Floats: ...
    def settle(self, state: _Floats) -> float: ...
    def walk(self, root: _Floats, prefix: tuple[int, ...], start: int, max_size: int, few: int) -> _Found: ...
