"""Exact average-linkage distances between clusters, for the choices that rounded distances leave in doubt."""

import numpy as np

from ..kept import KeptSpace


class ClusterSums:
    """The sum of each cluster's unit rows, brought up to date only when it is asked for."""

    def __init__(self, space: KeptSpace) -> None:
        self.space, self.n_merged = space, 0
        self.sums: dict[int, np.ndarray] = {}
        self.uncounted = [[item] for item in range(space.n_items)]

    def distances(self, cluster: int, others: np.ndarray, pairs: np.ndarray, sizes: np.ndarray) -> np.ndarray:
        """From one cluster to some others, after the merges of `pairs`."""
        for kept, gone in pairs[self.n_merged :].tolist():
            fewer, more = sorted((self.uncounted[kept], self.uncounted[gone]), key=len)
            more += fewer
            self.uncounted[kept], self.uncounted[gone] = more, []
            if gone in self.sums:
                self.sums[kept] = self.sums.pop(gone) + self.sums.get(kept, 0)
        self.n_merged, own = len(pairs), self._sum(cluster)
        products = np.array([np.vecdot(own, self._sum(other)) for other in others.tolist()])
        return np.maximum(0, 1 - products / (sizes[cluster] * sizes[others]))

    def _sum(self, cluster: int) -> np.ndarray:
        if items := self.uncounted[cluster]:
            self.sums[cluster] = self.sums.get(cluster, 0) + self.space.unit_sum(items)
            self.uncounted[cluster] = []
        return self.sums[cluster]
