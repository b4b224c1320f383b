"""Test whether samples are more lumpy than one cloud with the same correlation between genes."""

from typing import NamedTuple

import numpy as np

from ...clustering.partitions.hartigan.starts import fit_distances, squared_distances
from ...runtime.parallel import run_tasks, spans
from ...runtime.seeds import random_stream
from ..coexpression.geometry import half_scaled

_MOST_SAMPLES = 300
_MOST_AXES = 10
_COUNTS = (2, 3, 4, 6, 9)
_N_FLIPS = 19
_N_ROTATIONS = 199
_ROTATIONS_PER_TASK = 50
# So few samples can hardly reach the stricter level, however clear their groups.
_FEW_SAMPLES, _LENIENT_LEVEL, _LEVEL = 12, 0.05, 0.02


class Verdict(NamedTuple):
    genes_correlate: bool
    p: float
    level: float

    @property
    def has_groups(self) -> bool:
        return self.genes_correlate and self.p <= self.level


def judge_one_group(centred: np.ndarray, seed: int) -> Verdict:
    """`centred` holds samples as rows, and genes with a mean of 0 as columns.

    Rotating the samples at random keeps the covariance of the genes exactly. It leaves one Gaussian cloud
    as likely as it was, but smears out groups. So k-means must fit the samples better than their rotations.
    """
    random = random_stream(seed, 0)
    centred = centred[np.sort(random.permutation(len(centred))[:_MOST_SAMPLES])]
    centred = centred - centred.mean(axis=0)
    n_samples, n_genes = centred.shape
    level = _LENIENT_LEVEL if n_samples < _FEW_SAMPLES else _LEVEL
    if n_samples < 4:
        return Verdict(False, 1.0, level)
    points = _shared_coordinates(
        centred, min(_MOST_AXES, max(2, n_samples // 3, min(4, n_samples // 2 - 1)), n_genes)
    )
    tasks = spans(_N_ROTATIONS, _ROTATIONS_PER_TASK)
    misfits = np.vstack([_misfits(points), *run_tasks(_rotated_misfits, (points, seed), tasks, "Testing")])
    lumpiness = ((misfits.mean(axis=0) - misfits) / (misfits.std(axis=0) + 1e-12)).max(axis=1)
    return Verdict(_genes_correlate(centred, random), float((lumpiness >= lumpiness[0]).mean()), level)


def _genes_correlate(centred: np.ndarray, random: np.random.Generator) -> bool:
    """Random signs make genes independent, but keep wild values and noisy samples, as rotation does not."""
    if centred.shape[1] <= _MOST_AXES:
        return True  # among so few genes, one alone may hold the groups

    def strongest_axis(values: np.ndarray) -> float:
        return float(np.linalg.eigvalsh(_double_centred(_products_between(values)))[-1])

    observed = strongest_axis(centred)
    flips = (centred * (2 * random.integers(2, size=centred.shape) - 1) for _ in range(_N_FLIPS))
    return all(strongest_axis(flipped - flipped.mean(axis=0)) < observed for flipped in flips)


def _shared_coordinates(centred: np.ndarray, n_axes: int) -> np.ndarray:
    """Principal coordinates of what samples share with others, so that one's own noise makes no axis."""
    products = _products_between(centred)
    for _ in range(4):
        variances, axes = np.linalg.eigh(_double_centred(products))
        points = axes[:, -n_axes:] * np.sqrt(np.maximum(variances[-n_axes:], 0))
        np.fill_diagonal(products, np.square(points).sum(axis=1))
    return points


def _products_between(rows: np.ndarray) -> np.ndarray:
    products = rows @ rows.T
    np.fill_diagonal(products, 0)
    return products


def _double_centred(products: np.ndarray) -> np.ndarray:
    means = products.mean(axis=0)
    return products - means - means[:, None] + means.mean()


def _rotated_misfits(job: tuple[np.ndarray, int], rotations: slice) -> np.ndarray:
    points, seed = job
    random, lengths = random_stream(seed, 1, rotations.start), np.linalg.norm(points, axis=0)
    clouds = random.normal(size=(rotations.stop - rotations.start, *points.shape))
    frames = np.linalg.qr(clouds - clouds.mean(axis=1, keepdims=True))[0]
    return np.array([_misfits(frame * lengths) for frame in frames])


def _misfits(points: np.ndarray) -> np.ndarray:
    """The log share of the scatter that k-means leaves: for several k, and on the first axis alone."""
    counts = [count for count in _COUNTS if count <= len(points) // 2]
    # Scaling draws in far-out samples, which would else pass for groups.
    shares = [*_unexplained(half_scaled(points), counts), *_unexplained(points[:, -1:], [2])]
    return np.log(np.maximum(shares, 1e-12))


def _unexplained(points: np.ndarray, counts: list[int]) -> list[float]:
    squared = squared_distances(points)
    total = squared.sum() / (2 * len(points)) or 1
    return [fit_distances(squared, count, n_starts=2).sum_of_squares / total for count in counts]
