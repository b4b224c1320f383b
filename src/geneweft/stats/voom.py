"""Precision weights for read counts, from the trend of their variance (Law et al. 2014)."""

from collections.abc import Callable

import numpy as np

from ..runtime.parallel import on_threads, spans
from .linear_model import fit_model, orthonormal
from .smoothing import lowess

_SPAN = 0.5
_MOST_CELLS_IN_DOUBLE = 1 << 25
_TILE_CELLS = 1 << 16


def voom(
    reads: Callable[[slice], np.ndarray], n_genes: int, depths: np.ndarray, design: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Log2 counts per million, and a weight for each.

    `reads` gives some rows of the counts, and `depths` are the effective library sizes.
    """
    millions = np.log2((depths + 1) / 1e6)
    precision = np.float32 if n_genes * len(depths) > _MOST_CELLS_IN_DOUBLE else np.float64
    logs, weights = np.empty((2, n_genes, len(depths)), dtype=precision)
    tiles = spans(n_genes, max(_TILE_CELLS // len(depths), 16))

    def take_logs(rows: slice) -> None:
        tile = np.add(reads(rows), 0.5, out=logs[rows])
        np.log2(tile, out=tile)
        tile -= millions

    on_threads(take_logs, tiles)
    basis = orthonormal(design)[0]
    fit = fit_model(logs, basis)
    usable = fit.freedom > 0
    if usable.sum() < 2:
        return logs, np.ones_like(logs)
    levels, roots = lowess(fit.means[usable] + millions.mean(), fit.variances[usable] ** 0.25, _SPAN)
    # Among few genes, the line can dip to 0.
    roots = np.maximum(roots, roots.max() / 100 or 1)

    def weigh(rows: slice) -> None:
        fitted = fit.effects[rows] @ basis.T
        if (unfitted := np.isnan(fitted[:, 0])).any():
            fitted[unfitted] = np.nan_to_num(logs[rows][unfitted])
        root = np.interp(fitted + millions, levels, roots)
        root *= root
        np.reciprocal(np.square(root, out=root), out=weights[rows])

    on_threads(weigh, tiles)
    return logs, weights
