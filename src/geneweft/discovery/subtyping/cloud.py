"""Some samples, and what is worked out about them at most once."""

from functools import cached_property

import numpy as np

from ...runtime.seeds import random_stream
from .centroids import Centroids
from .one_group import FEWEST_SAMPLES, LEVEL, Verdict, judge_one_group
from .profiles import standardised
from .shared_axes import SharedAxes, shared_axes

MOST_TESTED = 300
_TELLING_GENES = 1000


class Cloud:
    def __init__(self, profiles: np.ndarray, seed: int) -> None:
        self.profiles, self.seed = profiles, seed

    @cached_property
    def points(self) -> np.ndarray:
        return self.profiles - self.profiles.mean(axis=0)

    @cached_property
    def axes(self) -> SharedAxes:
        """Those of all genes, each with the same say."""
        return shared_axes(standardised(self.points))

    def verdict(self) -> Verdict:
        """Groups may show in the most variable genes or, if those follow gradients, only in all genes.

        Two tries double the p-value. The second is spared where the first is enough.
        """
        if len(self.profiles) < FEWEST_SAMPLES:
            return Verdict(False, 1.0)
        if len(self.profiles) > MOST_TESTED:
            return Cloud(self.profiles[drawn_evenly(len(self.profiles), self.seed)], self.seed).verdict()
        variable = np.argsort(-self.points.var(axis=0), kind="stable")[:_TELLING_GENES]
        first = judge_one_group(shared_axes(standardised(self.points[:, variable], 0.5)).scores, self.seed)
        second = first if 2 * first.p <= LEVEL else judge_one_group(self.axes.scores, self.seed)
        p = min(2 * first.p, 2 * second.p, 1.0)
        return Verdict(first.genes_correlate or second.genes_correlate, p)

    def is_explained_by(self, labels: np.ndarray) -> bool:
        """Whether the samples pass for one group, once each is taken from the mean of its own."""
        left = self.points - Centroids.of(self.points, labels).means[labels]
        return not Cloud(left, self.seed).verdict().has_groups


def drawn_evenly(n_samples: int, seed: int, most: int = MOST_TESTED) -> np.ndarray:
    """The positions of as many samples as are tested."""
    return np.sort(random_stream(seed, 2).permutation(n_samples)[:most])
