"""Modules of a series: the branches of a tree, settled as a mixture of spheres."""

import numpy as np
import pandas as pd

from ...clustering.partitions.hartigan.starts import squared_distances
from ...clustering.trees.agglomerative import tree_of
from ...distance.centroids import cluster_sums
from ...distance.spaces import space_of
from ...distance.transforms import unit_rows
from ...model.tree import Tree
from ...runtime.parallel import run_tasks
from ...runtime.seeds import random_stream
from ...validation.recovery import Tally
from .core_search import MIN_SIZE, Found
from .geometry import gene_points
from .halves import FEWEST_SAMPLES, half_of
from .members import renumbered
from .spheres import settle

_MOST_IN_TREE = 15_000
_MODULES_PER_ROOT = 1.25
_ISLAND_GAP = 5.5  # in standard deviations; slices of a continuum lie about 3 apart
_MOST_TO_MEASURE = 200
_ROUND = 1.1  # the most by which a ball's widest variance exceeds the mean
_STEPS = 10
_WHITENING = 0.25


def find_spheres(values: np.ndarray, subjects: np.ndarray, min_size: int, n_draws: int, seed: int) -> Found:
    """Modules of all rows, and how they come back when sought in halves of both the samples and the genes."""
    core = np.sort(random_stream(seed, 0).permutation(len(values))[:_MOST_IN_TREE])
    count = round(_MODULES_PER_ROOT * np.sqrt(len(core)))
    if min_size > MIN_SIZE:
        count = max(1, min(count, len(values) // (2 * min_size)))
    labels = _fit(values, core, count)
    labels = renumbered(labels, np.bincount(labels)[1:] >= min_size)
    if not n_draws or not labels.any() or subjects.max() < FEWEST_SAMPLES:
        return Found(labels, np.full(len(labels), np.nan), np.full(labels.max(), np.nan))
    draws = run_tasks(
        _redraw, (values, subjects, core, count, seed), range(n_draws), "Resampling the samples"
    )
    tally = Tally.of(labels, draws)
    return Found(labels, tally.confidence, tally.jaccard)


def _redraw(shared: tuple[np.ndarray, np.ndarray, np.ndarray, int, int], draw: int) -> np.ndarray:
    values, subjects, core, count, seed = shared
    half = random_stream(seed, 1, draw).permutation(core)[: (len(core) + 1) // 2]
    return _fit(values.take(half_of(subjects, seed, draw), axis=1), np.sort(half), count)


def _fit(values: np.ndarray, rows: np.ndarray, count: int) -> np.ndarray:
    """Fit modules to some rows, and give the likeliest one of every gene. Labels from 1 may have gaps."""
    points = gene_points(values, _WHITENING, with_level=True)
    branches = _cut(ward_tree(points[rows]), unit_rows(values), rows, min(count, len(rows)))
    return settle(points, rows, branches, _STEPS) + 1


def ward_tree(points: np.ndarray) -> Tree:
    ids = pd.RangeIndex(len(points))
    if len(points) == 1:
        return Tree(np.empty((0, 4)), ids)
    return tree_of(space_of(points, "euclidean"), ids.to_numpy(), ids, "ward")


def _cut(tree: Tree, shapes: np.ndarray, rows: np.ndarray, n_branches: int) -> np.ndarray:
    """Cut into branches, but leave whole each island: genes of one shape, well apart from all others."""
    labels = tree.cut(n_branches).labels.to_numpy() - 1
    of_all = np.full(len(shapes), n_branches)  # a spare label saves copying the rows, which may be wide
    of_all[rows] = labels
    sums, sizes = cluster_sums(shapes, of_all)[0][:n_branches], np.bincount(labels)
    joined = _join_like_siblings(tree, labels, sums.copy(), shapes, rows)
    sums, sizes = cluster_sums(sums, joined)[0], np.bincount(joined, sizes)
    gaps = squared_distances(sums / sizes[:, None])
    np.fill_diagonal(gaps, np.inf)
    room = gaps.min(axis=1) / _ISLAND_GAP**2
    is_island = (room >= _scatter(sums, sizes)) & (np.bincount(joined) > 1)
    for island in np.flatnonzero(is_island):
        is_island[island] = room[island] >= _widest_scatter(shapes, rows[joined[labels] == island])
    modules = np.where(is_island[joined], joined, n_branches + np.arange(n_branches))
    return np.unique(modules, return_inverse=True)[1][labels]


def _join_like_siblings(
    tree: Tree, labels: np.ndarray, sums: np.ndarray, shapes: np.ndarray, rows: np.ndarray
) -> np.ndarray:
    """A code for each branch, shared by those that form a subtree of one shape."""
    n_leaves, n_branches = len(labels), len(sums)
    subtrees, joined = np.arange(n_branches), np.arange(n_branches)
    for merge in range(n_leaves - n_branches, n_leaves - 1):
        children = tree.children[merge]
        left, right = subtrees[labels[tree.order[tree.starts[children]]]]
        alike = _one_shape(sums[left], sums[right], *tree.sizes[children])
        subtrees[subtrees == right] = left
        sums[left] += sums[right]
        inside = subtrees == left
        # Small slices of one large ball do differ, and so such a subtree is judged by its roundness.
        if alike and len(set(joined[inside])) > 2:
            members = rows[inside[labels]]
            alike = bool(_widest_scatter(shapes, members) <= _ROUND * _scatter(sums[left], len(members)))
        if alike:
            joined[inside] = left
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
