"""The values on which samples are compared, with what is mere technique taken out."""

import numpy as np

from ...preprocessing.row_statistics import row_means
from ..intake import deviations

# With fewer genes, a sample's mean and length are signal, and half of the genes may hold none.
MANY_GENES = 50
_WHOLE_GENOME = 5000
_N_LEVELS = 20
_FARTHEST = 1.5  # times the median distance: to the nearest sample, and to the centre
_GENES_FOR_GAPS, _SAMPLES_FOR_GAPS = 2000, 200
_CELLS_FOR_RANGE = 1_000_000


def centred_samples(values: np.ndarray, gene_weights: np.ndarray | None) -> np.ndarray:
    """Deviations from each gene's mean and, where there are many genes, from each sample's overall level."""
    values = _within_reason(values)
    centred = deviations(values)
    if len(centred) >= _WHOLE_GENOME:
        centred *= _damping(row_means(values), np.vecdot(centred, centred))[:, None]
    if len(centred) >= MANY_GENES:
        present = ~np.isnan(values)
        np.subtract(centred, centred.sum(axis=0) / present.sum(axis=0), out=centred, where=present)
        _draw_in_lone_samples(centred)
    if gene_weights is not None:
        centred *= np.sqrt(gene_weights)[:, None]
    return centred


def _within_reason(values: np.ndarray) -> np.ndarray:
    """Clip cells that lie a whole range beyond all others, such as a 999 among logs."""
    low, high = np.nanquantile(values[:: 1 + values.size // _CELLS_FOR_RANGE], [0.001, 0.999])
    low, high = 2 * low - high, 2 * high - low
    is_wild = low < high and (np.nanmin(values) < low or np.nanmax(values) > high)
    return values.clip(low, high) if is_wild else values


def _draw_in_lone_samples(centred: np.ndarray) -> None:
    """One failed array would else outweigh the groups among all others.

    Far samples with near neighbours stay, lest the tails of a gradient be piled into groups.
    """
    points = centred[:: 1 + len(centred) // _GENES_FOR_GAPS].T
    others = np.arange(0, len(points), 1 + len(points) // _SAMPLES_FOR_GAPS)
    squares = np.vecdot(points, points)
    gaps = squares[:, None] + squares[others] - 2 * points @ points[others].T
    gaps[others, np.arange(len(others))] = np.inf
    gaps = gaps.min(axis=1)
    lone = gaps > _FARTHEST**2 * np.median(gaps)
    if np.median(gaps) <= 1e-9 * squares.max() or not lone.any():
        return
    centred -= centred.mean(axis=1, keepdims=True, where=~lone)
    lengths = np.sqrt(np.einsum("ij,ij->j", centred, centred))
    limit = max(_FARTHEST * np.median(lengths), lengths[~lone].max())
    centred *= limit / np.maximum(lengths, limit)
    centred -= centred.mean(axis=1, keepdims=True)


def _damping(levels: np.ndarray, squares: np.ndarray) -> np.ndarray:
    """Factors that take from faint genes the extra spread that counting few reads gives them."""
    bins = np.array_split(np.argsort(levels, kind="stable"), _N_LEVELS)
    middles, usual = np.array([(np.median(levels[rows]), np.median(squares[rows])) for rows in bins]).T
    if middles[_N_LEVELS // 2] < 1:  # log ratios say nothing of abundance
        return np.ones(len(levels))
    excess = np.maximum(usual / np.median(usual[_N_LEVELS // 2 :]), 1)
    return np.interp(levels, middles, np.where(middles < np.median(middles), excess, 1)) ** -0.5
