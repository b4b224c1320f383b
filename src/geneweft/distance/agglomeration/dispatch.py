"""Choose the exact algorithm that needs the least time and memory."""

from typing import Literal

import numpy as np

from ...runtime.errors import GeneweftError, check_choice
from ..measures import Points
from ..metrics import DIFFERENCES
from ..spaces import RowSpace, Space, as_points, require_square
from .matrix_linkage import for_linkage, merge_by_rows, merge_in_place
from .merges import Merges

Linkage = Literal["average", "complete", "single", "centroid", "ward"]

_MOST_FOR_PLAIN_MATRIX = 1_200  # a few milliseconds more, and a first run is spared seconds of compiling
_MOST_FOR_WHOLE_MATRIX = 9_000  # 650 MB; by rows, distances take longer
# Rows of unit length that are closer than this, squared, differ only by rounding.
_SAME_DIRECTION = 1e-26


def merge_space(space: Space, linkage: str) -> Merges:
    """All merges of a space's items, children before parents."""
    check_choice("linkage", linkage, Linkage)
    if linkage == "centroid":
        if not isinstance(space, RowSpace):
            raise GeneweftError("Centroid linkage needs the values, not only their distances. Use average.")
        from .centroids import merge_centroids

        return merge_centroids(space)
    if linkage == "single":
        from .spanning_tree import spanning_tree

        return spanning_tree(space).rising()
    if space.n_items > _MOST_FOR_PLAIN_MATRIX and (embedded := as_points(space)):
        return _merge_points(space, *embedded, linkage).rising()
    if space.n_items > _MOST_FOR_WHOLE_MATRIX or space.slack:
        pairs, heights = merge_by_rows(space, linkage)
    else:
        pairs, heights = merge_in_place(linkage_matrix(space, linkage), linkage, np.ones(space.n_items))
    return Merges(pairs, np.sqrt(heights) if linkage == "ward" else heights).rising()


def linkage_matrix(space: Space, linkage: str) -> np.ndarray:
    """What `merge_in_place` takes: the distances or, for Ward linkage, the squares of Euclidean ones."""
    return for_linkage(space.matrix(filled=True), space, linkage)


def _merge_points(space: Space, points: np.ndarray, measure: Points, linkage: str) -> Merges:
    from . import chains
    from .group_matrix import group_distances
    from .points import PointMerger

    tolerance = 0.0 if space.metric in DIFFERENCES else _SAME_DIRECTION
    if linkage == "ward":
        pairs, costs = PointMerger(points, chains.WARD, tolerance).merge_all()
        return Merges(pairs, np.sqrt(2 * costs))
    if linkage == "average" and not measure.root:
        pairs, costs = PointMerger(points, chains.MEAN_SQUARE, tolerance).merge_all()
        return Merges(pairs, measure.factor * costs)
    # These need a matrix, which is smaller after the merges that one search makes certain.
    merger = PointMerger(points, chains.MAX_SQUARE if linkage == "complete" else chains.MEAN_ROOT, tolerance)
    require_square(len(merger.live) // 2)  # what could at best be left, to refuse before the search
    merger.search(merger.live)
    live = merger.merge_certain(merger.live)
    pairs, costs = merger.merges()
    heights = np.sqrt(costs) if linkage == "complete" and measure.root else measure.factor * costs
    matrix = group_distances(space, np.searchsorted(live, merger.roots()), merger.clusters.copies, linkage)
    rest = merge_in_place(matrix, linkage, merger.clusters.sizes[live])
    return Merges.joined(Merges(pairs, heights), Merges(live[rest.pairs], rest.heights))
