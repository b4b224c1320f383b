"""Groups within groups: a coarser and finer levels around the default one, each split with its own test."""

from typing import NamedTuple

import numpy as np

from ...runtime.parallel import on_threads
from ...stats.corrections import benjamini_hochberg
from .centroids import Centroids
from .cloud import Cloud
from .division import Division, divide
from .groupings import indicators, renumbered, tree_cuts, unit
from .one_group import Verdict

_MOST_LEVELS = 3
_FDR = 0.05


class Nesting(NamedTuple):
    """For each level, coarsest first: the labels from 0, and for each sample the p-value of the test for one
    group in the group above it."""

    levels: list[np.ndarray]
    tests: list[np.ndarray]
    default: int
    verdict: Verdict
    division: Division


def nest(profiles: np.ndarray, n_clusters: int | None, n_draws: int, seed: int) -> Nesting:
    cloud = Cloud(profiles, seed)
    if n_clusters == 1:
        division = Division.whole(len(profiles))
    else:
        division = divide(
            cloud, n_draws, n_clusters, lumpy=n_clusters is not None or cloud.verdict.has_groups
        )
    levels, tests, default = [division.labels], [np.full(len(profiles), cloud.verdict.p)], 0
    if n_clusters is None and division.labels.any():
        families = (
            _families(profiles, division.labels)
            if division.coarser is None
            else renumbered(division.coarser[division.labels])
        )
        if families.any():
            levels, default = [families, *levels], 1
            tests.append(_tested(profiles, families, _is_split(families, division.labels), seed)[families])
        fresh = np.ones(division.labels.max() + 1, dtype=bool)
        while len(levels) < _MOST_LEVELS:
            p = _tested(profiles, levels[-1], fresh, seed)
            # Within a group, fewer draws do.
            finer = _finer(profiles, levels[-1], benjamini_hochberg(p) <= _FDR, (n_draws + 1) // 2, seed)
            if not (split := _is_split(levels[-1], finer)).any():
                break
            tests.append(p[levels[-1]])
            fresh = np.bincount(finer, split[levels[-1]]) > 0
            levels.append(finer)
    return Nesting(levels, tests, default, cloud.verdict, division)


def _is_split(coarse: np.ndarray, fine: np.ndarray) -> np.ndarray:
    return np.bincount(coarse[np.unique(fine, return_index=True)[1]]) > 1


def _tested(profiles: np.ndarray, labels: np.ndarray, wanted: np.ndarray, seed: int) -> np.ndarray:
    def test(group: int) -> float:
        return Cloud(profiles[labels == group], seed).verdict.p if wanted[group] else np.nan

    return np.array(on_threads(test, range(len(wanted))))


def _finer(
    profiles: np.ndarray, labels: np.ndarray, lumpy: np.ndarray, n_draws: int, seed: int
) -> np.ndarray:
    """Each lumpy group is divided on the genes that vary within it."""
    groups, parts = np.flatnonzero(lumpy), np.zeros(len(labels), dtype=np.int64)
    divisions = on_threads(lambda group: divide(Cloud(profiles[labels == group], seed), n_draws), groups)
    for group, division in zip(groups, divisions, strict=True):
        parts[labels == group] = division.labels
    return renumbered(labels * len(labels) + parts)


def _families(profiles: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The groups gathered into fewer, where the silhouette has a peak; else all 0.

    Among groups that are all equally far apart, it only rises with their number.
    """
    whole, count = np.zeros_like(labels), labels.max() + 1
    if count < 3:
        return whole
    points = unit(profiles)
    means = Centroids.of(points, labels).means
    sizes, similarity = np.bincount(labels), points @ means.T
    cuts = tree_cuts(1 - means @ means.T, count)[1:]
    widths = np.array(
        [_silhouette(similarity, indicators(cut) * sizes[:, None], cut[labels]) for cut in cuts]
    )
    peaks = np.flatnonzero(widths[:-1] > widths[1:])
    return cuts[peaks[widths[peaks].argmax()]][labels] if len(peaks) else whole


def _silhouette(similarity: np.ndarray, weights: np.ndarray, families: np.ndarray) -> float:
    """Its mean, from each sample's mean correlation with each group, and the groups' sizes in each family."""
    sizes, rows = weights.sum(axis=0), np.arange(len(families))
    distances = 1 - similarity @ weights / sizes
    own = distances[rows, families] * sizes[families] / np.maximum(sizes[families] - 1, 1)
    distances[rows, families] = np.inf
    other = distances.min(axis=1)
    return float(np.mean((other - own) / np.maximum(np.maximum(own, other), 1e-12)))
