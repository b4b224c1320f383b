"""The graph that links each gene to its nearest, and the communities in it."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from ...distance.screening import Screen
from ...runtime.compilation import bare_kernel

_NEIGHBOURS, _CANDIDATES = 12, 24
_MOST_SWEEPS = 10


def neighbour_graph(points: np.ndarray) -> sparse.csr_array:
    """A link weighs the Jaccard index of its two genes' neighbourhoods, each with the gene itself."""
    n_genes, neighbours = len(points), _neighbours(points)
    shared = np.zeros(neighbours.shape)
    _count_shared(neighbours, np.full(n_genes, -1), shared)
    weights = shared / (2 * (_NEIGHBOURS + 1) - shared)
    starts = np.arange(n_genes + 1) * _NEIGHBOURS
    graph = sparse.csr_array((weights.ravel(), neighbours.ravel(), starts), shape=(n_genes, n_genes))
    return graph.maximum(graph.T)


def _neighbours(points: np.ndarray) -> np.ndarray:
    """Genes in dense places are near to all, and would tie modules together.

    So a candidate's squared distance counts less half of that to its own nearest.
    """
    rows = np.arange(len(points))
    found = Screen(points).search(_CANDIDATES, rows, rows, rows, np.zeros(len(rows)))
    usual = found.values[:, :_NEIGHBOURS].mean(axis=1)
    best = np.argsort(found.values - usual[found.items] / 2, axis=1)[:, :_NEIGHBOURS]
    return np.take_along_axis(found.items, best, axis=1)


@bare_kernel
def _count_shared(neighbours: np.ndarray, marks: np.ndarray, shared: np.ndarray) -> None:
    n_genes, n_neighbours = neighbours.shape
    for gene in range(n_genes):
        marks[gene] = gene
        for place in range(n_neighbours):
            marks[neighbours[gene, place]] = gene
        for place in range(n_neighbours):
            other, count = neighbours[gene, place], 1
            for second in range(n_neighbours):
                count += marks[neighbours[other, second]] == gene
            shared[gene, place] = count


def indicator(labels: np.ndarray) -> sparse.csr_array:
    """Items by the labels 0, 1, …, with a 1 where an item has that label."""
    return sparse.csr_array((np.ones(len(labels)), labels, np.arange(len(labels) + 1)))


class Groups(NamedTuple):
    """A graph of groups of genes. The diagonal holds the links inside each."""

    graph: sparse.csr_array
    sizes: np.ndarray

    @classmethod
    def of_genes(cls, graph: sparse.csr_array) -> "Groups":
        return cls(graph, np.ones(graph.shape[0]))

    def joined(self, labels: np.ndarray) -> "Groups":
        members = indicator(labels)
        return Groups(members.T.tocsr() @ self.graph @ members, np.bincount(labels, self.sizes))

    @property
    def kept_inside(self) -> np.ndarray:
        """The share of each group's links that stay within it."""
        return self.graph.diagonal() / np.maximum(self.graph.sum(axis=1), 1e-12)


def communities(groups: Groups, density: float) -> np.ndarray:
    """Labels from 0 that maximise the links inside, less `density` for each pair of genes inside.

    This is the constant Potts model (Traag et al. 2011), fitted by the Louvain method.
    """
    labels, coarse = np.arange(len(groups.sizes)), groups
    while (joined := _moved(coarse, np.arange(len(coarse.sizes)), density)).max() + 1 < len(joined):
        labels, coarse = joined[labels], coarse.joined(joined)
    return _moved(groups, labels, density)


def _moved(groups: Groups, labels: np.ndarray, density: float) -> np.ndarray:
    graph, totals = groups.graph, np.bincount(labels, groups.sizes)
    starts, ends = graph.indptr.astype(np.int64), graph.indices.astype(np.int64)
    _move(starts, ends, graph.data, groups.sizes, density, labels, totals, np.zeros(len(totals)))
    return (np.cumsum(np.bincount(labels) > 0) - 1)[labels]


@bare_kernel
def _move(
    starts: np.ndarray,
    ends: np.ndarray,
    weights: np.ndarray,
    sizes: np.ndarray,
    density: float,
    labels: np.ndarray,
    totals: np.ndarray,
    pulls: np.ndarray,
) -> None:
    """Move each node in turn to the community that gains most by it, until none moves."""
    for _ in range(_MOST_SWEEPS):
        settled = True
        for node in range(len(sizes)):
            own = best = labels[node]
            totals[own] -= sizes[node]
            for link in range(starts[node], starts[node + 1]):
                if ends[link] != node:
                    pulls[labels[ends[link]]] += weights[link]
            highest = pulls[own] - density * sizes[node] * totals[own]
            for link in range(starts[node], starts[node + 1]):
                other = labels[ends[link]]
                gain = pulls[other] - density * sizes[node] * totals[other]
                pulls[other] = 0  # a second link to it then gains less, and so changes nothing
                if gain > highest + 1e-12:
                    best, highest = other, gain
            labels[node] = best
            totals[best] += sizes[node]
            settled &= best == own
        if settled:
            return
