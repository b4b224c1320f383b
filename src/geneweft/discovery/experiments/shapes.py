"""Cluster courses by their shape, into as many patterns as the replicates can tell apart.

A course plus a draw of its noise, and the course minus that draw, are as independent as two halves of the
replicates. So a boundary that only cuts through noise parts the genes differently in the two.
"""

from typing import NamedTuple

import numpy as np

from ...model.partition import numbered_by_size
from ...runtime.seeds import random_stream
from ..subtyping.groupings import unit

_MOST_PATTERNS = 30
_MOST_GENES_IN_SEARCH = 3000
_LEAST_STABILITY_OF_RARE = 0.6
_LEAST_FIT = 0.5  # of a gene with its pattern, as a correlation
# Between the halves: Cohen's kappa of any two patterns, and the weighted share of genes that agree.
_LEAST_KAPPA, _LEAST_AGREEMENT = 0.5, 0.81
# Patterns that correlate more are one shape, unless a gap of so many standard deviations divides their genes.
# The two halves of an even spread lie 3.5 apart.
_ALIKE, _GAP = 0.9, 4.0


class Shapes(NamedTuple):
    """Each gene's pattern from 1, or 0, and how often it stays there; each pattern's shape and stability."""

    labels: np.ndarray
    confidence: np.ndarray
    centres: np.ndarray
    stability: np.ndarray


def find_shapes(
    courses: np.ndarray, noise: np.ndarray, p: np.ndarray, cut: float | None, min_size: int, seed: int
) -> Shapes:
    """`courses` are centred, genes by groups, and `noise` holds several draws of their errors.

    If the genes were chosen for a `p` up to `cut`, false discoveries spread evenly below it. A pattern whose
    p-values are not clearly smaller than that is dropped.
    """
    shapes, doubts = unit(courses), p / cut if cut else np.zeros(len(p))
    weights = 1 - np.argsort(np.argsort(p, kind="stable")) / len(p)
    genes, random = _Genes(courses, shapes, noise, weights, doubts), random_stream(seed, 1)
    labels, centres = _patterns(genes, min_size, random)
    # A rare shape is lost among the common ones, but stands out among the genes that they leave over.
    rare = _patterns(genes.take(np.flatnonzero(labels < 0)), min_size, random)[1]
    if len(rare):
        every = np.vstack([centres, rare])
        stability = _recovery(courses, noise, _nearest(shapes, every), every)[1]
        centres = np.vstack([centres, rare[stability[len(centres) :] >= _LEAST_STABILITY_OF_RARE]])
        if len(centres):
            labels = _nearest(shapes, centres)
            labels = _only(_is_sound(labels, len(centres), doubts, min_size), labels, centres)[0]
    labels = numbered_by_size(labels) - 1
    centres = unit(_sums(shapes, labels, labels.max(initial=-1) + 1))
    confidence, stability = _recovery(courses, noise, labels, centres)
    return Shapes(labels + 1, confidence, centres, stability)


class _Genes(NamedTuple):
    courses: np.ndarray
    shapes: np.ndarray
    noise: np.ndarray
    weights: np.ndarray  # from 1 for the smallest p-value down to 0
    doubts: np.ndarray

    def take(self, rows: np.ndarray) -> "_Genes":
        return _Genes(
            self.courses[rows], self.shapes[rows], self.noise[:, rows], self.weights[rows], self.doubts[rows]
        )


def _patterns(genes: _Genes, min_size: int, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Search among some of the genes, and settle among all."""
    n_genes = len(genes.shapes)
    if n_genes < min_size:
        return np.full(n_genes, -1), genes.shapes[:0]
    some = np.sort(random.permutation(n_genes)[:_MOST_GENES_IN_SEARCH])
    centres = _search(genes.take(some), max(min_size * len(some) // n_genes, 1), random)
    labels, centres = _settle(genes.shapes, centres, 50)
    return _only(_is_sound(labels, len(centres), genes.doubts, min_size), labels, centres)


def _only(kept: np.ndarray, labels: np.ndarray, centres: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return np.append(np.where(kept, np.cumsum(kept) - 1, -1), -1)[labels], centres[kept]


def _search(genes: _Genes, min_size: int, random: np.random.Generator) -> np.ndarray:
    """Start with too many patterns, and join the least distinct pair until all are told apart."""
    shapes = genes.shapes
    centres = _spread_out(shapes, min(_MOST_PATTERNS, max(len(shapes) // min_size, 2)), random)
    while True:
        labels, centres = _settle(shapes, centres, 10)
        if len(centres) < 2:
            return centres
        sums = _sums(shapes, labels, len(centres))
        if pair := _least_distinct(genes, labels, sums):
            centres = unit(np.vstack([np.delete(sums, pair, axis=0), sums[pair].sum(axis=0)]))
        elif (sound := _is_sound(labels, len(centres), genes.doubts, min_size)).all():
            return centres
        else:
            centres = np.delete(
                centres, np.argmin(np.where(sound, np.inf, _sizes(labels, len(sums)))), axis=0
            )


def _spread_out(shapes: np.ndarray, n_centres: int, random: np.random.Generator) -> np.ndarray:
    """The starts of greedy k-means++."""
    chosen: list[int] = []
    distances = shapes.any(axis=1).astype(np.float64)
    while len(chosen) < n_centres and distances.max() > 1e-4:
        tries = random.choice(len(shapes), 5, p=distances / distances.sum())
        after = np.minimum(distances, np.maximum(1 - shapes[tries] @ shapes.T, 0))
        chosen.append(tries[best := after.sum(axis=1).argmin()])
        distances = after[best]
    return shapes[chosen]


def _settle(shapes: np.ndarray, centres: np.ndarray, n_rounds: int) -> tuple[np.ndarray, np.ndarray]:
    """Spherical k-means, in which a gene that fits no centre has the label -1."""
    labels = np.full(len(shapes), -1)
    for _ in range(n_rounds if len(centres) else 0):
        earlier, labels = labels, _nearest(shapes, centres)
        if (labels == earlier).all():
            break
        centres = unit(_sums(shapes, labels, len(centres)))
    return _only(_sizes(labels, len(centres)) > 0, labels, centres)


def _nearest(shapes: np.ndarray, centres: np.ndarray) -> np.ndarray:
    fits = shapes @ centres.T
    labels = fits.argmax(axis=1)
    return np.where(fits[np.arange(len(fits)), labels] >= _LEAST_FIT, labels, -1)


def _sums(rows: np.ndarray, labels: np.ndarray, n_clusters: int) -> np.ndarray:
    return (labels == np.arange(n_clusters)[:, None]).astype(rows.dtype) @ rows


def _sizes(labels: np.ndarray, n_clusters: int, weights: np.ndarray | None = None) -> np.ndarray:
    return np.bincount(labels + 1, weights, n_clusters + 1)[1:]


def _least_distinct(genes: _Genes, labels: np.ndarray, sums: np.ndarray) -> list[int]:
    """The pair of patterns to join, if any. Opposite shapes are never joined."""
    centres, n_clusters = unit(sums), len(sums)
    first, second = _placed_by_halves(genes, labels, sums)
    confusion = np.bincount((first * n_clusters + second).ravel(), minlength=n_clusters**2)
    confusion = (square := confusion.reshape(n_clusters, n_clusters)) + square.T
    own = np.diag(confusion)[:, None]
    kept = own / np.maximum(own + confusion, 1)
    kappa, likeness = kept + kept.T - 1, centres @ centres.T
    weights = genes.weights[labels >= 0]
    too_fine = (first == second).mean(axis=0) @ weights < _LEAST_AGREEMENT * weights.sum()
    pairs = np.argwhere(
        np.triu((likeness > 0) & ((kappa < _LEAST_KAPPA) | (likeness > _ALIKE) | too_fine), 1)
    )
    for one, other in pairs[np.argsort((kappa - likeness)[*pairs.T], kind="stable")]:
        along = genes.shapes @ (centres[one] - centres[other])
        ours, theirs = along[labels == one], along[labels == other]
        has_gap = ours.mean() - theirs.mean() > _GAP * np.sqrt((ours.var() + theirs.var()) / 2)
        if kappa[one, other] < _LEAST_KAPPA or not has_gap:
            return [one, other]
    return []


def _placed_by_halves(genes: _Genes, labels: np.ndarray, sums: np.ndarray) -> np.ndarray:
    """The pattern in which each half of each draw puts each assigned gene."""
    noise = genes.noise[: max(100 // len(sums), 3)]  # many patterns are only a step on the way
    halves = np.stack([genes.courses + noise, genes.courses - noise])
    fits = halves @ unit(sums).T
    # A gene must not vouch for itself through its share in its own pattern.
    without_itself = unit(sums[labels] - genes.shapes)
    fits[:, :, np.arange(len(labels)), labels] = np.einsum("hdgi,gi->hdg", halves, without_itself)
    return fits.argmax(axis=-1)[:, :, labels >= 0]


def _is_sound(labels: np.ndarray, n_clusters: int, doubts: np.ndarray, min_size: int) -> np.ndarray:
    sizes, total = _sizes(labels, n_clusters), _sizes(labels, n_clusters, doubts)
    below_chance = (total < sizes / 2 - 2.5 * np.sqrt(sizes / 12)) | (total < sizes / 20)
    return (sizes >= min_size) & below_chance


def _recovery(
    courses: np.ndarray, noise: np.ndarray, labels: np.ndarray, centres: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Under fresh noise: how often each gene stays, and each pattern's mean Jaccard index."""
    n_clusters, n_draws = len(centres), 2 * len(noise)
    stays, jaccard = np.zeros(len(labels)), np.zeros(n_clusters)
    for draw in [*noise, *-noise] if n_clusters else []:
        shapes = unit(courses + draw)
        again = _nearest(shapes, unit(_sums(shapes, _nearest(shapes, centres), n_clusters)))
        stays += again == labels
        both = _sizes(labels[again == labels], n_clusters)
        jaccard += both / (_sizes(labels, n_clusters) + _sizes(again, n_clusters) - both)
    return np.where(labels >= 0, stays / n_draws, np.nan), jaccard / n_draws
