"""Groups that share one covariance, so that a gradient which runs through them all splits none."""

from typing import NamedTuple

import numpy as np

from ...clustering.partitions.hartigan.starts import fit_distances, squared_distances

# Added to the variance within groups, as a share of the mean variance, lest a weak axis decide.
_RIDGE = 0.3
_WHITENING = (0, 0.5, 1)
_MOST_STEPS = 6


class Grouping(NamedTuple):
    labels: np.ndarray  # from 0
    deviance: float  # -2 ln likelihood, less a constant
    bic: float  # lower is better


def fit_groupings(points: np.ndarray, counts: list[int], seed: int) -> list[Grouping]:
    """The likeliest grouping of principal coordinates into each number of groups, from k-means starts."""
    spreads = np.maximum(points.std(axis=0), 1e-3 * points.std())
    distances = [squared_distances(points / spreads**power) for power in _WHITENING]
    return [
        _refined(
            points, np.array([fit_distances(each, count, n_starts=3, seed=seed).labels for each in distances])
        )
        for count in counts
    ]


def _refined(points: np.ndarray, starts: np.ndarray) -> Grouping:
    """Classification EM from all starts at once, and the best outcome."""
    n_points, n_axes = points.shape
    count = starts.max() + 1
    total = points.T @ points / n_points + _RIDGE * np.square(points).mean() * np.eye(n_axes)
    labels = starts
    for step in range(_MOST_STEPS + 1):
        members = labels[:, :, None] == np.arange(count)
        sizes = members.sum(axis=1)
        sums = points.T @ members
        means = sums / sizes[:, None]
        within = total - means @ sums.transpose(0, 2, 1) / n_points
        slopes = np.linalg.solve(within, means)
        moved = (points @ slopes + (np.log(sizes) - (slopes * means).sum(axis=1) / 2)[:, None]).argmax(axis=2)
        keeps_all_groups = (moved[:, :, None] == np.arange(count)).any(axis=1).all(axis=1)
        moved = np.where(keeps_all_groups[:, None], moved, labels)
        if step == _MOST_STEPS or np.array_equal(moved, labels):
            break
        labels = moved
    deviance = n_points * np.linalg.slogdet(within)[1] - 2 * (sizes * np.log(sizes / n_points)).sum(axis=1)
    best = deviance.argmin()
    return Grouping(labels[best], deviance[best], deviance[best] + count * (n_axes + 1) * np.log(n_points))
