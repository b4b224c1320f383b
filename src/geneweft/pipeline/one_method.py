"""One clustering method, on the values as given, with all that the output folder shows."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd

from ..clustering.methods import METHODS, MethodName, choose_method, metric_of, tree_and_partition
from ..clustering.partitions.mixtures import Mixture
from ..clustering.trees.leaf_order import optimal_leaf_order, order_by_weight
from ..distance.usable import set_aside_unusable
from ..model.expression import Axis, Data, Expression, as_expression
from ..model.identifiers import find_ids
from ..model.methods import Method
from ..model.pairwise import Distances
from ..model.partition import Partition
from ..model.tree import Tree
from ..runtime.errors import GeneweftError, check_choice
from . import wording
from .analysis import Analysis
from .saving import with_ids
from .trees import default_cut, display_tree, in_display_order, leaf_weights, widest_gap_cut

Matrix = Literal["auto", "values", "distances", "similarities"]

_OTHER: dict[str, Axis] = {"genes": "samples", "samples": "genes"}


class _Side(NamedTuple):
    tree: Tree | None = None
    clusters: Partition | None = None


def cluster(
    data: Data | Distances,
    *,
    method: MethodName = "hierarchical",
    axis: Axis = "genes",
    order: str = "optimal",
    other_tree: bool = True,
    matrix: Matrix = "auto",
    seed: int = 0,
    **options: Any,
) -> Analysis:
    """Cluster genes or samples by one method, on the values as given, ready to show and save.

    Rows that the metric cannot compare are set aside and recorded. A tree with no cut asked for is cut
    adaptively, or at its widest gap if it has under 200 leaves.

    Parameters
    ----------
    method
        The clustering method.
    axis
        Whether to cluster the genes or the samples.
    order
        How a tree's branches are flipped: "optimal" puts the most similar rows side by side. Eisen's order by
        a weight takes "mean" (expression), "input" (position in the file), the name of a numeric annotation
        column, or a file of identifiers and numbers such as chromosomal positions.
    other_tree
        Arrange the other axis by a tree too; otherwise it keeps its order.
    matrix
        What the table holds. "auto" takes a symmetric table with the same names on both axes for
        distances if its diagonal is 0, and else for similarities.
    seed
        Fixes the random choices of the methods that make any.
    **options
        The method's own, such as `n_clusters`, `metric` and `linkage`.

    Examples
    --------
    >>> import geneweft as gw
    >>> gw.cluster([[1, 2, 3], [2, 4, 7], [3, 2, 0]], n_clusters=2).gene_clusters.labels.tolist()
    [1, 1, 2]
    """
    check_choice("axis", axis, Axis)
    chosen = choose_method(method, seed=seed, **options)
    items, distances = _items(data, axis, matrix)
    if distances is None:
        items = set_aside_unusable(items, metric_of(chosen))
    elif not METHODS[method].takes_distances or "metric" in options:
        misfit = "A metric" if "metric" in options else f"The method {method}"
        raise GeneweftError(f"{misfit} needs the values, and this table holds distances or similarities.")
    if len(items.genes) < 2:
        raise GeneweftError(f"At least two usable {axis} are needed, and there are {len(items.genes)}.")
    items, own = _clustered(items, distances or items, chosen, order, axis)
    other = _Side() if distances is None else own
    if other_tree and distances is None:
        items, other = _other_side(items, _OTHER[axis], own.tree)
    genes, samples = (own, other) if axis == "genes" else (other, own)
    defaults = {name: option.default for name, option in METHODS[method].options.items()}
    result = Analysis(
        items if axis == "genes" else items.T,
        wording.title(items),
        genes.tree,
        samples.tree,
        genes.clusters,
        samples.clusters,
        cluster_summary=genes.clusters and genes.clusters.sizes.rename_axis("cluster").reset_index(),
        options={"method": method, "axis": axis, "order": order, **defaults, **options, "seed": seed},
        sources=items.sources,
        further_tables=dict(_further_tables(own.clusters)),
    )
    return replace(result, summary=wording.summary(result), methods=wording.methods(result))


def _clustered(
    items: Expression, rows: Expression | Distances, method: Method, order: str, axis: Axis
) -> tuple[Expression, _Side]:
    weights = leaf_weights(items, order)
    tree, clusters = tree_and_partition(method, rows)
    if tree is None:
        if weights is not None:
            raise GeneweftError("`order` flips the branches of a tree, and this method makes none.")
        return items, _Side(None, clusters)
    tree = optimal_leaf_order(tree, rows) if weights is None else order_by_weight(tree, weights)
    if clusters is None:
        clusters, how = default_cut(tree, rows)
        items = items.noting(f"The tree of the {axis} was cut {how}; `n_clusters` or `height` sets a cut.")
    return items, _Side(tree, in_display_order(clusters, tree))


def _items(data: Data | Distances, axis: Axis, matrix: Matrix) -> tuple[Expression, Distances | None]:
    """The table with the items to cluster as rows, and their distances if that is what it holds."""
    check_choice("matrix", matrix, Matrix)
    if isinstance(data, Distances):
        return Expression(data.values, data.ids, data.ids), data
    table = as_expression(data)
    matrix = _kind_of_matrix(table) if matrix == "auto" else matrix
    if matrix == "values":
        return table if axis == "genes" else table.T, None
    distances = Distances.from_matrix(table) if matrix == "distances" else Distances.from_similarities(table)
    table = table.T.take(find_ids(table.genes, table.samples, "the columns")).T
    return table.noting(f"The table is taken as {matrix}; `matrix` overrides this."), distances


def _kind_of_matrix(table: Expression) -> Matrix:
    names = table.genes.astype(str)
    if not (
        len(names) == len(table.samples) > 2
        and names.is_unique
        and set(names) == set(map(str, table.samples))
    ):
        return "values"
    square = table.values[:, find_ids(table.genes, table.samples, "the columns")]
    if (np.abs(square - square.T) > 1e-6 * np.nanmax(np.abs(square), initial=0)).any():
        return "values"
    return "similarities" if (np.abs(np.diagonal(square)) > 1e-6).any() else "distances"


def _other_side(items: Expression, axis: Axis, like: Tree | None) -> tuple[Expression, _Side]:
    """A tree of the other axis, made as the first was if that is agglomerative."""
    recipe: Any = (
        {"metric": like.metric, "linkage": like.method} if like and like.method != "divisive" else {}
    )
    try:
        tree = display_tree(items.T, **recipe)
    except GeneweftError as error:
        return items.noting(f"The {axis} keep their order. {error}"), _Side()
    if tree is None:
        return items, _Side()
    clusters, how = widest_gap_cut(tree)
    return items.noting(f"The tree of the {axis} was cut {how}."), _Side(tree, clusters)


def _further_tables(clusters: Partition | None) -> Iterator[tuple[str, pd.DataFrame]]:
    if clusters is not None and clusters.memberships is not None:
        yield "memberships", with_ids(clusters.memberships)
    if isinstance(clusters, Mixture):
        yield "bic", clusters.bic.reset_index()
