"""Carry centres from where they are least needed to where they are most, which no single move can do."""

import numpy as np

from .among_few import squared_distances
from .among_many import Cloud, centres_of, settle

_PASSES_WITH_EXTRA_CLUSTERS = 3
_POWER_STEPS = 3


def relocated(cloud: Cloud, labels: np.ndarray, count: int, random: np.random.Generator) -> np.ndarray:
    """New labels, with up to `count` of the widest clusters split and as many of the closest pairs merged."""
    n_clusters = int(labels.max()) + 1
    labels = _split_widest(cloud, labels, count, random)
    n_extra = int(labels.max()) + 1 - n_clusters
    settle(cloud, labels, _PASSES_WITH_EXTRA_CLUSTERS)
    return _merge_closest(cloud, labels, n_extra)


def _split_widest(cloud: Cloud, labels: np.ndarray, count: int, random: np.random.Generator) -> np.ndarray:
    centres, sizes = centres_of(cloud, labels)
    squares = np.bincount(labels, cloud.norms) - sizes * np.vecdot(centres, centres)
    split = labels.copy()
    for cluster in np.argsort(-squares * random.uniform(0.6, 1, len(sizes)), kind="stable")[:count]:
        members = np.flatnonzero(labels == cluster)
        offsets = cloud.exact[members] - centres[cluster]
        axis = offsets[random.integers(len(members))]
        for _ in range(_POWER_STEPS):
            axis = (offsets @ axis) @ offsets
        split[members[offsets @ axis > 0]] += len(sizes)
    return np.unique(split, return_inverse=True)[1]


def _merge_closest(cloud: Cloud, labels: np.ndarray, count: int) -> np.ndarray:
    """Closest by Ward's measure, the rise in the sum of squares."""
    centres, sizes = centres_of(cloud, labels)
    costs = squared_distances(centres) / np.add.outer(1 / sizes, 1 / sizes)
    np.fill_diagonal(costs, np.inf)
    partners, merged = costs.argmin(axis=1), np.arange(len(sizes))
    for _ in range(count):
        gone = costs[np.arange(len(sizes)), partners].argmin()
        pair = [gone, partners[gone]]
        merged[gone], costs[pair], costs[:, pair] = partners[gone], np.inf, np.inf
        stale = (partners == pair[0]) | (partners == pair[1])
        partners[stale] = costs[stale].argmin(axis=1)
    return np.unique(merged, return_inverse=True)[1][labels]
