"""k-means of few items from their squared distances, at a cost that ignores the number of columns.

With s the sum of an item's squared distances to the m members of a cluster whose sum of squares is w,
joining adds (s - w) / (m + 1) to it, and leaving takes away (s - w) / (m - 1).
"""

import numpy as np

from ....runtime.blas import serial_blas
from ....runtime.compilation import complete_kernel, kernel

_ROUNDING = 1e-12
_MOST_PASSES = 1000


@serial_blas()
def squared_distances(points: np.ndarray) -> np.ndarray:
    centred = np.subtract(points, points.mean(axis=0), dtype=np.float64)
    dots = centred @ centred.T
    norms = dots.diagonal()
    return np.maximum(norms[:, None] + norms - 2 * dots, 0)


@complete_kernel
def spread_seeds(squared: np.ndarray, draws: np.ndarray, starts: np.ndarray) -> None:
    """Fill each row of `starts` with labels by greedy k-means++, from uniform draws (start, seed, trial)."""
    n = len(squared)
    nearest, cumulative = np.empty(n), np.empty(n)
    for start in range(len(starts)):
        for item in range(n):
            nearest[item] = 1e300
        for cluster in range(draws.shape[1]):
            total = 0.0
            for item in range(n):
                total += nearest[item]
                cumulative[item] = total
            best, least = 0, 1e308
            for trial in range(draws.shape[2] if cluster else 1):
                wanted = draws[start, cluster, trial] * total
                candidate = 0
                for item in range(n):
                    candidate += cumulative[item] <= wanted
                potential = 0.0
                for item in range(n):
                    potential += min(nearest[item], squared[candidate, item])
                if potential < least:
                    best, least = candidate, potential
            for item in range(n):
                # A seed's duplicates keep a chance to be drawn, so that no cluster stays empty.
                distance = max(squared[best, item], 1e-200)
                if distance < nearest[item]:
                    nearest[item], starts[start, item] = distance, cluster
            nearest[best], starts[start, best] = 0.0, cluster


@kernel
def settle_all(squared: np.ndarray, n_clusters: int, starts: np.ndarray, totals: np.ndarray) -> None:
    """Move items in each row of `starts` until no move helps, and give each sum of squares in `totals`."""
    n = len(squared)
    sums, within, sizes = np.empty((n_clusters, n)), np.empty(n_clusters), np.empty(n_clusters)
    for start in range(len(starts)):
        labels = starts[start]
        for cluster in range(n_clusters):
            within[cluster] = sizes[cluster] = 0.0
            for item in range(n):
                sums[cluster, item] = 0.0
        for item in range(n):
            _join(squared, item, labels[item], 1.0, sums, within, sizes)
        item = idle = 0
        for _ in range(_MOST_PASSES * n):
            own = best = labels[item]
            if sizes[own] > 1:
                least = (sums[own, item] * (1 - _ROUNDING) - within[own]) / (sizes[own] - 1)
                for other in range(n_clusters):
                    added = sums[other, item] - within[other]
                    if added < least * (sizes[other] + 1) and other != own:
                        best, least = other, added / (sizes[other] + 1)
            if best != own:
                _join(squared, item, own, -1.0, sums, within, sizes)
                _join(squared, item, best, 1.0, sums, within, sizes)
                labels[item], idle = best, 0
            idle += 1
            if idle == n:
                break
            item = item + 1 if item + 1 < n else 0
        totals[start] = 0.0
        for cluster in range(n_clusters):
            totals[start] += max(within[cluster], 0.0)


@kernel
def _join(
    squared: np.ndarray,
    item: int,
    cluster: int,
    sign: float,
    sums: np.ndarray,
    within: np.ndarray,
    sizes: np.ndarray,
) -> None:
    """Add an item to a cluster, or with the sign -1 take it out."""
    sizes[cluster] += sign
    within[cluster] += sign * (sums[cluster, item] - within[cluster]) / sizes[cluster]
    for other in range(len(squared)):
        sums[cluster, other] += sign * squared[item, other]
