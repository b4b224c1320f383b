"""The trees that arrange a heat map, and their cuts where none was asked for."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from ..clustering.trees.agglomerative import tree_of
from ..clustering.trees.dynamic_cut import adaptive_cut
from ..clustering.trees.leaf_order import in_best_order
from ..clustering.trees.strays import with_strays
from ..distance.agglomeration.dispatch import Linkage
from ..distance.kept import is_worth_keeping, kept_space
from ..distance.metrics import Metric
from ..distance.spaces import space_by_id
from ..distance.usable import usable_rows
from ..io.annotation.gene_lists import read_ranking
from ..model.cells import as_numbers
from ..model.expression import Expression
from ..model.identifiers import find_ids, id_order
from ..model.pairwise import Distances
from ..model.partition import Partition
from ..model.tree import Tree
from ..preprocessing.row_statistics import row_means
from ..runtime.errors import GeneweftError, some_of

_LEAST_FOR_ADAPTIVE_CUT = 200
_MOST_BY_WIDEST_GAP = 10


def display_tree(
    data: Expression, metric: Metric = "pearson", linkage: Linkage = "average", centre_columns: bool = False
) -> Tree | None:
    """An ordered tree of all rows. Those that the metric cannot compare hang from the top, at the end."""
    keeps = is_worth_keeping(data, metric, linkage)
    if centre_columns and not keeps:
        data = replace(data, values=data.values - row_means(data.values.T))
    if len(data.samples) < 3:
        metric, linkage = "euclidean", "ward"
    usable = usable_rows(data, metric)
    if usable.sum() < 2:
        return None
    part = data if usable.all() else data.take(usable)
    space, rows = kept_space(part, centre_columns) if keeps else space_by_id(part, metric)
    tree = in_best_order(tree_of(space, rows, part.genes, linkage), space, rows)
    if usable.all():
        return tree
    strays = np.flatnonzero(~usable)[id_order(data.genes[~usable])]
    return with_strays(tree, data.genes, np.flatnonzero(usable), strays)


def leaf_weights(data: Expression, order: str) -> np.ndarray | None:
    """What `order` names: "optimal" (no weights), "mean", "input", an annotation column or a file."""
    if order == "optimal":
        return None
    if order == "mean":
        return row_means(data.values)
    if order == "input":
        return np.arange(len(data.genes), dtype=np.float64)
    if order in data.gene_info:
        weights = as_numbers(data.gene_info[order])
    elif Path(order).is_file():
        given = read_ranking(order)
        weights = np.append(given.to_numpy(np.float64), np.nan)[find_ids(data.genes, given.index, order)]
    else:
        columns = f" ({some_of(data.gene_info)})" if data.gene_info.shape[1] else ""
        raise GeneweftError(
            f"order must be optimal, mean, input, an annotation column{columns} or a file of identifiers "
            f"and numbers, not {order!r}."
        )
    if np.isnan(weights).all():
        raise GeneweftError(f"{order} has no number for any of the rows, such as {some_of(data.genes[:3])}.")
    return weights


def in_display_order(clusters: Partition, tree: Tree) -> Partition:
    """A tree's clusters, numbered anew from the top of the heat map."""
    labels = clusters.labels.to_numpy()
    shown = pd.unique(labels[tree.order])
    numbers = np.zeros(labels.max() + 1, np.int64)
    numbers[shown[shown > 0]] = np.arange(1, (shown > 0).sum() + 1)
    return replace(clusters, labels=pd.Series(numbers[labels], clusters.ids))


def widest_gap_cut(tree: Tree) -> Partition:
    """The cut, into ten clusters at most, that holds over the widest range of heights."""
    top = np.sort(tree.monotone_heights)[::-1][:_MOST_BY_WIDEST_GAP]
    n_clusters = int(np.argmin(np.diff(top))) + 2 if top[0] > top[-1] else 1
    return replace(tree.cut(n_clusters), count_reason="at the tree's widest gap")


def default_cut(tree: Tree, data: Expression | Distances) -> Partition:
    if len(tree.ids) >= _LEAST_FOR_ADAPTIVE_CUT and (clusters := adaptive_cut(tree, data)).n_clusters:
        return replace(clusters, count_reason="adaptively")
    return widest_gap_cut(tree)
