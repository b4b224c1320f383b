"""A fast search in low precision, whose results are lower bounds on the exact costs.

The cost of points a and b is (|a - b|² + spread a + spread b) / (share a + share b). With two more
coordinates, its numerator is one matrix product.
"""

from typing import Any

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from ..runtime.blas import serial_blas
from ..runtime.compilation import bare_kernel, complete_kernel
from .shortlists import Shortlists
from .tiles import visit_tiles

_TILE = 384
_RUN = 64
# A key is a cost's float32 bits above an item's position, so that keys sort as (cost, item) do.
_EMPTY = (0x7F800000 << 32) | 0xFFFFFFFF
_SAMPLE = 64


class Screen:
    """Searches among points that may move, but never beyond the farthest of those given here."""

    def __init__(self, points: np.ndarray) -> None:
        norms = np.einsum("ij,ij->i", points, points)
        self.points, self.scale = points, 2.0 ** -np.ceil(np.log2(norms.max() or 1) / 2)
        self.precision = np.float32 if _float32_resolves(points, norms) else np.float64

    def search(
        self,
        length: int,
        items: np.ndarray,
        rows: np.ndarray,
        groups: np.ndarray,
        spreads: np.ndarray,
        shares: Any = 0.5,
    ) -> Shortlists:
        """The `length` lowest lower bounds of each row, rising; the last also bounds all that are not listed.

        `rows`, `groups`, `spreads`, `shares` and the result go by position in `items`.
        """
        n, m = len(items), self.points.shape[1]
        padded = -(-n // _RUN) * _RUN
        targets = np.empty((padded, m + 2), self.precision)
        # Lowering the norms by the worst rounding error makes each result a lower bound.
        _fill(targets, self.points, items, spreads, self.scale, 1 - rounding_error(m, self.precision))
        targets[n:], targets[n:, m] = 0, 1e30
        keys, limits = np.empty((padded, length), np.int64), np.full(padded, -np.inf, self.precision)
        keys[rows], limits[rows] = _EMPTY, np.inf
        all_shares, all_groups = np.ones(padded, self.precision), np.full(padded, -1, np.int32)
        all_shares[:n], all_groups[:n] = shares, groups
        queries = targets[rows]
        queries[:, m:] = queries[:, : m - 1 : -1] / -2
        queries *= -2

        def visit(band: slice, columns: slice, both_ways: bool) -> None:
            tile = queries[band] @ targets[columns.start : -(-columns.stop // _RUN) * _RUN].T
            _keep_lowest(tile, rows[band], columns.start, both_ways, all_shares, all_groups, keys, limits)

        visit_tiles(visit, len(rows), n, _TILE)
        found = keys[rows, ::-1]
        bounds = (found >> 32).astype(np.int32).view(np.float32) * np.float64((1 - 3e-7) / self.scale**2)
        return Shortlists(found.astype(np.int32).astype(np.int64), bounds)


def rounding_error(n_columns: int, precision: type) -> float:
    return float((n_columns + 16) * np.finfo(precision).eps)


@serial_blas()
def _float32_resolves(points: np.ndarray, norms: np.ndarray) -> bool:
    """Whether neighbours mostly lie farther apart than its rounding error, as they do not in few columns."""
    sample, others = slice(None, None, max(1, len(points) // _SAMPLE)), slice(1, None, 8)
    costs = norms[sample, None] + norms[others] - 2 * points[sample] @ points[others].T
    nearby = np.sort(costs, axis=1)[:, :3].max(axis=1, initial=0)
    return bool(np.mean(nearby < 100 * rounding_error(points.shape[1], np.float32) * norms[sample]) < 0.2)


@complete_kernel
def _fill(
    targets: np.ndarray,
    points: np.ndarray,
    items: np.ndarray,
    spreads: np.ndarray,
    scale: float,
    lowering: float,
) -> None:
    m = points.shape[1]
    for row, item in enumerate(items):
        point, target, norm = points[item], targets[row], spreads[row]
        for k in range(m):
            target[k] = point[k] * scale
            norm += point[k] * point[k]
        target[m], target[m + 1] = norm * scale * scale * lowering - 1e-30, 1


@bare_kernel
def _insert(keys: np.ndarray, limits: np.ndarray, row: int, item: int, cost: float) -> None:
    """Keys fall along a row; the first drops out. Free of branches, as none could be predicted."""
    key = (np.int64(np.float32(max(cost, 0.0)).view(np.int32)) << 32) | item
    last = keys.shape[1] - 1
    for place in range(last):
        keys[row, place] = min(keys[row, place], max(keys[row, place + 1], key))
    keys[row, last] = min(keys[row, last], key)
    limits[row] = np.int32(keys[row, 0] >> 32).view(np.float32)


@complete_kernel
def _keep_lowest(
    tile: np.ndarray,
    rows: np.ndarray,
    first: int,
    both_ways: bool,
    shares: np.ndarray,
    groups: np.ndarray,
    keys: np.ndarray,
    limits: np.ndarray,
) -> None:
    for i, row in enumerate(rows):
        share, group = shares[row], groups[row]
        for start in range(0, tile.shape[1], _RUN):
            # One vectorised pass marks the few cells of a run that can enter a list.
            marks, limit = np.uint64(0), limits[row]
            for bit in range(_RUN):
                j, column = np.uint64(start + bit), np.uint64(first + start + bit)
                highest = max(limit, limits[column]) if both_ways else limit
                low = (tile[i, j] < highest * (share + shares[column])) & (groups[column] != group)
                marks |= np.uint64(low) << np.uint64(bit)
            while marks:
                offset = start + np.int64(trailing_zeros(marks))  # type: ignore[call-arg]
                marks &= marks - np.uint64(1)
                other = first + offset
                if groups[other] >= 0:
                    cost = tile[i, offset] / (share + shares[other])
                    if cost < limits[row]:
                        _insert(keys, limits, row, other, cost)
                    if both_ways and cost < limits[other]:
                        _insert(keys, limits, other, row, cost)
