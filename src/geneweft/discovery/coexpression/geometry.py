"""The space in which genes are compared."""

import numpy as np

from ...clustering.reduction.pca import principal_axes
from ...distance.transforms import unit_rows
from ...preprocessing.row_statistics import row_tiles
from ...runtime.parallel import on_threads, spans

_MOST_AXES = 64
_MOST_CELLS_FOR_AXES = 8_000_000
_NEGLIGIBLE = 1e-5
_FARTHEST = 2.5  # standard deviations


def softened(values: np.ndarray) -> np.ndarray:
    """Each row with its far values drawn in, so that a few wild samples do not choose its neighbours."""
    soft = np.empty(values.shape, dtype=np.float32)

    def soften(rows: slice) -> None:
        tile = np.subtract(values[rows], values[rows].mean(axis=1, keepdims=True), out=soft[rows])
        limits = _FARTHEST * np.sqrt(np.vecdot(tile, tile) / tile.shape[1])[:, None]
        np.multiply(np.tanh(tile / limits), limits, out=tile)

    on_threads(soften, row_tiles(soft.shape))
    return soft


def gene_points(values: np.ndarray, whitening: float, with_level: bool = False) -> np.ndarray:
    """Coordinates part way between the raw values and full standardisation, for axes and genes alike.

    Each principal axis is divided by its variance to the power `whitening`, lest the strongest response drown
    the rest. Each gene is divided by the root of its length: shape counts most, but amplitude still counts.
    """
    level = values.mean(axis=1, keepdims=True)
    points = values - level
    if points.shape[1] > _MOST_AXES:
        step = 1 + points.size // _MOST_CELLS_FOR_AXES
        some = points[::step] / np.sqrt(np.vecdot(points[::step], points[::step])).clip(1e-15)[:, None]
        axes = principal_axes(some, min(_MOST_AXES, len(some)))[1].astype(points.dtype)
        points = np.vstack(on_threads(lambda band: points[band] @ axes, spans(len(points), 2048)))
    points = points.astype(np.float64, copy=False)
    if with_level and _level_is_a_response(values, level, points):
        points = np.hstack([points, level * np.sqrt(values.shape[1])])
    directions = unit_rows(points, centre=False)
    variances, axes = np.linalg.eigh(directions.T @ directions)
    if not variances[-1] > 0:
        return points
    kept = variances > _NEGLIGIBLE * variances[-1]
    return half_scaled(points @ (axes[:, kept] * variances[kept] ** -whitening))


def half_scaled(points: np.ndarray) -> np.ndarray:
    """Each row divided by the root of its length."""
    lengths = np.linalg.norm(points, axis=-1, keepdims=True)
    return points / np.sqrt(np.where(lengths > 0, lengths, 1))


def _level_is_a_response(values: np.ndarray, level: np.ndarray, shapes: np.ndarray) -> bool:
    """A mean log ratio to a reference is part of the response. Abundance dwarfs shape, and is unrelated."""
    (n_genes, n_axes), n_columns = shapes.shape, values.shape[1]
    if not 0.2 < (values < 0).mean() < 0.8 or n_genes < 10 * n_axes:
        return False
    shapes, level = shapes - shapes.mean(axis=0), level - level.mean()
    if np.square(level).sum() * n_columns < np.square(shapes).sum():
        return True
    slopes = np.linalg.lstsq(shapes.T @ shapes, shapes.T @ level, rcond=1e-10)[0]
    return bool(np.square(shapes @ slopes).sum() > 0.25 * np.square(level).sum())
