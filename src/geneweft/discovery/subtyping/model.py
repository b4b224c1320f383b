"""What subtypes keep of their cohort, so that new samples can be assigned to them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...model.alignment import gene_names_of
from ...model.expression import Expression
from ...preprocessing.row_statistics import row_means
from ...runtime.parallel import spans
from .centroids import Centroids

_GENES_PER_TILE = 256


@dataclass(frozen=True, eq=False)
class SubtypeModel:
    """The mean profile of each group of the finest level.

    Attributes
    ----------
    genes, baseline, spreads
        The names of the genes, with their means and standard deviations in the whole cohort.
    centroids
        The groups' deviations from the baseline.
    lineage, default
        For each level, the cluster that each of these groups lies in; and which level is the default.
    fit
        For each default cluster, the mean correlation of its members with it.
    lead
        The mean and the variance of the margin by which a member's own cluster beats the next.
    """

    genes: pd.DataFrame
    baseline: np.ndarray
    spreads: np.ndarray
    centroids: Centroids
    lineage: np.ndarray
    default: int
    fit: np.ndarray
    lead: tuple[float, float]

    def level(self, level: int) -> Centroids:
        return self.centroids.gathered(self.lineage[level] - 1)


def fit_model(
    logs: Expression, genes: np.ndarray, profiles: np.ndarray, levels: np.ndarray, default: int
) -> SubtypeModel:
    """`levels` are levels x the rows of `profiles`, with clusters from 1."""
    lineage = levels[:, np.unique(levels[-1], return_index=True)[1]]
    centroids, labels = Centroids.of(profiles, levels[-1] - 1), levels[default] - 1
    correlations = centroids.gathered(lineage[default] - 1).signature().correlations(profiles)
    members = np.arange(len(labels)), labels
    own, correlations[members] = correlations[members], -1
    margins = own - correlations.max(axis=1)
    weights = np.float32(1) if logs.gene_weights is None else np.sqrt(logs.gene_weights[genes])
    return SubtypeModel(
        gene_names_of(logs).iloc[genes],
        np.concatenate([row_means(logs.values[genes[tile]]) for tile in spans(len(genes), _GENES_PER_TILE)]),
        np.sqrt(np.einsum("ij,ij->j", profiles, profiles) / len(profiles)) / weights,
        Centroids(centroids.means / weights, centroids.sizes, centroids.spreads / weights),
        lineage,
        default,
        np.bincount(labels, own) / np.bincount(labels),
        (float(margins.mean()), float(margins.var())),
    )
