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

_TIE = 0.02  # silhouettes this close change places with the rounding of the data


class Division(NamedTuple):
    labels: np.ndarray  # from 0
    confidence: np.ndarray
    by_count: pd.DataFrame = pd.DataFrame()  # empty unless the number was chosen from a tree
    coarser: np.ndarray | None = None  # a higher cut of that tree: the label of each group

    @classmethod
    def whole(cls, n_samples: int) -> "Division":
        return cls(np.zeros(n_samples, dtype=np.int64), np.full(n_samples, np.nan))


def divide(cloud: Cloud, n_draws: int, n_clusters: int | None = None, lumpy: bool = True) -> Division:
    """Samples that are not `lumpy` stay whole, unless the test has missed groups with space between them.

    Of many samples a few hundred are divided, and the others join the group that they are most like.
    """
    profiles = cloud.profiles
    if len(profiles) <= max(MOST_TESTED, n_clusters or 0):
        return _divide(cloud, n_draws, n_clusters, lumpy)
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
    whole, sure = Division.whole(n_samples), np.ones(n_samples)
    if not lumpy and n_samples < FEW_SAMPLES:
        return whole
    clear, wide = distinct_groups(cloud.axes) if n_samples >= FEWEST_SAMPLES else (whole.labels, whole.labels)
    if n_clusters is not None:
        if clear.max() + 1 == n_clusters:
            return Division(clear, sure)
        draws = draw_groupings(cloud.points, max(most_groups(n_samples), n_clusters), n_draws, cloud.seed)
        return Division(labels := draws.cuts(n_clusters)[-1], draws.confidence(labels))
    if not lumpy:
        return Division(clear, sure) if clear.any() else whole
    # A few odd samples that stand apart from a mixed majority are not the answer.
    is_wide = np.array_equal(clear, wide)
    if 2 * np.bincount(wide).max() <= n_samples:
        return Division(wide, sure)
    suffice = clear.any() and cloud.is_explained_by(clear)
    if suffice and is_wide:
        return Division(wide, sure)
    draws = draw_groupings(cloud.points, most_groups(n_samples), n_draws, cloud.seed)
    found = _best_cut(cloud, draws) if n_samples >= FEW_SAMPLES else _clearest_cut(cloud, draws)
    return Division(clear, sure) if suffice and not cloud.is_explained_by(found.labels) else found


def _best_cut(cloud: Cloud, draws: Draws) -> Division:
    """Mixture and graph have an equal say."""
    cuts = draws.cuts(most_groups(len(cloud.profiles)))
    merits = draws.merits(cuts)
    best = 1 + int((merits["likelihood"] + merits["modularity"])[1:].argmax())
    # The coarser level is the cut that gains most likelihood for each doubling of the groups.
    gains = (merits["likelihood"] - merits["likelihood"][0])[1:best] / np.log2(merits["n_clusters"][1:best])
    higher = int(gains.idxmax()) if len(gains) else 0
    coarser = cuts[higher][np.unique(cuts[best], return_index=True)[1]]
    return Division(cuts[best], draws.confidence(cuts[best]), merits, coarser)


def _clearest_cut(cloud: Cloud, draws: Draws) -> Division:
    """Too few samples to weigh a mixture or a graph are judged by the silhouette; in a tie, fewer win."""
    cuts = draws.cuts(most_groups(len(cloud.profiles)))[1:]
    points = unit(standardised(cloud.points))
    widths = np.array([silhouette(points @ points.T, indicators(labels), labels) for labels in cuts])
    has_loner = np.array([np.bincount(labels).min() == 1 for labels in cuts])
    eligible = widths if has_loner.all() else np.where(has_loner, -np.inf, widths)
    labels = cuts[np.argmax(eligible >= eligible.max() - _TIE)]
    by_count = pd.DataFrame({"n_clusters": 2 + np.arange(len(cuts)), "silhouette": widths})
    return Division(labels, draws.confidence(labels), by_count)
