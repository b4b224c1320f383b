"""Pearson distances of long rows, computed once and kept, with no copy of the data."""

from copy import copy

import numpy as np

from ..model.expression import Expression
from ..model.identifiers import id_order
from ..runtime.compilation import kernel
from ..runtime.memory import require_memory
from ..runtime.messages import progress
from ..runtime.parallel import on_threads, spans
from .spaces import Items, Space

MOST_KEPT = 25_000  # rows, whose distances take 2.5 GB
_LEAST_COLUMNS = 256
_MOST_ROWS_PER_COLUMN = 12  # so that the distances take at most six times the memory of the data
_BAND, _TILE, _COLUMNS_AT_ONCE = 384, 1536, 768


def is_worth_keeping(data: Expression, metric: str) -> bool:
    n_rows, n_columns = data.shape
    return (
        metric == "pearson"
        and data.sample_weights is None
        and n_columns >= _LEAST_COLUMNS
        and n_rows <= min(MOST_KEPT, _MOST_ROWS_PER_COLUMN * n_columns)
        and not np.isnan(data.values.sum())
    )


def kept_space(data: Expression, centre_columns: bool) -> tuple[Space, np.ndarray]:
    """As `space_by_id`, for data that are worth keeping; if asked, each column less its mean."""
    rows, columns = id_order(data.genes, data.values), id_order(data.samples, data.values.T)
    return _KeptSpace(data.values, rows, columns, centre_columns), rows


class _KeptSpace(Space):
    metric, farthest, may_be_undefined = "pearson", 2.0, False

    def __init__(
        self, values: np.ndarray, rows: np.ndarray, columns: np.ndarray, centre_columns: bool
    ) -> None:
        n, n_columns = values.shape
        self.n_items, self.items = n, np.arange(n)
        # The products of each row with those up to the end of its band, one row after the other.
        lengths = np.minimum((self.items // _BAND + 1) * _BAND, n)
        self.starts = lengths.cumsum() - lengths
        require_memory(8.0 * lengths.sum(), "This tree", "Keep fewer rows.")
        self.products, sums, shifts = np.zeros(lengths.sum()), np.zeros(n), None
        with progress("Computing distances", n_columns) as advance:
            for span in spans(n_columns, _COLUMNS_AT_ONCE):
                part = _gathered(values, rows, columns[span])
                if centre_columns:
                    part -= part.mean(axis=0)
                # Near the row's mean, which is not yet known, so that taking off the rest cancels no digits.
                shifts = part.mean(axis=1, keepdims=True) if shifts is None else shifts
                part -= shifts
                sums += part.sum(axis=1)
                self._add_products(part)
                advance(part.shape[1])
        self.sums = sums / np.sqrt(n_columns)
        lengths = np.sqrt(np.maximum(self.products[self.starts + self.items] - self.sums**2, 0))
        self.scales = np.divide(1, lengths, out=np.zeros(n), where=lengths > 0)

    def _add_products(self, part: np.ndarray) -> None:
        def add(band: slice) -> None:
            first = self.starts[band.start]
            kept = self.products[first : first + (band.stop - band.start) * band.stop].reshape(-1, band.stop)
            for tile in spans(band.stop, _TILE):
                kept[:, tile] += part[band] @ part[tile].T

        on_threads(add, spans(self.n_items, _BAND)[::-1])

    def block(self, rows: Items, columns: Items) -> np.ndarray:
        rows, columns = self.items[rows], self.items[columns]
        block = np.empty((len(rows), len(columns)))
        _look_up(self.products, self.starts, self.sums, self.scales, rows, columns, block)
        return block

    def take(self, items: np.ndarray) -> "_KeptSpace":
        taken = copy(self)
        taken.items, taken.n_items = self.items[items], len(items)
        return taken


def _gathered(values: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """`values[rows][:, columns]` in C order, read along the way that the values lie in memory."""
    part = np.empty((len(rows), len(columns)))

    def from_columns(span: slice) -> None:
        part[:, span] = values.T[columns[span]].take(rows, axis=1).T

    def from_rows(span: slice) -> None:
        part[span] = values[np.ix_(rows[span], columns)]

    if values.flags.f_contiguous:
        on_threads(from_columns, spans(len(columns), 64))
    else:
        on_threads(from_rows, spans(len(rows), 1024))
    return part


@kernel
def _look_up(
    products: np.ndarray,
    starts: np.ndarray,
    sums: np.ndarray,
    scales: np.ndarray,
    rows: np.ndarray,
    columns: np.ndarray,
    block: np.ndarray,
) -> None:
    for i, a in enumerate(rows):
        for j, b in enumerate(columns):
            product = products[starts[max(a, b)] + min(a, b)] - sums[a] * sums[b]
            block[i, j] = max(1 - product * (scales[a] * scales[b]), 0.0)
