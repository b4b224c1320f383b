"""One profile for each module, and how well each gene follows it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import ClassVar

import numpy as np
import pandas as pd

from ...clustering.reduction.eigengene import eigengene
from ...distance.transforms import unit_rows
from ...model.alignment import align_genes, gene_names_of
from ...model.charts import Chart
from ...model.expression import Data, Expression
from ...model.partition import Clusters, Partition, as_partition
from ...model.section import Section
from ...model.study import Study
from ...preprocessing.row_statistics import row_means, row_tiles, row_variances
from ...runtime.blas import serial_blas
from ...runtime.errors import GeneweftError, counted
from ...runtime.parallel import on_threads, spans
from ..samples.intake import logs_of
from .eigengene_tree import MOST_IN_TREE, eigengene_tree

FEWEST_OF_A_MODULE = 4  # genes that must be found in new data
_ACCESSION = re.compile(r"\d{4}|_at$|^\d+$")
_GENES_AT_ONCE = 1024
_FEWEST_FOR_OWN_SCALE = 3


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
        its `mean` and `sd`, and its `name`: the symbol if there is one.
    gene_info
        The members' other identifiers, by which they are found on other platforms.
    names
        The clusters' names, if they have any.
    notes
        For new samples: how many genes were found, and on which scale the scores are.
    """

    kind: ClassVar[str] = "eigengenes"
    heading: ClassVar[str] = "Eigengenes"

    values: pd.DataFrame
    explained: pd.Series
    genes: pd.DataFrame
    gene_info: pd.DataFrame = field(default_factory=pd.DataFrame)
    names: Mapping[int, str] = field(default_factory=dict)
    notes: tuple[str, ...] = ()

    @property
    def expression(self) -> Expression:
        """The eigengenes as a matrix, which any method takes."""
        return Expression(self.values.to_numpy(), self.values.index, self.values.columns, scale="log")

    @cached_property
    def hub_order(self) -> np.ndarray:
        """The positions in `genes`, by cluster and then from the highest kME down."""
        genes = self.genes
        keys = genes.index.astype(str), -genes["membership"].round(9), genes["cluster"]
        return np.lexsort([np.asarray(key, dtype=None if i else str) for i, key in enumerate(keys)])

    def hubs(self, count: int = 5) -> dict[int, list[str]]:
        """The names of each cluster's members with the highest kME; mere accessions come last."""
        names: dict[int, list[str]] = {number: [] for number in self.values.index.tolist()}
        best = self.genes.iloc[self.hub_order].drop_duplicates(["cluster", "name"])
        best = best.iloc[np.argsort([bool(_ACCESSION.search(name)) for name in best["name"]], kind="stable")]
        for cluster, name in best.groupby("cluster").head(count)[["cluster", "name"]].to_numpy().tolist():
            names[cluster].append(name)
        return names

    @cached_property
    def titles(self) -> dict[int, str]:
        """What to call each cluster: its number, with its name or the symbols of its hubs."""
        titles = {}
        for number, hubs in self.hubs(2).items():
            name = self.names.get(number) or ", ".join(hub for hub in hubs if not _ACCESSION.search(hub))
            titles[number] = f"{number} ({name})" if name else str(number)
        return titles

    def score(self, data: Data | Study) -> "Eigengenes":
        """The eigengenes of new samples, from the stored weights of the genes that they have.

        Where the new values lie on the old scale, each sample is scored on its own, in the old standard
        deviations. Otherwise, as on another platform, genes are standardised among the new samples. Clusters
        of which under four genes are found are left out.
        """
        logs, genes = logs_of(data), self.genes
        shared = align_genes(self.gene_info, logs, fewest=fewest_shared(len(genes)))
        values = shared.values(logs.values)
        scores = (values - genes[["mean"]].to_numpy()) / genes[["sd"]].to_numpy()
        scale = "The new values lie on the old scale, so scores are in the old samples' standard deviations."
        if not _look_standard(scores):
            if len(logs.samples) < _FEWEST_FOR_OWN_SCALE:
                raise GeneweftError(
                    "The new values lie on another scale than the old, so modules can be scored only among "
                    f"{_FEWEST_FOR_OWN_SCALE} or more new samples."
                )
            scores = unit_rows(values) * np.sqrt(len(logs.samples) - 1)
            scale = "The new values lie on another scale, so genes were standardised among the new samples."
        sizes, n_found = genes.groupby("cluster").size(), genes[shared.found].groupby("cluster").size()
        numbers = sizes.index[n_found.reindex(sizes.index) >= sizes.clip(upper=FEWEST_OF_A_MODULE)]
        if not len(numbers):
            raise GeneweftError(
                f"{shared.summary} No module has {FEWEST_OF_A_MODULE} of them, the fewest to score."
            )
        weights = (genes["cluster"].to_numpy() == numbers.to_numpy()[:, None]) * genes[
            "membership"
        ].to_numpy()
        totals = np.square(weights) @ ~np.isnan(scores)
        profiles = weights @ np.nan_to_num(scores) / np.where(totals > 0, totals, np.nan)
        kept = genes["cluster"].isin(numbers).to_numpy()
        return replace(
            self,
            values=pd.DataFrame(profiles, numbers, logs.samples),
            explained=self.explained[numbers],
            genes=genes[kept],
            gene_info=self.gene_info[kept],
            notes=(shared.summary, scale),
        )

    def charts(self) -> list[Chart]:
        return self.tree_of(self.genes["cluster"].value_counts().index)

    def tree_of(self, clusters: Sequence[int]) -> list[Chart]:
        """The tree of the first forty of these clusters, if there are enough to draw one."""
        values = self.values.loc[list(clusters[:MOST_IN_TREE])]
        return [eigengene_tree(values, self.titles, len(self.values))] if min(values.shape) >= 3 else []

    def to_frame(self) -> pd.DataFrame:
        return self.values.copy()

    def kme(self, data: Data | Study) -> pd.DataFrame:
        """The correlation of every gene of the same samples with every eigengene."""
        logs = logs_of(data)
        profiles = self.values.reindex(columns=logs.samples).to_numpy()
        return pd.DataFrame(correlations(logs.values, profiles), logs.genes, self.values.index)

    def tables(self) -> dict[str, pd.DataFrame]:
        return {"eigengenes": self.values.reset_index(allow_duplicates=True)}

    def findings(self) -> tuple[str, ...]:
        return self.notes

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


def fewest_shared(n_members: int) -> int:
    """How many of the modules' genes new data must have: a tenth, and twenty or half of them at least."""
    return max(n_members // 10, min(20, (n_members + 1) // 2))


def _look_standard(scores: np.ndarray) -> bool:
    """Whether the median size is within twofold of that of normal scores."""
    return bool(1 / 2 < np.nanmedian(np.abs(scores[:, :: 1 + scores.shape[1] // 100])) / 0.674 < 2)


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
        for band in row_tiles(values.shape):
            some = values[band]
            membership = correlations(some, profiles[place, None])[:, 0]
            facts[rows[band]] = np.column_stack([membership, row_means(some), np.sqrt(row_variances(some))])
        return explained

    explained = on_threads(fit, range(len(numbers)))
    genes = pd.DataFrame(facts[members], logs.genes[members], ["membership", "mean", "sd"])
    genes.insert(0, "cluster", labels[members])
    ids, symbols = genes.index.astype(str), logs.symbols
    genes["name"] = (
        ids if symbols is None else np.where(symbols.iloc[members] == "", ids, symbols.iloc[members])
    )
    return Eigengenes(
        pd.DataFrame(profiles, numbers, logs.samples),
        pd.Series(explained, numbers, float, "explained"),
        genes,
        gene_names_of(logs).iloc[members],
        {} if clusters is None else clusters.names,
        describes="" if clusters is None else clusters.fingerprint,
    )


@serial_blas()
def place_genes(values: np.ndarray, labels: np.ndarray, fitted: Eigengenes) -> tuple[np.ndarray, np.ndarray]:
    """Each row's `nearest` module, which for a member is its own, and its `membership` (kME) in that one."""
    nearest, membership = labels.copy(), np.full(len(labels), np.nan)
    numbers, profiles = fitted.values.index.to_numpy(), fitted.values.to_numpy()
    membership[labels > 0], free = fitted.genes["membership"], np.flatnonzero(labels == 0)

    def place(band: slice) -> None:
        kme = correlations(values[rows := free[band]], profiles)
        closest = np.nan_to_num(kme, nan=-2).argmax(axis=1)
        membership[rows] = kme[np.arange(len(kme)), closest]
        nearest[rows] = np.where(np.isnan(membership[rows]), 0, numbers[closest])

    on_threads(place, spans(len(free), _GENES_AT_ONCE) if len(numbers) else [])
    return nearest, membership


def correlations(rows: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Pearson's r of each row with each of the others, over the columns that both have; NaN if flat."""
    rows, others = unit_rows(rows), unit_rows(others)
    if all((np.vecdot(part, part) > 0).all() for part in (rows, others)):  # no gaps, and none is flat
        return (rows @ others.T).clip(-1, 1)
    gaps, other_gaps = np.isnan(rows), np.isnan(others)
    rows[gaps], others[other_gaps] = 0, 0
    products = rows @ others.T
    products[~rows.any(axis=1)] = products[:, ~others.any(axis=1)] = np.nan
    if (gappy := gaps.any(axis=1) | other_gaps.any()).any():
        some, has, others_have = rows[gappy], (~gaps[gappy]).astype(float), (~other_gaps.T).astype(float)
        counts = np.maximum(has @ others_have, 1)
        sums, other_sums = some @ others_have, has @ others.T
        scatters = np.square(some) @ others_have - np.square(sums) / counts
        scatters *= has @ np.square(others.T) - np.square(other_sums) / counts
        products[gappy] -= sums * other_sums / counts
        products[gappy] /= np.sqrt(np.where(scatters > 1e-12, scatters, np.nan))
    return products.clip(-1, 1, out=products)
