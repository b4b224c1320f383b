"""Divide one set of samples into as many groups as it supports."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from .centroids import Centroids
from .cloud import MOST_TESTED, Cloud, drawn_evenly
from .consensus import FEW_SAMPLES, Draws, draw_groupings, most_groups
from .distinct_groups import distinct_groups
from .groupings import indicators, silhouette, unit
from .one_group import FEWEST_SAMPLES
from .profiles import standardised
from .representatives import overlooked


class Division(NamedTuple):
    labels: np.ndarray  # from 0
    confidence: np.ndarray
    by_count: pd.DataFrame = pd.DataFrame()  # empty unless the number was chosen from a tree
    coarser: np.ndarray | None = None  # a higher cut of that tree: the label of each group

    @classmethod
    def whole(cls, n_samples: int) -> "Division":
        return cls(np.zeros(n_samples, dtype=np.int64), np.full(n_samples, np.nan))


def divide(cloud: Cloud, n_draws: int, n_clusters: int | None = None, lumpy: bool = True) -> Division:
    """Samples that are not `lumpy` stay whole, unless the test can have missed a rare group among many.

    Of many samples a few hundred are divided, and the others join the group that they are most like.
    """
    profiles = cloud.profiles
    if len(profiles) <= max(MOST_TESTED, n_clusters or 0):
        return _divide(cloud, n_draws, n_clusters, True) if lumpy else Division.whole(len(profiles))
    drawn = drawn_evenly(len(profiles), cloud.seed)
    drawn = np.unique(np.r_[drawn, overlooked(profiles, drawn), : n_clusters or 0])
    found = _divide(Cloud(profiles[drawn], cloud.seed), n_draws, n_clusters, lumpy)
    labels, confidence, *_ = Division.whole(len(profiles))
    if found.labels.any():
        labels = Centroids.of(profiles[drawn], found.labels).signature().correlations(profiles).argmax(axis=1)
    labels[drawn], confidence[drawn] = found.labels, found.confidence
    return found._replace(labels=labels, confidence=confidence)


def _divide(cloud: Cloud, n_draws: int, n_clusters: int | None, lumpy: bool) -> Division:
    n_samples = len(cloud.profiles)
    if n_samples >= FEWEST_SAMPLES and (distinct := distinct_groups(cloud.axes)).any():
        sizes = np.bincount(distinct)
        # A few odd samples that stand apart from a mixed majority are not the answer.
        if len(sizes) == n_clusters or (
            n_clusters is None
            and (2 * sizes.max() <= n_samples or not lumpy or cloud.is_explained_by(distinct))
        ):
            return Division(distinct, np.ones(n_samples))
    if not lumpy:
        return Division.whole(n_samples)
    draws = draw_groupings(cloud.points, max(most_groups(n_samples), n_clusters or 0), n_draws, cloud.seed)
    if n_clusters is None:
        return _best_cut(cloud, draws) if n_samples >= FEW_SAMPLES else _clearest_cut(cloud, draws)
    labels = draws.cuts(n_clusters)[-1]
    return Division(labels, draws.confidence(labels))


def _best_cut(cloud: Cloud, draws: Draws) -> Division:
    """Mixture and graph have an equal say, unless the mixture's own choice leaves nothing to explain."""
    cuts = draws.cuts(most_groups(len(cloud.profiles)))
    merits = draws.merits(cuts)
    likeliest = int(merits["likelihood"].argmax())
    best = 1 + int((merits["likelihood"] + merits["modularity"])[1:].argmax())
    if 0 < likeliest < best and cloud.is_explained_by(cuts[likeliest]):
        best = likeliest
    # The coarser level has half as many groups, but two at least.
    coarser = cuts[max((best - 1) // 2, 1) if best > 1 else 0][np.unique(cuts[best], return_index=True)[1]]
    return Division(cuts[best], draws.confidence(cuts[best]), merits, coarser)


def _clearest_cut(cloud: Cloud, draws: Draws) -> Division:
    """Too few samples to weigh a mixture or a graph are judged by the silhouette."""
    cuts, points = draws.cuts(most_groups(len(cloud.profiles)))[1:], unit(standardised(cloud.points))
    widths = [silhouette(points @ points.T, indicators(labels), labels) for labels in cuts]
    labels = cuts[np.argmax(widths)]
    by_count = pd.DataFrame({"n_clusters": 2 + np.arange(len(cuts)), "silhouette": widths})
    return Division(labels, draws.confidence(labels), by_count)
