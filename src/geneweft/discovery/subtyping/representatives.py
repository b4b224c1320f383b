"""Choose a few hundred of many samples, among which no rare group is missing."""

import numpy as np

from .groupings import unit
from .profiles import standardised

_GENES = 1500
_CANDIDATES = 1000
_MOST_ADDED, _COMPANY = 30, 5


def overlooked(profiles: np.ndarray, drawn: np.ndarray) -> np.ndarray:
    """Further samples, in fives that are much more like each other than like five of those drawn."""
    points = profiles[:, :: 1 + (profiles.shape[1] - 1) // _GENES].copy()
    points -= points.mean(axis=0)
    points = unit(standardised(points))
    covered = np.partition(points @ points[drawn].T, -_COMPANY)[:, -_COMPANY]
    covered[drawn] = np.inf
    candidates = np.argsort(covered, kind="stable")[: min(_CANDIDATES, len(points) - len(drawn))]
    if len(candidates) < _COMPANY:
        return candidates
    alike, covered = points[candidates] @ points[candidates].T, covered[candidates]
    fives = np.argpartition(-alike, _COMPANY - 1)[:, :_COMPANY]
    tightness, added = np.take_along_axis(alike, fives, axis=1).min(axis=1), []
    for _ in range(_MOST_ADDED):
        added.append(five := fives[(tightness - covered).argmax()])
        covered = np.maximum(covered, alike[:, five].mean(axis=1))
    return np.unique(candidates[added])
