"""One profile for each cluster."""

from typing import Literal

import numpy as np
import pandas as pd

from ...model.expression import Data, Expression, as_expression
from ...model.partition import Clusters, as_partition
from ...preprocessing.row_statistics import row_means, z_scores
from ...runtime.errors import GeneweftError, check_choice
from .eigengene import eigengene

Summary = Literal["centroid", "eigengene"]


def cluster_profiles(
    data: Data, clusters: Clusters, *, summary: Summary = "centroid", standardise: bool = False
) -> Expression:
    """Reduce the matrix to one row for each cluster, named by its number. Unassigned rows play no part.

    Parameters
    ----------
    summary
        A centroid is the mean of the values present in each column. An eigengene is the first principal
        component of the standardised members, with a standard deviation of 1 and the sign of their mean;
        missing values are estimated from the other members.
    standardise
        Give each row a mean of 0 and a standard deviation of 1 before taking centroids.

    Returns
    -------
    Expression
        `gene_info` holds each cluster's `size` and, for eigengenes, the share of its variance `explained`.

    Examples
    --------
    >>> import geneweft as gw
    >>> gw.cluster_profiles([[0, 2], [2, 4], [9, 9]], [1, 1, 2]).values.tolist()
    [[1.0, 3.0], [9.0, 9.0]]
    """
    check_choice("summary", summary, Summary)
    expression = as_expression(data)
    labels = as_partition(clusters).labels_for(expression.genes)
    if not labels.any():
        raise GeneweftError("No row is in a cluster, so there are no profiles.")
    groups = {number: rows for number, rows in pd.Series(labels).groupby(labels).indices.items() if number}
    info = pd.DataFrame({"size": [len(rows) for rows in groups.values()]}, pd.Index(groups, name="cluster"))
    members = (expression.values[rows] for rows in groups.values())
    if summary == "centroid":
        profiles = [row_means((z_scores(rows) if standardise else rows).T) for rows in members]
    else:
        profiles, info["explained"] = map(list, zip(*map(eigengene, members), strict=True))
    return Expression(
        np.array(profiles),
        info.index,
        expression.samples,
        info,
        expression.sample_info,
        sample_weights=expression.sample_weights,
        scale="unknown" if standardise or summary == "eigengene" else expression.scale,
    )
