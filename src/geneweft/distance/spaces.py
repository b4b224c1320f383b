"""Items whose distances are computed on demand, a block at a time."""

from abc import ABC, abstractmethod
from functools import cached_property

import numpy as np

from ..model.expression import Data, as_expression
from ..model.identifiers import id_order
from ..model.pairwise import Distances
from ..runtime.errors import GeneweftError, check_choice, counted
from ..runtime.memory import require_memory
from ..runtime.parallel import on_threads, spans
from .measures import Features, Measure, Points, choose_measure
from .metrics import ABSOLUTE, DIFFERENCES, Metric
from .usable import require_usable

Items = slice | np.ndarray

TILE = 256
MOST_ITEMS = 1_000_000
WITHOUT_A_MATRIX = (
    "Keep fewer rows, or use what needs no matrix: average linkage on a correlation, or Ward linkage, "
    "once missing values are imputed; or k-means."
)
_LARGEST = 1e100
_BEYOND = 1.01  # so that no real distance ties with the stand-in for an undefined one


class Space(ABC):
    n_items: int
    metric: str
    slack = 0.0  # by which a distance may be off, beyond the rounding of float64

    @abstractmethod
    def block(self, rows: Items, columns: Items) -> np.ndarray:
        """A new float64 matrix of distances, with NaN for pairs that share too few values."""

    @abstractmethod
    def take(self, items: np.ndarray) -> "Space":
        """The space of some items, in the given order."""

    @property
    @abstractmethod
    def farthest(self) -> float:
        """A distance that no pair exceeds."""

    @property
    def may_be_undefined(self) -> bool:
        return True

    def filled_block(self, rows: Items, columns: Items) -> np.ndarray:
        """A block in which pairs that cannot be compared are as far apart as can be."""
        block = self.block(rows, columns)
        if self.may_be_undefined and (undefined := np.isnan(block)).any():
            block[undefined] = self.farthest
        return block

    def matrix(self, filled: bool = False) -> np.ndarray:
        """All distances, exactly symmetric. Takes 8 n² bytes."""
        matrix = new_square(self.n_items)
        block = self.filled_block if filled else self.block

        def fill(tile: tuple[slice, slice]) -> None:
            rows, columns = tile
            distances = block(rows, columns)
            if rows == columns:
                distances = np.triu(distances, 1)
                distances += distances.T
            matrix[rows, columns], matrix[columns, rows] = distances, distances.T

        bands = spans(self.n_items, TILE)
        on_threads(fill, [(a, b) for i, a in enumerate(bands) for b in bands[i:]], "Computing distances")
        return matrix


def require_few_enough(n: int) -> None:
    if n > MOST_ITEMS:
        raise GeneweftError(
            f"Comparing all pairs of {n:,} rows would take hours; the limit is {MOST_ITEMS:,}. "
            "Keep the most variable rows, or use k-means."
        )


def new_square(n: int) -> np.ndarray:
    require_square(n)
    return np.empty((n, n))


def require_square(n: int) -> None:
    require_memory(8.0 * n * n, f"A matrix of the distances between {counted(n, 'item')}", WITHOUT_A_MATRIX)


class RowSpace(Space):
    """The rows of a matrix under a metric."""

    def __init__(self, values: np.ndarray, measure: Measure, features: Features) -> None:
        self.values, self.measure, self.features = values, measure, features
        self.n_items, self.metric = len(values), measure.metric

    def block(self, rows: Items, columns: Items) -> np.ndarray:
        return self.measure.between(self._features_of(rows), self._features_of(columns))

    def take(self, items: np.ndarray) -> "RowSpace":
        taken = RowSpace(self.values[items], self.measure, self._features_of(items))
        if self.may_be_undefined:
            taken.farthest = self.farthest
        return taken

    def _features_of(self, items: Items) -> Features:
        return tuple([np.ascontiguousarray(feature[items]) for feature in self.features])

    @cached_property
    def farthest(self) -> float:
        if self.metric not in DIFFERENCES:
            return 1.0 if self.metric in ABSOLUTE else 2.0
        widest = np.nanmax(np.fmax.reduce(self.values) - np.fmin.reduce(self.values), initial=0) or 1.0
        weight = self.measure.weights.sum()
        scaled = {"manhattan": weight, "euclidean": np.sqrt(weight), "squared_euclidean": weight * widest}
        return float(_BEYOND * widest * scaled[self.metric])

    @cached_property
    def may_be_undefined(self) -> bool:
        most_missing = np.isnan(self.values).sum(axis=1).max(initial=0)
        return bool(self.values.shape[1] - 2 * most_missing < self.measure.fewest)


class GivenSpace(Space):
    """Items whose distances are already there."""

    def __init__(self, distances: Distances, items: np.ndarray | None = None) -> None:
        self.distances, self.metric = distances, distances.metric
        self.items = np.arange(len(distances.ids)) if items is None else items
        self.n_items = len(self.items)

    def block(self, rows: Items, columns: Items) -> np.ndarray:
        return self.distances.values[np.ix_(self.items[rows], self.items[columns])]

    def take(self, items: np.ndarray) -> "GivenSpace":
        return GivenSpace(self.distances, self.items[items])

    @cached_property
    def farthest(self) -> float:
        return _BEYOND * float(np.nanmax(self.distances.values, initial=0)) or 1.0


def space_of(values: np.ndarray, metric: str, weights: np.ndarray | None = None) -> RowSpace:
    """The rows of `values` under a metric, with a weight for each column."""
    check_choice("metric", metric, Metric)
    weights = np.ones(values.shape[1]) if weights is None else np.array(weights, dtype=np.float64)
    if not weights.any():
        raise GeneweftError("There is no column with a weight above 0 to compare the rows on.")
    if not weights.all():
        values, weights = values[:, weights > 0], weights[weights > 0]
    values = np.require(values, np.float64, ["C", "W"])
    if values.size and max(np.fmax.reduce(values, axis=None), -np.fmin.reduce(values, axis=None)) > _LARGEST:
        raise GeneweftError(
            f"Values beyond {_LARGEST:g} are too large to compare. Do they mark missing ones?"
        )
    measure = choose_measure(metric, values, weights)
    return RowSpace(values, measure, measure.features(values))


def space_by_id(data: Data | Distances, metric: str) -> tuple[Space, np.ndarray]:
    """The usable rows of a user's data, sorted by identifier, and the input position of each."""
    if isinstance(data, Distances):
        rows = id_order(data.ids, data.values)
        return GivenSpace(data, rows), rows
    expression = as_expression(data)
    require_few_enough(len(expression.genes))
    require_memory(4 * expression.values.nbytes, "Comparing these rows", "Keep fewer rows or columns.")
    require_usable(expression, metric)
    by_id = expression.by_id()
    return space_of(by_id.values, metric, by_id.weights), by_id.rows


def as_points(space: Space) -> tuple[np.ndarray, Points] | None:
    """The items as points in Euclidean space, with their measure, where the metric allows it."""
    if not (isinstance(space, RowSpace) and type(space.measure) is Points):
        return None
    points = space.features[0]
    has_flat_rows = space.metric not in DIFFERENCES and not points.any(axis=1).all()
    return None if has_flat_rows else (points, space.measure)
