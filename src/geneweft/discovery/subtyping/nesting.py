"""Groups within groups: a coarser and finer levels around the default one, each split with its own test."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from ...runtime.parallel import on_threads
from ...stats.corrections import benjamini_hochberg
from .centroids import Centroids
from .cloud import Cloud, drawn_evenly
from .division import Division, divide
from .groupings import indicators, renumbered, silhouette, tree_cuts, unit
from .one_group import FEWEST_SAMPLES, LEVEL, Verdict

MOST_LEVELS = 3
_MOST_CELLS = 10_000_000
_TESTED_PER_LEVEL, _FEWEST_TESTED = 3000, 100  # samples: in all groups together, and in each


class Nesting(NamedTuple):
    """`levels` and `tests` are levels x samples, coarsest first: each sample's group, from 0, and the p-value
    of the test for one group in the group above it."""

    levels: np.ndarray
    tests: np.ndarray
    default: int
    verdict: Verdict
    confidence: np.ndarray
    by_count: pd.DataFrame


def nest(
    profiles: np.ndarray, late: np.ndarray, n_clusters: int | None, n_levels: int, n_draws: int, seed: int
) -> Nesting:
    """One odd sample can outweigh the groups among all others, so `late` ones only join the nearest."""
    if not late.any() or (~late).sum() < max(FEWEST_SAMPLES, n_clusters or 0):
        return _nest(profiles, n_clusters, n_levels, n_draws, seed)
    found = _nest(early := profiles[~late], n_clusters, n_levels, n_draws, seed)
    first = np.unique(found.levels[-1], return_index=True)[1]
    lineage, top = np.pad(found.levels[:, first], [(1, 0), (0, 0)]), np.zeros(late.sum(), dtype=np.int64)
    like = (~late).cumsum() - 1
    like[late] = first[Centroids.of(early, found.levels[-1]).descend(lineage, top, profiles[late])[-1]]
    confidence = np.where(late, np.nan, found.confidence[like])
    return found._replace(levels=found.levels[:, like], tests=found.tests[:, like], confidence=confidence)


def _nest(profiles: np.ndarray, n_clusters: int | None, n_levels: int, n_draws: int, seed: int) -> Nesting:
    cloud = Cloud(profiles, seed)
    verdict = cloud.verdict()
    if n_clusters == 1:
        division = Division.whole(len(profiles))
    else:
        division = divide(cloud, n_draws, n_clusters, lumpy=n_clusters is not None or verdict.has_groups)
    levels, tests, default = [division.labels], [np.full(len(profiles), verdict.p)], 0
    if n_clusters is None and n_levels > 1 and division.labels.any():
        families = (
            _families(profiles, division.labels)
            if division.coarser is None
            else division.coarser[division.labels]
        )
        if families.any():
            levels, default = [families, *levels], 1
            tests.append(_tested(profiles, families, _is_split(families, division.labels), seed)[families])
        fresh = np.ones(division.labels.max() + 1, dtype=bool)
        while len(levels) < n_levels:
            p = _tested(profiles, levels[-1], fresh, seed)
            # Within a group, fewer draws do.
            finer = _finer(profiles, levels[-1], benjamini_hochberg(p) <= LEVEL, (n_draws + 1) // 2, seed)
            if not (split := _is_split(levels[-1], finer)).any():
                break
            tests.append(p[levels[-1]])
            fresh = np.bincount(finer, split[levels[-1]]) > 0
            levels.append(finer)
    return Nesting(
        np.array(levels), np.array(tests), default, verdict, division.confidence, division.by_count
    )


def _is_split(coarse: np.ndarray, fine: np.ndarray) -> np.ndarray:
    return np.bincount(coarse[np.unique(fine, return_index=True)[1]]) > 1


def _tested(profiles: np.ndarray, labels: np.ndarray, wanted: np.ndarray, seed: int) -> np.ndarray:
    most = max(_TESTED_PER_LEVEL // len(wanted), _FEWEST_TESTED)

    def test(group: int) -> float:
        if not wanted[group]:
            return np.nan
        members = np.flatnonzero(labels == group)
        return Cloud(profiles[members[drawn_evenly(len(members), seed, most)]], seed).verdict().p

    return np.array(on_threads(test, range(len(wanted))))


def _finer(
    profiles: np.ndarray, labels: np.ndarray, lumpy: np.ndarray, n_draws: int, seed: int
) -> np.ndarray:
    """Each lumpy group is divided on the genes that vary within it."""
    groups, parts = np.flatnonzero(lumpy), np.zeros(len(labels), dtype=np.int64)
    divisions = on_threads(lambda group: divide(Cloud(profiles[labels == group], seed), n_draws), groups)
    for group, division in zip(groups, divisions, strict=True):
        sizes = np.bincount(division.labels)
        if sizes.min() > 1 and sizes.max() > 2:  # one sample is no subtype, nor are mere pairs
            parts[labels == group] = division.labels
    return renumbered(labels * len(labels) + parts)


def _families(profiles: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The groups gathered into at most two thirds as many, where the silhouette has a high peak; else all 0.

    Among groups that are all equally far apart, it only rises with their number.
    """
    whole, count = np.zeros_like(labels), labels.max() + 1
    if count < 3:
        return whole
    points = unit(profiles[:, :: 1 + profiles.size // _MOST_CELLS])
    means = Centroids.of(points, labels).means
    sizes, similarity = np.bincount(labels), points @ means.T
    cuts = tree_cuts(1 - means @ means.T, count)[1:]
    widths = np.array([silhouette(similarity, indicators(cut) * sizes[:, None], cut[labels]) for cut in cuts])
    peaks = np.flatnonzero(widths[:-1] > np.maximum(widths[1:], widths[-1] / 2))
    peaks = peaks[peaks + 2 <= 2 * count / 3]
    return cuts[peaks[widths[peaks].argmax()]][labels] if len(peaks) else whole
