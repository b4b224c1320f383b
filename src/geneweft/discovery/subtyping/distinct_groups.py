"""Groups with empty space between them, however many they are and whatever gradients run through them."""

import numpy as np
from scipy.special import betainc, xlogy

from .groupings import directions, fit_mixture, renumbered, settle_mixture, spherical_k_means
from .shared_axes import SharedAxes

_CLEAR_GAP, _WIDE_GAP = 6, 9  # standard deviations between the centres of any two groups


def distinct_groups(axes: SharedAxes) -> tuple[np.ndarray, np.ndarray]:
    """Labels from 0 of the groups with clear gaps, and of those with wide ones; all 0 if there are none.

    The samples are cut into too many pieces, which are merged until the rest stand apart. This is tried with
    2, 4, 8, … pieces, each time on as many axes, since the groups may lie in the first few.
    """
    points, (n_samples, n_axes) = axes.scores, axes.scores.shape
    total, best, count = np.diag(1 + axes.noise), np.zeros(n_samples, dtype=np.int64), 2
    while n_axes and count < 2 * (n_axes + 2):
        pieces = spherical_k_means(directions(points[None, :, : count - 1]), min(count, n_samples // 2))[0][0]
        labels = _merged(points, total, settle_mixture(points, total, pieces))
        labels = _merged(points, total, settle_mixture(points, total, labels))
        best, count = labels if labels.max() > best.max() else best, 2 * count
    return best, _merged(points, total, best, _WIDE_GAP)


def _merged(points: np.ndarray, total: np.ndarray, labels: np.ndarray, gap: float = _CLEAR_GAP) -> np.ndarray:
    n_samples, n_axes = points.shape
    while (labels := renumbered(labels)).any():
        sizes, means, within = fit_mixture(points, total, labels)
        products = means.T @ np.linalg.solve(within, means)
        one, other = np.triu_indices(len(sizes), 1)
        gaps = products[one, one] + products[other, other] - 2 * products[one, other]
        first, second = sizes[one].astype(np.float64), sizes[other].astype(np.float64)
        both = first + second
        hotelling = np.maximum(gaps, 0) * first * second / both / n_samples
        freedom = max(n_samples - len(sizes) - n_axes + 1, 1)
        # With axes to spare, any few samples lie far apart; and the pieces were chosen among many ways.
        p = betainc(freedom / 2, n_axes / 2, 1 / (1 + hotelling))
        ways = np.log(n_samples) - xlogy(first, first / both) - xlogy(second, second / both)
        by_chance = (p > 0.01 * np.exp(-ways)) & (n_axes >= len(sizes))
        stray = np.minimum(first, second) < np.clip(np.median(sizes), 2, 3)
        joinable = np.flatnonzero((gaps < gap**2) | by_chance | stray)
        if not len(joinable):
            break
        pair = joinable[hotelling[joinable].argmin()]
        labels = np.where(labels == other[pair], one[pair], labels)
    return labels
