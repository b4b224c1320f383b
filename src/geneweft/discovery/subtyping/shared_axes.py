"""The principal axes along which samples differ by more than independent genes would make them."""

from typing import NamedTuple

import numpy as np

from .groupings import double_centred, leading_axes

_FEW_GENES = 10  # among these, one gene alone may hold the groups
_MOST_AXES = 127


class SharedAxes(NamedTuple):
    """`scores` are samples x axes, each of variance 1, of which the share `noise` is owed to single genes."""

    scores: np.ndarray
    noise: np.ndarray


def shared_axes(points: np.ndarray) -> SharedAxes:
    """A sample's product with itself is left out, so that its own noise makes no axis (Zhang et al. 2022)."""
    n_samples, n_genes = points.shape
    products = (points @ points.T).astype(np.float64)
    squares = np.maximum(products.diagonal(), 1e-12)
    # Samples per effective gene: few genes count where they are unequal or heavy-tailed.
    shares = np.square(points)
    shares /= squares[:, None].astype(np.float32)
    ratio = float(np.square(shares.sum(axis=0)).sum() - np.vecdot(shares, shares).sum()) / (n_samples - 1)
    shared = products.copy()
    if n_genes <= _FEW_GENES:
        count = n_genes
    else:
        cosines = _u_centred(products) / np.sqrt(np.outer(squares, squares))
        # Independent genes stay below the edge of Marchenko and Pastur.
        count = int((np.linalg.eigvalsh(cosines) > ratio + 2 * np.sqrt(ratio)).sum())
        shared = _u_centred(products)
    count = min(count, n_samples // 2, _MOST_AXES)
    variances, axes = leading_axes(double_centred(shared), count)
    if count and n_genes > _FEW_GENES:
        shared = products.copy()
        for _ in range(2):
            np.fill_diagonal(shared, np.square(axes) @ variances)
            variances, axes = leading_axes(double_centred(shared), count)
    kept = variances > 1e-6 * variances.max(initial=0)
    weakness = max(squares.mean() - variances.sum() / n_samples, 0) / variances[kept]
    noise = ratio * weakness * (1 + weakness) + 1e-4
    return SharedAxes(axes[:, kept] * np.sqrt(n_samples), noise)


def _u_centred(products: np.ndarray) -> np.ndarray:
    """Without the diagonal, and without what centring the genes spread from it (Székely and Rizzo 2014)."""
    n_samples = len(products)
    sums = products.sum(axis=1) - products.diagonal()
    centred = products - (sums + sums[:, None] - sums.sum() / (n_samples - 1)) / (n_samples - 2)
    np.fill_diagonal(centred, 0)
    return centred
