"""The order of the rows or columns on show, and the branches that join them."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from ..model.design import Design
from ..model.partition import Partition
from ..model.tree import Tree
from ..runtime.errors import GeneweftError

Order = Literal["auto", "clusters", "tree", "design", "time", "input"]
APART = -1
_CUTS_OF_A_TREE = ("hierarchical", "adaptive", "divisive")


@dataclass(frozen=True, eq=False)
class Arrangement:
    """One axis of a heat map.

    Attributes
    ----------
    order
        The input position of the item at each place.
    joins
        For each pair of neighbours, the merge of the tree that joins them, or `APART` between clusters
        that are drawn apart. The latest merge within a run of items is the root of their branch, so
        this is the whole dendrogram. None without a tree.
    """

    kind: Order
    order: np.ndarray
    joins: np.ndarray | None = None

    def only(self, is_kept: np.ndarray) -> "Arrangement":
        """Some of the items. Neighbours are joined by the latest merge between them, unless drawn apart."""
        places = np.flatnonzero(is_kept[self.order])
        if self.joins is None:
            return Arrangement(self.kind, self.order[places])
        joins = np.append(self.joins, APART)
        latest, earliest = (pick.reduceat(joins, places)[:-1] for pick in (np.maximum, np.minimum))
        return Arrangement(self.kind, self.order[places], np.where(earliest == APART, APART, latest))


def arrangements(n_items: int, tree: Tree | None, clusters: Partition | None) -> dict[str, Arrangement]:
    """Each way to arrange an axis, the best first: the tree, unless it scatters clusters found without it."""
    by_tree = None if tree is None else _by_tree(tree)
    found = [] if by_tree is None else [by_tree]
    if clusters is not None and clusters.n_clusters:
        labels = clusters.labels.to_numpy()
        if by_tree is None or not are_together(labels[by_tree.order]):
            found.insert(clusters.method in _CUTS_OF_A_TREE, _by_cluster(clusters, by_tree))
    return {way.kind: way for way in [*found, Arrangement("input", np.arange(n_items))]}


def are_together(labels: np.ndarray) -> bool:
    return len(run_starts(labels)) == len(np.unique(labels))


def by_design(design: Design) -> Arrangement | None:
    """By condition, time and block. Samples outside the time courses that names form come last."""
    places, groups = np.arange(len(design.samples)), design.groups
    if groups.max() > 0:
        return Arrangement(
            "design", np.lexsort([design.subjects * bool(design.with_role("block")), groups, groups < 0])
        )
    timed = [column for course in design.courses for column in course.columns.tolist()]
    return Arrangement("design", np.append(timed, np.setdiff1d(places, timed))) if timed else None


def choose(ways: dict[str, Arrangement], kind: Order, option: str) -> Arrangement:
    """The arrangement that the user asks for. Clusters that are whole branches keep their tree."""
    kind = "design" if kind == "time" and "design" in ways else kind
    if kind == "auto" or (kind == "clusters" and kind not in ways):
        return next(iter(ways.values()))
    if kind not in ways:
        raise GeneweftError(f"{option} must be one of auto, {', '.join(ways)} for these data, not {kind!r}.")
    return ways[kind]


def patterns_of(clusters: Partition | None) -> np.ndarray | None:
    """The broad pattern of each item, where the clusters are gathered into some."""
    if clusters is None or (patterns := clusters.patterns) is None:
        return None
    return patterns.labels.to_numpy() if 1 < patterns.n_clusters < clusters.n_clusters else None


def run_starts(labels: np.ndarray) -> np.ndarray:
    """Where each run of equal labels begins."""
    return np.flatnonzero(np.append(True, labels[1:] != labels[:-1]))


def runs(labels: np.ndarray) -> list[tuple[int, int, int]]:
    """The label, start and end of each run of equal labels."""
    starts = run_starts(labels).tolist()
    return list(zip(labels[starts].tolist(), starts, [*starts[1:], len(labels)], strict=True))


def _by_tree(tree: Tree) -> Arrangement:
    # Each merge lies between the last leaf of its left child and the first of its right.
    return Arrangement("tree", tree.order, np.argsort(tree.starts[tree.children[:, 1]]))


def _by_cluster(clusters: Partition, by_tree: Arrangement | None) -> Arrangement:
    """Patterns, then clusters, then the genes' strength or the tree's order; the unassigned come last."""
    labels, patterns = clusters.labels.to_numpy(), patterns_of(clusters)
    patterns = labels if patterns is None else patterns
    places = np.arange(len(labels)) if by_tree is None else np.argsort(by_tree.order)
    strength = clusters.details.get("strength")
    weakness = np.zeros(len(labels)) if strength is None else -strength.to_numpy(float) * (labels > 0)
    order = np.lexsort([places, np.nan_to_num(weakness), labels, patterns, labels == 0])
    if by_tree is None or by_tree.joins is None or strength is not None:
        return Arrangement("clusters", order)
    joins = np.maximum.reduceat(np.append(by_tree.joins, APART), places[order])[:-1]
    joins[(np.diff(labels[order]) != 0) | (np.diff(patterns[order]) != 0)] = APART
    return Arrangement("clusters", order, joins)
