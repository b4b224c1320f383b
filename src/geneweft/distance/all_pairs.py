"""The whole matrix of distances."""

from ..model.expression import Data, as_expression
from ..model.frozen_arrays import handed_over
from ..model.pairwise import Distances
from .metrics import Metric
from .spaces import space_of
from .usable import require_usable


def distances(data: Data, *, metric: Metric = "pearson") -> Distances:
    """The distance between each pair of rows. Takes 8 n² bytes; trees and neighbours do not need it.

    A correlation r gives the distance 1 - r, or 1 - |r| for the absolute ones; Kendall's is tau-b.
    Columns count by `sample_weights`. Only the columns that both rows have are used: Spearman ranks
    them anew, and Euclidean and Manhattan sums are scaled up to all columns. A pair that shares fewer
    than three values (two for Euclidean and Manhattan) gets NaN, and a correlation with a row that is
    flat on the shared columns counts as 0.

    Parameters
    ----------
    metric
        How rows are compared.

    Examples
    --------
    >>> import geneweft as gw
    >>> float(gw.distances([[1, 0, -1, 0], [3, 2, 1, 2]], metric="euclidean").values[0, 1])
    4.0
    """
    expression = as_expression(data)
    require_usable(expression, metric)
    space = space_of(expression.values, metric, expression.sample_weights)
    return Distances(handed_over(space.matrix()), expression.genes, metric)
