"""The best of several k-means starts, on bare arrays: cheap enough to resample."""

import math
from typing import NamedTuple

import numpy as np

from ....runtime.blas import serial_blas
from ....runtime.errors import check_count
from ....runtime.parallel import on_threads, run_tasks, spans
from ....runtime.seeds import random_stream
from . import among_few, among_many
from .among_few import squared_distances
from .relocation import relocated

_ALWAYS_FEW = 400
_NEVER_FEW = 4000
_STARTS_PER_TASK = 16
_FIRST_PASSES = 2
_STARTS_PER_FINALIST = 5
_TRIAL_PASSES = 6
_MANY = 4000  # points, among which centres drift for longer before they settle
_MOST_RELOCATIONS = 20
_MOST_CLUSTERS_TO_RELOCATE = 3000  # it takes a matrix of the pairs of clusters


class Fit(NamedTuple):
    labels: np.ndarray  # from 0, with no cluster empty
    sum_of_squares: float


class _Job(NamedTuple):
    items: np.ndarray | among_many.Cloud
    n_clusters: int
    seed: int
    spread: bool


def fit_points(
    points: np.ndarray, n_clusters: int, *, n_starts: int = 10, seed: int = 0, spread: bool = True
) -> Fit:
    """k-means of complete rows, started by k-means++ or, unless `spread`, from random partitions."""
    if len(points) <= max(_ALWAYS_FEW, min(points.shape[1], _NEVER_FEW)):
        return fit_distances(
            squared_distances(points), n_clusters, n_starts=n_starts, seed=seed, spread=spread
        )
    check_count("n_clusters", n_clusters, most=len(points))
    cloud = among_many.as_cloud(points)
    fits = run_tasks(_start_among_many, _Job(cloud, n_clusters, seed, spread), range(n_starts), "k-means")
    # The first passes tell which starts are worth following.
    finalists = sorted(fits, key=lambda fit: fit.sum_of_squares)[: math.ceil(n_starts / _STARTS_PER_FINALIST)]
    best = _best(on_threads(lambda fit: _tried(cloud, fit.labels), finalists))
    n_tries = n_starts // 2 * (2 if len(points) > _MANY else 1)
    return _finish(cloud, best, min(n_tries, _MOST_RELOCATIONS), random_stream(seed))


def fit_distances(
    squared: np.ndarray, n_clusters: int, *, n_starts: int = 10, seed: int = 0, spread: bool = True
) -> Fit:
    """The same from a C-ordered float64 matrix of squared distances, which resampling can just subset."""
    check_count("n_clusters", n_clusters, most=len(squared))
    job, batches = _Job(squared, n_clusters, seed, spread), spans(n_starts, _STARTS_PER_TASK)
    if len(batches) == 1:
        return _starts_among_few(job, batches[0])
    return _best(run_tasks(_starts_among_few, job, batches, "k-means"))


@serial_blas()
def refine(points: np.ndarray, labels: np.ndarray) -> Fit:
    """k-means from one given partition, whose labels count from 0 without a gap."""
    labels = labels.astype(np.int64)
    return Fit(labels, among_many.settle(among_many.as_cloud(points), labels))


@serial_blas()
def _finish(cloud: among_many.Cloud, best: Fit, n_tries: int, random: np.random.Generator) -> Fit:
    """Try to relocate centres, then follow the winner alone through its long tail of small gains."""
    n_clusters = int(best.labels.max()) + 1
    for done in range(n_tries if 2 < n_clusters <= _MOST_CLUSTERS_TO_RELOCATE else 0):
        labels = relocated(cloud, best.labels, math.ceil(n_clusters / (3 + done)), random)
        best = _best([best, _tried(cloud, labels)])
    labels = best.labels.copy()
    return Fit(labels, among_many.settle(cloud, labels))


def _tried(cloud: among_many.Cloud, labels: np.ndarray) -> Fit:
    labels = labels.copy()
    return Fit(labels, among_many.settle(cloud, labels, _TRIAL_PASSES * (3 if len(labels) > _MANY else 1)))


def random_labels(n_items: int, n_clusters: int, random: np.random.Generator) -> np.ndarray:
    """Clusters of equal size, give or take one."""
    return random.permutation(n_items) % n_clusters


def _start_among_many(job: _Job, start: int) -> Fit:
    cloud, random = among_many.Cloud(*job.items), random_stream(job.seed, start)
    if job.spread:
        labels = among_many.spread_seeds(cloud, job.n_clusters, _n_trials(job.n_clusters), random)
    else:
        labels = random_labels(len(cloud.exact), job.n_clusters, random)
    return Fit(labels, among_many.settle(cloud, labels, _FIRST_PASSES if job.spread else _TRIAL_PASSES))


def _starts_among_few(job: _Job, batch: slice) -> Fit:
    squared, random = np.asarray(job.items), random_stream(job.seed, batch.start)
    n_starts, n_clusters = batch.stop - batch.start, int(job.n_clusters)
    if job.spread:
        starts = np.empty((n_starts, len(squared)), dtype=np.int64)
        among_few.spread_seeds(squared, random.random((n_starts, n_clusters, _n_trials(n_clusters))), starts)
    else:
        starts = np.array([random_labels(len(squared), n_clusters, random) for _ in range(n_starts)])
    totals = np.empty(n_starts)
    among_few.settle_all(squared, n_clusters, starts, totals)
    best = totals.argmin()
    return Fit(starts[best], float(totals[best]))


def _n_trials(n_clusters: int) -> int:
    return 2 + int(math.log(n_clusters))


def _best(fits: list[Fit]) -> Fit:
    return min(fits, key=lambda fit: fit.sum_of_squares)
