"""A shortcut for resampling: prepare the rows once, then run k-means on any subset of them."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from ...model.expression import Expression
from ...model.methods import SubsetClusterer
from ...runtime.errors import check_count
from ..points import points_of
from .hartigan.starts import fit_distances, fit_points, squared_distances

# The distances of this many rows are stored: always, and when there are more columns still.
_MOST_POINTS_STORED = 600
_MOST_STORED = 3000


def kmeans_shortcut(
    expression: Expression, *, metric: str, n_starts: int, start: str, **_: object
) -> SubsetClusterer | None:
    check_count("n_starts", n_starts)
    if start != "kmeans++":
        return None
    points = points_of(expression, metric)
    values = points.by_input(points.values)
    if len(values) > max(_MOST_POINTS_STORED, min(values.shape[1], _MOST_STORED)):
        return partial(_kmeans, values, False, n_starts)
    return partial(_kmeans, squared_distances(values), True, n_starts)


def _kmeans(
    items: np.ndarray,
    is_matrix: bool,
    n_starts: int,
    rows: np.ndarray,
    counts: Sequence[int],
    random: np.random.Generator,
) -> np.ndarray:
    fit = (
        partial(fit_distances, items[rows].take(rows, axis=1))
        if is_matrix
        else partial(fit_points, items[rows])
    )
    seed = int(random.integers(2**31))
    return np.array([fit(count, n_starts=n_starts, seed=seed).labels for count in counts]) + 1
