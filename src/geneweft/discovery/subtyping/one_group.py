"""Test whether samples are more lumpy than one Gaussian cloud with the same correlation between genes."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ...runtime.parallel import run_tasks
from ...runtime.seeds import random_stream
from .groupings import directions, spherical_k_means

FEWEST_SAMPLES = 4
_COUNTS = np.array([2, 3, 4, 6, 10, 17, 29, 50])
_N_BATCHES, _ROTATIONS_PER_BATCH = 4, 50
_CLOSE_CASES = (1e-4, 0.1)
# So few samples can hardly reach the stricter level, however clear their groups.
_FEW_SAMPLES, _LENIENT_LEVEL, _LEVEL = 12, 0.05, 0.03


class Verdict(NamedTuple):
    genes_correlate: bool
    p: float
    level: float

    @property
    def has_groups(self) -> bool:
        return self.p <= self.level


def judge_one_group(scores: np.ndarray, seed: int) -> Verdict:
    """`scores` are the samples' places on their shared axes, each of variance 1.

    Rotating the samples at random keeps the covariance of the genes exactly. It leaves one Gaussian cloud as
    likely as it was, but smears out groups. So k-means must fit the samples better than their rotations, for
    several k, each on the first k - 1 axes. The first batch of rotations settles all but close cases.
    """
    n_samples, n_axes = scores.shape
    level = _LENIENT_LEVEL if n_samples < _FEW_SAMPLES else _LEVEL
    if not n_axes:
        return Verdict(False, 1.0, level)
    counts = _COUNTS[min(max(n_axes + 1, _COUNTS[3]), n_samples // 2) >= _COUNTS]
    scores = scores[:, : counts[-1] - 1]
    job = (scores.shape, tuple(counts.tolist()), seed)
    misfits = np.vstack([_misfits(scores[None], job[1]), _rotated_misfits(job, 0)])
    if _CLOSE_CASES[0] < (p := _significance(misfits)) < _CLOSE_CASES[1]:
        more = run_tasks(_rotated_misfits, job, range(1, _N_BATCHES), "Testing")
        p = _significance(np.vstack([misfits, *more]))
    return Verdict(True, p, level)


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


@lru_cache(maxsize=64)  # groups of one size share their rotations
def _rotated_misfits(job: tuple[tuple[int, ...], tuple[int, ...], int], batch: int) -> np.ndarray:
    shape, counts, seed = job
    clouds = random_stream(seed, 1, batch).standard_normal((_ROTATIONS_PER_BATCH, *shape))
    clouds -= clouds.mean(axis=1, keepdims=True)
    return _misfits(clouds @ np.linalg.inv(np.linalg.cholesky(clouds.mT @ clouds)).mT, counts)


def _misfits(clouds: np.ndarray, counts: tuple[int, ...]) -> np.ndarray:
    """The log distance that k-means leaves, in each cloud and for each k."""
    clouds = clouds.astype(np.float32)
    misfits = [spherical_k_means(directions(clouds[..., : count - 1]), count)[1] for count in counts]
    return np.log(np.maximum(misfits, 1e-6)).T
