"""Nearest-neighbour chains on rows of distances, with the updates of Lance and Williams."""

from typing import NamedTuple

import numpy as np

from ...runtime.compilation import bare_kernel, complete_kernel
from ...runtime.memory import require_memory
from ...runtime.messages import progress
from ...runtime.parallel import stop_if_cancelled
from ..kept import KeptSpace
from ..metrics import DIFFERENCES
from ..spaces import WITHOUT_A_MATRIX, Space
from .merges import Merges, in_chain
from .near_ties import ClusterSums

_RULES = ("single", "complete", "average", "ward")
_SINGLE, _COMPLETE, _AVERAGE, _WARD = range(4)
_DONE, _DEPTH, _IS_SETTLED = range(3)
_MORE_ROWS = 256
_LEAST_SHARE_OF_ROWS = 16  # one in so many is held at some time, even in well-clustered data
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
            _merge(matrix, state, _RULES.index(linkage), min(done + step, n - 1), 0.0)
            advance(step)
    return Merges(state.pairs, state.heights)


def merge_by_rows(space: Space, linkage: str) -> Merges:
    """As `merge_in_place`, but an item's distances are computed when a chain first reaches it.

    Only the chain and the clusters of several items have a row, which is a small share of the matrix.
    """
    n = space.n_items
    matrix, state, rule = np.empty((0, n)), _start(np.full(n, -1), np.ones(n)), _RULES.index(linkage)
    owners = np.empty(0, np.int64)  # the cluster in each slot, or -1
    waiting, done = np.arange(n), 0  # the items of `space`: all without a row yet, and a few more
    is_reached = np.zeros(n, np.bool_)
    _require_rows(n // _LEAST_SHARE_OF_ROWS, n)
    exact, doubt = ClusterSums(space) if isinstance(space, KeptSpace) else None, 2.0 * space.slack

    def merge_until_a_row_is_needed() -> int:
        while (cluster := _merge(matrix, state, rule, n - 1, doubt)) >= 0 <= state.slots[cluster] and exact:
            stop_if_cancelled()
            row, merged = matrix[state.slots[cluster]], state.pairs[: state.cursor[_DONE]]
            nearest = np.flatnonzero(row <= row.min() + doubt)
            row[nearest], state.cursor[_IS_SETTLED] = (
                exact.distances(cluster, nearest, merged, state.sizes),
                1,
            )
        return cluster

    with progress("Merging", n) as advance:
        for turn in range(1, n + 1):
            stop_if_cancelled()
            item = merge_until_a_row_is_needed()
            owners[state.slots[state.pairs[done : state.cursor[_DONE], 1]]] = -1
            done = state.cursor[_DONE]
            if owners.min(initial=0) >= 0:
                _require_rows(_MORE_ROWS, n)
                owners = np.append(owners, np.full(_MORE_ROWS, -1))
                matrix.resize((len(owners), n), refcheck=False)
            if turn % _MORE_ROWS == 0:
                left = np.flatnonzero(~is_reached[waiting])
                space, waiting = space.take(left), waiting[left]
            slot, used, place = owners.argmin(), np.flatnonzero(owners >= 0), waiting.searchsorted(item)
            distances = for_linkage(
                space.filled_block(slice(place, place + 1), slice(None))[0], space, linkage
            )
            is_reached[item] = True
            _fill_row(matrix[slot], distances, waiting, is_reached)
            matrix[slot, owners[used]] = matrix[used, item]  # no merge has touched an unreached item's column
            owners[slot], state.slots[item], state.current[item] = item, slot, done
            advance(1)
        merge_until_a_row_is_needed()
    return Merges(state.pairs, state.heights)


def for_linkage(distances: np.ndarray, space: Space, linkage: str) -> np.ndarray:
    """The distances as they are merged: for Ward linkage, the squares of Euclidean ones. Works in place."""
    if linkage == "ward" and space.metric in ("euclidean", "manhattan", "given"):
        np.square(distances, out=distances)
    elif linkage == "ward" and space.metric not in DIFFERENCES:
        distances *= 2
    return distances


def _require_rows(n_rows: int, n: int) -> None:
    require_memory(8.0 * n * n_rows, "This tree", WITHOUT_A_MATRIX)


@bare_kernel
def _fill_row(row: np.ndarray, distances: np.ndarray, items: np.ndarray, is_reached: np.ndarray) -> None:
    for j in range(len(row)):
        row[j] = np.inf
    for place, item in enumerate(items):
        row[item] = np.inf if is_reached[item] else distances[place]


def _start(slots: np.ndarray, sizes: np.ndarray) -> _State:
    n = len(slots)
    merges = (np.empty((n - 1, 2), np.int64), np.empty((n - 1, 2)), np.empty(n - 1))
    counters = (np.zeros(3, np.int64), np.zeros(n, np.int64), np.zeros(n, np.int64))
    return _State(slots, sizes.astype(np.float64), *counters, *merges)


@bare_kernel
def _merge(matrix: np.ndarray, state: _State, rule: int, until: int, doubt: float) -> int:
    """Go on until that many merges are made; or give the cluster that has no row, or no clear neighbour."""
    slots, sizes, cursor, current, chain, pairs, pair_sizes, heights = state
    while cursor[_DONE] < until:
        done, depth = cursor[_DONE], max(cursor[_DEPTH], 1)  # chains start at 0, which is never merged away
        a, previous = chain[depth - 1], chain[depth - 2]
        if slots[a] < 0:
            return a
        _catch_up(matrix[slots[a]], state, rule, a)
        b = _first_lowest(matrix[slots[a]])
        if (
            doubt
            and not cursor[_IS_SETTLED]
            and _count_up_to(matrix[slots[a]], matrix[slots[a], b] + doubt) > 1
        ):
            return a
        cursor[_IS_SETTLED] = 0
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


@complete_kernel
def _count_up_to(values: np.ndarray, limit: float) -> int:
    count = 0
    for j in range(len(values)):
        count += values[j] <= limit
    return count
