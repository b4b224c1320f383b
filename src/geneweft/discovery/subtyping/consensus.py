"""Group the samples on many draws of genes, and gather the outcomes into one tree."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from ...runtime.parallel import run_tasks, spans
from ...runtime.seeds import random_stream
from .groupings import (
    RIDGE,
    directions,
    double_centred,
    fit_mixture,
    indicators,
    leading_axes,
    settle_mixture,
    spherical_k_means,
    total_covariance,
    tree_cuts,
    unit,
)
from .profiles import MANY_GENES, standardised

_POOLS = (60, 2000)  # the fewest and the most genes of which a draw takes half
_GRAPH_AXES, _MIXTURE_AXES = 20, 10
FEW_SAMPLES = 20  # below this, all samples are neighbours, and genes cannot be ranked
_DRAWS_PER_TASK = 9


class Draws(NamedTuple):
    counts: np.ndarray  # the numbers of groups
    labels: np.ndarray  # draws x numbers of groups x samples
    points: np.ndarray  # draws x samples x the mixture's axes

    def cuts(self, most: int) -> list[np.ndarray]:
        """The labels of 1 to `most` groups, from the tree of how often two samples were apart.

        Few samples are often a crossed design, which no one tree holds: there each number has its own.
        """
        if self.labels.shape[2] >= FEW_SAMPLES:
            return tree_cuts(_apart(self.labels.reshape(-1, self.labels.shape[2])), most)
        places = np.searchsorted(self.counts, np.arange(1, most + 1))
        return [tree_cuts(_apart(self.labels[:, place]), count)[-1] for count, place in enumerate(places, 1)]

    def confidence(self, groups: np.ndarray) -> np.ndarray:
        """The share of draws in which each sample went more with the rest of its group than with another."""
        members, agreeing = indicators(groups), []
        others = np.maximum(members.sum(axis=0) - members, 1)
        for drawn in self.labels:
            found = np.hstack([indicators(labels) for labels in drawn])
            company = (found @ (found.T @ members) - len(drawn) * members) / others
            agreeing.append(company.argmax(axis=1) == groups)
        return np.mean(agreeing, axis=0)

    def merits(self, cuts: list[np.ndarray]) -> pd.DataFrame:
        """How well each grouping suits the mixture and the graph.

        `likelihood` is that of classification, per sample and less Akaike's penalty: it never pays for
        slicing a Gaussian, and so stops early. `modularity` (Newman 2006) slices anything.
        """
        points = unit(self.points)
        graph = neighbour_graph((points @ points.mT).mean(axis=0))
        np.fill_diagonal(graph, 0)
        points -= points.mean(axis=1, keepdims=True)
        (n_samples, n_axes), total, rows = points.shape[1:], total_covariance(points), []
        for labels in cuts:
            sizes, _, within = fit_mixture(points, total, labels)
            shares, members = sizes / n_samples, indicators(labels)
            likelihood = shares @ np.log(shares) - np.linalg.slogdet(within)[1].mean() / 2
            links = members.T @ graph @ members / graph.sum()
            modularity = np.trace(links) - np.square(links.sum(axis=0)).sum()
            rows.append((len(sizes), likelihood - len(sizes) * (n_axes + 1) / n_samples, modularity))
        return pd.DataFrame(rows, columns=["n_clusters", "likelihood", "modularity"])


class _Job(NamedTuple):
    points: np.ndarray  # the genes that rise most above their mean come first
    pools: np.ndarray
    counts: np.ndarray
    seed: int


def most_groups(n_samples: int) -> int:
    return max(min(int(np.sqrt(n_samples)) + 2, n_samples // 2), 2)


def draw_groupings(points: np.ndarray, most: int, n_draws: int, seed: int) -> Draws:
    """Group centred samples into 2 to `most` groups, on each of many draws of genes.

    A type of cell shows in the genes that it switches on, so genes are ranked by the spread of their values
    above the mean. Nobody knows how many genes matter, nor on which scale, so the draws differ in both.
    """
    ranked = np.argsort(-np.maximum(points, 0).var(axis=0), kind="stable")
    fewest, widest = np.minimum(_POOLS, len(ranked)) if len(points) >= FEW_SAMPLES else [len(ranked)] * 2
    pools = np.geomspace(fewest, widest, n_draws + 2)[1:-1].round().astype(np.int64)
    counts = np.unique(np.geomspace(2, most, 8).round().astype(np.int64))
    job = _Job(np.ascontiguousarray(points.T[ranked[:widest]]), pools, counts, seed)
    parts = run_tasks(_draw, job, spans(n_draws, _DRAWS_PER_TASK), "Grouping samples")
    return Draws(counts, *(np.concatenate(part) for part in zip(*parts, strict=True)))


def neighbour_graph(similarity: np.ndarray) -> np.ndarray:
    """Weights that fall with a neighbour's rank, to a twentieth at the root of the number of samples."""
    n_samples = similarity.shape[-1]
    weights = np.empty(similarity.shape)
    falling = np.exp(-3 * np.arange(n_samples) / np.sqrt(n_samples))
    np.put_along_axis(weights, np.argsort(-similarity), falling, axis=-1)
    return weights + weights.mT


def _apart(groupings: np.ndarray) -> np.ndarray:
    members = np.hstack([indicators(labels) for labels in groupings])
    return 1 - members @ members.T / len(groupings)


def _draw(job: _Job, draws: slice) -> tuple[np.ndarray, np.ndarray]:
    """A graph of neighbours proposes groups (Ng, Jordan and Weiss 2001), and a mixture settles them."""
    products = np.array([_products(job, draw) for draw in range(draws.start, draws.stop)], dtype=np.float64)
    n_samples, most = products.shape[1], job.counts[-1]
    lengths = np.sqrt(np.maximum(products.diagonal(axis1=1, axis2=2), 1e-12))
    scales = lengths[:, None] * lengths[..., None]
    # Half way to correlations: far-out samples are drawn in, but the ends of a gradient do not pile up.
    variances, axes = leading_axes(double_centred(products / np.sqrt(scales)), max(_GRAPH_AXES, most))
    points = axes * np.sqrt(variances)[:, None]
    if n_samples < FEW_SAMPLES:
        spectrum = directions(points[..., : most - 1])
    else:
        graph = _local_graph(points[..., : min(_GRAPH_AXES, n_samples // 3)], products / scales)
        weights = graph.sum(axis=2) ** -0.5
        spectrum = leading_axes(graph * weights[:, None] * weights[..., None], most)[1]
    n_axes, labels = min(_MIXTURE_AXES, max(n_samples // 4, min(5, n_samples // 2 - 1), 1)), []
    for count in job.counts:
        leading = points[..., : max(n_axes, count)]
        proposed = spherical_k_means(unit(spectrum[..., :count]), count)[0]
        labels.append(settle_mixture(leading, total_covariance(leading), proposed))
    return np.stack(labels, axis=1), points[..., :n_axes]


def _products(job: _Job, draw: int) -> np.ndarray:
    """Between samples, on half of a pool of genes: as they are, cut off below the mean, or standardised."""
    pool = job.pools[draw]
    genes = random_stream(job.seed, 3, draw).permutation(pool)[: max(pool, _POOLS[0]) // 2]
    values = job.points[genes].T
    if draw % 3 == 1:
        values = np.maximum(values, 0)
        values -= values.mean(axis=0)
    elif draw % 3 == 2:
        values = standardised(values)
    if len(job.points) >= MANY_GENES:
        values -= values.mean(axis=1, keepdims=True)
    return values @ values.T


def _local_graph(points: np.ndarray, similarity: np.ndarray) -> np.ndarray:
    """Neighbours, sought again after shrinking the directions in which the first neighbours differ."""
    graph = neighbour_graph(similarity)
    local = points.mT @ (graph.sum(axis=2)[..., None] * points - graph @ points)
    variances, axes = np.linalg.eigh(local)
    floor = RIDGE * variances.mean(axis=1, keepdims=True) + 1e-12
    points = directions(points @ axes / np.sqrt(variances + floor)[:, None])
    return neighbour_graph(points @ points.mT)
