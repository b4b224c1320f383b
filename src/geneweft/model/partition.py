"""Items in numbered clusters."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd

from ..runtime.errors import GeneweftError, counted, some_of, warn
from .cells import as_numbers
from .identifiers import BY_POSITION, find_ids, id_order
from .section import Section, with_ids

# A Partition, or a Series or mapping of labels by identifier: see `as_partition`.
Clusters = Any

_NOUNS = {"gene_modules": "module", "response_patterns": "pattern"}
_METHODS = {
    "hierarchical": ("cutting the tree", ""),
    "adaptive": ("the dynamic hybrid cut of the tree", "Langfelder et al. 2008, Bioinformatics 24:719"),
    "kmeans": ("k-means (Hartigan's algorithm)", ""),
    "kmedoids": ("k-medoids", ""),
    "som": ("a self-organising map", "Tamayo et al. 1999, PNAS 96:2907"),
    "cast": ("CAST", "Ben-Dor et al. 1999, J Comput Biol 6:281"),
    "fuzzy": ("fuzzy c-means", ""),
    "mixture": ("a Gaussian mixture", ""),
    "random": ("random assignment, as a control", ""),
}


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
        The name of each cluster number, where there is one: the text that it came as, or what it is like.
    noun, count_reason
        Where known: what the items are, as in "sample"; and how the number of clusters was settled.
    """

    labels: pd.Series
    method: str = "given"
    details: pd.DataFrame = field(default_factory=pd.DataFrame)
    memberships: pd.DataFrame | None = None
    parameters: Mapping[str, Any] = field(default_factory=dict)
    names: Mapping[int, str] = field(default_factory=dict)
    noun: str = field(default="", kw_only=True)
    count_reason: str = field(default="", kw_only=True)

    def __post_init__(self) -> None:
        if self.labels.dtype.kind not in "iu" or (self.labels.to_numpy() < 0).any():
            raise GeneweftError("Cluster labels must be whole numbers: 0 for unassigned, or from 1 up.")
        object.__setattr__(self, "labels", self.labels.astype(np.int64).rename("cluster"))

    @property
    def axis(self) -> str:  # type: ignore[override]
        return "samples" if self.noun == "sample" else "genes"

    @property
    def kind(self) -> str:  # type: ignore[override]
        return f"{self.axis[:-1]}_clusters"

    @property
    def cluster_noun(self) -> str:
        """What one of the clusters is called, as in "module"."""
        return _NOUNS.get(self.method, "cluster")

    @property
    def ids(self) -> pd.Index:
        return self.labels.index

    @cached_property
    def sizes(self) -> pd.Series:
        """The number of members of each cluster."""
        return self.labels[self.labels > 0].value_counts().sort_index().rename("size")

    @property
    def n_clusters(self) -> int:
        return len(self.sizes)

    @property
    def patterns(self) -> "Partition | None":
        """The same items by broad pattern, if the clusters are gathered into patterns."""
        if "pattern" not in self.details:
            return None
        numbers = np.nan_to_num(as_numbers(self.details["pattern"])).clip(0).astype(np.int64)
        return Partition(pd.Series(numbers, self.ids), "patterns")

    @cached_property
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

    def tables(self) -> dict[str, pd.DataFrame]:
        tables = {f"{self.axis[:-1]}_clusters": self.to_frame()}
        if self.axis == "genes":
            summary = getattr(self, "table", pd.DataFrame())
            tables["cluster_summary"] = (
                summary if "cluster" in summary else with_ids(self.sizes.to_frame(), "cluster")
            )
        if self.memberships is not None:
            tables["memberships"] = with_ids(self.memberships)
        return tables

    def findings(self) -> tuple[str, ...]:
        """A method that gives clusters whatever the data makes no claim that there are any."""
        noun, sizes, n_loose = self.noun or self.axis[:-1], self.sizes, int((self.labels == 0).sum())
        if sizes.empty:
            return (f"None of the {counted(len(self.ids), noun)} is in a cluster.",)
        span = some_of(sizes) if len(sizes) <= 5 else f"{sizes.min():,} to {sizes.max():,}"
        into = f"{counted(len(sizes), 'cluster')} (of {span}{f'; {n_loose:,} are in none' * bool(n_loose)})"
        if self.method not in _METHODS:
            return (f"The {noun}s lie in {into}.",)
        if self.method == "random":
            return (f"The {noun}s were dealt at random into {into}, as a control.",)
        reason = f", {self.count_reason}" if self.count_reason else ""
        return (
            f"The {noun}s were cut into {into}{reason}. They are untested: the method would cut noise too.",
        )

    def methods_text(self) -> str:
        if self.method not in _METHODS:
            return ""
        how, source = _METHODS[self.method]
        settings = ", ".join(
            f"{name.replace('_', ' ')} {format(value, '.4g' if isinstance(value, float) else '')}"
            for name, value in self.parameters.items()
            if isinstance(value, str | int | float) and name not in ("n_clusters", "seed")
        )
        if remarks := "; ".join(filter(None, [source.partition(",")[0], settings])):
            how += f" ({remarks})"
        into = counted(self.n_clusters, "cluster") + (f", {self.count_reason}," if self.count_reason else "")
        return f"The {self.noun or self.axis[:-1]}s were divided into {into} by {how}."

    def references(self) -> tuple[str, ...]:
        return tuple(filter(None, _METHODS.get(self.method, ())[1:]))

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


def axis_named_by(ids: pd.Index, genes: pd.Index, samples: pd.Index) -> Literal["genes", "samples"]:
    """The axis of which some identifiers name the greater share."""
    names = ids.astype(str).str.lower()
    of_genes, of_samples = (side.astype(str).str.lower().isin(names).mean() for side in (genes, samples))
    # Row numbers may name all samples by chance, and then name more genes than that.
    is_chance = of_genes * len(genes) > of_samples * len(samples)
    return "samples" if of_samples > of_genes and not is_chance else "genes"


def as_partition(clusters: Clusters) -> Partition:
    """Accept a Partition or labels by identifier.

    Whole numbers stay as they are, with 0, negative and missing ones unassigned. Other labels are
    numbered in sorted order, and kept in `names`. A bare array or list goes with the
    rows by position; 0 is a cluster there only beside negative labels, which then mark the unassigned.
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
        if bare and (numbers == 0).any() and (numbers < 0).any():
            numbers += 1
        elif bare and (n_zeros := int((numbers == 0).sum())):
            warn(
                f"The label 0 ({counted(n_zeros, 'row')}) means unassigned. If it is a cluster like the "
                "others, as in scikit-learn, add 1 to the labels."
            )
        return Partition(numbers.fillna(0).clip(lower=0).astype(np.int64))
    text = labels.astype(str).where(labels.notna())
    names = pd.Index(text.dropna().unique())
    names = names[id_order(names)]
    return Partition(pd.Series(names.get_indexer(text) + 1, labels.index), names=dict(enumerate(names, 1)))
