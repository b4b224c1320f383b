"""Group points, for a whole stack of clouds at once: arrays are clouds x points x axes."""

import numpy as np

from ...distance.agglomeration.matrix_linkage import average_merges

_STEPS = 4
# Added to the variance within groups, as a share of the mean variance, lest a weak axis decide.
RIDGE = 0.3


def unit(points: np.ndarray) -> np.ndarray:
    return points / np.maximum(np.sqrt(np.vecdot(points, points)), 1e-12)[..., None]


def directions(points: np.ndarray) -> np.ndarray:
    """Centred points as seen from above their centre, so that no far point has more say than a near one."""
    height = np.sqrt(np.square(points).mean(axis=(-2, -1), keepdims=True))
    return unit(np.concatenate([np.broadcast_to(height, (*points.shape[:-1], 1)), points], axis=-1))


def indicators(labels: np.ndarray, count: int = 0) -> np.ndarray:
    return np.eye(count or labels.max() + 1, dtype=np.float32)[labels]


def renumbered(labels: np.ndarray) -> np.ndarray:
    """From 0, without gaps."""
    return np.unique(labels, return_inverse=True)[1]


def spherical_k_means(points: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Labels of points of length 1, and their mean cosine distance to their centres.

    Each first centre is the point farthest from those before, so that even a small group gets one.
    """
    clouds, seeds = np.arange(len(points)), []
    nearest = (points @ points[:, 0, :, None])[..., 0]
    for number in range(count):
        seeds.append(points[clouds, nearest.argmin(axis=1)])
        cosines = (points @ seeds[-1][..., None])[..., 0]
        nearest = np.maximum(nearest, cosines) if number else cosines
    centres = np.stack(seeds, axis=2)
    for _ in range(_STEPS):
        labels = (points @ centres).argmax(axis=2)
        sums = points.mT @ indicators(labels, count)
        lengths = np.sqrt(np.square(sums).sum(axis=1, keepdims=True))
        centres = sums / np.maximum(lengths, 1e-12)
    return labels, 1 - lengths.sum(axis=(1, 2)) / points.shape[1]


def total_covariance(points: np.ndarray) -> np.ndarray:
    """That of centred points, with the ridge."""
    ridge = RIDGE * np.square(points).mean(axis=(-2, -1), keepdims=True) + 1e-12
    return points.mT @ points / points.shape[-2] + ridge * np.eye(points.shape[-1])


def fit_mixture(
    points: np.ndarray, total: np.ndarray, labels: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The groups' sizes, their means as columns, and the one covariance that they share."""
    members = indicators(labels)
    sizes, sums = np.maximum(members.sum(axis=-2), 1e-9), points.mT @ members
    means = sums / sizes[..., None, :]
    return sizes, means, total - means @ sums.mT / points.shape[-2]


def settle_mixture(points: np.ndarray, total: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Classification EM. As the groups share a covariance, a gradient through them all counts for little."""
    for _ in range(_STEPS):
        sizes, means, within = fit_mixture(points, total, labels)
        slopes = np.linalg.solve(within, means)
        offsets = np.log(sizes) - (slopes * means).sum(axis=-2) / 2
        labels, before = (points @ slopes + offsets[..., None, :]).argmax(axis=-1), labels
        if np.array_equal(labels, before):
            break
    return labels


def tree_cuts(distances: np.ndarray, most: int) -> list[np.ndarray]:
    """The labels of 1 to `most` groups, by average linkage."""
    n_items, nodes = len(distances), np.arange(len(distances))
    cuts = [nodes]
    for merge, (one, other) in enumerate(average_merges(distances)[0]):
        cuts.append(nodes := np.where((nodes == one) | (nodes == other), n_items + merge, nodes))
    return [renumbered(cut) for cut in cuts[: -most - 1 : -1]]


def double_centred(products: np.ndarray) -> np.ndarray:
    means = products.mean(axis=-1, keepdims=True)
    return products - means - means.mT + means.mean(axis=-2, keepdims=True)


def leading_axes(products: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The largest eigenvalues, but none below 0, and their vectors as columns."""
    values, vectors = np.linalg.eigh(products)
    return np.maximum(values[..., : -count - 1 : -1], 0), vectors[..., : -count - 1 : -1]


def silhouette(similarity: np.ndarray, weights: np.ndarray, labels: np.ndarray) -> float:
    """Its mean, from each sample's mean correlation with some parts, and each part's size in each group."""
    sizes, rows = weights.sum(axis=0), np.arange(len(labels))
    distances = 1 - similarity @ weights / sizes
    own = distances[rows, labels] * sizes[labels] / np.maximum(sizes[labels] - 1, 1)
    distances[rows, labels] = np.inf
    other = distances.min(axis=1)
    return float(np.mean((sizes[labels] > 1) * (other - own) / np.maximum(np.maximum(own, other), 1e-12)))
