"""Divisive trees (DIANA)."""

import numpy as np

from ...distance.metrics import Metric
from ...model.expression import Data
from ...model.pairwise import Distances
from ...model.tree import Tree
from ...runtime.compilation import complete_kernel
from ...runtime.errors import GeneweftError
from ...runtime.messages import progress
from ..items import items_of


def divisive(data: Data | Distances, *, metric: Metric = "pearson") -> Tree:
    """Build a tree from the top down, so that its first splits reflect the data as a whole.

    A cluster's most remote member starts a splinter group. Others join it one by one, as long as any is on
    average nearer to the splinter than to those who stay. The height of a split is the diameter of the
    cluster. Ties go to the first identifier. Two rows are compared on the columns that both have; pairs that
    share too few count as far apart. It needs the matrix of distances, 8 n² bytes.

    Parameters
    ----------
    metric
        The distance. It is ignored if the data are distances already.

    References
    ----------
    Kaufman and Rousseeuw (1990), Finding Groups in Data, chapter 6.

    Examples
    --------
    >>> import geneweft as gw
    >>> gw.divisive([[0], [1], [4]], metric="euclidean").heights.tolist()
    [1.0, 4.0]
    """
    items = items_of(data, metric)
    if (n := items.space.n_items) < 2:
        raise GeneweftError("A tree needs at least two rows.")
    children, heights = _split_all(items.space.matrix(filled=True))
    order = np.argsort(heights, kind="stable")
    renamed = np.concatenate([items.rows, n + np.argsort(order)])
    return Tree.from_merges(
        renamed[children[order]], heights[order], items.ids, items.space.metric, "divisive"
    )


def _split_all(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Children and heights, children first. Each cluster is a stretch of `members`."""
    n = len(matrix)
    members, sums, reach = np.arange(n), matrix.sum(axis=1), matrix.max(axis=1)
    children, heights = np.empty((n - 1, 2), dtype=np.int64), np.empty(n - 1)
    waiting, unused = [(n - 2, 0, n)], n - 2
    with progress("Splitting", n - 1) as advance:
        while waiting:
            merge, start, stop = waiting.pop()
            heights[merge] = _diameter(matrix, members[start:stop], reach)
            border = start + _split(matrix, members[start:stop], sums)
            for side, (low, high) in enumerate(((start, border), (border, stop))):
                if high - low == 1:
                    children[merge, side] = members[low]
                else:
                    unused -= 1
                    children[merge, side] = n + unused
                    waiting.append((unused, low, high))
            advance(1)
    return children, heights


@complete_kernel
def _diameter(matrix: np.ndarray, members: np.ndarray, reach: np.ndarray) -> float:
    """`reach` bounds each member's greatest distance, so that few need a new look."""
    widest = members[0]
    for member in members:
        widest = member if reach[member] > reach[widest] else widest
    diameter = 0.0
    for position in range(-1, len(members)):
        member = widest if position < 0 else members[position]
        if reach[member] > diameter:
            farthest = 0.0
            for other in members:
                farthest = max(farthest, float(matrix[member, other]))
            reach[member], diameter = farthest, max(diameter, farthest)
    return diameter


@complete_kernel
def _split(matrix: np.ndarray, members: np.ndarray, sums: np.ndarray) -> int:
    """Put one part before the other, and give its size. `sums` are of distances within each one's cluster."""
    size = len(members)
    own, to_splinter, gone = np.empty(size), np.empty(size), np.empty(size)
    leaver, largest = 0, 0.0
    for position in range(size):
        own[position], to_splinter[position], gone[position] = sums[members[position]], 0.0, 0.0
        largest = max(largest, own[position])
    tie = 1e-11 * largest
    while own[leaver] < largest - tie:
        leaver += 1
    tie /= size
    gains, n_gone = np.empty(size), 0
    while True:
        row, gone[leaver], n_gone = matrix[members[leaver]], 1.0, n_gone + 1
        per_stayer, per_leaver, best = 1 / max(size - n_gone - 1, 1), 1 / n_gone, 0.0
        for position in range(size):
            to_splinter[position] += row[np.uint64(members[position])]
            gain = (own[position] - to_splinter[position]) * per_stayer - to_splinter[position] * per_leaver
            gains[position] = gain * (1 - gone[position])
            best = max(best, gains[position])
        if best <= 2 * tie or n_gone == size - 1:
            break
        leaver = 0
        while gains[leaver] < best - tie:
            leaver += 1
    front = back = 0
    for position in range(size):
        member = members[position]
        sums[member] = max(
            to_splinter[position] if gone[position] else own[position] - to_splinter[position], 0.0
        )
        if gone[position] == gone[0]:
            members[front], front = member, front + 1
        else:
            gains[back], back = member, back + 1
    for position in range(back):
        members[front + position] = int(gains[position])
    return front
