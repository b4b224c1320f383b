"""k-means."""

from typing import Literal

from ...model.expression import Data
from ...model.methods import with_shortcut
from ...model.partition import Partition
from ...runtime.errors import check_choice, check_count
from ..points import PointMetric, Points, points_of
from .hartigan.starts import Fit, fit_points, refine
from .subset_means import kmeans_shortcut

Start = Literal["kmeans++", "random", "average"]


@with_shortcut(kmeans_shortcut)
def kmeans(
    data: Data,
    *,
    n_clusters: int,
    metric: PointMetric = "euclidean",
    n_starts: int = 10,
    start: Start = "kmeans++",
    seed: int = 0,
) -> Partition:
    """Split the rows into clusters with the least sum of squared distances to their means.

    Hartigan's algorithm moves one row at a time, from cluster a to b if n_b d_b² / (n_b + 1) is below
    n_a d_a² / (n_a - 1), until no move helps. It escapes many of the optima in which Lloyd's algorithm stops,
    and never empties a cluster. With many rows, only the starts that lead after two passes go on, and the
    best is improved further by splitting wide clusters while merging close ones. Missing values are estimated
    from the leading principal components, for this computation only. Time grows with rows x columns x
    clusters, and memory with the data alone.

    Parameters
    ----------
    n_clusters
        The number of clusters.
    metric
        The distance. Under a correlation, rows are standardised first, so that only their shape counts.
    n_starts
        How many times to start anew; the best result is kept.
    start
        How k-means begins: from spread-out rows, from a random partition, or (once only) from a cut of the
        average-linkage tree.
    seed
        Fixes the random choices.

    Returns
    -------
    Partition
        Clusters numbered by size. `parameters` holds the `sum_of_squares`.

    References
    ----------
    Hartigan and Wong (1979), Applied Statistics 28:100. Arthur and Vassilvitskii (2007), SODA.

    Examples
    --------
    >>> import geneweft as gw
    >>> gw.kmeans([[0, 0], [0, 1], [1, 0], [9, 9], [9, 8]], n_clusters=2).labels.tolist()
    [1, 1, 1, 2, 2]
    """
    check_count("n_starts", n_starts)
    check_choice("start", start, Start)
    points = points_of(data, metric, n_clusters)
    if start == "average":
        fit, n_starts = _from_tree(points, n_clusters, metric), 1
    else:
        fit = fit_points(points.values, n_clusters, n_starts=n_starts, seed=seed, spread=start == "kmeans++")
    options = {"n_clusters": n_clusters, "metric": metric, "n_starts": n_starts, "start": start, "seed": seed}
    parameters = options | {"sum_of_squares": fit.sum_of_squares}
    return Partition(points.numbered(fit.labels), "kmeans", parameters=parameters)


def _from_tree(points: Points, n_clusters: int, metric: PointMetric) -> Fit:
    from ..trees.agglomerative import hierarchical  # slow to import, and seldom needed here

    tree = hierarchical(
        points.values, metric="euclidean" if metric == "euclidean" else "uncentred", linkage="average"
    )
    return refine(points.values, tree.cut(n_clusters).labels.to_numpy() - 1)
