"""Each gene's course across the groups, without blocks and batches, and draws of its noise."""

import numpy as np
import pandas as pd

from ...model.identifiers import id_order
from ...model.study import Study
from ...runtime.seeds import random_stream
from ...stats.linear_model import fit_model, orthonormal
from .plans import Plan

_N_DRAWS = 10


class Courses:
    """The fit of a plan's last model to a study, with the samples in the order of their names."""

    def __init__(self, study: Study, plan: Plan) -> None:
        assert plan.courses is not None
        matrix = plan.models[-1].matrix
        samples = id_order(study.logs.samples)
        samples = samples[~np.isnan(matrix[samples]).any(axis=1)]
        values, matrix = study.logs.values.take(samples, axis=1), matrix[samples]
        roots = np.sqrt(_sample_weights(values, matrix, np.isin(samples, study.unusual)))
        self._basis, to_basis = orthonormal(matrix * roots[:, None])
        contrasts = plan.courses - plan.courses.mean(axis=0)
        self._to_courses = self._basis @ (contrasts @ to_basis).T
        self._subjects = pd.factorize(samples if plan.subjects is None else plan.subjects[samples])[0]
        self._weighted = _completed(values, matrix)
        self._weighted *= roots
        self.values = self._weighted @ self._to_courses

    def noise(self, rows: np.ndarray, seed: int) -> np.ndarray:
        """Draws by genes by groups, from the residuals with random signs (the wild bootstrap; Wu 1986).

        All genes get the same signs, so that what disturbs many genes in one sample stays together. A sample
        without replicates has no residual, and borrows one.
        """
        random = random_stream(seed, 0)
        residuals = (values := self._weighted[rows]) - values @ self._basis @ self._basis.T
        free = 1 - np.square(self._basis).sum(axis=1)
        lenders = np.flatnonzero(free > 1e-8)
        subjects = self._subjects
        draws = np.empty((_N_DRAWS, len(rows), self.values.shape[1]), dtype=np.float32)
        for draw, signs in zip(draws, _balanced_signs(subjects.max() + 1, random), strict=True):
            sources = np.where(free > 1e-8, np.arange(len(free)), random.choice(lenders, len(free)))
            draw[:] = (
                residuals[:, sources] @ (self._to_courses.T * signs[subjects] / np.sqrt(free[sources])).T
            )
        return draws


def _balanced_signs(n_samples: int, random: np.random.Generator) -> np.ndarray:
    """Draws by samples. Of many tries, the one whose draws are least alike."""
    tries = random.choice([-1.0, 1.0], (200, _N_DRAWS, n_samples))
    return tries[np.square(tries @ tries.transpose(0, 2, 1)).sum(axis=(1, 2)).argmin()]


def _completed(values: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    """Gaps take the fitted value, or the gene's mean where a whole group is missing."""
    gappy = np.isnan(values).any(axis=1)
    if gappy.any():
        fit = fit_model(values[gappy], matrix, matrix)
        guesses = np.where(np.isnan(fit.effects), np.nan_to_num(fit.means)[:, None], fit.effects)
        values[gappy] = np.where(np.isnan(fit.values), guesses, fit.values)
    return values


def _sample_weights(values: np.ndarray, matrix: np.ndarray, unusual: np.ndarray) -> np.ndarray:
    """An unusual sample counts less, by as much as it strays further than the others from their fit."""
    weights = np.ones(len(matrix))
    if unusual.any() and not unusual.all():
        fit = fit_model(values, matrix, matrix[unusual], (~unusual).astype(float))
        with np.errstate(divide="ignore", invalid="ignore"):
            misses = np.square(values[:, unusual] - fit.effects) / fit.variances[:, None] - fit.unscaled
        for place, column in zip(np.flatnonzero(unusual), misses.T, strict=True):
            if len(column := column[np.isfinite(column)]):
                weights[place] = 1 / max(np.median(column), 1)
    return weights
