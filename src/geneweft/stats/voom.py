"""Precision weights for read counts, from the trend of their variance (Law et al. 2014)."""

import numpy as np

from ..runtime.parallel import on_threads, spans
from .linear_model import fit_model, orthonormal
from .smoothing import lowess

_SPAN = 0.5
_TILE_CELLS = 1 << 16


def voom(counts: np.ndarray, depths: np.ndarray, design: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Log2 counts per million, and a weight for each. `depths` are the effective library sizes."""
    millions = np.log2((depths + 1) / 1e6)
    logs, weights = np.empty(counts.shape), np.empty(counts.shape)
    tiles = spans(len(counts), max(_TILE_CELLS // len(depths), 16))

    def take_logs(rows: slice) -> None:
        tile = np.add(counts[rows], 0.5, out=logs[rows])
        np.log2(tile, out=tile)
        tile -= millions

    on_threads(take_logs, tiles)
    basis = orthonormal(design)[0]
    fit = fit_model(logs, basis)
    usable = (fit.freedom > 0) & (np.fmax.reduce(counts, axis=1) > 0)
    if usable.sum() < 2:
        return logs, np.ones(counts.shape)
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
