"""Agglomerative trees."""

import numpy as np
import pandas as pd

from ...distance.agglomeration.dispatch import Linkage, merge_space
from ...distance.metrics import Metric
from ...distance.spaces import Space, space_by_id
from ...model.expression import Data, as_expression
from ...model.methods import with_shortcut
from ...model.pairwise import Distances
from ...model.tree import Tree
from ...runtime.errors import GeneweftError, check_choice
from .subset_trees import tree_shortcut


@with_shortcut(tree_shortcut)
def hierarchical(data: Data | Distances, *, metric: Metric = "pearson", linkage: Linkage = "average") -> Tree:
    """Join the two closest clusters of rows, again and again, into one tree.

    The tree is exact, and ties go to the lowest identifiers. Missing values are handled as in
    `distances`; rows that share too few values count as far apart as the metric allows.

    Time grows with the square of the rows. Memory is linear for single and centroid linkage, and on
    complete data for Ward linkage and for average linkage on a signed correlation other than Kendall's.
    The other cases take up to 8 n² bytes, and are refused at once if that does not fit.

    Parameters
    ----------
    data
        Rows to cluster, or their `Distances`.
    metric
        How rows are compared.
    linkage
        How clusters are compared: by the average (UPGMA), largest (complete) or smallest (single) distance
        between their members; by the metric between their mean rows (centroid, as in Eisen et al. 1998,
        whose heights can fall); or by Ward's increase in variance (R's ward.D2, on the square root of
        2(1 - r) for a correlation).

    Examples
    --------
    >>> import geneweft as gw
    >>> gw.hierarchical([[0], [1], [4]], metric="euclidean").heights.tolist()
    [1.0, 3.5]
    """
    check_choice("linkage", linkage, Linkage)
    data = data if isinstance(data, Distances) else as_expression(data)
    ids = data.ids if isinstance(data, Distances) else data.genes
    if len(ids) < 2:
        raise GeneweftError(f"A tree needs at least two genes or samples, and there are {len(ids)}.")
    return tree_of(*space_by_id(data, metric), ids, linkage)


def tree_of(space: Space, rows: np.ndarray, ids: pd.Index, linkage: str) -> Tree:
    """`rows` gives the position in `ids` of each of the space's items."""
    merges = merge_space(space, linkage)
    input_nodes = np.concatenate([rows, np.arange(len(ids), 2 * len(ids) - 1)])
    return Tree.from_merges(input_nodes[merges.children()], merges.heights, ids, space.metric, linkage)
