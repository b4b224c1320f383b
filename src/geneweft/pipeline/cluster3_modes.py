"""Cluster 3.0's modes, translated onto geneweft's functions.

Each mode names its files by how they end, and writes them through `path_for(ending)`. A mode imports its
method only when it runs, as scripts call this once for each file.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd

from .. import clustering
from ..clustering.trees.strays import with_strays
from ..distance.metrics import Metric
from ..distance.transforms import unit_rows
from ..distance.usable import set_aside_unusable
from ..io.formats import cluster3_files as files
from ..io.formats.treeview import write_cdt
from ..model.cells import as_numbers
from ..model.expression import Expression
from ..model.tree import Tree
from ..runtime.errors import warn
from ..runtime.messages import note

if TYPE_CHECKING:
    from ..clustering.points import PointMetric
    from ..distance.agglomeration.dispatch import Linkage

PathFor = Callable[[str], Path]

_FOR_MEANS: dict[Metric, "PointMetric"] = {
    "uncentred": "uncentred",
    "pearson": "pearson",
    "spearman": "spearman",
    "squared_euclidean": "euclidean",
}
# Cluster 3.0 gives a map's rows unit length, which makes Euclidean distance an uncentred correlation.
_FOR_MAPS: dict[Metric, "PointMetric"] = _FOR_MEANS | {"squared_euclidean": "uncentred"}
_NEAREST_FOR_MAPS: dict[Metric, "PointMetric"] = {"absolute_pearson": "pearson", "kendall": "spearman"}
_MOST_MEDOID_STARTS = 20


class Axis(NamedTuple):
    """The genes or the arrays as rows, and those of them that the metric can compare."""

    whole: Expression
    metric: Metric | None
    usable: Expression
    rows: np.ndarray  # the position in `whole` of each usable row

    @classmethod
    def of(cls, whole: Expression, metric: Metric | None) -> "Axis":
        numbered = replace(whole, gene_info=pd.DataFrame({"row": np.arange(len(whole.genes))}))
        usable = set_aside_unusable(numbered, metric) if metric else numbered
        return cls(whole, metric, usable, usable.gene_info["row"].to_numpy())

    @property
    def ranks(self) -> np.ndarray:
        """GORDER or EORDER, and else the position in the file."""
        given = [
            cells for name, cells in self.whole.gene_info.items() if str(name).upper() in ("GORDER", "EORDER")
        ]
        if not given:
            return np.arange(len(self.whole.genes))
        return as_numbers(given[0])

    @property
    def order(self) -> np.ndarray:
        """That of an axis which is not clustered."""
        return np.argsort(self.ranks, kind="stable")

    def for_all(self, per_usable: Any) -> np.ndarray:
        """NaN for the rows that were set aside."""
        values = np.full((len(self.whole.genes), *np.shape(per_usable)[1:]), np.nan)
        values[self.rows] = per_usable
        return values

    def order_by(self, groups: np.ndarray) -> np.ndarray:
        """By group, then by rank; rows that were set aside come last."""
        return np.lexsort([self.ranks, self.for_all(groups)])


@dataclass(frozen=True)
class Mode(ABC):
    gene_metric: Metric | None
    array_metric: Metric | None

    @abstractmethod
    def endings(self) -> list[str]: ...

    @abstractmethod
    def write(self, genes: Axis, arrays: Axis, path_for: PathFor) -> None: ...


@dataclass(frozen=True)
class Trees(Mode):
    """Without a metric there is no tree, and the adjusted table alone is written."""

    linkage: "Linkage"

    def endings(self) -> list[str]:
        trees = [
            ending for ending, metric in ((".gtr", self.gene_metric), (".atr", self.array_metric)) if metric
        ]
        return [".cdt" if trees else ".nrm", *trees]

    def write(self, genes: Axis, arrays: Axis, path_for: PathFor) -> None:
        trees: dict[str, Any] = {"gene_tree": self._tree(genes), "sample_tree": self._tree(arrays)}
        orders: dict[str, Any] = {"gene_order": genes.order, "sample_order": arrays.order}
        write_cdt(genes.whole, path_for(self.endings()[0]), **trees, **orders, decimals=files.DECIMALS)

    def _tree(self, axis: Axis) -> Tree | None:
        if axis.metric is None:
            return None
        tree = clustering.hierarchical(axis.usable, metric=axis.metric, linkage=self.linkage)
        # The rows that were set aside stay, so that GENE7X is still the file's eighth gene.
        strays = np.delete(np.arange(len(axis.whole.genes)), axis.rows)
        return clustering.order_by_weight(with_strays(tree, axis.whole.genes, axis.rows, strays), axis.ranks)


@dataclass(frozen=True)
class KMeans(Mode):
    n_clusters: int
    n_starts: int
    seed: int

    def endings(self) -> list[str]:
        sides = [side for side, metric in (("G", self.gene_metric), ("A", self.array_metric)) if metric]
        table = "_K" + "".join(f"_{side}{self.n_clusters}" for side in sides) + ".cdt"
        return [table, *(f"_K_{side}{self.n_clusters}.k{side.lower()}g" for side in sides)]

    def write(self, genes: Axis, arrays: Axis, path_for: PathFor) -> None:
        table, *lists = self.endings()
        orders: dict[str, Any] = {"gene_order": genes.order, "sample_order": arrays.order}
        for name, axis in (("gene_order", genes), ("sample_order", arrays)):
            if axis.metric:
                groups = self._groups(axis.usable, axis.metric)
                orders[name] = axis.order_by(groups)
                listed = axis.whole.take(orders[name][: len(groups)])
                files.write_groups(listed, np.sort(groups), path_for(lists.pop(0)), of_arrays=axis is arrays)
        write_cdt(genes.whole, path_for(table), **orders, decimals=files.DECIMALS)

    def _groups(self, rows: Expression, metric: Metric) -> np.ndarray:
        options: dict[str, Any] = {"n_clusters": self.n_clusters, "seed": self.seed}
        if metric in _FOR_MEANS:
            found = clustering.kmeans(rows, metric=_FOR_MEANS[metric], n_starts=self.n_starts, **options)
        else:
            note(f"A mean is no centre under the {metric} distance, so k-medoids stands in for k-means.")
            n_starts = min(self.n_starts, _MOST_MEDOID_STARTS)
            found = clustering.kmedoids(rows, metric=metric, n_starts=n_starts, **options)
        return found.labels.to_numpy() - 1


@dataclass(frozen=True)
class Maps(Mode):
    grid: tuple[int, int]
    seed: int

    def endings(self) -> list[str]:
        sides = [side for side, metric in (("G", self.gene_metric), ("A", self.array_metric)) if metric]
        stem = "_SOM" + "".join(f"_{side}{self.grid[0]}-{self.grid[1]}" for side in sides)
        return [f"{stem}.txt", *(f"{stem}.{side.lower()}nf" for side in sides)]

    def write(self, genes: Axis, arrays: Axis, path_for: PathFor) -> None:
        (gene_order, gene_nodes), (array_order, array_nodes) = self._map(genes), self._map(arrays)
        shown = genes.whole.take(gene_order).T.take(array_order).T
        endings = self.endings()
        write_cdt(shown, path_for(endings[0]), decimals=files.DECIMALS)
        if gene_nodes is not None:
            files.write_gene_nodes(shown, gene_nodes[:, array_order], self.grid, path_for(endings[1]))
        if array_nodes is not None:
            files.write_array_nodes(shown, array_nodes[:, gene_order], self.grid, path_for(endings[-1]))

    def _map(self, axis: Axis) -> tuple[np.ndarray, np.ndarray | None]:
        """The order of the rows, and the nodes with a root mean square of 1."""
        if axis.metric is None:
            return axis.order, None
        found = clustering.som(axis.usable, grid=self.grid, metric=_FOR_MAPS[axis.metric], seed=self.seed)
        nodes = unit_rows(found.nodes.to_numpy(), centre=False) * np.sqrt(found.nodes.shape[1])
        return axis.order_by(found.labels.to_numpy()), nodes


def metric_for_maps(metric: Metric | None) -> Metric | None:
    if metric is None or metric in _FOR_MAPS:
        return metric and _FOR_MAPS[metric]
    nearest = _NEAREST_FOR_MAPS.get(metric, "uncentred")
    warn(f"A map's nodes are means, which do not suit the {metric} distance; {nearest} is used instead.")
    return nearest


@dataclass(frozen=True)
class Components(Mode):
    """The axis that has a metric is the one analysed."""

    def endings(self) -> list[str]:
        return [f"_pca_{'gene' if self.gene_metric else 'array'}.{part}.txt" for part in ("coords", "pc")]

    def write(self, genes: Axis, arrays: Axis, path_for: PathFor) -> None:
        axis = genes if self.gene_metric else arrays
        found = clustering.pca(replace(axis.usable, sample_weights=None), n_components=min(axis.usable.shape))
        writers = (files.write_by_gene, files.write_by_component)
        write_scores, write_loadings = writers if axis is genes else writers[::-1]
        sizes, (scores, loadings) = found.singular_values.to_numpy(), map(path_for, self.endings())
        write_scores(genes.whole, sizes, axis.for_all(found.scores), scores, None)
        write_loadings(genes.whole, sizes, found.loadings.to_numpy(), loadings, found.means.to_numpy())
