"""Consensus clustering: how often each pair of items falls together."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from ..distance.agglomeration.matrix_linkage import average_merges
from ..model.expression import Data, as_expression
from ..model.methods import Method, SubsetClusterer
from ..model.partition import Partition
from ..model.tree import Tree
from ..runtime.compilation import kernel
from ..runtime.errors import GeneweftError, check_share, some_of
from ..runtime.memory import require_memory
from ..runtime.parallel import on_threads, run_tasks, spans
from ..runtime.seeds import random_stream
from .groups import share
from .reclustering import batches, cluster_counts, in_id_order, subset_clusterer
from .recovery import ABSENT

AMBIGUOUS = (0.1, 0.9)
_CLEAR = 0.05
_BAND = 64


@dataclass(frozen=True, eq=False, repr=False)
class Consensus:
    """The draws of a consensus clustering. Each method takes a number of clusters, by default the best.

    Attributes
    ----------
    ids
        The items, in the order of the input.
    draws
        For each number of clusters, the label of each item (rows) in each draw; -1 where it was left out.
    order
        The positions of the items, sorted by identifier: this settles ties.
    """

    ids: pd.Index
    draws: dict[int, np.ndarray]
    order: np.ndarray

    @cached_property
    def table(self) -> pd.DataFrame:
        """For each `n_clusters`: the `pac`, the `area` under the consensus's CDF, and its relative `gain`."""
        pac, area = np.array([_ambiguity(labels) for labels in self.draws.values()]).T
        gain = np.append(area[0], share(np.diff(area), area[:-1]))
        return pd.DataFrame({"n_clusters": list(self.draws), "pac": pac, "area": area, "gain": gain})

    @property
    def n_clusters(self) -> int:
        """The number with the lowest PAC; of equals, the largest, as merging clear groups is clear too."""
        return int(self.table["n_clusters"].iloc[::-1].iloc[self.table["pac"].to_numpy()[::-1].argmin()])

    @property
    def finding(self) -> str:
        best, pac = self.n_clusters, self.table["pac"].min()
        if len(self.draws) > 1 and best == max(self.draws) and pac > _CLEAR:
            return f"Consensus favours no number of clusters: PAC falls to the end of the range ({pac:.2f})."
        return f"Consensus is clearest with {best} clusters (PAC {pac:.2f})."

    def matrix(self, n_clusters: int | None = None) -> pd.DataFrame:
        """For each pair, the share of their common draws in which they fell together; NaN if none."""
        return pd.DataFrame(_matrix(self._labels(n_clusters)), self.ids, self.ids, copy=False)

    def tree(self, n_clusters: int | None = None) -> Tree:
        """Average linkage on 1 - consensus."""
        distances = _matrix(self._labels(n_clusters)[self.order])
        np.subtract(1, np.nan_to_num(distances, copy=False), out=distances)
        tree = Tree.from_merges(*average_merges(distances), self.ids, "consensus", "average")
        return tree.over(self.ids, self.order)

    def partition(self, n_clusters: int | None = None) -> Partition:
        """The cut of that tree. An item's `confidence` is its mean consensus with the rest of its cluster."""
        count = n_clusters or self.n_clusters
        labels = self.tree(count).cut(count).labels
        confidence = np.empty(len(labels))
        for cluster in range(1, count + 1):
            members = self.order[labels.to_numpy()[self.order] == cluster]
            within = _matrix(self._labels(count)[members])
            np.fill_diagonal(within, np.nan)
            confidence[members] = share(np.nansum(within, axis=1), (~np.isnan(within)).sum(axis=1))
        details = pd.DataFrame({"confidence": confidence}, self.ids)
        return Partition(labels, "consensus", details, parameters={"n_clusters": count})

    def _labels(self, n_clusters: int | None) -> np.ndarray:
        if n_clusters is not None and n_clusters not in self.draws:
            raise GeneweftError(f"n_clusters={n_clusters} was not tried, only {some_of(self.draws, 12)}.")
        return self.draws[n_clusters or self.n_clusters]

    def __repr__(self) -> str:
        table = self.table.to_string(index=False, max_rows=20, float_format="{:.3f}".format)
        return f"{self.finding}\n{table}"


def consensus(
    data: Data,
    method: Method,
    *,
    n_clusters: int | Sequence[int] = range(2, 11),
    n_draws: int = 1000,
    fraction: float = 0.8,
    seed: int = 0,
) -> Consensus:
    """Cluster many subsets of the items, and count how often each pair falls together.

    The consensus of a pair is the times that they share a cluster over the times that both were drawn. PAC,
    the proportion of ambiguous clustering, is the share of pairs strictly between 0.1 and 0.9. It compares
    numbers of clusters, but cannot tell that there is only one. Missing values are passed on to the method.
    Besides its runs, time grows with the square of the items; memory does so only for a matrix or a tree.

    Parameters
    ----------
    data
        The items are its rows: pass `data.T` for samples.
    method
        A function from data to a Tree, or from data and `n_clusters` to a Partition or labels.
    n_clusters
        The numbers of clusters to try.
    n_draws
        The number of subsets.
    fraction
        The share of the items in each subset.
    seed
        Sets the draws.

    References
    ----------
    Monti et al. (2003), Machine Learning 52:91. Șenbabaoğlu et al. (2014), Scientific Reports 4:6207.

    Examples
    --------
    >>> import numpy as np, geneweft as gw
    >>> values = np.random.default_rng(0).normal(np.repeat(9 * np.eye(3), 10, axis=0))
    >>> gw.consensus(values, gw.kmeans, n_draws=50).n_clusters
    3
    """
    given = as_expression(data)
    check_share("fraction", fraction)
    n_items = len(given.genes)
    size = int(fraction * n_items + 1e-9)
    counts = cluster_counts(n_clusters, 2, size - 1, f"a draw holds {size:,} of the {n_items:,} items")
    tasks = batches(n_draws, n_items * min(n_items, given.shape[1]))
    require_memory(
        12.0 * n_items * n_draws * len(counts),
        f"Keeping {n_draws:,} draws of {n_items:,} items",
        "Take fewer draws, or fewer numbers of clusters.",
    )
    expression, rows = in_id_order(given)
    job = subset_clusterer(method, expression, counts), rows, size, counts, seed
    labels = np.concatenate(run_tasks(_draw, job, tasks, "Consensus"), axis=2)
    return Consensus(given.genes, dict(zip(counts, labels, strict=True)), rows)


def _draw(job: tuple[SubsetClusterer, np.ndarray, int, list[int], int], draws: range) -> np.ndarray:
    """Labels by number of clusters, item (in the order of the input) and draw."""
    cluster, input_rows, size, counts, seed = job
    labels = np.full((len(draws), len(counts), len(input_rows)), ABSENT, dtype=np.int32)
    for drawn, number in zip(labels, draws, strict=True):
        random = random_stream(seed, number)
        rows = np.sort(random.permutation(len(input_rows))[:size])
        drawn[:, input_rows[rows]] = cluster(rows, counts, random)
    return np.ascontiguousarray(labels.transpose(1, 2, 0))


def _ambiguity(labels: np.ndarray) -> tuple[float, float]:
    """PAC, and the area under the CDF of the consensus, which is 1 less its mean."""

    def of_band(band: slice) -> tuple[int, int, float]:
        shares = _later_pairs(labels, band.start, band.stop)
        ambiguous = np.count_nonzero((shares > AMBIGUOUS[0]) & (shares < AMBIGUOUS[1]))
        return int(np.count_nonzero(shares >= 0)), int(ambiguous), np.nansum(shares)

    pairs, ambiguous, total = np.sum(on_threads(of_band, spans(len(labels), _BAND), "Counting pairs"), axis=0)
    return ambiguous / pairs, 1 - total / pairs


def _matrix(labels: np.ndarray) -> np.ndarray:
    n = len(labels)
    require_memory(
        11.0 * n * n, f"The consensus matrix of {n:,} items", "Use gw.stability, which needs none."
    )
    matrix = np.empty((n, n))

    def fill(band: slice) -> None:
        shares = _later_pairs(labels, band.start, band.stop)
        corner = shares[:, : len(shares)]
        corner[:] = np.fmax(corner, corner.T)
        matrix[band, band.start :], matrix[band.start :, band] = shares, shares.T

    on_threads(fill, spans(n, _BAND))
    np.fill_diagonal(matrix, 1)
    return matrix


@kernel
def _later_pairs(labels: np.ndarray, start: int, stop: int) -> np.ndarray:
    """The consensus of a band of items with those from its start on; NaN up to the diagonal."""
    shares = np.empty((stop - start, len(labels) - start))
    for second in range(start, len(labels)):
        for first in range(start, stop):
            drawn = together = np.int32(0)
            for draw in range(labels.shape[1] if first < second else 0):
                a, b = labels[first, draw], labels[second, draw]
                drawn = np.int32(drawn + ((a | b) >= 0))
                together = np.int32(together + ((a == b) & (a > 0)))
            shares[first - start, second - start] = together / drawn
    return shares
