"""Items in numbered clusters."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from ..runtime.errors import GeneweftError, counted, some_of
from .cells import as_numbers
from .identifiers import BY_POSITION, find_ids, id_order
from .section import Section

# A Partition, or a Series or mapping of labels by identifier: see `as_partition`.
Clusters = Any


@dataclass(frozen=True, eq=False, repr=False)
class Partition(Section):
    """A cluster for each item. Clusters count from 1, and 0 means unassigned.

    Attributes
    ----------
    labels
        The cluster of each item, by identifier, in the order of the input.
    method
        The name of the method that made it.
    details
        More about each item, such as its confidence: further columns of `to_frame`.
    memberships
        For soft methods, each item's share in each cluster.
    parameters
        The options used, those chosen automatically, and figures of the fit.
    names
        For labels that came as text, the text of each cluster number.
    """

    labels: pd.Series
    method: str = "given"
    details: pd.DataFrame = field(default_factory=pd.DataFrame)
    memberships: pd.DataFrame | None = None
    parameters: Mapping[str, Any] = field(default_factory=dict)
    names: Mapping[int, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.labels.dtype.kind not in "iu" or (self.labels.to_numpy() < 0).any():
            raise GeneweftError("Cluster labels must be whole numbers: 0 for unassigned, or from 1 up.")
        object.__setattr__(self, "labels", self.labels.astype(np.int64).rename("cluster"))

    @property
    def ids(self) -> pd.Index:
        return self.labels.index

    @property
    def sizes(self) -> pd.Series:
        """The number of members of each cluster."""
        return self.labels[self.labels > 0].value_counts().sort_index().rename("size")

    @property
    def n_clusters(self) -> int:
        return len(self.sizes)

    @property
    def fingerprint(self) -> str:
        """The same for the same members of the same cluster numbers, in any order and from any file."""
        assigned = self.labels[self.labels > 0]
        lines = sorted(
            f"{name}\t{label}" for name, label in zip(assigned.index.tolist(), assigned.tolist(), strict=True)
        )
        return hashlib.sha256("\n".join(lines).encode()).hexdigest()[:16]

    def members(self, cluster: int) -> pd.Index:
        return self.ids[self.labels.to_numpy() == cluster]

    def labels_for(self, ids: pd.Index) -> np.ndarray:
        """The cluster of each of `ids`, matched by name; 0 for those that this partition lacks."""
        positions = find_ids(ids, self.ids, "the clusters")
        if (positions < 0).all():
            raise GeneweftError(
                f"The clusters ({some_of(self.ids[:3])}, ...) share no identifier with the data "
                f"({some_of(ids[:3])}, ...). Are these clusters of the other axis?"
            )
        return np.append(self.labels.to_numpy(), 0)[positions]

    def to_frame(self) -> pd.DataFrame:
        """The columns `id` and `cluster`, then the details."""
        frame = pd.DataFrame({"id": self.ids, "cluster": self.labels.to_numpy()})
        return pd.concat([frame, self.details.reset_index(drop=True)], axis=1)

    def __repr__(self) -> str:
        how = "" if self.method.replace("_", "") == type(self).__name__.lower() else f" ({self.method})"
        return (
            f"{type(self).__name__}{how}: {counted(len(self.labels), 'item')} in "
            f"{counted(self.n_clusters, 'cluster')}, {(self.labels == 0).sum():,} unassigned\n"
            f"  sizes: {some_of(self.sizes, 12)}"
        )


def numbered_by_size(groups: np.ndarray) -> np.ndarray:
    """Cluster numbers for group codes: 1 for the largest, ties by first row, and 0 for negative codes."""
    labels = np.zeros(len(groups), dtype=np.int64)
    assigned = groups >= 0
    _, first, codes, sizes = np.unique(
        groups[assigned], return_index=True, return_inverse=True, return_counts=True
    )
    labels[assigned] = np.argsort(np.lexsort([first, -sizes]))[codes] + 1
    return labels


def as_partition(clusters: Clusters) -> Partition:
    """Accept a Partition or labels by identifier.

    Whole numbers stay as they are, with 0, negative and missing ones unassigned. Other labels are
    numbered in sorted order, and kept in `names`. A bare array or list, as scikit-learn gives, goes with the
    rows by position, and counts from 0 if it holds one.
    """
    if isinstance(clusters, Partition):
        return clusters
    if not isinstance(clusters, pd.Series | Mapping | np.ndarray | list) or getattr(clusters, "ndim", 1) > 1:
        raise GeneweftError(
            f"Expected a Partition or a Series of labels by identifier, not a {type(clusters).__name__}."
            + (" Cut the tree first." if hasattr(clusters, "cut") else "")
        )
    bare = isinstance(clusters, np.ndarray | list)
    labels = pd.Series(clusters).astype(object)
    labels = labels.rename_axis(BY_POSITION) if bare else labels
    labels = labels.where(labels.notna() & (labels.astype(str) != ""))
    numbers = pd.Series(as_numbers(labels.astype(str)), labels.index)
    if (numbers[labels.notna()] % 1 == 0).all() and not (numbers.abs() > 2**31).any():
        if bare and (numbers == 0).any():
            numbers += 1
        return Partition(numbers.fillna(0).clip(lower=0).astype(np.int64))
    text = labels.astype(str).where(labels.notna())
    names = pd.Index(text.dropna().unique())
    names = names[id_order(names)]
    return Partition(pd.Series(names.get_indexer(text) + 1, labels.index), names=dict(enumerate(names, 1)))
