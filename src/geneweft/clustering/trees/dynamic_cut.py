"""The adaptive tree cut (dynamic hybrid)."""

import math
from dataclasses import dataclass, field
from typing import get_args

import numpy as np

from ...distance.metrics import DIFFERENCES, Metric
from ...model.expression import Data
from ...model.identifiers import require_ids
from ...model.pairwise import Distances
from ...model.partition import Partition
from ...model.tree import Tree
from ...runtime.blas import serial_blas
from ...runtime.errors import GeneweftError, check_count, counted
from ...runtime.parallel import on_threads, spans
from ..items import Items, items_of

_SCATTER_SHARES = (0.64, 0.73, 0.82, 0.91, 0.95)
_FLOOR_SHARE = 0.05
_CEILING_SHARE = 0.99


def adaptive_cut(
    tree: Tree, data: Data | Distances, *, min_size: int = 20, deep_split: int = 1, attach: bool = True
) -> Partition:
    """Cut each branch at its own height, and leave loose rows unassigned (cluster 0).

    A branch is a cluster if it is large enough, its first joiners are close together, and there is a gap
    between them and the height at which it meets the rest. Distances are computed as needed, in the tree's
    metric and on the columns that both rows have, so that memory stays linear in the rows.

    Parameters
    ----------
    min_size
        The fewest members of a cluster.
    deep_split
        How finely the adaptive cut splits, from 0 (few large clusters) to 4 (many small ones).
    attach
        Let the rows that the adaptive cut leaves over join the nearest cluster on their branch, as in R. Few
        then stay unassigned.

    References
    ----------
    Langfelder, Zhang and Horvath (2008), Bioinformatics 24:719.
    """
    check_count("min_size", min_size, least=2)
    check_count("deep_split", deep_split, least=0, most=len(_SCATTER_SHARES) - 1)
    if tree.metric not in get_args(Metric) and not isinstance(data, Distances):
        raise GeneweftError("The tree does not say which metric made it; give its distances instead of data.")
    items = items_of(data, tree.metric)
    if len(items.ids) != len(tree.ids):
        raise GeneweftError(
            f"The tree has {len(tree.ids):,} leaves, and the data {counted(len(items.ids), 'row')}."
        )
    leaves = np.argsort(items.rows)[require_ids(tree.ids, items.ids, "the data")]
    with serial_blas():
        cutter = _Cutter(tree, items, min_size, _SCATTER_SHARES[deep_split])
        groups = cutter.cut(leaves, attach)
    options = {"metric": tree.metric, "linkage": tree.method, "min_size": min_size, "deep_split": deep_split}
    parameters = options | {"attach": attach, "ceiling": cutter.ceiling}
    return Partition(items.numbered(groups), "adaptive", parameters=parameters)


@dataclass(eq=False)
class _Branch:
    """Either unsplit, with its `members` in the order in which they joined, or a fork over `tips`."""

    size: int
    members: list[int] = field(default_factory=list)
    tips: list["_Branch"] = field(default_factory=list)
    born: int = 0  # the node of its first merge
    bunches: list["_Branch"] = field(default_factory=list)  # parts that were absorbed only for being small
    scatter: tuple[int, float] = (0, 0.0)  # with the size of the core that it was computed for
    meets_at: float | None = None

    def units(self) -> list[list[int]]:
        """The members in groups that move together. Where bunches nest, the younger one counts, as in R."""
        unit_of = {member: -member - 1 for member in self.members}
        for bunch in sorted(self.bunches, key=lambda one: one.born):
            unit_of.update(dict.fromkeys(bunch.members, bunch.born))
        units: dict[int, list[int]] = {}
        for member, unit in unit_of.items():
            units.setdefault(unit, []).append(member)
        return list(units.values())


class _Cutter:
    def __init__(self, tree: Tree, items: Items, min_size: int, scatter_share: float) -> None:
        self.tree, self.space, self.min_size = tree, items.space, min_size
        # Ward's heights on a correlation are in units of the chord, sqrt(2 (1 - r)).
        self.chords = tree.method == "ward" and tree.metric not in (*DIFFERENCES, "given")
        heights = np.sort(tree.monotone_heights)
        self.floor = float(heights[max(1, round(_FLOOR_SHARE * len(heights))) - 1])
        span = _CEILING_SHARE * float(heights[-1] - self.floor)
        self.ceiling, self.most_scatter = self.floor + span, self.floor + scatter_share * span
        self.least_gap = 0.75 * (1 - scatter_share) * span
        # Units that a fork absorbed, each with the fork's tips at the time.
        self.leftovers: list[tuple[list[int], list[_Branch]]] = []

    def cut(self, leaves: np.ndarray, attach: bool) -> np.ndarray:
        """A group code for each item of the space, or -1. `leaves` are the items of the tree's leaves."""
        tips = [tip for branch in self._climb(leaves) for tip in branch.tips or [branch]]
        clusters = [tip for tip in tips if self._is_cluster(tip)]
        groups = np.full(len(leaves), -1)
        for code, cluster in enumerate(clusters):
            groups[cluster.members] = code
        if attach and self.leftovers:
            self._attach(groups, clusters)
        return groups

    def _climb(self, leaves: np.ndarray) -> list[_Branch]:
        """Replay the merges below the ceiling, and give the branches that are left."""
        n = len(leaves)
        branches = {leaf: _Branch(1, [item]) for leaf, item in enumerate(leaves.tolist())}
        heights, pairs = self.tree.monotone_heights.tolist(), np.sort(self.tree.children, axis=1).tolist()
        for node, (height, pair) in enumerate(zip(heights, pairs, strict=True), start=n):
            if height <= self.ceiling:
                small, large = sorted((branches.pop(child) for child in pair), key=lambda one: one.size)
                if large.size == 1:
                    branches[node] = _Branch(2, sorted(small.members + large.members), born=node)
                else:
                    branches[node] = self._join(small, large, height)
        return list(branches.values())

    def _join(self, small: _Branch, large: _Branch, height: float) -> _Branch:
        for weak, other in ((small, large), (large, small)):
            if weak.tips:
                continue
            loose = weak.size > 1 and self._is_loose(weak, height)
            if loose or weak.size < self.min_size or height < self.floor:
                if weak.size > 1 and not loose:
                    weak.bunches.append(_Branch(weak.size, weak.members, born=weak.born))
                other.size += weak.size
                if other.tips:
                    self.leftovers += [(unit, other.tips) for unit in weak.units()]
                else:
                    other.members += weak.members
                    other.bunches += weak.bunches
                return other
        small.meets_at = large.meets_at = height
        return _Branch(small.size + large.size, tips=(small.tips or [small]) + (large.tips or [large]))

    def _is_loose(self, branch: _Branch, height: float) -> bool:
        scatter = self._scatter(branch)
        return scatter > self.most_scatter or height - scatter < self.least_gap

    def _is_cluster(self, tip: _Branch) -> bool:
        if tip.size < self.min_size:
            return False
        height, scatter = self.ceiling if tip.meets_at is None else tip.meets_at, self._scatter(tip)
        return scatter < self.most_scatter and height - scatter > self.least_gap

    def _scatter(self, branch: _Branch) -> float:
        """The mean distance within the core, the branch's first joiners."""
        base = self.min_size / 2 + 1
        size = int(base + math.sqrt(branch.size - base)) if branch.size > base else branch.size
        if size != branch.scatter[0]:
            core = np.array(branch.members[:size])
            branch.scatter = size, float(self._distances(core, core).sum() / (size * (size - 1)))
        return branch.scatter[1]

    def _attach(self, groups: np.ndarray, clusters: list[_Branch]) -> None:
        """Give each leftover unit the cluster on its fork that is nearest on average, if near enough."""
        sizes = np.array([len(unit) for unit, _ in self.leftovers])
        strays = np.concatenate([unit for unit, _ in self.leftovers])
        starts, owners = np.cumsum(sizes) - sizes, np.repeat(np.arange(len(sizes)), sizes)
        units_under: dict[int, list[int]] = {}
        forks = {id(tips): tips for _, tips in self.leftovers}
        for unit, (_, tips) in enumerate(self.leftovers):
            units_under.setdefault(id(tips), []).append(unit)
        eligible: dict[_Branch, list[int]] = {}
        for fork, units in units_under.items():
            for tip in forks[fork]:
                eligible.setdefault(tip, []).extend(units)
        least, nearest = np.full(len(sizes), np.inf), np.full(len(sizes), -1)
        for code, cluster in enumerate(clusters):
            if cluster in eligible:
                chosen = np.zeros(len(sizes), dtype=bool)
                chosen[eligible[cluster]] = True
                means = np.full(len(strays), np.inf)
                means[chosen[owners]] = self._mean_distances(
                    strays[chosen[owners]], np.array(cluster.members)
                )
                means = np.add.reduceat(means, starts) / sizes
                nearest[means < least], least = code, np.minimum(means, least)
        for code in np.unique(nearest[(least >= self.ceiling) & (nearest >= 0)]):
            members = np.array(clusters[code].members)
            widest = self._mean_distances(members, members).max() * len(members) / (len(members) - 1)
            nearest[(nearest == code) & (least >= max(widest, self.ceiling))] = -1
        groups[strays] = nearest[owners]

    def _mean_distances(self, rows: np.ndarray, members: np.ndarray) -> np.ndarray:
        def sums(band: slice) -> np.ndarray:
            parts = [
                self._distances(rows[band], members[part]).sum(axis=1) for part in spans(len(members), 512)
            ]
            return np.sum(parts, axis=0)

        return np.concatenate(on_threads(sums, spans(len(rows), 512))) / len(members)

    def _distances(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        block = self.space.filled_block(rows, columns)
        return np.sqrt(2 * block) if self.chords else block
