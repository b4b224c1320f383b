"""Similarities for CAST: from unit rows, where sums of them are single products, or from a matrix."""

from collections.abc import Callable

import numpy as np

from ...distance.centroids import cluster_sums
from ...runtime.parallel import on_threads, spans

_TILE_CELLS = 2**19


class Correlations:
    """The dot products of rows of unit length."""

    def __init__(self, rows: np.ndarray) -> None:
        self.rows = rows.astype(np.float32, copy=False)

    def __len__(self) -> int:
        return len(self.rows)

    def take(self, items: np.ndarray) -> "Correlations":
        return Correlations(self.rows[items])

    def to_all(self, items: np.ndarray) -> np.ndarray:
        return self.rows[items] @ self.rows.T

    def between(self, rows: np.ndarray | slice, columns: np.ndarray) -> np.ndarray:
        return self.rows[rows] @ self.rows[columns].T

    def sum_to(self, members: np.ndarray) -> np.ndarray:
        """Every item's summed similarity to the members."""
        return self.rows @ self.rows[members].sum(axis=0, dtype=np.float64).astype(np.float32)

    def best_clusters(self, groups: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        sums = cluster_sums(self.rows, groups + 1)[0][1:].T.astype(np.float32, order="C")
        return _best(lambda tile: self.rows[tile] @ sums, groups, max(_TILE_CELLS // sums.shape[1], 64))


class Similarities:
    """Some items of a symmetric matrix with ones on its diagonal."""

    def __init__(self, matrix: np.ndarray, items: np.ndarray | None = None) -> None:
        self.matrix, self.items = matrix, np.arange(len(matrix)) if items is None else items

    def __len__(self) -> int:
        return len(self.items)

    def take(self, items: np.ndarray) -> "Similarities":
        return Similarities(self.matrix, self.items[items])

    def to_all(self, items: np.ndarray) -> np.ndarray:
        return self.matrix[self.items[items]].take(self.items, axis=1)

    def between(self, rows: np.ndarray | slice, columns: np.ndarray) -> np.ndarray:
        return self.matrix[np.ix_(self.items[rows], self.items[columns])]

    def sum_to(self, members: np.ndarray) -> np.ndarray:
        sums = np.zeros(len(self.matrix))
        for member in self.items[members]:
            sums += self.matrix[member]
        return sums[self.items].astype(np.float32)

    def best_clusters(self, groups: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        order = np.argsort(groups, kind="stable")[np.count_nonzero(groups < 0) :]
        starts = np.searchsorted(groups[order], np.arange(groups.max() + 1))
        return _best(lambda tile: np.add.reduceat(self.between(tile, order), starts, axis=1), groups, 64)


def _best(
    sums_of: Callable[[slice], np.ndarray], groups: np.ndarray, rows: int
) -> tuple[np.ndarray, np.ndarray]:
    """Each item's most similar cluster, and its mean similarity to the rest of its own, or else to that."""
    sizes = np.bincount(groups[groups >= 0]).astype(np.float32)

    def choose(tile: slice) -> tuple[np.ndarray, np.ndarray]:
        means = sums_of(tile)
        inside = np.flatnonzero(groups[tile] >= 0)
        own = groups[tile][inside]
        # A hair's advantage keeps an item at home under ties.
        at_home = (means[inside, own] - 1) / np.maximum(sizes[own] - 1, 1) + 1e-6
        means /= sizes
        means[inside, own] = at_home
        best = means.argmax(axis=1)
        return best, means[np.arange(len(best)), np.where(groups[tile] >= 0, groups[tile], best)]

    best, means = zip(*on_threads(choose, spans(len(groups), rows)), strict=True)
    return np.concatenate(best), np.concatenate(means)


Affinities = Correlations | Similarities
