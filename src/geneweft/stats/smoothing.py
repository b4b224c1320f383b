"""Smooth curves: Cleveland's lowess, and natural cubic splines."""

import numpy as np

_ROBUST_ROUNDS = 3
_N_STEPS = 100


def lowess(x: np.ndarray, y: np.ndarray, span: float) -> tuple[np.ndarray, np.ndarray]:
    """The corners of a robust local regression, for `np.interp` (Cleveland 1979).

    Each line is fitted to the share `span` of the points, at steps of up to 1% of the range, as in R.
    """
    order = np.argsort(x)
    x, y = x[order], y[order]
    corners, extent = _corners(x), x[-1] - x[0]
    windows = _windows(x, corners, min(max(int(span * len(x) + 1e-7), 2), len(x)))
    centred, at = x - x.mean(), corners - x.mean()
    terms = np.array([np.ones(len(x)), centred, centred**2, y, centred * y])
    trust = np.ones(len(x))
    for _ in range(_ROBUST_ROUNDS + 1):
        trusted = terms * trust
        total, *sums = np.array([trusted[:, rows] @ nearness for rows, nearness in windows]).T
        mean_x, mean_xx, mean_y, mean_xy = np.array(sums) / np.where(total > 0, total, np.inf)
        spread = mean_xx - mean_x**2
        slope = (mean_xy - mean_x * mean_y) / np.where(spread > (extent / 1000) ** 2 + 1e-20, spread, np.inf)
        heights = np.where(total > 0, mean_y + slope * (at - mean_x), y[np.searchsorted(x, corners)])
        misses = np.abs(y - np.interp(x, corners, heights))
        if (limit := 6 * np.median(misses)) <= 1e-7 * misses.mean():
            break
        trust = np.square(1 - np.square(np.minimum(misses / limit, 1)))
    return corners, heights


def _corners(x: np.ndarray) -> np.ndarray:
    corners, step = [x[0]], (x[-1] - x[0]) / _N_STEPS
    while corners[-1] < x[-1]:
        following, beyond = x.searchsorted((corners[-1], corners[-1] + step), side="right")
        corners.append(x[max(following, beyond - 1)])
    return np.array(corners)


def _windows(x: np.ndarray, corners: np.ndarray, size: int) -> list[tuple[slice, np.ndarray]]:
    """The points nearest to each corner, with their tricube weights."""
    starts = np.searchsorted(x[: len(x) - size] + x[size:], 2 * corners)
    windows = []
    for corner, start in zip(corners, starts, strict=True):
        reach = max(corner - x[start], x[start + size - 1] - corner)
        rows = slice(start, start + size if reach else x.searchsorted(corner, side="right"))
        away = np.abs(x[rows] - corner) / (reach or 1)
        near = 1 - away * away * away
        windows.append((rows, near * near * near))
    return windows


def natural_spline(x: np.ndarray, freedom: int) -> np.ndarray:
    """A column for each degree of freedom, without the constant: a basis of R's `ns(x, df)`."""
    knots = np.unique(np.nanquantile(x, np.linspace(0, 1, freedom + 1)))
    extent = (knots[-1] - knots[0]) or 1
    place, knots = (x - knots[0]) / extent, (knots - knots[0]) / extent
    cubes = np.maximum(place[:, None] - knots, 0)
    cubes *= cubes * cubes
    bends = (cubes[:, :-1] - cubes[:, -1:]) / (knots[-1] - knots[:-1])
    return np.column_stack([place, bends[:, :-1] - bends[:, -1:]])
