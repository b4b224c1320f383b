"""Test whether samples are more lumpy than one Gaussian cloud with the same correlation between genes."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ...runtime.parallel import run_tasks, spans
from ...runtime.seeds import random_stream
from .groupings import directions

FEWEST_SAMPLES = 4
LEVEL = 0.03  # so that one group stays one 95 times in 100, with room to spare
_COUNTS = np.array([2, 3, 4, 6, 10, 17, 29, 50])
_N_BATCHES, _ROTATIONS_PER_BATCH = 10, 50
_CLOSE_CASES = (1e-3, 0.1)
_CELLS_PER_TILE = 100_000


class Verdict(NamedTuple):
    genes_correlate: bool
    p: float

    @property
    def has_groups(self) -> bool:
        return self.p <= LEVEL


def judge_one_group(scores: np.ndarray, seed: int) -> Verdict:
    """`scores` are the samples' places on their shared axes, each of variance 1.

    Rotating the samples at random keeps the covariance of the genes exactly. It leaves one Gaussian cloud as
    likely as it was, but smears out groups. So the samples must lie nearer to their neighbours than their
    rotations do, at the scale of k groups and on the first k - 1 axes, for several k. The first batch of
    rotations settles all but close cases.
    """
    n_samples, n_axes = scores.shape
    if not n_axes:
        return Verdict(False, 1.0)
    counts = _COUNTS[min(max(n_axes + 1, _COUNTS[3]), n_samples // 2) >= _COUNTS]
    scores = scores[:, : counts[-1] - 1]
    job = (scores.shape, tuple(counts.tolist()), seed)
    misfits = np.vstack([_misfits(scores[None], job[1]), _rotated_misfits(job, 0)])
    if _CLOSE_CASES[0] < (p := _significance(misfits)) < _CLOSE_CASES[1]:
        more = run_tasks(_rotated_misfits, job, range(1, _N_BATCHES), "Testing")
        p = _significance(np.vstack([misfits, *more]))
    return Verdict(True, p)


def _significance(misfits: np.ndarray) -> float:
    """The p-value of the first row, by its lead over the others in standard deviations, over all k."""
    leads = (misfits.mean(axis=0) - misfits) / (misfits[1:].std(axis=0) + 1e-9)
    lumpiness = np.linalg.norm(np.maximum(leads, 0), axis=1)
    observed, rotated = lumpiness[0], np.sort(lumpiness[1:])
    if observed <= rotated[-1]:
        return float((lumpiness >= observed).mean())
    # Beyond all rotations, the top fifth of them is continued as an exponential tail.
    tail = rotated[-len(rotated) // 5 :]
    return float(np.exp((rotated[-1] - observed) / (tail.mean() - tail[0] + 1e-9)) / len(lumpiness))


@lru_cache(maxsize=256)  # groups of one size share their rotations
def _rotated_misfits(job: tuple[tuple[int, ...], tuple[int, ...], int], batch: int) -> np.ndarray:
    shape, counts, seed = job
    clouds = random_stream(seed, 1, batch).standard_normal((_ROTATIONS_PER_BATCH, *shape))
    clouds -= clouds.mean(axis=1, keepdims=True)
    return _misfits(clouds @ np.linalg.inv(np.linalg.cholesky(clouds.mT @ clouds)).mT, counts)


def _misfits(clouds: np.ndarray, counts: tuple[int, ...]) -> np.ndarray:
    """In each cloud and for each k, the log distance from a sample to the nearer half of a kth of all.

    Its arithmetic mean over samples is the keener for large groups; the geometric one forgives a rare group
    its distant neighbours.
    """
    n_clouds, n_samples, _ = clouds.shape
    distances = np.empty((n_clouds, len(counts), n_samples))
    for place, count in enumerate(counts):
        n_near = max(n_samples // (2 * count), 1)
        points = directions(clouds[..., : count - 1].astype(np.float32))
        for tile in spans(n_clouds, 1 + _CELLS_PER_TILE // n_samples**2):
            cosines = points[tile] @ np.ascontiguousarray(points[tile].mT)
            cosines.sort()
            distances[tile, place] = np.maximum(1 - cosines[..., -n_near - 1 : -1].mean(axis=2), 1e-6)
    return np.hstack([np.log(distances.mean(axis=2)), np.log(distances).mean(axis=2)])
