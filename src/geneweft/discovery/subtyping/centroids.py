"""Place samples by their correlation with the groups' mean profiles."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from .groupings import indicators, unit

_TELLING_GENES = 1000


class Signature(NamedTuple):
    """How some groups differ, in the genes that tell them apart best."""

    genes: np.ndarray
    centre: np.ndarray
    spreads: np.ndarray
    patterns: np.ndarray  # groups x genes, of length 1

    def scaled(self, profiles: np.ndarray) -> np.ndarray:
        """Samples x its genes, of length 1. A missing value says nothing."""
        points = profiles.take(self.genes, axis=1) - self.centre
        points /= self.spreads
        points[np.isnan(points)] = 0
        return unit(points)

    def correlations(self, profiles: np.ndarray) -> np.ndarray:
        return self.scaled(profiles) @ self.patterns.T


class Centroids(NamedTuple):
    """Groups x genes; the groups' sizes; and each gene's standard deviation within them."""

    means: np.ndarray
    sizes: np.ndarray
    spreads: np.ndarray

    @classmethod
    def of(cls, profiles: np.ndarray, labels: np.ndarray) -> "Centroids":
        """The spreads are drawn towards the usual one, so that a gene at its floor does not lead."""
        sizes = np.bincount(labels)
        means = indicators(labels).T @ profiles / sizes[:, None].astype(np.float32)
        squares = np.einsum("ij,ij->j", profiles, profiles) - sizes @ np.square(means)
        variances = np.maximum(squares, 0) / max(len(labels) - len(sizes), 1)
        return cls(means, sizes, np.sqrt(variances + max(np.median(variances), 1e-6)).astype(np.float32))

    def gathered(self, groups: np.ndarray) -> "Centroids":
        """Those of larger groups, given the one that each of these is in; -1 leaves it out."""
        weights = (groups == np.arange(groups.max() + 1)[:, None]) * self.sizes
        sizes = weights.sum(axis=1)
        return Centroids((weights @ self.means / sizes[:, None]).astype(np.float32), sizes, self.spreads)

    def signature(self, measured: np.ndarray | None = None) -> Signature:
        """Each group chooses equally many genes. Their midpoint is the centre, whatever their sizes."""
        genes = np.arange(len(self.spreads)) if measured is None else np.flatnonzero(measured)
        centre = self.means.mean(axis=0)
        patterns = ((self.means - centre) / self.spreads)[:, genes]
        places = np.argsort(np.argsort(-np.abs(patterns), kind="stable"), kind="stable").min(axis=0)
        chosen = np.sort(np.argsort(places, kind="stable")[:_TELLING_GENES])
        return Signature(
            genes[chosen], centre[genes[chosen]], self.spreads[genes[chosen]], unit(patterns[:, chosen])
        )

    def descend(
        self,
        lineage: np.ndarray,
        labels: np.ndarray,
        profiles: np.ndarray,
        measured: np.ndarray | None = None,
    ) -> np.ndarray:
        """Level by level, each sample joins the nearest part of its group.

        `lineage` is levels x these groups, and `labels` are of its first level. A label not in it stays.
        """
        levels = np.tile(labels, (len(lineage), 1))
        for level, (above, clusters) in enumerate(pairwise(lineage), 1):
            for parent in np.intersect1d(above, levels[level - 1]):
                parts, members = np.unique(clusters[above == parent]), levels[level - 1] == parent
                levels[level, members] = parts[0]
                if len(parts) > 1:
                    within = self.gathered(np.where(above == parent, np.searchsorted(parts, clusters), -1))
                    correlations = within.signature(measured).correlations(profiles[members])
                    levels[level, members] = parts[correlations.argmax(axis=1)]
        return levels
