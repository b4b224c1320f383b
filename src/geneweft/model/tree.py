"""A binary tree over items, and its cuts."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from ..runtime.errors import GeneweftError, check_count, counted
from .identifiers import as_ids
from .partition import Partition


@dataclass(frozen=True, eq=False, repr=False)
class Tree:
    """A dendrogram. Leaf i is row i of the data, and merge j makes node n + j.

    Attributes
    ----------
    linkage
        SciPy's format: each merge's left child, right child, height and size. Left is drawn first.
    ids
        The identifier of each leaf.
    metric, method
        The distance and the linkage that made it.
    """

    linkage: np.ndarray
    ids: pd.Index
    metric: str = "given"
    method: str = "given"

    def __post_init__(self) -> None:
        object.__setattr__(self, "linkage", np.array(self.linkage, dtype=np.float64, order="C"))
        object.__setattr__(self, "ids", as_ids(self.ids))
        n = len(self.ids)
        if self.linkage.shape != (n - 1, 4):
            raise GeneweftError(f"{n:,} leaves need a linkage of {n - 1:,} x 4, not {self.linkage.shape}.")
        once = np.array_equal(np.sort(self.children, axis=None), np.arange(2 * n - 2))
        if not once or (self.children.max(axis=1, initial=0) >= np.arange(n, 2 * n - 1)).any():
            raise GeneweftError("This is no tree: each node must be merged once, after it is made.")

    @classmethod
    def from_merges(
        cls, children: np.ndarray, heights: np.ndarray, ids: pd.Index, metric: str, method: str
    ) -> "Tree":
        """Make a tree from each merge's two nodes and height; the sizes follow."""
        sizes = [1] * len(ids)
        for left, right in zip(*children.T.tolist(), strict=True):
            sizes.append(sizes[left] + sizes[right])
        return cls(np.column_stack([children, heights, sizes[len(ids) :]]), ids, metric, method)

    @cached_property
    def children(self) -> np.ndarray:
        return self.linkage[:, :2].astype(np.int64)

    @property
    def heights(self) -> np.ndarray:
        return self.linkage[:, 2]

    @cached_property
    def sizes(self) -> np.ndarray:
        """The number of leaves under each node, leaves included."""
        return np.concatenate([np.ones(len(self.ids)), self.linkage[:, 3]]).astype(np.int64)

    @cached_property
    def starts(self) -> np.ndarray:
        """The display position of each node's first leaf."""
        n, sizes = len(self.ids), self.sizes.tolist()
        starts = [0] * (2 * n - 1)
        for node, (left, right) in zip(
            range(2 * n - 2, n - 1, -1), self.children[::-1].tolist(), strict=True
        ):
            starts[left] = starts[node]
            starts[right] = starts[node] + sizes[left]
        return np.array(starts, dtype=np.int64)

    @cached_property
    def order(self) -> np.ndarray:
        """Row positions, in display order."""
        return np.argsort(self.starts[: len(self.ids)])

    @cached_property
    def monotone_heights(self) -> np.ndarray:
        """Heights raised to those of their children, where centroid linkage made them lower."""
        heights = [-np.inf] * len(self.ids)
        for (left, right), height in zip(self.children.tolist(), self.heights.tolist(), strict=True):
            heights.append(max(height, heights[left], heights[right]))
        return np.array(heights[len(self.ids) :])

    @cached_property
    def places(self) -> np.ndarray:
        """Where each node is drawn: a leaf at its display position, and a merge between its children."""
        places = self.starts[: len(self.ids)].astype(float).tolist()
        for left, right in self.children.tolist():
            places.append((places[left] + places[right]) / 2)
        return np.array(places)

    def over(self, ids: pd.Index, rows: np.ndarray) -> "Tree":
        """The same tree over the same items in another order: leaf i becomes `rows[i]` of `ids`."""
        nodes = np.append(rows, np.arange(len(ids), 2 * len(ids) - 1))
        return replace(self, linkage=np.column_stack([nodes[self.children], self.linkage[:, 2:]]), ids=ids)

    def leaves(self, node: int) -> np.ndarray:
        """The row positions under a node, in display order."""
        return self.order[self.starts[node] : self.starts[node] + self.sizes[node]]

    def flipped(self, merges: np.ndarray) -> "Tree":
        """The same tree with the children of the merges under a mask swapped."""
        linkage = self.linkage.copy()
        linkage[merges, :2] = linkage[merges, 1::-1]
        return replace(self, linkage=linkage)

    def cut(self, n_clusters: int | None = None, *, height: float | None = None) -> Partition:
        """Cut into clusters, numbered in display order.

        Parameters
        ----------
        n_clusters
            Undo the highest merges until exactly this many clusters are left, whatever the ties.
        height
            Keep each branch whose merges are all at this height or below.
        """
        n = len(self.ids)
        if n_clusters is not None and height is None:
            check_count("n_clusters", n_clusters, most=n)
            undone = np.argsort(self.monotone_heights, kind="stable")[n - n_clusters :]
        elif height is not None and n_clusters is None and not np.isnan(height):
            undone = np.flatnonzero(self.monotone_heights > height)
        else:
            raise GeneweftError("Cut a tree either by n_clusters or by height.")
        borders = np.zeros(n, dtype=np.int64)
        borders[self.starts[self.children[undone, 1]]] = 1
        labels = pd.Series((borders.cumsum() + 1)[self.starts[:n]], self.ids)
        parameters = {"metric": self.metric, "linkage": self.method, "n_clusters": len(undone) + 1}
        return Partition(labels, "hierarchical", parameters=parameters)

    def __repr__(self) -> str:
        return (
            f"Tree ({self.method} linkage, {self.metric} distance): "
            f"{counted(len(self.ids), 'leaf', 'leaves')}, highest merge at {self.heights.max(initial=0):.4g}"
        )
