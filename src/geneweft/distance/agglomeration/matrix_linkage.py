"""Nearest-neighbour chains on rows of distances, with the updates of Lance and Williams."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ...runtime.compilation import bare_kernel, complete_kernel
from ...runtime.memory import require_memory
from ...runtime.messages import progress
from ...runtime.parallel import stop_if_cancelled
from .merges import Merges, in_chain

_RULES = ("single", "complete", "average", "ward")
_SINGLE, _COMPLETE, _AVERAGE, _WARD = range(4)
_DONE, _DEPTH = range(2)
_MORE_ROWS = 256
_CELLS_PER_CALL = 50_000_000
_RUN = 128


class _State(NamedTuple):
    slots: np.ndarray  # each cluster's row, which has infinity for itself and for those that are gone
    sizes: np.ndarray
    cursor: np.ndarray
    current: np.ndarray  # the number of merges that each row reflects
    chain: np.ndarray
    pairs: np.ndarray
    pair_sizes: np.ndarray
    heights: np.ndarray


def average_merges(square: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Children and heights from symmetric distances without NaN, which are left as they are."""
    merges = merge_in_place(np.array(square, np.float64, order="C"), "average", np.ones(len(square))).rising()
    return merges.children(), merges.heights


def merge_in_place(matrix: np.ndarray, linkage: str, sizes: np.ndarray) -> Merges:
    """Merge clusters of the given sizes, using up the matrix. Ward's distances go in and come out squared."""
    n = len(matrix)
    np.fill_diagonal(matrix, np.inf)
    state, step = _start(np.arange(n), sizes), max(1, _CELLS_PER_CALL // n)
    with progress("Merging", n - 1) as advance:
        for done in range(0, n - 1, step):
            stop_if_cancelled()
            _merge(matrix, state, _RULES.index(linkage), min(done + step, n - 1))
            advance(step)
    return Merges(state.pairs, state.heights)


def merge_by_rows(row_of: Callable[[int], np.ndarray], n: int, linkage: str) -> Merges:
    """As `merge_in_place`, but an item's distances are asked for when a chain first reaches it.

    Only the chain and the clusters of several items have a row, which is a small share of the matrix.
    """
    matrix, state, rule = np.empty((0, n)), _start(np.full(n, -1), np.ones(n)), _RULES.index(linkage)
    free: list[int] = []
    done = 0
    with progress("Merging", n) as advance:
        while (item := _merge(matrix, state, rule, n - 1)) >= 0:
            stop_if_cancelled()
            free += state.slots[state.pairs[done : state.cursor[_DONE], 1]].tolist()
            done = state.cursor[_DONE]
            if not free:
                require_memory(
                    8.0 * n * _MORE_ROWS, "This tree", "Keep fewer rows, or impute missing values."
                )
                free += range(len(matrix), len(matrix) + _MORE_ROWS)
                matrix.resize((len(matrix) + _MORE_ROWS, n), refcheck=False)
            slot = state.slots[item] = free.pop()
            matrix[slot] = row_of(item)
            matrix[slot, item] = np.inf
            advance(1)
    return Merges(state.pairs, state.heights)


def _start(slots: np.ndarray, sizes: np.ndarray) -> _State:
    n = len(slots)
    merges = (np.empty((n - 1, 2), np.int64), np.empty((n - 1, 2)), np.empty(n - 1))
    counters = (np.zeros(2, np.int64), np.zeros(n, np.int64), np.zeros(n, np.int64))
    return _State(slots, sizes.astype(np.float64), *counters, *merges)


@bare_kernel
def _merge(matrix: np.ndarray, state: _State, rule: int, until: int) -> int:
    """Go on until that many merges are made, or give the item whose row is needed first."""
    slots, sizes, cursor, current, chain, pairs, pair_sizes, heights = state
    while cursor[_DONE] < until:
        done, depth = cursor[_DONE], max(cursor[_DEPTH], 1)  # chains start at 0, which is never merged away
        a, previous = chain[depth - 1], chain[depth - 2]
        if slots[a] < 0:
            return a
        _catch_up(matrix[slots[a]], state, rule, a)
        b = _first_lowest(matrix[slots[a]])
        if not in_chain(chain, depth, b):
            chain[depth], cursor[_DEPTH] = b, depth + 1
            continue
        _catch_up(matrix[slots[previous]], state, rule, previous)
        a, b, height = min(a, previous), max(a, previous), matrix[slots[a], previous]
        n_a, n_b, row_a, row_b = sizes[a], sizes[b], matrix[slots[a]], matrix[slots[b]]
        pairs[done, 0], pairs[done, 1], pair_sizes[done, 0], pair_sizes[done, 1] = a, b, n_a, n_b
        for j in range(len(slots)):
            row_a[j] = _combined(rule, row_a[j], row_b[j], n_a, n_b, sizes[j], height)
        heights[done], row_a[a], row_a[b] = height, np.inf, np.inf
        cursor[_DONE], cursor[_DEPTH] = done + 1, depth - 2
        sizes[a], current[a] = n_a + n_b, done + 1
    return -1


@bare_kernel
def _catch_up(row: np.ndarray, state: _State, rule: int, cluster: int) -> None:
    """Apply the merges since to one row. Writing a column at each merge would miss the cache every time."""
    size, done = state.sizes[cluster], state.cursor[_DONE]
    for step in range(np.uint64(state.current[cluster]), np.uint64(done)):
        a, b = np.uint64(state.pairs[step, 0]), np.uint64(state.pairs[step, 1])
        n_a, n_b = state.pair_sizes[step, 0], state.pair_sizes[step, 1]
        row[a], row[b] = _combined(rule, row[a], row[b], n_a, n_b, size, state.heights[step]), np.inf
    state.current[cluster] = done


@bare_kernel
def _combined(
    rule: int, to_a: float, to_b: float, n_a: float, n_b: float, n_own: float, height: float
) -> float:
    if rule == _SINGLE:
        return min(to_a, to_b)
    if rule == _COMPLETE:
        return max(to_a, to_b)
    # Written as a step from one of them, so that equal distances stay exactly equal.
    if rule == _AVERAGE:
        value = to_a + (to_b - to_a) * (n_b / (n_a + n_b))
    else:
        value = to_a + (n_b * (to_b - to_a) + n_own * (to_b - height)) / (n_a + n_b + n_own)
    return value if value == value else np.inf


@complete_kernel
def _first_lowest(values: np.ndarray) -> int:
    lowest, found = np.inf, 0
    for start in range(0, len(values), _RUN):
        low = np.inf
        for j in range(np.uint64(start), np.uint64(min(start + _RUN, len(values)))):
            low = min(low, values[j])
        if low < lowest:
            lowest, found = low, start
    while values[found] != lowest:
        found += 1
    return found
