"""Modules as Gaussian spheres, each of its own width: a tight core sheds its halo to looser modules."""

import numpy as np

from ...distance.centroids import cluster_sums
from ...runtime.parallel import on_threads, spans

# Each variance is drawn to the pooled one as if by this many points, so that no small module collapses.
_PRIOR_POINTS = 3
_LEAST_VARIANCE = 1e-4  # as a share of the mean square: single precision resolves no less
_NEGLIGIBLE_LOG = -40  # subnormal shares would slow the products
_BAND = 1024


def settle(points: np.ndarray, rows: np.ndarray, labels: np.ndarray, n_steps: int) -> np.ndarray:
    """Run EM on some rows, from their labels, and give the likeliest sphere of every point."""
    # With these terms the moments of all spheres are one product, and so are the log densities.
    terms = np.column_stack([points, np.vecdot(points, points), np.ones(len(points))]).astype(np.float32)
    fitted = terms[rows]
    weights = _log_density_weights(cluster_sums(fitted, labels)[0])

    def moments(band: slice) -> np.ndarray:
        logs = weights @ fitted[band].T
        logs -= logs.max(axis=0)
        shares = np.exp(np.maximum(logs, _NEGLIGIBLE_LOG, out=logs), out=logs)
        return shares @ (fitted[band] / shares.sum(axis=0)[:, None])

    for _ in range(n_steps):
        parts = np.array(on_threads(moments, spans(len(rows), _BAND)), dtype=np.float64)
        weights = _log_density_weights(parts.sum(axis=0))
    best = on_threads(lambda band: (terms[band] @ weights.T).argmax(axis=1), spans(len(points), _BAND))
    return np.concatenate(best)


def _log_density_weights(moments: np.ndarray) -> np.ndarray:
    """From each sphere's sums of the terms to the weights on them that give its log density."""
    sums, squares, sizes = moments[:, :-2], moments[:, -2], moments[:, -1]
    n_axes, means = sums.shape[1], sums / sizes[:, None]
    scatter = np.maximum(squares - np.vecdot(sums, means), 0)
    pooled = max(scatter.sum(), _LEAST_VARIANCE * squares.sum()) / sizes.sum()
    variances = (scatter + _PRIOR_POINTS * pooled) / (sizes + _PRIOR_POINTS) / n_axes
    constants = np.log(sizes) - (np.vecdot(means, means) / variances + n_axes * np.log(variances)) / 2
    return np.column_stack([means / variances[:, None], -0.5 / variances, constants]).astype(np.float32)
