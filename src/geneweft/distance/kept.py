"""Pearson distances of long rows, computed once and kept, with no copy of the data."""

from copy import copy
from functools import partial

import numpy as np

from ..model.expression import Expression
from ..model.identifiers import id_order
from ..runtime.compilation import bare_kernel
from ..runtime.memory import require_memory
from ..runtime.messages import progress
from ..runtime.parallel import on_threads, spans
from .spaces import Items, Space
from .transforms import unit_rows

MOST_KEPT = 25_000  # rows, whose distances take 2.5 GB
_LEAST_COLUMNS = 256
_MOST_ROWS_PER_COLUMN = 12  # so that the distances take at most six times the memory of the data
_MOST_PRODUCTS_IN_DOUBLE = 2e10  # a third of a second
_SINGLE_SLACK = 1e-5  # ten times the largest rounding error in ordinary data
_TILE, _COLUMNS_AT_ONCE, _ROWS_AT_ONCE = 1024, 2048, 64


def is_worth_keeping(data: Expression, metric: str, linkage: str) -> bool:
    n_rows, n_columns = data.shape
    return (
        (metric, linkage) == ("pearson", "average")
        and data.sample_weights is None
        and n_columns >= _LEAST_COLUMNS
        and n_rows <= min(MOST_KEPT, _MOST_ROWS_PER_COLUMN * n_columns)
        and not np.isnan(data.values.sum())
    )


def kept_space(data: Expression, centre_columns: bool) -> tuple[Space, np.ndarray]:
    """As `space_by_id`, for data that are worth keeping; if asked, each column less its mean."""
    rows, columns = id_order(data.genes, data.values), id_order(data.samples, data.values.T)
    return KeptSpace(data.values, rows, columns, centre_columns), rows


class KeptSpace(Space):
    """Many distances are kept in single precision; `unit_sum` then settles what they leave in doubt."""

    metric, farthest, may_be_undefined = "pearson", 2.0, False

    def __init__(
        self, values: np.ndarray, rows: np.ndarray, columns: np.ndarray, centre_columns: bool
    ) -> None:
        n, n_columns = values.shape
        self.values, self.rows, self.columns = values, rows, columns
        self.n_items, self.items, self.column_means = n, np.arange(n), np.zeros(n_columns)
        self.slack = _SINGLE_SLACK * (n * n * n_columns > _MOST_PRODUCTS_IN_DOUBLE)
        kind = np.dtype(np.float32 if self.slack else np.float64)
        require_memory(kind.itemsize * n * (n + _COLUMNS_AT_ONCE), "This tree", "Keep fewer rows.")
        if centre_columns:
            on_threads(self._note_column_means, spans(n_columns, _ROWS_AT_ONCE))
        self.products = np.empty((n, n), kind)
        sums, squares = self._multiply()
        self.sums = sums / np.sqrt(n_columns)
        lengths = np.sqrt(np.maximum(squares - self.sums**2, 0))
        self.scales = np.divide(1, lengths, out=np.zeros(n), where=lengths > 0)

    def _note_column_means(self, span: slice) -> None:
        part = np.ascontiguousarray(self.values.T[self.columns[span]])
        self.column_means[span] = part.take(self.rows, axis=1).mean(axis=1)

    def _multiply(self) -> tuple[np.ndarray, np.ndarray]:
        """Fill in the products of the shifted and scaled rows, and give their sums and sums of squares."""
        n, n_parts = self.n_items, -(-len(self.columns) // _COLUMNS_AT_ONCE)
        shifts, scales = np.zeros(n), 1 / np.maximum(np.ptp(self.values, axis=1)[self.rows], 1e-100)
        moments = np.zeros((n, 2))
        bands = spans(n, _TILE)
        tiles = [(a, b) for i, a in enumerate(bands) for b in bands[: i + 1]]

        def gather(first: int, shifts: np.ndarray) -> np.ndarray:
            columns, means = self.columns[first::n_parts].copy(), self.column_means[first::n_parts].copy()
            part = np.empty((n, len(columns)), self.products.dtype)

            def fill(span: slice) -> None:
                of_rows = (self.rows[span], shifts[span], scales[span], moments[span])
                _gather(self.values, *of_rows, columns, means, part[span])

            on_threads(fill, spans(n, _ROWS_AT_ONCE))
            return part

        def add(part: np.ndarray, turn: int, tile: tuple[slice, slice]) -> None:
            a, b = tile
            product = part[a] @ part[b].T
            if turn:
                product += self.products[a, b]
            self.products[a, b] = product
            if turn == n_parts - 1 and a != b:
                for few in spans(len(product), _ROWS_AT_ONCE):
                    self.products[b, a][:, few] = product[few].T
            advance(1)

        # The mean of evenly spread columns is near the row's, so that taking off the rest cancels no digits.
        n_seen = gather(0, shifts).shape[1]
        shifts, moments = moments[:, 0] / n_seen / scales, np.zeros((n, 2))
        with progress("Computing distances", n_parts * len(tiles)) as advance:
            for turn in range(n_parts):
                on_threads(partial(add, gather(turn, shifts), turn), tiles)
        return moments[:, 0], moments[:, 1]

    def block(self, rows: Items, columns: Items) -> np.ndarray:
        rows, columns = self.items[rows], self.items[columns]
        block = np.empty((len(rows), len(columns)))
        _look_up(self.products, self.sums, self.scales, rows, columns, block)
        return block

    def take(self, items: np.ndarray) -> "KeptSpace":
        taken = copy(self)
        taken.items, taken.n_items = self.items[items], len(items)
        return taken

    def unit_sum(self, items: list[int]) -> np.ndarray:
        """The sum of some items' rows, each centred and of unit length, in double precision."""
        rows = self.rows[self.items[items]]
        parts = (self.values[rows[few]].take(self.columns, axis=1) for few in spans(len(rows), _ROWS_AT_ONCE))
        return sum((unit_rows(part - self.column_means).sum(axis=0) for part in parts), np.zeros(1))


@bare_kernel
def _gather(
    values: np.ndarray,
    rows: np.ndarray,
    shifts: np.ndarray,
    scales: np.ndarray,
    moments: np.ndarray,
    columns: np.ndarray,
    column_means: np.ndarray,
    part: np.ndarray,
) -> None:
    for i, row in enumerate(rows):
        total = squares = 0.0
        for j, column in enumerate(columns):
            value = (values[row, column] - column_means[j] - shifts[i]) * scales[i]
            part[i, j], total, squares = value, total + value, squares + value * value
        moments[i, 0] += total
        moments[i, 1] += squares


@bare_kernel
def _look_up(
    products: np.ndarray,
    sums: np.ndarray,
    scales: np.ndarray,
    rows: np.ndarray,
    columns: np.ndarray,
    block: np.ndarray,
) -> None:
    for i, a in enumerate(rows):
        for j in range(len(columns)):
            b = np.uint64(columns[j])
            r = (products[a, b] - sums[a] * sums[b]) * (scales[a] * scales[b])
            block[i, j] = 0.0 if a == b else max(0.0, 1 - r)
