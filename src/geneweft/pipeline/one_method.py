"""One clustering method, on the values as given, with all that the output folder shows."""

from dataclasses import replace
from typing import Any, Literal, NamedTuple

from ..clustering.methods import METHODS, MethodName, choose_method, metric_of, tree_and_partition
from ..clustering.trees.leaf_order import optimal_leaf_order, order_by_weight
from ..distance.usable import set_aside_unusable
from ..model.expression import Axis, Data, Expression, as_expression
from ..model.identifiers import find_ids
from ..model.methods import Method
from ..model.pairwise import Distances
from ..model.partition import Partition
from ..model.tree import Tree
from ..preprocessing.scales import scale_of
from ..runtime.errors import GeneweftError, check_choice, warn
from ..runtime.messages import note
from ..runtime.signatures import defaults_of
from . import wording
from .analysis import Analysis
from .provenance import repeating
from .trees import default_cut, display_tree, in_display_order, leaf_weights, widest_gap_cut

Matrix = Literal["auto", "values", "distances", "similarities"]

_OTHER: dict[str, Axis] = {"genes": "samples", "samples": "genes"}
_UNPREPARED = {"counts": "read counts", "intensity": "intensities, not logs", "ratio": "ratios, not logs"}
_ASKED = {
    "n_clusters": "the number asked for",
    "grid": "the grid asked for",
    "height": "at the height asked for",
    "threshold": "at the threshold asked for",
}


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
    noun = "item" if distances is not None and axis == "genes" else axis[:-1]
    own = _clustered(items, distances or items, chosen, order, noun, options)
    other = _Side() if distances is None else own
    if other_tree and distances is None:
        items, other = _other_side(items, _OTHER[axis], own.tree)
    genes, samples = (own, other) if axis == "genes" else (other, own)
    defaults = {name: option.default for name, option in METHODS[method].options.items()}
    choices = {"method": method, "axis": axis, "order": order, "other_tree": other_tree, "matrix": matrix}
    table = items if axis == "genes" else items.T
    result = Analysis(
        table,
        wording.title(items),
        genes.tree,
        samples.tree,
        genes.clusters,
        samples.clusters,
        axis=axis,
        nouns=("gene", "sample") if distances is None else (noun, noun),
        account=_scale_warning(table) if distances is None else (),
        command=repeating("cluster", {**choices, **options, "seed": seed}, defaults_of(cluster)),
        options={**choices, **defaults, **options, "seed": seed},
        sources=items.sources,
    )
    return wording.in_words(result, seed, is_optimal=order == "optimal")


def _scale_warning(table: Expression) -> tuple[str, ...]:
    scale = scale_of(table)
    if scale not in _UNPREPARED:
        return ()
    sentence = (
        f"The values look like {_UNPREPARED[scale]}, and were clustered as they are, so the largest decide. "
        "Use geneweft run, or take normalised logs first with geneweft preprocess (in Python, gw.prepare)."
    )
    warn(sentence)
    return (sentence,)


def _clustered(
    items: Expression,
    rows: Expression | Distances,
    method: Method,
    order: str,
    noun: str,
    options: dict[str, Any],
) -> _Side:
    weights = leaf_weights(items, order)
    tree, clusters = tree_and_partition(method, rows)
    reason = next((words for name, words in _ASKED.items() if options.get(name) is not None), "")
    if tree is not None:
        tree = optimal_leaf_order(tree, rows) if weights is None else order_by_weight(tree, weights)
        if clusters is None:
            clusters = default_cut(tree, rows)
            reason = clusters.count_reason
            note(f"The tree of the {noun}s was cut {reason}; `n_clusters` or `height` sets a cut.")
        clusters = in_display_order(clusters, tree)
    elif weights is not None:
        raise GeneweftError("`order` flips the branches of a tree, and this method makes none.")
    return _Side(tree, clusters and replace(clusters, noun=noun, count_reason=reason))


def _items(data: Data | Distances, axis: Axis, matrix: Matrix) -> tuple[Expression, Distances | None]:
    """The table with the items to cluster as rows, and their distances if that is what it holds."""
    check_choice("matrix", matrix, Matrix)
    if isinstance(data, Distances):
        return Expression(data.values, data.ids, data.ids), data
    table = as_expression(data)
    for kind, convert in (
        ("distances", Distances.from_matrix),
        ("similarities", Distances.from_similarities),
    ):
        if matrix == kind or (matrix == "auto" and len(table.genes) == len(table.samples) > 2):
            try:
                distances = convert(table)
            except GeneweftError:
                if matrix == kind:
                    raise
                continue
            table = table.T.take(find_ids(table.genes, table.samples, "the columns")).T
            return table.noting(f"The table is taken as {kind}; `matrix` overrides this."), distances
    return table if axis == "genes" else table.T, None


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
    clusters = replace(widest_gap_cut(tree), noun=axis[:-1])
    return items, _Side(tree, clusters)
