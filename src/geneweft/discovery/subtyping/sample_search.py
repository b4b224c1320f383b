"""Find groups of samples, and their number, by a vote of many draws of genes."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from ...clustering.partitions.hartigan.starts import squared_distances
from ...clustering.reduction.pca import principal_axes
from ...distance.agglomeration.matrix_linkage import average_merges
from ...distance.centroids import cluster_means
from ...model.tree import Tree
from ...runtime.parallel import run_tasks
from ...runtime.seeds import random_stream
from ..coexpression.geometry import half_scaled
from .centring import MANY_GENES
from .shared_spread import fit_groupings

_TELLING_GENES = 300
_LEAST_VALUES = 24_000  # few samples rank genes poorly, so more genes are kept
_MOST_SAMPLES = 500
_MOST_GROUPS = 20
_NEIGHBOURS = 7
_MOST_AXES = 10
_WEIGHT_BELOW_MEAN = 0.2
_MOST_LEAK = 0.125
_MOST_PAIR_LEAK = 0.3
_WATERTIGHT = 0.05
_LENIENT_PENALTY = 0.4


class Vote(NamedTuple):
    groups: np.ndarray  # from 0, or -1 for a sample that goes with no others
    confidence: np.ndarray
    by_count: pd.DataFrame


class _Job(NamedTuple):
    profiles: np.ndarray  # samples x genes
    core: np.ndarray  # the samples that are clustered; the others join the nearest group
    counts: list[int]
    seed: int


def most_variable(centred: np.ndarray) -> np.ndarray:
    """The rows of highest variance, centred, as the columns of a new matrix."""
    variances = np.einsum("ij,ij->i", centred, centred) / centred.shape[1] - np.square(centred.mean(axis=1))
    n_genes = max(_TELLING_GENES, _LEAST_VALUES // centred.shape[1])
    top = centred[np.sort(np.argsort(-variances, kind="stable")[:n_genes])]
    return np.ascontiguousarray((top - top.mean(axis=1, keepdims=True)).T)


def vote_on_groups(centred: np.ndarray, n_clusters: int | None, n_draws: int, seed: int) -> Vote:
    """Group the columns of a matrix whose genes have a mean of 0."""
    n_genes, n_samples = centred.shape
    profiles = _switched_on(centred) if n_genes >= MANY_GENES else most_variable(centred)
    core = np.sort(random_stream(seed, 2).permutation(n_samples)[: max(_MOST_SAMPLES, n_clusters or 0)])
    most = min(_MOST_GROUPS, len(core) // 2, max(6, int(np.sqrt(len(core))) + 1))
    job = _Job(profiles, core, [n_clusters] if n_clusters else list(range(2, most + 1)), seed)
    draws = run_tasks(_draw, job, range(n_draws), "Grouping samples")
    labels, scores = np.array([drawn for drawn, _ in draws]), np.mean([score for _, score in draws], axis=0)
    by_count = pd.DataFrame(scores - [scores[:, 0].min(), 0, 0], columns=["bic", "leak", "pair_leak"])
    by_count.insert(0, "n_clusters", job.counts)
    by_count["votes"] = (labels.max(axis=1)[:, None] + 1 == job.counts).mean(axis=0)
    return Vote(*_consensus(labels, core, n_clusters), by_count)


def _switched_on(centred: np.ndarray) -> np.ndarray:
    """A type of cell shows in the genes that it switches on; low values are mostly noise and quality."""
    shrunk = _WEIGHT_BELOW_MEAN * centred
    profiles = most_variable(np.maximum(centred, shrunk, out=shrunk))
    # Noisy samples stand out in all genes. Some of that level stays, as all might mark the same group.
    return profiles - 2 / 3 * profiles.mean(axis=1, keepdims=True)


def _draw(job: _Job, draw: int) -> tuple[np.ndarray, np.ndarray]:
    """Group the samples on half of the genes. Gives the labels, and the BIC and leaks of each count."""
    points = held_out = job.profiles
    if (n_genes := points.shape[1]) >= MANY_GENES:
        # Draws come in pairs that swap the halves.
        half = random_stream(job.seed, 3, draw // 2).permutation(n_genes) % 2 == draw % 2
        points, held_out = (half_scaled(job.profiles[:, genes]) for genes in (half, ~half))
    n_core = len(job.core)
    n_axes = min(_MOST_AXES, points.shape[1], max(n_core // 4, min(5, n_core // 2 - 1), 1))
    points = points - points[job.core].mean(axis=0)
    points = points @ principal_axes(points[job.core], n_axes)[1]
    seed = int(random_stream(job.seed, 4, draw).integers(2**31))
    groupings = fit_groupings(points[job.core], job.counts, seed)

    apart = squared_distances(held_out[job.core])
    np.fill_diagonal(apart, np.inf)
    neighbours = np.argsort(apart, axis=1, kind="stable")[:, : min(_NEIGHBOURS, n_core - 1)]
    scores = np.array([(bic, *_leaks(labels, neighbours)) for labels, _, bic in groupings])
    chosen = groupings[_choose(np.array([grouping.deviance for grouping in groupings]), *scores.T)].labels
    centres = cluster_means(points[job.core], chosen)
    labels = (points @ centres.T - np.vecdot(centres, centres) / 2).argmax(axis=1)
    labels[job.core] = chosen
    return labels, scores


def _choose(deviance: np.ndarray, bic: np.ndarray, leak: np.ndarray, pair_leak: np.ndarray) -> int:
    """The grouping of the best BIC, or a finer one whose groups keep to themselves in held-out genes."""
    best = bic.argmin()
    # Slices of a gradient leak little too, but they are hardly likelier than the whole.
    lenient = deviance + _LENIENT_PENALTY * (bic - deviance)
    distinct = (pair_leak <= _WATERTIGHT) | ((pair_leak <= _MOST_PAIR_LEAK) & (lenient < lenient[best]))
    return int(np.flatnonzero(distinct & (leak <= _MOST_LEAK)).max(initial=best))


def _leaks(labels: np.ndarray, neighbours: np.ndarray) -> tuple[float, float]:
    """The share of links to near samples that leave their group: in all, and between the worst two groups.

    A sample has no more links than its group has other members, so that triplicates can be watertight.
    """
    sizes = np.bincount(labels)
    linked = np.arange(neighbours.shape[1]) < np.maximum(sizes[labels] - 1, 1)[:, None]
    pairs = (labels[:, None] * len(sizes) + labels[neighbours])[linked]
    links = np.bincount(pairs, minlength=len(sizes) ** 2).reshape(len(sizes), -1)
    links = links + links.T
    inside = links.diagonal()
    between = links / np.maximum(links + inside[:, None], 1)
    np.fill_diagonal(between, 0)
    return 1 - inside.sum() / links.sum(), between.max()


def _consensus(labels: np.ndarray, core: np.ndarray, n_clusters: int | None) -> tuple[np.ndarray, np.ndarray]:
    """Groups whose members most draws put together, and how often each sample was with its group."""
    n_draws, n_samples = labels.shape
    memberships = np.hstack([np.eye(drawn.max() + 1)[drawn] for drawn in labels])
    together = memberships[core] @ memberships[core].T / n_draws
    tree = Tree.from_merges(*average_merges(1 - together), pd.Index(core), "consensus", "average")
    found = (tree.cut(n_clusters) if n_clusters else tree.cut(height=0.499)).labels.to_numpy() - 1
    sizes = np.bincount(found)
    shares = memberships @ cluster_means(memberships[core], found).T / n_draws
    groups = shares.argmax(axis=1)
    groups[core] = found
    confidence = shares[np.arange(n_samples), groups]
    # Among many samples, a pair is what the vote left over.
    alone = sizes[groups] < (2 if n_clusters or n_samples < 50 else 3)
    confidence[core] = (confidence[core] * sizes[found] - 1) / np.maximum(sizes[found] - 1, 1)
    return np.where(alone & (n_clusters is None), -1, groups), np.where(alone, np.nan, confidence.clip(0, 1))
