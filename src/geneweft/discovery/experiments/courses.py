"""Each gene's course across the groups, without blocks and batches, and draws of its noise."""

import numpy as np
import pandas as pd

from ...model.identifiers import id_order
from ...model.study import Study
from ...runtime.parallel import on_threads, spans
from ...runtime.seeds import random_stream
from ...stats.linear_model import fit_model, known_rows, orthonormal
from .gene_tests import sample_weights
from .plans import Plan

_N_DRAWS = 10
_TILE_ROWS = 1024
_FEWEST_GENES_FOR_A_CROWD, _MOST_GENES_IN_A_CROWD = 1000, 4000
_TELLING_SHIFT = 0.1  # squared standard errors, with two groups


class Courses:
    """The group means of a plan's last model, as weighted sums of the samples."""

    def __init__(self, study: Study, plan: Plan) -> None:
        assert plan.courses is not None
        self._genes, self._values, matrix = study.logs.genes, study.logs.values, plan.models[-1].matrix
        samples = id_order(study.logs.samples)
        self._samples = samples[known_rows(matrix[samples])]
        self._matrix = matrix[self._samples]
        self._subjects = pd.factorize(
            self._samples if plan.subjects is None else plan.subjects[self._samples]
        )[0]
        self._roots = np.sqrt(sample_weights(self._values, matrix, study.unusual))[self._samples, None]
        self._basis, to_basis = orthonormal(self._matrix * self._roots)
        self._to_courses = self._basis @ ((plan.courses - plan.courses.mean(axis=0)) @ to_basis).T
        self.values = self._summed(np.arange(len(self._values)), self._to_courses)

    def noise(self, rows: np.ndarray, seed: int) -> np.ndarray:
        """Draws by genes by groups, from the residuals with random signs (the wild bootstrap; Wu 1986).

        All genes get the same signs, so that what disturbs many genes in one sample stays together. A sample
        without replicates has no residual, and borrows one.
        """
        random = random_stream(seed, 0)
        free = 1 - np.square(self._basis).sum(axis=1)
        lenders = np.flatnonzero(free > 1e-8)
        draws = np.zeros((len(free), _N_DRAWS, self.values.shape[1]))
        for draw, signs in enumerate(_balanced_signs(self._subjects.max() + 1, random)):
            sources = np.where(free > 1e-8, np.arange(len(free)), random.choice(lenders, len(free)))
            scales = signs[self._subjects] / np.sqrt(free[sources])
            np.add.at(draws[:, draw], sources, self._to_courses * scales[:, None])
        of_residuals = draws.reshape(len(free), -1)
        noise = self._summed(rows, of_residuals - self._basis @ (self._basis.T @ of_residuals))
        return np.ascontiguousarray(noise.reshape(len(rows), *draws.shape[1:]).swapaxes(0, 1), np.float32)

    def common_shift(self, seed: int) -> np.ndarray | None:
        """The course of the densest crowd of genes, if it is large enough to pass for a response.

        When many genes move one way, normalising leaves all the others a small shift in the other. With
        enough replicates that is significant.
        """
        order = id_order(self._genes, self._values)
        if len(order) < _FEWEST_GENES_FOR_A_CROWD:
            return None
        rows = order[:: -(-len(order) // _MOST_GENES_IN_A_CROWD)]
        courses, shift = self.values[rows], np.zeros(self.values.shape[1])
        for _ in range(20):
            distances = np.square(courses - shift).sum(axis=1)
            shift = courses[distances <= np.median(distances)].mean(axis=0)
        noise = np.median(np.square(self.noise(rows, seed)).sum(axis=2).mean(axis=0))
        return shift if shift @ shift > _TELLING_SHIFT * noise / np.sqrt(len(shift) - 1) else None

    def _summed(self, rows: np.ndarray, shares: np.ndarray) -> np.ndarray:
        shares = shares * self._roots

        def of_tile(tile: slice) -> np.ndarray:
            return _completed(self._values[rows[tile]].take(self._samples, axis=1), self._matrix) @ shares

        return np.concatenate(on_threads(of_tile, spans(len(rows), _TILE_ROWS) or [slice(0)]))


def _balanced_signs(n_samples: int, random: np.random.Generator) -> np.ndarray:
    """Draws by samples. Of many tries, the one whose draws are least alike."""
    tries = random.choice([-1.0, 1.0], (200, _N_DRAWS, n_samples))
    return tries[np.square(tries @ tries.transpose(0, 2, 1)).sum(axis=(1, 2)).argmin()]


def _completed(values: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    """Gaps take the fitted value, or the gene's mean where a whole group is missing."""
    gappy = np.isnan(values).any(axis=1)
    if gappy.any():
        settings, of_samples = np.unique(matrix, axis=0, return_inverse=True)
        fit = fit_model(values[gappy], matrix, settings)
        guesses = np.where(np.isnan(fit.effects), np.nan_to_num(fit.means)[:, None], fit.effects)
        guesses = guesses[:, of_samples.ravel()]
        values[gappy] = np.where(np.isnan(fit.values), guesses, fit.values)
    return values
