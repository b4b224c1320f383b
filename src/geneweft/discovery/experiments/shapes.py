"""Cluster courses by their shape, into as many patterns as the replicates can tell apart.

A course plus a draw of its noise, and the course minus that draw, are as independent as two halves of the
replicates. So a boundary that only cuts through noise parts the genes differently in the two.
"""

from typing import NamedTuple

import numpy as np

from ...model.partition import numbered_by_size
from ...runtime.seeds import random_stream

_MOST_PATTERNS = 30
_MOST_GENES_IN_SEARCH = 3000
# The least correlation of a gene with its pattern, and the most of two patterns that no gap divides.
_LEAST_FIT, _ALIKE = 0.5, 0.9
_GAP = 4.0  # in standard deviations; the halves of an even spread lie 3.5 apart
_LEAST_KAPPA = 0.5
_LEAST_KEPT = 0.5


class Shapes(NamedTuple):
    """Each gene's pattern from 1, or 0, and how often it stays there; each pattern's shape and stability."""

    labels: np.ndarray
    confidence: np.ndarray
    centres: np.ndarray
    stability: np.ndarray


def unit(rows: np.ndarray) -> np.ndarray:
    return rows / np.maximum(np.sqrt(np.einsum("...i,...i", rows, rows)), 1e-12)[..., None]


def find_shapes(
    courses: np.ndarray, noise: np.ndarray, doubts: np.ndarray, min_size: int, seed: int
) -> Shapes:
    """`courses` are centred, genes by groups, and `noise` holds several draws of their errors.

    `doubts` are the genes' p-values as shares of the largest that is called, which for false discoveries are
    spread evenly from 0 to 1. A pattern whose doubts are not clearly smaller is dropped.
    """
    random = random_stream(seed, 1)
    shapes = unit(courses)
    some = np.sort(random.permutation(len(shapes))[:_MOST_GENES_IN_SEARCH])
    centres = _search(shapes[some], courses[some], noise[:, some], doubts[some], min_size, random)
    labels, centres = _settle(shapes, centres, 50)
    sound = np.append(_is_sound(labels, len(centres), doubts, min_size), False)
    labels = numbered_by_size(np.where(sound[labels], labels, -1)) - 1
    centres = unit(_sums(shapes, labels, labels.max() + 1))
    return Shapes(labels + 1, *_recovery(courses, noise, labels, centres))


def _search(
    shapes: np.ndarray,
    courses: np.ndarray,
    noise: np.ndarray,
    doubts: np.ndarray,
    min_size: int,
    random: np.random.Generator,
) -> np.ndarray:
    """Start with too many patterns, and join the least distinct pair until all are told apart."""
    halves = np.stack([courses + noise, courses - noise])
    centres = _spread_out(shapes, min(_MOST_PATTERNS, max(len(shapes) // min_size, 2)), random)
    while True:
        labels, centres = _settle(shapes, centres, 8)
        if len(centres) < 2:
            return centres
        sums = _sums(shapes, labels, len(centres))
        pair = _least_distinct(shapes, labels, centres, _confusion(halves, shapes, labels, sums))
        if pair is not None:
            centres = unit(np.vstack([np.delete(sums, pair, axis=0), sums[list(pair)].sum(axis=0)]))
        elif (sound := _is_sound(labels, len(centres), doubts, min_size)).all():
            return centres
        else:
            sizes = np.bincount(labels + 1, minlength=len(centres) + 1)[1:]
            centres = np.delete(centres, np.argmin(np.where(sound, np.inf, sizes)), axis=0)


def _spread_out(shapes: np.ndarray, n_centres: int, random: np.random.Generator) -> np.ndarray:
    """The starts of k-means++."""
    chosen, distances = [], np.ones(len(shapes))
    while len(chosen) < n_centres and distances.max() > 1e-4:
        chosen.append(random.choice(len(shapes), p=distances / distances.sum()))
        distances = np.minimum(distances, np.maximum(1 - shapes @ shapes[chosen[-1]], 0))
    return shapes[chosen]


def _settle(shapes: np.ndarray, centres: np.ndarray, n_rounds: int) -> tuple[np.ndarray, np.ndarray]:
    """Spherical k-means, in which a gene that fits no centre has the label -1."""
    labels = np.full(len(shapes), -1)
    for _ in range(n_rounds if len(centres) else 0):
        earlier, labels = labels, _nearest(shapes, centres)
        if (labels == earlier).all():
            break
        centres = unit(_sums(shapes, labels, len(centres)))
    used = np.bincount(labels + 1, minlength=len(centres) + 1)[1:] > 0
    return np.append(np.cumsum(used) - 1, -1)[labels], centres[used]


def _nearest(shapes: np.ndarray, centres: np.ndarray) -> np.ndarray:
    fits = shapes @ centres.T
    labels = fits.argmax(axis=1)
    return np.where(fits[np.arange(len(fits)), labels] >= _LEAST_FIT, labels, -1)


def _sums(rows: np.ndarray, labels: np.ndarray, n_clusters: int) -> np.ndarray:
    return (labels == np.arange(n_clusters)[:, None]).astype(rows.dtype) @ rows


def _confusion(halves: np.ndarray, shapes: np.ndarray, labels: np.ndarray, sums: np.ndarray) -> np.ndarray:
    """How often one half puts a gene in one pattern, and the other half in another."""
    members, n_clusters = np.flatnonzero(labels >= 0), len(sums)
    fits = halves @ unit(sums).T
    # A gene must not vouch for itself through its share in its own pattern.
    others = np.zeros_like(shapes)
    others[members] = unit(sums[labels[members]] - shapes[members])
    fits[:, :, members, labels[members]] = np.einsum("hdgi,gi->hdg", halves, others)[:, :, members]
    first, second = fits.argmax(axis=-1)[:, :, members]
    counts = np.bincount((first * n_clusters + second).ravel(), minlength=n_clusters**2)
    counts = counts.reshape(n_clusters, n_clusters)
    return counts + counts.T


def _least_distinct(
    shapes: np.ndarray, labels: np.ndarray, centres: np.ndarray, confusion: np.ndarray
) -> tuple[int, int] | None:
    """The pair of patterns to join, if any. Opposite shapes are never joined."""
    likeness, own = centres @ centres.T, np.diag(confusion)
    kept_from = own[:, None] / np.maximum(own[:, None] + confusion, 1)
    kappa = kept_from + kept_from.T - 1
    blurred = own < _LEAST_KEPT * confusion.sum(axis=1)
    joinable = (kappa < _LEAST_KAPPA) | blurred[:, None] | blurred
    for first, second in np.argwhere(np.triu(~joinable & (likeness > _ALIKE), 1)):
        along = shapes @ (centres[first] - centres[second])
        one, other = along[labels == first], along[labels == second]
        joinable[first, second] = one.mean() - other.mean() < _GAP * np.sqrt((one.var() + other.var()) / 2)
    joinable &= np.triu(likeness > 0, 1)
    if not joinable.any():
        return None
    first, second = divmod(int(np.argmax(np.where(joinable, likeness - kappa, -np.inf))), len(centres))
    return first, second


def _is_sound(labels: np.ndarray, n_clusters: int, doubts: np.ndarray, min_size: int) -> np.ndarray:
    sizes, sums = (np.bincount(labels + 1, weights, n_clusters + 1)[1:] for weights in (None, doubts))
    return (sizes >= min_size) & ((sums < sizes / 2 - 2.5 * np.sqrt(sizes / 12)) | (sums < sizes / 20))


def _recovery(
    courses: np.ndarray, noise: np.ndarray, labels: np.ndarray, centres: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The genes' confidence, the centres, and each pattern's mean Jaccard index under fresh noise."""
    stays, jaccard, n_clusters = np.zeros(len(labels)), np.zeros(len(centres)), len(centres)
    draws = [*noise, *-noise] if n_clusters else []
    for draw in draws:
        shapes = unit(courses + draw)
        again = _nearest(shapes, unit(_sums(shapes, _nearest(shapes, centres), n_clusters)))
        stays += again == labels
        both, before, after = (
            np.bincount(found + 1, minlength=n_clusters + 1)[1:]
            for found in (labels[again == labels], labels, again)
        )
        jaccard += both / (before + after - both)
    return np.where(labels >= 0, stays / max(len(draws), 1), np.nan), centres, jaccard / max(len(draws), 1)
