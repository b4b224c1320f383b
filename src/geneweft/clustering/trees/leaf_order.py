"""Flip a tree's branches for display. The clusters stay as they are."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ...distance.metrics import DIFFERENCES, Metric
from ...distance.screening import rounding_error
from ...distance.spaces import Space, as_points, space_by_id
from ...model.cells import as_numbers
from ...model.expression import Data, as_expression
from ...model.identifiers import require_ids
from ...model.pairwise import Distances
from ...model.tree import Tree
from ...runtime.errors import GeneweftError
from ...runtime.memory import require_memory
from ...runtime.messages import progress
from ...runtime.parallel import on_threads, thread_count
from . import shortest_path as sp
from .open_ends import OpenEnds

_BAND_CELLS = 700_000
_LEAST_BAND_ROWS = 32
_TILE_COLUMNS = 2048
_MOST_BANDS_AT_ONCE = 8  # more would outrun the one thread that takes them in


def optimal_leaf_order(tree: Tree, data: Data | Distances, *, metric: Metric | None = None) -> Tree:
    """Flip branches so that the sum of the distances between neighbouring leaves is least.

    This is the true optimum of Bar-Joseph et al. 2001 (Bioinformatics 17:S22), in one pass over the
    distances and with memory close to linear. Rows that cannot be compared count as far apart. Of the two
    directions, the one that starts with the lower identifier is taken.

    Parameters
    ----------
    data
        The tree's rows, in any order, or their `Distances`.
    metric
        How neighbours are compared; by default, as in the tree.

    Examples
    --------
    >>> import geneweft as gw
    >>> points = [[0], [5], [1]]
    >>> gw.optimal_leaf_order(gw.hierarchical(points, metric="euclidean"), points).order.tolist()
    [0, 2, 1]
    """
    data = data if isinstance(data, Distances) else as_expression(data)
    ids = data.ids if isinstance(data, Distances) else data.genes
    if not isinstance(data, Distances) and metric is None and tree.metric == "given":
        raise GeneweftError("This tree does not know its metric: name one, or give the distances.")
    if not tree.ids.equals(ids):
        data = data.take(require_ids(tree.ids, ids, "the data"))
    return in_best_order(tree, *space_by_id(data, metric or tree.metric))


def in_best_order(tree: Tree, space: Space, rows: np.ndarray) -> Tree:
    """`rows` gives the leaf of each of the space's items."""
    ranks = np.argsort(rows)
    layout = _larger_first(tree, ranks)
    positions = np.empty(len(ranks), np.int64)
    positions[layout.order] = _best_positions(space.take(ranks[layout.order]), layout)
    if ranks[positions.argmin()] > ranks[positions.argmax()]:
        positions = -positions
    leaves = layout.order[layout.starts[layout.children]]
    return layout.flipped(positions[leaves[:, 0]] > positions[leaves[:, 1]])


def order_by_weight(tree: Tree, weights: Any) -> Tree:
    """Put first, at each node, the branch whose leaves have the lower mean weight (Eisen et al. 1998).

    Parameters
    ----------
    weights
        A number for each leaf, such as its mean expression or its position on a chromosome: a Series by
        identifier, or an array in the order of the rows. Missing ones are left out of the means, and a
        branch without any goes last. Equal branches stay as they are.
    """
    if isinstance(weights, pd.Series):
        weights = weights.iloc[require_ids(tree.ids, weights.index, "the weights")]
    numbers = as_numbers(np.ravel(weights))
    if len(numbers) != len(tree.ids) or np.isnan(numbers).all():
        raise GeneweftError(f"Ordering needs a number for each of the {len(tree.ids):,} leaves.")
    sums, counts = (
        _upward(tree, x, float.__add__) for x in (np.nan_to_num(numbers), 1.0 - np.isnan(numbers))
    )
    means = np.divide(sums, counts, out=np.full(len(sums), np.inf), where=counts > 0)[tree.children]
    return tree.flipped(
        (means[:, 0] > means[:, 1]) & ~np.isclose(means[:, 0], means[:, 1], rtol=1e-12, atol=0)
    )


def _upward(tree: Tree, per_leaf: np.ndarray, combine: Callable[[Any, Any], Any]) -> np.ndarray:
    per_node = per_leaf.tolist()
    for left, right in tree.children.tolist():
        per_node.append(combine(per_node[left], per_node[right]))
    return np.array(per_node)


def _larger_first(tree: Tree, ranks: np.ndarray) -> Tree:
    """A layout that depends on neither the input's order nor earlier flips."""
    keys = (tree.sizes * len(ranks) - _upward(tree, ranks, min))[tree.children]
    return tree.flipped(keys[:, 0] < keys[:, 1])


class _Bands:
    """Distances or, for the unit `points` of a correlation, float32 bounds at most `slack` below them."""

    def __init__(self, space: Space) -> None:
        embedded = None if space.metric in DIFFERENCES else as_points(space)
        self.space, self.points = space, np.empty((0, 0)) if embedded is None else embedded[0]
        self.kind = np.dtype(np.float32 if len(self.points) else np.float64)
        self.slack = 2 * rounding_error(self.points.shape[1], np.float32) if len(self.points) else 0.0
        self.coarse = np.ones((len(self.points), self.points.shape[1] + 1), np.float32)
        self.coarse[:, 1:] = self.points

    def block(self, rows: slice, columns: slice, out: np.ndarray | None = None) -> np.ndarray:
        if len(self.points):
            queries = -self.coarse[rows]
            queries[:, 0] = 1 - self.slack / 2
            return np.matmul(queries, self.coarse[columns].T, out=out)
        block = self.space.filled_block(rows, columns)
        if out is not None:
            out[:] = block
        return block


def _best_positions(space: Space, layout: Tree) -> np.ndarray:
    """The optimal display position of each leaf, with leaves numbered as in `layout`."""
    n = space.n_items
    paths, source = _start_paths(layout), _Bands(space)
    ends = OpenEnds(source.points, n)
    height = max(_LEAST_BAND_ROWS * 8 // source.kind.itemsize, min(128, _BAND_CELLS // n))
    firsts, batch = range(0, n, height), min(2 * thread_count(), _MOST_BANDS_AT_ONCE)

    def take_in(bands: list[tuple[int, np.ndarray]]) -> None:
        nonlocal paths
        for first, band in bands:
            while not sp.advance(paths, band, first, source.points, source.slack, ends.n_open):
                paths = _enlarged(paths)
            advance(band.size)

    # Wide bands are filled by tiles that stay in the cache, into memory that is used again and again.
    stores = [np.empty(height * n, source.kind) for _ in range(2 * batch if height * n > _BAND_CELLS else 0)]

    def compute(first: int) -> tuple[int, np.ndarray]:
        rows = slice(first, min(first + height, n))
        if not stores:
            return first, source.block(rows, slice(rows.stop))
        band = stores[first // height % len(stores)][: (rows.stop - first) * rows.stop].reshape(-1, rows.stop)
        for start, stop in ends.spans:
            for left in range(start, min(stop, rows.stop), _TILE_COLUMNS):
                columns = slice(left, min(left + _TILE_COLUMNS, stop, rows.stop))
                source.block(rows, columns, band[:, columns])
        return first, band

    ready: list[Any] = []
    with progress("Ordering the leaves", n * n / 2) as advance:
        for start in range(0, len(firsts) + batch, batch):
            # One thread takes in the last bands while the others compute the next.
            steps: list[Callable[[], Any]] = [partial(take_in, ready)]
            steps += [partial(compute, first) for first in firsts[start : start + batch]]
            ready = on_threads(lambda step: step(), steps)[1:]
            ends.update(paths)
    return _traced(paths)[:n, 3]


def _start_paths(layout: Tree) -> sp.Paths:
    n = len(layout.ids)
    nodes = np.full((2 * n - 1, 8), -1)
    nodes[:n, sp.START], nodes[:n, sp.N_TERMS] = np.arange(n), 1
    nodes[:n, sp.MIDDLE] = nodes[:n, sp.STOP] = np.arange(1, n + 1)
    closing = np.bincount(layout.starts[n:] + layout.sizes[n:] - 1, minlength=n)
    terms = (np.empty((8, n)), np.empty((8, n)), np.empty((16, n)), np.empty((16, n), np.int64))
    joins = (np.empty(8 * n), np.empty((8 * n, 3), np.int64))
    return sp.Paths(nodes, closing, np.array([0, 0, n, 0, 0]), np.empty(64, np.int64), *terms, *joins)


def _enlarged(paths: sp.Paths) -> sp.Paths:
    last_two = paths.stack[paths.cursor[sp.DEPTH] - 2 : paths.cursor[sp.DEPTH]]
    short_of_terms = 2 * paths.nodes[last_two, sp.N_TERMS].min() > len(paths.terms)
    names = ("terms", "floors", "reach", "reach_from") if short_of_terms else ("joins", "join_ends")
    arrays = {name: getattr(paths, name) for name in names}
    require_memory(
        2 * sum(array.nbytes for array in arrays.values()), "The optimal leaf order", "Order by a weight."
    )
    return paths._replace(**{name: np.concatenate([a, np.empty_like(a)]) for name, a in arrays.items()})


def _traced(paths: sp.Paths) -> np.ndarray:
    middle, n_terms = paths.nodes[-1, [sp.MIDDLE, sp.N_TERMS]]
    left, right = paths.terms[:n_terms, :middle], paths.terms[:n_terms, middle:]
    term = (left.min(axis=1) + right.min(axis=1)).argmin()
    plans = np.zeros((len(paths.nodes), 4), np.int64)
    plans[-1] = left[term].argmin(), middle + right[term].argmin(), term, 0
    places = np.full((len(paths.nodes) + 1, 2), -1)
    places[-1, 0] = 1  # the last row counts the places in use
    sp.trace(paths, plans, np.zeros(2 * paths.nodes[:, sp.N_TERMS].sum()), places)
    return plans
