"""One profile for each module, and how well each gene follows it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np
import pandas as pd

from ...clustering.reduction.eigengene import eigengene
from ...distance.transforms import unit_rows
from ...model.expression import Data, Expression
from ...model.partition import Clusters, Partition, as_partition
from ...model.section import Section
from ...model.study import Study
from ...preprocessing.automatic import prepare
from ...preprocessing.row_statistics import row_means, row_variances
from ...runtime.blas import serial_blas
from ...runtime.errors import GeneweftError, counted
from ...runtime.parallel import on_threads, spans

_CELLS_IN_TILE = 2**20


@dataclass(frozen=True, eq=False, repr=False)
class Eigengenes(Section):
    """Each cluster's first principal component, with all that it takes to score other samples.

    Attributes
    ----------
    values
        Clusters by samples. Each row has a mean of 0 and a standard deviation of 1.
    explained
        The share of each cluster's variance that its eigengene holds.
    genes
        For each member: its `cluster`, its `membership` (kME, which is also its weight in the eigengene),
        and its `mean` and `sd`.
    gene_info
        The members' annotation, by which they are found on other platforms.
    names
        The clusters' names, if they have any.
    """

    kind: ClassVar[str] = "eigengenes"
    heading: ClassVar[str] = "Eigengenes"

    values: pd.DataFrame
    explained: pd.Series
    genes: pd.DataFrame
    gene_info: pd.DataFrame = field(default_factory=pd.DataFrame)
    names: Mapping[int, str] = field(default_factory=dict)

    @property
    def expression(self) -> Expression:
        """The eigengenes as a matrix, which any method takes."""
        return Expression(self.values.to_numpy(), self.values.index, self.values.columns, scale="log")

    def to_frame(self) -> pd.DataFrame:
        return self.values.copy()

    def kme(self, data: Data | Study) -> pd.DataFrame:
        """The correlation of every gene of the same samples with every eigengene."""
        logs = logs_of(data)
        profiles = self.values.reindex(columns=logs.samples).to_numpy()
        return pd.DataFrame(correlations(logs.values, profiles), logs.genes, self.values.index)

    def tables(self) -> dict[str, pd.DataFrame]:
        return {"eigengenes": self.values.reset_index(allow_duplicates=True)}

    def methods_text(self) -> str:
        return (
            "A module's eigengene is the first principal component of its standardised genes, and a gene's "
            "membership (kME) its correlation with that (Langfelder and Horvath 2008)."
        )

    def references(self) -> tuple[str, ...]:
        return ("Langfelder and Horvath 2008, BMC Bioinformatics 9:559",)

    def __repr__(self) -> str:
        n_clusters, n_samples = self.values.shape
        return f"Eigengenes of {counted(n_clusters, 'cluster')} in {counted(n_samples, 'sample')}"


def eigengenes(data: Data | Study, clusters: Clusters) -> Eigengenes:
    """Sum up each cluster of genes by the first principal component of its standardised members.

    This is WGCNA's `moduleEigengenes`, scaled to a standard deviation of 1 instead of a length of 1. It has
    the sign of the members' mean. Missing values are estimated from the component itself, and kME uses the
    samples that a gene has. Data that are not logs yet go through `prepare`.

    Parameters
    ----------
    clusters
        From any method, or as labels by identifier. Unassigned genes play no part.

    Examples
    --------
    >>> import geneweft as gw
    >>> found = gw.eigengenes([[-1.0, 0, 1], [-2.5, 0, 2.5], [1, -2, 1]], [1, 1, 2])
    >>> (found.values.loc[1].round(2) + 0).tolist()
    [-1.0, 0.0, 1.0]
    """
    logs, partition = logs_of(data), as_partition(clusters)
    labels = partition.labels_for(logs.genes)
    if not labels.any():
        raise GeneweftError("No gene is in a cluster, so there are no eigengenes.")
    return fit_eigengenes(logs, labels, partition)


def logs_of(data: Data | Study) -> Expression:
    return data.adjusted if isinstance(data, Study) else prepare(data, duplicates="keep")


@serial_blas()
def fit_eigengenes(logs: Expression, labels: np.ndarray, clusters: Partition | None = None) -> Eigengenes:
    """From a label for each row, where 0 is unassigned. The result `describes` the clusters, if given."""
    members = np.flatnonzero(labels)
    numbers = pd.Index(np.unique(labels[members]), name="cluster")
    profiles, facts = np.empty((len(numbers), len(logs.samples))), np.empty((len(labels), 3))

    def fit(place: int) -> float:
        rows = np.flatnonzero(labels == numbers[place])
        values = logs.values[rows]
        profiles[place], explained = eigengene(values)
        for band in row_tiles(values):
            some = values[band]
            membership = correlations(some, profiles[place, None])[:, 0]
            facts[rows[band]] = np.column_stack([membership, row_means(some), np.sqrt(row_variances(some))])
        return explained

    explained = on_threads(fit, range(len(numbers)))
    genes = pd.DataFrame(facts[members], logs.genes[members], ["membership", "mean", "sd"])
    genes.insert(0, "cluster", labels[members])
    return Eigengenes(
        pd.DataFrame(profiles, numbers, logs.samples),
        pd.Series(explained, numbers, float, "explained"),
        genes,
        logs.gene_info.iloc[members],
        {} if clusters is None else clusters.names,
        describes="" if clusters is None else clusters.fingerprint,
    )


@serial_blas()
def place_genes(values: np.ndarray, labels: np.ndarray, fitted: Eigengenes) -> tuple[np.ndarray, np.ndarray]:
    """Each row's `nearest` module, which for a member is its own, and its `membership` (kME) in that one."""
    nearest, membership = labels.copy(), np.full(len(labels), np.nan)
    numbers, profiles = fitted.values.index.to_numpy(), fitted.values.to_numpy()

    def place(band: slice) -> None:
        kme = correlations(values[band], profiles)
        closest = np.nan_to_num(kme, nan=-2).argmax(axis=1)
        places = np.where(labels[band] > 0, np.searchsorted(numbers, labels[band]), closest)
        membership[band] = kme[np.arange(len(kme)), places]
        nearest[band] = np.where(np.isnan(membership[band]), labels[band], numbers[places])

    on_threads(place, row_tiles(values) if len(numbers) else [])
    return nearest, membership


def row_tiles(values: np.ndarray) -> list[slice]:
    return spans(len(values), max(16, _CELLS_IN_TILE // max(values.shape[1], 1)))


def correlations(rows: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Pearson's r of each row with each of the others, over the columns that both have; NaN if flat."""
    rows, others = unit_rows(rows), unit_rows(others)
    gaps, other_gaps = np.isnan(rows), np.isnan(others)
    rows[gaps], others[other_gaps] = 0, 0
    products = rows @ others.T
    scatters = np.outer(rows.any(axis=1), others.any(axis=1)).astype(float)
    if (gappy := gaps.any(axis=1) | other_gaps.any()).any():
        some, has, others_have = rows[gappy], (~gaps[gappy]).astype(float), (~other_gaps.T).astype(float)
        counts = np.maximum(has @ others_have, 1)
        sums, other_sums = some @ others_have, has @ others.T
        products[gappy] -= sums * other_sums / counts
        scatters[gappy] = np.square(some) @ others_have - np.square(sums) / counts
        scatters[gappy] *= has @ np.square(others.T) - np.square(other_sums) / counts
    return np.clip(products / np.sqrt(np.where(scatters > 1e-12, scatters, np.nan)), -1, 1)
