"""Cut genes into modules, gather those into patterns, and see how well they come back."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from ...clustering.partitions.hartigan.starts import squared_distances
from ...distance.agglomeration.dispatch import merge_space
from ...distance.centroids import cluster_sums
from ...distance.spaces import space_of
from ...distance.transforms import unit_rows
from ...model.tree import Tree
from ...runtime.parallel import run_tasks
from ...runtime.seeds import random_stream
from ...validation.recovery import Tally
from .spheres import settle

_MOST_IN_TREE = 15_000
_MODULES_PER_ROOT = 1.25
_ISLAND_GAP = 5.5  # in standard deviations; slices of a continuum lie about 3 apart
_MOST_TO_MEASURE = 200
_STEPS = 10
_MOST_PATTERNS = 8
_PATTERN_CORRELATION = 0.8


class Genes(NamedTuple):
    points: np.ndarray
    shapes: np.ndarray  # centred rows of unit length
    core: np.ndarray  # the rows that trees are built on
    most_modules: int
    seed: int

    @classmethod
    def of(cls, points: np.ndarray, shapes: np.ndarray, seed: int) -> "Genes":
        core = np.sort(random_stream(seed, 0).permutation(len(points))[:_MOST_IN_TREE])
        return cls(points, shapes, core, round(_MODULES_PER_ROOT * np.sqrt(len(core))), seed)


def find_modules(genes: Genes, rows: np.ndarray) -> np.ndarray:
    """Fit modules to some rows, and give the likeliest one of every gene. Labels from 0 may have gaps."""
    tree = _ward_tree(genes.points[rows])
    branches = _cut(tree, genes.shapes, rows, min(genes.most_modules, len(rows)))
    return settle(genes.points, rows, branches, _STEPS)


def _ward_tree(points: np.ndarray) -> Tree:
    ids = pd.RangeIndex(len(points))
    if len(points) == 1:
        return Tree(np.empty((0, 4)), ids)
    merges = merge_space(space_of(points, "euclidean"), "ward")
    return Tree.from_merges(merges.children(), merges.heights, ids, "euclidean", "ward")


def _cut(tree: Tree, shapes: np.ndarray, rows: np.ndarray, n_branches: int) -> np.ndarray:
    """Cut into branches, but leave whole each island: genes of one shape, well apart from all others."""
    labels = tree.cut(n_branches).labels.to_numpy() - 1
    of_all = np.full(len(shapes), n_branches)  # a spare label saves copying the rows, which may be wide
    of_all[rows] = labels
    sums, sizes = cluster_sums(shapes, of_all)[0][:n_branches], np.bincount(labels)
    joined = _join_like_siblings(tree, labels, sums.copy())
    sums, sizes = cluster_sums(sums, joined)[0], np.bincount(joined, sizes)
    gaps = squared_distances(sums / sizes[:, None])
    np.fill_diagonal(gaps, np.inf)
    room = gaps.min(axis=1) / _ISLAND_GAP**2
    is_island = (room >= _scatter(sums, sizes)) & (np.bincount(joined) > 1)
    for island in np.flatnonzero(is_island):
        is_island[island] = room[island] >= _widest_scatter(shapes, rows[joined[labels] == island])
    modules = np.where(is_island[joined], joined, n_branches + np.arange(n_branches))
    return np.unique(modules, return_inverse=True)[1][labels]


def _join_like_siblings(tree: Tree, labels: np.ndarray, sums: np.ndarray) -> np.ndarray:
    """A code for each branch, shared by those that form a subtree of one shape."""
    n_leaves, n_branches = len(labels), len(sums)
    whole = np.ones(2 * n_leaves - 1, dtype=bool)
    joined = np.arange(n_branches)
    for merge in range(n_leaves - n_branches, n_leaves - 1):
        children = tree.children[merge]
        left, right = joined[labels[tree.order[tree.starts[children]]]]
        whole[n_leaves + merge] = whole[children].all() and _one_shape(
            sums[left], sums[right], *tree.sizes[children]
        )
        if whole[n_leaves + merge]:
            sums[left] += sums[right]
            joined[joined == right] = left
    return np.unique(joined, return_inverse=True)[1]


def _one_shape(left_sum: np.ndarray, right_sum: np.ndarray, n_left: int, n_right: int) -> bool:
    """Whether parting two sets of unit rows gains no more than the best split of mere scatter would."""
    n_genes, freedom = n_left + n_right, len(left_sum) - 2
    coherence = np.square((left_sum + right_sum) / n_genes).sum()
    if coherence > 1 - 1e-9 or freedom < 2:
        return bool(coherence > 0.9)
    gain = n_left * n_right / n_genes * np.square(left_sum / n_left - right_sum / n_right).sum()
    bound = _scatter(left_sum + right_sum, n_genes) * _top_eigenvalue_of_noise(n_genes, freedom)
    return bool(coherence > 0.25 and gain <= bound)


def _top_eigenvalue_of_noise(n_genes: int, freedom: int) -> float:
    """That of sums of products, at unit variance (Marchenko and Pastur). It bounds the gain of any split."""
    return float((np.sqrt(n_genes - 1) + np.sqrt(freedom)) ** 2)


def _widest_scatter(shapes: np.ndarray, rows: np.ndarray) -> float:
    """The variance of some rows in their widest direction, without what chance adds to it."""
    some = shapes[rows[:: 1 + len(rows) // _MOST_TO_MEASURE]]
    widest = np.linalg.norm(some - some.mean(axis=0), 2) ** 2
    return float(widest / _top_eigenvalue_of_noise(len(some), max(shapes.shape[1] - 2, 1)))


def _scatter(sums: np.ndarray, sizes: np.ndarray | int) -> np.ndarray:
    """The variance in each direction of centred unit rows, from their sum. Two directions are fixed."""
    squares = sizes - np.square(sums).sum(axis=-1) / sizes
    return squares / np.maximum(sizes - 1, 1) / max(sums.shape[-1] - 2, 1)


def gather_patterns(shapes: np.ndarray, found: np.ndarray, min_size: int) -> tuple[np.ndarray, np.ndarray]:
    """Labels from 1 with like modules side by side, or 0 in too small a module; and each module's pattern.

    The patterns are the fewest with which the modules correlate well, on average over genes.
    """
    _, codes, sizes = np.unique(found, return_inverse=True, return_counts=True)
    numbers, large = np.zeros(len(sizes), dtype=np.int64), sizes >= min_size
    if not large.any():
        return numbers[codes], numbers[large]
    profiles, sizes = unit_rows(cluster_sums(shapes, codes)[0][large]), sizes[large]
    tree = _ward_tree(profiles)
    for n_patterns in range(1, min(_MOST_PATTERNS, len(profiles)) + 1):
        patterns = tree.cut(n_patterns).labels.to_numpy()
        sums = cluster_sums(profiles * sizes[:, None], patterns - 1)[0]
        if np.linalg.norm(sums, axis=1).sum() >= _PATTERN_CORRELATION * sizes.sum():
            break
    numbers[large] = tree.starts[: len(sizes)] + 1
    return numbers[codes], patterns[tree.order]


def recovery(genes: Genes, labels: np.ndarray, n_draws: int) -> Tally:
    """How the modules, numbered from 1, come back when they are sought in random halves of the genes."""
    return Tally.of(labels, run_tasks(_redraw, genes, range(n_draws), "Testing the modules"))


def _redraw(genes: Genes, draw: int) -> np.ndarray:
    half = random_stream(genes.seed, 1, draw).permutation(genes.core)[: (len(genes.core) + 1) // 2]
    return find_modules(genes, np.sort(half)) + 1
