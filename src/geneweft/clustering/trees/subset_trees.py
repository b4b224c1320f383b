"""A shortcut for resampling: find the distances once, then grow and cut the tree of any subset of rows."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from ...distance.agglomeration.dispatch import Linkage, linkage_matrix, merge_space
from ...distance.agglomeration.matrix_linkage import merge_in_place
from ...distance.spaces import Space, as_points, space_of
from ...distance.usable import require_usable
from ...model.expression import Expression
from ...model.methods import SubsetClusterer
from ...runtime.compilation import kernel
from ...runtime.errors import check_choice

# Beyond these numbers of rows, a stored matrix costs more time (for points) or memory than it saves.
_MOST_POINTS_STORED = 1500
_MOST_STORED = 3000


def tree_shortcut(expression: Expression, *, metric: str, linkage: str) -> SubsetClusterer | None:
    check_choice("linkage", linkage, Linkage)
    if linkage == "centroid":  # its heights can fall, so a cut is not simply the last merges
        return None
    require_usable(expression, metric)
    space = space_of(expression.values, metric, expression.sample_weights)
    if space.n_items > (_MOST_POINTS_STORED if as_points(space) else _MOST_STORED):
        return partial(_cut_of_space, space, linkage)
    return partial(_cut_of_matrix, linkage_matrix(space, linkage), linkage)


def _cut_of_space(
    space: Space, linkage: str, rows: np.ndarray, counts: Sequence[int], random: np.random.Generator
) -> np.ndarray:
    return _cuts(merge_space(space.take(rows), linkage).children(), np.array(counts))


def _cut_of_matrix(
    matrix: np.ndarray, linkage: str, rows: np.ndarray, counts: Sequence[int], random: np.random.Generator
) -> np.ndarray:
    merges = merge_in_place(matrix[rows].take(rows, axis=1), linkage, np.ones(len(rows)))
    return _cuts(merges.rising().children(), np.array(counts))


@kernel
def _cuts(children: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """For each count, the labels that are left when the last count - 1 merges are undone."""
    n = len(children) + 1
    labels, of_node = np.empty((len(counts), n), np.int64), np.empty(2 * n - 1, np.int64)
    for cut in range(len(counts)):
        of_node[2 * n - 2] = 1
        for merge in range(n - 2, -1, -1):
            of_node[children[merge, 0]] = of_node[n + merge]
            of_node[children[merge, 1]] = n - merge if n - merge <= counts[cut] else of_node[n + merge]
        for leaf in range(n):
            labels[cut, leaf] = of_node[leaf]
    return labels
