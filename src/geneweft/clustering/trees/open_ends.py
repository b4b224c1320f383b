"""The leaves that may still end a branch in the best order. Distances to the others are not needed.

With unit rows, a leaf u is at most |u - v| nearer than a leaf v to whatever comes next. So if ending on v
saves more than that in every term, no best path ends this branch, or any above it, on u.
"""

import numpy as np

from . import shortest_path as sp

_LEAST_LEAVES = 2048
_MARGIN = 1e-6


class OpenEnds:
    def __init__(self, points: np.ndarray, n_leaves: int) -> None:
        self.points, self.is_open = points, np.ones(n_leaves, np.bool_)
        self.size_when_seen: dict[int, int] = {}  # by a branch's first leaf
        self._count()

    def update(self, paths: sp.Paths) -> None:
        """Look at the finished branches that have grown by a tenth."""
        for node in paths.stack[: paths.cursor[sp.DEPTH]] if len(self.points) else ():
            start, middle, stop, n_terms = paths.nodes[node, : sp.N_TERMS + 1].tolist()
            if stop - start >= max(_LEAST_LEAVES, 1.1 * self.size_when_seen.get(start, 0)):
                self.size_when_seen[start] = stop - start
                for first, last in ((start, middle), (middle, stop)):
                    leaves = first + np.flatnonzero(self.is_open[first:last])
                    self.is_open[leaves] = self._may_end(leaves, paths.terms[:n_terms, leaves])
                self._count()

    def _may_end(self, leaves: np.ndarray, costs: np.ndarray) -> np.ndarray:
        cosines = self.points[leaves[costs.argmin(axis=1)]] @ self.points[leaves].T
        apart = np.sqrt(np.maximum(2 - 2 * cosines, 0))
        return (costs <= costs.min(axis=1, keepdims=True) + apart + _MARGIN).any(axis=0)

    def _count(self) -> None:
        """`n_open` counts the open leaves before each; `spans` cover every run that holds one."""
        self.n_open = np.append(0, self.is_open.cumsum())
        starts = np.arange(0, len(self.is_open), sp.RUN)
        before, after = (self.n_open.take(starts + step * sp.RUN, mode="clip") for step in (-1, 2))
        edges = sp.RUN * np.flatnonzero(np.diff(after > before, prepend=False, append=False))
        self.spans = edges.reshape(-1, 2).tolist()
