"""Estimates of missing values, for the methods that need each row as a point in space."""

from functools import partial

import numpy as np

from ...runtime.blas import serial_blas
from ...runtime.parallel import on_threads, spans
from ...runtime.seeds import random_stream

_MOST_COMPONENTS = 24
_ROUNDS = 16
_ROUNDS_BEFORE_FILLING = 2
_TILE_CELLS = 2**17


@serial_blas()
def fill_gaps(values: np.ndarray) -> None:
    """Replace each NaN, in place, by regularised iterative PCA (Josse and Husson 2012).

    Gaps start at their column's mean. Each round refines the leading components, and refills the gaps from
    them, each component shrunk by the share of its variance that noise accounts for.
    """
    gaps = np.isnan(values)
    if not gaps.any():
        return
    n, width = values.shape
    values[gaps] = 0
    means = values.sum(axis=0) / np.maximum(n - gaps.sum(axis=0), 1)
    np.subtract(values, means, out=values, where=~gaps)
    rank = min(_MOST_COMPONENTS, max(min(n, width) // 2, 1))
    axes = np.linalg.qr(random_stream(0).standard_normal((width, rank)))[0]
    shrinkage = np.zeros(rank)
    tiles = spans(n, max(_TILE_CELLS // width, 8 * rank))
    for done in range(1, _ROUNDS + 1):
        stretched = np.sum(on_threads(partial(_refill, values, gaps, axes, shrinkage), tiles), axis=0)
        variances, rotation = np.linalg.eigh(axes.T @ stretched)
        axes = np.linalg.qr(stretched @ rotation[:, ::-1])[0]
        noise = max(np.vdot(values, values) - variances.sum(), 0) / max(min(n, width) - rank, 1)
        if done >= _ROUNDS_BEFORE_FILLING:
            shrinkage = 1 - noise / np.maximum(variances[::-1], noise + 1e-300)
    values += means


def _refill(
    values: np.ndarray, gaps: np.ndarray, axes: np.ndarray, shrinkage: np.ndarray, tile: slice
) -> np.ndarray:
    """Refill one tile, and give its part of the next power iteration."""
    scores = values[tile] @ axes
    np.copyto(values[tile], (scores * shrinkage) @ axes.T, where=gaps[tile])
    return values[tile].T @ scores
