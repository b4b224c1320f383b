"""k-medoids, for any metric or a given matrix."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd

from ...distance.metrics import Metric
from ...distance.spaces import Items, Space
from ...model.expression import Data
from ...model.pairwise import Distances
from ...model.partition import Partition
from ...runtime.compilation import kernel
from ...runtime.errors import check_count
from ...runtime.memory import require_memory
from ...runtime.messages import progress
from ...runtime.parallel import on_threads, spans
from ...runtime.seeds import random_stream
from ..items import items_of

_KEEP_MATRIX_UP_TO = 4000
_BLOCK_CELLS = 2**22
_MOST_PASSES = 100


def kmedoids(
    data: Data | Distances, *, n_clusters: int, metric: Metric = "euclidean", n_starts: int = 4, seed: int = 0
) -> Partition:
    """Choose rows as centres (medoids), with the least sum of distances from each row to its nearest.

    A medoid is swapped for another row whenever that helps, until no swap does: the optimum of PAM, reached
    by the eager swaps of FasterPAM. Two rows are compared on the columns that both have; pairs that share
    too few count as far apart. Time grows with the square of the rows, and memory with rows x clusters.

    Parameters
    ----------
    n_clusters
        The number of clusters.
    metric
        The distance. It is ignored if the data are distances already.
    n_starts
        How many times to start anew; the best result is kept.
    seed
        Fixes the random choices.

    Returns
    -------
    Partition
        The detail `medoid` marks the centres, and `distance` is each row's distance to its own.

    References
    ----------
    Kaufman and Rousseeuw (1990). Schubert and Rousseeuw (2021), Information Systems 101:101804.

    Examples
    --------
    >>> import geneweft as gw
    >>> gw.kmedoids([[0], [1], [2], [10], [11], [99]], n_clusters=2).labels.tolist()
    [1, 1, 1, 1, 1, 2]
    """
    check_count("n_starts", n_starts)
    items = items_of(data, metric, n_clusters)
    n = items.space.n_items
    require_memory(8.0 * n * n_clusters * n_starts, "k-medoids", "Ask for fewer clusters or starts.")
    best = min(_search(items.space, n_clusters, n_starts, seed), key=lambda start: start.first.sum())
    groups, is_medoid = best.nearest.copy(), np.zeros(n, dtype=bool)
    groups[best.medoids], is_medoid[best.medoids] = np.arange(n_clusters), True
    details = {"medoid": items.by_input(is_medoid), "distance": items.by_input(best.first)}
    options = {"n_clusters": n_clusters, "metric": items.space.metric, "n_starts": n_starts, "seed": seed}
    parameters = options | {"sum_of_distances": float(best.first.sum())}
    return Partition(items.numbered(groups), "kmedoids", pd.DataFrame(details, items.ids), None, parameters)


class _Start:
    """Medoids, with every item's distances to them, its nearest one, and its two least distances."""

    def __init__(self, rows_of: Callable[[Items], np.ndarray], n: int, k: int, random: np.random.Generator):
        self.medoids, self.distances = np.empty(k, dtype=np.int64), np.empty((n, k))
        chances = np.full(n, 1e300 / n)
        for slot in range(k):
            self.medoids[slot] = medoid = random.choice(n, p=chances / chances.sum())
            self.distances[:, slot] = rows_of(slice(medoid, medoid + 1))[0]
            self.distances[medoid, slot] = 0
            chances = np.minimum(chances, np.maximum(self.distances[:, slot], 1e-200))
            chances[medoid] = 0
        self.nearest, self.first, self.second = np.zeros(n, dtype=np.int64), np.empty(n), np.full(n, np.inf)
        _update(self.distances, 0, self.distances[:, 0].copy(), self.nearest, self.first, self.second)
        self.idle = 0  # candidates since the last swap

    def offer(self, block: np.ndarray, candidates: slice) -> None:
        state = self.medoids, self.distances, self.nearest, self.first, self.second
        self.idle = _swap_in(block, candidates.start, self.idle, *state)


def _search(space: Space, k: int, n_starts: int, seed: int) -> list[_Start]:
    """All starts go through the candidates together, so that each block of distances is computed once."""
    n = space.n_items
    if n <= _KEEP_MATRIX_UP_TO:
        rows_of: Callable[[Items], np.ndarray] = space.matrix(filled=True).__getitem__
    else:
        rows_of = partial(_rows, space)
    starts = on_threads(lambda start: _Start(rows_of, n, k, random_stream(seed, start)), range(n_starts))
    for done in range(_MOST_PASSES):
        with progress(f"k-medoids, pass {done + 1}", n) as advance:
            for candidates in spans(n, max(_BLOCK_CELLS // n, 32)):
                if not (active := [start for start in starts if start.idle < n]):
                    return starts
                on_threads(partial(_Start.offer, block=rows_of(candidates), candidates=candidates), active)
                advance(candidates.stop - candidates.start)
    return starts


def _rows(space: Space, rows: Items) -> np.ndarray:
    return np.hstack(on_threads(partial(space.filled_block, rows), spans(space.n_items, 2048)))


@kernel
def _swap_in(
    block: np.ndarray,
    offset: int,
    idle: int,
    medoids: np.ndarray,
    distances: np.ndarray,
    nearest: np.ndarray,
    first: np.ndarray,
    second: np.ndarray,
) -> int:
    """Try each row of `block` in place of the medoid that it replaces best."""
    n, k = distances.shape
    removal, changes = np.empty(k), np.empty(k)
    total = _removal_costs(nearest, first, second, removal)
    for row in range(len(block)):
        if idle >= n:
            break
        idle += 1
        offered, shared, best = block[row], 0.0, 0
        for slot in range(k):
            changes[slot] = removal[slot] if medoids[slot] != offset + row else np.inf
        for item in range(n):
            if offered[item] < second[item]:
                shared += min(offered[item] - first[item], 0.0)
                changes[nearest[item]] += max(offered[item], first[item]) - _fallback(second[item])
        for slot in range(k):
            best = slot if changes[slot] < changes[best] else best
        if changes[best] + shared < -1e-11 * total:
            medoids[best], idle = offset + row, 1
            _update(distances, best, offered, nearest, first, second)
            total = _removal_costs(nearest, first, second, removal)
    return idle


@kernel
def _fallback(second: float) -> float:
    """A lone medoid has no second. The term cancels then, as every candidate is nearer than infinity."""
    return second if second < np.inf else 0.0


@kernel
def _removal_costs(nearest: np.ndarray, first: np.ndarray, second: np.ndarray, removal: np.ndarray) -> float:
    """Fill in what the loss of each medoid would cost, and give the scale of these sums."""
    total = 0.0
    for slot in range(len(removal)):
        removal[slot] = 0.0
    for item in range(len(nearest)):
        removal[nearest[item]] += _fallback(second[item]) - first[item]
        total += first[item] + _fallback(second[item]) / 100
    return total


@kernel
def _update(
    distances: np.ndarray,
    slot: int,
    offered: np.ndarray,
    nearest: np.ndarray,
    first: np.ndarray,
    second: np.ndarray,
) -> None:
    for item in range(len(distances)):
        affected = min(distances[item, slot], offered[item]) <= second[item]
        distances[item, slot] = offered[item]
        if affected:
            first[item] = second[item] = np.inf
            for other in range(distances.shape[1]):
                if distances[item, other] < first[item]:
                    nearest[item], first[item], second[item] = other, distances[item, other], first[item]
                else:
                    second[item] = min(second[item], distances[item, other])
