"""How far a sample's class can be trusted."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import log_softmax, softmax

from ..stats.moments import group_moments
from .signatures import Signature, damped

_SLOPES = np.append(0, np.geomspace(0.01, 100, 400))
_MOST_NOVELTY = 3
UNLIKE = "unlike the training samples"


def fit_slope(scores: np.ndarray, classes: np.ndarray) -> float:
    """The one number that best turns held-out scores into probabilities, with all classes equally likely.

    The targets are Platt's, which stop short of certainty by as much as a class is small.
    """
    sizes = np.bincount(classes)[classes]
    targets = np.repeat((1 / (sizes + 2) / (scores.shape[1] - 1))[:, None], scores.shape[1], axis=1)
    targets[np.arange(len(classes)), classes] = (sizes + 1) / (sizes + 2)
    fits = [(targets * log_softmax(slope * scores, axis=1) / sizes[:, None]).sum() for slope in _SLOPES]
    return float(_SLOPES[np.argmax(fits)])


def confidences(scores: np.ndarray, slope: float) -> np.ndarray:
    return softmax(slope * scores, axis=1).max(axis=1)


class Familiar(NamedTuple):
    """Each gene's mean and SD in training, and how far from them a sample may lie."""

    means: np.ndarray
    deviations: np.ndarray
    limit: float = np.inf

    @classmethod
    def of(cls, training: np.ndarray) -> "Familiar":
        moments = group_moments(training.T, np.zeros(len(training), dtype=np.int64))
        familiar = cls(np.nan_to_num(moments.grand_means), np.sqrt(np.nan_to_num(moments.pooled_variances)))
        usual = familiar.novelty(training)
        return familiar._replace(limit=float(max(_MOST_NOVELTY * np.median(usual), 1.5 * usual.max())))

    def novelty(self, values: np.ndarray) -> np.ndarray:
        distances = np.abs(values - self.means) / damped(self.deviations)
        return np.nansum(distances, axis=1) / (~np.isnan(distances)).sum(axis=1).clip(min=1)


def objections(familiar: Familiar, new: np.ndarray, signatures: Sequence[Signature]) -> np.ndarray:
    """Why each new sample should get no call whatever its score, or ""."""
    used = np.unique(np.concatenate([signature.genes for signature in signatures]))
    reasons = np.full(len(new), "", dtype=object)
    reasons[familiar.novelty(new) > familiar.limit] = UNLIKE
    reasons[np.isnan(new[:, used]).mean(axis=1) > 0.5] = "too many missing values"
    return reasons
